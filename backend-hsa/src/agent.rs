//! What is known of a GPU before it is opened.

use crate::bindings::rocr::*;
use crate::compiler::Compiler;
use crate::runtime::{self, call, collect, get};
use gpuproxy_core::hal::{Abilities, RectLimits};
use gpuproxy_core::opencl::{BINDING_ALIGNMENT, Target};
use gpuproxy_core::{DeviceInfo, DeviceKind, Limits, Result, ensure};
use std::ffi::CStr;
use std::sync::Arc;

const AMD: u32 = 0x1002;
/// Attributes that are newer than the declarations. An older ROCr refuses them.
const NEAREST_CPU: hsa_agent_info_t = 0xA113;
const MEMORY_PROPERTIES: hsa_agent_info_t = 0xA114;
const IS_APU: u8 = 1 << 1;

#[derive(Clone, Copy)]
pub(crate) struct Pool {
    pub raw: hsa_amd_memory_pool_t,
    pub size: u64,
}

pub(crate) struct Gpu {
    pub agent: hsa_agent_t,
    pub cpu: hsa_agent_t,
    pub info: DeviceInfo,
    pub abilities: Abilities,
    pub compiler: Compiler,
    /// Absent where the GPU's memory is the host's.
    pub own_memory: Option<Pool>,
    /// Coherent only at the ends of a batch, which lets the GPU cache it and do every atomic on it.
    pub host_memory: Pool,
    pub argument_memory: Pool,
    /// Whether the host can map all of the GPU's memory, and flush its writes there.
    pub has_large_bar: bool,
    /// The address of the register that flushes the host's writes to that.
    pub flush_register: usize,
    pub max_queue_size: u32,
}

/// # Safety
/// `T` is the attribute's type, or a larger one of plain numbers.
unsafe fn about<T>(agent: hsa_agent_t, attribute: hsa_agent_info_t) -> Result<T> {
    // SAFETY: the caller's promise.
    unsafe { get!(hsa_agent_get_info(agent, attribute)) }
}

fn text(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().trim().into()
}

/// The agent's first pool of this segment that has all of `flags`.
fn pool(agent: hsa_agent_t, segment: hsa_amd_segment_t, flags: u32) -> Result<Pool> {
    let mut pools = Vec::<hsa_amd_memory_pool_t>::new();
    // SAFETY: the list is of pools, and each attribute has the type that it is read as.
    unsafe {
        call!(hsa_amd_agent_iterate_memory_pools(agent, Some(collect), (&raw mut pools).cast()))?;
        for raw in pools {
            let own_segment: hsa_amd_segment_t =
                get!(hsa_amd_memory_pool_get_info(raw, HSA_AMD_MEMORY_POOL_INFO_SEGMENT))?;
            let own_flags: u32 =
                get!(hsa_amd_memory_pool_get_info(raw, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS))?;
            if own_segment == segment && own_flags & flags == flags {
                return Ok(Pool {
                    raw,
                    size: get!(hsa_amd_memory_pool_get_info(raw, HSA_AMD_MEMORY_POOL_INFO_SIZE))?,
                });
            }
        }
    }
    Err(gpuproxy_core::error!(
        NoDevice,
        "it has no memory pool of segment {segment} with flags {flags}"
    ))
}

/// Whether the agent can be allowed to use the pool's memory. Allowing it succeeds even where it cannot.
pub(crate) fn can_reach(agent: hsa_agent_t, pool: Pool) -> bool {
    // SAFETY: that is the attribute's type.
    let access: Result<hsa_amd_memory_pool_access_t> = unsafe {
        get!(hsa_amd_agent_memory_pool_get_info(
            agent,
            pool.raw,
            HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS
        ))
    };
    access.is_ok_and(|access| access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED)
}

/// As comgr names it, with its features.
fn isa_of(agent: hsa_agent_t) -> Result<String> {
    let mut all = Vec::<hsa_isa_t>::new();
    // SAFETY: the list is of ISAs, and the name has room for its stated length.
    unsafe {
        call!(hsa_agent_iterate_isas(agent, Some(collect), (&raw mut all).cast()))?;
        let isa = all.first().copied().unwrap_or_default();
        let length: u32 = get!(hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH))?;
        let mut name = vec![0_u8; length as usize + 1];
        call!(hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name.as_mut_ptr().cast()))
            .map(|()| text(&name))
    }
}

