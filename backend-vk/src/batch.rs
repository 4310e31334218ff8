//! A command buffer, with a pool of its own so that one can be submitted while the next is recorded.

use crate::buffer::Buffer;
use crate::descriptors::{Descriptor, DescriptorPools};
use crate::device::Context;
use crate::failed;
use crate::fence::Fence;
use crate::image::Image;
use crate::kernel::Kernel;
use crate::queue::Queue;
use crate::signal::Signal;
use crate::timestamps::Timestamps;
use ash::vk::{self, AccessFlags, Handle, PipelineStageFlags as Stages};
use gpuproxy_core::Result;
use gpuproxy_core::hal::{self, Crossing, Range, downcast};
use gpuproxy_core::image::Area;
use smallvec::SmallVec;
use std::sync::Arc;

/// The ways in which an operation uses memory. A barrier that leaves out uniform reads is quicker.
const USES: [(Stages, AccessFlags); 3] = [
    (
        Stages::COMPUTE_SHADER,
        AccessFlags::from_raw(
            AccessFlags::SHADER_READ.as_raw() | AccessFlags::SHADER_WRITE.as_raw(),
        ),
    ),
    (Stages::COMPUTE_SHADER, AccessFlags::UNIFORM_READ),
    (
        Stages::TRANSFER,
        AccessFlags::from_raw(
            AccessFlags::TRANSFER_READ.as_raw() | AccessFlags::TRANSFER_WRITE.as_raw(),
        ),
    ),
];
const STORAGE: usize = 0;
const UNIFORM: usize = 1;
const COPY: usize = 2;

/// What is known of the recording so far.
#[derive(Default)]
struct Recording {
    pipeline: vk::Pipeline,
    descriptors: Vec<Descriptor>,
    /// For the next dispatch.
    textures: Vec<Descriptor>,
    used: Stages,
    used_since_barrier: Stages,
    /// For each of `USES`, what its next operation must wait for. A barrier is recorded only then,
    /// between just the stages concerned.
    owed: [Stages; 3],
}

pub(crate) struct Batch {
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    /// The stages that its queue has.
    stages: Stages,
    recording: Recording,
    /// Semaphores, each with its number if it is a timeline.
    pub waits: Vec<(vk::Semaphore, u64)>,
    pub signals: Vec<(vk::Semaphore, u64)>,
    pub fence: Arc<Fence>,
    descriptor_pools: DescriptorPools,
    timestamps: Timestamps,
    context: Arc<Context>,
}

