//! A buffer as the engine keeps it, and its ranges segment by segment.

use super::Engine;
use super::storage::{Attachment, Span, Storage};
use super::transfer::Pin;
use crate::command::Region;
use crate::executor::Marks;
use crate::hal::{self};
use smallvec::SmallVec;
use std::sync::{Arc, OnceLock};

/// A buffer: one storage, or several where it is larger than the device can allocate at once.
pub(super) struct EngineBuffer {
    /// Present once the host has the address.
    pub pin: OnceLock<Pin>,
    segments: SmallVec<[Arc<Storage>; 1]>,
    segment_size: u64,
    pub engine: Arc<Engine>,
}

impl EngineBuffer {
    pub fn new(
        engine: Arc<Engine>,
        segments: SmallVec<[Arc<Storage>; 1]>,
        segment_size: u64,
    ) -> Self {
        Self { pin: OnceLock::new(), segments, segment_size, engine }
    }

    #[inline]
    pub fn of<'a>(region: &'a Region) -> &'a Self {
        hal::downcast(&**region.buffer.resource())
    }

    pub fn mark_blank(&self, size: u64) {
        self.spans(0, size).for_each(|(_, span)| span.storage.mark_blank(span.range()));
    }

    pub fn is_one_allocation(&self) -> bool {
        self.segments.len() == 1
    }

    /// All of each segment.
    pub fn whole_spans(&self) -> impl Iterator<Item = Span<'_>> {
        self.segments.iter().map(|segment| segment.span(0, segment.allocation.size))
    }

    pub fn conflicts(&self, writes: bool) -> Marks {
        let mut marks = Marks::default();
        self.segments.iter().for_each(|segment| marks.merge(&segment.conflicts(writes)));
        marks
    }

    /// Whether it is as it was made, with its zeros still owed.
    pub fn is_blank(&self) -> bool {
        self.segments.iter().all(|segment| segment.is_as_made())
    }

    /// A range of this and one of `other`, in pieces that each lie in one segment of both.
    pub fn paired<'a>(
        &'a self,
        offset: u64,
        other: &'a Self,
        other_offset: u64,
        size: u64,
    ) -> SmallVec<[(Span<'a>, Span<'a>); 1]> {
        let mut pieces = SmallVec::new();
        for (outer, part) in self.spans(offset, size) {
            let others = other.spans(other_offset + outer, part.size);
            pieces.extend(others.map(|(inner, other)| (part.part(inner, other.size), other)));
        }
        pieces
    }

    /// As much of a range as lies in the segment that it starts in.
    #[inline]
    pub fn leading_span(&self, offset: u64, size: u64) -> Span<'_> {
        let index = if offset < self.segment_size { 0 } else { offset / self.segment_size };
        let offset = offset - index * self.segment_size;
        self.segments[index as usize].span(offset, size.min(self.segment_size - offset))
    }

    /// A range, segment by segment, each part with its distance from the start.
    #[inline]
    pub fn spans(&self, offset: u64, size: u64) -> impl Iterator<Item = (u64, Span<'_>)> {
        let mut done = 0;
        std::iter::from_fn(move || {
            let span = (done < size).then(|| self.leading_span(offset + done, size - done))?;
            done += span.size;
            Some((done - span.size, span))
        })
    }
}

impl Drop for EngineBuffer {
    fn drop(&mut self) {
        if let Some(pin) = self.pin.take() {
            self.engine.unpin(pin, &self.segments[0]);
        }
        for segment in &self.segments {
            let uses = self.engine.unreached(segment.conflicts(true));
            if !uses.is_empty() {
                segment.allocation.mark_orphaned(match segment.attachment.get() {
                    Some(Attachment::Image(_, bytes)) => *bytes,
                    _ => 0,
                });
                uses.points().for_each(|(lane, number)| {
                    self.engine.marked_lane(lane).adopt(number, segment.clone())
                });
            }
        }
    }
}
