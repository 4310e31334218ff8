use crate::events::infallible;
use crate::images::{contents, create, format};
use crate::{assert_fails, random_bytes};
use fastrand::Rng;
use gpuproxy::ErrorKind::{ArgumentSize, InvalidValue, OutOfRange, WrongDevice};
use gpuproxy::format::{Channels, Encoding};
use gpuproxy::image::ImageKind;
use gpuproxy::{Arg, Event, MapMode, Schedule};
use gpuproxy_tests::{Disguise, Rig, each_rig, shared_rig};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

type Words = [u32; 64];

/// A node of a graph, on buffers by their indices.
#[derive(Clone, Copy)]
enum Node {
    /// Its source is a buffer, or else bytes that are all this.
    Mix {
        source: Result<usize, u32>,
        target: usize,
        factor: u32,
    },
    Copy {
        source: usize,
        target: usize,
    },
    Fill {
        target: usize,
        byte: u8,
    },
}

impl Node {
    fn apply(self, words: &mut [Words]) {
        match self {
            Self::Mix { source, target, factor } => {
                let source = source.map_or_else(|word| [word; 64], |source| words[source]);
                words[target] = std::array::from_fn(|at| {
                    words[target][at].wrapping_mul(factor).wrapping_add(source[at])
                });
            }
            Self::Copy { source, target } => words[target] = words[source],
            Self::Fill { target, byte } => words[target] = [u32::from_ne_bytes([byte; 4]); 64],
        }
    }
}

fn replays_match_the_host(rig: &Rig, random: &mut Rng, length: usize) {
    let (mix, graph) = (rig.kernel("mix"), rig.device.create_graph().unwrap());
    let mut words: Vec<Words> = bytemuck::pod_collect_to_vec(&random_bytes(random, 8 * 256));
    let (buffers, recorder) =
        (words.iter().map(|it| rig.buffer(it)).collect::<Vec<_>>(), graph.recorder());
    let random_mix = |random: &mut Rng| {
        let target = random.usize(..8);
        let source = if random.u8(..8) == 0 {
            Err(random.u32(..))
        } else {
            Ok((target + random.usize(1..8)) % 8)
        };
        Node::Mix { source, target, factor: random.u32(..) | 1 }
    };
    let with_args = |node, call: &dyn Fn(&[Arg]) -> gpuproxy::Result<()>| {
        let Node::Mix { source, target, factor } = node else { unreachable!() };
        let bytes = [source.err().unwrap_or(0); 64];
        let source = source
            .map_or(Arg::bytes(0, bytemuck::bytes_of(&bytes)), |it| Arg::buffer(0, &buffers[it]));
        call(&[source, Arg::buffer(1, &buffers[target]), Arg::push(&factor)]).unwrap();
    };
    let (mut nodes, mut launches) = (Vec::new(), Vec::new());
    for _ in 0..length {
        let (source, target, byte) = (random.usize(..8), random.usize(..8), random.u8(..));
        nodes.push(match random.u8(..60) {
            0 => recorder
                .copy(&buffers[target], 0, &buffers[source], 0, 256)
                .map(|()| Node::Copy { source, target })
                .unwrap(),
            1 => recorder
                .fill(&buffers[target], 0, 256, &[byte])
                .map(|()| Node::Fill { target, byte })
                .unwrap(),
            _ => {
                launches.push(nodes.len());
                let node = random_mix(random);
                with_args(node, &|args| recorder.launch(&mix, [1; 3], args));
                node
            }
        });
    }
    // Held, so that each replay has to keep the arguments that it was queued with.
    let gate = Event::on_host();
    for round in 0..8 {
        (round == 4).then(|| rig.queue.wait(&gate).unwrap());
        rig.queue.replay(&graph).unwrap();
        nodes.iter().for_each(|node| node.apply(&mut words));
        let single = random_mix(random);
        with_args(single, &|args| rig.queue.launch(&mix, [1; 3], args));
        single.apply(&mut words);
        let index = random.usize(..launches.len());
        match &mut nodes[launches[index]] {
            Node::Mix { factor, .. } if round % 3 == 0 => {
                *factor = random.u32(..);
                graph.update(index, None, &[Arg::push(factor)]).unwrap();
            }
            node if round % 3 == 1 => {
                *node = random_mix(random);
                with_args(*node, &|args| graph.update(index, None, args));
            }
            _ => {}
        }
    }
    drop((graph, recorder));
    gate.signal(Ok(())).unwrap();
    buffers
        .iter()
        .zip(&words)
        .for_each(|(buffer, words)| rig.assert_holds(buffer, bytemuck::bytes_of(words)));
}

