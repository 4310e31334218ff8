//! What the backend asks of the driver and of the engines.

use crate::model::{count, growth, is_rocm_6, use_up_spare_events, with};
use gpuproxy::rect::Layout;
use gpuproxy::{Arg, DeviceKind, Placement, Schedule};
use gpuproxy_tests::Rig;

const MIB: usize = 1 << 20;

fn pattern(size: usize) -> Vec<u8> {
    (0..size).map(|at| (at % 251) as u8).collect()
}

#[test]
fn a_launch_is_one_packet_with_no_driver_call_and_no_new_signal() {
    with(&[], |rig| {
        let (mix, ones, sums) =
            (rig.kernel("mix"), rig.buffer(&[1_u32; 64]), rig.buffer(&[0_u32; 64]));
        let args = [Arg::buffer(0, &ones), Arg::buffer(1, &sums), Arg::push(&1_u32)];
        let launch = || rig.queue.launch(&mix, [1; 3], &args).unwrap();
        // Enough to have made every batch that a queue can have.
        (0..20_000).for_each(|_| launch());
        rig.queue.finish().unwrap();
        use_up_spare_events();
        let counters = [c"aql_packets", c"ioctls", c"events_created"];
        for _ in 0..50 {
            assert_eq!(growth(&rig, counters, launch), [1, 0, 0]);
        }
        let [packets, ioctls, signals] =
            growth(&rig, counters, || (0..5000).for_each(|_| launch()));
        assert_eq!([packets, ioctls, signals], [5000, 0, 0]);
        assert_eq!(rig.read::<u32>(&sums), [25_050; 64]);
    });
}

#[test]
fn a_million_rows_are_a_handful_of_packets() {
    with(&[], |rig| {
        let (buffer, rows) = (rig.buffer(&vec![0_u8; 8_000_000]), pattern(4_000_000));
        rig.assert_holds(&buffer, &vec![0; 8_000_000]);
        let (spaced, extent) = (Layout { row_pitch: 8, ..Layout::default() }, [4, 1_000_000, 1]);
        let (counters, mut back) =
            ([c"aql_dispatches", c"sdma_linear_copies", c"sdma_rect_copies"], vec![0; rows.len()]);
        let write =
            || rig.queue.write_rect(&buffer, &spaced, &rows, &Layout::default(), extent).unwrap();
        assert!(growth(&rig, counters, write).iter().sum::<u64>() <= 10);
        let read = || {
            rig.queue.read_rect(&buffer, &spaced, &mut back, &Layout::default(), extent).unwrap()
        };
        assert!(growth(&rig, counters, read).iter().sum::<u64>() <= 10);
        assert!(back == rows);
    });
}

#[test]
fn wide_aligned_rects_go_by_dma_and_others_by_kernel() {
    with(&[], |rig| {
        let (buffer, rows) = (rig.buffer(&vec![0_u8; 4 * MIB]), pattern(2 * MIB));
        rig.assert_holds(&buffer, &vec![0; 4 * MIB]);
        for (first_byte, by_dma) in [(4, true), (1, false)] {
            let spaced = Layout { origin: [first_byte, 0, 0], row_pitch: 2048, slice_pitch: 0 };
            let (extent, mut back) = ([1024, 2048, 1], vec![0; rows.len()]);
            let [kernels, rects] = growth(&rig, [c"aql_dispatches", c"sdma_rect_copies"], || {
                rig.queue.write_rect(&buffer, &spaced, &rows, &Layout::default(), extent).unwrap();
                rig.queue
                    .read_rect(&buffer, &spaced, &mut back, &Layout::default(), extent)
                    .unwrap();
            });
            assert_eq!([rects > 0, kernels == 0], [by_dma; 2]);
            assert!(kernels + rects <= 16 && back == rows);
        }
    });
}

