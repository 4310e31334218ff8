//! Memory and semaphores imported by file descriptor. OpenCL cannot export memory, nor NVIDIA's a semaphore.

use crate::api::{Mem, Raw, checked, extension};
use crate::device::Context;
use gpuproxy_core::Result;
use gpuproxy_core::hal::{self, cannot_share};
use gpuproxy_core::sharing::{Origin, import_with};
use std::os::fd::{AsFd, BorrowedFd};
use std::ptr::{null, null_mut};
use std::sync::Arc;

const MEMORY_OPAQUE_FD: u64 = 0x2060;
const SEMAPHORE_OPAQUE_FD: u64 = 0x2055;
const SEMAPHORE_TYPE: u64 = 0x203D;
const BINARY: u64 = 1;

/// `make` takes the list of properties.
pub(crate) fn import_memory(
    context: &Context,
    origin: Origin,
    make: impl FnOnce(*const u64) -> Result<Raw>,
) -> Result<Mem> {
    match origin {
        Origin::Imported(memory) if context.physical.has("cl_khr_external_memory_opaque_fd") => {
            import_with(memory.descriptor.as_fd(), &context.physical.info, |raw| {
                make([MEMORY_OPAQUE_FD, raw as u64, 0].as_ptr())
            })
            .map(Mem)
        }
        _ => Err(cannot_share(matches!(origin, Origin::Exportable), "memory")),
    }
}

/// Releases or acquires imported memory.
pub(crate) fn hand_over(context: &Context, queue: Raw, mem: &Mem, outward: bool) -> Result<()> {
    type HandOver = unsafe extern "C" fn(Raw, u32, *const Raw, u32, *const Raw, *mut Raw) -> i32;
    let name = if outward {
        c"clEnqueueReleaseExternalMemObjectsKHR"
    } else {
        c"clEnqueueAcquireExternalMemObjectsKHR"
    };
    // SAFETY: that is the signature of both, and there is one object.
    let status =
        unsafe { extension::<HandOver>(context, name)?(queue, 1, &mem.0, 0, null(), null_mut()) };
    checked(&name.to_string_lossy(), Some(status))
}

pub(crate) struct Signal {
    raw: Raw,
    context: Arc<Context>,
}

// SAFETY: OpenCL objects can be used from any thread.
unsafe impl Send for Signal {}
// SAFETY: as above.
unsafe impl Sync for Signal {}

impl Signal {
    pub fn import(context: &Arc<Context>, descriptor: BorrowedFd) -> Result<Self> {
        if !context.physical.has("cl_khr_external_semaphore_opaque_fd") {
            return Err(cannot_share(false, "semaphores"));
        }
        type Create = unsafe extern "C" fn(Raw, *const u64, *mut i32) -> Raw;
        let raw = import_with(descriptor, &context.physical.info, |raw| {
            let (properties, mut status) =
                ([SEMAPHORE_TYPE, BINARY, SEMAPHORE_OPAQUE_FD, raw as u64, 0], 0);
            // SAFETY: that is its signature, and the list ends.
            let made = unsafe {
                let create = extension::<Create>(context, c"clCreateSemaphoreWithPropertiesKHR")?;
                create(context.raw.get(), properties.as_ptr(), &mut status)
            };
            checked("clCreateSemaphoreWithPropertiesKHR", Some(status)).map(|()| made)
        })?;
        Ok(Self { raw, context: context.clone() })
    }

    pub fn wait(&self, queue: Raw) -> Result<()> {
        type Wait = unsafe extern "C" fn(
            Raw,
            u32,
            *const Raw,
            *const u64,
            u32,
            *const Raw,
            *mut Raw,
        ) -> i32;
        // SAFETY: that is its signature, and there is one semaphore, which is binary.
        let status = unsafe {
            let wait = extension::<Wait>(&self.context, c"clEnqueueWaitSemaphoresKHR")?;
            wait(queue, 1, &self.raw, null(), 0, null(), null_mut())
        };
        checked("clEnqueueWaitSemaphoresKHR", Some(status))
    }
}

impl hal::Signal for Signal {}

impl Drop for Signal {
    fn drop(&mut self) {
        type Release = unsafe extern "C" fn(Raw) -> i32;
        // SAFETY: that is its signature, and the engine keeps a signal until the device is done with it.
        _ = unsafe {
            extension::<Release>(&self.context, c"clReleaseSemaphoreKHR")
                .map(|release| release(self.raw))
        };
    }
}
