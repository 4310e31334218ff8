//! Memory and signals that others own or use too: other APIs, other processes, and the host's own allocations.

use super::Engine;
use super::buffer::EngineBuffer;
use super::heap::GRANULE;
use super::storage::{Attachment, Span, Storage};
use super::stream::EngineStream;
use crate::executor::{Marks, Outside, Resource, Stream};
use crate::hal::{self, Crossing, MemoryKind};
use crate::image::ImageShape;
use crate::sharing::{NativeHandles, Origin, SharedMemory};
use crate::{Result, ensure};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::mpsc::Sender;

impl Engine {
    /// A buffer that is all of the backend's, of `size` bytes, whose memory `make` gets.
    fn foreign_buffer(
        self: &Arc<Self>,
        size: u64,
        kind: MemoryKind,
        witness: Option<Sender<()>>,
        make: impl Fn() -> Result<Box<dyn hal::Buffer>>,
    ) -> Result<EngineBuffer> {
        let most = self.segment_size();
        ensure!(
            size <= most,
            Limit,
            "{size} bytes are over the device's limit of {most} for one allocation"
        );
        let allocation = self.heap.adopt(self.making_room(make)?, size, kind, witness);
        Ok(EngineBuffer::new(self.clone(), [Storage::new(allocation)].into(), most))
    }

    /// Waits for the reads, no later than `marks`, that have yet to fill their host memory.
    pub(super) fn finish_deliveries(&self, mut marks: Marks) -> Result<()> {
        for (number, lane) in marks.0.iter_mut().zip(&self.lanes) {
            let lane = lane.get().filter(|lane| !lane.is_complete(lane.last_delivering()));
            *number = lane.map_or(0, |lane| lane.last_delivering().min(*number));
        }
        self.finish(marks)
    }

    /// Signals or waits on `signal`, after `marks`, and returns when that is with the driver.
    fn cross_signal(
        self: &Arc<Self>,
        signal: Box<dyn hal::Signal>,
        marks: Marks,
        outward: bool,
    ) -> Result<Marks> {
        let token = self.token(Attachment::Signal(signal))?;
        let mut stream = self.stream()?;
        stream.follow(marks)?;
        stream.cross(token.leading_span(0, 1), outward)?;
        self.flush(stream.marks()).map(|()| stream.marks())
    }
}

fn crossing(span: Span<'_>) -> Crossing<'_> {
    match span.storage.attachment.get() {
        Some(Attachment::Image(image, _)) => Crossing::Image(&**image),
        Some(Attachment::Signal(signal)) => Crossing::Signal(&**signal),
        None => Crossing::Buffer(span.place().raw().buffer),
    }
}

impl EngineStream {
    pub(super) fn hand_over(&mut self, object: &Resource, outward: bool) -> Result<()> {
        hal::downcast::<EngineBuffer>(&**object).whole_spans().try_for_each(|span| {
            self.clear_blank(span)?;
            self.cross(span, outward)
        })
    }

    fn cross(&mut self, span: Span, outward: bool) -> Result<()> {
        self.record(self.lane, &[span.written()], 0, |hardware, batch| {
            batch.admit(hardware, &[span.written()]);
            // SAFETY: the object is kept alive.
            unsafe { batch.recording.cross(crossing(span), outward) };
        })
    }
}

impl Outside for Arc<Engine> {
    unsafe fn register(
        &self,
        start: NonNull<u8>,
        size: u64,
        is_new: bool,
        witness: Sender<()>,
    ) -> Result<(Resource, u64)> {
        let (first, pages, skew) = crate::pointer::pages_around(start, size)?;
        // SAFETY: the caller keeps the range, and so its pages, until the witness is dropped.
        let pin = || unsafe { self.hardware.device.pin(first, pages) };
        let buffer = self.foreign_buffer(pages, MemoryKind::Host, Some(witness), pin)?;
        _ = buffer.pin.set(self.pin_registered(start, buffer.leading_span(skew, size), is_new)?);
        Ok((Arc::new(buffer), skew))
    }

    fn create_buffer(&self, size: u64, origin: Origin) -> Result<Resource> {
        let size = size.max(1).checked_next_multiple_of(GRANULE).unwrap_or(u64::MAX);
        if let Origin::Imported(memory) = origin {
            ensure!(
                size <= memory.size,
                OutOfRange,
                "the memory has {} bytes, and the buffer needs {size}, a multiple of {GRANULE}",
                memory.size
            );
        }
        let make = || self.hardware.device.allocate_shared(size, origin);
        let buffer = self.foreign_buffer(size, MemoryKind::Device, None, make)?;
        if let Origin::Exportable = origin {
            buffer.mark_blank(size);
        }
        Ok(Arc::new(buffer))
    }

    fn create_image(&self, shape: &ImageShape, origin: Origin) -> Result<Resource> {
        Ok(Arc::new(self.new_image(shape, Some(origin))?))
    }

    fn export_memory(&self, object: &Resource) -> Result<SharedMemory> {
        self.hardware
            .device
            .export(crossing(hal::downcast::<EngineBuffer>(&**object).leading_span(0, 0)))
    }

    fn export_event(&self, marks: Marks) -> Result<OwnedFd> {
        let (signal, descriptor) = self.hardware.device.create_signal()?;
        // The device would signal before the host had its reads' bytes.
        self.finish_deliveries(marks)?;
        self.cross_signal(signal, marks, true).map(|_| descriptor)
    }

    fn import_event(&self, descriptor: BorrowedFd) -> Result<Marks> {
        self.cross_signal(self.hardware.device.import_signal(descriptor)?, Marks::default(), false)
    }

    fn native_handles(&self, object: Option<&Resource>) -> Result<NativeHandles> {
        let Some(buffer) = object.map(|object| hal::downcast::<EngineBuffer>(&**object)) else {
            return self.hardware.device.native_handles(None);
        };
        ensure!(
            buffer.is_one_allocation(),
            Unsupported,
            "the buffer is made of several of the driver's"
        );
        let first = buffer.leading_span(0, 0);
        ensure!(
            !first.is_mirrored(),
            Unsupported,
            "this driver's commands cannot use host memory in place"
        );
        let offset =
            if first.storage.attachment.get().is_some() { 0 } else { first.place().offset };
        Ok(NativeHandles { offset, ..self.hardware.device.native_handles(Some(crossing(first)))? })
    }
}
