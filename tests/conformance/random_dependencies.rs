//! Random dependency graphs over threads, queues, devices and backends, against a sequential reference.
//!
//! A plan is a list of tasks, each on some queue. A task waits for whichever earlier ones it conflicts with, so every
//! order that the events allow gives what running the list in order does.

use crate::events::failure;
use crate::resources::{eventually, our_threads};
use fastrand::Rng;
use gpuproxy::{
    Arg, Buffer, Comparison, Condition, Event, Group, Kernel, Placement, Queue, QueueDesc, Schedule,
};
use gpuproxy_tests::{Disguise, Rig, in_own_process, seeds};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, OnceLock};
use std::thread;

const BUFFERS: usize = 10;
const QUEUES: usize = 9;
const THREADS: usize = 4;
const TASKS: usize = 300;
const WORDS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Mix,
    MixInGraph,
    MixIndirectly,
    Copy,
    Write,
    Migrate,
    HostFunction,
}

#[derive(Clone, Copy, PartialEq)]
enum Obstacle {
    None,
    Suspension,
    /// A host event, which another thread signals, or a word that it writes.
    Gate,
    Value,
    /// These fail the task.
    FailedGate,
    DroppedGate,
    FailedFunction,
}

struct Task {
    queue: usize,
    action: Action,
    obstacle: Obstacle,
    source: usize,
    target: usize,
    number: u32,
    /// Earlier tasks. It fails with any of the first, and only comes after the second.
    needs: Vec<usize>,
    follows: Vec<usize>,
    fails: bool,
    /// The queue is released afterwards, and a new one takes its place.
    replaces_queue: bool,
}

/// With what the buffers hold in the end.
fn plan(random: &mut Rng) -> (Vec<Task>, Vec<[u32; WORDS]>) {
    use {Action::*, Obstacle::*};
    let (mut tasks, mut words) = (Vec::<Task>::new(), vec![[0_u32; WORDS]; BUFFERS]);
    let (mut users, mut is_failed) = (vec![Vec::<(usize, bool)>::new(); BUFFERS], [false; QUEUES]);
    for index in 0..TASKS {
        let (queue, target, number) =
            (random.usize(..QUEUES), random.usize(..BUFFERS), random.u32(..) | 1);
        let source = (target + random.usize(1..BUFFERS)) % BUFFERS;
        let action = random
            .choice([Mix, Mix, Mix, MixInGraph, MixIndirectly, Copy, Write, Migrate, HostFunction])
            .unwrap();
        let obstacles = [
            Suspension,
            Suspension,
            Gate,
            Gate,
            Value,
            Value,
            FailedGate,
            DroppedGate,
            FailedFunction,
        ];
        let obstacle = obstacles.get(random.usize(..60)).copied().unwrap_or(None);
        let conflicts =
            users[target].iter().chain(users[source].iter().filter(|(_, writes)| *writes));
        // A failure would otherwise reach all that comes after it.
        let (follows, needs): (Vec<_>, Vec<_>) = conflicts
            .map(|&(task, _)| task)
            .partition(|&task| tasks[task].fails && random.u8(..8) > 0);
        is_failed[queue] |= matches!(obstacle, FailedGate | DroppedGate | FailedFunction)
            || needs.iter().any(|&task| tasks[task].fails);
        let (fails, replaces_queue) =
            (is_failed[queue], random.u8(..if is_failed[queue] { 2 } else { 20 }) == 0);
        is_failed[queue] &= !replaces_queue;
        words[target] = match action {
            _ if fails => words[target],
            Mix | MixInGraph | MixIndirectly => std::array::from_fn(|at| {
                words[target][at].wrapping_mul(number).wrapping_add(words[source][at])
            }),
            Copy => words[source],
            Write => std::array::from_fn(|at| {
                if at % 32 == 0 || number % 4 == 1 { number } else { words[target][at] }
            }),
            Migrate | HostFunction => words[target],
        };
        users[target] = vec![(index, true)];
        users[source].push((index, false));
        tasks.push(Task {
            queue,
            action,
            obstacle,
            source,
            target,
            number,
            needs,
            follows,
            fails,
            replaces_queue,
        });
    }
    (tasks, words)
}

