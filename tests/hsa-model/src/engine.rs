//! What the two kinds of engine share: waiting, seeded delays, and access to single values.

use crate::counters::Counter;
use crate::driver::Driver;
use crate::injections::Injection;
use crate::memory::{Cause, Fault, View};
use crate::queues::Queue;
use bytemuck::Pod;
use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// Why an engine stops for good.
pub enum Halt {
    /// Its queue was destroyed or has reported an error, or its GPU faulted elsewhere.
    Stopped,
    Fault(Fault),
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// # Safety
/// Any bytes are a valid value, and it may be shared while others write to it.
pub unsafe trait Word {}
// SAFETY: an atomic integer.
unsafe impl Word for AtomicU16 {}
// SAFETY: an atomic integer.
unsafe impl Word for AtomicU32 {}
// SAFETY: an atomic integer.
unsafe impl Word for AtomicU64 {}

pub struct Engine {
    pub driver: &'static Driver,
    pub queue: Arc<Queue>,
    pub random: RefCell<fastrand::Rng>,
}

impl Engine {
    pub fn new(driver: &'static Driver, queue: Arc<Queue>) -> Self {
        let seed = driver.settings.seed ^ u64::from(queue.id).reverse_bits();
        Self { driver, queue, random: fastrand::Rng::with_seed(seed).into() }
    }

    pub fn finish(&self, halt: Halt) {
        if let Halt::Fault(fault) = halt {
            self.driver.report_fault(self.queue.gpu, fault);
        }
        self.queue.is_finished.store(true, SeqCst);
    }

    pub fn count(&self, counter: Counter) {
        self.driver.counters.bump(counter);
    }

    pub fn check_running(&self) -> Result<(), Halt> {
        if self.queue.is_destroyed.load(SeqCst) || self.driver.has_faulted(self.queue.gpu) {
            return Err(Halt::Stopped);
        }
        Ok(())
    }

    /// Whether a packet that has reached the memory in `view` may go on.
    pub fn check_packet(&self, view: &View) -> Result<(), Halt> {
        self.check_running()?;
        Ok(view.check_still_mapped()?)
    }

    /// The value that the doorbell last rang with, if it has rung since the last call.
    pub fn answer_doorbell(&self) -> Result<Option<u64>, Halt> {
        self.check_running()?;
        while self.queue.is_suspended.load(SeqCst) {
            self.stall()?;
        }
        Ok(self.queue.doorbell.take().inspect(|_| self.count(Counter::DoorbellRings)))
    }

    /// Sleeps until the doorbell rings or the queue is destroyed, or for less.
    pub fn idle(&self) {
        self.driver.pacer.note_activity();
        std::thread::park();
    }

    /// Sleeps before looking again at memory that the engine waits on.
    pub fn stall(&self) -> Result<(), Halt> {
        self.driver.pacer.nap_while_stalled();
        self.check_running()
    }

    /// Holds a copy or a dispatch back, so that whatever fails to wait for it gets ahead.
    pub fn delay(&self) -> Result<(), Halt> {
        const NORMAL_PRIORITY: u32 = 7;
        let priority = self.queue.priority.as_ref().map_or(NORMAL_PRIORITY, |p| p.load(SeqCst));
        let mut random = self.random.borrow_mut();
        let scale = match random.u8(..32) {
            0 => 10.0,
            1..16 => random.f64(),
            _ => 0.0,
        };
        let reluctance = f64::from(16 - priority.min(15)) / f64::from(16 - NORMAL_PRIORITY);
        let end = Instant::now() + self.driver.settings.delay.mul_f64(scale * reluctance);
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            std::thread::sleep(left.min(Duration::from_millis(1)));
            self.check_running()?;
        }
        Ok(())
    }

    /// Counts a copy or a dispatch towards an injected fault, which is blamed on `address`.
    pub fn check_injected_fault(&self, address: u64) -> Result<(), Fault> {
        if self.driver.injections.strikes(Injection::MemoryFault) {
            return Err(Fault { address, cause: Cause::Injected });
        }
        Ok(())
    }

    /// Reads a value that nothing is writing.
    pub fn read<T: Pod>(&self, address: u64) -> Result<T, Fault> {
        // SAFETY: the bytes are mapped and aligned, and any bytes are a valid `T`.
        self.reach(address, false, |value: *mut T| unsafe { value.read_volatile() })
    }

    pub fn load_u32(&self, address: u64) -> Result<u32, Fault> {
        self.atomic(address, false, |word: &AtomicU32| word.load(SeqCst))
    }

    pub fn load_u64(&self, address: u64) -> Result<u64, Fault> {
        self.atomic(address, false, |word: &AtomicU64| word.load(SeqCst))
    }

    pub fn store_u16(&self, address: u64, value: u16) -> Result<(), Fault> {
        self.atomic(address, true, |word: &AtomicU16| word.store(value, SeqCst))
    }

    pub fn store_u32(&self, address: u64, value: u32) -> Result<(), Fault> {
        self.atomic(address, true, |word: &AtomicU32| word.store(value, SeqCst))
    }

    pub fn store_u64(&self, address: u64, value: u64) -> Result<(), Fault> {
        self.atomic(address, true, |word: &AtomicU64| word.store(value, SeqCst))
    }

    pub fn add_u64(&self, address: u64, amount: u64) -> Result<(), Fault> {
        self.atomic(address, true, |word: &AtomicU64| word.fetch_add(amount, SeqCst)).map(drop)
    }

    fn atomic<W: Word, R>(
        &self,
        address: u64,
        write: bool,
        operation: impl FnOnce(&W) -> R,
    ) -> Result<R, Fault> {
        // SAFETY: the bytes are mapped and aligned for the call, and `W` is a `Word`.
        self.reach(address, write, |word: *mut W| operation(unsafe { &*word }))
    }

    fn reach<T, R>(
        &self,
        address: u64,
        write: bool,
        access: impl FnOnce(*mut T) -> R,
    ) -> Result<R, Fault> {
        View::with(self, |view| {
            let (host, available) = view.translate(address, write)?;
            if available < size_of::<T>() as u64 {
                return Err(Fault { address: address + available, cause: Cause::NotMapped });
            }
            if !host.cast::<T>().is_aligned() {
                fatal!("a packet needs {address:#x} to be aligned to {}", align_of::<T>());
            }
            Ok(access(host.cast()))
        })
    }
}
