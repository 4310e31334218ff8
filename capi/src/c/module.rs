//! Making modules, and asking what is in them.

use super::convert::{
    Growable, Out, array, c_string, chars, check_flags, item, meaning, options, set_info, text,
};
use super::guard::guard;
use super::handle::{create, gp_device, gp_module, live};
use super::status::gp_status;
use gpuproxy_core::native::{BuildOptions, Header, NativeFormat};
use gpuproxy_core::{Module, ModuleDesc, ModuleFormat, Result, ScalarType, ensure, error};
use safer_ffi::derive_ReprC;
use std::ffi::{OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;

/// SPIR-V of either flavour, an AMD code object, or what the extension of a loaded file says.
pub const GP_FORMAT_DEFAULT: u32 = 0;
/// Vulkan-flavour SPIR-V, as GLSL, HLSL and Slang compile to.
pub const GP_FORMAT_SPIRV: u32 = 1;
pub const GP_FORMAT_WGSL: u32 = 2;
/// For the opencl and hsa backends. This and the rest are native: not portable, and without bounds checks.
pub const GP_FORMAT_OPENCL_C: u32 = 3;
/// From gp_module_get_binary on the opencl backend, for the same kind of device.
pub const GP_FORMAT_OPENCL_BINARY: u32 = 4;
/// OpenCL-flavour SPIR-V, where the driver takes it.
pub const GP_FORMAT_KERNEL_SPIRV: u32 = 5;
/// For the hsa backend: of version 4 to 6, as its gp_module_get_binary gives.
pub const GP_FORMAT_CODE_OBJECT: u32 = 6;

const FORMATS: [(u32, Option<ModuleFormat>); 7] = [
    (GP_FORMAT_DEFAULT, None),
    (GP_FORMAT_SPIRV, Some(ModuleFormat::Spirv)),
    (GP_FORMAT_WGSL, Some(ModuleFormat::Wgsl)),
    (GP_FORMAT_OPENCL_C, Some(ModuleFormat::Native(NativeFormat::OpenClC))),
    (GP_FORMAT_OPENCL_BINARY, Some(ModuleFormat::Native(NativeFormat::OpenClBinary))),
    (GP_FORMAT_KERNEL_SPIRV, Some(ModuleFormat::Native(NativeFormat::KernelSpirv))),
    (GP_FORMAT_CODE_OBJECT, Some(ModuleFormat::Native(NativeFormat::CodeObject))),
];

/// Lets kernels skip bounds checks. An access outside a binding is then undefined behaviour.
pub const GP_MODULE_UNCHECKED: u64 = 1 << 0;
/// Compiles OpenCL C to an object for gp_module_link, with no kernels of its own.
pub const GP_MODULE_COMPILE_ONLY: u64 = 1 << 1;

pub const GP_TYPE_BOOL: u32 = 1;
pub const GP_TYPE_INT: u32 = 2;
pub const GP_TYPE_UINT: u32 = 3;
pub const GP_TYPE_FLOAT: u32 = 4;

/// The id of a WGSL override that has none.
pub const GP_NO_ID: u32 = u32::MAX;

/// A file that OpenCL C can include.
#[derive_ReprC]
#[repr(C)]
pub struct gp_header {
    pub name: *const c_char,
    pub text: *const c_char,
}

#[derive_ReprC]
#[repr(C)]
pub struct gp_module_desc {
    pub struct_size: u32,
    /// A GP_FORMAT_*.
    pub format: u32,
    /// GP_MODULE_* bits.
    pub flags: u64,
    /// For a native format: options for the driver's compiler.
    pub options: *const c_char,
    pub headers: *const gp_header,
    pub header_count: usize,
}

impl Growable for gp_module_desc {
    const FIRST_SIZE: usize = 40;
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
/// The rule for pointers, and the caller's word for native and unchecked code.
unsafe fn with_desc(
    desc: *const gp_module_desc,
    make: impl FnOnce(&ModuleDesc) -> Result<Module>,
) -> Result<Module> {
    // SAFETY: the caller's promise.
    unsafe {
        let given = options(desc)?;
        let (flags, mut desc) = (given.flags, ModuleDesc::default().trusted());
        check_flags(flags, GP_MODULE_UNCHECKED | GP_MODULE_COMPILE_ONLY, "GP_MODULE_*")?;
        desc.format = meaning(&FORMATS, "format", given.format, "GP_FORMAT")?;
        let header = |header: &gp_header| {
            Some(Header {
                name: c_string(header.name)?.to_str().ok()?,
                text: c_string(header.text)?.to_bytes(),
            })
        };
        let headers: Option<Vec<_>> = array(given.headers, given.header_count as u64, "headers")?
            .iter()
            .map(header)
            .collect();
        let headers = &headers.ok_or_else(|| {
            error!(InvalidValue, "a header's name or text is NULL, or its name is not UTF-8")
        })?;
        let options = &text(given.options).unwrap_or_default();
        desc.build =
            BuildOptions { options, headers, compile_only: flags & GP_MODULE_COMPILE_ONLY != 0 };
        make(&if flags & GP_MODULE_UNCHECKED != 0 { desc.unchecked() } else { desc })
    }
}

/// The code is copied, and can be at any alignment. Text may include its terminating NUL. At most 64 MiB.
/// If native code does not build, gp_last_error has the compiler's log.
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
            with_desc(desc, |desc| {
                live(device)?.create_module(array(code.cast(), size as u64, "code")?, desc)
            })
        })
    }
}

