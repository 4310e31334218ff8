//! Timestamps around commands, and their way from the device's clock to the host's.

use super::stream::EngineStream;
use crate::Result;
use crate::command::Command;
use crate::executor::{Issue, Patience, Stamp, Stream};

/// The two clocks' difference. A batch starts after it is submitted and ends before it is seen to, so each gives
/// bounds, which also follow the clocks as they drift.
#[derive(Default)]
pub(super) struct ClockOffset {
    offset: Option<i128>,
    latest: u64,
}

impl ClockOffset {
    /// Turns a batch's times into the host's, given when it was submitted and seen complete there.
    pub fn convert(&mut self, times: &mut [u64], submitted: u64, seen: u64) {
        let (Some(&first), Some(&last)) = (times.first(), times.last()) else { return };
        let (least, most) =
            (i128::from(submitted) - i128::from(first), i128::from(seen) - i128::from(last));
        let offset = *self.offset.insert(self.offset.unwrap_or(most).max(least).min(most));
        for time in times {
            self.latest =
                ((i128::from(*time) + offset).clamp(0, seen.into()) as u64).max(self.latest);
            *time = self.latest;
        }
    }
}

impl EngineStream {
    /// Notes the time when all that the stream has issued is complete. Later commands come after that.
    pub(super) fn stamp(&mut self, stamp: &Stamp) -> Result<()> {
        self.followed.merge(&self.marks());
        self.record(self.lane, &[], 0, |hardware, batch| batch.add_stamp(hardware, stamp))?;
        self.followed.merge(&self.last_on(self.lane));
        Ok(())
    }

    /// # Safety
    /// As [`Stream::issue`].
    pub(super) unsafe fn issue_between(
        &mut self,
        command: &Command,
        patience: Patience,
        [start, end]: &[Stamp; 2],
    ) -> Result<Issue> {
        let issued = self.stamp(start).and_then(|()| {
            // The host's part of a transfer would otherwise come before its start, and an idle buffer look busy.
            if patience == Patience::MayBlock {
                self.engine.finish(self.marks())?;
            }
            // SAFETY: the caller's promise.
            let issued = unsafe { self.issue(command, patience) }?;
            self.stamp(end).map(|()| issued)
        });
        // A timed lane submits nothing by itself, so that a command and its stamps go together.
        self.engine.flush(self.marks()).and(issued)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn converted_times_keep_their_order_and_close_in_on_the_truth() {
        let (mut random, mut offset, mut host) =
            (fastrand::Rng::with_seed(8), ClockOffset::default(), 1 << 40);
        let mut error = 0;
        for _ in 0..1000 {
            let start: u64 = host + random.u64(..5000);
            let (end, skew) = (start + random.u64(..100_000), 123_456_789);
            let (seen, mut times) = (end + random.u64(..5000), [start - skew, end - skew]);
            offset.convert(&mut times, host, seen);
            assert!(host <= times[0] && times[1] <= seen && times[1] - times[0] == end - start);
            (error, host) = (times[0].abs_diff(start), seen);
        }
        assert!(error < 100);
    }
}
