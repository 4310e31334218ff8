//! A batch's descriptor sets, for kernels whose bindings cannot be pushed.

use crate::device::Context;
use crate::failed;
use ash::vk;
use gpuproxy_core::{BindingKind, Result};
use std::sync::Arc;

const SETS_PER_POOL: u32 = 512;
/// Of each type: as many as one kernel can have of all.
const DESCRIPTORS_PER_POOL: u32 = 9216;

const TYPES: [(BindingKind, vk::DescriptorType); 6] = [
    (BindingKind::Storage, vk::DescriptorType::STORAGE_BUFFER),
    (BindingKind::Uniform, vk::DescriptorType::UNIFORM_BUFFER),
    (BindingKind::StorageImage, vk::DescriptorType::STORAGE_IMAGE),
    (BindingKind::SampledImage, vk::DescriptorType::SAMPLED_IMAGE),
    (BindingKind::Sampler, vk::DescriptorType::SAMPLER),
    (BindingKind::CombinedImage, vk::DescriptorType::COMBINED_IMAGE_SAMPLER),
];

pub(crate) fn type_of(kind: BindingKind) -> vk::DescriptorType {
    TYPES.iter().find(|it| it.0 == kind).map_or(TYPES[0].1, |it| it.1)
}

/// A `VkDescriptorBufferInfo` or a `VkDescriptorImageInfo`, which are of one size.
pub(crate) type Descriptor = [u64; 3];

pub(crate) struct DescriptorPools {
    pools: Vec<vk::DescriptorPool>,
    /// How many pools have been started on, and what is left in the last of those.
    started: usize,
    sets_left: u32,
    descriptors_left: u32,
    context: Arc<Context>,
}

impl DescriptorPools {
    pub fn new(context: Arc<Context>) -> Self {
        Self { pools: Vec::new(), started: 0, sets_left: 0, descriptors_left: 0, context }
    }

    pub fn allocate(
        &mut self,
        layout: vk::DescriptorSetLayout,
        descriptors: u32,
    ) -> Result<vk::DescriptorSet> {
        if self.sets_left == 0 || self.descriptors_left < descriptors {
            self.start_pool()?;
        }
        self.sets_left -= 1;
        self.descriptors_left -= descriptors;
        let layouts = [layout];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(self.pools[self.started - 1])
            .set_layouts(&layouts);
        // SAFETY: the pool has room, and is this batch's alone.
        Ok(unsafe { self.context.raw.allocate_descriptor_sets(&info) }
            .map_err(failed("vkAllocateDescriptorSets"))?[0])
    }

    fn start_pool(&mut self) -> Result<()> {
        let device = &self.context.raw;
        if let Some(&pool) = self.pools.get(self.started) {
            // SAFETY: its sets belong to a recording that is complete.
            unsafe { device.reset_descriptor_pool(pool, Default::default()) }
                .map_err(failed("vkResetDescriptorPool"))?;
        } else {
            let sizes = TYPES.map(|(_, ty)| vk::DescriptorPoolSize {
                ty,
                descriptor_count: DESCRIPTORS_PER_POOL,
            });
            let info =
                vk::DescriptorPoolCreateInfo::default().max_sets(SETS_PER_POOL).pool_sizes(&sizes);
            // SAFETY: the create info is complete.
            self.pools.push(
                unsafe { device.create_descriptor_pool(&info, None) }
                    .map_err(failed("vkCreateDescriptorPool"))?,
            );
        }
        (self.started, self.sets_left, self.descriptors_left) =
            (self.started + 1, SETS_PER_POOL, DESCRIPTORS_PER_POOL);
        Ok(())
    }

    /// Gives up every set; the device is done with them.
    pub fn recycle(&mut self) {
        (self.started, self.sets_left) = (0, 0);
    }
}

impl Drop for DescriptorPools {
    fn drop(&mut self) {
        // SAFETY: the engine keeps a batch until the device is done with it.
        self.pools
            .iter()
            .for_each(|&pool| unsafe { self.context.raw.destroy_descriptor_pool(pool, None) });
    }
}