#[test]
fn staging_fills_chunks_while_earlier_ones_travel() {
    with(&[("HSA_MODEL_DELAY_US", "30000")], |rig| {
        let (buffer, bytes, mut back) = (rig.zeros(32 * MIB), pattern(32 * MIB), vec![0; 32 * MIB]);
        let check = |transfer: &mut dyn FnMut()| {
            count(c"deepest_backlog");
            let [copies, kernels] =
                growth(&rig, [c"sdma_linear_copies", c"aql_dispatches"], transfer);
            assert!(copies >= 8 && kernels == 0 && count(c"deepest_backlog") >= 3);
        };
        check(&mut || rig.queue.write(&buffer, 0, &bytes).unwrap());
        check(&mut || rig.queue.read(&buffer, 0, &mut back).unwrap());
        assert!(back == bytes);
    });
}

/// The copies and kernels that a write to an idle buffer takes, and the flushes before a kernel reads it.
fn cost_of_a_write(rig: &Rig) -> [u64; 2] {
    let (double, buffer) = (rig.kernel("double"), rig.zeros(MIB));
    let write = || rig.queue.write(&buffer, 0, &vec![1; MIB]).unwrap();
    let moves = growth(rig, [c"sdma_linear_copies", c"aql_dispatches"], write).iter().sum();
    let [flushes] = growth(rig, [c"hdp_flushes"], || rig.run(&double, 1, &[&buffer]));
    assert_eq!(rig.read::<u32>(&buffer)[0], 0x0202_0202);
    [moves, flushes]
}

#[test]
fn a_large_bar_is_written_directly_and_flushed() {
    with(&[("HSA_MODEL_MEMORY", "large-bar")], |rig| assert_eq!(cost_of_a_write(&rig), [0, 1]));
}

#[test]
fn unified_memory_is_written_directly() {
    with(&[("HSA_MODEL_MEMORY", "apu")], |rig| {
        // An older ROCr does not tell that a GPU is integrated, which then has a large BAR.
        assert_eq!(rig.device.info().kind == DeviceKind::IntegratedGpu, is_rocm_6());
        assert_eq!(cost_of_a_write(&rig), [0, (!is_rocm_6()).into()]);
    });
}

#[test]
fn an_urgent_queue_has_the_hardwares_priority() {
    with(&[], |rig| {
        let normal = count(c"newest_queue_priority");
        let _urgent = rig.scheduled_queue(Schedule { priority: 1, ..Schedule::default() });
        assert!(count(c"newest_queue_priority") > normal);
    });
}

#[test]
fn closing_a_device_gives_everything_back() {
    with(&[], |first| {
        let use_and_close = |rig: Rig| {
            let (buffer, pinned, mut bytes) =
                (rig.zeros(8 * MIB), rig.placed(MIB, Placement::Host), pattern(8 * MIB));
            // SAFETY: the bytes outlive their registration.
            unsafe { rig.device.register(bytes.as_mut_ptr(), MIB as u64) }.unwrap();
            rig.queue.write(&buffer, 0, &bytes).unwrap();
            rig.run(&rig.kernel("double"), 1, &[&pinned]);
            rig.assert_holds(&buffer, &bytes);
            gpuproxy::pointer::unregister(bytes.as_ptr()).unwrap();
            drop((buffer, pinned, rig));
            [c"live_bytes", c"live_locks", c"live_queues"].map(count)
        };
        // ROCr keeps its own queues and pools once it has made them.
        let settled = use_and_close(first);
        assert_eq!(use_and_close(Rig::selected("hsa:0")), settled);
    });
}

fn peer_copies_of_a_migration(first: &Rig) -> u64 {
    let (second, bytes) = (Rig::selected("hsa:1"), pattern(9 * MIB + 1));
    let buffer = first.buffer(&bytes);
    growth(&second, [c"peer_copies"], || second.assert_holds(&buffer, &bytes))[0]
}

#[test]
fn a_buffer_goes_straight_from_one_gpu_to_the_other() {
    with(&[], |rig| assert!(peer_copies_of_a_migration(&rig) > 0));
}

#[test]
fn a_buffer_goes_through_the_host_between_gpus_that_are_no_peers() {
    with(&[("HSA_MODEL_PEERS", "0")], |rig| assert_eq!(peer_copies_of_a_migration(&rig), 0));
}
