//! Plain OpenCL, on one in-order queue. No command asks for an event, which would slow it.

use crate::kernels::KernelSource;
use crate::peer::{Buffer, Opener, Peer, Prepared, Rect, Sides, Unsupported, enlist};
use anyhow::{Context as _, Result, anyhow, ensure};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, Device, get_all_devices};
use opencl3::error_codes::ClError;
use opencl3::kernel::Kernel;
use opencl3::memory::*;
use opencl3::program::Program;
use std::ptr::{null, null_mut};

const PRELUDE: &str = "
    #define KERNEL __kernel
    #define GLOBAL __global
    #define SHARED __local
    #define LOCAL_ID(axis) ((uint)get_local_id(axis))
    #define GROUP_ID(axis) ((uint)get_group_id(axis))
    #define GROUP_COUNT(axis) ((uint)get_num_groups(axis))
    #define GLOBAL_ID(axis) ((uint)get_global_id(axis))
    #define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
    #define ATOMIC_ADD atomic_add
";

/// Enqueues with no wait list and no event.
macro_rules! enqueue {
    ($self:ident.$call:ident($($argument:expr),*)) => {{
        let status = $self.api.$call($self.queue.get(), $($argument,)* 0, null(), null_mut()).context(stringify!($call))?;
        ensure!(status == 0, "{} returned {status}", stringify!($call));
        Ok(())
    }};
}

pub struct OpenCl {
    api: &'static cl3::OpenClRuntime,
    device: Device,
    context: &'static Context,
    queue: CommandQueue,
    /// A kernel for each, with its arguments set, and its global and local sizes.
    prepared: Vec<(Kernel, [usize; 2], [usize; 2])>,
}

impl OpenCl {
    pub fn open() -> Result<Box<dyn Peer>> {
        let api = cl3::load_library().as_ref().map_err(|error| anyhow!("{error}"))?;
        let mut devices = [CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL]
            .into_iter()
            .flat_map(get_all_devices)
            .flatten();
        let device = Device::new(devices.next().context("there is no device")?);
        Self::on(api, device, Box::leak(Context::from_device(&device)?.into()))
    }

    fn on(
        api: &'static cl3::OpenClRuntime,
        device: Device,
        context: &'static Context,
    ) -> Result<Box<dyn Peer>> {
        let queue = CommandQueue::create_default(context, 0)?;
        Ok(Box::new(Self { api, device, context, queue, prepared: Vec::new() }))
    }

    fn mapped(&self, buffer: Buffer, size: usize) -> Result<&'static mut [u8]> {
        let (queue, both, mut address) = (self.queue.get(), CL_MAP_READ | CL_MAP_WRITE, null_mut());
        unsafe {
            cl3::command_queue::enqueue_map_buffer(
                queue,
                buffer.0 as _,
                1,
                both,
                0,
                size,
                &mut address,
                0,
                null(),
            )
            .map_err(ClError)?;
            Ok(std::slice::from_raw_parts_mut(address.cast(), size))
        }
    }

    fn allocate(&self, flags: u64, size: usize) -> Result<Buffer> {
        Ok(Buffer(
            unsafe { cl3::memory::create_buffer(self.context.get(), flags, size, null_mut()) }
                .map_err(ClError)? as usize,
        ))
    }
}

impl Peer for OpenCl {
    fn sibling(&self) -> Opener {
        let Self { api, device, context, .. } = *self;
        Box::new(move || Self::on(api, device, context))
    }

    fn device(&self) -> String {
        self.device.name().unwrap_or_default()
    }

    fn create(&mut self, size: usize) -> Result<Buffer> {
        self.allocate(CL_MEM_READ_WRITE, size)
    }

    fn release(&mut self, buffer: Buffer) -> Result<()> {
        Ok(unsafe { cl3::memory::release_mem_object(buffer.0 as _) }.map_err(ClError)?)
    }