impl Gpu {
    pub fn all(in_waves_of_64: bool) -> Result<Vec<Arc<Self>>> {
        runtime::start()?;
        let mut agents = Vec::<hsa_agent_t>::new();
        // SAFETY: the list is of agents.
        unsafe { call!(hsa_iterate_agents(Some(collect), (&raw mut agents).cast())) }?;
        // SAFETY: that is the attribute's type.
        let kind_of =
            |agent| unsafe { about::<hsa_device_type_t>(agent, HSA_AGENT_INFO_DEVICE) }.ok();
        let of_kind =
            |kind| agents.iter().copied().filter(move |&agent| kind_of(agent) == Some(kind));
        let (cpu, mut gpus) = (of_kind(HSA_DEVICE_TYPE_CPU).next().unwrap_or_default(), Vec::new());
        let mut reason =
            String::from("ROCm's runtime found no AMD GPU. Install one that it supports.");
        for agent in of_kind(HSA_DEVICE_TYPE_GPU) {
            match Self::inspect(agent, cpu, in_waves_of_64) {
                Ok(gpu) => gpus.push(Arc::new(gpu)),
                Err(error) => reason = format!("an AMD GPU cannot be used: {error}"),
            }
        }
        ensure!(!gpus.is_empty(), NoDriver, "{reason}");
        Ok(gpus)
    }

