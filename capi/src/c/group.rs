//! Task groups.

use super::convert::check_flags;
use super::guard::guard;
use super::handle::{create, gp_event, gp_group, gp_queue, live};
use super::status::gp_status;
use gpuproxy_core::Group;

/// Each task starts when those that were begun or added before it are complete.
pub const GP_GROUP_ORDERED: u64 = 1 << 0;

/// flags is GP_GROUP_ORDERED, or 0. Releasing a group fails the tasks that were never ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_group_create(flags: u64, out: *mut *mut gp_group) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe {
        create(out, || {
            check_flags(flags, GP_GROUP_ORDERED, "GP_GROUP_*").map(|()| Group::new(flags != 0))
        })
    }
}

/// Starts a task: all that the queue, of any device, is given until gp_group_end.
#[unsafe(no_mangle)]
pub extern "C" fn gp_group_begin(group: *mut gp_group, queue: *mut gp_queue) -> gp_status {
    guard(|| live(group)?.begin(&*live(queue)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn gp_group_end(group: *mut gp_group, queue: *mut gp_queue) -> gp_status {
    guard(|| live(group)?.end(&*live(queue)?))
}

/// Makes any event a task.
#[unsafe(no_mangle)]
pub extern "C" fn gp_group_add(group: *mut gp_group, event: *mut gp_event) -> gp_status {
    guard(|| live(group)?.add(&*live(event)?))
}

/// An event that is complete when every task so far is, and fails if any does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_group_record(
    group: *mut gp_group,
    out: *mut *mut gp_event,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe { create(out, || live(group)?.record()) }
}

/// Waits for every task so far. After a failure has been reported here, the group starts afresh.
#[unsafe(no_mangle)]
pub extern "C" fn gp_group_finish(group: *mut gp_group) -> gp_status {
    guard(|| {
        // The handle is let go, so that another thread's release can abandon the tasks.
        let finish = live(group)?.finisher()?;
        finish()
    })
}
