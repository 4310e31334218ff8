//! Priorities, shares and deadlines.

use super::convert::{Growable, options, text};
use super::guard::guard;
use super::handle::{gp_device, gp_queue, live};
use super::status::gp_status;
use gpuproxy_core::Schedule;
use safer_ffi::derive_ReprC;
use std::ffi::c_char;
use std::time::Duration;

/// Higher priorities go first. Within a priority the earliest deadline does, and the rest divide the device's time.
#[derive_ReprC]
#[repr(C)]
pub struct gp_schedule {
    pub struct_size: u32,
    pub priority: i32,
    /// From this call, or 0 for none. It holds until it is set again, even once it has passed.
    pub deadline_ns: u64,
    /// The queue's weight, up to 10000. 0 asks for none, and counts as 100 beside a queue that does ask.
    pub share: u32,
    pub reserved: u32,
}

impl Growable for gp_schedule {
    const FIRST_SIZE: usize = 24;
}

/// Replaces all of a queue's terms, its priority too, for what it still holds as well.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_queue_set_schedule(
    queue: *mut gp_queue,
    schedule: *const gp_schedule,
) -> gp_status {
    guard(|| {
        // SAFETY: the rule for pointers.
        let gp_schedule { priority, deadline_ns, share, .. } = unsafe { options(schedule) }?;
        let deadline = (deadline_ns != 0).then(|| Duration::from_nanos(deadline_ns));
        live(queue)?.set_schedule(&Schedule { priority, share, deadline })
    })
}

/// From now on, the device's queues are scheduled with those of every process of this user that has joined under the
/// same name on the same hardware. NULL is the name "1". GPUPROXY_SCHEDULE=name does the same for every device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_device_join_schedule(
    device: *mut gp_device,
    schedule_name: *const c_char,
) -> gp_status {
    // SAFETY: the rule for pointers.
    guard(|| live(device)?.join_schedule(unsafe { text(schedule_name) }.as_deref().unwrap_or("1")))
}
