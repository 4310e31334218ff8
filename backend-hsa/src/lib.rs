//! gpuproxy's backend for AMD GPUs, on ROCr and the code-object manager, comgr. Both are opened at run time.

mod agent;
mod aql;
mod bindings;
mod code_object;
mod compiler;
mod device;
mod dma;
mod isolation;
mod kernel;
mod memory;
mod metadata;
mod module;
mod runtime;
mod timeline;

use agent::Gpu;
use gpuproxy_core::{DeviceInfo, Error, Result, hal};
use std::sync::{Arc, OnceLock};

#[derive(Default)]
pub struct Hsa {
    gpus: OnceLock<Result<Vec<Arc<Gpu>>>>,
    /// Builds kernels as for a GPU whose waves are always of 64, so that tests reach those paths on any.
    in_waves_of_64: bool,
}

impl Hsa {
    #[doc(hidden)]
    pub fn in_waves_of_64() -> Self {
        Self { in_waves_of_64: true, ..Self::default() }
    }

    fn gpus(&self) -> Result<&Vec<Arc<Gpu>>> {
        self.gpus.get_or_init(|| Gpu::all(self.in_waves_of_64)).as_ref().map_err(Error::clone)
    }
}

impl hal::Driver for Hsa {
    fn name(&self) -> &'static str {
        "hsa"
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        Ok(self.gpus()?.iter().map(|gpu| gpu.info.clone()).collect())
    }

    fn open(&self, index: usize) -> Result<Box<dyn hal::Device>> {
        Ok(Box::new(device::Device::open(self.gpus()?[index].clone())?))
    }
}
