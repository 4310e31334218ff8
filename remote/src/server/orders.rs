//! Carries out what comes on the control channel.

use super::gates::{Due, Gates, Keys};
use super::objects::Object;
use super::peer::Peer;
use super::points::Point;
use super::worker::{Worker, exit};
use crate::channel::{Reader, decode, spin_until};
use crate::protocol::{Id, Order};
use gpuproxy_core::{DeviceKind, Result, error};
use parking_lot::{Condvar, Mutex};
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// How long the control thread watches a GPU itself, before it leaves that to a thread that is slower to tell.
const SPIN: Duration = Duration::from_micros(200);
/// With more than this behind gates, the client is slowed down. It cannot be stopped, since a verdict may follow.
const MAX_HELD_BYTES: usize = 64 << 20;
const SLOWING: Duration = Duration::from_micros(50);

#[derive(Default)]
pub(super) struct Orders {
    /// Carried out, or held.
    taken: Mutex<u64>,
    has_progressed: Condvar,
    /// Locked while what it held is carried out.
    gates: Mutex<Gates>,
    is_gated: AtomicBool,
    has_opened: Condvar,
}

impl Worker {
    /// Until the first `count` have been carried out, as far as they have one of the keys.
    pub fn await_orders(&self, count: u64, keys: &Keys) {
        let orders = &self.orders;
        spin_until(Instant::now() + SPIN, || *orders.taken.lock() >= count);
        orders.has_progressed.wait_while(&mut orders.taken.lock(), |taken| *taken < count);
        if orders.is_gated.load(SeqCst) {
            orders
                .has_opened
                .wait_while(&mut orders.gates.lock(), |gates| gates.holds_up(keys, count));
        }
    }

    pub fn obey(&'static self, reader: &mut Reader) -> io::Result<std::convert::Infallible> {
        let mut number = 0;
        loop {
            let mut next = Some(reader.frame()?);
            while let Some(frame) = next {
                self.take(number, decode(&frame)?, &frame).map_err(io::Error::other)?;
                number += 1;
                *self.orders.taken.lock() = number;
                self.orders.has_progressed.notify_all();
                next = reader.buffered_frame()?;
            }
            self.report(|| reader.line.has_input().unwrap_or(true)).map_err(io::Error::other)?;
        }
    }

    fn report(&self, is_needed_elsewhere: impl Fn() -> bool) -> Result<()> {
        let Ok(device) = self.objects.device() else { return Ok(()) };
        let (executor, points, start) = (device.executor()?, self.points(), Instant::now());
        // Spinning would take a core from a CPU device.
        let spin = if device.info().kind == DeviceKind::Cpu { Duration::ZERO } else { SPIN };
        while points.report(executor) && start.elapsed() < spin && !is_needed_elsewhere() {}
        points.watch(executor);
        Ok(())
    }

    fn take(&'static self, number: u64, order: Order, frame: &[u8]) -> Result<()> {
        if self.orders.is_gated.load(SeqCst) || matches!(order, Order::Await { .. }) {
            let mut gates = self.orders.gates.lock();
            if gates.hold(number, &order, frame) {
                self.orders.is_gated.store(true, SeqCst);
                if let Order::Await { gate, peer, marks, after, .. } = order {
                    self.objects.peer(peer)?.watch(gate, marks, after);
                } else if gates.bytes() > MAX_HELD_BYTES {
                    self.orders.has_opened.wait_for(&mut gates, SLOWING);
                }
                return Ok(());
            }
        }
        self.carry_out(order)
    }

    fn open_gate(&'static self, gate: Id, is_reached: bool) -> Result<()> {
        let mut gates = self.orders.gates.lock();
        for due in gates.open(gate, is_reached) {
            match due {
                Due::Order(frame) => {
                    self.carry_out(decode(&frame).map_err(|cause| error!(Internal, "{cause}"))?)?
                }
                Due::ReleaseKernel(id) => self.objects.release(id),
                Due::FailStream(id) => self.objects.stream(id)?.lock().has_failed = true,
            }
        }
        self.orders.is_gated.store(!gates.is_empty(), SeqCst);
        self.orders.has_opened.notify_all();
        Ok(())
    }

    fn carry_out(&'static self, order: Order) -> Result<()> {
        let objects = &self.objects;
        match order {
            Order::CreateStream { stream, priority, timed } => {
                objects.create_stream(stream, priority, timed)?
            }
            Order::Close => exit(0),
            Order::CreateBuffer { id, size } => objects.create_buffer(id, size)?,
            Order::Release(id) => objects.release(id),
            Order::Issue { stream, timed, command } => {
                objects.stream(stream)?.lock().issue(&objects.command(&command)?, timed)?
            }
            Order::SetPaced { stream, is_paced } => {
                objects.stream(stream)?.lock().inner.set_paced(is_paced)
            }
            Order::Follow { stream, marks } => {
                let own = self.points().behind(marks);
                objects.stream(stream)?.lock().inner.follow(own)?;
            }
            Order::Point { stream, timeline, fetch } => {
                let stream = objects.stream(stream)?;
                let mut stream = stream.lock();
                // SAFETY: the point keeps it, or else the worker ends.
                let fetch =
                    fetch.map(|span| unsafe { stream.fetch(objects.region(span)?) }).transpose()?;
                let (marks, stamps) = (stream.inner.marks(), std::mem::take(&mut stream.stamps));
                self.points().add(timeline, Point { marks, stamps, fetch })?;
            }
            Order::Meet { peer, ticket, channels } => {
                let open = move |gate| {
                    let outcome = self.open_gate(gate, true).and_then(|()| self.report(|| true));
                    outcome.unwrap_or_else(|cause| self.lose(cause))
                };
                objects.add(
                    peer,
                    Object::Peer(Peer::meet(&self.peers, ticket, channels, open).into()),
                );
            }
            Order::Dismiss(channel) => self.dismiss(channel),
            // Its gate has opened.
            Order::Await { .. } => {}
            Order::Verdict { gate, is_reached } => self.open_gate(gate, is_reached)?,
            Order::Revive(stream) => objects.stream(stream)?.lock().has_failed = false,
            Order::Show(own) => {
                objects.device()?;
                // The worker ends with the server anyway.
                _ = self.to_arbiter.lock().send(&own.on_own_clock());
            }
        }
        Ok(())
    }
}
