//! The machine as sysfs describes it: node 0 is the CPU, and the GPUs follow.

use crate::Errno;
use crate::settings::{MAX_GPUS, Settings};

pub const ROOT: &str = "/sys/devices/virtual/kfd/kfd/topology/";
/// Navi 21.
pub const DEVICE_ID: u32 = 0x73bf;
pub const LDS_BYTES: u32 = 64 << 10;

const FIRST_GPU_ID: u32 = 0x1030;
/// The last that libdrm accepts, so that a real GPU's render node stays reachable.
const FIRST_RENDER_MINOR: usize = 192 - MAX_GPUS;

type Properties = Vec<(&'static str, u64)>;

pub fn gpu_id(gpu: usize) -> u32 {
    FIRST_GPU_ID + gpu as u32
}

pub fn gpu_with_id(settings: &Settings, id: u32) -> Result<usize, Errno> {
    (0..settings.gpus).find(|&gpu| gpu_id(gpu) == id).ok_or(Errno(libc::EINVAL))
}

pub fn node_count(settings: &Settings) -> usize {
    1 + settings.gpus
}

pub fn is_device(path: &str) -> bool {
    let minor = path.strip_prefix("/dev/dri/renderD").and_then(|minor| minor.parse().ok());
    let minors = FIRST_RENDER_MINOR..FIRST_RENDER_MINOR + MAX_GPUS;
    path == "/dev/kfd" || minor.is_some_and(|minor| minors.contains(&minor))
}

/// The file at `path`, below [`ROOT`].
pub fn read(settings: &Settings, path: &str) -> Option<String> {
    let properties = match path.split('/').collect::<Vec<_>>()[..] {
        ["generation_id"] => return Some("1\n".into()),
        ["system_properties"] => vec![("platform_oem", 0), ("platform_id", 0), ("platform_rev", 0)],
        ["nodes", node, ref file @ ..] => {
            let node = node.parse().ok().filter(|&node| node < node_count(settings))?;
            let gpu = usize::checked_sub(node, 1);
            let links = linked_nodes(settings, node);
            match *file {
                ["gpu_id"] => return Some(format!("{}\n", gpu.map_or(0, gpu_id))),
                ["properties"] => node_properties(gpu, links.len()),
                ["mem_banks", "0", "properties"] => memory_bank(settings, gpu),
                ["io_links", index, "properties"] => {
                    link(node, *links.get(index.parse::<usize>().ok()?)?)
                }
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(properties.iter().map(|(name, value)| format!("{name} {value}\n")).collect())
}

/// ROCr lets an agent reach a pool only if a link leads from the agent to the pool's owner.
fn linked_nodes(settings: &Settings, from: usize) -> Vec<usize> {
    let is_linked = |&to: &usize| match (from, to) {
        _ if from == to => false,
        (_, 0) => true,
        (0, _) => settings.host_reaches_device_memory(),
        _ => settings.peers,
    };
    (0..node_count(settings)).filter(is_linked).collect()
}

fn link(from: usize, to: usize) -> Properties {
    const PCI_EXPRESS: u64 = 2;
    const ENABLED: u64 = 1;
    let weight = if from == 0 || to == 0 { 20 } else { 40 };
    vec![
        ("type", PCI_EXPRESS),
        ("node_from", from as u64),
        ("node_to", to as u64),
        ("weight", weight),
        ("flags", ENABLED),
    ]
}

fn node_properties(gpu: Option<usize>, links: usize) -> Properties {
    let mut properties = gpu.map_or_else(|| vec![("cpu_cores_count", 1)], gpu_properties);
    // Without a count of peer links, libhsakmt makes up its own.
    properties.extend([
        ("mem_banks_count", 1),
        ("io_links_count", links as u64),
        ("p2p_links_count", 0),
    ]);
    properties
}

/// Eight compute units, few enough to keep scratch memory and queues' save areas small.
fn gpu_properties(gpu: usize) -> Properties {
    const AQL_DOORBELLS: u64 = 2 << 12;
    let index = gpu as u64;
    vec![
        ("simd_count", 16),
        ("simd_id_base", 0x8000_0000 + (index << 12)),
        ("simd_per_cu", 2),
        ("cu_per_simd_array", 4),
        ("array_count", 2),
        ("simd_arrays_per_engine", 2),
        ("max_waves_per_simd", 16),
        ("max_slots_scratch_cu", 32),
        ("wave_front_size", 32),
        ("lds_size_in_kb", u64::from(LDS_BYTES >> 10)),
        ("gfx_target_version", 10_03_00),
        ("vendor_id", 0x1002),
        ("device_id", DEVICE_ID.into()),
        ("location_id", (3 + index) << 8),
        ("unique_id", gpu_id(gpu).into()),
        ("drm_render_minor", FIRST_RENDER_MINOR as u64 + index),
        ("num_sdma_engines", 2),
        ("num_sdma_queues_per_engine", 8),
        ("num_cp_queues", 24),
        ("num_xcc", 1),
        ("max_engine_clk_fcompute", 2000),
        ("fw_version", 118),
        ("sdma_fw_version", 83),
        ("capability", AQL_DOORBELLS),
    ]
}

fn memory_bank(settings: &Settings, gpu: Option<usize>) -> Properties {
    const SYSTEM: u64 = 0;
    const PUBLIC_FRAME_BUFFER: u64 = 1;
    const PRIVATE_FRAME_BUFFER: u64 = 2;
    let (heap, size) = match gpu {
        None => (SYSTEM, host_memory_bytes()),
        Some(_) if settings.host_reaches_device_memory() => {
            (PUBLIC_FRAME_BUFFER, settings.memory_bytes)
        }
        Some(_) => (PRIVATE_FRAME_BUFFER, settings.memory_bytes),
    };
    vec![("heap_type", heap), ("size_in_bytes", size), ("width", 256), ("mem_clk_max", 1000)]
}

fn host_memory_bytes() -> u64 {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE)) as u64 }
}
