//! wgpu-native on Vulkan. Bind groups are made beforehand, many commands share a pass and a
//! submission, and the buffers that reads go through are kept.

use super::wgpu_api::*;
use crate::kernels::{KernelSource, Portable};
use crate::peer::{Buffer, Opener, Peer, Prepared, Unsupported, enlist};
use anyhow::{Result, ensure};
use std::collections::VecDeque;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// So that the device runs one pass while the next is recorded, and a pass of independent launches uses each
/// buffer once, which spares it barriers.
const LAUNCHES_PER_SUBMISSION: usize = 1000;

const READS_IN_FLIGHT: usize = 3;
/// It aborts the process on a buffer that is over its limit, which this is within.
const MAX_BUFFER_BYTES: usize = 1536 << 20;

/// A read whose bytes are on their way to a buffer that the host can map.
struct Read {
    through: Buffer,
    dst: *mut [u8],
    is_mapped: Box<AtomicBool>,
}

pub struct Wgpu {
    api: Api,
    name: String,
    device: Object,
    queue: Object,
    encoder: Option<Object>,
    has_writes: bool,
    reads: VecDeque<Read>,
    /// Idle, each with its size.
    readbacks: Vec<(Buffer, usize)>,
    /// A pipeline, a bind group and a grid.
    prepared: Vec<(Object, Object, [u32; 2])>,
}

/// wgpu-native answers these requests before it returns.
fn request(call: impl FnOnce(Callback) -> u64) -> Result<Object> {
    extern "C" fn answered(status: u32, object: Object, _: Text, out: &mut Object, _: usize) {
        *out = if status == SUCCESS { object } else { 0 };
    }
    let mut object = 0;
    call(Callback {
        next: 0,
        mode: SPONTANEOUS,
        function: answered as *const () as usize,
        user_data: [&raw mut object as usize, 0],
    });
    ensure!(object != 0, "there is no device");
    Ok(object)
}

impl Wgpu {
    pub fn open(library: &Path) -> Result<Box<dyn Peer>> {
        let api = Api::load(library)?;
        unsafe {
            let major = (api.wgpuGetVersion)() >> 24;
            ensure!(major == 29, "the library is version {major}, not 29");
            let instance = (api.wgpuCreateInstance)(0);
            let options =
                AdapterOptions { power: HIGH_PERFORMANCE, backend: VULKAN, ..Default::default() };
            let adapter =
                request(|callback| (api.wgpuInstanceRequestAdapter)(instance, &options, callback))?;
            let (mut info, mut limits) = Default::default();
            (api.wgpuAdapterGetInfo)(adapter, &mut info);
            (api.wgpuAdapterGetLimits)(adapter, &mut limits);
            let descriptor =
                DeviceDescriptor { limits: &raw const limits as usize, ..Default::default() };
            let device =
                request(|callback| (api.wgpuAdapterRequestDevice)(adapter, &descriptor, callback))?;
            let name = String::from_utf8_lossy(std::slice::from_raw_parts(
                info.device.data as _,
                info.device.length,
            ))
            .into();
            let queue = (api.wgpuDeviceGetQueue)(device);
            Ok(Self::on(api, name, device, queue))
        }
    }

    fn on(api: Api, name: String, device: Object, queue: Object) -> Box<dyn Peer> {
        let (encoder, has_writes, reads, readbacks, prepared) = Default::default();
        Box::new(Self { api, name, device, queue, encoder, has_writes, reads, readbacks, prepared })
    }

    /// Until no more than `left` are in flight.
    fn complete_reads(&mut self, left: usize) {
        while self.reads.len() > left
            && let Some(Read { through, dst, is_mapped }) = self.reads.pop_front()
        {
            unsafe {
                while !is_mapped.load(SeqCst) {
                    (self.api.wgpuDevicePoll)(self.device, 0, 0);
                }
                let src = (self.api.wgpuBufferGetConstMappedRange)(through.0, 0, dst.len());
                dst.cast::<u8>().copy_from_nonoverlapping(src, dst.len());
                (self.api.wgpuBufferUnmap)(through.0);
            }
            self.readbacks.push((through, dst.len()));
        }
    }

