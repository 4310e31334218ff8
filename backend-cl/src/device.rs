//! An open device.

use crate::api::{CommandQueue, Raw, create, failed};
use crate::image::{self, Image};
use crate::kernel::Kernel;
use crate::memory::{self, Buffer};
use crate::module::Module;
use crate::physical::{HostMemory, Physical};
use crate::queue::Queue;
use gpuproxy_core::cache::KernelCache;
use gpuproxy_core::hal::{self, Abilities, MemoryKind, QueueRole};
use gpuproxy_core::image::ImageShape;
use gpuproxy_core::native::{Built, NativeCode};
use gpuproxy_core::{DeviceInfo, Program, Result};
use std::sync::Arc;

/// Every object made from the context holds this.
pub(crate) struct Context {
    /// For mapping and placing buffers, which must not wait behind the engine's work.
    pub service: CommandQueue,
    pub raw: opencl3::context::Context,
    pub physical: Physical,
    pub cache: KernelCache,
}

impl Context {
    fn new(physical: Physical) -> Result<Arc<Self>> {
        let raw = opencl3::context::Context::from_device(&physical.device)
            .map_err(|error| failed("clCreateContext", error.0))?;
        let service = in_order_queue(raw.get(), physical.device.id())?;
        Ok(Arc::new(Self { service, raw, physical, cache: KernelCache::from_environment() }))
    }

    pub fn device(&self) -> Raw {
        self.physical.device.id()
    }
}

pub(crate) fn in_order_queue(context: Raw, device: Raw) -> Result<CommandQueue> {
    create!(clCreateCommandQueue(context, device, 0)).map(CommandQueue)
}

pub(crate) struct Device(Arc<Context>);

impl Device {
    pub fn open(physical: Physical) -> Result<Self> {
        let context = Context::new(physical.clone())?;
        if physical.host_memory == HostMemory::Mirrored
            || memory::is_coherent(&context).unwrap_or(false)
        {
            return Ok(Self(context));
        }
        tracing::info!(
            "mapped memory is not coherent on {}, so it is mirrored",
            physical.info.name
        );
        Context::new(Physical { host_memory: HostMemory::Mirrored, ..physical }).map(Self)
    }
}

impl hal::Device for Device {
    fn info(&self) -> &DeviceInfo {
        &self.0.physical.info
    }

    fn abilities(&self) -> Abilities {
        self.0.physical.abilities
    }

    fn allocate(&self, size: u64, kind: MemoryKind) -> Result<Box<dyn hal::Buffer>> {
        Ok(Box::new(Buffer::new(self.0.clone(), size as usize, kind)?))
    }

    fn has_image(&self, shape: &ImageShape) -> bool {
        image::describe(&self.0, shape).is_some()
    }

    fn create_image(&self, shape: &ImageShape) -> Result<Box<dyn hal::Image>> {
        Ok(Box::new(Image::new(self.0.clone(), shape)?))
    }

    fn build_kernel(&self, program: &Program, confined: bool) -> Result<Box<dyn hal::Kernel>> {
        Ok(Box::new(Kernel::translated(&self.0, program, confined)?))
    }

    fn build_native(&self, code: &NativeCode) -> Result<Built<Box<dyn hal::Module>>> {
        Module::build(&self.0, code)
    }

    /// OpenCL has neither kinds of queue nor priorities; the driver picks an engine for each command.
    fn create_queue(&self, _: QueueRole) -> Result<Box<dyn hal::Queue>> {
        Ok(Box::new(Queue::new(self.0.clone())?))
    }
}
