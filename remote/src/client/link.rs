//! A client's end of a session: its orders on their way out, its pool of channels for calls, and what has been reached.

use super::route::Route;
use crate::channel::{self, Channel, Reader, Writer};
use crate::greeting::{CONTROL, Ticket};
use crate::line::Line;
use crate::protocol::{Call, Id, MAX_CALL_CHANNELS, Order, Report, Request};
use crate::window::Window;
use bytes::BytesMut;
use gpuproxy_core::executor::{Marks, Stamp, TIMELINES, Waker};
use gpuproxy_core::{Error, Result, clock, error};
use parking_lot::{Condvar, Mutex};
use serde::de::DeserializeOwned;
use std::collections::VecDeque;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// A producer that is this far ahead sends its orders itself, and so waits for the server.
const MAX_UNSENT_BYTES: usize = 256 << 10;
const SPIN: Duration = Duration::from_micros(200);
/// Two machines' clocks drift apart by less than one part in this many.
const DRIFT: u64 = 10_000;

#[derive(Default)]
struct Outbox {
    frames: BytesMut,
    orders: u64,
    points: [u64; TIMELINES],
}

#[derive(Default)]
struct Awaited {
    wakers: Vec<(Marks, Waker)>,
    /// Those whose times will be reported, in order.
    stamps: [VecDeque<Stamp>; TIMELINES],
}

#[derive(Default)]
struct Pool {
    idle: Vec<(Channel, Window)>,
    /// Of all that are open.
    lines: Vec<Arc<Line>>,
    busy: usize,
    /// The last channel's number.
    opened: u8,
}

pub struct Link {
    pub route: Arc<Route>,
    ticket: Ticket,
    control: Arc<Line>,
    /// Taken before the outbox.
    writer: Mutex<Writer>,
    outbox: Mutex<Outbox>,
    has_orders: Condvar,
    reached: [AtomicU64; TIMELINES],
    awaited: Mutex<Awaited>,
    has_progressed: Condvar,
    pool: Mutex<Pool>,
    has_channel: Condvar,
    next_id: AtomicU64,
    loss: OnceLock<Error>,
}

/// Ends the session when it is dropped.
pub struct Session(pub Arc<Link>);

impl std::ops::Deref for Session {
    type Target = Arc<Link>;

    fn deref(&self) -> &Arc<Link> {
        &self.0
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.order(&Order::Close);
        self.flush();
        self.end(error!(DeviceLost, "the device is closed"));
    }
}

impl Link {
    pub fn connect(route: &Arc<Route>) -> Result<Session> {
        let ticket = route.start_session()?;
        let (Channel { reader, writer }, _) =
            route.join(ticket, CONTROL).map_err(|cause| route.unreachable(cause))?;
        let session = Session(Arc::new(Self {
            route: route.clone(),
            ticket,
            control: reader.line.clone(),
            writer: writer.into(),
            outbox: Mutex::default(),
            has_orders: Condvar::new(),
            reached: Default::default(),
            awaited: Mutex::default(),
            has_progressed: Condvar::new(),
            pool: Mutex::default(),
            has_channel: Condvar::new(),
            next_id: 0.into(),
            loss: OnceLock::new(),
        }));
        let (sender, listener) = (session.0.clone(), session.0.clone());
        let thread = |name: &str| std::thread::Builder::new().name(name.into());
        let (due, wakers) = mpsc::channel::<Waker>();
        thread("gp-send")
            .spawn(move || sender.keep_sending())
            // A waker may close the device, and so wait for what the listener has yet to hear.
            .and_then(|_| thread("gp-wake").spawn(move || wakers.iter().for_each(|wake| wake())))
            .and_then(|_| thread("gp-listen").spawn(move || listener.listen(reader, &due)))
            .map_err(|cause| error!(OutOfMemory, "cannot start a thread: {cause}"))?;
        Ok(session)
    }

    pub fn new_id(&self) -> Id {
        self.next_id.fetch_add(1, SeqCst)
    }

    #[inline]
    pub fn check_health(&self) -> Result<()> {
        self.loss.get().map_or(Ok(()), |loss| Err(loss.clone()))
    }

    fn lose(&self, cause: impl std::fmt::Display) -> Error {
        self.end(error!(
            DeviceLost,
            "the device at {} is lost ({cause}); open it again",
            self.route.place()
        ))
    }

    fn end(&self, reason: Error) -> Error {
        let loss = self.loss.get_or_init(|| reason).clone();
        self.control.close();
        let mut pool = self.pool.lock();
        pool.idle.clear();
        pool.lines.drain(..).for_each(|line| line.close());
        drop(pool);
        drop(self.outbox.lock());
        self.has_orders.notify_all();
        loss
    }

    /// Has it sent soon. A failure shows as the device's loss.
    pub fn order(&self, order: &Order) {
        self.order_with(order, |_| ());
    }

    fn order_with(&self, order: &Order, note: impl FnOnce(&mut Outbox)) {
        let mut outbox = self.outbox.lock();
        let (was_empty, encoded) =
            (outbox.frames.is_empty(), channel::encode(order, &mut outbox.frames));
        outbox.orders += 1;
        note(&mut outbox);
        let is_far_ahead = outbox.frames.len() > MAX_UNSENT_BYTES;
        drop(outbox);
        match encoded {
            Err(cause) => _ = self.lose(cause),
            Ok(()) if is_far_ahead => _ = self.flush(),
            Ok(()) if was_empty => _ = self.has_orders.notify_one(),
            Ok(()) => {}
        }
    }

