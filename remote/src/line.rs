//! A stream of bytes each way that outlives its connections, so that everything above it happens exactly once.
//!
//! Each end counts what it has received and keeps the last of what it has sent. On a new connection they swap counts,
//! and send again what is missing.

use crate::connection::{Connection, Input, Output};
use crate::socket::{Socket, closed};
use parking_lot::{Condvar, Mutex};
use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The grace period where the other machine says that the peer is gone, as it does when a process has exited.
const BRIEF_GRACE: Duration = Duration::from_secs(2);
const REDIAL_PAUSE: Duration = Duration::from_millis(50);

/// Given this end's count, makes a connection and gives the other end's.
pub type Dial = Box<dyn Fn(u64) -> io::Result<(Connection, u64)> + Send + Sync>;

pub enum Recovery {
    None,
    /// For this long.
    Redial(Duration, Dial),
    /// Waits for [`Line::replace`], for this long or for ever.
    Await(Option<Duration>),
}

struct Incoming {
    input: Input,
    count: u64,
    generation: u64,
}

struct Outgoing {
    output: Output,
    count: u64,
    recent: VecDeque<u8>,
    generation: u64,
}

struct Current {
    socket: Socket,
    generation: u64,
    is_closed: bool,
}

/// Its locks are taken in the order of its fields.
pub struct Line {
    replacing: Mutex<()>,
    incoming: Mutex<Incoming>,
    outgoing: Mutex<Outgoing>,
    current: Mutex<Current>,
    has_changed: Condvar,
    recovery: Recovery,
    /// How many bytes before the latest write can be on their way.
    in_flight: usize,
}

fn grace_after(cause: &io::Error, grace: Duration) -> Duration {
    let is_gone = matches!(cause.kind(), ErrorKind::UnexpectedEof | ErrorKind::ConnectionRefused);
    if is_gone { grace.min(BRIEF_GRACE) } else { grace }
}

/// Until an attempt succeeds, the grace period ends, or it is no longer needed.
pub fn keep_trying<T>(
    grace: Duration,
    is_needed: impl Fn() -> bool,
    attempt: impl Fn() -> io::Result<T>,
) -> io::Result<T> {
    let mut end = Instant::now() + grace;
    loop {
        let outcome = attempt()
            .inspect_err(|cause| end = end.min(Instant::now() + grace_after(cause, grace)));
        if outcome.is_ok() || Instant::now() >= end || !is_needed() {
            return outcome;
        }
        std::thread::sleep(REDIAL_PAUSE);
    }
}

impl Line {
    pub fn new(
        Connection { input, output }: Connection,
        recovery: Recovery,
        in_flight: usize,
    ) -> Arc<Self> {
        Arc::new(Self {
            replacing: Mutex::new(()),
            current: Current { socket: input.socket.clone(), generation: 0, is_closed: false }
                .into(),
            incoming: Incoming { input, count: 0, generation: 0 }.into(),
            outgoing: Outgoing { output, count: 0, recent: VecDeque::new(), generation: 0 }.into(),
            has_changed: Condvar::new(),
            recovery,
            in_flight,
        })
    }

    /// Ends every read and write, on any thread.
    pub fn close(&self) {
        let mut current = self.current.lock();
        current.is_closed = true;
        current.socket.shut_down();
        self.has_changed.notify_all();
    }

    pub fn has_input(&self) -> io::Result<bool> {
        self.incoming.lock().input.is_ready()
    }

    /// At least one byte.
    pub fn read(&self, bytes: &mut [u8]) -> io::Result<usize> {
        loop {
            let mut incoming = self.incoming.lock();
            let (outcome, generation) = (incoming.input.read(bytes), incoming.generation);
            incoming.count += *outcome.as_ref().unwrap_or(&0) as u64;
            drop(incoming);
            match outcome {
                Ok(count) => return Ok(count),
                Err(cause) => self.recover(generation, cause)?,
            }
        }
    }

    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let mut outgoing = self.outgoing.lock();
        let (outcome, generation) = (outgoing.output.write_all(bytes), outgoing.generation);
        if !matches!(self.recovery, Recovery::None) {
            let old = outgoing.recent.len().saturating_sub(self.in_flight);
            outgoing.recent.drain(..old);
            outgoing.recent.extend(bytes);
            outgoing.count += bytes.len() as u64;
        }
        drop(outgoing);
        outcome.or_else(|cause| self.recover(generation, cause))
    }

    /// Returns once the connection of that generation has been replaced.
    fn recover(&self, generation: u64, mut cause: io::Error) -> io::Result<()> {
        let is_broken =
            |current: &mut Current| current.generation == generation && !current.is_closed;
        match &self.recovery {
            Recovery::None => return Err(cause),
            Recovery::Await(None) => {
                self.has_changed.wait_while(&mut self.current.lock(), is_broken)
            }
            Recovery::Await(Some(grace)) => {
                self.has_changed.wait_while_for(
                    &mut self.current.lock(),
                    is_broken,
                    grace_after(&cause, *grace),
                );
            }
            Recovery::Redial(grace, dial) => {
                let (_only_dialler, is_needed) =
                    (self.replacing.lock(), || is_broken(&mut self.current.lock()));
                if is_needed() {
                    cause = keep_trying(*grace, is_needed, || self.replace_alone(dial))
                        .err()
                        .unwrap_or(cause);
                }
            }
        }
        if self.current.lock().generation != generation {
            return Ok(());
        }
        self.close();
        Err(cause)
    }

    pub fn replace(
        &self,
        connect: impl FnOnce(u64) -> io::Result<(Connection, u64)>,
    ) -> io::Result<()> {
        let _only_replacer = self.replacing.lock();
        self.replace_alone(connect)
    }

    fn replace_alone(
        &self,
        connect: impl FnOnce(u64) -> io::Result<(Connection, u64)>,
    ) -> io::Result<()> {
        self.current.lock().socket.shut_down();
        let (mut incoming, mut outgoing) = (self.incoming.lock(), self.outgoing.lock());
        let (connection, theirs) = connect(incoming.count)?;
        let missing = outgoing.count.checked_sub(theirs);
        let Some(first) =
            missing.and_then(|missing| outgoing.recent.len().checked_sub(missing as usize))
        else {
            self.close();
            return Err(io::Error::other("more was lost on the way than was kept"));
        };
        let mut current = self.current.lock();
        if current.is_closed {
            return Err(closed());
        }
        let generation = current.generation + 1;
        *current =
            Current { socket: connection.input.socket.clone(), generation, is_closed: false };
        drop(current);
        self.has_changed.notify_all();
        (incoming.input, incoming.generation) = (connection.input, generation);
        (outgoing.output, outgoing.generation) = (connection.output, generation);
        drop(incoming);
        let Outgoing { output, recent, .. } = &mut *outgoing;
        // If this one breaks too, the next read finds that out.
        _ = output.write_all(&recent.make_contiguous()[first..]);
        tracing::info!(resent = recent.len() - first, "a connection was resumed");
        Ok(())
    }
}
