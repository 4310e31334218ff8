//! Enqueues each operation as it comes. The queue is in order, so barriers need nothing.

use crate::api::{CommandQueue, Event, Mem, call};
use crate::external::{Signal, hand_over};
use crate::image::Image;
use crate::kernel::Kernel;
use crate::memory::Buffer;
use crate::queue::Queue;
use gpuproxy_core::Result;
use gpuproxy_core::hal::{self, Crossing, Range, Texture, downcast};
use gpuproxy_core::image::Area;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(crate) struct Batch {
    queue: Arc<CommandQueue>,
    /// The queue's, which clears it on submission.
    enqueuing: Arc<AtomicBool>,
    /// Not every driver keeps a kernel's arguments alive.
    sub_buffers: Vec<Arc<Mem>>,
    /// For the next dispatch.
    textures: Vec<Texture>,
    stamps: Vec<Event>,
}

pub(crate) fn buffer_of<'a>(range: &Range<'a>) -> &'a Buffer {
    downcast(range.buffer)
}

impl Batch {
    pub fn new(queue: Arc<CommandQueue>, enqueuing: Arc<AtomicBool>) -> Self {
        Self { queue, enqueuing, sub_buffers: Vec::new(), textures: Vec::new(), stamps: Vec::new() }
    }

    /// If `src` is mirrored, copies it to the device's side of `dst`. False if it is not.
    fn upload(&self, dst: &Range, src: &Range) -> Result<bool> {
        let Some(host) = buffer_of(src).mirrored_at(src.offset) else { return Ok(false) };
        self.enqueue_write(dst, host).map(|()| true)
    }

    fn enqueue_write(&self, dst: &Range, host: *const c_void) -> Result<()> {
        let (mem, offset, size) =
            (buffer_of(dst).on_device()?, dst.offset as usize, dst.size as usize);
        call!(clEnqueueWriteBuffer(self.queue.0, mem, 0, offset, size, host, 0, null(), null_mut()))
    }

    /// If `dst` is mirrored, copies the device's side of `src` to it. False if it is not.
    fn download(&self, dst: &Range, src: &Range) -> Result<bool> {
        let Some(host) = buffer_of(dst).mirrored_at(dst.offset) else { return Ok(false) };
        let (mem, offset, size) =
            (buffer_of(src).on_device()?, src.offset as usize, src.size as usize);
        call!(clEnqueueReadBuffer(self.queue.0, mem, 0, offset, size, host, 0, null(), null_mut()))
            .map(|()| true)
    }
}

impl hal::Batch for Batch {
    unsafe fn begin(&mut self) -> Result<()> {
        self.stamps.clear();
        Ok(())
    }

    fn wait_for(&mut self, queue: &dyn hal::Queue, number: u64) -> Result<()> {
        let Some(marker) = downcast::<Queue>(queue).marker(number) else { return Ok(()) };
        call!(clEnqueueBarrierWithWaitList(self.queue.0, 1, &raw const marker.0, null_mut()))
    }

    fn bind_textures(&mut self, textures: &[Texture]) {
        self.textures.extend(textures);
    }

    unsafe fn dispatch(
        &mut self,
        kernel: &dyn hal::Kernel,
        bindings: &[Range],
        push: &[u8],
        groups: [u32; 3],
    ) -> Result<()> {
        let kernel: &Kernel = downcast(kernel);
        self.enqueuing.store(true, Relaxed);
        bindings.iter().try_for_each(|range| self.upload(range, range).map(drop))?;
        kernel.enqueue(
            &self.queue,
            (bindings, &self.textures),
            push,
            groups,
            &mut self.sub_buffers,
        )?;
        self.textures.clear();
        if bindings.iter().all(|range| buffer_of(range).mirrored_at(0).is_none()) {
            return Ok(());
        }
        let mut written = bindings.iter().zip(kernel.writes(push)?).filter(|&(_, writes)| writes);
        written.try_for_each(|(range, _)| self.download(range, range).map(drop))
    }

    unsafe fn copy(&mut self, dst: Range, src: Range) -> Result<()> {
        if self.upload(&dst, &src)? {
            return self.download(&dst, &dst).map(drop);
        } else if self.download(&dst, &src)? {
            return Ok(());
        }
        let (to, from) = (buffer_of(&dst).on_device()?, buffer_of(&src).on_device()?);
        let [dst_offset, src_offset, size] =
            [dst.offset, src.offset, dst.size].map(|number| number as usize);
        call!(clEnqueueCopyBuffer(
            self.queue.0,
            from,
            to,
            src_offset,
            dst_offset,
            size,
            0,
            null(),
            null_mut()
        ))
    }

    unsafe fn write(&mut self, dst: Range, bytes: &[u8]) -> Result<()> {
        self.enqueue_write(&dst, bytes.as_ptr().cast())
    }

    unsafe fn copy_image(
        &mut self,
        image: &dyn hal::Image,
        area: Area,
        packed: Range,
        to_image: bool,
    ) -> Result<()> {
        let image = downcast::<Image>(image);
        let ([origin, extent], image) = (image.locate(area), image.mem.0);
        let (queue, buffer, offset) =
            (self.queue.0, buffer_of(&packed).on_device()?, packed.offset as usize);
        if to_image {
            self.upload(&packed, &packed)?;
            return call!(clEnqueueCopyBufferToImage(
                queue,
                buffer,
                image,
                offset,
                origin.as_ptr(),
                extent.as_ptr(),
                0,
                null(),
                null_mut()
            ));
        }
        call!(clEnqueueCopyImageToBuffer(
            queue,
            image,
            buffer,
            origin.as_ptr(),
            extent.as_ptr(),
            offset,
            0,
            null(),
            null_mut()
        ))?;
        self.download(&packed, &packed).map(drop)
    }

    unsafe fn cross(&mut self, object: Crossing, outward: bool) -> Result<()> {
        let imported = match object {
            Crossing::Buffer(buffer) => downcast::<Buffer>(buffer).imported(),
            Crossing::Image(image) => downcast::<Image>(image).imported(),
            Crossing::Signal(signal) => return downcast::<Signal>(signal).wait(self.queue.0),
        };
        imported.map_or(Ok(()), |(context, mem)| hand_over(context, self.queue.0, mem, outward))
    }

    fn timestamp(&mut self) -> Result<()> {
        let mut marker = null_mut();
        call!(clEnqueueMarkerWithWaitList(self.queue.0, 0, null(), &raw mut marker))
            .map(|()| self.stamps.push(Event(marker)))
    }

    fn timestamps(&mut self) -> Result<Vec<u64>> {
        let time_of = |marker: &Event| {
            let mut time = 0_u64;
            call!(clGetEventProfilingInfo(
                marker.0,
                cl3::event::CL_PROFILING_COMMAND_END,
                8,
                (&raw mut time).cast(),
                null_mut()
            ))
            .map(|()| time)
        };
        self.stamps.iter().map(time_of).collect()
    }

    fn barrier(&mut self) {}

    fn publish(&mut self) {}

    fn retire(&mut self) {
        self.sub_buffers.clear();
    }
}
