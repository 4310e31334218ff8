//! The gpuproxy runtime, over any backend.
//!
//! A call is validated here, once, and becomes a [`Command`](command::Command). Its queue holds it or
//! passes it to the device's [`Executor`](executor::Executor). For a local device that is the
//! [`Engine`](engine::Engine), which plans it into the few primitives of [`hal`].
//!
//! Locks are taken in this order, and any other is a leaf:
//!
//! 1. a group's or a graph's
//! 2. a queue's backlog
//! 3. an event's state
//! 4. the scheduler's
//! 5. the setting of content sizes, or a device's list of guests
//! 6. a replicated object's list of replicas
//! 7. each one's record of its current copies, by address
//! 8. the table of links between devices, then a link, then the backlogs of that link's own queues
//! 9. the engine's image writes
//! 10. its pinned ranges
//! 11. a storage's blank ranges
//! 12. a lane's open batch
//! 13. its submission turn
//! 14. its retirement turn

pub mod cache;
pub mod clock;
pub mod command;
pub mod engine;
pub mod executor;
pub mod fork;
pub mod hal;
pub mod host_copy;
pub mod image;
pub mod native;
pub mod pointer;
pub mod rect;
pub mod settings;
pub mod sharing;
pub mod threads;
pub mod trace;

mod arguments;
#[cfg(not(test))]
mod aside;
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
pub use select::{Adapter, Backend, Backends};
