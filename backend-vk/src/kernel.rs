//! Compute pipelines. Each has one descriptor set, whatever sets its source names.

use crate::descriptors::{Descriptor, type_of};
use crate::device::Context;
use crate::failed;
use ash::vk;
use gpuproxy_core::cache::Key;
use gpuproxy_core::{BindingKind, Capability, Program, Result, hal};
use std::ffi::CString;
use std::sync::Arc;

/// Null handles stand for what is not made yet, and destroying one does nothing.
pub(crate) struct Kernel {
    pub pipeline: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub set_layout: vk::DescriptorSetLayout,
    /// Writes the whole set from an array of descriptors: those of the buffers, and then of the textures.
    pub template: vk::DescriptorUpdateTemplate,
    /// Whether the set is pushed, or else comes from a pool.
    pub pushes_descriptors: bool,
    pub has_uniforms: bool,
    context: Arc<Context>,
}

impl Kernel {
    pub fn build(context: Arc<Context>, program: &Program, confined: bool) -> Result<Self> {
        let descriptors: u32 =
            program.interface().bindings.iter().filter_map(|binding| binding.count).sum();
        let pushes_descriptors = (1..=context.physical.max_push_descriptors).contains(&descriptors);
        let has_uniforms =
            program.interface().bindings.iter().any(|binding| binding.kind == BindingKind::Uniform);
        let (pipeline, layout, set_layout, template) = Default::default();
        let mut kernel = Self {
            pipeline,
            layout,
            set_layout,
            template,
            pushes_descriptors,
            has_uniforms,
            context,
        };
        kernel.make_layout(program)?;
        kernel.make_pipeline(program, confined)?;
        Ok(kernel)
    }

    fn make_layout(&mut self, program: &Program) -> Result<()> {
        let (device, interface, stage) =
            (&self.context.raw, program.interface(), vk::ShaderStageFlags::COMPUTE);
        let (mut bindings, mut entries, stride) = (Vec::new(), Vec::new(), size_of::<Descriptor>());
        let mut offsets = [0, stride * interface.buffers().count()];
        for (number, binding) in (0..).zip(&interface.bindings) {
            let descriptor_count = binding.count.unwrap_or(1);
            let descriptor_type = type_of(binding.kind);
            let offset = &mut offsets[usize::from(binding.kind.is_texture())];
            let layout =
                vk::DescriptorSetLayoutBinding::default().binding(number).stage_flags(stage);
            bindings
                .push(layout.descriptor_type(descriptor_type).descriptor_count(descriptor_count));
            entries.push(vk::DescriptorUpdateTemplateEntry {
                dst_binding: number,
                dst_array_element: 0,
                descriptor_count,
                descriptor_type,
                offset: *offset,
                stride,
            });
            *offset += stride * descriptor_count as usize;
        }
        let (flags, template_type) = match self.pushes_descriptors {
            true => (
                vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR,
                vk::DescriptorUpdateTemplateType::PUSH_DESCRIPTORS_KHR,
            ),
            false => (
                vk::DescriptorSetLayoutCreateFlags::empty(),
                vk::DescriptorUpdateTemplateType::DESCRIPTOR_SET,
            ),
        };
        let info = vk::DescriptorSetLayoutCreateInfo::default().flags(flags).bindings(&bindings);
        // SAFETY: the counts were checked against the device's limits.
        self.set_layout = unsafe { device.create_descriptor_set_layout(&info, None) }
            .map_err(failed("vkCreateDescriptorSetLayout"))?;

        let push = vk::PushConstantRange {
            stage_flags: stage,
            offset: 0,
            size: interface.push.size.next_multiple_of(4) as u32,
        };
        let (push, sets) = (Some(push).filter(|push| push.size > 0), [self.set_layout]);
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(push.as_slice());
        // SAFETY: the push constants' size was checked against the device's limit.
        self.layout = unsafe { device.create_pipeline_layout(&info, None) }
            .map_err(failed("vkCreatePipelineLayout"))?;

        if !entries.is_empty() {
            let info = vk::DescriptorUpdateTemplateCreateInfo::default()
                .descriptor_update_entries(&entries)
                .template_type(template_type)
                .descriptor_set_layout(self.set_layout)
                .pipeline_bind_point(vk::PipelineBindPoint::COMPUTE)
                .pipeline_layout(self.layout);
            // SAFETY: the entries mirror the set's layout.
            self.template = unsafe { device.create_descriptor_update_template(&info, None) }
                .map_err(failed("vkCreateDescriptorUpdateTemplate"))?;
        }
        Ok(())
    }

