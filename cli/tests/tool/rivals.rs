//! Two clients of one server's device, neither of which has opted in to anything.

use crate::server::Server;
use gpuproxy::{Event, Schedule};
use gpuproxy_tests::{Load, Rig};
use tempfile::tempdir;

/// How many launches the second client has done when the first has done them all.
fn race(clients: &[(Rig, Load); 2], schedules: [Schedule; 2], launches: u32) -> u32 {
    let gate = Event::on_host();
    let queues = [0, 1].map(|index| clients[index].0.scheduled_queue(schedules[index]));
    // Meanwhile each hears of the other's queue. What a client sent before that could not be called back.
    std::thread::sleep(std::time::Duration::from_millis(300));
    for ((rig, load), queue) in clients.iter().zip(&queues) {
        assert_eq!(load.waves_done(queue, &load.flood(rig, queue, 2)), 2);
    }
    let [first, second] = [0, 1].map(|index| {
        let ((rig, load), queue) = (&clients[index], queues[index].clone());
        queue.wait(&gate).unwrap();
        (load.flood(rig, &queue, launches), queue, rig, load)
    });
    gate.signal(Ok(())).and_then(|()| first.1.finish()).and_then(|()| second.1.suspend()).unwrap();
    let done = second.3.waves_done(&second.2.queue, &second.0);
    second.1.resume().unwrap();
    assert_eq!(
        [first, second].map(|(job, queue, _, load)| load.waves_done(&queue, &job)),
        [launches; 2]
    );
    done
}

#[test]
fn priorities_and_shares_hold_between_clients() {
    let folder = tempdir().unwrap();
    let server = Server::on_socket(&folder, &[]);
    let rigs = [(); 2].map(|()| Rig::selected(&server.selector));
    let load = Load::new(&rigs[0], "tally");
    let clients = rigs.map(|rig| (load.on(&rig, "tally"), rig)).map(|(load, rig)| (rig, load));
    let priority = |priority| Schedule { priority, ..Schedule::default() };
    for schedules in [[priority(1), priority(0)], [priority(0), priority(-1)]] {
        let done = race(&clients, schedules, 60);
        assert!(done <= 20, "{done} with {schedules:?}");
    }
    let done = race(&clients, [75, 25].map(|share| Schedule { share, ..Schedule::default() }), 120);
    assert!((15..=75).contains(&done), "{done}");
}
