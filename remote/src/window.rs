//! The memory that one channel's bulk data passes through. Over a Unix socket both ends map the same.

use crate::channel::{Reader, Writer};
use crate::socket::Socket;
use memmap2::{MmapMut, MmapOptions};
use rustix::fs::{MemfdFlags, SealFlags};
use std::io;
use std::os::fd::AsFd;

/// One is filled while the other is emptied.
pub const SLOTS: usize = 2;
const SHARED_SLOT_BYTES: usize = 8 << 20;
/// A private slot stays in the cache.
const PRIVATE_SLOT_BYTES: usize = 1 << 20;

pub struct Window {
    memory: MmapMut,
    is_shared: bool,
}

impl Window {
    pub fn private() -> io::Result<Self> {
        Ok(Self { memory: MmapMut::map_anon(SLOTS * PRIVATE_SLOT_BYTES)?, is_shared: false })
    }

    /// The server makes it, sealed, so that neither end can shrink it under the other.
    pub fn offer(socket: &Socket) -> io::Result<Self> {
        let file =
            rustix::fs::memfd_create("gpuproxy", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?;
        rustix::fs::ftruncate(&file, (SLOTS * SHARED_SLOT_BYTES) as u64)?;
        rustix::fs::fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::SEAL)?;
        socket.send_descriptor(file.as_fd()).and_then(|()| Self::shared(&file))
    }

    pub fn accept(socket: &Socket) -> io::Result<Self> {
        Self::shared(&socket.receive_descriptor()?)
    }

    fn shared(file: &std::os::fd::OwnedFd) -> io::Result<Self> {
        // SAFETY: the two ends take turns with each slot.
        let memory = unsafe { MmapOptions::new().len(SLOTS * SHARED_SLOT_BYTES).map_mut(file) }?;
        Ok(Self { memory, is_shared: true })
    }

    pub fn whole(&mut self) -> &mut [u8] {
        &mut self.memory
    }

    pub fn slot_bytes(&self) -> u64 {
        (self.memory.len() / SLOTS) as u64
    }

    /// Its first `size` bytes.
    pub fn slot(&mut self, slot: u8, size: u64) -> io::Result<&mut [u8]> {
        let each = self.slot_bytes() as usize;
        let bytes = self
            .memory
            .chunks_mut(each)
            .nth(slot.into())
            .and_then(|it| it.get_mut(..size as usize));
        bytes.ok_or_else(|| io::Error::other(format!("no slot {slot} holds {size} bytes")))
    }

    /// After the frame that announces it.
    pub fn send(&mut self, slot: u8, size: u64, writer: &mut Writer) -> io::Result<()> {
        if self.is_shared { Ok(()) } else { writer.write_raw(self.slot(slot, size)?) }
    }

    pub fn receive(&mut self, slot: u8, size: u64, reader: &mut Reader) -> io::Result<()> {
        if self.is_shared { Ok(()) } else { reader.read_raw(self.slot(slot, size)?) }
    }
}
