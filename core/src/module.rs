use crate::{Device, Result, error};
use gpuproxy_spirv::{ConstantInfo, MAX_SOURCE_BYTES, Source};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleFormat {
    /// Of the Vulkan flavour, as GLSL, HLSL and Slang compile to.
    Spirv,
    Wgsl,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ModuleDesc {
    /// By default SPIR-V, or what a file's extension says.
    pub format: Option<ModuleFormat>,
    unchecked: bool,
}

impl ModuleDesc {
    pub fn of_format(format: ModuleFormat) -> Self {
        Self { format: Some(format), unchecked: false }
    }

    /// Lets the module's kernels skip bounds checks.
    ///
    /// # Safety
    /// They never reach outside the ranges bound to them.
    pub unsafe fn unchecked(self) -> Self {
        Self { unchecked: true, ..self }
    }
}

/// Code that kernels are made from.
#[derive(Clone)]
pub struct Module {
    pub(crate) source: Arc<Source>,
    pub(crate) confined: bool,
    pub(crate) device: Device,
}

impl Device {
    pub fn create_module(&self, code: &[u8], desc: &ModuleDesc) -> Result<Module> {
        self.executor()?;
        let source = match desc.format.unwrap_or(ModuleFormat::Spirv) {
            ModuleFormat::Spirv => Source::spirv(code)?,
            ModuleFormat::Wgsl => Source::wgsl(code)?,
        };
        Ok(Module { source: source.into(), confined: !desc.unchecked, device: self.clone() })
    }

    pub fn load_module(&self, path: impl AsRef<Path>, desc: &ModuleDesc) -> Result<Module> {
        let path = path.as_ref();
        let mut code = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut code))
            .map_err(|cause| error!(Io, "cannot read {}: {cause}", path.display()))?;
        let is_wgsl =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wgsl"));
        let format = desc.format.or(is_wgsl.then_some(ModuleFormat::Wgsl));
        self.create_module(&code, &ModuleDesc { format, ..*desc })
            .map_err(|error| error.context(path.display()))
    }
}

impl Module {
    /// The compute entry points.
    pub fn entry_points(&self) -> &[String] {
        self.source.entry_points()
    }

    pub fn constants(&self) -> &[ConstantInfo] {
        self.source.constants()
    }
}
