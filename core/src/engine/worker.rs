//! A lane's thread: submits gathered work before the device runs dry, and retires what nobody waits for.
//!
//! It is alert while work streams in, watchful while producers flush their own bursts, dozes while work is only in
//! flight, and is parked otherwise.

use super::batch::MANY_OPERATIONS;
use super::lane::Lane;
use crate::executor::Waker;
use crate::{Result, clock, error};
use parking_lot::Mutex;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::*};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle, Thread};
use std::time::{Duration, Instant};

/// One running and one behind it keep the device busy; more would only make batches smaller.
const BATCHES_AHEAD: u64 = 2;
/// A large batch is submitted further ahead, which spares its producer.
const LARGE_BATCHES_AHEAD: u64 = 5;
/// A growing batch is left to grow: briefly at first, and up to this long as the stream goes on.
const MAX_PATIENCE: Duration = Duration::from_micros(100);
/// How long the worker stays alert for more. Waking it costs a producer several microseconds.
const LINGER: Duration = Duration::from_micros(40);
/// How often it looks whether the open batch is still growing. Each look costs the producer a cache miss.
const PEEK: Duration = Duration::from_micros(4);
/// How late finished work may be retired when nobody waits for it.
const DOZE: Duration = Duration::from_millis(5);
/// How late gathered work may be noticed while the worker watches the device for a waker.
const WATCH: Duration = Duration::from_millis(1);

/// How often a watchful worker looks for a batch that was held back in vain, and how often it finds nothing new before
/// it rests.
const TICK: Duration = Duration::from_micros(100);
const QUIET_TICKS: u32 = 8;

#[derive(Default)]
pub(super) struct Worker {
    thread: OnceLock<Thread>,
    handle: Mutex<Option<JoinHandle<()>>>,
    alert: AtomicBool,
    /// It will look at the lane within a tick, without being woken.
    watchful: AtomicBool,
    /// With no timeout, so that a submission has to wake it.
    parked: AtomicBool,
    stopping: AtomicBool,
    wakers: Mutex<Vec<(u64, Waker)>>,
}

impl Worker {
    pub fn spawn(lane: &Arc<Lane>) -> Result<()> {
        let its_lane = lane.clone();
        let handle = crate::threads::spawn("gp-lane", move || run(&its_lane))?;
        _ = lane.worker.thread.set(handle.thread().clone());
        *lane.worker.handle.lock() = Some(handle);
        Ok(())
    }

    pub fn stop(&self) {
        self.stopping.store(true, SeqCst);
        self.wake();
        let handle = self.handle.lock().take();
        handle.into_iter().for_each(crate::threads::join);
    }

    #[inline]
    pub fn is_alert(&self) -> bool {
        self.alert.load(Relaxed)
    }

    #[inline]
    pub fn is_watchful(&self) -> bool {
        self.watchful.load(SeqCst)
    }

    /// Has the worker watch for gathered work, and go on doing so while more keeps coming.
    #[inline]
    pub fn alert(&self) {
        self.alert.store(true, Relaxed);
        self.wake();
    }

    #[inline]
    fn wake(&self) {
        self.thread.get().map(Thread::unpark);
    }

    #[inline]
    pub fn note_submission(&self, is_bulky: bool) {
        if is_bulky || self.parked.load(SeqCst) {
            self.wake();
        }
    }

    pub fn add_waker(&self, number: u64, wake: Waker) {
        self.wakers.lock().push((number, wake));
        self.wake();
    }

    /// Calls the wakers of batches up to `completed`. True if others remain.
    fn call_wakers(&self, completed: u64) -> bool {
        let mut wakers = self.wakers.lock();
        let due: Vec<_> = wakers.extract_if(.., |(number, _)| *number <= completed).collect();
        let remain = !wakers.is_empty();
        drop(wakers);
        due.into_iter().for_each(|(_, wake)| wake());
        remain
    }
}

fn run(lane: &Lane) {
    let served = catch_unwind(AssertUnwindSafe(|| serve(lane)));
    if served.is_err() {
        lane.hardware.lose(error!(Internal, "gpuproxy's worker panicked"));
    }
    lane.worker.alert.store(false, Relaxed);
    lane.worker.watchful.store(false, SeqCst);
    while !lane.worker.stopping.load(SeqCst) {
        lane.worker.call_wakers(u64::MAX);
        thread::park();
    }
    lane.worker.call_wakers(u64::MAX);
}

