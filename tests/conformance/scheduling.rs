//! The order that the policies give, counted. Their speed is the benchmark's to show.

use crate::events::BRIEFLY;
use crate::images::{contents, create, format};
use crate::{MIB, assert_fails};
use gpuproxy::ErrorKind::{Limit, Timeout};
use gpuproxy::format::{Channels, Encoding};
use gpuproxy::image::ImageKind;
use gpuproxy::{Arg, Event, Queue, Schedule};
use gpuproxy_tests::{Disguise, Load, Rig, in_own_process, is_own_process, is_remote, start_again};
use std::io::{BufRead, BufReader};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Through a server they would hold up one another, and each other's measure of a load. So does opening many devices.
pub fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn priority(priority: i32) -> Schedule {
    Schedule { priority, ..Schedule::default() }
}

fn share(share: u32) -> Schedule {
    Schedule { share, ..Schedule::default() }
}

/// Floods two queues at once, and gives how many launches the second has done when the first has done them all.
fn race(load: &Load, rig: &Rig, schedules: [Schedule; 2], launches: u32) -> u32 {
    let (queues, gate, snapshot) =
        (schedules.map(|it| rig.scheduled_queue(it)), Event::on_host(), load.job(rig, 1));
    // The first copy that is too large for the host builds a kernel.
    rig.queue
        .copy(&rig.zeros(MIB), 0, &rig.zeros(MIB), 0, MIB as u64)
        .and_then(|()| rig.queue.finish())
        .unwrap();
    queues.iter().for_each(|queue| queue.wait(&gate).unwrap());
    let jobs = [1, 0].map(|index| load.flood(rig, &queues[index], launches));
    queues[0].copy(&snapshot[0], 0, &jobs[0][0], 0, 4).and_then(|()| gate.signal(Ok(()))).unwrap();
    let done = load.waves_done(&queues[0], &snapshot);
    assert_eq!(
        [load.waves_done(&queues[1], &jobs[0]), load.waves_done(&queues[0], &jobs[1])],
        [launches; 2]
    );
    done
}

#[test]
fn each_policy_lets_the_right_queue_go_first() {
    let _alone = alone();
    let rig = Rig::unshared();
    let load = Load::new(&rig, "tally");
    let due =
        |seconds| Schedule { deadline: Some(Duration::from_secs(seconds)), ..Schedule::default() };
    for schedules in [
        [priority(1), priority(0)],
        [priority(-1), priority(-2)],
        [due(100), due(200)],
        [due(500), share(10_000)],
        [priority(1), due(1)],
    ] {
        let done = race(&load, &rig, schedules, 30);
        assert!(done <= 10, "{done} with {schedules:?}");
    }
    let done = race(&load, &rig, [share(75), share(25)], 120);
    assert!((15..=75).contains(&done), "{done}");
    assert_fails(rig.queue.set_schedule(&share(10_001)), Limit, &["10000"]);
}

#[test]
fn a_long_launch_is_sliced_with_the_same_results_and_can_be_passed_and_suspended() {
    let _alone = alone();
    for (rig, name) in [
        (Rig::unshared(), "tally"),
        (Rig::unshared(), "tally.v15"),
        (Rig::disguised(Disguise::Cramped), "tally"),
    ] {
        let (load, background) = (Load::new(&rig, name), rig.scheduled_queue(priority(-1)));
        for grid in [[load.wave * 40 + 1, 1, 1], [load.wave / 2 + 3, 7, 11]] {
            // On a busy machine the launch can be too short, or this thread too late. An unsliced one is never stopped.
            let mut loads = (0..8).map(|attempt| load.times(1 << attempt));
            assert!(
                loads.any(|load| stops_midway(&rig, &load, &background, grid)),
                "{name}, {grid:?}"
            );
        }
    }
}

/// Suspends a launch once it has begun, and checks its results either way.
fn stops_midway(rig: &Rig, load: &Load, background: &Queue, grid: [u32; 3]) -> bool {
    let total: u32 = grid.iter().product();
    let job = load.job(rig, total);
    // The first read builds a kernel, for longer than all of the launch takes.
    assert_eq!(load.waves_done(&rig.queue, &job), 0);
    load.launch(background, &job, grid);
    let finished = background.record().unwrap();
    while load.waves_done(&rig.queue, &job) == 0 {
        std::thread::sleep(Duration::from_millis(1));
    }
    background.suspend().unwrap();
    let is_stopped = finished.wait(BRIEFLY).is_err_and(|error| error.kind() == Timeout)
        && load.waves_done(&rig.queue, &job) < total / load.wave;
    background.resume().and_then(|()| finished.wait(None)).unwrap();
    assert!(rig.read::<u32>(&job[1]).into_iter().eq(total..2 * total));
    is_stopped
}

