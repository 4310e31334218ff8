//! An open device, and short ways to use it.

use anyhow::{Result, bail};
use bytemuck::Pod;
use gpuproxy::{Adapter, Arg, Buffer, BufferDesc, Kernel, ModuleDesc, ModuleFormat, Queue};
use std::fmt::Debug;

pub struct Rig {
    pub queue: Queue,
}

/// Names the first that differs.
pub fn expect_equal<T: PartialEq + Debug>(found: &[T], expected: &[T]) -> Result<()> {
    match (0..found.len().max(expected.len())).find(|&at| found.get(at) != expected.get(at)) {
        Some(at) => bail!(
            "element {at} of {} is {:?}, not {:?}",
            expected.len(),
            found.get(at),
            expected.get(at)
        ),
        None => Ok(()),
    }
}

impl Rig {
    pub fn open(adapter: &Adapter) -> Result<Self> {
        Ok(Self { queue: adapter.open()?.create_queue(&Default::default())? })
    }

    pub fn kernel(&self, entry: &str) -> Result<Kernel> {
        let desc = ModuleDesc::of_format(ModuleFormat::Wgsl);
        let module = self.queue.device().create_module(include_bytes!("kernels.wgsl"), &desc)?;
        Ok(module.create_kernel(Some(entry), &Default::default())?)
    }

    pub fn run(&self, entry: &str, groups: usize, args: &[Arg]) -> Result<()> {
        Ok(self.queue.launch(&self.kernel(entry)?, [groups as u32, 1, 1], args)?)
    }

    pub fn zeros(&self, size: usize) -> Result<Buffer> {
        Ok(self.queue.device().create_buffer(size as u64, &BufferDesc::default())?)
    }

    pub fn buffer<T: Pod>(&self, values: &[T]) -> Result<Buffer> {
        let buffer = self.zeros(size_of_val(values))?;
        Ok(self.queue.write(&buffer, 0, bytemuck::cast_slice(values)).map(|()| buffer)?)
    }

    pub fn read<T: Pod>(&self, buffer: &Buffer) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); buffer.size() as usize / size_of::<T>()];
        self.queue.read(buffer, 0, bytemuck::cast_slice_mut(&mut values))?;
        Ok(values)
    }

    pub fn expect<T: Pod + PartialEq + Debug>(
        &self,
        buffer: &Buffer,
        expected: &[T],
    ) -> Result<()> {
        expect_equal(&self.read(buffer)?, expected)
    }
}
