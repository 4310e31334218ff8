//! An open device.

use crate::batch::Prerecorded;
use crate::buffer::Buffer;
use crate::external::Source;
use crate::failed;
use crate::image::Image;
use crate::instance::Instance;
use crate::kernel::Kernel;
use crate::memory::{Memory, Residence};
use crate::physical::{Family, Physical};
use crate::queue::Queue;
use crate::signal::Signal;
use ash::vk::{self, Handle};
use ash::{ext, khr};
use gpuproxy_core::cache::KernelCache;
use gpuproxy_core::hal::{self, Abilities, Crossing, MemoryKind, QueueRole, downcast};
use gpuproxy_core::image::Sampler;
use gpuproxy_core::sharing::{NativeHandles, Origin, SharedMemory};
use gpuproxy_core::{DeviceInfo, Program, Result, ensure, error};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static NVIDIA_DEVICES: AtomicUsize = AtomicUsize::new(0);
/// Version 580 of that driver crashes in creating a process's 37th.
const MAX_NVIDIA_DEVICES: usize = 32;

/// The logical device. Every object made from it holds it.
pub(crate) struct Context {
    pub raw: ash::Device,
    pub push_descriptors: khr::push_descriptor::Device,
    pub memory_fd: khr::external_memory_fd::Device,
    pub host_memory: ext::external_memory_host::Device,
    pub semaphore_fd: khr::external_semaphore_fd::Device,
    pub physical: Physical,
    pub cache: KernelCache,
    pub compute_queues: Vec<SharedQueue>,
    /// Each is made when first needed. There are only 500 kinds.
    pub samplers: Mutex<FxHashMap<Sampler, vk::Sampler>>,
    pub instance: Arc<Instance>,
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: every object holds the context, so all are gone, and each queue waited for its work.
        unsafe {
            self.samplers
                .get_mut()
                .values()
                .for_each(|&sampler| self.raw.destroy_sampler(sampler, None));
            let _alone = hal::LIFETIMES.lock();
            self.raw.destroy_device(None);
            NVIDIA_DEVICES.fetch_sub(self.physical.info.has_nvidias_own_driver().into(), Relaxed);
        }
    }
}

/// Vulkan wants submissions to one queue to take turns.
pub(crate) type SharedQueue = Arc<Mutex<vk::Queue>>;

pub(crate) struct Device {
    pub context: Arc<Context>,
    pub memory: Arc<Memory>,
    dma_queues: Vec<SharedQueue>,
}

impl Device {
    pub fn open(instance: Arc<Instance>, mut physical: Physical) -> Result<Self> {
        // The last compute queue is the urgent one.
        let priorities = [0.5, 0.5, 1.0];
        let queue_info = |family: Family, priorities| {
            vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family.index)
                .queue_priorities(priorities)
        };
        let (compute, dma) = (physical.compute_family, physical.dma_family);
        let mut queues =
            vec![queue_info(compute, &priorities[priorities.len() - compute.queues as usize..])];
        queues.extend(dma.map(|dma| queue_info(dma, &priorities[..dma.queues as usize])));

        let extensions: Vec<_> =
            physical.features.extensions.iter().map(|name| name.as_ptr()).collect();
        let handle = physical.handle;
        let counted = usize::from(physical.info.has_nvidias_own_driver());
        ensure!(
            NVIDIA_DEVICES.load(Relaxed) + counted <= MAX_NVIDIA_DEVICES,
            Limit,
            "a process can have {MAX_NVIDIA_DEVICES} devices of NVIDIA's Vulkan driver open at once; share one"
        );
        let raw = physical.features.with_chain(|features| {
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions);
            // SAFETY: all that is asked for is what the device reported.
            unsafe { instance.raw.create_device(handle, &info.push_next(features), None) }
        });
        let raw = raw.map_err(failed("vkCreateDevice"))?;
        NVIDIA_DEVICES.fetch_add(counted, Relaxed);
        let queues_of = |family: Family| {
            // SAFETY: the queues were asked for above.
            let queue =
                |index| Arc::new(Mutex::new(unsafe { raw.get_device_queue(family.index, index) }));
            (0..family.queues).map(queue).collect::<Vec<_>>()
        };
        let (compute_queues, dma_queues) =
            (queues_of(compute), dma.map(queues_of).unwrap_or_default());
        let context = Arc::new(Context {
            push_descriptors: khr::push_descriptor::Device::new(&instance.raw, &raw),
            memory_fd: khr::external_memory_fd::Device::new(&instance.raw, &raw),
            host_memory: ext::external_memory_host::Device::new(&instance.raw, &raw),
            semaphore_fd: khr::external_semaphore_fd::Device::new(&instance.raw, &raw),
            raw,
            physical,
            cache: KernelCache::from_environment(),
            compute_queues,
            samplers: Mutex::default(),
            instance,
        });
        Ok(Self { memory: Memory::new(context.clone())?, context, dma_queues })
    }
}

