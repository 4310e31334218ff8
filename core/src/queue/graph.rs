//! Graphs: commands that are recorded once and replayed many times.

use super::steps::Procedure;
use crate::command::{Bound, Command, Region, Sequence, owned};
use crate::executor::Patience;
use crate::image::{Backing, Image, Sampler};
use crate::{Arg, ArgValue, Buffer, BufferDesc, Device, Kernel, Queue, Result, Slot, error};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// Changing a launch prepares its sequence again, so none is longer.
const MAX_SEQUENCE: usize = 256;

/// Counted, since unregistering memory would wait for ever for a graph to let go of it.
struct InGraph(Buffer);

impl InGraph {
    fn new(buffer: &Buffer) -> Self {
        buffer.graph_uses().fetch_add(1, Relaxed);
        Self(buffer.clone())
    }
}

impl Clone for InGraph {
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}

impl Drop for InGraph {
    fn drop(&mut self) {
        self.0.graph_uses().fetch_sub(1, Relaxed);
    }
}

/// An argument that is kept, to be bound again when another changes.
#[derive(Clone)]
enum Kept {
    Range(InGraph, u64, Option<u64>),
    Bytes(Arc<Vec<u8>>),
    Image(Image),
    Sampler(Sampler),
    Local(u64),
    Null,
}

impl Kept {
    fn of(arg: &Arg) -> Result<(Slot, Self)> {
        let value = match arg.value {
            ArgValue::Range { buffer, offset, size } => {
                Self::Range(InGraph::new(buffer), offset, size)
            }
            ArgValue::Bytes(bytes) => Self::Bytes(owned(bytes)?.into_owned().into()),
            ArgValue::Image(image) => Self::Image(image.clone()),
            ArgValue::Sampler(sampler) => Self::Sampler(sampler),
            ArgValue::Local(size) => Self::Local(size),
            ArgValue::Null => Self::Null,
        };
        Ok((arg.slot, value))
    }

    fn value(&self) -> ArgValue<'_> {
        match self {
            Self::Range(InGraph(buffer), offset, size) => {
                ArgValue::Range { buffer, offset: *offset, size: *size }
            }
            Self::Bytes(bytes) => ArgValue::Bytes(bytes),
            Self::Image(image) => ArgValue::Image(image),
            Self::Sampler(sampler) => ArgValue::Sampler(*sampler),
            Self::Local(size) => ArgValue::Local(*size),
            Self::Null => ArgValue::Null,
        }
    }
}

#[derive(Clone)]
pub(super) enum Work {
    Command(Arc<Command<'static>>),
    Procedure(Procedure),
}

#[derive(Clone)]
struct RecordedLaunch {
    kernel: Kernel,
    groups: [u32; 3],
    indirect: Option<Region<'static>>,
    args: Vec<(Slot, Kept)>,
    /// Its place in [`Recorded::nodes`].
    node: usize,
}

impl RecordedLaunch {
    /// `None` for an empty grid.
    fn bind(&self, device: &Device) -> Result<Option<Work>> {
        let args: Vec<_> =
            self.args.iter().map(|(slot, kept)| Arg { slot: *slot, value: kept.value() }).collect();
        let mut command = Command::bound_launch(device, &self.kernel, self.groups, &args)?;
        if let Command::Launch(launch) = &mut command {
            // So that a replay has nothing to copy.
            for (_, bound) in &mut launch.bound {
                if let Bound::Bytes(data) = bound {
                    let size = data.len() as u64;
                    let buffer = device
                        .create_buffer(size, &BufferDesc { data, ..BufferDesc::default() })?;
                    *bound = Bound::Region(buffer.region(device, 0, size)?.to_owned());
                }
            }
        }
        Ok(match &self.indirect {
            Some(grid) => Some(Work::Procedure(Procedure::indirect(command, grid.clone()))),
            None => (!self.groups.contains(&0)).then(|| Work::Command(command.into())),
        })
    }
}

/// What a replay submits for [`MAX_SEQUENCE`] nodes.
struct Stretch {
    work: Vec<Work>,
    objects: Vec<Backing>,
}

impl Stretch {
    fn of(nodes: &[Option<Work>]) -> Arc<Self> {
        let (mut work, mut launches, mut objects) = (Vec::new(), Vec::new(), FxHashMap::default());
        let seal = |launches: &mut Vec<_>| {
            let sequence =
                (!launches.is_empty()).then(|| Sequence::new(std::mem::take(launches)))?;
            Some(Work::Command(Command::Replay(sequence.into()).into()))
        };
        for node in nodes.iter().flatten() {
            if let Work::Command(command) = node {
                command.each_use(&mut |it| {
                    _ = objects
                        .entry(std::ptr::from_ref(it.object.copies()))
                        .or_insert_with(|| it.object.to_backing())
                });
                if matches!(&**command, Command::Launch(launch) if launch.textures.is_empty()) {
                    launches.push(command.clone());
                    continue;
                }
            }
            work.extend(seal(&mut launches).into_iter().chain([node.clone()]));
        }
        work.extend(seal(&mut launches));
        let of_procedures = work.iter().flat_map(|work| match work {
            Work::Procedure(procedure) => procedure.objects.to_vec(),
            Work::Command(_) => Vec::new(),
        });
        Arc::new(Self { objects: objects.into_values().chain(of_procedures).collect(), work })
    }
}

#[derive(Default)]
struct Recorded {
    nodes: Vec<Option<Work>>,
    launches: Vec<RecordedLaunch>,
    /// Each is made when first replayed after a change.
    stretches: Vec<Option<Arc<Stretch>>>,
}

impl Recorded {
    fn set(&mut self, node: usize, work: Option<Work>) -> Result<()> {
        self.nodes.try_reserve(1)?;
        self.nodes.resize(self.nodes.len().max(node + 1), None);
        self.stretches.resize(self.nodes.len().div_ceil(MAX_SEQUENCE), None);
        (self.nodes[node], self.stretches[node / MAX_SEQUENCE]) = (work, None);
        Ok(())
    }

