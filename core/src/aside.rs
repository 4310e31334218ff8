//! Threads for the user's own code, which may block. They come and go with the need for them.

use crate::{Result, threads};
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

const MAX_THREADS: usize = 500;
/// How long a thread waits for another job.
const LINGER: Duration = Duration::from_millis(500);

struct Pool {
    jobs: VecDeque<Box<dyn FnOnce() + Send>>,
    threads: usize,
    idle: usize,
    bookings: usize,
}

static POOL: Mutex<Pool> =
    Mutex::new(Pool { jobs: VecDeque::new(), threads: 0, idle: 0, bookings: 0 });
static ADDED: Condvar = Condvar::new();

impl Pool {
    fn grow(&mut self) -> Result<()> {
        threads::spawn("gp-callback", work)?;
        (self.threads, self.idle) = (self.threads + 1, self.idle + 1);
        Ok(())
    }
}

fn work() {
    let mut pool = POOL.lock();
    loop {
        if let Some(job) = pool.jobs.pop_front() {
            pool.idle -= 1;
            MutexGuard::unlocked(&mut pool, || _ = catch_unwind(AssertUnwindSafe(job)));
            pool.idle += 1;
        } else if ADDED.wait_for(&mut pool, LINGER).timed_out()
            && pool.jobs.is_empty()
            && (pool.threads > 1 || pool.bookings == 0)
        {
            return (pool.threads, pool.idle) = (pool.threads - 1, pool.idle - 1);
        }
    }
}

/// Keeps a thread, so that a lack of them is the error of a call and not a job that never runs.
pub(crate) struct Aside(());

impl Aside {
    pub fn book() -> Result<Self> {
        let mut pool = POOL.lock();
        if pool.threads == 0 {
            pool.grow()?;
        }
        pool.bookings += 1;
        Ok(Self(()))
    }

    pub fn run(&self, job: impl FnOnce() + Send + 'static) {
        let mut pool = POOL.lock();
        pool.jobs.push_back(Box::new(job));
        // Without another thread, the job waits for one of those that there are.
        while pool.jobs.len() > pool.idle && pool.threads < MAX_THREADS && pool.grow().is_ok() {}
        ADDED.notify_one();
    }
}

impl Drop for Aside {
    fn drop(&mut self) {
        if !crate::fork::is_child() {
            POOL.lock().bookings -= 1;
        }
    }
}
