//! A client's device and objects, by id, and its commands made core's own again.
//!
//! Ids and ranges are checked, and the rest is taken on trust: a client that may run kernels can already do as it
//! likes with its own worker.

use super::peer::Peer;
use crate::protocol::{self, CREDIT, Id, Rows, Span};
use gpuproxy_core::command::{Bound, Command, ImageCopy, Launch, Payload, Rect, Region, Texture};
use gpuproxy_core::executor::{Issue, Patience, Stamp, Stream};
use gpuproxy_core::image::Backing;
use gpuproxy_core::rect::{Layout, Pitches};
use gpuproxy_core::{Buffer, Device, Kernel, Module, Result, ensure, error};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

pub(super) struct ServedStream {
    pub inner: Box<dyn Stream>,
    /// Of its timed commands since its last point.
    pub stamps: Vec<Stamp>,
    /// It waited for a server that was lost, and drops its commands.
    pub has_failed: bool,
}

impl ServedStream {
    pub fn issue(&mut self, command: &Command, timed: bool) -> Result<()> {
        if self.has_failed && !timed {
            return Ok(());
        }
        let stamps = timed.then(<[Stamp; 2]>::default);
        // SAFETY: the client validated it, and this process is the client's to lose.
        let issued = unsafe {
            match &stamps {
                Some(stamps) => self.inner.issue_timed(command, Patience::MayBlock, stamps),
                None => self.inner.issue(command, Patience::MayBlock),
            }
        }?;
        ensure!(issued == Issue::Issued, Internal, "a command that may block was put off");
        self.stamps.extend(stamps.into_iter().flatten());
        Ok(())
    }
}

#[derive(Clone)]
pub(super) enum Object {
    /// With the bytes that it counts for.
    Memory(Backing, u64),
    Module(Module),
    Kernel(Kernel),
    Peer(Arc<Peer>),
    Stream(Arc<Mutex<ServedStream>>),
}

pub(super) struct Objects {
    device: OnceLock<Device>,
    by_id: Mutex<FxHashMap<Id, Object>>,
    memory: AtomicU64,
    max_memory: u64,
    /// What backs the client's credit.
    reserve: Mutex<Option<Buffer>>,
}

macro_rules! lookup {
    ($name:ident, $kind:ident, $type:ty) => {
        pub fn $name(&self, id: Id) -> Result<$type> {
            match self.by_id.lock().get(&id) {
                Some(Object::$kind(found, ..)) => Ok(found.clone()),
                _ => Err(error!(InvalidValue, "object {id} is no {}", stringify!($name))),
            }
        }
    };
}

impl Objects {
    lookup!(memory, Memory, Backing);
    lookup!(module, Module, Module);
    lookup!(peer, Peer, Arc<Peer>);
    lookup!(kernel, Kernel, Kernel);
    lookup!(stream, Stream, Arc<Mutex<ServedStream>>);

    pub fn new(max_memory: u64) -> Self {
        Self {
            device: OnceLock::new(),
            by_id: Mutex::default(),
            memory: 0.into(),
            max_memory,
            reserve: Mutex::default(),
        }
    }

    pub fn device(&self) -> Result<&Device> {
        self.device.get().ok_or_else(|| error!(InvalidValue, "no device is open"))
    }

    pub fn set_device(&self, device: Device) -> Result<()> {
        self.device.set(device).map_err(|_| error!(InvalidValue, "a device is open already"))
    }

    pub fn add(&self, id: Id, object: Object) {
        let replaced = self.by_id.lock().insert(id, object);
        drop(replaced);
    }

    pub fn add_memory(
        &self,
        id: Id,
        bytes: u64,
        create: impl FnOnce(&Device) -> Result<Backing>,
    ) -> Result<()> {
        let most = self.max_memory;
        self.memory.fetch_update(SeqCst, SeqCst, |used| used.checked_add(bytes).filter(|&sum| sum <= most)).map_err(|used| {
            error!(OutOfMemory, "cannot allocate {bytes} bytes: the server's limit for a client is {most}, and {used} are in use")
        })?;
        let created = self
            .device()
            .and_then(create)
            .inspect_err(|_| _ = self.memory.fetch_sub(bytes, SeqCst));
        created.map(|backing| self.add(id, Object::Memory(backing, bytes)))
    }

    /// If that fails, the reserve is given up for it.
    pub fn create_buffer(&self, id: Id, size: u64) -> Result<()> {
        let create =
            |device: &Device| device.create_buffer(size, &Default::default()).map(Backing::Rows);
        self.add_memory(id, size, |device| {
            create(device).or_else(|error| {
                self.reserve.lock().take().map(drop).map_or(Err(error), |()| create(device))
            })
        })
    }

    pub fn grant_credit(&self) -> u64 {
        let mut reserve = self.reserve.lock();
        // Twice as much, since buffers are aligned.
        *reserve = reserve
            .take()
            .or_else(|| self.device().ok()?.create_buffer(2 * CREDIT, &Default::default()).ok());
        if reserve.is_some() { CREDIT.min(self.max_memory - self.memory.load(SeqCst)) } else { 0 }
    }

