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

    fn enqueue_write(&self, dst: &Range, host: *const c_void) -> Result<()> {
        let (mem, offset, size) = (buffer_of(dst).raw(), dst.offset as usize, dst.size as usize);
        call!(clEnqueueWriteBuffer(self.queue.0, mem, 0, offset, size, host, 0, null(), null_mut()))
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
        kernel.enqueue(
            &self.queue,
            (bindings, &self.textures),
            push,
            groups,
            &mut self.sub_buffers,
        )?;
        self.textures.clear();
        Ok(())
    }

    unsafe fn copy(&mut self, dst: Range, src: Range) -> Result<()> {
        let (queue, to, from) = (self.queue.0, buffer_of(&dst), buffer_of(&src));
        let [dst_offset, src_offset, size] =
            [dst.offset, src.offset, dst.size].map(|number| number as usize);
        if let Some(host) = from.copy_only_at(src.offset) {
            self.enqueue_write(&dst, host)
        } else if let Some(host) = to.copy_only_at(dst.offset) {
            call!(clEnqueueReadBuffer(
                queue,
                from.raw(),
                0,
                src_offset,
                size,
                host,
                0,
                null(),
                null_mut()
            ))
        } else {
            call!(clEnqueueCopyBuffer(
                queue,
                from.raw(),
                to.raw(),
                src_offset,
                dst_offset,
                size,
                0,
                null(),
                null_mut()
            ))
        }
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
            (self.queue.0, buffer_of(&packed).raw(), packed.offset as usize);
        if to_image {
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
        ))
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
