//! Runs gfx1030 compute kernels, in wave32 or wave64, an instruction at a time.

/// A stretch of the GPU's address space that is one stretch of this process's.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub start: u64,
    pub size: u64,
    pub host: *mut u8,
    pub writable: bool,
}

/// What one GPU can reach.
///
/// # Safety
/// A region's `host` bytes stay valid for as long as the value that gave it.
pub unsafe trait AddressSpace {
    fn region(&self, address: u64) -> Option<Region>;
}

/// What the command processor knows as it starts a kernel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dispatch {
    /// The address of the kernel descriptor.
    pub kernel_object: u64,
    pub kernarg: u64,
    /// The addresses of the AQL packet and of its `amd_queue_t`.
    pub packet: u64,
    pub queue: u64,
    pub id: u64,
    /// In work-items.
    pub grid: [u32; 3],
    pub workgroup: [u32; 3],
    pub group_segment_size: u32,
    pub private_segment_size: u32,
    pub scratch: Scratch,
    /// Where flat addresses reach local and private memory.
    pub shared_aperture: u64,
    pub private_aperture: u64,
    /// Decides the order of workgroups, and of the waves in each.
    pub seed: u64,
}

/// The queue's scratch memory, as `amd_queue_t` describes it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scratch {
    pub resource_descriptor: [u32; 4],
    pub base: u64,
    pub wave_bytes: u32,
    pub waves: u32,
}

/// Why a kernel did not run to its end.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("memory fault at {address:#x} (write: {write}) by the instruction at {pc:#x}")]
    Fault { address: u64, write: bool, pc: u64 },
    #[error("trap {id} at {pc:#x}")]
    Trap { id: u32, pc: u64 },
    #[error("unknown instruction {words:08x?} at {pc:#x}")]
    Unknown { words: Vec<u32>, pc: u64 },
    /// Something that hardware would let pass with a wrong result or a hang.
    #[error("{0}")]
    Violation(String),
    #[error("the queue was destroyed")]
    Cancelled,
}

/// Runs every workgroup on the calling thread, asking `is_cancelled` now and then.
pub fn run(
    _dispatch: &Dispatch,
    _memory: &dyn AddressSpace,
    _is_cancelled: &dyn Fn() -> bool,
) -> Result<(), Stop> {
    Err(Stop::Unknown { words: Vec::new(), pc: 0 })
}
