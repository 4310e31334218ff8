//! gpuproxy, through its C++ header, as far as the sweep goes. The calls are in `cpp.cpp`.

use super::gpuproxy::{check, describe, kernel, made};
use crate::kernels::KernelSource;
use crate::peer::{Buffer, Opener, Peer, Prepared, Rect, Sides, Unsupported};
use anyhow::Result;
use gpuproxy::c::*;
use std::ffi::{CString, c_void};

type Visit<'a> = &'a mut dyn FnMut(&mut [u8]);

// A `usize` that is no size or offset is the address of a C++ object.
unsafe extern "C" {
    fn cpp_open(device: *mut c_void, out: &mut usize) -> bool;
    fn cpp_close(peer: usize) -> bool;
    fn cpp_create(peer: usize, size: usize, out: &mut usize) -> bool;
    fn cpp_release(peer: usize, buffer: usize) -> bool;
    fn cpp_pinned(peer: usize, size: usize, out: &mut usize) -> bool;
    fn cpp_write(peer: usize, to: usize, offset: usize, from: *const u8, size: usize) -> bool;
    fn cpp_read(peer: usize, from: usize, offset: usize, to: *mut u8, size: usize) -> bool;
    fn cpp_start_write(peer: usize, to: usize, offset: usize, from: *const u8, size: usize)
    -> bool;
    fn cpp_start_read(peer: usize, from: usize, offset: usize, to: *mut u8, size: usize) -> bool;
    fn cpp_copy(
        peer: usize,
        to: usize,
        to_offset: usize,
        from: usize,
        offset: usize,
        size: usize,
    ) -> bool;
    fn cpp_fill(peer: usize, to: usize, size: usize, value: u8) -> bool;
    fn cpp_map(
        peer: usize,
        buffer: usize,
        size: usize,
        visit: extern "C" fn(*mut c_void, *mut u8, usize),
        data: *mut c_void,
    ) -> bool;
    fn cpp_create_image(peer: usize, width: u32, height: u32, out: &mut usize) -> bool;
    fn cpp_write_image(peer: usize, to: usize, from: *const u8, size: usize) -> bool;
    fn cpp_read_image(peer: usize, from: usize, to: *mut u8, size: usize) -> bool;
    fn cpp_finish(peer: usize) -> bool;
    fn cpp_write_rect(
        peer: usize,
        to: usize,
        from: *const u8,
        layout: &gp_layout,
        extent: &[u64; 3],
    ) -> bool;
    fn cpp_read_rect(
        peer: usize,
        from: usize,
        to: *mut u8,
        layout: &gp_layout,
        extent: &[u64; 3],
    ) -> bool;
    fn cpp_prepare(
        peer: usize,
        kernel: *mut c_void,
        x: u32,
        y: u32,
        buffers: *const Buffer,
        count: usize,
        out: &mut usize,
    ) -> bool;
    fn cpp_launch(peer: usize, numbers: *const Prepared, count: usize) -> bool;
}

pub struct Cpp {
    peer: usize,
    device: *mut gp_device,
}

fn worked(has_worked: bool) -> Result<()> {
    check(if has_worked { GP_OK } else { GP_ERROR_INTERNAL })
}

fn given(call: impl FnOnce(&mut usize) -> bool) -> Result<usize> {
    let mut out = 0;
    worked(call(&mut out)).map(|()| out)
}

impl Cpp {
    pub fn open(selector: &str) -> Result<Box<dyn Peer>> {
        let selector = CString::new(selector)?;
        Self::on(made(|out| unsafe { gp_device_open(selector.as_ptr(), out) })?)
    }

    fn on(device: *mut gp_device) -> Result<Box<dyn Peer>> {
        Ok(Box::new(Self { peer: given(|out| unsafe { cpp_open(device.cast(), out) })?, device }))
    }
}

impl Drop for Cpp {
    fn drop(&mut self) {
        unsafe { cpp_close(self.peer) };
    }
}

impl Peer for Cpp {
    fn device(&self) -> String {
        describe(self.device)
    }

    fn sibling(&self) -> Opener {
        let device = self.device as usize;
        Box::new(move || Self::on(device as _))
    }

    fn create(&mut self, size: usize) -> Result<Buffer> {
        given(|out| unsafe { cpp_create(self.peer, size, out) }).map(Buffer)
    }

    fn release(&mut self, buffer: Buffer) -> Result<()> {
        worked(unsafe { cpp_release(self.peer, buffer.0) })
    }

