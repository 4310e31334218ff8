//! A server's address, and making connections to it.

use crate::channel::Channel;
use crate::connection::Connection;
use crate::credentials::{self, SERVER_NAME};
use crate::greeting::{
    HANDSHAKE_TIME, Join, NO_ROUTE, Ticket, Token, exchange_preambles, most_in_flight,
};
use crate::line::{Line, Recovery, keep_trying};
use crate::socket::Socket;
use crate::window::Window;
use gpuproxy_core::{Error, Result, error};
use rustls::{ClientConfig, ClientConnection};
use std::io;
use std::net::{TcpStream, ToSocketAddrs};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub struct Route {
    /// The selector up to its backend.
    pub prefix: String,
    place: String,
    /// Unless the place is a Unix socket's path.
    tls: Option<Arc<ClientConfig>>,
}

impl Route {
    /// With the rest of the selector, if that starts with an address.
    pub fn parse(selector: &str) -> Option<Result<(Arc<Self>, &str)>> {
        let (scheme, rest) = selector.split_once(':')?;
        let (start, rest, end, tls) = match scheme.trim().to_lowercase().as_str() {
            "unix" => ("unix:", rest, '#', None),
            "remote" => (
                "remote://",
                rest.trim_start_matches(['/', ' ']),
                '/',
                Some(credentials::for_client()),
            ),
            _ => return None,
        };
        // A host has no slash, though a device's name may; a path may have any character.
        let parts = if tls.is_some() { rest.split_once(end) } else { rest.rsplit_once(end) };
        let (place, rest) = parts.unwrap_or((rest, ""));
        let place = place.trim().to_owned();
        Some(
            tls.transpose().map(|tls| {
                (Self { prefix: format!("{start}{place}{end}"), place, tls }.into(), rest)
            }),
        )
    }

    pub fn to_peer(place: &str, tls: Arc<ClientConfig>) -> Arc<Self> {
        Self { prefix: String::new(), place: place.into(), tls: Some(tls) }.into()
    }

    pub fn is_local(&self) -> bool {
        self.tls.is_none()
    }

    pub fn place(&self) -> &str {
        &self.place
    }

    fn socket(&self) -> io::Result<Socket> {
        let deadline = Instant::now() + HANDSHAKE_TIME;
        if self.is_local() {
            let socket = Socket::new(UnixStream::connect(&self.place)?, Some(deadline));
            let stranger = || io::Error::other("another user's process listens there");
            return socket.is_own_users()?.then_some(socket).ok_or_else(stranger);
        }
        let mut stream = Err(io::Error::other("the name has no address"));
        for address in self.place.to_socket_addrs()? {
            stream = stream.or_else(|_| TcpStream::connect_timeout(&address, HANDSHAKE_TIME));
        }
        Socket::tcp(stream?, Instant::now() + HANDSHAKE_TIME)
    }

    fn connect(&self, route: Token) -> io::Result<Connection> {
        let mut socket = self.socket()?;
        exchange_preambles(&mut socket, route)?;
        let start = |config| {
            let name = SERVER_NAME.try_into().map_err(io::Error::other)?;
            ClientConnection::new(config, name).map(Into::into).map_err(io::Error::other)
        };
        Connection::new(socket, self.tls.clone().map(start).transpose()?)
    }

    pub fn unreachable(&self, cause: io::Error) -> Error {
        let is_tls = cause.get_ref().is_some_and(|inner| inner.is::<rustls::Error>());
        let hint = if is_tls {
            "; the client needs the client.pem that was made with the server's server.pem"
        } else {
            ""
        };
        error!(NoDevice, "cannot reach the server at {}: {cause}{hint}", self.place)
    }

    pub fn start_session(&self) -> Result<Ticket> {
        let answer =
            self.connect(NO_ROUTE).and_then(|lobby| Channel::brief(lobby).reader.receive());
        answer.map_err(|cause| self.unreachable(cause))?
    }

    /// With the socket that it starts on. It keeps trying for as long as its `patience`.
    pub fn join(
        self: &Arc<Self>,
        ticket: Ticket,
        channel: u32,
        patience: Duration,
    ) -> io::Result<(Channel, Socket)> {
        let route = self.clone();
        let dial = move |received| {
            let mut connection = route.connect(ticket.route)?;
            Join { secret: ticket.secret, channel, received }
                .ask(&mut connection)
                .map(|count| (connection, count))
        };
        let (connection, _) =
            if self.is_local() { dial(0) } else { keep_trying(patience, || true, || dial(0)) }?;
        let recovery = if self.is_local() {
            Recovery::None
        } else {
            Recovery::Redial(ticket.grace, Box::new(dial))
        };
        let socket = connection.input.socket.clone();
        Ok((Channel::on(Line::new(connection, recovery, most_in_flight(channel))), socket))
    }

    pub fn join_calls(
        self: &Arc<Self>,
        ticket: Ticket,
        channel: u32,
        patience: Duration,
    ) -> io::Result<(Channel, Window)> {
        let (channel, socket) = self.join(ticket, channel, patience)?;
        Ok((channel, if self.is_local() { Window::accept(socket) } else { Window::private() }?))
    }
}