    pub fn release(&self, id: Id) {
        let released = self.by_id.lock().remove(&id);
        if let Some(Object::Memory(_, bytes)) = released {
            self.memory.fetch_sub(bytes, SeqCst);
        }
    }

    pub fn create_stream(&self, id: Id, priority: i32, timed: bool) -> Result<()> {
        let inner = self.device()?.executor()?.clone().create_stream(priority, timed)?;
        self.add(
            id,
            Object::Stream(Arc::new(
                ServedStream { inner, stamps: Vec::new(), has_failed: false }.into(),
            )),
        );
        Ok(())
    }

    fn region(&self, Span { buffer: id, offset, size }: Span) -> Result<Region<'static>> {
        match self.memory(id)? {
            Backing::Rows(buffer)
                if offset.checked_add(size).is_some_and(|end| end <= buffer.size()) =>
            {
                Ok(Region { buffer: Cow::Owned(buffer), offset, size })
            }
            _ => Err(error!(OutOfRange, "object {id} has no {size} bytes at offset {offset}")),
        }
    }

    pub fn rect(&self, Rows { hull, pitches, extent }: Rows) -> Result<Rect<'static>> {
        let layout = Layout { origin: [0; 3], row_pitch: pitches.row, slice_pitch: pitches.slice };
        let reach = layout.place(extent)?.size;
        ensure!(
            reach == hull.size && reach > 0,
            OutOfRange,
            "a rect of {extent:?} does not span {} bytes",
            hull.size
        );
        Ok(Rect { hull: self.region(hull)?, pitches, extent })
    }

    /// `src` has the rows with no gaps.
    pub fn write<'a>(&self, rows: Rows, src: Payload<'a>) -> Result<Command<'a>> {
        let is_short = matches!(&src, Payload::Bytes(bytes) if bytes.len() as u64 != rows.bytes());
        ensure!(!is_short, InvalidValue, "a write lacks its bytes");
        let dst = self.rect(rows)?;
        Ok(match rows.pitches.is_dense(rows.extent) {
            true => Command::Write { dst: dst.hull, src },
            false => Command::WriteRect { dst, src, host: Pitches::packed(rows.extent, 1) },
        })
    }

    pub fn launch<'a>(&self, sent: &protocol::Launch<'a>) -> Result<Launch<'a>> {
        let bound = |(binding, bound): &(usize, protocol::Bound<'a>)| match *bound {
            protocol::Bound::Span(span) => Ok((*binding, Bound::Region(self.region(span)?))),
            protocol::Bound::Bytes(bytes) => Ok((*binding, Bound::Bytes(bytes[..].into()))),
        };
        let mut textures = Vec::new();
        for &(binding, image, sampler) in &sent.textures {
            let image =
                image.map(|(shape, id)| Result::Ok(self.device()?.image(&shape, self.memory(id)?)));
            textures.push(Texture { binding, image: image.transpose()?, sampler });
        }
        Ok(Launch {
            kernel: Cow::Owned(self.kernel(sent.kernel)?),
            groups: sent.groups,
            part: sent.part.map(Box::new),
            bound: sent.bound.iter().map(bound).collect::<Result<_>>()?,
            textures,
            push: sent.push[..].into(),
        })
    }

    pub fn command<'a>(&self, sent: &protocol::Command<'a>) -> Result<Command<'a>> {
        use protocol::Command as Sent;
        Ok(match *sent {
            Sent::Launch(ref launch) => Command::Launch(self.launch(launch)?),
            Sent::Write(rows, bytes) => self.write(rows, Payload::Bytes(bytes[..].into()))?,
            Sent::WriteLast(dst, bytes) => {
                Command::WriteLast { dst: self.region(dst)?, bytes: bytes[..].into() }
            }
            Sent::Copy { dst, src } => {
                Command::Copy { dst: self.region(dst)?, src: self.region(src)? }
            }
            Sent::CopyRect { dst, src } => {
                Command::CopyRect { dst: self.rect(dst)?, src: self.rect(src)? }
            }
            Sent::Fill(dst, pattern) => {
                Command::Fill { dst: self.region(dst)?, pattern: pattern[..].into() }
            }
            Sent::FillRect(dst, pattern) => {
                Command::FillRect { dst: self.rect(dst)?, pattern: pattern[..].into() }
            }
            Sent::CopyImage { image: id, area, packed, to_image } => match self.memory(id)? {
                Backing::Hardware(image) => Command::CopyImage(ImageCopy {
                    image,
                    area,
                    packed: self.region(packed)?,
                    to_image,
                }),
                Backing::Rows(_) => return Err(error!(InvalidValue, "object {id} is no image")),
            },
            Sent::HandOver { object, outward } => {
                Command::HandOver { object: self.memory(object)?, outward }
            }
            Sent::Mark => Command::Mark,
        })
    }
}
