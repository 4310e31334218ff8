//! Task groups: work on any queues and devices that is waited for as a whole.

use super::{Completion, Event, Resolution};
use crate::queue::QueueIdentity;
use crate::{Queue, Result, ensure, error, fork};
use parking_lot::Mutex;
use std::sync::Arc;

/// A task is what a queue is given between [`Self::begin`] and [`Self::end`]. Dropping the group fails the tasks
/// that were never ended.
#[derive(Clone)]
pub struct Group(Arc<Mutex<Tasks>>);

struct Tasks {
    is_ordered: bool,
    /// All that has been taken out of `listed`.
    settled: Resolution,
    listed: Vec<Arc<Completion>>,
    /// The length at which that is next looked through.
    most_listed: usize,
    /// What the next task of an ordered group waits for.
    previous: Vec<Event>,
    open: Vec<(QueueIdentity, Event)>,
}

impl Tasks {
    fn add(&mut self, event: &Event) {
        if self.listed.len() >= self.most_listed {
            self.listed
                .retain(|task| task.resolution(|| None).map(|it| self.settled.merge(it)).is_none());
            self.most_listed = 2 * self.listed.len() + 16;
        }
        self.listed.push(event.completion.clone());
        self.previous.extend(self.is_ordered.then(|| event.watcher()));
    }

    fn all(&self) -> Event {
        Event::watching(Completion::joining(self.settled.clone(), &self.listed))
    }
}

impl Group {
    /// If it is ordered, each task starts when those that were begun or added before it are complete.
    pub fn new(is_ordered: bool) -> Self {
        let (listed, most_listed, previous, open) = Default::default();
        let settled = Resolution::on_host(Ok(()));
        Self(Arc::new(Mutex::new(Tasks {
            is_ordered,
            settled,
            listed,
            most_listed,
            previous,
            open,
        })))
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

    /// Waits for every task so far. A failure is reported once, and the group then starts afresh.
    pub fn finish(&self) -> Result<()> {
        fork::check()?;
        let mut tasks = self.0.lock();
        let all = tasks.all();
        (tasks.settled, tasks.listed) = (Resolution::on_host(Ok(())), Vec::new());
        // A task that another thread begins meanwhile comes after these, whatever becomes of them.
        let ended = Completion::open();
        tasks.previous =
            tasks.is_ordered.then(|| Event::watching(ended.clone())).into_iter().collect();
        drop(tasks);
        let outcome = all.wait(None);
        ended.resolve(Resolution::on_host(Ok(())));
        outcome
    }
}
