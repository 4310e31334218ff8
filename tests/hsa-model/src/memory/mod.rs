//! The process's buffers, and each GPU's page table.

mod buffer;
mod file;
mod lost_pages;
mod view;

pub use file::{DOORBELLS_PER_GPU, DeviceFile, Register, anonymous_file};
pub use view::{Cause, Fault, View};

use crate::counters::Counter;
use crate::driver::Driver;
use crate::kfd::abi;
use crate::settings::{MAX_GPUS, Settings};
use crate::{Errno, clock, topology};
use buffer::{Buffer, Kind};
use parking_lot::Mutex;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

pub const PAGE_BYTES: u64 = 4096;

/// A buffer in one GPU's page table. Its pages stay for as long as a [`View`] holds a reference.
struct Mapping {
    buffer: Buffer,
    is_revoked: AtomicBool,
}

#[derive(Default)]
struct Tables {
    last_handle: u64,
    buffers: HashMap<u64, Buffer>,
    mappings: [BTreeMap<u64, Arc<Mapping>>; MAX_GPUS],
}

impl Tables {
    fn buffer(&self, handle: u64) -> Result<Buffer, Errno> {
        self.buffers.get(&handle).copied().ok_or(Errno(libc::EINVAL))
    }
}

#[derive(Default)]
pub struct Memory {
    tables: Mutex<Tables>,
    device_bytes_used: [AtomicU64; MAX_GPUS],
}

impl Memory {
    pub fn allocate(&self, driver: &Driver, request: &mut abi::AllocMemory) -> Result<(), Errno> {
        let gpu = topology::gpu_with_id(&driver.settings, request.gpu_id)?;
        let kind = Kind::requested(request, gpu)?;
        let is_public = request.flags & abi::MEMORY_PUBLIC != 0;
        if request.size == 0 || (is_public && !driver.settings.host_reaches_device_memory()) {
            return Err(Errno(libc::EINVAL));
        }
        let size = request.size.next_multiple_of(PAGE_BYTES);
        self.reserve(&driver.settings, kind, size)?;
        let buffer =
            Buffer::new(driver, kind, gpu, request).inspect_err(|_| self.unreserve(kind, size))?;
        if kind == Kind::Lock {
            lost_pages::catch();
            driver.counters.bump(Counter::Locks);
            driver.counters.bump(Counter::LiveLocks);
        } else if kind.is_allocation() {
            driver.counters.bump(Counter::Allocations);
            driver.counters.add(Counter::LiveBytes, size);
        }
        let mut tables = self.tables.lock();
        tables.last_handle += 1;
        request.handle = tables.last_handle;
        tables.buffers.insert(request.handle, buffer);
        Ok(())
    }

    pub fn free(&self, driver: &Driver, handle: u64) -> Result<(), Errno> {
        let buffer = self.tables.lock().buffers.remove(&handle).ok_or(Errno(libc::EINVAL))?;
        (0..MAX_GPUS).for_each(|gpu| self.revoke(&buffer, gpu));
        self.unreserve(buffer.kind, buffer.region.size);
        if buffer.kind == Kind::Lock {
            driver.counters.subtract(Counter::LiveLocks, 1);
        } else if buffer.kind.is_allocation() {
            driver.counters.subtract(Counter::LiveBytes, buffer.region.size);
        }
        // SAFETY: it has just left every table.
        unsafe { buffer.release() };
        Ok(())
    }

    pub fn map(&self, settings: &Settings, handle: u64, gpu: usize) -> Result<(), Errno> {
        let mut tables = self.tables.lock();
        let buffer = tables.buffer(handle)?;
        if buffer.kind.belongs_to_peer_of(gpu) && !settings.peers {
            return Err(Errno(libc::EINVAL));
        }
        let mapping = || Arc::new(Mapping { buffer, is_revoked: false.into() });
        tables.mappings[gpu].entry(buffer.region.start).or_insert_with(mapping);
        Ok(())
    }

    pub fn unmap(&self, handle: u64, gpu: usize) -> Result<(), Errno> {
        let buffer = self.tables.lock().buffer(handle)?;
        self.revoke(&buffer, gpu);
        Ok(())
    }

    pub fn device_bytes_used(&self, gpu: usize) -> u64 {
        self.device_bytes_used[gpu].load(SeqCst)
    }

    /// Returns once any packet that was using the buffer has faulted.
    fn revoke(&self, buffer: &Buffer, gpu: usize) {
        let mapping = self.tables.lock().mappings[gpu].remove(&buffer.region.start);
        if let Some(mapping) = mapping {
            mapping.is_revoked.store(true, SeqCst);
            clock::wait_briefly_until(|| Arc::strong_count(&mapping) == 1);
        }
    }

    fn find(&self, gpu: usize, address: u64) -> Option<Arc<Mapping>> {
        let tables = self.tables.lock();
        let (_, mapping) = tables.mappings[gpu].range(..=address).next_back()?;
        mapping.buffer.contains(address).then(|| mapping.clone())
    }

    fn reserve(&self, settings: &Settings, kind: Kind, size: u64) -> Result<(), Errno> {
        let Kind::Device { gpu } = kind else { return Ok(()) };
        let grow = |used| Some(used + size).filter(|&used| used <= settings.memory_bytes);
        let grown = self.device_bytes_used[gpu].fetch_update(SeqCst, SeqCst, grow);
        grown.map(drop).map_err(|_| Errno(libc::ENOMEM))
    }

    fn unreserve(&self, kind: Kind, size: u64) {
        if let Kind::Device { gpu } = kind {
            self.device_bytes_used[gpu].fetch_sub(size, SeqCst);
        }
    }
}
