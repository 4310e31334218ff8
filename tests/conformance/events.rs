//! Waiting for several events, callbacks, task groups and times.

use crate::{MIB, after_slow, assert_fails};
use gpuproxy::ErrorKind::{Abandoned, InvalidValue, Signalled, Timeout};
use gpuproxy::{Arg, Error, Event, Group, Placement, Queue, QueueDesc, Stage, Times, clock};
use gpuproxy_tests::{Disguise, Rig, each_rig, shared_rig};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Barrier, mpsc};
use std::thread;
use std::time::Duration;

pub const BRIEFLY: Option<Duration> = Some(Duration::from_millis(20));

pub fn failure() -> gpuproxy::Result<()> {
    Err(Error::new(Signalled(7), "on purpose"))
}

/// As a host function.
pub fn infallible<T>(work: impl Fn() -> T) -> impl Fn() -> gpuproxy::Result<()> {
    move || {
        work();
        Ok(())
    }
}

/// An event of a queue that is held until the other one is signalled.
fn gated(queue: &Queue) -> (Event, Event) {
    let gate = Event::on_host();
    queue.wait(&gate).unwrap();
    (queue.record().unwrap(), gate)
}

#[test]
fn a_wait_for_any_gives_the_first_and_one_for_all_outlasts_a_failure() {
    let (rig, other) = (Rig::open(), shared_rig(Disguise::NoBar));
    let ((first, first_gate), (second, second_gate)) = (gated(&rig.queue), gated(&other.queue));
    let (events, both) = ([first.clone(), second.clone()], Event::all(&[first, second]));
    assert_fails(Event::wait_any(&events, BRIEFLY), Timeout, &["20ms"]);
    assert_fails(Event::wait_any(&[], None), InvalidValue, &["no event"]);
    thread::scope(|scope| {
        let waiter = scope.spawn(|| Event::wait_any(&events, None).unwrap());
        thread::sleep(Duration::from_millis(20));
        second_gate.signal(failure()).unwrap();
        let (index, outcome) = waiter.join().unwrap();
        assert_eq!(index, 1);
        assert_fails(outcome, Signalled(7), &["on purpose"]);
    });
    assert_fails(Event::wait_all(&events, BRIEFLY), Timeout, &[]);
    assert_fails(both.wait(BRIEFLY), Timeout, &[]);
    assert!(matches!(
        events.each_ref().map(|it| it.stage().unwrap()),
        [Stage::Queued, Stage::Complete(Err(_))]
    ));
    first_gate.signal(Ok(())).unwrap();
    assert_fails(Event::wait_all(&events, None), Signalled(7), &[]);
    assert_fails(both.wait(None), Signalled(7), &[]);
    Event::wait_all(&[], None).and_then(|()| Event::all(&[]).wait(None)).unwrap();
}

#[test]
fn a_wait_for_any_is_woken_by_the_device() {
    let rig = Rig::open();
    let (slow, state, never) = (rig.kernel("slow"), rig.zeros(256), Event::on_host());
    (0..30).for_each(|_| {
        rig.queue.launch(&slow, [1; 3], &[Arg::buffer(0, &state), Arg::push(&20_000_u32)]).unwrap()
    });
    assert!(matches!(
        Event::wait_any(&[never.clone(), rig.queue.record().unwrap()], None),
        Ok((1, Ok(())))
    ));
}

#[test]
fn callbacks_come_once_and_may_block_and_use_the_library() {
    const CALLBACKS: usize = 12;
    let (rig, (sender, seen)) = (Rig::open(), mpsc::channel());
    let (buffer, gate, all_here) =
        (rig.zeros(MIB), Event::on_host(), Arc::new(Barrier::new(CALLBACKS)));
    rig.queue.wait(&gate).and_then(|()| rig.queue.fill(&buffer, 0, MIB as u64, &[5])).unwrap();
    for _ in 0..CALLBACKS {
        let (queue, buffer, sender, all_here) =
            (rig.queue.clone(), buffer.clone(), sender.clone(), all_here.clone());
        let callback = move |outcome: gpuproxy::Result<()>| {
            all_here.wait();
            let mut byte = [0];
            sender
                .send(
                    outcome
                        .and_then(|()| queue.read(&buffer, 9, &mut byte))
                        .map(|()| byte[0])
                        .map_err(|it| it.kind()),
                )
                .unwrap();
        };
        rig.queue.record().unwrap().on_complete(callback).unwrap();
    }
    Event::on_host()
        .on_complete(move |outcome| {
            sender.send(outcome.map(|()| 0).map_err(|it| it.kind())).unwrap()
        })
        .unwrap();
    assert_eq!(seen.recv().unwrap(), Err(Abandoned));
    gate.signal(Ok(())).unwrap();
    assert_eq!(seen.iter().collect::<Vec<_>>(), [Ok(5); CALLBACKS]);
}

#[test]
fn an_ordered_group_runs_its_tasks_in_turn_on_any_devices() {
    let rigs = [Rig::open(), Rig::open(), shared_rig(Disguise::NoBar)];
    let (slows, state, group) =
        (rigs.each_ref().map(|rig| rig.kernel("slow")), rigs[0].zeros(256), Group::new(true));
    let gate = Event::on_host();
    group.add(&gate).unwrap();
    for (rig, slow) in rigs.iter().zip(&slows).cycle().take(60) {
        group.begin(&rig.queue).unwrap();
        rig.queue.launch(slow, [1; 3], &[Arg::buffer(0, &state), Arg::push(&100_u32)]).unwrap();
        group.end(&rig.queue).unwrap();
    }
    let (all, follower) = (group.record().unwrap(), Rig::open());
    follower.queue.wait(&all).unwrap();
    assert_fails(all.wait(BRIEFLY), Timeout, &[]);
    gate.signal(Ok(())).unwrap();
    assert_eq!(follower.read::<u32>(&state), [after_slow(0, 6000); 64]);
    group.finish().unwrap();
}

