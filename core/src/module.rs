use crate::executor::Resource;
use crate::fork::ParentOwned;
use crate::native::{BuildOptions, Built, NativeCode, NativeFormat};
use crate::{Device, Result, ensure, error};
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
    Native(NativeFormat),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ModuleDesc<'a> {
    /// By default SPIR-V of either flavour, a code object, or what a file's extension says.
    pub format: Option<ModuleFormat>,
    /// For native formats.
    pub build: BuildOptions<'a>,
    unchecked: bool,
    trusted: bool,
}

impl ModuleDesc<'_> {
    pub fn of_format(format: ModuleFormat) -> Self {
        Self { format: Some(format), ..Self::default() }
    }

    /// Lets a portable module's kernels skip bounds checks.
    ///
    /// # Safety
    /// They never reach outside the ranges bound to them.
    pub unsafe fn unchecked(self) -> Self {
        Self { unchecked: true, ..self }
    }

    /// Allows native formats, which have no bounds checks.
    ///
    /// # Safety
    /// If the module is native, it is well formed and its kernels never reach outside their arguments.
    pub unsafe fn trusted(self) -> Self {
        Self { trusted: true, ..self }
    }
}

pub(crate) enum Code {
    Portable { source: Source, confined: bool },
    Native { built: ParentOwned<Built<Resource>>, is_linked: bool },
}

/// Code that kernels are made from.
#[derive(Clone)]
pub struct Module {
    pub(crate) code: Arc<Code>,
    entry_points: Arc<[String]>,
    /// Of the file that it was loaded from, or empty.
    pub(crate) stem: Arc<str>,
    pub(crate) device: Device,
}

/// A module's file, and the format that its name tells.
pub fn read_code(path: &Path) -> Result<(Vec<u8>, Option<ModuleFormat>)> {
    let mut code = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut code))
        .map_err(|cause| error!(Io, "cannot read {}: {cause}", path.display()))?;
    let format = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("wgsl") => Some(ModuleFormat::Wgsl),
        Some("cl") => Some(ModuleFormat::Native(NativeFormat::OpenClC)),
        _ => None,
    };
    Ok((code, format))
}

impl Device {
    pub fn create_module(&self, code: &[u8], desc: &ModuleDesc) -> Result<Module> {
        self.module_from(code, desc, None)
    }

    /// A file whose name ends in `.wgsl` or `.cl` is WGSL or OpenCL C by default.
    pub fn load_module(&self, path: impl AsRef<Path>, desc: &ModuleDesc) -> Result<Module> {
        let path = path.as_ref();
        let (code, by_extension) = read_code(path)?;
        let (desc, absolute) = (
            ModuleDesc { format: desc.format.or(by_extension), ..*desc },
            std::path::absolute(path).ok(),
        );
        self.module_from(&code, &desc, absolute.as_deref().and_then(Path::parent))
            .map(|module| Module {
                stem: path.file_stem().unwrap_or_default().to_string_lossy().into(),
                ..module
            })
            .map_err(|error| error.context(path.display()))
    }

    fn module_from(
        &self,
        bytes: &[u8],
        desc: &ModuleDesc,
        folder: Option<&Path>,
    ) -> Result<Module> {
        let executor = self.executor()?;
        ensure!(
            desc.build
                .headers
                .iter()
                .fold(bytes.len(), |size, it| size.saturating_add(it.text.len()))
                <= MAX_SOURCE_BYTES,
            Limit,
            "the module is over the limit of {MAX_SOURCE_BYTES} bytes"
        );
        let by_contents = || match bytes {
            [0x7f, b'E', b'L', b'F', ..] => ModuleFormat::Native(NativeFormat::CodeObject),
            _ if gpuproxy_spirv::is_kernel_flavour(bytes) => {
                ModuleFormat::Native(NativeFormat::KernelSpirv)
            }
            _ => ModuleFormat::Spirv,
        };
        let source = match desc.format.unwrap_or_else(by_contents) {
            ModuleFormat::Spirv => Source::spirv(bytes)?,
            ModuleFormat::Wgsl => Source::wgsl(bytes)?,
            ModuleFormat::Native(format) => {
                ensure!(
                    desc.trusted,
                    InvalidValue,
                    "{format:?} has no bounds checks, so it needs ModuleDesc::trusted"
                );
                let code = NativeCode { format, bytes, build: desc.build, folder };
                let built = code.check().and_then(|()| executor.build_native(&code))?;
                return Ok(self.native_module(built, !code.build.compile_only));
            }
        };
        let BuildOptions { options, headers, compile_only } = desc.build;
        ensure!(
            options.is_empty() && headers.is_empty() && !compile_only,
            InvalidValue,
            "build options, headers and separate compilation are for native formats, not for SPIR-V or WGSL"
        );
        let entry_points = source.entry_points().into();
        Ok(Module {
            code: Code::Portable { source, confined: !desc.unchecked }.into(),
            entry_points,
            stem: "".into(),
            device: self.clone(),
        })
    }

    /// Joins modules that were made with [`BuildOptions::compile_only`].
    pub fn link_modules(&self, objects: &[&Module], options: &str) -> Result<Module> {
        ensure!(!objects.is_empty(), InvalidValue, "there are no modules to link");
        objects.iter().try_for_each(|object| self.check_owns(&object.device, "a module"))?;
        let objects = objects
            .iter()
            .map(|object| {
                let module = &object.native()?.module;
                ensure!(
                    !object.is_linked(),
                    InvalidValue,
                    "only modules that were compiled separately can be linked"
                );
                Ok(module)
            })
            .collect::<Result<Vec<_>>>()?;
        Ok(self.native_module(self.executor()?.link_native(&objects, options)?, true))
    }

    fn native_module(&self, built: Built<Resource>, is_linked: bool) -> Module {
        let entry_points = built.kernels.iter().map(|kernel| kernel.entry.clone()).collect();
        Module {
            code: Code::Native { built: built.into(), is_linked }.into(),
            entry_points,
            stem: "".into(),
            device: self.clone(),
        }
    }
}

impl Module {
    /// The compute entry points.
    pub fn entry_points(&self) -> &[String] {
        &self.entry_points
    }

    pub fn constants(&self) -> &[ConstantInfo] {
        if let Code::Portable { source, .. } = &*self.code { source.constants() } else { &[] }
    }

    pub fn native(&self) -> Result<&Built<Resource>> {
        match &*self.code {
            Code::Native { built, .. } => Ok(built),
            Code::Portable { .. } => Err(error!(
                InvalidValue,
                "the module is SPIR-V or WGSL, where a native one is needed"
            )),
        }
    }

    fn is_linked(&self) -> bool {
        !matches!(*self.code, Code::Native { is_linked: false, .. })
    }

    /// A native module that can run.
    pub(crate) fn linked(&self) -> Result<&Built<Resource>> {
        ensure!(
            self.is_linked(),
            InvalidValue,
            "the module was compiled separately; link it first"
        );
        self.native()
    }

    /// What the driver's compiler said of a native module.
    pub fn log(&self) -> &str {
        self.native().map_or("", |built| &built.log)
    }

    /// A native module, as the driver's own binary.
    pub fn binary(&self) -> Result<Vec<u8>> {
        self.device.executor()?.native_binary(&self.linked()?.module)
    }
}
