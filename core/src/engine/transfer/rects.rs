//! Rects. A kernel or a DMA engine moves the rows on the device, and the crew on the host: never a command for each.

use super::crew::Manner;
use super::plan::{self, CopyPath, Reach};
use super::staging::Chunk;
use crate::Result;
use crate::command::{Loan, Payload, Rect};
use crate::engine::blit;
use crate::engine::buffer::EngineBuffer;
use crate::engine::storage::{Access, Span};
use crate::engine::stream::EngineStream;
use crate::executor::{Issue, Patience};
use crate::hal::MemoryKind;
use crate::host_copy::HostCopy;
use crate::rect::{Extent, Part, Pitches, parts};

/// A longer row is filled in place, where a shorter one is filled once and copied to every row.
const MAX_COPIED_FILL_ROW: u64 = 1 << 20;

/// A rect's place in a buffer.
#[derive(Clone, Copy)]
struct Grid<'a> {
    buffer: &'a EngineBuffer,
    offset: u64,
    pitches: Pitches,
}

impl<'a> Grid<'a> {
    fn of(rect: &'a Rect) -> Self {
        Self {
            buffer: EngineBuffer::of(&rect.hull),
            offset: rect.hull.offset,
            pitches: rect.pitches,
        }
    }

    /// From the part's first byte to its last, if that is in one allocation and no longer than `most`.
    fn hull(self, part: Part, most: u64) -> Option<Span<'a>> {
        let size = self.pitches.reach(part.extent);
        Some(self.buffer.leading_span(self.offset + self.pitches.offset_of(part.corner), size))
            .filter(|span| span.size == size && size <= most)
    }
}

impl EngineStream {
    /// Even a rect that is written keeps the bytes between its rows.
    fn clear_hull(&mut self, rect: &Rect) -> Result<()> {
        EngineBuffer::of(&rect.hull)
            .spans(rect.hull.offset, rect.hull.size)
            .try_for_each(|(_, span)| self.clear_blank(span))
    }

    pub(in crate::engine) fn write_rect(
        &mut self,
        dst: &Rect,
        src: &Payload,
        host: Pitches,
        patience: Patience,
    ) -> Result<Issue> {
        if patience == Patience::Immediate {
            return Ok(Issue::WouldBlock);
        }
        let start = match src {
            Payload::Bytes(bytes) => bytes.as_ptr().cast_mut(),
            Payload::Loan(loan) => self.await_host_memory(*loan, host.reach(dst.extent), false)?,
        };
        self.transfer_rect(dst, (start, host), true).map(|()| Issue::Issued)
    }

    pub(in crate::engine) fn read_rect(
        &mut self,
        src: &Rect,
        dst: Loan,
        host: Pitches,
        patience: Patience,
    ) -> Result<Issue> {
        if patience == Patience::Immediate {
            return Ok(Issue::WouldBlock);
        }
        let start = self.await_host_memory(dst, host.reach(src.extent), true)?;
        self.transfer_rect(src, (start, host), false).map(|()| Issue::Issued)
    }

    fn transfer_rect(
        &mut self,
        rect: &Rect,
        host: (*mut u8, Pitches),
        is_write: bool,
    ) -> Result<()> {
        self.clear_hull(rect)
            .and_then(|()| self.transfer_grid(Grid::of(rect), rect.extent, host, is_write))
    }

    /// Returns once the host's memory is done with.
    fn transfer_grid(
        &mut self,
        grid: Grid,
        extent: Extent,
        (start, host): (*mut u8, Pitches),
        is_write: bool,
    ) -> Result<()> {
        let (size, engine) = (extent.iter().product(), self.engine.clone());
        let on_host = |part: Part| (start.wrapping_add(host.offset_of(part.corner) as usize), host);
        if let Some(span) = grid.hull(Part { corner: [0; 3], extent }, u64::MAX)
            && let access = (Access { span, writes: is_write })
            && plan::moves_rect_on_host(self.request(access)?, extent, is_write)
        {
            crate::trace::path("rect", size, format_args!("Direct"));
            engine.finish(self.dependencies(&[access]))?;
            let device = ((span.host_address(), grid.pitches), span.reach());
            let host = ((start, host), Reach::Cached);
            let ((dst, to), (src, from)) = if is_write { (device, host) } else { (host, device) };
            let rows = HostCopy { dst, src: (src.0, src.1), extent };
            // SAFETY: the rows are in the mapping and in the host's memory, and no unfinished work uses them.
            unsafe { engine.crew.copy_as(rows, Manner::between(to, from, size)) };
            return Ok(());
        }

        let staged = plan::staged_rect(Pitches::packed(extent, 4).slice * extent[2]);
        crate::trace::path("rect", size, staged);
        let most = blit::max_window(&engine.hardware);
        let chunks = parts(extent, |part| {
            let fits =
                Pitches::packed(part.extent, 4).slice * part.extent[2] <= staged.chunk.min(most);
            let device = grid.hull(part, most).filter(|_| fits)?;
            Some(Chunk {
                device,
                pitches: Some(grid.pitches),
                host: on_host(part),
                extent: part.extent,
            })
        });
        if is_write {
            self.write_staged(size, staged, chunks)
        } else {
            self.read_staged(size, staged, chunks)
        }
    }

