//! From buffer to buffer.

use super::plan::{self, CopyPath, Route};
use crate::Result;
use crate::command::Region;
use crate::engine::storage::{EngineBuffer, Span};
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
        let (to, from, size) = (EngineBuffer::of(dst), EngineBuffer::of(src), dst.size);
        let mut pieces = smallvec::SmallVec::<[_; 1]>::new();
        for (outer, part) in to.spans(dst.offset, size) {
            let sources = from.spans(src.offset + outer, part.size);
            pieces.extend(sources.map(|(inner, source)| (part.part(inner, source.size), source)));
        }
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
        let (crosses_link, lane) =
            (dst.in_host_memory() || src.in_host_memory(), self.engine.marked_lane(self.lane));
        let computing = crosses_link && !lane.has_reached(lane.newest())?;
        let skewed = !dst.offset.abs_diff(src.offset).is_multiple_of(LINK_PACKET);
        let path =
            plan::copy(dst.size, crosses_link, computing, skewed, &self.engine.hardware.abilities);
        tracing::trace!(size = dst.size, ?path, "copy");
        match path {
            CopyPath::Kernel => self.copy_by_kernel(dst, src),
            CopyPath::Driver(route) => self.copy_by_driver(self.lane_for(route, dst), dst, src),
        }
    }

    pub(super) fn lane_for(&self, route: Route, dst: Span) -> usize {
        match route {
            Route::Compute => self.lane,
            Route::Dma if dst.in_host_memory() => DOWNLOAD_LANE,
            Route::Dma => UPLOAD_LANE,
        }
    }
}
