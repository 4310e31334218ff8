//! Recognises host pointers into the device's own buffers, whose transfers are then plain copies.

use crate::Result;
use crate::command::{Loan, Region};
use crate::engine::Engine;
use crate::engine::buffer::EngineBuffer;
use crate::engine::storage::{Span, Storage};
use crate::engine::stream::EngineStream;
use crate::executor::{Marks, TIMELINES};
use parking_lot::RwLock;
use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;

/// A storage, and the part of it that the host may use.
type Exposed = (Arc<Storage>, Range<u64>);

/// The storages whose host address has been given out or registered, by that address.
#[derive(Default)]
pub(in crate::engine) struct PinnedRanges(RwLock<BTreeMap<usize, Exposed>>);

/// An entry of [`PinnedRanges`].
pub(in crate::engine) struct Pin {
    address: usize,
    /// Whether the memory stays the host's afterwards, so that later commands may still name it.
    is_registered: bool,
}

impl PinnedRanges {
    /// Calls `work` with the range, if one storage holds all of it. The storage stays pinned meanwhile, so
    /// that its buffer, when it goes, knows of all that was recorded on it.
    fn with<T>(&self, start: *const u8, size: u64, work: impl FnOnce(Span) -> T) -> Option<T> {
        let ranges = self.0.read();
        let (address, (storage, part)) = ranges.range(..=start.addr()).next_back()?;
        let offset = part.start + (start.addr() - address) as u64;
        (offset + size <= part.end).then(|| work(storage.span(offset, size)))
    }
}

impl Engine {
    /// The host address of a host or shared buffer, which from now on may be read without a command.
    pub(in crate::engine) fn expose(&self, buffer: &EngineBuffer) -> Result<NonNull<u8>> {
        let whole = buffer.leading_span(0, 0);
        let address = whole.mapping().expect("host and shared memory is mapped").address;
        let blank = whole.storage.blank();
        // The engine's own clearing and initial data may be under way, which the caller has no way to wait for.
        if buffer.pin.get().is_none() {
            self.finish(whole.storage.conflicts(false))?;
        }
        if let Some(mut blank) = blank {
            while let Some(stretch) = blank.first_in(&(0..u64::MAX)) {
                // SAFETY: the stretch lies in the mapping, and no command has used it.
                unsafe {
                    address
                        .add(stretch.start as usize)
                        .write_bytes(0, (stretch.end - stretch.start) as usize)
                };
                blank.remove(&stretch);
            }
        }
        buffer.pin.get_or_init(|| {
            let exposed = (whole.storage.clone(), 0..whole.storage.allocation.size);
            self.pinned.0.write().insert(address.addr().get(), exposed);
            Pin { address: address.addr().get(), is_registered: false }
        });
        Ok(address)
    }

    pub(in crate::engine) fn pin_registered(
        &self,
        address: NonNull<u8>,
        span: Span,
        is_new: bool,
    ) -> Result<Pin> {
        // Once the entry is there, a command on the memory waits only for what the device does to it.
        let settle =
            || if is_new { Ok(()) } else { self.finish_deliveries(Marks([u64::MAX; TIMELINES])) };
        settle()?;
        let mut ranges = self.pinned.0.write();
        settle()?;
        ranges.insert(address.addr().get(), (span.storage.clone(), span.range()));
        Ok(Pin { address: address.addr().get(), is_registered: true })
    }

    pub(in crate::engine) fn unpin(&self, pin: Pin, storage: &Storage) {
        // Once the entry has gone, nothing orders a transfer after the device's uses of the memory.
        let settle = || pin.is_registered.then(|| self.finish(storage.conflicts(true)));
        settle();
        let mut ranges = self.pinned.0.write();
        settle();
        ranges.remove(&pin.address);
    }
}

impl EngineStream {
    /// Waits until the host can read `size` lent bytes, or with `writes` change them, and returns their address.
    pub(super) fn await_host_memory(&self, loan: Loan, size: u64, writes: bool) -> Result<*mut u8> {
        let start = loan.address();
        self.engine.finish(self.host_conflicts(start, size, writes)).map(|()| start)
    }

    /// What that waits for.
    pub(super) fn host_conflicts(&self, start: *const u8, size: u64, writes: bool) -> Marks {
        let mut marks = self.host_writers(&(start.addr()..start.addr() + size as usize));
        marks.merge(&self.pinned_conflicts(start, size, writes).unwrap_or_default());
        marks
    }

    /// The device's uses of the host's memory that a read of it, or a write, must come after. `None` if no part of it
    /// is pinned.
    pub(super) fn pinned_conflicts(
        &self,
        start: *const u8,
        size: u64,
        writes: bool,
    ) -> Option<Marks> {
        let ranges = self.engine.pinned.0.read();
        let below_end = ranges.range(..start.addr() + size as usize).rev();
        let overlapping = below_end.take_while(|&(address, (_, part))| {
            address + (part.end - part.start) as usize > start.addr()
        });
        overlapping.map(|(_, (storage, _))| storage.conflicts(writes)).reduce(|mut all, marks| {
            all.merge(&marks);
            all
        })
    }

    /// Copies between a region and the host's memory at `host`. False if that is in none of the device's buffers.
    pub(super) fn copy_with_pinned(
        &mut self,
        region: &Region,
        host: *const u8,
        is_write: bool,
    ) -> Result<bool> {
        let copied = self.engine.clone().pinned.with(host, region.size, |pinned| {
            EngineBuffer::of(region).spans(region.offset, region.size).try_for_each(
                |(skip, span)| {
                    let pinned = pinned.part(skip, span.size);
                    if is_write {
                        self.move_span(span, pinned)
                    } else {
                        self.move_span(pinned, span)
                    }
                },
            )
        });
        Ok(copied.transpose()?.is_some())
    }
}
