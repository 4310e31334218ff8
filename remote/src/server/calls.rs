//! Answers the requests of one channel.

use super::gates::call_keys;
use super::objects::Object;
use super::share::Share;
use super::worker::Worker;
use crate::channel::{Channel, decode};
use crate::protocol::{Call, Request};
use crate::shared_memory;
use crate::window::Window;
use gpuproxy_core::executor::Patience;
use gpuproxy_core::{Device, ModuleDesc, ModuleFormat, Result, pointer};
use serde::Serialize;
use serde_bytes::ByteBuf;
use std::io;

pub(super) struct Calls {
    pub worker: &'static Worker,
    pub channel: Channel,
    pub window: Window,
    /// Whether the device has pinned the window, once that has been tried.
    pub is_pinned: Option<bool>,
}

/// A smaller chunk is not worth pinning the window for.
const MIN_PINNED_CHUNK: u64 = 512 << 10;

impl Drop for Calls {
    fn drop(&mut self) {
        if self.is_pinned == Some(true) {
            _ = pointer::unregister(self.window.whole().as_ptr());
        }
    }
}

impl Calls {
    pub fn serve(mut self) -> io::Result<()> {
        loop {
            let frame = self.channel.reader.frame()?;
            let Request { after, call } = decode(&frame)?;
            self.worker.await_orders(after, &call_keys(&call));
            self.answer(call)?;
        }
    }

    /// Whether the device is to reach such a chunk in the window itself.
    fn pins(&mut self, size: u64) -> bool {
        let memory = self.window.whole();
        // SAFETY: no command outlasts its call, and it is unregistered before the window is dropped.
        let pin = |device: &Device| unsafe {
            device.register_new(memory.as_mut_ptr(), memory.len() as u64)
        };
        size >= MIN_PINNED_CHUNK
            && *self
                .is_pinned
                .get_or_insert_with(|| self.worker.objects.device().and_then(pin).is_ok())
    }

    fn reply<T: Serialize>(&mut self, answer: impl FnOnce() -> Result<T>) -> io::Result<()> {
        self.channel.writer.send(&answer())
    }

    fn answer(&mut self, call: Call) -> io::Result<()> {
        let (worker, objects) = (self.worker, &self.worker.objects);
        match call {
            Call::Devices { backend } => self.reply(|| worker.devices(backend)),
            Call::Open { backend, index } => self.reply(|| worker.open(backend, index)),
            Call::CreateBuffer { id, size } => {
                self.reply(|| objects.create_buffer(id, size).map(|()| objects.grant_credit()))
            }
            Call::HasImage(shape) => self.reply(|| objects.device()?.has_hardware_image(&shape)),
            Call::CreateImage(id, shape) => self.reply(|| {
                objects.add_memory(id, shape.check()?, |device| {
                    Ok(device.create_image(&shape)?.backing().clone())
                })?;
                Ok(objects.grant_credit())
            }),
            Call::CreateKernel { id, words, entry, confined } => self.reply(|| {
                let desc = ModuleDesc::of_format(ModuleFormat::Spirv);
                // SAFETY: the client's promise, whose process this is.
                let desc = if confined { desc } else { unsafe { desc.unchecked() } };
                worker.add_kernel(id, &objects.device()?.create_module(words, &desc)?, entry, None)
            }),
            Call::Build(id, source) => self.reply(|| worker.add_module(id, worker.build(&source)?)),
            Call::Link { id, objects: ids, options } => self.reply(|| {
                let parts =
                    ids.into_iter().map(|id| objects.module(id)).collect::<Result<Vec<_>>>()?;
                worker.add_module(
                    id,
                    objects.device()?.link_modules(&Vec::from_iter(&parts), options)?,
                )
            }),
            Call::Binary(id) => self.reply(|| objects.module(id)?.binary().map(ByteBuf::from)),
            Call::CreateNativeKernel { id, module, entry, workgroup_size } => self.reply(|| {
                worker.add_kernel(
                    id,
                    &objects.module(module)?,
                    entry,
                    Some(workgroup_size).filter(|size| *size != [0; 3]),
                )
            }),
            Call::CanSlice(stream, launch) => self.reply(|| {
                Ok(objects
                    .stream(stream)?
                    .lock()
                    .inner
                    .can_slice(&objects.launch(&launch)?, Patience::MayBlock)
                    == Some(true))
            }),
            Call::Try(stream, command) => self
                .reply(|| objects.stream(stream)?.lock().issue(&objects.command(&command)?, false)),
            Call::AwaitUses { object, writes } => self.reply(|| {
                objects.device()?.executor()?.await_uses(objects.memory(object)?.resource(), writes)
            }),
            Call::AwaitPoints(marks) => self.reply(|| {
                objects.device()?.executor()?.wait(worker.points().behind(marks), None).map(drop)
            }),
            Call::Pull { peer, after, dst, src } => {
                self.reply(|| worker.pull(peer, after, dst, src))
            }
            Call::Share { id, size } => {
                let socket = self.window.socket.as_ref().ok_or(io::ErrorKind::Unsupported)?;
                let device = objects.device().map_err(io::Error::other)?;
                if let Ok(memory) = shared_memory::offer(socket, size)? {
                    objects.add(id, Object::Share(Share::new(device, memory).into()));
                }
                self.reply(|| Ok(()))
            }
            Call::Move { stream, rows, shared, direction } => {
                self.reply(|| worker.move_shared(stream, rows, shared, direction))
            }
            Call::Put { stream, rows, slot } => {
                self.window.receive(slot, rows.bytes(), &mut self.channel.reader)?;
                let lends = self.pins(rows.bytes());
                let outcome =
                    worker.write(stream, rows, self.window.slot(slot, rows.bytes())?, lends);
                self.reply(|| outcome)
            }
            Call::Get { stream, rows, slot } => {
                self.pins(rows.bytes());
                let outcome = worker.read(stream, rows, self.window.slot(slot, rows.bytes())?);
                self.reply(|| outcome.clone())?;
                outcome.map_or(Ok(()), |()| {
                    self.window.send(slot, rows.bytes(), &mut self.channel.writer)
                })
            }
        }
    }
}
