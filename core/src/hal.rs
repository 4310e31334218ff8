//! What a local backend provides: memory, images, kernels, and queues of a few primitive operations.
//!
//! The [`Engine`] is the only caller. It has validated every range, keeps
//! every object alive while the device uses it, and makes every decision; a backend reports only
//! what its caller could not foresee. Objects passed to a backend are always that backend's own.

use crate::engine::Engine;
use crate::executor::Executor;
use crate::format::Format;
use crate::image::{Area, ImageShape, Sampler};
use crate::native::{Built, NativeCode};
use crate::rect::{Extent, Pitches};
use crate::sharing::{NativeHandles, Origin, SharedMemory};
use crate::{Backend, DeviceInfo, Error, Result, error};
use gpuproxy_spirv::{Binding, Interface, Program};
use parking_lot::ReentrantMutex;
use std::any::Any;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::ptr::NonNull;
use std::sync::Arc;
use std::time::Duration;

/// The engine's buffers start and end on multiples of this: the largest alignment that a device asks of an
/// argument, which is NVIDIA's OpenCL.
pub const GRANULE: u64 = 512;

/// What the engine's planning depends on, beyond [`DeviceInfo`].
#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    /// Whether a kernel is confined to the range bound, so that buffers can share an allocation.
    pub confines_to_range: bool,
    /// How many [`QueueRole::Compute`] queues run side by side.
    pub compute_queues: usize,
    /// Whether [`QueueRole::Upload`] and [`QueueRole::Download`] run beside kernels.
    pub dma_queues: bool,
    /// Whether a compute queue takes [`Batch::copy`].
    pub copies_beside_kernels: bool,
    /// `None` unless those two queues take [`Batch::copy_rect`].
    pub dma_rects: Option<RectLimits>,
    /// Whether [`Batch::copy`] beats a kernel within device memory, as it does on a CPU.
    pub fast_device_copy: bool,
    /// Whether a kernel beats it in moving a few bytes across the link.
    pub fast_small_kernels: bool,
    /// Up to this size [`Batch::write`] beats a copy from host memory. Zero without it.
    pub max_carried_write: u64,
    /// Whether the host may read what has been published through a [`Mapping`] that is not cached.
    pub host_reads_uncached: bool,
    /// Whether DMA is slow into lines that a core's own cache holds.
    pub slow_snooping: bool,
}

/// In bytes.
#[derive(Clone, Copy, Debug)]
pub struct RectLimits {
    /// Of each side's first byte, its pitches and the rows' length.
    pub alignment: u64,
    pub max_row_pitch: u64,
    pub max_slice_pitch: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    /// The device's own; mapped where that costs nothing.
    Device,
    /// Mapped, and the device's own where it has such memory.
    Shared,
    /// Mapped and cached host memory that the device can reach.
    Host,
}

/// Where the host sees a buffer. Coherent: what the host writes is visible to batches submitted
/// afterwards, and what a batch [publishes](Batch::publish) is visible once it is complete.
#[derive(Clone, Copy, Debug)]
pub struct Mapping {
    pub address: NonNull<u8>,
    /// If not, it is write-combined: quick to write in order, and very slow to read.
    pub cached: bool,
}

// SAFETY: a mapping is only an address, valid on every thread.
unsafe impl Send for Mapping {}
// SAFETY: as above.
unsafe impl Sync for Mapping {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueueRole {
    Compute(usize),
    /// Compute, ahead of the others where the hardware has priorities.
    Urgent,
    /// Compute, with [`Batch::timestamp`], which may slow a queue.
    Timed,
    /// Only copies of buffers and barriers are recorded for these two.
    Upload,
    Download,
}

/// Held while any driver starts or opens a device, and by a backend while it destroys one. NVIDIA's drivers can hang when
/// threads do those at once, and Vulkan's loader can crash when one looks up a function meanwhile.
pub static LIFETIMES: ReentrantMutex<()> = ReentrantMutex::new(());

/// A local driver interface. Each is a [`Backend`] whose devices the engine runs.
pub trait Driver: Send + Sync {
    /// As [`Backend::name`].
    fn name(&self) -> &'static str;
    /// As [`Backend::devices`].
    fn devices(&self) -> Result<Vec<DeviceInfo>>;
    fn open(&self, index: usize) -> Result<Box<dyn Device>>;
}

impl<D: Driver> Backend for D {
    fn name(&self) -> &'static str {
        Driver::name(self)
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        let _alone = LIFETIMES.lock();
        Driver::devices(self)
    }

