//! Large transfers from and to ordinary memory, pipelined through rings of pinned chunks.

use super::crew::Manner;
use super::plan::Staged;
use crate::Result;
use crate::command::Loan;
use crate::engine::Engine;
use crate::engine::storage::{Span, Storage};
use crate::engine::stream::EngineStream;
use crate::executor::Marks;
use crate::hal::{Mapping, MemoryKind};
use parking_lot::{Condvar, Mutex};
use std::sync::Arc;

/// The size and the greatest number of each class of ring. With the batches' scratch this keeps a
/// device's staging under 128 MiB, and a first small transfer does not pay for a large ring.
const CLASSES: [(u64, usize); 2] = [(2 << 20, 8), (16 << 20, 4)];
/// A ring has room for at least this many chunks, or for the whole transfer.
const MIN_CHUNKS: u64 = 4;

#[derive(Default)]
struct Rings {
    free: Vec<Arc<Storage>>,
    made: usize,
}

#[derive(Default)]
pub(in crate::engine) struct Staging {
    classes: Mutex<[Rings; 2]>,
    returned: Condvar,
}

/// A ring on loan to one transfer.
struct Ring {
    storage: Arc<Storage>,
    class: usize,
    chunk: u64,
    engine: Arc<Engine>,
}

impl Ring {
    /// An idle ring. It waits only for transfers that already have theirs, so it cannot deadlock.
    fn lease(engine: &Arc<Engine>, size: u64, chunk: u64) -> Result<Self> {
        let class = usize::from((size + chunk).min(MIN_CHUNKS * chunk) > CLASSES[0].0);
        let (ring_size, most) = CLASSES[class];
        let is_idle =
            |ring: &Arc<Storage>| engine.has_reached(ring.conflicts(true)).unwrap_or(false);
        let mut classes = engine.staging.classes.lock();
        let storage = loop {
            let rings = &mut classes[class];
            if let Some(idle) = rings.free.iter().rposition(is_idle) {
                break rings.free.remove(idle);
            } else if rings.made < most {
                let allocation = engine.heap.allocate_alone(ring_size, MemoryKind::Host);
                let allocation = allocation
                    .map_err(|error| engine.hardware.report(error).context("staging memory"))?;
                rings.made += 1;
                break Storage::new(allocation);
            } else if !rings.free.is_empty() {
                break rings.free.remove(0);
            }
            engine.staging.returned.wait(&mut classes);
        };
        drop(classes);
        let ring = Self { storage, class, chunk, engine: engine.clone() };
        engine.finish(ring.storage.conflicts(true))?;
        Ok(ring)
    }

    fn chunks(&self) -> usize {
        (self.storage.allocation.size / self.chunk) as usize
    }

    /// Where the transfer's part number `index` goes. It keeps its alignment, which DMA engines want.
    fn place(&self, index: usize, part: Span) -> (Span<'_>, Mapping) {
        let span = self.storage.span(
            (index % self.chunks()) as u64 * self.chunk + part.offset % self.chunk,
            part.size,
        );
        (span, span.mapping().expect("host memory is mapped"))
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        self.engine.staging.classes.lock()[self.class].free.push(self.storage.clone());
        self.engine.staging.returned.notify_all();
    }
}

impl EngineStream {
    /// Copies one chunk at once, and returns when that will be complete.
    fn send_chunk(&mut self, staged: Staged, dst: Span, src: Span) -> Result<Marks> {
        let lane = self.lane_for(staged.route, dst);
        self.copy_by_driver(lane, dst, src)?;
        let marks = self.last_on(lane);
        self.engine.flush(marks).map(|()| marks)
    }

    pub(super) fn write_staged(&mut self, dst: Span, bytes: &[u8], staged: Staged) -> Result<()> {
        let ring = Ring::lease(&self.engine, dst.size, staged.chunk)?;
        let mut emptied = vec![Marks::default(); ring.chunks()];
        let mut filled = None;
        for (index, (skip, part)) in dst.cut_at_multiples(staged.chunk).enumerate() {
            let (chunk, mapping) = ring.place(index, part);
            ring.engine.finish(emptied[index % ring.chunks()])?;
            let source = &bytes[skip as usize..][..part.size as usize];
            // SAFETY: the chunk is mapped, and the device is done with it.
            let filling = unsafe {
                ring.engine.crew.start(
                    mapping.address.as_ptr(),
                    source.as_ptr(),
                    source.len(),
                    Manner::for_transfer(dst.size),
                )
            };
            if let Some((part, chunk)) = filled.replace((part, chunk)) {
                emptied[(index - 1) % ring.chunks()] = self.send_chunk(staged, part, chunk)?;
            }
            drop(filling);
        }
        filled.map_or(Ok(()), |(part, chunk)| self.send_chunk(staged, part, chunk).map(drop))
    }

    pub(super) fn read_staged(&mut self, src: Span, dst: Loan, staged: Staged) -> Result<()> {
        let ring = Ring::lease(&self.engine, src.size, staged.chunk)?;
        ring.engine.crew.rouse(src.size);
        let mut manner = Manner::for_transfer(src.size);
        manner.demoting =
            ring.engine.hardware.abilities.slow_snooping && src.size > ring.chunk * MIN_CHUNKS;
        let mut unsent = src.cut_at_multiples(staged.chunk).enumerate();
        let mut arrivals = std::collections::VecDeque::new();
        let mut draining = None;
        loop {
            // One chunk is being drained, and the device fills the others.
            while arrivals.len() < (ring.chunks() - 1).min(MIN_CHUNKS as usize)
                && let Some((index, (skip, part))) = unsent.next()
            {
                let (chunk, mapping) = ring.place(index, part);
                arrivals.push_back((
                    self.send_chunk(staged, chunk, part)?,
                    mapping,
                    skip as usize,
                    part.size as usize,
                ));
            }
            drop(draining.take());
            let Some((arrived, mapping, skip, size)) = arrivals.pop_front() else { return Ok(()) };
            ring.engine.finish(arrived)?;
            // SAFETY: the chunk has arrived, and the loan covers its part of the transfer.
            draining = Some(unsafe {
                ring.engine.crew.start(
                    dst.address().add(skip),
                    mapping.address.as_ptr(),
                    size,
                    manner,
                )
            });
        }
    }
}
