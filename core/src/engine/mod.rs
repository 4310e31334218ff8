//! Runs commands on a local device, through any backend's [`hal`].
//!
//! Any number of streams share a few lanes, each a hardware queue with a timeline. Within a lane,
//! barriers go only between conflicting ranges; between lanes, conflicts are ordered by whole buffer.

mod batch;
mod blit;
mod buffer;
mod habit;
mod hardware;
mod hazard;
mod heap;
mod image;
mod kernel;
mod lane;
mod launch;
mod memory;
mod outside;
mod ranges;
mod recording;
mod replay;
mod scatter;
mod storage;
mod stream;
mod textures;
mod timing;
mod transfer;
mod worker;

use crate::command::Region;
use crate::executor::{Executor, Marks, Outside, Resource, Stamp, Stream, TIMELINES, Waker};
use crate::hal::{self, MemoryKind, QueueRole};
use crate::image::ImageShape;
use crate::native::{Built, NativeCode};
use crate::{DeviceInfo, ErrorKind, Placement, Result, ensure};
use buffer::EngineBuffer;
use gpuproxy_spirv::{Interface, Program};
use hardware::Hardware;
use heap::Heap;
use kernel::{EngineKernel, RecentKernels};
use lane::Lane;
use parking_lot::{Mutex, RwLock};
use std::ptr::NonNull;
use std::sync::{Arc, OnceLock};
use std::time::Instant;
use storage::Span;
use storage::Storage;
use stream::EngineStream;
use transfer::{PinnedRanges, Staging};

pub use transfer::Crew;

/// The lanes' roles, by index.
const ROLES: [QueueRole; TIMELINES] = [
    QueueRole::Compute(0),
    QueueRole::Compute(1),
    QueueRole::Compute(2),
    QueueRole::Urgent,
    QueueRole::Upload,
    QueueRole::Download,
    QueueRole::Timed,
];
const COMPUTE_LANES: usize = 3;
const URGENT_LANE: usize = 3;
const UPLOAD_LANE: usize = 4;
const DOWNLOAD_LANE: usize = 5;
const TIMED_LANE: usize = 6;

/// Allocation waits for the device while released buffers that its work still uses add up to more.
const MAX_ORPHANED_BYTES: u64 = 512 << 20;

pub struct Engine {
    hardware: Arc<Hardware>,
    lanes: [OnceLock<Arc<Lane>>; TIMELINES],
    /// How many streams each compute lane serves. Also held while a lane is made.
    lane_users: Mutex<[usize; TIMELINES]>,
    heap: Arc<Heap>,
    staging: Staging,
    crew: Arc<Crew>,
    recent: RecentKernels,
    pinned: PinnedRanges,
    /// Held alone by a launch that writes to a copy of a hardware image, and shared by other writes to any.
    image_writes: RwLock<()>,
}

impl Engine {
    pub fn new(device: Box<dyn hal::Device>) -> Arc<Self> {
        let hardware = Arc::new(Hardware::new(device));
        Arc::new(Self {
            heap: Heap::new(hardware.clone()),
            hardware,
            lanes: Default::default(),
            lane_users: Mutex::default(),
            staging: Staging::default(),
            crew: Arc::default(),
            recent: RecentKernels::default(),
            pinned: PinnedRanges::default(),
            image_writes: RwLock::default(),
        })
    }

    #[inline]
    fn lane(&self, index: usize) -> Result<&Arc<Lane>> {
        self.lanes[index].get().map_or_else(|| self.start_lane(index), Ok)
    }

    #[cold]
    fn start_lane(&self, index: usize) -> Result<&Arc<Lane>> {
        let _only_maker = self.lane_users.lock();
        if self.lanes[index].get().is_none() {
            _ = self.lanes[index].set(Lane::start(self.hardware.clone(), index, ROLES[index])?);
        }
        Ok(self.marked_lane(index))
    }

    /// A lane that some mark names, which therefore exists.
    #[inline]
    fn marked_lane(&self, index: usize) -> &Arc<Lane> {
        self.lanes[index].get().expect("a lane exists before it is marked")
    }

    /// The marks that are not known to be reached. This does not ask the device.
    #[inline]
    fn unreached(&self, mut marks: Marks) -> Marks {
        for (lane, number) in marks.0.iter_mut().enumerate() {
            if *number != 0 && self.marked_lane(lane).is_complete(*number) {
                *number = 0;
            }
        }
        marks
    }

