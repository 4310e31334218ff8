//! Takes connections, and gives each client a worker process. This process loads no driver, and sees no client's data.

mod answers;
mod arbiter;
mod calls;
mod decode;
mod gates;
mod listener;
mod objects;
mod orders;
mod peer;
mod points;
mod share;
mod stream;
mod worker;

pub use worker::work;

use crate::channel::Channel;
use crate::connection::Connection;
use crate::credentials;
use crate::greeting::{HANDSHAKE_TIME, NO_ROUTE, Ticket, Token, exchange_preambles};
use crate::socket::Socket;
use arbiter::Arbiter;
use gpuproxy_core::{Result, ensure, error};
use listener::{Listener, bind_tcp, bind_unix};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use rustix::process::{DumpableBehavior, set_dumpable_behavior};
use rustls::{ServerConfig, ServerConnection};
use serde::{Deserialize, Serialize};
use std::io::{self, Read};
use std::net::SocketAddr;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// Connections that have not yet proved who they are.
const MAX_HANDSHAKES: usize = 256;
/// How long a new client waits for the worker of one that has just left to exit.
const TURNOVER: Duration = Duration::from_secs(1);

pub enum Endpoint {
    Unix(PathBuf),
    Tcp {
        address: SocketAddr,
        credentials: Option<PathBuf>,
        /// The other servers that it may connect to, each as `HOST:PORT`.
        peers: Vec<String>,
    },
}

/// What a worker is told first.
#[derive(Serialize, Deserialize)]
struct Brief {
    secret: Token,
    credentials: Option<String>,
    peers: Vec<String>,
    max_memory: u64,
    grace: Duration,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub clients: usize,
    /// In bytes, for each client.
    pub memory: u64,
    /// How long a client's objects wait for a broken connection to be made again.
    pub grace: Duration,
}

pub struct Server {
    listener: Listener,
    selector: String,
    tls: Option<(String, Arc<ServerConfig>)>,
    peers: Vec<String>,
    limits: Limits,
    arbiter: Arbiter,
    /// By route. A connection is passed to its worker through this.
    workers: Mutex<FxHashMap<Token, Socket>>,
    has_room: parking_lot::Condvar,
    handshakes: AtomicUsize,
}

fn accept(socket: Socket, tls: Option<Arc<ServerConfig>>) -> io::Result<Connection> {
    let tls = tls.map(ServerConnection::new).transpose().map_err(io::Error::other)?;
    Connection::new(socket, tls.map(Into::into))
}

/// Keeps other processes of this user, such as workers, out of this one's memory.
fn keep_private() -> io::Result<()> {
    Ok(set_dumpable_behavior(DumpableBehavior::NotDumpable)?)
}

fn random_token() -> io::Result<Token> {
    let mut token = NO_ROUTE;
    rustix::rand::getrandom(&mut token, rustix::rand::GetRandomFlags::empty())?;
    Ok(token)
}

impl Server {
    pub fn bind(endpoint: Endpoint, limits: Limits) -> Result<Self> {
        keep_private().map_err(|cause| error!(Io, "cannot protect the process: {cause}"))?;
        let (listener, selector, tls, peers) = match endpoint {
            Endpoint::Unix(path) => {
                let listener = bind_unix(&path)
                    .map_err(|cause| error!(Io, "cannot listen on {}: {cause}", path.display()))?;
                let mark = if path.to_string_lossy().contains('#') { "#" } else { "" };
                (
                    Listener::Unix(listener),
                    format!("unix:{}{mark}", path.display()),
                    None,
                    Vec::new(),
                )
            }
            Endpoint::Tcp { address, credentials: path, peers } => {
                let path = path.unwrap_or_else(credentials::default_server_file);
                let text = credentials::read(&path)?;
                let config = credentials::for_server(&text)
                    .map_err(|error| error.context(path.display()))?;
                let bound = bind_tcp(address).and_then(|it| Ok((it.local_addr()?, it)));
                let (address, listener) =
                    bound.map_err(|cause| error!(Io, "cannot listen on {address}: {cause}"))?;
                (
                    Listener::Tcp(listener),
                    format!("remote://{address}"),
                    Some((text, config)),
                    peers,
                )
            }
        };
        let (arbiter, workers, has_room, handshakes) = Default::default();
        Ok(Self { listener, selector, tls, peers, limits, arbiter, workers, has_room, handshakes })
    }

