//! One queue's commands on their way into lanes.

use super::batch::Batch;
use super::buffer::EngineBuffer;
use super::storage::Access;
use super::transfer::Burst;
use super::{Engine, Hardware, TIMED_LANE};
use crate::Result;
use crate::command::{Command, Launch};
use crate::executor::{Issue, Marks, Patience, Stamp, Stream};
use smallvec::SmallVec;
use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

pub(super) struct EngineStream {
    pub engine: Arc<Engine>,
    /// Where all but large transfers go.
    pub lane: usize,
    /// What that is while it is not paced.
    own_lane: usize,
    marks: Marks,
    /// What later commands must come after, whatever they touch.
    pub followed: Marks,
    /// Reads that fill their host memory on completion, each with a range around that memory.
    pub deliveries: Vec<(Marks, Range<usize>)>,
    pub burst: Cell<Burst>,
}

impl EngineStream {
    pub fn new(engine: Arc<Engine>, lane: usize) -> Result<Self> {
        engine.lane(lane)?;
        engine.lane_users.lock()[lane] += 1;
        Ok(Self {
            engine,
            lane,
            own_lane: lane,
            marks: Marks::default(),
            followed: Marks::default(),
            deliveries: Vec::new(),
            burst: Cell::default(),
        })
    }

    /// What an operation must come after.
    #[inline]
    pub fn dependencies(&self, accesses: &[Access]) -> Marks {
        let mut marks = self.followed;
        accesses
            .iter()
            .for_each(|access| marks.merge(&access.span.storage.conflicts(access.writes)));
        marks
    }

    /// The quick check: it asks no device, and looks only at lanes that have used the storages.
    #[inline]
    fn depends_only_on(&self, lane: usize, accesses: &[Access]) -> bool {
        self.followed.is_empty() && !self.engine.conflicts_beyond(&Marks::default(), lane, accesses)
    }

    /// Whether nothing unfinished has to come before `access`.
    #[inline]
    pub fn is_idle(&self, access: Access) -> Result<bool> {
        match self.depends_only_on(self.lane, &[access]) {
            true => self
                .engine
                .marked_lane(self.lane)
                .has_reached(access.span.storage.conflict_on(self.lane, access.writes)),
            false => self.engine.has_reached(self.dependencies(&[access])),
        }
    }

    /// Records an operation on `lane`, after whatever it depends on in the others.
    #[inline]
    pub fn record(
        &mut self,
        lane: usize,
        accesses: &[Access],
        scratch_bytes: u64,
        operation: impl FnOnce(&Hardware, &mut Batch),
    ) -> Result<()> {
        let (engine, mut operation) = (&*self.engine, Some(operation));
        while operation.is_some() {
            let (mut elsewhere, mut waits) = (Marks::default(), SmallVec::<[_; 2]>::new());
            if !self.depends_only_on(lane, accesses) {
                self.followed = engine.unreached(self.followed);
                elsewhere = engine.unreached(self.dependencies(accesses)).without(lane);
                // Submitted before anything waits for them, so that waits can form no cycle.
                engine.flush(elsewhere)?;
                waits.extend(
                    elsewhere.points().map(|(lane, number)| (&**engine.marked_lane(lane), number)),
                );
            }
            let number = engine.lane(lane)?.record(&waits, scratch_bytes, |hardware, batch| {
                // Noted before looking again, so that of two streams that race, at least one sees the other.
                accesses.iter().for_each(|&access| batch.note(access));
                if let Some(operation) =
                    operation.take_if(|_| !engine.conflicts_beyond(&elsewhere, lane, accesses))
                {
                    operation(hardware, batch);
                }
            })?;
            self.marks.0[lane] = self.marks.0[lane].max(number);
        }
        Ok(())
    }

    /// As [`Self::record`], for work on the stream's own lane that needs its memory where kernels can use it.
    #[inline]
    pub fn record_kernel(
        &mut self,
        accesses: &[Access],
        scratch_bytes: u64,
        operation: impl FnOnce(&Hardware, &mut Batch),
    ) -> Result<()> {
        accesses.iter().try_for_each(|access| self.engine.prepare_for_kernels(access.span))?;
        self.record(self.lane, accesses, scratch_bytes, operation)
    }

