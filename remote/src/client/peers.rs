//! Has one session's worker reach into another session, so that data and completions do not pass through the client.

use super::encode::span;
use super::executor::{Object, RemoteDevice};
use super::link::Link;
use crate::protocol::{Call, Id, MAX_GUESTS, Order};
use gpuproxy_core::Result;
use gpuproxy_core::command::Region;
use gpuproxy_core::executor::Marks;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// Lasts until either device is closed.
pub struct Visit {
    guest: Arc<Link>,
    host: Arc<Link>,
    /// The host, as the guest knows it.
    peer: Id,
    channels: [u32; 2],
    /// The guest's and the host's, for moving data.
    streams: [Id; 2],
    has_failed: AtomicBool,
}

static VISITS: Mutex<Vec<Arc<Visit>>> = Mutex::new(Vec::new());

pub fn end_visits(link: &Arc<Link>) {
    let involves =
        |visit: &mut Arc<Visit>| Arc::ptr_eq(&visit.guest, link) || Arc::ptr_eq(&visit.host, link);
    let ended: Vec<_> = VISITS.lock().extract_if(.., involves).collect();
    drop(ended);
}

impl RemoteDevice {
    pub fn visit(&self, host: &Arc<Link>) -> Option<Arc<Visit>> {
        if !self.has_peers || host.route.is_local() || Arc::ptr_eq(host, &self.link) {
            return None;
        }
        let mut visits = VISITS.lock();
        let guests = || visits.iter().filter(|visit| Arc::ptr_eq(&visit.host, host));
        match guests().find(|visit| Arc::ptr_eq(&visit.guest, &self.link)) {
            Some(known) => Some(known.clone()).filter(|known| !known.has_failed.load(SeqCst)),
            None if guests().count() == MAX_GUESTS => None,
            None => {
                visits.push(Visit::begin(self.link.clone(), host.clone()).into());
                visits.last().cloned()
            }
        }
    }
}

impl Visit {
    fn begin(guest: Arc<Link>, host: Arc<Link>) -> Self {
        let (peer, channels) = (guest.new_id(), [(); 2].map(|()| host.new_channel()));
        guest.order_at_once(&Order::Meet { peer, ticket: host.ticket, channels });
        let streams = [&guest, &host].map(|link| {
            let stream = link.new_id();
            link.order_at_once(&Order::CreateStream { stream, priority: 0, timed: false });
            stream
        });
        Self { guest, host, peer, channels, streams, has_failed: false.into() }
    }

    /// False if the one server cannot reach the other.
    pub fn pull(&self, dst: &Region, src: &Region) -> Result<bool> {
        Object::of(dst.buffer.resource()).is_blank.store(false, SeqCst);
        let (dst, src) = ((self.streams[0], span(dst)), (self.streams[1], span(src)));
        let pull = Call::Pull { peer: self.peer, after: self.host.flush(), dst, src };
        self.guest.call(pull).inspect(|&is_done: &bool| self.has_failed.store(!is_done, SeqCst))
    }

    /// Holds a stream of the guest until the host has reached the marks. The client says so too once it knows, since
    /// the servers may not hear each other, and only it can tell that the host is lost.
    pub fn follow(&self, stream: Id, marks: Marks) {
        let (guest, host, gate) = (self.guest.clone(), self.host.clone(), self.guest.new_id());
        guest.order(&Order::Await { stream, gate, peer: self.peer, marks, after: host.orders() });
        let tell = move || {
            guest.order_at_once(&Order::Verdict { gate, is_reached: host.has_reached(marks) })
        };
        self.host.notify(marks, Box::new(tell));
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        [self.peer, self.streams[0]]
            .into_iter()
            .for_each(|id| self.guest.order(&Order::Release(id)));
        self.host.order(&Order::Release(self.streams[1]));
        self.channels.into_iter().for_each(|channel| self.host.order(&Order::Dismiss(channel)));
    }
}
