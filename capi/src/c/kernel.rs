//! Making kernels, and asking what they take.

use super::convert::{Growable, array, chars, item, number, options, set_info, text};
use super::guard::guard;
use super::handle::{create, gp_kernel, gp_module, live};
use super::module::{GP_TYPE_FLOAT, GP_TYPE_INT};
use super::status::gp_status;
use gpuproxy_core::{BindingKind, Constant, ConstantKey, ConstantValue, KernelDesc, Result, error};
use safer_ffi::derive_ReprC;
use std::ffi::c_char;
use std::ptr::null;

/// Also a native kernel's global pointer.
pub const GP_BINDING_STORAGE: u32 = 1;
/// Also a native kernel's constant pointer.
pub const GP_BINDING_UNIFORM: u32 = 2;
/// Only native kernels have this and the next two.
pub const GP_BINDING_LOCAL: u32 = 3;
pub const GP_BINDING_VALUE: u32 = 4;
/// A native kernel's image, sampler or pipe, which cannot be passed.
pub const GP_BINDING_OPAQUE: u32 = 5;
pub const GP_BINDING_STORAGE_IMAGE: u32 = 6;
pub const GP_BINDING_SAMPLED_IMAGE: u32 = 7;
pub const GP_BINDING_SAMPLER: u32 = 8;
/// A sampled image with a sampler of its own, such as GLSL's sampler2D.
pub const GP_BINDING_COMBINED_IMAGE: u32 = 9;

pub const GP_ACCESS_READ: u32 = 1 << 0;
pub const GP_ACCESS_WRITE: u32 = 1 << 1;

/// A value for a specialization constant, made by one of the gp_constant_* functions. It is converted to
/// the type that the kernel declares, or refused if it does not fit. An id that the module lacks is
/// ignored, since optimisers drop unused constants; a name that it lacks is an error.
#[derive_ReprC]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gp_constant {
    /// If NULL, the id is used.
    pub name: *const c_char,
    pub id: u32,
    /// GP_TYPE_INT or GP_TYPE_FLOAT: which of the next two holds the value.
    pub kind: u32,
    pub integer: i64,
    pub real: f64,
}

#[derive_ReprC]
#[repr(C)]
pub struct gp_kernel_desc {
    pub struct_size: u32,
    /// Sets a native kernel's size, or the constants that a portable one sizes its workgroups by. An axis that
    /// the kernel fixes must agree. All zeros keeps the kernel's own size, and otherwise a zero is 1.
    /// For WGSL, set the override constant instead.
    pub workgroup_size: [u32; 3],
    pub constants: *const gp_constant,
    pub constant_count: usize,
}

impl Growable for gp_kernel_desc {
    const FIRST_SIZE: usize = 32;
}

#[derive_ReprC]
#[repr(C)]
pub struct gp_kernel_info {
    pub struct_size: u32,
    /// Zeros for a native kernel that has none yet.
    pub workgroup_size: [u32; 3],
    /// Of the bindings that the kernel uses, or a native kernel's parameters.
    pub binding_count: u32,
    /// In bytes; zero if it reads no push constants.
    pub push_size: u32,
    /// In bytes, for one workgroup.
    pub shared_memory: u64,
}

impl Growable for gp_kernel_info {
    const FIRST_SIZE: usize = 32;
}

#[derive_ReprC]
#[repr(C)]
pub struct gp_binding_info {
    pub struct_size: u32,
    pub slot: u32,
    /// The least that can be bound: the block's bytes, without its runtime array. For a value, its size, or 0
    /// if the driver does not tell.
    pub min_size: u64,
    /// A GP_BINDING_*.
    pub kind: u32,
    /// GP_ACCESS_* bits.
    pub access: u32,
    /// 1, the length of an array of bindings, or 0 where the launch decides the length.
    pub count: u32,
    /// Empty where the module carries no names.
    pub name: [c_char; 256],
    /// The GP_IMAGE_* that it takes, or 0.
    pub image_kind: u32,
}

impl Growable for gp_binding_info {
    const FIRST_SIZE: usize = 288;
}

/// Also for a boolean, as 0 or 1, and for a 64-bit unsigned value, as its bits.
#[unsafe(no_mangle)]
pub extern "C" fn gp_constant_int(id: u32, value: i64) -> gp_constant {
    gp_constant { name: null(), id, kind: GP_TYPE_INT, integer: value, real: 0.0 }
}

