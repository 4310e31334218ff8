//! Buffers.

use crate::external::Source;
use crate::failed;
use crate::memory::{Memory, Residence};
use ash::vk::{self};
use gpu_allocator::vulkan::AllocationScheme;
use gpuproxy_core::Result;
use gpuproxy_core::hal::{self, Mapping, MemoryKind};
use std::sync::Arc;

pub(crate) struct Buffer {
    pub raw: vk::Buffer,
    mapping: Option<Mapping>,
    pub residence: Residence,
}

impl Buffer {
    pub fn new(
        memory: Arc<Memory>,
        size: u64,
        kind: MemoryKind,
        source: Option<Source>,
    ) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let context = memory.context.clone();
        let (device, physical) = (&context.raw, &context.physical);
        let usage = Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        let mut info = vk::BufferCreateInfo::default().size(size).usage(usage);
        let families = physical.dma_family.map(|dma| [physical.compute_family.index, dma.index]);
        if let Some(families) = &families {
            info = info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(families);
        }
        let mut external = vk::ExternalMemoryBufferCreateInfo::default();
        if let Some(source) = source {
            external.handle_types = source.handle_type(&context)?;
            info = info.push_next(&mut external);
        }
        // SAFETY: the size is within the device's limit, and not zero.
        let raw = unsafe { device.create_buffer(&info, None) }.map_err(failed("vkCreateBuffer"))?;
        let mut buffer = Self { raw, mapping: None, residence: Residence::new(memory) };

        // SAFETY: the buffer is live.
        let requirements = unsafe { device.get_buffer_memory_requirements(raw) };
        let (memory, offset, mapping) = buffer.residence.settle(
            requirements,
            kind,
            AllocationScheme::DedicatedBuffer(raw),
            source,
        )?;
        buffer.mapping = mapping;
        // SAFETY: the allocation meets the buffer's requirements, and lives as long.
        unsafe { device.bind_buffer_memory(raw, memory, offset) }
            .map_err(failed("vkBindBufferMemory"))?;
        Ok(buffer)
    }
}

impl hal::Buffer for Buffer {
    fn mapping(&self) -> Option<Mapping> {
        self.mapping
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the engine keeps a buffer until the device is done with it.
        unsafe { self.residence.memory.context.raw.destroy_buffer(self.raw, None) };
    }
}
