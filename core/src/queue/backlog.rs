//! Holds a queue's commands while they cannot go to its stream, and releases them in order.
//!
//! With nothing held, the calling thread issues a command itself. Otherwise a runner thread works through the backlog
//! whenever the queue can move, or the scheduler's thread does when it is the scheduler that lets it.

use super::held::{Held, Note, Progress, Purpose, Queued};
use super::runners::Runner;
use super::turn::Turn;
use crate::command::Command;
use crate::event::Completion;
use crate::executor::{Issue, Patience, Waker};
use crate::sync::{Condvar, Mutex, MutexGuard, thread_local};
use crate::{Device, Result, clock};
use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::Arc;

/// A producer waits while a moving backlog is this long.
const MAX_MOVING_BACKLOG: usize = 4096;
/// A larger write waits for a moving backlog instead of being copied into it. One that the scheduler holds up
/// may take much longer.
const MAX_CAPTURED_BYTES: usize = 4 << 10;
const MAX_CAPTURED_BYTES_WHILE_PACED: usize = 64 << 10;

/// After this many items a runner serves the other queues first.
const MAX_RELEASED: usize = MAX_MOVING_BACKLOG / 4;

thread_local! {
    /// Whether this is one of the threads that release backlogs.
    static IS_RELEASING: Cell<bool> = const { Cell::new(false) };
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Manner {
    Plain,
    Timed,
    /// The library's own: one thread uses it, and issues every command itself.
    Direct,
}

struct State {
    /// Absent while a thread works outside the lock.
    turn: Option<Turn>,
    /// The turn has gone for good.
    is_closed: bool,
    held: VecDeque<Held>,
    suspended: bool,
    /// The first held item waits for something that will wake the queue.
    gated: bool,
}

pub(super) struct Backlog {
    state: Mutex<State>,
    /// The turn came back, or the backlog has room again.
    moved: Condvar,
    manner: Manner,
}

impl State {
    /// The turn, if nothing is ahead of a new item.
    #[inline]
    fn clear_turn(&mut self) -> Option<&mut Turn> {
        self.turn.as_mut().filter(|_| self.held.is_empty())
    }

    fn can_release(&self) -> bool {
        let is_work = |item: &Held| matches!(item, Held::Command(_) | Held::Step(_));
        !self.gated && self.held.front().is_some_and(|item| !(self.suspended && is_work(item)))
    }

    /// Whether it gets on with no help from the program.
    #[inline]
    fn is_moving(&self) -> bool {
        self.turn.is_none()
            || self.gated && !self.suspended && !matches!(self.held.front(), Some(Held::Wait(_)))
    }
}

impl Backlog {
    pub fn new(turn: Turn, manner: Manner) -> Arc<Self> {
        let (is_closed, held, suspended, gated) = Default::default();
        let state = Mutex::new(State { turn: Some(turn), is_closed, held, suspended, gated });
        Arc::new(Self { state, moved: Condvar::new(), manner })
    }

    #[inline]
    fn time(&self) -> u64 {
        if self.manner == Manner::Timed { clock::now() } else { 0 }
    }

    /// With `MayBlock`, a slow command runs on this thread where it can; otherwise on a runner.
    #[inline]
    pub fn submit(
        self: &Arc<Self>,
        device: &Device,
        command: &Command,
        patience: Patience,
    ) -> Result<()> {
        self.admit(&mut self.state.lock(), device, command, patience)
    }

    /// Returns when the command, and all before it, is complete or has failed.
    pub fn submit_and_wait(self: &Arc<Self>, device: &Device, command: &Command) -> Result<()> {
        let mut state = self.state.lock();
        let admitted = self.admit(&mut state, device, command, Patience::MayBlock);
        // Under the same lock, or another thread's finish could come between and take the command's failure.
        admitted.and(self.finish_locked(state, Purpose::Watch))
    }

    #[inline]
    fn await_room(&self, state: &mut MutexGuard<State>, payload_size: impl Fn() -> usize) {
        let most = |state: &State| {
            if state.turn.is_none() { MAX_CAPTURED_BYTES } else { MAX_CAPTURED_BYTES_WHILE_PACED }
        };
        while state.is_moving()
            && (state.held.len() >= MAX_MOVING_BACKLOG || payload_size() > most(state))
        {
            self.moved.wait(state);
        }
    }

    #[inline]
    fn admit(
        self: &Arc<Self>,
        state: &mut MutexGuard<State>,
        device: &Device,
        command: &Command,
        patience: Patience,
    ) -> Result<()> {
        let (time, mut runner) = (self.time(), Runner::Quick);
        self.await_room(state, || command.payload_size());
        if !state.suspended
            && let Some(turn) = state.clear_turn()
            && turn.admits(command)?
        {
            let issued = turn.issue(command, Patience::Immediate, time);
            if !matches!(issued, Ok(Issue::WouldBlock)) {
                turn.close_parcel();
                return issued.map(drop);
            } else if self.manner == Manner::Direct {
                return turn.issue(command, Patience::MayBlock, time).map(drop);
            }
            // Other threads' markers are held while this one has the turn, and holding them must not fail.
            device.runners().start()?;
            runner = Runner::Patient;
            if patience == Patience::MayBlock
                && let Some(mut turn) = state.turn.take()
            {
                let result =
                    MutexGuard::unlocked(state, || turn.issue_guarded(command, patience, time));
                self.hand_back(state, turn, Runner::Quick);
                return result.map(drop);
            }
        }
        self.hold(device, state, [Queued::hold(command.to_owned()?, time)], runner)
    }

    /// Queues items that together are one command to the caller.
    pub fn perform(self: &Arc<Self>, device: &Device, items: Vec<Held>) -> Result<()> {
        let (time, mut state) = (self.time(), self.state.lock());
        self.await_room(&mut state, || 0);
        state.clear_turn().map_or(Ok(()), |turn| turn.check_not_failed())?;
        let mark = || (self.manner == Manner::Timed).then(|| Queued::hold(Command::Mark, time));
        self.hold(device, &mut state, mark().into_iter().chain(items).chain(mark()), Runner::Quick)
    }

    pub fn wait_for(self: &Arc<Self>, device: &Device, event: &Arc<Completion>) -> Result<()> {
        let mut state = self.state.lock();
        if state.clear_turn().is_some_and(|turn| turn.pass(event, || None)) {
            return Ok(());
        }
        self.hold(device, &mut state, [Held::Wait(event.clone())], Runner::Quick)
    }

    pub fn note(self: &Arc<Self>, device: &Device, note: Note) -> Result<()> {
        let mut state = self.state.lock();
        let Some(turn) = state.clear_turn() else {
            return self.hold(device, &mut state, [Held::Note(note)], Runner::Quick);
        };
        turn.note(note);
        Ok(())
    }

    /// An event for all that is queued so far.
    pub fn mark(self: &Arc<Self>, purpose: Purpose) -> Arc<Completion> {
        self.mark_locked(&mut self.state.lock(), purpose)
    }

    fn mark_locked(self: &Arc<Self>, state: &mut State, purpose: Purpose) -> Arc<Completion> {
        if let Some(turn) = state.clear_turn() {
            return Completion::of(turn.mark(purpose));
        }
        let event = Completion::open();
        state.held.push_back(Held::Marker(event.clone(), purpose));
        self.start_runner(state, Runner::Quick);
        event
    }

    /// Waits for all that is queued so far, and takes the queue's failure.
    pub fn finish(self: &Arc<Self>) -> Result<()> {
        self.finish_locked(self.state.lock(), Purpose::Finish)
    }

    fn finish_locked(
        self: &Arc<Self>,
        mut state: MutexGuard<State>,
        purpose: Purpose,
    ) -> Result<()> {
        let resolved = state
            .clear_turn()
            .map(|turn| turn.mark(purpose))
            .ok_or_else(|| self.mark_locked(&mut state, purpose));
        drop(state);
        resolved
            .map_or_else(|event| event.wait(None), |resolution| resolution.wait(None))
            .unwrap_or(Ok(()))
    }

    pub fn set_suspended(self: &Arc<Self>, suspended: bool) {
        let mut state = self.state.lock();
        state.suspended = suspended;
        self.start_runner(&mut state, Runner::Quick);
        self.moved.notify_all();
    }

    /// For when the queue is dropped: what it holds still runs. Returns whether nothing is left.
    pub fn close(self: &Arc<Self>) -> bool {
        self.set_suspended(false);
        self.settle(false)
    }

    /// Waits for the thread that is at work on a closed queue, and if it is `patient`, for the device and the scheduler
    /// too. The stream goes on this thread if it can, so that a device does not close on a runner while the process exits.
    pub fn settle(&self, patient: bool) -> bool {
        let mut state = self.state.lock();
        // A host function that is dropped unrun may own its queue.
        while !state.is_closed
            && (state.turn.is_none() || patient && state.is_moving())
            && !IS_RELEASING.with(Cell::get)
        {
            self.moved.wait(&mut state);
        }
        let is_empty = state.held.is_empty();
        let turn = state.turn.take_if(|_| is_empty);
        state.is_closed |= turn.is_some();
        let is_closed = state.is_closed;
        drop((state, turn));
        is_closed
    }

    fn hold(
        self: &Arc<Self>,
        device: &Device,
        state: &mut State,
        items: impl IntoIterator<Item = Held>,
        runner: Runner,
    ) -> Result<()> {
        device.runners().start()?;
        // With room for the markers of the waits that follow, which cannot fail.
        state.held.try_reserve(8)?;
        state.held.extend(items);
        self.start_runner(state, runner);
        Ok(())
    }

    fn hand_back(self: &Arc<Self>, state: &mut MutexGuard<State>, mut turn: Turn, next: Runner) {
        turn.close_parcel();
        state.turn = Some(turn);
        self.start_runner(state, next);
        self.moved.notify_all();
    }

    fn start_runner(self: &Arc<Self>, state: &mut State, runner: Runner) {
        let can_release = state.can_release();
        let Some(turn) = state.turn.take_if(|_| can_release) else { return };
        let (device, backlog) = (turn.device.clone(), self.clone());
        device.runners().spawn(runner, move || backlog.release(backlog.state.lock(), turn, runner));
    }

    /// Opens the gate. The scheduler's thread goes on to release what it can itself.
    fn waker(self: &Arc<Self>, runner: Runner) -> Waker {
        let backlog = self.clone();
        Box::new(move || {
            let mut state = backlog.state.lock();
            state.gated = false;
            match state.turn.take_if(|_| runner == Runner::Scheduler) {
                Some(turn) => backlog.release(state, turn, runner),
                None => {
                    backlog.start_runner(&mut state, Runner::Quick);
                    backlog.moved.notify_all();
                }
            }
        })
    }

    fn release(self: &Arc<Self>, mut state: MutexGuard<State>, mut turn: Turn, runner: Runner) {
        IS_RELEASING.with(|it| it.set(true));
        let (mut next, mut left) =
            (Runner::Quick, if runner == Runner::Patient { 1 } else { MAX_RELEASED });
        while left > 0
            && state.can_release()
            && let Some(item) = state.held.pop_front()
        {
            left -= 1;
            // Set first, since the queue may be woken before the lock is taken again.
            state.gated = true;
            let progress = MutexGuard::unlocked(&mut state, || {
                turn.run(item, runner, |runner| self.waker(runner))
            });
            state.gated &= matches!(progress, Progress::Gated(_));
            match progress {
                // What follows a transfer is often its event, which is not to wait for another thread.
                Progress::Done => {
                    left += usize::from(
                        left == 0 && matches!(state.held.front(), Some(Held::Marker(..))),
                    )
                }
                Progress::Next(items) => {
                    items.into_iter().rev().for_each(|item| state.held.push_front(item))
                }
                Progress::Gated(item) => state.held.push_front(item),
                Progress::Needs(runner, item) => {
                    state.held.push_front(item);
                    (next, left) = (runner, 0);
                }
            }
        }
        self.hand_back(&mut state, turn, next);
    }
}
