//! Decides where barriers go: only between operations whose ranges conflict.

use super::ranges::RangeSet;
use std::ops::Range;

/// With more ranges than this, keeping them costs more than a barrier does.
const MAX_RANGES: usize = 512;

/// What has been touched since the last barrier, by the heap's addresses.
#[derive(Default)]
pub(super) struct Hazards {
    read: RangeSet,
    written: RangeSet,
}

impl Hazards {
    /// Notes an operation's ranges, each with whether it is written. True if a barrier must go before it.
    #[inline]
    pub fn admit(&mut self, accesses: impl Iterator<Item = (Range<u64>, bool)> + Clone) -> bool {
        let conflicts =
            |(range, writes)| self.written.overlaps(&range) || writes && self.read.overlaps(&range);
        let barrier =
            accesses.clone().any(conflicts) || self.read.len() + self.written.len() > MAX_RANGES;
        if barrier {
            self.clear();
        }
        for (range, writes) in accesses {
            if writes { self.written.insert(range) } else { self.read.insert(range) }
        }
        barrier
    }

    #[inline]
    pub fn clear(&mut self) {
        self.read.clear();
        self.written.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_barrier_goes_exactly_where_operations_conflict() {
        let mut random = fastrand::Rng::with_seed(2);
        let (mut hazards, mut since_barrier) =
            (Hazards::default(), Vec::<(Range<u64>, bool)>::new());
        for _ in 0..20_000 {
            let access = |_| {
                let start = random.u64(..1000);
                (start..start + random.u64(1..20), random.bool())
            };
            let operation: Vec<_> = (0..3).map(access).collect();
            let conflict = operation.iter().any(|(new, writes)| {
                let clashes = |(old, wrote): &(Range<u64>, bool)| {
                    (*writes || *wrote) && new.start < old.end && old.start < new.end
                };
                since_barrier.iter().any(clashes)
            });
            assert_eq!(hazards.admit(operation.iter().cloned()), conflict);
            if conflict {
                since_barrier.clear();
            }
            since_barrier.extend(operation);
        }
    }
}
