//! From a buffer to host memory.

use super::plan::{self, CopyPath, MAX_INLINE, ReadPath};
use super::staging::Chunk;
use crate::Result;
use crate::command::{Loan, Region};
use crate::engine::blit::{self, Blit};
use crate::engine::heap::GRANULE;
use crate::engine::storage::{EngineBuffer, Span};
use crate::engine::stream::EngineStream;
use crate::executor::{Issue, Patience};

impl EngineStream {
    pub(in crate::engine) fn read(
        &mut self,
        src: &Region,
        dst: Loan,
        patience: Patience,
    ) -> Result<Issue> {
        if self.copy_with_pinned(src, dst.address(), false)? {
            return Ok(Issue::Issued);
        }
        if src.size > MAX_INLINE && patience == Patience::Immediate
            || !self.reach(self.followed, patience)?
        {
            return Ok(Issue::WouldBlock);
        }
        for (skip, span) in EngineBuffer::of(src).spans(src.offset, src.size) {
            // SAFETY: a part of the loan.
            self.read_span(span, unsafe { Loan::new(dst.address().add(skip as usize)) })?;
        }
        Ok(Issue::Issued)
    }

    fn read_span(&mut self, src: Span, dst: Loan) -> Result<()> {
        self.clear_blank(src)?;
        let host = dst.address().addr()..dst.address().addr() + src.size as usize;
        let writers = self.host_writers(&host);
        let mut request = self.request(src.read())?;
        request.idle &= self.engine.has_reached(writers)?;
        let path = plan::read(request, &self.engine.hardware.abilities);
        crate::trace::path("read", src.size, path);
        match (path, src.mapping()) {
            (ReadPath::Direct, Some(mapping)) => {
                self.engine.finish(writers)?;
                self.engine.finish(self.dependencies(&[src.read()]))?;
                // SAFETY: the mapping covers the span, which no unfinished work writes, and so does the loan.
                unsafe {
                    self.engine.crew.copy_from_device(dst.address(), mapping, src.size as usize)
                };
                Ok(())
            }
            (ReadPath::Staged(staged), _) => {
                self.engine.finish(writers)?;
                self.read_staged(src.size, staged, Chunk::of_range(src, dst.address(), staged))
            }
            _ => {
                self.read_inline(src, dst, path == ReadPath::Inline(CopyPath::Kernel))?;
                let pending = self
                    .deliveries
                    .take()
                    .filter(|(marks, _)| !self.engine.unreached(*marks).is_empty());
                let hull = pending.map_or(host.clone(), |(_, hull)| {
                    hull.start.min(host.start)..hull.end.max(host.end)
                });
                self.deliveries = Some((self.last_on(self.lane), hull));
                Ok(())
            }
        }
    }

    /// Whole units go to the scratch, and the bytes asked for are delivered from there.
    fn read_inline(&mut self, src: Span, dst: Loan, by_kernel: bool) -> Result<()> {
        if by_kernel {
            self.engine.hardware.prepare_blit(Blit::Copy)?;
        }
        let window = src.window(blit::alignment(&self.engine.hardware));
        self.record(self.lane, &[window.read()], window.size + GRANULE, |hardware, batch| {
            batch.admit(hardware, &[window.read()]);
            let offset = batch.scratch.take(window.size, GRANULE);
            let room = batch.scratch.range(offset, window.size);
            // SAFETY: the source is kept alive, the scratch belongs to the batch, and both are windows.
            unsafe {
                match by_kernel {
                    true => blit::copy_window(
                        hardware,
                        &mut batch.recording,
                        room,
                        window.raw(),
                        0..window.size,
                    ),
                    false => batch.recording.copy(room, window.raw()),
                }
            }
            batch.deliver(offset + src.offset - window.offset, src.size, dst);
        })
    }
}
