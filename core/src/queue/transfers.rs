//! Writes, reads, copies and fills of plain ranges.

use crate::command::{Command, Loan, Payload};
use crate::executor::Patience;
use crate::{Buffer, Queue, Result, ensure};
use std::marker::PhantomData;

pub const MAX_PATTERN_BYTES: usize = 128;

impl Queue {
    /// Writes the bytes as they are now.
    #[inline]
    pub fn write(&self, buffer: &Buffer, offset: u64, src: &[u8]) -> Result<()> {
        let dst = buffer.region(self.device(), offset, src.len() as u64)?;
        self.submit(
            &Command::Write { dst, src: Payload::Bytes(src.into()) },
            src.is_empty(),
            Patience::MayBlock,
        )
    }

    /// Returns when this and all earlier commands are complete.
    pub fn read(&self, buffer: &Buffer, offset: u64, dst: &mut [u8]) -> Result<()> {
        // SAFETY: the command is complete before the borrow ends.
        unsafe { self.read_raw(buffer, offset, dst.as_mut_ptr(), dst.len() as u64) }
    }

    /// As [`Self::read`], into memory that need not be initialised.
    ///
    /// # Safety
    /// `dst` is writable for `size` bytes.
    pub unsafe fn read_raw(
        &self,
        buffer: &Buffer,
        offset: u64,
        dst: *mut u8,
        size: u64,
    ) -> Result<()> {
        let src = buffer.region(self.device(), offset, size)?;
        // SAFETY: the call outlasts the command, even one that failed part of the way.
        let dst = unsafe { Loan::new(dst) }.awaited(true);
        self.submit_and_wait(&Command::Read { src, dst }, size == 0)
    }

    /// Writes the bytes as they are when the command's turn comes. [`Self::scope`] is the safe form.
    ///
    /// # Safety
    /// `src` is readable for `size` bytes, and changed only by earlier commands, until this one is complete.
    pub unsafe fn write_async(
        &self,
        buffer: &Buffer,
        offset: u64,
        src: *const u8,
        size: u64,
    ) -> Result<()> {
        let dst = buffer.region(self.device(), offset, size)?;
        // SAFETY: the caller's promise.
        let src = Payload::Loan(unsafe { Loan::new(src.cast_mut()) });
        self.submit(&Command::Write { dst, src }, size == 0, Patience::Immediate)
    }

    /// [`Self::scope`] is the safe form.
    ///
    /// # Safety
    /// `dst` is writable for `size` bytes, and used only by commands in order, until this one is complete.
    pub unsafe fn read_async(
        &self,
        buffer: &Buffer,
        offset: u64,
        dst: *mut u8,
        size: u64,
    ) -> Result<()> {
        let src = buffer.region(self.device(), offset, size)?;
        // SAFETY: the caller's promise.
        let dst = unsafe { Loan::new(dst) };
        self.submit(&Command::Read { src, dst }, size == 0, Patience::Immediate)
    }

    /// Lends memory to reads and writes that return at once, then [finishes](Self::finish) the queue.
    pub fn scope<'loan, T>(&self, body: impl FnOnce(&Scope<'_, 'loan>) -> Result<T>) -> Result<T> {
        // A graph would keep the loans.
        self.identity()?;
        let scope = Scope { queue: self, loans: PhantomData };
        let result = body(&scope);
        self.finish().and(result)
    }

    /// Overlapping ranges behave as with `memmove`.
    pub fn copy(
        &self,
        dst: &Buffer,
        dst_offset: u64,
        src: &Buffer,
        src_offset: u64,
        size: u64,
    ) -> Result<()> {
        let dst = dst
            .region(self.device(), dst_offset, size)
            .map_err(|error| error.context("destination"))?;
        let src =
            src.region(self.device(), src_offset, size).map_err(|error| error.context("source"))?;
        self.submit(&Command::Copy { dst, src }, size == 0, Patience::Immediate)
    }

    /// Repeats `pattern` from `offset`; the last repeat may be cut short.
    pub fn fill(&self, buffer: &Buffer, offset: u64, size: u64, pattern: &[u8]) -> Result<()> {
        check_pattern(pattern)?;
        let dst = buffer.region(self.device(), offset, size)?;
        self.submit(&Command::Fill { dst, pattern: pattern.into() }, size == 0, Patience::Immediate)
    }
}

pub(super) fn check_pattern(pattern: &[u8]) -> Result<()> {
    let length = pattern.len();
    ensure!(
        (1..=MAX_PATTERN_BYTES).contains(&length),
        InvalidValue,
        "a pattern has 1 to {MAX_PATTERN_BYTES} bytes, not {length}"
    );
    Ok(())
}

/// Transfers that borrow host memory until [`Queue::scope`] returns.
pub struct Scope<'queue, 'loan> {
    queue: &'queue Queue,
    /// Invariant, so that a loan cannot be shortened to end inside the scope.
    loans: PhantomData<&'loan mut &'loan ()>,
}

impl<'loan> Scope<'_, 'loan> {
    pub fn write(&self, buffer: &Buffer, offset: u64, src: &'loan [u8]) -> Result<()> {
        // SAFETY: the borrow outlives the scope, which waits for the command.
        unsafe { self.queue.write_async(buffer, offset, src.as_ptr(), src.len() as u64) }
    }

    pub fn read(&self, buffer: &Buffer, offset: u64, dst: &'loan mut [u8]) -> Result<()> {
        // SAFETY: the borrow outlives the scope, which waits for the command.
        unsafe { self.queue.read_async(buffer, offset, dst.as_mut_ptr(), dst.len() as u64) }
    }
}

impl Drop for Scope<'_, '_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            _ = self.queue.finish();
        }
    }
}
