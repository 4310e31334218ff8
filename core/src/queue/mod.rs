//! Validates commands, and gives them to a queue's backlog or to a graph.

mod backlog;
mod graph;
mod held;
mod images;
mod map;
mod memcpy;
mod rects;
mod runners;
mod steps;
mod transfers;
mod turn;
mod watch;
mod word;

pub use graph::Graph;
pub use map::MapMode;
pub(crate) use map::Maps;
pub(crate) use runners::Runners;
pub use transfers::{MAX_PATTERN_BYTES, Scope};
pub use word::{Comparison, Condition};

use crate::buffer::WeakBuffer;
use crate::command::{Command, Launch};
use crate::executor::Patience;
use crate::schedule::{Mode, Seat};
use crate::sharing::NativeHandles;
use crate::trace::{self, Track};
use crate::{Arg, Device, Event, Kernel, Result, Schedule, error, fork};
use backlog::{Backlog, Manner};
use graph::Work;
use held::Purpose;
use parking_lot::Mutex;
use std::sync::{Arc, Weak};
use steps::Procedure;
use turn::Turn;

#[derive(Clone, Copy, Debug, Default)]
pub struct QueueDesc {
    /// With a priority above zero, the queue is also on the hardware's urgent queue, where it has one.
    pub schedule: Schedule,
    /// Whether its events have [times](Event::times). That costs each command a submission of its own.
    pub timed: bool,
}

/// Commands take effect in the order given, and start without a flush.
///
/// After waiting on an event that fails, a queue drops its commands until [`Queue::finish`] reports it.
/// Dropping a queue resumes it, and what it holds still runs.
#[derive(Clone)]
pub struct Queue(Arc<Inner>);

pub(crate) type QueueIdentity = Weak<Inner>;

enum Sink {
    Backlog(Arc<Backlog>),
    Graph(Graph),
}

pub(crate) struct Inner {
    sink: Sink,
    seat: Option<Arc<Seat>>,
    native_handle: u64,
    /// Those that image commands have passed through, and that held ones still keep.
    temporaries: Mutex<Vec<WeakBuffer>>,
    device: Device,
}

impl Drop for Inner {
    fn drop(&mut self) {
        if let (Sink::Backlog(backlog), Ok(())) = (&self.sink, fork::check()) {
            if self.seat.is_some() {
                self.device.runners().close(backlog)
            } else {
                _ = backlog.close()
            }
        }
    }
}

impl Device {
    pub fn create_queue(&self, desc: &QueueDesc) -> Result<Queue> {
        self.executor()?;
        self.queue(Some(self.scheduler().seat(&desc.schedule)?), desc)
    }

    /// For the library's own work. It never holds a command, so what follows on any queue comes after.
    pub(crate) fn direct_queue(&self) -> Result<Queue> {
        self.queue(None, &QueueDesc::default())
    }

    fn queue(&self, seat: Option<Arc<Seat>>, desc: &QueueDesc) -> Result<Queue> {
        let track = (seat.is_some() && trace::is_on()).then(|| Box::new(Track::new(self)));
        let manner = match seat {
            None => Manner::Direct,
            Some(_) if desc.timed || track.is_some() => Manner::Timed,
            Some(_) => Manner::Plain,
        };
        let stream = self
            .executor()?
            .clone()
            .create_stream(desc.schedule.priority, manner == Manner::Timed)?;
        seat.iter().for_each(|_| self.runners().note_queue());
        let native_handle = stream.native_handle();
        let backlog =
            Backlog::new(Turn::new(self.clone(), stream, seat.clone(), desc.timed, track), manner);
        Ok(Queue(Arc::new(Inner {
            sink: Sink::Backlog(backlog),
            seat,
            native_handle,
            temporaries: Mutex::default(),
            device: self.clone(),
        })))
    }
}

impl Queue {
    fn recording(graph: Graph) -> Self {
        Self(Arc::new(Inner {
            device: graph.device().clone(),
            sink: Sink::Graph(graph),
            seat: None,
            native_handle: 0,
            temporaries: Mutex::default(),
        }))
    }

    #[inline]
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    #[inline]
    fn recorded_graph(&self) -> Option<&Graph> {
        if let Sink::Graph(graph) = &self.0.sink { Some(graph) } else { None }
    }

    #[inline]
    fn backlog(&self) -> Result<&Arc<Backlog>> {
        match &self.0.sink {
            Sink::Backlog(backlog) => Ok(backlog),
            Sink::Graph(_) => {
                Err(error!(InvalidValue, "this queue records a graph, which cannot hold this call"))
            }
        }
    }

    /// Fails for a graph's recorder.
    pub(crate) fn identity(&self) -> Result<QueueIdentity> {
        self.backlog().map(|_| Arc::downgrade(&self.0))
    }

