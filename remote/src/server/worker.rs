//! The process that serves one client. It exits when that client or the server goes, which frees everything.

use super::calls::Calls;
use super::objects::Objects;
use super::points::Points;
use super::{Brief, accept, keep_private};
use crate::channel::{Channel, Reader, decode};
use crate::connection::Connection;
use crate::credentials;
use crate::greeting::{CONTROL, HANDSHAKE_TIME, Join, most_in_flight};
use crate::line::{Line, Recovery};
use crate::protocol::{MAX_CALL_CHANNELS, Order};
use crate::socket::Socket;
use crate::window::Window;
use gpuproxy_core::executor::Marks;
use gpuproxy_core::{Backends, DeviceKind, Result, error};
use parking_lot::{Condvar, Mutex};
use rustls::ServerConfig;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// How long the control thread watches a GPU itself, before it leaves that to a thread that is slower to tell.
const SPIN: Duration = Duration::from_micros(200);

pub(super) struct Worker {
    pub backends: &'static Backends,
    pub objects: Objects,
    brief: Brief,
    tls: Option<Arc<ServerConfig>>,
    points: OnceLock<Arc<Points>>,
    orders_done: Mutex<u64>,
    has_progressed: Condvar,
    channels: AtomicUsize,
    /// By their channels' numbers.
    lines: Mutex<Vec<Option<Arc<Line>>>>,
}

/// Without running destructors, which a driver's threads may still be using.
fn exit(code: i32) -> ! {
    // SAFETY: nothing is left that needs saving.
    unsafe { libc::_exit(code) }
}

/// Standard input is the socket through which the server passes connections.
pub fn work(backends: &'static Backends) -> Result<()> {
    let failed = |cause| error!(Io, "a worker is for `gpuproxy serve` to start ({cause})");
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report_panic(panic);
        exit(101)
    }));
    let start = || {
        keep_private()?;
        let mut door = Socket::new(io::stdin().as_fd().try_clone_to_owned()?, None);
        let brief: Brief = Channel::brief(Connection::new(door.clone(), None)?).reader.receive()?;
        door.write_all(&[0]).map(|()| (door, brief))
    };
    let (door, brief) = start().map_err(failed)?;
    let (points, orders_done, has_progressed, channels) = Default::default();
    let worker = Arc::new(Worker {
        backends,
        objects: Objects::new(brief.max_memory),
        tls: brief.credentials.as_deref().map(credentials::for_server).transpose()?,
        brief,
        points,
        orders_done,
        has_progressed,
        channels,
        lines: vec![None; 1 + MAX_CALL_CHANNELS].into(),
    });
    while worker.points.get().is_some()
        || door.has_input(HANDSHAKE_TIME).map_err(failed)?
        || worker.points.get().is_some()
    {
        let Ok(socket) = door.receive_descriptor() else { break };
        if worker.channels.load(SeqCst) <= 2 * MAX_CALL_CHANNELS {
            let (worker, socket) =
                (worker.clone(), Socket::new(socket, Some(Instant::now() + HANDSHAKE_TIME)));
            worker.channels.fetch_add(1, SeqCst);
            std::thread::spawn(move || {
                _ = worker
                    .serve(socket)
                    .inspect_err(|cause| tracing::debug!("a channel ended: {cause}"));
                worker.channels.fetch_sub(1, SeqCst);
            });
        }
    }
    exit(0)
}

impl Worker {
    fn serve(&self, socket: Socket) -> io::Result<()> {
        let mut connection = accept(socket, self.tls.clone())?;
        let Join { secret, channel: number, received } = Join::hear(&mut connection)?;
        let difference =
            secret.iter().zip(self.brief.secret).fold(0, |any, (given, own)| any | given ^ own);
        let mut lines = self.lines.lock();
        let place = lines.get_mut(usize::from(number)).filter(|_| difference == 0);
        let place = place.ok_or_else(|| io::Error::other("its secret or its number is wrong"))?;
        if let Some(line) = place.clone() {
            drop(lines);
            return line
                .replace(|own| Join::grant(&mut connection, own).map(|()| (connection, received)));
        }
        Join::grant(&mut connection, 0)?;
        // The session lasts as long as its control channel, and an idle channel is resumed only when it is needed.
        let grace = (number == CONTROL).then_some(self.brief.grace);
        let recovery = if self.tls.is_some() { Recovery::Await(grace) } else { Recovery::None };
        let socket = connection.input.socket.clone();
        let channel = Channel::on(
            place.insert(Line::new(connection, recovery, most_in_flight(number))).clone(),
        );
        drop(lines);
        if number != CONTROL {
            let window =
                if self.tls.is_some() { Window::private() } else { Window::offer(&socket) };
            let line = channel.reader.line.clone();
            return window
                .and_then(|window| Calls { worker: self, channel, window, is_pinned: None }.serve())
                .inspect_err(|_| line.close());
        }
        let Channel { mut reader, writer } = channel;
        let points = self.points.get_or_init(|| Points::new(writer));
        let Err(cause) = self.obey(&mut reader, points);
        points.report_loss(error!(DeviceLost, "{cause}"));
        exit(0)
    }

    pub fn await_orders(&self, count: u64) {
        let start = Instant::now();
        while *self.orders_done.lock() < count && start.elapsed() < SPIN {
            std::thread::yield_now();
        }
        self.has_progressed.wait_while(&mut self.orders_done.lock(), |done| *done < count);
    }

    fn obey(
        &self,
        reader: &mut Reader,
        points: &Arc<Points>,
    ) -> io::Result<std::convert::Infallible> {
        loop {
            let mut next = Some(reader.frame()?);
            while let Some(frame) = next {
                self.carry_out(decode(&frame)?, points).map_err(io::Error::other)?;
                *self.orders_done.lock() += 1;
                self.has_progressed.notify_all();
                next = reader.buffered_frame()?;
            }
            let Ok(device) = self.objects.device() else { continue };
            let (executor, start) = (device.executor().map_err(io::Error::other)?, Instant::now());
            // Spinning would take a core from a CPU device.
            let spin = if device.info().kind == DeviceKind::Cpu { Duration::ZERO } else { SPIN };
            while points.report(executor) && start.elapsed() < spin && !reader.line.has_input()? {}
            points.watch(executor);
        }
    }

    fn carry_out(&self, order: Order, points: &Points) -> Result<()> {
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
                let own: Marks = points.behind(marks);
                objects.stream(stream)?.lock().inner.follow(own)?;
            }
            Order::Point { stream, timeline } => {
                let stream = objects.stream(stream)?;
                let mut stream = stream.lock();
                points.add(timeline, stream.inner.marks(), std::mem::take(&mut stream.stamps))?;
            }
        }
        Ok(())
    }
}
