//! Matches a caller's images and samplers to a kernel's bindings.

use crate::arguments::check_count;
use crate::command::{Launch, Texture};
use crate::format::{Channels, TexelClass};
use crate::image::{Filter, Image, ImageUse, Sampler};
use crate::{ArgValue, Binding, Device, Result, ensure, error};

/// Of one launch. Far more than a device binds at once.
const MAX_TEXTURES: usize = 1024;

impl<'a> Launch<'a> {
    /// Adds the textures of the kernel's binding number `index`.
    pub(crate) fn bind_textures(
        &mut self,
        device: &Device,
        (index, binding): (usize, &Binding),
        values: impl Iterator<Item = ArgValue<'a>>,
    ) -> Result<()> {
        let (mut images, mut samplers) = (Vec::new(), Vec::new());
        for value in values {
            match (value, &binding.image) {
                (ArgValue::Image(image), Some(usage)) => {
                    check_image(usage, image)?;
                    images.push(image.on(device)?);
                }
                (ArgValue::Sampler(sampler), _) if binding.kind.has_sampler() => {
                    samplers.push(sampler)
                }
                // Ignored, like an unused slot, since a compiler may drop the sampler and keep the image.
                (ArgValue::Sampler(_), _) => {}
                (_, Some(_)) => {
                    return Err(error!(InvalidValue, "it is an image, so it takes one"));
                }
                (_, None) => return Err(error!(InvalidValue, "it is a sampler, so it takes one")),
            }
        }
        let count = if binding.image.is_some() { images.len() } else { samplers.len() };
        check_count(binding, count)?;
        ensure!(
            self.textures.len() + count <= MAX_TEXTURES,
            Limit,
            "a launch takes at most {MAX_TEXTURES} images and samplers"
        );
        let is_sampled =
            binding.image.as_ref().is_some_and(|it| it.samplers.contains(&binding.slot));
        ensure!(
            !is_sampled || !samplers.is_empty(),
            MissingArgument,
            "the kernel samples it, so it takes a sampler as well as an image"
        );
        ensure!(
            samplers.len() <= 1 || samplers.len() == count,
            InvalidValue,
            "{} samplers were given for {count} images",
            samplers.len()
        );
        self.textures.extend((0..count).map(|at| Texture {
            binding: index,
            image: images.get(at).map(|image| Image::clone(image)),
            sampler: samplers.get(at).or(samplers.first()).copied().unwrap_or_default(),
        }));
        Ok(())
    }

    /// Those that the kernel may read an image of `binding` through.
    pub(crate) fn samplers_of(&self, binding: &Binding) -> impl Iterator<Item = Sampler> {
        let bindings = &self.kernel.interface().bindings;
        let slots = binding.image.as_ref().map_or(&[][..], |usage| &usage.samplers);
        let used = self.textures.iter().filter(|it| slots.contains(&bindings[it.binding].slot));
        used.map(|texture| texture.sampler)
    }

    /// Once all are bound.
    pub(crate) fn check_filters(&self, binding: &Binding) -> Result<()> {
        let is_float = binding.image.as_ref().is_none_or(|usage| usage.class == TexelClass::Float);
        ensure!(
            is_float || self.samplers_of(binding).all(|sampler| sampler.filter == Filter::Nearest),
            InvalidValue,
            "an image of integers cannot be sampled with a linear filter"
        );
        Ok(())
    }
}

fn check_image(usage: &ImageUse, image: &Image) -> Result<()> {
    image.check_area(image.area())?;
    let (kind, format) = (image.shape().kind, image.shape().format);
    ensure!(
        kind == usage.kind,
        InvalidValue,
        "it takes a {:?} image, not a {kind:?} one",
        usage.kind
    );
    ensure!(
        format.class() == usage.class,
        InvalidValue,
        "it takes an image of {:?} texels, not one of {format:?}",
        usage.class
    );
    ensure!(
        !usage.has_atomics || (format.channels, format.bits) == (Channels::R, 32),
        InvalidValue,
        "atomics need one red channel of 32 bits, not {format:?}"
    );
    Ok(())
}
