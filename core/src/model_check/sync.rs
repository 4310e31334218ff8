//! `sync.rs`, on the model checker's locks and threads. No wait times out, so a lost wake-up is a deadlock.

use crate::Result;
pub(crate) use shuttle::{thread, thread_local};
use std::ops::{Deref, DerefMut};
use std::time::{Duration, Instant};

pub(crate) struct Mutex<T>(shuttle::sync::Mutex<T>);

pub(crate) struct MutexGuard<'a, T>(&'a Mutex<T>, Option<shuttle::sync::MutexGuard<'a, T>>);

impl<T> Mutex<T> {
    pub fn new(value: T) -> Self {
        Self(shuttle::sync::Mutex::new(value))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        MutexGuard(self, Some(self.0.lock().unwrap()))
    }
}

impl<T> MutexGuard<'_, T> {
    pub fn unlocked<R>(guard: &mut Self, work: impl FnOnce() -> R) -> R {
        guard.1 = None;
        let result = work();
        *guard = guard.0.lock();
        result
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.1.as_ref().unwrap()
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.1.as_mut().unwrap()
    }
}

pub(crate) struct Condvar(shuttle::sync::Condvar);

impl Condvar {
    pub fn new() -> Self {
        Self(shuttle::sync::Condvar::new())
    }

    pub fn wait<T>(&self, guard: &mut MutexGuard<T>) {
        guard.1 = Some(self.0.wait(guard.1.take().unwrap()).unwrap());
    }

    /// Whether it timed out.
    pub fn wait_until<T>(&self, guard: &mut MutexGuard<T>, _: Instant) -> bool {
        self.wait(guard);
        false
    }

    /// A nap between polls, which does end by itself.
    pub fn wait_for<T>(&self, guard: &mut MutexGuard<T>, _: Duration) {
        MutexGuard::unlocked(guard, thread::yield_now);
    }

    pub fn notify_all(&self) {
        self.0.notify_all();
    }
}

pub(crate) struct FairPool;

impl FairPool {
    pub fn start(_: &str, _: usize) -> Result<Self> {
        Ok(Self)
    }

    pub fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        thread::spawn(job);
    }
}

pub(crate) struct Aside;

impl Aside {
    pub fn book() -> Result<Self> {
        Ok(Self)
    }

    pub fn run(&self, job: impl FnOnce() + Send + 'static) {
        thread::spawn(job);
    }
}

pub(crate) fn spawn(
    _: &str,
    job: impl FnOnce() + Send + 'static,
) -> Result<thread::JoinHandle<()>> {
    Ok(thread::spawn(job))
}

pub(crate) fn join(other: thread::JoinHandle<()>) {
    if other.thread().id() != thread::current().id() {
        _ = other.join();
    }
}
