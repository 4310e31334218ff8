//! Polling, done as seldom as will do. Doorbells and signals are plain memory, so a store to one
//! wakes nobody. One thread watches every doorbell, and idle engines sleep until it wakes them.

use crate::clock;
use crate::driver::Driver;
use parking_lot::{Condvar, Mutex};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

const SHORTEST_NAP: Duration = Duration::from_micros(40);
const LONGEST_NAP: Duration = Duration::from_millis(4);
/// A nap is this many times shorter than the quiet before it, which bounds the latency it adds.
const QUIET_PER_NAP: u32 = 64;

#[derive(Default)]
pub struct Pacer {
    last_activity: AtomicU64,
    /// Guards nothing: a missed notification only makes one nap run its full length.
    napping: Mutex<()>,
    watcher: Condvar,
    stalled_engines: Condvar,
}

impl Pacer {
    pub fn note_activity(&self) {
        if self.nap_length() > 2 * SHORTEST_NAP {
            self.watcher.notify_one();
        }
        self.last_activity.store(clock::system_ticks(), Relaxed);
    }

    /// Sleeps until memory that an engine waits on is worth reading again.
    pub fn nap_while_stalled(&self) {
        self.nap(&self.stalled_engines);
    }

    pub fn wake_stalled_engines(&self) {
        self.stalled_engines.notify_all();
    }

    fn nap(&self, alarm: &Condvar) {
        alarm.wait_for(&mut self.napping.lock(), self.nap_length());
    }

    fn nap_length(&self) -> Duration {
        let quiet = clock::system_ticks().saturating_sub(self.last_activity.load(Relaxed));
        (Duration::from_nanos(quiet) / QUIET_PER_NAP).clamp(SHORTEST_NAP, LONGEST_NAP)
    }
}

pub fn watch(driver: &Driver) {
    loop {
        driver.queues.wake_rung();
        driver.pacer.nap(&driver.pacer.watcher);
    }
}
