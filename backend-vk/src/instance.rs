//! The loader, the instance and its usable devices.

use crate::physical::Physical;
use ash::vk;
use gpuproxy_core::{Result, ensure, error};
use std::sync::Arc;

const INSTALL_DRIVER: &str =
    "Install your GPU's Vulkan driver; mesa-vulkan-drivers has AMD's, Intel's and one for the CPU.";

pub(crate) struct Instance {
    pub raw: ash::Instance,
    pub devices: Vec<Physical>,
    /// Keeps the loader loaded.
    _entry: ash::Entry,
}

impl Instance {
    pub fn create() -> Result<Arc<Self>> {
        // SAFETY: this is the system's Vulkan loader, and the entry outlives all that is made from it.
        let entry = unsafe { ash::Entry::load() }.map_err(|cause| {
            error!(NoDriver, "cannot load the Vulkan loader ({cause}). Install libvulkan1.")
        })?;
        let application = vk::ApplicationInfo::default()
            .engine_name(c"gpuproxy")
            .api_version(vk::API_VERSION_1_3);
        // SAFETY: the create info is complete.
        let raw = unsafe {
            entry.create_instance(
                &vk::InstanceCreateInfo::default().application_info(&application),
                None,
            )
        }
        .map_err(|result| {
            error!(NoDriver, "no Vulkan driver started ({result:?}). {INSTALL_DRIVER}")
        })?;
        let mut instance = Self { raw, devices: Vec::new(), _entry: entry };
        // SAFETY: the instance is live.
        let handles = unsafe { instance.raw.enumerate_physical_devices() }.unwrap_or_default();
        instance.devices =
            handles.iter().filter_map(|&handle| Physical::inspect(&instance.raw, handle)).collect();
        ensure!(
            !instance.devices.is_empty(),
            NoDriver,
            "none of the {} Vulkan devices has Vulkan 1.2 and compute. {INSTALL_DRIVER}",
            handles.len()
        );
        Ok(Arc::new(instance))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: every device holds the instance, so all are gone.
        unsafe { self.raw.destroy_instance(None) };
    }
}