#[test]
fn an_unordered_groups_tasks_pass_each_other_and_its_failure_is_reported_once() {
    let (rig, group) = (Rig::open(), Group::new(false));
    let (held, bytes, gate) = (rig.new_queue(), rig.zeros(2), Event::on_host());
    for (at, queue) in [(0, &held), (1, &rig.queue)] {
        group.begin(queue).unwrap();
        assert_fails(group.begin(queue), InvalidValue, &["not been ended"]);
        (at == 0).then(|| queue.wait(&gate).unwrap());
        queue.write(&bytes, at, &[1]).and_then(|()| group.end(queue)).unwrap();
    }
    assert_fails(group.end(&held), InvalidValue, &["not begun"]);
    rig.assert_holds(&bytes, &[0, 1]);
    gate.signal(failure()).unwrap();
    (0..100).for_each(|_| group.add(&rig.queue.record().unwrap()).unwrap());
    assert_fails(group.record().unwrap().wait(None), Signalled(7), &[]);
    assert_fails(group.finish(), Signalled(7), &[]);
    group.finish().unwrap();

    group.begin(&rig.queue).unwrap();
    let unended = group.record().unwrap();
    drop(group);
    assert_fails(unended.wait(None), Abandoned, &[]);
}

#[test]
fn every_kind_of_command_has_times_on_the_hosts_clock() {
    const PAUSE: Duration = Duration::from_millis(30);
    each_rig(|rig| {
        let queue =
            rig.device.create_queue(&QueueDesc { timed: true, ..QueueDesc::default() }).unwrap();
        let (slow, state, large, pinned) = (
            rig.kernel("slow"),
            rig.zeros(256),
            rig.zeros(12 * MIB),
            rig.placed(12 * MIB, Placement::Host),
        );
        let times_of = |command: &dyn Fn() -> gpuproxy::Result<()>| {
            let before = clock::now();
            let event = command().and_then(|()| queue.record()).unwrap();
            event.wait(None).unwrap();
            let times @ Times { queued, submitted, start, end } = event.times().unwrap();
            assert!([before, queued, submitted, start, end, clock::now()].is_sorted(), "{times:?}");
            times
        };
        let launch = |rounds: u32| {
            queue.launch(&slow, [1; 3], &[Arg::buffer(0, &state), Arg::push(&rounds)])
        };
        let length = |times: Times| times.end - times.start;
        let shortest = (0..10).map(|_| length(times_of(&|| launch(1)))).min().unwrap();
        assert!(length(times_of(&|| (0..10).try_for_each(|_| launch(60_000)))) > 5 * shortest);
        assert!(length(times_of(&|| queue.write(&large, 0, &vec![1; 12 * MIB]))) > 10_000);
        assert!(length(times_of(&|| queue.read(&large, 0, &mut vec![0; 12 * MIB]))) > 10_000);
        assert!(length(times_of(&|| queue.copy(&pinned, 0, &large, 0, 12 * MIB as u64))) > 10_000);
        times_of(&|| queue.write(&state, 0, &[1]));
        times_of(&|| queue.read(&state, 0, &mut [0]));
        let nap = || queue.host_function(infallible(|| thread::sleep(PAUSE)));
        assert!(length(times_of(&nap)) > PAUSE.as_nanos() as u64 / 2);
        let held = times_of(&|| {
            queue
                .suspend()
                .and_then(|()| launch(1))
                .map(|()| thread::sleep(PAUSE))
                .and_then(|()| queue.resume())
        });
        assert!(held.submitted - held.queued >= PAUSE.as_nanos() as u64);

        rig.queue.write(&state, 0, &[1]).and_then(|()| rig.queue.finish()).unwrap();
        assert!([&queue, &rig.queue].iter().all(|queue| queue.record().unwrap().times().is_none()));
    });
}

#[test]
fn a_group_stays_unfinished_for_every_waiter_however_often_it_is_recorded() {
    let (group, gate) = (Group::new(false), Event::on_host());
    let records: Vec<_> =
        (0..200_000).map(|_| group.add(&gate).and_then(|()| group.record()).unwrap()).collect();
    thread::scope(|scope| {
        let finishers = [(); 2].map(|()| scope.spawn(|| group.finish()));
        thread::sleep(Duration::from_millis(20));
        assert_fails(group.record().unwrap().wait(BRIEFLY), Timeout, &[]);
        assert!(!finishers.iter().any(|finisher| finisher.is_finished()));
        gate.signal(Ok(())).unwrap();
    });
    Event::wait_all(&records, None).unwrap();
}

#[test]
fn queues_that_are_kept_full_do_not_keep_another_from_its_turn() {
    let (rig, is_done) = (Rig::unshared(), AtomicBool::new(false));
    let flood = || {
        let (queue, buffer) = (rig.new_queue(), rig.zeros(2048));
        while !is_done.load(SeqCst) {
            queue.host_function(|| Ok(())).unwrap();
            (0..5000).for_each(|_| queue.fill(&buffer, 0, 2048, &[1]).unwrap());
        }
    };
    thread::scope(|scope| {
        (0..7).for_each(|_| drop(scope.spawn(flood)));
        thread::sleep(Duration::from_millis(100));
        let (passed, gate) = gated(&rig.queue);
        let outcome = gate.signal(Ok(())).and_then(|()| passed.wait(Some(Duration::from_secs(40))));
        is_done.store(true, SeqCst);
        outcome.unwrap();
    });
}
