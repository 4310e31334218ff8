//! A server's device, and its objects.

use super::boundary::Boundary;
use super::hosted::HostMemory;
use super::link::{Link, Session};
use super::peers;
use super::stream::RemoteStream;
use crate::bulk::{Bulk, Chunks};
use crate::channel::Channel;
use crate::protocol::{Call, Direction, Id, MIN_CHARGE, Opened, Order, Rows, Source};
use crate::window::Window;
use gpuproxy_core::command::Region;
use gpuproxy_core::engine::Crew;
use gpuproxy_core::executor::{
    Arbiter, Executor, Marks, Outside, Resource, Stream, TIMELINES, Waker,
};
use gpuproxy_core::host_copy::HostCopy;
use gpuproxy_core::image::ImageShape;
use gpuproxy_core::native::{Built, Bundle, NativeCode};
use gpuproxy_core::rect::{Part, Pitches};
use gpuproxy_core::{DeviceInfo, Interface, Placement, Program, Result, ensure, error, hal, trace};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_bytes::{ByteBuf, Bytes};
use std::ptr::{NonNull, with_exposed_provenance_mut};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

/// Where the first row is, and how far apart they are.
pub type HostRows = (*mut u8, Pitches);

/// One core encrypts 1.5 to 2.5 GB/s, so a large transfer has several connections, each with a thread at both ends.
fn channels_for(bytes: u64) -> usize {
    const MOST: usize = 6;
    const BYTES_FOR_EACH: u64 = 1 << 20;
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    ((bytes / BYTES_FOR_EACH) as usize).min(*CORES).clamp(1, MOST)
}

pub struct RemoteDevice {
    pub link: Session,
    /// Whether its server trusts any others.
    pub has_peers: bool,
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
    pub link: Arc<Link>,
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

impl Drop for RemoteDevice {
    fn drop(&mut self) {
        peers::end_visits(&self.link);
    }
}

impl RemoteDevice {
    pub fn new(link: Session, Opened { info, has_peers, rivals }: Opened) -> Self {
        link.hear_first_of(rivals);
        Self {
            link,
            has_peers,
            crew: Crew::default(),
            timeline_users: Mutex::default(),
            credit: 0.into(),
            info,
        }
    }

    pub fn object(&self, id: Id, host: Option<HostMemory>) -> Resource {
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

    /// If the server maps the host's rows too.
    pub fn share_of(&self, rows: Rows, (start, pitches): HostRows) -> Option<(Id, u64, Pitches)> {
        let (id, offset) = self.link.shares.find(start, pitches.reach(rows.extent))?;
        Some((id, offset, pitches))
    }

    /// Returns once the host's memory is done with.
    ///
    /// # Safety
    /// `host` has such rows, which nothing else writes meanwhile.
    pub unsafe fn transfer(
        &self,
        stream: Id,
        rows: Rows,
        host: HostRows,
        direction: Direction,
    ) -> Result<()> {
        if let Some(shared) = self.share_of(rows, host) {
            trace::path("remote", rows.bytes(), format_args!("Pinned"));
            return self.link.call(Call::Move { stream, rows, shared, direction });
        }
        let (start, pitches) = (host.0.expose_provenance(), host.1);
        let copy = |Part { corner, extent }, slot: &mut [u8]| {
            let own =
                (with_exposed_provenance_mut(start + pitches.offset_of(corner) as usize), pitches);
            let slot = (slot.as_mut_ptr(), Pitches::packed(extent, 1));
            let (dst, src) =
                if direction == Direction::ToServer { (slot, own) } else { (own, slot) };
            // SAFETY: the caller's promise, and the slot holds the part.
            unsafe { self.crew.copy(HostCopy { dst, src: (src.0.cast_const(), src.1), extent }) };
            Ok(())
        };
        let path = if self.link.route.is_local() { "SharedMemory" } else { "Tls" };
        trace::path("remote", rows.bytes(), format_args!("{path}"));
        let channels = if self.link.route.is_local() { 1 } else { channels_for(rows.bytes()) };
        let chunks = Chunks::of(rows);
        let talk = |channel: &mut Channel, window: &mut Window, after| {
            Bulk { stream, direction, after }.run(&chunks, channel, window, &copy)
        };
        gpuproxy_core::threads::check_room()?;
        std::thread::scope(|scope| {
            // Whatever a thread that cannot start or connect would have moved, the others do.
            let spawn = |_| {
                std::thread::Builder::new()
                    .name("gp-bulk".into())
                    .spawn_scoped(scope, || self.link.with_spare_channel(talk))
                    .ok()
            };
            let others = Vec::from_iter((1..channels).filter_map(spawn));
            others.into_iter().fold(self.link.with_channel(talk), |outcome, other| {
                outcome.and(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        })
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
        Ok(self.object(self.link.new_id(), Some(HostMemory::allocate(&self.link, size)?)))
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

    fn copy_from_peer(self: Arc<Self>, dst: &Region, src: &Region) -> Result<bool> {
        let source = src.buffer.resource().downcast_ref::<Object>();
        match source.and_then(|source| self.visit(&source.link)) {
            Some(visit) => visit.pull(dst, src),
            None => Ok(false),
        }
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

    fn arbiter(&self) -> Option<Arc<dyn Arbiter>> {
        Some(self.link.clone())
    }
}