#[test]
fn groups_that_wait_for_one_another_are_launched_together_and_equal_queues_are_left_alone() {
    let _alone = alone();
    let rig = Rig::disguised(Disguise::LargeBar);
    let dispatches = |load: &Load, queue: &Queue| {
        let job = load.job(&rig, 4 * load.wave);
        job.iter().for_each(|buffer| drop(rig.read::<u32>(buffer)));
        let before = rig.probe.dispatches.load(SeqCst);
        load.launch(queue, &job, [4 * load.wave, 1, 1]);
        let dispatches =
            queue.finish().map(|()| rig.probe.dispatches.load(SeqCst) - before).unwrap();
        assert_eq!(load.waves_done(queue, &job), 4);
        dispatches
    };
    let (free, chained) = (Load::new(&rig, "tally"), Load::new(&rig, "tally.chained"));
    assert_eq!(dispatches(&free, &rig.new_queue()), 1);
    let background = rig.scheduled_queue(priority(-1));
    assert_eq!([dispatches(&chained, &background), dispatches(&free, &rig.queue)], [1, 1]);
    assert!(dispatches(&free, &background) > 1);
}

#[test]
fn a_paced_queue_that_is_never_waited_for_holds_bounded_memory() {
    let _alone = alone();
    in_own_process(|| {
        let rig = Rig::unshared();
        let (background, mix, ones, sums) = (
            rig.scheduled_queue(priority(-1)),
            rig.kernel("mix"),
            rig.buffer(&[1_u32; 64]),
            rig.zeros(256),
        );
        let launch = || {
            background
                .launch(
                    &mix,
                    [1; 3],
                    &[Arg::buffer(0, &ones), Arg::buffer(1, &sums), Arg::push(&1_u32)],
                )
                .unwrap()
        };
        assert!(crate::resources::memory_growth(100_000, launch) < 16 << 20);
        background.finish().unwrap();
        assert_eq!(rig.read::<u32>(&sums), [110_000; 64]);
    });
}

#[test]
fn processes_that_opt_in_are_scheduled_together_and_a_killed_one_holds_nobody() {
    let _alone = alone();
    let rig = Rig::unshared();
    let load = Load::new(&rig, "tally");
    if is_own_process() {
        let urgent = rig.scheduled_queue(priority(1));
        assert_eq!(load.waves_done(&urgent, &load.flood(&rig, &urgent, 2)), 2);
        let job = load.flood(&rig, &urgent, 4000);
        println!("\nflooding");
        loop {
            load.launch(&urgent, &job, [load.wave, 1, 1]);
        }
    }
    let name = format!("Suite on {}", rig.device.adapter().backend());
    let mut rival = start_again(&[("GPUPROXY_SCHEDULE", &format!(" {} \r", name.to_uppercase()))]);
    assert!(
        BufReader::new(rival.stdout.as_mut().unwrap())
            .lines()
            .any(|line| line.unwrap() == "flooding")
    );
    // A server's clients need not opt in. One that opens the device now has heard of the rival before it sends anything.
    let rig = Rig::unshared();
    let load = load.on(&rig, "tally");
    if !is_remote() {
        assert_eq!(load.waves_done(&rig.queue, &load.flood(&rig, &rig.queue, 2)), 2);
        rig.device.join_schedule(&name).unwrap();
    }
    let job = load.flood(&rig, &rig.queue, 30);
    let done = rig.queue.record().unwrap();
    let (while_alive, higher) =
        (done.wait(Some(Duration::from_secs(1))), rig.scheduled_queue(priority(2)));
    let ahead_of_it = load.waves_done(&higher, &load.flood(&rig, &higher, 2));
    rival.kill().and_then(|()| rival.wait()).unwrap();
    assert_fails(while_alive, Timeout, &[]);
    assert_eq!([ahead_of_it, load.waves_done(&rig.queue, &job)], [2, 30]);
}

#[test]
fn a_queue_that_is_held_up_is_released_at_once_and_its_image_commands_share_memory() {
    let _alone = alone();
    let rig = Rig::disguised(Disguise::LargeBar);
    let (load, background, is_released) =
        (Load::new(&rig, "tally"), rig.scheduled_queue(priority(-1)), AtomicBool::new(false));
    let image =
        create(&rig, ImageKind::D2, format(Channels::R, Encoding::Uint, 8), [1024, 1024, 1]);
    rig.probe.device_budget.store(64 << 20, SeqCst);
    background.suspend().unwrap();
    (1..=200)
        .for_each(|value| background.fill_image(&image, image.area(), [value.into(); 4]).unwrap());
    let (done, job) = (background.record().unwrap(), load.flood(&rig, &rig.queue, 3));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_released.load(SeqCst) {
                let earlier = rig.queue.record().unwrap();
                load.launch(&rig.queue, &job, [load.wave, 1, 1]);
                earlier.wait(None).unwrap();
            }
        });
        drop(background);
        is_released.store(true, SeqCst);
    });
    done.wait(None).unwrap();
    assert!(contents(&rig, &image).iter().all(|&texel| texel == 200));
}
