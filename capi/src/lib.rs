//! Runs one SPIR-V kernel on any GPU.
//!
//! ```
//! use gpuproxy::{Arg, ModuleDesc, ModuleFormat};
//!
//! const DOUBLE: &str = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
//!     @compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] *= 2; }";
//!
//! let device = gpuproxy::open(None)?;
//! let queue = device.create_queue(&Default::default())?;
//! let module = device.create_module(DOUBLE.as_bytes(), &ModuleDesc::of_format(ModuleFormat::Wgsl))?;
//! let kernel = module.create_kernel(None, &Default::default())?;
//! let buffer = device.create_buffer(4, &Default::default())?;
//!
//! let mut bytes = 21_u32.to_ne_bytes();
//! queue.write(&buffer, 0, &bytes)?;
//! queue.launch(&kernel, [1, 1, 1], &[Arg::buffer(0, &buffer)])?;
//! queue.read(&buffer, 0, &mut bytes)?;
//! assert_eq!(u32::from_ne_bytes(bytes), 42);
//! # Ok::<(), gpuproxy::Error>(())
//! ```

pub mod c;
mod logging;

pub use gpuproxy_core::*;

use gpuproxy_hsa::Hsa;
use gpuproxy_opencl::OpenCl;
use gpuproxy_remote::Remote;
use gpuproxy_vulkan::Vulkan;
use std::sync::{Arc, LazyLock};

/// Every backend, in order of preference, and the way to servers. A driver is loaded only when its devices are asked for.
pub fn backends() -> &'static Backends {
    static BACKENDS: LazyLock<Backends> = LazyLock::new(|| {
        logging::start();
        let mut all: Vec<Arc<dyn Backend>> = vec![
            Arc::new(Vulkan::default()),
            Arc::new(OpenCl::default()),
            Arc::new(Hsa::default()),
        ];
        all.push(Arc::new(Remote { backends: all.iter().map(|it| it.name()).collect() }));
        Backends(all)
    });
    &BACKENDS
}

/// Opens the device that [`Backends::select`] picks.
pub fn open(selector: Option<&str>) -> Result<Device> {
    backends().select(selector)?.open()
}
