//! Decides which queue's work goes to the device next.
//!
//! A device cannot be asked to give work back, so a paced queue's commands stay on the host, and go in parcels whose
//! time is known from earlier ones, each just before the device runs dry. While all queues are equal none is paced;
//! nor are those of the highest priority, which only say when they are busy.

mod board;
mod dispatcher;
mod ledger;
mod pace;
mod rivals;

pub(crate) use pace::{Pace, Parcel, Piece};
pub use rivals::{Arbiter, LEASE, Standing};

use crate::command::{Command, Launch};
use crate::executor::{Executor, Marks, Waker};
use crate::sync::{self, thread::JoinHandle};
use crate::sync::{Condvar, Mutex, MutexGuard};
use crate::{DeviceKind, Result, clock, ensure};
use board::Board;
use ledger::{Claim, Ledger, Terms};
use pace::Tempo;
use rivals::Rivals;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, AtomicI64, Ordering::Relaxed};
use std::time::{Duration, Instant};

pub const MAX_SHARE: u32 = 10_000;

/// Higher priorities go first. Within a priority the earliest deadline does, and the rest divide the device's time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Schedule {
    pub priority: i32,
    /// Its weight in that division. Zero asks for none, and counts as 100 beside a queue that does ask.
    pub share: u32,
    /// From now. It holds until it is set again, even once it has passed.
    pub deadline: Option<Duration>,
}

