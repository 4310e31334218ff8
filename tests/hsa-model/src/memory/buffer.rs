//! One allocation or registration, and the host pages behind it.

use super::{DeviceFile, PAGE_BYTES};
use crate::Errno;
use crate::driver::Driver;
use crate::injections::Injection;
use crate::kfd::abi;
use gpuproxy_gfx1030::Region;

const POISON: u8 = 0xa5;
/// How much of each end of an allocation is poisoned. The rest stays sparse.
const POISONED_BYTES: u64 = 2 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Device {
        gpu: usize,
    },
    /// Host memory that the driver allocates.
    Gtt,
    /// Host memory that libhsakmt allocates and then registers at its own address.
    HostPool,
    /// The program's memory, which the GPUs see at another address.
    Lock,
    Registers,
}

#[derive(Clone, Copy)]
pub struct Buffer {
    pub kind: Kind,
    pub region: Region,
}

// SAFETY: the pointer is to memory that the host and every engine share by design.
unsafe impl Send for Buffer {}
// SAFETY: as above.
unsafe impl Sync for Buffer {}

impl Kind {
    pub fn requested(request: &abi::AllocMemory, gpu: usize) -> Result<Self, Errno> {
        match request.flags & abi::MEMORY_KINDS {
            abi::MEMORY_VRAM => Ok(Self::Device { gpu }),
            abi::MEMORY_GTT => Ok(Self::Gtt),
            abi::MEMORY_USERPTR if request.offset == request.address => Ok(Self::HostPool),
            abi::MEMORY_USERPTR => Ok(Self::Lock),
            abi::MEMORY_DOORBELL | abi::MEMORY_MMIO => Ok(Self::Registers),
            _ => Err(Errno(libc::EINVAL)),
        }
    }

    pub fn is_allocation(self) -> bool {
        !matches!(self, Self::Lock | Self::Registers)
    }

    pub fn belongs_to_peer_of(self, gpu: usize) -> bool {
        matches!(self, Self::Device { gpu: owner } if owner != gpu)
    }
}

impl Buffer {
    /// Finds the pages, and tells the request where the host may map them.
    pub fn new(
        driver: &Driver,
        kind: Kind,
        gpu: usize,
        request: &mut abi::AllocMemory,
    ) -> Result<Self, Errno> {
        let size = request.size.next_multiple_of(PAGE_BYTES);
        let is_refused = match kind {
            Kind::Registers => false,
            Kind::Lock => driver.injections.strikes(Injection::Lock),
            _ => driver.injections.refuses_allocation(size),
        };
        if is_refused {
            return Err(Errno(libc::ENOMEM));
        }
        let host;
        (request.offset, host) = match kind {
            Kind::Device { .. } | Kind::Gtt => driver.file.allocate(size)?,
            Kind::HostPool | Kind::Lock => (request.offset, writable_pages(request.offset, size)?),
            Kind::Registers => {
                let offset = match request.flags & abi::MEMORY_MMIO {
                    0 => DeviceFile::doorbell_offset(gpu, 0),
                    _ => DeviceFile::hdp_offset(gpu),
                };
                (offset, driver.file.register(offset).host())
            }
        };
        if kind.is_allocation() {
            let length = size.min(POISONED_BYTES);
            for offset in [0, size - length] {
                // SAFETY: the range lies in fresh pages that nothing uses yet.
                unsafe { host.add(offset as usize).write_bytes(POISON, length as usize) };
            }
        }
        let writable = request.flags & abi::MEMORY_WRITABLE != 0;
        Ok(Self { kind, region: Region { start: request.address, size, host, writable } })
    }

    /// # Safety
    /// No GPU maps it, and it is released once.
    pub unsafe fn release(self) {
        if let Kind::Device { .. } | Kind::Gtt = self.kind {
            // SAFETY: these kinds come from the device file; the rest is the caller's promise.
            unsafe { DeviceFile::release(self.region.host, self.region.size) };
        }
    }

    pub fn contains(&self, address: u64) -> bool {
        address.wrapping_sub(self.region.start) < self.region.size
    }
}

/// KFD takes every page for writing, so it refuses holes and read-only memory. Trying only the
/// two ends for writing leaves a huge range sparse.
fn writable_pages(address: u64, size: u64) -> Result<*mut u8, Errno> {
    let is_writable = |page: u64| {
        // SAFETY: the advice changes no contents, and fails on a bad address.
        unsafe { libc::madvise(page as _, PAGE_BYTES as usize, libc::MADV_POPULATE_WRITE) == 0 }
    };
    // SAFETY: an asynchronous `msync` only checks that the range is mapped.
    let is_mapped = unsafe { libc::msync(address as _, size as usize, libc::MS_ASYNC) == 0 };
    if is_mapped && is_writable(address) && is_writable(address + size - PAGE_BYTES) {
        Ok(address as *mut u8)
    } else {
        Err(Errno(libc::EFAULT))
    }
}