    fn pinned(&mut self, size: usize) -> Result<&'static mut [u8]> {
        let address = given(|out| unsafe { cpp_pinned(self.peer, size, out) })?;
        Ok(unsafe { std::slice::from_raw_parts_mut(address as _, size) })
    }

    fn write(&mut self, buffer: Buffer, offset: usize, src: &[u8]) -> Result<()> {
        worked(unsafe { cpp_write(self.peer, buffer.0, offset, src.as_ptr(), src.len()) })
    }

    fn read(&mut self, buffer: Buffer, offset: usize, dst: &mut [u8]) -> Result<()> {
        worked(unsafe { cpp_read(self.peer, buffer.0, offset, dst.as_mut_ptr(), dst.len()) })
    }

    fn start_write(&mut self, buffer: Buffer, offset: usize, src: &[u8]) -> Result<()> {
        worked(unsafe { cpp_start_write(self.peer, buffer.0, offset, src.as_ptr(), src.len()) })
    }

    fn start_read(&mut self, buffer: Buffer, offset: usize, dst: &mut [u8]) -> Result<()> {
        worked(unsafe { cpp_start_read(self.peer, buffer.0, offset, dst.as_mut_ptr(), dst.len()) })
    }

    fn copy(
        &mut self,
        dst: Buffer,
        dst_offset: usize,
        src: Buffer,
        src_offset: usize,
        size: usize,
    ) -> Result<()> {
        worked(unsafe { cpp_copy(self.peer, dst.0, dst_offset, src.0, src_offset, size) })
    }

    fn fill(&mut self, buffer: Buffer, size: usize, pattern: &[u8]) -> Result<()> {
        let &[value] = pattern else { return Err(Unsupported.into()) };
        worked(unsafe { cpp_fill(self.peer, buffer.0, size, value) })
    }

    fn map(&mut self, buffer: Buffer, size: usize, mut visit: Visit) -> Result<()> {
        extern "C" fn show(visit: *mut c_void, start: *mut u8, size: usize) {
            unsafe { (*visit.cast::<Visit>())(std::slice::from_raw_parts_mut(start, size)) }
        }
        worked(unsafe { cpp_map(self.peer, buffer.0, size, show, (&raw mut visit).cast()) })
    }

    fn transfer_rect(&mut self, sides: Sides, rect: Rect) -> Result<()> {
        let layout = &gp_layout { row_pitch: rect.pitch as u64, ..Default::default() };
        let extent = &[rect.width as u64, rect.rows as u64, 1];
        worked(match sides {
            Sides::Write(dst, src) => unsafe {
                cpp_write_rect(self.peer, dst.0, src.as_ptr(), layout, extent)
            },
            Sides::Read(dst, src) => unsafe {
                cpp_read_rect(self.peer, src.0, dst.as_mut_ptr(), layout, extent)
            },
            Sides::Copy(..) => return Err(Unsupported.into()),
        })
    }

    fn create_image(&mut self, [width, height]: [usize; 2]) -> Result<Buffer> {
        given(|out| unsafe { cpp_create_image(self.peer, width as u32, height as u32, out) })
            .map(Buffer)
    }

    fn transfer_image(&mut self, sides: Sides, _size: [usize; 2]) -> Result<()> {
        worked(match sides {
            Sides::Write(dst, src) => unsafe {
                cpp_write_image(self.peer, dst.0, src.as_ptr(), src.len())
            },
            Sides::Read(dst, src) => unsafe {
                cpp_read_image(self.peer, src.0, dst.as_mut_ptr(), dst.len())
            },
            Sides::Copy(..) => return Err(Unsupported.into()),
        })
    }

    fn prepare(
        &mut self,
        source: &KernelSource,
        [x, y]: [u32; 2],
        arguments: &[Vec<Buffer>],
    ) -> Result<Vec<Prepared>> {
        let kernel = kernel(self.device, source, &[])?.cast();
        let prepare = |buffers: &Vec<Buffer>| match buffers.len() {
            count @ (1 | 2) => given(|out| unsafe {
                cpp_prepare(self.peer, kernel, x, y, buffers.as_ptr(), count, out)
            })
            .map(Prepared),
            _ => Err(Unsupported.into()),
        };
        arguments.iter().map(prepare).collect()
    }

    fn launch(&mut self, launches: &[Prepared]) -> Result<()> {
        worked(unsafe { cpp_launch(self.peer, launches.as_ptr(), launches.len()) })
    }

    fn finish(&mut self) -> Result<()> {
        worked(unsafe { cpp_finish(self.peer) })
    }
}