struct Run<'a> {
    rigs: &'a [(Rig, Kernel, Buffer)],
    buffers: Vec<Buffer>,
    events: Vec<OnceLock<Event>>,
    all: Group,
    /// What the meddling thread has yet to do.
    chores: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
}

impl Run<'_> {
    fn new_queue(&self, index: usize, random: &mut Rng) -> Queue {
        let schedule = Schedule {
            priority: random.i32(-1..2),
            share: random.choice([0, 0, 0, 30]).unwrap(),
            deadline: None,
        };
        self.rigs[index % self.rigs.len()]
            .0
            .device
            .create_queue(&QueueDesc { schedule, timed: random.u8(..8) == 0 })
            .unwrap()
    }

    fn later(&self, chore: impl FnOnce() + Send + 'static) {
        self.chores.lock().unwrap().push(Box::new(chore));
    }

    fn obstruct(&self, task: &Task, queue: &Queue, rig: &Rig) -> gpuproxy::Result<()> {
        let (gate, same_queue) = (Event::on_host(), queue.clone());
        let wait = || queue.wait(&gate.watcher());
        match task.obstacle {
            Obstacle::None => Ok(()),
            Obstacle::Suspension => {
                queue.suspend().map(|()| self.later(move || same_queue.resume().unwrap()))
            }
            Obstacle::Gate => wait().map(|()| self.later(move || gate.signal(Ok(())).unwrap())),
            Obstacle::FailedGate => {
                wait().map(|()| self.later(move || gate.signal(failure()).unwrap()))
            }
            Obstacle::DroppedGate => wait().map(|()| self.later(move || drop(gate))),
            Obstacle::FailedFunction => queue.host_function(failure),
            Obstacle::Value => {
                let (word, writer) = (
                    rig.placed(4, [Placement::Device, Placement::Host][task.source % 2]),
                    rig.new_queue(),
                );
                queue.wait_value(
                    &word,
                    0,
                    32,
                    Condition { comparison: Comparison::Equal, value: 1, mask: 1 },
                )?;
                self.later(move || writer.write_value(&word, 0, 32, 1).unwrap());
                Ok(())
            }
        }
    }

    fn enqueue(&self, task: &Task, queue: &Queue) -> gpuproxy::Result<()> {
        let (rig, mix, grid) = &self.rigs[task.queue % self.rigs.len()];
        let needed: Vec<_> =
            task.needs.iter().map(|&task| self.events[task].wait().clone()).collect();
        queue.wait(&Event::all(&needed))?;
        for &earlier in &task.follows {
            let ended = Event::on_host();
            queue.wait(&ended)?;
            self.events[earlier].wait().on_complete(move |_| ended.signal(Ok(())).unwrap())?;
        }
        self.obstruct(task, queue, rig)?;
        let (source, target) = (&self.buffers[task.source], &self.buffers[task.target]);
        let (args, bytes) = (
            [Arg::buffer(0, source), Arg::buffer(1, target), Arg::push(&task.number)],
            task.number.to_ne_bytes(),
        );
        match task.action {
            Action::Mix => queue.launch(mix, [1; 3], &args),
            Action::MixInGraph => {
                let graph = rig.device.create_graph()?;
                graph.recorder().launch(mix, [1; 3], &args).and_then(|()| queue.replay(&graph))
            }
            Action::MixIndirectly => queue.launch_indirect(mix, grid, 0, &args),
            Action::Copy => queue.copy(target, 0, source, 0, 4 * WORDS as u64),
            Action::Write if task.number % 4 == 1 => queue.write(target, 0, &bytes.repeat(WORDS)),
            Action::Write => queue
                .write(target, 0, &bytes)
                .and_then(|()| queue.write_value(target, 128, 32, task.number.into())),
            Action::Migrate => queue.migrate(target),
            Action::HostFunction => queue.host_function(|| Ok(())),
        }
    }

    fn produce(&self, tasks: &[Task], thread: usize, mut random: Rng) {
        let mut queues: [Option<Queue>; QUEUES] = Default::default();
        for (task, event) in
            tasks.iter().zip(&self.events).filter(|(task, _)| task.queue % THREADS == thread)
        {
            let queue =
                queues[task.queue].get_or_insert_with(|| self.new_queue(task.queue, &mut random));
            // A queue that has failed already says so at once.
            let enqueued = self.enqueue(task, queue);
            assert!(enqueued.is_ok() || task.fails, "{enqueued:?}");
            self.all.add(event.get_or_init(|| queue.record().unwrap())).unwrap();
            queues[task.queue].take_if(|_| task.replaces_queue);
        }
    }
}

