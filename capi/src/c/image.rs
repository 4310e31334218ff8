//! Making images and views, and asking about them.

use super::convert::{Growable, Out, meaning, number, options, set_info};
use super::guard::guard;
use super::handle::{create, gp_buffer, gp_device, gp_image, live};
use super::status::gp_status;
use gpuproxy_core::format::{Channels, Encoding, Format};
use gpuproxy_core::image::{ImageKind, ImageShape};
use gpuproxy_core::{Result, ensure};
use safer_ffi::derive_ReprC;
use std::ffi::c_void;

pub const GP_IMAGE_1D: u32 = 1;
/// A buffer's bytes, as texels.
pub const GP_IMAGE_1D_BUFFER: u32 = 2;
pub const GP_IMAGE_1D_ARRAY: u32 = 3;
pub const GP_IMAGE_2D: u32 = 4;
pub const GP_IMAGE_2D_ARRAY: u32 = 5;
pub const GP_IMAGE_3D: u32 = 6;

pub const GP_CHANNELS_R: u32 = 1;
pub const GP_CHANNELS_RG: u32 = 2;
pub const GP_CHANNELS_RGBA: u32 = 3;
/// With 8 bits.
pub const GP_CHANNELS_BGRA: u32 = 4;
pub const GP_CHANNELS_ALPHA: u32 = 5;
pub const GP_CHANNELS_LUMINANCE: u32 = 6;
/// 16-bit unorm or 32-bit float.
pub const GP_CHANNELS_DEPTH: u32 = 7;
/// Unorm, packed in 16 bits with blue lowest.
pub const GP_CHANNELS_RGB565: u32 = 8;
/// Unorm or unsigned, packed in 32 bits with red lowest.
pub const GP_CHANNELS_RGB10A2: u32 = 9;

pub const GP_ENCODING_UNORM: u32 = 1;
pub const GP_ENCODING_SNORM: u32 = 2;
pub const GP_ENCODING_UINT: u32 = 3;
pub const GP_ENCODING_SINT: u32 = 4;
/// With 16 or 32 bits.
pub const GP_ENCODING_FLOAT: u32 = 5;
/// For 8-bit RGBA and BGRA.
pub const GP_ENCODING_SRGB: u32 = 6;

pub(super) const KINDS: [(u32, ImageKind); 6] = [
    (GP_IMAGE_1D, ImageKind::D1),
    (GP_IMAGE_1D_BUFFER, ImageKind::D1Buffer),
    (GP_IMAGE_1D_ARRAY, ImageKind::D1Array),
    (GP_IMAGE_2D, ImageKind::D2),
    (GP_IMAGE_2D_ARRAY, ImageKind::D2Array),
    (GP_IMAGE_3D, ImageKind::D3),
];
const CHANNELS: [(u32, Channels); 9] = [
    (GP_CHANNELS_R, Channels::R),
    (GP_CHANNELS_RG, Channels::Rg),
    (GP_CHANNELS_RGBA, Channels::Rgba),
    (GP_CHANNELS_BGRA, Channels::Bgra),
    (GP_CHANNELS_ALPHA, Channels::Alpha),
    (GP_CHANNELS_LUMINANCE, Channels::Luminance),
    (GP_CHANNELS_DEPTH, Channels::Depth),
    (GP_CHANNELS_RGB565, Channels::Rgb565),
    (GP_CHANNELS_RGB10A2, Channels::Rgb10A2),
];
const ENCODINGS: [(u32, Encoding); 6] = [
    (GP_ENCODING_UNORM, Encoding::Unorm),
    (GP_ENCODING_SNORM, Encoding::Snorm),
    (GP_ENCODING_UINT, Encoding::Uint),
    (GP_ENCODING_SINT, Encoding::Sint),
    (GP_ENCODING_FLOAT, Encoding::Float),
    (GP_ENCODING_SRGB, Encoding::Srgb),
];

#[derive_ReprC]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gp_format {
    /// A GP_CHANNELS_*.
    pub channels: u32,
    /// A GP_ENCODING_*.
    pub encoding: u32,
    /// Of each channel: 8, 16 or 32, or 0 for the packed ones.
    pub bits: u32,
}

