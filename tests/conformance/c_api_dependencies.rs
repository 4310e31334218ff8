//! The entry points for dependencies, graphs, several devices and scheduling, each once.
#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "each is a C call with pointers to the locals beside it"
)]

use crate::c_api::{asked, fails, made, module, ok, open, text};
use gpuproxy::c::*;
use std::ffi::c_void;
use std::mem::zeroed;
use std::ptr::{null, null_mut};
use std::sync::mpsc::{self, Sender};

fn read(queue: *mut gp_queue, buffer: *mut gp_buffer) -> u32 {
    asked(|word: *mut u32| unsafe { gp_read(queue, buffer, 0, word.cast(), 4) })
}

#[test]
fn events_groups_and_functions_go_through_every_call() {
    unsafe extern "C" fn report(status: gp_status, sender: *mut c_void) {
        let sender = unsafe { Box::<Sender<(gp_status, String)>>::from_raw(sender.cast()) };
        sender.send((status, text(gp_last_error()))).unwrap();
    }
    unsafe extern "C" fn give(status: *mut c_void) -> gp_status {
        status.addr() as gp_status
    }
    let ((device, _, buffer), (sender, reported)) =
        (open(), mpsc::channel::<(gp_status, String)>());
    unsafe {
        let (queue, group) = (
            made(|out| gp_queue_create_timed(device.0, null(), out)),
            made(|out| gp_group_create(GP_GROUP_ORDERED, out)),
        );
        let (gate, start) = (made(|out| gp_event_create(out)), gp_clock());
        ok(gp_group_add(group.0, gate.0));
        ok(gp_group_begin(group.0, queue.0));
        ok(gp_write_value(queue.0, buffer.0, 0, 32, 6));
        ok(gp_wait_value(queue.0, buffer.0, 0, 32, GP_WAIT_AND, 2, u64::MAX));
        ok(gp_group_end(group.0, queue.0));
        let (written, tasks) =
            (made(|out| gp_queue_record(queue.0, out)), made(|out| gp_group_record(group.0, out)));
        ok(gp_call(queue.0, Some(give), std::ptr::without_provenance_mut(55)));
        let called = made(|out| gp_queue_record(queue.0, out));
        ok(gp_event_on_complete(called.0, Some(report), Box::into_raw(sender.into()).cast()));
        let (events, info) =
            ([called.0, tasks.0], |event| asked(|out| gp_event_get_info(event, out)));
        fails(gp_event_wait_any(events.as_ptr(), 2, 0, &mut 0), GP_ERROR_TIMEOUT, "not complete");
        assert_eq!(
            (info(written.0).stage, info(written.0).status, info(written.0).end_ns),
            (GP_STAGE_QUEUED, GP_ERROR_TIMEOUT, 0)
        );

        ok(gp_event_signal(gate.0, GP_OK));
        assert_eq!(gp_event_wait_all(events.as_ptr(), 2, u64::MAX), 55);
        assert_eq!(asked(|index| gp_event_wait_any(events.as_ptr(), 2, u64::MAX, index)), 0);
        assert!(
            matches!(reported.recv().unwrap(), (55, cause) if cause.contains("host function returned status 55"))
        );
        let gp_event_info { stage, status, queued_ns, submitted_ns, start_ns, end_ns, .. } =
            info(written.0);
        assert_eq!((stage, status, info(called.0).status), (GP_STAGE_COMPLETE, GP_OK, 55));
        assert!([start, queued_ns, submitted_ns, start_ns, end_ns, gp_clock()].is_sorted());
        ok(gp_group_finish(group.0));

        fails(gp_call(queue.0, None, null_mut()), GP_ERROR_INVALID_VALUE, "NULL");
        fails(gp_event_on_complete(gate.0, None, null_mut()), GP_ERROR_INVALID_VALUE, "NULL");
        fails(
            gp_event_wait_all([gate.0, null_mut()].as_ptr(), 2, 0),
            GP_ERROR_NULL_HANDLE,
            "gp_event",
        );
        fails(gp_wait_value(queue.0, buffer.0, 0, 32, 9, 0, 0), GP_ERROR_INVALID_VALUE, "GP_WAIT");
        fails(gp_group_create(2, &mut null_mut()), GP_ERROR_INVALID_VALUE, "GP_GROUP");
    }
}

#[test]
fn graphs_migration_and_schedules_go_through_every_call() {
    let ((device, queue, buffer), (_, other_queue, counter)) = (open(), open());
    unsafe {
        let (module, graph) =
            (module(&device, "double"), made(|out| gp_graph_create(device.0, out)));
        let (double, recorder) = (
            made(|out| gp_kernel_create(module.0, null(), null(), out)),
            made(|out| gp_graph_recorder(graph.0, out)),
        );
        ok(gp_device_join_schedule(device.0, c"the C API's test".as_ptr()));
        ok(gp_queue_set_schedule(
            queue.0,
            &gp_schedule { priority: -1, share: 30, deadline_ns: 1000, ..zeroed() },
        ));
        fails(
            gp_queue_set_schedule(queue.0, &gp_schedule { share: 20_000, ..zeroed() }),
            GP_ERROR_LIMIT,
            "20000",
        );
        ok(gp_fill(queue.0, buffer.0, 0, 256, [1_u32].as_ptr().cast(), 4));
        ok(gp_launch(recorder.0, double.0, 0, 0, 0, &gp_arg_buffer(0, counter.0), 1));
        ok(gp_graph_update(graph.0, 0, [1; 3].as_ptr(), &gp_arg_buffer(0, buffer.0), 1));
        ok(gp_graph_update(graph.0, 0, null(), null(), 0));
        ok(gp_replay(queue.0, graph.0));
        ok(gp_launch_indirect(queue.0, double.0, buffer.0, 200, &gp_arg_buffer(0, buffer.0), 1));
        ok(gp_write_value(queue.0, counter.0, 8, 64, 100));
        assert_eq!(read(queue.0, buffer.0), 4);

        ok(gp_buffer_set_content_size(buffer.0, counter.0, 8));
        ok(gp_migrate(other_queue.0, buffer.0.cast()));
        assert_eq!(
            (
                read(other_queue.0, buffer.0),
                asked(|out| gp_get_migrated_bytes(buffer.0.cast(), out))
            ),
            (4, 100)
        );
        ok(gp_buffer_set_content_size(buffer.0, null_mut(), 0));
        fails(gp_migrate(queue.0, graph.0.cast()), GP_ERROR_WRONG_HANDLE_TYPE, "gp_graph");
    }
}

#[test]
fn releasing_a_group_ends_a_wait_for_its_open_task() {
    let (_device, queue, _buffer) = open();
    let group = made(|out| unsafe { gp_group_create(0, out) });
    ok(gp_group_begin(group.0, queue.0));
    let handle = group.0.addr();
    let waiter = std::thread::spawn(move || gp_group_finish(handle as _));
    std::thread::sleep(std::time::Duration::from_millis(50));
    drop(group);
    // The second, if it had not begun by then.
    assert!([GP_ERROR_ABANDONED, GP_ERROR_RELEASED_HANDLE].contains(&waiter.join().unwrap()));
}
