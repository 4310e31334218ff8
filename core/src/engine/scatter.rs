//! Packs a run of small writes to one buffer into a batch's scratch, for one kernel to put in place.

use super::Hardware;
use super::batch::Batch;
use super::blit::{self, Blit, Params};
use super::recording::append;
use super::storage::{Span, Storage};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// The scratch that a packed write needs beyond its bytes: its entries, and padding for it and the table.
pub(super) const OVERHEAD: u64 = 1024;
/// A word for each of a group's threads: every further step would wait for the link again.
const ENTRY_BYTES: u64 = 256;
/// A group is launched for each, and every device takes this many.
const MAX_ENTRIES: usize = 65_000;

struct Run {
    target: Arc<Storage>,
    hull: Range<u64>,
    last_end: u64,
    /// Where the run's bytes start in the scratch.
    scratch_start: u64,
}

#[derive(Default)]
pub(super) struct Scatter {
    run: Option<Run>,
    /// As the kernel reads them, with offsets into the target cut to 32 bits.
    entries: Vec<[u32; 4]>,
    /// A bit for each word that the run writes, 64 to a key: the kernel has no order among entries.
    written: FxHashMap<u64, u64>,
}

impl Scatter {
    #[inline]
    pub fn table_bytes(&self) -> u64 {
        if self.run.is_some() { 16 * self.entries.len() as u64 + 32 } else { 0 }
    }

    /// Notes the words as written; false if any of them already was.
    #[inline]
    fn claim(&mut self, words: Range<u64>) -> bool {
        let mut clash = 0;
        for line in words.start / 64..words.end.div_ceil(64) {
            let (skipped, dropped) =
                (words.start.saturating_sub(line * 64), (line * 64 + 64).saturating_sub(words.end));
            let mask = u64::MAX << skipped & u64::MAX >> dropped;
            let written = self.written.entry(line).or_default();
            clash |= *written & mask;
            *written |= mask;
        }
        clash == 0
    }

    /// Adds `dst` to the current run, if one kernel can still do it all.
    #[inline]
    fn extend(&mut self, dst: Span, max_window: u64) -> bool {
        let Some(run) = self.run.as_mut().filter(|run| Arc::ptr_eq(&run.target, dst.storage))
        else {
            return false;
        };
        let end = dst.range().end;
        let hull = run.hull.start.min(dst.offset)..run.hull.end.max(end);
        if hull.end - hull.start > max_window || self.entries.len() >= MAX_ENTRIES {
            return false;
        }
        // A write that carries on from the last may share a word with it, but no byte.
        let first_word =
            if dst.offset == run.last_end { dst.offset.div_ceil(4) } else { dst.offset / 4 };
        // Too wide a hull is harmless where the claim fails.
        (run.hull, run.last_end) = (hull, end);
        self.claim(first_word..end.div_ceil(4))
    }
}

impl Batch {
    /// Room for the bytes and [`OVERHEAD`] has been reserved, and the kernel built.
    #[inline]
    pub fn pack_write(&mut self, hardware: &Hardware, dst: Span, bytes: &[u8]) {
        if !self.scatter.extend(dst, blit::max_window(hardware)) {
            self.start_run(hardware, dst);
        }
        let start = self.scatter.run.as_ref().map_or(0, |run| run.scratch_start);
        let source = self.scratch.store(bytes, 4, dst.offset % 4) - start;
        for skip in (0..dst.size).step_by(ENTRY_BYTES as usize) {
            let entry = [dst.offset + skip, ENTRY_BYTES.min(dst.size - skip), source + skip, 0];
            append(&mut self.scatter.entries, entry.map(|field| field as u32));
        }
    }

    fn start_run(&mut self, hardware: &Hardware, dst: Span) {
        self.flush_scatter(hardware);
        let (hull, last_end) = (dst.range(), dst.range().end);
        self.scatter.claim(hull.start / 4..last_end.div_ceil(4));
        let scratch_start = self.scratch.take(0, blit::alignment(hardware));
        self.scatter.run = Some(Run { target: dst.storage.clone(), hull, last_end, scratch_start });
    }

    #[inline]
    pub fn flush_scatter(&mut self, hardware: &Hardware) {
        if self.scatter.run.is_some() {
            self.record_scatter(hardware);
        }
    }

    fn record_scatter(&mut self, hardware: &Hardware) {
        let Some(run) = self.scatter.run.take() else { return };
        let groups = self.scatter.entries.len() as u32;
        let table = self.scratch.store(bytemuck::cast_slice(&self.scatter.entries), 16, 0);
        self.scatter.entries.clear();
        // Clearing costs by capacity, which a short run must not inherit from a long one.
        let lines = self.scatter.written.len();
        self.scatter.written.clear();
        self.scatter.written.shrink_to(lines.max(128) * 16);

        let dst = run
            .target
            .span(run.hull.start, run.hull.end - run.hull.start)
            .window(blit::alignment(hardware));
        self.admit(hardware, &[dst.written()]);
        let src = self.scratch.place(run.scratch_start, self.scratch.used() - run.scratch_start);
        let values = [((table - run.scratch_start) / 4) as u32, 0, 0, 0];
        let params = Params { first: dst.offset as u32, end: 0, values };
        // SAFETY: the kernel's two bindings are aligned windows within the device's limits, and kept alive.
        unsafe {
            self.recording.dispatch(
                hardware.blit(Blit::Scatter),
                [dst.written().binding(), (src, false)],
                &params.bytes(),
                [groups, 1, 1],
            )
        };
    }
}
