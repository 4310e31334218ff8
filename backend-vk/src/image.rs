//! Images, which stay in the general layout.

use crate::device::Context;
use crate::failed;
use crate::memory::Memory;
use ash::vk::{self, Format as F};
use gpu_allocator::vulkan::{Allocation, AllocationScheme};
use gpuproxy_core::format::{Channels, Encoding, Format};
use gpuproxy_core::hal::{self, MemoryKind};
use gpuproxy_core::image::{Area, ImageKind, ImageShape};
use gpuproxy_core::{Result, error};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Alpha, luminance and depth are stored as red, which keeps their bits as they are.
fn format_of(Format { channels, encoding, bits }: Format) -> Option<vk::Format> {
    const NONE: F = F::UNDEFINED;
    // Unorm, snorm, unsigned, signed, and then float or sRGB.
    let family = match (channels, bits) {
        (Channels::Rgb565, _) => [F::R5G6B5_UNORM_PACK16, NONE, NONE, NONE, NONE],
        (Channels::Rgb10A2, _) => {
            [F::A2B10G10R10_UNORM_PACK32, NONE, F::A2B10G10R10_UINT_PACK32, NONE, NONE]
        }
        (Channels::Bgra, _) => [
            F::B8G8R8A8_UNORM,
            F::B8G8R8A8_SNORM,
            F::B8G8R8A8_UINT,
            F::B8G8R8A8_SINT,
            F::B8G8R8A8_SRGB,
        ],
        (Channels::Rgba, 8) => [
            F::R8G8B8A8_UNORM,
            F::R8G8B8A8_SNORM,
            F::R8G8B8A8_UINT,
            F::R8G8B8A8_SINT,
            F::R8G8B8A8_SRGB,
        ],
        (Channels::Rgba, 16) => [
            F::R16G16B16A16_UNORM,
            F::R16G16B16A16_SNORM,
            F::R16G16B16A16_UINT,
            F::R16G16B16A16_SINT,
            F::R16G16B16A16_SFLOAT,
        ],
        (Channels::Rgba, _) => {
            [NONE, NONE, F::R32G32B32A32_UINT, F::R32G32B32A32_SINT, F::R32G32B32A32_SFLOAT]
        }
        (Channels::Rg, 8) => [F::R8G8_UNORM, F::R8G8_SNORM, F::R8G8_UINT, F::R8G8_SINT, NONE],
        (Channels::Rg, 16) => {
            [F::R16G16_UNORM, F::R16G16_SNORM, F::R16G16_UINT, F::R16G16_SINT, F::R16G16_SFLOAT]
        }
        (Channels::Rg, _) => [NONE, NONE, F::R32G32_UINT, F::R32G32_SINT, F::R32G32_SFLOAT],
        (_, 8) => [F::R8_UNORM, F::R8_SNORM, F::R8_UINT, F::R8_SINT, NONE],
        (_, 16) => [F::R16_UNORM, F::R16_SNORM, F::R16_UINT, F::R16_SINT, F::R16_SFLOAT],
        (_, _) => [NONE, NONE, F::R32_UINT, F::R32_SINT, F::R32_SFLOAT],
    };
    let column = match encoding {
        Encoding::Unorm => 0,
        Encoding::Snorm => 1,
        Encoding::Uint => 2,
        Encoding::Sint => 3,
        Encoding::Float | Encoding::Srgb => 4,
    };
    Some(family[column]).filter(|&format| format != NONE)
}

/// Takes the layers out of a position or a size, and puts `filler` in their place.
fn without_layers(kind: ImageKind, [x, y, z]: [u32; 3], filler: u32) -> ([u32; 3], u32) {
    match kind {
        ImageKind::D1Array => ([x, filler, filler], y),
        ImageKind::D2Array => ([x, y, filler], z),
        _ => ([x, y, z], filler),
    }
}

/// `None` unless the device can make it.
pub(crate) fn create_info(
    context: &Context,
    shape: &ImageShape,
) -> Option<vk::ImageCreateInfo<'static>> {
    use vk::ImageUsageFlags as Usage;
    let (format, ([width, height, depth], layers)) =
        (format_of(shape.format)?, without_layers(shape.kind, shape.size, 1));
    let ty = match shape.kind {
        ImageKind::D1 | ImageKind::D1Buffer | ImageKind::D1Array => vk::ImageType::TYPE_1D,
        ImageKind::D2 | ImageKind::D2Array => vk::ImageType::TYPE_2D,
        ImageKind::D3 => vk::ImageType::TYPE_3D,
    };
    let (usage, tiling, flags) = (
        Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::SAMPLED,
        vk::ImageTiling::OPTIMAL,
        vk::ImageCreateFlags::MUTABLE_FORMAT,
    );
    // SAFETY: the device is this instance's.
    let most = unsafe {
        context.instance.raw.get_physical_device_image_format_properties(
            context.physical.handle,
            format,
            ty,
            tiling,
            usage,
            flags,
        )
    }
    .ok()?;
    let fits = width <= most.max_extent.width
        && height <= most.max_extent.height
        && depth <= most.max_extent.depth
        && layers <= most.max_array_layers;
    let bytes = shape.check().ok()?;
    let info = vk::ImageCreateInfo::default()
        .flags(flags)
        .image_type(ty)
        .format(format)
        .extent(vk::Extent3D { width, height, depth });
    (fits && bytes <= most.max_resource_size.min(context.physical.abilities.max_allocation)).then(
        || {
            info.mip_levels(1)
                .array_layers(layers)
                .samples(vk::SampleCountFlags::TYPE_1)
                .tiling(tiling)
                .usage(usage)
        },
    )
}

pub(crate) struct Image {
    pub raw: vk::Image,
    kind: ImageKind,
    has_layout: AtomicBool,
    allocation: Option<Allocation>,
    memory: Arc<Memory>,
}

impl Image {
    pub fn new(memory: Arc<Memory>, shape: &ImageShape) -> Result<Self> {
        let context = memory.context.clone();
        let info = create_info(&context, shape)
            .ok_or_else(|| error!(Unsupported, "the device has no image of {shape:?}"))?;
        // SAFETY: the device reported that it can make this.
        let raw =
            unsafe { context.raw.create_image(&info, None) }.map_err(failed("vkCreateImage"))?;
        let mut image =
            Self { raw, kind: shape.kind, has_layout: false.into(), allocation: None, memory };
        // SAFETY: the image is live.
        let requirements = unsafe { context.raw.get_image_memory_requirements(raw) };
        let (allocation, _) = image.memory.allocate(
            requirements,
            MemoryKind::Device,
            AllocationScheme::DedicatedImage(raw),
        )?;
        let allocation = image.allocation.insert(allocation);
        // SAFETY: the allocation meets the image's requirements, and lives as long.
        unsafe { context.raw.bind_image_memory(raw, allocation.memory(), allocation.offset()) }
            .map_err(failed("vkBindImageMemory"))?;
        Ok(image)
    }

    /// For its first use only, which the engine orders before every other.
    pub fn first_transition(&self) -> Option<vk::ImageMemoryBarrier<'static>> {
        let all = vk::ImageSubresourceRange::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .level_count(1)
            .layer_count(vk::REMAINING_ARRAY_LAYERS);
        let barrier = vk::ImageMemoryBarrier::default()
            .image(self.raw)
            .subresource_range(all)
            .new_layout(vk::ImageLayout::GENERAL)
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
        // SAFETY: the engine keeps an image until the device is done with it.
        unsafe { self.memory.context.raw.destroy_image(self.raw, None) };
        self.memory.free(self.allocation.take());
    }
}
