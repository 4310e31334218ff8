//! How a connection starts. Each side sends a preamble in the clear, whose form is the same in every version, and the rest
//! is in TLS where there is any.
//!
//! A connection with no route asks for a session, and gets a [`Ticket`]. One with a route is passed to that session's
//! worker, to which it sends a [`Join`].

use crate::protocol::VERSION;
use crate::socket::Socket;
use serde::{Deserialize, Serialize};
use std::io::{self, Read, Write};
use std::time::Duration;

pub const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
pub const NO_ROUTE: Token = [0; 16];
const MAGIC: &[u8; 8] = b"gpuproxy";

pub type Token = [u8; 16];

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Ticket {
    pub route: Token,
    /// The route can be overheard.
    pub secret: Token,
}

#[derive(Serialize, Deserialize)]
pub struct Join {
    pub secret: Token,
    pub is_control: bool,
}

/// Returns the peer's route.
pub fn exchange_preambles(socket: &mut Socket, route: Token) -> io::Result<Token> {
    socket.write_all(&[&MAGIC[..], &VERSION.to_le_bytes(), &route].concat())?;
    let (mut magic, mut version, mut route) = ([0; 8], [0; 4], NO_ROUTE);
    socket.read_exact(&mut magic)?;
    if magic != *MAGIC {
        return Err(io::Error::other("the other side is not gpuproxy"));
    }
    socket.read_exact(&mut version).and_then(|()| socket.read_exact(&mut route))?;
    match u32::from_le_bytes(version) {
        VERSION => Ok(route),
        theirs => Err(io::Error::other(format!(
            "the other side speaks version {theirs} of the protocol, and this one version {VERSION}"
        ))),
    }
}
