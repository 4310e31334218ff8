//! What is known of a device before it is opened.

use crate::features::Features;
use ash::{khr, vk};
use gpuproxy_core::cache::Key;
use gpuproxy_core::hal::Abilities;
use gpuproxy_core::{DeviceInfo, DeviceKind, Limits};

/// Two for ordinary work and one for urgent. On an H100 each adds 22 ms to opening the device, and with four busy at once
/// a submission takes over 100 us.
const COMPUTE_QUEUES: u32 = 3;
const DMA_QUEUES: u32 = 2;
/// Far above real kernels, where drivers report millions.
const MAX_BINDINGS: u32 = 4096;

#[derive(Clone, Copy)]
pub(crate) struct Family {
    pub index: u32,
    pub queues: u32,
    pub timestamp_bits: u32,
}

#[derive(Clone)]
pub(crate) struct Physical {
    pub handle: vk::PhysicalDevice,
    pub info: DeviceInfo,
    pub abilities: Abilities,
    pub features: Features,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub compute_family: Family,
    pub dma_family: Option<Family>,
    /// Zero without the extension.
    pub max_push_descriptors: u32,
    /// In a workgroup whose subgroups are held to the size that the limits state.
    pub max_pinned_subgroups: u32,
    /// As on Intel's and AMD's GPUs, where the driver otherwise chooses for each kernel.
    pub subgroups_vary: bool,
    /// Of all kinds together, in one kernel.
    pub max_textures: u32,
    /// In nanoseconds.
    pub timestamp_period: f32,
    pub uuid: [u8; 16],
    pub driver: vk::DriverId,
    /// Of what a built pipeline is good for.
    pub cache_key: Key,
}

impl Physical {
    /// `None` for a device that cannot be used.
    pub fn inspect(instance: &ash::Instance, handle: vk::PhysicalDevice) -> Option<Self> {
        // SAFETY: the device is this instance's.
        let (properties, memory, families) = unsafe {
            (
                instance.get_physical_device_properties(handle),
                instance.get_physical_device_memory_properties(handle),
                instance.get_physical_device_queue_family_properties(handle),
            )
        };
        let text = |text: Result<&std::ffi::CStr, _>| {
            text.unwrap_or_default().to_string_lossy().into_owned()
        };
        let name = text(properties.device_name_as_c_str());
        if properties.api_version < vk::API_VERSION_1_2 {
            tracing::warn!("skipped {name}, which is older than Vulkan 1.2");
            return None;
        }
        let is_v13 = properties.api_version >= vk::API_VERSION_1_3;
        let features = Features::query(instance, handle, properties.api_version);

        let mut v11 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut v12 = vk::PhysicalDeviceVulkan12Properties::default();
        let mut v13 = vk::PhysicalDeviceVulkan13Properties::default();
        let mut push = vk::PhysicalDevicePushDescriptorPropertiesKHR::default();
        let mut chain =
            vk::PhysicalDeviceProperties2::default().push_next(&mut v11).push_next(&mut v12);
        if is_v13 {
            chain = chain.push_next(&mut v13);
        }
        if features.extensions.contains(&khr::push_descriptor::NAME) {
            chain = chain.push_next(&mut push);
        }
        // SAFETY: the chain holds only structs that the device knows.
        unsafe { instance.get_physical_device_properties2(handle, &mut chain) };

        // A compute-only family first. On an H100 a round trip takes 2 us less there, and changing between two busy
        // queues of the general family takes 100 us.
        let (compute, graphics) = (vk::QueueFlags::COMPUTE, vk::QueueFlags::GRAPHICS);
        let family = |most: u32, fits: &dyn Fn(vk::QueueFlags) -> bool| {
            let (index, family) =
                (0..).zip(&families).find(|(_, family)| fits(family.queue_flags))?;
            Some(Family {
                index,
                queues: family.queue_count.min(most),
                timestamp_bits: family.timestamp_valid_bits,
            })
        };
        let compute_family =
            family(COMPUTE_QUEUES, &|flags| flags & (compute | graphics) == compute)
                .or_else(|| family(COMPUTE_QUEUES, &|flags| flags.contains(compute)))?;
        let dma_family = family(DMA_QUEUES, &|flags| {
            flags & !vk::QueueFlags::SPARSE_BINDING == vk::QueueFlags::TRANSFER
        });

        let kind = match properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::DiscreteGpu,
            vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::IntegratedGpu,
            vk::PhysicalDeviceType::CPU => DeviceKind::Cpu,
            _ => DeviceKind::Other,
        };
        let largest_buffer = if is_v13 { v13.max_buffer_size } else { u64::MAX };
        let abilities = Abilities {
            confines_to_range: features.confines_to_range(),
            compute_queues: (compute_family.queues as usize - 1).max(1),
            dma_queues: dma_family.is_some(),
            copies_beside_kernels: true,
            dma_rects: None,
            fast_device_copy: kind == DeviceKind::Cpu,
            // On an H100, changing from kernels to the copy engine takes 2.5 us.
            fast_small_kernels: kind != DeviceKind::Cpu,
            max_carried_write: 4 << 10,
            host_reads_uncached: true,
            slow_snooping: false,
        };
        let info = DeviceInfo {
            name,
            driver: format!(
                "{} {}",
                text(v12.driver_name_as_c_str()),
                text(v12.driver_info_as_c_str())
            ),
            kind,
            vendor_id: properties.vendor_id,
            limits: limits(
                &properties.limits,
                &memory,
                v11.max_memory_allocation_size.min(largest_buffer),
                v11.subgroup_size,
                compute_units(instance, handle, kind),
            ),
            spirv_version: if is_v13 { (1, 6) } else { (1, 5) },
            capabilities: features.capabilities(&v11, &v12),
        };
        let versions = [properties.vendor_id, properties.device_id, properties.driver_version]
            .map(u32::to_le_bytes);
        let cache_key =
            Key::of(&[b"vulkan", &properties.pipeline_cache_uuid, versions.as_flattened()]);
        let can_pin = features.controls_subgroups()
            && v13.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE);
        let max_push_descriptors = push.max_push_descriptors;
        Some(Self {
            handle,
            info,
            abilities,
            features,
            memory,
            compute_family,
            dma_family,
            max_push_descriptors,
            max_pinned_subgroups: if can_pin { v13.max_compute_workgroup_subgroups } else { 0 },
            subgroups_vary: v13.min_subgroup_size != v13.max_subgroup_size,
            max_textures: [
                properties.limits.max_per_stage_descriptor_samplers,
                properties.limits.max_per_stage_descriptor_sampled_images,
                properties.limits.max_per_stage_descriptor_storage_images,
            ]
            .into_iter()
            .fold(MAX_BINDINGS, u32::min),
            timestamp_period: properties.limits.timestamp_period,
            uuid: v11.device_uuid,
            driver: v12.driver_id,
            cache_key,
        })
    }
}

