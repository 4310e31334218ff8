//! Memory that both ends of a Unix socket map.

use crate::socket::Socket;
use memmap2::{MmapMut, MmapOptions};
use rustix::fs::{MemfdFlags, SealFlags};
use std::io;
use std::os::fd::{AsFd, OwnedFd};

fn map(file: &OwnedFd, size: u64) -> io::Result<MmapMut> {
    // SAFETY: the two ends take turns with each part of it.
    unsafe { MmapOptions::new().len(size as usize).map_mut(file) }
}

/// The server makes it, sealed, so that neither end can shrink it under the other.
fn create(size: u64) -> io::Result<(OwnedFd, MmapMut)> {
    let file =
        rustix::fs::memfd_create("gpuproxy", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?;
    rustix::fs::ftruncate(&file, size)?;
    rustix::fs::fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::SEAL)?;
    map(&file, size).map(|memory| (file, memory))
}

/// The outer error is the socket's. The inner one leaves the two ends in step.
pub fn offer(socket: &Socket, size: u64) -> io::Result<io::Result<MmapMut>> {
    let made = create(size);
    socket.send_descriptor(made.as_ref().ok().map(|(file, _)| file.as_fd()))?;
    Ok(made.map(|(_, memory)| memory))
}

/// As [`offer`].
pub fn accept(socket: &Socket, size: u64) -> io::Result<io::Result<MmapMut>> {
    let none = || io::Error::other("no shared memory came from the server");
    Ok(socket.receive_any_descriptor()?.ok_or_else(none).and_then(|file| map(&file, size)))
}
