//! The locks and threads that queues, events and the scheduler wait and wake with. Unit tests swap in a model
//! checker's.

use crate::Result;
pub(crate) use parking_lot::{Condvar, Mutex, MutexGuard};
pub(crate) use rayon_core::ThreadPool;
pub(crate) use std::thread;

/// Enough for an upload, a download and two queues catching up at once.
const RUNNER_THREADS: usize = 4;

pub(crate) fn runner_pool() -> Result<ThreadPool> {
    crate::threads::thread_pool("gp-runner", RUNNER_THREADS)
}

/// For the user's own code, which may block. The threads come and go with the need for them.
pub(crate) fn run_aside(job: impl FnOnce() + Send + 'static) {
    blocking::unblock(job).detach();
}
