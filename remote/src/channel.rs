//! Messages over a socket, with or without TLS. One thread can read while another writes.

use crate::socket::{Socket, closed};
use bytes::{Buf, BytesMut};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::{Deserialize, DeserializeOwned};
use std::io::{self, Read, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio_util::codec::{Decoder, Encoder, LengthDelimitedCodec};

/// Above the largest module.
const MAX_MESSAGE_BYTES: usize = 80 << 20;
const READ_BYTES: usize = 128 << 10;
/// A reply that comes within this is seen without a sleep, from which waking takes longer than a command.
const SPIN: Duration = Duration::from_micros(60);

type Tls = Option<Arc<Mutex<rustls::Connection>>>;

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
    /// Finishes the handshake of `tls`.
    pub fn new(mut socket: Socket, mut tls: Option<rustls::Connection>) -> io::Result<Self> {
        while let Some(tls) = tls.as_mut().filter(|tls| tls.is_handshaking()) {
            tls.complete_io(&mut socket)?;
        }
        let tls = tls.map(|tls| Arc::new(Mutex::new(tls)));
        let writer = Writer { socket: socket.clone(), tls: tls.clone(), sealed: Vec::new() };
        let input = Input { socket, tls, arrived: vec![0; READ_BYTES], unopened: 0..0 };
        let reader =
            Reader { input, codec: codec(), frames: BytesMut::new(), room: vec![0; READ_BYTES] };
        Ok(Self { reader, writer })
    }

    /// From now on it waits for as long as the peer is there.
    pub fn established(mut self) -> Self {
        self.reader.input.socket.deadline = None;
        self
    }
}

struct Input {
    socket: Socket,
    tls: Tls,
    arrived: Vec<u8>,
    /// The part of `arrived` that TLS has not seen.
    unopened: std::ops::Range<usize>,
}

impl Input {
    /// At least one byte.
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let some = |count| if count == 0 { Err(closed()) } else { Ok(count) };
        let Some(tls) = &self.tls else { return self.socket.read(bytes).and_then(some) };
        loop {
            let mut tls = tls.lock();
            match tls.reader().read(bytes) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                outcome => return outcome.and_then(some),
            }
            if self.unopened.is_empty() {
                drop(tls);
                self.unopened = 0..self.socket.read(&mut self.arrived).and_then(some)?;
            } else {
                self.unopened.start += tls.read_tls(&mut &self.arrived[self.unopened.clone()])?;
                tls.process_new_packets().map_err(io::Error::other)?;
            }
        }
    }
}

pub struct Reader {
    input: Input,
    codec: LengthDelimitedCodec,
    frames: BytesMut,
    room: Vec<u8>,
}

impl Reader {
    pub fn socket(&self) -> &Socket {
        &self.input.socket
    }

    pub fn has_input(&self) -> io::Result<bool> {
        let Input { socket, tls, unopened, .. } = &self.input;
        let is_opened = tls.as_ref().is_some_and(|tls| !tls.lock().wants_read());
        Ok(is_opened || !unopened.is_empty() || socket.has_input(Duration::ZERO)?)
    }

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
            let start = Instant::now();
            while !self.has_input()? && start.elapsed() < SPIN {
                std::thread::yield_now();
            }
            let count = self.input.read(&mut self.room)?;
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
            done += self.input.read(&mut bytes[done..])?;
        }
        Ok(())
    }
}

pub struct Writer {
    socket: Socket,
    tls: Tls,
    sealed: Vec<u8>,
}

impl Writer {
    pub fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut frame = BytesMut::new();
        encode(message, &mut frame).and_then(|()| self.write_raw(&frame))
    }

    pub fn write_raw(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        let Some(tls) = &self.tls else { return self.socket.write_all(bytes) };
        while !bytes.is_empty() {
            let mut tls = tls.lock();
            bytes = &bytes[tls.writer().write(bytes)?..];
            self.sealed.clear();
            while tls.wants_write() {
                tls.write_tls(&mut self.sealed)?;
            }
            drop(tls);
            self.socket.write_all(&self.sealed)?;
        }
        Ok(())
    }
}
