//! What the benchmark asks of gpuproxy and of each peer.

use crate::kernels::KernelSource;
use anyhow::Result;

/// A peer's own pointer or handle.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Buffer(pub usize);

/// The index of a launch that has been prepared.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Prepared(pub usize);

/// The index of a further queue.
#[derive(Clone, Copy)]
pub struct Stream(pub usize);

#[derive(Clone, Copy, Default)]
pub struct Terms {
    pub priority: i32,
    pub share: u32,
}

/// What goes with a launch.
#[derive(Clone, Copy)]
pub enum Step {
    /// One that does nothing, after it.
    HostFunction,
    /// After it, a write of 1 to the first word of a buffer, and a wait for that.
    Value,
    /// Its grid is in a buffer.
    Indirect,
}

/// Rows from the start of memory, with the same pitch on both sides.
#[derive(Clone, Copy)]
pub struct Rect {
    pub width: usize,
    pub rows: usize,
    pub pitch: usize,
}

/// The two sides of a transfer: where it goes, and where it comes from.
pub enum Sides<'a> {
    Write(Buffer, &'a [u8]),
    Read(&'a mut [u8], Buffer),
    Copy(Buffer, Buffer),
}

#[derive(Debug, thiserror::Error)]
#[error("the peer has no such operation")]
pub struct Unsupported;

/// Gives the thread that calls it a queue of its own, on a peer's device.
pub type Opener = Box<dyn FnOnce() -> Result<Box<dyn Peer>> + Send>;

/// Commands run in order. Each peer uses its fastest documented way to do each one.
pub trait Peer {
    fn device(&self) -> String;
    fn sibling(&self) -> Opener;
    fn create(&mut self, size: usize) -> Result<Buffer>;
    fn release(&mut self, buffer: Buffer) -> Result<()>;

    /// Creates a buffer and releases it, from a pool if the peer has a separate call for that.
    fn churn_pooled(&mut self, size: usize) -> Result<()> {
        let buffer = self.create(size)?;
        self.release(buffer)
    }

    /// Device memory, by address.
    fn malloc(&mut self, _size: usize) -> Result<usize> {
        Err(Unsupported.into())
    }

    fn free(&mut self, _address: usize) -> Result<()> {
        Err(Unsupported.into())
    }

    /// The start of the allocation that an address is in.
    fn base_of(&mut self, _address: usize) -> Result<usize> {
        Err(Unsupported.into())
    }

    /// Pinned host memory, which lasts until the process ends.
    fn pinned(&mut self, _size: usize) -> Result<&'static mut [u8]> {
        Err(Unsupported.into())
    }

    /// Pins the host's own memory, until the process ends.
    fn register(&mut self, _memory: &mut [u8]) -> Result<()> {
        Err(Unsupported.into())
    }

    /// `src` stays unchanged until the next `finish` or `read`.
    fn write(&mut self, buffer: Buffer, offset: usize, src: &[u8]) -> Result<()>;
    fn read(&mut self, buffer: Buffer, offset: usize, dst: &mut [u8]) -> Result<()>;

    /// As [`Self::write`], by the call that returns soonest.
    fn start_write(&mut self, buffer: Buffer, offset: usize, src: &[u8]) -> Result<()> {
        self.write(buffer, offset, src)
    }

    /// `dst` is left alone until the next `finish`, by when it is filled.
    fn start_read(&mut self, buffer: Buffer, offset: usize, dst: &mut [u8]) -> Result<()>;

    fn copy(
        &mut self,
        dst: Buffer,
        dst_offset: usize,
        src: Buffer,
        src_offset: usize,
        size: usize,
    ) -> Result<()>;
    fn fill(&mut self, buffer: Buffer, size: usize, pattern: &[u8]) -> Result<()>;

    /// Maps the start of a buffer for reading and writing, shows it to `visit`, and unmaps it.
    fn map(
        &mut self,
        _buffer: Buffer,
        _size: usize,
        _visit: &mut dyn FnMut(&mut [u8]),
    ) -> Result<()> {
        Err(Unsupported.into())
    }

    /// Complete by the next `finish`.
    fn transfer_rect(&mut self, _sides: Sides, _rect: Rect) -> Result<()> {
        Err(Unsupported.into())
    }

    /// An RGBA8 image, which lasts until the process ends.
    fn create_image(&mut self, _size: [usize; 2]) -> Result<Buffer> {
        Err(Unsupported.into())
    }

    /// Writes or reads a whole image. Complete by the next `finish`.
    fn transfer_image(&mut self, _sides: Sides, _size: [usize; 2]) -> Result<()> {
        Err(Unsupported.into())
    }

    /// Builds the kernel once, and prepares a launch of it for each list of buffers.
    fn prepare(
        &mut self,
        kernel: &KernelSource,
        groups: [u32; 2],
        arguments: &[Vec<Buffer>],
    ) -> Result<Vec<Prepared>>;
    /// As [`Self::prepare`], for a kernel that samples the first image linearly and stores to the second.
    fn prepare_on_images(
        &mut self,
        _kernel: &KernelSource,
        _groups: [u32; 2],
        _images: [Buffer; 2],
    ) -> Result<Vec<Prepared>> {
        Err(Unsupported.into())
    }
    /// Makes a kernel from its code, with specialization constant 0 set to `variant`, and drops it.
    fn build(&mut self, _kernel: &KernelSource, _variant: f32) -> Result<()> {
        Err(Unsupported.into())
    }
    fn launch(&mut self, launches: &[Prepared]) -> Result<()>;
    fn finish(&mut self) -> Result<()>;

    /// Starts the commands so far, on a peer that would otherwise hold them back.
    fn flush(&mut self) {}

    fn launch_with(&mut self, _launch: Prepared, _step: Step, _buffer: Buffer) -> Result<()> {
        Err(Unsupported.into())
    }

    /// In place of the last.
    fn record_graph(&mut self, _launches: &[Prepared]) -> Result<()> {
        Err(Unsupported.into())
    }

    fn replay_graph(&mut self) -> Result<()> {
        Err(Unsupported.into())
    }

    /// Through a second handle of the device, after the commands so far and before later ones.
    fn write_elsewhere(&mut self, _buffer: Buffer, _offset: usize, _src: &[u8]) -> Result<()> {
        Err(Unsupported.into())
    }

    /// How many streams, each with its own buffers, its docs advise for overlapping transfers with kernels.
    fn streams_for_overlap(&self) -> usize {
        1
    }

    fn create_stream(&mut self, _terms: Terms) -> Result<Stream> {
        Err(Unsupported.into())
    }

    /// Later commands go to it.
    fn select(&mut self, _stream: Stream) {}

    /// Those that were created, which are finished; commands go to the first queue again.
    fn release_streams(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Adds `new` to a peer's prepared launches, and numbers them.
pub fn enlist<T>(list: &mut Vec<T>, new: impl Iterator<Item = T>) -> Vec<Prepared> {
    let first = list.len();
    list.extend(new);
    (first..list.len()).map(Prepared).collect()
}
