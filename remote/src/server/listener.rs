//! The socket that a server takes connections from.

use super::MAX_HANDSHAKES;
use crate::greeting::HANDSHAKE_TIME;
use crate::socket::Socket;
use rustix::fs::Mode;
use std::io::{self};
use std::net::{SocketAddr, TcpListener};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::time::Instant;

pub(super) enum Listener {
    Unix(UnixListener),
    Tcp(TcpListener),
}

pub(super) fn bind_unix(path: &Path) -> io::Result<UnixListener> {
    let is_socket = path.symlink_metadata().is_ok_and(|it| it.file_type().is_socket());
    if is_socket
        && UnixStream::connect(path).is_err_and(|it| it.kind() == io::ErrorKind::ConnectionRefused)
    {
        std::fs::remove_file(path)?;
    }
    let usual = rustix::process::umask(Mode::from_raw_mode(0o177));
    let listener = UnixListener::bind(path);
    rustix::process::umask(usual);
    listener
}

/// An IPv6 address takes no IPv4 connections.
pub(super) fn bind_tcp(address: SocketAddr) -> io::Result<TcpListener> {
    use rustix::net::{self, AddressFamily, SocketFlags, SocketType, sockopt};
    let family = if address.is_ipv6() { AddressFamily::INET6 } else { AddressFamily::INET };
    let socket = net::socket_with(family, SocketType::STREAM, SocketFlags::CLOEXEC, None)?;
    sockopt::set_socket_reuseaddr(&socket, true)?;
    if address.is_ipv6() {
        sockopt::set_ipv6_v6only(&socket, true)?;
    }
    net::bind(&socket, &address).and_then(|()| net::listen(&socket, MAX_HANDSHAKES as i32))?;
    Ok(socket.into())
}

impl Listener {
    pub fn next_connection(&self) -> io::Result<Socket> {
        match self {
            Self::Tcp(listener) => {
                Socket::tcp(listener.accept()?.0, Instant::now() + HANDSHAKE_TIME)
            }
            Self::Unix(listener) => {
                let socket =
                    Socket::new(listener.accept()?.0, Some(Instant::now() + HANDSHAKE_TIME));
                socket
                    .is_own_users()?
                    .then_some(socket)
                    .ok_or_else(|| io::Error::other("it is another user's"))
            }
        }
    }
}
