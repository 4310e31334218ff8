//! Buffers and images on several devices.

use super::convert::Out;
use super::guard::guard;
use super::handle::{gp_buffer, gp_queue, live, live_any};
use super::sharing::shared;
use super::status::gp_status;
use std::ffi::c_void;

/// A buffer or an image can be used on any open device's queue, and moves there by itself if it is stale. This
/// brings it ahead of the commands that need it.
#[unsafe(no_mangle)]
pub extern "C" fn gp_migrate(queue: *mut gp_queue, object: *mut c_void) -> gp_status {
    guard(|| live(queue)?.migrate(shared(&*live_any(object)?)?))
}

/// From now on, only as many of the buffer's first bytes move between devices as the uint64_t at that offset of counter
/// says at the time, and the rest are then undefined. counter may be the buffer itself; NULL has all of it move again.
#[unsafe(no_mangle)]
pub extern "C" fn gp_buffer_set_content_size(
    buffer: *mut gp_buffer,
    counter: *mut gp_buffer,
    offset: u64,
) -> gp_status {
    guard(|| {
        let counter = (!counter.is_null()).then(|| live(counter)).transpose()?;
        live(buffer)?.set_content_size(counter.as_deref().map(|counter| (counter, offset)))
    })
}

/// How many bytes of a buffer or an image have moved between devices so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_get_migrated_bytes(object: *mut c_void, out: *mut u64) -> gp_status {
    guard(|| {
        // SAFETY: the rule for pointers.
        unsafe { Out::new(out) }?.set(shared(&*live_any(object)?)?.migrated_bytes());
        Ok(())
    })
}
