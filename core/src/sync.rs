//! The locks and threads that queues, events and the scheduler wait and wake with. Unit tests swap in a model
//! checker's.

use crate::Result;
pub(crate) use crate::aside::Aside;
use crate::threads::thread_pool;
pub(crate) use crate::threads::{join, spawn};
pub(crate) use parking_lot::{Condvar, Mutex, MutexGuard};
use rayon_core::ThreadPool;
use std::collections::VecDeque;
use std::sync::Arc;
pub(crate) use std::{thread, thread_local};

type Job = Box<dyn FnOnce() + Send>;

/// Runs jobs oldest first. rayon alone would prefer those that its own threads add.
pub(crate) struct FairPool {
    threads: ThreadPool,
    jobs: Arc<Mutex<VecDeque<Job>>>,
}

impl FairPool {
    pub fn start(name: &'static str, threads: usize) -> Result<Self> {
        Ok(Self { threads: thread_pool(name, threads)?, jobs: Arc::default() })
    }

    pub fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        let jobs = self.jobs.clone();
        jobs.lock().push_back(Box::new(job));
        self.threads.spawn(move || {
            let oldest = jobs.lock().pop_front();
            oldest.into_iter().for_each(|job| job());
        });
    }
}