#[unsafe(no_mangle)]
pub extern "C" fn gp_constant_float(id: u32, value: f64) -> gp_constant {
    gp_constant { name: null(), id, kind: GP_TYPE_FLOAT, integer: 0, real: value }
}

#[unsafe(no_mangle)]
pub extern "C" fn gp_constant_named_int(name: *const c_char, value: i64) -> gp_constant {
    gp_constant { name, ..gp_constant_int(super::GP_NO_ID, value) }
}

#[unsafe(no_mangle)]
pub extern "C" fn gp_constant_named_float(name: *const c_char, value: f64) -> gp_constant {
    gp_constant { name, ..gp_constant_float(super::GP_NO_ID, value) }
}

/// # Safety
/// The rule for pointers.
unsafe fn constant(given: &gp_constant) -> Result<Constant> {
    // SAFETY: the caller's promise.
    let key = match unsafe { text(given.name) } {
        Some(name) => ConstantKey::Name(name),
        None if given.id == super::GP_NO_ID => {
            return Err(error!(InvalidValue, "a constant's name is NULL"));
        }
        None => ConstantKey::Id(given.id),
    };
    match given.kind {
        GP_TYPE_INT => Ok(Constant { key, value: ConstantValue::Int(given.integer) }),
        GP_TYPE_FLOAT => Ok(Constant { key, value: ConstantValue::Float(given.real) }),
        other => Err(error!(
            InvalidValue,
            "a constant's kind is {other}, not GP_TYPE_INT or GP_TYPE_FLOAT"
        )),
    }
}

/// The entry may be NULL where the module has only one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_kernel_create(
    module: *mut gp_module,
    entry: *const c_char,
    desc: *const gp_kernel_desc,
    out: *mut *mut gp_kernel,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe {
        create(out, || {
            let desc = options(desc)?;
            let given = array(desc.constants, desc.constant_count as u64, "constants")?;
            let constants =
                &given.iter().map(|given| constant(given)).collect::<Result<Vec<_>>>()?;
            let workgroup_size = (desc.workgroup_size != [0; 3])
                .then(|| desc.workgroup_size.map(|size| size.max(1)));
            live(module)?
                .create_kernel(text(entry).as_deref(), &KernelDesc { constants, workgroup_size })
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_kernel_get_info(
    kernel: *mut gp_kernel,
    out: *mut gp_kernel_info,
) -> gp_status {
    guard(|| {
        let kernel = live(kernel)?;
        let interface = kernel.interface();
        let info = gp_kernel_info {
            struct_size: 0,
            workgroup_size: interface.workgroup_size,
            binding_count: interface.bindings.len() as u32,
            push_size: interface.push.size as u32,
            shared_memory: interface.shared_memory,
        };
        // SAFETY: the rule for pointers.
        unsafe { set_info(out, info) }
    })
}

/// The bindings are in order of slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_kernel_get_binding(
    kernel: *mut gp_kernel,
    index: u32,
    out: *mut gp_binding_info,
) -> gp_status {
    guard(|| {
        let kernel = live(kernel)?;
        let binding = item(&kernel.interface().bindings, index, "binding")?;
        let info = gp_binding_info {
            struct_size: 0,
            slot: binding.slot.0,
            min_size: binding.min_size,
            kind: match binding.kind {
                BindingKind::Storage => GP_BINDING_STORAGE,
                BindingKind::Uniform => GP_BINDING_UNIFORM,
                BindingKind::Local => GP_BINDING_LOCAL,
                BindingKind::Value => GP_BINDING_VALUE,
                BindingKind::Opaque => GP_BINDING_OPAQUE,
                BindingKind::StorageImage => GP_BINDING_STORAGE_IMAGE,
                BindingKind::SampledImage => GP_BINDING_SAMPLED_IMAGE,
                BindingKind::Sampler => GP_BINDING_SAMPLER,
                BindingKind::CombinedImage => GP_BINDING_COMBINED_IMAGE,
            },
            access: u32::from(binding.reads) * GP_ACCESS_READ
                + u32::from(binding.writes) * GP_ACCESS_WRITE,
            count: binding.count.unwrap_or(0),
            name: chars(&binding.name),
            image_kind: binding
                .image
                .as_ref()
                .map_or(0, |image| number(&super::image::KINDS, image.kind)),
        };
        // SAFETY: the rule for pointers.
        unsafe { set_info(out, info) }
    })
}
