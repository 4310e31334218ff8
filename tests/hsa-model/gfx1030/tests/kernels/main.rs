//! Compiles kernels with Debian's clang-15, lld-15 and rocm-device-libs, runs them, and compares
//! the results with plain Rust. `GFX1030_CLANG` names another compiler.

mod expressions;
mod floats;
mod gpu;
mod instructions;
mod integers;
mod memory;
mod program;
mod strictness;
mod waves;

const WAVE_SIZES: [u32; 2] = [32, 64];
