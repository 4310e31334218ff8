//! What the engine asks of a backend, counted, and what it does when the backend fails.

use crate::{KIB, MIB, assert_fails};
use gpuproxy::{Arg, ErrorKind, Event, Placement};
use gpuproxy_tests::{Disguise, Rig};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// How much `counter` grows while `work` runs to its end.
fn growth(rig: &Rig, counter: &AtomicU64, work: impl FnOnce()) -> u64 {
    rig.queue.finish().unwrap();
    let before = counter.load(SeqCst);
    work();
    rig.queue.finish().unwrap();
    counter.load(SeqCst) - before
}

#[test]
fn independent_launches_get_no_barrier() {
    let rig = Rig::disguised(Disguise::LargeBar);
    let (mix, ones, data) =
        (rig.kernel("mix"), rig.buffer(&[1_u32; 64]), rig.buffer(&[[0_u32; 64]; 400]));
    let launch = |part: u64| {
        rig.queue
            .launch(
                &mix,
                [1; 3],
                &[Arg::buffer(0, &ones), Arg::range(1, &data, part * 256, 256), Arg::push(&1_u32)],
            )
            .unwrap();
    };
    assert_eq!(growth(&rig, &rig.probe.barriers, || (0..400).for_each(launch)), 0);
    assert!(growth(&rig, &rig.probe.barriers, || (0..400).for_each(|_| launch(0))) > 0);
    assert_eq!(rig.read::<[u32; 64]>(&data)[..2], [[401; 64], [1; 64]]);
}

#[test]
fn small_writes_share_kernels() {
    let rig = Rig::disguised(Disguise::NoBar);
    let buffer = rig.buffer(&vec![0_u8; MIB]);
    let writes = || {
        (0..20_000).for_each(|index| {
            rig.queue.write(&buffer, index * 7919 % 20_000 * 50, &[1; 50]).unwrap()
        })
    };
    assert!((1..10_000).contains(&growth(&rig, &rig.probe.dispatches, writes)));
    rig.assert_holds(&buffer, &[vec![1; 1_000_000], vec![0; MIB - 1_000_000]].concat());
}

#[test]
fn memory_that_is_overwritten_first_is_never_cleared() {
    let rig = Rig::disguised(Disguise::NoBar);
    let (buffer, bytes) = (rig.zeros(MIB), vec![3; MIB]);
    let write_and_read = || {
        rig.queue.write(&buffer, 0, &bytes).unwrap();
        rig.assert_holds(&buffer, &bytes);
    };
    assert_eq!(growth(&rig, &rig.probe.dispatches, write_and_read), 0);
}

#[test]
fn small_buffers_share_allocations_which_are_given_back() {
    let rig = Rig::disguised(Disguise::LargeBar);
    let many = || drop((0..10_000).map(|_| rig.zeros(4 * KIB)).collect::<Vec<_>>());
    assert!(growth(&rig, &rig.probe.allocations, many) <= 6);
    assert_eq!(
        growth(&rig, &rig.probe.allocations, || (0..1000).for_each(|_| drop(rig.zeros(MIB)))),
        0
    );
    assert!(rig.probe.device_bytes.load(SeqCst) <= 32 * MIB as u64);

    let probe = rig.probe.clone();
    drop(rig);
    assert_eq!(probe.device_bytes.load(SeqCst), 0);
}

#[test]
fn staging_is_lazy_and_bounded_and_uses_the_dma_queues() {
    let rig = Rig::disguised(Disguise::NoBar);
    let (buffer, bytes) = (rig.zeros(40 * MIB), vec![1; 40 * MIB]);
    assert_eq!(rig.probe.host_bytes.load(SeqCst), 0);
    let transfers = || {
        let queue = rig.new_queue();
        for size in [100, MIB, 40 * MIB] {
            queue
                .write(&buffer, 0, &bytes[..size])
                .and_then(|()| queue.read(&buffer, 0, &mut vec![0; size]))
                .unwrap();
        }
    };
    std::thread::scope(|scope| (0..12).for_each(|_| drop(scope.spawn(transfers))));
    assert!((1..=128 * MIB as u64).contains(&rig.probe.host_bytes.load(SeqCst)));
    assert!(rig.probe.dma_copies.load(SeqCst) > 0);
}

