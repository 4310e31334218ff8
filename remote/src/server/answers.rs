//! The work of calls, on a worker's device.

use super::decode::reach;
use super::objects::Object;
use super::worker::Worker;
use crate::bulk::{Bulk, part_of};
use crate::protocol::{Dated, Direction, Id, Opened, Rows, Source, Span};
use gpuproxy_core::command::{Command, Loan, Payload};
use gpuproxy_core::native::{BuildOptions, Header};
use gpuproxy_core::rect::Pitches;
use gpuproxy_core::{
    DeviceInfo, Interface, KernelDesc, Module, ModuleDesc, ModuleFormat, Result, error,
};

impl Worker {
    pub fn devices(&self, name: &str) -> Result<Vec<DeviceInfo>> {
        let backend = self.backends.0.iter().find(|backend| backend.name() == name);
        backend
            .ok_or_else(|| error!(NoDriver, "the server has no backend named {name:?}"))?
            .devices()
    }

    pub fn open(&'static self, backend: &str, index: usize) -> Result<Opened> {
        // A backend's name alone can be no address of another server.
        self.devices(backend)?;
        let device = self.backends.select(Some(&format!("{backend}:{index}")))?.open()?;
        let (info, hardware) = (device.info().clone(), device.hardware_key());
        self.objects.set_device(device)?;
        let rivals = self
            .meet_rivals(&hardware)
            .map_err(|cause| error!(Io, "the server has gone: {cause}"))?;
        Ok(Opened { info, has_peers: !self.peers.is_empty(), rivals: Dated::now(rivals) })
    }

    pub fn build(&self, source: &Source) -> Result<Module> {
        let headers: Vec<_> =
            source.headers.iter().map(|&(name, text)| Header { name, text }).collect();
        // SAFETY: the client's promise, whose process this is.
        let mut desc =
            unsafe { ModuleDesc::of_format(ModuleFormat::Native(source.format)).trusted() };
        desc.build = BuildOptions {
            options: source.options,
            headers: &headers,
            compile_only: source.compile_only,
        };
        self.objects.device()?.create_module(source.bytes, &desc)
    }

    pub fn add_module(&self, id: Id, module: Module) -> Result<(String, Vec<Interface>)> {
        let answer = (module.log().into(), module.native()?.kernels.clone());
        self.objects.add(id, Object::Module(module));
        Ok(answer)
    }

    pub fn add_kernel(
        &self,
        id: Id,
        module: &Module,
        entry: &str,
        workgroup_size: Option<[u32; 3]>,
    ) -> Result<()> {
        let kernel =
            module.create_kernel(Some(entry), &KernelDesc { workgroup_size, constants: &[] })?;
        self.objects.add(id, Object::Kernel(kernel));
        Ok(())
    }

    /// Returns once `bytes` are done with.
    pub fn write(&self, stream: Id, rows: Rows, bytes: &mut [u8], lends: bool) -> Result<()> {
        if !lends {
            return self
                .objects
                .stream(stream)?
                .lock()
                .issue(&self.objects.write(rows, Payload::Bytes(bytes[..].into()))?, false);
        }
        // SAFETY: the command is complete before this returns.
        let loan = unsafe { Loan::new(bytes.as_mut_ptr()) };
        self.complete(stream, &self.objects.write(rows, Payload::Loan(loan))?)
    }

    /// False if the other session cannot be read.
    pub fn pull(&self, peer: Id, after: u64, dst: (Id, Span), src: (Id, Span)) -> Result<bool> {
        let bulk = Bulk { stream: src.0, direction: Direction::FromServer, after };
        let take =
            |part, bytes: &mut [u8]| self.write(dst.0, part_of(dst.1.into(), part), bytes, false);
        let is_done = self.objects.peer(peer)?.pull((bulk, src.1.into()), take)?;
        self.complete(dst.0, &Command::Mark).map(|()| is_done)
    }

    fn complete(&self, stream: Id, command: &Command) -> Result<()> {
        let (executor, stream) = (self.objects.device()?.executor()?, self.objects.stream(stream)?);
        let mut stream = stream.lock();
        let issued = stream.issue(command, false);
        executor.wait(stream.inner.marks(), None).and(issued)
    }

    /// `bytes` has room for the rows, with no gaps.
    pub fn read(&self, stream: Id, rows: Rows, bytes: &mut [u8]) -> Result<()> {
        // SAFETY: the command is complete before this returns.
        let dst = unsafe { Loan::new(bytes.as_mut_ptr()) };
        self.complete(stream, &self.objects.read(rows, dst, Pitches::packed(rows.extent, 1))?)
    }

    pub fn move_shared(
        &self,
        stream: Id,
        rows: Rows,
        (id, offset, host): (Id, u64, Pitches),
        direction: Direction,
    ) -> Result<()> {
        let share = self.objects.share(id)?;
        // SAFETY: the command is complete before this returns.
        let loan = unsafe { share.lend(offset, reach(host, rows.extent)?) }?;
        let command = match direction {
            Direction::ToServer => self.objects.write_from(rows, Payload::Loan(loan), host),
            Direction::FromServer => self.objects.read(rows, loan, host),
        };
        self.complete(stream, &command?)
    }
}
