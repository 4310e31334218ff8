//! Makes a real device pass for another kind, so that every path of the engine runs on whatever is
//! present. On the way it holds the engine to the backend contract, counts what it does, and injects faults.

use gpuproxy::hal::{self, Abilities, Crossing, Mapping, MemoryKind, QueueRole, Range, downcast};
use gpuproxy::image::Area;
use gpuproxy::native::Shape;
use gpuproxy::rect::{Extent, Pitches};
use gpuproxy::sharing::{NativeHandles, Origin, SharedMemory};
use gpuproxy::{DeviceInfo, Program, Result, ensure};
use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::Duration;

/// Fresh memory is filled with this, so that reading it as zeros proves that it was cleared.
const POISON: u8 = 0xcd;
const MAX_POISONED: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Disguise {
    /// A discrete card whose memory is all mappable, with DMA queues.
    LargeBar,
    /// A discrete card whose memory is not mappable, with the fewest optional features.
    NoBar,
    /// A unified-memory device with very small limits, the largest alignments, no images and only kernels to copy with.
    Cramped,
}

#[derive(Default)]
pub struct Probe {
    pub dispatches: AtomicU64,
    /// Those that follow a dispatch in their batch.
    pub barriers: AtomicU64,
    pub dma_copies: AtomicU64,
    pub image_copies: AtomicU64,
    pub allocations: AtomicU64,
    pub device_bytes: AtomicU64,
    pub host_bytes: AtomicU64,
    /// Unless zero, device allocations fail past this total.
    pub device_budget: AtomicU64,
    pub refuse_host_memory: AtomicBool,
    /// New host memory claims that it can only be copied.
    pub copy_only_host_memory: AtomicBool,
    pub lose_device: AtomicBool,
}

pub(crate) struct Driver {
    pub inner: &'static dyn hal::Driver,
    pub disguise: Disguise,
    pub probe: Arc<Probe>,
}

impl hal::Driver for Driver {
    fn name(&self) -> &'static str {
        self.inner.name()
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        self.inner.devices()
    }

    fn open(&self, index: usize) -> Result<Box<dyn hal::Device>> {
        let inner = self.inner.open(index)?;
        let (mut info, real) = (inner.info().clone(), inner.abilities());
        let discrete = Abilities {
            compute_queues: 3,
            dma_queues: true,
            fast_device_copy: false,
            fast_small_kernels: true,
            host_reads_uncached: true,
            ..real
        };
        let abilities = match self.disguise {
            Disguise::LargeBar => discrete,
            Disguise::NoBar => Abilities {
                confines_to_range: false,
                fast_small_kernels: false,
                max_carried_write: 0,
                ..discrete
            },
            Disguise::Cramped => {
                (info.limits.max_storage_range, info.limits.max_push_size) = (2 << 20, 48);
                (info.limits.storage_alignment, info.limits.uniform_alignment) = (256, 256);
                (info.limits.max_groups, info.limits.max_allocation) = ([65_535, 3, 2], 17 << 20);
                Abilities {
                    compute_queues: 1,
                    dma_queues: false,
                    copies_beside_kernels: false,
                    ..discrete
                }
            }
        };
        Ok(Box::new(Device {
            inner,
            shared: Arc::new(Shared {
                info,
                abilities,
                disguise: self.disguise,
                probe: self.probe.clone(),
            }),
        }))
    }
}

struct Shared {
    info: DeviceInfo,
    abilities: Abilities,
    disguise: Disguise,
    probe: Arc<Probe>,
}

impl Shared {
    fn bytes_of(&self, kind: MemoryKind) -> &AtomicU64 {
        if kind == MemoryKind::Host { &self.probe.host_bytes } else { &self.probe.device_bytes }
    }

    fn check_not_lost(&self) -> Result<()> {
        ensure!(!self.probe.lose_device.load(SeqCst), DeviceLost, "an injected fault");
        Ok(())
    }
}

