//! A count of batches, on a hardware queue that others may share. The host follows it by the batches' fences, and
//! other queues by a timeline semaphore, which is signalled only while they want it.

use crate::batch::Batch;
use crate::device::{Context, SharedQueue};
use crate::failed;
use crate::fence::Fence;
use ash::vk::{self, Handle};
use gpuproxy_core::{Result, hal};
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

/// After another queue has waited for this one, so many batches signal the semaphore themselves. Signalling can slow a
/// submission, and without it a wait takes one more and covers the batches since. The count is not tuned.
const SIGNALLING_BATCHES: u64 = 256;

#[derive(Default)]
struct Submissions {
    last: u64,
    /// What the semaphore will reach.
    signalled: u64,
    signal_up_to: u64,
}

#[derive(Default)]
struct Progress {
    reached: u64,
    /// Of the batches after that one, in order.
    fences: VecDeque<Arc<Fence>>,
}

pub(crate) struct Queue {
    /// Taken before the hardware queue.
    submissions: Mutex<Submissions>,
    progress: Mutex<Progress>,
    raw: SharedQueue,
    family: u32,
    timeline: vk::Semaphore,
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
        let timeline = timeline.map_err(failed("vkCreateSemaphore"))?;
        let (submissions, progress) = Default::default();
        Ok(Self { submissions, progress, raw, family, timeline, context })
    }

    /// A timeline that reaches `number`, which is submitted, once that batch is complete.
    pub fn semaphore_for(&self, number: u64) -> Result<vk::Semaphore> {
        let mut submissions = self.submissions.lock();
        submissions.signal_up_to = submissions.last + SIGNALLING_BATCHES;
        if submissions.signalled < number {
            // SAFETY: the number rises, and nothing is waited for.
            unsafe {
                self.send(&[], &[], &[(self.timeline, submissions.last)], vk::Fence::null())
            }?;
            submissions.signalled = submissions.last;
        }
        Ok(self.timeline)
    }

    /// # Safety
    /// As `vkQueueSubmit`.
    unsafe fn send(
        &self,
        waits: &[(vk::Semaphore, u64)],
        commands: &[vk::CommandBuffer],
        signals: &[(vk::Semaphore, u64)],
        fence: vk::Fence,
    ) -> Result<()> {
        type Lists = (SmallVec<[vk::Semaphore; 8]>, SmallVec<[u64; 8]>);
        let [(waits, awaited), (signals, numbers)]: [Lists; 2] =
            [waits, signals].map(|list| list.iter().copied().unzip());
        let stages =
            SmallVec::<[_; 8]>::from_elem(vk::PipelineStageFlags::ALL_COMMANDS, waits.len());
        let mut values = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(&awaited)
            .signal_semaphore_values(&numbers);
        let info = vk::SubmitInfo::default()
            .wait_semaphores(&waits)
            .wait_dst_stage_mask(&stages)
            .command_buffers(commands)
            .signal_semaphores(&signals)
            .push_next(&mut values);
        // SAFETY: the caller's promise, and the queue is locked.
        unsafe { self.context.raw.queue_submit(*self.raw.lock(), &[info], fence) }
            .map_err(failed("vkQueueSubmit"))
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
        let (commands, mut submissions) = ([batch.end()?], self.submissions.lock());
        let signals = number <= submissions.signal_up_to;
        batch.signals.extend(signals.then_some((self.timeline, number)));
        // SAFETY: the numbers rise, all that is waited for has been submitted, and the fence is unsignalled.
        unsafe { self.send(&batch.waits, &commands, &batch.signals, batch.fence.raw) }?;
        submissions.last = number;
        if signals {
            submissions.signalled = number;
        }
        self.progress.lock().fences.push_back(batch.fence.clone());
        Ok(())
    }

    fn reached(&self) -> Result<u64> {
        let mut progress = self.progress.lock();
        while progress.fences.front().map_or(Ok(false), |fence| fence.is_signalled())? {
            progress.fences.pop_front();
            progress.reached += 1;
        }
        Ok(progress.reached)
    }

    fn sleep_until(&self, number: u64, timeout: Duration) -> Result<()> {
        let progress = self.progress.lock();
        let ahead = number.checked_sub(progress.reached + 1);
        let fence = ahead.and_then(|ahead| progress.fences.get(ahead as usize)).cloned();
        drop(progress);
        fence.map_or(Ok(()), |fence| fence.sleep(timeout))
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
