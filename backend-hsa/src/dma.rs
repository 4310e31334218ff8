//! Upload and download queues, on the DMA engines.
//!
//! ROCr may give any copy to another engine or to a kernel, so each waits for the one before it.

use crate::bindings::rocr::*;
use crate::device::{Context, timeline_of};
use crate::memory::{Buffer, address_of, pointer};
use crate::runtime::call;
use crate::timeline::{Signal, Timeline};
use gpuproxy_core::hal::{self, Crossing, Range, downcast};
use gpuproxy_core::rect::{Extent, Pitches};
use gpuproxy_core::{ErrorKind, Result, error};
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::sync::Arc;
use std::time::Duration;

#[derive(Default)]
struct Chain {
    /// What the next copy waits for.
    awaited: Vec<Arc<Signal>>,
    /// The last copy of the batch that is being filled.
    last: Option<Arc<Signal>>,
}

pub(crate) struct Queue {
    chain: Arc<Mutex<Chain>>,
    pub timeline: Timeline,
}

impl Queue {
    pub fn new(context: Arc<Context>) -> Self {
        Self { chain: Arc::default(), timeline: Timeline::new(context) }
    }
}

struct Batch {
    chain: Arc<Mutex<Chain>>,
    /// All that its copies wait for.
    retained: Vec<Arc<Signal>>,
    context: Arc<Context>,
}

impl Batch {
    /// Has `start` start a copy, given the signals to wait for and the one to complete.
    fn enqueue(
        &mut self,
        src: &Range,
        start: impl FnOnce(u32, *const hsa_signal_t, hsa_signal_t) -> Result<()>,
    ) -> Result<()> {
        self.context.check_health()?;
        let (done, mut chain) = (self.context.signals.take()?, self.chain.lock());
        let awaited: SmallVec<[_; 8]> = chain.awaited.iter().map(|signal| signal.raw).collect();
        downcast::<Buffer>(src.buffer).gpu.flush_host_writes();
        // ROCr refuses an empty list that is not null.
        start(
            awaited.len() as u32,
            if awaited.is_empty() { std::ptr::null() } else { awaited.as_ptr() },
            done.raw,
        )?;
        self.retained.append(&mut chain.awaited);
        chain.awaited.push(done.clone());
        chain.last = Some(done);
        Ok(())
    }

    /// The agents that choose the engine: the source's, unless both sides are the host's, which would get a thread.
    fn agents(&self, dst: &Range, src: &Range) -> (hsa_agent_t, hsa_agent_t) {
        let ([to, from], gpu) =
            ([dst, src].map(|range| downcast::<Buffer>(range.buffer).owner()), &self.context.gpu);
        let is_gpu = |agent: hsa_agent_t, range: &Range| {
            agent.handle == downcast::<Buffer>(range.buffer).gpu.agent.handle
        };
        if is_gpu(to, dst) || is_gpu(from, src) { (to, from) } else { (to, gpu.agent) }
    }
}

impl hal::Batch for Batch {
    unsafe fn begin(&mut self) -> Result<()> {
        self.retained.clear();
        Ok(())
    }

    fn wait_for(&mut self, queue: &dyn hal::Queue, number: u64) -> Result<()> {
        self.chain.lock().awaited.extend(timeline_of(queue).marker(number));
        Ok(())
    }

    unsafe fn dispatch(
        &mut self,
        _: &dyn hal::Kernel,
        _: &[Range],
        _: &[u8],
        _: [u32; 3],
    ) -> Result<()> {
        Err(error!(Internal, "a DMA queue was given a kernel"))
    }

    unsafe fn copy(&mut self, dst: Range, src: Range) -> Result<()> {
        let ((to_agent, from_agent), [to, from]) =
            (self.agents(&dst, &src), [dst, src].map(|it| pointer(address_of(&it))));
        // SAFETY: the caller's promise. The size is not zero, for which ROCr would never signal.
        self.enqueue(&src, |count, awaited, done| unsafe {
            call!(hsa_amd_memory_async_copy(
                to,
                to_agent,
                from,
                from_agent,
                dst.size as usize,
                count,
                awaited,
                done
            ))
        })
    }

    unsafe fn copy_rect(
        &mut self,
        dst: (Range, Pitches),
        src: (Range, Pitches),
        extent: Extent,
    ) -> Result<bool> {
        let ([x, y, z], gpu) = (extent.map(|length| length as u32), self.context.gpu.agent);
        let [to, from] = [dst, src].map(|(range, pitches)| hsa_pitched_ptr_t {
            base: pointer(address_of(&range)),
            pitch: pitches.row as usize,
            slice: if z > 1 { pitches.slice as usize } else { 0 },
        });
        let is_upload = self.agents(&dst.0, &src.0).0.handle == gpu.handle;
        let (direction, corner) =
            (if is_upload { hsaHostToDevice } else { hsaDeviceToHost }, hsa_dim3_t::default());
        // SAFETY: the caller's promise.
        let enqueued = self.enqueue(&src.0, |count, awaited, done| unsafe {
            call!(hsa_amd_memory_async_copy_rect(
                &to,
                &corner,
                &from,
                &corner,
                &hsa_dim3_t { x, y, z },
                gpu,
                direction,
                count,
                awaited,
                done
            ))
        });
        match enqueued {
            // ROCr could not make its DMA queue, and has only a linear kernel in its place.
            Err(error) if error.kind() == ErrorKind::OutOfMemory => Ok(false),
            other => other.map(|()| true),
        }
    }

    unsafe fn cross(&mut self, _: Crossing, _: bool) -> Result<()> {
        Err(error!(Internal, "a DMA queue was given a hand-over"))
    }

    fn barrier(&mut self) {}

    fn publish(&mut self) {}
}

impl hal::Queue for Queue {
    fn native_handle(&self) -> u64 {
        0
    }

    fn create_batch(&self) -> Result<Box<dyn hal::Batch>> {
        Ok(Box::new(Batch {
            chain: self.chain.clone(),
            retained: Vec::new(),
            context: self.timeline.context.clone(),
        }))
    }

    unsafe fn submit(&self, _: &mut dyn hal::Batch, _: u64) -> Result<()> {
        let mut chain = self.chain.lock();
        self.timeline.push(chain.last.clone()).map(|()| chain.last = None)
    }

    fn reached(&self) -> Result<u64> {
        self.timeline.reached()
    }

    fn sleep_until(&self, number: u64, timeout: Duration) -> Result<()> {
        self.timeline.sleep_until(number, timeout);
        Ok(())
    }

    fn drain(&self) {
        // A batch that failed part of the way has copies under way, and no marker.
        self.timeline.drain(self.chain.lock().last.take());
    }
}
