//! Waits for a lane's batches, and retires those that are complete.

use super::Lane;
use crate::Result;
use crate::engine::storage::Storage;
use crate::executor::Waker;
use crate::threads::{BRIEF_SPIN, lock_soon, spin_briefly};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::time::{Duration, Instant};

/// Waking from a driver's sleep takes up to 150 us on an H100, which is 3% of a wait this long.
const GPU_SPIN: Duration = Duration::from_millis(5);
/// How often a sleeping waiter looks whether the device was lost elsewhere.
const LONGEST_SLEEP: Duration = Duration::from_millis(100);

impl Lane {
    /// Asks the device if need be, and retires what is complete.
    #[inline]
    pub fn has_reached(&self, number: u64) -> Result<bool> {
        if !self.is_complete(number) && number <= self.submitted() && !self.has_bulky_deliveries() {
            self.retire(u64::MAX)?;
        }
        Ok(self.is_complete(number))
    }

    /// Retires the complete batches up to `last`.
    fn retire(&self, last: u64) -> Result<()> {
        self.hardware.check_health()?;
        let reached = self
            .queue
            .reached()
            .map_err(|error| self.hardware.lose(error))?
            .min(self.submitted())
            .min(last);
        if self.is_complete(reached) {
            return Ok(());
        }
        let mut clock_offset = lock_soon(&self.retirement_turn);
        self.hardware.check_health()?;
        while !self.is_complete(reached) {
            let mut batch =
                self.in_flight.lock().pop_front().expect("a submitted batch is in flight");
            let stamped = batch.fill_in_stamps(&mut clock_offset);
            let was_bulky = batch.is_bulky();
            batch.complete();
            let number = batch.number;
            self.spares.lock().complete.push(batch);
            stamped.map_err(|error| self.hardware.lose(error))?;
            // Both under this lock, so that memory is free once its work is seen to be complete.
            let mut orphans = self.orphans.lock();
            orphans.retain(|&(last_use, _)| last_use > number);
            self.progress.0.completed.store(number, Release);
            if was_bulky {
                self.progress.0.bulky.fetch_sub(1, SeqCst);
            }
        }
        Ok(())
    }

    /// Keeps `storage` until batch `number` is complete.
    pub fn adopt(&self, number: u64, storage: Arc<Storage>) {
        let mut orphans = self.orphans.lock();
        if !self.is_complete(number) {
            orphans.push((number, storage));
        }
    }

    /// On a lost device: returns once nothing can write to lent memory any more.
    pub fn await_deliveries(&self) {
        drop(self.retirement_turn.lock());
    }

    /// Leaves batch `number` open while other threads wait for an earlier one, so that their next commands can share
    /// its submission: an H100 takes one every 8 us at best, from any number of threads.
    #[inline]
    pub fn await_company(&self, number: u64) {
        if self.hardware.is_cpu || self.waiters.0.load(Relaxed) == 0 {
            return;
        }
        spin_briefly(|| {
            self.submitted() >= number
                || self.is_complete(number - 1)
                || self.waiters.0.load(Relaxed) == 0
        });
    }

    /// Whether batch `number` was complete by the deadline.
    pub fn wait(&self, number: u64, deadline: Option<Instant>) -> Result<bool> {
        self.flush(number)?;
        self.waiters.0.fetch_add(1, Relaxed);
        let outcome = self.wait_spinning(number, deadline, GPU_SPIN);
        self.waiters.0.fetch_sub(1, Relaxed);
        outcome
    }

    /// If its work is complete, leaves its worker nothing to call the driver for.
    #[inline]
    pub fn settle(&self) {
        let is_idle = self.has_reached(self.submitted()).unwrap_or(false) && !self.is_gathering();
        if is_idle && self.submission_turn.is_locked() {
            drop(self.submission_turn.lock());
        }
    }

    /// As [`Self::wait`], for a submitted batch, sleeping once `spin` has passed.
    pub fn wait_spinning(
        &self,
        number: u64,
        deadline: Option<Instant>,
        spin: Duration,
    ) -> Result<bool> {
        let start = Instant::now();
        let (mut polling, mut must_ask) = (None, deadline.is_some());
        while !self.is_complete(number) {
            if polling.is_none() && !self.polling.0.is_locked() {
                polling = self.polling.0.try_lock();
            }
            if (must_ask || polling.is_some()) && self.has_reached(number)? {
                break;
            }
            let (now, next) = (Instant::now(), self.completed() + 1);
            let left =
                deadline.map_or(LONGEST_SLEEP, |deadline| deadline.saturating_duration_since(now));
            // The one that asks may be asleep, or without a core.
            must_ask = now - start >= BRIEF_SPIN.min(spin) || self.hardware.is_cpu;
            let is_bulky = self.has_bulky_deliveries();
            match now - start {
                _ if left.is_zero() => return Ok(false),
                _ if is_bulky && self.retire(next).map(|()| self.is_complete(next))? => {}
                // Spinning would take a core from the work itself.
                waited if waited >= spin || self.hardware.is_cpu => {
                    polling = None;
                    self.queue
                        .sleep_until(
                            if is_bulky { next.min(number) } else { number },
                            left.min(LONGEST_SLEEP),
                        )
                        .map_err(|error| self.hardware.lose(error))?;
                }
                waited if waited >= BRIEF_SPIN => std::thread::yield_now(),
                _ => std::hint::spin_loop(),
            }
        }
        Ok(true)
    }

    /// Has the worker call `wake` when batch `number` is complete or the device is lost.
    pub fn notify(&self, number: u64, wake: Waker) {
        self.worker.add_waker(number, wake);
    }
}
