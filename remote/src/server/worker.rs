//! The process that serves one client. It exits when that client or the server goes, which frees everything.

use super::calls::Calls;
use super::objects::Objects;
use super::orders::Orders;
use super::points::Points;
use super::{Brief, accept, keep_private};
use crate::channel::{Channel, Reader, Writer};
use crate::connection::Connection;
use crate::credentials;
use crate::greeting::{CONTROL, HANDSHAKE_TIME, Join, most_in_flight};
use crate::line::{Line, Recovery};
use crate::protocol::{Dated, MAX_CALL_CHANNELS, MAX_GUESTS, Report};
use crate::route::Route;
use crate::socket::Socket;
use crate::window::Window;
use gpuproxy_core::executor::Standing;
use gpuproxy_core::{Backends, Result, error};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use rustls::ServerConfig;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// With the control channel, and room for guests whose dismissal is on its way.
const MAX_CHANNELS: usize = 1 + MAX_CALL_CHANNELS + 4 * MAX_GUESTS;

pub(super) struct Worker {
    pub backends: &'static Backends,
    pub objects: Objects,
    pub orders: Orders,
    /// The servers that it may connect to.
    pub peers: Vec<Arc<Route>>,
    pub to_arbiter: Mutex<Writer>,
    from_arbiter: Mutex<Reader>,
    brief: Brief,
    tls: Option<Arc<ServerConfig>>,
    points: OnceLock<Arc<Points>>,
    channels: AtomicUsize,
    /// By their channels' numbers.
    lines: Mutex<FxHashMap<u32, Arc<Line>>>,
    /// Taken after the lines. A guest may still be on its way to one of these.
    dismissed: Mutex<FxHashSet<u32>>,
}

/// Without running destructors, which a driver's threads may still be using.
pub(super) fn exit(code: i32) -> ! {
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
        door.write_all(&[0])?;
        let arbiter = Connection::new(Socket::new(door.receive_descriptor()?, None), None)?;
        Ok((door, brief, Channel::brief(arbiter)))
    };
    let (door, brief, arbiter) = start().map_err(failed)?;
    let (points, orders, channels, lines, dismissed) = Default::default();
    let for_peers = brief.credentials.as_deref().filter(|_| !brief.peers.is_empty());
    let as_client = for_peers.map(credentials::for_connecting).transpose()?;
    let peers = as_client
        .iter()
        .flat_map(|tls| brief.peers.iter().map(|it| Route::to_peer(it, tls.clone())));
    let worker: &Worker = Box::leak(Box::new(Worker {
        peers: peers.collect(),
        to_arbiter: arbiter.writer.into(),
        from_arbiter: arbiter.reader.into(),
        backends,
        objects: Objects::new(brief.max_memory),
        tls: brief.credentials.as_deref().map(credentials::for_server).transpose()?,
        brief,
        points,
        orders,
        channels,
        lines,
        dismissed,
    }));
    while worker.points.get().is_some()
        || door.has_input(HANDSHAKE_TIME).map_err(failed)?
        || worker.points.get().is_some()
    {
        let Ok(socket) = door.receive_descriptor() else { break };
        if worker.channels.load(SeqCst) <= 2 * MAX_CHANNELS {
            let socket = Socket::new(socket, Some(Instant::now() + HANDSHAKE_TIME));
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
    fn serve(&'static self, socket: Socket) -> io::Result<()> {
        let mut connection = accept(socket, self.tls.clone())?;
        let Join { secret, channel: number, received } = Join::hear(&mut connection)?;
        let difference =
            secret.iter().zip(self.brief.secret).fold(0, |any, (given, own)| any | given ^ own);
        let mut lines = self.lines.lock();
        let known = lines.get(&number).cloned();
        if difference != 0
            || known.is_none()
                && (self.dismissed.lock().contains(&number) || lines.len() == MAX_CHANNELS)
        {
            return Err(io::Error::other("its secret or its number is wrong"));
        } else if let Some(line) = known {
            drop(lines);
            return line
                .replace(|own| Join::grant(&mut connection, own).map(|()| (connection, received)));
        }
        Join::grant(&mut connection, 0)?;
        // The session lasts as long as its control channel, and an idle channel is resumed only when it is needed.
        let grace = (number == CONTROL).then_some(self.brief.grace);
        let recovery = if self.tls.is_some() { Recovery::Await(grace) } else { Recovery::None };
        let socket = connection.input.socket.clone();
        let channel = Channel::on(Line::new(connection, recovery, most_in_flight(number)));
        lines.insert(number, channel.reader.line.clone());
        drop(lines);
        if number != CONTROL {
            let window = if self.tls.is_some() { Window::private() } else { Window::offer(socket) };
            let line = channel.reader.line.clone();
            return window
                .and_then(|window| Calls { worker: self, channel, window, is_pinned: None }.serve())
                .inspect_err(|_| line.close());
        }
        let Channel { mut reader, writer } = channel;
        self.points.get_or_init(|| Points::new(writer));
        let Err(cause) = self.obey(&mut reader);
        self.lose(cause)
    }

    /// Once the control channel has been joined, which comes before any order or call.
    pub fn points(&self) -> &Arc<Points> {
        self.points.wait()
    }

    pub fn dismiss(&self, channel: u32) {
        self.dismissed.lock().insert(channel);
        let line = self.lines.lock().remove(&channel);
        line.inspect(|line| line.close());
    }

    pub fn lose(&self, cause: impl std::fmt::Display) -> ! {
        self.points().send(&Report::Lost(error!(DeviceLost, "{cause}")));
        exit(0)
    }

    /// Returns what the hardware's other clients want of it, and from then on tells the client of each change.
    pub fn meet_rivals(&'static self, hardware: &[u8]) -> io::Result<Standing> {
        self.to_arbiter.lock().send(&hardware)?;
        let first = self.from_arbiter.lock().receive();
        std::thread::spawn(move || {
            while let Ok(rivals) = self.from_arbiter.lock().receive() {
                self.points().send(&Report::Rivals(Dated::now(rivals)));
            }
        });
        first
    }
}