    fn allocate(&self, usage: u64, size: usize) -> Buffer {
        Buffer(unsafe {
            (self.api.wgpuDeviceCreateBuffer)(
                self.device,
                &BufferDescriptor { usage, size: size as u64, ..Default::default() },
            )
        })
    }

    fn encoder(&mut self) -> Object {
        *self.encoder.get_or_insert_with(|| unsafe {
            (self.api.wgpuDeviceCreateCommandEncoder)(self.device, 0)
        })
    }

    fn record_pass(&mut self, launches: &[Prepared]) {
        let encoder = self.encoder();
        unsafe {
            let pass = (self.api.wgpuCommandEncoderBeginComputePass)(encoder, 0);
            let mut bound = (0, 0);
            for (pipeline, group, [x, y]) in launches.iter().map(|launch| self.prepared[launch.0]) {
                if pipeline != bound.0 {
                    (self.api.wgpuComputePassEncoderSetPipeline)(pass, pipeline);
                }
                if group != bound.1 {
                    (self.api.wgpuComputePassEncoderSetBindGroup)(pass, 0, group, 0, 0);
                }
                bound = (pipeline, group);
                (self.api.wgpuComputePassEncoderDispatchWorkgroups)(pass, x, y, 1);
            }
            (self.api.wgpuComputePassEncoderEnd)(pass);
            (self.api.wgpuComputePassEncoderRelease)(pass);
        }
    }

    fn submit(&mut self) {
        let has_writes = std::mem::take(&mut self.has_writes);
        unsafe {
            if let Some(encoder) = self.encoder.take() {
                let commands = (self.api.wgpuCommandEncoderFinish)(encoder, 0);
                (self.api.wgpuQueueSubmit)(self.queue, 1, &commands);
                (self.api.wgpuCommandBufferRelease)(commands);
                (self.api.wgpuCommandEncoderRelease)(encoder);
            } else if has_writes {
                (self.api.wgpuQueueSubmit)(self.queue, 0, std::ptr::null());
            }
        }
    }
}

impl Peer for Wgpu {
    /// A device has one queue, which threads share.
    fn sibling(&self) -> Opener {
        let (Self { api, device, queue, .. }, name) = (self, self.name.clone());
        let (api, device, queue) = (*api, *device, *queue);
        Box::new(move || Ok(Self::on(api, name, device, queue)))
    }

    fn device(&self) -> String {
        self.name.clone()
    }

    fn create(&mut self, size: usize) -> Result<Buffer> {
        ensure!(size <= MAX_BUFFER_BYTES, Unsupported);
        Ok(self.allocate(STORAGE | COPY_SRC | COPY_DST, size))
    }

    fn release(&mut self, buffer: Buffer) -> Result<()> {
        unsafe { (self.api.wgpuBufferRelease)(buffer.0) };
        Ok(())
    }

    fn write(&mut self, buffer: Buffer, offset: usize, src: &[u8]) -> Result<()> {
        ensure!((offset | src.len()).is_multiple_of(4), Unsupported);
        unsafe {
            (self.api.wgpuQueueWriteBuffer)(
                self.queue,
                buffer.0,
                offset as u64,
                src.as_ptr(),
                src.len(),
            )
        };
        self.has_writes = true;
        Ok(())
    }

    fn read(&mut self, buffer: Buffer, offset: usize, dst: &mut [u8]) -> Result<()> {
        self.start_read(buffer, offset, dst).and_then(|()| self.finish())
    }

