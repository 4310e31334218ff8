//! Runs gfx1030 compute kernels, in wave32 or wave64, an instruction at a time.
//!
//! An instruction is decoded into a closure, a `Step`, that carries it out for a whole wave. As on
//! hardware, a wave64 is two halves of 32 lanes. What hardware leaves undefined is poisoned or
//! refused.

mod decode;
mod kernel;
mod memory;
mod number;
mod scalar;
mod schedule;
mod vector;
mod wave;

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

impl Stop {
    /// Names the instruction that stopped, which the code that found the reason does not know.
    fn at(self, pc: u64) -> Self {
        match self {
            Self::Fault { address, write, .. } => Self::Fault { address, write, pc },
            Self::Trap { id, .. } => Self::Trap { id, pc },
            Self::Violation(what) => {
                Self::Violation(format!("{what}, by the instruction at {pc:#x}"))
            }
            Self::Unknown { .. } | Self::Cancelled => self,
        }
    }
}

/// Boxed, so that success fits a register.
type Outcome<T = ()> = Result<T, Box<Stop>>;

#[cold]
fn violation<T>(what: impl Into<String>) -> Outcome<T> {
    Err(Box::new(Stop::Violation(what.into())))
}

/// Runs every workgroup on the calling thread, asking `is_cancelled` now and then.
pub fn run(
    dispatch: &Dispatch,
    memory: &dyn AddressSpace,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<(), Stop> {
    schedule::run(dispatch, memory, is_cancelled).map_err(|stop| *stop)
}
