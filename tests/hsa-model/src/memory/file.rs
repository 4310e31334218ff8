//! The one sparse file that stands for `/dev/kfd` and the render nodes.
//!
//! libhsakmt maps it at the offsets that ioctls return, so `mmap` needs no interposing. It starts
//! with each GPU's registers; allocations follow, and no offset is used twice.

use super::PAGE_BYTES;
use crate::Errno;
use crate::settings::MAX_GPUS;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd, RawFd};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

pub const DOORBELLS_PER_GPU: usize = 1024;
const DOORBELL_BYTES: u64 = 8 * DOORBELLS_PER_GPU as u64;
/// Doorbells, then the page of HDP registers.
const REGISTER_BYTES: u64 = DOORBELL_BYTES + PAGE_BYTES;
/// libhsakmt 5.2 takes the low 32 bits of a doorbell's offset for its place in the page.
const REGISTER_STRIDE: u64 = 1 << 32;
const FILE_BYTES: u64 = 1 << 62;
/// What a register holds until the host writes to it.
const UNWRITTEN: u64 = u64::MAX;

pub fn anonymous_file() -> File {
    // SAFETY: the name is a C string.
    match unsafe { libc::memfd_create(c"hsa-model".as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => fatal!("memfd_create: {}", io::Error::last_os_error()),
        // SAFETY: nothing else owns the new descriptor.
        fd => unsafe { File::from_raw_fd(fd) },
    }
}

pub struct DeviceFile {
    file: File,
    identity: Option<(libc::dev_t, libc::ino_t)>,
    registers: [&'static [AtomicU64]; MAX_GPUS],
    next_offset: AtomicU64,
}

impl DeviceFile {
    pub fn new() -> Self {
        let file = anonymous_file();
        let registers = std::array::from_fn(|gpu| {
            let offset = Self::doorbell_offset(gpu, 0);
            let pages = file.set_len(FILE_BYTES).and_then(|()| map(&file, offset, REGISTER_BYTES));
            let pages = pages.unwrap_or_else(|error| fatal!("cannot map the registers: {error}"));
            // SAFETY: the pages are aligned, this long, and never unmapped.
            let registers: &[AtomicU64] =
                unsafe { std::slice::from_raw_parts(pages.cast(), REGISTER_BYTES as usize / 8) };
            registers.iter().for_each(|register| register.store(UNWRITTEN, SeqCst));
            registers
        });
        let identity = identity(file.as_raw_fd());
        Self { file, identity, registers, next_offset: (MAX_GPUS as u64 * REGISTER_STRIDE).into() }
    }

    pub fn open(&self) -> Result<RawFd, Errno> {
        self.file.try_clone().map(File::into_raw_fd).map_err(|_| Errno(libc::EMFILE))
    }

    pub fn is_open_as(&self, fd: RawFd) -> bool {
        identity(fd) == self.identity
    }

    pub fn doorbell_offset(gpu: usize, slot: usize) -> u64 {
        gpu as u64 * REGISTER_STRIDE + 8 * slot as u64
    }

    pub fn hdp_offset(gpu: usize) -> u64 {
        gpu as u64 * REGISTER_STRIDE + DOORBELL_BYTES
    }

    pub fn register(&self, offset: u64) -> Register {
        let (gpu, byte) = (offset / REGISTER_STRIDE, offset % REGISTER_STRIDE);
        Register(&self.registers[gpu as usize][byte as usize / 8])
    }

    /// How many GPUs' HDP registers were written since the last call.
    pub fn take_hdp_flushes(&self) -> u64 {
        (0..MAX_GPUS).filter_map(|gpu| self.register(Self::hdp_offset(gpu)).take()).count() as u64
    }

    /// The offset of `size` fresh bytes, and the model's own mapping of them.
    pub fn allocate(&self, size: u64) -> Result<(u64, *mut u8), Errno> {
        let offset = self.next_offset.fetch_add(size.next_multiple_of(PAGE_BYTES), SeqCst);
        Ok((offset, map(&self.file, offset, size).map_err(|_| Errno(libc::ENOMEM))?))
    }

    /// # Safety
    /// The pages came from `allocate`, and nothing uses them.
    pub unsafe fn release(host: *mut u8, size: u64) {
        // SAFETY: the caller's promise.
        unsafe {
            libc::madvise(host.cast(), size as usize, libc::MADV_REMOVE);
            libc::munmap(host.cast(), size as usize);
        }
    }
}

/// A word that the host writes with plain stores.
#[derive(Clone, Copy)]
pub struct Register(&'static AtomicU64);

impl Register {
    pub fn host(self) -> *mut u8 {
        self.0.as_ptr().cast()
    }

    pub fn was_written(self) -> bool {
        self.0.load(SeqCst) != UNWRITTEN
    }

    /// The last value written since the last call.
    pub fn take(self) -> Option<u64> {
        Some(self.0.swap(UNWRITTEN, SeqCst)).filter(|&value| value != UNWRITTEN)
    }
}

fn identity(fd: RawFd) -> Option<(libc::dev_t, libc::ino_t)> {
    // SAFETY: a `stat` is integers, and `fstat` takes any descriptor.
    unsafe {
        let mut status = std::mem::zeroed();
        (libc::fstat(fd, &mut status) == 0).then_some((status.st_dev, status.st_ino))
    }
}

fn map(file: &File, offset: u64, size: u64) -> io::Result<*mut u8> {
    let (access, size) = (libc::PROT_READ | libc::PROT_WRITE, size as usize);
    let (anywhere, fd) = (std::ptr::null_mut(), file.as_raw_fd());
    // SAFETY: a new mapping at an address of the kernel's choosing disturbs nothing.
    let pages = unsafe { libc::mmap(anywhere, size, access, libc::MAP_SHARED, fd, offset as i64) };
    if pages == libc::MAP_FAILED {
        return Err(io::Error::last_os_error());
    }
    // A core dump would fill in every hole.
    // SAFETY: the advice changes no contents.
    unsafe { libc::madvise(pages, size, libc::MADV_DONTDUMP) };
    Ok(pages.cast())
}
