//! The part of an event that queues and waiters share.

use crate::executor::{Marks, Stamp, Waker};
use crate::sync::{Condvar, Mutex, MutexGuard, thread, thread_local};
use crate::trace::Origins;
use crate::{Device, Result, Times};
use smallvec::SmallVec;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Longer than a runner takes over a round trip to a GPU, which is less than waking from a sleep can take. The model
/// checker is to explore the sleeps.
const SPIN: Duration = Duration::from_micros(if cfg!(test) { 0 } else { 150 });

/// The times of a run of commands.
#[derive(Clone)]
pub(crate) struct Span {
    pub queued: u64,
    pub submitted: u64,
    pub start: Stamp,
    pub end: Stamp,
}

impl Span {
    pub fn has_ended(&self) -> bool {
        self.start.load(Relaxed) != 0 && self.end.load(Relaxed) != 0
    }

    /// Once it has ended.
    pub fn times(&self) -> Times {
        let Self { queued, submitted, .. } = *self;
        let start = self.start.load(Relaxed).max(submitted);
        Times { queued, submitted, start, end: self.end.load(Relaxed).max(start) }
    }
}

/// What an event stands for, once that is known.
#[derive(Clone)]
pub(crate) struct Resolution {
    /// Work that must finish first. A failure waits for it too, so that lent memory is free by then.
    pub work: SmallVec<[(Device, Marks); 1]>,
    pub outcome: Result<()>,
    pub span: Option<Span>,
    pub origins: Origins,
}

impl Resolution {
    pub fn on_host(outcome: Result<()>) -> Self {
        Self { work: SmallVec::new(), outcome, span: None, origins: Origins::default() }
    }

    pub fn on_device(device: &Device, marks: Marks) -> Self {
        Self { work: [(device.clone(), marks)].into(), ..Self::on_host(Ok(())) }
    }

    /// Makes it stand for both. The earlier failure stays.
    pub fn merge(&mut self, other: Self) {
        for (device, marks) in other.work {
            match self.work.iter_mut().find(|(known, _)| known.is(&device)) {
                Some((_, known)) => known.merge(&marks),
                None => self.work.push((device, marks)),
            }
        }
        self.outcome = self.outcome.clone().and(other.outcome);
        self.origins.merge(&other.origins);
    }

    /// The outcome, or `None` if the work is unfinished at the deadline.
    pub fn wait(&self, deadline: Option<Instant>) -> Option<Result<()>> {
        let mut outcome = self.outcome.clone();
        for (device, marks) in &self.work {
            match device.wait(*marks, deadline) {
                Ok(finished) => finished.then_some(())?,
                Err(loss) => outcome = Err(loss),
            }
        }
        Some(outcome)
    }

    /// The outcome if the work is finished. If not, what `waker` supplies is called when that may have changed.
    pub fn poll(&self, waker: impl Fn() -> Option<Waker>) -> Option<Result<()>> {
        let outcome = self.wait(Some(Instant::now()));
        if outcome.is_none()
            && let Some(wake) = waker()
        {
            self.notify(wake);
        }
        outcome
    }

    /// Calls `wake` when the work is nearer to being finished.
    pub fn notify(&self, wake: Waker) {
        let is_unfinished = |(device, marks): &&(Device, Marks)| {
            matches!(device.wait(*marks, Some(Instant::now())), Ok(false))
        };
        match self.work.iter().find(is_unfinished) {
            Some((device, marks)) => device.notify(*marks, wake),
            None => wake(),
        }
    }
}

/// A waker may resolve another event, and so on down a chain that is too long for the stack.
fn call_without_nesting(wakers: Vec<Waker>) {
    thread_local! {
        /// Present while this thread is calling wakers. With no destructor, it can be used as the thread exits.
        static DUE: ManuallyDrop<RefCell<Option<VecDeque<Waker>>>> = const { ManuallyDrop::new(RefCell::new(None)) };
    }
    DUE.with(|due| {
        let is_nested = due.borrow().is_some();
        due.borrow_mut().get_or_insert_default().extend(wakers);
        if !is_nested {
            std::iter::from_fn(|| due.borrow_mut().as_mut()?.pop_front()).for_each(|wake| wake());
            due.take();
        }
    });
}