impl Batch {
    pub fn new(context: Arc<Context>, family: u32, level: vk::CommandBufferLevel) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(family);
        let fence = Fence::new(context.clone())?;
        // SAFETY: the device has queues of this family.
        let pool = unsafe { context.raw.create_command_pool(&info, None) }
            .map_err(failed("vkCreateCommandPool"))?;
        let computes = family == context.physical.compute_family.index;
        let mut batch = Self {
            pool,
            commands: vk::CommandBuffer::null(),
            stages: if computes {
                Stages::COMPUTE_SHADER | Stages::TRANSFER
            } else {
                Stages::TRANSFER
            },
            recording: Recording::default(),
            waits: Vec::new(),
            signals: Vec::new(),
            fence,
            descriptor_pools: DescriptorPools::new(context.clone()),
            timestamps: Timestamps::new(context.clone()),
            context,
        };
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(pool)
            .level(level)
            .command_buffer_count(1);
        // SAFETY: the pool is this batch's alone.
        batch.commands = unsafe { batch.context.raw.allocate_command_buffers(&info) }
            .map_err(failed("vkAllocateCommandBuffers"))?[0];
        Ok(batch)
    }

    fn record_barrier(&self, from: Stages, to: Stages, accesses: AccessFlags) {
        let writes =
            |stage, writes| if from.contains(stage) { writes } else { AccessFlags::empty() };
        let written = writes(Stages::COMPUTE_SHADER, AccessFlags::SHADER_WRITE)
            | writes(Stages::TRANSFER, AccessFlags::TRANSFER_WRITE);
        let barrier =
            vk::MemoryBarrier::default().src_access_mask(written).dst_access_mask(accesses);
        // SAFETY: the command buffer is recording, and its queue has these stages.
        unsafe {
            self.context.raw.cmd_pipeline_barrier(
                self.commands,
                from,
                to,
                Default::default(),
                &[barrier],
                &[],
                &[],
            )
        };
    }

    /// Before an operation with these `uses`, which are all of one stage.
    #[inline]
    fn enter(&mut self, uses: &[usize]) {
        let (stage, mut owed, mut accesses) =
            (USES[uses[0]].0, Stages::empty(), AccessFlags::empty());
        for &way in uses {
            owed |= std::mem::take(&mut self.recording.owed[way]);
            accesses |= USES[way].1;
        }
        if !owed.is_empty() {
            self.record_barrier(owed, stage, accesses);
        }
        self.recording.used |= stage;
        self.recording.used_since_barrier |= stage;
    }

    pub fn end(&mut self) -> Result<vk::CommandBuffer> {
        // SAFETY: the command buffer is recording.
        unsafe { self.context.raw.end_command_buffer(self.commands) }
            .map_err(failed("vkEndCommandBuffer"))?;
        Ok(self.commands)
    }

    #[inline]
    fn bind(&mut self, kernel: &Kernel, bindings: &[Range]) -> Result<()> {
        let (context, recording, compute) =
            (&*self.context, &mut self.recording, vk::PipelineBindPoint::COMPUTE);
        let describe = |range: &Range| match range.size {
            0 if context.physical.features.has_null_descriptors() => [0, 0, vk::WHOLE_SIZE],
            // No range can be empty, and one byte is less than nearly any element.
            size => [downcast::<Buffer>(range.buffer).raw.as_raw(), range.offset, size.max(1)],
        };
        let mut changed = recording.pipeline != kernel.pipeline;
        if changed {
            recording.pipeline = kernel.pipeline;
            recording
                .descriptors
                .resize(bindings.len() + recording.textures.len(), Default::default());
            // SAFETY: the command buffer is recording, on a compute queue.
            unsafe { context.raw.cmd_bind_pipeline(self.commands, compute, kernel.pipeline) };
        }
        let given = bindings.iter().map(describe).chain(recording.textures.drain(..));
        for (old, new) in recording.descriptors.iter_mut().zip(given) {
            changed |= std::mem::replace(old, new) != new;
        }
        if !changed || recording.descriptors.is_empty() {
            return Ok(());
        }
        let data = recording.descriptors.as_ptr().cast();
        if kernel.pushes_descriptors {
            // SAFETY: the template reads one entry for each binding's elements, which is what there is.
            unsafe {
                context.push_descriptors.cmd_push_descriptor_set_with_template(
                    self.commands,
                    kernel.template,
                    kernel.layout,
                    0,
                    data,
                )
            };
            return Ok(());
        }
        let set =
            self.descriptor_pools.allocate(kernel.set_layout, recording.descriptors.len() as u32);
        let set = set.inspect_err(|_| recording.pipeline = vk::Pipeline::null())?;
        // SAFETY: as above, and the set is new.
        unsafe {
            context.raw.update_descriptor_set_with_template(set, kernel.template, data);
            context.raw.cmd_bind_descriptor_sets(
                self.commands,
                compute,
                kernel.layout,
                0,
                &[set],
                &[],
            );
        }
        Ok(())
    }
}

/// A secondary command buffer, which is never changed once it is recorded.
pub(crate) struct Prerecorded(Batch);

impl hal::Prerecorded for Prerecorded {}

impl Prerecorded {
    pub fn new(
        context: &Arc<Context>,
        record: &dyn Fn(&mut dyn hal::Batch) -> Result<()>,
    ) -> Result<Self> {
        let mut batch = Batch::new(
            context.clone(),
            context.physical.compute_family.index,
            vk::CommandBufferLevel::SECONDARY,
        )?;
        let inherited = vk::CommandBufferInheritanceInfo::default();
        let info = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE)
            .inheritance_info(&inherited);
        // SAFETY: the command buffer is new.
        unsafe { context.raw.begin_command_buffer(batch.commands, &info) }
            .map_err(failed("vkBeginCommandBuffer"))?;
        record(&mut batch).and_then(|()| batch.end()).map(|_| Self(batch))
    }
}