/// A buffer's or an image's handle and memory.
fn parts(object: Crossing<'_>) -> Result<(u64, &Residence)> {
    match object {
        Crossing::Buffer(buffer) => {
            Ok((downcast::<Buffer>(buffer).raw.as_raw(), &downcast::<Buffer>(buffer).residence))
        }
        Crossing::Image(image) => {
            Ok((downcast::<Image>(image).raw.as_raw(), &downcast::<Image>(image).residence))
        }
        Crossing::Signal(_) => Err(error!(Internal, "a signal has no memory")),
    }
}

impl hal::Device for Device {
    fn info(&self) -> &DeviceInfo {
        &self.context.physical.info
    }

    fn abilities(&self) -> Abilities {
        self.context.physical.abilities
    }

    fn allocate(&self, size: u64, kind: MemoryKind) -> Result<Box<dyn hal::Buffer>> {
        Ok(Box::new(Buffer::new(self.memory.clone(), size, kind, None)?))
    }

    unsafe fn pin(&self, start: *mut u8, size: u64) -> Result<Box<dyn hal::Buffer>> {
        Ok(Box::new(Buffer::new(
            self.memory.clone(),
            size,
            MemoryKind::Host,
            Some(Source::Host(start)),
        )?))
    }

    fn images(&self) -> Option<&dyn hal::Images> {
        Some(self)
    }

    fn build_kernel(&self, program: &Program, confined: bool) -> Result<Box<dyn hal::Kernel>> {
        Ok(Box::new(Kernel::build(self.context.clone(), program, confined)?))
    }

    fn create_queue(&self, role: QueueRole) -> Result<Box<dyn hal::Queue>> {
        let physical = &self.context.physical;
        let (family, queue) = match (role, physical.dma_family) {
            (QueueRole::Upload, Some(dma)) => (dma, self.dma_queues.first()),
            (QueueRole::Download, Some(dma)) => (dma, self.dma_queues.last()),
            (QueueRole::Compute(index), _) => {
                (physical.compute_family, self.context.compute_queues.get(index))
            }
            (QueueRole::Timed, _) if physical.compute_family.timestamp_bits == 0 => {
                return Err(error!(Unsupported, "the device's queues keep no time"));
            }
            (QueueRole::Timed, _) => {
                (physical.compute_family, self.context.compute_queues.iter().rev().nth(1))
            }
            _ => (physical.compute_family, self.context.compute_queues.last()),
        };
        let queue = queue.unwrap_or(&self.context.compute_queues[0]).clone();
        Ok(Box::new(Queue::new(self.context.clone(), queue, family.index)?))
    }

    fn prerecord(
        &self,
        record: &dyn Fn(&mut dyn hal::Batch) -> Result<()>,
    ) -> Result<Option<Box<dyn hal::Prerecorded>>> {
        Ok(Some(Box::new(Prerecorded::new(&self.context, record)?)))
    }

    fn native_handles(&self, object: Option<Crossing>) -> Result<NativeHandles> {
        let Context { raw, physical, instance, .. } = &*self.context;
        Ok(NativeHandles {
            platform: instance.raw.handle().as_raw(),
            device: physical.handle.as_raw(),
            context: raw.handle().as_raw(),
            queue_family: physical.compute_family.index,
            object: object.map(parts).transpose()?.map_or(0, |(handle, _)| handle),
            offset: 0,
            uuid: physical.uuid,
        })
    }

    fn allocate_shared(&self, size: u64, origin: Origin) -> Result<Box<dyn hal::Buffer>> {
        Ok(Box::new(Buffer::new(
            self.memory.clone(),
            size,
            MemoryKind::Device,
            Some(Source::Descriptor(origin)),
        )?))
    }

    fn export(&self, object: Crossing) -> Result<SharedMemory> {
        parts(object)?.1.export(matches!(object, Crossing::Image(_)))
    }

    fn create_signal(&self) -> Result<(Box<dyn hal::Signal>, OwnedFd)> {
        Signal::exported(&self.context)
            .map(|(signal, descriptor)| (Box::new(signal) as _, descriptor))
    }

    fn import_signal(&self, descriptor: BorrowedFd) -> Result<Box<dyn hal::Signal>> {
        Ok(Box::new(Signal::imported(&self.context, descriptor)?))
    }
}
