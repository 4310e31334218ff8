//! Host events, and waiting for any event.

use super::handle::{create, gp_event, live};
use super::status::{GP_OK, gp_status, guard};
use gpuproxy_core::{Error, ErrorKind, Event};
use std::time::Duration;

/// An event that the host completes. Releasing it unsignalled fails its waiters with GP_ERROR_ABANDONED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_event_create(out: *mut *mut gp_event) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe { create(out, || Ok(Event::on_host())) }
}

/// Completes a host event, once. Anything but GP_OK fails what waits on it, with that status.
#[unsafe(no_mangle)]
pub extern "C" fn gp_event_signal(event: *mut gp_event, result: gp_status) -> gp_status {
    guard(|| {
        let failure = || {
            Error::new(
                ErrorKind::Signalled(result),
                format!("an event was signalled with status {result}"),
            )
        };
        live(event)?.signal(if result == GP_OK { Ok(()) } else { Err(failure()) })
    })
}

/// Returns the event's status, or GP_ERROR_TIMEOUT. A timeout of 0 only asks, and UINT64_MAX has no limit.
#[unsafe(no_mangle)]
pub extern "C" fn gp_event_wait(event: *mut gp_event, timeout_ns: u64) -> gp_status {
    guard(|| {
        // The handle is let go first, so that another thread's release can abandon the event.
        let watcher = live(event)?.watcher();
        watcher.wait((timeout_ns != u64::MAX).then(|| Duration::from_nanos(timeout_ns)))
    })
}
