//! Images, which stay in the general layout.

use crate::external::Source;
use crate::failed;
use crate::formats::{check_external, create_info, format_of, without_layers};
use crate::memory::{Memory, Residence};
use ash::vk::{self, ImageUsageFlags as Usage};
use gpu_allocator::vulkan::AllocationScheme;
use gpuproxy_core::format::{Channels, Format};
use gpuproxy_core::hal::{self, MemoryKind};
use gpuproxy_core::image::{Area, ImageKind, ImageShape};
use gpuproxy_core::sharing::Origin;
use gpuproxy_core::{Result, error};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// With what the device can do with its format.
type View = (vk::ImageView, vk::FormatFeatureFlags);

const ALL_OF_IT: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: vk::REMAINING_ARRAY_LAYERS,
};

pub(crate) struct Image {
    pub raw: vk::Image,
    kind: ImageKind,
    usage: Usage,
    has_layout: AtomicBool,
    views: Mutex<Vec<((Format, Usage), View)>>,
    pub residence: Residence,
}

impl Image {
    pub fn new(memory: Arc<Memory>, shape: &ImageShape, origin: Option<Origin>) -> Result<Self> {
        let (context, source) = (memory.context.clone(), origin.map(Source::Descriptor));
        let mut external = vk::ExternalMemoryImageCreateInfo::default();
        let mut info = create_info(&context, shape)
            .ok_or_else(|| error!(Unsupported, "the device has no image of {shape:?}"))?;
        if let Some(source) = source {
            external.handle_types = source.handle_type(&context)?;
            check_external(
                &context,
                &info,
                external.handle_types,
                matches!(origin, Some(Origin::Exportable)),
            )?;
            info = info.push_next(&mut external);
        }
        // SAFETY: the device reported that it can make this.
        let raw =
            unsafe { context.raw.create_image(&info, None) }.map_err(failed("vkCreateImage"))?;
        let mut image = Self {
            raw,
            kind: shape.kind,
            usage: info.usage,
            has_layout: matches!(origin, Some(Origin::Imported(_))).into(),
            views: Mutex::default(),
            residence: Residence::new(memory),
        };
        // SAFETY: the image is live.
        let requirements = unsafe { context.raw.get_image_memory_requirements(raw) };
        let owner = AllocationScheme::DedicatedImage(raw);
        let (memory, offset, _) =
            image.residence.settle(requirements, MemoryKind::Device, owner, source)?;
        // SAFETY: the allocation meets the image's requirements, and lives as long.
        unsafe { context.raw.bind_image_memory(raw, memory, offset) }
            .map_err(failed("vkBindImageMemory"))?;
        Ok(image)
    }

    /// `None` unless the image can be used that way, sampled or as storage, in that format.
    pub fn view(&self, format: Format, usage: Usage) -> Result<Option<View>> {
        let (context, mut views) = (&self.residence.memory.context, self.views.lock());
        if let Some(&(_, view)) = views.iter().find(|(key, _)| *key == (format, usage)) {
            return Ok(Some(view));
        }
        let Some(raw_format) = format_of(format).filter(|_| self.usage.contains(usage)) else {
            return Ok(None);
        };
        // SAFETY: the device is this instance's.
        let features = unsafe {
            context
                .instance
                .raw
                .get_physical_device_format_properties(context.physical.handle, raw_format)
        }
        .optimal_tiling_features;
        use vk::FormatFeatureFlags as Features;
        if !features.contains(if usage == Usage::STORAGE {
            Features::STORAGE_IMAGE
        } else {
            Features::SAMPLED_IMAGE
        }) {
            return Ok(None);
        }
        use vk::ComponentSwizzle as S;
        let [r, g, b, a] = match format.channels {
            Channels::Alpha => [S::ZERO, S::ZERO, S::ZERO, S::R],
            Channels::Luminance => [S::R, S::R, S::R, S::ONE],
            _ => [S::IDENTITY; 4],
        };
        let mut only_so = vk::ImageViewUsageCreateInfo::default().usage(usage);
        let info = vk::ImageViewCreateInfo::default()
            .image(self.raw)
            .view_type(match self.kind {
                ImageKind::D1 | ImageKind::D1Buffer => vk::ImageViewType::TYPE_1D,
                ImageKind::D1Array => vk::ImageViewType::TYPE_1D_ARRAY,
                ImageKind::D2 => vk::ImageViewType::TYPE_2D,
                ImageKind::D2Array => vk::ImageViewType::TYPE_2D_ARRAY,
                ImageKind::D3 => vk::ImageViewType::TYPE_3D,
            })
            .format(raw_format)
            .components(vk::ComponentMapping { r, g, b, a })
            .subresource_range(ALL_OF_IT)
            .push_next(&mut only_so);
        // SAFETY: the image's format is mutable, and this one is of its size and has the usage.
        let view = unsafe { context.raw.create_image_view(&info, None) }
            .map_err(failed("vkCreateImageView"))?;
        views.push(((format, usage), (view, features)));
        Ok(Some((view, features)))
    }

    /// To the general layout.
    pub fn transition(&self, from: vk::ImageLayout) -> vk::ImageMemoryBarrier<'static> {
        vk::ImageMemoryBarrier::default()
            .image(self.raw)
            .subresource_range(ALL_OF_IT)
            .old_layout(from)
            .new_layout(vk::ImageLayout::GENERAL)
    }

    /// For its first use only, which is a copy, and which the engine orders before every other.
    pub fn first_transition(&self) -> Option<vk::ImageMemoryBarrier<'static>> {
        let barrier = self
            .transition(vk::ImageLayout::UNDEFINED)
            .dst_access_mask(vk::AccessFlags::TRANSFER_READ | vk::AccessFlags::TRANSFER_WRITE);
        (!self.has_layout.swap(true, Relaxed)).then_some(barrier)
    }

    pub fn region(&self, area: Area, buffer_offset: u64) -> vk::BufferImageCopy {
        let (([x, y, z], first), ([width, height, depth], layers)) =
            (without_layers(self.kind, area.origin, 0), without_layers(self.kind, area.extent, 1));
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .base_array_layer(first)
            .layer_count(layers);
        let region =
            vk::BufferImageCopy::default().buffer_offset(buffer_offset).image_subresource(layers);
        region
            .image_offset(vk::Offset3D { x: x as i32, y: y as i32, z: z as i32 })
            .image_extent(vk::Extent3D { width, height, depth })
    }
}

impl hal::Image for Image {}

impl Drop for Image {
    fn drop(&mut self) {
        let device = &self.residence.memory.context.raw;
        // SAFETY: the engine keeps an image until the device is done with it.
        unsafe {
            self.views
                .get_mut()
                .iter()
                .for_each(|&(_, (view, _))| device.destroy_image_view(view, None));
            device.destroy_image(self.raw, None);
        }
    }
}
