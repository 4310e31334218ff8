//! From host memory to a buffer.

use super::plan::{self, CopyPath, MAX_INLINE, Reach, Request, WritePath};
use super::staging::Chunk;
use crate::Result;
use crate::command::{Payload, Region};
use crate::engine::Engine;
use crate::engine::blit::{self, Blit};
use crate::engine::buffer::EngineBuffer;
use crate::engine::heap::GRANULE;
use crate::engine::scatter;
use crate::engine::storage::{Span, Storage};
use crate::engine::stream::EngineStream;
use crate::executor::{Issue, Patience, Stream};
use crate::hal::MemoryKind;
use std::sync::Arc;

/// Shorter direct writes gain less from streaming stores than the fence after them costs.
const MAX_PLAIN_BYTES: usize = 4096;
/// A write is not relayed while released memory that the device still uses, relays included, adds up to more.
const MAX_RELAYED_BYTES: u64 = 64 << 20;

impl Engine {
    /// Mapped device memory for one write, if that is to be had at once.
    fn relay(self: &Arc<Self>, size: u64) -> Option<EngineBuffer> {
        let has_room =
            size <= self.segment_size() && self.heap.orphaned_bytes() < MAX_RELAYED_BYTES;
        let allocation = has_room.then(|| self.heap.allocate(size, MemoryKind::Device).ok())??;
        allocation.block.mapping?;
        Some(EngineBuffer::new(
            self.clone(),
            [Storage::new(allocation)].into(),
            self.segment_size(),
        ))
    }
}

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
                let writers = self.host_conflicts(start, dst.size, false);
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
        let span = EngineBuffer::of(dst).leading_span(dst.offset, dst.size);
        self.follow(self.marks().without(self.lane))?;
        self.engine.hardware.prepare_blit(Blit::Scatter)?;
        self.overwriting(span, |stream| {
            stream.record_kernel(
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
        self.write_as(self.request(dst.written())?, dst, bytes)
    }

    #[inline]
    fn write_as(&mut self, request: Request, dst: Span, bytes: &[u8]) -> Result<()> {
        let engine = &self.engine;
        let path = plan::write(request, engine.crew.is_full(), &engine.hardware.abilities);
        let relay = (path == WritePath::Relayed).then(|| engine.relay(dst.size));
        if let Some(None) = relay {
            return self.write_as(Request { reach: Reach::Unmapped, ..request }, dst, bytes);
        }
        crate::trace::path("write", dst.size, path);
        match (path, relay.flatten()) {
            (WritePath::Direct, _) => {
                // SAFETY: the span is mapped, and no unfinished work uses it.
                unsafe { self.write_directly(dst, bytes) };
                Ok(())
            }
            (_, Some(relay)) => {
                let between = relay.leading_span(0, dst.size);
                // SAFETY: it is mapped and new.
                unsafe { self.write_directly(between, bytes) };
                self.copy_by_kernel(dst, between)
            }
            (WritePath::Staged(staged), _) => self.write_staged(
                dst.size,
                staged,
                Chunk::of_range(dst, bytes.as_ptr().cast_mut(), staged.chunk),
            ),
            (WritePath::Carried, _) => {
                self.record(self.lane, &[dst.written()], 0, |hardware, batch| {
                    batch.admit(hardware, &[dst.written()]);
                    // SAFETY: the destination is kept alive, and the planner has checked its size and alignment.
                    unsafe { batch.recording.write(dst.place(), bytes) };
                })
            }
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

    /// # Safety
    /// The span is mapped, and no unfinished work uses it.
    #[inline]
    unsafe fn write_directly(&self, dst: Span, bytes: &[u8]) {
        let (to, from) = (dst.host_address(), bytes.as_ptr());
        // SAFETY: the caller's promise. A small source may be in the same buffer, and is then moved.
        unsafe {
            match bytes.len() {
                size if size <= MAX_PLAIN_BYTES || to.addr().abs_diff(from.addr()) < size => {
                    to.copy_from(from, size)
                }
                _ => self.copy_on_host((to, dst.reach()), (from, Reach::Cached), dst.size),
            }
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
            let src = batch.scratch.place(offset, window.size);
            // SAFETY: the destination is kept alive, the scratch belongs to the batch, and both lie alike in a granule.
            unsafe {
                match by_kernel {
                    true => blit::copy_window(
                        hardware,
                        &mut batch.recording,
                        window.place(),
                        src,
                        first..first + dst.size,
                    ),
                    false => batch.recording.copy(dst.place(), src),
                }
            }
        })
    }
}
