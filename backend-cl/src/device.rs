//! An open device.

use crate::api::{CommandQueue, Raw, SamplerHandle, create, failed};
use crate::external::Signal;
use crate::image::Image;
use crate::kernel::Kernel;
use crate::memory::{self, Buffer};
use crate::physical::{HostMemory, Physical};
use crate::queue::Queue;
use gpuproxy_core::cache::KernelCache;
use gpuproxy_core::hal::{self, Abilities, Crossing, MemoryKind, QueueRole, downcast};
use gpuproxy_core::image::Sampler;
use gpuproxy_core::sharing::{NativeHandles, Origin};
use gpuproxy_core::{DeviceInfo, Program, Result};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::os::fd::BorrowedFd;
use std::sync::Arc;

/// Every object made from the context holds this.
pub(crate) struct Context {
    /// For mapping and placing buffers, which must not wait behind the engine's work.
    pub service: CommandQueue,
    /// Each is made when first needed.
    pub samplers: Mutex<FxHashMap<Sampler, SamplerHandle>>,
    pub raw: opencl3::context::Context,
    pub physical: Physical,
    pub cache: KernelCache,
}

impl Context {
    fn new(physical: Physical) -> Result<Arc<Self>> {
        let raw = opencl3::context::Context::from_device(&physical.device)
            .map_err(|error| failed("clCreateContext", error.0))?;
        let service = in_order_queue(raw.get(), physical.device.id(), false)?;
        Ok(Arc::new(Self {
            service,
            samplers: Mutex::default(),
            raw,
            physical,
            cache: KernelCache::from_environment(),
        }))
    }

    pub fn device(&self) -> Raw {
        self.physical.device.id()
    }
}

pub(crate) fn in_order_queue(context: Raw, device: Raw, timed: bool) -> Result<CommandQueue> {
    let properties = if timed { cl3::command_queue::CL_QUEUE_PROFILING_ENABLE } else { 0 };
    create!(clCreateCommandQueue(context, device, properties)).map(CommandQueue)
}

pub(crate) struct Device(pub Arc<Context>);

impl Device {
    pub fn open(physical: Physical) -> Result<Self> {
        let context = Context::new(physical.clone())?;
        if physical.host_memory == HostMemory::CopyOnly
            || memory::is_coherent(&context).unwrap_or(false)
        {
            return Ok(Self(context));
        }
        tracing::info!(
            "mapped memory is not coherent on {}, so kernels cannot use it in place",
            physical.info.name
        );
        Context::new(Physical { host_memory: HostMemory::CopyOnly, ..physical }).map(Self)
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

    unsafe fn pin(&self, start: *mut u8, size: u64) -> Result<Box<dyn hal::Buffer>> {
        Ok(Box::new(Buffer::pin(self.0.clone(), start.cast(), size as usize)?))
    }

    fn images(&self) -> Option<&dyn hal::Images> {
        Some(self)
    }

    fn build_kernel(&self, program: &Program, confined: bool) -> Result<Box<dyn hal::Kernel>> {
        Ok(Box::new(Kernel::translated(&self.0, program, confined)?))
    }

    fn compiler(&self) -> Option<&dyn hal::Compiler> {
        Some(self)
    }

    /// OpenCL has neither kinds of queue nor priorities; the driver picks an engine for each command.
    fn create_queue(&self, role: QueueRole) -> Result<Box<dyn hal::Queue>> {
        Ok(Box::new(Queue::new(self.0.clone(), role == QueueRole::Timed)?))
    }

    fn native_handles(&self, object: Option<Crossing>) -> Result<NativeHandles> {
        let object = match object {
            Some(Crossing::Image(image)) => downcast::<Image>(image).mem.0,
            Some(Crossing::Buffer(buffer)) => downcast::<Buffer>(buffer).raw(),
            _ => std::ptr::null_mut(),
        };
        let [platform, device, context, object] =
            [self.0.physical.platform.id(), self.0.device(), self.0.raw.get(), object]
                .map(|handle| handle.expose_provenance() as u64);
        let uuid = self.0.physical.device.uuid_khr().unwrap_or_default();
        Ok(NativeHandles { platform, device, context, object, uuid, ..NativeHandles::default() })
    }

    fn allocate_shared(&self, size: u64, origin: Origin) -> Result<Box<dyn hal::Buffer>> {
        Ok(Box::new(Buffer::import(self.0.clone(), size as usize, origin)?))
    }

    fn import_signal(&self, descriptor: BorrowedFd) -> Result<Box<dyn hal::Signal>> {
        Ok(Box::new(Signal::import(&self.0, descriptor)?))
    }
}
