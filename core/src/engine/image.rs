//! Hardware images. Each is attached to a token buffer, which stands for it in ordering and keeps it alive.

use super::Engine;
use super::buffer::EngineBuffer;
use super::storage::{Attachment, Span};
use super::stream::EngineStream;
use crate::command::ImageCopy;
use crate::hal::{self, MemoryKind};
use crate::image::{Area, HardwareImage, ImageShape};
use crate::sharing::Origin;
use crate::{Result, error};
use std::sync::Arc;

impl Engine {
    pub(super) fn new_image(
        self: &Arc<Self>,
        shape: &ImageShape,
        origin: Option<Origin>,
    ) -> Result<EngineBuffer> {
        let images = self.hardware.device.images();
        let images =
            images.ok_or_else(|| error!(Unsupported, "the device has no images of its own"))?;
        let image = self.making_room(|| images.create(shape, origin))?;
        self.token(Attachment::Image(image, shape.check()?))
    }

    pub(super) fn token(self: &Arc<Self>, attachment: Attachment) -> Result<EngineBuffer> {
        let token = self.new_buffer(1, MemoryKind::Device)?;
        _ = token.leading_span(0, 1).storage.attachment.set(attachment);
        Ok(token)
    }
}

/// An image's token, and the backend's image.
pub(super) fn parts(image: &HardwareImage) -> (Span<'_>, &dyn hal::Image) {
    let token = hal::downcast::<EngineBuffer>(&**image.resource()).leading_span(0, 1);
    let Some(Attachment::Image(raw, _)) = token.storage.attachment.get() else {
        unreachable!("an image's token has its image")
    };
    (token, &**raw)
}

impl EngineStream {
    pub(super) fn copy_image(&mut self, copy: &ImageCopy) -> Result<()> {
        let packed =
            EngineBuffer::of(&copy.packed).leading_span(copy.packed.offset, copy.packed.size);
        let engine = self.engine.clone();
        let _no_copy_is_out = copy.to_image.then(|| engine.image_writes.read());
        self.move_texels(&copy.image, copy.area, packed, copy.to_image)
    }

    pub(super) fn move_texels(
        &mut self,
        image: &HardwareImage,
        area: Area,
        packed: Span,
        to_image: bool,
    ) -> Result<()> {
        let (token, image) = parts(image);
        let accesses = if to_image {
            [token.written(), packed.read()]
        } else {
            [packed.written(), token.read()]
        };
        let record = |stream: &mut Self| {
            stream.record_kernel(&accesses, 0, |hardware, batch| {
                batch.admit(hardware, &accesses);
                // SAFETY: the area is inside the image and fills the range, and both are kept alive.
                unsafe { batch.recording.copy_image(image, area, packed.place(), to_image) };
            })
        };
        if to_image {
            self.clear_blank(packed).and_then(|()| record(self))
        } else {
            self.overwriting(packed, record)
        }
    }
}
