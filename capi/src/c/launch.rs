//! Kernel arguments and launches.

use super::convert::{array, options};
use super::guard::guard;
use super::handle::{Handle, Object, gp_buffer, gp_image, gp_kernel, gp_queue, live};
use super::sampler::gp_sampler;
use super::status::gp_status;
use super::table::Pinned;
use gpuproxy_core::pointer::{self, Pointee};
use gpuproxy_core::{Arg, ArgValue, Kernel, Result, Slot, error};
use safer_ffi::derive_ReprC;
use smallvec::SmallVec;
use std::ffi::c_void;

/// The slot of the push-constant block.
pub const GP_PUSH: u32 = u32::MAX;
/// For a native kernel: one to three uint32_t, as bytes. With no size here, in the kernel or in its
/// gp_kernel_desc, the grid counts work-items and the driver groups them.
pub const GP_WORKGROUP_SIZE: u32 = u32::MAX - 1;
/// For a native kernel: one to three uint64_t, as bytes, that are added to its global ids.
pub const GP_GLOBAL_OFFSET: u32 = u32::MAX - 2;

pub const GP_ARG_BUFFER: u32 = 1;
pub const GP_ARG_RANGE: u32 = 2;
pub const GP_ARG_BYTES: u32 = 3;
pub const GP_ARG_LOCAL: u32 = 4;
pub const GP_ARG_NULL: u32 = 5;
pub const GP_ARG_POINTER: u32 = 6;
pub const GP_ARG_IMAGE: u32 = 7;
pub const GP_ARG_SAMPLER: u32 = 8;

/// An argument, made by one of the gp_arg_* functions. It names its slot: a binding in set 0,
/// GP_SLOT(set, binding), GP_PUSH, or the parameter's index in a native kernel.
/// Order is free, except that an array of bindings takes its slot once
/// for each element, in order. A slot that the kernel uses and the caller left out is an error; one that
/// the kernel does not use is ignored.
#[derive_ReprC]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gp_arg {
    pub slot: u32,
    /// A GP_ARG_*.
    pub kind: u32,
    pub object: *const c_void,
    pub offset: u64,
    pub size: u64,
}

#[unsafe(no_mangle)]
pub extern "C" fn gp_arg_buffer(slot: u32, buffer: *mut gp_buffer) -> gp_arg {
    gp_arg { slot, kind: GP_ARG_BUFFER, object: buffer.cast(), offset: 0, size: 0 }
}

/// The offset is a multiple of the device's alignment for the argument.
#[unsafe(no_mangle)]
pub extern "C" fn gp_arg_range(
    slot: u32,
    buffer: *mut gp_buffer,
    offset: u64,
    size: u64,
) -> gp_arg {
    gp_arg { slot, kind: GP_ARG_RANGE, object: buffer.cast(), offset, size }
}

/// Memory from gp_malloc or gp_host_register, from the pointer to the end of its allocation. The pointer's distance
/// from the start, or a registered one's address, is a multiple of the device's alignment for the argument.
#[unsafe(no_mangle)]
pub extern "C" fn gp_arg_pointer(slot: u32, pointer: *const c_void) -> gp_arg {
    gp_arg { slot, kind: GP_ARG_POINTER, object: pointer, offset: 0, size: 0 }
}

/// Of the kind that the kernel declares, and of floats, signed or unsigned integers as it declares. The image's
/// own format decides how texels are converted, whatever format the kernel names.
#[unsafe(no_mangle)]
pub extern "C" fn gp_arg_image(slot: u32, image: *mut gp_image) -> gp_arg {
    gp_arg { slot, kind: GP_ARG_IMAGE, object: image.cast(), offset: 0, size: 0 }
}

/// NULL takes the nearest texel, clamped to the edge. A combined image and sampler takes one of each at its slot;
/// an array of those takes one sampler, or one for each.
#[unsafe(no_mangle)]
pub extern "C" fn gp_arg_sampler(slot: u32, sampler: *const gp_sampler) -> gp_arg {
    gp_arg { slot, kind: GP_ARG_SAMPLER, object: sampler.cast(), offset: 0, size: 0 }
}

/// Push constants, a block that the kernel only reads, or a by-value parameter. At most 256 KiB in one launch.
#[unsafe(no_mangle)]
pub extern "C" fn gp_arg_bytes(slot: u32, data: *const c_void, size: u64) -> gp_arg {
    gp_arg { slot, kind: GP_ARG_BYTES, object: data, offset: 0, size }
}

/// For a native kernel's local pointer: this many bytes for each workgroup.
#[unsafe(no_mangle)]
pub extern "C" fn gp_arg_local(slot: u32, size: u64) -> gp_arg {
    gp_arg { slot, kind: GP_ARG_LOCAL, object: std::ptr::null(), offset: 0, size }
}

/// For a native kernel's global or constant pointer.
#[unsafe(no_mangle)]
pub extern "C" fn gp_arg_null(slot: u32) -> gp_arg {
    gp_arg { kind: GP_ARG_NULL, ..gp_arg_local(slot, 0) }
}