    fn is_paced(&self) -> bool {
        self.0.seat.as_ref().is_some_and(|seat| seat.mode() == Mode::Paced)
    }

    /// For what it still holds, too.
    pub fn set_schedule(&self, schedule: &Schedule) -> Result<()> {
        self.device().executor()?;
        self.backlog().and_then(|_| self.0.seat.iter().try_for_each(|seat| seat.set(schedule)))
    }

    /// Names its row in a trace.
    pub fn set_trace_name(&self, name: &str) -> Result<()> {
        self.note(name, |track, name| track.set_name(&name))
    }

    /// Names its later commands in a trace. With an empty label they have their own names again.
    pub fn set_trace_label(&self, label: &str) -> Result<()> {
        self.note(label, |track, label| track.set_label(Some(label).filter(|it| !it.is_empty())))
    }

    fn note(&self, text: &str, note: fn(&mut Track, String)) -> Result<()> {
        self.device().executor()?;
        let (Sink::Backlog(backlog), true) = (&self.0.sink, trace::is_on()) else { return Ok(()) };
        let text = text.to_owned();
        backlog.note(self.device(), Box::new(move |track| note(track, text)))
    }

    /// The object is the hardware queue that its kernels run on, which other queues share.
    pub fn native_handles(&self) -> Result<NativeHandles> {
        Ok(NativeHandles { object: self.0.native_handle, ..self.device().native_handles()? })
    }

    /// Every command is validated, but an empty one goes no further.
    #[inline]
    pub(crate) fn submit(
        &self,
        command: &Command,
        is_empty: bool,
        patience: Patience,
    ) -> Result<()> {
        self.device().executor()?;
        let _call = trace::call(|| command.name());
        match &self.0.sink {
            _ if is_empty => Ok(()),
            Sink::Backlog(backlog) => backlog.submit(self.device(), command, patience),
            Sink::Graph(graph) => {
                command.to_owned().and_then(|command| graph.add(Work::Command(command.into())))
            }
        }
    }

    pub(crate) fn submit_and_wait(&self, command: &Command, is_empty: bool) -> Result<()> {
        self.device().executor()?;
        let _call = trace::call(|| command.name());
        if is_empty {
            self.wait_for_all()
        } else {
            self.backlog()?.submit_and_wait(self.device(), command)
        }
    }

    fn perform(&self, procedure: &Procedure) -> Result<()> {
        self.device().executor()?;
        match &self.0.sink {
            Sink::Backlog(backlog) => backlog.perform(self.device(), procedure.items())?,
            Sink::Graph(graph) => graph.add(Work::Procedure(procedure.clone()))?,
        }
        Ok(())
    }

    /// Runs `groups` workgroups. A slot that the kernel does not use is ignored.
    pub fn launch(&self, kernel: &Kernel, groups: [u32; 3], args: &[Arg]) -> Result<()> {
        if let Some(graph) = self.recorded_graph() {
            return graph.add_launch(kernel, groups, None, args);
        }
        // Bound in place, because moving the command costs as much as validating it.
        let mut command = Command::Launch(Launch::unbound(kernel, groups));
        if let Command::Launch(launch) = &mut command {
            launch.bind(self.device(), kernel, args)?;
        }
        self.submit(&command, groups.contains(&0), Patience::Immediate)
    }

    /// Waits for all that is queued. A failure is reported once, and the queue then runs commands again.
    pub fn finish(&self) -> Result<()> {
        fork::check()?;
        let _call = trace::call(|| "finish");
        self.backlog()?.finish()
    }

    /// As [`Self::finish`], but a failure stays with the queue.
    pub(crate) fn wait_for_all(&self) -> Result<()> {
        self.watch()?.wait(None)
    }

    /// As [`Self::record`], but it leaves the times of earlier commands for the next event.
    pub(crate) fn watch(&self) -> Result<Event> {
        self.mark(Purpose::Watch)
    }

    fn mark(&self, purpose: Purpose) -> Result<Event> {
        self.device().executor()?;
        Ok(Event::watching(self.backlog()?.mark(purpose)))
    }

    /// An event that is complete when all that is queued so far is.
    pub fn record(&self) -> Result<Event> {
        self.mark(Purpose::Record)
    }

    /// Holds later commands until `event`, of any queue or device, is complete. The caller does not wait.
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.device().executor()?;
        self.backlog()?.wait_for(self.device(), &event.completion)
    }

    /// Holds commands that have not gone to the device yet, until [`Self::resume`].
    pub fn suspend(&self) -> Result<()> {
        self.device().executor()?;
        self.backlog()?.set_suspended(true);
        Ok(())
    }

    pub fn resume(&self) -> Result<()> {
        fork::check()?;
        // Even on a lost device, so that waiters behind held commands hear of the loss.
        self.backlog()?.set_suspended(false);
        self.device().executor().map(drop)
    }
}