#[test]
fn pinned_memory_is_not_staged() {
    let rig = Rig::disguised(Disguise::NoBar);
    let (pinned, buffer) = (rig.placed(12 * MIB, Placement::Host), rig.zeros(12 * MIB));
    // SAFETY: the buffer is that large, and outlives the slice.
    let memory = unsafe {
        std::slice::from_raw_parts_mut(pinned.host_address().unwrap().as_ptr(), 12 * MIB)
    };
    memory.fill(5);
    let there_and_back = || {
        rig.queue.write(&buffer, 0, memory).unwrap();
        memory.fill(0);
        rig.queue.read(&buffer, 0, memory).unwrap();
    };
    assert_eq!(growth(&rig, &rig.probe.host_bytes, there_and_back), 0);
    assert!(memory.iter().all(|&byte| byte == 5));
}

#[test]
fn running_out_of_memory_costs_only_the_call() {
    let rig = Rig::disguised(Disguise::NoBar);
    rig.probe.device_budget.store(30 * MIB as u64, SeqCst);
    // Each fits only once the one before, released with work pending, has gone.
    (0..4).for_each(|_| rig.queue.fill(&rig.zeros(20 * MIB), 0, 20 * MIB as u64, &[1]).unwrap());
    let buffer = rig.zeros(20 * MIB);
    assert_fails(
        rig.device.create_buffer(20 * MIB as u64, &Default::default()),
        ErrorKind::OutOfMemory,
        &["20971520"],
    );

    rig.probe.copy_only_host_memory.store(true, SeqCst);
    let (on_host, double) = (rig.placed(31 * MIB, Placement::Host), rig.kernel("double"));
    rig.probe.copy_only_host_memory.store(false, SeqCst);
    assert_fails(
        rig.queue.launch(&double, [1; 3], &[Arg::range(0, &on_host, 0, 256)]),
        ErrorKind::OutOfMemory,
        &[],
    );

    rig.probe.refuse_host_memory.store(true, SeqCst);
    assert_fails(
        rig.queue.write(&buffer, 0, &vec![2; 20 * MIB]),
        ErrorKind::OutOfMemory,
        &["staging"],
    );
    assert_fails(rig.queue.write(&buffer, 0, &[2; 100]), ErrorKind::OutOfMemory, &[]);
    rig.probe.refuse_host_memory.store(false, SeqCst);
    rig.assert_holds(&buffer, &vec![0; 20 * MIB]);
}

#[test]
fn a_lost_device_fails_every_call_and_wait_and_can_be_opened_again() {
    let rig = Rig::disguised(Disguise::LargeBar);
    let (slow, state, gate, held, bystander) =
        (rig.kernel("slow"), rig.zeros(256), Event::on_host(), rig.new_queue(), Rig::open());
    let launch =
        || rig.queue.launch(&slow, [1; 3], &[Arg::buffer(0, &state), Arg::push(&20_000_u32)]);
    (0..50).for_each(|_| launch().unwrap());
    held.wait(&gate).and_then(|()| held.fill(&state, 0, 4, &[1])).unwrap();
    let behind_gate = held.record().unwrap();
    bystander.queue.wait(&behind_gate).unwrap();

    rig.probe.lose_device.store(true, SeqCst);
    let lost = |result: gpuproxy::Result<()>| {
        assert_fails(result, ErrorKind::DeviceLost, &["injected", "open it again"])
    };
    lost(launch().and_then(|()| rig.queue.finish()));
    gate.signal(Ok(())).unwrap();
    [behind_gate.wait(None), bystander.queue.finish(), held.finish(), launch(), rig.queue.finish()]
        .into_iter()
        .for_each(lost);
    [
        rig.queue.write(&state, 0, &[1]),
        rig.queue.read(&state, 0, &mut [0]),
        rig.queue.record().map(drop),
    ]
    .into_iter()
    .for_each(lost);
    [rig.device.create_buffer(1, &Default::default()).map(drop), rig.try_kernel("mix").map(drop)]
        .into_iter()
        .for_each(lost);

    let (adapter, probe) = (rig.device.adapter().clone(), rig.probe.clone());
    drop((rig, slow, state, held, behind_gate));
    probe.lose_device.store(false, SeqCst);
    let reopened = adapter.open().unwrap();
    let (buffer, mut byte) =
        (reopened.create_buffer(MIB as u64, &Default::default()).unwrap(), [1]);
    reopened.create_queue(&Default::default()).unwrap().read(&buffer, 0, &mut byte).unwrap();
    assert_eq!(byte, [0]);
}
