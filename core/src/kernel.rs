use crate::executor::Resource;
use crate::fork::ParentOwned;
use crate::module::Code;
use crate::schedule::Pace;
use crate::{Device, Module, Result, ensure, trace};
use gpuproxy_spirv::{Constant, Interface, choose_entry};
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
    interface: Interface,
    is_native: bool,
    name: String,
    pace: Pace,
    device: Device,
}

impl Module {
    /// `entry` may be left out where the module has only one.
    pub fn create_kernel(&self, entry: Option<&str>, desc: &KernelDesc) -> Result<Kernel> {
        let _call = trace::call(|| "create a kernel");
        let (executor, info) = (self.device.executor()?, self.device.info());
        let (resource, interface) = match &*self.code {
            Code::Portable { source, confined } => {
                let program =
                    Arc::new(source.specialize(entry, desc.constants, desc.workgroup_size)?);
                info.check(&program)?;
                (executor.create_kernel(program.clone(), *confined)?, program.interface().clone())
            }
            Code::Native { .. } => {
                let built = self.linked()?;
                ensure!(
                    desc.constants.is_empty(),
                    InvalidValue,
                    "a native module takes no constants; use -D in its build options"
                );
                let entry = choose_entry(self.entry_points(), entry)?;
                let mut interface = built
                    .kernels
                    .iter()
                    .find(|kernel| kernel.entry == entry)
                    .cloned()
                    .unwrap_or_default();
                if let Some(asked) = desc.workgroup_size {
                    info.check_asked_workgroup(&interface, asked)?;
                    interface.workgroup_size = asked;
                }
                (executor.create_native_kernel(&built.module, &interface)?, interface)
            }
        };
        let (resource, is_native) = (resource.into(), matches!(*self.code, Code::Native { .. }));
        Ok(Kernel(Arc::new(Inner {
            resource,
            name: match (&*self.stem, &*interface.entry) {
                ("", entry) => entry.into(),
                (stem, "main") => stem.into(),
                (stem, entry) => format!("{stem}: {entry}"),
            },
            interface,
            is_native,
            pace: Pace::default(),
            device: self.device.clone(),
        })))
    }
}

impl Kernel {
    #[inline]
    pub fn interface(&self) -> &Interface {
        &self.0.interface
    }

    #[inline]
    pub fn is_native(&self) -> bool {
        self.0.is_native
    }

    /// For a trace, where every GLSL kernel would otherwise be `main`.
    pub(crate) fn name(&self) -> &str {
        &self.0.name
    }

    pub(crate) fn pace(&self) -> &Pace {
        &self.0.pace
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
