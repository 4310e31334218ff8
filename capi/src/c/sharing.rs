//! Sharing with other APIs and processes.

use super::convert::{Growable, Out, check_flags, meaning, options, set_info};
use super::guard::guard;
use super::handle::{
    Object, create, gp_buffer, gp_device, gp_event, gp_image, gp_queue, live, live_any,
};
use super::image::gp_image_desc;
use super::status::gp_status;
use gpuproxy_core::sharing::{Shared, SharedMemory, duplicate};
use gpuproxy_core::{Event, Result, ensure, error};
use safer_ffi::derive_ReprC;
use std::ffi::c_void;
use std::os::fd::{AsRawFd, BorrowedFd, IntoRawFd};

/// For the flags of gp_buffer_desc and gp_image_desc: it gets device memory of its own, for gp_export_memory.
pub const GP_EXPORTABLE: u64 = 1 << 0;

/// The memory was allocated for one buffer or image alone. All of gpuproxy's exports are.
pub const GP_SHARED_DEDICATED: u64 = 1 << 0;
/// It holds an image in the device's own layout. Otherwise it holds bytes, or an image's rows with no gaps.
pub const GP_SHARED_TILED: u64 = 1 << 1;

/// Readable once the event is complete, as a sync file or an eventfd becomes; a hang-up with nothing to read is a
/// failure. Works on every backend, and between any two.
pub const GP_EVENT_FD_POLLABLE: u32 = 1;
/// A binary semaphore in the driver's opaque form, for which only the device waits.
pub const GP_EVENT_FD_SEMAPHORE: u32 = 2;

/// Memory as an opaque file descriptor, which Vulkan, CUDA, OpenGL and OpenCL import on the same device.
#[derive_ReprC]
#[repr(C)]
pub struct gp_shared_memory {
    pub struct_size: u32,
    /// Always the caller's to close, or to pass to an API that does.
    pub fd: i32,
    /// Of the whole allocation, which may be more than the buffer's or the image's.
    pub size: u64,
    /// GP_SHARED_* bits.
    pub flags: u64,
}

impl Growable for gp_shared_memory {
    const FIRST_SIZE: usize = 24;
}

/// The driver's own objects, as their bits. Zero where the backend or the handle has none.
#[derive_ReprC]
#[repr(C)]
pub struct gp_native {
    pub struct_size: u32,
    /// Of Vulkan.
    pub queue_family: u32,
    /// A VkInstance or a cl_platform_id.
    pub platform: u64,
    /// A VkPhysicalDevice, a cl_device_id or an hsa_agent_t.
    pub device: u64,
    /// A VkDevice or a cl_context.
    pub context: u64,
    /// A VkQueue, VkBuffer or VkImage; a cl_command_queue or cl_mem; an hsa_queue_t or a device address.
    pub object: u64,
    /// Where a buffer starts in that object, which other buffers may share.
    pub offset: u64,
    /// Names the device to other APIs.
    pub uuid: [u8; 16],
}

impl Growable for gp_native {
    const FIRST_SIZE: usize = 64;
}

/// # Safety
/// The descriptor is negative, closed, or stays open while the result is used.
unsafe fn borrowed<'a>(fd: i32) -> Result<BorrowedFd<'a>> {
    ensure!(fd >= 0, InvalidValue, "{fd} is no file descriptor");
    // SAFETY: the caller's promise; a closed one fails to be duplicated, which is all that is done with it.
    Ok(unsafe { BorrowedFd::borrow_raw(fd) })
}

/// # Safety
/// The rule for pointers.
unsafe fn shared_memory(memory: *const gp_shared_memory) -> Result<SharedMemory> {
    ensure!(!memory.is_null(), InvalidValue, "memory is NULL");
    // SAFETY: the caller's promise.
    let gp_shared_memory { fd, size, flags, .. } = unsafe { options(memory) }?;
    check_flags(flags, GP_SHARED_DEDICATED | GP_SHARED_TILED, "GP_SHARED_*")?;
    Ok(SharedMemory {
        // SAFETY: it is used for this call only.
        descriptor: duplicate(unsafe { borrowed(fd) }?)?,
        size,
        is_dedicated: flags & GP_SHARED_DEDICATED != 0,
        is_tiled: flags & GP_SHARED_TILED != 0,
    })
}

pub(super) fn shared(object: &Object) -> Result<Shared<'_>> {
    match object {
        Object::Buffer(buffer) => Ok(buffer.into()),
        Object::Image(image) => Ok(image.into()),
        other => {
            Err(error!(WrongHandleType, "a {} is neither a gp_buffer nor a gp_image", other.name()))
        }
    }
}

