//! The scheduler's thread: watches the work in flight, and wakes the queue whose turn has come.

use super::{Scheduler, State};
use crate::clock;
use crate::executor::Marks;
use crate::sync::{MutexGuard, thread};
use smallvec::SmallVec;
use std::time::{Duration, Instant};

/// It spins for this long around each moment when something is due, since a sleep can be that late.
const SPIN: u64 = 1_000_000;
/// It sleeps this long when something is overdue, or is another's to finish.
const NAP: Duration = Duration::from_micros(50);
/// Being woken costs a queue's producer several microseconds, so it stays for more.
const LINGER: u64 = 100_000;

impl Scheduler {
    pub(super) fn dispatch(&self) {
        let (mut state, mut last_progress) = (self.state.lock(), 0);
        while !state.is_stopping {
            let watched = state.ledger.watched();
            let is_reached =
                |marks: &Marks| self.executor.wait(*marks, Some(Instant::now())).unwrap_or(true);
            let reached: SmallVec<[_; 4]> = MutexGuard::unlocked(&mut state, || {
                watched.iter().copied().filter(is_reached).collect()
            });
            let now = clock::now();
            state.ledger.retire(&reached, now);
            state.exchange(now);
            let granted = state.ledger.grant(now);
            if granted.is_some() || !reached.is_empty() {
                last_progress = now;
            }
            match granted {
                Some(wake) => MutexGuard::unlocked(&mut state, wake),
                None => self.pause(&mut state, now, last_progress),
            }
        }
    }

    fn pause(&self, state: &mut MutexGuard<State>, now: u64, last_progress: u64) {
        let (due, is_cpu) = (state.ledger.next_due(), self.tempo.is_cpu);
        if state.is_stopping {
        } else if !state.ledger.needs_watching(now) && (is_cpu || now > last_progress + LINGER) {
            self.changed.wait(state);
        } else if is_cpu {
            // Spinning would take a core from the work itself.
            self.changed.wait_for(state, 4 * NAP);
        } else if due > now + SPIN {
            self.changed.wait_for(state, Duration::from_nanos((due - now - SPIN).min(SPIN)));
        } else if now > due.max(last_progress) + SPIN {
            self.changed.wait_for(state, NAP);
        } else {
            MutexGuard::unlocked(state, thread::yield_now);
        }
    }
}
