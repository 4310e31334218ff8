//! Reads Vulkan-flavour SPIR-V and WGSL, says what a kernel in them needs, rewrites it, and translates it to OpenCL C.
//!
//! A [`Source`] is a file as the user gave it. [`Source::specialize`] fixes an entry point and the
//! specialization constants, and yields a [`Program`], which is what backends build.
#![forbid(unsafe_code)]

mod access;
mod arrays;
mod clamp;
mod constants;
mod contents;
mod error;
pub mod format;
mod images;
mod independence;
mod instruction;
mod interface;
mod layout;
mod lower;
mod module;
pub mod opencl;
mod program;
mod reflect;
mod sampler;
mod source;
mod specialize;
mod types;
mod wgsl;
mod window;

pub use contents::Contents;
pub use error::{Error, Result};
pub use images::{Declared, IMAGE_CAPABILITIES, ImageKind, ImageUse, SoftTexture};
pub use interface::{Binding, BindingKind, Hidden, Interface, PushBlock, Slot};
pub use program::Program;
pub use rspirv::spirv::Capability;
pub use sampler::{AddressMode, Filter, Sampler};
pub use source::{MAX_SOURCE_BYTES, Source, choose_entry, is_kernel_flavour};
pub use specialize::{Constant, ConstantInfo, ConstantKey, ConstantValue, ScalarType};
pub use window::GridWindow;