    /// What a client sets `GPUPROXY_BACKEND` to.
    pub fn selector(&self) -> &str {
        &self.selector
    }

    /// `worker` makes a command that calls [`work`].
    pub fn run(&self, worker: fn() -> Command) -> ! {
        std::thread::scope(|scope| -> ! {
            loop {
                let started = self.listener.next_connection().and_then(|socket| {
                    let place = Handshake::start(&self.handshakes)?;
                    let serve = move || {
                        self.serve(socket, place, worker)
                            .inspect_err(|cause| tracing::warn!("a connection failed: {cause}"))
                    };
                    std::thread::Builder::new().spawn_scoped(scope, serve)
                });
                if let Err(cause) = started {
                    tracing::warn!("a connection was refused: {cause}");
                    // The cause may be a lack of descriptors, which would last.
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
        })
    }

    fn serve(
        &self,
        mut socket: Socket,
        handshake: Handshake,
        worker: fn() -> Command,
    ) -> io::Result<()> {
        let route = exchange_preambles(&mut socket, NO_ROUTE)?;
        if route != NO_ROUTE {
            let worker = self.workers.lock().get(&route).cloned();
            return worker
                .ok_or_else(|| io::Error::other("its session has ended"))?
                .send_descriptor(socket.as_fd());
        }
        let mut lobby =
            Channel::brief(accept(socket, self.tls.as_ref().map(|(_, config)| config.clone()))?);
        let ticket =
            Ticket { route: random_token()?, secret: random_token()?, grace: self.limits.grace };
        let started = self.start_worker(ticket, worker());
        _ = lobby.writer.send(&started.as_ref().map(|_| ticket));
        drop((lobby, handshake));
        let (mut child, standings) = started.map_err(io::Error::other)?;
        // It fails for a session that opens no device.
        _ = self.arbiter.attend(ticket.route, standings);
        let status = child.wait();
        self.workers.lock().remove(&ticket.route);
        self.has_room.notify_one();
        let status = status?;
        status
            .success()
            .then_some(())
            .ok_or_else(|| io::Error::other(format!("its worker ended with {status}")))
    }

    /// With its channel to the arbiter.
    fn start_worker(&self, ticket: Ticket, mut command: Command) -> Result<(Child, Channel)> {
        let (mut workers, most) = (self.workers.lock(), self.limits.clients);
        self.has_room.wait_while_for(&mut workers, |workers| workers.len() >= most, TURNOVER);
        ensure!(workers.len() < most, Limit, "the server has its limit of {most} clients already");
        let mut start = || {
            let (own, its) = UnixStream::pair()?;
            let mut door = Socket::new(own, Some(Instant::now() + HANDSHAKE_TIME));
            let credentials = self.tls.as_ref().map(|(text, _)| text.clone());
            Channel::brief(Connection::new(door.clone(), None)?).writer.send(&Brief {
                secret: ticket.secret,
                credentials,
                peers: self.peers.clone(),
                max_memory: self.limits.memory,
                grace: ticket.grace,
            })?;
            let (standings, its_standings) = UnixStream::pair()?;
            let standings = Channel::brief(Connection::new(Socket::new(standings, None), None)?);
            let mut child = command.stdin(OwnedFd::from(its)).spawn()?;
            // Its reading of the brief must not swallow a descriptor.
            door.read_exact(&mut [0])
                .and_then(|()| door.send_descriptor(its_standings.as_fd()))
                .inspect_err(|_| _ = child.kill().and_then(|()| child.wait()))?;
            io::Result::Ok((child, door, standings))
        };
        let (child, door, standings) =
            start().map_err(|cause| error!(Io, "the server cannot start a worker: {cause}"))?;
        workers.insert(ticket.route, door);
        Ok((child, standings))
    }
}

/// A place among the [`MAX_HANDSHAKES`].
struct Handshake<'a>(&'a AtomicUsize);

impl<'a> Handshake<'a> {
    fn start(count: &'a AtomicUsize) -> io::Result<Self> {
        let (before, place) = (count.fetch_add(1, SeqCst), Self(count));
        (before < MAX_HANDSHAKES)
            .then_some(place)
            .ok_or_else(|| io::Error::other(format!("{MAX_HANDSHAKES} handshakes are under way")))
    }
}

impl Drop for Handshake<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}
