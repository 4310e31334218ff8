//! Commands that the host takes part in: its functions, and values in memory.

use super::convert::{UserData, meaning};
use super::guard::guard;
use super::handle::{gp_buffer, gp_queue, live};
use super::status::{gp_status, outcome_of};
use gpuproxy_core::{Comparison, Condition, error};
use std::ffi::c_void;

/// Anything but GP_OK fails its queue, with that status.
pub type gp_host_function = Option<unsafe extern "C" fn(data: *mut c_void) -> gp_status>;

/// Calls the function on a thread of the library's, after the queue's earlier commands and before its later ones.
/// It may block and use the library, but not wait for this queue. A queue that has failed does not call it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_call(
    queue: *mut gp_queue,
    function: gp_host_function,
    data: *mut c_void,
) -> gp_status {
    guard(|| {
        let (function, data) =
            (function.ok_or_else(|| error!(InvalidValue, "the function is NULL"))?, UserData(data));
        // SAFETY: the caller gave the two together.
        let call = move || unsafe { function(data.get()) };
        live(queue)?.host_function(move || outcome_of(call(), "a host function returned"))
    })
}

/// Writes an aligned word of 32 or 64 bits once all earlier commands are complete. The host never sees half of it.
#[unsafe(no_mangle)]
pub extern "C" fn gp_write_value(
    queue: *mut gp_queue,
    buffer: *mut gp_buffer,
    offset: u64,
    bits: u32,
    value: u64,
) -> gp_status {
    guard(|| live(queue)?.write_value(&*live(buffer)?, offset, bits, value))
}

/// (word & mask) == (value & mask)
pub const GP_WAIT_EQUAL: u32 = 0;
/// (word & mask) >= (value & mask), unsigned
pub const GP_WAIT_AT_LEAST: u32 = 1;
/// (word & value & mask) != 0
pub const GP_WAIT_AND: u32 = 2;
/// (~(word | value) & mask) != 0
pub const GP_WAIT_NOR: u32 = 3;

const COMPARISONS: [(u32, Comparison); 4] = [
    (GP_WAIT_EQUAL, Comparison::Equal),
    (GP_WAIT_AT_LEAST, Comparison::AtLeast),
    (GP_WAIT_AND, Comparison::And),
    (GP_WAIT_NOR, Comparison::Nor),
];

/// Once all earlier commands are complete, holds later ones until an aligned word of 32 or 64 bits meets a GP_WAIT_*
/// condition. The host watches the word, so the device stays free; a value that is there only briefly may be missed.
/// If the buffer is released, and no other command has it, the queue fails with GP_ERROR_ABANDONED.
#[unsafe(no_mangle)]
pub extern "C" fn gp_wait_value(
    queue: *mut gp_queue,
    buffer: *mut gp_buffer,
    offset: u64,
    bits: u32,
    condition: u32,
    value: u64,
    mask: u64,
) -> gp_status {
    guard(|| {
        let comparison = meaning(&COMPARISONS, "condition", condition, "GP_WAIT")?;
        live(queue)?.wait_value(
            &*live(buffer)?,
            offset,
            bits,
            Condition { comparison, value, mask },
        )
    })
}
