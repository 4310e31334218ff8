//! How an engine reaches memory: through its GPU's page table, holding on to what it finds.

use super::{Mapping, lost_pages};
use crate::engine::Engine;
use gpuproxy_gfx1030::{AddressSpace, Region};
use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Cause {
    #[strum(to_string = "it is not mapped to this GPU")]
    NotMapped,
    #[strum(to_string = "it is read-only")]
    ReadOnly,
    #[strum(to_string = "it was freed or unlocked while a packet used it")]
    Revoked,
    #[strum(to_string = "the host pages of its lock are gone")]
    PagesLost,
    #[strum(to_string = "a test injected the fault")]
    Injected,
}

#[derive(Clone, Copy)]
pub struct Fault {
    pub address: u64,
    pub cause: Cause,
}

/// Short-lived, because unmapping waits for every view that holds the buffer.
pub struct View<'a> {
    engine: &'a Engine,
    held: RefCell<Vec<Arc<Mapping>>>,
}

impl View<'_> {
    pub fn with<T>(engine: &Engine, access: impl FnOnce(&View) -> T) -> T {
        let view = View { engine, held: RefCell::default() };
        lost_pages::guard(&view, || access(&view))
    }

    /// The host's pointer for `address`, and how many bytes follow it in the same buffer.
    pub fn translate(&self, address: u64, write: bool) -> Result<(*mut u8, u64), Fault> {
        let region = self.region(address).ok_or(Fault { address, cause: Cause::NotMapped })?;
        if write && !region.writable {
            return Err(Fault { address, cause: Cause::ReadOnly });
        }
        let offset = address - region.start;
        Ok((region.host.wrapping_add(offset as usize), region.size - offset))
    }

    /// Faults if the host has taken away anything that this view has reached.
    pub fn check_still_mapped(&self) -> Result<(), Fault> {
        match self.held.borrow().iter().find(|mapping| mapping.is_revoked.load(SeqCst)) {
            Some(lost) => Err(Fault { address: lost.buffer.region.start, cause: Cause::Revoked }),
            None => Ok(()),
        }
    }

    pub fn has_reached_peer(&self) -> bool {
        let gpu = self.engine.queue.gpu;
        self.held.borrow().iter().any(|mapping| mapping.buffer.kind.belongs_to_peer_of(gpu))
    }

    /// The GPU's address for a host address that this view has reached.
    pub(super) fn gpu_address(&self, host: u64) -> Option<u64> {
        self.held.try_borrow().ok()?.iter().find_map(|mapping| {
            let region = mapping.buffer.region;
            let offset = host.wrapping_sub(region.host as u64);
            (offset < region.size).then(|| region.start + offset)
        })
    }

    /// Faults from the middle of an access that can neither finish nor unwind.
    pub(super) fn abandon(&self, fault: Fault) -> ! {
        self.engine.finish(fault.into());
        self.held.take();
        loop {
            std::thread::park();
        }
    }
}

// SAFETY: a buffer is not released while `held` refers to it. If the program unmaps pages that it
// locked, `lost_pages` keeps the access from returning.
unsafe impl AddressSpace for View<'_> {
    fn region(&self, address: u64) -> Option<Region> {
        let mut held = self.held.borrow_mut();
        if let Some(mapping) = held.iter().find(|mapping| mapping.buffer.contains(address)) {
            return Some(mapping.buffer.region);
        }
        held.push(self.engine.driver.memory.find(self.engine.queue.gpu, address)?);
        held.last().map(|mapping| mapping.buffer.region)
    }
}
