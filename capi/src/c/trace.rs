//! Users' names in a trace, and the names of the entry points themselves.

use super::convert::text;
use super::guard::guard;
use super::handle::{gp_queue, live};
use super::status::gp_status;
use std::ffi::c_char;

/// Of the entry point that a closure of this type is written in.
pub(super) fn entry_point<Closure>() -> &'static str {
    std::any::type_name::<Closure>()
        .split("::")
        .find(|part| part.starts_with("gp_"))
        .unwrap_or("gpuproxy")
}

/// Names the queue's row in the trace that GPUPROXY_TRACE asks for. Without one, it does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_trace_name(queue: *mut gp_queue, name: *const c_char) -> gp_status {
    // SAFETY: the rule for pointers.
    guard(|| live(queue)?.set_trace_name(&unsafe { text(name) }.unwrap_or_default()))
}

/// Names the queue's later commands in that trace, until the next label. After NULL they have their own names again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_trace_label(queue: *mut gp_queue, label: *const c_char) -> gp_status {
    // SAFETY: the rule for pointers.
    guard(|| live(queue)?.set_trace_label(&unsafe { text(label) }.unwrap_or_default()))
}
