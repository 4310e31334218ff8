//! ROCr itself, which starts once and is never shut down, and the memory fault that it may report.

use crate::bindings::rocr::*;
use gpuproxy_core::{Error, ErrorKind, Result, error};
use std::ffi::{CStr, c_void};
use std::sync::OnceLock;

static ROCR: OnceLock<Result<Rocr>> = OnceLock::new();
/// The GPU and the address. ROCr reports only a process's first.
static FAULT: OnceLock<(u64, u64)> = OnceLock::new();

/// Calls a function that returns a status. This is unsafe: each use says why its pointers are valid.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::runtime::checked(stringify!($function), ($crate::runtime::rocr().$function)($($argument),*))
    };
}

/// As [`call`], for one that writes its result through one more pointer.
macro_rules! get {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let mut result = std::mem::MaybeUninit::zeroed();
        $crate::runtime::call!($function($($argument,)* result.as_mut_ptr() as *mut _)).map(|()| result.assume_init())
    }};
}
pub(crate) use {call, get};

pub(crate) fn start() -> Result<()> {
    static STARTED: OnceLock<Result<()>> = OnceLock::new();
    let started = STARTED.get_or_init(|| {
        std::fs::File::options().read(true).write(true).open("/dev/kfd").map_err(|cause| {
            let advice = match cause.kind() {
                std::io::ErrorKind::PermissionDenied => "Join the group that owns it, usually render.",
                _ => "Install one, with Linux's amdgpu driver.",
            };
            error!(NoDriver, "there is no AMD GPU: /dev/kfd does not open ({cause}). {advice}")
        })?;
        // SAFETY: this is the system's ROCr, which is never unloaded.
        let loaded = ROCR.get_or_init(|| unsafe { Rocr::new("libhsa-runtime64.so.1") }.map_err(|cause| {
            error!(NoDriver, "cannot load ROCm's runtime ({cause}). Install libhsa-runtime64-1, or AMD's hsa-rocr.")
        }));
        loaded.as_ref().map_err(Error::clone)?;
        // SAFETY: the handler takes no data. Without one, ROCr would abort the process on a fault.
        unsafe {
            call!(hsa_init()).map_err(|cause| error!(NoDriver, "ROCm's runtime found no AMD GPU ({cause}). Install one that it supports."))?;
            call!(hsa_amd_register_system_event_handler(Some(note_fault), std::ptr::null_mut()))
        }
    });
    started.clone()
}

#[inline]
pub(crate) fn rocr() -> &'static Rocr {
    ROCR.get()
        .and_then(|loaded| loaded.as_ref().ok())
        .expect("the runtime starts before any device exists")
}

unsafe extern "C" fn note_fault(event: *const hsa_amd_event_t, _: *mut c_void) -> hsa_status_t {
    // SAFETY: ROCr passes an event, and each kind of it starts with its agent.
    let (kind, fault) = unsafe { ((*event).event_type, (*event).__bindgen_anon_1.memory_fault) };
    // Later versions also report a reset of the GPU, and memory that they could not free.
    const HARDWARE_EXCEPTION: hsa_amd_event_type_t = 1;
    if kind == HSA_AMD_GPU_MEMORY_FAULT_EVENT || kind == HARDWARE_EXCEPTION {
        _ = FAULT.set((
            fault.agent.handle,
            if kind == HARDWARE_EXCEPTION { 0 } else { fault.virtual_address },
        ));
    }
    HSA_STATUS_SUCCESS
}

/// Whether the driver has stopped all of this GPU's queues for good.
pub(crate) fn has_faulted(gpu: hsa_agent_t) -> bool {
    FAULT.get().is_some_and(|&(agent, _)| agent == gpu.handle)
}

/// Fails for every GPU once one has faulted, since a fault of another would then be an endless wait.
#[inline]
pub(crate) fn check_no_fault() -> Result<()> {
    FAULT.get().map_or(Ok(()), |(_, address)| {
        Err(error!(
            DeviceLost,
            "an AMD GPU faulted at address {address:#x}, after which only a new process can use one"
        ))
    })
}

pub(crate) fn describe(status: hsa_status_t) -> String {
    // SAFETY: the text is static.
    unsafe {
        let mut text = std::ptr::null();
        match (rocr().hsa_status_string)(status, &mut text) {
            HSA_STATUS_SUCCESS if !text.is_null() => CStr::from_ptr(text).to_string_lossy().into(),
            _ => format!("status {status:#x}"),
        }
    }
}

#[inline]
pub(crate) fn checked(call: &str, status: hsa_status_t) -> Result<()> {
    let kind = match status {
        HSA_STATUS_SUCCESS => return Ok(()),
        HSA_STATUS_ERROR_OUT_OF_RESOURCES | HSA_STATUS_ERROR_INVALID_ALLOCATION => {
            ErrorKind::OutOfMemory
        }
        HSA_STATUS_ERROR_INVALID_CODE_OBJECT
        | HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS
        | HSA_STATUS_ERROR_INVALID_ISA
        | HSA_STATUS_ERROR_INVALID_ISA_NAME
        | HSA_STATUS_ERROR_VARIABLE_UNDEFINED => ErrorKind::InvalidModule,
        _ => ErrorKind::Internal,
    };
    Err(Error::new(kind, format!("{call} returned {}", describe(status))))
}

/// The callback of an iteration whose data is a `Vec<T>` to fill.
pub(crate) unsafe extern "C" fn collect<T>(item: T, list: *mut c_void) -> hsa_status_t {
    // SAFETY: the caller passed such a list.
    unsafe { (*list.cast::<Vec<T>>()).push(item) };
    HSA_STATUS_SUCCESS
}
