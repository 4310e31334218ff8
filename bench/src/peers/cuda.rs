//! CUDA's driver API, with asynchronous calls on non-blocking streams.

use crate::kernels::KernelSource;
use crate::peer::{
    Buffer, Opener, Peer, Prepared, Rect, Sides, Step, Stream, Terms, Unsupported, enlist,
};
use anyhow::{Result, ensure};
use cudarc::driver::result as cu;
use cudarc::driver::sys::{self, CUdevice_attribute, CUfunction, CUmemorytype, CUstream};
use cudarc::nvrtc;
use std::ffi::{CString, c_void};
use std::ptr::null_mut;

const PRELUDE: &str = r#"
    typedef unsigned int uint;
    #define KERNEL extern "C" __global__
    #define GLOBAL
    #define SHARED __shared__
    #define AXIS(vector, axis) (axis == 0 ? vector.x : vector.y)
    #define LOCAL_ID(axis) AXIS(threadIdx, axis)
    #define GROUP_ID(axis) AXIS(blockIdx, axis)
    #define GROUP_COUNT(axis) AXIS(gridDim, axis)
    #define GLOBAL_ID(axis) (GROUP_ID(axis) * AXIS(blockDim, axis) + LOCAL_ID(axis))
    #define BARRIER() __syncthreads()
    #define ATOMIC_ADD atomicAdd
"#;

const MAX_ARRAY_WIDTH: usize = 1 << 17;

struct Launch {
    function: CUfunction,
    grid: (u32, u32, u32),
    block: (u32, u32, u32),
    /// What `parameters` point to.
    _buffers: Vec<Buffer>,
    parameters: Vec<*mut c_void>,
}

pub struct Cuda {
    device: sys::CUdevice,
    stream: CUstream,
    /// The first stream, and those created since.
    streams: Vec<CUstream>,
    graph: sys::CUgraphExec,
    prepared: Vec<Launch>,
}

impl Cuda {
    pub fn open() -> Result<Box<dyn Peer>> {
        ensure!(
            unsafe { sys::is_culib_present() && nvrtc::sys::is_culib_present() },
            "libcuda or libnvrtc is missing"
        );
        cu::init()?;
        let device = cu::device::get(0)?;
        unsafe {
            cu::ctx::set_current(cu::primary_ctx::retain(device)?)?;
            // By default the pool gives its memory back at every synchronization.
            let (mut pool, mut keep_all) = (null_mut(), u64::MAX);
            sys::cuDeviceGetDefaultMemPool(&mut pool, device).result()?;
            let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
            sys::cuMemPoolSetAttribute(pool, threshold, (&raw mut keep_all).cast()).result()?;
        }
        let stream = cu::stream::create(cu::stream::StreamKind::NonBlocking)?;
        Ok(Box::new(Self {
            device,
            stream,
            streams: vec![stream],
            graph: null_mut(),
            prepared: Vec::new(),
        }))
    }
}

fn address(buffer: Buffer, offset: usize) -> u64 {
    (buffer.0 + offset) as u64
}

/// CUDA reads only the field that a side's kind names.
fn describe_copy(sides: Sides, on_device: CUmemorytype, rect: Rect) -> sys::CUDA_MEMCPY2D {
    let on_host = CUmemorytype::CU_MEMORYTYPE_HOST;
    let ((dst_kind, dst), (src_kind, src)) = match sides {
        Sides::Write(dst, src) => ((on_device, dst.0), (on_host, src.as_ptr() as usize)),
        Sides::Read(dst, src) => ((on_host, dst.as_mut_ptr() as usize), (on_device, src.0)),
        Sides::Copy(dst, src) => ((on_device, dst.0), (on_device, src.0)),
    };
    sys::CUDA_MEMCPY2D {
        srcXInBytes: 0,
        srcY: 0,
        srcMemoryType: src_kind,
        srcHost: src as _,
        srcDevice: src as _,
        srcArray: src as _,
        srcPitch: rect.pitch,
        dstXInBytes: 0,
        dstY: 0,
        dstMemoryType: dst_kind,
        dstHost: dst as _,
        dstDevice: dst as _,
        dstArray: dst as _,
        dstPitch: rect.pitch,
        WidthInBytes: rect.width,
        Height: rect.rows,
    }
}