/// Runs a grid of workgroups, of any size; an empty one does nothing. The arguments are copied before the
/// call returns. It waits only if the queue is thousands of commands ahead of the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_launch(
    queue: *mut gp_queue,
    kernel: *mut gp_kernel,
    groups_x: u32,
    groups_y: u32,
    groups_z: u32,
    args: *const gp_arg,
    count: usize,
) -> gp_status {
    guard(|| {
        let (queue, kernel) = (live(queue)?, live(kernel)?);
        // SAFETY: the rule for pointers.
        unsafe {
            with_args(&kernel, args, count, |args| {
                queue.launch(&kernel, [groups_x, groups_y, groups_z], args)
            })
        }
    })
}

/// As gp_launch, with the three uint32_t counts of groups that grid holds at the offset when the launch's turn comes.
/// The host reads them, so it costs a round trip to the device, which the caller does not wait for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_launch_indirect(
    queue: *mut gp_queue,
    kernel: *mut gp_kernel,
    grid: *mut gp_buffer,
    offset: u64,
    args: *const gp_arg,
    count: usize,
) -> gp_status {
    guard(|| {
        let (queue, kernel, grid) = (live(queue)?, live(kernel)?, live(grid)?);
        // SAFETY: the rule for pointers.
        unsafe {
            with_args(&kernel, args, count, |args| {
                queue.launch_indirect(&kernel, &grid, offset, args)
            })
        }
    })
}

/// # Safety
/// The rule for pointers.
#[inline]
pub(super) unsafe fn with_args(
    kernel: &Kernel,
    args: *const gp_arg,
    count: usize,
    call: impl FnOnce(&[Arg]) -> Result<()>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    let given = unsafe { array(args, count as u64, "args") }?;
    let pointers = given.iter().filter(|arg| arg.kind == GP_ARG_POINTER);
    let pointees: Vec<_> = pointers.map(|arg| pointer::owned(arg.object.cast())).collect();
    let mut pointees = pointees.iter();
    let (mut pins, mut args) = (Pins::new(), SmallVec::<[Arg; 8]>::new());
    for arg in given {
        let slot = Slot(arg.slot);
        // SAFETY: the caller's promise, and `pins` outlives `args`.
        match unsafe { value_of(arg, &mut pins, &mut pointees) } {
            Ok(value) => args.push(Arg { slot, value }),
            Err(error) if kernel.interface().uses(slot) => return Err(error.context(slot)),
            Err(_) => {}
        }
    }
    call(&args)
}

type Pins = SmallVec<[Pinned<'static, Object>; 8]>;

/// # Safety
/// The result is not used once `pins` is dropped.
#[inline]
unsafe fn pinned<'a, H: Handle>(arg: &gp_arg, pins: &mut Pins) -> Result<&'a H::Target> {
    let pin = live::<H>(arg.object.cast())?;
    // SAFETY: the object stays where it is, in the table, for as long as it is pinned.
    let object = unsafe { &*std::ptr::from_ref(&*pin) };
    pins.push(pin.into_pin());
    Ok(object)
}

/// # Safety
/// The rule for pointers; and the result is not used once `pins` is dropped.
#[inline]
unsafe fn value_of<'a>(
    arg: &gp_arg,
    pins: &mut Pins,
    pointees: &mut std::slice::Iter<'a, Result<Pointee>>,
) -> Result<ArgValue<'a>> {
    let (offset, size) = match arg.kind {
        GP_ARG_BUFFER => (0, None),
        GP_ARG_RANGE => (arg.offset, Some(arg.size)),
        GP_ARG_POINTER => {
            let found = pointees.next().expect("one for each").as_ref().map_err(Clone::clone)?;
            return Ok(ArgValue::Range {
                buffer: &found.buffer,
                offset: found.offset,
                size: Some(found.rest()),
            });
        }
        // SAFETY: the caller's promise.
        GP_ARG_IMAGE => return unsafe { pinned::<gp_image>(arg, pins) }.map(ArgValue::Image),
        GP_ARG_SAMPLER => {
            // SAFETY: the caller's promise.
            return unsafe { options(arg.object.cast::<gp_sampler>()) }?
                .checked()
                .map(ArgValue::Sampler);
        }
        GP_ARG_LOCAL => return Ok(ArgValue::Local(arg.size)),
        GP_ARG_NULL => return Ok(ArgValue::Null),
        GP_ARG_BYTES => {
            // SAFETY: the caller's promise.
            return unsafe { array(arg.object.cast(), arg.size, "data") }.map(ArgValue::Bytes);
        }
        other => return Err(error!(InvalidValue, "kind {other} is not a GP_ARG_* value")),
    };
    // SAFETY: the caller's promise.
    Ok(ArgValue::Range { buffer: unsafe { pinned::<gp_buffer>(arg, pins) }?, offset, size })
}
