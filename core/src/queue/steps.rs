//! Commands that the host takes part in: functions, values in memory, and launches whose grid is in a buffer.

use super::held::{Held, Queued};
use super::watch::Watch;
use super::word::{Awaited, Condition, Word};
use crate::command::{Command, Loan, Region};
use crate::executor::Patience;
use crate::image::Backing;
use crate::{Arg, Buffer, Event, Kernel, Queue, Result, error, sync};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Makes the items of one such command, as often as a graph needs them.
#[derive(Clone)]
pub(super) struct Procedure {
    items: Arc<dyn Fn() -> Vec<Held> + Send + Sync>,
    /// What it has the device use, which a graph must check before each replay.
    pub objects: Arc<[Backing]>,
}

/// Reads up to three words, and has `step` go on with them.
fn read_then(
    src: Region<'static>,
    step: impl FnOnce([u32; 3]) -> Result<Vec<Held>> + Send + 'static,
) -> Vec<Held> {
    let words = Arc::<[AtomicU32; 3]>::default();
    // SAFETY: the step owns the memory, and is not run or dropped until the drain has passed.
    let dst = unsafe { Loan::new(Arc::as_ptr(&words).cast_mut().cast()) };
    let step = Box::new(move || step(words.each_ref().map(|word| word.load(Relaxed))));
    vec![Queued::hold(Command::Read { src, dst }, 0), Held::Drain, Held::Step(step)]
}

impl Procedure {
    /// Runs `step` in its turn, and if it `drains`, once the host has seen all earlier commands complete.
    fn of_step(drains: bool, step: impl Fn() -> Result<Vec<Held>> + Send + Sync + 'static) -> Self {
        let step = Arc::new(step);
        let items = Arc::new(move || {
            let step = step.clone();
            drains
                .then_some(Held::Drain)
                .into_iter()
                .chain([Held::Step(Box::new(move || step()))])
                .collect()
        });
        Self { items, objects: Arc::default() }
    }

    /// `launch` is bound, and gets its grid from the 12 bytes of `grid`.
    pub(super) fn indirect(launch: Command<'static>, grid: Region<'static>) -> Self {
        let (launch, mut objects) =
            (Arc::new(launch), vec![Backing::Rows(Buffer::clone(&grid.buffer))]);
        launch.each_use(&mut |it| objects.push(it.object.to_backing()));
        let items = Arc::new(move || {
            let launch = launch.clone();
            read_then(grid.clone(), move |groups| {
                let mut launch = Command::to_owned(&launch)?;
                if let Command::Launch(launch) = &mut launch {
                    launch.groups = groups;
                    launch.check_grid()?;
                }
                Ok((!groups.contains(&0)).then(|| Queued::hold(launch, 0)).into_iter().collect())
            })
        });
        Self { items, objects: objects.into() }
    }

    pub(super) fn items(&self) -> Vec<Held> {
        (self.items)()
    }
}

impl Queue {
    /// Runs `function` on a thread of the library's, after earlier commands and before later ones. It may block and use
    /// the library, but not wait for this queue. Its failure is the queue's, and a failed queue does not call it.
    pub fn host_function(
        &self,
        function: impl Fn() -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        let (function, aside) = (Arc::new(function), sync::Aside::book()?);
        self.perform(&Procedure::of_step(true, move || {
            let (function, done) = (function.clone(), Event::on_host());
            let wait = Held::Wait(done.completion.clone());
            aside.run(move || {
                let outcome = catch_unwind(AssertUnwindSafe(|| function()));
                // First, so that what it owns is gone by the time that the queue is finished.
                drop(function);
                _ = done.signal(
                    outcome.unwrap_or_else(|_| Err(error!(Internal, "a host function panicked"))),
                );
            });
            Ok(vec![wait])
        }))
    }

    /// Writes a word of 32 or 64 `bits` once all earlier commands are complete. The host never sees half of it.
    pub fn write_value(&self, buffer: &Buffer, offset: u64, bits: u32, value: u64) -> Result<()> {
        let word = Word::new(buffer, offset, bits)?;
        word.check_fits(value)?;
        if word.is_on_host() {
            return self.perform(&Procedure::of_step(true, move || {
                word.store(value).map(|()| Vec::new())
            }));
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
        let awaited = Awaited::new(Word::new(buffer, offset, bits)?, condition)?;
        let watch = |awaited| Ok(Watch::start(awaited)?.map(Held::Wait).into_iter().collect());
        if awaited.word.is_on_host() || !buffer.device().is(self.device()) {
            return self.perform(&Procedure::of_step(true, move || watch(awaited.clone())));
        }
        // The first look goes with the earlier commands.
        self.perform(&Procedure::of_step(false, move || {
            let awaited = awaited.clone();
            Ok(read_then(awaited.word.region().to_owned(), move |[low, high, _]| {
                if awaited.is_met_by(u64::from(high) << 32 | u64::from(low)) {
                    Ok(Vec::new())
                } else {
                    watch(awaited)
                }
            }))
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
