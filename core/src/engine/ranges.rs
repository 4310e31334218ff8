//! A set of byte ranges.

use smallvec::SmallVec;
use std::ops::Range;

/// Sorted and disjoint, with neighbours merged. Its users keep it short, so a vector beats a tree.
#[derive(Default)]
pub(super) struct RangeSet(SmallVec<[(u64, u64); 2]>);

impl RangeSet {
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The first stretch of `range` that is in the set.
    #[inline]
    pub fn first_in(&self, range: &Range<u64>) -> Option<Range<u64>> {
        let &(start, end) = self.0.get(self.0.partition_point(|&(_, end)| end <= range.start))?;
        Some(start.max(range.start)..end.min(range.end)).filter(|stretch| !stretch.is_empty())
    }

    #[inline]
    pub fn overlaps(&self, range: &Range<u64>) -> bool {
        self.first_in(range).is_some()
    }

    #[inline]
    pub fn insert(&mut self, range: Range<u64>) {
        if range.is_empty() {
            return;
        }
        let first = self.0.partition_point(|&(_, end)| end < range.start);
        let touched = self.0[first..].iter().take_while(|&&(start, _)| start <= range.end).count();
        if touched == 0 {
            return self.0.insert(first, (range.start, range.end));
        }
        self.0[first] =
            (self.0[first].0.min(range.start), self.0[first + touched - 1].1.max(range.end));
        if touched > 1 {
            self.0.drain(first + 1..first + touched);
        }
    }

    /// Whether any of `range` was in the set.
    pub fn remove(&mut self, range: &Range<u64>) -> bool {
        if !self.overlaps(range) {
            return false;
        }
        let first = self.0.partition_point(|&(_, end)| end <= range.start);
        let past = self.0.partition_point(|&(start, _)| start < range.end);
        let rests = [(self.0[first].0, range.start), (range.end, self.0[past - 1].1)];
        self.0.drain(first..past);
        self.0.insert_many(first, rests.into_iter().filter(|(start, end)| start < end));
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_bitmap() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut set, mut bitmap) = (RangeSet::default(), [false; 128]);
        for _ in 0..20_000 {
            let start = random.usize(..112);
            let bytes = start..start + random.usize(..16);
            let range = bytes.start as u64..bytes.end as u64;
            let first = bytes.clone().find(|&at| bitmap[at]);
            let stretch = first.map(|first| {
                first as u64..(first..bytes.end).find(|&at| !bitmap[at]).unwrap_or(bytes.end) as u64
            });
            assert_eq!(set.first_in(&range), stretch);
            let insert = random.bool();
            if insert {
                set.insert(range);
            } else {
                assert_eq!(set.remove(&range), first.is_some());
            }
            bitmap[bytes].fill(insert);
        }
    }
}
