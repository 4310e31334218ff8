//! Copies between addresses, whatever memory they are in.

use crate::command::{Command, Loan, Payload};
use crate::executor::Patience;
use crate::pointer::{Pointee, check_on_host, find};
use crate::{Placement, Queue, Result, ensure};

impl Queue {
    /// `None` where this device takes the range for the host's, as it does another device's pinned memory.
    fn side(&self, pointer: *const u8, size: u64) -> Result<Option<Pointee>> {
        let Some(found) = find(pointer)? else {
            ensure!(!pointer.is_null(), InvalidValue, "it is NULL");
            return check_on_host(pointer, size).map(|()| None);
        };
        let (buffer, owner) = (&found.buffer, found.buffer.device());
        let is_foreign_host = buffer.placement() != Placement::Device && !owner.is(self.device());
        buffer.region(owner, found.offset, size)?;
        // The engine knows registered memory by its address, and a held command then does not keep it pinned.
        Ok((!is_foreign_host && !found.is_registered).then_some(found))
    }

    /// Copies between any two kinds of memory, as `memmove` does, and returns when this and all earlier
    /// commands are complete.
    ///
    /// # Safety
    /// A side that is not in an allocation is valid for `size` bytes.
    pub unsafe fn memcpy(&self, dst: *mut u8, src: *const u8, size: u64) -> Result<()> {
        // SAFETY: the call outlasts the command.
        unsafe { self.copy_pointers(dst, src, size, true) }
    }

    /// As [`Self::memcpy`], but returns at once.
    ///
    /// # Safety
    /// As [`Self::write_async`] and [`Self::read_async`], for each side that is not in this device's allocations.
    pub unsafe fn memcpy_async(&self, dst: *mut u8, src: *const u8, size: u64) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.copy_pointers(dst, src, size, false) }
    }

    /// # Safety
    /// As [`Self::memcpy`] if it `waits`, and otherwise as [`Self::memcpy_async`].
    unsafe fn copy_pointers(
        &self,
        dst: *mut u8,
        src: *const u8,
        size: u64,
        waits: bool,
    ) -> Result<()> {
        if size == 0 {
            return if waits { self.wait_for_all() } else { self.device().executor().map(drop) };
        }
        let to = self.side(dst, size).map_err(|error| error.context("destination"))?;
        let from = self.side(src, size).map_err(|error| error.context("source"))?;
        let [to, from] = [&to, &from].map(|side| {
            side.as_ref()
                .map(|side| side.buffer.region(self.device(), side.offset, size))
                .transpose()
        });
        // SAFETY: the caller's promise, for these and for the copies between the host's own ranges.
        let command = unsafe {
            match (to?, from?) {
                (Some(dst), Some(src)) => Command::Copy { dst, src },
                (Some(dst), None) => {
                    Command::Write { dst, src: Payload::Loan(Loan::new(src.cast_mut())) }
                }
                (None, Some(src)) => Command::Read { src, dst: Loan::new(dst).awaited(waits) },
                (None, None) if waits => {
                    return self.wait_for_all().map(|()| dst.copy_from(src, size as usize));
                }
                (None, None) => {
                    let between = self.device().create_placed(size, Placement::Host)?;
                    return self
                        .write_async(&between, 0, src, size)
                        .and_then(|()| self.read_async(&between, 0, dst, size));
                }
            }
        };
        if waits {
            self.submit_and_wait(&command, false)
        } else {
            self.submit(&command, false, Patience::Immediate)
        }
    }
}
