//! Large transfers from and to ordinary memory, pipelined through rings of pinned chunks.

use super::crew::{Crew, Manner};
use super::plan::{CopyPath, Staged};
use crate::Result;
use crate::engine::storage::{Span, Storage};
use crate::engine::stream::EngineStream;
use crate::engine::{DOWNLOAD_LANE, Engine};
use crate::executor::Marks;
use crate::hal::{GRANULE, MemoryKind};
use crate::host_copy::HostCopy;
use crate::rect::{Extent, Pitches};
use parking_lot::{Condvar, Mutex};
use std::collections::VecDeque;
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

/// A part of a transfer that fits a slot of the ring.
pub(super) struct Chunk<'a> {
    pub device: Span<'a>,
    /// On the device; `None` for a plain range.
    pub pitches: Option<Pitches>,
    pub host: (*mut u8, Pitches),
    pub extent: Extent,
}

impl<'a> Chunk<'a> {
    pub fn of_range(device: Span<'a>, host: *mut u8, chunk: u64) -> impl Iterator<Item = Self> {
        device.cut_at_multiples(chunk).map(move |(skip, device)| {
            let host = (host.wrapping_add(skip as usize), Pitches::default());
            Self { device, pitches: None, host, extent: [device.size, 1, 1] }
        })
    }
}

/// A chunk to copy from its slot to lent memory, once the batch that fills the slot is complete.
pub(in crate::engine) struct BulkDelivery {
    rows: HostCopy,
    manner: Manner,
    crew: Arc<Crew>,
}

// SAFETY: the slot is the batch's until it is retired, and the memory is lent to whichever thread does that.
unsafe impl Send for BulkDelivery {}

impl BulkDelivery {
    pub fn make(self) {
        // SAFETY: as above; the engine keeps its rings until its lanes have stopped.
        unsafe { self.crew.copy_as(self.rows, self.manner) };
    }
}

/// A ring on loan to one transfer.
struct Ring {
    storage: Arc<Storage>,
    class: usize,
    chunk: u64,
    engine: Arc<Engine>,
}