    fn open(&self, index: usize) -> Result<Arc<dyn Executor>> {
        let _alone = LIFETIMES.lock();
        Ok(Engine::new(Driver::open(self, index)?))
    }
}

pub trait Device: Send + Sync {
    fn info(&self) -> &DeviceInfo;
    fn abilities(&self) -> Abilities;
    /// The contents are undefined. `size` is a multiple of [`GRANULE`].
    fn allocate(&self, size: u64, kind: MemoryKind) -> Result<Box<dyn Buffer>>;
    /// Whole pages of the host's own, as [`MemoryKind::Host`] memory that is mapped where it is.
    ///
    /// # Safety
    /// They stay mapped for as long as the buffer lives.
    unsafe fn pin(&self, start: *mut u8, size: u64) -> Result<Box<dyn Buffer>>;
    /// `None` where it has none of its own.
    fn images(&self) -> Option<&dyn Images>;
    /// Every binding of `program` has a count. Unless `confined`, it may skip bounds checks.
    fn build_kernel(&self, program: &Program, confined: bool) -> Result<Box<dyn Kernel>>;
    /// `None` where it takes no native code.
    fn compiler(&self) -> Option<&dyn Compiler> {
        None
    }
    /// Every role can be had, if need be by sharing a hardware queue.
    fn create_queue(&self, role: QueueRole) -> Result<Box<dyn Queue>>;

    /// Has `record` give dispatches and barriers to something that batches of compute queues can run any number of
    /// times, at once too. `None` where the driver has no such thing.
    fn prerecord(
        &self,
        _record: &dyn Fn(&mut dyn Batch) -> Result<()>,
    ) -> Result<Option<Box<dyn Prerecorded>>> {
        Ok(None)
    }

    /// Readies a copy on the upload queue from `peers`, which is any other open device's, to `own`. False if
    /// there can be none.
    fn join_peer(&self, _own: &dyn Buffer, _peers: &dyn Buffer) -> Result<bool> {
        Ok(false)
    }

    /// Of the device, and of a buffer or an image. The offset is left at zero.
    fn native_handles(&self, object: Option<Crossing>) -> Result<NativeHandles>;
    /// As [`Self::allocate`], in device memory that is not mapped.
    fn allocate_shared(&self, _size: u64, origin: Origin) -> Result<Box<dyn Buffer>> {
        Err(cannot_share(matches!(origin, Origin::Exportable), "memory"))
    }
    /// Fails unless the buffer or image was made exportable.
    fn export(&self, _object: Crossing) -> Result<SharedMemory> {
        Err(cannot_share(true, "memory"))
    }
    /// With a descriptor of it.
    fn create_signal(&self) -> Result<(Box<dyn Signal>, OwnedFd)> {
        Err(cannot_share(true, "semaphores"))
    }
    fn import_signal(&self, _descriptor: BorrowedFd) -> Result<Box<dyn Signal>> {
        Err(cannot_share(false, "semaphores"))
    }
}

pub fn cannot_share(outward: bool, what: &str) -> Error {
    let verb = if outward { "export" } else { "import" };
    error!(Unsupported, "the device's driver cannot {verb} {what} by file descriptor")
}