    fn start_read(&mut self, buffer: Buffer, offset: usize, dst: &mut [u8]) -> Result<()> {
        extern "C" fn mapped(_: u32, _: Text, is_mapped: &AtomicBool, _: usize) {
            is_mapped.store(true, SeqCst);
        }
        let size = dst.len();
        ensure!((offset | size).is_multiple_of(4), Unsupported);
        while let Some((old, _)) = self.readbacks.pop_if(|(_, held)| *held != size) {
            self.release(old)?;
        }
        let kept = self.readbacks.pop().map(|(buffer, _)| buffer);
        let through = kept.unwrap_or_else(|| self.allocate(MAP_READ | COPY_DST, size));
        self.copy(through, 0, buffer, offset, size)?;
        self.submit();
        let is_mapped = Box::<AtomicBool>::default();
        let callback = Callback {
            mode: SPONTANEOUS,
            function: mapped as *const () as usize,
            user_data: [is_mapped.as_ptr() as usize, 0],
            next: 0,
        };
        unsafe { (self.api.wgpuBufferMapAsync)(through.0, MAP_READ, 0, size, callback) };
        self.reads.push_back(Read { through, dst, is_mapped });
        self.complete_reads(READS_IN_FLIGHT - 1);
        Ok(())
    }

    fn copy(
        &mut self,
        dst: Buffer,
        dst_offset: usize,
        src: Buffer,
        src_offset: usize,
        size: usize,
    ) -> Result<()> {
        ensure!((dst_offset | src_offset | size).is_multiple_of(4), Unsupported);
        let encoder = self.encoder();
        unsafe {
            (self.api.wgpuCommandEncoderCopyBufferToBuffer)(
                encoder,
                src.0,
                src_offset as u64,
                dst.0,
                dst_offset as u64,
                size as u64,
            )
        };
        Ok(())
    }

    /// It can only clear to zero.
    fn fill(&mut self, _: Buffer, _: usize, _: &[u8]) -> Result<()> {
        Err(Unsupported.into())
    }

    fn prepare(
        &mut self,
        kernel: &KernelSource,
        groups: [u32; 2],
        arguments: &[Vec<Buffer>],
    ) -> Result<Vec<Prepared>> {
        let Portable::Wgsl(code) = kernel.portable else { return Err(Unsupported.into()) };
        let source = WgslSource { next: 0, kind: SHADER_SOURCE_WGSL, code: code.into() };
        unsafe {
            let module = (self.api.wgpuDeviceCreateShaderModule)(
                self.device,
                &ModuleDescriptor { next: &raw const source as usize, ..Default::default() },
            );
            let pipeline = (self.api.wgpuDeviceCreateComputePipeline)(
                self.device,
                &PipelineDescriptor { module, entry: "main".into(), ..Default::default() },
            );
            let layout = (self.api.wgpuComputePipelineGetBindGroupLayout)(pipeline, 0);
            let launches = arguments.iter().map(|buffers| {
                let entry = |(binding, buffer): (u32, &Buffer)| GroupEntry {
                    binding,
                    buffer: buffer.0,
                    size: u64::MAX,
                    ..Default::default()
                };
                let entries: Vec<_> = (0..).zip(buffers).map(entry).collect();
                let descriptor = GroupDescriptor {
                    layout,
                    count: entries.len(),
                    entries: entries.as_ptr() as usize,
                    ..Default::default()
                };
                (pipeline, (self.api.wgpuDeviceCreateBindGroup)(self.device, &descriptor), groups)
            });
            Ok(enlist(&mut self.prepared, launches))
        }
    }

    fn launch(&mut self, launches: &[Prepared]) -> Result<()> {
        for (index, pass) in launches.chunks(LAUNCHES_PER_SUBMISSION).enumerate() {
            if index > 0 {
                self.submit();
            }
            self.record_pass(pass);
        }
        Ok(())
    }

    fn flush(&mut self) {
        self.submit();
    }

    fn finish(&mut self) -> Result<()> {
        self.submit();
        unsafe { (self.api.wgpuDevicePoll)(self.device, 1, 0) };
        self.complete_reads(0);
        Ok(())
    }
}
