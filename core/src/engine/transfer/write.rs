//! From host memory to a buffer.

use super::plan::{self, CopyPath, MAX_INLINE, WritePath};
use super::staging::Chunk;
use crate::Result;
use crate::command::{Payload, Region};
use crate::engine::blit::{self, Blit};
use crate::engine::heap::GRANULE;
use crate::engine::scatter;
use crate::engine::storage::{EngineBuffer, Span};
use crate::engine::stream::EngineStream;
use crate::executor::{Issue, Patience, Stream};

impl EngineStream {
    #[inline]
    pub(in crate::engine) fn write(
        &mut self,
        dst: &Region,
        src: &Payload,
        patience: Patience,
    ) -> Result<Issue> {
        let is_large = dst.size > MAX_INLINE;
        let bytes = match src {
            Payload::Bytes(_) if is_large && patience == Patience::Immediate => {
                return Ok(Issue::WouldBlock);
            }
            Payload::Bytes(bytes) => {
                if is_large && self.copy_with_pinned(dst, bytes.as_ptr(), true)? {
                    // The source must be free on return.
                    return self
                        .engine
                        .finish(EngineBuffer::of(dst).conflicts(false))
                        .map(|()| Issue::Issued);
                }
                bytes
            }
            Payload::Loan(loan) => {
                let start = loan.address();
                if self.copy_with_pinned(dst, start, true)? {
                    return Ok(Issue::Issued);
                }
                let writers = self.host_writers(&(start.addr()..start.addr() + dst.size as usize));
                if is_large && patience == Patience::Immediate || !self.reach(writers, patience)? {
                    return Ok(Issue::WouldBlock);
                }
                // SAFETY: the loan covers the region's size, and earlier commands are done with it.
                unsafe { std::slice::from_raw_parts(start, dst.size as usize) }
            }
        };
        for (skip, span) in EngineBuffer::of(dst).spans(dst.offset, dst.size) {
            self.overwriting(span, |stream| {
                stream.write_span(span, &bytes[skip as usize..][..span.size as usize])
            })?;
        }
        Ok(Issue::Issued)
    }

    /// A few bytes, after all that the stream has issued.
    pub(in crate::engine) fn write_last(
        &mut self,
        dst: &Region,
        bytes: &[u8],
        patience: Patience,
    ) -> Result<Issue> {
        if !self.reach(self.host_writers(&(0..usize::MAX)), patience)? {
            return Ok(Issue::WouldBlock);
        }
        let (span, mut elsewhere) =
            (EngineBuffer::of(dst).leading_span(dst.offset, dst.size), self.marks());
        elsewhere.0[self.lane] = 0;
        self.follow(elsewhere)?;
        self.engine.hardware.prepare_blit(Blit::Scatter)?;
        self.overwriting(span, |stream| {
            stream.record(
                stream.lane,
                &[span.written()],
                span.size + scatter::OVERHEAD,
                |hardware, batch| {
                    batch.fence(hardware);
                    batch.pack_write(hardware, span, bytes);
                },
            )
        })
        .map(|()| Issue::Issued)
    }

    #[inline]
    pub(super) fn write_span(&mut self, dst: Span, bytes: &[u8]) -> Result<()> {
        let request = self.request(dst.written())?;
        let path =
            match plan::write(request, self.engine.crew.is_full(), &self.engine.hardware.abilities)
            {
                WritePath::Packed | WritePath::Inline(_)
                    if request.reach == plan::Reach::Cached && dst.is_mirrored() =>
                {
                    WritePath::Inline(CopyPath::Driver)
                }
                path => path,
            };
        crate::trace::path("write", dst.size, path);
        match (path, dst.mapping()) {
            (WritePath::Direct, Some(mapping)) => {
                // SAFETY: the mapping covers the span, which no unfinished work uses.
                unsafe { self.engine.crew.copy_to_device(mapping, bytes) };
                Ok(())
            }
            (WritePath::Staged(staged), _) => self.write_staged(
                dst.size,
                staged,
                Chunk::of_range(dst, bytes.as_ptr().cast_mut(), staged),
            ),
            (WritePath::Packed, _) => {
                self.engine.hardware.prepare_blit(Blit::Scatter)?;
                self.record(
                    self.lane,
                    &[dst.written()],
                    dst.size + scatter::OVERHEAD,
                    |hardware, batch| batch.pack_write(hardware, dst, bytes),
                )
            }
            _ => self.write_inline(dst, bytes, path == WritePath::Inline(CopyPath::Kernel)),
        }
    }

    fn write_inline(&mut self, dst: Span, bytes: &[u8], by_kernel: bool) -> Result<()> {
        let hardware = &self.engine.hardware;
        let window = if by_kernel {
            hardware.prepare_blit(Blit::Copy).map(|()| dst.window(blit::alignment(hardware)))?
        } else {
            dst
        };
        self.record(self.lane, &[window.written()], dst.size + 3 * GRANULE, |hardware, batch| {
            batch.admit(hardware, &[window.written()]);
            let first = dst.offset - window.offset;
            let offset = batch.scratch.store(bytes, GRANULE, dst.offset % GRANULE) - first;
            batch.scratch.take(window.size - first - dst.size, 1);
            let src = batch.scratch.range(offset, window.size);
            // SAFETY: the destination is kept alive, the scratch belongs to the batch, and both lie alike in a granule.
            unsafe {
                match by_kernel {
                    true => blit::copy_window(
                        hardware,
                        &mut batch.recording,
                        window.raw(),
                        src,
                        first..first + dst.size,
                    ),
                    false => batch.recording.copy(dst.raw(), src),
                }
            }
        })
    }
}
