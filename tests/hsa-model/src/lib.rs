//! A model of AMD's kernel driver and two GPUs, preloaded under unmodified ROCr.
//!
//! `interpose` catches the C library's calls on the driver's files. `kfd` and `drm` answer the
//! ioctls, and each queue's thread runs `aql` or `sdma`. No code holds two locks at once.

/// Stops the process on something that the model does not know, or that hardware would get wrong.
macro_rules! fatal {
    ($($message:tt)*) => {{
        eprintln!("hsa-model: {}", format_args!($($message)*));
        std::process::abort()
    }};
}

mod aql;
mod clock;
mod control;
mod counters;
mod doorbells;
mod driver;
mod drm;
mod engine;
mod events;
mod injections;
mod interpose;
mod kfd;
mod memory;
mod queues;
mod sdma;
mod settings;
mod topology;

/// A failure as the kernel reports it.
#[derive(Clone, Copy, Debug)]
struct Errno(libc::c_int);

/// The `width` bits of `word` from bit `low` up.
fn bits(word: u32, low: u32, width: u32) -> u32 {
    (word >> low) & ((1 << width) - 1)
}

/// The 64-bit value in the first two of `words`.
fn quadword(words: &[u32]) -> u64 {
    u64::from(words[0]) | (u64::from(words[1]) << 32)
}
