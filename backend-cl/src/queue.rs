//! An in-order command queue, with a marker at the end of each batch as its timeline.

use crate::api::{CommandQueue, Event, Raw, call, failed};
use crate::batch::Batch;
use crate::device::{Context, in_order_queue};
use cl3::event::{CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS};
use gpuproxy_core::{DeviceKind, Result, hal};
use parking_lot::{Condvar, Mutex};
use std::collections::VecDeque;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// OpenCL has no wait with a timeout, and NVIDIA's without one spins. So on a GPU a long wait naps.
const NAP: Duration = Duration::from_micros(50);
/// Asking about an event takes a lock of the driver's that launching needs too.
const POLL_BESIDE_LAUNCHES: Duration = Duration::from_micros(100);

#[derive(Default)]
struct Timeline {
    reached: u64,
    /// Of the batches after that one, in order, each with whether it will ring the bell.
    markers: VecDeque<(Arc<Event>, bool)>,
    /// Released after the next submission, when the device is busy and nobody waits for it.
    spent: Vec<Arc<Event>>,
    last_asked: Option<Instant>,
}

impl Timeline {
    fn marker(&mut self, number: u64) -> Option<&mut (Arc<Event>, bool)> {
        self.markers.get_mut(number.checked_sub(self.reached + 1)? as usize)
    }
}

/// Has the newest batch that a callback has reported.
#[derive(Default)]
struct Bell {
    rung_for: Mutex<u64>,
    rung: Condvar,
}

pub(crate) struct Queue {
    timeline: Mutex<Timeline>,
    bell: Arc<Bell>,
    enqueuing: Arc<AtomicBool>,
    raw: Arc<CommandQueue>,
    context: Arc<Context>,
}

impl Queue {
    pub fn new(context: Arc<Context>, timed: bool) -> Result<Self> {
        let raw = in_order_queue(context.raw.get(), context.device(), timed)?.into();
        Ok(Self {
            timeline: Mutex::default(),
            bell: Arc::default(),
            enqueuing: Arc::default(),
            raw,
            context,
        })
    }

    /// `None` once the batch is complete.
    pub fn marker(&self, number: u64) -> Option<Arc<Event>> {
        self.timeline.lock().marker(number).map(|(event, _)| event.clone())
    }

    fn ring_after(&self, marker: &Event, number: u64) -> Result<()> {
        extern "C" fn ring(_: Raw, _: i32, data: *mut c_void) {
            // SAFETY: this is the box made below, and the driver calls once.
            let (bell, number) = *unsafe { Box::<(Arc<Bell>, u64)>::from_raw(data.cast()) };
            let mut rung_for = bell.rung_for.lock();
            *rung_for = number.max(*rung_for);
            bell.rung.notify_all();
        }
        let data = Box::into_raw(Box::new((self.bell.clone(), number)));
        call!(clSetEventCallback(marker.0, CL_COMPLETE, Some(ring), data.cast()))
    }
}

impl hal::Queue for Queue {
    fn native_handle(&self) -> u64 {
        self.raw.0.expose_provenance() as u64
    }

    fn create_batch(&self) -> Result<Box<dyn hal::Batch>> {
        Ok(Box::new(Batch::new(self.raw.clone(), self.enqueuing.clone())))
    }

    unsafe fn submit(&self, _: &mut dyn hal::Batch, _: u64) -> Result<()> {
        let mut marker = null_mut();
        call!(clEnqueueMarkerWithWaitList(self.raw.0, 0, null(), &raw mut marker))?;
        let flushed = call!(clFlush(self.raw.0));
        self.enqueuing.store(false, Relaxed);
        let mut timeline = self.timeline.lock();
        timeline.markers.push_back((Arc::new(Event(marker)), false));
        timeline.spent.clear();
        flushed
    }

    fn reached(&self) -> Result<u64> {
        let mut timeline = self.timeline.lock();
        if self.enqueuing.load(Relaxed) {
            if timeline.last_asked.is_some_and(|asked| asked.elapsed() < POLL_BESIDE_LAUNCHES) {
                return Ok(timeline.reached);
            }
            timeline.last_asked = Some(Instant::now());
        }
        while let Some((marker, _)) = timeline.markers.front() {
            let mut status = 0_i32;
            call!(clGetEventInfo(
                marker.0,
                CL_EVENT_COMMAND_EXECUTION_STATUS,
                4,
                (&raw mut status).cast(),
                null_mut()
            ))?;
            match status {
                CL_COMPLETE => timeline.reached += 1,
                ..0 => return Err(failed("a command", status)),
                _ => break,
            }
            let spent = timeline.markers.pop_front().map(|(marker, _)| marker);
            timeline.spent.extend(spent);
        }
        Ok(timeline.reached)
    }

    fn sleep_until(&self, number: u64, timeout: Duration) -> Result<()> {
        if self.context.physical.info.kind != DeviceKind::Cpu {
            std::thread::sleep(timeout.min(NAP));
            return Ok(());
        }
        let claim = |(marker, rings): &mut (Arc<Event>, bool)| {
            (marker.clone(), std::mem::replace(rings, true))
        };
        let Some((marker, rings)) = self.timeline.lock().marker(number).map(claim) else {
            return Ok(());
        };
        if !rings {
            self.ring_after(&marker, number)?;
        }
        self.bell.rung.wait_while_for(
            &mut self.bell.rung_for.lock(),
            |rung_for| *rung_for < number,
            timeout,
        );
        Ok(())
    }

    fn drain(&self) {
        _ = call!(clFinish(self.raw.0));
    }
}
