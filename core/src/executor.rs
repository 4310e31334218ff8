//! Where validated commands go: the local [`Engine`](crate::engine::Engine), or anything else that can
//! run them, such as a connection to another machine.

use crate::command::{Command, Launch, Region};
use crate::image::ImageShape;
use crate::native::{Built, NativeCode};
pub use crate::schedule::{Arbiter, LEASE, Standing};
use crate::sharing::{NativeHandles, Origin, SharedMemory};
use crate::{DeviceInfo, Placement, Result};
use gpuproxy_spirv::{Interface, Program};
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::mpsc::Sender;
use std::time::Instant;

/// How many timelines one device can have.
pub const TIMELINES: usize = 7;

/// A point on each of a device's timelines; zero is no point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marks(pub [u64; TIMELINES]);

impl Marks {
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        for (mine, &theirs) in self.0.iter_mut().zip(&other.0) {
            *mine = theirs.max(*mine);
        }
    }

    #[inline]
    pub fn without(mut self, timeline: usize) -> Self {
        self.0[timeline] = 0;
        self
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, number| any | number) == 0
    }

    /// Each timeline that has a point, with the point.
    #[inline]
    pub fn points(self) -> impl Iterator<Item = (usize, u64)> {
        self.0.into_iter().enumerate().filter(|&(_, number)| number != 0)
    }
}

/// An executor's own state for a buffer, a kernel or a module, which commands bring back to it.
pub type Resource = Arc<dyn Any + Send + Sync>;

/// A time on the [clock](crate::clock), which is there once its command is complete.
pub type Stamp = Arc<AtomicU64>;

pub type Waker = Box<dyn FnOnce() + Send>;

pub trait Executor: Any + Send + Sync {
    fn info(&self) -> &DeviceInfo;

    /// Fails once the device is lost.
    fn check_health(&self) -> Result<()>;

    /// The buffer reads as zeros.
    fn create_buffer(self: Arc<Self>, size: u64, placement: Placement) -> Result<Resource>;

    /// Whether the host can write to the buffer in place, and if it `reads`, do that at a good speed too.
    fn suits_host(&self, buffer: &Resource, reads: bool) -> bool;

    /// Whether the device has an image of its own for this.
    fn has_image(&self, shape: &ImageShape) -> bool;

    /// Its texels are undefined.
    fn create_image(self: Arc<Self>, shape: &ImageShape) -> Result<Resource>;

    /// Where the host sees a buffer that suits it, as host and shared ones do, for as long as the buffer lives.
    fn host_address(&self, buffer: &Resource) -> Result<NonNull<u8>>;

    /// Unless `confined`, the kernel may skip bounds checks.
    fn create_kernel(&self, program: Arc<Program>, confined: bool) -> Result<Resource>;

    fn build_native(&self, code: &NativeCode) -> Result<Built<Resource>>;

    fn link_native(&self, objects: &[&Resource], options: &str) -> Result<Built<Resource>>;

    fn native_binary(&self, module: &Resource) -> Result<Vec<u8>>;

    fn create_native_kernel(&self, module: &Resource, interface: &Interface) -> Result<Resource>;

    fn create_stream(self: Arc<Self>, priority: i32, timed: bool) -> Result<Box<dyn Stream>>;

    /// Waits for the commands issued so far that conflict with a read of a buffer or an image, or with a write.
    fn await_uses(&self, object: &Resource, writes: bool) -> Result<()>;

    /// Whether it is known that nothing has written to the buffer.
    fn is_blank(&self, buffer: &Resource) -> bool;

    /// Copies from a buffer of any other device, and waits for that. False if there is no direct way.
    fn copy_from_peer(self: Arc<Self>, dst: &Region, src: &Region) -> Result<bool>;

    /// Whether `marks` were reached by the deadline.
    fn wait(&self, marks: Marks, deadline: Option<Instant>) -> Result<bool>;

    /// Calls `wake` when `marks` are nearer to being reached, or the device is lost.
    fn notify(&self, marks: Marks, wake: Waker);

    /// Fails, saying why, where the device's driver is not in this process.
    fn outside(self: Arc<Self>) -> Result<Box<dyn Outside>>;

    /// Where the device serves other clients too.
    fn arbiter(&self) -> Option<Arc<dyn Arbiter>> {
        None
    }
}

/// What joins a device to memory and signals that others own or use too.
pub trait Outside {
    /// A host buffer over the pages that hold the range, and the range's offset in it. The witness is dropped
    /// once the driver has let go of them. Unless it `is_new`, this waits for the reads that may still fill it.
    ///
    /// # Safety
    /// The range stays allocated until then.
    unsafe fn register(
        &self,
        start: NonNull<u8>,
        size: u64,
        is_new: bool,
        witness: Sender<()>,
    ) -> Result<(Resource, u64)>;

    /// In device memory. An exportable one reads as zeros once it has been handed over.
    fn create_buffer(&self, size: u64, origin: Origin) -> Result<Resource>;

    fn create_image(&self, shape: &ImageShape, origin: Origin) -> Result<Resource>;

    /// Of a buffer or an image.
    fn export_memory(&self, object: &Resource) -> Result<SharedMemory>;

    /// A semaphore that is signalled at `marks`.
    fn export_event(&self, marks: Marks) -> Result<OwnedFd>;

    /// The marks that are reached after a wait on the semaphore.
    fn import_event(&self, descriptor: BorrowedFd) -> Result<Marks>;

    /// Of the device, and of a buffer or an image of it.
    fn native_handles(&self, object: Option<&Resource>) -> Result<NativeHandles>;
}

/// Whether a stream may keep its caller while the device works or much memory is copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    Immediate,
    MayBlock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Issue {
    /// It completes by the stream's marks, with no further call.
    Issued,
    /// To be given again with [`Patience::MayBlock`], before any other command.
    WouldBlock,
}

/// Runs commands as if in order. Commands of different streams that conflict on a buffer take effect
/// in the order of their issue.
pub trait Stream: Send {
    /// # Safety
    /// The command was validated for this stream's device, and its kernel stays inside its buffers.
    unsafe fn issue(&mut self, command: &Command, patience: Patience) -> Result<Issue>;

    /// As [`Self::issue`], on a timed stream, with the times of its start and its end.
    ///
    /// # Safety
    /// The same.
    unsafe fn issue_timed(
        &mut self,
        command: &Command,
        patience: Patience,
        stamps: &[Stamp; 2],
    ) -> Result<Issue>;

    /// Whether the launch can be issued part by part, with the same results and at little cost. `None` if finding out
    /// would block.
    fn can_slice(&self, launch: &Launch, patience: Patience) -> Option<bool>;

    /// Paced streams share a hardware queue, so that their work runs, and can be timed, one piece after another.
    fn set_paced(&mut self, is_paced: bool);

    /// Reached when all that was issued, and all that the stream follows, is complete.
    fn marks(&self) -> Marks;

    /// Of the hardware queue that its kernels run on.
    fn native_handle(&self) -> u64;

    /// Holds later commands until `marks`, from a stream of the same executor, are reached.
    fn follow(&mut self, marks: Marks) -> Result<()>;

    /// As [`Self::follow`], for another executor's marks. False if it has no way of its own to hear of them.
    ///
    /// If that executor is lost first, later commands are dropped, up to [`Self::leave_peers`]. Until then it is
    /// given only commands that it [can hold](Self::can_hold).
    fn follow_peer(&mut self, _peer: &dyn Executor, _marks: Marks) -> bool {
        false
    }

    fn can_hold(&self, _command: &Command) -> bool {
        false
    }

    fn leave_peers(&mut self) {}
}
