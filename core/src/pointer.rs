//! Buffers named by address, for programs written in the manner of CUDA or HIP.

use crate::command::{Command, Loan, Payload};
use crate::executor::Patience;
use crate::{Buffer, Device, Placement, Queue, Result, ensure, error, fork};
use parking_lot::RwLock;
use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr::NonNull;

/// No process has memory here, so a device pointer is never taken for the host's, even once it is freed.
const DEVICE_ADDRESSES: Range<usize> = 1 << 62..1 << 63;
/// Of device pointers, and the least gap between allocations, so that an overrun does not name the next.
const SPACING: usize = 4096;

struct Allocations {
    by_address: BTreeMap<usize, Buffer>,
    /// Addresses come round again only after 4 EiB, which keeps a stale pointer from naming a new allocation.
    next_on_device: usize,
}

static ALLOCATIONS: RwLock<Allocations> = RwLock::new(Allocations {
    by_address: BTreeMap::new(),
    next_on_device: DEVICE_ADDRESSES.start,
});

impl Allocations {
    fn device_address(&mut self, size: u64) -> usize {
        let room = |size: u64| (size as usize).next_multiple_of(SPACING) + SPACING;
        loop {
            let wanted = self.next_on_device..self.next_on_device + room(size);
            let last = self.by_address.range(..wanted.end).next_back();
            match last.map_or(0, |(address, buffer)| address + room(buffer.size())) {
                _ if wanted.end > DEVICE_ADDRESSES.end => {
                    self.next_on_device = DEVICE_ADDRESSES.start
                }
                taken if taken > wanted.start => self.next_on_device = taken,
                _ => {
                    self.next_on_device = wanted.end;
                    return wanted.start;
                }
            }
        }
    }
}

/// The allocation that a pointer is into.
#[derive(Clone)]
pub struct Pointee {
    pub buffer: Buffer,
    pub offset: u64,
}

impl Device {
    /// A buffer that lasts until [`free`]. The host can use the pointer unless it is in device memory.
    pub fn allocate(&self, size: u64, placement: Placement) -> Result<NonNull<u8>> {
        let buffer = self.create_placed(size, placement)?;
        let on_host =
            (placement != Placement::Device).then(|| buffer.host_address()).transpose()?;
        let mut all = ALLOCATIONS.write();
        let pointer = on_host.unwrap_or_else(|| {
            NonNull::new(std::ptr::without_provenance_mut(all.device_address(size)))
                .expect("it is not zero")
        });
        all.by_address.insert(pointer.addr().get(), buffer);
        Ok(pointer)
    }
}

/// Does not wait: queued commands keep what they use.
pub fn free(pointer: *const u8) -> Result<()> {
    fork::check()?;
    // Bound to a name, so that it is dropped outside the lock.
    let buffer = ALLOCATIONS.write().by_address.remove(&pointer.addr());
    if buffer.is_none() {
        let offset = owned(pointer)?.offset;
        return Err(error!(
            InvalidValue,
            "{pointer:p} is {offset} bytes into its allocation, not at its start"
        ));
    }
    Ok(())
}

/// `None` for the host's ordinary memory.
pub fn find(pointer: *const u8) -> Result<Option<Pointee>> {
    fork::check()?;
    let all = ALLOCATIONS.read();
    let found =
        all.by_address.range(..=pointer.addr()).next_back().and_then(|(address, buffer)| {
            let offset = (pointer.addr() - address) as u64;
            (offset < buffer.size().max(1)).then(|| Pointee { buffer: buffer.clone(), offset })
        });
    ensure!(
        found.is_some() || !DEVICE_ADDRESSES.contains(&pointer.addr()),
        InvalidValue,
        "device pointer {pointer:p} has been freed, or is past the end of its allocation"
    );
    Ok(found)
}

/// As [`find`], where only an allocation will do.
pub fn owned(pointer: *const u8) -> Result<Pointee> {
    find(pointer)?.ok_or_else(|| {
        error!(InvalidValue, "{pointer:p} is in no allocation of gpuproxy's, or has been freed")
    })
}

impl Queue {
    /// `None` where this device takes the range for the host's, as it does another device's pinned memory.
    fn side(&self, pointer: *const u8, size: u64) -> Result<Option<Pointee>> {
        let Some(found) = find(pointer)? else {
            ensure!(!pointer.is_null(), InvalidValue, "it is NULL");
            ensure!(
                size < DEVICE_ADDRESSES.start as u64
                    && pointer.addr().checked_add(size as usize).is_some(),
                OutOfRange,
                "{size} bytes at {pointer:p} overflow"
            );
            return Ok(None);
        };
        let (buffer, owner) = (&found.buffer, found.buffer.device());
        let is_foreign_host = buffer.placement() != Placement::Device && !owner.is(self.device());
        buffer.region(if is_foreign_host { owner } else { self.device() }, found.offset, size)?;
        Ok((!is_foreign_host).then_some(found))
    }

    /// Copies between any two kinds of memory, as `memmove` does, and returns when this and all earlier
    /// commands are complete.
    ///
    /// # Safety
    /// A side that is not in an allocation is valid for `size` bytes.
    pub unsafe fn memcpy(&self, dst: *mut u8, src: *const u8, size: u64) -> Result<()> {
        // SAFETY: the call outlasts the command.
        unsafe { self.copy_pointers(dst, src, size, true) }
    }

    /// As [`Self::memcpy`], but returns at once.
    ///
    /// # Safety
    /// As [`Self::write_async`] and [`Self::read_async`], for each side that is not in this device's allocations.
    pub unsafe fn memcpy_async(&self, dst: *mut u8, src: *const u8, size: u64) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.copy_pointers(dst, src, size, false) }
    }

    /// # Safety
    /// As [`Self::memcpy`] if it `waits`, and otherwise as [`Self::memcpy_async`].
    unsafe fn copy_pointers(
        &self,
        dst: *mut u8,
        src: *const u8,
        size: u64,
        waits: bool,
    ) -> Result<()> {
        if size == 0 {
            return if waits { self.wait_for_all() } else { self.device().executor().map(drop) };
        }
        let to = self.side(dst, size).map_err(|error| error.context("destination"))?;
        let from = self.side(src, size).map_err(|error| error.context("source"))?;
        let [to, from] = [&to, &from].map(|side| {
            side.as_ref()
                .map(|side| side.buffer.region(self.device(), side.offset, size))
                .transpose()
        });
        // SAFETY: the caller's promise, for these and for the copies between the host's own ranges.
        let command = unsafe {
            match (to?, from?) {
                (Some(dst), Some(src)) => Command::Copy { dst, src },
                (Some(dst), None) => {
                    Command::Write { dst, src: Payload::Loan(Loan::new(src.cast_mut())) }
                }
                (None, Some(src)) => Command::Read { src, dst: Loan::new(dst) },
                (None, None) if waits => {
                    return self.wait_for_all().map(|()| dst.copy_from(src, size as usize));
                }
                (None, None) => {
                    let between = self.device().create_placed(size, Placement::Host)?;
                    return self
                        .write_async(&between, 0, src, size)
                        .and_then(|()| self.read_async(&between, 0, dst, size));
                }
            }
        };
        if waits {
            self.submit_and_wait(&command, false)
        } else {
            self.submit(&command, false, Patience::Immediate)
        }
    }
}
