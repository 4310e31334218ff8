//! Writes, reads, copies and fills of 2D and 3D rects.

use super::convert::{array, check_array, fixed};
use super::guard::guard;
use super::handle::{gp_buffer, gp_queue, live};
use super::status::gp_status;
use gpuproxy_core::Result;
use gpuproxy_core::rect::{Extent, Layout};
use safer_ffi::derive_ReprC;
use std::ffi::c_void;

/// Where a rect lies in a buffer or in host memory. NULL is all zeros: at the start, with no gaps.
/// A rect's extent is the bytes of a row, the rows of a slice and the slices; with a zero among them nothing
/// is done. Any origin and pitch works, and the bytes between rows are never touched.
#[derive_ReprC]
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct gp_layout {
    /// In bytes, rows and slices.
    pub origin: [u64; 3],
    /// Zero stands for the bytes of a row.
    pub row_pitch: u64,
    /// Zero stands for the row pitch times the rows of a slice.
    pub slice_pitch: u64,
}

/// # Safety
/// The rule for pointers.
pub(super) unsafe fn layout_at(layout: *const gp_layout) -> Layout {
    if layout.is_null() {
        return Layout::default();
    }
    // SAFETY: the caller's promise.
    let gp_layout { origin, row_pitch, slice_pitch } = unsafe { layout.read_unaligned() };
    Layout { origin, row_pitch, slice_pitch }
}

/// The rect's place in host memory, its extent, and how many bytes from `start` it ends at.
///
/// # Safety
/// The rule for pointers.
pub(super) unsafe fn on_host(
    start: *const c_void,
    layout: *const gp_layout,
    extent: *const u64,
) -> Result<(Layout, Extent, u64)> {
    // SAFETY: the caller's promise.
    let (layout, extent) = unsafe { (layout_at(layout), fixed(extent, "extent")?) };
    let end = layout.place_on_host(extent).map(|placed| placed.offset + placed.size)?;
    check_array(start.cast::<u8>(), end, "the host memory").map(|()| (layout, extent, end))
}

/// As gp_write. The extent is three numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_write_rect(
    queue: *mut gp_queue,
    buffer: *mut gp_buffer,
    layout: *const gp_layout,
    src: *const c_void,
    src_layout: *const gp_layout,
    extent: *const u64,
) -> gp_status {
    // SAFETY: the rule for pointers.
    guard(|| unsafe {
        let (host, extent, end) = on_host(src, src_layout, extent)?;
        live(queue)?.write_rect(
            &*live(buffer)?,
            &layout_at(layout),
            array(src.cast(), end, "src")?,
            &host,
            extent,
        )
    })
}

/// As gp_write_async.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_write_rect_async(
    queue: *mut gp_queue,
    buffer: *mut gp_buffer,
    layout: *const gp_layout,
    src: *const c_void,
    src_layout: *const gp_layout,
    extent: *const u64,
) -> gp_status {
    // SAFETY: the rule for pointers, and the caller lends the memory.
    guard(|| unsafe {
        let (host, extent, _) = on_host(src, src_layout, extent)?;
        live(queue)?.write_rect_async(
            &*live(buffer)?,
            &layout_at(layout),
            src.cast(),
            &host,
            extent,
        )
    })
}

/// As gp_read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_read_rect(
    queue: *mut gp_queue,
    buffer: *mut gp_buffer,
    layout: *const gp_layout,
    dst: *mut c_void,
    dst_layout: *const gp_layout,
    extent: *const u64,
) -> gp_status {
    // SAFETY: the rule for pointers.
    guard(|| unsafe {
        let (host, extent, _) = on_host(dst, dst_layout, extent)?;
        live(queue)?.read_rect_raw(&*live(buffer)?, &layout_at(layout), dst.cast(), &host, extent)
    })
}

/// As gp_read_async.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_read_rect_async(
    queue: *mut gp_queue,
    buffer: *mut gp_buffer,
    layout: *const gp_layout,
    dst: *mut c_void,
    dst_layout: *const gp_layout,
    extent: *const u64,
) -> gp_status {
    // SAFETY: the rule for pointers, and the caller lends the memory.
    guard(|| unsafe {
        let (host, extent, _) = on_host(dst, dst_layout, extent)?;
        live(queue)?.read_rect_async(&*live(buffer)?, &layout_at(layout), dst.cast(), &host, extent)
    })
}

/// Where the two overlap, it is as if all of the source were read first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_copy_rect(
    queue: *mut gp_queue,
    dst: *mut gp_buffer,
    dst_layout: *const gp_layout,
    src: *mut gp_buffer,
    src_layout: *const gp_layout,
    extent: *const u64,
) -> gp_status {
    // SAFETY: the rule for pointers.
    guard(|| unsafe {
        live(queue)?.copy_rect(
            &*live(dst)?,
            &layout_at(dst_layout),
            &*live(src)?,
            &layout_at(src_layout),
            fixed(extent, "extent")?,
        )
    })
}

/// As gp_fill, with the pattern starting again at each row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_fill_rect(
    queue: *mut gp_queue,
    buffer: *mut gp_buffer,
    layout: *const gp_layout,
    extent: *const u64,
    pattern: *const c_void,
    pattern_size: usize,
) -> gp_status {
    // SAFETY: the rule for pointers.
    guard(|| unsafe {
        let pattern = array(pattern.cast(), pattern_size as u64, "pattern")?;
        live(queue)?.fill_rect(
            &*live(buffer)?,
            &layout_at(layout),
            fixed(extent, "extent")?,
            pattern,
        )
    })
}