    fn inspect(agent: hsa_agent_t, first_cpu: hsa_agent_t, in_waves_of_64: bool) -> Result<Self> {
        // SAFETY: each attribute has the type that it is read as.
        let (
            product,
            architecture,
            wave_size,
            workgroup_size,
            invocations,
            max_queue_size,
            registers,
        ) = unsafe {
            (
                text(&about::<[u8; 64]>(agent, HSA_AMD_AGENT_INFO_PRODUCT_NAME)?),
                text(&about::<[u8; 64]>(agent, HSA_AGENT_INFO_NAME)?),
                about::<u32>(agent, HSA_AGENT_INFO_WAVEFRONT_SIZE)?,
                about::<[u16; 3]>(agent, HSA_AGENT_INFO_WORKGROUP_MAX_DIM)?.map(u32::from),
                about::<u32>(agent, HSA_AGENT_INFO_WORKGROUP_MAX_SIZE)?,
                about::<u32>(agent, HSA_AGENT_INFO_QUEUE_MAX_SIZE)?,
                about::<hsa_amd_hdp_flush_t>(agent, HSA_AMD_AGENT_INFO_HDP_FLUSH)?,
            )
        };
        // SAFETY: as above.
        let (cpu, is_apu) = unsafe {
            (
                about(agent, NEAREST_CPU).unwrap_or(first_cpu),
                about::<[u8; 8]>(agent, MEMORY_PROPERTIES).is_ok_and(|bits| bits[0] & IS_APU != 0)
                    || about::<hsa_profile_t>(agent, HSA_AGENT_INFO_PROFILE)? == HSA_PROFILE_FULL,
            )
        };
        let coarse = |agent| {
            pool(agent, HSA_AMD_SEGMENT_GLOBAL, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED)
        };
        let argument_memory =
            pool(cpu, HSA_AMD_SEGMENT_GLOBAL, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT)?;
        let (host_memory, own_memory) =
            (coarse(cpu)?, (!is_apu).then(|| coarse(agent)).transpose()?);
        let wave_size = if in_waves_of_64 { 64 } else { wave_size };
        let compiler = Compiler::new(&isa_of(agent)?, wave_size)?;
        let (memory_size, range) = (own_memory.unwrap_or(host_memory).size, u64::from(u32::MAX));
        let limits = Limits {
            memory_size,
            max_allocation: memory_size,
            max_storage_range: range,
            max_uniform_range: range,
            storage_alignment: BINDING_ALIGNMENT,
            uniform_alignment: BINDING_ALIGNMENT,
            native_alignment: BINDING_ALIGNMENT,
            max_storage_bindings: 1024,
            max_uniform_bindings: 256,
            max_push_size: 256,
            max_shared_memory: pool(agent, HSA_AMD_SEGMENT_GROUP, 0)?.size as u32,
            max_workgroup_size: workgroup_size,
            max_workgroup_invocations: invocations,
            // A packet counts work-items in 32 bits.
            max_groups: [u32::MAX / invocations, 65_535, 65_535],
            subgroup_size: wave_size,
            // SAFETY: that is the attribute's type.
            compute_units: unsafe { about(agent, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT) }?,
        };
        let info = DeviceInfo {
            name: if product.is_empty() {
                architecture.clone()
            } else {
                format!("{product} ({architecture})")
            },
            driver: format!("ROCr, with comgr {}", compiler.version()),
            kind: if is_apu { DeviceKind::IntegratedGpu } else { DeviceKind::DiscreteGpu },
            vendor_id: AMD,
            limits,
            spirv_version: (1, 6),
            capabilities: Target::Amd { wave_size }.capabilities().collect(),
        };
        let is_one_of =
            |prefixes: &[&str]| prefixes.iter().any(|prefix| architecture.starts_with(prefix));
        // ROCr copies a rect only by DMA, which it does not use on these and which this setting turns off.
        let has_rects = !is_one_of(&["gfx8", "gfx1013"])
            && std::env::var("HSA_ENABLE_SDMA").as_deref() != Ok("0");
        let abilities = Abilities {
            confines_to_range: true,
            compute_queues: 3,
            dma_queues: true,
            copies_beside_kernels: false,
            // The narrowest fields of any generation's packet.
            dma_rects: has_rects.then_some(RectLimits {
                alignment: 4,
                max_row_pitch: 1 << 16,
                max_slice_pitch: 1 << 28,
            }),
            fast_device_copy: false,
            fast_small_kernels: true,
            max_carried_write: 0,
            // That would need the host data path's read cache invalidated first.
            host_reads_uncached: false,
            slow_snooping: false,
        };
        // On these, AMD's own runtimes do not rely on the register.
        let can_flush = !registers.HDP_MEM_FLUSH_CNTL.is_null()
            && !is_one_of(&["gfx8", "gfx900", "gfx906", "gfx101"]);
        Ok(Self {
            agent,
            cpu,
            info,
            abilities,
            compiler,
            own_memory,
            host_memory,
            argument_memory,
            has_large_bar: can_flush && own_memory.is_some_and(|pool| can_reach(cpu, pool)),
            flush_register: registers.HDP_MEM_FLUSH_CNTL.expose_provenance(),
            max_queue_size,
        })
    }

    /// As other APIs on Linux name an AMD GPU: by its place on the PCI bus.
    pub fn uuid(&self) -> Result<[u8; 16]> {
        // SAFETY: those are the attributes' types.
        let [domain, place] = unsafe {
            [
                about::<u32>(self.agent, HSA_AMD_AGENT_INFO_DOMAIN)?,
                about(self.agent, HSA_AMD_AGENT_INFO_BDFID)?,
            ]
        };
        let words = [domain, place >> 8 & 0xff, place >> 3 & 0x1f, place & 7].map(u32::to_le_bytes);
        Ok(std::array::from_fn(|at| words.as_flattened()[at]))
    }

    /// Before the GPU reads what the host wrote through the BAR, which may still be in the host data path's cache.
    #[inline]
    pub fn flush_host_writes(&self) {
        // Write-combined stores are ordered only by a fence instruction.
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has it.
        unsafe {
            std::arch::x86_64::_mm_sfence()
        };
        std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
        if self.has_large_bar {
            let register = std::ptr::with_exposed_provenance_mut::<u32>(self.flush_register);
            // SAFETY: ROCr maps the register for good. Reading it back waits for the write to arrive.
            unsafe {
                register.write_volatile(1);
                register.read_volatile();
            }
        }
    }
}
