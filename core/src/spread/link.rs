//! Moves bytes from one device to another, by the most direct path that the two have.

use crate::executor::Resource;
use crate::image::{Backing, ImageShape};
use crate::rect::Layout;
use crate::sharing::Shared;
use crate::{Buffer, BufferDesc, Device, Event, Placement, Queue, Result, error};
use memmap2::MmapMut;
use parking_lot::Mutex;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};

/// Up to here a plain read and write are as quick as anything.
const MAX_PLAIN: u64 = 256 << 10;
const CHUNK: u64 = 4 << 20;
const CHUNKS: u64 = 4;
const BOUNCE_BYTES: u64 = 64 << 20;

/// Host memory that is pinned on both devices, as far as they can, so that each end is a DMA.
struct Ring {
    memory: ManuallyDrop<MmapMut>,
    pins: Vec<Resource>,
    unpinned: Receiver<()>,
}

impl Ring {
    fn new(devices: [&Device; 2]) -> Result<Self> {
        let memory = MmapMut::map_anon((CHUNK * CHUNKS) as usize);
        let mut memory = memory
            .map_err(|cause| error!(OutOfMemory, "no host memory to move data through: {cause}"))?;
        let ((witness, unpinned), start) = (mpsc::channel(), NonNull::from(&mut memory[..]).cast());
        // SAFETY: the memory is unmapped only once every witness has gone.
        let pin = |device: &Device| unsafe {
            device.outside()?.register(start, CHUNK * CHUNKS, true, witness.clone())
        };
        let pins = devices.into_iter().filter_map(|device| Some(pin(device).ok()?.0)).collect();
        Ok(Self { memory: ManuallyDrop::new(memory), pins, unpinned })
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        self.pins.clear();
        // A lost device may never let go.
        if self.unpinned.try_recv() == Err(TryRecvError::Disconnected) {
            // SAFETY: it is not used again.
            unsafe { ManuallyDrop::drop(&mut self.memory) };
        }
    }
}

/// One piece of a GPU's memory, as the source and as the destination see it, where both are that GPU.
fn bounce_between(from: &Queue, to: &Queue) -> Option<[Buffer; 2]> {
    let [own, other] =
        [from, to].map(|queue| queue.device().native_handles().map_or([0; 16], |it| it.uuid));
    let share = |exporter: &Queue, importer: &Queue| -> Result<[Buffer; 2]> {
        let exported = exporter.device().create_buffer(
            BOUNCE_BYTES,
            &BufferDesc { exportable: true, ..BufferDesc::default() },
        )?;
        exporter.release(&exported).and_then(|()| exporter.finish())?;
        let imported =
            importer.device().import_buffer(BOUNCE_BYTES, &Shared::from(&exported).export()?)?;
        Ok([exported, imported])
    };
    (own == other && own != [0; 16])
        .then(|| share(from, to).or_else(|_| share(to, from).map(|[to, from]| [from, to])).ok())?
}

/// From one bare device to another. What it needs is made when first needed.
struct Link {
    from: Queue,
    to: Queue,
    ring: Option<Ring>,
    bounce: Option<Option<[Buffer; 2]>>,
}

type SharedLink = Arc<Mutex<Link>>;

/// Each with its two ends.
static LINKS: Mutex<Vec<([Device; 2], SharedLink)>> = Mutex::new(Vec::new());

/// For when the device that this is the bare twin of closes.
pub(super) fn unlink(bare: &Device) {
    let unwanted: Vec<_> =
        LINKS.lock().extract_if(.., |(ends, _)| ends.iter().any(|end| end.is(bare))).collect();
    drop(unwanted);
}

fn link_between(from: &Device, to: &Device) -> Result<SharedLink> {
    let mut links = LINKS.lock();
    if let Some((_, known)) = links.iter().find(|([a, b], _)| a.is(from) && b.is(to)) {
        return Ok(known.clone());
    }
    let link = Arc::new(Mutex::new(Link {
        from: from.direct_queue()?,
        to: to.direct_queue()?,
        ring: None,
        bounce: None,
    }));
    links.push(([from.clone(), to.clone()], link.clone()));
    Ok(link)
}

/// Copies as much of `range` as the objects have, after all that has been issued on either. Returns how much moved.
pub(super) fn carry(
    dst: &Backing,
    src: &Backing,
    shape: Option<&ImageShape>,
    range: Range<u64>,
) -> Result<u64> {
    // Before the link is taken, so that a long kernel holds up no other buffer.
    src.device().executor()?.await_uses(src.resource(), false)?;
    dst.device().executor()?.await_uses(dst.resource(), true)?;
    let link = link_between(src.device(), dst.device())?;
    let mut link = link.lock();
    let moved = link.carry_object(dst, src, shape, range);
    // Even after a failure, nothing may still use the memory of either.
    link.from.finish().and(link.to.finish()).and(moved)
}