struct Device {
    inner: Box<dyn hal::Device>,
    shared: Arc<Shared>,
}

impl Device {
    fn counted(
        &self,
        mapping: Option<Mapping>,
        inner: Box<dyn hal::Buffer>,
        size: u64,
        kind: MemoryKind,
    ) -> Box<dyn hal::Buffer> {
        self.shared.probe.allocations.fetch_add(1, SeqCst);
        self.shared.bytes_of(kind).fetch_add(size, SeqCst);
        let is_copy_only = inner.is_copy_only()
            || kind == MemoryKind::Host && self.shared.probe.copy_only_host_memory.load(SeqCst);
        Box::new(Buffer { inner, mapping, is_copy_only, size, kind, shared: self.shared.clone() })
    }
}

impl hal::Device for Device {
    fn info(&self) -> &DeviceInfo {
        &self.shared.info
    }

    fn abilities(&self) -> Abilities {
        self.shared.abilities
    }

    fn allocate(&self, size: u64, kind: MemoryKind) -> Result<Box<dyn hal::Buffer>> {
        let (shared, probe) = (&self.shared, &self.shared.probe);
        assert!(size > 0 && size.is_multiple_of(256) && size <= shared.info.limits.max_allocation);
        let refused = match (kind, probe.device_budget.load(SeqCst)) {
            (MemoryKind::Host, _) => probe.refuse_host_memory.load(SeqCst),
            (_, budget) => budget != 0 && probe.device_bytes.load(SeqCst) + size > budget,
        };
        ensure!(!refused, OutOfMemory, "an injected lack of memory");
        let inner = self.inner.allocate(size, kind)?;
        if let Some(mapping) = inner.mapping() {
            // SAFETY: the mapping is as large as the allocation, which nothing uses yet.
            unsafe { mapping.address.write_bytes(POISON, size.min(MAX_POISONED) as usize) };
        }
        let mapping = match (kind, shared.disguise) {
            (MemoryKind::Device, Disguise::NoBar) => None,
            (MemoryKind::Device, Disguise::LargeBar) => {
                inner.mapping().map(|mapping| Mapping { cached: false, ..mapping })
            }
            _ => inner.mapping(),
        };
        Ok(self.counted(mapping, inner, size, kind))
    }

    unsafe fn pin(&self, start: *mut u8, size: u64) -> Result<Box<dyn hal::Buffer>> {
        // SAFETY: the caller's promise.
        let inner = unsafe { self.inner.pin(start, size) }?;
        Ok(self.counted(inner.mapping(), inner, size, MemoryKind::Host))
    }

    fn images(&self) -> Option<&dyn hal::Images> {
        self.inner.images().filter(|_| self.shared.disguise != Disguise::Cramped)
    }

    /// Only one disguise says which GPU it is, so that others move data as separate GPUs do.
    fn native_handles(&self, _: Option<Crossing>) -> Result<NativeHandles> {
        if self.shared.disguise == Disguise::NoBar {
            self.inner.native_handles(None)
        } else {
            Ok(NativeHandles::default())
        }
    }

    fn allocate_shared(&self, size: u64, origin: Origin) -> Result<Box<dyn hal::Buffer>> {
        Ok(self.counted(None, self.inner.allocate_shared(size, origin)?, size, MemoryKind::Device))
    }

    fn export(&self, object: Crossing) -> Result<SharedMemory> {
        self.inner.export(unwrapped_object(object))
    }

    fn build_kernel(&self, program: &Program, confined: bool) -> Result<Box<dyn hal::Kernel>> {
        Ok(Box::new(Portable(self.inner.build_kernel(program, confined)?)))
    }

    fn compiler(&self) -> Option<&dyn hal::Compiler> {
        self.inner.compiler()
    }

