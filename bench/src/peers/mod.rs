//! gpuproxy and its peers, each behind [`Peer`](crate::peer::Peer).
#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "each is a C call on handles and sizes that the rows keep valid"
)]

mod cpp;
mod cuda;
mod gpuproxy;
mod opencl;
pub mod rust;
mod wgpu;
mod wgpu_api;

pub use self::gpuproxy::Gpuproxy;
pub use cpp::Cpp;
pub use cuda::Cuda;
pub use opencl::OpenCl;
pub use rust::Rust;
pub use wgpu::Wgpu;

pub const CUDA: &str = "CUDA";
pub const OPENCL: &str = "OpenCL";
pub const WGPU: &str = "wgpu-native";