    /// The last operation that this stream recorded on `lane`.
    pub fn last_on(&self, lane: usize) -> Marks {
        let mut marks = Marks::default();
        marks.0[lane] = self.marks.0[lane];
        marks
    }
}

impl Engine {
    /// Whether a lane other than `lane` has unfinished work past `marks` that conflicts with an access.
    #[inline]
    fn conflicts_beyond(&self, marks: &Marks, lane: usize, accesses: &[Access]) -> bool {
        accesses.iter().any(|&Access { span, writes }| {
            let mut others = span.storage.lanes() & !(1 << lane);
            while others != 0 {
                let other = others.trailing_zeros() as usize;
                let number = span.storage.conflict_on(other, writes);
                if number > marks.0[other] && !self.marked_lane(other).is_complete(number) {
                    return true;
                }
                others &= others - 1;
            }
            false
        })
    }
}

impl Stream for EngineStream {
    unsafe fn issue(&mut self, command: &Command, patience: Patience) -> Result<Issue> {
        self.burst.get_mut().add(match command {
            Command::Write { dst, .. } => {
                Some((Arc::as_ptr(dst.buffer.resource()).addr(), dst.offset))
            }
            _ => None,
        });
        match command {
            Command::Launch(launch) => self.launch(launch).map(|()| Issue::Issued),
            Command::Replay(sequence) => self.replay(sequence).map(|()| Issue::Issued),
            Command::Migrate(_) | Command::Mark => Ok(Issue::Issued),
            Command::Write { dst, src } => self.write(dst, src, patience),
            Command::WriteLast { dst, bytes } => self.write_last(dst, bytes, patience),
            Command::Read { src, dst } => self.read(src, *dst, patience),
            Command::Copy { dst, src } => self.copy(dst, src).map(|()| Issue::Issued),
            Command::CopyImage(copy) => self.copy_image(copy).map(|()| Issue::Issued),
            Command::HandOver { object, outward } => {
                self.hand_over(object.resource(), *outward).map(|()| Issue::Issued)
            }
            Command::WriteRect { dst, src, host } => self.write_rect(dst, src, *host, patience),
            Command::ReadRect { src, dst, host } => self.read_rect(src, *dst, *host, patience),
            // The host places those rows.
            Command::CopyRect { dst, .. } | Command::FillRect { dst, .. }
                if patience == Patience::Immediate
                    && EngineBuffer::of(&dst.hull).leading_span(0, 0).is_mirrored() =>
            {
                Ok(Issue::WouldBlock)
            }
            Command::CopyRect { dst, src } => self.copy_rect(dst, src).map(|()| Issue::Issued),
            Command::FillRect { dst, pattern } => {
                self.fill_rect(dst, pattern).map(|()| Issue::Issued)
            }
            Command::Fill { dst, pattern } => self.fill(dst, pattern).map(|()| Issue::Issued),
        }
    }

    unsafe fn issue_timed(
        &mut self,
        command: &Command,
        patience: Patience,
        stamps: &[Stamp; 2],
    ) -> Result<Issue> {
        // SAFETY: the caller's promise.
        unsafe { self.issue_between(command, patience, stamps) }
    }

    fn can_slice(&self, launch: &Launch, patience: Patience) -> Option<bool> {
        self.is_sliceable(launch, patience)
    }

    fn set_paced(&mut self, is_paced: bool) {
        let lane = if is_paced && self.lane != TIMED_LANE {
            self.engine.compute_lanes() - 1
        } else {
            self.own_lane
        };
        // It works as well where it is, and a loss shows in its next command.
        if lane != self.lane && self.engine.lane(lane).is_ok() && self.follow(self.marks).is_ok() {
            self.lane = lane;
        }
    }

    fn marks(&self) -> Marks {
        self.burst.take();
        self.marks
    }

    fn native_handle(&self) -> u64 {
        self.engine.marked_lane(self.lane).native_handle()
    }

    fn follow(&mut self, marks: Marks) -> Result<()> {
        // On this stream's own lane, the start of a batch is the barrier.
        self.engine.flush(marks)?;
        self.followed = self.engine.unreached(self.followed);
        self.followed.merge(&marks);
        self.marks.merge(&marks);
        Ok(())
    }
}

impl Drop for EngineStream {
    fn drop(&mut self) {
        self.engine.lane_users.lock()[self.own_lane] -= 1;
    }
}
