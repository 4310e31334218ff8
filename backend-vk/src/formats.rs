//! Which images the device can make, and share.

use crate::device::Context;
use ash::vk::{self, Format as F, ImageUsageFlags as Usage};
use gpuproxy_core::format::{Channels, Encoding, Format};
use gpuproxy_core::image::{ImageKind, ImageShape};
use gpuproxy_core::{Result, hal};

/// Alpha, luminance and depth are stored as red, which keeps their bits as they are.
pub(crate) fn format_of(Format { channels, encoding, bits }: Format) -> Option<vk::Format> {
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
pub(crate) fn without_layers(kind: ImageKind, [x, y, z]: [u32; 3], filler: u32) -> ([u32; 3], u32) {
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
    let (format, ([width, height, depth], layers)) =
        (format_of(shape.format)?, without_layers(shape.kind, shape.size, 1));
    let ty = match shape.kind {
        ImageKind::D1 | ImageKind::D1Buffer | ImageKind::D1Array => vk::ImageType::TYPE_1D,
        ImageKind::D2 | ImageKind::D2Array => vk::ImageType::TYPE_2D,
        ImageKind::D3 => vk::ImageType::TYPE_3D,
    };
    let (basic, tiling) =
        (Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::SAMPLED, vk::ImageTiling::OPTIMAL);
    let flags = vk::ImageCreateFlags::MUTABLE_FORMAT | vk::ImageCreateFlags::EXTENDED_USAGE;
    let (usage, most) = [basic | Usage::STORAGE, basic].into_iter().find_map(|usage| {
        let (instance, device) = (&context.instance.raw, context.physical.handle);
        // SAFETY: the device is this instance's.
        let most = unsafe {
            instance.get_physical_device_image_format_properties(
                device, format, ty, tiling, usage, flags,
            )
        };
        Some((usage, most.ok()?))
    })?;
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
    (fits && bytes <= most.max_resource_size).then(|| {
        info.mip_levels(1)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .tiling(tiling)
            .usage(usage)
    })
}

/// Some drivers share only 2D images.
pub(crate) fn check_external(
    context: &Context,
    image: &vk::ImageCreateInfo,
    handle_type: vk::ExternalMemoryHandleTypeFlags,
    outward: bool,
) -> Result<()> {
    let mut handle = vk::PhysicalDeviceExternalImageFormatInfo::default().handle_type(handle_type);
    let asked = vk::PhysicalDeviceImageFormatInfo2::default()
        .format(image.format)
        .ty(image.image_type)
        .tiling(image.tiling)
        .usage(image.usage)
        .flags(image.flags)
        .push_next(&mut handle);
    let mut external = vk::ExternalImageFormatProperties::default();
    let mut answer = vk::ImageFormatProperties2::default().push_next(&mut external);
    // SAFETY: the device is this instance's, and knows both structs.
    let exists = unsafe {
        context.instance.raw.get_physical_device_image_format_properties2(
            context.physical.handle,
            &asked,
            &mut answer,
        )
    };
    let needed = if outward {
        vk::ExternalMemoryFeatureFlags::EXPORTABLE
    } else {
        vk::ExternalMemoryFeatureFlags::IMPORTABLE
    };
    let is_shareable = exists.is_ok()
        && external.external_memory_properties.external_memory_features.contains(needed);
    is_shareable.then_some(()).ok_or_else(|| hal::cannot_share(outward, "such an image"))
}