fn is_semaphore(kind: u32) -> Result<bool> {
    meaning(
        &[(GP_EVENT_FD_POLLABLE, false), (GP_EVENT_FD_SEMAPHORE, true)],
        "kind",
        kind,
        "GP_EVENT_FD",
    )
}

/// A new descriptor for a buffer or an image that was made GP_EXPORTABLE. The memory lasts while anything has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_export_memory(
    object: *mut c_void,
    out: *mut gp_shared_memory,
) -> gp_status {
    guard(|| {
        let SharedMemory { descriptor, size, is_dedicated, is_tiled } =
            shared(&*live_any(object)?)?.export()?;
        let flags =
            u64::from(is_dedicated) * GP_SHARED_DEDICATED + u64::from(is_tiled) * GP_SHARED_TILED;
        // SAFETY: the rule for pointers.
        unsafe {
            set_info(
                out,
                gp_shared_memory { struct_size: 0, fd: descriptor.as_raw_fd(), size, flags },
            )
        }?;
        _ = descriptor.into_raw_fd();
        Ok(())
    })
}

/// The memory has at least size bytes, rounded up to 512; if it is dedicated, size is the exported buffer's. The
/// buffer starts in outside use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_buffer_import(
    device: *mut gp_device,
    size: u64,
    memory: *const gp_shared_memory,
    out: *mut *mut gp_buffer,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe { create(out, || live(device)?.import_buffer(size, &shared_memory(memory)?)) }
}

/// The kind, format and size are those of the exported image. The image starts in outside use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_image_import(
    device: *mut gp_device,
    desc: *const gp_image_desc,
    memory: *const gp_shared_memory,
    out: *mut *mut gp_image,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe {
        create(out, || {
            live(device)?.import_image(&options(desc)?.shape()?, &shared_memory(memory)?)
        })
    }
}

/// Gives a buffer or an image to outside use, which may start once this command is complete. Until it is
/// acquired, commands on it are refused. A Vulkan image is in the general layout.
#[unsafe(no_mangle)]
pub extern "C" fn gp_release_external(queue: *mut gp_queue, object: *mut c_void) -> gp_status {
    guard(|| live(queue)?.release(shared(&*live_any(object)?)?))
}

/// Takes a buffer or an image back. Its outside use has finished, or the queue waits for an event of it first.
#[unsafe(no_mangle)]
pub extern "C" fn gp_acquire_external(queue: *mut gp_queue, object: *mut c_void) -> gp_status {
    guard(|| live(queue)?.acquire(shared(&*live_any(object)?)?))
}

/// A new descriptor of a GP_EVENT_FD_* kind, for the caller to close. A semaphore needs an event of a queue, and
/// the call then waits while that queue holds commands from before it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_event_export(
    event: *mut gp_event,
    kind: u32,
    out: *mut i32,
) -> gp_status {
    guard(|| {
        // SAFETY: the rule for pointers.
        let (out, event) = (unsafe { Out::new(out) }?, live(event)?);
        let descriptor =
            if is_semaphore(kind)? { event.export_semaphore() } else { event.export_pollable() }?;
        out.set(descriptor.into_raw_fd());
        Ok(())
    })
}

/// The descriptor stays the caller's. Only a semaphore needs the device; its signal must have been submitted
/// already, and this uses that signal up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_event_import(
    device: *mut gp_device,
    kind: u32,
    fd: i32,
    out: *mut *mut gp_event,
) -> gp_status {
    // SAFETY: the rule for pointers, and the descriptor is used for this call only.
    unsafe {
        create(out, || match is_semaphore(kind)? {
            true => live(device)?.import_semaphore(borrowed(fd)?),
            false => Event::import_pollable(borrowed(fd)?),
        })
    }
}

/// What a device, queue, buffer or image is to its driver, for as long as the handle lives. An image that is kept
/// in a buffer gives that buffer. A VkQueue may be used only while the device is idle and no other call runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_get_native(handle: *mut c_void, out: *mut gp_native) -> gp_status {
    guard(|| {
        let gpuproxy_core::sharing::NativeHandles {
            platform,
            device,
            context,
            queue_family,
            object,
            offset,
            uuid,
        } = match &*live_any(handle)? {
            Object::Device(device) => device.native_handles(),
            Object::Queue(queue) => queue.native_handles(),
            other => shared(other)?.native_handles(),
        }?;
        // SAFETY: the rule for pointers.
        unsafe {
            set_info(
                out,
                gp_native {
                    struct_size: 0,
                    queue_family,
                    platform,
                    device,
                    context,
                    object,
                    offset,
                    uuid,
                },
            )
        }
    })
}
