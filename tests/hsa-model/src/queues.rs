//! Creates and destroys queues, each with a thread for its engine.

use crate::counters::Counter;
use crate::driver::Driver;
use crate::engine::Engine;
use crate::kfd::abi;
use crate::memory::{DOORBELLS_PER_GPU, DeviceFile, Register};
use crate::{Errno, aql, clock, doorbells, sdma, topology};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Once};
use std::thread::Thread;

/// What the driver and a queue's engine share.
pub struct Queue {
    pub id: u32,
    pub gpu: usize,
    pub ring: u64,
    pub ring_bytes: u64,
    pub read_pointer: u64,
    pub write_pointer: u64,
    pub doorbell: Register,
    /// From 0 to 15. DMA queues have none that matters.
    pub priority: Option<AtomicU32>,
    pub is_suspended: AtomicBool,
    pub is_destroyed: AtomicBool,
    /// The engine will not touch memory again.
    pub is_finished: AtomicBool,
}

pub struct Queues {
    table: Mutex<BTreeMap<u32, (Arc<Queue>, Thread)>>,
    newest_aql: AtomicU32,
    watcher: Once,
}

impl Default for Queues {
    fn default() -> Self {
        Self { table: Mutex::default(), newest_aql: 0.into(), watcher: Once::new() }
    }
}

impl Queues {
    pub fn create(
        &self,
        driver: &'static Driver,
        request: &mut abi::CreateQueue,
    ) -> Result<(), Errno> {
        let gpu = topology::gpu_with_id(&driver.settings, request.gpu_id)?;
        let is_aql = match request.kind {
            abi::QUEUE_AQL => true,
            abi::QUEUE_SDMA => false,
            kind => fatal!("unknown queue type {kind}"),
        };
        if !request.ring_size.is_power_of_two() {
            return Err(Errno(libc::EINVAL));
        }
        let mut table = self.table.lock();
        let free_id = (0..DOORBELLS_PER_GPU as u32).find(|id| !table.contains_key(id));
        let id = free_id.ok_or(Errno(libc::ENOMEM))?;
        request.id = id;
        request.doorbell_offset = DeviceFile::doorbell_offset(gpu, id as usize);
        let queue = Arc::new(Queue {
            id,
            gpu,
            ring: request.ring,
            ring_bytes: request.ring_size.into(),
            read_pointer: request.read_pointer,
            write_pointer: request.write_pointer,
            doorbell: driver.file.register(request.doorbell_offset),
            priority: is_aql.then(|| request.priority.into()),
            is_suspended: (request.percentage == 0).into(),
            is_destroyed: false.into(),
            is_finished: false.into(),
        });
        // The last queue with this number may have left a ring unanswered.
        queue.doorbell.take();
        let engine = Engine::new(driver, queue.clone());
        let name = format!("gpu{gpu}-{}{id}", if is_aql { "aql" } else { "sdma" });
        let thread = spawn(name, move || {
            let Err(halt) = if is_aql { aql::run(&engine) } else { sdma::run(&engine) };
            engine.finish(halt);
        });
        table.insert(id, (queue, thread));
        drop(table);

        driver.counters.bump(Counter::LiveQueues);
        if is_aql {
            self.newest_aql.store(id, SeqCst);
            driver.counters.set(Counter::NewestQueuePriority, request.priority.into());
        }
        self.watcher.call_once(|| drop(spawn("doorbells".into(), || doorbells::watch(driver))));
        Ok(())
    }

    pub fn update(&self, driver: &Driver, request: &abi::UpdateQueue) -> Result<(), Errno> {
        let table = self.table.lock();
        let (queue, _) = table.get(&request.id).ok_or(Errno(libc::EINVAL))?;
        queue.is_suspended.store(request.percentage == 0, SeqCst);
        if let Some(priority) = &queue.priority {
            priority.store(request.priority, SeqCst);
            if request.id == self.newest_aql.load(SeqCst) {
                driver.counters.set(Counter::NewestQueuePriority, request.priority.into());
            }
        }
        Ok(())
    }

    pub fn destroy(&self, driver: &Driver, id: u32) -> Result<(), Errno> {
        let (queue, thread) = self.table.lock().get(&id).cloned().ok_or(Errno(libc::EINVAL))?;
        queue.is_destroyed.store(true, SeqCst);
        thread.unpark();
        driver.pacer.wake_stalled_engines();
        // Its doorbell is not free for another queue until then.
        clock::wait_briefly_until(|| queue.is_finished.load(SeqCst));
        self.table.lock().remove(&id);
        driver.counters.subtract(Counter::LiveQueues, 1);
        Ok(())
    }

    pub fn wake_rung(&self) {
        for (queue, thread) in self.table.lock().values() {
            if queue.doorbell.was_written() {
                thread.unpark();
            }
        }
    }
}

fn spawn(name: String, body: impl FnOnce() + Send + 'static) -> Thread {
    let thread = std::thread::Builder::new().name(name).spawn(|| {
        // The default slack of 50 us is longer than most of the model's sleeps.
        // SAFETY: this option takes one integer.
        unsafe { libc::prctl(libc::PR_SET_TIMERSLACK, 1000 as libc::c_ulong) };
        // Otherwise the program would wait for a dead engine for ever.
        if catch_unwind(AssertUnwindSafe(body)).is_err() {
            fatal!("a thread of the model panicked");
        }
    });
    thread.unwrap_or_else(|error| fatal!("cannot start a thread: {error}")).thread().clone()
}
