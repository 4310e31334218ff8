//! Host memory that the client maps too, and that the device has pinned if it can.

use gpuproxy_core::command::Loan;
use gpuproxy_core::{Device, Result, ensure, pointer};
use memmap2::{MmapMut, MmapRaw};

pub(super) struct Share {
    memory: MmapRaw,
    is_pinned: bool,
}

impl Share {
    pub fn new(device: &Device, memory: MmapMut) -> Self {
        let memory = MmapRaw::from(memory);
        // SAFETY: it is new, and is unregistered before it is unmapped.
        let is_pinned =
            unsafe { device.register_new(memory.as_mut_ptr(), memory.len() as u64) }.is_ok();
        Self { memory, is_pinned }
    }

    /// # Safety
    /// This outlasts the command that takes the loan.
    pub unsafe fn lend(&self, offset: u64, size: u64) -> Result<Loan> {
        let fits = offset.checked_add(size).is_some_and(|end| end <= self.memory.len() as u64);
        ensure!(fits, OutOfRange, "the shared memory has no {size} bytes at offset {offset}");
        // SAFETY: the caller's promise, and the range is inside.
        Ok(unsafe { Loan::new(self.memory.as_mut_ptr().add(offset as usize)) })
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if self.is_pinned {
            _ = pointer::unregister(self.memory.as_ptr());
        }
    }
}
