//! Moves rows to or from a worker's buffer, chunk by chunk through a channel's window.

use crate::channel::Channel;
use crate::protocol::{Call, Direction, Id, Request, Rows, Span};
use crate::window::{SLOTS, Window};
use gpuproxy_core::Result;
use gpuproxy_core::rect::{self, Part};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::io;
use std::sync::OnceLock;

/// The smallest chunk that is worth a request of its own.
const MIN_CHUNK: u64 = 512 << 10;

pub fn part_of(rows: Rows, Part { corner, extent }: Part) -> Rows {
    let offset = rows.hull.offset + rows.pitches.offset_of(corner);
    Rows { hull: Span { offset, size: rows.pitches.reach(extent), ..rows.hull }, extent, ..rows }
}

/// A transfer's parts, which any number of channels take turns at. The first to ask sets their size.
pub struct Chunks {
    rows: Rows,
    left: OnceLock<Mutex<Box<dyn Iterator<Item = Part> + Send>>>,
}

impl Chunks {
    pub fn of(rows: Rows) -> Self {
        Self { rows, left: OnceLock::new() }
    }

    fn next(&self, window: &Window) -> Option<Part> {
        let cut = || {
            let most = (self.rows.bytes() / 8)
                .next_multiple_of(MIN_CHUNK)
                .clamp(MIN_CHUNK, window.slot_bytes());
            let fits =
                move |part: Part| (part.extent.iter().product::<u64>() <= most).then_some(part);
            let [width, height, depth] = self.rows.extent;
            // A plain range is cut at even steps, where halves would start at odd bytes.
            let step = move |start| Part {
                corner: [start, 0, 0],
                extent: [most.min(width - start), 1, 1],
            };
            Mutex::new(match height * depth {
                1 => Box::new((0..width).step_by(most as usize).map(step)) as _,
                _ => Box::new(rect::parts(self.rows.extent, fits)) as _,
            })
        };
        self.left.get_or_init(cut).lock().next()
    }
}

#[derive(Clone, Copy)]
pub struct Bulk {
    pub stream: Id,
    pub direction: Direction,
    /// How many orders come before it.
    pub after: u64,
}

impl Bulk {
    /// `copy` fills a slot with a part's bytes, or takes them from it.
    pub fn run(
        self,
        chunks: &Chunks,
        Channel { reader, writer }: &mut Channel,
        window: &mut Window,
        mut copy: impl FnMut(Part, &mut [u8]) -> Result<()>,
    ) -> io::Result<Result<()>> {
        let Self { stream, direction, after } = self;
        let is_put = direction == Direction::ToServer;
        let mut slots = (0..SLOTS as u8).cycle();
        let (mut asked, mut outcome) = (VecDeque::new(), Ok(()));
        loop {
            if asked.len() < SLOTS
                && outcome.is_ok()
                && let Some((part, slot)) = chunks.next(window).zip(slots.next())
            {
                let rows = part_of(chunks.rows, part);
                if is_put {
                    outcome = copy(part, window.slot(slot, rows.bytes())?);
                    if outcome.is_err() {
                        continue;
                    }
                    writer.send(&Request { after, call: Call::Put { stream, rows, slot } })?;
                    window.send(slot, rows.bytes(), writer)?;
                } else {
                    writer.send(&Request { after, call: Call::Get { stream, rows, slot } })?;
                }
                asked.push_back((part, slot, rows.bytes()));
                continue;
            }
            let Some((part, slot, size)) = asked.pop_front() else { return Ok(outcome) };
            let mut answer: Result<()> = reader.receive()?;
            if answer.is_ok() && !is_put {
                window.receive(slot, size, reader)?;
                answer = copy(part, window.slot(slot, size)?);
            }
            outcome = outcome.and(answer);
        }
    }
}
