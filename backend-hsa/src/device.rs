//! An open device.

use crate::agent::Gpu;
use crate::bindings::rocr::HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY;
use crate::kernel::Kernel;
use crate::memory::Buffer;
use crate::runtime::{self, get};
use crate::timeline::{SignalPool, Timeline};
use crate::{aql, dma};
use gpuproxy_core::cache::KernelCache;
use gpuproxy_core::hal::{self, Abilities, Crossing, MemoryKind, QueueRole, downcast};
use gpuproxy_core::sharing::NativeHandles;
use gpuproxy_core::{DeviceInfo, Error, Program, Result};
use std::any::Any;
use std::sync::{Arc, OnceLock};

/// What a device's queues and kernels share.
pub(crate) struct Context {
    pub gpu: Arc<Gpu>,
    pub signals: Arc<SignalPool>,
    pub cache: KernelCache,
    pub ticks_a_second: f64,
    failure: OnceLock<Error>,
}

impl Context {
    pub fn fail(&self, error: Error) {
        _ = self.failure.set(error);
    }

    /// Before any call that would wait for a GPU that has stopped.
    #[inline]
    pub fn check_health(&self) -> Result<()> {
        runtime::check_no_fault()?;
        self.failure.get().map_or(Ok(()), |failure| Err(failure.clone()))
    }
}

pub(crate) fn timeline_of(queue: &dyn hal::Queue) -> &Timeline {
    match (queue as &dyn Any).downcast_ref::<aql::Queue>() {
        Some(compute) => &compute.timeline,
        None => &downcast::<dma::Queue>(queue).timeline,
    }
}

pub(crate) struct Device(pub Arc<Context>);

impl Device {
    pub fn open(gpu: Arc<Gpu>) -> Result<Self> {
        runtime::check_no_fault()?;
        // SAFETY: that is the attribute's type.
        let frequency: u64 =
            unsafe { get!(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY)) }?;
        Ok(Self(Arc::new(Context {
            gpu,
            signals: Arc::default(),
            cache: KernelCache::from_environment(),
            ticks_a_second: frequency as f64,
            failure: OnceLock::new(),
        })))
    }
}

impl hal::Device for Device {
    fn info(&self) -> &DeviceInfo {
        &self.0.gpu.info
    }

    fn abilities(&self) -> Abilities {
        self.0.gpu.abilities
    }

    fn allocate(&self, size: u64, kind: MemoryKind) -> Result<Box<dyn hal::Buffer>> {
        Ok(Box::new(Buffer::new(&self.0.gpu, size, kind)?))
    }

    unsafe fn pin(&self, start: *mut u8, size: u64) -> Result<Box<dyn hal::Buffer>> {
        // SAFETY: the caller's promise.
        Ok(Box::new(unsafe { Buffer::lock(&self.0.gpu, start, size) }?))
    }

    fn images(&self) -> Option<&dyn hal::Images> {
        None
    }

    fn build_kernel(&self, program: &Program, confined: bool) -> Result<Box<dyn hal::Kernel>> {
        Ok(Box::new(Kernel::translated(&self.0, program, confined)?))
    }

    fn compiler(&self) -> Option<&dyn hal::Compiler> {
        Some(self)
    }

    fn create_queue(&self, role: QueueRole) -> Result<Box<dyn hal::Queue>> {
        Ok(match role {
            QueueRole::Upload | QueueRole::Download => Box::new(dma::Queue::new(self.0.clone())),
            _ => Box::new(aql::Queue::new(self.0.clone(), role)?),
        })
    }

    fn join_peer(&self, own: &dyn hal::Buffer, peers: &dyn hal::Buffer) -> Result<bool> {
        let Some(peers) = (peers as &dyn Any).downcast_ref::<Buffer>() else { return Ok(false) };
        // Which GPU's engine runs the copy is ROCr's choice.
        Ok(downcast::<Buffer>(own).allow(peers.gpu.agent)? && peers.allow(self.0.gpu.agent)?)
    }

    fn native_handles(&self, object: Option<Crossing>) -> Result<NativeHandles> {
        let object = if let Some(Crossing::Buffer(buffer)) = object {
            downcast::<Buffer>(buffer).address
        } else {
            0
        };
        Ok(NativeHandles {
            device: self.0.gpu.agent.handle,
            object,
            uuid: self.0.gpu.uuid()?,
            ..NativeHandles::default()
        })
    }
}
