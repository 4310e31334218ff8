//! The queues', the events' and the scheduler's own code, under shuttle's choice of interleavings. It fails on a
//! deadlock, and on a thread that never ends.

mod device;

use crate::sync::thread;
use crate::{Device, ErrorKind, Event, Queue, QueueDesc, Schedule, error};
use device::{BLOCKING, Model};
use std::sync::Arc;

fn explore(scenario: fn(Device, &Arc<Model>)) {
    let run = move || {
        let (device, model) = Model::open();
        scenario(device, &model);
    };
    let mut config = shuttle::Config::new();
    config.stack_size = 1 << 18;
    shuttle::Runner::new(shuttle::scheduler::RandomScheduler::new_from_seed(6, 5000), config)
        .run(run);
}

fn queue(device: &Device, priority: i32) -> Queue {
    device
        .create_queue(&QueueDesc {
            schedule: Schedule { priority, ..Schedule::default() },
            timed: false,
        })
        .unwrap()
}

/// A queue that has failed already refuses it, which the scenarios see in what ran.
fn fill(queue: &Queue, byte: u8) {
    // So large that each is a parcel of its own.
    let buffer = queue.device().create_buffer(1 << 40, &Default::default()).unwrap();
    _ = queue.fill(&buffer, 0, if byte.is_multiple_of(2) { 1 << 27 } else { 1 }, &[byte]);
}

#[test]
fn a_gate_a_suspension_and_a_finish_race() {
    explore(|device, model| {
        let (queue, gate) = (queue(&device, 0), Event::on_host());
        let (meddled, opened) = (queue.clone(), gate.clone());
        thread::spawn(move || meddled.suspend().and_then(|()| meddled.resume()).unwrap());
        thread::spawn(move || opened.signal(Ok(())).unwrap());
        fill(&queue, 1 | BLOCKING);
        queue.wait(&gate).unwrap();
        [2, 3 | BLOCKING, 4].into_iter().for_each(|byte| fill(&queue, byte));
        queue.finish().unwrap();
        assert_eq!(model.fills(), [1, 2, 3, 4]);
    });
}

#[test]
fn a_failure_crosses_devices_whenever_it_comes_and_queues_are_dropped_under_it() {
    explore(|device, model| {
        let ((other_device, other_model), gate) = (Model::open(), Event::on_host());
        let (first, second, watcher) = (queue(&device, 0), queue(&other_device, 0), gate.watcher());
        thread::spawn(move || drop(gate));
        fill(&first, 1);
        second.wait(&first.record().unwrap()).unwrap();
        fill(&second, 2);
        first.wait(&watcher).unwrap();
        fill(&first, 3);
        second.wait(&first.record().unwrap()).unwrap();
        fill(&second, 4);
        let last = Event::all(&[second.record().unwrap(), first.record().unwrap()]);
        thread::spawn(move || drop((first, device)));
        drop((second, other_device));
        assert_eq!(last.wait(None).unwrap_err().kind(), ErrorKind::Abandoned);
        assert_eq!([model.fills(), other_model.fills()], [[1], [2]]);
    });
}

#[test]
fn host_functions_and_callbacks_see_all_earlier_work() {
    explore(|device, model| {
        let (queue, called) = (queue(&device, 0), Event::on_host());
        let (seen, seen_later, caller) = (model.clone(), model.clone(), called.clone());
        fill(&queue, 1);
        queue
            .host_function(move || {
                if seen.fills() == [1] { Ok(()) } else { Err(error!(Internal, "out of order")) }
            })
            .unwrap();
        fill(&queue, 2);
        let callback = move |outcome| {
            assert_eq!(seen_later.fills(), [1, 2]);
            caller.signal(outcome).unwrap();
        };
        queue.record().unwrap().on_complete(callback).unwrap();
        drop(queue);
        called.wait(None).unwrap();
    });
}

#[test]
fn paced_queues_finish_while_priorities_change_and_their_leader_goes() {
    explore(|device, model| {
        let [low, lower, leader] = [0, -1, 1].map(|priority| queue(&device, priority));
        let (raised, awaited) = (lower.clone(), low.clone());
        let others = [
            thread::spawn(move || {
                fill(&leader, 9);
                leader.wait(&awaited.record().unwrap()).and_then(|()| leader.finish()).unwrap();
            }),
            thread::spawn(move || {
                raised
                    .suspend()
                    .and_then(|()| raised.set_schedule(&Schedule::default()))
                    .and_then(|()| raised.resume())
                    .unwrap()
            }),
        ];
        [1, 2, 3 | BLOCKING].into_iter().for_each(|byte| fill(&low, byte));
        [4, 5, 6].into_iter().for_each(|byte| fill(&lower, byte));
        low.finish().and(lower.finish()).unwrap();
        others.into_iter().for_each(|other| other.join().unwrap());
        let among = |range: std::ops::Range<u8>| {
            model.fills().into_iter().filter(|byte| range.contains(byte)).collect::<Vec<_>>()
        };
        assert_eq!(
            [among(1..4), among(4..7), among(9..10)],
            [vec![1, 2, 3], vec![4, 5, 6], vec![9]]
        );
    });
}
