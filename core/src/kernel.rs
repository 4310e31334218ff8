use crate::executor::Resource;
use crate::fork::ParentOwned;
use crate::{Device, Module, Result};
use gpuproxy_spirv::{Constant, Interface, Program};
use std::fmt;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default)]
pub struct KernelDesc<'a> {
    pub constants: &'a [Constant],
    /// Sets the constants that the kernel sizes its groups by. An axis that the kernel fixes must agree.
    pub workgroup_size: Option<[u32; 3]>,
}

/// An entry point, specialized and built for a device.
#[derive(Clone)]
pub struct Kernel(Arc<Inner>);

struct Inner {
    resource: ParentOwned<Resource>,
    program: Arc<Program>,
    device: Device,
}

impl Module {
    /// `entry` may be left out where the module has only one.
    pub fn create_kernel(&self, entry: Option<&str>, desc: &KernelDesc) -> Result<Kernel> {
        let executor = self.device.executor()?;
        let program =
            Arc::new(self.source.specialize(entry, desc.constants, desc.workgroup_size)?);
        self.device.info().check(&program)?;
        let resource = executor.create_kernel(program.clone(), self.confined)?.into();
        Ok(Kernel(Arc::new(Inner { resource, program, device: self.device.clone() })))
    }
}

impl Kernel {
    #[inline]
    pub fn interface(&self) -> &Interface {
        self.0.program.interface()
    }

    /// The executor's own state for this kernel.
    #[inline]
    pub fn resource(&self) -> &Resource {
        &self.0.resource
    }

    #[inline]
    pub(crate) fn device(&self) -> &Device {
        &self.0.device
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "kernel {:?}", self.interface().entry)
    }
}