impl Link {
    /// A hardware image's texels pass through a buffer.
    fn carry_object(
        &mut self,
        dst: &Backing,
        src: &Backing,
        shape: Option<&ImageShape>,
        range: Range<u64>,
    ) -> Result<u64> {
        let side = |object: &Backing| match (object, shape) {
            (Backing::Rows(rows), _) => Ok((rows.clone(), None)),
            (_, shape) => {
                let image = object
                    .device()
                    .image(shape.expect("a hardware image has a shape"), object.clone());
                object
                    .device()
                    .create_placed(image.bytes(), Placement::Device)
                    .map(|rows| (rows, Some(image)))
            }
        };
        let ((to, dst_image), (from, src_image), packed) =
            (side(dst)?, side(src)?, &Layout::default());
        if let Some(image) = src_image {
            self.from
                .copy_image_to_buffer(&from, packed, &image, image.area())
                .and_then(|()| self.from.finish())?;
        }
        let moved =
            self.carry_bytes(&to, &from, range.start, range.end.min(from.size()) - range.start)?;
        dst_image
            .map_or(Ok(()), |image| self.to.copy_buffer_to_image(&image, image.area(), &to, packed))
            .map(|()| moved)
    }

    fn carry_bytes(&mut self, dst: &Buffer, src: &Buffer, offset: u64, size: u64) -> Result<u64> {
        let (from, to) = (src.device().executor()?, dst.device().executor()?);
        if size == 0 || from.is_blank(src.resource()) && to.is_blank(dst.resource()) {
            return Ok(0);
        }
        let regions =
            (dst.region(dst.device(), offset, size)?, src.region(src.device(), offset, size)?);
        let path = if from.suits_host(src.resource(), true) {
            let address = from.host_address(src.resource())?.as_ptr().wrapping_add(offset as usize);
            // SAFETY: the range is inside the mapping, which the claim keeps as it is until the queue is finished.
            unsafe { self.to.write_async(dst, offset, address, size) }
                .map(|()| "from the source's mapping")
        } else if to.suits_host(dst.resource(), true) {
            let address = to.host_address(dst.resource())?.as_ptr().wrapping_add(offset as usize);
            // SAFETY: as above.
            unsafe { self.from.read_raw(src, offset, address, size) }
                .map(|()| "to the destination's mapping")
        } else if to.clone().copy_from_peer(&regions.0, &regions.1)? {
            Ok("peer to peer")
        } else if size <= MAX_PLAIN {
            let mut bytes = vec![0; size as usize];
            self.from
                .read(src, offset, &mut bytes)
                .and_then(|()| self.to.write(dst, offset, &bytes))
                .map(|()| "by a read and a write")
        } else if let Some(bounce) =
            self.bounce.get_or_insert_with(|| bounce_between(&self.from, &self.to)).clone()
        {
            self.through_bounce(bounce, dst, src, offset..offset + size)
                .inspect_err(|_| self.bounce = None)
                .map(|()| "within the GPU")
        } else {
            self.through_ring(dst, src, offset..offset + size).map(|()| "through pinned chunks")
        }?;
        tracing::debug!(size, path, "migrated");
        crate::trace::path("migration", size, format_args!("{path}"));
        Ok(size)
    }

    fn through_bounce(
        &self,
        [outbox, inbox]: [Buffer; 2],
        dst: &Buffer,
        src: &Buffer,
        range: Range<u64>,
    ) -> Result<()> {
        let with = |queue: &Queue, bounce: &Buffer, copy: &dyn Fn() -> Result<()>| {
            queue
                .acquire(bounce)
                .and_then(|()| copy())
                .and_then(|()| queue.release(bounce))
                .and_then(|()| queue.finish())
        };
        range.clone().step_by(BOUNCE_BYTES as usize).try_for_each(|at| {
            let size = BOUNCE_BYTES.min(range.end - at);
            with(&self.from, &outbox, &|| self.from.copy(&outbox, 0, src, at, size))?;
            with(&self.to, &inbox, &|| self.to.copy(dst, at, &inbox, 0, size))
        })
    }

    fn through_ring(&mut self, dst: &Buffer, src: &Buffer, range: Range<u64>) -> Result<()> {
        let ring = match &mut self.ring {
            Some(ring) => ring,
            none => none.insert(Ring::new([src.device(), dst.device()])?),
        };
        let (memory, count) = (ring.memory.as_mut_ptr(), (range.end - range.start).div_ceil(CHUNK));
        let chunk = |index: u64| {
            let at = range.start + index * CHUNK;
            (at, memory.wrapping_add((index % CHUNKS * CHUNK) as usize), CHUNK.min(range.end - at))
        };
        // For each slot, the read or the write that used it last. The reads run two chunks ahead.
        let mut last_uses: [Option<Event>; CHUNKS as usize] = Default::default();
        for step in 0..count + 2 {
            for (index, is_read) in
                [(Some(step).filter(|&it| it < count), true), (step.checked_sub(2), false)]
            {
                let Some(index) = index else { continue };
                let ((at, slot, size), last_use) =
                    (chunk(index), &mut last_uses[(index % CHUNKS) as usize]);
                last_use.as_ref().map_or(Ok(()), |event| event.wait(None))?;
                // SAFETY: the slot is free, and the ring outlives both queues' work.
                let queue = unsafe {
                    match is_read {
                        true => self.from.read_async(src, at, slot, size).map(|()| &self.from),
                        false => self.to.write_async(dst, at, slot, size).map(|()| &self.to),
                    }
                }?;
                *last_use = Some(queue.watch()?);
            }
        }
        Ok(())
    }
}
