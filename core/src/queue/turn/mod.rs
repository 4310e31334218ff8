//! Issues a queue's items, one at a time: paced if the scheduler says so, timed if the queue is, and with their
//! buffers brought to the device first.

mod peers;

use super::held::{Held, Progress, Purpose, Queued};
use super::runners::Runner;
use crate::command::{Command, Launch};
use crate::event::{Completion, Resolution, Span};
use crate::executor::{Issue, Patience, Stamp, Stream, Waker};
use crate::schedule::{Mode, Parcel, Piece, Seat};
use crate::spread::Claims;
use crate::sync::Mutex;
use crate::trace::{self, Track};
use crate::{Device, Error, Result, clock, error};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long a runner watches the device itself before it leaves that to the device's worker, which is slower to tell.
const DRAIN_SPIN: Duration = Duration::from_micros(200);

/// Whoever has this issues the queue's commands.
pub(super) struct Turn {
    stream: Box<dyn Stream>,
    /// Once set, commands are dropped.
    failure: Option<Error>,
    /// Other devices' work that the stream waits for by itself, less what has ended well.
    followed: Option<Arc<Mutex<Resolution>>>,
    reports_times: bool,
    track: Option<Box<Track>>,
    /// Of a timed queue's commands since its last event.
    span: Option<Span>,
    seat: Option<Arc<Seat>>,
    was_paced: bool,
    /// What has been issued on the scheduler's last permit, and not reported yet.
    parcel: Option<Parcel>,
    pub device: Device,
}

impl Turn {
    pub fn new(
        device: Device,
        stream: Box<dyn Stream>,
        seat: Option<Arc<Seat>>,
        reports_times: bool,
        track: Option<Box<Track>>,
    ) -> Self {
        Self {
            stream,
            failure: None,
            followed: None,
            reports_times,
            track,
            span: None,
            seat,
            was_paced: false,
            parcel: None,
            device,
        }
    }

