//! The options that choose a device and a kernel.

use anyhow::{Context, Result, bail};
use clap::{Args, ValueHint};
use gpuproxy::{
    Adapter, Constant, ConstantInfo, ConstantKey, ConstantValue, ModuleFormat, Program,
};
use gpuproxy_spirv::Source;
use std::path::PathBuf;

#[derive(Args)]
pub struct DeviceChoice {
    /// A selector, such as vulkan, opencl:1 or remote://host:7700 [default: GPUPROXY_BACKEND, or the best device]
    #[arg(short, long, value_name = "SELECTOR")]
    pub device: Option<String>,
}

impl DeviceChoice {
    pub fn adapter(&self) -> Result<Adapter> {
        Ok(gpuproxy::backends().select(self.device.as_deref())?)
    }
}

#[derive(Args)]
pub struct KernelChoice {
    /// A .spv or .wgsl file
    #[arg(value_name = "KERNEL", value_hint = ValueHint::FilePath)]
    pub path: PathBuf,
    /// The entry point, if there are several
    #[arg(short, long, value_name = "NAME")]
    pub entry: Option<String>,
    /// A specialization constant or an override, by name or id
    #[arg(short, long = "constant", value_name = "NAME=VALUE", value_parser = constant)]
    pub constants: Vec<Constant>,
}

fn constant(text: &str) -> Result<Constant> {
    let (key, value) = text.split_once('=').context("it needs a name or an id, `=` and a value")?;
    let key =
        key.trim().parse().map_or_else(|_| ConstantKey::Name(key.trim().into()), ConstantKey::Id);
    let value = match value.trim().to_lowercase().as_str() {
        truth @ ("true" | "false") => ConstantValue::Int((truth == "true").into()),
        number => number
            .parse()
            .map(ConstantValue::Int)
            .or_else(|_| number.parse().map(ConstantValue::Float))?,
    };
    Ok(Constant { key, value })
}

impl KernelChoice {
    pub fn source(&self) -> Result<Source> {
        let (path, (code, format)) = (self.path.display(), gpuproxy::read_code(&self.path)?);
        let source = match (
            format,
            self.path.extension().unwrap_or_default().to_ascii_lowercase().to_str(),
        ) {
            (Some(ModuleFormat::Wgsl), _) => Source::wgsl(&code),
            (Some(_), _) => bail!("{path} is OpenCL C, where SPIR-V or WGSL is needed"),
            (_, Some("comp" | "glsl" | "hlsl")) => {
                bail!(
                    "{path} is source; compile it first, with `glslc -fshader-stage=compute {path} -o kernel.spv`"
                )
            }
            _ => Source::spirv(&code),
        };
        source.context(path.to_string())
    }

    pub fn program(&self) -> Result<Program> {
        let source = self.source()?;
        let program = source.specialize(self.entry.as_deref(), &self.constants, None);
        program.with_context(|| match self.unset(&source).next() {
            Some(unset) => {
                format!("{}, which may need --constant {}=VALUE", self.path.display(), unset.name)
            }
            None => self.path.display().to_string(),
        })
    }

    /// The constants that have no default, and were not given.
    pub fn unset<'a>(&self, source: &'a Source) -> impl Iterator<Item = &'a ConstantInfo> {
        let names = |given: &Constant, known: &ConstantInfo| match &given.key {
            ConstantKey::Id(id) => known.id == Some(*id),
            ConstantKey::Name(name) => known.name == *name,
        };
        source.constants().iter().filter(move |it| {
            it.is_required && !self.constants.iter().any(|given| names(given, it))
        })
    }
}
