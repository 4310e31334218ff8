//! Holds a queue's commands while they cannot go to its stream, and releases them in order.
//!
//! With nothing held, the calling thread issues a command itself. Otherwise a runner thread works through the backlog
//! whenever the queue can move, or the scheduler's thread does when it is the scheduler that lets it.

use super::turn::{Held, Progress, Purpose, Queued, Turn};
use crate::command::Command;
use crate::event::Completion;
use crate::executor::{Issue, Patience, Waker};
use crate::sync::thread::{self, ThreadId};
use crate::sync::{Condvar, Mutex, MutexGuard};
use crate::{Device, Result, clock};
use std::collections::VecDeque;
use std::sync::Arc;

/// A producer waits while a moving backlog is this long.
const MAX_MOVING_BACKLOG: usize = 4096;
/// A larger write waits for a moving backlog instead of being copied into it. One that the scheduler holds up
/// may take much longer.
const MAX_CAPTURED_BYTES: usize = 4 << 10;
const MAX_CAPTURED_BYTES_WHILE_PACED: usize = 64 << 10;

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
    /// The thread that is releasing what is held.
    releaser: Option<ThreadId>,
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
        let (releaser, held, suspended, gated) = Default::default();
        let state = Mutex::new(State { turn: Some(turn), releaser, held, suspended, gated });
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
        let time = self.time();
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
            device.runners()?;
            if patience == Patience::MayBlock
                && let Some(mut turn) = state.turn.take()
            {
                let result =
                    MutexGuard::unlocked(state, || turn.issue_guarded(command, patience, time));
                self.hand_back(state, turn);
                return result.map(drop);
            }
        }
        self.hold(device, state, [Queued::hold(command.to_owned()?, time)])
    }

    /// Queues items that together are one command to the caller.
    pub fn perform(self: &Arc<Self>, device: &Device, items: Vec<Held>) -> Result<()> {
        let (time, mut state) = (self.time(), self.state.lock());
        self.await_room(&mut state, || 0);
        state.clear_turn().map_or(Ok(()), |turn| turn.check_not_failed())?;
        let mark = || (self.manner == Manner::Timed).then(|| Queued::hold(Command::Mark, time));
        self.hold(device, &mut state, mark().into_iter().chain(items).chain(mark()))
    }

    pub fn wait_for(self: &Arc<Self>, device: &Device, event: &Arc<Completion>) -> Result<()> {
        let mut state = self.state.lock();
        if state.clear_turn().is_some_and(|turn| turn.pass(event, || None)) {
            return Ok(());
        }
        self.hold(device, &mut state, [Held::Wait(event.clone())])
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
        self.start_runner(state);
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
        self.start_runner(&mut state);
        self.moved.notify_all();
    }

    /// For when the queue is dropped: what it holds still runs. The stream goes on this thread if it can,
    /// so that a device does not close on a runner while the process exits.
    pub fn close(self: &Arc<Self>) {
        self.set_suspended(false);
        let mut state = self.state.lock();
        // A host function that is dropped unrun may own its queue.
        while state.is_moving() && state.releaser != Some(thread::current().id()) {
            self.moved.wait(&mut state);
        }
        let turn = state.held.is_empty().then(|| state.turn.take());
        drop((state, turn));
    }

    fn hold(
        self: &Arc<Self>,
        device: &Device,
        state: &mut State,
        items: impl IntoIterator<Item = Held>,
    ) -> Result<()> {
        device.runners()?;
        state.held.extend(items);
        self.start_runner(state);
        Ok(())
    }

    fn hand_back(self: &Arc<Self>, state: &mut MutexGuard<State>, mut turn: Turn) {
        turn.close_parcel();
        (state.turn, state.releaser) = (Some(turn), None);
        self.start_runner(state);
        self.moved.notify_all();
    }

    fn start_runner(self: &Arc<Self>, state: &mut State) {
        let can_release = state.can_release();
        let Some(turn) = state.turn.take_if(|_| can_release) else { return };
        let (device, backlog) = (turn.device.clone(), self.clone());
        let runners = device.runners().expect("the runners start before anything is held");
        runners.spawn(move || backlog.release(backlog.state.lock(), turn, Patience::MayBlock));
    }

    /// Opens the gate. With `Immediate`, the waking thread releases what it can without blocking.
    fn waker(self: &Arc<Self>, patience: Patience) -> Waker {
        let backlog = self.clone();
        Box::new(move || {
            let mut state = backlog.state.lock();
            state.gated = false;
            match state.turn.take_if(|_| patience == Patience::Immediate) {
                Some(turn) => backlog.release(state, turn, patience),
                None => {
                    backlog.start_runner(&mut state);
                    backlog.moved.notify_all();
                }
            }
        })
    }

    fn release(self: &Arc<Self>, mut state: MutexGuard<State>, mut turn: Turn, patience: Patience) {
        state.releaser = Some(thread::current().id());
        while state.can_release()
            && let Some(item) = state.held.pop_front()
        {
            if state.held.len() == MAX_MOVING_BACKLOG / 2 {
                self.moved.notify_all();
            }
            // Set first, since the queue may be woken before the lock is taken again.
            state.gated = true;
            let progress = MutexGuard::unlocked(&mut state, || {
                turn.run(item, patience, |patience| self.waker(patience))
            });
            state.gated &= matches!(progress, Progress::Gated(_));
            match progress {
                Progress::Done => {}
                Progress::Next(item) | Progress::Gated(item) => state.held.push_front(item),
                Progress::NeedsRunner(item) => {
                    state.held.push_front(item);
                    break;
                }
            }
        }
        self.hand_back(&mut state, turn);
    }
}
