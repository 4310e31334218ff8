//! Moves and fills bytes. `plan` chooses a path, and the other files follow one.

mod blank;
mod copy;
mod crew;
mod fill;
mod memcpy;
mod peer;
mod pinned;
mod plan;
mod read;
mod rects;
mod staging;
mod write;

pub use crew::Crew;
pub(super) use pinned::{Pin, PinnedRanges};
pub(super) use plan::Burst;
pub(super) use staging::{BulkDelivery, Staging};

use super::storage::{Access, Span};
use super::stream::EngineStream;
use crate::Result;
use crate::executor::{Marks, Patience};
use crate::host_copy::HostCopy;
use crew::Manner;
use plan::{Reach, Request};
use std::ops::Range;

/// A stream tells this many unfinished reads' host memory apart, and keeps one range around the rest.
const MAX_DELIVERIES: usize = 8;

impl Span<'_> {
    #[inline]
    fn reach(self) -> Reach {
        match self.storage.allocation.block.mapping {
            None => Reach::Unmapped,
            Some(mapping) if mapping.cached => Reach::Cached,
            Some(_) => Reach::WriteCombined,
        }
    }

    /// Where the host sees a span that the planner knows to be mapped.
    #[inline]
    fn host_address(self) -> *mut u8 {
        self.mapping().expect("the span is mapped").address.as_ptr()
    }
}

impl EngineStream {
    #[inline]
    fn request(&self, access: Access) -> Result<Request> {
        let Access { span, writes } = access;
        let reach = if writes { span.reach() } else { self.reach_for_reading(span) };
        Ok(Request {
            size: span.size,
            reach,
            idle: reach != Reach::Unmapped && self.is_idle(access)?,
            mirrored: reach == Reach::Cached && span.is_mirrored(),
            in_device_words: (span.offset | span.size).is_multiple_of(4) && !span.in_host_memory(),
            burst: self.burst.get(),
        })
    }

    fn reach_for_reading(&self, span: Span) -> Reach {
        let can_read_uncached =
            || self.engine.hardware.abilities.host_reads_uncached && memcpy::can_stream_loads();
        match span.reach() {
            Reach::WriteCombined if !can_read_uncached() => Reach::Unmapped,
            reach => reach,
        }
    }

    /// Each side is an address and how it is mapped.
    ///
    /// # Safety
    /// As `std::ptr::copy_nonoverlapping`, and no unfinished work conflicts with the copy.
    #[inline]
    unsafe fn copy_on_host(&self, dst: (*mut u8, Reach), src: (*const u8, Reach), size: u64) {
        let rows = HostCopy::linear(dst.0, src.0, size as usize);
        // SAFETY: the caller's promise.
        unsafe { self.engine.crew.copy_as(rows, Manner::between(dst.1, src.1, size)) };
    }

    /// Whether `marks` are reached, after waiting for them if the caller may block.
    fn reach(&self, marks: Marks, patience: Patience) -> Result<bool> {
        match patience {
            Patience::Immediate => self.engine.has_reached(marks),
            Patience::MayBlock => self.engine.finish(marks).map(|()| true),
        }
    }

    /// What may still write to `host` memory, and so comes before this stream's next use of it.
    fn host_writers(&self, host: &Range<usize>) -> Marks {
        let mut marks = self.followed;
        let overlapping =
            self.deliveries.iter().filter(|(_, it)| it.start < host.end && host.start < it.end);
        overlapping.for_each(|(delivered, _)| marks.merge(delivered));
        marks
    }

    /// What was last recorded on `lane` fills `host` memory when it is complete.
    fn note_delivery(&mut self, lane: usize, mut host: Range<usize>) {
        let mut marks = self.last_on(lane);
        self.deliveries.retain(|(marks, _)| !self.engine.unreached(*marks).is_empty());
        if self.deliveries.len() == MAX_DELIVERIES
            && let Some((earlier, range)) = self.deliveries.pop()
        {
            marks.merge(&earlier);
            host = host.start.min(range.start)..host.end.max(range.end);
        }
        self.deliveries.push((marks, host));
    }
}
