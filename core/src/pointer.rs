//! Buffers named by address, for programs written in the manner of CUDA or HIP.

use crate::{Buffer, BufferDesc, Device, Placement, Result, ensure, error, fork};
use parking_lot::{Mutex, RwLock};
use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

/// No process has memory here, so a device pointer is never taken for the host's, even once it is freed.
const DEVICE_ADDRESSES: Range<usize> = 1 << 62..1 << 63;
/// Of device pointers, and the least gap between allocations, so that an overrun does not name the next.
const SPACING: usize = 4096;

/// How often unregistering looks whether the device, whose work it waits for, is lost.
const HEALTH_CHECK: Duration = Duration::from_millis(100);

struct Allocation {
    buffer: Buffer,
    /// Its part of the buffer: all, unless it is registered.
    part: Range<u64>,
    /// If it is registered: disconnects once the driver has let go of the memory.
    unpinned: Option<Mutex<Receiver<()>>>,
}

impl Allocation {
    fn size(&self) -> u64 {
        self.part.end - self.part.start
    }
}

struct Allocations {
    by_address: BTreeMap<usize, Allocation>,
    /// Addresses come round again only after 4 EiB, which keeps a stale pointer from naming a new allocation.
    next_on_device: usize,
}

static ALLOCATIONS: RwLock<Allocations> = RwLock::new(Allocations {
    by_address: BTreeMap::new(),
    next_on_device: DEVICE_ADDRESSES.start,
});

impl Allocations {
    fn check_vacant(&self, start: NonNull<u8>, size: u64) -> Result<()> {
        let (first, end) = (start.addr().get(), start.addr().get() + size as usize);
        let last = self.by_address.range(..end).next_back();
        ensure!(
            last.is_none_or(|(address, last)| address + last.size().max(1) as usize <= first),
            InvalidValue,
            "the {size} bytes at {start:p} overlap memory that is allocated or registered already"
        );
        Ok(())
    }

    fn device_address(&mut self, size: u64) -> usize {
        let room = |size: u64| (size as usize).next_multiple_of(SPACING) + SPACING;
        loop {
            let wanted = self.next_on_device..self.next_on_device + room(size);
            let last = self.by_address.range(..wanted.end).next_back();
            match last.map_or(0, |(address, last)| address + room(last.size())) {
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
    /// For registered memory it takes in whole pages, and unregistering waits until it is dropped.
    pub buffer: Buffer,
    /// Of the pointer, in the buffer.
    pub offset: u64,
    /// The allocation's part of the buffer.
    pub part: Range<u64>,
    pub is_registered: bool,
}

impl Pointee {
    /// From the pointer to the end of its allocation.
    pub fn rest(&self) -> u64 {
        self.part.end - self.offset
    }
}

/// The first of the pages that hold a range, their size, and the range's offset in them. Fails unless all are mapped.
pub fn pages_around(start: NonNull<u8>, size: u64) -> Result<(*mut u8, u64, u64)> {
    // SAFETY: it only asks.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
    let skew = start.addr().get() as u64 % page;
    let (first, pages) =
        (start.as_ptr().wrapping_sub(skew as usize), (skew + size).next_multiple_of(page));
    // SAFETY: with this flag it does nothing but check that the pages are mapped.
    let is_mapped = unsafe { libc::msync(first.cast(), pages as usize, libc::MS_ASYNC) } == 0;
    ensure!(
        is_mapped,
        InvalidValue,
        "the {size} bytes at {start:p} are not all the process's memory"
    );
    Ok((first, pages, skew))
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
        all.by_address
            .insert(pointer.addr().get(), Allocation { buffer, part: 0..size, unpinned: None });
        Ok(pointer)
    }

    /// Pins memory of the host's own, which then works as that of [`Placement::Host`] does, until [`unregister`].
    ///
    /// # Safety
    /// The range is readable and writable, and stays allocated until it has been unregistered.
    pub unsafe fn register(&self, start: *mut u8, size: u64) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.pin(start, size, false) }
    }

