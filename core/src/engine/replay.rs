//! A graph's run of launches, planned once: its barriers are placed, and where it can the driver has recorded it.

use super::hazard::Hazards;
use super::kernel::{EngineKernel, Pipeline};
use super::launch::Arguments;
use super::recording::Recording;
use super::storage::{Access, Storage};
use super::stream::EngineStream;
use crate::command::Sequence;
use crate::{Result, hal};
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub(super) struct Replay {
    recording: Recording,
    prerecorded: Option<Box<dyn hal::Prerecorded>>,
    pub launches: usize,
    /// Each with whether it is written.
    storages: Vec<(Arc<Storage>, bool)>,
    _pipelines: Vec<Arc<Pipeline>>,
}

impl Replay {
    pub fn is_prerecorded(&self) -> bool {
        self.prerecorded.is_some()
    }

    pub fn play(&self, batch: &mut dyn hal::Batch) -> Result<()> {
        match &self.prerecorded {
            // SAFETY: the batch keeps this, and so all that it names.
            Some(prerecorded) => unsafe { batch.run_prerecorded(&**prerecorded) },
            None => self.recording.play(batch),
        }
    }
}

impl EngineStream {
    pub(super) fn replay(&mut self, sequence: &Sequence) -> Result<()> {
        if sequence.prepared.get().is_none() {
            _ = sequence.prepared.set(self.prepare(sequence)?.map(|replay| Arc::new(replay) as _));
        }
        let Some(Some(prepared)) = sequence.prepared.get() else {
            return sequence.launches().try_for_each(|launch| self.launch(launch));
        };
        let replay: Arc<Replay> = prepared.clone().downcast().expect("a graph stays on its device");
        let accesses: Vec<_> = replay
            .storages
            .iter()
            .map(|(storage, writes)| Access { span: storage.span(0, 0), writes: *writes })
            .collect();
        self.record(self.lane, &accesses, 0, |hardware, batch| batch.add_replay(hardware, &replay))
    }

    /// `None` unless each launch is one dispatch of its kernel as it was built.
    fn prepare(&mut self, sequence: &Sequence) -> Result<Option<Replay>> {
        let (mut recording, mut hazards, mut pipelines) =
            (Recording::default(), Hazards::default(), Vec::new());
        let mut storages = FxHashMap::default();
        for launch in sequence.launches() {
            let kernel = EngineKernel::of(launch);
            let mut arguments = Arguments::default();
            self.gather(launch, &mut arguments)?;
            let Some((pipeline, accesses)) =
                kernel.plain.as_ref().filter(|_| self.fits(launch)).zip(arguments.only_buffers())
            else {
                return Ok(None);
            };
            accesses.iter().try_for_each(|access| self.engine.prepare_for_kernels(access.span))?;
            if hazards.admit(accesses.iter().map(|access| (access.span.addresses(), access.writes)))
            {
                recording.barrier();
            }
            for Access { span, writes } in accesses {
                storages
                    .entry(Arc::as_ptr(span.storage))
                    .or_insert_with(|| (span.storage.clone(), false))
                    .1 |= writes;
            }
            pipelines.push(pipeline.clone());
            // SAFETY: validation matched the bindings to the kernel and the limits, and the replay keeps them all.
            unsafe {
                recording.dispatch(
                    &*pipeline.raw,
                    accesses.iter().map(|access| access.binding()),
                    &launch.push,
                    launch.groups,
                )
            };
        }
        let hardware = &self.engine.hardware;
        let has_copies = storages.values().any(|(storage, _)| storage.span(0, 0).is_mirrored());
        let prerecorded = match has_copies {
            true => None,
            false => hardware
                .device
                .prerecord(&|batch| recording.play(batch))
                .map_err(|error| hardware.report(error))?,
        };
        Ok(Some(Replay {
            recording,
            prerecorded,
            launches: pipelines.len(),
            storages: storages.into_values().collect(),
            _pipelines: pipelines,
        }))
    }
}
