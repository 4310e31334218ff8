//! A client's end of a session: its orders on their way out, and its loss.

mod calls;
mod progress;
mod rivals;
mod server_clock;

use super::shares::Shares;
use crate::channel::{self, Channel, Writer};
use crate::greeting::{CONTROL, Ticket};
use crate::line::Line;
use crate::protocol::{Id, Order, Span};
use crate::route::Route;
use bytes::BytesMut;
use calls::Pool;
use gpuproxy_core::executor::{Stamp, TIMELINES, Waker};
use gpuproxy_core::threads::{lock_soon, spawn};
use gpuproxy_core::{Error, Result, error};
use parking_lot::{Condvar, Mutex, MutexGuard};
use progress::{Awaited, Fetched};
use rivals::News;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

/// A producer that is this far ahead sends its orders itself, and so waits for the server.
const MAX_UNSENT_BYTES: usize = 256 << 10;

/// A producer that waits for its orders sends them itself. Once that has happened so often in quick succession, the
/// sender is no longer woken for each, but looks every tick.
const NEEDLESS_LOOKS: u32 = 8;
const TICK: Duration = Duration::from_micros(100);

#[derive(Default)]
struct Outbox {
    frames: BytesMut,
    orders: u64,
    points: [u64; TIMELINES],
    /// How many have gone.
    sent: u64,
    /// The sender will look within a tick, without being woken.
    is_watched: bool,
}

pub struct Link {
    pub route: Arc<Route>,
    pub ticket: Ticket,
    pub shares: Shares,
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
    last_channel: AtomicU32,
    news: Mutex<News>,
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
            route.join(ticket, CONTROL, ticket.grace).map_err(|cause| route.unreachable(cause))?;
        let session = Session(Arc::new(Self {
            route: route.clone(),
            ticket,
            shares: Shares::default(),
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
            last_channel: CONTROL.into(),
            news: Mutex::default(),
            loss: OnceLock::new(),
        }));
        let (sender, listener) = (session.0.clone(), session.0.clone());
        let (due, wakers) = mpsc::channel::<Waker>();
        spawn("gp-send", move || sender.keep_sending())?;
        // A waker may close the device, and so wait for what the listener has yet to hear.
        spawn("gp-wake", move || wakers.iter().for_each(|wake| wake()))?;
        spawn("gp-listen", move || listener.keep_listening(reader, &due))?;
        Ok(session)
    }

    pub fn new_id(&self) -> Id {
        self.next_id.fetch_add(1, SeqCst)
    }

    pub fn new_channel(&self) -> u32 {
        self.last_channel.fetch_add(1, SeqCst) + 1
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
        self.pool.lock().close();
        self.has_channel.notify_all();
        drop(self.outbox.lock());
        self.has_orders.notify_all();
        loss
    }

    /// Has it sent soon. A failure shows as the device's loss.
    pub fn order(&self, order: &Order) {
        self.order_with(order, |_| ());
    }

    /// As [`Self::order`], but it never waits for a server that is behind.
    pub fn order_at_once(&self, order: &Order) {
        self.post(order, |_| ());
    }

    fn order_with(&self, order: &Order, note: impl FnOnce(&mut Outbox)) {
        if self.post(order, note) > MAX_UNSENT_BYTES {
            self.flush();
        }
    }

    /// How many have been given.
    pub fn orders(&self) -> u64 {
        self.outbox.lock().orders
    }

    /// Returns how many bytes are unsent.
    fn post(&self, order: &Order, note: impl FnOnce(&mut Outbox)) -> usize {
        let mut outbox = lock_soon(&self.outbox);
        let needs_waking = outbox.frames.is_empty() && !outbox.is_watched;
        let encoded = channel::encode(order, &mut outbox.frames);
        outbox.orders += 1;
        note(&mut outbox);
        let unsent = outbox.frames.len();
        drop(outbox);
        match encoded {
            Err(cause) => _ = self.lose(cause),
            Ok(()) if needs_waking => _ = self.has_orders.notify_one(),
            Ok(()) => {}
        }
        unsent
    }

    /// Returns the new point's number. The stamps and what it fetches are filled in by the time that it is reached.
    pub fn add_point(
        &self,
        stream: Id,
        timeline: usize,
        stamps: Vec<Stamp>,
        fetch: Option<(Span, Fetched)>,
    ) -> u64 {
        let (mut number, (fetch, slot)) = (0, fetch.unzip());
        self.order_with(&Order::Point { stream, timeline: timeline as u8, fetch }, |outbox| {
            outbox.points[timeline] += 1;
            number = outbox.points[timeline];
            if !stamps.is_empty() || slot.is_some() {
                let mut awaited = self.awaited.lock();
                awaited.stamps[timeline].extend(stamps);
                awaited.fetches[timeline].extend(slot);
            }
        });
        number
    }

    /// Returns how many orders have been sent.
    pub fn flush(&self) -> u64 {
        let mut writer = lock_soon(&self.writer);
        let mut outbox = lock_soon(&self.outbox);
        let (frames, orders) = (outbox.frames.split(), outbox.orders);
        outbox.sent = orders;
        drop(outbox);
        if let Err(cause) = writer.write_raw(&frames) {
            self.lose(cause);
        }
        orders
    }

    fn keep_sending(&self) {
        let (mut outbox, mut needless_looks) = (self.outbox.lock(), 0);
        while self.check_health().is_ok() {
            let (sent, start) = (outbox.sent, Instant::now());
            outbox.is_watched = needless_looks >= NEEDLESS_LOOKS;
            if outbox.is_watched {
                self.has_orders.wait_for(&mut outbox, TICK);
            } else if outbox.frames.is_empty() {
                self.has_orders.wait(&mut outbox);
            }
            let was_needless = outbox.sent > sent && start.elapsed() < 3 * TICK;
            needless_looks = if was_needless { NEEDLESS_LOOKS.min(needless_looks + 1) } else { 0 };
            if !outbox.frames.is_empty() {
                MutexGuard::unlocked(&mut outbox, || self.flush());
            }
        }
    }
}
