//! Pools of the library's own threads.

use crate::{Result, error};
use rayon_core::ThreadPool;

pub(crate) fn thread_pool(name: &'static str, threads: usize) -> Result<ThreadPool> {
    let builder =
        rayon_core::ThreadPoolBuilder::new().num_threads(threads).thread_name(move |_| name.into());
    // Without a handler, a panic in a job would abort the process.
    let builder = builder.panic_handler(move |_| tracing::error!("a {name} thread panicked"));
    builder.build().map_err(|cause| error!(OutOfMemory, "cannot start a thread: {cause}"))
}
