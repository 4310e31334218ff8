//! Writes, reads, copies and fills, at any offset and size.

use super::convert::{array, check_array};
use super::guard::guard;
use super::handle::{gp_buffer, gp_queue, live};
use super::status::gp_status;
use std::ffi::c_void;

/// Writes the bytes as they are now; src is free on return.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_write(
    queue: *mut gp_queue,
    buffer: *mut gp_buffer,
    offset: u64,
    src: *const c_void,
    size: u64,
) -> gp_status {
    guard(|| {
        // SAFETY: the rule for pointers.
        let src = unsafe { array(src.cast(), size, "src") }?;
        live(queue)?.write(&*live(buffer)?, offset, src)
    })
}

/// On return dst is filled, and all earlier commands of the queue are complete.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_read(
    queue: *mut gp_queue,
    buffer: *mut gp_buffer,
    offset: u64,
    dst: *mut c_void,
    size: u64,
) -> gp_status {
    guard(|| {
        check_array(dst.cast::<u8>(), size, "dst")?;
        // SAFETY: the rule for pointers.
        unsafe { live(queue)?.read_raw(&*live(buffer)?, offset, dst.cast(), size) }
    })
}

/// Returns at once, and borrows src until the command is complete.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_write_async(
    queue: *mut gp_queue,
    buffer: *mut gp_buffer,
    offset: u64,
    src: *const c_void,
    size: u64,
) -> gp_status {
    guard(|| {
        check_array(src.cast::<u8>(), size, "src")?;
        // SAFETY: the caller lends the memory.
        unsafe { live(queue)?.write_async(&*live(buffer)?, offset, src.cast(), size) }
    })
}

/// Returns at once, and borrows dst until the command is complete, as gp_queue_finish or an event tells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_read_async(
    queue: *mut gp_queue,
    buffer: *mut gp_buffer,
    offset: u64,
    dst: *mut c_void,
    size: u64,
) -> gp_status {
    guard(|| {
        check_array(dst.cast::<u8>(), size, "dst")?;
        // SAFETY: the caller lends the memory.
        unsafe { live(queue)?.read_async(&*live(buffer)?, offset, dst.cast(), size) }
    })
}

/// Ranges that overlap in one buffer behave as with memmove.
#[unsafe(no_mangle)]
pub extern "C" fn gp_copy(
    queue: *mut gp_queue,
    dst: *mut gp_buffer,
    dst_offset: u64,
    src: *mut gp_buffer,
    src_offset: u64,
    size: u64,
) -> gp_status {
    guard(|| live(queue)?.copy(&*live(dst)?, dst_offset, &*live(src)?, src_offset, size))
}

/// Repeats a pattern of 1 to 128 bytes from the offset on. The last repeat may be cut short.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_fill(
    queue: *mut gp_queue,
    buffer: *mut gp_buffer,
    offset: u64,
    size: u64,
    pattern: *const c_void,
    pattern_size: usize,
) -> gp_status {
    guard(|| {
        // SAFETY: the rule for pointers.
        let pattern = unsafe { array(pattern.cast(), pattern_size as u64, "pattern") }?;
        live(queue)?.fill(&*live(buffer)?, offset, size, pattern)
    })
}
