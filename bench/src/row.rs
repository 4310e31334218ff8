//! A row of the table, and how it is timed.

use crate::peer::{Buffer, Peer, Stream, Terms, Unsupported};
use anyhow::{Context, Result};
pub use gpuproxy_cli::figures::random_bytes;
use gpuproxy_cli::figures::{THOROUGH, median_over, timed};
use std::time::Duration;

#[derive(Clone, Copy)]
pub struct Scale {
    pub smoke: bool,
}

impl Scale {
    pub fn bytes(self, size: usize) -> usize {
        if self.smoke { size.min(1 << 20) } else { size }
    }

    /// For a figure that takes a whole one.
    pub fn processes(self) -> usize {
        if self.smoke { 1 } else { 3 }
    }

    pub fn count(self, count: usize) -> usize {
        if self.smoke { count.min(100) } else { count }
    }
}

/// What one timed run does.
#[derive(Clone, Copy)]
pub enum Amount {
    Bytes(usize),
    Flops(usize),
    Operations(usize),
    /// The row gives no time, but a part of a whole, as that part of a second.
    Fraction,
}

/// Returns the median time of one run, having checked what the runs did.
type Work = Box<dyn Fn(&mut Trial) -> Result<Duration>>;

pub struct Row {
    pub name: String,
    pub amount: Amount,
    /// The peer that the ratio is to, if not the best.
    pub against: Option<&'static str>,
    /// How long each peer's runs take, at least.
    least: Duration,
    work: Work,
}

impl Row {
    pub fn new(
        name: impl Into<String>,
        amount: Amount,
        work: impl Fn(&mut Trial) -> Result<Duration> + 'static,
    ) -> Self {
        Self { name: name.into(), amount, against: None, least: THOROUGH, work: Box::new(work) }
    }

    pub fn against(self, peer: &'static str) -> Self {
        Self { against: Some(peer), ..self }
    }

    pub fn timed_for(self, least: Duration) -> Self {
        Self { least, ..self }
    }

    /// `None` where the peer cannot do it.
    pub fn measure(&self, peer: &mut dyn Peer) -> Result<Option<Duration>> {
        let mut trial = Trial::new(peer, self.least);
        let time = (self.work)(&mut trial);
        trial.end()?;
        match time {
            Err(error) if error.is::<Unsupported>() => Ok(None),
            time => {
                time.map(Some).with_context(|| format!("{} on {}", self.name, trial.peer.device()))
            }
        }
    }
}

/// One peer's go at one row.
pub struct Trial<'a> {
    pub peer: &'a mut dyn Peer,
    pub least: Duration,
    buffers: Vec<Buffer>,
}

impl<'a> Trial<'a> {
    pub fn new(peer: &'a mut dyn Peer, least: Duration) -> Self {
        Self { peer, least, buffers: Vec::new() }
    }

    pub fn end(&mut self) -> Result<()> {
        self.peer.finish().and_then(|()| self.peer.release_streams())?;
        self.buffers.drain(..).try_for_each(|buffer| self.peer.release(buffer))
    }

    /// A buffer with any contents, released when the trial ends.
    pub fn room(&mut self, size: usize) -> Result<Buffer> {
        self.peer.create(size).inspect(|&buffer| self.buffers.push(buffer))
    }

    /// A buffer with these contents, released when the trial ends.
    pub fn buffer(&mut self, contents: &[u8]) -> Result<Buffer> {
        let buffer = self.room(contents.len())?;
        self.peer.write(buffer, 0, contents)?;
        self.peer.finish()?;
        Ok(buffer)
    }

    pub fn stream(&mut self, terms: Terms) -> Result<Stream> {
        self.peer.create_stream(terms)
    }

    pub fn on(&mut self, stream: Stream) -> &mut dyn Peer {
        self.peer.select(stream);
        self.peer
    }

    pub fn contents(&mut self, buffer: Buffer, size: usize) -> Result<Vec<u8>> {
        let mut contents = vec![0; size];
        self.peer.read(buffer, 0, &mut contents)?;
        Ok(contents)
    }

    /// The median wall time of `run` and the wait for it, and how often it was run.
    pub fn time(
        &mut self,
        mut run: impl FnMut(&mut dyn Peer) -> Result<()>,
    ) -> Result<(Duration, usize)> {
        median_over(self.least, || timed(|| run(self.peer).and_then(|()| self.peer.finish())))
    }
}