impl hal::Batch for Batch {
    unsafe fn begin(&mut self) -> Result<()> {
        // Earlier batches may have used any stage.
        let (descriptors, used_since_barrier) =
            (std::mem::take(&mut self.recording.descriptors), self.stages);
        self.recording = Recording { descriptors, used_since_barrier, ..Default::default() };
        self.waits.clear();
        self.signals.clear();
        self.descriptor_pools.recycle();
        self.timestamps.recycle();
        let (device, flags) = (&self.context.raw, vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the device is done with the command buffer and the fence.
        unsafe {
            Fence::renew(&mut self.fence)?;
            device
                .reset_command_pool(self.pool, Default::default())
                .map_err(failed("vkResetCommandPool"))?;
            device.begin_command_buffer(
                self.commands,
                &vk::CommandBufferBeginInfo::default().flags(flags),
            )
        }
        .map_err(failed("vkBeginCommandBuffer"))
    }

    fn wait_for(&mut self, queue: &dyn hal::Queue, number: u64) -> Result<()> {
        downcast::<Queue>(queue).semaphore_for(number).map(|it| self.waits.push((it, number)))
    }

    fn bind_textures(&mut self, textures: &[hal::Texture]) {
        let layout = vk::ImageLayout::GENERAL.as_raw() as u64;
        self.recording.textures.extend(textures.iter().map(|it| [it.sampler, it.image, layout]));
    }

    unsafe fn dispatch(
        &mut self,
        kernel: &dyn hal::Kernel,
        bindings: &[Range],
        push: &[u8],
        [x, y, z]: [u32; 3],
    ) -> Result<()> {
        let kernel: &Kernel = downcast(kernel);
        self.enter(if kernel.has_uniforms { &[STORAGE, UNIFORM] } else { &[STORAGE] });
        self.bind(kernel, bindings)?;
        let mut padded = SmallVec::<[u8; 256]>::new();
        let push = if push.len().is_multiple_of(4) {
            push
        } else {
            padded.extend_from_slice(push);
            padded.resize(push.len().next_multiple_of(4), 0);
            &padded
        };
        // SAFETY: the push constants fit the kernel's layout, and the grid the device's limit.
        unsafe {
            if !push.is_empty() {
                self.context.raw.cmd_push_constants(
                    self.commands,
                    kernel.layout,
                    vk::ShaderStageFlags::COMPUTE,
                    0,
                    push,
                );
            }
            self.context.raw.cmd_dispatch(self.commands, x, y, z);
        }
        Ok(())
    }

    unsafe fn copy(&mut self, dst: Range, src: Range) -> Result<()> {
        self.enter(&[COPY]);
        let region =
            vk::BufferCopy { src_offset: src.offset, dst_offset: dst.offset, size: dst.size };
        let [dst, src] = [dst, src].map(|range| downcast::<Buffer>(range.buffer).raw);
        // SAFETY: the ranges are inside their buffers and apart.
        unsafe { self.context.raw.cmd_copy_buffer(self.commands, src, dst, &[region]) };
        Ok(())
    }

    unsafe fn write(&mut self, dst: Range, bytes: &[u8]) -> Result<()> {
        self.enter(&[COPY]);
        let buffer = downcast::<Buffer>(dst.buffer).raw;
        // SAFETY: the range is whole words, and within Vulkan's limit of 64 KiB.
        unsafe { self.context.raw.cmd_update_buffer(self.commands, buffer, dst.offset, bytes) };
        Ok(())
    }

    unsafe fn copy_image(
        &mut self,
        image: &dyn hal::Image,
        area: Area,
        packed: Range,
        to_image: bool,
    ) -> Result<()> {
        self.enter(&[COPY]);
        let (device, image, buffer): (_, &Image, &Buffer) =
            (&self.context.raw, downcast(image), downcast(packed.buffer));
        let (region, layout) = ([image.region(area, packed.offset)], vk::ImageLayout::GENERAL);
        // SAFETY: the area is inside the image, and the range holds it.
        unsafe {
            if let Some(transition) = image.first_transition() {
                device.cmd_pipeline_barrier(
                    self.commands,
                    Stages::TOP_OF_PIPE,
                    Stages::TRANSFER,
                    Default::default(),
                    &[],
                    &[],
                    &[transition],
                );
            }
            match to_image {
                true => device.cmd_copy_buffer_to_image(
                    self.commands,
                    buffer.raw,
                    image.raw,
                    layout,
                    &region,
                ),
                false => device.cmd_copy_image_to_buffer(
                    self.commands,
                    image.raw,
                    layout,
                    buffer.raw,
                    &region,
                ),
            }
        }
        Ok(())
    }

    unsafe fn cross(&mut self, object: Crossing, outward: bool) -> Result<()> {
        let (own, everything) = (
            self.context.physical.compute_family.index,
            AccessFlags::MEMORY_READ | AccessFlags::MEMORY_WRITE,
        );
        let families = |own| {
            if outward {
                (own, vk::QUEUE_FAMILY_EXTERNAL)
            } else {
                (vk::QUEUE_FAMILY_EXTERNAL, own)
            }
        };
        let (mut buffers, mut images) = (None, None);
        match object {
            Crossing::Signal(signal) => {
                let list = if outward { &mut self.signals } else { &mut self.waits };
                list.push((downcast::<Signal>(signal).raw, 0));
                return Ok(());
            }
            Crossing::Buffer(buffer) => {
                let (buffer, is_concurrent) =
                    (downcast::<Buffer>(buffer), self.context.physical.dma_family.is_some());
                let (from, to) =
                    families(if is_concurrent { vk::QUEUE_FAMILY_IGNORED } else { own });
                let barrier = vk::BufferMemoryBarrier::default()
                    .buffer(buffer.raw)
                    .size(vk::WHOLE_SIZE)
                    .src_access_mask(everything)
                    .dst_access_mask(everything);
                buffers = buffer
                    .residence
                    .changes_hands()
                    .then(|| barrier.src_queue_family_index(from).dst_queue_family_index(to));
            }
            Crossing::Image(image) => {
                let (image, (from, to)) = (downcast::<Image>(image), families(own));
                let barrier = image
                    .transition(vk::ImageLayout::GENERAL)
                    .src_access_mask(everything)
                    .dst_access_mask(everything);
                images = image
                    .residence
                    .changes_hands()
                    .then(|| barrier.src_queue_family_index(from).dst_queue_family_index(to));
            }
        }
        let (all, memory) = (
            Stages::ALL_COMMANDS,
            vk::MemoryBarrier::default().src_access_mask(everything).dst_access_mask(everything),
        );
        // SAFETY: the command buffer is recording, and the object is live.
        unsafe {
            self.context.raw.cmd_pipeline_barrier(
                self.commands,
                all,
                all,
                Default::default(),
                &[memory],
                buffers.as_slice(),
                images.as_slice(),
            )
        };
        Ok(())
    }

    unsafe fn run_prerecorded(&mut self, prerecorded: &dyn hal::Prerecorded) -> Result<()> {
        self.enter(&[STORAGE, UNIFORM]);
        // Nothing is bound afterwards.
        self.recording.pipeline = vk::Pipeline::null();
        // SAFETY: it is complete, and of this queue's family.
        unsafe {
            self.context.raw.cmd_execute_commands(
                self.commands,
                &[downcast::<Prerecorded>(prerecorded).0.commands],
            )
        };
        Ok(())
    }

    fn timestamp(&mut self) -> Result<()> {
        // SAFETY: the command buffer is recording, on a queue that keeps time.
        unsafe { self.timestamps.write(self.commands) }
    }

    fn timestamps(&mut self) -> Result<Vec<u64>> {
        self.timestamps.read()
    }

    fn barrier(&mut self) {
        let used = std::mem::take(&mut self.recording.used_since_barrier);
        self.recording.owed.iter_mut().for_each(|owed| *owed |= used);
    }

    fn publish(&mut self) {
        if !self.recording.used.is_empty() {
            self.record_barrier(self.recording.used, Stages::HOST, AccessFlags::HOST_READ);
        }
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        // SAFETY: the engine keeps a batch until the device is done with it.
        unsafe { self.context.raw.destroy_command_pool(self.pool, None) };
    }
}
