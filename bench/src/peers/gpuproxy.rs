//! gpuproxy, through its C ABI, with default settings.

use crate::kernels::{KernelSource, Portable};
use crate::peer::{
    Buffer, Opener, Peer, Prepared, Rect, Sides, Step, Stream, Terms, Unsupported, enlist,
};
use anyhow::{Result, ensure};
use gpuproxy::c::*;
use std::ffi::{CStr, CString, c_void};
use std::ptr::{null, null_mut};

pub struct Gpuproxy {
    device: *mut gp_device,
    queue: *mut gp_queue,
    /// The first queue, and those created since.
    streams: Vec<*mut gp_queue>,
    graph: *mut gp_graph,
    /// On a second handle of the device, once one is needed.
    other_queue: *mut gp_queue,
    selector: CString,
    prepared: Vec<(*mut gp_kernel, [u32; 2], Vec<gp_arg>)>,
}

pub fn check(status: gp_status) -> Result<()> {
    ensure!(status == GP_OK, "{}", unsafe { CStr::from_ptr(gp_last_error()) }.to_string_lossy());
    Ok(())
}

pub fn made<T>(create: impl FnOnce(*mut *mut T) -> gp_status) -> Result<*mut T> {
    let mut out = null_mut();
    check(create(&mut out)).map(|()| out)
}

pub fn kernel(
    device: *mut gp_device,
    source: &KernelSource,
    constants: &[gp_constant],
) -> Result<*mut gp_kernel> {
    let (format, code) = match source.portable {
        Portable::Wgsl(text) => (GP_FORMAT_WGSL, text.as_bytes()),
        Portable::Spirv(bytes) => (GP_FORMAT_SPIRV, bytes),
    };
    let desc = gp_module_desc { format, ..unsafe { std::mem::zeroed() } };
    let module = made(|out| unsafe {
        gp_module_create(device, code.as_ptr().cast(), code.len(), &desc, out)
    })?;
    let desc = gp_kernel_desc {
        constants: constants.as_ptr(),
        constant_count: constants.len(),
        ..unsafe { std::mem::zeroed() }
    };
    let kernel = made(|out| unsafe { gp_kernel_create(module, null(), &desc, out) });
    gp_release(module.cast());
    kernel
}

pub fn describe(device: *mut gp_device) -> String {
    let mut info: gp_device_info = unsafe { std::mem::zeroed() };
    unsafe { gp_device_get_info(device, &mut info) };
    [info.name, info.driver]
        .map(|text| unsafe { CStr::from_ptr(text.as_ptr()) }.to_string_lossy().into_owned())
        .join(", ")
}

impl Gpuproxy {
    pub fn open(selector: &str) -> Result<Self> {
        let selector = CString::new(selector)?;
        let device = made(|out| unsafe { gp_device_open(selector.as_ptr(), out) })?;
        Self::on(device, selector)
    }

    fn on(device: *mut gp_device, selector: CString) -> Result<Self> {
        let queue = made(|out| unsafe { gp_queue_create(device, null(), out) })?;
        Ok(Self {
            device,
            queue,
            streams: vec![queue],
            graph: null_mut(),
            other_queue: null_mut(),
            selector,
            prepared: Vec::new(),
        })
    }
}

impl Drop for Gpuproxy {
    fn drop(&mut self) {
        self.streams.iter().for_each(|queue| gp_release(queue.cast()));
    }
}

impl Peer for Gpuproxy {
    fn sibling(&self) -> Opener {
        let (device, selector) = (self.device as usize, self.selector.clone());
        Box::new(move || Ok(Box::new(Self::on(device as _, selector)?)))
    }

    fn device(&self) -> String {
        describe(self.device)
    }

    fn create(&mut self, size: usize) -> Result<Buffer> {
        Ok(Buffer(
            made(|out| unsafe { gp_buffer_create(self.device, size as u64, null(), out) })?.addr(),
        ))
    }

    fn release(&mut self, buffer: Buffer) -> Result<()> {
        gp_release(buffer.0 as _);
        Ok(())
    }

    fn malloc(&mut self, size: usize) -> Result<usize> {
        Ok(made(|out| unsafe { gp_malloc(self.device, size as u64, GP_MEMORY_DEVICE, out) })?
            .addr())
    }

    fn free(&mut self, address: usize) -> Result<()> {
        check(gp_free(address as _))
    }

    fn base_of(&mut self, address: usize) -> Result<usize> {
        let mut info: gp_pointer_info = unsafe { std::mem::zeroed() };
        check(unsafe { gp_pointer_get_info(address as _, &mut info) }).map(|()| info.base.addr())
    }

