//! Learns whether a lane's producers give it a few commands and then wait, time after time.
//!
//! Such a burst is best submitted whole, by that wait: on an H100 each further submission adds 5 to 10 us. A burst
//! starts with the first operation after a flush, and ends with the next flush.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// In nanoseconds. A longer burst gains more from starting early.
const BRIEF: u64 = 80_000;
/// How many brief bursts in a row make a habit: at first, and after many disappointments.
const FIRST_PROOF: u32 = 2;
const MOST_DOUBT: u32 = 10;

/// Threads that share a lane may lose one another's updates, which only costs a guess.
#[derive(Default)]
pub(super) struct Habit {
    /// Of the burst under way, or zero; and the lane's count of operations then.
    start: AtomicU64,
    operations: AtomicU64,
    streak: AtomicU32,
    /// Each doubles the proof that is needed.
    doubts: AtomicU32,
}

impl Habit {
    #[inline]
    pub fn is_formed(&self) -> bool {
        self.streak.load(Relaxed) >= FIRST_PROOF << self.doubts.load(Relaxed)
    }

    /// For an operation that opens a batch. `operations` counts it too.
    #[inline]
    pub fn note_opening(&self, operations: u64, now: u64) {
        if self.start.load(Relaxed) == 0 {
            self.start.store(now, Relaxed);
            self.operations.store(operations, Relaxed);
        }
    }

    #[inline]
    pub fn expects_flush(&self, now: u64) -> bool {
        self.is_formed() && !self.is_overdue(now)
    }

    /// Whether a burst is under way, and no longer brief.
    #[inline]
    pub fn is_overdue(&self, now: u64) -> bool {
        (1..=now.saturating_sub(BRIEF)).contains(&self.start.load(Relaxed))
    }

    #[inline]
    pub fn note_flush(&self, operations: impl FnOnce() -> u64, now: impl FnOnce() -> u64) {
        let start = self.start.load(Relaxed);
        if start == 0 {
            return;
        }
        self.start.store(0, Relaxed);
        if now().saturating_sub(start) >= BRIEF {
            self.streak.store(0, Relaxed);
        } else if operations() != self.operations.load(Relaxed) {
            let streak = self.streak.load(Relaxed).saturating_add(1);
            self.streak.store(streak, Relaxed);
            // A long run of gains pays for the odd delay.
            if streak == FIRST_PROOF << MOST_DOUBT {
                self.doubts.store(0, Relaxed);
            }
        }
    }

    /// A batch was held back for a flush that did not come in time.
    pub fn note_disappointment(&self) {
        if self.is_formed() {
            self.doubts.store(MOST_DOUBT.min(self.doubts.load(Relaxed) + 1), Relaxed);
            self.streak.store(0, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns how many bursts were held back and flushed in time, and how many were held in vain.
    fn run(bursts: impl Iterator<Item = (u64, u64)>) -> [usize; 2] {
        let (habit, mut now, mut count, mut outcomes) = (Habit::default(), 1, 0, [0; 2]);
        for (operations, length) in bursts {
            habit.note_opening(count + 1, now);
            if habit.expects_flush(now) {
                outcomes[usize::from(length >= BRIEF)] += 1;
                if length >= BRIEF {
                    habit.note_disappointment();
                }
            }
            (now, count) = (now + length, count + operations);
            habit.note_flush(|| count, || now);
        }
        outcomes
    }

    #[test]
    fn only_brief_bursts_of_several_operations_are_held() {
        let bursts = |burst| std::iter::repeat_n(burst, 1000);
        assert_eq!(run(bursts((3, 2000))), [998, 0]);
        assert_eq!(run(bursts((1, 2000))), [0, 0]);
        assert_eq!(run(bursts((3, BRIEF))), [0, 0]);
    }

    #[test]
    fn a_program_that_often_works_before_it_waits_is_seldom_delayed() {
        for period in [3, 10, 100, 1000] {
            let length = |index| if index % period == 0 { 10 * BRIEF } else { 2000 };
            let [_, in_vain] = run((1..100_000).map(|index| (3, length(index))));
            assert!(in_vain <= MOST_DOUBT as usize, "{in_vain} delays with a period of {period}");
        }
    }
}
