//! What a server's device can and cannot share with the client's process.

use super::executor::RemoteDevice;
use super::hosted::HostMemory;
use gpuproxy_core::executor::{Marks, Outside, Resource};
use gpuproxy_core::image::ImageShape;
use gpuproxy_core::sharing::{NativeHandles, Origin, SharedMemory};
use gpuproxy_core::{Error, Result, error, pointer};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::mpsc::Sender;

pub struct Boundary(pub Arc<RemoteDevice>);

fn cannot(what: &str) -> Error {
    error!(Unsupported, "a remote device cannot {what}, since its driver is in another process")
}

fn cannot_share(origin: Origin) -> Error {
    match origin {
        Origin::Exportable => cannot("export memory by file descriptor"),
        Origin::Imported(_) => cannot("import memory by file descriptor"),
    }
}

impl Outside for Boundary {
    unsafe fn register(
        &self,
        start: NonNull<u8>,
        size: u64,
        _is_new: bool,
        witness: Sender<()>,
    ) -> Result<(Resource, u64)> {
        let (first, _, skew) = pointer::pages_around(start, size)?;
        // SAFETY: the caller's promise, which holds for whole pages.
        let host = unsafe { HostMemory::lent(first, skew + size, witness) };
        Ok((self.0.object(self.0.link.new_id(), Some(host)), skew))
    }

    fn create_buffer(&self, _: u64, origin: Origin) -> Result<Resource> {
        Err(cannot_share(origin))
    }

    fn create_image(&self, _: &ImageShape, origin: Origin) -> Result<Resource> {
        Err(cannot_share(origin))
    }

    fn export_memory(&self, _: &Resource) -> Result<SharedMemory> {
        Err(cannot_share(Origin::Exportable))
    }

    fn export_event(&self, _: Marks) -> Result<OwnedFd> {
        Err(cannot("export semaphores by file descriptor"))
    }

    fn import_event(&self, _: BorrowedFd) -> Result<Marks> {
        Err(cannot("import semaphores by file descriptor"))
    }

    fn native_handles(&self, _: Option<&Resource>) -> Result<NativeHandles> {
        Err(cannot("give native handles"))
    }
}
