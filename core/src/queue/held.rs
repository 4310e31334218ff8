//! What a queue can hold, and what comes of running one such item.

use super::runners::Runner;
use crate::Result;
use crate::command::Command;
use crate::event::Completion;
use crate::trace::Track;
use std::sync::Arc;

/// What a marker is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Watch,
    /// It takes the times of the commands since the last such marker.
    Record,
    /// It takes the queue's failure.
    Finish,
}

pub(super) struct Queued {
    pub command: Command<'static>,
    /// When it was given to a timed queue.
    pub time: u64,
    /// Of a launch that is being sliced.
    pub groups_done: u128,
}

impl Queued {
    pub(super) fn hold(command: Command<'static>, time: u64) -> Held {
        Held::Command(Box::new(Self { command, time, groups_done: 0 }))
    }
}

/// Brief work on the host. What it returns takes its place in the queue.
pub(super) type Step = Box<dyn FnOnce() -> Result<Vec<Held>> + Send>;

/// A change to the queue's row of the trace.
pub(super) type Note = Box<dyn FnOnce(&mut Track) + Send>;

pub(super) enum Held {
    Command(Box<Queued>),
    Step(Step),
    Wait(Arc<Completion>),
    /// Waits until the host has seen all earlier commands complete.
    Drain,
    Marker(Arc<Completion>, Purpose),
    Note(Note),
}

pub(super) enum Progress {
    Done,
    Next(Vec<Held>),
    /// To be run again once the queue has been woken.
    Gated(Held),
    /// To be run again by another kind of thread.
    Needs(Runner, Held),
}
