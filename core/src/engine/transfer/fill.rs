//! Fills with a pattern of any length.

use crate::Result;
use crate::command::Region;
use crate::engine::blit::{self, Blit, UNIT};
use crate::engine::storage::{EngineBuffer, Span};
use crate::engine::stream::EngineStream;
use crate::hal::MemoryKind;
use smallvec::SmallVec;

/// Up to here a fill is a write, which needs no kernel of its own.
const MAX_WRITTEN_FILL: u64 = 1024;

/// `length` bytes of the repeating pattern, from `phase` bytes into it.
fn repeated(pattern: &[u8], phase: u64, length: u64) -> SmallVec<[u8; 256]> {
    pattern
        .iter()
        .copied()
        .cycle()
        .skip((phase % pattern.len() as u64) as usize)
        .take(length as usize)
        .collect()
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
        if dst.size <= MAX_WRITTEN_FILL {
            return self.write_span(dst, &repeated(pattern, phase, dst.size));
        }
        let hardware = &self.engine.hardware;
        let (alignment, stride) = (blit::alignment(hardware), blit::max_window(hardware));
        if !(dst.offset | dst.size).is_multiple_of(alignment) && dst.is_mirrored() {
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
            crate::trace::path("fill", part.size, super::plan::CopyPath::Kernel);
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
