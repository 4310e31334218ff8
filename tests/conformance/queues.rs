use crate::{MIB, after_slow, assert_fails};
use gpuproxy::{Arg, Buffer, Error, ErrorKind, Event, Kernel, Placement, Queue, Schedule};
use gpuproxy_tests::{Disguise, Rig, each_rig};
use std::thread;
use std::time::{Duration, Instant};

const ROUNDS: u32 = 20_000;
const BRIEFLY: Option<Duration> = Some(Duration::from_millis(20));

fn launch_slow(queue: &Queue, slow: &Kernel, state: &Buffer) {
    queue.launch(slow, [1; 3], &[Arg::buffer(0, state), Arg::push(&ROUNDS)]).unwrap();
}

#[test]
fn commands_start_without_a_flush_or_a_poll() {
    each_rig(|rig| {
        let (slow, state, flag) =
            (rig.kernel("slow"), rig.zeros(256), rig.placed(256, Placement::Host));
        let seen = flag.host_address().unwrap().cast::<u32>();
        (0..20).for_each(|_| launch_slow(&rig.queue, &slow, &state));
        rig.queue.copy(&flag, 0, &state, 0, 4).unwrap();
        let (expected, start) = (after_slow(0, 20 * ROUNDS), Instant::now());
        // SAFETY: the word is in the buffer; reading it early is what the test is for.
        while unsafe { seen.read_volatile() } != expected {
            assert!(start.elapsed() < Duration::from_secs(60), "the work never ran");
            thread::sleep(Duration::from_millis(1));
        }
    });
}

#[test]
fn a_host_event_holds_a_queue_until_it_is_signalled() {
    each_rig(|rig| {
        let (gate, buffer) = (Event::on_host(), rig.zeros(MIB));
        rig.queue.wait(&gate).unwrap();
        let mut bytes = vec![7; MIB];
        rig.queue.write(&buffer, 0, &bytes).unwrap();
        bytes.fill(0);
        let done = rig.queue.record().unwrap();
        assert_fails(done.wait(BRIEFLY), ErrorKind::Timeout, &["20ms"]);
        rig.new_queue().read(&buffer, 0, &mut bytes[..4]).unwrap();
        assert_eq!(bytes[..4], [0; 4]);

        gate.signal(Ok(())).unwrap();
        done.wait(None).unwrap();
        rig.assert_holds(&buffer, &vec![7; MIB]);
        assert_fails(gate.signal(Ok(())), ErrorKind::InvalidValue, &["already"]);
        assert_fails(done.signal(Ok(())), ErrorKind::InvalidValue, &["queue"]);
    });
}

#[test]
fn a_failure_reaches_all_that_depends_on_it_and_none_of_that_runs() {
    let rig = Rig::open();
    let (gate, buffer, downstream, late) =
        (Event::on_host(), rig.zeros(4), rig.new_queue(), rig.new_queue());
    rig.queue.write(&buffer, 0, &[1]).unwrap();
    rig.queue.wait(&gate).unwrap();
    rig.queue.write(&buffer, 1, &[2]).unwrap();
    let tainted = rig.queue.record().unwrap();
    downstream.wait(&tainted).unwrap();
    downstream.write(&buffer, 2, &[3]).unwrap();

    let kind = ErrorKind::Signalled(42);
    gate.signal(Err(Error::new(kind, "on purpose"))).unwrap();
    assert_fails(tainted.wait(None), kind, &["on purpose"]);
    late.wait(&tainted).unwrap();
    assert_fails(late.write(&buffer, 3, &[4]), kind, &[]);
    assert_fails(late.read(&buffer, 0, &mut [0]), kind, &[]);
    for queue in [&rig.queue, &downstream, &late] {
        assert_fails(queue.finish(), kind, &["on purpose"]);
        queue.finish().unwrap();
    }
    rig.assert_holds(&buffer, &[1, 0, 0, 0]);
}

#[test]
fn dropping_an_unsignalled_event_fails_its_waiters() {
    let (rig, gate) = (Rig::open(), Event::on_host());
    rig.queue.wait(&gate).unwrap();
    drop(gate);
    assert_fails(rig.queue.finish(), ErrorKind::Abandoned, &["released"]);
}

#[test]
fn a_suspended_queue_holds_its_commands_until_resumed_or_dropped() {
    let rig = Rig::open();
    let buffer = rig.zeros(2);
    for (index, by_dropping) in [(0, false), (1, true)] {
        let queue = rig.new_queue();
        queue.suspend().unwrap();
        queue.finish().unwrap();
        queue.fill(&buffer, index, 1, &[9]).unwrap();
        let done = queue.record().unwrap();
        assert_fails(done.wait(BRIEFLY), ErrorKind::Timeout, &[]);
        assert_eq!(rig.read::<u8>(&buffer)[index as usize], 0);
        if by_dropping {
            drop(queue)
        } else {
            queue.resume().unwrap()
        }
        done.wait(None).unwrap();
    }
    rig.assert_holds(&buffer, &[9, 9]);
}

