//! Messages on a line.

use crate::connection::Connection;
use crate::line::{Line, Recovery};
use bytes::{Buf, BytesMut};
use serde::Serialize;
use serde::de::{Deserialize, DeserializeOwned};
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio_util::codec::{Decoder, Encoder, LengthDelimitedCodec};

/// Above the largest module.
const MAX_MESSAGE_BYTES: usize = 80 << 20;
const READ_BYTES: usize = 128 << 10;
/// A reply that comes within this is seen without a sleep, from which waking takes longer than a command.
const SPIN: Duration = Duration::from_micros(60);

/// Offers the core to others between looks.
pub fn spin_until(end: Instant, is_done: impl Fn() -> bool) {
    while !is_done() && Instant::now() < end {
        std::thread::yield_now();
    }
}

fn codec() -> LengthDelimitedCodec {
    LengthDelimitedCodec::builder().max_frame_length(MAX_MESSAGE_BYTES).new_codec()
}

pub fn encode(message: &impl Serialize, frames: &mut BytesMut) -> io::Result<()> {
    let bytes = postcard::to_extend(message, Vec::with_capacity(128)).map_err(io::Error::other)?;
    let size = bytes.len();
    codec().encode(&bytes[..], frames).map_err(|_| {
        let cause = format!("a message of {size} bytes is over the limit of {MAX_MESSAGE_BYTES}");
        io::Error::new(io::ErrorKind::InvalidInput, cause)
    })
}

pub fn decode<'a, T: Deserialize<'a>>(frame: &'a [u8]) -> io::Result<T> {
    postcard::from_bytes(frame)
        .map_err(|cause| io::Error::other(format!("a message is malformed: {cause}")))
}

pub struct Channel {
    pub reader: Reader,
    pub writer: Writer,
}

impl Channel {
    pub fn on(line: Arc<Line>) -> Self {
        let (frames, room) = (BytesMut::new(), vec![0; READ_BYTES]);
        Self {
            reader: Reader { line: line.clone(), codec: codec(), frames, room },
            writer: Writer { line },
        }
    }

    /// One that ends with its connection.
    pub fn brief(connection: Connection) -> Self {
        Self::on(Line::new(connection, Recovery::None, 0))
    }
}

pub struct Reader {
    pub line: Arc<Line>,
    codec: LengthDelimitedCodec,
    frames: BytesMut,
    room: Vec<u8>,
}

impl Reader {
    /// A frame that has been read already.
    pub fn buffered_frame(&mut self) -> io::Result<Option<BytesMut>> {
        self.codec.decode(&mut self.frames).map_err(|_| {
            io::Error::other(format!("a message is over the limit of {MAX_MESSAGE_BYTES} bytes"))
        })
    }

    pub fn frame(&mut self) -> io::Result<BytesMut> {
        loop {
            if let Some(frame) = self.buffered_frame()? {
                return Ok(frame);
            }
            spin_until(Instant::now() + SPIN, || self.line.has_input().unwrap_or(true));
            let count = self.line.read(&mut self.room)?;
            self.frames.extend_from_slice(&self.room[..count]);
        }
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        decode(&self.frame()?)
    }

    /// Bytes that follow a frame.
    pub fn read_raw(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        let mut done = bytes.len().min(self.frames.len());
        self.frames.copy_to_slice(&mut bytes[..done]);
        while done < bytes.len() {
            done += self.line.read(&mut bytes[done..])?;
        }
        Ok(())
    }
}

pub struct Writer {
    line: Arc<Line>,
}

impl Writer {
    pub fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut frame = BytesMut::new();
        encode(message, &mut frame).and_then(|()| self.write_raw(&frame))
    }

    pub fn write_raw(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.line.write(bytes)
    }
}
