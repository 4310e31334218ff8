//! Host functions, values in memory, and launches whose grid is in a buffer.

use crate::events::{BRIEFLY, failure, infallible};
use crate::{after_slow, assert_fails};
use gpuproxy::Comparison::{And, AtLeast, Equal, Nor};
use gpuproxy::ErrorKind::{
    Abandoned, Internal, InvalidValue, MissingArgument, OutOfRange, Signalled, Timeout,
};
use gpuproxy::{Arg, Comparison, Condition, Event, Placement};
use gpuproxy_tests::{Disguise, Rig, each_rig, shared_rig};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

const PLACEMENTS: [Placement; 3] = [Placement::Device, Placement::Host, Placement::Shared];

fn condition(comparison: Comparison, value: u64) -> Condition {
    Condition { comparison, value, mask: u64::MAX }
}

#[test]
fn a_host_function_runs_between_the_commands_around_it() {
    each_rig(|rig| {
        let (slow, state, word) = (rig.kernel("slow"), rig.zeros(256), Arc::new(AtomicU32::new(0)));
        for _ in 0..20 {
            let changed = word.clone();
            rig.queue
                .launch(&slow, [1; 3], &[Arg::buffer(0, &state), Arg::push(&500_u32)])
                .unwrap();
            // SAFETY: the word outlives the read below, and the queue orders its uses.
            unsafe {
                rig.queue.read_async(&state, 0, word.as_ptr().cast(), 4).unwrap();
                rig.queue.host_function(infallible(move || changed.fetch_add(1, SeqCst))).unwrap();
                rig.queue.write_async(&state, 0, word.as_ptr().cast(), 4).unwrap();
            }
        }
        assert_eq!(
            rig.read::<u32>(&state)[0],
            (0..20).fold(0, |value, _| after_slow(value, 500).wrapping_add(1))
        );
    });
}

#[test]
fn host_functions_may_wait_for_each_other_and_their_failures_are_their_queues() {
    let rig = Rig::open();
    let (queues, all_here) = ([(); 12].map(|()| rig.new_queue()), Arc::new(Barrier::new(12)));
    for (queue, all_here) in queues.iter().zip(std::iter::repeat(all_here)) {
        queue.host_function(infallible(move || all_here.wait())).unwrap();
    }
    queues.iter().for_each(|queue| queue.finish().unwrap());

    let (calls, own_queue) = (Arc::new(AtomicU32::new(0)), rig.new_queue());
    let count = |calls: Arc<AtomicU32>| infallible(move || calls.fetch_add(1, SeqCst));
    rig.queue.suspend().unwrap();
    rig.queue
        .host_function(count(calls.clone()))
        .and_then(|()| rig.queue.host_function(failure))
        .unwrap();
    rig.queue.host_function(count(calls.clone())).unwrap();
    let (done, kept) = (rig.queue.record().unwrap(), own_queue.clone());
    own_queue.wait(&done).and_then(|()| own_queue.host_function(move || kept.resume())).unwrap();
    let unrun = own_queue.record().unwrap();
    drop(own_queue);
    assert_fails(done.wait(BRIEFLY), Timeout, &[]);
    assert_eq!(calls.load(SeqCst), 0);
    rig.queue.resume().unwrap();
    assert_fails(rig.queue.finish(), Signalled(7), &["on purpose"]);
    assert_fails(unrun.wait(None), Signalled(7), &[]);
    assert_eq!(calls.load(SeqCst), 1);
    assert_fails(
        rig.queue.host_function(|| panic!("on purpose")).and_then(|()| rig.queue.finish()),
        Internal,
        &["panicked"],
    );
}

#[test]
fn a_queue_is_held_until_a_word_meets_its_condition_and_the_device_goes_on() {
    const HIGH: u64 = 1 << 40;
    // The bits, the condition, a value that does not meet it, and one that does.
    let cases = [
        (32, condition(Equal, 5), 6, 5),
        (64, condition(Equal, HIGH + 5), 5, HIGH + 5),
        (32, Condition { mask: 0xf0, ..condition(Equal, 0x30) }, 0x4f, 0x3f),
        (32, condition(AtLeast, 1 << 31), 100, u32::MAX.into()),
        (64, Condition { mask: !HIGH, ..condition(AtLeast, 9) }, HIGH + 8, 9),
        (64, condition(And, HIGH + 1), 6, HIGH),
        (32, condition(Nor, 0xffff_fffe), 1, 0xffff_fffe),
        (64, Condition { mask: 6, ..condition(Nor, 2) }, 4, 1),
    ];
    let (rig, other) = (Rig::open(), shared_rig(Disguise::NoBar));
    for (placement, waiter) in PLACEMENTS.into_iter().flat_map(|it| [(it, &rig), (it, &other)]) {
        let (words, writer) = (rig.placed(24, placement), rig.new_queue());
        for (bits, condition, unmet, met) in cases {
            writer
                .fill(&words, 0, 24, &[0xff])
                .and_then(|()| writer.write_value(&words, 8, bits, unmet))
                .unwrap();
            waiter
                .queue
                .wait(&writer.record().unwrap())
                .and_then(|()| waiter.queue.wait_value(&words, 8, bits, condition))
                .unwrap();
            let passed = waiter.queue.record().unwrap();
            assert_fails(passed.wait(Some(BRIEFLY.unwrap() / 4)), Timeout, &[]);
            writer.write_value(&words, 8, bits, met).unwrap();
            passed.wait(None).and_then(|()| writer.finish()).unwrap();
            assert_eq!(
                rig.read::<u64>(&words),
                [u64::MAX, if bits == 32 { met | u64::MAX << 32 } else { met }, u64::MAX]
            );
        }
    }
}

