//! Holds a queue's commands while they cannot go to its stream, and releases them in order.
//!
//! With nothing held, the calling thread issues a command itself. Otherwise a runner thread works
//! through the backlog whenever the queue is neither suspended nor behind an open event.

use crate::command::Command;
use crate::event::{Completion, Resolution};
use crate::executor::{Issue, Patience, Stream, Waker};
use crate::{Device, Error, Result, error};
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

/// A producer waits while a moving backlog is this long.
const MAX_MOVING_BACKLOG: usize = 4096;
/// A larger write waits for a moving backlog instead of being copied into it.
const MAX_CAPTURED_BYTES: usize = 4 << 10;

/// What passing a marker does to a failed queue.
#[derive(Clone, Copy, PartialEq)]
enum Recovery {
    StayFailed,
    Recover,
}

enum Held {
    Command(Box<Command<'static>>),
    Wait(Arc<Completion>),
    Marker(Arc<Completion>, Recovery),
}

/// Whoever has this issues the queue's commands.
struct Turn {
    stream: Box<dyn Stream>,
    /// Once set, commands are dropped.
    failure: Option<Error>,
    device: Device,
}

struct State {
    /// Absent while a thread works outside the lock.
    turn: Option<Turn>,
    held: VecDeque<Held>,
    suspended: bool,
    /// The first held item is an unfinished event, which will wake the queue.
    gated: bool,
}

pub(crate) struct Backlog {
    state: Mutex<State>,
    /// The turn came back, or the backlog has room again.
    moved: Condvar,
}

impl Turn {
    #[inline]
    fn issue(&mut self, command: &Command, patience: Patience) -> Result<Issue> {
        // SAFETY: only a queue's validation makes the commands that reach its backlog.
        unsafe { self.stream.issue(command, patience) }
    }

    fn issue_blocking(&mut self, command: &Command) -> Result<()> {
        // The turn must come back even from a panic, or every later call would wait for ever.
        catch_unwind(AssertUnwindSafe(|| self.issue(command, Patience::MayBlock).map(drop)))
            .unwrap_or_else(|_| Err(error!(Internal, "gpuproxy panicked while running a command")))
    }

    fn mark(&mut self, recovery: Recovery) -> Resolution {
        let failure =
            if recovery == Recovery::Recover { self.failure.take() } else { self.failure.clone() };
        Resolution {
            work: Some((self.device.clone(), self.stream.marks())),
            outcome: failure.map_or(Ok(()), Err),
        }
    }

    /// Whether later commands can be issued. If not, what `waker` supplies is called when that may have changed.
    fn pass(&mut self, event: &Completion, waker: impl Fn() -> Option<Waker>) -> bool {
        let Some(resolution) = event.resolution(&waker) else { return false };
        let outcome = match &resolution.work {
            Some((device, marks)) if device.is(&self.device) => {
                self.stream.follow(*marks).and(resolution.outcome)
            }
            work => match resolution.wait(Some(Instant::now())) {
                Some(outcome) => outcome,
                None => {
                    if let Some(((device, marks), wake)) = work.as_ref().zip(waker()) {
                        device.notify(*marks, wake);
                    }
                    return false;
                }
            },
        };
        if let (Err(error), None) = (outcome, &self.failure) {
            self.failure = Some(error.context("the queue waited on an event that failed"));
        }
        true
    }
}

impl State {
    /// The turn, if nothing is ahead of a new item.
    #[inline]
    fn clear_turn(&mut self) -> Option<&mut Turn> {
        self.turn.as_mut().filter(|_| self.held.is_empty())
    }
}

impl Backlog {
    pub fn new(device: Device, stream: Box<dyn Stream>) -> Arc<Self> {
        let turn = Some(Turn { stream, failure: None, device });
        let state = State { turn, held: VecDeque::new(), suspended: false, gated: false };
        Arc::new(Self { state: Mutex::new(state), moved: Condvar::new() })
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
        admitted.and(self.finish_locked(state, Recovery::StayFailed))
    }

    #[inline]
    fn admit(
        self: &Arc<Self>,
        state: &mut MutexGuard<State>,
        device: &Device,
        command: &Command,
        patience: Patience,
    ) -> Result<()> {
        while state.turn.is_none()
            && (state.held.len() >= MAX_MOVING_BACKLOG
                || command.payload_size() > MAX_CAPTURED_BYTES)
        {
            self.moved.wait(state);
        }
        if !state.suspended
            && let Some(turn) = state.clear_turn()
        {
            if let Some(failure) = &turn.failure {
                return Err(failure.clone());
            }
            if turn.issue(command, Patience::Immediate)? == Issue::Issued {
                return Ok(());
            }
            // Other threads' markers are held while this one has the turn, and holding them must not fail.
            device.runners()?;
            if patience == Patience::MayBlock
                && let Some(mut turn) = state.turn.take()
            {
                let result = MutexGuard::unlocked(state, || turn.issue_blocking(command));
                self.hand_back(state, turn);
                return result;
            }
        }
        self.hold(device, state, Held::Command(command.to_owned()?.into()))
    }