    /// Asks the device, but submits nothing.
    #[inline]
    fn has_reached(&self, marks: Marks) -> Result<bool> {
        for (lane, number) in marks.points() {
            if !self.marked_lane(lane).has_reached(number)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn flush(&self, marks: Marks) -> Result<()> {
        marks.points().try_for_each(|(lane, number)| self.marked_lane(lane).flush(number))
    }

    fn finish(&self, marks: Marks) -> Result<()> {
        self.wait(marks, None).map(drop)
    }

    fn finish_all(&self) -> Result<()> {
        self.finish(Marks(
            self.lanes.each_ref().map(|lane| lane.get().map_or(0, |lane| lane.newest())),
        ))
    }

    /// Runs `allocate`, freeing what can be freed if memory is short.
    fn making_room<T>(&self, allocate: impl Fn() -> Result<T>) -> Result<T> {
        if self.heap.orphaned_bytes() > MAX_ORPHANED_BYTES {
            self.finish_all()?;
        }
        allocate().or_else(|error| {
            if error.kind() != ErrorKind::OutOfMemory {
                return Err(self.hardware.report(error));
            }
            // Released buffers may be waiting for their work, and empty blocks for reuse.
            self.finish_all()?;
            self.heap.trim();
            allocate().map_err(|error| self.hardware.report(error))
        })
    }

    fn allocate(&self, size: u64, kind: MemoryKind) -> Result<Arc<Storage>> {
        self.making_room(|| self.heap.allocate(size, kind)).map(Storage::new)
    }

    /// Before a kernel is recorded on the span, while a failure can still be a call's own.
    #[inline]
    fn prepare_for_kernels(&self, span: Span) -> Result<()> {
        let memory = span.place().memory;
        if !memory.lacks_mirror() {
            return Ok(());
        }
        self.making_room(|| memory.make_mirror(&self.hardware))
    }

    fn segment_size(&self) -> u64 {
        self.hardware.limits.segment_size()
    }

    fn least_used_lane(&self) -> usize {
        let users = self.lane_users.lock();
        (0..self.compute_lanes()).min_by_key(|&lane| users[lane]).unwrap_or(0)
    }

    fn compute_lanes(&self) -> usize {
        self.hardware.abilities.compute_queues.clamp(1, COMPUTE_LANES)
    }

    fn stream(self: &Arc<Self>) -> Result<EngineStream> {
        EngineStream::new(self.clone(), self.least_used_lane())
    }

    fn new_buffer(self: &Arc<Self>, size: u64, kind: MemoryKind) -> Result<EngineBuffer> {
        let (info, segment_size) = (self.info(), self.segment_size());
        let (name, memory) = (&info.name, info.limits.memory_size);
        ensure!(
            size <= memory || kind == MemoryKind::Host && size <= segment_size,
            OutOfMemory,
            "cannot allocate {size} bytes: {name} has {memory} in all"
        );
        ensure!(
            size <= segment_size || kind == MemoryKind::Device,
            Limit,
            "a host or shared buffer of {size} bytes is over the limit of {segment_size} on {name}"
        );
        let starts = (0..size.div_ceil(segment_size).max(1)).map(|index| index * segment_size);
        let segments = starts
            .map(|start| self.allocate(segment_size.min(size - start), kind))
            .collect::<Result<_>>();
        let segments = segments.map_err(|error| {
            error.context(format_args!("cannot allocate {size} bytes on {name}"))
        })?;
        Ok(EngineBuffer::new(self.clone(), segments, segment_size))
    }
}

fn native_module(module: &Resource) -> &dyn hal::Module {
    &**hal::downcast::<Box<dyn hal::Module>>(&**module)
}

impl Executor for Engine {
    fn info(&self) -> &DeviceInfo {
        self.hardware.device.info()
    }

    fn check_health(&self) -> Result<()> {
        self.hardware.check_health()
    }

    fn create_buffer(self: Arc<Self>, size: u64, placement: Placement) -> Result<Resource> {
        let buffer = self.new_buffer(
            size,
            match placement {
                Placement::Device => MemoryKind::Device,
                Placement::Host => MemoryKind::Host,
                Placement::Shared => MemoryKind::Shared,
            },
        )?;
        buffer.mark_blank(size);
        Ok(Arc::new(buffer))
    }

    fn suits_host(&self, buffer: &Resource, reads: bool) -> bool {
        let buffer: &EngineBuffer = hal::downcast(&**buffer);
        let first = buffer.leading_span(0, 0);
        let is_for_host = first.storage.allocation.block.kind != MemoryKind::Device;
        buffer.is_one_allocation()
            && first.mapping().is_some_and(|mapping| mapping.cached || is_for_host && !reads)
    }

    fn has_image(&self, shape: &ImageShape) -> bool {
        shape.check().is_ok_and(|bytes| bytes <= self.hardware.limits.max_allocation)
            && self.hardware.device.images().is_some_and(|images| images.has(shape))
    }

    fn create_image(self: Arc<Self>, shape: &ImageShape) -> Result<Resource> {
        Ok(Arc::new(self.new_image(shape, None)?))
    }

    fn host_address(&self, buffer: &Resource) -> Result<NonNull<u8>> {
        self.expose(hal::downcast(&**buffer))
    }

    fn create_kernel(&self, program: Arc<Program>, confined: bool) -> Result<Resource> {
        Ok(Arc::new(self.recent.get_or_build(&self.hardware, program, confined)?))
    }

    fn build_native(&self, code: &NativeCode) -> Result<Built<Resource>> {
        let compiler = self.hardware.device.compiler().ok_or_else(|| code.format.refusal())?;
        if code.build.compile_only {
            let (object, log) = compiler.compile(code)?;
            return Ok(Built { module: Arc::new(object), log, kernels: Vec::new() });
        }
        Ok(compiler.build(code)?.map(|module| Arc::new(module) as Resource))
    }

    fn link_native(&self, objects: &[&Resource], options: &str) -> Result<Built<Resource>> {
        let compiler = self.hardware.device.compiler().expect("it compiled the objects");
        let objects: Vec<_> = objects
            .iter()
            .map(|&object| &**hal::downcast::<Box<dyn hal::Object>>(&**object))
            .collect();
        Ok(compiler.link(&objects, options)?.map(|module| Arc::new(module) as Resource))
    }

    fn native_binary(&self, module: &Resource) -> Result<Vec<u8>> {
        native_module(module).binary()
    }

    fn create_native_kernel(&self, module: &Resource, interface: &Interface) -> Result<Resource> {
        Ok(Arc::new(EngineKernel::native(native_module(module).create_kernel(interface)?)))
    }

    fn create_stream(self: Arc<Self>, priority: i32, timed: bool) -> Result<Box<dyn Stream>> {
        if !timed {
            return Ok(Box::new(if priority > 0 {
                EngineStream::new(self, URGENT_LANE)
            } else {
                self.stream()
            }?));
        }
        let mut stream = EngineStream::new(self.clone(), TIMED_LANE)?;
        // An empty batch that is watched to its end bounds the clocks' difference closely.
        if self.marked_lane(TIMED_LANE).newest() == 0 {
            for _ in 0..3 {
                stream.stamp(&Stamp::default()).and_then(|()| self.finish(stream.marks()))?;
            }
        }
        Ok(Box::new(stream))
    }

    fn await_uses(&self, object: &Resource, writes: bool) -> Result<()> {
        self.finish(hal::downcast::<EngineBuffer>(&**object).conflicts(writes))
    }

    fn is_blank(&self, buffer: &Resource) -> bool {
        hal::downcast::<EngineBuffer>(&**buffer).is_blank()
    }

    fn copy_from_peer(self: Arc<Self>, dst: &Region, src: &Region) -> Result<bool> {
        self.pull(dst, src)
    }

    fn wait(&self, marks: Marks, deadline: Option<Instant>) -> Result<bool> {
        let wait = || {
            self.check_health()?;
            if deadline.is_none() {
                marks
                    .points()
                    .for_each(|(lane, number)| self.marked_lane(lane).await_company(number));
            }
            self.flush(marks)?;
            for (lane, number) in marks.points() {
                if !self.marked_lane(lane).wait(number, deadline)? {
                    return Ok(false);
                }
            }
            // The program may exit now, and a driver's destructors would crash a thread that calls it.
            if deadline.is_none() {
                self.lanes.iter().filter_map(OnceLock::get).for_each(|lane| lane.settle());
            }
            Ok(true)
        };
        wait().inspect_err(|_| {
            marks.points().for_each(|(lane, _)| self.marked_lane(lane).await_deliveries())
        })
    }

    fn notify(&self, marks: Marks, wake: Waker) {
        match self.unreached(marks).points().next() {
            Some((lane, number)) => self.marked_lane(lane).notify(number, wake),
            None => wake(),
        }
    }

    fn outside(self: Arc<Self>) -> Result<Box<dyn Outside>> {
        Ok(Box::new(self))
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        _ = self.finish_all();
        self.lanes.iter().filter_map(OnceLock::get).for_each(|lane| lane.stop());
    }
}
