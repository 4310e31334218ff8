//! A server's device, and its objects.

use super::hosted::HostMemory;
use super::link::{Link, Session};
use super::stream::RemoteStream;
use crate::protocol::{Call, Id, MIN_CHARGE, Order, Source};
use gpuproxy_core::command::Region;
use gpuproxy_core::engine::Crew;
use gpuproxy_core::executor::{Executor, Marks, Outside, Resource, Stream, TIMELINES, Waker};
use gpuproxy_core::image::ImageShape;
use gpuproxy_core::native::{Built, Bundle, NativeCode};
use gpuproxy_core::sharing::{NativeHandles, Origin, SharedMemory};
use gpuproxy_core::{
    DeviceInfo, Error, Interface, Placement, Program, Result, ensure, error, hal, pointer,
};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_bytes::{ByteBuf, Bytes};
use std::os::fd::{BorrowedFd, OwnedFd};

use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::Sender;
use std::time::Instant;

pub struct RemoteDevice {
    pub link: Session,
    pub crew: Crew,
    /// How many streams each timeline serves.
    pub timeline_users: Mutex<[usize; TIMELINES]>,
    credit: Mutex<u64>,
    info: DeviceInfo,
}

/// A buffer, an image, a module or a kernel.
pub struct Object {
    pub id: Id,
    /// Of a buffer whose bytes are on the client.
    pub host: Option<HostMemory>,
    pub is_blank: AtomicBool,
    link: Arc<Link>,
}

impl Object {
    #[inline]
    pub fn of(resource: &Resource) -> &Self {
        hal::downcast(&**resource)
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        self.link.order(&Order::Release(self.id));
    }
}

impl RemoteDevice {
    pub fn new(link: Session, info: DeviceInfo) -> Self {
        Self {
            link,
            crew: Crew::default(),
            timeline_users: Mutex::default(),
            credit: 0.into(),
            info,
        }
    }

    fn object(&self, id: Id, host: Option<HostMemory>) -> Resource {
        Arc::new(Object { id, is_blank: host.is_none().into(), host, link: self.link.clone() })
    }

    fn create<'a, T: DeserializeOwned>(
        &self,
        call: impl FnOnce(Id) -> Call<'a>,
    ) -> Result<(Resource, T)> {
        let id = self.link.new_id();
        self.link.call(call(id)).map(|answer| (self.object(id, None), answer))
    }

    pub fn allocate(&self, id: Id, size: u64) -> Result<()> {
        let mut credit = self.credit.lock();
        *credit = match credit.checked_sub(size.max(MIN_CHARGE)) {
            Some(left) => {
                self.link.order(&Order::CreateBuffer { id, size });
                left
            }
            None => {
                *credit = 0;
                self.link.call(Call::CreateBuffer { id, size })?
            }
        };
        Ok(())
    }

    fn create_plain<'a>(&self, call: impl FnOnce(Id) -> Call<'a>) -> Result<Resource> {
        self.create(call).map(|(object, ())| object)
    }

    fn create_module<'a>(&self, call: impl FnOnce(Id) -> Call<'a>) -> Result<Built<Resource>> {
        self.create(call).map(|(module, (log, kernels))| Built { module, log, kernels })
    }
}

impl Executor for RemoteDevice {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn check_health(&self) -> Result<()> {
        self.link.check_health()
    }

    fn create_buffer(self: Arc<Self>, size: u64, placement: Placement) -> Result<Resource> {
        if placement == Placement::Device {
            let id = self.link.new_id();
            return self.allocate(id, size).map(|()| self.object(id, None));
        }
        let (name, memory) = (&self.info.name, self.info.limits.memory_size);
        ensure!(
            size <= memory,
            OutOfMemory,
            "cannot allocate {size} bytes: {name} has {memory} in all"
        );
        Ok(self.object(self.link.new_id(), Some(HostMemory::allocate(size)?)))
    }

    fn suits_host(&self, buffer: &Resource, _: bool) -> bool {
        Object::of(buffer).host.is_some()
    }

    fn has_image(&self, shape: &ImageShape) -> bool {
        self.link.call(Call::HasImage(*shape)).unwrap_or(false)
    }

    fn create_image(self: Arc<Self>, shape: &ImageShape) -> Result<Resource> {
        let mut credit = self.credit.lock();
        *credit = 0;
        self.create(|id| Call::CreateImage(id, *shape)).map(|(image, granted)| {
            *credit = granted;
            image
        })
    }

