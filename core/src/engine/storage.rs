//! A buffer's memory, with what the lanes have done to it and which parts still owe their zeros.

use super::heap::Allocation;
use super::memory::{Binding, Place};
use super::ranges::RangeSet;
use crate::executor::{Marks, TIMELINES};
use crate::hal::{self, Mapping};
use parking_lot::{Mutex, MutexGuard};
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

    /// Whether all that was blank at first still is.
    pub fn is_as_made(&self) -> bool {
        let whole = 0..self.made_blank.load(Relaxed);
        self.blank()
            .is_some_and(|blank| blank.len() == 1 && blank.first_in(&(0..u64::MAX)) == Some(whole))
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
    pub fn place(self) -> Place<'a> {
        let allocation = &self.storage.allocation;
        Place {
            memory: &allocation.block.memory,
            offset: allocation.offset + self.offset,
            size: self.size,
        }
    }

    /// Where the host sees the first byte.
    #[inline]
    pub fn mapping(self) -> Option<Mapping> {
        let mapping = self.storage.allocation.block.mapping?;
        // SAFETY: the span lies in the block, all of which is mapped.
        let address = unsafe { mapping.address.add(self.place().offset as usize) };
        Some(Mapping { address, ..mapping })
    }

    pub fn in_host_memory(self) -> bool {
        self.storage.allocation.block.kind == hal::MemoryKind::Host
    }

    pub fn is_mirrored(self) -> bool {
        self.place().memory.is_mirrored()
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

impl<'a> Access<'a> {
    #[inline]
    pub fn binding(self) -> Binding<'a> {
        (self.span.place(), self.writes)
    }
}
