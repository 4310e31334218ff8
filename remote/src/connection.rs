//! The two directions of a socket, with or without TLS. One thread can read while another writes.

use crate::socket::{Socket, closed};
use parking_lot::Mutex;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

const READ_BYTES: usize = 128 << 10;

type Tls = Option<Arc<Mutex<rustls::Connection>>>;

pub struct Connection {
    pub input: Input,
    pub output: Output,
}

impl Connection {
    /// Finishes the handshake of `tls`.
    pub fn new(mut socket: Socket, mut tls: Option<rustls::Connection>) -> io::Result<Self> {
        while let Some(tls) = tls.as_mut().filter(|tls| tls.is_handshaking()) {
            tls.complete_io(&mut socket)?;
        }
        let tls = tls.map(|tls| Arc::new(Mutex::new(tls)));
        let output = Output { socket: socket.clone(), tls: tls.clone(), sealed: Vec::new() };
        Ok(Self {
            input: Input { socket, tls, arrived: vec![0; READ_BYTES], unopened: 0..0 },
            output,
        })
    }
}

pub struct Input {
    pub socket: Socket,
    tls: Tls,
    arrived: Vec<u8>,
    /// The part of `arrived` that TLS has not seen.
    unopened: Range<usize>,
}

impl Input {
    pub fn is_ready(&self) -> io::Result<bool> {
        let is_opened = self.tls.as_ref().is_some_and(|tls| !tls.lock().wants_read());
        Ok(is_opened || !self.unopened.is_empty() || self.socket.has_input(Duration::ZERO)?)
    }
}

impl Read for Input {
    /// The end is an error.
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

pub struct Output {
    socket: Socket,
    tls: Tls,
    sealed: Vec<u8>,
}

impl Output {
    pub fn write_all(&mut self, mut bytes: &[u8]) -> io::Result<()> {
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
