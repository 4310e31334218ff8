//! What the host waits on. Signalling a timeline semaphore instead can take NVIDIA's driver 30 us a submission.

use crate::device::Context;
use crate::failed;
use ash::vk;
use gpuproxy_core::Result;
use std::sync::Arc;
use std::time::Duration;

pub(crate) struct Fence {
    pub raw: vk::Fence,
    context: Arc<Context>,
}

impl Fence {
    pub fn new(context: Arc<Context>) -> Result<Arc<Self>> {
        // SAFETY: the device is live.
        let raw = unsafe { context.raw.create_fence(&Default::default(), None) };
        Ok(Arc::new(Self { raw: raw.map_err(failed("vkCreateFence"))?, context }))
    }

    /// Makes it unsignalled. One that a sleeper has yet to wake from is replaced.
    ///
    /// # Safety
    /// No unfinished submission signals it.
    pub unsafe fn renew(fence: &mut Arc<Self>) -> Result<()> {
        let Some(Self { raw, context }) = Arc::get_mut(fence) else {
            return Self::new(fence.context.clone()).map(|new| *fence = new);
        };
        // SAFETY: the caller's promise, and no other thread has it.
        unsafe { context.raw.reset_fences(&[*raw]) }.map_err(failed("vkResetFences"))
    }

    pub fn is_signalled(&self) -> Result<bool> {
        // SAFETY: the fence is live.
        unsafe { self.context.raw.get_fence_status(self.raw) }.map_err(failed("vkGetFenceStatus"))
    }

    pub fn sleep(&self, timeout: Duration) -> Result<()> {
        // SAFETY: the fence is live.
        match unsafe {
            self.context.raw.wait_for_fences(&[self.raw], true, timeout.as_nanos() as u64)
        } {
            Err(vk::Result::TIMEOUT) => Ok(()),
            result => result.map_err(failed("vkWaitForFences")),
        }
    }
}

impl Drop for Fence {
    fn drop(&mut self) {
        // SAFETY: its batch holds it, and the engine keeps a batch until the device is done with it.
        unsafe { self.context.raw.destroy_fence(self.raw, None) };
    }
}
