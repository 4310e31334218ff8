//! The gpuproxy runtime, over any backend.
//!
//! A call is validated here, once, and becomes a [`Command`](command::Command). Its queue holds it or
//! passes it to the device's [`Executor`](executor::Executor). For a local device that is the
//! [`Engine`](engine::Engine), which plans it into the few primitives of [`hal`].
//!
//! Locks are taken in this order: a group's or a graph's; a queue's state; an event's state; the scheduler's;
//! replicas' currency, by address; a link; the engine's image writes;
//! its pinned ranges; a storage's blank ranges; a
//! lane's open batch; its submission turn; its retirement turn; any other, which are leaves.

pub mod cache;
pub mod clock;
pub mod command;
pub mod engine;
pub mod executor;
pub mod fork;
pub mod hal;
pub mod image;
pub mod native;
pub mod pointer;
pub mod rect;
pub mod sharing;
pub mod trace;

mod arguments;
mod buffer;
mod device;
mod error;
mod event;
mod info;
mod kernel;
#[cfg(test)]
mod model_check;
mod module;
mod parameters;
mod queue;
mod rank;
mod schedule;
mod select;
mod spread;
#[cfg_attr(test, path = "model_check/sync.rs")]
mod sync;
mod textures;
mod threads;

pub use arguments::{Arg, ArgValue, MAX_INLINE_BYTES};
pub use buffer::{Buffer, BufferDesc, Placement};
pub use device::Device;
pub use error::{Error, ErrorKind, Result};
pub use event::{Event, Group, Stage, Times};
pub use gpuproxy_spirv::{
    Binding, BindingKind, Capability, Constant, ConstantInfo, ConstantKey, ConstantValue,
    Interface, Program, ScalarType, Slot, format, opencl,
};
pub use info::{DeviceInfo, DeviceKind, Features, Limits};
pub use kernel::{Kernel, KernelDesc};
pub use module::{Module, ModuleDesc, ModuleFormat, read_code};
pub use queue::{
    Comparison, Condition, Graph, MAX_PATTERN_BYTES, MapMode, Queue, QueueDesc, Scope,
};
pub use schedule::{MAX_SHARE, Schedule};
pub use select::{Adapter, Backend, Backends, clean_setting};

#[doc(hidden)]
pub fn x(bit: u32) -> bool {
    static X: std::sync::LazyLock<u32> =
        std::sync::LazyLock::new(|| std::env::var("GPX").map_or(0, |v| v.parse().unwrap()));
    *X & bit != 0
}