    #[inline]
    pub fn check_not_failed(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Whether its stream is, for its events or for the trace.
    #[inline]
    fn is_timed(&self) -> bool {
        self.reports_times || self.track.is_some()
    }

    #[inline]
    fn seat_in(&self, mode: Mode) -> Option<&Arc<Seat>> {
        self.seat.as_ref().filter(|seat| seat.mode() == mode)
    }

    /// Whether all of a command may be issued now.
    #[inline]
    pub fn admits(&mut self, command: &Command) -> Result<bool> {
        if self.followed.is_some() && !self.catch_up(|| None) && !self.can_send_ahead(command) {
            return Ok(false);
        }
        self.check_not_failed()?;
        let (true, Some(seat)) = (self.is_paced(), &self.seat) else { return Ok(true) };
        let whole = seat.whole(command);
        Ok(!seat.is_too_long(command, &whole) && self.reserve(whole, || None))
    }

    /// Whether the scheduler lets a piece be issued. If not, what `waker` supplies is called when it may.
    fn reserve(&mut self, piece: Piece, waker: impl FnOnce() -> Option<Waker>) -> bool {
        if self.parcel.as_ref().is_some_and(|parcel| !parcel.has_room(&piece)) {
            self.close_parcel();
        }
        self.parcel = self.parcel.take().or_else(|| self.seat.as_ref()?.request(waker));
        self.parcel.as_mut().map(|parcel| parcel.add(piece)).is_some()
    }

    /// Follows the scheduler's word on that.
    #[inline]
    fn is_paced(&mut self) -> bool {
        let is_paced = self.seat_in(Mode::Paced).is_some();
        if std::mem::replace(&mut self.was_paced, is_paced) != is_paced {
            self.stream.set_paced(is_paced);
        }
        is_paced
    }

    #[inline]
    pub fn close_parcel(&mut self) {
        if self.parcel.is_some()
            && let Some((parcel, seat)) = self.parcel.take().zip(self.seat.as_ref())
        {
            seat.report(parcel, self.stream.marks());
        }
    }

    /// `queued` matters only if the queue is timed.
    #[inline]
    pub fn issue(&mut self, command: &Command, patience: Patience, queued: u64) -> Result<Issue> {
        if self.track.is_some() {
            trace::take_paths();
        }
        let issued = if self.device.has_spread() {
            self.issue_claiming(command, patience, queued)?
        } else {
            let issued = self.issue_here(command, patience, queued)?;
            if self.device.has_spread() {
                Claims::default().settle(command)?;
            }
            issued
        };
        if let Some(parcel) = &mut self.parcel {
            parcel.note(issued);
            // A long transfer holds up no other queue.
            if issued == Issue::WouldBlock {
                self.close_parcel();
            }
        } else if let Some(seat) = self.seat_in(Mode::Leading) {
            seat.lead(self.stream.marks());
        }
        Ok(issued)
    }

    #[cold]
    fn issue_claiming(
        &mut self,
        command: &Command,
        patience: Patience,
        queued: u64,
    ) -> Result<Issue> {
        if self.is_timed() && patience == Patience::MayBlock {
            // A migration counts toward its command's time.
            _ = self.issue_here(&Command::Mark, patience, queued)?;
        }
        let drain = || self.device.wait(self.stream.marks(), None).map(drop);
        let Some(claims) = Claims::take(command, patience, drain)? else {
            return Ok(Issue::WouldBlock);
        };
        match self.issue_here(command, patience, queued)? {
            Issue::Issued => claims.settle(command).map(|()| Issue::Issued),
            Issue::WouldBlock => Ok(Issue::WouldBlock),
        }
    }

    #[inline]
    fn issue_here(&mut self, command: &Command, patience: Patience, queued: u64) -> Result<Issue> {
        if self.is_timed() {
            return self.issue_timed(command, patience, queued);
        }
        // SAFETY: only a queue's validation makes the commands that reach its backlog.
        unsafe { self.stream.issue(command, patience) }
    }

    #[cold]
    fn issue_timed(&mut self, command: &Command, patience: Patience, queued: u64) -> Result<Issue> {
        let (submitted, stamps) = (clock::now(), <[Stamp; 2]>::default());
        // SAFETY: as above.
        let issued = unsafe { self.stream.issue_timed(command, patience, &stamps) }?;
        if let (Issue::Issued, [start, end]) = (issued, stamps) {
            let span = Span { queued, submitted, start, end: end.clone() };
            if let Some(track) = &mut self.track {
                track.add(command, span.clone());
            }
            if self.reports_times {
                self.span.get_or_insert(span).end = end;
            }
        }
        Ok(issued)
    }

    /// The turn must come back even from a panic, or every later call would wait for ever.
    pub fn issue_guarded(
        &mut self,
        command: &Command,
        patience: Patience,
        queued: u64,
    ) -> Result<Issue> {
        catch_unwind(AssertUnwindSafe(|| self.issue(command, patience, queued)))
            .unwrap_or_else(|_| Err(error!(Internal, "gpuproxy panicked while running a command")))
    }

    pub fn mark(&mut self, purpose: Purpose) -> Resolution {
        let failure =
            if purpose == Purpose::Finish { self.failure.take() } else { self.failure.clone() };
        let mut resolution = Resolution {
            outcome: failure.map_or(Ok(()), Err),
            span: self.span.take_if(|_| purpose == Purpose::Record),
            origins: self.track.as_ref().map(|track| track.last.clone()).unwrap_or_default(),
            ..Resolution::on_device(&self.device, self.stream.marks())
        };
        if let Some(followed) = &self.followed {
            resolution.merge(followed.lock().clone());
            if purpose == Purpose::Finish {
                self.leave_peers();
            }
        }
        resolution
    }

    pub fn note(&mut self, note: impl FnOnce(&mut Track)) {
        if let Some(track) = &mut self.track {
            note(track);
        }
    }

    fn note_failure(&mut self, outcome: Result<()>) {
        self.failure = self.failure.take().or(outcome.err());
    }

    fn note_failed_wait(&mut self, outcome: Result<()>) {
        self.note_failure(
            outcome.map_err(|error| error.context("the queue waited on something that failed")),
        );
    }

    /// Whether later commands can be issued. If not, what `waker` supplies is called when that may have changed.
    pub fn pass(&mut self, event: &Completion, waker: impl Fn() -> Option<Waker>) -> bool {
        let Some(mut elsewhere) = event.resolution(&waker) else { return false };
        self.note(|track| track.wait_for(&elsewhere.origins));
        let own = elsewhere.work.iter().position(|(device, _)| device.is(&self.device));
        let own = own.map(|at| elsewhere.work.remove(at).1);
        let Some(outcome) = elsewhere
            .poll(|| None)
            .or_else(|| self.follow_peers(&elsewhere).then_some(Ok(())))
            .or_else(|| elsewhere.poll(waker))
        else {
            return false;
        };
        let outcome = own.map_or(Ok(()), |marks| self.stream.follow(marks)).and(outcome);
        self.note_failed_wait(outcome);
        true
    }

    /// `waker` makes what wakes the queue, given who is to release it then.
    pub fn run(&mut self, item: Held, runner: Runner, waker: impl Fn(Runner) -> Waker) -> Progress {
        if !matches!(item, Held::Command(_) | Held::Marker(..)) {
            self.close_parcel();
        }
        let may_go_ahead = match &item {
            _ if self.followed.is_none() => true,
            Held::Command(queued) => self.can_send_ahead(&queued.command),
            other => matches!(other, Held::Marker(..) | Held::Wait(_) | Held::Note(_)),
        };
        if !may_go_ahead && !self.catch_up(|| Some(waker(Runner::Quick))) {
            return Progress::Gated(item);
        }
        match item {
            Held::Marker(event, purpose) => _ = event.resolve(self.mark(purpose)),
            Held::Note(note) => self.note(note),
            Held::Wait(event) if self.pass(&event, || Some(waker(Runner::Quick))) => {}
            Held::Wait(_) => return Progress::Gated(item),
            Held::Command(_) if self.failure.is_some() => {}
            Held::Command(queued) => {
                return self.run_command(
                    queued,
                    if runner == Runner::Patient {
                        Patience::MayBlock
                    } else {
                        Patience::Immediate
                    },
                    || Some(waker(Runner::Scheduler)),
                );
            }
            _ if runner == Runner::Scheduler => return Progress::Needs(Runner::Quick, item),
            Held::Step(_) if self.failure.is_some() => {}
            Held::Step(step) => match step() {
                Ok(next) => return Progress::Next(next),
                Err(error) => self.failure = Some(error),
            },
            Held::Drain => {
                let issued = Resolution::on_device(&self.device, self.stream.marks());
                let Some(outcome) = issued.wait(Some(Instant::now() + DRAIN_SPIN)) else {
                    issued.notify(waker(Runner::Quick));
                    return Progress::Gated(item);
                };
                self.note_failure(outcome);
            }
        }
        Progress::Done
    }

    fn run_command(
        &mut self,
        mut queued: Box<Queued>,
        patience: Patience,
        waker: impl FnOnce() -> Option<Waker>,
    ) -> Progress {
        let Queued { command, time, groups_done } = &mut *queued;
        let is_paced = self.is_paced();
        if let Some(seat) = self.seat.clone().filter(|_| is_paced || *groups_done > 0) {
            let mut piece = seat.whole(command);
            if let (true, Command::Launch(launch)) =
                (seat.is_too_long(command, &piece) || *groups_done > 0, &mut *command)
            {
                match if *groups_done > 0 {
                    Some(true)
                } else {
                    self.stream.can_slice(launch, patience)
                } {
                    Some(true) => piece = seat.slice(launch, *groups_done),
                    Some(false) => {}
                    None => return Progress::Needs(Runner::Patient, Held::Command(queued)),
                }
            }
            if is_paced && !self.reserve(piece, waker) {
                return Progress::Gated(Held::Command(queued));
            }
        }
        let mut issued = self.issue_guarded(command, Patience::Immediate, *time);
        if let (Ok(Issue::WouldBlock), Patience::MayBlock) = (&issued, patience) {
            issued = self.issue_guarded(command, patience, *time);
        }
        match (issued, &*command) {
            (Ok(Issue::WouldBlock), _) => {
                return Progress::Needs(Runner::Patient, Held::Command(queued));
            }
            (Ok(Issue::Issued), Command::Launch(launch @ Launch { part: Some(part), .. })) => {
                *groups_done += part.groups();
                if *groups_done < launch.whole().groups() {
                    return Progress::Next(vec![Held::Command(queued)]);
                }
            }
            (issued, _) => self.failure = issued.err(),
        }
        Progress::Done
    }
}
