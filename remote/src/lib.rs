//! A device in another process or machine, as an [`Executor`](gpuproxy_core::executor::Executor).
//!
//! The client validates, holds and schedules commands as it does for a local device. The server gives them, in the
//! order sent, to a local executor, in a process that serves that client alone.

pub mod credentials;
pub mod server;

mod bulk;
mod channel;
mod client;
mod connection;
mod greeting;
mod line;
mod protocol;
mod route;
mod shared_memory;
mod socket;
mod window;

pub use client::Remote;
#[doc(hidden)]
pub use protocol::{Order, Report, Request, VERSION};
