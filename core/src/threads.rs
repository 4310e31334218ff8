//! The library's own threads.

use crate::{Error, Result, error};
use rayon_core::ThreadPool;
use std::thread::{Builder, JoinHandle};

pub(crate) fn cannot_start(cause: impl std::fmt::Display) -> Error {
    error!(OutOfMemory, "cannot start a thread: {cause}")
}

pub fn spawn(name: &str, job: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    Builder::new().name(name.into()).spawn(job).map_err(cannot_start)
}

pub(crate) fn thread_pool(name: &'static str, threads: usize) -> Result<ThreadPool> {
    let builder =
        rayon_core::ThreadPoolBuilder::new().num_threads(threads).thread_name(move |_| name.into());
    // Without a handler, a panic in a job would abort the process.
    let builder = builder.panic_handler(move |_| tracing::error!("a {name} thread panicked"));
    builder.build().map_err(cannot_start)
}
