//! How a connection starts. Each side sends a preamble in the clear, whose form is the same in every version, and the rest
//! is in TLS where there is any.
//!
//! A connection with no route asks for a session, and gets a [`Ticket`]. One with a route is passed to that session's
//! worker, to which it sends a [`Join`].

use crate::connection::Connection;
use crate::protocol::VERSION;
use crate::socket::Socket;
use serde::{Deserialize, Serialize};
use std::io::{self, Read, Write};
use std::time::Duration;

pub const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
pub const NO_ROUTE: Token = [0; 16];
/// The number of a session's control channel. Those for calls follow it.
pub const CONTROL: u32 = 0;
const MAGIC: &[u8; 8] = b"gpuproxy";

pub type Token = [u8; 16];

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Ticket {
    pub route: Token,
    /// The route can be overheard.
    pub secret: Token,
    /// How long a broken connection may take to be made again.
    pub grace: Duration,
}

/// Starts a channel, or resumes it. The worker answers with its own count of bytes received.
pub struct Join {
    pub secret: Token,
    pub channel: u32,
    pub received: u64,
}

fn read<const SIZE: usize>(input: &mut impl Read) -> io::Result<[u8; SIZE]> {
    let mut bytes = [0; SIZE];
    input.read_exact(&mut bytes).map(|()| bytes)
}

impl Join {
    /// Returns the worker's count.
    pub fn ask(&self, Connection { input, output }: &mut Connection) -> io::Result<u64> {
        output.write_all(
            &[&self.secret[..], &self.channel.to_le_bytes(), &self.received.to_le_bytes()].concat(),
        )?;
        let count = u64::from_le_bytes(read(input)?);
        input.socket.deadline = None;
        Ok(count)
    }

    pub fn hear(Connection { input, .. }: &mut Connection) -> io::Result<Self> {
        Ok(Self {
            secret: read(input)?,
            channel: u32::from_le_bytes(read(input)?),
            received: u64::from_le_bytes(read(input)?),
        })
    }

    pub fn grant(Connection { input, output }: &mut Connection, received: u64) -> io::Result<()> {
        input.socket.deadline = None;
        output.write_all(&received.to_le_bytes())
    }
}

/// The most that a channel has on its way: what the kernels at its two ends hold, or the slots of a window.
pub fn most_in_flight(channel: u32) -> usize {
    if channel == CONTROL { 40 << 20 } else { 3 << 20 }
}

/// Returns the peer's route.
pub fn exchange_preambles(socket: &mut Socket, route: Token) -> io::Result<Token> {
    socket.write_all(&[&MAGIC[..], &VERSION.to_le_bytes(), &route].concat())?;
    if read(socket)? != *MAGIC {
        return Err(io::Error::other("the other side is not gpuproxy"));
    }
    let (version, route) = (read(socket)?, read(socket)?);
    match u32::from_le_bytes(version) {
        VERSION => Ok(route),
        theirs => Err(io::Error::other(format!(
            "the other side speaks version {theirs} of the protocol, and this one version {VERSION}"
        ))),
    }
}