impl Ring {
    /// An idle ring. It waits only for transfers that already have theirs, so it cannot deadlock. One that is
    /// `for_later`, and may stay in use behind a long kernel, leaves the last to other transfers.
    fn lease(engine: &Arc<Engine>, size: u64, chunk: u64, for_later: bool) -> Result<Self> {
        let class = usize::from((size + chunk).min(MIN_CHUNKS * chunk) > CLASSES[0].0);
        let (ring_size, most) = CLASSES[class];
        let is_idle =
            |ring: &Arc<Storage>| engine.has_reached(ring.conflicts(true)).unwrap_or(false);
        let mut classes = engine.staging.classes.lock();
        let storage = loop {
            let rings = &mut classes[class];
            let is_last =
                || most - rings.made + rings.free.iter().filter(|ring| is_idle(ring)).count() <= 1;
            if let Some(busy) = (for_later && is_last())
                .then(|| rings.free.iter().position(|ring| !is_idle(ring)))
                .flatten()
            {
                break rings.free.remove(busy);
            } else if let Some(idle) = rings.free.iter().rposition(is_idle) {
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

    fn manner_of_emptying(&self, size: u64) -> Manner {
        let mut manner = Manner::for_transfer(size);
        // It halves a thread's speed, which only a full crew has to spare.
        manner.demoting = self.engine.hardware.abilities.slow_snooping
            && self.engine.crew.is_full()
            && size > self.chunk * MIN_CHUNKS;
        manner
    }

    /// Where the transfer's chunk number `index` goes, its address and its pitches.
    fn place(&self, index: usize, chunk: &Chunk) -> (Span<'_>, (*mut u8, Pitches)) {
        let (start, pitches) =
            ((index % self.chunks()) as u64 * self.chunk, Pitches::packed(chunk.extent, 4));
        let span = match chunk.pitches {
            // A plain range keeps its alignment, which DMA engines want.
            None => self.storage.span(start + chunk.device.offset % self.chunk, chunk.device.size),
            // Rows are padded to words, so that no kernel needs an atomic across the link.
            Some(_) => self.storage.span(start, pitches.slice * chunk.extent[2]),
        };
        (span, (span.mapping().expect("host memory is mapped").address.as_ptr(), pitches))
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        self.engine.staging.classes.lock()[self.class].free.push(self.storage.clone());
        self.engine.staging.returned.notify_all();
    }
}

impl EngineStream {
    /// Moves one chunk between its `slot` and the device at once, and returns when that will be complete.
    fn send_chunk(
        &mut self,
        path: CopyPath,
        chunk: &Chunk,
        slot: Span,
        is_write: bool,
    ) -> Result<Marks> {
        let (device, packed) = (chunk.device, Pitches::packed(chunk.extent, 4));
        let [_, height, depth] = chunk.extent;
        let lane = match (chunk.pitches, is_write) {
            (None, true) => self.copy_by(path, device, slot),
            // A copy engine is slow over bytes that are not whole words.
            (None, false) => self.copy_by(path, slot.window(GRANULE), device.window(GRANULE)),
            (Some(pitches), true) => {
                self.move_rect((device, pitches), (slot, packed), chunk.extent, chunk.extent)
            }
            (Some(pitches), false) => self.move_rect(
                (slot, packed),
                (device, pitches),
                chunk.extent,
                [packed.row, height, depth],
            ),
        }?;
        let marks = self.last_on(lane);
        self.engine.flush(marks).map(|()| marks)
    }

    /// `size` is that of all the chunks.
    pub(super) fn write_staged<'a>(
        &mut self,
        size: u64,
        staged: Staged,
        chunks: impl Iterator<Item = Chunk<'a>>,
    ) -> Result<()> {
        let ring = Ring::lease(&self.engine, size, staged.chunk, false)?;
        let mut emptied = vec![Marks::default(); ring.chunks()];
        let mut filled = None;
        for (index, chunk) in chunks.enumerate() {
            let (slot, dst) = ring.place(index, &chunk);
            ring.engine.finish(emptied[index % ring.chunks()])?;
            let rows = HostCopy { dst, src: (chunk.host.0, chunk.host.1), extent: chunk.extent };
            // SAFETY: the slot is mapped and the device is done with it, and the host's rows are lent.
            let filling = unsafe { ring.engine.crew.start(rows, Manner::for_device(size)) };
            if let Some((chunk, slot)) = filled.replace((chunk, slot)) {
                emptied[(index - 1) % ring.chunks()] =
                    self.send_chunk(staged.path, &chunk, slot, true)?;
            }
            drop(filling);
        }
        filled.map_or(Ok(()), |(chunk, slot)| {
            self.send_chunk(staged.path, &chunk, slot, true).map(drop)
        })
    }

    /// Returns once the last chunk is on its way, on the download lane. Each ring is filled once.
    pub(super) fn read_delivered(&mut self, src: Span, dst: *mut u8, chunk: u64) -> Result<()> {
        let (size, mut chunks) = (src.size, Chunk::of_range(src, dst, chunk).peekable());
        while chunks.peek().is_some() {
            let ring = Ring::lease(&self.engine, size, chunk, true)?;
            let (manner, crew) = (ring.manner_of_emptying(size), &ring.engine.crew);
            for (index, chunk) in chunks.by_ref().take(ring.chunks()).enumerate() {
                let (slot, (address, pitches)) = ring.place(index, &chunk);
                let rows =
                    HostCopy { dst: chunk.host, src: (address, pitches), extent: chunk.extent };
                let (to, from) = (slot.window(GRANULE), chunk.device.window(GRANULE));
                let accesses = [to.written(), from.read()];
                self.record(DOWNLOAD_LANE, &accesses, 0, |hardware, batch| {
                    batch.admit(hardware, &accesses);
                    // SAFETY: both are kept alive, and apart.
                    unsafe { batch.recording.copy(to.place(), from.place()) };
                    batch.bulk_deliveries.push(BulkDelivery { rows, manner, crew: crew.clone() });
                })?;
                self.engine.flush(self.last_on(DOWNLOAD_LANE))?;
            }
        }
        Ok(())
    }

    pub(super) fn read_staged<'a>(
        &mut self,
        size: u64,
        staged: Staged,
        chunks: impl Iterator<Item = Chunk<'a>>,
    ) -> Result<()> {
        let ring = Ring::lease(&self.engine, size, staged.chunk, false)?;
        let manner = ring.manner_of_emptying(size);
        ring.engine.crew.rouse(manner);
        let (mut unsent, mut arrivals, mut draining) = (chunks.enumerate(), VecDeque::new(), None);
        loop {
            // One slot is being drained, and the device fills the others.
            while arrivals.len() < (ring.chunks() - 1).min(MIN_CHUNKS as usize)
                && let Some((index, chunk)) = unsent.next()
            {
                let (slot, (address, pitches)) = ring.place(index, &chunk);
                let rows =
                    HostCopy { dst: chunk.host, src: (address, pitches), extent: chunk.extent };
                arrivals.push_back((self.send_chunk(staged.path, &chunk, slot, false)?, rows));
            }
            drop(draining.take());
            let Some((arrived, rows)) = arrivals.pop_front() else { return Ok(()) };
            ring.engine.finish(arrived)?;
            // SAFETY: the chunk has arrived, and the host's rows are lent.
            draining = Some(unsafe { ring.engine.crew.start(rows, manner) });
        }
    }
}
