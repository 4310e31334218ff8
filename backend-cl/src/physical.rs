//! What is known of a device before it is opened.

use gpuproxy_core::cache::Key;
use gpuproxy_core::hal::{Abilities, GRANULE};
use gpuproxy_core::opencl::{MAX_TEXTURES, Target};
use gpuproxy_core::{Capability, DeviceInfo, DeviceKind, Limits, Result, ensure, error};
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device};
use opencl3::platform::{Platform, get_platforms};

const INSTALL_DRIVER: &str = "Install your GPU's OpenCL driver, or pocl-opencl-icd for the CPU.";

const MAX_PUSH_BYTES: usize = 256;
/// A pointer, an offset and a size.
const PARAMETER_BYTES_PER_BUFFER: usize = 24;
/// NVIDIA reports more, which not all of its cards take.
const MAX_PARAMETER_BYTES: usize = 4096;

/// How the host and kernels come to see the same bytes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum HostMemory {
    /// A buffer stays mapped while kernels use it. The standard does not promise that this works, so it is
    /// tried when the device opens.
    Unified,
    /// The same, for buffers that `cl_nv_create_buffer` places in host memory.
    NvidiaPinned,
    /// They do not: the buffer can only be copied.
    CopyOnly,
}

#[derive(Clone)]
pub(crate) struct Physical {
    pub platform: Platform,
    pub device: Device,
    pub info: DeviceInfo,
    pub abilities: Abilities,
    pub target: Target,
    pub host_memory: HostMemory,
    pub is_nvidia: bool,
    pub takes_spirv: bool,
    /// Of all kinds together, in one kernel.
    pub max_textures: usize,
    pub extensions: String,
    /// Of what a built program is good for.
    pub cache_key: Key,
}

fn lists(extensions: &str, name: &str) -> bool {
    extensions.split_whitespace().any(|it| it == name)
}

impl Physical {
    pub fn has(&self, extension: &str) -> bool {
        lists(&self.extensions, extension)
    }

    pub fn all(by_the_standard_alone: bool) -> Result<Vec<Self>> {
        cl3::load_library().as_ref().map_err(|cause| {
            error!(NoDriver, "cannot load the OpenCL loader ({cause}). Install ocl-icd-libopencl1.")
        })?;
        let (platforms, mut usable) = (get_platforms().unwrap_or_default(), Vec::new());
        for &platform in &platforms {
            // A platform with no device answers with an error.
            for device in platform
                .get_devices(CL_DEVICE_TYPE_ALL)
                .unwrap_or_default()
                .into_iter()
                .map(Device::new)
            {
                match Self::inspect(platform, device, by_the_standard_alone) {
                    Ok(Some(physical)) => usable.push(physical),
                    other => {
                        tracing::warn!(name = ?device.name(), failure = ?other.err(), "skipped an OpenCL device")
                    }
                }
            }
        }
        let count = platforms.len();
        ensure!(
            !usable.is_empty(),
            NoDriver,
            "none of the {count} OpenCL platforms has a device with OpenCL 1.2 and a compiler. {INSTALL_DRIVER}"
        );
        // Stable, so that index 0 is the best device whatever order the loader has.
        usable.sort_by_key(|physical| physical.info.kind);
        Ok(usable)
    }