    fn create_queue(&self, role: QueueRole) -> Result<Box<dyn hal::Queue>> {
        let is_dma = matches!(role, QueueRole::Upload | QueueRole::Download);
        Ok(Box::new(Queue {
            inner: self.inner.create_queue(role)?,
            submitted: 0.into(),
            is_dma,
            shared: self.shared.clone(),
        }))
    }
}

/// Not a native kernel, to which fewer limits apply.
struct Portable(Box<dyn hal::Kernel>);

impl hal::Kernel for Portable {}

struct Buffer {
    inner: Box<dyn hal::Buffer>,
    mapping: Option<Mapping>,
    is_copy_only: bool,
    size: u64,
    kind: MemoryKind,
    shared: Arc<Shared>,
}

impl hal::Buffer for Buffer {
    fn mapping(&self) -> Option<Mapping> {
        self.mapping
    }

    fn is_copy_only(&self) -> bool {
        self.is_copy_only
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.shared.bytes_of(self.kind).fetch_sub(self.size, SeqCst);
    }
}

fn unwrapped(range: Range) -> Range {
    let buffer: &Buffer = downcast(range.buffer);
    assert!(range.offset + range.size.max(1) <= buffer.size);
    Range { buffer: &*buffer.inner, ..range }
}

fn unwrapped_object(object: Crossing) -> Crossing {
    match object {
        Crossing::Buffer(buffer) => Crossing::Buffer(&*downcast::<Buffer>(buffer).inner),
        other => other,
    }
}

struct Batch {
    inner: Box<dyn hal::Batch>,
    has_dispatched: bool,
    is_dma: bool,
    shared: Arc<Shared>,
}

impl hal::Batch for Batch {
    unsafe fn begin(&mut self) -> Result<()> {
        self.has_dispatched = false;
        // SAFETY: the caller's promise.
        unsafe { self.inner.begin() }
    }

    fn wait_for(&mut self, queue: &dyn hal::Queue, number: u64) -> Result<()> {
        let queue: &Queue = downcast(queue);
        assert!(queue.submitted.load(SeqCst) >= number);
        self.inner.wait_for(&*queue.inner, number)
    }

    unsafe fn dispatch(
        &mut self,
        kernel: &dyn hal::Kernel,
        bindings: &[Range],
        push: &[u8],
        groups: [u32; 3],
    ) -> Result<()> {
        let limits = &self.shared.info.limits;
        let portable = (kernel as &dyn Any).downcast_ref::<Portable>();
        let counts_items = portable.is_none() && Shape::decode(push)?.workgroup_size == [0; 3];
        let most_bytes = portable.map_or(u64::MAX, |_| limits.max_storage_range);
        let fits = |axis: usize| (1..=limits.max_groups[axis]).contains(&groups[axis]);
        assert!(!self.is_dma && (counts_items.into()..3).all(fits));
        let alignment = limits.storage_alignment.min(limits.uniform_alignment).into();
        assert!(
            bindings.iter().all(|it| it.size <= most_bytes && it.offset.is_multiple_of(alignment))
        );
        assert!(!bindings.iter().any(|it| it.buffer.is_copy_only()));
        self.has_dispatched = true;
        self.shared.probe.dispatches.fetch_add(1, SeqCst);
        let bindings: Vec<_> = bindings.iter().copied().map(unwrapped).collect();
        // SAFETY: the caller's promise.
        unsafe {
            self.inner.dispatch(portable.map_or(kernel, |it| &*it.0), &bindings, push, groups)
        }
    }

    unsafe fn copy(&mut self, dst: Range, src: Range) -> Result<()> {
        let apart = !std::ptr::addr_eq(dst.buffer, src.buffer)
            || dst.offset.abs_diff(src.offset) >= dst.size;
        assert!(dst.size == src.size && dst.size > 0 && apart);
        assert!(!(dst.buffer.is_copy_only() && src.buffer.is_copy_only()));
        assert!(
            self.is_dma
                || self.shared.abilities.copies_beside_kernels
                || dst.buffer.is_copy_only()
                || src.buffer.is_copy_only()
        );
        self.shared.probe.dma_copies.fetch_add(self.is_dma.into(), SeqCst);
        // SAFETY: the caller's promise.
        unsafe { self.inner.copy(unwrapped(dst), unwrapped(src)) }
    }

