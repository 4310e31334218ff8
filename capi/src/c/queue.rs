//! Making queues, and ordering them.

use super::convert::{Growable, options};
use super::guard::guard;
use super::handle::{create, gp_device, gp_event, gp_queue, live};
use super::status::gp_status;
use gpuproxy_core::{Queue, QueueDesc, Result, Schedule};
use safer_ffi::derive_ReprC;

#[derive_ReprC]
#[repr(C)]
pub struct gp_queue_desc {
    pub struct_size: u32,
    /// Higher runs first. See gp_schedule.
    pub priority: i32,
}

impl Growable for gp_queue_desc {
    const FIRST_SIZE: usize = 8;
}

/// Queues are cheap: they share a few hardware queues. Releasing one resumes it, and what it holds still runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_queue_create(
    device: *mut gp_device,
    desc: *const gp_queue_desc,
    out: *mut *mut gp_queue,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe { create(out, || create_queue(device, desc, false)) }
}

/// A queue whose events have times, in gp_event_get_info. That costs each of its commands a submission of its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_queue_create_timed(
    device: *mut gp_device,
    desc: *const gp_queue_desc,
    out: *mut *mut gp_queue,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe { create(out, || create_queue(device, desc, true)) }
}

unsafe fn create_queue(
    device: *mut gp_device,
    desc: *const gp_queue_desc,
    timed: bool,
) -> Result<Queue> {
    // SAFETY: the rule for pointers.
    let schedule = Schedule { priority: unsafe { options(desc) }?.priority, ..Schedule::default() };
    live(device)?.create_queue(&QueueDesc { schedule, timed })
}

/// Waits for all that is queued. If the queue has failed, this reports it, and the queue then runs
/// commands again.
#[unsafe(no_mangle)]
pub extern "C" fn gp_queue_finish(queue: *mut gp_queue) -> gp_status {
    guard(|| live(queue)?.finish())
}

/// An event that is done when all that is queued so far is done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_queue_record(
    queue: *mut gp_queue,
    out: *mut *mut gp_event,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe { create(out, || live(queue)?.record()) }
}

/// Later commands wait for the event, which can be of any queue or device; the caller does not.
/// If the event fails, so does the queue, with the same status: its commands are dropped and its events
/// fail, until gp_queue_finish has reported it.
#[unsafe(no_mangle)]
pub extern "C" fn gp_queue_wait(queue: *mut gp_queue, event: *mut gp_event) -> gp_status {
    guard(|| live(queue)?.wait(&*live(event)?))
}

/// Holds the commands that have not gone to the device yet, until gp_queue_resume.
#[unsafe(no_mangle)]
pub extern "C" fn gp_queue_suspend(queue: *mut gp_queue) -> gp_status {
    guard(|| live(queue)?.suspend())
}

#[unsafe(no_mangle)]
pub extern "C" fn gp_queue_resume(queue: *mut gp_queue) -> gp_status {
    guard(|| live(queue)?.resume())
}
