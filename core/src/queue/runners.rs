//! A device's threads that release held commands, and its queues that still have some to release.

use super::backlog::Backlog;
use crate::Result;
use crate::sync::{FairPool, Mutex};
use std::sync::{Arc, OnceLock, Weak};

/// Who is releasing a backlog.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Runner {
    /// Its thread has others to let go on time, so it only issues commands.
    Scheduler,
    /// It does all but what blocks, so a few serve any number of queues.
    Quick,
    Patient,
}

const QUICK_THREADS: usize = 2;
/// Enough for two uploads and two downloads at once.
const PATIENT_THREADS: usize = 4;

pub(crate) struct Runners {
    /// The quick and the patient.
    pools: OnceLock<[FairPool; 2]>,
    /// How many queues the program has, and the backlogs of those that it has dropped.
    queues: Mutex<(usize, Vec<Weak<Backlog>>)>,
}

impl Runners {
    pub fn new() -> Self {
        Self { pools: OnceLock::new(), queues: Mutex::new((0, Vec::new())) }
    }

    /// Before anything is held.
    pub(super) fn start(&self) -> Result<()> {
        if self.pools.get().is_none() {
            _ = self.pools.set([
                FairPool::start("gp-runner", QUICK_THREADS)?,
                FairPool::start("gp-transfer", PATIENT_THREADS)?,
            ]);
        }
        Ok(())
    }

    pub(super) fn spawn(&self, runner: Runner, job: impl FnOnce() + Send + 'static) {
        self.pools.get().expect("the runners start before anything is held")
            [usize::from(runner == Runner::Patient)]
        .spawn(job);
    }

    pub(super) fn note_queue(&self) {
        self.queues.lock().0 += 1;
    }

    /// The program's last queue waits for those before it, whose commands the scheduler may still hold, so that a
    /// program that has released everything can exit.
    pub(super) fn close(&self, backlog: &Arc<Backlog>) {
        let (is_empty, mut queues) = (backlog.close(), self.queues.lock());
        let (open, closed) = &mut *queues;
        if closed.len() == closed.capacity() {
            closed.retain(|backlog| backlog.strong_count() > 0);
        }
        closed.extend((!is_empty).then(|| Arc::downgrade(backlog)));
        *open -= 1;
        let awaited = if *open == 0 { std::mem::take(closed) } else { Vec::new() };
        drop(queues);
        awaited.iter().filter_map(Weak::upgrade).for_each(|backlog| _ = backlog.settle(true));
    }
}
