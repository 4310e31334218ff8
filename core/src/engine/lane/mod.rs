//! A hardware queue and its timeline: gathers operations into batches, and submits them.

mod completion;

use super::batch::Batch;
use super::habit::Habit;
use super::storage::Storage;
use super::timing::ClockOffset;
use super::worker::Worker;
use super::{Hardware, TIMED_LANE};
use crate::executor::{Marks, TIMELINES};
use crate::hal::{self, QueueRole};
use crate::threads::lock_soon;
use crate::{Result, clock};
use parking_lot::{Condvar, Mutex, MutexGuard};
use smallvec::SmallVec;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::*};
use std::time::Duration;

/// A producer waits while this many batches are unfinished, which bounds memory.
const MAX_BATCHES: u64 = 8;
/// How often a producer that waits for the worker looks whether it is still there.
const HANDOVER: Duration = Duration::from_millis(10);

#[derive(Default)]
struct Open {
    batch: Option<Box<Batch>>,
    /// How far this lane's batches have waited on the others, and the lanes that they are.
    awaited: Marks,
    peers: [Option<Arc<dyn hal::Queue>>; TIMELINES],
}

#[derive(Default)]
struct Spares {
    begun: Option<Box<Batch>>,
    #[expect(clippy::vec_box, reason = "batches are large, and pass between lists")]
    complete: Vec<Box<Batch>>,
}

/// Keeps what one thread writes often off the cache line of what another polls.
#[derive(Default)]
#[repr(align(128))]
struct OwnLine<T>(T);

#[derive(Default)]
struct Progress {
    /// The newest batch that has been opened, has gone to the driver, and has been retired.
    opened: AtomicU64,
    submitted: AtomicU64,
    completed: AtomicU64,
    /// There is an open batch, for the worker to submit.
    gathering: AtomicBool,
    /// It is held back for the flush that its producer's habit promises.
    held: AtomicBool,
    /// How many batches have deliveries so large that only a waiter or the worker makes them. Staging bounds these.
    bulky: AtomicU64,
    /// The newest batch that fills lent memory when it is retired.
    delivering: AtomicU64,
}

pub(super) struct Lane {
    queue: Arc<dyn hal::Queue>,
    index: usize,
    open: OwnLine<Mutex<Open>>,
    progress: OwnLine<Progress>,
    /// How many operations have joined a batch that was open already.
    joined: OwnLine<AtomicU64>,
    /// The open batch has been taken for submission.
    taken: Condvar,
    submission_turn: Mutex<()>,
    retirement_turn: Mutex<ClockOffset>,
    in_flight: Mutex<VecDeque<Box<Batch>>>,
    spares: Mutex<Spares>,
    /// Released buffers, each with the last batch that uses it.
    orphans: Mutex<Vec<(u64, Arc<Storage>)>>,
    waiters: OwnLine<AtomicU64>,
    /// Only one waiter at a time asks the driver, whose locks submissions need too.
    polling: OwnLine<Mutex<()>>,
    pub habit: Habit,
    pub worker: Worker,
    pub hardware: Arc<Hardware>,
}

impl Lane {
    pub fn start(hardware: Arc<Hardware>, index: usize, role: QueueRole) -> Result<Arc<Self>> {
        let queue =
            hardware.device.create_queue(role).map_err(|error| hardware.report(error))?.into();
        let lane = Arc::new(Self {
            queue,
            index,
            open: OwnLine::default(),
            progress: OwnLine::default(),
            joined: OwnLine::default(),
            taken: Condvar::new(),
            submission_turn: Mutex::default(),
            retirement_turn: Mutex::default(),
            in_flight: Mutex::default(),
            spares: Mutex::default(),
            orphans: Mutex::default(),
            waiters: OwnLine::default(),
            polling: OwnLine::default(),
            habit: Habit::default(),
            worker: Worker::default(),
            hardware,
        });
        // So that the first command pays for neither its own batch nor the next.
        let begin = || lane.begin_batch().map_err(|error| lane.hardware.report(error));
        let spares = Spares { begun: Some(begin()?), complete: vec![begin()?] };
        *lane.spares.lock() = spares;
        Worker::spawn(&lane)?;
        Ok(lane)
    }

