//! The memory of buffers and images, and the choice of its type.

use crate::device::Context;
use crate::external::{ExternalMemory, Source};
use ash::vk::{self, MemoryPropertyFlags as Flags};
use gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use gpu_allocator::{AllocationSizes, MemoryLocation};
use gpuproxy_core::hal::{Mapping, MemoryKind};
use gpuproxy_core::sharing::SharedMemory;
use gpuproxy_core::{Result, error};
use parking_lot::Mutex;
use std::ptr::NonNull;
use std::sync::Arc;

/// Smaller buffers and images share a `VkDeviceMemory`, of which a driver may allow only 4096.
const MIN_DEDICATED: u64 = 1 << 20;
const SHARED_BLOCK: u64 = 8 << 20;

/// Only coherent memory is mapped, and every device has some.
const MAPPED: Flags = Flags::from_raw(Flags::HOST_VISIBLE.as_raw() | Flags::HOST_COHERENT.as_raw());

pub(crate) struct Memory {
    allocator: Mutex<Allocator>,
    pub context: Arc<Context>,
}

impl Memory {
    pub fn new(context: Arc<Context>) -> Result<Arc<Self>> {
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: context.instance.raw.clone(),
            device: context.raw.clone(),
            physical_device: context.physical.handle,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(SHARED_BLOCK, SHARED_BLOCK),
        });
        let allocator =
            allocator.map_err(|cause| error!(Internal, "cannot start the allocator: {cause}"))?;
        Ok(Arc::new(Self { allocator: allocator.into(), context }))
    }

    /// `dedicated` names the buffer or image, in case it is large enough for memory of its own.
    fn allocate(
        &self,
        requirements: vk::MemoryRequirements,
        kind: MemoryKind,
        dedicated: AllocationScheme,
    ) -> Result<(Allocation, Flags)> {
        let (physical, size) = (&self.context.physical, requirements.size);
        let is_buffer = matches!(dedicated, AllocationScheme::DedicatedBuffer(_));
        let mut types = ranked_types(&physical.memory, physical.info.limits.memory_size, kind);
        // An image is never mapped, and mapping is not free.
        types.sort_by_key(|(_, flags)| !is_buffer && flags.contains(MAPPED));
        let allocated = types.into_iter().find_map(|(index, flags)| {
            let allocation = self.allocator.lock().allocate(&AllocationCreateDesc {
                name: "",
                requirements: requirements
                    .memory_type_bits(requirements.memory_type_bits & 1 << index),
                location: MemoryLocation::Unknown,
                linear: is_buffer,
                allocation_scheme: if size >= MIN_DEDICATED {
                    dedicated
                } else {
                    AllocationScheme::GpuAllocatorManaged
                },
            });
            Some((
                allocation
                    .inspect_err(
                        |cause| tracing::debug!(size, index, %cause, "memory type refused"),
                    )
                    .ok()?,
                flags,
            ))
        });
        allocated.ok_or_else(|| error!(OutOfMemory, "the driver has no room for {size} bytes"))
    }
}

enum Held {
    Own(Allocation),
    External(ExternalMemory),
}

/// The memory of a buffer or an image, once it has some. It is freed when this is dropped.
pub(crate) struct Residence {
    held: Option<Held>,
    pub memory: Arc<Memory>,
}

impl Residence {
    pub fn new(memory: Arc<Memory>) -> Self {
        Self { held: None, memory }
    }

