//! Fills with a pattern of any length.

use super::plan::{self, CopyPath};
use crate::Result;
use crate::command::Region;
use crate::engine::blit::{self, Blit, UNIT};
use crate::engine::buffer::EngineBuffer;
use crate::engine::storage::Span;
use crate::engine::stream::EngineStream;
use crate::hal::MemoryKind;

/// `length` bytes of the repeating pattern, from `phase` bytes into it.
fn repeated(pattern: &[u8], phase: u64, length: u64) -> Vec<u8> {
    let (skip, length) = ((phase % pattern.len() as u64) as usize, length as usize);
    let mut bytes = pattern.repeat((skip + length).div_ceil(pattern.len()));
    bytes.truncate(skip + length);
    bytes.drain(..skip);
    bytes
}

impl EngineStream {
    pub(in crate::engine) fn fill(&mut self, dst: &Region, pattern: &[u8]) -> Result<()> {
        let mut spans = EngineBuffer::of(dst).spans(dst.offset, dst.size);
        spans.try_for_each(|(skip, span)| {
            self.overwriting(span, |stream| stream.fill_span(span, pattern, skip))
        })
    }

    /// The first byte of `dst` gets the one that is `phase` bytes into the repeating pattern.
    pub(super) fn fill_span(&mut self, dst: Span, pattern: &[u8], phase: u64) -> Result<()> {
        let request = self.request(dst.written())?;
        if plan::fills_by_writing(request) {
            return self.write_span(dst, &repeated(pattern, phase, dst.size));
        }
        let hardware = &self.engine.hardware;
        let (alignment, stride) = (blit::alignment(hardware), blit::max_window(hardware));
        if !(dst.offset | dst.size).is_multiple_of(alignment) && request.mirrored {
            let head = dst.offset.wrapping_neg() % alignment;
            let ends = [0, head, head + (dst.size - head) / alignment * alignment, dst.size];
            let mut parts = ends.windows(2).filter(|ends| ends[0] < ends[1]);
            return parts.try_for_each(|ends| {
                self.fill_span(dst.part(ends[0], ends[1] - ends[0]), pattern, phase + ends[0])
            });
        }
        let length = pattern.len() as u64;
        // The fewest units that hold a whole number of patterns.
        let period = length >> length.trailing_zeros().min(UNIT.trailing_zeros());
        for (skip, part) in dst.cut_at_multiples(stride) {
            let before_part = part.offset % alignment;
            let units = repeated(pattern, phase + skip + before_part * (length - 1), period * UNIT);
            crate::trace::path("fill", part.size, CopyPath::Kernel);
            if period == 1 {
                self.blit(Blit::Fill, part, None, bytemuck::pod_read_unaligned(&units))?;
            } else {
                let buffer = self.engine.new_buffer(period * UNIT, MemoryKind::Device)?;
                let table = buffer.leading_span(0, period * UNIT);
                self.write_span(table, &units)?;
                self.blit(Blit::FillFromTable, part, Some(table), [period as u32, 0, 0, 0])?;
            }
        }
        Ok(())
    }
}
