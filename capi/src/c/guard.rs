//! The boundary that no panic crosses, and the last error.

use super::reserve;
use super::status::{GP_OK, gp_status, status_of_kind};
use super::trace::entry_point;
use gpuproxy_core::{Error, Result, error, fork, trace};
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of an entry point.
#[inline]
pub(super) fn guard<Body: FnOnce() -> Result<()>>(body: Body) -> gp_status {
    guard_for::<Body>(body)
}

/// The same for a helper, which the entry point gave a closure of the type `Given`.
#[inline]
pub(super) fn guard_for<Given>(body: impl FnOnce() -> Result<()>) -> gp_status {
    let traced = || {
        fork::check()?;
        reserve::check(entry_point::<Given>)?;
        let _call = trace::call(entry_point::<Given>);
        body()
    };
    match catch_unwind(AssertUnwindSafe(traced)) {
        Ok(Ok(())) => GP_OK,
        Ok(Err(error)) => report(&error),
        Err(panic) => {
            let message = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref().copied());
            report(&error!(Internal, "gpuproxy panicked: {}", message.unwrap_or("no message")))
        }
    }
}

#[cold]
fn report(error: &Error) -> gp_status {
    let message = CString::new(error.to_string().replace('\0', "\\0")).unwrap_or_default();
    // A thread that is exiting may have lost its message already.
    _ = LAST_ERROR.try_with(|last| last.replace(message));
    status_of_kind(error.kind())
}

/// This thread's last failure: what was wrong, with the values. Valid until its next failure; never NULL.
#[unsafe(no_mangle)]
pub extern "C" fn gp_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}
