//! The C ABI. Entry points only check, convert and call; their comments become the header's.
//!
//! For every function: a pointer is NULL or valid for the use that its name and comment describe.
#![expect(non_camel_case_types, reason = "these are the C names")]
#![expect(clippy::missing_safety_doc, reason = "the one rule above holds for all")]

mod buffer;
mod convert;
mod device;
mod event;
mod graph;
mod group;
mod guard;
mod handle;
mod image;
mod image_transfer;
mod kernel;
mod launch;
mod map;
mod migration;
mod module;
mod pointer;
mod queue;
mod rect;
mod reserve;
mod sampler;
mod schedule;
mod sharing;
mod status;
mod steps;
mod table;
mod trace;
mod transfer;

pub use buffer::*;
pub use device::*;
pub use event::*;
pub use graph::*;
pub use group::*;
pub use guard::*;
pub use handle::*;
pub use image::*;
pub use image_transfer::*;
pub use kernel::*;
pub use launch::*;
pub use map::*;
pub use migration::*;
pub use module::*;
pub use pointer::*;
pub use queue::*;
pub use rect::*;
pub use reserve::WithReserve;
pub use sampler::*;
pub use schedule::*;
pub use sharing::*;
pub use status::*;
pub use steps::*;
pub use trace::*;
pub use transfer::*;
