//! A row of the table, and how it is timed.

use crate::peer::{Buffer, Peer, Stream, Terms, Unsupported};
use anyhow::{Context, Result};
use gpuproxy_cli::figures::median_time;
pub use gpuproxy_cli::figures::random_bytes;
use std::time::Duration;

#[derive(Clone, Copy)]
pub struct Scale {
    pub smoke: bool,
}

impl Scale {
    pub fn bytes(self, size: usize) -> usize {
        if self.smoke { size.min(1 << 20) } else { size }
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
    work: Work,
}

impl Row {
    pub fn new(
        name: impl Into<String>,
        amount: Amount,
        work: impl Fn(&mut Trial) -> Result<Duration> + 'static,
    ) -> Self {
        Self { name: name.into(), amount, against: None, work: Box::new(work) }
    }

    pub fn against(self, peer: &'static str) -> Self {
        Self { against: Some(peer), ..self }
    }

    /// `None` where the peer cannot do it.
    pub fn measure(&self, peer: &mut dyn Peer) -> Result<Option<Duration>> {
        let mut trial = Trial { peer, buffers: Vec::new() };
        let time = (self.work)(&mut trial);
        trial.peer.finish().and_then(|()| trial.peer.release_streams())?;
        trial.buffers.iter().try_for_each(|&buffer| trial.peer.release(buffer))?;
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
    buffers: Vec<Buffer>,
}

impl Trial<'_> {
    /// A buffer with these contents, released when the trial ends.
    pub fn buffer(&mut self, contents: &[u8]) -> Result<Buffer> {
        let buffer = self.peer.create(contents.len())?;
        self.buffers.push(buffer);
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
        median_time(|| run(self.peer).and_then(|()| self.peer.finish()))
    }
}
