//! Listing, describing and opening devices.

use super::convert::{Growable, Out, chars, item, set_info, text};
use super::guard::guard;
use super::handle::{create, gp_device, live};
use super::status::gp_status;
use gpuproxy_core::{Adapter, DeviceInfo, DeviceKind, Features};
use safer_ffi::derive_ReprC;
use std::ffi::c_char;

pub const GP_DEVICE_DISCRETE_GPU: u32 = 1;
pub const GP_DEVICE_INTEGRATED_GPU: u32 = 2;
pub const GP_DEVICE_CPU: u32 = 3;
pub const GP_DEVICE_OTHER: u32 = 4;

pub const GP_FEATURE_INT8: u64 = 1 << 0;
pub const GP_FEATURE_INT16: u64 = 1 << 1;
pub const GP_FEATURE_INT64: u64 = 1 << 2;
pub const GP_FEATURE_FLOAT16: u64 = 1 << 3;
pub const GP_FEATURE_FLOAT64: u64 = 1 << 4;
/// 8-bit values in storage buffers.
pub const GP_FEATURE_STORAGE8: u64 = 1 << 5;
/// 16-bit values in storage buffers.
pub const GP_FEATURE_STORAGE16: u64 = 1 << 6;
/// Subgroup arithmetic.
pub const GP_FEATURE_SUBGROUPS: u64 = 1 << 7;
pub const GP_FEATURE_INT64_ATOMICS: u64 = 1 << 8;
/// Atomic addition of 32-bit floats.
pub const GP_FEATURE_FLOAT_ATOMICS: u64 = 1 << 9;
/// The Vulkan memory model.
pub const GP_FEATURE_MEMORY_MODEL: u64 = 1 << 10;
pub const GP_FEATURE_COOPERATIVE_MATRIX: u64 = 1 << 11;
pub const GP_FEATURE_INTEGER_DOT_PRODUCT: u64 = 1 << 12;

const FEATURE_BITS: [(Features, u64); 13] = [
    (Features::INT8, GP_FEATURE_INT8),
    (Features::INT16, GP_FEATURE_INT16),
    (Features::INT64, GP_FEATURE_INT64),
    (Features::FLOAT16, GP_FEATURE_FLOAT16),
    (Features::FLOAT64, GP_FEATURE_FLOAT64),
    (Features::STORAGE8, GP_FEATURE_STORAGE8),
    (Features::STORAGE16, GP_FEATURE_STORAGE16),
    (Features::SUBGROUPS, GP_FEATURE_SUBGROUPS),
    (Features::INT64_ATOMICS, GP_FEATURE_INT64_ATOMICS),
    (Features::FLOAT_ATOMICS, GP_FEATURE_FLOAT_ATOMICS),
    (Features::MEMORY_MODEL, GP_FEATURE_MEMORY_MODEL),
    (Features::COOPERATIVE_MATRIX, GP_FEATURE_COOPERATIVE_MATRIX),
    (Features::INTEGER_DOT_PRODUCT, GP_FEATURE_INTEGER_DOT_PRODUCT),
];

#[derive_ReprC]
#[repr(C)]
pub struct gp_device_info {
    pub struct_size: u32,
    /// A GP_DEVICE_*.
    pub kind: u32,
    /// Opens exactly this device.
    pub selector: [c_char; 256],
    pub backend: [c_char; 32],
    pub name: [c_char; 256],
    pub driver: [c_char; 256],
    /// GP_FEATURE_* bits.
    pub features: u64,
    pub memory_size: u64,
    /// The largest range that one storage binding can have; a buffer can be larger.
    pub max_storage_range: u64,
    pub max_uniform_range: u64,
    /// What the offset of a storage binding's range must be a multiple of. At most 256.
    pub storage_alignment: u32,
    pub uniform_alignment: u32,
    pub max_storage_bindings: u32,
    pub max_uniform_bindings: u32,
    pub max_push_size: u32,
    pub max_shared_memory: u32,
    pub max_workgroup_size: [u32; 3],
    pub max_workgroup_invocations: u32,
    pub subgroup_size: u32,
    /// The PCI vendor id, where there is one.
    pub vendor_id: u32,
    /// As storage_alignment, for a native kernel. It can be larger than 256.
    pub native_alignment: u32,
    /// Its multiprocessors, or a CPU's threads. A guess where the driver does not say.
    pub compute_units: u32,
    /// A device buffer can be larger, but no range given to a kernel can cross a multiple of this.
    pub max_allocation: u64,
}