    unsafe fn write(&mut self, dst: Range, bytes: &[u8]) -> Result<()> {
        let fits =
            dst.size == bytes.len() as u64 && dst.size <= self.shared.abilities.max_carried_write;
        assert!(!self.is_dma && fits && (dst.offset | dst.size).is_multiple_of(4));
        // SAFETY: the caller's promise.
        unsafe { self.inner.write(unwrapped(dst), bytes) }
    }

    unsafe fn copy_rect(
        &mut self,
        dst: (Range, Pitches),
        src: (Range, Pitches),
        extent: Extent,
    ) -> Result<bool> {
        assert!(
            self.is_dma
                && [dst, src].iter().all(|(range, pitches)| range.size >= pitches.reach(extent))
        );
        // SAFETY: the caller's promise.
        unsafe {
            self.inner.copy_rect((unwrapped(dst.0), dst.1), (unwrapped(src.0), src.1), extent)
        }
    }

    unsafe fn copy_image(
        &mut self,
        image: &dyn hal::Image,
        area: Area,
        packed: Range,
        to_image: bool,
    ) -> Result<()> {
        assert!(!self.is_dma && packed.offset.is_multiple_of(16) && !packed.buffer.is_copy_only());
        self.shared.probe.image_copies.fetch_add(1, SeqCst);
        // SAFETY: the caller's promise.
        unsafe { self.inner.copy_image(image, area, unwrapped(packed), to_image) }
    }

    fn bind_textures(&mut self, textures: &[hal::Texture]) {
        self.inner.bind_textures(textures);
    }

    unsafe fn cross(&mut self, object: Crossing, outward: bool) -> Result<()> {
        assert!(!self.is_dma);
        // SAFETY: the caller's promise.
        unsafe { self.inner.cross(unwrapped_object(object), outward) }
    }

    fn timestamp(&mut self) -> Result<()> {
        self.inner.timestamp()
    }

    fn timestamps(&mut self) -> Result<Vec<u64>> {
        self.inner.timestamps()
    }

    fn barrier(&mut self) {
        self.shared.probe.barriers.fetch_add(self.has_dispatched.into(), SeqCst);
        self.inner.barrier();
    }

    fn retire(&mut self) {
        self.inner.retire();
    }

    fn publish(&mut self) {
        self.inner.publish();
    }
}

struct Queue {
    inner: Box<dyn hal::Queue>,
    submitted: AtomicU64,
    is_dma: bool,
    shared: Arc<Shared>,
}

impl hal::Queue for Queue {
    fn native_handle(&self) -> u64 {
        self.inner.native_handle()
    }

    fn create_batch(&self) -> Result<Box<dyn hal::Batch>> {
        Ok(Box::new(Batch {
            inner: self.inner.create_batch()?,
            has_dispatched: false,
            is_dma: self.is_dma,
            shared: self.shared.clone(),
        }))
    }

    unsafe fn submit(&self, batch: &mut dyn hal::Batch, number: u64) -> Result<()> {
        self.shared.check_not_lost()?;
        assert_eq!(self.submitted.swap(number, SeqCst) + 1, number);
        let batch: &mut Batch = (batch as &mut dyn Any).downcast_mut().unwrap();
        // SAFETY: the caller's promise.
        unsafe { self.inner.submit(&mut *batch.inner, number) }
    }

    fn reached(&self) -> Result<u64> {
        self.shared.check_not_lost().and(self.inner.reached())
    }

    fn sleep_until(&self, number: u64, timeout: Duration) -> Result<()> {
        self.shared.check_not_lost().and_then(|()| self.inner.sleep_until(number, timeout))
    }

    fn drain(&self) {
        self.inner.drain();
    }
}