/// Only vendors' extensions tell.
fn compute_units(instance: &ash::Instance, handle: vk::PhysicalDevice, kind: DeviceKind) -> u32 {
    let mut nvidia = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV::default();
    let mut amd = vk::PhysicalDeviceShaderCoreProperties2AMD::default();
    // SAFETY: the device is this instance's, and the chain holds only structs that it knows.
    unsafe {
        let present = instance.enumerate_device_extension_properties(handle).unwrap_or_default();
        let has = |name| present.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
        let mut chain = vk::PhysicalDeviceProperties2::default();
        if has(ash::nv::shader_sm_builtins::NAME) {
            chain = chain.push_next(&mut nvidia);
        } else if has(ash::amd::shader_core_properties2::NAME) {
            chain = chain.push_next(&mut amd);
        }
        instance.get_physical_device_properties2(handle, &mut chain);
    }
    match (nvidia.shader_sm_count + amd.active_compute_unit_count, kind) {
        (0, DeviceKind::Cpu) => {
            std::thread::available_parallelism().map_or(1, |threads| threads.get() as u32)
        }
        (0, DeviceKind::DiscreteGpu) => 64,
        (0, _) => 16,
        (told, _) => told,
    }
}

fn limits(
    limits: &vk::PhysicalDeviceLimits,
    memory: &vk::PhysicalDeviceMemoryProperties,
    max_allocation: u64,
    subgroup_size: u32,
    compute_units: u32,
) -> Limits {
    let own_heaps = memory
        .memory_heaps_as_slice()
        .iter()
        .filter(|it| it.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    Limits {
        memory_size: own_heaps.map(|heap| heap.size).max().unwrap_or(0),
        max_allocation,
        max_storage_range: limits.max_storage_buffer_range.into(),
        max_uniform_range: limits.max_uniform_buffer_range.into(),
        storage_alignment: limits.min_storage_buffer_offset_alignment as u32,
        uniform_alignment: limits.min_uniform_buffer_offset_alignment as u32,
        native_alignment: 1,
        max_storage_bindings: limits.max_per_stage_descriptor_storage_buffers.min(MAX_BINDINGS),
        max_uniform_bindings: limits.max_per_stage_descriptor_uniform_buffers.min(MAX_BINDINGS),
        max_push_size: limits.max_push_constants_size,
        max_shared_memory: limits.max_compute_shared_memory_size,
        max_workgroup_size: limits.max_compute_work_group_size,
        max_workgroup_invocations: limits.max_compute_work_group_invocations,
        max_groups: limits.max_compute_work_group_count,
        subgroup_size,
        compute_units,
    }
}