    /// Gets the memory, and returns it with the offset to bind and where the host sees it.
    pub fn settle(
        &mut self,
        requirements: vk::MemoryRequirements,
        kind: MemoryKind,
        owner: AllocationScheme,
        source: Option<Source>,
    ) -> Result<(vk::DeviceMemory, u64, Option<Mapping>)> {
        let Some(source) = source else {
            let (allocation, flags) = self.memory.allocate(requirements, kind, owner)?;
            let address = allocation.mapped_ptr().filter(|_| flags.contains(MAPPED));
            let mapping = address.map(|address| Mapping {
                address: address.cast(),
                cached: flags.contains(Flags::HOST_CACHED),
            });
            // SAFETY: the memory is only bound, to what lives no longer than this.
            let place = (unsafe { allocation.memory() }, allocation.offset(), mapping);
            self.held = Some(Held::Own(allocation));
            return Ok(place);
        };
        let external = ExternalMemory::new(&self.memory.context, requirements, owner, source)?;
        let address = if let Source::Host(start) = source { NonNull::new(start) } else { None };
        let place = (external.raw, 0, address.map(|address| Mapping { address, cached: true }));
        self.held = Some(Held::External(external));
        Ok(place)
    }

    pub fn changes_hands(&self) -> bool {
        matches!(&self.held, Some(Held::External(external)) if external.changes_hands)
    }

    pub fn export(&self, is_tiled: bool) -> Result<SharedMemory> {
        let exported = if let Some(Held::External(external)) = &self.held {
            external.export(is_tiled)
        } else {
            None
        };
        exported.unwrap_or_else(|| Err(error!(InvalidValue, "it was not created as exportable")))
    }
}

impl Drop for Residence {
    fn drop(&mut self) {
        if let Some(Held::Own(allocation)) = self.held.take() {
            _ = self.memory.allocator.lock().free(allocation);
        }
    }
}

/// The memory types that can serve `kind`, best first.
pub(crate) fn ranked_types(
    memory: &vk::PhysicalDeviceMemoryProperties,
    main_heap_size: u64,
    kind: MemoryKind,
) -> Vec<(u32, Flags)> {
    let rank = |ty: &vk::MemoryType| {
        let flags = ty.property_flags;
        let (mapped, cached) = (flags.contains(MAPPED), flags.contains(Flags::HOST_CACHED));
        let local = flags.contains(Flags::DEVICE_LOCAL);
        // Without a large BAR the mappable heap is a small window, which is not for ordinary buffers.
        let in_main_heap =
            local && memory.memory_heaps[ty.heap_index as usize].size == main_heap_size;
        let ordinary = (Flags::DEVICE_LOCAL | MAPPED | Flags::HOST_CACHED).contains(flags);
        match kind {
            _ if !ordinary => None,
            MemoryKind::Device => local.then_some([!in_main_heap, !mapped, !cached]),
            MemoryKind::Shared => mapped.then_some([!local, !cached, false]),
            MemoryKind::Host => mapped.then_some([!cached, local, false]),
        }
    };
    let types = (0..).zip(memory.memory_types_as_slice());
    let mut ranked: Vec<_> =
        types.filter_map(|(index, ty)| Some((rank(ty)?, index, ty.property_flags))).collect();
    ranked.sort_by_key(|&(rank, index, _)| (rank, index));
    ranked.into_iter().map(|(_, index, flags)| (index, flags)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A discrete card's types: its own, host, cached host, and its own through a BAR in heap `bar_heap`.
    fn best(bar_heap: u32, kind: MemoryKind) -> u32 {
        let ty = |property_flags, heap_index| vk::MemoryType { property_flags, heap_index };
        let types = [
            ty(Flags::DEVICE_LOCAL, 0),
            ty(MAPPED, 1),
            ty(MAPPED | Flags::HOST_CACHED, 1),
            ty(Flags::DEVICE_LOCAL | MAPPED, bar_heap),
        ];
        let heaps = [8 << 30, 16 << 30, 256 << 20].map(|size| vk::MemoryHeap::default().size(size));
        let memory =
            vk::PhysicalDeviceMemoryProperties::default().memory_types(&types).memory_heaps(&heaps);
        ranked_types(&memory, 8 << 30, kind)[0].0
    }

    #[test]
    fn device_buffers_are_mapped_only_through_a_large_bar() {
        assert_eq!([best(0, MemoryKind::Device), best(2, MemoryKind::Device)], [3, 0]);
        assert_eq!([best(2, MemoryKind::Shared), best(2, MemoryKind::Host)], [3, 2]);
    }
}
