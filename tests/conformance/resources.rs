//! Memory, threads and processor time, each measured in a process of its own.

use crate::{MIB, after_slow, assert_fails};
use gpuproxy::c::{GP_ERROR_FORKED, gp_queue_finish};
use gpuproxy::{Arg, Constant, ConstantKey, ConstantValue, ErrorKind, KernelDesc};
use gpuproxy_tests::{Rig, in_own_process, is_remote, resident_bytes};
use std::time::Duration;
use std::{fs, thread};

/// How much memory grows over `count` rounds, once as many as a tenth of that have warmed everything up.
pub fn memory_growth(count: usize, mut round: impl FnMut()) -> u64 {
    (0..count / 10).for_each(|_| round());
    let before = resident_bytes();
    (0..count).for_each(|_| round());
    let growth = resident_bytes().saturating_sub(before);
    println!("memory grew by {growth} bytes");
    growth
}

#[test]
fn memory_is_bounded_when_slow_kernels_are_never_waited_for() {
    in_own_process(|| {
        let rig = Rig::unshared();
        let (slow, state) = (rig.kernel("slow"), rig.zeros(256));
        let launch = || {
            rig.queue.launch(&slow, [1; 3], &[Arg::buffer(0, &state), Arg::push(&300_u32)]).unwrap()
        };
        assert!(memory_growth(100_000, launch) < 16 * MIB as u64);
        assert_eq!(rig.read::<u32>(&state), [after_slow(0, 110_000 * 300); 64]);

        let with_its_own_buffer =
            || rig.queue.fill(&rig.zeros(16 * MIB), 0, 16 * MIB as u64, &[1]).unwrap();
        assert!(memory_growth(150, with_its_own_buffer) < 1024 * MIB as u64);
    });
}

#[test]
fn making_and_dropping_a_kernel_keeps_memory_flat() {
    in_own_process(|| {
        let module = Rig::unshared().module("double").unwrap();
        assert!(
            memory_growth(100_000, || drop(
                module.create_kernel(None, &Default::default()).unwrap()
            )) < 16 * MIB as u64
        );
        // More than the engine remembers, so that the driver makes and frees each.
        let (module, mut gains) = (Rig::unshared().module("constants").unwrap(), (0..17).cycle());
        let another = || {
            let value = ConstantValue::Int(gains.next().unwrap());
            let constants = &[Constant { key: ConstantKey::Id(1), value }];
            module.create_kernel(None, &KernelDesc { constants, workgroup_size: None }).unwrap();
        };
        // A compiler's scattered allocations add up to 3 MiB. Leaking each kernel adds 12 MiB or more.
        assert!(memory_growth(300, another) < 6 * MIB as u64);
    });
}

/// For each of the library's threads, how often it has been scheduled.
pub fn our_threads() -> Vec<String> {
    let statuses = fs::read_dir("/proc/self/task")
        .unwrap()
        .filter_map(|task| fs::read_to_string(task.ok()?.path().join("status")).ok());
    let ours = statuses.filter(|status| status.starts_with("Name:\tgp-"));
    ours.map(|status| {
        status
            .lines()
            .filter(|line| line.contains("ctxt_switches") || line.starts_with("State"))
            .collect()
    })
    .collect()
}

pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let held = (0..100).any(|_| {
        thread::sleep(Duration::from_millis(200));
        holds()
    });
    assert!(held, "{what}: {:?}", our_threads());
}

#[test]
fn an_idle_device_runs_no_thread_and_a_closed_one_leaves_none() {
    in_own_process(|| {
        let rig = Rig::unshared();
        let queues: Vec<_> = (0..1000).map(|_| rig.new_queue()).collect();
        let buffer = rig.buffer(&vec![1_u8; 20 * MIB]);
        queues.iter().for_each(|queue| queue.fill(&buffer, 0, 4096, &[2]).unwrap());
        assert!((1..32).contains(&our_threads().len()));

        let mut before = Vec::new();
        eventually("threads still run", || {
            let now = our_threads();
            now.iter().all(|thread| thread.contains("sleeping"))
                && std::mem::replace(&mut before, now) == before
        });
        drop((rig, queues, buffer));
        eventually("threads remain", || our_threads().is_empty());
    });
}

#[test]
fn a_forked_child_gets_an_error_and_the_parent_goes_on() {
    in_own_process(|| {
        let rig = Rig::unshared();
        let buffer = rig.buffer(&[1_u8]);
        // SAFETY: the child only calls the library, and leaves by `_exit`.
        let child = unsafe { libc::fork() };
        if child == 0 {
            let checks = std::panic::catch_unwind(std::panic::AssertUnwindSafe(move || {
                assert_fails(rig.queue.read(&buffer, 0, &mut [0]), ErrorKind::Forked, &["fork"]);
                assert_fails(rig.queue.fill(&buffer, 0, 1, &[2]), ErrorKind::Forked, &[]);
                assert_fails(gpuproxy::open(None), ErrorKind::Forked, &[]);
                assert_eq!(gp_queue_finish(std::ptr::null_mut()), GP_ERROR_FORKED);
                drop((rig, buffer));
            }));
            // SAFETY: nothing is left to do.
            unsafe { libc::_exit(checks.is_err().into()) };
        }
        let mut status = -1;
        // SAFETY: the child is ours.
        unsafe { libc::waitpid(child, &mut status, 0) };
        assert_eq!(status, 0);
        rig.queue.fill(&buffer, 0, 1, &[3]).unwrap();
        rig.assert_holds(&buffer, &[3]);
    });
}

#[test]
fn opening_more_devices_than_the_driver_takes_is_an_error() {
    let _alone = crate::scheduling::alone();
    let adapter = gpuproxy::backends().select(None).unwrap();
    let is_limited =
        adapter.backend() == "vulkan" && adapter.info.has_nvidias_own_driver() && !is_remote();
    in_own_process(|| {
        let mut devices =
            Vec::from_iter((0..if is_limited { 32 } else { 4 }).map(|_| adapter.open().unwrap()));
        match adapter.open() {
            refusal if is_limited => assert_fails(refusal, ErrorKind::Limit, &["32 devices"]),
            other => drop(other.unwrap()),
        }
        devices.pop();
        adapter.open().unwrap();
    });
}