    fn host_address(&self, buffer: &Resource) -> Result<NonNull<u8>> {
        let host = Object::of(buffer).host.as_ref();
        host.map(HostMemory::start)
            .ok_or_else(|| error!(Internal, "a buffer on a server has no host address"))
    }

    fn create_kernel(&self, program: Arc<Program>, confined: bool) -> Result<Resource> {
        let (words, entry) =
            (Bytes::new(bytemuck::cast_slice(program.words())), &program.interface().entry);
        self.create_plain(|id| Call::CreateKernel { id, words, entry, confined })
    }

    fn build_native(&self, code: &NativeCode) -> Result<Built<Resource>> {
        let Bundle { bytes, headers } = Bundle::of(code)?;
        let source = Source {
            format: code.format,
            bytes: Bytes::new(&bytes),
            options: code.build.options,
            headers: headers.iter().map(|(name, text)| (name.as_str(), Bytes::new(text))).collect(),
            compile_only: code.build.compile_only,
        };
        self.create_module(|id| Call::Build(id, source))
    }

    fn link_native(&self, objects: &[&Resource], options: &str) -> Result<Built<Resource>> {
        let objects = objects.iter().map(|object| Object::of(object).id).collect();
        self.create_module(|id| Call::Link { id, objects, options })
    }

    fn native_binary(&self, module: &Resource) -> Result<Vec<u8>> {
        self.link.call(Call::Binary(Object::of(module).id)).map(ByteBuf::into_vec)
    }

    fn create_native_kernel(&self, module: &Resource, interface: &Interface) -> Result<Resource> {
        let (module, Interface { entry, workgroup_size, .. }) = (Object::of(module).id, interface);
        self.create_plain(|id| Call::CreateNativeKernel {
            id,
            module,
            entry,
            workgroup_size: *workgroup_size,
        })
    }

    fn create_stream(self: Arc<Self>, priority: i32, timed: bool) -> Result<Box<dyn Stream>> {
        Ok(Box::new(RemoteStream::new(self, priority, timed)))
    }

    fn await_uses(&self, object: &Resource, writes: bool) -> Result<()> {
        match Object::of(object) {
            Object { host: Some(host), .. } => {
                host.await_command();
                Ok(())
            }
            Object { id, .. } => self.link.call(Call::AwaitUses { object: *id, writes }),
        }
    }

    fn is_blank(&self, buffer: &Resource) -> bool {
        Object::of(buffer).is_blank.load(SeqCst)
    }

    fn copy_from_peer(self: Arc<Self>, _: &Region, _: &Region) -> Result<bool> {
        Ok(false)
    }

    fn wait(&self, marks: Marks, deadline: Option<Instant>) -> Result<bool> {
        self.link.wait(marks, deadline)
    }

    fn notify(&self, marks: Marks, wake: Waker) {
        self.link.notify(marks, wake);
    }

    fn outside(self: Arc<Self>) -> Result<Box<dyn Outside>> {
        Ok(Box::new(Boundary(self)))
    }
}

struct Boundary(Arc<RemoteDevice>);

fn cannot(what: &str) -> Error {
    error!(Unsupported, "a remote device cannot {what}, since its driver is in another process")
}

fn cannot_share(origin: Origin) -> Error {
    match origin {
        Origin::Exportable => cannot("export memory by file descriptor"),
        Origin::Imported(_) => cannot("import memory by file descriptor"),
    }
}

impl Outside for Boundary {
    unsafe fn register(
        &self,
        start: NonNull<u8>,
        size: u64,
        witness: Sender<()>,
    ) -> Result<(Resource, u64)> {
        let (first, _, skew) = pointer::pages_around(start, size)?;
        // SAFETY: the caller's promise, which holds for whole pages.
        let host = unsafe { HostMemory::lent(first, skew + size, witness) };
        Ok((self.0.object(self.0.link.new_id(), Some(host)), skew))
    }

    fn create_buffer(&self, _: u64, origin: Origin) -> Result<Resource> {
        Err(cannot_share(origin))
    }

    fn create_image(&self, _: &ImageShape, origin: Origin) -> Result<Resource> {
        Err(cannot_share(origin))
    }

    fn export_memory(&self, _: &Resource) -> Result<SharedMemory> {
        Err(cannot_share(Origin::Exportable))
    }

    fn export_event(&self, _: Marks) -> Result<OwnedFd> {
        Err(cannot("export semaphores by file descriptor"))
    }

    fn import_event(&self, _: BorrowedFd) -> Result<Marks> {
        Err(cannot("import semaphores by file descriptor"))
    }

    fn native_handles(&self, _: Option<&Resource>) -> Result<NativeHandles> {
        Err(cannot("give native handles"))
    }
}