    pub fn native_handle(&self) -> u64 {
        self.queue.native_handle()
    }

    pub fn stop(&self) {
        self.worker.stop();
        self.queue.drain();
    }

    #[inline]
    pub fn newest(&self) -> u64 {
        self.progress.0.opened.load(Acquire)
    }

    #[inline]
    pub fn submitted(&self) -> u64 {
        self.progress.0.submitted.load(SeqCst)
    }

    #[inline]
    pub fn completed(&self) -> u64 {
        self.progress.0.completed.load(Acquire)
    }

    #[inline]
    pub fn is_complete(&self, number: u64) -> bool {
        self.completed() >= number
    }

    #[inline]
    pub fn joined(&self) -> u64 {
        self.joined.0.load(Relaxed)
    }

    #[inline]
    fn operations(&self) -> u64 {
        self.newest() + self.joined()
    }

    pub fn is_gathering(&self) -> bool {
        self.progress.0.gathering.load(SeqCst)
    }

    pub fn is_holding(&self) -> bool {
        self.progress.0.held.load(SeqCst)
    }

    pub fn last_delivering(&self) -> u64 {
        self.progress.0.delivering.load(Acquire)
    }

    /// Whether finished batches are waiting, or soon will be, for a thread to copy much memory.
    pub fn has_bulky_deliveries(&self) -> bool {
        self.progress.0.bulky.load(SeqCst) > 0
    }

    /// Has `operation` record into a batch with `scratch_bytes` to spare, which starts after `waits`, all of
    /// them submitted. Returns the batch's number.
    #[inline]
    pub fn record(
        &self,
        waits: &[(&Lane, u64)],
        scratch_bytes: u64,
        operation: impl FnOnce(&Hardware, &mut Batch),
    ) -> Result<u64> {
        let mut open = lock_soon(&self.open.0);
        let is_new = loop {
            let must_wait = waits.iter().any(|&(lane, number)| number > open.awaited.0[lane.index]);
            match &open.batch {
                Some(batch) if batch.is_full() && self.worker.is_alert() => {
                    // Handing the driver from thread to thread would leave it idle in between.
                    self.taken.wait_for(&mut open, HANDOVER);
                    self.hardware.check_health()?;
                    continue;
                }
                Some(batch) if batch.has_room(scratch_bytes) && !batch.is_full() && !must_wait => {
                    break false;
                }
                Some(_) => self.submit(open)?,
                None if self.newest() - self.completed()
                    < MAX_BATCHES + self.progress.0.bulky.load(SeqCst) =>
                {
                    self.open_batch(&mut open, waits)?;
                    break true;
                }
                None => {
                    let oldest = self.newest().min(self.completed() + 1);
                    drop(open);
                    self.wait(oldest, None)?;
                }
            }
            open = lock_soon(&self.open.0);
        };
        let batch = open.batch.as_mut().expect("just found or opened");
        let reserved =
            if scratch_bytes > 0 { batch.ensure_scratch(&self.hardware) } else { Ok(()) };
        let was_bulky = batch.is_bulky();
        let recorded = reserved.map(|()| operation(&self.hardware, batch));
        let number = batch.number;
        if batch.delivers() {
            self.progress.0.delivering.store(number, Release);
        }
        if batch.is_bulky() && !was_bulky {
            self.progress.0.bulky.fetch_add(1, SeqCst);
        }
        let is_held = is_new && self.may_hold() && !batch.is_large();
        // An idle device starts at once. A busy one, or a stream of work, is the worker's to feed.
        if self.index == TIMED_LANE {
            // Its streams submit each command, with its stamps.
        } else if is_held {
            self.progress.0.held.store(true, SeqCst);
            self.progress.0.gathering.store(true, SeqCst);
            // Either the worker sees the batch before it rests, or this sees that it rests.
            if !self.worker.is_watchful() {
                self.worker.alert();
            }
        } else if !self.worker.is_alert()
            && !batch.is_heavy
            && (batch.is_full() || is_new && self.has_reached(number - 1)?)
        {
            self.submit(open)?;
        } else if is_new {
            self.progress.0.gathering.store(true, SeqCst);
            drop(open);
            self.worker.alert();
        } else {
            self.joined.0.store(self.joined() + 1, Relaxed);
            if batch.is_large() && !self.worker.is_alert() {
                self.worker.alert();
            }
        }
        recorded.map(|()| number)
    }

