//! Making modules, and asking what is in them.

use super::convert::{Growable, array, c_string, chars, item, options, set_info};
use super::handle::{create, gp_device, gp_module, live};
use super::status::{gp_status, guard};
use gpuproxy_core::{ModuleDesc, ModuleFormat, Result, ScalarType, ensure, error};
use safer_ffi::derive_ReprC;
use std::ffi::{OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;

/// SPIR-V, or what the extension of a loaded file says.
pub const GP_FORMAT_DEFAULT: u32 = 0;
/// Vulkan-flavour SPIR-V, as GLSL, HLSL and Slang compile to.
pub const GP_FORMAT_SPIRV: u32 = 1;
pub const GP_FORMAT_WGSL: u32 = 2;

/// Lets kernels skip bounds checks. An access outside a binding is then undefined behaviour.
pub const GP_MODULE_UNCHECKED: u64 = 1 << 0;

pub const GP_TYPE_BOOL: u32 = 1;
pub const GP_TYPE_INT: u32 = 2;
pub const GP_TYPE_UINT: u32 = 3;
pub const GP_TYPE_FLOAT: u32 = 4;

/// The id of a WGSL override that has none.
pub const GP_NO_ID: u32 = u32::MAX;

#[derive_ReprC]
#[repr(C)]
pub struct gp_module_desc {
    pub struct_size: u32,
    /// A GP_FORMAT_*.
    pub format: u32,
    /// GP_MODULE_* bits.
    pub flags: u64,
}

impl Growable for gp_module_desc {
    const FIRST_SIZE: usize = 16;
}

#[derive_ReprC]
#[repr(C)]
pub struct gp_module_info {
    pub struct_size: u32,
    /// Of compute entry points.
    pub entry_count: u32,
    /// Of specialization constants, or WGSL overrides.
    pub constant_count: u32,
}

impl Growable for gp_module_info {
    const FIRST_SIZE: usize = 12;
}

#[derive_ReprC]
#[repr(C)]
pub struct gp_entry_info {
    pub struct_size: u32,
    pub name: [c_char; 256],
}

impl Growable for gp_entry_info {
    const FIRST_SIZE: usize = 260;
}

#[derive_ReprC]
#[repr(C)]
pub struct gp_constant_info {
    pub struct_size: u32,
    pub id: u32,
    /// A GP_TYPE_*.
    pub kind: u32,
    pub bits: u32,
    /// Empty where the module carries no names.
    pub name: [c_char; 256],
}

impl Growable for gp_constant_info {
    const FIRST_SIZE: usize = 272;
}

/// # Safety
/// The rule for pointers, and the caller's word for `GP_MODULE_UNCHECKED`.
unsafe fn module_desc(desc: *const gp_module_desc) -> Result<ModuleDesc> {
    // SAFETY: the caller's promise.
    let desc = unsafe { options(desc) }?;
    ensure!(
        desc.flags & !GP_MODULE_UNCHECKED == 0,
        InvalidValue,
        "flags {:#x} has bits that are no GP_MODULE_*",
        desc.flags
    );
    let checked = match desc.format {
        GP_FORMAT_DEFAULT => ModuleDesc::default(),
        GP_FORMAT_SPIRV => ModuleDesc::of_format(ModuleFormat::Spirv),
        GP_FORMAT_WGSL => ModuleDesc::of_format(ModuleFormat::Wgsl),
        other => return Err(error!(InvalidValue, "format {other} is not a GP_FORMAT_* value")),
    };
    // SAFETY: the caller's promise.
    Ok(if desc.flags & GP_MODULE_UNCHECKED != 0 { unsafe { checked.unchecked() } } else { checked })
}

/// The code is copied, and can be at any alignment. Text may include its terminating NUL. At most 64 MiB.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_module_create(
    device: *mut gp_device,
    code: *const c_void,
    size: usize,
    desc: *const gp_module_desc,
    out: *mut *mut gp_module,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe {
        create(out, || {
            live(device)?
                .create_module(array(code.cast(), size as u64, "code")?, &module_desc(desc)?)
        })
    }
}

/// As gp_module_create, from a file. One whose name ends in .wgsl is WGSL by default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_module_load(
    device: *mut gp_device,
    path: *const c_char,
    desc: *const gp_module_desc,
    out: *mut *mut gp_module,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe {
        create(out, || {
            let path = c_string(path).ok_or_else(|| error!(InvalidValue, "path is NULL"))?;
            live(device)?.load_module(OsStr::from_bytes(path.to_bytes()), &module_desc(desc)?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_module_get_info(
    module: *mut gp_module,
    out: *mut gp_module_info,
) -> gp_status {
    guard(|| {
        let module = live(module)?;
        let (entry_count, constant_count) =
            (module.entry_points().len() as u32, module.constants().len() as u32);
        // SAFETY: the rule for pointers.
        unsafe { set_info(out, gp_module_info { struct_size: 0, entry_count, constant_count }) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_module_get_entry(
    module: *mut gp_module,
    index: u32,
    out: *mut gp_entry_info,
) -> gp_status {
    guard(|| {
        let name = chars(item(live(module)?.entry_points(), index, "entry point")?);
        // SAFETY: the rule for pointers.
        unsafe { set_info(out, gp_entry_info { struct_size: 0, name }) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_module_get_constant(
    module: *mut gp_module,
    index: u32,
    out: *mut gp_constant_info,
) -> gp_status {
    guard(|| {
        let module = live(module)?;
        let constant = item(module.constants(), index, "constant")?;
        let (kind, bits) = match constant.ty {
            ScalarType::Bool => (GP_TYPE_BOOL, 1),
            ScalarType::Signed(bits) => (GP_TYPE_INT, bits),
            ScalarType::Unsigned(bits) => (GP_TYPE_UINT, bits),
            ScalarType::Float(bits) => (GP_TYPE_FLOAT, bits),
        };
        let (id, name) = (constant.id.unwrap_or(GP_NO_ID), chars(&constant.name));
        // SAFETY: the rule for pointers.
        unsafe { set_info(out, gp_constant_info { struct_size: 0, id, kind, bits, name }) }
    })
}
