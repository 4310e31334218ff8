//! Signals, and a queue's timeline made of them.
//!
//! A packet can wait only for a signal to be zero, so each batch ends on a signal of its own. One goes back to the
//! pool only when nothing can still be waiting for it.

use crate::bindings::rocr::*;
use crate::device::Context;
use crate::runtime::{self, get, rocr};
use gpuproxy_core::{Result, ensure};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A signal's waiter is not woken by a fault, and so has to look.
const LONGEST_WAIT: Duration = Duration::from_millis(20);
const DRAIN_AFTER_FAULT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct SignalPool(Mutex<Vec<hsa_signal_t>>);

impl SignalPool {
    /// A signal of value 1.
    pub fn take(self: &Arc<Self>) -> Result<Arc<Signal>> {
        let spare = self.0.lock().pop();
        let raw = match spare {
            Some(spare) => spare,
            // SAFETY: any agent may wait for it, and it gives a signal.
            None => unsafe { get!(hsa_signal_create(1, 0, std::ptr::null())) }?,
        };
        let signal = Signal { raw, pool: self.clone() };
        signal.store(1);
        Ok(signal.into())
    }
}

impl Drop for SignalPool {
    fn drop(&mut self) {
        for &signal in self.0.get_mut().iter() {
            // SAFETY: nothing has them any more.
            unsafe { (rocr().hsa_signal_destroy)(signal) };
        }
    }
}

pub(crate) struct Signal {
    pub raw: hsa_signal_t,
    pool: Arc<SignalPool>,
}

impl Signal {
    #[inline]
    fn value(&self) -> i64 {
        // SAFETY: the signal is live.
        unsafe { (rocr().hsa_signal_load_scacquire)(self.raw) }
    }

    fn store(&self, value: i64) {
        // SAFETY: the signal is live.
        unsafe { (rocr().hsa_signal_store_screlease)(self.raw, value) };
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        self.pool.0.lock().push(self.raw);
    }
}

#[derive(Default)]
struct Markers {
    reached: u64,
    /// Of the batches after that one, in order. `None` for one that is complete with the batch before it.
    pending: VecDeque<Option<Arc<Signal>>>,
    /// Its queue has died, and runs nothing more.
    is_abandoned: bool,
}

pub(crate) struct Timeline {
    markers: Mutex<Markers>,
    pub context: Arc<Context>,
}

impl Timeline {
    pub fn new(context: Arc<Context>) -> Self {
        Self { markers: Mutex::default(), context }
    }

    /// Before the batch starts.
    pub fn push(&self, marker: Option<Arc<Signal>>) -> Result<()> {
        let mut markers = self.markers.lock();
        self.context.check_health()?;
        markers.pending.push_back(marker);
        Ok(())
    }

    /// What shows that a batch is complete, unless it is known to be.
    pub fn marker(&self, number: u64) -> Option<Arc<Signal>> {
        let markers = self.markers.lock();
        let unfinished =
            markers.pending.iter().take(number.saturating_sub(markers.reached) as usize);
        unfinished.flatten().last().cloned()
    }

    pub fn reached(&self) -> Result<u64> {
        let mut markers = self.markers.lock();
        while let Some(value) =
            markers.pending.front().map(|marker| marker.as_ref().map_or(0, |it| it.value()))
            && value <= 0
        {
            ensure!(value == 0, DeviceLost, "a copy failed");
            markers.pending.pop_front();
            markers.reached += 1;
        }
        // Last, since an abandoned queue's signals are zero too.
        self.context.check_health().map(|()| markers.reached)
    }

    pub fn sleep_until(&self, number: u64, timeout: Duration) {
        let Some(marker) = self.marker(number) else { return };
        let ticks = timeout.min(LONGEST_WAIT).as_secs_f64() * self.context.ticks_a_second;
        // SAFETY: the signal is live.
        unsafe {
            (rocr().hsa_signal_wait_scacquire)(
                marker.raw,
                HSA_SIGNAL_CONDITION_LT,
                1,
                ticks as u64,
                HSA_WAIT_STATE_BLOCKED,
            )
        };
    }

    /// For a queue that has died, on a device that is lost. What waits for it would otherwise block its engine for
    /// good, and every device of the process shares the DMA engines.
    pub fn abandon(&self) {
        let mut markers = self.markers.lock();
        markers.is_abandoned = true;
        markers.pending.iter().flatten().for_each(|marker| marker.store(0));
    }

    /// `unmarked` ends work that has started, though its batch was never submitted.
    pub fn drain(&self, unmarked: Option<Arc<Signal>>) {
        self.markers.lock().pending.push_back(unmarked);
        let is_running = || {
            let markers = self.markers.lock();
            !markers.is_abandoned
                && markers.pending.iter().flatten().any(|marker| marker.value() > 0)
        };
        // A copy between GPUs may have been the other's to run.
        let start = Instant::now();
        let may_never_end =
            || runtime::check_no_fault().is_err() && start.elapsed() > DRAIN_AFTER_FAULT;
        while is_running() && !runtime::has_faulted(self.context.gpu.agent) && !may_never_end() {
            self.sleep_until(u64::MAX, LONGEST_WAIT);
        }
    }
}
