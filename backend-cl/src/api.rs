//! Calls straight into the loader, and handles that release themselves.
//!
//! opencl3's own wrappers make an event for every command, which costs NVIDIA's driver 2 us, and they
//! mishandle lists of headers and linking.

use crate::device::Context;
use cl3::error_codes::*;
use gpuproxy_core::{Error, ErrorKind, Result, error};
use std::ffi::{CStr, c_void};

pub(crate) type Raw = *mut c_void;

pub(crate) fn failed(call: &str, status: i32) -> Error {
    let kind = match status {
        CL_MEM_OBJECT_ALLOCATION_FAILURE
        | CL_OUT_OF_HOST_MEMORY
        | CL_OUT_OF_RESOURCES
        | CL_INVALID_BUFFER_SIZE => ErrorKind::OutOfMemory,
        CL_BUILD_PROGRAM_FAILURE | CL_COMPILE_PROGRAM_FAILURE | CL_LINK_PROGRAM_FAILURE => {
            ErrorKind::BuildFailed
        }
        CL_INVALID_BUILD_OPTIONS | CL_INVALID_COMPILER_OPTIONS | CL_INVALID_LINKER_OPTIONS => {
            ErrorKind::BuildFailed
        }
        CL_INVALID_BINARY => ErrorKind::InvalidModule,
        CL_DEVICE_NOT_AVAILABLE => ErrorKind::NoDevice,
        DLOPEN_FUNCTION_NOT_AVAILABLE => ErrorKind::Unsupported,
        _ => ErrorKind::Internal,
    };
    Error::new(kind, format!("{call} returned {} ({status})", error_text(status)))
}

/// For opencl3's and cl3's queries.
pub(crate) fn query_failed(status: impl Into<ClError>) -> Error {
    failed("a query", status.into().0)
}

pub(crate) fn checked(call: &str, status: Option<i32>) -> Result<()> {
    match status.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE) {
        CL_SUCCESS => Ok(()),
        status => Err(failed(call, status)),
    }
}

pub(crate) fn loader() -> Option<&'static cl3::OpenClRuntime> {
    cl3::load_library().as_ref().ok()
}

/// A function of one of the platform's extensions.
///
/// # Safety
/// `F` is a pointer to a function of its signature.
pub(crate) unsafe fn extension<F>(context: &Context, name: &CStr) -> Result<F> {
    let platform = context.physical.platform.id();
    let address = loader()
        .and_then(|api| api.clGetExtensionFunctionAddressForPlatform(platform, name.as_ptr()));
    let address = address
        .filter(|it| !it.is_null())
        .ok_or_else(|| error!(Unsupported, "the driver lacks {name:?}"))?;
    // SAFETY: the caller's promise.
    Ok(unsafe { std::mem::transmute_copy(&address) })
}

/// Calls a function that returns a status. cl3 declares these as safe, though their pointers must be valid.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::api::checked(stringify!($function), $crate::api::loader().and_then(|api| api.$function($($argument),*)))
    };
}

/// Calls a function that returns a pointer, and a status through one more argument.
macro_rules! create {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        let made = $crate::api::loader().and_then(|api| api.$function($($argument,)* &raw mut status));
        $crate::api::checked(stringify!($function), made.map(|_| status)).map(|()| made.unwrap_or(std::ptr::null_mut()))
    }};
}
pub(crate) use {call, create};

macro_rules! handles {
    ($($name:ident: $release:ident,)*) => {$(
        pub(crate) struct $name(pub Raw);

        // SAFETY: OpenCL objects can be used from any thread, except that a kernel's arguments need a lock.
        unsafe impl Send for $name {}
        // SAFETY: as above.
        unsafe impl Sync for $name {}

        impl Drop for $name {
            fn drop(&mut self) {
                _ = call!($release(self.0));
            }
        }
    )*};
}

handles! {
    Mem: clReleaseMemObject,
    Event: clReleaseEvent,
    CommandQueue: clReleaseCommandQueue,
    ProgramHandle: clReleaseProgram,
    KernelHandle: clReleaseKernel,
    SamplerHandle: clReleaseSampler,
}
