//! Hardware images. Each is attached to a token buffer, which stands for it in ordering and keeps it alive.

use super::Engine;
use super::storage::EngineBuffer;
use super::stream::EngineStream;
use crate::Result;
use crate::command::ImageCopy;
use crate::hal::{self, MemoryKind};
use crate::image::ImageShape;
use std::sync::Arc;

impl Engine {
    pub(super) fn new_image(
        self: &Arc<Self>,
        shape: &ImageShape,
        bytes: u64,
    ) -> Result<EngineBuffer> {
        let token = self.new_buffer(1, MemoryKind::Device)?;
        let image = self.making_room(|| self.hardware.device.create_image(shape))?;
        _ = token.leading_span(0, 1).storage.image.set((image, bytes));
        Ok(token)
    }
}

impl EngineStream {
    pub(super) fn copy_image(&mut self, copy: &ImageCopy) -> Result<()> {
        let token = hal::downcast::<EngineBuffer>(&**copy.image.resource()).leading_span(0, 1);
        let (image, _) = token.storage.image.get().expect("an image's token has its image");
        let packed =
            EngineBuffer::of(&copy.packed).leading_span(copy.packed.offset, copy.packed.size);
        let accesses = if copy.to_image {
            [token.written(), packed.read()]
        } else {
            [packed.written(), token.read()]
        };
        let record = |stream: &mut Self| {
            stream.record(stream.lane, &accesses, 0, |hardware, batch| {
                batch.admit(hardware, &accesses);
                // SAFETY: the area is inside the image and fills the range, and both are kept alive.
                unsafe {
                    batch.recording.copy_image(&**image, copy.area, packed.raw(), copy.to_image)
                };
            })
        };
        if copy.to_image {
            self.clear_blank(packed).and_then(|()| record(self))
        } else {
            self.overwriting(packed, record)
        }
    }
}
