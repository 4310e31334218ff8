//! gpuproxy, through its Rust API, as far as the sweep goes.

use crate::kernels::{KernelSource, Portable};
use crate::peer::{Buffer, Opener, Peer, Prepared, Rect, Sides, Unsupported, enlist};
use anyhow::Result;
use gpuproxy::format::{Channels, Encoding, Format};
use gpuproxy::image::{Image, ImageKind, ImageShape};
use gpuproxy::rect::Layout;
use gpuproxy::{
    Arg, BufferDesc, Device, Kernel, MapMode, ModuleDesc, ModuleFormat, Placement, Queue,
};

pub struct Rust {
    queue: Queue,
    prepared: Vec<(Kernel, [u32; 3], Vec<Arg<'static>>)>,
}

fn boxed<T>(object: T) -> Buffer {
    Buffer(Box::into_raw(Box::new(object)).expose_provenance())
}

fn of<T>(handle: Buffer) -> &'static T {
    unsafe { &*std::ptr::with_exposed_provenance(handle.0) }
}

impl Rust {
    pub fn open(selector: &str) -> Result<Box<dyn Peer>> {
        Self::on(&gpuproxy::open(Some(selector))?)
    }

    fn on(device: &Device) -> Result<Box<dyn Peer>> {
        Ok(Box::new(Self {
            queue: device.create_queue(&Default::default())?,
            prepared: Vec::new(),
        }))
    }
}

impl Peer for Rust {
    fn device(&self) -> String {
        let info = self.queue.device().info();
        format!("{}, {}", info.name, info.driver)
    }

    fn sibling(&self) -> Opener {
        let device = self.queue.device().clone();
        Box::new(move || Self::on(&device))
    }

    fn create(&mut self, size: usize) -> Result<Buffer> {
        Ok(boxed(self.queue.device().create_buffer(size as u64, &Default::default())?))
    }

    fn release(&mut self, buffer: Buffer) -> Result<()> {
        drop(unsafe {
            Box::<gpuproxy::Buffer>::from_raw(std::ptr::with_exposed_provenance_mut(buffer.0))
        });
        Ok(())
    }

    fn pinned(&mut self, size: usize) -> Result<&'static mut [u8]> {
        let desc = BufferDesc { placement: Placement::Host, ..Default::default() };
        let buffer = Box::leak(Box::new(self.queue.device().create_buffer(size as u64, &desc)?));
        Ok(unsafe { std::slice::from_raw_parts_mut(buffer.host_address()?.as_ptr(), size) })
    }

    fn write(&mut self, buffer: Buffer, offset: usize, src: &[u8]) -> Result<()> {
        Ok(self.queue.write(of(buffer), offset as u64, src)?)
    }

    fn read(&mut self, buffer: Buffer, offset: usize, dst: &mut [u8]) -> Result<()> {
        Ok(self.queue.read(of(buffer), offset as u64, dst)?)
    }

    fn start_write(&mut self, buffer: Buffer, offset: usize, src: &[u8]) -> Result<()> {
        Ok(unsafe {
            self.queue.write_async(of(buffer), offset as u64, src.as_ptr(), src.len() as u64)
        }?)
    }

    fn start_read(&mut self, buffer: Buffer, offset: usize, dst: &mut [u8]) -> Result<()> {
        Ok(unsafe {
            self.queue.read_async(of(buffer), offset as u64, dst.as_mut_ptr(), dst.len() as u64)
        }?)
    }

    fn copy(
        &mut self,
        dst: Buffer,
        dst_offset: usize,
        src: Buffer,
        src_offset: usize,
        size: usize,
    ) -> Result<()> {
        Ok(self.queue.copy(of(dst), dst_offset as u64, of(src), src_offset as u64, size as u64)?)
    }

    fn fill(&mut self, buffer: Buffer, size: usize, pattern: &[u8]) -> Result<()> {
        Ok(self.queue.fill(of(buffer), 0, size as u64, pattern)?)
    }

    fn map(&mut self, buffer: Buffer, size: usize, visit: &mut dyn FnMut(&mut [u8])) -> Result<()> {
        let address = self.queue.map(of(buffer), 0, size as u64, MapMode::Write)?.as_ptr();
        visit(unsafe { std::slice::from_raw_parts_mut(address, size) });
        Ok(self.queue.unmap(of(buffer), address)?)
    }

    fn transfer_rect(&mut self, sides: Sides, rect: Rect) -> Result<()> {
        let layout = &Layout { row_pitch: rect.pitch as u64, ..Default::default() };
        let extent = [rect.width as u64, rect.rows as u64, 1];
        Ok(match sides {
            Sides::Write(dst, src) => self.queue.write_rect(of(dst), layout, src, layout, extent),
            Sides::Read(dst, src) => self.queue.read_rect(of(src), layout, dst, layout, extent),
            Sides::Copy(dst, src) => self.queue.copy_rect(of(dst), layout, of(src), layout, extent),
        }?)
    }

    fn create_image(&mut self, [width, height]: [usize; 2]) -> Result<Buffer> {
        let format = Format { channels: Channels::Rgba, encoding: Encoding::Unorm, bits: 8 };
        let shape =
            ImageShape { kind: ImageKind::D2, format, size: [width as u32, height as u32, 1] };
        Ok(boxed(self.queue.device().create_image(&shape)?))
    }

    fn transfer_image(&mut self, sides: Sides, _size: [usize; 2]) -> Result<()> {
        let (area, layout) = (|image| of::<Image>(image).area(), &Layout::default());
        match sides {
            Sides::Write(dst, src) => {
                Ok(self.queue.write_image(of(dst), area(dst), src, layout)?)
            }
            Sides::Read(dst, src) => Ok(self.queue.read_image(of(src), area(src), dst, layout)?),
            Sides::Copy(..) => Err(Unsupported.into()),
        }
    }

    fn prepare(
        &mut self,
        kernel: &KernelSource,
        [x, y]: [u32; 2],
        arguments: &[Vec<Buffer>],
    ) -> Result<Vec<Prepared>> {
        let kernel = self::kernel(self.queue.device(), kernel)?;
        let args = |buffers: &[Buffer]| {
            (0..).zip(buffers).map(|(slot, &buffer)| Arg::buffer(slot, of(buffer))).collect()
        };
        Ok(enlist(
            &mut self.prepared,
            arguments.iter().map(|buffers| (kernel.clone(), [x, y, 1], args(buffers))),
        ))
    }

    fn launch(&mut self, launches: &[Prepared]) -> Result<()> {
        launches.iter().try_for_each(|launch| {
            let (kernel, groups, args) = &self.prepared[launch.0];
            Ok(self.queue.launch(kernel, *groups, args)?)
        })
    }

    fn finish(&mut self) -> Result<()> {
        Ok(self.queue.finish()?)
    }

    /// What was prepared borrows the buffers that are about to go.
    fn release_streams(&mut self) -> Result<()> {
        self.prepared.clear();
        Ok(())
    }
}

pub fn kernel(device: &Device, source: &KernelSource) -> Result<Kernel> {
    let (format, code) = match source.portable {
        Portable::Wgsl(text) => (ModuleFormat::Wgsl, text.as_bytes()),
        Portable::Spirv(bytes) => (ModuleFormat::Spirv, bytes),
    };
    Ok(device
        .create_module(code, &ModuleDesc::of_format(format))?
        .create_kernel(None, &Default::default())?)
}