    /// Returns the new point's number. The stamps are filled in by the time that it is reached.
    pub fn add_point(&self, stream: Id, timeline: usize, stamps: Vec<Stamp>) -> u64 {
        let mut number = 0;
        self.order_with(&Order::Point { stream, timeline: timeline as u8 }, |outbox| {
            outbox.points[timeline] += 1;
            number = outbox.points[timeline];
            if !stamps.is_empty() {
                self.awaited.lock().stamps[timeline].extend(stamps);
            }
        });
        number
    }

    /// Returns how many orders have been sent.
    fn flush(&self) -> u64 {
        let mut writer = self.writer.lock();
        let mut outbox = self.outbox.lock();
        let (frames, orders) = (outbox.frames.split(), outbox.orders);
        drop(outbox);
        if let Err(cause) = writer.write_raw(&frames) {
            self.lose(cause);
        }
        orders
    }

    fn keep_sending(&self) {
        while self.check_health().is_ok() {
            let is_idle =
                |outbox: &mut Outbox| outbox.frames.is_empty() && self.check_health().is_ok();
            self.has_orders.wait_while(&mut self.outbox.lock(), is_idle);
            self.flush();
        }
    }

    fn listen(&self, mut reader: Reader, due: &Sender<Waker>) -> io::Result<()> {
        let outcome = self.take_reports(&mut reader, due);
        _ = outcome.as_ref().map_err(|cause| self.lose(cause));
        self.wake(due);
        outcome
    }

    fn take_reports(&self, reader: &mut Reader, due: &Sender<Waker>) -> io::Result<()> {
        // What to add to the server's times, and when that was last bounded.
        let mut offset: Option<(i64, u64)> = None;
        loop {
            let (timeline, points, times, sent) = match reader.receive()? {
                Report::Reached { timeline, points, times, now } => {
                    (usize::from(timeline) % TIMELINES, points, times, now)
                }
                Report::Lost(cause) => return Err(io::Error::other(cause)),
            };
            // No report arrives before it is sent, so the quickest one bounds the clocks' difference best.
            let now = clock::now();
            let drifted = offset
                .map_or(i64::MAX, |(old, then)| old.saturating_add_unsigned((now - then) / DRIFT));
            let shift =
                if self.route.is_local() { 0 } else { drifted.min(now.wrapping_sub(sent) as i64) };
            offset = Some((shift, now));
            let mut awaited = self.awaited.lock();
            for time in times {
                awaited.stamps[timeline]
                    .pop_front()
                    .inspect(|stamp| stamp.store(time.wrapping_add_signed(shift), SeqCst));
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

    fn is_settled(&self, marks: Marks) -> bool {
        self.loss.get().is_some()
            || marks.points().all(|(timeline, point)| self.reached[timeline].load(SeqCst) >= point)
    }

    pub fn wait(&self, marks: Marks, deadline: Option<Instant>) -> Result<bool> {
        let start = Instant::now();
        let is_pending = |_: &mut Awaited| !self.is_settled(marks);
        // Only the sender's thread may be kept by a server that is behind.
        if deadline.is_none() && !self.is_settled(marks) {
            self.flush();
        }
        let spin_end = deadline.map_or(start + SPIN, |deadline| deadline.min(start + SPIN));
        while !self.is_settled(marks) && Instant::now() < spin_end {
            std::thread::yield_now();
        }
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

    /// Lends a channel, with the number of orders that its requests come after. A broken one loses the device.
    pub fn with_channel<T>(
        &self,
        talk: impl FnOnce(&mut Channel, &mut Window, u64) -> io::Result<Result<T>>,
    ) -> Result<T> {
        let after = self.flush();
        let mut pool = self.pool.lock();
        self.has_channel.wait_while(&mut pool, |pool| pool.busy == MAX_CALL_CHANNELS);
        self.check_health()?;
        pool.busy += 1;
        let idle = pool.idle.pop();
        pool.opened = pool.opened.saturating_add(idle.is_none().into());
        let number = pool.opened;
        drop(pool);
        let join = || {
            let joined = self.route.join_calls(self.ticket, number);
            joined.inspect(|(channel, _)| self.pool.lock().lines.push(channel.reader.line.clone()))
        };
        let outcome = idle.map_or_else(join, Ok).map_err(|cause| self.lose(cause)).and_then(
            |(mut channel, mut window)| {
                let outcome = match talk(&mut channel, &mut window, after) {
                    Err(unsent) if unsent.kind() == io::ErrorKind::InvalidInput => {
                        Err(error!(Limit, "{unsent}"))
                    }
                    outcome => outcome.map_err(|cause| self.lose(cause))?,
                };
                self.pool.lock().idle.push((channel, window));
                outcome
            },
        );
        self.pool.lock().busy -= 1;
        self.has_channel.notify_one();
        outcome.map_err(|error| match error.kind() {
            gpuproxy_core::ErrorKind::DeviceLost => self.lose(error),
            _ => self.check_health().err().unwrap_or(error),
        })
    }

    pub fn call<T: DeserializeOwned>(&self, call: Call) -> Result<T> {
        self.with_channel(|channel, _, after| {
            channel.writer.send(&Request { after, call }).and_then(|()| channel.reader.receive())
        })
    }
}
