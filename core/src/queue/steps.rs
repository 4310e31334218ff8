//! Commands that the host takes part in: functions, values in memory, and launches whose grid is in a buffer.

use super::turn::{Held, Queued};
use super::watch::{Condition, Watch, Word};
use crate::command::{Command, Loan, Region};
use crate::executor::Patience;
use crate::{Arg, Buffer, Event, Kernel, Queue, Result, ensure, error, sync};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Makes the items of one such command, as often as a graph needs them.
#[derive(Clone)]
pub(super) struct Procedure(Arc<dyn Fn() -> Vec<Held> + Send + Sync>);

impl Procedure {
    /// Runs `step` once the host has seen all earlier commands complete.
    fn after_drain(step: impl Fn() -> Result<Option<Held>> + Send + Sync + 'static) -> Self {
        let step = Arc::new(step);
        Self(Arc::new(move || {
            let step = step.clone();
            vec![Held::Drain, Held::Step(Box::new(move || step()))]
        }))
    }

    /// As [`Self::after_drain`], with the words of `src`, of which there are up to three.
    fn after_read(
        src: Region<'static>,
        step: impl Fn([u32; 3]) -> Result<Option<Held>> + Send + Sync + 'static,
    ) -> Self {
        let step = Arc::new(step);
        Self(Arc::new(move || {
            let (words, step) = (Arc::<[AtomicU32; 3]>::default(), step.clone());
            // SAFETY: the step owns the memory, and is not run or dropped until the drain has passed.
            let dst = unsafe { Loan::new(Arc::as_ptr(&words).cast_mut().cast()) };
            let step = Box::new(move || step(words.each_ref().map(|word| word.load(Relaxed))));
            vec![
                Queued::hold(Command::Read { src: src.clone(), dst }, 0),
                Held::Drain,
                Held::Step(step),
            ]
        }))
    }

    /// `launch` is bound, and gets its grid from the 12 bytes of `grid`.
    pub(super) fn indirect(launch: Command<'static>, grid: Region<'static>) -> Self {
        Self::after_read(grid, move |groups| {
            let mut launch = launch.to_owned()?;
            if let Command::Launch(launch) = &mut launch {
                launch.groups = groups;
            }
            Ok((!groups.contains(&0)).then(|| Queued::hold(launch, 0)))
        })
    }

    pub(super) fn items(&self) -> Vec<Held> {
        self.0()
    }
}

impl Queue {
    /// Runs `function` on a thread of the library's, after earlier commands and before later ones. It may block and use
    /// the library, but not wait for this queue. Its failure is the queue's, and a failed queue does not call it.
    pub fn host_function(
        &self,
        function: impl Fn() -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        let function = Arc::new(function);
        self.perform(&Procedure::after_drain(move || {
            let (function, done) = (function.clone(), Event::on_host());
            let wait = Held::Wait(done.completion.clone());
            sync::run_aside(move || {
                let outcome = catch_unwind(AssertUnwindSafe(|| function()));
                // First, so that what it owns is gone by the time that the queue is finished.
                drop(function);
                _ = done.signal(
                    outcome.unwrap_or_else(|_| Err(error!(Internal, "a host function panicked"))),
                );
            });
            Ok(Some(wait))
        }))
    }

    /// Writes a word of 32 or 64 `bits` once all earlier commands are complete. The host never sees half of it.
    pub fn write_value(&self, buffer: &Buffer, offset: u64, bits: u32, value: u64) -> Result<()> {
        let word = Word::new(buffer, offset, bits)?;
        ensure!(value <= word.all_bits(), OutOfRange, "{value:#x} does not fit {bits} bits");
        if word.is_on_host() {
            return self.perform(&Procedure::after_drain(move || word.store(value).map(|()| None)));
        }
        let (dst, bytes) =
            (buffer.region(self.device(), offset, word.size())?, value.to_le_bytes());
        self.submit(
            &Command::WriteLast { bytes: bytes[..dst.size as usize].into(), dst },
            false,
            Patience::Immediate,
        )
    }

    /// Once all earlier commands are complete, holds later ones until a word of 32 or 64 `bits` meets the condition.
    /// The host watches the word, so the device stays free.
    pub fn wait_value(
        &self,
        buffer: &Buffer,
        offset: u64,
        bits: u32,
        condition: Condition,
    ) -> Result<()> {
        let word = Word::new(buffer, offset, bits)?;
        condition.check(&word)?;
        let watch = {
            let word = word.clone();
            move || Ok(Watch::start(word.clone(), condition)?.map(Held::Wait))
        };
        if word.is_on_host() || !buffer.device().is(self.device()) {
            return self.perform(&Procedure::after_drain(watch));
        }
        // The first look goes with the earlier commands.
        let src = buffer.region(self.device(), offset, word.size())?.to_owned();
        self.perform(&Procedure::after_read(src, move |[low, high, _]| {
            if condition.holds(u64::from(high) << 32 | u64::from(low), &word) {
                Ok(None)
            } else {
                watch()
            }
        }))
    }

    /// As [`Self::launch`], with the three 32-bit counts of groups that `grid` holds at `offset` when its turn comes.
    pub fn launch_indirect(
        &self,
        kernel: &Kernel,
        grid: &Buffer,
        offset: u64,
        args: &[Arg],
    ) -> Result<()> {
        let grid = grid
            .region(self.device(), offset, 12)
            .map_err(|error| error.context("the grid"))?
            .to_owned();
        match self.recorded_graph() {
            Some(graph) => graph.add_launch(kernel, [1; 3], Some(grid), args),
            None => self.perform(&Procedure::indirect(
                Command::bound_launch(self.device(), kernel, [1; 3], args)?,
                grid,
            )),
        }
    }
}
