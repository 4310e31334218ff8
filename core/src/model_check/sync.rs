//! The locks and threads that queues, events and the scheduler wait and wake with. Unit tests swap in a model
//! checker's.

use crate::{Result, error};
pub(crate) use parking_lot::{Condvar, Mutex, MutexGuard};
pub(crate) use rayon_core::ThreadPool;
pub(crate) use std::thread;

pub(crate) fn thread_pool(name: &'static str, threads: usize) -> Result<ThreadPool> {
    let builder =
        rayon_core::ThreadPoolBuilder::new().num_threads(threads).thread_name(move |_| name.into());
    // Without a handler, a panic in a job would abort the process.
    let builder = builder.panic_handler(move |_| tracing::error!("a {name} thread panicked"));
    builder.build().map_err(|cause| error!(OutOfMemory, "cannot start a thread: {cause}"))
}

/// For the user's own code, which may block. The threads come and go with the need for them.
pub(crate) fn run_aside(job: impl FnOnce() + Send + 'static) {
    blocking::unblock(job).detach();
}
