//! gpuproxy's backend for Vulkan 1.2 and later. The loader is opened at run time.

mod batch;
mod buffer;
mod descriptors;
mod device;
mod external;
mod features;
mod fence;
mod formats;
mod image;
mod instance;
mod kernel;
mod memory;
mod physical;
mod queue;
mod signal;
mod textures;
mod timestamps;

use ash::vk;
use gpuproxy_core::{DeviceInfo, Error, ErrorKind, Result, hal};
use instance::Instance;
use std::sync::{Arc, OnceLock};

#[derive(Default)]
pub struct Vulkan {
    instance: OnceLock<Result<Arc<Instance>>>,
    /// Acts as on a driver without `VK_KHR_push_descriptor`, and whose subgroups vary, so that tests reach those paths.
    with_rare_paths: bool,
}

impl Vulkan {
    #[doc(hidden)]
    pub fn with_rare_paths() -> Self {
        Self { with_rare_paths: true, ..Self::default() }
    }

    fn instance(&self) -> Result<&Arc<Instance>> {
        self.instance.get_or_init(Instance::create).as_ref().map_err(Error::clone)
    }
}

impl hal::Driver for Vulkan {
    fn name(&self) -> &'static str {
        "vulkan"
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        Ok(self.instance()?.devices.iter().map(|device| device.info.clone()).collect())
    }

    fn open(&self, index: usize) -> Result<Box<dyn hal::Device>> {
        let instance = self.instance()?;
        let mut physical = instance.devices[index].clone();
        if self.with_rare_paths {
            (physical.max_push_descriptors, physical.subgroups_vary) = (0, true);
        }
        Ok(Box::new(device::Device::open(instance.clone(), physical)?))
    }
}

/// Names the call that failed.
fn failed(call: &'static str) -> impl Fn(vk::Result) -> Error {
    move |result| {
        let kind = match result {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY
            | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
            | vk::Result::ERROR_TOO_MANY_OBJECTS => ErrorKind::OutOfMemory,
            vk::Result::ERROR_DEVICE_LOST => ErrorKind::DeviceLost,
            vk::Result::ERROR_INVALID_EXTERNAL_HANDLE => ErrorKind::InvalidValue,
            _ if call == "vkCreateShaderModule" || call == "vkCreateComputePipelines" => {
                ErrorKind::BuildFailed
            }
            _ if call == "vkCreateDevice" => ErrorKind::NoDevice,
            _ => ErrorKind::Internal,
        };
        Error::new(kind, format!("{call} returned {result:?}"))
    }
}