/// As gp_module_create, from a file. One whose name ends in .wgsl or .cl is WGSL or OpenCL C by default,
/// and the latter can include files from its own folder.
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
            with_desc(desc, |desc| {
                live(device)?.load_module(OsStr::from_bytes(path.to_bytes()), desc)
            })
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

/// Joins modules that were made with GP_MODULE_COMPILE_ONLY. The options, for the linker, may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_module_link(
    device: *mut gp_device,
    objects: *const *mut gp_module,
    count: usize,
    options: *const c_char,
    out: *mut *mut gp_module,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe {
        create(out, || {
            let objects = array(objects.cast::<*const c_void>(), count as u64, "objects")?;
            let objects = objects
                .iter()
                .map(|object| live(object.cast::<gp_module>()))
                .collect::<Result<Vec<_>>>()?;
            live(device)?.link_modules(
                &objects.iter().map(|object| &**object).collect::<Vec<_>>(),
                &text(options).unwrap_or_default(),
            )
        })
    }
}

/// # Safety
/// The rule for pointers.
unsafe fn copy_out(
    bytes: &[u8],
    dst: *mut c_void,
    capacity: usize,
    size: *mut usize,
) -> Result<()> {
    // SAFETY: the caller's promise, and the check on the capacity.
    unsafe {
        let (size, needed) = (Out::new(size)?, bytes.len());
        if !dst.is_null() {
            ensure!(capacity >= needed, OutOfRange, "{needed} bytes do not fit in {capacity}");
            dst.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), needed);
        }
        size.set(needed);
    }
    Ok(())
}

/// A native module as the driver's own binary. With a NULL dst, it only gives the size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_module_get_binary(
    module: *mut gp_module,
    dst: *mut c_void,
    capacity: usize,
    size: *mut usize,
) -> gp_status {
    guard(|| {
        let binary = live(module)?.binary()?;
        // SAFETY: the rule for pointers.
        unsafe { copy_out(&binary, dst, capacity, size) }
    })
}

/// What the driver's compiler said of a module that built. The size includes the terminating NUL. With a NULL
/// dst, it only gives the size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_module_get_log(
    module: *mut gp_module,
    dst: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> gp_status {
    guard(|| {
        let log = format!("{}\0", live(module)?.log());
        // SAFETY: the rule for pointers.
        unsafe { copy_out(log.as_bytes(), dst.cast(), capacity, size) }
    })
}