    /// As [`Self::register`], but it waits for nothing.
    ///
    /// # Safety
    /// The same, and no unfinished command fills the memory.
    pub unsafe fn register_new(&self, start: *mut u8, size: u64) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.pin(start, size, true) }
    }

    /// # Safety
    /// As those two.
    unsafe fn pin(&self, start: *mut u8, size: u64, is_new: bool) -> Result<()> {
        let start = NonNull::new(start).filter(|_| size > 0);
        let start = start
            .ok_or_else(|| error!(InvalidValue, "the range to register is empty or at NULL"))?;
        check_on_host(start.as_ptr(), size)?;
        ALLOCATIONS.read().check_vacant(start, size)?;
        let (witness, unpinned) = mpsc::channel();
        // SAFETY: the caller's promise, since unregistering waits for the witness.
        let (resource, skew) = unsafe { self.outside()?.register(start, size, is_new, witness) }?;
        let desc =
            BufferDesc { placement: Placement::Host, label: "registered", ..BufferDesc::default() };
        let (buffer, part) = (self.buffer(resource, skew + size, &desc), skew..skew + size);
        let mut all = ALLOCATIONS.write();
        all.check_vacant(start, size)?;
        all.by_address.insert(
            start.addr().get(),
            Allocation { buffer, part, unpinned: Some(unpinned.into()) },
        );
        Ok(())
    }
}

pub(crate) fn check_on_host(start: *const u8, size: u64) -> Result<()> {
    let end = start.addr().checked_add(size as usize);
    ensure!(
        end.is_some_and(|end| end <= DEVICE_ADDRESSES.start),
        OutOfRange,
        "{size} bytes at {start:p} overflow"
    );
    Ok(())
}

/// Takes the allocation that starts at `pointer` out of the table, to be dropped outside its lock.
fn remove(pointer: *const u8, is_registered: bool) -> Result<Allocation> {
    let found = owned(pointer)?;
    let offset = found.offset - found.part.start;
    ensure!(
        offset == 0,
        InvalidValue,
        "{pointer:p} is {offset} bytes into its allocation, not at its start"
    );
    ensure!(
        found.is_registered == is_registered,
        InvalidValue,
        "{pointer:p} was {}",
        if is_registered { "allocated, so free it" } else { "registered, so unregister it" }
    );
    ensure!(
        !is_registered || found.buffer.graph_uses().load(Relaxed) == 0,
        InvalidValue,
        "a graph has a launch that takes {pointer:p}; release the graph first"
    );
    let removed = ALLOCATIONS.write().by_address.remove(&pointer.addr());
    removed.ok_or_else(|| error!(InvalidValue, "{pointer:p} has been freed"))
}

/// Does not wait: queued commands keep what they use.
pub fn free(pointer: *const u8) -> Result<()> {
    remove(pointer, false).map(drop)
}

/// Waits for the launches that take the memory, and for the transfers that the device has been given. The
/// driver has then let go of it, unless the device is lost.
pub fn unregister(pointer: *const u8) -> Result<()> {
    crate::threads::check_room()?;
    let Allocation { buffer, unpinned, .. } = remove(pointer, true)?;
    let (device, unpinned) =
        (buffer.device().clone(), unpinned.expect("it is registered").into_inner());
    drop(buffer);
    while unpinned.recv_timeout(HEALTH_CHECK) == Err(RecvTimeoutError::Timeout) {
        device.executor()?;
    }
    Ok(())
}

/// `None` for the host's ordinary memory.
pub fn find(pointer: *const u8) -> Result<Option<Pointee>> {
    fork::check()?;
    let all = ALLOCATIONS.read();
    let found = all.by_address.range(..=pointer.addr()).next_back().and_then(|(address, found)| {
        let distance = (pointer.addr() - address) as u64;
        (distance < found.size().max(1)).then(|| Pointee {
            buffer: found.buffer.clone(),
            offset: found.part.start + distance,
            part: found.part.clone(),
            is_registered: found.unpinned.is_some(),
        })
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
