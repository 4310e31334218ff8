//! The declarations that `scripts/hsa-bindings` generates.
#![allow(
    dead_code,
    non_camel_case_types,
    non_snake_case,
    non_upper_case_globals,
    unused_imports,
    clippy::all,
    clippy::undocumented_unsafe_blocks,
    reason = "generated"
)]

pub mod comgr;
pub mod rocr;
