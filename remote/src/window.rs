//! The memory that one channel's bulk data passes through. Over a Unix socket both ends map the same.

use crate::channel::{Reader, Writer};
use crate::shared_memory;
use crate::socket::Socket;
use memmap2::MmapMut;
use std::io;

/// One is filled while the other is emptied.
pub const SLOTS: usize = 2;
const SHARED_BYTES: u64 = SLOTS as u64 * (8 << 20);
/// A private slot stays in the cache.
const PRIVATE_SLOT_BYTES: usize = 1 << 20;

pub struct Window {
    memory: MmapMut,
    /// If the memory is shared: what it came over.
    pub socket: Option<Socket>,
}

impl Window {
    pub fn private() -> io::Result<Self> {
        Ok(Self { memory: MmapMut::map_anon(SLOTS * PRIVATE_SLOT_BYTES)?, socket: None })
    }

    pub fn offer(socket: Socket) -> io::Result<Self> {
        Ok(Self::shared(shared_memory::offer(&socket, SHARED_BYTES)??, socket))
    }

    pub fn accept(socket: Socket) -> io::Result<Self> {
        Ok(Self::shared(shared_memory::accept(&socket, SHARED_BYTES)??, socket))
    }

    fn shared(memory: MmapMut, mut socket: Socket) -> Self {
        socket.deadline = None;
        Self { memory, socket: Some(socket) }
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
        if self.socket.is_some() { Ok(()) } else { writer.write_raw(self.slot(slot, size)?) }
    }

    pub fn receive(&mut self, slot: u8, size: u64, reader: &mut Reader) -> io::Result<()> {
        if self.socket.is_some() { Ok(()) } else { reader.read_raw(self.slot(slot, size)?) }
    }
}