#[test]
fn events_order_queues_of_any_priority() {
    each_rig(|rig| {
        let (slow, state) = (rig.kernel("slow"), rig.zeros(256));
        let queues = [0, 1, 0, -1, 0]
            .map(|priority| rig.scheduled_queue(Schedule { priority, ..Schedule::default() }));
        let mut previous = rig.queue.record().unwrap();
        for queue in queues.iter().cycle().take(15) {
            queue.wait(&previous).unwrap();
            launch_slow(queue, &slow, &state);
            previous = queue.record().unwrap();
        }
        rig.queue.wait(&previous).unwrap();
        assert_eq!(rig.read::<u32>(&state), [after_slow(0, 15 * ROUNDS); 64]);
    });
}

#[test]
fn an_event_orders_two_devices() {
    let (first, second) = (Rig::disguised(Disguise::NoBar), Rig::open());
    let (slow, state, copy) = (first.kernel("slow"), first.zeros(256), second.zeros(256));
    let mut between = [0_u8; 256];
    (0..10).for_each(|_| launch_slow(&first.queue, &slow, &state));
    // SAFETY: the array outlives the read at the end, and the event orders its two uses.
    unsafe {
        first.queue.read_async(&state, 0, between.as_mut_ptr(), 256).unwrap();
        second.queue.wait(&first.queue.record().unwrap()).unwrap();
        second.queue.write_async(&copy, 0, between.as_ptr(), 256).unwrap();
    }
    assert_eq!(second.read::<u32>(&copy), [after_slow(0, 10 * ROUNDS); 64]);
}

#[test]
fn queued_work_keeps_what_it_needs() {
    let mut result = [0_u32; 64];
    let gate = Event::on_host();
    let done = {
        let rig = Rig::unshared();
        let (slow, state) = (rig.kernel("slow"), rig.zeros(256));
        launch_slow(&rig.queue, &slow, &state);
        rig.queue.wait(&gate).unwrap();
        launch_slow(&rig.queue, &slow, &state);
        // SAFETY: the array outlives the wait below.
        unsafe { rig.queue.read_async(&state, 0, result.as_mut_ptr().cast(), 256) }.unwrap();
        rig.queue.record().unwrap()
    };
    gate.signal(Ok(())).unwrap();
    done.wait(None).unwrap();
    assert_eq!(result, [after_slow(0, 2 * ROUNDS); 64]);
}

#[test]
fn threads_can_share_a_queue_or_have_their_own() {
    each_rig(|rig| {
        let (mix, ones, shared) = (rig.kernel("mix"), rig.buffer(&[1_u32; 64]), rig.zeros(256));
        let work = |index: u8| {
            let (queue, own) =
                (if index < 3 { rig.queue.clone() } else { rig.new_queue() }, rig.zeros(3 * MIB));
            for round in 0..100 {
                queue
                    .launch(
                        &mix,
                        [1; 3],
                        &[Arg::buffer(0, &ones), Arg::buffer(1, &shared), Arg::push(&1_u32)],
                    )
                    .unwrap();
                let size = if round % 25 == 0 { 3 * MIB } else { 100 };
                let (bytes, mut back) = (vec![index + round; size], vec![0; size]);
                queue.write(&own, 0, &bytes).and_then(|()| queue.read(&own, 0, &mut back)).unwrap();
                assert!(back == bytes);
            }
        };
        thread::scope(|scope| (0..6).for_each(|index| drop(scope.spawn(move || work(index)))));
        assert_eq!(rig.read::<u32>(&shared), [600; 64]);
    });
}

#[test]
fn unordered_queues_that_race_on_one_buffer_lose_no_update() {
    let rig = Rig::disguised(Disguise::LargeBar);
    let (mix, ones, shared) = (rig.kernel("mix"), rig.buffer(&[1_u32; 64]), rig.zeros(256));
    let args = [Arg::buffer(0, &ones), Arg::buffer(1, &shared), Arg::push(&1_u32)];
    let race = |queue: Queue| {
        (0..2000).try_for_each(|_| queue.launch(&mix, [1; 3], &args)).and(queue.finish()).unwrap()
    };
    thread::scope(|scope| {
        [(); 3]
            .map(|()| rig.new_queue())
            .into_iter()
            .for_each(|queue| drop(scope.spawn(|| race(queue))))
    });
    assert_eq!(rig.read::<u32>(&shared), [6000; 64]);
}
