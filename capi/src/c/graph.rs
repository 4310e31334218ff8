//! Graphs.

use super::convert::fixed;
use super::guard::guard;
use super::handle::{create, gp_device, gp_graph, gp_queue, live};
use super::launch::{gp_arg, with_args};
use super::status::gp_status;

/// An empty graph. It keeps whatever its commands use, until it is released.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_graph_create(
    device: *mut gp_device,
    out: *mut *mut gp_graph,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe { create(out, || live(device)?.create_graph()) }
}

/// A queue that adds its commands to the graph, and runs none. It refuses calls that wait, events, maps and
/// hand-overs. gp_write keeps its bytes as they are now; an async transfer borrows its memory in every replay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_graph_recorder(
    graph: *mut gp_graph,
    out: *mut *mut gp_queue,
) -> gp_status {
    // SAFETY: the rule for pointers.
    unsafe { create(out, || Ok(live(graph)?.recorder())) }
}

/// Changes a launch for later replays. index counts the launches that the recorder was given, from 0. groups is NULL
/// or three counts. The slots that args do not name keep their arguments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_graph_update(
    graph: *mut gp_graph,
    index: u32,
    groups: *const u32,
    args: *const gp_arg,
    count: usize,
) -> gp_status {
    guard(|| {
        let (graph, index) = (live(graph)?, index as usize);
        // SAFETY: the rule for pointers.
        unsafe {
            let groups = (!groups.is_null()).then(|| fixed(groups, "groups")).transpose()?;
            with_args(&graph.kernel(index)?, args, count, |args| graph.update(index, groups, args))
        }
    })
}

/// Queues the graph's commands as they are now, on a queue of its device.
#[unsafe(no_mangle)]
pub extern "C" fn gp_replay(queue: *mut gp_queue, graph: *mut gp_graph) -> gp_status {
    guard(|| live(queue)?.replay(&*live(graph)?))
}
