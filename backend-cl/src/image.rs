//! Images.

use crate::api::{Mem, call, create};
use crate::device::Context;
use crate::external::import_memory;
use cl3::memory::*;
use gpuproxy_core::format::{Channels, Encoding, Format};
use gpuproxy_core::image::{Area, ImageKind, ImageShape};
use gpuproxy_core::sharing::Origin;
use gpuproxy_core::{Result, ensure, error, hal};
use std::ptr::{null, null_mut};
use std::sync::Arc;

/// `CL_sBGRA`, which the bindings leave out.
const SBGRA: u32 = 0x10C2;

/// OpenCL's 10-10-10-2 has its fields the other way round, so it has none for ours.
fn format_of(Format { channels, encoding, bits }: Format) -> Option<cl_image_format> {
    let image_channel_order = match (channels, encoding == Encoding::Srgb) {
        (Channels::R, _) => CL_R,
        (Channels::Rg, _) => CL_RG,
        (Channels::Rgba, false) => CL_RGBA,
        (Channels::Rgba, true) => CL_sRGBA,
        (Channels::Bgra, false) => CL_BGRA,
        (Channels::Bgra, true) => SBGRA,
        (Channels::Alpha, _) => CL_A,
        (Channels::Luminance, _) => CL_LUMINANCE,
        (Channels::Depth, _) => CL_DEPTH,
        (Channels::Rgb565, _) => CL_RGB,
        (Channels::Rgb10A2, _) => return None,
    };
    let image_channel_data_type = match (encoding, bits) {
        (_, 0) => CL_UNORM_SHORT_565,
        (Encoding::Unorm | Encoding::Srgb, 8) => CL_UNORM_INT8,
        (Encoding::Unorm, 16) => CL_UNORM_INT16,
        (Encoding::Snorm, 8) => CL_SNORM_INT8,
        (Encoding::Snorm, 16) => CL_SNORM_INT16,
        (Encoding::Uint, 8) => CL_UNSIGNED_INT8,
        (Encoding::Uint, 16) => CL_UNSIGNED_INT16,
        (Encoding::Uint, _) => CL_UNSIGNED_INT32,
        (Encoding::Sint, 8) => CL_SIGNED_INT8,
        (Encoding::Sint, 16) => CL_SIGNED_INT16,
        (Encoding::Sint, _) => CL_SIGNED_INT32,
        (Encoding::Float, 16) => CL_HALF_FLOAT,
        (Encoding::Float, _) => CL_FLOAT,
        _ => return None,
    };
    Some(cl_image_format { image_channel_order, image_channel_data_type })
}

/// `None` unless the device can make it.
pub(crate) fn describe(
    context: &Context,
    shape: &ImageShape,
) -> Option<(cl_image_format, cl_image_desc)> {
    let (device, format, [width, height, depth]) = (
        context.physical.device,
        format_of(shape.format)?,
        shape.size.map(|length| length as usize),
    );
    let (flat, layers) = (
        [device.image2d_max_width().ok()?, device.image2d_max_height().ok()?],
        device.image_max_array_size().ok()?,
    );
    let (image_type, most, image_array_size) = match shape.kind {
        ImageKind::D1 | ImageKind::D1Buffer => (CL_MEM_OBJECT_IMAGE1D, [flat[0], 1, 1], 0),
        // NVIDIA's driver refuses copies to the layers of a 1D array, so each is a 2D layer of one row.
        ImageKind::D1Array => (CL_MEM_OBJECT_IMAGE2D_ARRAY, [flat[0], layers, 1], height),
        ImageKind::D2 => (CL_MEM_OBJECT_IMAGE2D, [flat[0], flat[1], 1], 0),
        ImageKind::D2Array => (CL_MEM_OBJECT_IMAGE2D_ARRAY, [flat[0], flat[1], layers], depth),
        // Some drivers refuse a 3D image of one slice.
        ImageKind::D3 if depth == 1 => return None,
        ImageKind::D3 => (
            CL_MEM_OBJECT_IMAGE3D,
            [
                device.image3d_max_width().ok()?,
                device.image3d_max_height().ok()?,
                device.image3d_max_depth().ok()?,
            ],
            0,
        ),
    };
    let is_same = |it: &cl_image_format| {
        (it.image_channel_order, it.image_channel_data_type)
            == (format.image_channel_order, format.image_channel_data_type)
    };
    let is_listed = device.image_support().ok()?
        && context
            .raw
            .get_supported_image_formats(CL_MEM_READ_WRITE, image_type)
            .ok()?
            .iter()
            .any(is_same);
    let fits = width <= most[0] && height <= most[1] && depth <= most[2];
    let desc = cl_image_desc {
        image_type,
        image_width: width,
        image_height: if shape.kind == ImageKind::D1Array { 1 } else { height },
        image_depth: if shape.kind == ImageKind::D3 { depth } else { 1 },
        image_array_size,
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: null_mut(),
    };
    (is_listed && fits).then_some((format, desc))
}

pub(crate) struct Image {
    pub mem: Mem,
    pub shape: ImageShape,
    is_imported: bool,
    context: Arc<Context>,
}

impl Image {
    pub fn new(context: Arc<Context>, shape: &ImageShape, origin: Option<Origin>) -> Result<Self> {
        let (format, desc) = describe(&context, shape)
            .ok_or_else(|| error!(Unsupported, "the device has no image of {shape:?}"))?;
        if let Some(origin) = origin {
            ensure!(
                shape.kind != ImageKind::D1Array,
                Unsupported,
                "the opencl backend cannot share a 1D array"
            );
            let mem = import_memory(&context, origin, |properties| {
                create!(clCreateImageWithProperties(
                    context.raw.get(),
                    properties,
                    CL_MEM_READ_WRITE,
                    &raw const format,
                    &raw const desc,
                    null_mut()
                ))
            })?;
            return Ok(Self { mem, shape: *shape, is_imported: true, context });
        }
        let mem = create!(clCreateImage(
            context.raw.get(),
            CL_MEM_READ_WRITE,
            &raw const format,
            &raw const desc,
            null_mut()
        ))
        .map(Mem)?;
        // As for a buffer, the first use is what allocates.
        let (origin, one, texel) = ([0; 3], [1; 3], [0_u8; 16]);
        call!(clEnqueueWriteImage(
            context.service.0,
            mem.0,
            1,
            origin.as_ptr(),
            one.as_ptr(),
            0,
            0,
            texel.as_ptr().cast_mut().cast(),
            0,
            null(),
            null_mut()
        ))?;
        Ok(Self { mem, shape: *shape, is_imported: false, context })
    }

    pub fn imported(&self) -> Option<(&Context, &Mem)> {
        self.is_imported.then_some((&self.context, &self.mem))
    }

    /// An area's origin and extent, on the driver's axes.
    pub fn locate(&self, area: Area) -> [[usize; 3]; 2] {
        [area.origin, area.extent].map(|[x, y, z]| {
            if self.shape.kind == ImageKind::D1Array { [x, z, y] } else { [x, y, z] }
                .map(|number| number as usize)
        })
    }
}

impl hal::Image for Image {}
