//! Real ROCr on the model. Each strict check has a correct program and bugs planted in it.

mod harness;

use harness::scenario;
use std::process::Command;

const NOT_MAPPED: &str = "not mapped to this GPU";
const PAGES_LOST: &str = "the host pages of its lock are gone";

/// Scenarios that make all their checks themselves.
macro_rules! passing {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            scenario(stringify!($name)).passes();
        }
    )*};
}

passing! {
    no_threads children sleeping signal_pool
    linear_copies rect_copies device_copy_and_fill ring_wraps backlog timestamps
    huge_allocations injected_refusals injected_fault
    scratch_and_local_memory barriers priority destroy_while_running
}

#[test]
fn run_works_from_anywhere_and_passes_on_the_status() {
    let directory = tempfile::tempdir().unwrap();
    let mut run = Command::new(harness::RUN);
    run.args(["sh", "-c", "ls / >/dev/null && exit 7"]).current_dir(&directory);
    assert_eq!(run.status().unwrap().code(), Some(7));
}

#[test]
fn settings_shape_the_machine() {
    let describe = |setting, value| scenario("describe").with(setting, value).passes();
    let pair = |gpu| format!("2 GPUs, gfx1030 {gpu}, gfx1030 {gpu}");
    assert_eq!(scenario("describe").passes(), pair("8192 MiB peer"));
    assert_eq!(describe("GPUS", "0"), "0 GPUs");
    assert_eq!(describe("GPUS", "1"), "1 GPUs, gfx1030 8192 MiB");
    assert_eq!(describe("PEERS", "0"), pair("8192 MiB"));
    assert_eq!(describe("MEMORY_MIB", "512"), pair("512 MiB peer"));
    assert_eq!(describe("MEMORY", "large-bar"), pair("8192 MiB host peer"));
    assert_eq!(describe("MEMORY", "apu"), pair("8192 MiB host peer"));
}

#[test]
fn bad_settings_are_named() {
    for (setting, value, problem) in [
        ("GPUS", "3", "HSA_MODEL_GPUS=3: expected a number from 0 to 2"),
        ("MEMORY", "huge", "expected small-bar, large-bar or apu"),
        ("SEEDS", "1", "no such setting"),
    ] {
        scenario("describe").with(setting, value).fails_saying(&[problem]);
    }
}

#[test]
fn a_copy_needs_mapped_memory() {
    scenario("host_pool").passes();
    for bug in ["no_access", "other_gpu", "freed_host", "freed_device", "overrun"] {
        scenario("host_pool").planting(bug).faults(NOT_MAPPED);
    }
}

#[test]
fn a_copy_must_not_overlap_itself() {
    scenario("copy_within_allocation").passes();
    scenario("copy_within_allocation").planting("overlap").fails_saying(&["overlaps itself"]);
}

#[test]
fn a_peer_needs_access_and_a_link() {
    scenario("peer_copy").passes();
    scenario("peer_copy").planting("no_access").faults(NOT_MAPPED);
    scenario("peer_copy").with("PEERS", "0").fails_saying(&["hsa_amd_agents_allow_access"]);
}

#[test]
fn a_lock_must_hold() {
    scenario("lock").passes();
    scenario("lock").planting("host_address").faults(NOT_MAPPED);
    scenario("lock").planting("unlocked").faults(NOT_MAPPED);
    scenario("lock").planting("unmapped").faults(PAGES_LOST);
    scenario("lock").planting("read_only").fails_saying(&["hsa_amd_memory_lock"]);
    scenario("lock").planting("host_crash").segfaults();
}

#[test]
fn memory_must_outlive_the_packet_that_uses_it() {
    let running = || scenario("release_while_running");
    running().passes();
    running().planting("free").faults("while a packet used it");
    running().planting("unlock").faults("while a packet used it");
    running().planting("unmap").faults(PAGES_LOST);
}

#[test]
fn only_a_large_bar_lets_the_host_touch_device_memory() {
    let large_bar = || scenario("host_writes_device").with("MEMORY", "large-bar");
    large_bar().passes();
    large_bar().planting("no_flush").fails_saying(&["hdp_flushes"]);
    scenario("host_writes_device").segfaults();
}

#[test]
fn fresh_memory_is_not_zero() {
    scenario("poison").passes();
    for bug in ["fresh_host", "fresh_device"] {
        scenario("poison").planting(bug).fails_saying(&["host[1] == 0"]);
    }
}

#[test]
fn engines_race_without_a_dependency() {
    scenario("copy_order").passes();
    scenario("copy_order").planting("no_dependency").fails_saying(&["host[1] == round"]);
}

#[test]
fn packets_race_without_the_barrier_bit() {
    scenario("dispatch_order").passes();
    for bug in ["unordered_dispatch", "unordered_barrier"] {
        scenario("dispatch_order").planting(bug).fails_saying(&["data[0] == 12"]);
    }
}

#[test]
fn a_packet_waits_for_its_doorbell() {
    scenario("doorbell").passes();
    scenario("doorbell").planting("no_doorbell").fails_saying(&["(done) == 0"]);
}

#[test]
fn a_bad_packet_reaches_the_queues_error_handler() {
    const INVALID_ARGUMENT: u32 = 0x1001;
    const INVALID_ALLOCATION: u32 = 0x1003;
    const INVALID_PACKET_FORMAT: u32 = 0x1009;
    const INCOMPATIBLE_ARGUMENTS: u32 = 0x100d;
    const INVALID_CODE_OBJECT: u32 = 0x1010;
    const EXCEPTION: u32 = 0x1016;
    scenario("one_dispatch").passes();
    for (bug, status) in [
        ("type", INVALID_PACKET_FORMAT),
        ("vendor_format", INVALID_PACKET_FORMAT),
        ("injected", INVALID_PACKET_FORMAT),
        ("no_dimensions", INCOMPATIBLE_ARGUMENTS),
        ("unused_dimension", INCOMPATIBLE_ARGUMENTS),
        ("empty_grid", INCOMPATIBLE_ARGUMENTS),
        ("workgroup", INVALID_ARGUMENT),
        ("group_segment", INVALID_ALLOCATION),
        ("null_kernel", INVALID_CODE_OBJECT),
        ("trap", EXCEPTION),
    ] {
        let status = format!("queue status {status:#x}");
        scenario("one_dispatch").planting(bug).fails_saying(&[&status, "queue_errors"]);
    }
}

#[test]
fn a_dma_engine_takes_only_what_hardware_takes() {
    let raw = || scenario("raw_dma_queue");
    raw().passes();
    raw().planting("unknown_packet").fails_saying(&["unknown SDMA packet"]);
    raw().planting("misaligned_rect").fails_saying(&["not a multiple of 4"]);
    raw().planting("early_doorbell").fails_saying(&["in the middle of SDMA packet"]);
    raw().planting("unknown_ioctl").fails_saying(&["unknown KFD ioctl 0x7f"]);
}

#[test]
fn a_bad_kernel_stops_the_process() {
    let dispatch = |bug| scenario("one_dispatch").planting(bug);
    dispatch("null_pointer").faults(NOT_MAPPED);
    dispatch("unknown_instruction").fails_saying(&["unknown instruction"]);
    dispatch("misaligned_arguments").fails_saying(&["not aligned to 16"]);
}