enum State {
    Open(Vec<Waker>),
    Resolved(Resolution),
}

pub(crate) struct Completion {
    state: Mutex<State>,
    resolved: Condvar,
    /// Whether its completion will wake those who wait for any of several events.
    pub is_announced: AtomicBool,
}

impl Completion {
    pub fn open() -> Arc<Self> {
        Arc::new(Self {
            state: Mutex::new(State::Open(Vec::new())),
            resolved: Condvar::new(),
            is_announced: false.into(),
        })
    }

    pub fn of(resolution: Resolution) -> Arc<Self> {
        let completion = Self::open();
        completion.resolve(resolution);
        completion
    }

    /// Stands for each of `parts`. It is resolved once they are, so a device can still wait for it.
    pub fn joining(parts: &[Arc<Self>]) -> Arc<Self> {
        let known = Resolution::on_host(Ok(()));
        let (whole, tally) = (Self::open(), Arc::new(Mutex::new((parts.len() + 1, known))));
        let count = {
            let whole = whole.clone();
            move |part| {
                let mut tally = tally.lock();
                tally.0 -= 1;
                tally.1.merge(part);
                let all = (tally.0 == 0).then(|| tally.1.clone());
                drop(tally);
                all.map(|all| whole.resolve(all));
            }
        };
        parts.iter().for_each(|part| part.when_resolved(count.clone()));
        count(Resolution::on_host(Ok(())));
        whole
    }

    /// False if it was resolved already. No queue's lock may be held, unless nobody else has the event.
    pub fn resolve(&self, resolution: Resolution) -> bool {
        let mut state = self.state.lock();
        let State::Open(wakers) = &mut *state else { return false };
        let wakers = std::mem::take(wakers);
        *state = State::Resolved(resolution);
        drop(state);
        self.resolved.notify_all();
        call_without_nesting(wakers);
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
        let (mut state, mut start) = (self.state.lock(), None);
        loop {
            if let State::Resolved(resolution) = &*state {
                return Some(resolution.clone());
            }
            let now = Instant::now();
            match deadline {
                Some(deadline) if now >= deadline => return None,
                _ if now - *start.get_or_insert(now) < SPIN => {
                    MutexGuard::unlocked(&mut state, thread::yield_now)
                }
                Some(deadline) => _ = self.resolved.wait_until(&mut state, deadline),
                None => self.resolved.wait(&mut state),
            }
        }
    }

    pub fn wait(&self, deadline: Option<Instant>) -> Option<Result<()>> {
        self.resolved(deadline)?.wait(deadline)
    }

    /// Calls `call` on whichever thread resolves it. It must not wait for anything.
    pub fn when_resolved(self: &Arc<Self>, call: impl FnOnce(Resolution) + Send + 'static) {
        let mut call = Some(call);
        let later = || {
            let (completion, call) = (self.clone(), call.take()?);
            Some(Box::new(move || completion.when_resolved(call)) as Waker)
        };
        if let Some((resolution, call)) = self.resolution(later).zip(call) {
            call(resolution);
        }
    }

    /// As [`Self::when_resolved`], with the outcome, once the work is finished too.
    pub fn when_complete(self: &Arc<Self>, call: impl FnOnce(Result<()>) + Send + 'static) {
        fn follow(resolution: Resolution, call: Box<dyn FnOnce(Result<()>) + Send>) {
            match resolution.wait(Some(Instant::now())) {
                Some(outcome) => call(outcome),
                None => resolution.clone().notify(Box::new(move || follow(resolution, call))),
            }
        }
        self.when_resolved(|resolution| follow(resolution, Box::new(call)));
    }
}
