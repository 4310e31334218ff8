//! A buffer's memory, with what the lanes have done to it and which parts still owe their zeros.

use super::Engine;
use super::heap::Allocation;
use super::ranges::RangeSet;
use super::transfer::Pin;
use crate::command::Region;
use crate::executor::{Marks, TIMELINES};
use crate::hal::{self, Mapping};
use parking_lot::{Mutex, MutexGuard};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, Ordering::*};
use std::sync::{Arc, OnceLock};

/// What a token's storage stands for.
pub(super) enum Attachment {
    /// With its size.
    Image(Box<dyn hal::Image>, u64),
    Signal(Box<dyn hal::Signal>),
}

/// One allocation. When its buffer goes, the lanes keep it until their last use of it is complete.
pub(super) struct Storage {
    pub allocation: Allocation,
    pub attachment: OnceLock<Attachment>,
    /// A bit for each lane that has ever used it, which spares looking at the others.
    lanes: AtomicU8,
    last_use: [AtomicU64; TIMELINES],
    last_write: [AtomicU64; TIMELINES],
    /// Never written, so to be cleared before anything reads them.
    blank: Mutex<RangeSet>,
    maybe_blank: AtomicBool,
    /// The end of the range that was blank at first.
    made_blank: AtomicU64,
}

impl Storage {
    pub fn new(allocation: Allocation) -> Arc<Self> {
        let (lanes, last_use, last_write, blank, maybe_blank, made_blank) = Default::default();
        Arc::new(Self {
            allocation,
            attachment: OnceLock::new(),
            lanes,
            last_use,
            last_write,
            blank,
            maybe_blank,
            made_blank,
        })
    }

    pub fn span(self: &Arc<Self>, offset: u64, size: u64) -> Span<'_> {
        Span { storage: self, offset, size }
    }

    /// What a new access has to come after.
    #[inline]
    pub fn conflicts(&self, writes: bool) -> Marks {
        Marks(std::array::from_fn(|lane| self.conflict_on(lane, writes)))
    }

    #[inline]
    pub fn conflict_on(&self, lane: usize, writes: bool) -> u64 {
        let numbers = if writes { &self.last_use } else { &self.last_write };
        numbers[lane].load(Acquire)
    }

    #[inline]
    pub fn lanes(&self) -> u8 {
        self.lanes.load(SeqCst)
    }

    /// Only the holder of the lane's open batch calls this.
    #[inline]
    pub fn note_use(&self, lane: usize, number: u64, writes: bool) {
        let [used, written] =
            [&self.last_use, &self.last_write].map(|numbers| numbers[lane].load(Relaxed));
        if used == number && (written == number || !writes) {
            return;
        }
        self.last_use[lane].store(number, Release);
        if writes {
            self.last_write[lane].store(number, Release);
        }
        // Also a fence: either another lane's next look sees these numbers, or this lane's sees its.
        self.lanes.fetch_or(1 << lane, SeqCst);
    }

    /// The blank ranges, unless there are none. While they are held, no other stream gets past them.
    #[inline]
    pub fn blank(&self) -> Option<MutexGuard<'_, RangeSet>> {
        let blank = self.maybe_blank.load(Acquire).then(|| self.blank.lock())?;
        if blank.is_empty() {
            self.maybe_blank.store(false, Release);
            return None;
        }
        Some(blank)
    }

    pub fn mark_blank(&self, range: Range<u64>) {
        let mut blank = self.blank.lock();
        self.made_blank.store(range.end, Relaxed);
        blank.insert(range);
        self.maybe_blank.store(true, Release);
    }
}

/// A range of one storage.
#[derive(Clone, Copy)]
pub(super) struct Span<'a> {
    pub storage: &'a Arc<Storage>,
    pub offset: u64,
    pub size: u64,
}

impl<'a> Span<'a> {
    #[inline]
    pub fn range(self) -> Range<u64> {
        self.offset..self.offset + self.size
    }

    /// In the heap's address space.
    #[inline]
    pub fn addresses(self) -> Range<u64> {
        let allocation = &self.storage.allocation;
        let start = allocation.block.address + allocation.offset + self.offset;
        start..start + self.size
    }

    #[inline]
    pub fn raw(self) -> hal::Range<'a> {
        let allocation = &self.storage.allocation;
        hal::Range {
            buffer: &*allocation.block.buffer,
            offset: allocation.offset + self.offset,
            size: self.size,
        }
    }

    /// Where the host sees the first byte.
    #[inline]
    pub fn mapping(self) -> Option<Mapping> {
        let mapping = self.storage.allocation.block.mapping?;
        // SAFETY: the span lies in the block, all of which is mapped.
        let address = unsafe { mapping.address.add(self.raw().offset as usize) };
        Some(Mapping { address, ..mapping })
    }

    pub fn in_host_memory(self) -> bool {
        self.storage.allocation.block.kind == hal::MemoryKind::Host
    }

    /// Whether a kernel that writes to it brings back all of its binding, over whatever the host has stored there.
    pub fn is_mirrored(self) -> bool {
        self.raw().buffer.is_mirrored()
    }

    /// `size` bytes from `skip` bytes in, or as many as there are.
    #[inline]
    pub fn part(self, skip: u64, size: u64) -> Self {
        Self { offset: self.offset + skip, size: size.min(self.size - skip), ..self }
    }

    /// Widened at both ends to `alignment`, which divides the heap's granule.
    pub fn window(self, alignment: u64) -> Self {
        let offset = self.offset - self.offset % alignment;
        Self { offset, size: self.range().end.next_multiple_of(alignment) - offset, ..self }
    }

    /// Consecutive parts, cut where the offset is a multiple of `stride`, each with its distance from the start.
    pub fn cut_at_multiples(self, stride: u64) -> impl Iterator<Item = (u64, Self)> {
        cuts(self.range(), stride).map(move |part| {
            (part.start - self.offset, self.storage.span(part.start, part.end - part.start))
        })
    }

    #[inline]
    pub fn read(self) -> Access<'a> {
        Access { span: self, writes: false }
    }

    #[inline]
    pub fn written(self) -> Access<'a> {
        Access { span: self, writes: true }
    }
}

fn cuts(mut range: Range<u64>, stride: u64) -> impl Iterator<Item = Range<u64>> {
    std::iter::from_fn(move || {
        let part = range.start..range.end.min((range.start / stride + 1) * stride);
        range.start = part.end;
        (!part.is_empty()).then_some(part)
    })
}

#[derive(Clone, Copy)]
pub(super) struct Access<'a> {
    pub span: Span<'a>,
    pub writes: bool,
}

/// A buffer: one storage, or several where it is larger than the device can allocate at once.
pub(super) struct EngineBuffer {
    /// Present once the host has the address.
    pub pin: OnceLock<Pin>,
    segments: SmallVec<[Arc<Storage>; 1]>,
    pub segment_size: u64,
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
        self.segments.iter().all(|segment| {
            segment.blank().is_some_and(|blank| {
                blank.len() == 1
                    && blank
                        .first_in(&(0..u64::MAX))
                        .is_some_and(|it| it == (0..segment.made_blank.load(Relaxed)))
            })
        })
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