    fn pinned(&mut self, size: usize) -> Result<&'static mut [u8]> {
        self.mapped(self.allocate(CL_MEM_ALLOC_HOST_PTR, size)?, size)
    }

    fn map(&mut self, buffer: Buffer, size: usize, visit: &mut dyn FnMut(&mut [u8])) -> Result<()> {
        let bytes = self.mapped(buffer, size)?;
        visit(bytes);
        enqueue!(self.clEnqueueUnmapMemObject(buffer.0 as _, bytes.as_mut_ptr().cast()))
    }

    fn write(&mut self, buffer: Buffer, offset: usize, src: &[u8]) -> Result<()> {
        enqueue!(self.clEnqueueWriteBuffer(
            buffer.0 as _,
            0,
            offset,
            src.len(),
            src.as_ptr().cast()
        ))
    }

    fn read(&mut self, buffer: Buffer, offset: usize, dst: &mut [u8]) -> Result<()> {
        enqueue!(self.clEnqueueReadBuffer(
            buffer.0 as _,
            1,
            offset,
            dst.len(),
            dst.as_mut_ptr().cast()
        ))
    }

    fn start_read(&mut self, buffer: Buffer, offset: usize, dst: &mut [u8]) -> Result<()> {
        let (start, size) = (dst.as_mut_ptr().cast(), dst.len());
        enqueue!(self.clEnqueueReadBuffer(buffer.0 as _, 0, offset, size, start))
    }

    fn copy(
        &mut self,
        dst: Buffer,
        dst_offset: usize,
        src: Buffer,
        src_offset: usize,
        size: usize,
    ) -> Result<()> {
        enqueue!(self.clEnqueueCopyBuffer(src.0 as _, dst.0 as _, src_offset, dst_offset, size))
    }

    fn fill(&mut self, buffer: Buffer, size: usize, pattern: &[u8]) -> Result<()> {
        enqueue!(self.clEnqueueFillBuffer(
            buffer.0 as _,
            pattern.as_ptr().cast(),
            pattern.len(),
            0,
            size
        ))
    }

    fn transfer_rect(&mut self, sides: Sides, Rect { width, rows, pitch }: Rect) -> Result<()> {
        let (origin, region) = ([0; 3], [width, rows, 1]);
        let (origin, region) = (origin.as_ptr(), region.as_ptr());
        match sides {
            Sides::Write(dst, src) => enqueue!(self.clEnqueueWriteBufferRect(
                dst.0 as _,
                0,
                origin,
                origin,
                region,
                pitch,
                0,
                pitch,
                0,
                src.as_ptr().cast()
            )),
            Sides::Read(dst, src) => enqueue!(self.clEnqueueReadBufferRect(
                src.0 as _,
                1,
                origin,
                origin,
                region,
                pitch,
                0,
                pitch,
                0,
                dst.as_mut_ptr().cast()
            )),
            Sides::Copy(dst, src) => enqueue!(self.clEnqueueCopyBufferRect(
                src.0 as _, dst.0 as _, origin, origin, region, pitch, 0, pitch, 0
            )),
        }
    }

    fn create_image(&mut self, [width, height]: [usize; 2]) -> Result<Buffer> {
        ensure!(width <= self.device.image2d_max_width()?, Unsupported);
        let format = cl_image_format {
            image_channel_order: CL_RGBA,
            image_channel_data_type: CL_UNORM_INT8,
        };
        let desc = cl_image_desc {
            image_type: CL_MEM_OBJECT_IMAGE2D,
            image_width: width,
            image_height: height,
            ..unsafe { std::mem::zeroed() }
        };
        let image = unsafe {
            cl3::memory::create_image(
                self.context.get(),
                CL_MEM_READ_WRITE,
                &format,
                &desc,
                null_mut(),
            )
        };
        Ok(Buffer(image.map_err(ClError)? as usize))
    }

    fn transfer_image(&mut self, sides: Sides, [width, height]: [usize; 2]) -> Result<()> {
        let (origin, region) = ([0; 3], [width, height, 1]);
        let (origin, region) = (origin.as_ptr(), region.as_ptr());
        match sides {
            Sides::Write(dst, src) => enqueue!(self.clEnqueueWriteImage(
                dst.0 as _,
                0,
                origin,
                region,
                0,
                0,
                src.as_ptr().cast_mut().cast()
            )),
            Sides::Read(dst, src) => enqueue!(self.clEnqueueReadImage(
                src.0 as _,
                1,
                origin,
                region,
                0,
                0,
                dst.as_mut_ptr().cast()
            )),
            Sides::Copy(..) => Err(Unsupported.into()),
        }
    }

    fn prepare(
        &mut self,
        source: &KernelSource,
        groups: [u32; 2],
        arguments: &[Vec<Buffer>],
    ) -> Result<Vec<Prepared>> {
        let program = Program::create_and_build_from_source(
            self.context,
            &[PRELUDE, source.native].concat(),
            "",
        )
        .map_err(|log| anyhow!(log))?;
        let local = source.workgroup_size.map(|size| size as usize);
        let global = [0, 1].map(|axis| local[axis] * groups[axis] as usize);
        let mut launches = Vec::new();
        for buffers in arguments {
            let kernel = Kernel::create(&program, source.name)?;
            (0..)
                .zip(buffers)
                .try_for_each(|(index, buffer)| unsafe { kernel.set_arg(index, &buffer.0) })?;
            launches.push((kernel, global, local));
        }
        Ok(enlist(&mut self.prepared, launches.into_iter()))
    }

    fn prepare_on_images(
        &mut self,
        kernel: &KernelSource,
        groups: [u32; 2],
        images: [Buffer; 2],
    ) -> Result<Vec<Prepared>> {
        self.prepare(kernel, groups, &[images.into()])
    }

    fn launch(&mut self, launches: &[Prepared]) -> Result<()> {
        launches.iter().try_for_each(|launch| {
            let (kernel, global, local) = &self.prepared[launch.0];
            enqueue!(self.clEnqueueNDRangeKernel(
                kernel.get(),
                2,
                null(),
                global.as_ptr(),
                local.as_ptr()
            ))
        })
    }

    fn finish(&mut self) -> Result<()> {
        Ok(self.queue.finish()?)
    }
}
