//! Task groups: work on any queues and devices that is waited for as a whole.

use super::{Completion, Event};
use crate::queue::QueueIdentity;
use crate::{Queue, Result, ensure, error, fork};
use parking_lot::Mutex;
use std::sync::Arc;

/// Then they are joined, so that those that are complete are let go.
const MAX_LISTED: usize = 64;

/// A task is what a queue is given between [`Self::begin`] and [`Self::end`]. Dropping the group fails the tasks
/// that were never ended.
#[derive(Clone)]
pub struct Group(Arc<Mutex<Tasks>>);

struct Tasks {
    is_ordered: bool,
    /// Stands for the tasks before those that are listed.
    joined: Arc<Completion>,
    listed: Vec<Arc<Completion>>,
    /// What the next task of an ordered group waits for.
    previous: Vec<Event>,
    open: Vec<(QueueIdentity, Event)>,
}

impl Tasks {
    fn add(&mut self, event: &Event) {
        self.listed.push(event.completion.clone());
        self.previous.extend(self.is_ordered.then(|| event.watcher()));
        if self.listed.len() >= MAX_LISTED {
            self.all();
        }
    }

    fn all(&mut self) -> Event {
        if !self.listed.is_empty() {
            self.listed.insert(0, self.joined.clone());
            self.joined = Completion::joining(&std::mem::take(&mut self.listed));
        }
        Event::watching(self.joined.clone())
    }
}

impl Group {
    /// If it is ordered, each task starts when those that were begun or added before it are complete.
    pub fn new(is_ordered: bool) -> Self {
        let (joined, listed, previous, open) =
            (Completion::joining(&[]), Vec::new(), Vec::new(), Vec::new());
        Self(Arc::new(Mutex::new(Tasks { is_ordered, joined, listed, previous, open })))
    }

    pub fn begin(&self, queue: &Queue) -> Result<()> {
        fork::check()?;
        let (identity, mut tasks) = (queue.identity()?, self.0.lock());
        ensure!(
            !tasks.open.iter().any(|(open, _)| open.ptr_eq(&identity)),
            InvalidValue,
            "the queue has a task of this group that has not been ended"
        );
        tasks.previous.iter().try_for_each(|previous| queue.wait(previous))?;
        tasks.previous.clear();
        let task = Event::on_host();
        tasks.add(&task);
        tasks.open.push((identity, task));
        Ok(())
    }

    pub fn end(&self, queue: &Queue) -> Result<()> {
        fork::check()?;
        let (identity, mut tasks) = (queue.identity()?, self.0.lock());
        let found = tasks.open.iter().position(|(open, _)| open.ptr_eq(&identity));
        let found = found
            .ok_or_else(|| error!(InvalidValue, "the queue has not begun a task of this group"))?;
        let (_, task) = tasks.open.swap_remove(found);
        drop(tasks);
        let end = queue.watch().inspect_err(|error| _ = task.signal(Err(error.clone())))?;
        // All of the event is kept until then, or it would be abandoned.
        end.completion.when_resolved(move |resolution| _ = Event::resolve(&task, resolution));
        Ok(())
    }

    /// Makes any event a task.
    pub fn add(&self, event: &Event) -> Result<()> {
        fork::check().map(|()| self.0.lock().add(event))
    }

    /// An event that is complete when every task so far is, and fails if any does.
    pub fn record(&self) -> Result<Event> {
        fork::check().map(|()| self.0.lock().all())
    }

    /// Waits for every task so far. A failure is reported, and the group then starts afresh, unless another thread
    /// has added to it meanwhile.
    pub fn finish(&self) -> Result<()> {
        self.finisher()?()
    }

    /// What [`Self::finish`] waits with. It does not keep the group, which can so be dropped meanwhile.
    pub fn finisher(&self) -> Result<impl FnOnce() -> Result<()> + use<>> {
        let (all, group) = (self.record()?, Arc::downgrade(&self.0));
        Ok(move || {
            let outcome = all.wait(None);
            if let Some(group) = group.upgrade()
                && let mut tasks = group.lock()
                && tasks.listed.is_empty()
                && Arc::ptr_eq(&tasks.joined, &all.completion)
            {
                (tasks.joined, tasks.previous) = (Completion::joining(&[]), Vec::new());
            }
            outcome
        })
    }
}