    fn inspect(
        platform: Platform,
        device: Device,
        by_the_standard_alone: bool,
    ) -> opencl3::Result<Option<Self>> {
        let version = device.version()?;
        let is_old = ["OpenCL 1.0", "OpenCL 1.1"].iter().any(|old| version.starts_with(old));
        if is_old
            || !device.available()?
            || !device.compiler_available()?
            || !device.endian_little()?
        {
            return Ok(None);
        }
        let extensions = device.extensions()?;
        let has = |name| lists(&extensions, name);
        let kind = match device.dev_type()? {
            ty if ty & CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
            ty if ty & CL_DEVICE_TYPE_GPU == 0 => DeviceKind::Other,
            _ if device.host_unified_memory().unwrap_or(false) => DeviceKind::IntegratedGpu,
            _ => DeviceKind::DiscreteGpu,
        };
        let (is_cpu, is_nvidia) = (kind == DeviceKind::Cpu, has("cl_nv_compiler_options"));
        let target = match () {
            () if is_cpu => Target::Cpu,
            () if is_nvidia && !by_the_standard_alone => Target::Nvidia,
            () => Target::Portable,
        };
        let host_memory = match () {
            () if by_the_standard_alone => HostMemory::CopyOnly,
            () if is_cpu => HostMemory::Unified,
            () if has("cl_nv_create_buffer") => HostMemory::NvidiaPinned,
            () => HostMemory::CopyOnly,
        };

        let wide_atomics = has("cl_khr_int64_base_atomics") && has("cl_khr_int64_extended_atomics");
        let is_present = |capability: &Capability| match capability {
            Capability::Float64 => has("cl_khr_fp64"),
            Capability::Int64Atomics => wide_atomics,
            Capability::AtomicFloat64AddEXT | Capability::AtomicFloat64MinMaxEXT => {
                has("cl_khr_fp64") && wide_atomics
            }
            _ => true,
        };
        let info = DeviceInfo {
            name: device.name()?.trim().into(),
            driver: format!("{} {}", platform.name()?, device.driver_version()?),
            kind,
            vendor_id: device.vendor_id()?,
            limits: limits(device, target, is_nvidia)?,
            spirv_version: (1, 6),
            capabilities: target.capabilities().filter(is_present).collect(),
        };
        let abilities = Abilities {
            confines_to_range: u64::from(info.limits.native_alignment) <= GRANULE,
            compute_queues: if is_cpu { 1 } else { 3 },
            dma_queues: kind == DeviceKind::DiscreteGpu,
            copies_beside_kernels: true,
            dma_rects: None,
            fast_device_copy: is_cpu,
            fast_small_kernels: false,
            // On an H100, 60 kB take 17 us that way and 25 by a copy.
            max_carried_write: if is_nvidia || is_cpu { 64 << 10 } else { 0 },
            host_reads_uncached: false,
            // On an H100, staged reads reach 24 GB/s without allowing for it, and 40 with.
            slow_snooping: is_nvidia,
        };
        let cache_key = Key::of(&[
            b"opencl",
            info.name.as_bytes(),
            info.driver.as_bytes(),
            version.as_bytes(),
            platform.version()?.as_bytes(),
        ]);
        let most = [
            device.max_read_image_args()?,
            device.max_write_image_args()?,
            device.max_device_samples()?,
        ];
        let max_textures =
            most.map(|most| most as usize).into_iter().fold(MAX_TEXTURES, usize::min);
        let takes_spirv = device.il_version().is_ok_and(|versions| versions.contains("SPIR-V"));
        Ok(Some(Self {
            platform,
            device,
            info,
            abilities,
            target,
            host_memory,
            is_nvidia,
            takes_spirv,
            max_textures,
            extensions,
            cache_key,
        }))
    }
}

fn limits(device: Device, target: Target, is_nvidia: bool) -> opencl3::Result<Limits> {
    let narrow = |number: usize| number.clamp(1, u32::MAX as usize) as u32;
    let buffers = narrow(
        device.max_parameter_size()?.min(MAX_PARAMETER_BYTES).saturating_sub(MAX_PUSH_BYTES)
            / PARAMETER_BYTES_PER_BUFFER,
    );
    let (sizes, max_allocation) = (device.max_work_item_sizes()?, device.max_mem_alloc_size()?);
    let max_storage_range = max_allocation.min(u32::MAX.into());
    let max_workgroup_size = [0, 1, 2].map(|axis| narrow(sizes.get(axis).copied().unwrap_or(1)));
    // OpenCL states no limit. These are NVIDIA's, and for others what keeps global ids within 32 bits.
    let along_x = if is_nvidia { i32::MAX as u32 } else { u32::MAX / max_workgroup_size[0] };
    Ok(Limits {
        memory_size: device.global_mem_size()?,
        max_allocation,
        max_storage_range,
        max_uniform_range: device.max_constant_buffer_size()?.min(max_storage_range),
        storage_alignment: gpuproxy_core::opencl::BINDING_ALIGNMENT,
        uniform_alignment: gpuproxy_core::opencl::BINDING_ALIGNMENT,
        native_alignment: (device.mem_base_addr_align()? / 8).next_power_of_two(),
        max_storage_bindings: buffers - buffers / 4,
        max_uniform_bindings: buffers / 4,
        max_push_size: MAX_PUSH_BYTES as u32,
        max_shared_memory: narrow(device.local_mem_size()? as usize),
        max_workgroup_size,
        max_groups: [along_x, 65_535, 65_535],
        max_workgroup_invocations: narrow(device.max_work_group_size()?),
        subgroup_size: target.subgroup_size(),
        compute_units: device.max_compute_units()?,
    })
}
