//! Operations recorded for one submission, with all that must live until it is complete.

use super::Hardware;
use super::hazard::Hazards;
use super::kernel::Pipeline;
use super::memory::{Memory, Place};
use super::recording::{Recording, prefetch};
use super::replay::Replay;
use super::scatter::Scatter;
use super::storage::Access;
use super::timing::ClockOffset;
use super::transfer::BulkDelivery;
use crate::command::Loan;
use crate::executor::{Marks, Stamp};
use crate::hal::{self, MemoryKind};
use crate::{Result, clock};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// Host memory for a batch's small writes, small reads and by-value arguments.
pub(super) const SCRATCH_BYTES: u64 = 1 << 20;
/// Enough that a submission's cost is lost among them, and few enough that the device starts soon.
const MAX_OPERATIONS: usize = 1024;
/// A batch of this many is worth a submission whatever follows it.
pub(super) const MANY_OPERATIONS: usize = 256;

/// Bytes of the scratch to copy to the host once the batch is complete.
struct Delivery {
    offset: u64,
    size: u64,
    dst: Loan,
}

#[derive(Default)]
pub(super) struct Scratch {
    buffer: Option<(Memory, hal::Mapping)>,
    used: u64,
}

impl Scratch {
    /// The offset of `size` fresh bytes. Room for them and their alignment has been reserved.
    #[inline]
    pub fn take(&mut self, size: u64, alignment: u64) -> u64 {
        let offset = (self.used + alignment - 1) & !(alignment - 1);
        self.used = offset + size;
        assert!(self.used <= SCRATCH_BYTES);
        offset
    }

    /// Copies `bytes` to fresh room that starts `skew` bytes past a multiple of `alignment`.
    #[inline]
    pub fn store(&mut self, bytes: &[u8], alignment: u64, skew: u64) -> u64 {
        let offset = self.take(skew + bytes.len() as u64, alignment) + skew;
        // SAFETY: the room is inside the mapping, and the device is not yet using it.
        unsafe { self.address(offset).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        (0..bytes.len() as u64)
            .step_by(64)
            .take(8)
            .for_each(|line| prefetch(self.address(offset + 1024 + line)));
        offset
    }

    pub fn used(&self) -> u64 {
        self.used
    }

    #[inline]
    fn allocated(&self) -> &(Memory, hal::Mapping) {
        self.buffer.as_ref().expect("scratch is reserved before it is used")
    }

    #[inline]
    fn address(&self, offset: u64) -> *mut u8 {
        self.allocated().1.address.as_ptr().wrapping_add(offset as usize)
    }

    #[inline]
    pub fn place(&self, offset: u64, size: u64) -> Place<'_> {
        Place { memory: &self.allocated().0, offset, size }
    }

    #[cold]
    fn allocate(&mut self, hardware: &Hardware) -> Result<()> {
        let buffer = hardware.device.allocate(SCRATCH_BYTES, MemoryKind::Host)?;
        let mapping = buffer.mapping().expect("host memory is mapped");
        let memory = Memory::new(buffer, SCRATCH_BYTES);
        memory.make_mirror(hardware)?;
        self.buffer = Some((memory, mapping));
        Ok(())
    }
}

pub(super) struct Batch {
    pub raw: Box<dyn hal::Batch>,
    pub recording: Recording,
    pub scratch: Scratch,
    pub scatter: Scatter,
    pub number: u64,
    /// On other lanes.
    pub waits: Marks,
    lane: usize,
    operations: usize,
    writes_for_host: bool,
    hazards: Hazards,
    pipelines: Vec<Arc<Pipeline>>,
    deliveries: Vec<Delivery>,
    pub bulk_deliveries: Vec<BulkDelivery>,
    replays: Vec<Arc<Replay>>,
    stamps: Vec<Stamp>,
    /// When it was sealed, if it has stamps.
    sealed: u64,
    /// Whether the driver will take far longer to record it than its producer did.
    pub is_heavy: bool,
}

impl Batch {
    pub fn new(raw: Box<dyn hal::Batch>, lane: usize) -> Box<Self> {
        let (recording, scratch, scatter, number, waits, operations) = Default::default();
        let (writes_for_host, hazards, pipelines, deliveries, bulk_deliveries) = Default::default();
        let (replays, stamps, sealed, is_heavy) = Default::default();
        Box::new(Self {
            raw,
            recording,
            scratch,
            scatter,
            number,
            waits,
            lane,
            operations,
            writes_for_host,
            hazards,
            pipelines,
            deliveries,
            bulk_deliveries,
            replays,
            stamps,
            sealed,
            is_heavy,
        })
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.operations >= MAX_OPERATIONS
    }

    #[inline]
    pub fn is_large(&self) -> bool {
        self.operations >= MANY_OPERATIONS
    }

