//! What the conformance suite runs on: the device that the environment selects, as it is and in disguise.

mod disguise;
mod process;
mod rig;

pub use disguise::{Disguise, Probe};
pub use process::{in_own_process, is_own_process, rerun, resident_bytes};
pub use rig::{KERNELS, Rig, code, each_rig, shared_rig};
