//! Events: points in a queue, or completions that the host gives.

mod any;
mod completion;
mod descriptors;
mod group;

pub(crate) use completion::{Completion, Resolution, Span};
pub use group::Group;

use crate::trace;
use crate::{Error, Result, ensure, error, fork, sync};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Fails a host event when nobody is left who could complete it.
struct Signaller(Arc<Completion>);

impl Drop for Signaller {
    fn drop(&mut self) {
        let abandoned = error!(Abandoned, "an event was released without being signalled");
        self.0.resolve(Resolution::on_host(Err(abandoned)));
    }
}

#[derive(Clone, Debug)]
pub enum Stage {
    /// Some of its commands are held on the host, or the host has not signalled it.
    Queued,
    /// All of them have gone to their device.
    Submitted,
    Complete(Result<()>),
}

/// On the [clock](crate::clock).
#[derive(Clone, Copy, Debug, Default)]
pub struct Times {
    /// When the first command was given to its queue, left the queue, and was reached by the device.
    pub queued: u64,
    pub submitted: u64,
    pub start: u64,
    /// When the last was complete.
    pub end: u64,
}

#[derive(Clone)]
pub struct Event {
    pub(crate) completion: Arc<Completion>,
    signaller: Option<Arc<Signaller>>,
}

fn deadline_after(timeout: Option<Duration>) -> Option<Instant> {
    timeout.and_then(|timeout| Instant::now().checked_add(timeout))
}

fn timed_out(timeout: Option<Duration>) -> Error {
    error!(Timeout, "the event was not complete after {:?}", timeout.unwrap_or_default())
}

impl Event {
    /// An event that the host completes. Dropping it unsignalled fails what waits on it.
    pub fn on_host() -> Self {
        let completion = Completion::open();
        Self { signaller: Some(Signaller(completion.clone()).into()), completion }
    }

    /// An event that is complete when all of these are, and fails if any does.
    pub fn all(events: &[Self]) -> Self {
        let parts: Vec<_> = events.iter().map(|event| event.completion.clone()).collect();
        Self::watching(Completion::joining(&parts))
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

    fn resolve(&self, resolution: Resolution) -> Result<()> {
        ensure!(
            self.completion.resolve(resolution),
            InvalidValue,
            "this event has been signalled already"
        );
        Ok(())
    }

    /// Completes a host event. An error fails all that waits on it.
    pub fn signal(&self, outcome: Result<()>) -> Result<()> {
        fork::check()?;
        ensure!(
            self.is_of_host(),
            InvalidValue,
            "this event is completed by its queue, not by the host"
        );
        self.resolve(Resolution::on_host(outcome))
    }

    /// The event's outcome, or a `Timeout` error. A timeout of zero only asks.
    pub fn wait(&self, timeout: Option<Duration>) -> Result<()> {
        fork::check()?;
        let _call = trace::call(|| "wait for an event");
        self.completion.wait(deadline_after(timeout)).unwrap_or_else(|| Err(timed_out(timeout)))
    }

    /// As a wait for [`Self::all`], which keeps nothing after a timeout.
    pub fn wait_all(events: &[Self], timeout: Option<Duration>) -> Result<()> {
        fork::check()?;
        let (deadline, mut outcome) = (deadline_after(timeout), Ok(()));
        for event in events {
            outcome =
                outcome.and(event.completion.wait(deadline).ok_or_else(|| timed_out(timeout))?);
        }
        outcome
    }

    pub fn stage(&self) -> Result<Stage> {
        fork::check()?;
        let Some(resolution) = self.completion.resolution(|| None) else {
            return Ok(Stage::Queued);
        };
        Ok(resolution.wait(Some(Instant::now())).map_or(Stage::Submitted, Stage::Complete))
    }

    /// Of the commands that a timed queue was given between its previous event and this one. `None` until the event
    /// is complete, and if it failed or there were none.
    pub fn times(&self) -> Option<Times> {
        self.wait(Some(Duration::ZERO)).ok()?;
        Some(self.completion.resolution(|| None)?.span?.times())
    }

    /// Calls `callback` with the outcome, on a thread of the library's. It may block, and use the library.
    pub fn on_complete(&self, callback: impl FnOnce(Result<()>) + Send + 'static) -> Result<()> {
        let aside = fork::check().and_then(|()| sync::Aside::book())?;
        self.completion.when_complete(move |outcome| aside.run(|| callback(outcome)));
        Ok(())
    }
}
