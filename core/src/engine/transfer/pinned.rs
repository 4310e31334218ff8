//! Recognises host pointers into the device's own buffers, whose transfers are then plain copies.

use crate::Result;
use crate::command::{Loan, Region};
use crate::engine::Engine;
use crate::engine::storage::{EngineBuffer, Storage};
use crate::engine::stream::EngineStream;
use parking_lot::RwLock;
use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::sync::Arc;

/// The storages whose host address has been given out, by that address.
#[derive(Default)]
pub(in crate::engine) struct PinnedRanges(RwLock<BTreeMap<usize, Arc<Storage>>>);

/// An entry of [`PinnedRanges`], removed when dropped.
pub(in crate::engine) struct Pin {
    ranges: Arc<PinnedRanges>,
    address: usize,
}

impl Drop for Pin {
    fn drop(&mut self) {
        let _storage = self.ranges.0.write().remove(&self.address);
    }
}

impl PinnedRanges {
    /// The storage that holds all of the range, and the range's offset in it.
    fn find(&self, start: *const u8, size: u64) -> Option<(Arc<Storage>, u64)> {
        let ranges = self.0.read();
        let (address, storage) = ranges.range(..=start.addr()).next_back()?;
        let offset = (start.addr() - address) as u64;
        (offset + size <= storage.allocation.size).then(|| (storage.clone(), offset))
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
            self.pinned.0.write().insert(address.addr().get(), whole.storage.clone());
            Pin { ranges: self.pinned.clone(), address: address.addr().get() }
        });
        Ok(address)
    }
}

impl EngineStream {
    /// Waits until the host can read `size` lent bytes, or with `writes` change them, and returns their address.
    pub(super) fn await_host_memory(&self, loan: Loan, size: u64, writes: bool) -> Result<*mut u8> {
        let start = loan.address();
        let mut marks = self.host_writers(&(start.addr()..start.addr() + size as usize));
        if let Some((storage, _)) = self.engine.pinned.find(start, size) {
            marks.merge(&storage.conflicts(writes));
        }
        self.engine.finish(marks).map(|()| start)
    }

    /// False if `src` is not in one of the device's buffers.
    pub(super) fn write_from_pinned(&mut self, dst: &Region, src: *const u8) -> Result<bool> {
        let Some((storage, offset)) = self.engine.pinned.find(src, dst.size) else {
            return Ok(false);
        };
        for (skip, span) in EngineBuffer::of(dst).spans(dst.offset, dst.size) {
            self.move_span(span, storage.span(offset + skip, span.size))?;
        }
        Ok(true)
    }

    /// False if `dst` is not in one of the device's buffers.
    pub(super) fn read_into_pinned(&mut self, src: &Region, dst: *mut u8) -> Result<bool> {
        let Some((storage, offset)) = self.engine.pinned.find(dst, src.size) else {
            return Ok(false);
        };
        for (skip, span) in EngineBuffer::of(src).spans(src.offset, src.size) {
            self.move_span(storage.span(offset + skip, span.size), span)?;
        }
        Ok(true)
    }
}
