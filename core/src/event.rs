//! Events: points in a queue, or completions that the host gives.

use crate::executor::{Marks, Waker};
use crate::{Device, Result, ensure, error, fork};
use parking_lot::{Condvar, Mutex};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// What an event stands for, once that is known.
#[derive(Clone)]
pub(crate) struct Resolution {
    /// Work that must finish first. A failure waits for it too, so that lent memory is free by then.
    pub work: Option<(Device, Marks)>,
    pub outcome: Result<()>,
}

impl Resolution {
    /// The outcome, or `None` if the work is unfinished at the deadline.
    pub fn wait(&self, deadline: Option<Instant>) -> Option<Result<()>> {
        let finished =
            self.work.as_ref().map_or(Ok(true), |(device, marks)| device.wait(*marks, deadline));
        match finished {
            Ok(finished) => finished.then(|| self.outcome.clone()),
            Err(error) => Some(Err(error)),
        }
    }
}

enum State {
    Open(Vec<Waker>),
    Resolved(Resolution),
}

/// The part of an event that queues and waiters share.
pub(crate) struct Completion {
    state: Mutex<State>,
    resolved: Condvar,
}

impl Completion {
    pub fn open() -> Arc<Self> {
        Arc::new(Self { state: Mutex::new(State::Open(Vec::new())), resolved: Condvar::new() })
    }

    /// False if it was resolved already. No queue's lock may be held, unless nobody else has the event.
    pub fn resolve(&self, resolution: Resolution) -> bool {
        let mut state = self.state.lock();
        let State::Open(wakers) = &mut *state else { return false };
        let wakers = std::mem::take(wakers);
        *state = State::Resolved(resolution);
        drop(state);
        self.resolved.notify_all();
        wakers.into_iter().for_each(|wake| wake());
        true
    }

    /// The resolution; while there is none, `waker` may supply something to call when there is.
    pub fn resolution(&self, waker: impl FnOnce() -> Option<Waker>) -> Option<Resolution> {
        match &mut *self.state.lock() {
            State::Resolved(resolution) => Some(resolution.clone()),
            State::Open(wakers) => {
                wakers.extend(waker());
                None
            }
        }
    }

    /// `None` if there is no resolution by the deadline.
    pub fn resolved(&self, deadline: Option<Instant>) -> Option<Resolution> {
        let mut state = self.state.lock();
        loop {
            match (&*state, deadline) {
                (State::Resolved(resolution), _) => return Some(resolution.clone()),
                (State::Open(_), None) => self.resolved.wait(&mut state),
                (State::Open(_), Some(deadline)) if Instant::now() >= deadline => return None,
                (State::Open(_), Some(deadline)) => {
                    _ = self.resolved.wait_until(&mut state, deadline)
                }
            }
        }
    }

    pub fn wait(&self, deadline: Option<Instant>) -> Option<Result<()>> {
        self.resolved(deadline)?.wait(deadline)
    }

    /// Calls `call` with the outcome, on whichever thread learns of it. It must not wait for anything.
    pub fn when_complete(self: Arc<Self>, call: Box<dyn FnOnce(Result<()>) + Send>) {
        let mut state = self.state.lock();
        let again = |call| -> Waker {
            let completion = self.clone();
            Box::new(move || completion.when_complete(call))
        };
        let resolution = match &mut *state {
            State::Open(wakers) => return wakers.push(again(call)),
            State::Resolved(resolution) => resolution.clone(),
        };
        drop(state);
        match (resolution.wait(Some(Instant::now())), &resolution.work) {
            (None, Some((device, marks))) => device.notify(*marks, again(call)),
            (outcome, _) => call(outcome.unwrap_or(Ok(()))),
        }
    }
}

/// Fails a host event when nobody is left who could complete it.
struct Signaller(Arc<Completion>);

impl Drop for Signaller {
    fn drop(&mut self) {
        let abandoned = error!(Abandoned, "an event was released without being signalled");
        self.0.resolve(Resolution { work: None, outcome: Err(abandoned) });
    }
}

#[derive(Clone)]
pub struct Event {
    pub(crate) completion: Arc<Completion>,
    signaller: Option<Arc<Signaller>>,
}

impl Event {
    /// An event that the host completes. Dropping it unsignalled fails what waits on it.
    pub fn on_host() -> Self {
        let completion = Completion::open();
        Self { signaller: Some(Signaller(completion.clone()).into()), completion }
    }

    pub(crate) fn watching(completion: Arc<Completion>) -> Self {
        Self { completion, signaller: None }
    }

    pub(crate) fn is_of_host(&self) -> bool {
        self.signaller.is_some()
    }

    /// The same event, for waiting only: it cannot be signalled, nor keep the event from being abandoned.
    pub fn watcher(&self) -> Self {
        Self::watching(self.completion.clone())
    }

    /// Completes a host event. An error fails all that waits on it.
    pub fn signal(&self, outcome: Result<()>) -> Result<()> {
        fork::check()?;
        ensure!(
            self.is_of_host(),
            InvalidValue,
            "this event is completed by its queue, not by the host"
        );
        let first = self.completion.resolve(Resolution { work: None, outcome });
        ensure!(first, InvalidValue, "this event has been signalled already");
        Ok(())
    }

    /// The event's outcome, or a `Timeout` error. A timeout of zero only asks.
    pub fn wait(&self, timeout: Option<Duration>) -> Result<()> {
        fork::check()?;
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        self.completion.wait(deadline).unwrap_or_else(|| {
            Err(error!(
                Timeout,
                "the event was not complete after {:?}",
                timeout.unwrap_or_default()
            ))
        })
    }
}