    #[inline]
    pub fn delivers(&self) -> bool {
        !self.deliveries.is_empty() || self.is_bulky()
    }

    #[inline]
    pub fn is_bulky(&self) -> bool {
        !self.bulk_deliveries.is_empty()
    }

    #[inline]
    pub fn has_room(&self, scratch_bytes: u64) -> bool {
        self.scratch.used + self.scatter.table_bytes() + scratch_bytes <= SCRATCH_BYTES
            && self.recording.carried_bytes() <= SCRATCH_BYTES
    }

    #[inline]
    pub fn ensure_scratch(&mut self, hardware: &Hardware) -> Result<()> {
        if self.scratch.buffer.is_none() {
            self.scratch.allocate(hardware).map_err(|error| hardware.report(error))?;
        }
        Ok(())
    }

    /// Readies the batch for an operation: earlier packed writes go first, then a barrier if one is needed.
    #[inline]
    pub fn admit(&mut self, hardware: &Hardware, accesses: &[Access]) {
        self.flush_scatter(hardware);
        self.operations += 1;
        if self
            .hazards
            .admit(accesses.iter().map(|access| (access.span.addresses(), access.writes)))
        {
            self.recording.barrier();
        }
    }

    /// Keeps the storage alive, and has others order themselves after this batch.
    #[inline]
    pub fn note(&mut self, Access { span, writes }: Access) {
        span.storage.note_use(self.lane, self.number, writes);
        self.writes_for_host |= writes && span.storage.allocation.block.mapping.is_some();
    }

    #[inline]
    pub fn retain_pipeline(&mut self, pipeline: &Arc<Pipeline>) {
        if !self.pipelines.last().is_some_and(|last| Arc::ptr_eq(last, pipeline)) {
            self.pipelines.push(pipeline.clone());
        }
    }

    /// Later operations come after all earlier ones.
    pub fn fence(&mut self, hardware: &Hardware) {
        self.admit(hardware, &[]);
        self.recording.barrier();
        self.hazards.clear();
    }

    /// Its own barriers are among its launches, so it gets one at each end.
    pub fn add_replay(&mut self, hardware: &Hardware, replay: &Arc<Replay>) {
        self.fence(hardware);
        // SAFETY: it is kept until the batch is complete.
        unsafe { self.recording.replay(replay) };
        self.fence(hardware);
        self.operations += replay.launches;
        self.is_heavy |= !replay.is_prerecorded();
        self.replays.push(replay.clone());
    }

    pub fn add_stamp(&mut self, hardware: &Hardware, stamp: &Stamp) {
        self.admit(hardware, &[]);
        self.recording.timestamp();
        self.fence(hardware);
        self.stamps.push(stamp.clone());
    }

    /// Before [`Self::complete`].
    #[inline]
    pub fn fill_in_stamps(&mut self, offset: &mut ClockOffset) -> Result<()> {
        if !self.stamps.is_empty() {
            let (seen, mut times) = (clock::now(), self.raw.timestamps()?);
            offset.convert(&mut times, self.sealed, seen);
            self.stamps.drain(..).zip(times).for_each(|(stamp, time)| stamp.store(time, Relaxed));
        }
        Ok(())
    }

    /// Has the scratch's bytes copied to `dst` on completion.
    pub fn deliver(&mut self, offset: u64, size: u64, dst: Loan) {
        self.deliveries.push(Delivery { offset, size, dst });
        self.writes_for_host = true;
    }

    /// Gives the backend all that was recorded. `follows_work`: earlier batches may be unfinished.
    pub fn seal(&mut self, hardware: &Hardware, follows_work: bool) -> Result<()> {
        self.flush_scatter(hardware);
        if follows_work {
            self.raw.barrier();
        }
        if !self.stamps.is_empty() {
            self.sealed = clock::now();
        }
        self.recording.play(&mut *self.raw)?;
        if self.writes_for_host {
            self.raw.publish();
        }
        Ok(())
    }

    /// For when the device has finished the batch: makes its deliveries, and lets go of everything.
    pub fn complete(&mut self) {
        for Delivery { offset, size, dst } in self.deliveries.drain(..) {
            // SAFETY: the loan lasts until the lane reports this batch complete, which is after this.
            unsafe {
                dst.address().copy_from_nonoverlapping(self.scratch.address(offset), size as usize)
            };
        }
        self.bulk_deliveries.drain(..).for_each(BulkDelivery::make);
        self.raw.retire();
        self.recording.clear();
        self.pipelines.clear();
        self.replays.clear();
        self.is_heavy = false;
        self.hazards.clear();
        (self.scratch.used, self.operations, self.waits, self.writes_for_host) = Default::default();
    }
}