    /// Whether a batch that has just been opened can be left for its producer to flush.
    #[inline]
    fn may_hold(&self) -> bool {
        let now = clock::now();
        self.habit.note_opening(self.operations(), now);
        self.habit.expects_flush(now) && self.worker.is_watchful()
    }

    fn open_batch(&self, open: &mut Open, waits: &[(&Lane, u64)]) -> Result<()> {
        let begun = self.spares.lock().begun.take();
        let mut batch = begun
            .map_or_else(|| self.begin_batch(), Ok)
            .map_err(|error| self.hardware.report(error))?;
        batch.number = self.newest() + 1;
        for &(lane, number) in waits {
            batch.waits.0[lane.index] = number;
            open.peers[lane.index].get_or_insert_with(|| lane.queue.clone());
        }
        open.awaited.merge(&batch.waits);
        self.progress.0.opened.store(batch.number, Release);
        open.batch = Some(batch);
        Ok(())
    }

    fn begin_batch(&self) -> Result<Box<Batch>> {
        let complete = self.spares.lock().complete.pop();
        let mut batch = complete
            .map_or_else(|| self.queue.create_batch().map(|raw| Batch::new(raw, self.index)), Ok)?;
        // SAFETY: the batch is new or complete.
        unsafe { batch.raw.begin()? };
        Ok(batch)
    }

    /// Submits the open batch, if there is one. The next can be recorded meanwhile.
    fn submit(&self, mut open: MutexGuard<Open>) -> Result<()> {
        let turn = lock_soon(&self.submission_turn);
        let Some(mut batch) = open.batch.take() else { return self.hardware.check_health() };
        self.progress.0.gathering.store(false, SeqCst);
        self.progress.0.held.store(false, Relaxed);
        let peer = |(lane, number): (usize, u64)| Some((open.peers[lane].clone()?, number));
        let peers: SmallVec<[_; 2]> = batch.waits.points().filter_map(peer).collect();
        drop(open);
        self.taken.notify_all();

        let number = batch.number;
        self.hardware.check_health()?;
        let submitted = (|| {
            peers.iter().try_for_each(|(queue, number)| batch.raw.wait_for(&**queue, *number))?;
            batch.seal(&self.hardware, !self.is_complete(number - 1))?;
            // SAFETY: the batch is this queue's, and the turn keeps submissions in order.
            unsafe { self.queue.submit(&mut *batch.raw, number) }
        })();
        self.in_flight.lock().push_back(batch);
        // Its commands were accepted, so there is no call left to fail.
        submitted.map_err(|error| self.hardware.lose(error))?;
        self.progress.0.submitted.store(number, SeqCst);
        self.worker.note_submission(self.has_bulky_deliveries());

        // The device is busy now, so this is free. A failure is left for the call that needs the batch.
        if self.spares.lock().begun.is_none()
            && let Ok(next) = self.begin_batch()
        {
            self.spares.lock().begun = Some(next);
        }
        drop(turn);
        Ok(())
    }

    /// As [`Self::submit`]. It never sleeps on the lock, which would make the producer pay to wake it.
    pub fn submit_when_free(&self) -> Result<()> {
        for attempt in 0_u64.. {
            match self.open.0.try_lock() {
                Some(open) => return self.submit(open),
                None if attempt < 1000 => std::hint::spin_loop(),
                None => std::thread::yield_now(),
            }
        }
        Ok(())
    }

    /// Returns once batch `number` has been submitted.
    #[inline]
    pub fn flush(&self, number: u64) -> Result<()> {
        if number == self.newest() {
            self.habit.note_flush(|| self.operations(), clock::now);
        }
        if self.submitted() >= number {
            return Ok(());
        }
        let open = lock_soon(&self.open.0);
        if open.batch.as_ref().is_some_and(|batch| batch.number == number) {
            return self.submit(open);
        }
        drop(open);
        // Another thread is in the driver with it, for a few microseconds.
        while self.submitted() < number {
            self.hardware.check_health()?;
            std::thread::yield_now();
        }
        Ok(())
    }
}
