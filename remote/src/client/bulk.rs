//! Moves rows between the client's memory and a server's buffer, chunk by chunk through a channel's window.

use super::executor::RemoteDevice;
use crate::protocol::{Call, Id, Request, Rows, Span};
use crate::window::SLOTS;
use gpuproxy_core::Result;
use gpuproxy_core::rect::{self, HostCopy, Part, Pitches};
use std::collections::VecDeque;

/// Where the first row is, and how far apart they are.
pub type HostRows = (*mut u8, Pitches);

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    ToServer,
    FromServer,
}

/// The smallest chunk that is worth a request of its own.
const MIN_CHUNK: u64 = 512 << 10;

fn part_of(rows: Rows, Part { corner, extent }: Part) -> Rows {
    let offset = rows.hull.offset + rows.pitches.offset_of(corner);
    Rows { hull: Span { offset, size: rows.pitches.reach(extent), ..rows.hull }, extent, ..rows }
}

impl RemoteDevice {
    /// Returns once the host's memory is done with.
    ///
    /// # Safety
    /// `host` has such rows, which nothing else writes meanwhile.
    pub unsafe fn transfer(
        &self,
        stream: Id,
        rows: Rows,
        host: HostRows,
        direction: Direction,
    ) -> Result<()> {
        let is_put = direction == Direction::ToServer;
        self.link.with_channel(|channel, window, after| {
            let most = (rows.bytes() / 8).clamp(MIN_CHUNK, window.slot_bytes());
            let fits = |part: Part| (part.extent.iter().product::<u64>() <= most).then_some(part);
            let mut chunks = rect::parts(rows.extent, fits).zip((0..SLOTS as u8).cycle());
            let copy = |Part { corner, extent }, slot: &mut [u8]| {
                let own = (host.0.wrapping_add(host.1.offset_of(corner) as usize), host.1);
                let slot = (slot.as_mut_ptr(), Pitches::packed(extent, 1));
                let (dst, src) = if is_put { (slot, own) } else { (own, slot) };
                // SAFETY: the caller's promise, and the slot holds the part.
                unsafe {
                    self.crew.copy(HostCopy { dst, src: (src.0.cast_const(), src.1), extent })
                }
            };
            let (mut asked, mut outcome) = (VecDeque::new(), Ok(()));
            loop {
                if asked.len() < SLOTS
                    && outcome.is_ok()
                    && let Some((part, slot)) = chunks.next()
                {
                    let rows = part_of(rows, part);
                    if is_put {
                        copy(part, window.slot(slot, rows.bytes())?);
                        channel
                            .writer
                            .send(&Request { after, call: Call::Put { stream, rows, slot } })?;
                        window.send(slot, rows.bytes(), &mut channel.writer)?;
                    } else {
                        channel
                            .writer
                            .send(&Request { after, call: Call::Get { stream, rows, slot } })?;
                    }
                    asked.push_back((part, slot, rows.bytes()));
                    continue;
                }
                let Some((part, slot, size)) = asked.pop_front() else { return Ok(outcome) };
                let answer: Result<()> = channel.reader.receive()?;
                if answer.is_ok() && !is_put {
                    window.receive(slot, size, &mut channel.reader)?;
                    copy(part, window.slot(slot, size)?);
                }
                outcome = outcome.and(answer);
            }
        })
    }
}
