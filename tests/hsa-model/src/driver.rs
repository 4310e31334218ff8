//! Everything that the driver keeps for one process.

use crate::counters::{Counter, Counters};
use crate::doorbells::Pacer;
use crate::events::Events;
use crate::injections::Injections;
use crate::memory::{DeviceFile, Fault, Memory};
use crate::queues::Queues;
use crate::settings::{MAX_GPUS, Settings};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};

pub struct Driver {
    pub settings: Settings,
    pub file: DeviceFile,
    pub memory: Memory,
    pub events: Events,
    pub queues: Queues,
    pub pacer: Pacer,
    pub counters: Counters,
    pub injections: Injections,
    faulted: [AtomicBool; MAX_GPUS],
}

/// Never freed, since engines run until the process is gone.
static CURRENT: AtomicPtr<Driver> = AtomicPtr::new(null_mut());

impl Driver {
    pub fn existing() -> Option<&'static Self> {
        // SAFETY: it is null or a leaked box.
        unsafe { CURRENT.load(SeqCst).as_ref() }
    }

    /// Takes no lock, which a fork could leave held.
    pub fn get() -> &'static Self {
        extern "C" fn forget_parents_driver() {
            CURRENT.store(null_mut(), SeqCst);
        }
        loop {
            if let Some(driver) = Self::existing() {
                return driver;
            }
            // SAFETY: the handler only stores to an atomic.
            unsafe { libc::pthread_atfork(None, None, Some(forget_parents_driver)) };
            // The loser of a race leaks a driver that nobody used.
            let driver = Box::into_raw(Box::new(Self::new()));
            let _ = CURRENT.compare_exchange(null_mut(), driver, SeqCst, SeqCst);
        }
    }

    fn new() -> Self {
        Self {
            settings: Settings::from_environment(),
            file: DeviceFile::new(),
            memory: Memory::default(),
            events: Events::default(),
            queues: Queues::default(),
            pacer: Pacer::default(),
            counters: Counters::default(),
            injections: Injections::default(),
            faulted: Default::default(),
        }
    }

    /// Wakes whoever may wait for a signal that has changed, on the host or on an engine.
    pub fn interrupt(&self, event: u32) {
        self.events.set(event);
        self.pacer.wake_stalled_engines();
    }

    /// As in KFD, none of the process's queues on that GPU ever runs again.
    pub fn report_fault(&self, gpu: usize, fault: Fault) {
        if !self.faulted[gpu].swap(true, SeqCst) {
            eprintln!("hsa-model: GPU {gpu} faulted at {:#x}: {}", fault.address, fault.cause);
            self.counters.bump(Counter::MemoryFaults);
            self.events.report_fault(gpu, fault);
        }
    }

    pub fn has_faulted(&self, gpu: usize) -> bool {
        self.faulted[gpu].load(SeqCst)
    }
}
