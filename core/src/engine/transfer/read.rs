//! From a buffer to host memory.

use super::plan::{self, CopyPath, MAX_INLINE, Reach, ReadPath};
use super::staging::Chunk;
use crate::Result;
use crate::command::{Loan, Region};
use crate::engine::DOWNLOAD_LANE;
use crate::engine::blit::{self, Blit};
use crate::engine::buffer::EngineBuffer;
use crate::engine::heap::GRANULE;
use crate::engine::storage::Span;
use crate::engine::stream::EngineStream;
use crate::executor::{Issue, Patience};

impl EngineStream {
    pub(in crate::engine) fn read(
        &mut self,
        src: &Region,
        dst: Loan,
        patience: Patience,
    ) -> Result<Issue> {
        if !self.spurns_pinning(src, dst) && self.copy_with_pinned(src, dst.address(), false)? {
            return Ok(Issue::Issued);
        }
        self.read_through_host(src, dst, patience)
    }

    /// Only the device's copy moves bytes within one mapping.
    fn spurns_pinning(&self, src: &Region, dst: Loan) -> bool {
        let first = EngineBuffer::of(src).leading_span(src.offset, src.size);
        plan::spurns_pinning(src.size, self.reach_for_reading(first), dst.is_awaited())
            && first.host_address().addr().abs_diff(dst.address().addr()) as u64 >= src.size
    }

    /// The host stores the bytes, to memory of which parts may still be pinned.
    fn read_through_host(&mut self, src: &Region, dst: Loan, patience: Patience) -> Result<Issue> {
        let pinned = self.pinned_conflicts(dst.address(), src.size, true);
        // Later commands can use pinned memory without the host, so they would not wait for a delivery to it.
        let must_end = pinned.is_some() && !dst.is_awaited();
        if (src.size > MAX_INLINE || must_end) && patience == Patience::Immediate
            || !self.reach(self.followed, patience)?
            || !self.reach(pinned.unwrap_or_default(), patience)?
        {
            return Ok(Issue::WouldBlock);
        }
        let dst = dst.awaited(dst.is_awaited() || must_end);
        for (skip, span) in EngineBuffer::of(src).spans(src.offset, src.size) {
            // SAFETY: the loan covers the region.
            if self.read_span(span, unsafe { dst.skip(skip) }, patience)? == Issue::WouldBlock {
                return Ok(Issue::WouldBlock);
            }
        }
        // It may have been registered meanwhile.
        if must_end
            || !dst.is_awaited() && self.pinned_conflicts(dst.address(), src.size, true).is_some()
        {
            if patience == Patience::Immediate {
                return Ok(Issue::WouldBlock);
            }
            self.await_host_memory(dst, src.size, false)?;
        }
        Ok(Issue::Issued)
    }

    fn read_span(&mut self, src: Span, dst: Loan, patience: Patience) -> Result<Issue> {
        self.clear_blank(src)?;
        let host = dst.address().addr()..dst.address().addr() + src.size as usize;
        let mut writers = self.host_writers(&host);
        let mut request = self.request(src.read())?;
        request.idle &= self.engine.has_reached(writers)?;
        let path = plan::read(request, dst.is_awaited(), &self.engine.hardware.abilities);
        if path == ReadPath::Direct && !request.idle && patience == Patience::Immediate {
            return Ok(Issue::WouldBlock);
        }
        crate::trace::path("read", src.size, path);
        match path {
            ReadPath::Direct => {
                if !request.idle {
                    writers.merge(&self.dependencies(&[src.read()]));
                    self.engine.finish(writers)?;
                    // Another queue has begun to write meanwhile, which a read on the device would have held back.
                    if request.reach == Reach::WriteCombined && !self.is_idle(src.read())? {
                        return self.read_span(src, dst.awaited(false), patience);
                    }
                }
                let (to, from) = (dst.address(), src.host_address().cast_const());
                // SAFETY: the mapping covers the span, which no unfinished work writes, and so does the loan.
                unsafe { self.copy_on_host((to, Reach::Cached), (from, src.reach()), src.size) };
            }
            ReadPath::Staged(staged) => {
                self.engine.finish(writers)?;
                self.read_staged(
                    src.size,
                    staged,
                    Chunk::of_range(src, dst.address(), staged.chunk),
                )?;
            }
            ReadPath::Delivered { chunk } => {
                self.engine.finish(writers.without(DOWNLOAD_LANE))?;
                let recorded = self.read_delivered(src, dst.address(), chunk);
                self.note_delivery(DOWNLOAD_LANE, host);
                // After a failure, the caller has its memory back at once.
                recorded.inspect_err(|_| _ = self.engine.finish(self.last_on(DOWNLOAD_LANE)))?;
            }
            ReadPath::Inline(path) => {
                // A lane makes its own deliveries in order.
                if !self.reach(writers.without(self.lane), patience)? {
                    return Ok(Issue::WouldBlock);
                }
                self.read_inline(src, dst, path == CopyPath::Kernel)?;
                self.note_delivery(self.lane, host);
            }
        }
        Ok(Issue::Issued)
    }

    /// Whole units go to the scratch, and the bytes asked for are delivered from there.
    fn read_inline(&mut self, src: Span, dst: Loan, by_kernel: bool) -> Result<()> {
        if by_kernel {
            self.engine.hardware.prepare_blit(Blit::Copy)?;
            self.engine.prepare_for_kernels(src)?;
        }
        let window = src.window(blit::alignment(&self.engine.hardware));
        self.record(self.lane, &[window.read()], window.size + GRANULE, |hardware, batch| {
            batch.admit(hardware, &[window.read()]);
            let offset = batch.scratch.take(window.size, GRANULE);
            let room = batch.scratch.place(offset, window.size);
            // SAFETY: the source is kept alive, the scratch belongs to the batch, and both are windows.
            unsafe {
                match by_kernel {
                    true => blit::copy_window(
                        hardware,
                        &mut batch.recording,
                        room,
                        window.place(),
                        0..window.size,
                    ),
                    false => batch.recording.copy(room, window.place()),
                }
            }
            batch.deliver(offset + src.offset - window.offset, src.size, dst);
        })
    }
}
