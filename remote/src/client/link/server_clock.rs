//! Puts a server's times on the client's clock.

/// Two machines' clocks drift apart by less than one part in this many.
const DRIFT: u64 = 10_000;

/// With no report, the two clocks are the same.
#[derive(Default)]
pub(super) struct ServerClock {
    /// What to add, and when that was last bounded.
    offset: Option<(i64, u64)>,
    /// The latest time so far, and what it became.
    latest: (u64, u64),
}

impl ServerClock {
    /// No report arrives before it is sent, so the quickest one bounds the difference best.
    pub fn note_report(&mut self, sent: u64, now: u64) {
        let drifted = self
            .offset
            .map_or(i64::MAX, |(old, then)| old.saturating_add_unsigned((now - then) / DRIFT));
        self.offset = Some((drifted.min(now.wrapping_sub(sent) as i64), now));
    }

    /// A better bound never puts a later time before an earlier one.
    pub fn convert(&mut self, time: u64) -> u64 {
        let own = time.wrapping_add_signed(self.offset.map_or(0, |(offset, _)| offset));
        if time < self.latest.0 {
            return own;
        }
        self.latest = (time, own.max(self.latest.1));
        self.latest.1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_keep_their_order_after_a_slow_report() {
        let mut clock = ServerClock::default();
        clock.note_report(100, 5900);
        let first = clock.convert(90);
        clock.note_report(1000, 6010);
        assert_eq!([first, clock.convert(95), clock.convert(990)], [5890, 5890, 6000]);
    }
}