    fn snapshot(&mut self) -> Vec<Arc<Stretch>> {
        let stretches = self.stretches.iter_mut().zip(self.nodes.chunks(MAX_SEQUENCE));
        stretches
            .map(|(stretch, nodes)| stretch.get_or_insert_with(|| Stretch::of(nodes)).clone())
            .collect()
    }
}

/// The commands that its [recorder](Self::recorder) has been given. It keeps what they use.
#[derive(Clone)]
pub struct Graph(Arc<(crate::fork::ParentOwned<Mutex<Recorded>>, Device)>);

impl Device {
    pub fn create_graph(&self) -> Result<Graph> {
        self.executor().map(|_| Graph(Arc::new((Mutex::default().into(), self.clone()))))
    }
}

impl Graph {
    pub fn device(&self) -> &Device {
        &self.0.1
    }

    /// A queue that adds its commands to the graph, and runs none. It refuses whatever waits or involves an event.
    pub fn recorder(&self) -> Queue {
        Queue::recording(self.clone())
    }

    pub(super) fn add(&self, work: Work) -> Result<()> {
        let mut recorded = self.0.0.lock();
        let node = recorded.nodes.len();
        recorded.set(node, Some(work))
    }

    pub(super) fn add_launch(
        &self,
        kernel: &Kernel,
        groups: [u32; 3],
        indirect: Option<Region<'static>>,
        args: &[Arg],
    ) -> Result<()> {
        let args = args.iter().map(Kept::of).collect::<Result<_>>()?;
        let mut recorded = self.0.0.lock();
        recorded.launches.try_reserve(1)?;
        let launch = RecordedLaunch {
            kernel: kernel.clone(),
            groups,
            indirect,
            args,
            node: recorded.nodes.len(),
        };
        recorded.set(launch.node, launch.bind(self.device())?)?;
        recorded.launches.push(launch);
        Ok(())
    }

    /// Of the launch with this index among the graph's launches.
    pub fn kernel(&self, index: usize) -> Result<Kernel> {
        Ok(launch_at(&self.0.0.lock(), index)?.kernel.clone())
    }

    /// Changes a launch for later replays: its grid if one is given, and the slots that `args` name.
    pub fn update(&self, index: usize, groups: Option<[u32; 3]>, args: &[Arg]) -> Result<()> {
        self.device().executor()?;
        let mut recorded = self.0.0.lock();
        let mut launch = launch_at(&recorded, index)?.clone();
        if let Some(groups) = groups {
            (launch.groups, launch.indirect) = (groups, None);
        }
        // A combined image and sampler has two arguments at its slot, which change apart.
        let is_sampler = |value: ArgValue| matches!(value, ArgValue::Sampler(_));
        launch.args.retain(|(slot, kept)| {
            !args
                .iter()
                .any(|arg| arg.slot == *slot && is_sampler(arg.value) == is_sampler(kept.value()))
        });
        launch.args.extend(args.iter().map(Kept::of).collect::<Result<Vec<_>>>()?);
        recorded.set(launch.node, launch.bind(self.device())?)?;
        recorded.launches[index] = launch;
        Ok(())
    }
}

fn launch_at(recorded: &Recorded, index: usize) -> Result<&RecordedLaunch> {
    let count = recorded.launches.len();
    recorded
        .launches
        .get(index)
        .ok_or_else(|| error!(OutOfRange, "there is no launch {index}; the graph has {count}"))
}

impl Queue {
    /// Queues the graph's commands as they are now.
    pub fn replay(&self, graph: &Graph) -> Result<()> {
        self.device().executor()?;
        self.device().check_owns(graph.device(), "the graph")?;
        let stretches = graph.0.0.lock().snapshot();
        let mut objects = stretches.iter().flat_map(|stretch| &stretch.objects);
        objects.try_for_each(|object| {
            object.custody_at_home().check_inside("a buffer or an image of the graph")
        })?;
        let submit = |command: &Command| self.submit(command, false, Patience::Immediate);
        stretches.iter().flat_map(|stretch| &stretch.work).try_for_each(|work| match work {
            Work::Procedure(procedure) => self.perform(procedure),
            Work::Command(command) => match &**command {
                // The scheduler can hold and slice only single launches.
                Command::Replay(sequence) if self.is_paced() => {
                    sequence.commands().try_for_each(submit)
                }
                command => submit(command),
            },
        })
    }
}
