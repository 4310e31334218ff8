//! Runs a job on one device.

use super::Options;
use super::job::{Job, Operand, title};
use crate::output::milliseconds;
use anyhow::{Context, Result};
use gpuproxy::format::TexelClass;
use gpuproxy::image::{Filter, Image, Sampler};
use gpuproxy::rect::Layout;
use gpuproxy::{Adapter, Arg, Buffer, BufferDesc, KernelDesc, Queue, QueueDesc, Slot};
use gpuproxy_cli::figures::{median, timed, with_time};
use indicatif::ProgressBar;
use serde_json::{Value, json};
use std::time::Duration;

enum Memory {
    Buffer(Buffer),
    Image(Image),
}

impl Memory {
    fn new(queue: &Queue, operand: &Operand) -> Result<Self> {
        let (device, label) = (queue.device(), &title(&operand.binding));
        Ok(match &operand.image {
            Some(shape) => Self::Image(device.create_image(shape)?),
            None => Self::Buffer(device.create_buffer(
                operand.shape.bytes()? as u64,
                &BufferDesc { label, ..Default::default() },
            )?),
        })
    }

    fn set(&self, queue: &Queue, contents: Option<&[u8]>) -> gpuproxy::Result<()> {
        match (self, contents) {
            (Self::Buffer(buffer), Some(bytes)) => queue.write(buffer, 0, bytes),
            (Self::Buffer(buffer), None) => queue.fill(buffer, 0, buffer.size(), &[0]),
            (Self::Image(image), Some(bytes)) => {
                queue.write_image(image, image.area(), bytes, &Layout::default())
            }
            (Self::Image(image), None) => queue.fill_image(image, image.area(), [0.0; 4]),
        }
    }

    fn get(&self, queue: &Queue, size: usize) -> gpuproxy::Result<Vec<u8>> {
        let mut bytes = vec![0; size];
        match self {
            Self::Buffer(buffer) => queue.read(buffer, 0, &mut bytes),
            Self::Image(image) => {
                queue.read_image(image, image.area(), &mut bytes, &Layout::default())
            }
        }
        .map(|()| bytes)
    }
}

pub struct Outcome {
    /// Of each operand that the kernel writes, or that is to be saved.
    pub contents: Vec<Option<Vec<u8>>>,
    pub times: Value,
}

pub fn execute(
    adapter: &Adapter,
    job: &Job,
    options: &Options,
    progress: &ProgressBar,
) -> Result<Outcome> {
    let (device, choice) = (adapter.open()?, &options.kernel);
    let queue = device.create_queue(&QueueDesc::default())?;
    let timer = device.create_queue(&QueueDesc { timed: true, ..QueueDesc::default() })?;
    let (kernel, build) = with_time(|| {
        let desc = KernelDesc { constants: &choice.constants, workgroup_size: None };
        Ok(device
            .load_module(&choice.path, &Default::default())?
            .create_kernel(choice.entry.as_deref(), &desc)?)
    })?;
    let memory =
        job.operands.iter().map(|it| Memory::new(&queue, it).with_context(|| title(&it.binding)));
    let memory = memory.collect::<Result<Vec<_>>>()?;
    let bound = || job.operands.iter().zip(&memory);

    let mut args = vec![Arg::bytes(Slot::PUSH, &job.push)];
    args.extend(bound().map(|(operand, memory)| match memory {
        Memory::Buffer(buffer) => Arg::buffer(operand.binding.slot, buffer),
        Memory::Image(image) => Arg::image(operand.binding.slot, image),
    }));
    let images =
        || kernel.interface().bindings.iter().filter_map(|it| Some((it.slot, it.image.as_ref()?)));
    for binding in kernel.interface().textures().filter(|it| it.kind.has_sampler()) {
        let has_integers = images().any(|(slot, image)| {
            image.class != TexelClass::Float
                && (slot == binding.slot || image.samplers.contains(&binding.slot))
        });
        let filter = if options.nearest || has_integers { Filter::Nearest } else { Filter::Linear };
        args.push(Arg::sampler(binding.slot, Sampler { filter, ..Sampler::default() }));
    }

    let (mut uploads, mut launches) = (Vec::new(), Vec::new());
    for _ in 0..options.repeat.get() {
        let upload = || {
            bound().try_for_each(|(operand, memory)| memory.set(&queue, operand.input.as_deref()))
        };
        uploads.push(timed(|| Ok(upload().and_then(|()| queue.finish())?))?);
        let event = timer.launch(&kernel, job.groups, &args).and_then(|()| timer.record())?;
        event.wait(None)?;
        launches
            .push(Duration::from_nanos(event.times().map_or(0, |times| times.end - times.start)));
        progress.inc(1);
    }
    let get = |(operand, memory): (&Operand, &Memory)| {
        let is_wanted = operand.binding.writes || operand.output.is_some();
        is_wanted.then(|| Ok(memory.get(&queue, operand.shape.bytes()?)?)).transpose()
    };
    let (contents, download) = with_time(|| bound().map(get).collect())?;
    let times = json!({
        "device": adapter.selector(), "name": adapter.info.name, "build_ms": milliseconds(build),
        "upload_ms": milliseconds(median(&mut uploads)), "kernel_ms": milliseconds(median(&mut launches)), "download_ms": milliseconds(download),
    });
    Ok(Outcome { contents, times })
}