    fn pinned(&mut self, size: usize) -> Result<&'static mut [u8]> {
        let desc = gp_buffer_desc { placement: GP_MEMORY_HOST, ..unsafe { std::mem::zeroed() } };
        let buffer = made(|out| unsafe { gp_buffer_create(self.device, size as u64, &desc, out) })?;
        let address = made(|out| unsafe { gp_buffer_host_pointer(buffer, out) })?;
        Ok(unsafe { std::slice::from_raw_parts_mut(address.cast(), size) })
    }

    fn register(&mut self, memory: &mut [u8]) -> Result<()> {
        check(unsafe {
            gp_host_register(self.device, memory.as_mut_ptr().cast(), memory.len() as u64)
        })
    }

    fn write(&mut self, buffer: Buffer, offset: usize, src: &[u8]) -> Result<()> {
        check(unsafe {
            gp_write(
                self.queue,
                buffer.0 as _,
                offset as u64,
                src.as_ptr().cast(),
                src.len() as u64,
            )
        })
    }

    fn read(&mut self, buffer: Buffer, offset: usize, dst: &mut [u8]) -> Result<()> {
        check(unsafe {
            gp_read(
                self.queue,
                buffer.0 as _,
                offset as u64,
                dst.as_mut_ptr().cast(),
                dst.len() as u64,
            )
        })
    }

    fn start_write(&mut self, buffer: Buffer, offset: usize, src: &[u8]) -> Result<()> {
        let (start, size) = (src.as_ptr().cast(), src.len() as u64);
        check(unsafe { gp_write_async(self.queue, buffer.0 as _, offset as u64, start, size) })
    }

    fn start_read(&mut self, buffer: Buffer, offset: usize, dst: &mut [u8]) -> Result<()> {
        let (start, size) = (dst.as_mut_ptr().cast(), dst.len() as u64);
        check(unsafe { gp_read_async(self.queue, buffer.0 as _, offset as u64, start, size) })
    }

    fn copy(
        &mut self,
        dst: Buffer,
        dst_offset: usize,
        src: Buffer,
        src_offset: usize,
        size: usize,
    ) -> Result<()> {
        check(gp_copy(
            self.queue,
            dst.0 as _,
            dst_offset as u64,
            src.0 as _,
            src_offset as u64,
            size as u64,
        ))
    }

    fn fill(&mut self, buffer: Buffer, size: usize, pattern: &[u8]) -> Result<()> {
        check(unsafe {
            gp_fill(
                self.queue,
                buffer.0 as _,
                0,
                size as u64,
                pattern.as_ptr().cast(),
                pattern.len(),
            )
        })
    }

    fn map(&mut self, buffer: Buffer, size: usize, visit: &mut dyn FnMut(&mut [u8])) -> Result<()> {
        let address = made(|out| unsafe {
            gp_map(self.queue, buffer.0 as _, 0, size as u64, GP_MAP_WRITE, out)
        })?;
        visit(unsafe { std::slice::from_raw_parts_mut(address.cast(), size) });
        check(gp_unmap(self.queue, buffer.0 as _, address))
    }

    fn transfer_rect(&mut self, sides: Sides, rect: Rect) -> Result<()> {
        let (layout, extent) = (
            &gp_layout { row_pitch: rect.pitch as u64, ..Default::default() },
            [rect.width as u64, rect.rows as u64, 1],
        );
        check(unsafe {
            match sides {
                Sides::Write(dst, src) => gp_write_rect(
                    self.queue,
                    dst.0 as _,
                    layout,
                    src.as_ptr().cast(),
                    layout,
                    extent.as_ptr(),
                ),
                Sides::Read(dst, src) => gp_read_rect(
                    self.queue,
                    src.0 as _,
                    layout,
                    dst.as_mut_ptr().cast(),
                    layout,
                    extent.as_ptr(),
                ),
                Sides::Copy(dst, src) => gp_copy_rect(
                    self.queue,
                    dst.0 as _,
                    layout,
                    src.0 as _,
                    layout,
                    extent.as_ptr(),
                ),
            }
        })
    }

    fn create_image(&mut self, [width, height]: [usize; 2]) -> Result<Buffer> {
        let desc = gp_image_desc {
            kind: GP_IMAGE_2D,
            format: gp_format { channels: GP_CHANNELS_RGBA, encoding: GP_ENCODING_UNORM, bits: 8 },
            size: [width as u32, height as u32, 1],
            ..unsafe { std::mem::zeroed() }
        };
        Ok(Buffer(made(|out| unsafe { gp_image_create(self.device, &desc, out) })?.addr()))
    }

    fn transfer_image(&mut self, sides: Sides, _size: [usize; 2]) -> Result<()> {
        check(unsafe {
            match sides {
                Sides::Write(dst, src) => {
                    gp_write_image(self.queue, dst.0 as _, null(), src.as_ptr().cast(), null())
                }
                Sides::Read(dst, src) => {
                    gp_read_image(self.queue, src.0 as _, null(), dst.as_mut_ptr().cast(), null())
                }
                Sides::Copy(..) => return Err(Unsupported.into()),
            }
        })
    }

    fn prepare(
        &mut self,
        kernel: &KernelSource,
        groups: [u32; 2],
        arguments: &[Vec<Buffer>],
    ) -> Result<Vec<Prepared>> {
        let kernel = self::kernel(self.device, kernel, &[])?;
        let args = |buffers: &[Buffer]| {
            (0..).zip(buffers).map(|(slot, buffer)| gp_arg_buffer(slot, buffer.0 as _)).collect()
        };
        Ok(enlist(
            &mut self.prepared,
            arguments.iter().map(|buffers| (kernel, groups, args(buffers))),
        ))
    }

    fn prepare_on_images(
        &mut self,
        kernel: &KernelSource,
        groups: [u32; 2],
        [source, target]: [Buffer; 2],
    ) -> Result<Vec<Prepared>> {
        static LINEAR: gp_sampler = gp_sampler {
            struct_size: 0,
            filter: GP_FILTER_LINEAR,
            address: [0; 3],
            unnormalized: 0,
        };
        let args = vec![
            gp_arg_image(0, source.0 as _),
            gp_arg_sampler(0, &LINEAR),
            gp_arg_image(1, target.0 as _),
        ];
        let launch = (self::kernel(self.device, kernel, &[])?, groups, args);
        Ok(enlist(&mut self.prepared, [launch].into_iter()))
    }

    fn build(&mut self, kernel: &KernelSource, variant: f32) -> Result<()> {
        gp_release(
            self::kernel(self.device, kernel, &[gp_constant_float(0, variant.into())])?.cast(),
        );
        Ok(())
    }

    fn launch(&mut self, launches: &[Prepared]) -> Result<()> {
        launches.iter().try_for_each(|launch| {
            let (kernel, [x, y], args) = &self.prepared[launch.0];
            check(unsafe { gp_launch(self.queue, *kernel, *x, *y, 1, args.as_ptr(), args.len()) })
        })
    }

    fn finish(&mut self) -> Result<()> {
        check(gp_queue_finish(self.queue))
    }

    fn launch_with(&mut self, launch: Prepared, step: Step, buffer: Buffer) -> Result<()> {
        extern "C" fn nothing(_: *mut c_void) -> gp_status {
            GP_OK
        }
        let (queue, buffer) = (self.queue, buffer.0 as _);
        match step {
            Step::HostFunction => self
                .launch(&[launch])
                .and_then(|()| check(unsafe { gp_call(queue, Some(nothing), null_mut()) })),
            Step::Value => {
                self.launch(&[launch])
                    .and_then(|()| check(gp_write_value(queue, buffer, 0, 32, 1)))?;
                check(gp_wait_value(queue, buffer, 0, 32, GP_WAIT_EQUAL, 1, u64::MAX))
            }
            Step::Indirect => {
                let (kernel, _, args) = &self.prepared[launch.0];
                check(unsafe {
                    gp_launch_indirect(queue, *kernel, buffer, 0, args.as_ptr(), args.len())
                })
            }
        }
    }

    fn record_graph(&mut self, launches: &[Prepared]) -> Result<()> {
        gp_release(self.graph.cast());
        self.graph = made(|out| unsafe { gp_graph_create(self.device, out) })?;
        let queue = std::mem::replace(
            &mut self.queue,
            made(|out| unsafe { gp_graph_recorder(self.graph, out) })?,
        );
        let recorded = self.launch(launches);
        gp_release(std::mem::replace(&mut self.queue, queue).cast());
        recorded
    }

    fn replay_graph(&mut self) -> Result<()> {
        check(gp_replay(self.queue, self.graph))
    }

    fn write_elsewhere(&mut self, buffer: Buffer, offset: usize, src: &[u8]) -> Result<()> {
        if self.other_queue.is_null() {
            self.other_queue = Box::leak(Box::new(Self::open(self.selector.to_str()?)?)).queue;
        }
        self.finish()?;
        std::mem::swap(&mut self.queue, &mut self.other_queue);
        let written = self.write(buffer, offset, src).and_then(|()| self.finish());
        std::mem::swap(&mut self.queue, &mut self.other_queue);
        written
    }

    fn create_stream(&mut self, Terms { priority, share }: Terms) -> Result<Stream> {
        let queue = made(|out| unsafe {
            gp_queue_create(self.device, &gp_queue_desc { struct_size: 0, priority }, out)
        })?;
        self.streams.push(queue);
        let schedule = gp_schedule { priority, share, ..unsafe { std::mem::zeroed() } };
        check(unsafe { gp_queue_set_schedule(queue, &schedule) })
            .map(|()| Stream(self.streams.len() - 1))
    }

    fn select(&mut self, stream: Stream) {
        self.queue = self.streams[stream.0];
    }

    fn release_streams(&mut self) -> Result<()> {
        self.streams.drain(1..).for_each(|queue| gp_release(queue.cast()));
        self.select(Stream(0));
        Ok(())
    }
}
