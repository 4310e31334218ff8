//! gpuproxy's backend for any installed OpenCL 1.2 or later platform. The loader is opened at run time.

mod api;
mod batch;
mod device;
mod external;
mod image;
mod kernel;
mod memory;
mod module;
mod physical;
mod program;
mod queue;
mod signature;
mod textures;

use gpuproxy_core::{DeviceInfo, Error, Result, hal};
use physical::Physical;
use std::sync::OnceLock;

#[derive(Default)]
pub struct OpenCl {
    devices: OnceLock<Result<Vec<Physical>>>,
    /// Acts as on a GPU that nothing is known of, so that tests reach those paths.
    by_the_standard_alone: bool,
}

impl OpenCl {
    #[doc(hidden)]
    pub fn by_the_standard_alone() -> Self {
        Self { by_the_standard_alone: true, ..Self::default() }
    }

    fn physical(&self) -> Result<&Vec<Physical>> {
        self.devices
            .get_or_init(|| Physical::all(self.by_the_standard_alone))
            .as_ref()
            .map_err(Error::clone)
    }
}

impl hal::Driver for OpenCl {
    fn name(&self) -> &'static str {
        "opencl"
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        Ok(self.physical()?.iter().map(|device| device.info.clone()).collect())
    }

    fn open(&self, index: usize) -> Result<Box<dyn hal::Device>> {
        Ok(Box::new(device::Device::open(self.physical()?[index].clone())?))
    }
}