fn run_plan(rigs: &[(Rig, Kernel, Buffer)], seed: u64) {
    let mut random = Rng::with_seed(seed);
    let (tasks, expected) = plan(&mut random);
    let buffer = |index: usize| {
        rigs[index % rigs.len()]
            .0
            .placed(4 * WORDS, if index == 7 { Placement::Host } else { Placement::Device })
    };
    let (buffers, events) =
        ((0..BUFFERS).map(buffer).collect(), tasks.iter().map(|_| OnceLock::new()).collect());
    let run = Run { rigs, buffers, events, all: Group::new(false), chores: Mutex::default() };
    thread::scope(|scope| {
        let (run, tasks) = (&run, &tasks);
        let producers: Vec<_> = (0..THREADS)
            .map(|thread| (thread, random.fork()))
            .map(|(thread, random)| scope.spawn(move || run.produce(tasks, thread, random)))
            .collect();
        loop {
            let is_last = producers.iter().all(|producer| producer.is_finished());
            let mut chores = std::mem::take(&mut *run.chores.lock().unwrap());
            random.shuffle(&mut chores);
            // Each on its own, since releasing a queue may wait for what another chore lets go on.
            chores.into_iter().for_each(|chore| drop(scope.spawn(chore)));
            if is_last {
                break;
            }
            thread::sleep(std::time::Duration::from_micros(random.u64(..3000)));
        }
    });
    assert_eq!(run.all.finish().is_err(), tasks.iter().any(|task| task.fails), "seed {seed}");
    for (index, (task, event)) in tasks.iter().zip(&run.events).enumerate() {
        assert_eq!(
            event.wait().wait(Some(Default::default())).is_err(),
            task.fails,
            "task {index} of seed {seed}"
        );
    }
    for (buffer, expected) in run.buffers.iter().zip(&expected) {
        assert_eq!(rigs[0].0.read::<u32>(buffer), expected, "seed {seed}");
    }
}

/// Returns the disguised devices' probes.
fn run_plans() -> Vec<std::sync::Arc<gpuproxy_tests::Probe>> {
    let first = Rig::unshared();
    let other = Rig::selected(if first.device.adapter().backend() == "vulkan" {
        "opencl"
    } else {
        "vulkan"
    });
    let rigs = [
        first,
        Rig::disguised(Disguise::NoBar),
        other,
        Rig::disguised(Disguise::LargeBar),
        Rig::disguised(Disguise::NoBar),
    ];
    let rigs = rigs
        .map(|rig| (rig.kernel("mix"), rig.buffer(&[1_u32; 3]), rig))
        .map(|(mix, grid, rig)| (rig, mix, grid));
    (0..2 * seeds()).for_each(|seed| run_plan(&rigs, seed));
    rigs.iter().map(|(rig, ..)| rig.probe.clone()).collect()
}

#[test]
fn random_dependency_graphs_match_a_sequential_reference() {
    run_plans();
}

#[test]
fn random_dependency_graphs_leave_no_memory_and_no_thread() {
    in_own_process(|| {
        let probes = run_plans();
        let is_freed = || {
            probes
                .iter()
                .all(|probe| probe.device_bytes.load(SeqCst) + probe.host_bytes.load(SeqCst) == 0)
        };
        eventually("something is left", || is_freed() && our_threads().is_empty());
    });
}
