//! From buffer to buffer.

use super::plan::{self, CopyPath, CopyRequest};
use crate::Result;
use crate::command::Region;
use crate::engine::buffer::EngineBuffer;
use crate::engine::storage::Span;
use crate::engine::stream::EngineStream;
use crate::engine::{DOWNLOAD_LANE, UPLOAD_LANE};
use crate::hal::MemoryKind;
use std::sync::Arc;

/// An overlapping copy passes through a temporary buffer of at most this size, which an H100's cache holds.
const BOUNCE_BYTES: u64 = 16 << 20;
/// What PCIe carries at once.
const LINK_PACKET: u64 = 256;

impl EngineStream {
    pub(in crate::engine) fn copy(&mut self, dst: &Region, src: &Region) -> Result<()> {
        let mut pieces =
            EngineBuffer::of(dst).paired(dst.offset, EngineBuffer::of(src), src.offset, dst.size);
        // Away from the overlap, if there is one.
        if dst.offset > src.offset {
            pieces.reverse();
        }
        pieces.into_iter().try_for_each(|(dst, src)| self.move_span(dst, src))
    }

    /// As `memmove`.
    pub(super) fn move_span(&mut self, dst: Span, src: Span) -> Result<()> {
        self.clear_blank(src)?;
        let distance = if Arc::ptr_eq(dst.storage, src.storage) {
            dst.offset.abs_diff(src.offset)
        } else {
            u64::MAX
        };
        match distance {
            0 => Ok(()),
            _ if distance >= dst.size => self.overwriting(dst, |stream| stream.copy_span(dst, src)),
            _ => self.overwriting(dst, |stream| stream.copy_overlapping(dst, src, distance)),
        }
    }

    fn copy_overlapping(&mut self, dst: Span, src: Span, distance: u64) -> Result<()> {
        let step = distance.max(BOUNCE_BYTES).min(dst.size);
        // Steps no longer than the distance do not overlap their own source.
        let bounce = (step > distance)
            .then(|| self.engine.new_buffer(step, MemoryKind::Device))
            .transpose()?;
        let steps = dst.size.div_ceil(step);
        for index in 0..steps {
            let skip = step * if dst.offset > src.offset { steps - 1 - index } else { index };
            let (dst, mut src) = (dst.part(skip, step), src.part(skip, step));
            if let Some(bounce) = &bounce {
                let between = bounce.leading_span(0, src.size);
                self.copy_span(between, src)?;
                src = between;
            }
            self.copy_span(dst, src)?;
        }
        Ok(())
    }

    /// The spans are of one size and do not overlap.
    fn copy_span(&mut self, dst: Span, src: Span) -> Result<()> {
        if self.burst.get().is_short()
            && plan::copies_on_host(self.request(dst.written())?, self.request(src.read())?)
        {
            crate::trace::path("copy", dst.size, format_args!("Direct"));
            let (to, from) = (dst.host_address(), src.host_address().cast_const());
            // SAFETY: both are mapped, apart and idle.
            unsafe { self.copy_on_host((to, dst.reach()), (from, src.reach()), dst.size) };
            return Ok(());
        }
        let (crosses_link, lane) =
            (dst.in_host_memory() || src.in_host_memory(), self.engine.marked_lane(self.lane));
        let computing = crosses_link && !lane.has_reached(lane.newest())?;
        let request = CopyRequest {
            size: dst.size,
            crosses_link,
            computing,
            skewed: !dst.offset.abs_diff(src.offset).is_multiple_of(LINK_PACKET),
            splits_host_word: dst.in_host_memory() && !(dst.offset | dst.size).is_multiple_of(4),
            mirrored: dst.is_mirrored(),
        };
        let path = plan::copy(request, &self.engine.hardware.abilities);
        crate::trace::path("copy", dst.size, path);
        self.copy_by(path, dst, src).map(drop)
    }

    /// The spans are of one size and do not overlap. Returns the lane that it is on.
    pub(super) fn copy_by(&mut self, path: CopyPath, dst: Span, src: Span) -> Result<usize> {
        let (lane, accesses) = (self.lane_for(path, dst), [dst.written(), src.read()]);
        if path == CopyPath::Kernel {
            return self.copy_by_kernel(dst, src).map(|()| lane);
        }
        // Such a copy passes through a mirror.
        if dst.is_mirrored() && src.is_mirrored() {
            self.engine.prepare_for_kernels(dst)?;
        }
        self.record(lane, &accesses, 0, |hardware, batch| {
            batch.admit(hardware, &accesses);
            // SAFETY: both are kept alive, and the caller keeps them apart.
            unsafe { batch.recording.copy(dst.place(), src.place()) };
        })
        .map(|()| lane)
    }

    pub(super) fn lane_for(&self, path: CopyPath, dst: Span) -> usize {
        match path {
            CopyPath::Kernel | CopyPath::Driver => self.lane,
            CopyPath::Dma if dst.in_host_memory() => DOWNLOAD_LANE,
            CopyPath::Dma => UPLOAD_LANE,
        }
    }
}
