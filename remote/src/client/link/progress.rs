//! Hears what the server has reached, and tells those who wait for it.

use super::Link;
use super::server_clock::ServerClock;
use crate::channel::{Reader, spin_until};
use crate::protocol::Report;
use gpuproxy_core::executor::{Marks, Stamp, TIMELINES, Waker};
use gpuproxy_core::{Result, clock};
use serde_bytes::ByteBuf;
use std::collections::VecDeque;
use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

const SPIN: Duration = Duration::from_micros(200);

/// Where the bytes of a read will be, if the server could send them with its point.
pub type Fetched = Arc<OnceLock<ByteBuf>>;

#[derive(Default)]
pub(super) struct Awaited {
    wakers: Vec<(Marks, Waker)>,
    /// Those whose times will be reported, in order.
    pub stamps: [VecDeque<Stamp>; TIMELINES],
    pub fetches: [VecDeque<Fetched>; TIMELINES],
}

impl Link {
    pub(super) fn keep_listening(self: &Arc<Self>, mut reader: Reader, due: &Sender<Waker>) {
        _ = self.take_reports(&mut reader, due).map_err(|cause| self.lose(cause));
        self.wake(due);
    }

    fn take_reports(self: &Arc<Self>, reader: &mut Reader, due: &Sender<Waker>) -> io::Result<()> {
        let mut clock = ServerClock::default();
        loop {
            let (timeline, points, times, fetched, sent) = match reader.receive()? {
                Report::Reached { timeline, points, times, fetched, now } => {
                    (usize::from(timeline) % TIMELINES, points, times, fetched, now)
                }
                Report::Rivals(rivals) => {
                    let (link, rivals) = (self.clone(), rivals.on_own_clock());
                    _ = due.send(Box::new(move || link.hear_of(rivals)));
                    continue;
                }
                Report::Lost(cause) => return Err(io::Error::other(cause)),
            };
            if !self.route.is_local() {
                clock.note_report(sent, clock::now());
            }
            let mut awaited = self.awaited.lock();
            for time in times {
                awaited.stamps[timeline]
                    .pop_front()
                    .inspect(|stamp| stamp.store(clock.convert(time), SeqCst));
            }
            for bytes in fetched {
                let slot = awaited.fetches[timeline].pop_front();
                slot.zip(bytes).map(|(slot, bytes)| slot.set(bytes));
            }
            drop(awaited);
            self.reached[timeline].store(points, SeqCst);
            self.wake(due);
        }
    }

    fn wake(&self, due: &Sender<Waker>) {
        let settled: Vec<_> = self
            .awaited
            .lock()
            .wakers
            .extract_if(.., |(marks, _)| self.is_settled(*marks))
            .collect();
        self.has_progressed.notify_all();
        settled.into_iter().for_each(|(_, wake)| _ = due.send(wake));
    }

    pub fn has_reached(&self, marks: Marks) -> bool {
        marks.points().all(|(timeline, point)| self.reached[timeline].load(SeqCst) >= point)
    }

    pub fn has_reached_all(&self, timeline: usize) -> bool {
        self.reached[timeline].load(SeqCst) >= self.outbox.lock().points[timeline]
    }

    fn is_settled(&self, marks: Marks) -> bool {
        self.loss.get().is_some() || self.has_reached(marks)
    }

    pub fn wait(&self, marks: Marks, deadline: Option<Instant>) -> Result<bool> {
        let start = Instant::now();
        let is_pending = |_: &mut Awaited| !self.is_settled(marks);
        // Only the sender's thread may be kept by a server that is behind.
        if deadline.is_none() && !self.is_settled(marks) {
            self.flush();
        }
        let spin_end = deadline.map_or(start + SPIN, |deadline| deadline.min(start + SPIN));
        spin_until(spin_end, || self.is_settled(marks));
        match deadline {
            _ if self.is_settled(marks) => {}
            Some(deadline) => {
                _ = self.has_progressed.wait_while_until(
                    &mut self.awaited.lock(),
                    is_pending,
                    deadline,
                )
            }
            None => self.has_progressed.wait_while(&mut self.awaited.lock(), is_pending),
        }
        let is_settled = self.is_settled(marks);
        self.check_health().map(|()| is_settled)
    }

    pub fn notify(&self, marks: Marks, wake: Waker) {
        let mut awaited = self.awaited.lock();
        if self.is_settled(marks) {
            drop(awaited);
            wake();
        } else {
            awaited.wakers.push((marks, wake));
        }
    }
}
