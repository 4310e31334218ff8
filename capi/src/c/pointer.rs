//! Memory named by pointer.

use super::buffer::{number_of, placement_of};
use super::convert::{Growable, Out, set_info};
use super::guard::guard;
use super::handle::{create, gp_buffer, gp_device, gp_queue, live};
use super::status::gp_status;
use gpuproxy_core::{ensure, pointer};
use safer_ffi::derive_ReprC;
use std::ffi::c_void;

#[derive_ReprC]
#[repr(C)]
pub struct gp_pointer_info {
    pub struct_size: u32,
    /// A GP_MEMORY_*.
    pub placement: u32,
    /// What gp_malloc gave or gp_host_register was given, or NULL for the host's ordinary memory.
    pub base: *mut c_void,
    /// Of the whole allocation.
    pub size: u64,
}

impl Growable for gp_pointer_info {
    const FIRST_SIZE: usize = 24;
}

/// Zeroed memory in a GP_MEMORY_* placement, until gp_free. Any pointer can be offset and passed back; the host
/// can also use it, unless it is in GP_MEMORY_DEVICE. It keeps its device open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_malloc(
    device: *mut gp_device,
    size: u64,
    placement: u32,
    out: *mut *mut c_void,
) -> gp_status {
    guard(|| {
        // SAFETY: the rule for pointers.
        let out = unsafe { Out::new(out) }?;
        out.set(live(device)?.allocate(size, placement_of(placement)?)?.as_ptr().cast());
        Ok(())
    })
}

/// Does nothing for NULL. It does not wait: the device's queued commands keep what they use.
#[unsafe(no_mangle)]
pub extern "C" fn gp_free(pointer: *mut c_void) -> gp_status {
    guard(|| if pointer.is_null() { Ok(()) } else { pointer::free(pointer.cast()) })
}

/// Pins the host's own writable memory, at any alignment. Transfers from and to it then run at the link's full
/// speed, and gp_arg_pointer takes it. Unregister it before it is freed or unmapped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_host_register(
    device: *mut gp_device,
    pointer: *mut c_void,
    size: u64,
) -> gp_status {
    // SAFETY: the caller keeps the memory.
    guard(|| unsafe { live(device)?.register(pointer.cast(), size) })
}

/// Waits for the queued launches that take the memory, and for the transfers that the device has started. On
/// return nothing pins it, and later transfers take it as ordinary memory. It is refused while a graph takes the memory.
#[unsafe(no_mangle)]
pub extern "C" fn gp_host_unregister(pointer: *mut c_void) -> gp_status {
    guard(|| pointer::unregister(pointer.cast()))
}

/// Describes the allocation that a pointer is into. The host's ordinary memory is GP_MEMORY_HOST, with no base.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_pointer_get_info(
    pointer: *const c_void,
    out: *mut gp_pointer_info,
) -> gp_status {
    guard(|| {
        let mut info = gp_pointer_info {
            struct_size: 0,
            placement: super::GP_MEMORY_HOST,
            base: std::ptr::null_mut(),
            size: 0,
        };
        if let Some(pointer::Pointee { buffer, offset, part, .. }) = pointer::find(pointer.cast())?
        {
            info.base = pointer.cast_mut().wrapping_byte_sub((offset - part.start) as usize);
            (info.placement, info.size) = (number_of(buffer.placement()), part.end - part.start);
        }
        // SAFETY: the rule for pointers.
        unsafe { set_info(out, info) }
    })
}

/// A new handle to the whole allocation that a pointer is into, for fills, rects and every other buffer call.
/// Registered memory has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_pointer_get_buffer(
    pointer: *const c_void,
    out: *mut *mut gp_buffer,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe {
        create(out, || {
            let found = pointer::owned(pointer.cast())?;
            ensure!(
                !found.is_registered,
                InvalidValue,
                "{pointer:p} is registered memory, which has no buffer that could outlive it"
            );
            Ok(found.buffer)
        })
    }
}

/// A new handle to the device whose allocation a pointer is into.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_pointer_get_device(
    pointer: *const c_void,
    out: *mut *mut gp_device,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe { create(out, || Ok(pointer::owned(pointer.cast())?.buffer.device().clone())) }
}

/// Copies between any of the host's memory and gp_malloc's, as memmove does. On return this and all earlier
/// commands of the queue are complete.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_memcpy(
    queue: *mut gp_queue,
    dst: *mut c_void,
    src: *const c_void,
    size: u64,
) -> gp_status {
    // SAFETY: the rule for pointers.
    guard(|| unsafe { live(queue)?.memcpy(dst.cast(), src.cast(), size) })
}

/// As gp_memcpy, but returns at once, and borrows the host's memory until the command is complete.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_memcpy_async(
    queue: *mut gp_queue,
    dst: *mut c_void,
    src: *const c_void,
    size: u64,
) -> gp_status {
    // SAFETY: the rule for pointers, and the caller lends the memory.
    guard(|| unsafe { live(queue)?.memcpy_async(dst.cast(), src.cast(), size) })
}
