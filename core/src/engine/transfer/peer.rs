//! From another device's buffer, where a DMA engine can reach both.

use crate::Result;
use crate::command::Region;
use crate::engine::buffer::EngineBuffer;
use crate::engine::stream::EngineStream;
use crate::engine::{Engine, UPLOAD_LANE};
use crate::executor::Stream;
use std::sync::Arc;

impl Engine {
    pub(in crate::engine) fn pull(self: &Arc<Self>, dst: &Region, src: &Region) -> Result<bool> {
        let Some(from) = src.buffer.resource().downcast_ref::<EngineBuffer>() else {
            return Ok(false);
        };
        let pieces = EngineBuffer::of(dst).paired(dst.offset, from, src.offset, dst.size);
        for (to, from) in &pieces {
            if !self
                .hardware
                .device
                .join_peer(to.place().raw().buffer, from.place().raw().buffer)?
            {
                return Ok(false);
            }
        }
        let (mut own, mut theirs) = (self.stream()?, from.engine.stream()?);
        pieces.iter().try_for_each(|&(_, from)| theirs.clear_blank(from))?;
        from.engine.finish(from.conflicts(false))?;
        let recorded = pieces.iter().try_for_each(|&(to, from)| {
            own.overwriting(to, |stream: &mut EngineStream| {
                stream.record(UPLOAD_LANE, &[to.written()], 0, |hardware, batch| {
                    batch.admit(hardware, &[to.written()]);
                    // SAFETY: the destination is kept alive, and the caller's source until the wait below.
                    unsafe { batch.recording.copy(to.place(), from.place()) };
                })
            })
        });
        self.finish(own.marks()).and(recorded).map(|()| true)
    }
}