/// A device's own images and samplers.
pub trait Images {
    fn has(&self, shape: &ImageShape) -> bool;
    /// One that the device has. The contents are undefined, unless they are imported.
    fn create(&self, shape: &ImageShape, origin: Option<Origin>) -> Result<Box<dyn Image>>;
    /// The most textures that `program` can be built to take as the device's own. It may be none.
    fn max_textures(&self, program: &Program) -> usize;
    /// A handle, good while `image` lives, if `binding` can use it in `format` through each of `samplers`.
    fn bind_image(
        &self,
        image: &dyn Image,
        format: Format,
        binding: &Binding,
        samplers: &[Sampler],
    ) -> Result<Option<u64>>;
    /// A handle, good while the device lives, if it has such a sampler.
    fn bind_sampler(&self, sampler: Sampler) -> Result<Option<u64>>;
}

/// One element of an image or sampler binding: handles from [`Images`], or zero for what it does not take.
#[derive(Clone, Copy)]
pub struct Texture {
    pub image: u64,
    pub sampler: u64,
    pub size: [u32; 3],
}

/// A binary semaphore that others have too.
pub trait Signal: Any + Send + Sync {}

/// What passes between the device's own work and outside use.
#[derive(Clone, Copy)]
pub enum Crossing<'a> {
    Buffer(&'a dyn Buffer),
    Image(&'a dyn Image),
    Signal(&'a dyn Signal),
}

pub trait Buffer: Any + Send + Sync {
    fn mapping(&self) -> Option<Mapping>;

    /// Whether it is host memory that only [`Batch::copy`] takes: on any queue, and never on both sides.
    fn is_copy_only(&self) -> bool {
        false
    }
}

pub trait Image: Any + Send + Sync {}

pub trait Kernel: Any + Send + Sync {}

pub trait Prerecorded: Any + Send + Sync {}

/// Builds a backend's native code.
pub trait Compiler {
    fn build(&self, code: &NativeCode) -> Result<Built<Box<dyn Module>>>;
    /// `code` is OpenCL C. Also returns the log.
    fn compile(&self, code: &NativeCode) -> Result<(Box<dyn Object>, String)>;
    fn link(&self, objects: &[&dyn Object], options: &str) -> Result<Built<Box<dyn Module>>>;
}

/// Native code that is yet to be linked.
pub trait Object: Any + Send + Sync {}

/// Native code that can run.
pub trait Module: Any + Send + Sync {
    /// Its dispatches have a [`Shape`](crate::native::Shape) and parameters in place of push constants.
    fn create_kernel(&self, interface: &Interface) -> Result<Box<dyn Kernel>>;
    fn binary(&self) -> Result<Vec<u8>>;
}

/// Inside its buffer. Only a binding can be empty, and it then has room to be rounded up.
#[derive(Clone, Copy)]
pub struct Range<'a> {
    pub buffer: &'a dyn Buffer,
    pub offset: u64,
    pub size: u64,
}

/// Operations that may overlap one another, and those of the queue's unfinished batches, except across a
/// barrier. A batch is filled just before it is submitted, and a queue's batches one at a time, so a backend
/// may start each operation at once.
///
/// # Safety
/// For each method: what an operation names must outlive the batch's completion.
pub trait Batch: Any + Send {
    /// Empties the batch for recording.
    ///
    /// # Safety
    /// The batch is new or complete.
    unsafe fn begin(&mut self) -> Result<()>;

    /// Comes first: this batch and later ones start once `queue` has reached `number`, which is submitted. They may
    /// wait for its later submitted batches too.
    fn wait_for(&mut self, queue: &dyn Queue, number: u64) -> Result<()>;

    /// For the next dispatch, whose kernel takes them. Only on a device that has [`Images`].
    fn bind_textures(&mut self, _textures: &[Texture]) {}

    /// # Safety
    /// `bindings` has a range for each of the kernel's buffers, in order, and they,
    /// `push` and `groups` are within the device's limits. Work-items along a native grid's first axis have none.
    unsafe fn dispatch(
        &mut self,
        kernel: &dyn Kernel,
        bindings: &[Range],
        push: &[u8],
        groups: [u32; 3],
    ) -> Result<()>;

    /// At any alignment.
    ///
    /// # Safety
    /// The ranges are of one size and do not overlap.
    unsafe fn copy(&mut self, dst: Range, src: Range) -> Result<()>;

    /// Stores bytes that the driver carries among its commands.
    ///
    /// # Safety
    /// They are as many as the range has, which is whole words of device memory within [`Abilities::max_carried_write`].
    unsafe fn write(&mut self, _dst: Range, _bytes: &[u8]) -> Result<()> {
        Err(error!(Internal, "the device carries no writes"))
    }

    /// Each range is its rect's hull. False, with nothing copied, if the driver cannot take a rect just now.
    ///
    /// # Safety
    /// The rects are within [`Abilities::dma_rects`] and do not overlap. No pitch is less than what it steps over.
    unsafe fn copy_rect(
        &mut self,
        _dst: (Range, Pitches),
        _src: (Range, Pitches),
        _extent: Extent,
    ) -> Result<bool> {
        Ok(false)
    }

    /// Copies bits, converting nothing. Only on a device that has [`Images`], and not on an upload or download queue.
    ///
    /// # Safety
    /// `area` is inside the image and not empty. `packed` is of its size, and starts at a multiple of 16.
    unsafe fn copy_image(
        &mut self,
        _image: &dyn Image,
        _area: Area,
        _packed: Range,
        _to_image: bool,
    ) -> Result<()> {
        Err(error!(Internal, "the device has no images"))
    }

    /// Releases memory to outside use or acquires it; signals a semaphore, here or later in the batch, or waits on
    /// one, here or earlier. Not on an upload or download queue.
    ///
    /// # Safety
    /// The object outlives the batch's completion.
    unsafe fn cross(&mut self, object: Crossing, outward: bool) -> Result<()>;

    /// # Safety
    /// As for each of its dispatches.
    unsafe fn run_prerecorded(&mut self, _prerecorded: &dyn Prerecorded) -> Result<()> {
        Err(error!(Internal, "the device prerecords nothing"))
    }

    /// Notes the time when all before it is complete. Only on a [`QueueRole::Timed`] queue.
    fn timestamp(&mut self) -> Result<()> {
        Err(error!(Internal, "the queue keeps no time"))
    }

    /// Once the batch is complete: each of those times, in nanoseconds from any start.
    fn timestamps(&mut self) -> Result<Vec<u64>> {
        Ok(Vec::new())
    }

    fn barrier(&mut self);

    /// Comes last, if the host is to read what the batch wrote.
    fn publish(&mut self);

    /// Once the batch is complete: lets go of whatever would keep a buffer's memory.
    fn retire(&mut self) {}
}

/// Runs batches in order, and counts them on a timeline.
pub trait Queue: Any + Send + Sync {
    fn native_handle(&self) -> u64;

    fn create_batch(&self) -> Result<Box<dyn Batch>>;

    /// Starts `batch`. When it is complete, the timeline reaches `number`.
    ///
    /// # Safety
    /// `batch` is from this queue and begun. Calls do not overlap, and number the batches 1, 2, 3 and so on.
    unsafe fn submit(&self, batch: &mut dyn Batch, number: u64) -> Result<()>;

    /// The number of the last complete batch.
    fn reached(&self) -> Result<u64>;

    /// Sleeps until submitted batch `number` is complete, or for about `timeout`.
    fn sleep_until(&self, number: u64, timeout: Duration) -> Result<()>;

    /// Returns when the device no longer uses anything submitted, even after a failure.
    fn drain(&self);
}

/// A backend's own type behind one of these traits.
///
/// # Panics
/// If the object is another backend's, which the runtime never lets through.
#[inline]
pub fn downcast<T: Any>(object: &dyn Any) -> &T {
    object.downcast_ref().expect("an object of another backend")
}
