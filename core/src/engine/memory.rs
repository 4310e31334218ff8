//! A backend's buffer, and the mirror in device memory that stands in for host memory that can only be copied.

use super::Hardware;
use crate::Result;
use crate::hal::{self, MemoryKind};
use std::sync::OnceLock;

pub(super) struct Memory {
    pub buffer: Box<dyn hal::Buffer>,
    pub size: u64,
    /// `None` where the buffer needs none. Most that may need one are only ever copied.
    mirror: Option<OnceLock<Box<dyn hal::Buffer>>>,
}

impl Memory {
    pub fn new(buffer: Box<dyn hal::Buffer>, size: u64) -> Self {
        Self { mirror: buffer.is_copy_only().then(OnceLock::new), buffer, size }
    }

    /// Whether a kernel that writes to it brings back all of its binding, over whatever the host has stored there.
    #[inline]
    pub fn is_mirrored(&self) -> bool {
        self.mirror.is_some()
    }

    #[inline]
    pub fn lacks_mirror(&self) -> bool {
        self.mirror.as_ref().is_some_and(|mirror| mirror.get().is_none())
    }

    pub fn make_mirror(&self, hardware: &Hardware) -> Result<()> {
        if let Some(mirror) = self.mirror.as_ref().filter(|_| self.lacks_mirror()) {
            _ = mirror.set(hardware.device.allocate(self.size, MemoryKind::Device)?);
        }
        Ok(())
    }
}

/// A range of a [`Memory`].
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub memory: &'a Memory,
    pub offset: u64,
    pub size: u64,
}

impl<'a> Place<'a> {
    #[inline]
    pub fn raw(self) -> hal::Range<'a> {
        hal::Range { buffer: &*self.memory.buffer, offset: self.offset, size: self.size }
    }

    /// What a kernel is given: the same range of the mirror, where there is one.
    #[inline]
    pub fn for_kernels(self) -> hal::Range<'a> {
        let Some(mirror) = &self.memory.mirror else { return self.raw() };
        let mirror = mirror.get().expect("a mirror is made before it is recorded");
        hal::Range { buffer: &**mirror, ..self.raw() }
    }
}

/// A kernel's buffer, with whether it writes to it.
pub(super) type Binding<'a> = (Place<'a>, bool);
