//! Validates commands, and gives them to a queue's backlog.

use crate::backlog::Backlog;
use crate::command::{Command, Launch, Loan, Payload};
use crate::executor::Patience;
use crate::sharing::NativeHandles;
use crate::{Arg, Buffer, Device, Event, Kernel, Result, ensure, fork};
use smallvec::SmallVec;
use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::Arc;

pub const MAX_PATTERN_BYTES: usize = 128;

#[derive(Clone, Copy, Debug, Default)]
pub struct QueueDesc {
    /// Above zero, the queue's work goes ahead of others' where the hardware has priorities.
    pub priority: i32,
}

/// Commands take effect in the order given, and start without a flush.
///
/// After waiting on an event that fails, a queue drops its commands until [`Queue::finish`] reports it.
/// Dropping a queue resumes it, and what it holds still runs.
#[derive(Clone)]
pub struct Queue(Arc<Inner>);

struct Inner {
    backlog: Arc<Backlog>,
    native_handle: u64,
    device: Device,
}

impl Drop for Inner {
    fn drop(&mut self) {
        if fork::check().is_ok() {
            self.backlog.close();
        }
    }
}

impl Device {
    pub fn create_queue(&self, desc: &QueueDesc) -> Result<Queue> {
        let stream = self.executor()?.clone().create_stream(desc.priority)?;
        Ok(Queue(Arc::new(Inner {
            native_handle: stream.native_handle(),
            backlog: Backlog::new(self.clone(), stream),
            device: self.clone(),
        })))
    }
}

impl Queue {
    #[inline]
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// The object is the hardware queue that its kernels run on, which other queues share.
    pub fn native_handles(&self) -> Result<NativeHandles> {
        Ok(NativeHandles { object: self.0.native_handle, ..self.device().native_handles()? })
    }

    /// Every command is validated, but an empty one goes no further.
    #[inline]
    pub(crate) fn submit(
        &self,
        command: &Command,
        is_empty: bool,
        patience: Patience,
    ) -> Result<()> {
        self.device().executor()?;
        if is_empty { Ok(()) } else { self.0.backlog.submit(self.device(), command, patience) }
    }

    /// Runs `groups` workgroups. A slot that the kernel does not use is ignored.
    pub fn launch(&self, kernel: &Kernel, groups: [u32; 3], args: &[Arg]) -> Result<()> {
        self.device().check_owns(kernel.device(), kernel)?;
        let (bound, textures, push) = (SmallVec::new(), Vec::new(), Cow::Borrowed(&[][..]));
        // Bound in place, because moving the command costs as much as validating it.
        let mut command = Command::Launch(Launch {
            kernel: Cow::Borrowed(kernel),
            groups,
            bound,
            textures,
            push,
        });
        if let Command::Launch(launch) = &mut command {
            launch.bind(self.device(), kernel, args)?;
        }
        self.submit(&command, groups.contains(&0), Patience::Immediate)
    }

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
        self.submit_and_wait(&Command::Read { src, dst: unsafe { Loan::new(dst) } }, size == 0)
    }

    pub(crate) fn submit_and_wait(&self, command: &Command, is_empty: bool) -> Result<()> {
        self.device().executor()?;
        if is_empty {
            self.wait_for_all()
        } else {
            self.0.backlog.submit_and_wait(self.device(), command)
        }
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

    /// Waits for all that is queued. A failure is reported once, and the queue then runs commands again.
    pub fn finish(&self) -> Result<()> {
        fork::check()?;
        self.0.backlog.finish()
    }

    /// As [`Self::finish`], but a failure stays with the queue.
    pub(crate) fn wait_for_all(&self) -> Result<()> {
        self.record()?.wait(None)
    }

    /// An event that is complete when all that is queued so far is.
    pub fn record(&self) -> Result<Event> {
        self.device().executor()?;
        Ok(Event::watching(self.0.backlog.mark()))
    }

    /// Holds later commands until `event`, of any queue or device, is complete. The caller does not wait.
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.device().executor()?;
        self.0.backlog.wait_for(self.device(), &event.completion)
    }

    /// Holds commands that have not gone to the device yet, until [`Self::resume`].
    pub fn suspend(&self) -> Result<()> {
        self.device().executor()?;
        self.0.backlog.set_suspended(true);
        Ok(())
    }

    pub fn resume(&self) -> Result<()> {
        fork::check()?;
        // Even on a lost device, so that waiters behind held commands hear of the loss.
        self.0.backlog.set_suspended(false);
        self.device().executor().map(drop)
    }
}

pub(crate) fn check_pattern(pattern: &[u8]) -> Result<()> {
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
