//! The boundary that no panic crosses, and the last error.

use super::reserve;
use super::status::{GP_OK, gp_status, status_of_kind};
use super::trace::entry_point;
use gpuproxy_core::{Error, Result, error, fork, trace};
use std::ffi::{CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

/// Of each thread's last error. To register a `thread_local!`'s destructor glibc allocates, and aborts if it cannot.
static LAST_ERROR: LazyLock<Option<libc::pthread_key_t>> = LazyLock::new(|| {
    let mut key = 0;
    // SAFETY: the key's values are only ever those that `free_message` takes.
    (unsafe { libc::pthread_key_create(&mut key, Some(free_message)) } == 0).then_some(key)
});

/// # Safety
/// It is NULL or a `CString`'s, which nothing else has.
unsafe extern "C" fn free_message(message: *mut c_void) {
    if !message.is_null() {
        // SAFETY: the caller's promise.
        drop(unsafe { CString::from_raw(message.cast()) });
    }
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
    if let Some(key) = *LAST_ERROR {
        // SAFETY: the key exists, and of the two messages the one that it does not hold is freed.
        unsafe {
            let (old, new) = (libc::pthread_getspecific(key), message.into_raw().cast());
            free_message(if libc::pthread_setspecific(key, new) == 0 { old } else { new });
        }
    }
    status_of_kind(error.kind())
}

/// This thread's last failure: what was wrong, with the values. Valid until its next failure; never NULL.
#[unsafe(no_mangle)]
pub extern "C" fn gp_last_error() -> *const c_char {
    // SAFETY: the key exists.
    let message = LAST_ERROR.map(|key| unsafe { libc::pthread_getspecific(key) });
    message.filter(|it| !it.is_null()).map_or(c"".as_ptr(), |it| it.cast_const().cast())
}