    pub fn wait_for(self: &Arc<Self>, device: &Device, event: &Arc<Completion>) -> Result<()> {
        let mut state = self.state.lock();
        if state.clear_turn().is_some_and(|turn| turn.pass(event, || None)) {
            return Ok(());
        }
        self.hold(device, &mut state, Held::Wait(event.clone()))
    }

    /// An event for all that is queued so far.
    pub fn mark(self: &Arc<Self>) -> Arc<Completion> {
        self.mark_locked(&mut self.state.lock(), Recovery::StayFailed)
    }

    fn mark_locked(self: &Arc<Self>, state: &mut State, recovery: Recovery) -> Arc<Completion> {
        let event = Completion::open();
        match state.clear_turn() {
            Some(turn) => _ = event.resolve(turn.mark(recovery)),
            None => {
                state.held.push_back(Held::Marker(event.clone(), recovery));
                self.start_runner(state);
            }
        }
        event
    }

    /// Waits for all that is queued so far, and takes the queue's failure.
    pub fn finish(self: &Arc<Self>) -> Result<()> {
        self.finish_locked(self.state.lock(), Recovery::Recover)
    }

    fn finish_locked(
        self: &Arc<Self>,
        mut state: MutexGuard<State>,
        recovery: Recovery,
    ) -> Result<()> {
        let resolved = state
            .clear_turn()
            .map(|turn| turn.mark(recovery))
            .ok_or_else(|| self.mark_locked(&mut state, recovery));
        drop(state);
        resolved
            .map_or_else(|event| event.wait(None), |resolution| resolution.wait(None))
            .unwrap_or(Ok(()))
    }

    pub fn set_suspended(self: &Arc<Self>, suspended: bool) {
        let mut state = self.state.lock();
        state.suspended = suspended;
        self.start_runner(&mut state);
    }

    /// For when the queue is dropped: what it holds still runs. The stream goes on this thread if it can,
    /// so that a device does not close on a runner while the process exits.
    pub fn close(self: &Arc<Self>) {
        self.set_suspended(false);
        let mut state = self.state.lock();
        while state.turn.is_none() {
            self.moved.wait(&mut state);
        }
        let turn = state.held.is_empty().then(|| state.turn.take());
        drop((state, turn));
    }

    fn hold(self: &Arc<Self>, device: &Device, state: &mut State, item: Held) -> Result<()> {
        device.runners()?;
        state.held.push_back(item);
        self.start_runner(state);
        Ok(())
    }

    fn hand_back(self: &Arc<Self>, state: &mut State, turn: Turn) {
        state.turn = Some(turn);
        self.start_runner(state);
        self.moved.notify_all();
    }

    fn can_release(state: &State) -> bool {
        match state.held.front() {
            Some(Held::Command(_)) => !state.suspended,
            Some(Held::Wait(_)) => !state.gated,
            Some(Held::Marker(..)) => true,
            None => false,
        }
    }

    fn start_runner(self: &Arc<Self>, state: &mut State) {
        if !Self::can_release(state) {
            return;
        }
        let Some(turn) = state.turn.take() else { return };
        let (device, backlog) = (turn.device.clone(), self.clone());
        let runners = device.runners().expect("the runners start before anything is held");
        runners.spawn(move || backlog.release(turn));
    }

    fn release(self: Arc<Self>, mut turn: Turn) {
        let mut state = self.state.lock();
        while Self::can_release(&state)
            && let Some(item) = state.held.pop_front()
        {
            if state.held.len() == MAX_MOVING_BACKLOG / 2 {
                self.moved.notify_all();
            }
            // Set first, since the event may wake the queue before the lock is taken again.
            state.gated = matches!(item, Held::Wait(_));
            match MutexGuard::unlocked(&mut state, || self.run(&mut turn, item)) {
                Some(unfinished) => state.held.push_front(unfinished),
                None => state.gated = false,
            }
        }
        self.hand_back(&mut state, turn);
    }

    /// Gives the item back if it has to wait.
    fn run(self: &Arc<Self>, turn: &mut Turn, item: Held) -> Option<Held> {
        match item {
            Held::Command(command) if turn.failure.is_none() => {
                turn.failure = turn.issue_blocking(&command).err()
            }
            Held::Command(_) => {}
            Held::Marker(event, recovery) => _ = event.resolve(turn.mark(recovery)),
            Held::Wait(event) => {
                let waker = || -> Option<Waker> {
                    let backlog = self.clone();
                    Some(Box::new(move || {
                        let mut state = backlog.state.lock();
                        state.gated = false;
                        backlog.start_runner(&mut state);
                    }))
                };
                return (!turn.pass(&event, waker)).then_some(Held::Wait(event));
            }
        }
        None
    }
}