impl Peer for Cuda {
    /// Every thread has the device's primary context.
    fn sibling(&self) -> Opener {
        Box::new(Self::open)
    }

    fn device(&self) -> String {
        cu::device::get_name(self.device).unwrap_or_default()
    }

    fn create(&mut self, size: usize) -> Result<Buffer> {
        Ok(Buffer(unsafe { cu::malloc_sync(size) }? as usize))
    }

    fn release(&mut self, buffer: Buffer) -> Result<()> {
        Ok(unsafe { cu::free_sync(address(buffer, 0)) }?)
    }

    fn churn_pooled(&mut self, size: usize) -> Result<()> {
        Ok(unsafe { cu::free_async(cu::malloc_async(self.stream, size)?, self.stream) }?)
    }

    fn malloc(&mut self, size: usize) -> Result<usize> {
        Ok(self.create(size)?.0)
    }

    fn free(&mut self, address: usize) -> Result<()> {
        self.release(Buffer(address))
    }

    fn base_of(&mut self, address: usize) -> Result<usize> {
        let mut base = 0;
        unsafe { sys::cuMemGetAddressRange_v2(&mut base, null_mut(), address as u64) }.result()?;
        Ok(base as usize)
    }

    fn pinned(&mut self, size: usize) -> Result<&'static mut [u8]> {
        Ok(unsafe { std::slice::from_raw_parts_mut(cu::malloc_host(size, 0)?.cast(), size) })
    }

    fn register(&mut self, memory: &mut [u8]) -> Result<()> {
        Ok(unsafe { sys::cuMemHostRegister_v2(memory.as_mut_ptr().cast(), memory.len(), 0) }
            .result()?)
    }

    fn write(&mut self, buffer: Buffer, offset: usize, src: &[u8]) -> Result<()> {
        Ok(unsafe { cu::memcpy_htod_async(address(buffer, offset), src, self.stream) }?)
    }

    fn read(&mut self, buffer: Buffer, offset: usize, dst: &mut [u8]) -> Result<()> {
        self.start_read(buffer, offset, dst).and_then(|()| self.finish())
    }

    fn start_read(&mut self, buffer: Buffer, offset: usize, dst: &mut [u8]) -> Result<()> {
        Ok(unsafe { cu::memcpy_dtoh_async(dst, address(buffer, offset), self.stream) }?)
    }

    fn copy(
        &mut self,
        dst: Buffer,
        dst_offset: usize,
        src: Buffer,
        src_offset: usize,
        size: usize,
    ) -> Result<()> {
        Ok(unsafe {
            cu::memcpy_dtod_async(
                address(dst, dst_offset),
                address(src, src_offset),
                size,
                self.stream,
            )
        }?)
    }

    fn fill(&mut self, buffer: Buffer, size: usize, pattern: &[u8]) -> Result<()> {
        let &[byte] = pattern else { return Err(Unsupported.into()) };
        Ok(unsafe { cu::memset_d8_async(address(buffer, 0), byte, size, self.stream) }?)
    }

    fn create_image(&mut self, [width, height]: [usize; 2]) -> Result<Buffer> {
        ensure!(width <= MAX_ARRAY_WIDTH, Unsupported);
        let desc = sys::CUDA_ARRAY_DESCRIPTOR {
            Width: width,
            Height: height,
            Format: sys::CUarray_format::CU_AD_FORMAT_UNSIGNED_INT8,
            NumChannels: 4,
        };
        let mut array = null_mut();
        unsafe { sys::cuArrayCreate_v2(&mut array, &desc) }.result()?;
        Ok(Buffer(array as usize))
    }

    fn transfer_image(&mut self, sides: Sides, [width, height]: [usize; 2]) -> Result<()> {
        let copy = describe_copy(
            sides,
            CUmemorytype::CU_MEMORYTYPE_ARRAY,
            Rect { width: 4 * width, rows: height, pitch: 4 * width },
        );
        Ok(unsafe { sys::cuMemcpy2DAsync_v2(&copy, self.stream) }.result()?)
    }

    fn transfer_rect(&mut self, sides: Sides, rect: Rect) -> Result<()> {
        let copy = describe_copy(sides, CUmemorytype::CU_MEMORYTYPE_DEVICE, rect);
        // The asynchronous call may refuse a pitch that CUDA did not choose.
        Ok(unsafe {
            sys::cuMemcpy2DAsync_v2(&copy, self.stream).result().or_else(|_| {
                sys::cuMemcpy2DUnaligned_v2(&copy).result().and_then(|()| cu::ctx::synchronize())
            })
        }?)
    }

    fn prepare(
        &mut self,
        kernel: &KernelSource,
        [x, y]: [u32; 2],
        arguments: &[Vec<Buffer>],
    ) -> Result<Vec<Prepared>> {
        let major = unsafe {
            cu::device::get_attribute(
                self.device,
                CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
            )
        }?;
        let minor = unsafe {
            cu::device::get_attribute(
                self.device,
                CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
            )
        }?;
        let options = nvrtc::CompileOptions {
            options: vec![format!("-arch=compute_{major}{minor}")],
            ..Default::default()
        };
        let ptx = CString::new(
            nvrtc::compile_ptx_with_opts(format!("{PRELUDE}{}", kernel.native), options)?.to_src(),
        )?;
        let function = unsafe {
            cu::module::get_function(
                cu::module::load_data(ptx.as_ptr().cast())?,
                CString::new(kernel.name)?,
            )
        }?;
        let block = (kernel.workgroup_size[0], kernel.workgroup_size[1], 1);
        let launches = arguments.iter().cloned().map(|mut buffers| {
            let parameters = buffers.iter_mut().map(|buffer| (&raw mut buffer.0).cast()).collect();
            Launch { function, grid: (x, y, 1), block, _buffers: buffers, parameters }
        });
        Ok(enlist(&mut self.prepared, launches))
    }

    fn launch(&mut self, launches: &[Prepared]) -> Result<()> {
        launches.iter().try_for_each(|launch| {
            let Launch { function, grid, block, parameters, .. } = &mut self.prepared[launch.0];
            Ok(unsafe { cu::launch_kernel(*function, *grid, *block, 0, self.stream, parameters) }?)
        })
    }

    fn finish(&mut self) -> Result<()> {
        Ok(unsafe { cu::stream::synchronize(self.stream) }?)
    }

    fn launch_with(&mut self, launch: Prepared, step: Step, buffer: Buffer) -> Result<()> {
        extern "C" fn nothing(_: *mut c_void) {}
        ensure!(!matches!(step, Step::Indirect), Unsupported);
        self.launch(&[launch])?;
        let (stream, word) = (self.stream, address(buffer, 0));
        Ok(unsafe {
            match step {
                Step::HostFunction => {
                    sys::cuLaunchHostFunc(stream, Some(nothing), null_mut()).result()
                }
                _ => sys::cuStreamWriteValue32_v2(stream, word, 1, 0)
                    .result()
                    .and_then(|()| sys::cuStreamWaitValue32_v2(stream, word, 1, 0).result()),
            }
        }?)
    }

    /// A stream's capture, so each launch depends on the one before.
    fn record_graph(&mut self, launches: &[Prepared]) -> Result<()> {
        let mut graph = null_mut();
        unsafe {
            sys::cuStreamBeginCapture_v2(
                self.stream,
                sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL,
            )
        }
        .result()?;
        self.launch(launches)?;
        unsafe { sys::cuStreamEndCapture(self.stream, &mut graph) }.result()?;
        Ok(unsafe { sys::cuGraphInstantiateWithFlags(&mut self.graph, graph, 0) }.result()?)
    }

    fn replay_graph(&mut self) -> Result<()> {
        Ok(unsafe { sys::cuGraphLaunch(self.graph, self.stream) }.result()?)
    }

    fn streams_for_overlap(&self) -> usize {
        3
    }

    fn create_stream(&mut self, Terms { priority, share }: Terms) -> Result<Stream> {
        ensure!(share == 0, Unsupported);
        // Lower goes first, and CUDA clamps it to its range.
        let (mut stream, flags) = (null_mut(), sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32);
        unsafe { sys::cuStreamCreateWithPriority(&mut stream, flags, -100 * priority) }.result()?;
        self.streams.push(stream);
        Ok(Stream(self.streams.len() - 1))
    }

    fn select(&mut self, stream: Stream) {
        self.stream = self.streams[stream.0];
    }

    fn release_streams(&mut self) -> Result<()> {
        self.select(Stream(0));
        Ok(self.streams.drain(1..).try_for_each(|stream| unsafe { cu::stream::destroy(stream) })?)
    }
}
