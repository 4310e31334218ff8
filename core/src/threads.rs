//! The library's own threads, and the waits between threads that are too brief to sleep through.

use crate::{Error, Result, ensure, error};
use parking_lot::{Mutex, MutexGuard};
use rayon_core::ThreadPool;
use std::alloc::{GlobalAlloc, Layout, System};
use std::os::unix::thread::JoinHandleExt;
use std::thread::{Builder, JoinHandle};
use std::time::{Duration, Instant};

/// About what it takes to put a thread to sleep and wake it, in a virtual machine.
pub(crate) const BRIEF_SPIN: Duration = Duration::from_micros(50);

fn cannot_start(cause: impl std::fmt::Display) -> Error {
    error!(OutOfMemory, "cannot start a thread: {cause}")
}

/// The standard library takes a thread's record straight from `malloc`, and aborts if that fails. This comes
/// before starting a thread, and before a caller's thread blocks on a channel, which gives it a record.
pub fn check_room() -> Result<()> {
    // Too large for the lists in which `malloc` keeps a freed piece for its own size alone.
    let layout = Layout::new::<[u8; 4096]>();
    // SAFETY: the size is not zero.
    let probe = std::hint::black_box(unsafe { System.alloc(layout) });
    ensure!(!probe.is_null(), OutOfMemory, "the process has run out of host memory");
    // SAFETY: it was just allocated.
    unsafe { System.dealloc(probe, layout) };
    Ok(())
}

/// Unless that is the calling thread: a waker can hold the last reference to whatever stops its thread.
pub(crate) fn join(thread: JoinHandle<()>) {
    // SAFETY: it only asks.
    if thread.as_pthread_t() != unsafe { libc::pthread_self() } {
        _ = thread.join();
    }
}

pub fn spawn(name: &str, job: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    check_room()?;
    Builder::new().name(name.into()).spawn(job).map_err(cannot_start)
}

pub(crate) fn thread_pool(name: &'static str, threads: usize) -> Result<ThreadPool> {
    check_room()?;
    let builder =
        rayon_core::ThreadPoolBuilder::new().num_threads(threads).thread_name(move |_| name.into());
    // Without a handler, a panic in a job would abort the process.
    let builder = builder.panic_handler(move |_| tracing::error!("a {name} thread panicked"));
    builder.build().map_err(cannot_start)
}

/// Keeps its core, for up to [`BRIEF_SPIN`].
pub(crate) fn spin_briefly(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() && start.elapsed() < BRIEF_SPIN {
        (0..8).for_each(|_| std::hint::spin_loop());
    }
}

/// For a lock that is usually held for microseconds.
#[inline]
pub fn lock_soon<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    #[cold]
    fn spin<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
        let mut guard = None;
        spin_briefly(|| {
            guard = (!mutex.is_locked()).then(|| mutex.try_lock()).flatten();
            guard.is_some()
        });
        guard
    }
    mutex.try_lock().or_else(|| spin(mutex)).unwrap_or_else(|| mutex.lock())
}
