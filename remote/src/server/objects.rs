//! A client's device and objects, by id, and the memory that they count for.

use super::peer::Peer;
use super::share::Share;
use super::stream::ServedStream;
use crate::protocol::{CREDIT, Id};
use gpuproxy_core::image::Backing;
use gpuproxy_core::{Buffer, Device, Kernel, Module, Result, error};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

#[derive(Clone)]
pub(super) enum Object {
    /// With the bytes that it counts for.
    Memory(Backing, u64),
    Module(Module),
    Kernel(Kernel),
    Peer(Arc<Peer>),
    Share(Arc<Share>),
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
    lookup!(share, Share, Arc<Share>);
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
}
