//! Which images and samplers a kernel can take as the device's own.

use crate::device::Device;
use crate::failed;
use crate::formats::create_info;
use crate::image::Image;
use ash::vk::{self, FormatFeatureFlags as Features, Handle, ImageUsageFlags as Usage};
use gpuproxy_core::format::{Channels, Encoding, Format, TexelClass};
use gpuproxy_core::hal::{self, downcast};
use gpuproxy_core::image::{AddressMode, Declared, Filter, ImageKind, ImageShape, Sampler};
use gpuproxy_core::sharing::Origin;
use gpuproxy_core::{Binding, BindingKind, Program, Result};

/// Whether a storage image's source can name it. Only those are sure to work where the source names none.
fn is_storage_format(format: Format) -> bool {
    matches!(
        format.channels,
        Channels::R | Channels::Rg | Channels::Rgba | Channels::Rgb10A2 | Channels::Depth
    ) && format.encoding != Encoding::Srgb
}

impl hal::Images for Device {
    fn has(&self, shape: &ImageShape) -> bool {
        create_info(&self.context, shape).is_some()
    }

    fn create(&self, shape: &ImageShape, origin: Option<Origin>) -> Result<Box<dyn hal::Image>> {
        Ok(Box::new(Image::new(self.memory.clone(), shape, origin)?))
    }

    fn max_textures(&self, program: &Program) -> usize {
        let physical = &self.context.physical;
        let is_texel_buffer = |binding: &Binding| {
            binding.image.as_ref().is_some_and(|it| it.kind == ImageKind::D1Buffer)
        };
        let suits = physical.features.confines_images()
            && program.capabilities().all(|it| physical.info.capabilities.contains(&it))
            && !program.interface().bindings.iter().any(is_texel_buffer);
        if suits { physical.max_textures as usize } else { 0 }
    }

    fn bind_image(
        &self,
        image: &dyn hal::Image,
        format: Format,
        binding: &Binding,
        samplers: &[Sampler],
    ) -> Result<Option<u64>> {
        let (image, Some(usage)) = (downcast::<Image>(image), &binding.image) else {
            return Ok(None);
        };
        let suits_sampler = |sampler: &Sampler| {
            let is_flat = matches!(usage.kind, ImageKind::D1 | ImageKind::D2);
            // A sampler's border is of floats or of integers, and ours are of floats.
            (usage.class == TexelClass::Float || !sampler.address.contains(&AddressMode::Border))
                && (!sampler.unnormalized || is_flat && !usage.has_gathers_or_offsets)
        };
        let (suits, usage, needed) = if binding.kind == BindingKind::StorageImage {
            let stored = if format.channels == Channels::Depth {
                Format { channels: Channels::R, ..format }
            } else {
                format
            };
            let is_declared = [Declared::Any, Declared::Exactly(stored)].contains(&usage.declared);
            let atomics =
                if usage.has_atomics { Features::STORAGE_IMAGE_ATOMIC } else { Features::empty() };
            (
                is_declared && is_storage_format(format),
                Usage::STORAGE,
                Features::STORAGE_IMAGE | atomics,
            )
        } else {
            let is_linear = samplers.iter().any(|sampler| sampler.filter == Filter::Linear);
            let linear =
                if is_linear { Features::SAMPLED_IMAGE_FILTER_LINEAR } else { Features::empty() };
            (samplers.iter().all(suits_sampler), Usage::SAMPLED, Features::SAMPLED_IMAGE | linear)
        };
        // lavapipe treats such an alpha as a float, which changes the bits of a signalling NaN.
        let is_miscomputed = self.context.physical.driver == vk::DriverId::MESA_LLVMPIPE
            && format.texel_size() == 16
            && format.class() != TexelClass::Float;
        if !suits || is_miscomputed {
            return Ok(None);
        }
        let view = image.view(format, usage)?;
        Ok(view.filter(|(_, features)| features.contains(needed)).map(|(view, _)| view.as_raw()))
    }

    fn bind_sampler(&self, sampler: Sampler) -> Result<Option<u64>> {
        let (context, address) = (&self.context, sampler.address);
        let clamps =
            |mode: &AddressMode| matches!(mode, AddressMode::ClampToEdge | AddressMode::Border);
        if sampler.unnormalized && !address[..2].iter().all(clamps)
            || address.contains(&AddressMode::MirrorOnce)
                && !context.physical.features.mirrors_once()
        {
            return Ok(None);
        }
        let mut samplers = context.samplers.lock();
        if let Some(known) = samplers.get(&sampler) {
            return Ok(Some(known.as_raw()));
        }
        let [u, v, w] = address.map(|mode| match mode {
            AddressMode::ClampToEdge => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            AddressMode::Border => vk::SamplerAddressMode::CLAMP_TO_BORDER,
            AddressMode::Repeat => vk::SamplerAddressMode::REPEAT,
            AddressMode::MirroredRepeat => vk::SamplerAddressMode::MIRRORED_REPEAT,
            AddressMode::MirrorOnce => vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE,
        });
        let filter =
            if sampler.filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .address_mode_u(u)
            .address_mode_v(v)
            .address_mode_w(w)
            .unnormalized_coordinates(sampler.unnormalized);
        // SAFETY: the state is within Vulkan's rules, by the check above.
        let raw = unsafe { context.raw.create_sampler(&info, None) }
            .map_err(failed("vkCreateSampler"))?;
        samplers.insert(sampler, raw);
        Ok(Some(raw.as_raw()))
    }
}
