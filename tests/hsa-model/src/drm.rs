//! The render node's ioctls: only those with which libdrm names and describes a GPU.

use crate::settings::{MemoryKind, Settings};
use crate::{Errno, clock, topology};
use bytemuck::{Pod, Zeroable};
use std::ffi::c_void;

const VERSION: u8 = 0x00;
const GET_CLIENT: u8 = 0x05;
const AMDGPU_INFO: u8 = 0x45;

#[repr(C)]
struct Version {
    numbers: [i32; 3],
    /// The driver's name, date and description.
    strings: [Text; 3],
}

#[repr(C)]
struct Text {
    length: usize,
    buffer: *mut u8,
}

#[repr(C)]
struct InfoRequest {
    answer: *mut u8,
    answer_size: u32,
    query: u32,
}

/// The start of `drm_amdgpu_info_device`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct DeviceInfo {
    device_id: u32,
    chip_revisions: [u32; 2],
    pci_revision: u32,
    family: u32,
    shader_layout: [u32; 2],
    counter_khz: u32,
    clocks_and_units: [u32; 26],
    flags: u64,
}

/// # Safety
/// `argument` is what the kernel's headers ask for with this ioctl.
pub unsafe fn ioctl(settings: &Settings, number: u8, argument: *mut c_void) -> Result<(), Errno> {
    match number {
        VERSION => {
            // SAFETY: the caller's promise.
            let version = unsafe { &mut *argument.cast::<Version>() };
            version.numbers = [3, 49, 0];
            for Text { length, buffer } in &mut version.strings {
                // SAFETY: the buffer has the length beside it.
                unsafe { answer(*buffer, *length, b"amdgpu") };
                *length = b"amdgpu".len();
            }
        }
        // An untouched answer says "not authenticated", as suits a render node.
        GET_CLIENT => {}
        // SAFETY: the caller's promise, and the buffer has the size beside it.
        AMDGPU_INFO => unsafe {
            let request = &*argument.cast::<InfoRequest>();
            answer(request.answer, request.answer_size as usize, &info(settings, request.query));
        },
        _ => fatal!("unknown DRM ioctl {number:#x}"),
    }
    Ok(())
}

fn info(settings: &Settings, query: u32) -> Vec<u8> {
    const ACCELERATION_WORKS: u32 = 0x00;
    const READ_REGISTER: u32 = 0x15;
    const DEVICE_INFO: u32 = 0x16;
    const NAVI_FAMILY: u32 = 143;
    const RX_6900_XT: u32 = 0xc0;
    match query {
        ACCELERATION_WORKS => vec![1],
        READ_REGISTER => Vec::new(),
        DEVICE_INFO => bytemuck::bytes_of(&DeviceInfo {
            device_id: topology::DEVICE_ID,
            pci_revision: RX_6900_XT,
            family: NAVI_FAMILY,
            counter_khz: (clock::GPU_HZ / 1000) as u32,
            flags: (settings.memory == MemoryKind::Apu).into(),
            ..Zeroable::zeroed()
        })
        .to_vec(),
        _ => fatal!("unknown amdgpu query {query:#x}"),
    }
}

/// Fills a buffer with as much of `bytes` as fits, then zeros.
///
/// # Safety
/// `buffer` is null or has `size` writable bytes.
unsafe fn answer(buffer: *mut u8, size: usize, bytes: &[u8]) {
    if !buffer.is_null() {
        // SAFETY: the caller's promise.
        unsafe {
            buffer.write_bytes(0, size);
            buffer.copy_from(bytes.as_ptr(), size.min(bytes.len()));
        }
    }
}
