//! Launches that take images: as the device's own where it can use every one that way, and otherwise in buffers.

use super::buffer::EngineBuffer;
use super::kernel::EngineKernel;
use super::launch::Arguments;
use super::storage::{Access, Span};
use super::stream::EngineStream;
use crate::command::{Launch, Texture};
use crate::hal::{self, MemoryKind};
use crate::image::{Backing, Image};
use crate::{Result, ensure};
use gpuproxy_spirv::SoftTexture;

/// A launch's images as a softened kernel takes them.
#[derive(Default)]
pub(super) struct SoftImages<'a> {
    pub textures: Vec<SoftTexture>,
    /// For each texture that has an image.
    pub rows: Vec<Option<Access<'a>>>,
    pub sizes: Vec<[u32; 4]>,
}

/// A hardware image's texels, in a buffer for the length of a launch.
struct Copy<'a> {
    image: &'a Image,
    rows: EngineBuffer,
    is_written: bool,
}

fn size_of(texture: &Texture) -> [u32; 3] {
    texture.image.as_ref().map_or([0; 3], |image| image.shape().size)
}

impl EngineStream {
    pub(super) fn launch_with_images(&mut self, launch: &Launch) -> Result<()> {
        let Some(mut arguments) = self.hardware_images(launch)? else {
            return self.launch_on_rows(launch);
        };
        self.gather(launch, &mut arguments)?;
        let engine = self.engine.clone();
        let _no_copy_is_out = engine.image_writes.read();
        self.dispatch_grid(launch, &arguments, &SoftImages::default())
    }

    pub(super) fn copies_images(&self, launch: &Launch) -> bool {
        let mut images = launch.textures.iter().filter_map(|texture| texture.image.as_ref());
        images.any(Image::is_hardware) && !self.hardware_images(launch).is_ok_and(|it| it.is_some())
    }

    /// `None` unless the device can use each image as the kernel does.
    fn hardware_images<'a>(&self, launch: &'a Launch) -> Result<Option<Arguments<'a>>> {
        let kernel = EngineKernel::of(launch);
        let fits = launch.textures.len() <= kernel.max_hardware_textures;
        let Some(images) = self.engine.hardware.device.images().filter(|_| fits) else {
            return Ok(None);
        };
        let mut arguments = Arguments::default();
        for texture in &launch.textures {
            let binding = &launch.kernel.interface().bindings[texture.binding];
            let image = match texture.image.as_ref().map(|it| (&it.backing, it.shape().format)) {
                None => Some(0),
                Some((Backing::Rows(_), _)) => None,
                Some((Backing::Hardware(hardware), format)) => {
                    let (token, raw) = super::image::parts(hardware);
                    arguments.push_unbound(Access { span: token, writes: binding.writes });
                    let samplers: Vec<_> = launch.samplers_of(binding).collect();
                    images.bind_image(raw, format, binding, &samplers)?
                }
            };
            let sampler = if binding.kind.has_sampler() {
                images.bind_sampler(texture.sampler)?
            } else {
                Some(0)
            };
            let Some((image, sampler)) = image.zip(sampler) else { return Ok(None) };
            arguments.textures.push(hal::Texture { image, sampler, size: size_of(texture) });
        }
        Ok(Some(arguments))
    }

    fn launch_on_rows(&mut self, launch: &Launch) -> Result<()> {
        let (engine, bindings) = (self.engine.clone(), &launch.kernel.interface().bindings);
        let mut copies = Vec::<Copy>::new();
        for Texture { binding, image, .. } in &launch.textures {
            let Some(image) = image else { continue };
            let (binding, bytes) = (&bindings[*binding], image.bytes());
            let most = engine.hardware.limits.max_storage_range.min(engine.segment_size());
            ensure!(
                bytes.next_multiple_of(4) <= most,
                Limit,
                "{}, {}: this launch keeps its images in buffers, and {bytes} bytes are over the device's \
                 limit of {most} for one",
                launch.kernel,
                binding.slot
            );
            match copies.iter_mut().find(|copy| copy.image.shares_texels_with(image)) {
                Some(copy) => copy.is_written |= binding.writes,
                None if image.is_hardware() && (binding.reads || binding.writes) => {
                    let rows = engine.new_buffer(bytes, MemoryKind::Device)?;
                    copies.push(Copy { image, rows, is_written: binding.writes });
                }
                None => {}
            }
        }
        tracing::trace!(copies = copies.len(), "a launch keeps its images in buffers");

        let (mut arguments, mut soft) = (Arguments::default(), SoftImages::default());
        self.gather(launch, &mut arguments)?;
        for texture @ Texture { binding, image, sampler } in &launch.textures {
            let rows = image.as_ref().and_then(|image| rows_of(image, &copies));
            rows.map_or(Ok(()), |span| self.clear_blank(span))?;
            let ([width, height, depth], format) =
                (size_of(texture), image.as_ref().map(|image| image.shape().format));
            soft.rows.push(rows.map(|span| Access { span, writes: bindings[*binding].writes }));
            soft.sizes.push([width, height, depth, 0]);
            soft.textures.push(SoftTexture { format, sampler: *sampler });
        }
        // Built first, so that other queues do not wait for the compiler.
        self.pipeline_for(launch, &soft)?;
        // Another queue's write between the copies would be lost.
        let _alone = copies.iter().any(|copy| copy.is_written).then(|| engine.image_writes.write());
        copies.iter().try_for_each(|copy| self.move_copy(copy, false))?;
        self.dispatch_grid(launch, &arguments, &soft)?;
        copies.iter().filter(|copy| copy.is_written).try_for_each(|copy| self.move_copy(copy, true))
    }

    fn move_copy(&mut self, Copy { image, rows, .. }: &Copy, to_image: bool) -> Result<()> {
        let Backing::Hardware(hardware) = &image.backing else { return Ok(()) };
        self.move_texels(hardware, image.area(), rows.leading_span(0, image.bytes()), to_image)
    }
}

/// In whole words, which every allocation has room for.
fn rows_of<'a>(image: &'a Image, copies: &'a [Copy]) -> Option<Span<'a>> {
    let buffer = match &image.backing {
        Backing::Rows(buffer) => hal::downcast(&**buffer.resource()),
        Backing::Hardware(_) => {
            &copies.iter().find(|copy| copy.image.shares_texels_with(image))?.rows
        }
    };
    Some(buffer.leading_span(0, image.bytes().next_multiple_of(4)))
}
