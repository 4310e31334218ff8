use crate::executor::{Executor, Marks, Waker};
use crate::fork::ParentOwned;
use crate::{Adapter, DeviceInfo, Result, ensure, error, fork};
use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// Enough for an upload, a download and two queues catching up at once.
const RUNNER_THREADS: usize = 4;

/// An open device. It closes, once its work is done, when it and all that was made from it are dropped.
#[derive(Clone)]
pub struct Device(Arc<ParentOwned<Inner>>);

struct Inner {
    adapter: Adapter,
    info: DeviceInfo,
    executor: Arc<dyn Executor>,
    runners: OnceLock<ThreadPool>,
}

impl Device {
    pub(crate) fn new(adapter: Adapter, executor: Arc<dyn Executor>) -> Self {
        Self(Arc::new(
            Inner { adapter, info: executor.info().clone(), executor, runners: OnceLock::new() }
                .into(),
        ))
    }

    #[inline]
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// What this device was opened from.
    pub fn adapter(&self) -> &Adapter {
        &self.0.adapter
    }

    /// The executor, unless the device is lost or this is a forked child.
    #[inline]
    pub(crate) fn executor(&self) -> Result<&Arc<dyn Executor>> {
        fork::check()?;
        self.0.executor.check_health()?;
        Ok(&self.0.executor)
    }

    /// Whether `marks` were reached by the deadline. Even if it fails, no lent memory is in use afterwards.
    pub(crate) fn wait(&self, marks: Marks, deadline: Option<Instant>) -> Result<bool> {
        self.0.executor.wait(marks, deadline)
    }

    pub(crate) fn notify(&self, marks: Marks, wake: Waker) {
        self.0.executor.notify(marks, wake);
    }

    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    #[inline]
    pub(crate) fn check_owns(&self, owner: &Self, object: impl std::fmt::Display) -> Result<()> {
        ensure!(
            self.is(owner),
            WrongDevice,
            "{object} was made on another open device ({}) than the one that it is used with ({})",
            owner.info().name,
            self.info().name
        );
        Ok(())
    }

    /// The threads that issue held commands, started when first needed.
    pub(crate) fn runners(&self) -> Result<&ThreadPool> {
        if let Some(pool) = self.0.runners.get() {
            return Ok(pool);
        }
        let pool = thread_pool("gp-runner", RUNNER_THREADS)?;
        Ok(self.0.runners.get_or_init(|| pool))
    }
}

pub(crate) fn thread_pool(name: &'static str, threads: usize) -> Result<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(move |_| name.into());
    // Without a handler, a panic in a job would abort the process.
    let builder = builder.panic_handler(move |_| tracing::error!("a {name} thread panicked"));
    builder.build().map_err(|cause| error!(OutOfMemory, "cannot start a thread: {cause}"))
}
