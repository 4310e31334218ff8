//! Host events, and waiting for or asking about any event.

use super::convert::{Growable, Out, UserData, array, set_info};
use super::guard::guard;
use super::handle::{create, gp_event, live};
use super::status::{GP_ERROR_TIMEOUT, gp_status, outcome_of, status_of};
use gpuproxy_core::{Event, Result, Stage, Times, clock, error};
use safer_ffi::derive_ReprC;
use std::ffi::c_void;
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
    guard(|| live(event)?.signal(outcome_of(result, "an event was signalled with")))
}

fn timeout(nanoseconds: u64) -> Option<Duration> {
    (nanoseconds != u64::MAX).then(|| Duration::from_nanos(nanoseconds))
}

/// The handle is let go, so that another thread's release can abandon the event.
fn watcher(event: *mut gp_event) -> Result<Event> {
    Ok(live(event)?.watcher())
}

/// # Safety
/// The rule for pointers.
unsafe fn watchers(events: *const *mut gp_event, count: usize) -> Result<Vec<Event>> {
    // SAFETY: the caller's promise.
    let handles = unsafe { array(events.cast::<*mut c_void>(), count as u64, "events") }?;
    handles.iter().map(|event| watcher(event.cast())).collect()
}

/// Returns the event's status, or GP_ERROR_TIMEOUT. A timeout of 0 only asks, and UINT64_MAX has no limit.
#[unsafe(no_mangle)]
pub extern "C" fn gp_event_wait(event: *mut gp_event, timeout_ns: u64) -> gp_status {
    guard(|| {
        let watcher = watcher(event)?;
        watcher.wait(timeout(timeout_ns))
    })
}

/// Waits until all are complete, even after a failure. Returns the status of the first in the list that failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_event_wait_all(
    events: *const *mut gp_event,
    count: usize,
    timeout_ns: u64,
) -> gp_status {
    // SAFETY: the rule for pointers.
    guard(|| Event::wait_all(&unsafe { watchers(events, count) }?, timeout(timeout_ns)))
}

/// Gives the index of the first in the list that is complete, and returns GP_OK even if that one failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_event_wait_any(
    events: *const *mut gp_event,
    count: usize,
    timeout_ns: u64,
    index: *mut usize,
) -> gp_status {
    guard(|| {
        // SAFETY: the rule for pointers.
        let (index, events) = unsafe { (Out::new(index)?, watchers(events, count)?) };
        Event::wait_any(&events, timeout(timeout_ns)).map(|(found, _)| index.set(found))
    })
}

/// Some of the event's commands are held on the host, or the host has not signalled it.
pub const GP_STAGE_QUEUED: u32 = 0;
/// All of them have gone to their device.
pub const GP_STAGE_SUBMITTED: u32 = 1;
pub const GP_STAGE_COMPLETE: u32 = 2;

#[derive_ReprC]
#[repr(C)]
pub struct gp_event_info {
    pub struct_size: u32,
    /// A GP_STAGE_*.
    pub stage: u32,
    /// What gp_event_wait would return at once.
    pub status: gp_status,
    pub reserved: u32,
    /// Of the commands that a timed queue was given between its previous event and this one, on gp_clock: when the
    /// first was queued, left the queue and was reached by the device, and when the last ended. All are 0 unless
    /// there were such commands, and the status is GP_OK.
    pub queued_ns: u64,
    pub submitted_ns: u64,
    pub start_ns: u64,
    pub end_ns: u64,
}

impl Growable for gp_event_info {
    const FIRST_SIZE: usize = 48;
}

/// Does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_event_get_info(
    event: *mut gp_event,
    out: *mut gp_event_info,
) -> gp_status {
    guard(|| {
        let event = live(event)?;
        let (stage, status, times) = match event.stage()? {
            Stage::Queued => (GP_STAGE_QUEUED, GP_ERROR_TIMEOUT, None),
            Stage::Submitted => (GP_STAGE_SUBMITTED, GP_ERROR_TIMEOUT, None),
            Stage::Complete(outcome) => (GP_STAGE_COMPLETE, status_of(&outcome), event.times()),
        };
        let Times { queued: queued_ns, submitted: submitted_ns, start: start_ns, end: end_ns } =
            times.unwrap_or_default();
        let info = gp_event_info {
            struct_size: 0,
            stage,
            status,
            reserved: 0,
            queued_ns,
            submitted_ns,
            start_ns,
            end_ns,
        };
        // SAFETY: the rule for pointers.
        unsafe { set_info(out, info) }
    })
}

/// CLOCK_MONOTONIC, in nanoseconds.
#[unsafe(no_mangle)]
pub extern "C" fn gp_clock() -> u64 {
    clock::now()
}

/// After a failure, gp_last_error has its cause.
pub type gp_event_callback = Option<unsafe extern "C" fn(status: gp_status, data: *mut c_void)>;

/// Calls back exactly once, when the event is complete or has failed, on a thread of the library's. The callback
/// may block and use the library. Callbacks have no order among themselves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_event_on_complete(
    event: *mut gp_event,
    callback: gp_event_callback,
    data: *mut c_void,
) -> gp_status {
    guard(|| {
        let (callback, data) =
            (callback.ok_or_else(|| error!(InvalidValue, "the callback is NULL"))?, UserData(data));
        // SAFETY: the caller gave the two together.
        live(event)?.on_complete(move |outcome| unsafe { callback(guard(|| outcome), data.get()) })
    })
}
