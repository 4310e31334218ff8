//! Makes new memory read as zeros: cleared when first read, and never where it is overwritten first.

use crate::Result;
use crate::engine::ranges::RangeSet;
use crate::engine::storage::Span;
use crate::engine::stream::EngineStream;

/// With more gaps than this between writes, clearing them all at once is cheaper than tracking them.
const MAX_BLANK_RANGES: usize = 16;
/// A clear takes in this much around what is needed, so that small ranges do not each cost a kernel.
const CLEAR_GRAIN: u64 = 16 << 20;

impl EngineStream {
    /// Before `span` is read.
    #[inline]
    pub(in crate::engine) fn clear_blank(&mut self, span: Span) -> Result<()> {
        span.storage.blank().map_or(Ok(()), |mut blank| self.clear_around(span, &mut blank))
    }

    fn clear_around(&mut self, span: Span, blank: &mut RangeSet) -> Result<()> {
        if !blank.overlaps(&span.range()) {
            return Ok(());
        }
        let around =
            span.offset - span.offset % CLEAR_GRAIN..span.range().end.next_multiple_of(CLEAR_GRAIN);
        while let Some(stretch) = blank.first_in(&around) {
            self.fill_span(span.storage.span(stretch.start, stretch.end - stretch.start), &[0], 0)?;
            blank.remove(&stretch);
        }
        Ok(())
    }

    /// Runs `overwrite`, which writes every byte of `span` and reads none of them.
    #[inline]
    pub(in crate::engine) fn overwriting(
        &mut self,
        span: Span,
        overwrite: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some(mut blank) = span.storage.blank().filter(|blank| blank.overlaps(&span.range()))
        else {
            return overwrite(self);
        };
        if blank.len() >= MAX_BLANK_RANGES {
            drop(blank);
            self.clear_blank(span.storage.span(0, span.storage.allocation.size))?;
            return overwrite(self);
        }
        // Held throughout, so that neither another stream nor a failure shows the memory's earlier contents.
        overwrite(self)?;
        blank.remove(&span.range());
        Ok(())
    }
}