impl Schedule {
    fn terms(&self) -> Result<Terms> {
        ensure!(
            self.share <= MAX_SHARE,
            Limit,
            "a share of {} is over the limit of {MAX_SHARE}",
            self.share
        );
        let due = |after: Duration| {
            u64::try_from(after.as_nanos()).unwrap_or(u64::MAX).saturating_add(clock::now())
        };
        Ok(Terms {
            priority: self.priority,
            share: self.share,
            deadline: self.deadline.map_or(u64::MAX, due),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mode {
    Free,
    Leading,
    Paced,
}

struct State {
    ledger: Ledger,
    board: Option<Board>,
    rivals: Option<Rivals>,
    dispatcher: Option<JoinHandle<()>>,
    is_stopping: bool,
}

impl State {
    /// Shows this process's claim to the others, and learns theirs.
    fn exchange(&mut self, now: u64) {
        let claim = self.ledger.is_joint.then(|| self.ledger.claim(now)).flatten();
        let local = self.board.as_mut().and_then(|board| board.exchange(claim, now));
        let remote = self.rivals.as_mut().and_then(|rivals| {
            rivals.show(Standing { claim, ..self.ledger.standing() }, now);
            rivals.heard.claim
        });
        self.ledger.rivals = rivals::either(local, remote, Claim::with);
    }
}

pub(crate) struct Scheduler {
    state: Mutex<State>,
    /// Wakes the dispatcher.
    changed: Condvar,
    /// [`Ledger::lowest_unpaced`], for reading without the lock.
    lowest_unpaced: AtomicI64,
    tempo: Tempo,
    executor: Arc<dyn Executor>,
}

impl Scheduler {
    pub fn new(executor: Arc<dyn Executor>) -> Arc<Self> {
        let tempo = Tempo::new(
            executor.info().kind == DeviceKind::Cpu,
            executor.info().limits.compute_units,
        );
        let state = State {
            ledger: Ledger::new(tempo),
            board: None,
            rivals: None,
            dispatcher: None,
            is_stopping: false,
        };
        Arc::new(Self {
            state: Mutex::new(state),
            changed: Condvar::new(),
            lowest_unpaced: ledger::ALL_FREE.into(),
            tempo,
            executor,
        })
    }

    /// After a change of the queues, the rivals, or their terms. If it fails, the change has not taken effect.
    fn adjust(self: &Arc<Self>, state: &mut State) -> Result<()> {
        let contests = |rivals: &Rivals| state.ledger.standing().contests(rivals.heard);
        state.ledger.is_joint =
            state.board.is_some() || state.rivals.as_ref().is_some_and(contests);
        if state.rivals.is_some() {
            state.exchange(clock::now());
        }
        let lowest_unpaced = state.ledger.lowest_unpaced();
        if lowest_unpaced != ledger::ALL_FREE && state.dispatcher.is_none() {
            let scheduler = self.clone();
            state.dispatcher = Some(sync::spawn("gp-scheduler", move || scheduler.dispatch())?);
        }
        if self.lowest_unpaced.swap(lowest_unpaced, Relaxed) != lowest_unpaced {
            self.changed.notify_all();
        }
        Ok(())
    }

    pub fn seat(self: &Arc<Self>, schedule: &Schedule) -> Result<Arc<Seat>> {
        let seat = Seat {
            number: self.state.lock().ledger.next_number(),
            priority: 0.into(),
            scheduler: self.clone(),
        };
        seat.set(schedule).map(|()| seat.into())
    }

    /// `device` tells the hardware from any other, in every process.
    pub fn join(self: &Arc<Self>, name: &str, device: &[u8]) -> Result<()> {
        let (board, mut state) = (Board::open(name, device)?, self.state.lock());
        let before = state.board.replace(board);
        self.adjust(&mut state).inspect_err(|_| {
            state.board = before;
            _ = self.adjust(&mut state);
        })
    }

    /// Schedules its queues with those of the device's other clients, if it is a server's.
    pub fn attend(self: &Arc<Self>) {
        let Some(arbiter) = self.executor.arbiter() else { return };
        self.state.lock().rivals = Some(Rivals::new(arbiter.clone()));
        let scheduler = Arc::downgrade(self);
        arbiter.listen(Arc::new(move |others| {
            scheduler.upgrade().inspect(|scheduler| scheduler.hear(others));
        }));
    }

    fn hear(self: &Arc<Self>, others: Standing) {
        let mut state = self.state.lock();
        let Some(rivals) = &mut state.rivals else { return };
        rivals.heard = others;
        // With no thread to pace them, its queues stay free.
        _ = self.adjust(&mut state);
        self.publish(state, clock::now());
    }

    pub fn stop(&self) {
        let mut state = self.state.lock();
        (state.is_stopping, state.board, state.rivals) = (true, None, None);
        let dispatcher = state.dispatcher.take();
        drop(state);
        self.changed.notify_all();
        dispatcher.into_iter().for_each(sync::join);
    }

    /// Lets go of the state after a change that others have to hear of.
    fn publish(&self, mut state: MutexGuard<State>, now: u64) {
        state.exchange(now);
        let is_needed = state.ledger.needs_watching(now);
        drop(state);
        if is_needed {
            self.changed.notify_all();
        }
    }
}

/// A queue's place in its device's scheduler.
pub(crate) struct Seat {
    number: u64,
    priority: AtomicI32,
    scheduler: Arc<Scheduler>,
}

impl Seat {
    #[inline]
    pub fn mode(&self) -> Mode {
        match self.scheduler.lowest_unpaced.load(Relaxed) {
            ledger::ALL_FREE => Mode::Free,
            lowest if i64::from(self.priority.load(Relaxed)) >= lowest => Mode::Leading,
            _ => Mode::Paced,
        }
    }

    pub fn set(&self, schedule: &Schedule) -> Result<()> {
        let (terms, mut state) = (schedule.terms()?, self.scheduler.state.lock());
        let before = state.ledger.set_terms(self.number, Some(terms));
        self.scheduler
            .adjust(&mut state)
            .inspect_err(|_| _ = state.ledger.set_terms(self.number, before))?;
        self.priority.store(terms.priority, Relaxed);
        Ok(())
    }

    /// For a leading queue: it is busy until `marks`.
    pub fn lead(&self, marks: Marks) {
        self.scheduler.state.lock().ledger.lead(self.number, marks, clock::now());
    }

    /// An empty parcel, if one may be issued now. If not, what `waker` supplies is called when it may.
    pub fn request(&self, waker: impl FnOnce() -> Option<Waker>) -> Option<Parcel> {
        let (mut state, now) = (self.scheduler.state.lock(), clock::now());
        state.exchange(now);
        let parcel = state.ledger.request(self.number, now, waker);
        self.scheduler.publish(state, now);
        parcel
    }

    /// The parcel has been issued, and is complete at `marks`.
    pub fn report(&self, parcel: Parcel, marks: Marks) {
        // Submits it. A loss shows in the queue's next command.
        _ = self.scheduler.executor.wait(marks, Some(Instant::now()));
        let (mut state, now) = (self.scheduler.state.lock(), clock::now());
        state.ledger.report(self.number, parcel, marks, now);
        self.scheduler.publish(state, now);
    }

    pub fn whole(&self, command: &Command) -> Piece {
        self.scheduler.tempo.whole(command)
    }

    /// Whether the command, all of which is `piece`, is a launch that would be better sliced.
    pub fn is_too_long(&self, command: &Command, piece: &Piece) -> bool {
        self.scheduler.tempo.is_too_long(command, piece)
    }

    /// Narrows the launch to its next slice.
    pub fn slice(&self, launch: &mut Launch, groups_done: u128) -> Piece {
        self.scheduler.tempo.slice(launch, groups_done)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        if !crate::fork::is_child() {
            let mut state = self.scheduler.state.lock();
            state.ledger.set_terms(self.number, None);
            _ = self.scheduler.adjust(&mut state);
        }
    }
}
