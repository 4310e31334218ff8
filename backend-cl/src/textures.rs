//! Which images and samplers a kernel can take as the driver's own.

use crate::api::{SamplerHandle, create};
use crate::device::Device;
use crate::image::{self, Image};
use cl3::memory::{
    CL_ADDRESS_CLAMP, CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_MIRRORED_REPEAT, CL_ADDRESS_REPEAT,
    CL_FILTER_LINEAR, CL_FILTER_NEAREST,
};
use gpuproxy_core::format::{Channels, Encoding, Format};
use gpuproxy_core::hal::{self, downcast};
use gpuproxy_core::image::{AddressMode, Filter, ImageKind, ImageShape, Sampler};
use gpuproxy_core::opencl::takes_driver_images;
use gpuproxy_core::sharing::Origin;
use gpuproxy_core::{Binding, DeviceKind, Program, Result};
use std::collections::hash_map::Entry;

impl hal::Images for Device {
    fn has(&self, shape: &ImageShape) -> bool {
        image::describe(&self.0, shape).is_some()
    }

    fn create(&self, shape: &ImageShape, origin: Option<Origin>) -> Result<Box<dyn hal::Image>> {
        Ok(Box::new(Image::new(self.0.clone(), shape, origin)?))
    }

    fn max_textures(&self, program: &Program) -> usize {
        let (physical, interface) = (&self.0.physical, program.interface());
        let stores_in_3d = |binding: &Binding| {
            binding.writes && binding.image.as_ref().is_some_and(|it| it.kind == ImageKind::D3)
        };
        let suits = takes_driver_images(interface)
            && (physical.has("cl_khr_3d_image_writes")
                || !interface.bindings.iter().any(stores_in_3d));
        if suits { physical.max_textures } else { 0 }
    }

    fn bind_image(
        &self,
        image: &dyn hal::Image,
        format: Format,
        binding: &Binding,
        samplers: &[Sampler],
    ) -> Result<Option<u64>> {
        let image: &Image = downcast(image);
        // OpenCL has no views, depth needs types of its own, and stores to sRGB are optional.
        let suits = format == image.shape.format
            && format.channels != Channels::Depth
            && !(binding.writes && format.encoding == Encoding::Srgb);
        // PoCL misreads texels of fewer than four channels, and samples the wrong layers of an array.
        let is_array = image.shape.kind.axes() > image.shape.kind.dimensions();
        let is_miscomputed = self.0.physical.info.kind == DeviceKind::Cpu
            && (!matches!(format.channels, Channels::Rgba | Channels::Bgra)
                || is_array && !samplers.is_empty());
        Ok((suits && !is_miscomputed).then(|| image.mem.0.expose_provenance() as u64))
    }

    fn bind_sampler(&self, sampler: Sampler) -> Result<Option<u64>> {
        let address = match (sampler.address, sampler.unnormalized) {
            ([x, y, z], _) if x != y || x != z => return Ok(None),
            ([AddressMode::ClampToEdge, ..], _) => CL_ADDRESS_CLAMP_TO_EDGE,
            ([AddressMode::Border, ..], _) => CL_ADDRESS_CLAMP,
            ([AddressMode::Repeat, ..], false) => CL_ADDRESS_REPEAT,
            ([AddressMode::MirroredRepeat, ..], false) => CL_ADDRESS_MIRRORED_REPEAT,
            _ => return Ok(None),
        };
        let mut samplers = self.0.samplers.lock();
        if let Entry::Vacant(entry) = samplers.entry(sampler) {
            let filter =
                if sampler.filter == Filter::Linear { CL_FILTER_LINEAR } else { CL_FILTER_NEAREST };
            let made = create!(clCreateSampler(
                self.0.raw.get(),
                (!sampler.unnormalized).into(),
                address,
                filter
            ))?;
            entry.insert(SamplerHandle(made));
        }
        Ok(Some(samplers[&sampler].0.expose_provenance() as u64))
    }
}
