//! Statuses and their names.

use gpuproxy_core::{Error, ErrorKind, Result};
use std::ffi::c_char;

/// GP_OK, a negative GP_ERROR_*, or whatever gp_event_signal was given or a host function returned.
pub type gp_status = i32;

pub const GP_OK: gp_status = 0;
/// A parameter has a value that makes no sense, such as a NULL pointer.
pub const GP_ERROR_INVALID_VALUE: gp_status = -1;
/// A handle is NULL.
pub const GP_ERROR_NULL_HANDLE: gp_status = -2;
/// A handle has been released, or never was one.
pub const GP_ERROR_RELEASED_HANDLE: gp_status = -3;
/// A handle is of another type.
pub const GP_ERROR_WRONG_HANDLE_TYPE: gp_status = -4;
/// A kernel, a module or a graph belongs to another open device, or an object is handed over on one.
pub const GP_ERROR_WRONG_DEVICE: gp_status = -5;
/// A range runs past its buffer's end, or an index past its list's.
pub const GP_ERROR_OUT_OF_RANGE: gp_status = -6;
/// The kernel uses a slot that the launch left out.
pub const GP_ERROR_MISSING_ARGUMENT: gp_status = -7;
/// An argument is not of the size that the kernel declares.
pub const GP_ERROR_ARGUMENT_SIZE: gp_status = -8;
/// The code is damaged, cut short or not in the stated format.
pub const GP_ERROR_INVALID_MODULE: gp_status = -9;
/// The module has no compute entry point.
pub const GP_ERROR_NOT_COMPUTE: gp_status = -10;
/// The driver could not build the kernel.
pub const GP_ERROR_BUILD_FAILED: gp_status = -11;
/// No entry point or constant has that name.
pub const GP_ERROR_NOT_FOUND: gp_status = -12;
/// The device or the library lacks a feature that is needed.
pub const GP_ERROR_UNSUPPORTED: gp_status = -13;
/// A limit of the device or the library is exceeded; the message names it.
pub const GP_ERROR_LIMIT: gp_status = -14;
/// The device or the host has no room.
pub const GP_ERROR_OUT_OF_MEMORY: gp_status = -15;
/// No driver with a usable device is installed; the message says what to install.
pub const GP_ERROR_NO_DRIVER: gp_status = -16;
/// No backend or device matches the selector; the message lists those that exist.
pub const GP_ERROR_NO_DEVICE: gp_status = -17;
/// A file, a pipe or a descriptor cannot be read, written or made.
pub const GP_ERROR_IO: gp_status = -18;
/// The event is not complete yet.
pub const GP_ERROR_TIMEOUT: gp_status = -19;
/// The device has failed. Release its objects; it can then be opened again.
pub const GP_ERROR_DEVICE_LOST: gp_status = -20;
/// What was waited for has been released: a host event unsignalled, a task unended, or a buffer.
pub const GP_ERROR_ABANDONED: gp_status = -21;
/// This process was forked after its parent loaded a driver.
pub const GP_ERROR_FORKED: gp_status = -22;
/// A fault in gpuproxy or the driver.
pub const GP_ERROR_INTERNAL: gp_status = -23;

macro_rules! statuses {
    ($($kind:ident => $status:ident,)*) => {
        pub(super) fn status_of_kind(kind: ErrorKind) -> gp_status {
            match kind {
                $(ErrorKind::$kind => $status,)*
                ErrorKind::Signalled(status) => status,
            }
        }

        fn terminated_name(status: gp_status) -> &'static str {
            match status {
                GP_OK => "GP_OK\0",
                $($status => concat!(stringify!($status), "\0"),)*
                _ => "a status of the caller's own\0",
            }
        }
    };
}

statuses! {
    InvalidValue => GP_ERROR_INVALID_VALUE,
    NullHandle => GP_ERROR_NULL_HANDLE,
    ReleasedHandle => GP_ERROR_RELEASED_HANDLE,
    WrongHandleType => GP_ERROR_WRONG_HANDLE_TYPE,
    WrongDevice => GP_ERROR_WRONG_DEVICE,
    OutOfRange => GP_ERROR_OUT_OF_RANGE,
    MissingArgument => GP_ERROR_MISSING_ARGUMENT,
    ArgumentSize => GP_ERROR_ARGUMENT_SIZE,
    InvalidModule => GP_ERROR_INVALID_MODULE,
    NotCompute => GP_ERROR_NOT_COMPUTE,
    BuildFailed => GP_ERROR_BUILD_FAILED,
    NotFound => GP_ERROR_NOT_FOUND,
    Unsupported => GP_ERROR_UNSUPPORTED,
    Limit => GP_ERROR_LIMIT,
    OutOfMemory => GP_ERROR_OUT_OF_MEMORY,
    NoDriver => GP_ERROR_NO_DRIVER,
    NoDevice => GP_ERROR_NO_DEVICE,
    Io => GP_ERROR_IO,
    Timeout => GP_ERROR_TIMEOUT,
    DeviceLost => GP_ERROR_DEVICE_LOST,
    Abandoned => GP_ERROR_ABANDONED,
    Forked => GP_ERROR_FORKED,
    Internal => GP_ERROR_INTERNAL,
}

pub(super) fn status_of(outcome: &Result<()>) -> gp_status {
    outcome.as_ref().map_or_else(|error| status_of_kind(error.kind()), |()| GP_OK)
}

/// A status of the caller's. `origin` is followed by it in the message.
pub(super) fn outcome_of(status: gp_status, origin: &str) -> Result<()> {
    if status == GP_OK {
        Ok(())
    } else {
        Err(Error::new(ErrorKind::Signalled(status), format!("{origin} status {status}")))
    }
}

/// The name of a status, such as "GP_ERROR_TIMEOUT". Never NULL.
#[unsafe(no_mangle)]
pub extern "C" fn gp_status_name(status: gp_status) -> *const c_char {
    terminated_name(status).as_ptr().cast()
}

/// The library's version, as "major.minor.patch".
#[unsafe(no_mangle)]
pub extern "C" fn gp_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
