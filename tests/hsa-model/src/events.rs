//! The events on which the host sleeps until an interrupt.
//!
//! A wait ends when an event was set since that thread last woke from it. Newer kernels do the
//! same with "event ages"; plain auto-reset events lose wake-ups that two threads wait for.

use crate::kfd::abi;
use crate::memory::{Cause, Fault, PAGE_BYTES};
use crate::{Errno, topology};
use parking_lot::{Condvar, Mutex};
use std::collections::HashMap;
use std::ops::Range;
use std::time::{Duration, Instant};

/// One for each slot of the event page. ROCr's signals past that limit are waited for by spinning.
const SIGNAL_IDS: Range<u32> = 1..4096;
const OTHER_IDS: Range<u32> = 1 << 30..1 << 31;

#[derive(Default)]
struct Event {
    kind: u32,
    is_set: bool,
    /// The threads that have woken since it was last set.
    seen_by: Vec<libc::pthread_t>,
    exception: abi::MemoryException,
}

impl Event {
    fn set(&mut self) {
        self.is_set = true;
        self.seen_by.clear();
    }

    fn is_news_to(&self, thread: libc::pthread_t) -> bool {
        self.is_set && !self.seen_by.contains(&thread)
    }
}

#[derive(Default)]
pub struct Events {
    table: Mutex<HashMap<u32, Event>>,
    changed: Condvar,
}

impl Events {
    pub fn create(&self, request: &mut abi::CreateEvent) -> Result<(), Errno> {
        let mut table = self.table.lock();
        let mut ids = if request.kind == abi::EVENT_SIGNAL { SIGNAL_IDS } else { OTHER_IDS };
        let id = ids.find(|id| !table.contains_key(id)).ok_or(Errno(libc::ENOSPC))?;
        table.insert(id, Event { kind: request.kind, ..Event::default() });
        (request.id, request.slot, request.trigger_data) = (id, id, id);
        // libhsakmt brings its own event page, and only tests this for zero.
        request.page_offset = (request.kind == abi::EVENT_SIGNAL).into();
        Ok(())
    }

    pub fn destroy(&self, id: u32) -> Result<(), Errno> {
        self.table.lock().remove(&id).ok_or(Errno(libc::EINVAL))?;
        self.changed.notify_all();
        Ok(())
    }

    pub fn set(&self, id: u32) {
        self.table.lock().entry(id).and_modify(Event::set);
        self.changed.notify_all();
    }

    pub fn report_fault(&self, gpu: usize, fault: Fault) {
        let is_read_only = fault.cause == Cause::ReadOnly;
        for event in self.table.lock().values_mut().filter(|event| event.kind == abi::EVENT_MEMORY)
        {
            event.exception = abi::MemoryException {
                not_present: (!is_read_only).into(),
                read_only: is_read_only.into(),
                address: fault.address & !(PAGE_BYTES - 1),
                gpu_id: topology::gpu_id(gpu),
                ..Default::default()
            };
            event.set();
        }
        self.changed.notify_all();
    }

    /// Returns false on a timeout.
    pub fn wait(
        &self,
        awaited: &mut [abi::EventData],
        for_all: bool,
        timeout_ms: u32,
    ) -> Result<bool, Errno> {
        // SAFETY: `pthread_self` has no preconditions.
        let thread = unsafe { libc::pthread_self() };
        let deadline = Instant::now() + Duration::from_millis(timeout_ms.into());
        let needed = if for_all { awaited.len() } else { 1 };
        let mut table = self.table.lock();
        loop {
            let mut news = 0;
            for data in &*awaited {
                let event = table.get(&data.id).ok_or(Errno(libc::EINVAL))?;
                news += usize::from(event.is_news_to(thread));
            }
            if news >= needed {
                break;
            }
            if self.changed.wait_until(&mut table, deadline).timed_out() {
                return Ok(false);
            }
        }
        for data in awaited {
            if let Some(event) = table.get_mut(&data.id).filter(|event| event.is_news_to(thread)) {
                event.seen_by.push(thread);
                data.exception = event.exception;
            }
        }
        Ok(true)
    }
}
