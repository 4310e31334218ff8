//! Writes, reads, fills and copies of images.

use super::convert::{array, fixed};
use super::guard::{guard, guard_for};
use super::handle::{gp_buffer, gp_image, gp_queue, live};
use super::rect::{gp_layout, layout_at, on_host};
use super::status::gp_status;
use gpuproxy_core::Result;
use gpuproxy_core::image::{Area, Image};
use gpuproxy_core::rect::Layout;
use safer_ffi::derive_ReprC;
use std::ffi::c_void;

/// A box of texels; NULL is the whole image. The other side of a transfer has a gp_layout, in which a row is
/// the box's width in bytes. Transfers keep the texels' bits exactly.
#[derive_ReprC]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gp_area {
    pub origin: [u32; 3],
    pub extent: [u32; 3],
}

/// # Safety
/// The rule for pointers.
pub(super) unsafe fn area_at(area: *const gp_area, image: &Image) -> Area {
    // SAFETY: the caller's promise.
    (!area.is_null())
        .then(|| unsafe { area.read_unaligned() })
        .map_or(image.area(), |gp_area { origin, extent }| Area { origin, extent })
}

/// The body of a transfer between an image and the host, which also gets how many bytes from `start` it ends at.
///
/// # Safety
/// The rule for pointers.
unsafe fn with_host<Transfer: FnOnce(&Image, Area, &Layout, u64) -> Result<()>>(
    image: *mut gp_image,
    area: *const gp_area,
    start: *const c_void,
    layout: *const gp_layout,
    transfer: Transfer,
) -> gp_status {
    // SAFETY: the caller's promise.
    guard_for::<Transfer>(|| unsafe {
        let image = live(image)?;
        let area = area_at(area, &image);

        let (host, _, end) = on_host(start, layout, image.extent_of(area).as_ptr())?;
        transfer(&image, area, &host, end)
    })
}

/// As gp_write.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_write_image(
    queue: *mut gp_queue,
    image: *mut gp_image,
    area: *const gp_area,
    src: *const c_void,
    src_layout: *const gp_layout,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe {
        with_host(image, area, src, src_layout, |image, area, host, end| {
            live(queue)?.write_image(image, area, array(src.cast(), end, "src")?, host)
        })
    }
}

/// As gp_write_async.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_write_image_async(
    queue: *mut gp_queue,
    image: *mut gp_image,
    area: *const gp_area,
    src: *const c_void,
    src_layout: *const gp_layout,
) -> gp_status {
    // SAFETY: the rule for pointers, and the caller lends the memory.
    unsafe {
        with_host(image, area, src, src_layout, |image, area, host, _| {
            live(queue)?.write_image_async(image, area, src.cast(), host)
        })
    }
}

/// On return dst is filled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_read_image(
    queue: *mut gp_queue,
    image: *mut gp_image,
    area: *const gp_area,
    dst: *mut c_void,
    dst_layout: *const gp_layout,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe {
        with_host(image, area, dst, dst_layout, |image, area, host, _| {
            live(queue)?.read_image_raw(image, area, dst.cast(), host)
        })
    }
}

/// As gp_read_async.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_read_image_async(
    queue: *mut gp_queue,
    image: *mut gp_image,
    area: *const gp_area,
    dst: *mut c_void,
    dst_layout: *const gp_layout,
) -> gp_status {
    // SAFETY: the rule for pointers, and the caller lends the memory.
    unsafe {
        with_host(image, area, dst, dst_layout, |image, area, host, _| {
            live(queue)?.read_image_async(image, area, dst.cast(), host)
        })
    }
}

/// The colour is four numbers: linear red, green, blue and alpha. It is converted to the image's format, and
/// clamped to its range. Luminance and depth take the red.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_fill_image(
    queue: *mut gp_queue,
    image: *mut gp_image,
    area: *const gp_area,
    colour: *const f64,
) -> gp_status {
    // SAFETY: the rule for pointers.
    guard(|| unsafe {
        let (image, colour) = (live(image)?, fixed(colour, "colour")?);
        live(queue)?.fill_image(&image, area_at(area, &image), colour)
    })
}

/// Between images of any kinds whose texels are of one size; they may overlap. dst_origin is three numbers,
/// or NULL for zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_copy_image(
    queue: *mut gp_queue,
    dst: *mut gp_image,
    dst_origin: *const u32,
    src: *mut gp_image,
    src_area: *const gp_area,
) -> gp_status {
    // SAFETY: the rule for pointers.
    guard(|| unsafe {
        let (src, origin) = (
            live(src)?,
            if dst_origin.is_null() { [0; 3] } else { fixed(dst_origin, "dst_origin")? },
        );
        live(queue)?.copy_image(&*live(dst)?, origin, &src, area_at(src_area, &src))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_copy_buffer_to_image(
    queue: *mut gp_queue,
    dst: *mut gp_image,
    dst_area: *const gp_area,
    src: *mut gp_buffer,
    src_layout: *const gp_layout,
) -> gp_status {
    // SAFETY: the rule for pointers.
    guard(|| unsafe {
        let dst = live(dst)?;
        live(queue)?.copy_buffer_to_image(
            &dst,
            area_at(dst_area, &dst),
            &*live(src)?,
            &layout_at(src_layout),
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_copy_image_to_buffer(
    queue: *mut gp_queue,
    dst: *mut gp_buffer,
    dst_layout: *const gp_layout,
    src: *mut gp_image,
    src_area: *const gp_area,
) -> gp_status {
    // SAFETY: the rule for pointers.
    guard(|| unsafe {
        let src = live(src)?;
        live(queue)?.copy_image_to_buffer(
            &*live(dst)?,
            &layout_at(dst_layout),
            &src,
            area_at(src_area, &src),
        )
    })
}
