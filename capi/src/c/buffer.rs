//! Making buffers, and asking about them.

use super::convert::{Growable, Out, array, check_flags, meaning, number, options, set_info, text};
use super::guard::guard;
use super::handle::{create, gp_buffer, gp_device, live};
use super::status::gp_status;
use gpuproxy_core::{BufferDesc, Placement, Result};
use safer_ffi::derive_ReprC;
use std::ffi::{c_char, c_void};

/// The device's own memory: the fastest for kernels.
pub const GP_MEMORY_DEVICE: u32 = 0;
/// Pinned host memory. Transfers from and to its host pointer run at the link's full speed.
pub const GP_MEMORY_HOST: u32 = 1;
/// Device memory that the host can address, or host memory where there is none. Host reads may be very slow.
pub const GP_MEMORY_SHARED: u32 = 2;

const PLACEMENTS: [(u32, Placement); 3] = [
    (GP_MEMORY_DEVICE, Placement::Device),
    (GP_MEMORY_HOST, Placement::Host),
    (GP_MEMORY_SHARED, Placement::Shared),
];

pub(super) fn placement_of(number: u32) -> Result<Placement> {
    meaning(&PLACEMENTS, "placement", number, "GP_MEMORY")
}

pub(super) fn is_exportable(flags: u64) -> Result<bool> {
    check_flags(flags, super::GP_EXPORTABLE, "GP_EXPORTABLE").map(|()| flags != 0)
}

pub(super) fn number_of(placement: Placement) -> u32 {
    number(&PLACEMENTS, placement)
}

#[derive_ReprC]
#[repr(C)]
pub struct gp_buffer_desc {
    pub struct_size: u32,
    /// A GP_MEMORY_*.
    pub placement: u32,
    /// The initial contents, as many bytes as the buffer has.
    pub data: *const c_void,
    /// Names the buffer in error messages.
    pub label: *const c_char,
    /// GP_EXPORTABLE, or 0.
    pub flags: u64,
}

impl Growable for gp_buffer_desc {
    const FIRST_SIZE: usize = 32;
}

#[derive_ReprC]
#[repr(C)]
pub struct gp_buffer_info {
    pub struct_size: u32,
    /// A GP_MEMORY_*.
    pub placement: u32,
    pub size: u64,
}

impl Growable for gp_buffer_info {
    const FIRST_SIZE: usize = 16;
}

/// The buffer reads as zeros, unless it is given data. Its size may be zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_buffer_create(
    device: *mut gp_device,
    size: u64,
    desc: *const gp_buffer_desc,
    out: *mut *mut gp_buffer,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe {
        create(out, || {
            let desc = options(desc)?;
            let placement = placement_of(desc.placement)?;
            let data = array(desc.data.cast(), if desc.data.is_null() { 0 } else { size }, "data")?;
            live(device)?.create_buffer(
                size,
                &BufferDesc {
                    placement,
                    data,
                    label: &text(desc.label).unwrap_or_default(),
                    exportable: is_exportable(desc.flags)?,
                },
            )
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_buffer_get_info(
    buffer: *mut gp_buffer,
    out: *mut gp_buffer_info,
) -> gp_status {
    guard(|| {
        let buffer = live(buffer)?;
        let placement = number_of(buffer.placement());
        // SAFETY: the rule for pointers.
        unsafe { set_info(out, gp_buffer_info { struct_size: 0, placement, size: buffer.size() }) }
    })
}

/// Where the host sees a host or shared buffer, until the buffer is released. The host and unfinished
/// commands must not touch the same bytes, unless both only read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_buffer_host_pointer(
    buffer: *mut gp_buffer,
    out: *mut *mut c_void,
) -> gp_status {
    guard(|| {
        // SAFETY: the rule for pointers.
        unsafe { Out::new(out) }?.set(live(buffer)?.host_address()?.as_ptr().cast());
        Ok(())
    })
}