    pub(in crate::engine) fn copy_rect(&mut self, dst: &Rect, src: &Rect) -> Result<()> {
        self.clear_hull(src).and_then(|()| self.clear_hull(dst))?;
        let (to, from, extent) = (Grid::of(dst), Grid::of(src), dst.extent);
        let may_overlap = std::ptr::eq(to.buffer, from.buffer)
            && to.offset < from.offset + src.hull.size
            && from.offset < to.offset + dst.hull.size;
        if !may_overlap {
            return self.copy_grid(to, from, extent);
        }
        let buffer = self.engine.new_buffer(extent.iter().product(), MemoryKind::Device)?;
        let between = Grid { buffer: &buffer, offset: 0, pitches: Pitches::packed(extent, 1) };
        self.copy_grid(between, from, extent).and_then(|()| self.copy_grid(to, between, extent))
    }

    pub(in crate::engine) fn fill_rect(&mut self, dst: &Rect, pattern: &[u8]) -> Result<()> {
        self.clear_hull(dst)?;
        let (grid, width) = (Grid::of(dst), dst.extent[0]);
        if width > MAX_COPIED_FILL_ROW {
            let mut rows = parts(dst.extent, |part| {
                Some((
                    grid.hull(part, u64::MAX).filter(|_| part.extent[1..] == [1, 1])?,
                    part.corner[0],
                ))
            });
            return rows.try_for_each(|(span, phase)| self.fill_span(span, pattern, phase));
        }
        let buffer = self.engine.new_buffer(width, MemoryKind::Device)?;
        self.fill_span(buffer.leading_span(0, width), pattern, 0)?;
        self.copy_grid(
            grid,
            Grid { buffer: &buffer, offset: 0, pitches: Pitches::default() },
            dst.extent,
        )
    }

    /// The two do not overlap.
    fn copy_grid(&mut self, dst: Grid, src: Grid, extent: Extent) -> Result<()> {
        let most = blit::max_window(&self.engine.hardware);
        let fits = |extent| blit::rect_words(extent) * 4 <= most;
        let mut pieces = parts(extent, |part| {
            Some((
                dst.hull(part, most)?,
                src.hull(part, most)?,
                Some(part).filter(|it| fits(it.extent))?,
            ))
        });
        pieces.try_for_each(|(to, from, Part { corner, extent })| {
            let Some(mapping) = to.mapping().filter(|_| to.is_mirrored()) else {
                return self
                    .move_rect((to, dst.pitches), (from, src.pitches), extent, extent)
                    .map(drop);
            };
            self.engine.finish(self.dependencies(&[to.written()]))?;
            let src = Grid { offset: src.offset + src.pitches.offset_of(corner), ..src };
            self.transfer_grid(src, extent, (mapping.address.as_ptr(), dst.pitches), false)
        })
    }

    /// As [`Self::copy_rect_by_kernel`], which would take `padded` as its extent. Returns the lane that it is on.
    pub(super) fn move_rect(
        &mut self,
        dst: (Span, Pitches),
        src: (Span, Pitches),
        extent: Extent,
        padded: Extent,
    ) -> Result<usize> {
        let (sides, crosses_link) = (
            [dst, src].map(|(span, pitches)| (span.offset, pitches)),
            dst.0.in_host_memory() != src.0.in_host_memory(),
        );
        let path = plan::rect(sides, extent, crosses_link, &self.engine.hardware.abilities);
        let (lane, accesses) = (self.lane_for(path, dst.0), [dst.0.written(), src.0.read()]);
        if path == CopyPath::Kernel {
            return self.copy_rect_by_kernel(dst, src, padded).map(|()| lane);
        }
        self.record(lane, &accesses, 0, |hardware, batch| {
            batch.admit(hardware, &accesses);
            // SAFETY: both are kept alive and apart, and the planner has checked the limits.
            unsafe {
                batch.recording.copy_rect((dst.0.place(), dst.1), (src.0.place(), src.1), extent)
            };
        })
        .map(|()| lane)
    }
}