impl Growable for gp_device_info {
    const FIRST_SIZE: usize = 904;
}

fn describe(adapter: &Adapter, info: &DeviceInfo) -> gp_device_info {
    let (limits, features) = (info.limits, info.features());
    gp_device_info {
        struct_size: 0,
        kind: match info.kind {
            DeviceKind::DiscreteGpu => GP_DEVICE_DISCRETE_GPU,
            DeviceKind::IntegratedGpu => GP_DEVICE_INTEGRATED_GPU,
            DeviceKind::Cpu => GP_DEVICE_CPU,
            DeviceKind::Other => GP_DEVICE_OTHER,
        },
        selector: chars(&adapter.selector()),
        backend: chars(adapter.backend()),
        name: chars(&info.name),
        driver: chars(&info.driver),
        features: FEATURE_BITS
            .iter()
            .filter(|(feature, _)| features.contains(*feature))
            .map(|(_, bit)| bit)
            .sum(),
        memory_size: limits.memory_size,
        max_storage_range: limits.max_storage_range,
        max_uniform_range: limits.max_uniform_range,
        storage_alignment: limits.storage_alignment,
        uniform_alignment: limits.uniform_alignment,
        max_storage_bindings: limits.max_storage_bindings,
        max_uniform_bindings: limits.max_uniform_bindings,
        max_push_size: limits.max_push_size,
        max_shared_memory: limits.max_shared_memory,
        max_workgroup_size: limits.max_workgroup_size,
        max_workgroup_invocations: limits.max_workgroup_invocations,
        subgroup_size: limits.subgroup_size,
        vendor_id: info.vendor_id,
        native_alignment: limits.native_alignment,
        compute_units: limits.compute_units,
        max_allocation: limits.segment_size(),
    }
}

/// How many devices there are, over every backend that has a driver. It may be zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_device_count(out: *mut u32) -> gp_status {
    guard(|| {
        // SAFETY: the rule for pointers.
        unsafe { Out::new(out) }?.set(crate::backends().adapters()?.len() as u32);
        Ok(())
    })
}

/// Describes a device without opening it. The index is below gp_device_count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_device_describe(index: u32, out: *mut gp_device_info) -> gp_status {
    guard(|| {
        let adapters = crate::backends().adapters()?;
        let adapter = item(&adapters, index, "device")?;
        // SAFETY: the rule for pointers.
        unsafe { set_info(out, describe(adapter, &adapter.info)) }
    })
}

/// The selector is a backend, alone or with an index or a part of a device's name, in any letter case:
/// "vulkan", "opencl:1", "vulkan:H100". NULL takes GPUPROXY_BACKEND and GPUPROXY_DEVICE, else the best
/// device present, a GPU before a CPU. A name that matches nothing is an error, never another device.
/// "vulkan:rank", or ":rank" for any backend, gives each process of an MPI or Slurm job its own device.
/// "remote://host:port" and "unix:path" are the devices of a `gpuproxy serve`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_device_open(
    selector: *const c_char,
    out: *mut *mut gp_device,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe { create(out, || crate::open(text(selector).as_deref())) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_device_get_info(
    device: *mut gp_device,
    out: *mut gp_device_info,
) -> gp_status {
    guard(|| {
        let device = live(device)?;
        // SAFETY: the rule for pointers.
        unsafe { set_info(out, describe(device.adapter(), device.info())) }
    })
}