impl gp_format {
    fn checked(self) -> Result<Format> {
        let (channels, encoding) = (
            meaning(&CHANNELS, "channels", self.channels, "GP_CHANNELS")?,
            meaning(&ENCODINGS, "encoding", self.encoding, "GP_ENCODING")?,
        );
        Ok(Format { channels, encoding, bits: self.bits })
    }
}

#[derive_ReprC]
#[repr(C)]
pub struct gp_image_desc {
    pub struct_size: u32,
    /// A GP_IMAGE_*.
    pub kind: u32,
    pub format: gp_format,
    /// In texels. An array's layers are the axis after its last. A zero after the first axis is 1.
    pub size: [u32; 3],
    /// For GP_IMAGE_1D_BUFFER, the gp_buffer whose first bytes are the texels; if NULL, it gets its own.
    pub buffer: *const c_void,
    /// GP_EXPORTABLE, or 0.
    pub flags: u64,
}

impl Growable for gp_image_desc {
    const FIRST_SIZE: usize = 48;
}

impl gp_image_desc {
    pub(super) fn shape(&self) -> Result<ImageShape> {
        let [width, height, depth] = self.size;
        Ok(ImageShape {
            kind: meaning(&KINDS, "kind", self.kind, "GP_IMAGE")?,
            format: self.format.checked()?,
            size: [width, height.max(1), depth.max(1)],
        })
    }
}

#[derive_ReprC]
#[repr(C)]
pub struct gp_image_info {
    pub struct_size: u32,
    pub kind: u32,
    pub format: gp_format,
    pub size: [u32; 3],
    /// In bytes.
    pub texel_size: u32,
    /// 1 if it is in the device's own layout. Any other image is kept in a buffer, and works the same.
    pub is_hardware: u32,
}

impl Growable for gp_image_info {
    const FIRST_SIZE: usize = 40;
}

fn describe(&ImageShape { kind, format, size }: &ImageShape, is_hardware: bool) -> gp_image_info {
    let (channels, encoding) =
        (number(&CHANNELS, format.channels), number(&ENCODINGS, format.encoding));
    let (texel_size, format) =
        (format.texel_size() as u32, gp_format { channels, encoding, bits: format.bits });
    gp_image_info {
        struct_size: 0,
        kind: number(&KINDS, kind),
        format,
        size,
        texel_size,
        is_hardware: is_hardware.into(),
    }
}

/// Every kind and format works on every device. The image reads as zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_image_create(
    device: *mut gp_device,
    desc: *const gp_image_desc,
    out: *mut *mut gp_image,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe {
        create(out, || {
            let (device, desc) = (live(device)?, options(desc)?);
            let (shape, exportable) = (desc.shape()?, super::buffer::is_exportable(desc.flags)?);
            if desc.buffer.is_null() {
                return if exportable {
                    device.create_exportable_image(&shape)
                } else {
                    device.create_image(&shape)
                };
            }
            ensure!(
                !exportable,
                InvalidValue,
                "an image over a buffer is exportable only if that buffer is"
            );
            ensure!(
                shape.kind == ImageKind::D1Buffer && shape.size[1..] == [1, 1],
                InvalidValue,
                "only a GP_IMAGE_1D_BUFFER of one row takes a buffer"
            );
            device.create_buffer_image(
                &*live(desc.buffer.cast::<gp_buffer>())?,
                shape.format,
                shape.size[0],
            )
        })
    }
}

/// Describes the image that gp_image_create would make, or fails as that would for its kind, format or size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_image_query(
    device: *mut gp_device,
    desc: *const gp_image_desc,
    out: *mut gp_image_info,
) -> gp_status {
    // SAFETY: the rule for pointers.
    guard(|| unsafe {
        let shape = Out::new(out).and_then(|_| options(desc)?.shape())?;
        let is_hardware = live(device)?.has_hardware_image(&shape)?;
        set_info(out, describe(&shape, is_hardware))
    })
}

/// The same bits, in another format whose texels are of the same size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_image_view(
    image: *mut gp_image,
    format: gp_format,
    out: *mut *mut gp_image,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe { create(out, || live(image)?.view(format.checked()?)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_image_get_info(
    image: *mut gp_image,
    out: *mut gp_image_info,
) -> gp_status {
    guard(|| {
        let image = live(image)?;
        // SAFETY: the rule for pointers.
        unsafe { set_info(out, describe(image.shape(), image.is_hardware())) }
    })
}
