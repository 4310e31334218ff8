//! What the conformance suite runs on: the device that the environment selects, as it is and in disguise.

mod disguise;
mod load;
mod process;
mod rig;

pub use disguise::{Disguise, Probe};
pub use load::Load;
pub use process::{
    clang_for_amd, in_own_process, is_own_process, rerun, rerun_under, resident_bytes, start_again,
};
pub use rig::{KERNELS, Rig, code, each_rig, is_remote, shared_rig};

use gpuproxy::{ErrorKind, Result};

/// How many seeds a random test tries. `GPUPROXY_TEST_SEEDS` asks for a longer run.
pub fn seeds() -> u64 {
    std::env::var("GPUPROXY_TEST_SEEDS").map_or(6, |count| count.trim().parse().unwrap())
}

/// Checks the kind of the error, and that its message has each of `mentions`.
#[track_caller]
pub fn assert_fails<T>(result: Result<T>, kind: ErrorKind, mentions: &[&str]) {
    let Err(error) = result else { panic!("expected {kind:?}, but it worked") };
    assert_eq!(error.kind(), kind, "{error}");
    mentions
        .iter()
        .for_each(|part| assert!(error.to_string().contains(part), "{part:?} is not in: {error}"));
}