#[test]
fn random_graphs_with_changing_arguments_match_the_host() {
    each_rig(|rig| {
        [3, 40, 600].into_iter().for_each(|length| {
            replays_match_the_host(rig, &mut Rng::with_seed(length as u64), length)
        })
    });
    let paced = Rig::unshared();
    paced.queue.set_schedule(&Schedule { share: 1, ..Schedule::default() }).unwrap();
    replays_match_the_host(&paced, &mut Rng::with_seed(1), 300);
}

#[test]
fn a_graph_holds_transfers_images_host_functions_grids_and_graphs() {
    each_rig(|rig| {
        let (graph, outer) =
            (rig.device.create_graph().unwrap(), rig.device.create_graph().unwrap());
        let (recorder, lent, data, grid) =
            (graph.recorder(), Arc::new(AtomicU32::new(1)), rig.zeros(16), rig.buffer(&[1_u32; 3]));
        let images = [(); 2]
            .map(|()| create(rig, ImageKind::D2, format(Channels::R, Encoding::Uint, 16), [1; 3]));
        let (double, changed) = (rig.kernel("double"), lent.clone());
        // SAFETY: the word outlives the graph's replays, which order its uses.
        unsafe {
            recorder.write_async(&data, 0, lent.as_ptr().cast(), 4).unwrap();
            recorder.launch_indirect(&double, &grid, 0, &[Arg::buffer(0, &data)]).unwrap();
            recorder.launch(&double, [0, 1, 1], &[Arg::buffer(0, &data)]).unwrap();
            recorder.read_async(&data, 0, lent.as_ptr().cast(), 4).unwrap();
        }
        recorder.host_function(infallible(move || changed.fetch_add(1, SeqCst))).unwrap();
        recorder
            .launch(
                &rig.kernel("turn"),
                [1; 3].map(|it| it + 1),
                &[Arg::image(0, &images[0]), Arg::image(1, &images[1])],
            )
            .unwrap();
        recorder.copy_image(&images[0], [0; 3], &images[1], images[1].area()).unwrap();
        (0..2).for_each(|_| outer.recorder().replay(&graph).unwrap());
        assert_eq!(contents(rig, &images[0]), [0, 0]);

        graph.update(1, Some([1; 3]), &[]).unwrap();
        rig.queue.replay(&outer).and_then(|()| rig.queue.replay(&graph)).unwrap();
        assert_eq!(contents(rig, &images[0]), [3, 0]);
        assert_eq!(lent.load(SeqCst), ((2 + 1) * 2 + 1) * 4 + 1);
    });
}

#[test]
fn a_graph_refuses_what_it_cannot_hold_and_a_bad_change_changes_nothing() {
    let rig = Rig::open();
    let (graph, ones, sums) =
        (rig.device.create_graph().unwrap(), rig.buffer(&[1_u32; 64]), rig.zeros(256));
    let recorder = graph.recorder();
    recorder
        .launch(
            &rig.kernel("mix"),
            [1; 3],
            &[Arg::buffer(0, &ones), Arg::buffer(1, &sums), Arg::push(&1_u32)],
        )
        .unwrap();
    for refused in [
        recorder.finish(),
        recorder.record().map(drop),
        recorder.wait(&Event::on_host()),
        recorder.read(&sums, 0, &mut [0]),
        recorder.map(&sums, 0, 4, MapMode::Write).map(drop),
        recorder.release(&sums),
        recorder.scope(|_| Ok(())),
    ] {
        assert_fails(refused, InvalidValue, &["records a graph"]);
    }
    assert_fails(graph.update(1, None, &[]), OutOfRange, &["launch 1"]);
    assert_fails(graph.update(0, Some([0; 3]), &[Arg::push(&1_u8)]), ArgumentSize, &[]);
    assert_fails(shared_rig(Disguise::NoBar).queue.replay(&graph), WrongDevice, &["graph"]);
    rig.queue.release(&ones).unwrap();
    assert_fails(rig.queue.replay(&graph), InvalidValue, &["outside use"]);
    let (indirect, grid) = (rig.device.create_graph().unwrap(), rig.buffer(&[1_u32; 3]));
    indirect
        .recorder()
        .launch_indirect(&rig.kernel("double"), &grid, 0, &[Arg::buffer(0, &sums)])
        .unwrap();
    rig.queue.release(&sums).unwrap();
    assert_fails(rig.queue.replay(&indirect), InvalidValue, &["outside use"]);
    rig.queue.acquire(&sums).unwrap();
    rig.queue.acquire(&ones).and_then(|()| rig.queue.replay(&graph)).unwrap();
    assert_eq!(rig.read::<u32>(&sums), [1; 64]);
}
