//! Binary semaphores that others have too.

use crate::device::Context;
use crate::failed;
use ash::khr;
use ash::vk::{self};
use gpuproxy_core::Result;
use gpuproxy_core::hal::{self, cannot_share};
use gpuproxy_core::sharing::import_with;
use std::os::fd::{BorrowedFd, FromRawFd, OwnedFd};
use std::sync::Arc;

const SEMAPHORE_HANDLE: vk::ExternalSemaphoreHandleTypeFlags =
    vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD;

pub(crate) struct Signal {
    pub raw: vk::Semaphore,
    context: Arc<Context>,
}

impl Signal {
    fn new(context: &Arc<Context>, outward: bool) -> Result<Self> {
        if !context.physical.features.extensions.contains(&khr::external_semaphore_fd::NAME) {
            return Err(cannot_share(outward, "semaphores"));
        }
        let mut exported = vk::ExportSemaphoreCreateInfo::default().handle_types(SEMAPHORE_HANDLE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut exported);
        // SAFETY: the extension is enabled.
        let raw = unsafe { context.raw.create_semaphore(&info, None) }
            .map_err(failed("vkCreateSemaphore"))?;
        Ok(Self { raw, context: context.clone() })
    }

    pub fn exported(context: &Arc<Context>) -> Result<(Self, OwnedFd)> {
        let (signal, functions) = (Self::new(context, true)?, &context.semaphore_fd);
        let info = vk::SemaphoreGetFdInfoKHR::default()
            .semaphore(signal.raw)
            .handle_type(SEMAPHORE_HANDLE);
        // SAFETY: the semaphore is exportable, and the descriptor is new.
        let descriptor =
            unsafe { functions.get_semaphore_fd(&info).map(|raw| OwnedFd::from_raw_fd(raw)) };
        Ok((signal, descriptor.map_err(failed("vkGetSemaphoreFdKHR"))?))
    }

    pub fn imported(context: &Arc<Context>, descriptor: BorrowedFd) -> Result<Self> {
        let (signal, functions) = (Self::new(context, false)?, &context.semaphore_fd);
        let info = vk::ImportSemaphoreFdInfoKHR::default()
            .semaphore(signal.raw)
            .handle_type(SEMAPHORE_HANDLE);
        // SAFETY: the semaphore is unused.
        import_with(descriptor, &context.physical.info, |fd| unsafe {
            functions.import_semaphore_fd(&info.fd(fd)).map_err(failed("vkImportSemaphoreFdKHR"))
        })?;
        Ok(signal)
    }
}

impl hal::Signal for Signal {}

impl Drop for Signal {
    fn drop(&mut self) {
        // SAFETY: the engine keeps a signal until the device is done with it.
        unsafe { self.context.raw.destroy_semaphore(self.raw, None) };
    }
}