/// Returns when the lane stops or the device is lost.
fn serve(lane: &Lane) -> Result<()> {
    let worker = &lane.worker;
    let mut seen = 0;
    while !worker.stopping.load(SeqCst) {
        if lane.submitted() != seen {
            keep_watch(lane);
        }
        let was_alert = worker.is_alert() || lane.is_gathering();
        if was_alert {
            worker.alert.store(true, Relaxed);
            feed(lane)?;
            worker.alert.store(false, Relaxed);
        }
        let submitted = lane.submitted();
        let busy = !lane.has_reached(submitted)?;
        let watched = worker.call_wakers(lane.completed());
        if lane.is_gathering() || was_alert && lane.habit.is_formed() {
            continue;
        } else if busy && (watched || lane.has_bulky_deliveries()) {
            lane.wait_spinning(lane.completed() + 1, Some(Instant::now() + WATCH), Duration::ZERO)?;
        } else if watched || busy || submitted != seen {
            seen = submitted;
            thread::park_timeout(if watched { LINGER } else { DOZE });
        } else {
            worker.parked.store(true, SeqCst);
            if lane.submitted() == seen {
                thread::park();
            }
            worker.parked.store(false, SeqCst);
        }
    }
    Ok(())
}

/// Returns once the producers stop flushing their own bursts, or the worker has something else to do.
fn keep_watch(lane: &Lane) {
    let (worker, mut seen, mut quiet_ticks) = (&lane.worker, lane.submitted(), 0);
    let is_needed = || {
        worker.is_alert()
            || worker.stopping.load(SeqCst)
            || lane.has_bulky_deliveries()
            || !worker.wakers.lock().is_empty()
            || lane.is_gathering() && !lane.is_holding()
    };
    while lane.habit.is_formed() && quiet_ticks < QUIET_TICKS && !is_needed() {
        worker.watchful.store(true, SeqCst);
        thread::park_timeout(TICK);
        if lane.is_holding() && lane.habit.is_overdue(clock::now()) {
            lane.habit.note_disappointment();
        }
        let submitted = lane.submitted();
        quiet_ticks =
            if std::mem::replace(&mut seen, submitted) == submitted { quiet_ticks + 1 } else { 0 };
    }
    worker.watchful.store(false, SeqCst);
}

/// Submits gathered batches until none has grown for a while.
fn feed(lane: &Lane) -> Result<()> {
    let is_cpu = lane.hardware.is_cpu;
    let (mut last_growth, mut joined) = (Instant::now(), lane.joined());
    let (mut patience, mut first_seen) = (PEEK, None);
    loop {
        // On a CPU device, spinning would take a core from the work itself.
        let now = if is_cpu { Instant::now() } else { spin_for(PEEK) };
        let joined_before = std::mem::replace(&mut joined, lane.joined());
        let is_growing = joined != joined_before && !is_cpu;
        if is_growing {
            last_growth = now;
        }
        if !lane.is_gathering() {
            if is_cpu || now - last_growth >= LINGER || lane.habit.is_formed() {
                return Ok(());
            }
            first_seen = None;
            continue;
        }
        let (since, joined_then) = *first_seen.get_or_insert((now, joined_before));
        let is_large = joined - joined_then >= MANY_OPERATIONS as u64;
        if is_growing && !is_large && now - since < patience {
            continue;
        }
        let room_after = lane
            .submitted()
            .saturating_sub(if is_large { LARGE_BATCHES_AHEAD } else { BATCHES_AHEAD } - 1);
        if lane.has_reached(room_after)? {
            lane.submit_when_free()?;
            patience = if is_growing { MAX_PATIENCE.min(patience * 2) } else { PEEK };
            first_seen = None;
        } else if !is_growing {
            lane.wait_spinning(room_after, None, LINGER)?;
        }
        lane.worker.call_wakers(lane.completed());
    }
}

fn spin_for(time: Duration) -> Instant {
    let end = Instant::now() + time;
    while Instant::now() < end {
        std::hint::spin_loop();
    }
    end
}