    fn make_pipeline(&mut self, program: &Program, confined: bool) -> Result<()> {
        let clamped = confined.then(|| program.clamped()).transpose()?;
        let (device, words) =
            (&self.context.raw, clamped.as_ref().unwrap_or(program).words_with_dense_bindings()?);
        // SAFETY: the module is whole, and the device has the capabilities that it declares.
        let module = unsafe {
            device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)
        };
        let module = module.map_err(failed("vkCreateShaderModule"))?;

        let entry = CString::new(program.interface().entry.as_str()).unwrap_or_default();
        let mut stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(&entry);
        let (physical, [width, height, depth]) =
            (&self.context.physical, program.interface().workgroup_size);
        let lanes = physical.info.limits.subgroup_size;
        let mut size = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default()
            .required_subgroup_size(lanes);
        let is_pinned = physical.subgroups_vary
            && (width * height * depth).div_ceil(lanes) <= physical.max_pinned_subgroups
            && program.capabilities().any(is_about_subgroups);
        if is_pinned {
            stage.flags = match width % lanes {
                0 => vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS,
                _ => Default::default(),
            };
            stage = stage.push_next(&mut size);
        }
        let mut info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout);
        let unchecked = vk::PipelineRobustnessBufferBehaviorEXT::DISABLED;
        let mut robustness = vk::PipelineRobustnessCreateInfoEXT::default()
            .storage_buffers(unchecked)
            .uniform_buffers(unchecked);
        if !confined && self.context.physical.features.can_skip_bounds_checks() {
            info = info.push_next(&mut robustness);
        }
        let variant = [confined, self.pushes_descriptors, is_pinned].map(u8::from);
        let key = self.context.physical.cache_key.and(&[
            bytemuck::cast_slice(&words),
            entry.as_bytes(),
            &variant,
        ]);
        let built = self.build_through_cache(key, info);
        // SAFETY: a pipeline does not need its module.
        unsafe { device.destroy_shader_module(module, None) };
        self.pipeline = built?;
        Ok(())
    }

    /// With a pipeline cache for this pipeline alone, which is what the disk cache keeps.
    fn build_through_cache(
        &self,
        key: Key,
        info: vk::ComputePipelineCreateInfo,
    ) -> Result<vk::Pipeline> {
        let (device, disk) = (&self.context.raw, &self.context.cache);
        let stored = disk.get(key);
        let initial = vk::PipelineCacheCreateInfo::default()
            .initial_data(stored.as_deref().unwrap_or_default());
        // SAFETY: the data is this driver's own, by its key and checksum. The layout was made from the
        // program's reflection. A cache that could not be made is null, which is allowed.
        unsafe {
            let cache =
                disk.is_on().then(|| device.create_pipeline_cache(&initial, None).ok()).flatten();
            let pipelines =
                device.create_compute_pipelines(cache.unwrap_or_default(), &[info], None);
            if let Some(cache) = cache.filter(|_| stored.is_none() && pipelines.is_ok())
                && let Ok(data) = device.get_pipeline_cache_data(cache)
                && data.len() > size_of::<vk::PipelineCacheHeaderVersionOne>()
            {
                disk.put(key, &data);
            }
            device.destroy_pipeline_cache(cache.unwrap_or_default(), None);
            Ok(pipelines.map_err(|(_, result)| failed("vkCreateComputePipelines")(result))?[0])
        }
    }
}

fn is_about_subgroups(capability: Capability) -> bool {
    let basic = Capability::GroupNonUniform as u32..=Capability::GroupNonUniformQuad as u32;
    basic.contains(&(capability as u32))
        || matches!(
            capability,
            Capability::GroupNonUniformRotateKHR | Capability::CooperativeMatrixKHR
        )
}

impl hal::Kernel for Kernel {}

impl Drop for Kernel {
    fn drop(&mut self) {
        let device = &self.context.raw;
        // SAFETY: the engine keeps a kernel until the device is done with it.
        unsafe {
            device.destroy_pipeline(self.pipeline, None);
            if self.template != vk::DescriptorUpdateTemplate::null() {
                device.destroy_descriptor_update_template(self.template, None);
            }
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
        }
        // lavapipe keeps a destroyed pipeline, 80 KiB or more, until its next submission.
        if self.context.physical.driver == vk::DriverId::MESA_LLVMPIPE {
            // SAFETY: the queue is locked, and the submission is empty.
            _ = unsafe {
                device.queue_submit(
                    *self.context.compute_queues[0].lock(),
                    &[Default::default()],
                    vk::Fence::null(),
                )
            };
        }
    }
}