#[test]
fn a_value_comes_after_all_earlier_commands() {
    each_rig(|rig| {
        let (slow, state, waiter) = (rig.kernel("slow"), rig.zeros(256), rig.new_queue());
        for (round, placement) in (1..).zip(PLACEMENTS) {
            let (flag, found) = (rig.placed(4, placement), AtomicU32::new(0));
            waiter.wait_value(&flag, 0, 32, condition(Equal, 1)).unwrap();
            rig.queue
                .launch(&slow, [1; 3], &[Arg::buffer(0, &state), Arg::push(&50_000_u32)])
                .unwrap();
            // SAFETY: the word outlives the queue's finish.
            unsafe { rig.queue.read_async(&state, 0, found.as_ptr().cast(), 4) }.unwrap();
            rig.queue.write_value(&flag, 0, 32, 1).and_then(|()| waiter.finish()).unwrap();
            let seen = found.load(SeqCst);
            rig.queue.finish().unwrap();
            assert_eq!(seen, after_slow(0, round * 50_000));
        }
    });
}

#[test]
fn the_host_or_a_kernel_can_meet_a_condition_and_a_release_abandons_it() {
    let rig = Rig::open();
    let (on_host, on_device, writer) =
        (rig.placed(4, Placement::Host), rig.buffer(&[4_u32; 4]), rig.new_queue());
    rig.queue.wait_value(&on_host, 0, 32, condition(Equal, 3)).unwrap();
    rig.queue.wait_value(&on_device, 0, 32, condition(Equal, 8)).unwrap();
    // SAFETY: the buffer has that word, which the library reads as an atomic.
    unsafe { AtomicU32::from_ptr(on_host.host_address().unwrap().as_ptr().cast()) }
        .store(3, SeqCst);
    writer
        .launch(&rig.kernel("double"), [1; 3], &[Arg::buffer(0, &on_device)])
        .and_then(|()| rig.queue.finish())
        .unwrap();
    for buffer in [on_host, on_device] {
        [&rig.queue, &rig.queue, &writer]
            .iter()
            .for_each(|queue| queue.wait_value(&buffer, 0, 32, condition(Equal, 99)).unwrap());
        drop(buffer);
        [&rig.queue, &writer]
            .iter()
            .for_each(|queue| assert_fails(queue.finish(), Abandoned, &["released"]));
    }
    let (flag, slow) = (rig.placed(256, Placement::Host), rig.kernel("slow"));
    rig.queue
        .wait_value(&flag, 0, 32, condition(Equal, after_slow(0, 20 * 60_000).into()))
        .unwrap();
    (0..20).for_each(|_| {
        writer.launch(&slow, [1; 3], &[Arg::buffer(0, &flag), Arg::push(&60_000_u32)]).unwrap()
    });
    drop(flag);
    rig.queue.finish().unwrap();
}

#[test]
fn bad_words_and_grids_are_refused() {
    let rig = Rig::open();
    let (words, queue) = (rig.zeros(16), &rig.queue);
    assert_fails(queue.write_value(&words, 0, 16, 1), InvalidValue, &["16"]);
    assert_fails(queue.write_value(&words, 4, 64, 1), InvalidValue, &["multiple"]);
    assert_fails(queue.write_value(&words, 16, 32, 1), OutOfRange, &["past the end"]);
    assert_fails(queue.write_value(&words, 0, 32, 1 << 32), OutOfRange, &["32 bits"]);
    assert_fails(
        queue.wait_value(&words, 0, 32, condition(Equal, 1 << 32)),
        OutOfRange,
        &["32 bits"],
    );
    assert_fails(queue.wait_value(&words, 0, 32, condition(And, 0)), InvalidValue, &["no word"]);
    assert_fails(
        queue.launch_indirect(&rig.kernel("double"), &words, 8, &[Arg::buffer(0, &words)]),
        OutOfRange,
        &["grid"],
    );
    assert_fails(
        queue.launch_indirect(&rig.kernel("double"), &words, 0, &[]),
        MissingArgument,
        &[],
    );
    rig.assert_holds(&words, &[0; 16]);
}

#[test]
fn a_launch_takes_the_grid_that_an_earlier_kernel_wrote() {
    each_rig(|rig| {
        let (double, tally, gate) = (rig.kernel("double"), rig.kernel("tally"), Event::on_host());
        let (grid, counts, marks) = (rig.buffer(&[9_u32, 1, 2, 1]), rig.zeros(12), rig.zeros(4096));
        rig.queue.wait(&gate).unwrap();
        let args = [Arg::buffer(0, &counts), Arg::buffer(1, &marks), Arg::push(&1_u32)];
        for _ in 0..2 {
            rig.run(&double, 1, &[&grid]);
            rig.queue.launch_indirect(&tally, &grid, 4, &args).unwrap();
        }
        rig.queue
            .write(&grid, 8, &[0; 4])
            .and_then(|()| rig.queue.launch_indirect(&tally, &grid, 4, &args))
            .unwrap();
        gate.signal(Ok(())).unwrap();
        assert_eq!(rig.read::<u32>(&counts)[0], 2 * 4 * 2 + 4 * 8 * 4);
    });
}
