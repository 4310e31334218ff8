//! A timeline semaphore, on a hardware queue that others may share.

use crate::batch::Batch;
use crate::device::{Context, SharedQueue};
use crate::failed;
use ash::vk::{self, Handle};
use gpuproxy_core::{Result, ensure, hal};
use smallvec::SmallVec;
use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

pub(crate) struct Queue {
    raw: SharedQueue,
    family: u32,
    pub timeline: vk::Semaphore,
    context: Arc<Context>,
}

impl Queue {
    pub fn new(context: Arc<Context>, raw: SharedQueue, family: u32) -> Result<Self> {
        let mut kind =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        // SAFETY: every Vulkan 1.2 device has timeline semaphores, and they are enabled.
        let timeline = unsafe {
            context
                .raw
                .create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut kind), None)
        };
        Ok(Self { raw, family, timeline: timeline.map_err(failed("vkCreateSemaphore"))?, context })
    }
}

impl hal::Queue for Queue {
    fn native_handle(&self) -> u64 {
        self.raw.lock().as_raw()
    }

    fn create_batch(&self) -> Result<Box<dyn hal::Batch>> {
        Ok(Box::new(Batch::new(
            self.context.clone(),
            self.family,
            vk::CommandBufferLevel::PRIMARY,
        )?))
    }

    unsafe fn submit(&self, batch: &mut dyn hal::Batch, number: u64) -> Result<()> {
        let batch: &mut Batch =
            (batch as &mut dyn Any).downcast_mut().expect("a batch of this queue");
        let commands = [batch.end()?];
        batch.signals.push((self.timeline, number));
        let (signals, numbers): (SmallVec<[_; 2]>, SmallVec<[_; 2]>) =
            batch.signals.iter().copied().unzip();
        let (timelines, awaited): (SmallVec<[_; 8]>, SmallVec<[_; 8]>) =
            batch.waits.iter().copied().unzip();
        let stages =
            SmallVec::<[_; 8]>::from_elem(vk::PipelineStageFlags::ALL_COMMANDS, awaited.len());
        let mut values = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(&awaited)
            .signal_semaphore_values(&numbers);
        let info = vk::SubmitInfo::default()
            .wait_semaphores(&timelines)
            .wait_dst_stage_mask(&stages)
            .command_buffers(&commands)
            .signal_semaphores(&signals)
            .push_next(&mut values);
        // SAFETY: the queue is locked, the numbers rise, and all that is waited for has been submitted.
        unsafe { self.context.raw.queue_submit(*self.raw.lock(), &[info], vk::Fence::null()) }
            .map_err(failed("vkQueueSubmit"))
    }

    fn reached(&self) -> Result<u64> {
        // SAFETY: the semaphore is live.
        let number = unsafe { self.context.raw.get_semaphore_counter_value(self.timeline) };
        let number = number.map_err(failed("vkGetSemaphoreCounterValue"))?;
        // No batch has this number. A driver may release every waiter with it after a fault.
        ensure!(number != u64::MAX, DeviceLost, "the driver abandoned its work");
        Ok(number)
    }

    fn sleep_until(&self, number: u64, timeout: Duration) -> Result<()> {
        let (timelines, numbers) = ([self.timeline], [number]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&timelines).values(&numbers);
        // SAFETY: the semaphore is live.
        match unsafe { self.context.raw.wait_semaphores(&info, timeout.as_nanos() as u64) } {
            Err(vk::Result::TIMEOUT) => Ok(()),
            result => result.map_err(failed("vkWaitSemaphores")),
        }
    }

    fn drain(&self) {
        // SAFETY: the queue is locked.
        _ = unsafe { self.context.raw.queue_wait_idle(*self.raw.lock()) };
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // SAFETY: the engine drains every queue before it drops any.
        unsafe { self.context.raw.destroy_semaphore(self.timeline, None) };
    }
}
