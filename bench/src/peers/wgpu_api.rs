//! The part of wgpu-native 29's C interface that the benchmark calls. Zero is each field's default.
#![expect(non_snake_case, reason = "these are the C names")]

use anyhow::Result;
use libloading::Library;
use std::path::Path;

/// A handle or another pointer.
pub type Object = usize;

pub const MAP_READ: u64 = 0x1;
pub const COPY_SRC: u64 = 0x4;
pub const COPY_DST: u64 = 0x8;
pub const STORAGE: u64 = 0x80;
pub const SUCCESS: u32 = 1;
pub const HIGH_PERFORMANCE: u32 = 2;
pub const VULKAN: u32 = 6;
pub const SPONTANEOUS: u32 = 3;
pub const SHADER_SOURCE_WGSL: u32 = 2;

macro_rules! structs {
    ($($name:ident { $($field:ident: $ty:ty),* })*) => {
        $(#[repr(C)]
        #[derive(Clone, Copy, Default)]
        pub struct $name { $(pub $field: $ty),* })*
    };
}

structs! {
    Text { data: usize, length: usize }
    Callback { next: usize, mode: u32, function: usize, user_data: [usize; 2] }
    AdapterOptions { next: usize, feature_level: u32, power: u32, fallback: u32, backend: u32, surface: Object }
    AdapterInfo { next: usize, vendor: Text, architecture: Text, device: Text, description: Text, numbers: [u32; 6] }
    Limits { next: usize, values: [u64; 18] }
    DeviceDescriptor { next: usize, label: Text, features: [usize; 2], limits: usize, queue: [usize; 3], lost: Callback, error: [usize; 4] }
    BufferDescriptor { next: usize, label: Text, usage: u64, size: u64, mapped: u32 }
    WgslSource { next: usize, kind: u32, code: Text }
    ModuleDescriptor { next: usize, label: Text }
    PipelineDescriptor { next: usize, label: Text, layout: Object, stage_next: usize, module: Object, entry: Text, constants: [usize; 2] }
    GroupEntry { next: usize, binding: u32, buffer: Object, offset: u64, size: u64, sampler: Object, view: Object }
    GroupDescriptor { next: usize, label: Text, layout: Object, count: usize, entries: usize }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { data: text.as_ptr() as usize, length: text.len() }
    }
}

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        #[derive(Clone, Copy)]
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Api {
            pub fn load(path: &Path) -> Result<Self> {
                let library = Box::leak(Box::new(unsafe { Library::new(path) }?));
                Ok(Self { $($name: *unsafe { library.get(stringify!($name).as_bytes()) }?,)* })
            }
        }
    };
}

functions! {
    wgpuGetVersion() -> u32;
    wgpuCreateInstance(usize) -> Object;
    wgpuInstanceRequestAdapter(Object, &AdapterOptions, Callback) -> u64;
    wgpuAdapterGetInfo(Object, &mut AdapterInfo) -> u32;
    wgpuAdapterGetLimits(Object, &mut Limits) -> u32;
    wgpuAdapterRequestDevice(Object, &DeviceDescriptor, Callback) -> u64;
    wgpuDeviceGetQueue(Object) -> Object;
    wgpuDevicePoll(Object, u32, usize) -> u32;
    wgpuDeviceCreateBuffer(Object, &BufferDescriptor) -> Object;
    wgpuDeviceCreateShaderModule(Object, &ModuleDescriptor) -> Object;
    wgpuDeviceCreateComputePipeline(Object, &PipelineDescriptor) -> Object;
    wgpuDeviceCreateBindGroup(Object, &GroupDescriptor) -> Object;
    wgpuDeviceCreateCommandEncoder(Object, usize) -> Object;
    wgpuComputePipelineGetBindGroupLayout(Object, u32) -> Object;
    wgpuBufferMapAsync(Object, u64, usize, usize, Callback) -> u64;
    wgpuBufferGetConstMappedRange(Object, usize, usize) -> *const u8;
    wgpuBufferUnmap(Object);
    wgpuBufferRelease(Object);
    wgpuQueueWriteBuffer(Object, Object, u64, *const u8, usize);
    wgpuQueueSubmit(Object, usize, *const Object);
    wgpuCommandEncoderCopyBufferToBuffer(Object, Object, u64, Object, u64, u64);
    wgpuCommandEncoderBeginComputePass(Object, usize) -> Object;
    wgpuCommandEncoderFinish(Object, usize) -> Object;
    wgpuCommandEncoderRelease(Object);
    wgpuCommandBufferRelease(Object);
    wgpuComputePassEncoderSetPipeline(Object, Object);
    wgpuComputePassEncoderSetBindGroup(Object, u32, Object, usize, usize);
    wgpuComputePassEncoderDispatchWorkgroups(Object, u32, u32, u32);
    wgpuComputePassEncoderEnd(Object);
    wgpuComputePassEncoderRelease(Object);
}
