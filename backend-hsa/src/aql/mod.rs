//! Compute queues. Submitting a batch calls no driver.

mod batch;

use crate::bindings::rocr::*;
use crate::device::Context;
use crate::runtime::{self, call, get, rocr};
use crate::timeline::Timeline;
use batch::{Batch, Packet};
use gpuproxy_core::hal::{self, QueueRole};
use gpuproxy_core::{Result, error};
use std::any::Any;
use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Release};
use std::time::Duration;

/// Room for all of the engine's unfinished batches, so that a submission rarely waits.
const QUEUE_PACKETS: u32 = 16_384;

pub(crate) struct Queue {
    raw: *mut hsa_queue_t,
    /// ROCr has its address, for [`note_error`].
    pub timeline: Box<Timeline>,
}

// SAFETY: ROCr's queues can be used from any thread, and submissions take turns.
unsafe impl Send for Queue {}
// SAFETY: as above.
unsafe impl Sync for Queue {}

/// Without a callback, ROCr would abort the process.
unsafe extern "C" fn note_error(status: hsa_status_t, _: *mut hsa_queue_t, timeline: *mut c_void) {
    // SAFETY: the timeline outlives its queue.
    let timeline = unsafe { &*timeline.cast::<Timeline>() };
    timeline.context.fail(error!(DeviceLost, "a queue stopped: {}", runtime::describe(status)));
    timeline.abandon();
}

impl Queue {
    pub fn new(context: Arc<Context>, role: QueueRole) -> Result<Self> {
        context.check_health()?;
        let (agent, size) = (context.gpu.agent, QUEUE_PACKETS.min(context.gpu.max_queue_size));
        let timeline = Box::new(Timeline::new(context));
        let data = (&raw const *timeline).cast_mut().cast();
        // SAFETY: the timeline outlives the queue. With no sizes given, scratch grows as kernels need it.
        unsafe {
            let raw = get!(hsa_queue_create(
                agent,
                size,
                HSA_QUEUE_TYPE_MULTI,
                Some(note_error),
                data,
                u32::MAX,
                u32::MAX
            ))?;
            let queue = Self { raw, timeline };
            match role {
                QueueRole::Urgent => {
                    call!(hsa_amd_queue_set_priority(raw, HSA_AMD_QUEUE_PRIORITY_HIGH))?
                }
                QueueRole::Timed => call!(hsa_amd_profiling_set_profiler_enabled(raw, 1))?,
                _ => {}
            }
            Ok(queue)
        }
    }

    /// # Safety
    /// Calls do not overlap, and there are no more packets than the queue holds.
    unsafe fn write(&self, packets: &[Packet]) -> Result<()> {
        // SAFETY: the queue is live, and a slot that the GPU has read is the host's until its header is stored.
        unsafe {
            let hsa_queue_t { base_address, doorbell_signal, size, .. } = *self.raw;
            let first = (rocr().hsa_queue_load_write_index_relaxed)(self.raw);
            let end = first + packets.len() as u64;
            while end - (rocr().hsa_queue_load_read_index_scacquire)(self.raw) > size.into() {
                self.timeline.context.check_health()?;
                std::thread::sleep(Duration::from_micros(50));
            }
            (rocr().hsa_queue_store_write_index_relaxed)(self.raw, end);
            for (index, packet) in (first..).zip(packets) {
                let slot = base_address
                    .cast::<Packet>()
                    .add((index % u64::from(size)) as usize)
                    .cast::<u32>();
                slot.add(1).copy_from_nonoverlapping(packet.words[1..].as_ptr(), 15);
                AtomicU32::from_ptr(slot).store(packet.words[0], Release);
            }
            (rocr().hsa_signal_store_screlease)(doorbell_signal, end as i64 - 1);
        }
        Ok(())
    }
}

impl hal::Queue for Queue {
    fn native_handle(&self) -> u64 {
        self.raw.expose_provenance() as u64
    }

    fn create_batch(&self) -> Result<Box<dyn hal::Batch>> {
        Ok(Box::new(Batch::new(self.timeline.context.clone())))
    }

    unsafe fn submit(&self, batch: &mut dyn hal::Batch, _: u64) -> Result<()> {
        let batch: &mut Batch =
            (batch as &mut dyn Any).downcast_mut().expect("a batch of this queue");
        let done = batch.done.take().expect("the batch is begun");
        batch.seal(&done);
        self.timeline.push(Some(done))?;
        self.timeline.context.gpu.flush_host_writes();
        // SAFETY: the queue is live, and the caller takes turns.
        let written = unsafe {
            batch
                .packets
                .chunks((*self.raw).size as usize / 2)
                .try_for_each(|part| self.write(part))
        };
        written.inspect_err(|_| self.timeline.abandon())
    }

    fn reached(&self) -> Result<u64> {
        self.timeline.reached()
    }

    fn sleep_until(&self, number: u64, timeout: Duration) -> Result<()> {
        self.timeline.sleep_until(number, timeout);
        Ok(())
    }

    fn drain(&self) {
        self.timeline.drain(None);
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // SAFETY: the engine drains every queue before it drops any.
        _ = unsafe { call!(hsa_queue_destroy(self.raw)) };
    }
}
