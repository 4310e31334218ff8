use crate::executor::{Executor, Marks, Waker};
use crate::fork::ParentOwned;
use crate::queue::Runners;
use crate::schedule::Scheduler;
use crate::spread::Guests;
use crate::{Adapter, DeviceInfo, Result, ensure, fork, trace};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// An open device. It closes, once its work is done, when it and all that was made from it are dropped.
#[derive(Clone)]
pub struct Device(Arc<ParentOwned<Inner>>);

struct Inner {
    adapter: Adapter,
    info: DeviceInfo,
    scheduler: Arc<Scheduler>,
    /// Whether any of its buffers or images is on another device too.
    has_spread: AtomicBool,
    guests: Guests,
    bare: OnceLock<Device>,
    executor: Arc<dyn Executor>,
    runners: Runners,
    trace_number: OnceLock<u64>,
    /// Last, since closing the executor completes commands.
    _trace: WritesTrace,
}

struct WritesTrace;

impl Drop for WritesTrace {
    fn drop(&mut self) {
        trace::write_completed();
    }
}

impl Device {
    pub(crate) fn new(adapter: Adapter, executor: Arc<dyn Executor>) -> Self {
        let (info, scheduler) = (executor.info().clone(), Scheduler::new(executor.clone()));
        let (has_spread, guests, bare, trace_number) = Default::default();
        let runners = Runners::new();
        Self(Arc::new(
            Inner {
                adapter,
                info,
                scheduler,
                has_spread,
                guests,
                bare,
                executor,
                runners,
                trace_number,
                _trace: WritesTrace,
            }
            .into(),
        ))
    }

    /// From now on, its queues are scheduled with those of every process of this user that has joined under the
    /// same name on the same hardware, through any backend.
    pub fn join_schedule(&self, name: &str) -> Result<()> {
        self.0.scheduler.join(name, &self.hardware_key())
    }

    /// Tells its hardware from any other, in every process and through any backend.
    pub fn hardware_key(&self) -> Vec<u8> {
        let uuid = self.native_handles().map_or([0; 16], |handles| handles.uuid);
        if uuid == [0; 16] { self.info().name.as_bytes() } else { &uuid }.into()
    }

    pub(crate) fn scheduler(&self) -> &Arc<Scheduler> {
        &self.0.scheduler
    }

    #[inline]
    pub(crate) fn has_spread(&self) -> bool {
        self.0.has_spread.load(SeqCst)
    }

    pub(crate) fn guests(&self) -> &Guests {
        &self.0.guests
    }

    pub(crate) fn note_spread(&self) {
        self.0.has_spread.store(true, SeqCst);
    }

    /// A second handle on the same executor, for moving data between devices. What is made from it has no replicas, and
    /// does not keep this one open.
    pub(crate) fn bare(&self) -> &Self {
        self.0.bare.get_or_init(|| Self::new(self.0.adapter.clone(), self.0.executor.clone()))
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
    pub fn executor(&self) -> Result<&Arc<dyn Executor>> {
        fork::check()?;
        self.0.executor.check_health()?;
        Ok(&self.0.executor)
    }

    /// Whether `marks` were reached by the deadline. Even if it fails, no lent memory is in use afterwards.
    pub(crate) fn wait(&self, marks: Marks, deadline: Option<Instant>) -> Result<bool> {
        self.0.executor.wait(marks, deadline).inspect(|_| trace::write_completed())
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

    pub(crate) fn trace_number(&self) -> &OnceLock<u64> {
        &self.0.trace_number
    }

    pub(crate) fn runners(&self) -> &Runners {
        &self.0.runners
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        self.scheduler.stop();
        self.bare.get().into_iter().for_each(|bare| self.guests.send_home(bare));
    }
}
