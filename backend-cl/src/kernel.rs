//! Kernels, translated or native, and setting their arguments.

use crate::api::{CommandQueue, KernelHandle, Mem, call};
use crate::batch::buffer_of;
use crate::device::Context;
use crate::program::Executable;
use crate::signature;
use gpuproxy_core::hal::{self, Range, Texture};
use gpuproxy_core::native::{Parameter, Shape};
use gpuproxy_core::opencl::{KERNEL_NAME, Translation};
use gpuproxy_core::{Program, Result, ensure};
use parking_lot::Mutex;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;

/// A kernel object holds its arguments, so setting them and enqueuing it go together.
struct Locked {
    handle: KernelHandle,
    /// What a translated kernel's arguments are now, so that only changes go to the driver.
    buffers: Vec<u64>,
    block: Vec<u8>,
    next_block: Vec<u8>,
}

pub(crate) struct Kernel {
    locked: Mutex<Locked>,
    /// `None` for a native kernel, whose launches say.
    local_size: Option<[u32; 3]>,
    _executable: Arc<Executable>,
}

impl Locked {
    fn set(&self, index: usize, size: usize, value: *const c_void) -> Result<()> {
        call!(clSetKernelArg(self.handle.0, index as u32, size, value))
    }

    fn set_value<T: ?Sized>(&self, index: usize, value: &T) -> Result<()> {
        self.set(index, size_of_val(value), std::ptr::from_ref(value).cast())
    }
}

impl Kernel {
    pub fn translated(context: &Arc<Context>, program: &Program, confined: bool) -> Result<Self> {
        let Translation { source, local_size, shared_memory } =
            program.to_opencl(context.physical.target, confined)?;
        context.physical.info.check_shared_memory(&program.interface().entry, shared_memory)?;
        tracing::trace!("translated {:?}:\n{source}", program.interface().entry);
        let executable = Executable::of_translation(context, &source).map_err(|error| {
            error.context(format_args!("kernel {:?}", program.interface().entry))
        })?;
        // Its registers can allow it less than the device's limit, and a failed launch would lose the device.
        let most = signature::needs(&executable, &executable.kernel(KERNEL_NAME)?)?
            .max_invocations
            .unwrap_or(u32::MAX);
        let (entry, needed) = (&program.interface().entry, local_size.iter().product::<u32>());
        ensure!(
            needed <= most,
            Limit,
            "kernel {entry:?} has {needed} invocations a workgroup; as built, its limit is {most}"
        );
        Self::new(executable.into(), KERNEL_NAME, Some(local_size))
    }

    pub fn new(
        executable: Arc<Executable>,
        name: &str,
        local_size: Option<[u32; 3]>,
    ) -> Result<Self> {
        let locked = Locked {
            handle: executable.kernel(name)?,
            buffers: Vec::new(),
            block: Vec::new(),
            next_block: Vec::new(),
        }
        .into();
        Ok(Self { locked, local_size, _executable: executable })
    }

    pub fn enqueue(
        &self,
        queue: &CommandQueue,
        (ranges, textures): (&[Range], &[Texture]),
        push: &[u8],
        groups: [u32; 3],
        sub_buffers: &mut Vec<Arc<Mem>>,
    ) -> Result<()> {
        let mut locked = self.locked.lock();
        let shape = match self.local_size {
            Some(size) => set_translated(&mut locked, ranges, textures, push)
                .map(|()| Shape { workgroup_size: size.map(u64::from), ..Shape::default() }),
            None => set_native(&locked, ranges, push, sub_buffers),
        }?;
        let [offset, local] = [shape.global_offset, shape.workgroup_size]
            .map(|axes| axes.map(|number| number as usize));
        let global = [0, 1, 2].map(|axis| groups[axis] as usize * local[axis].max(1));
        let dimensions = Shape::dimensions(global.map(|it| it as u64), shape.global_offset).into();
        let [offset, local] =
            [&offset, &local].map(|axes| if *axes == [0; 3] { null() } else { axes.as_ptr() });
        call!(clEnqueueNDRangeKernel(
            queue.0,
            locked.handle.0,
            dimensions,
            offset,
            global.as_ptr(),
            local,
            0,
            null(),
            null_mut()
        ))
    }
}

fn set_translated(
    locked: &mut Locked,
    ranges: &[Range],
    textures: &[Texture],
    push: &[u8],
) -> Result<()> {
    locked.buffers.resize(ranges.len(), 0);
    for (index, buffer) in ranges.iter().map(buffer_of).enumerate() {
        if std::mem::replace(&mut locked.buffers[index], buffer.serial) != buffer.serial {
            locked.set_value(index, &buffer.raw())?;
        }
    }
    let handles =
        textures.iter().flat_map(|it| [it.image, it.sampler]).filter(|&handle| handle != 0);
    (ranges.len() + 1..)
        .zip(handles)
        .try_for_each(|(index, handle)| locked.set_value(index, &handle))?;
    Translation::write_arguments(
        &mut locked.next_block,
        ranges.iter().map(|range| (range.offset, range.size as u32)),
        textures.iter().map(|texture| texture.size),
        push,
    );
    if locked.next_block == locked.block {
        return Ok(());
    }
    std::mem::swap(&mut locked.block, &mut locked.next_block);
    locked.set_value(ranges.len(), locked.block.as_slice())
}

fn set_native(
    locked: &Locked,
    ranges: &[Range],
    push: &[u8],
    sub_buffers: &mut Vec<Arc<Mem>>,
) -> Result<Shape> {
    for (index, parameter) in Shape::parameters(push, ranges).enumerate() {
        match parameter {
            Parameter::Value(bytes) => locked.set_value(index, bytes)?,
            Parameter::Local(size) => locked.set(index, size as usize, null())?,
            Parameter::Null => locked.set_value(index, &null::<c_void>())?,
            Parameter::Range(range) => {
                let part = buffer_of(range).sub_buffer(range.offset, range.size.max(1))?;
                locked.set_value(index, &part.0)?;
                sub_buffers.push(part);
            }
        }
    }
    Shape::decode(push)
}

impl hal::Kernel for Kernel {}
