//! A module as the user gave it, before an entry point and constants are chosen.

use crate::module::{HEADER_WORDS, Module};
use crate::specialize::{self, Constant, ConstantInfo};
use crate::wgsl::Wgsl;
use crate::{Error, Program, Result};
use rspirv::spirv::{Capability, ExecutionModel, MAGIC_NUMBER, Op};

/// Far above real kernels: the largest of ggml's is under 1 MiB.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;

enum Language {
    Spirv(Box<Module>),
    Wgsl(Box<Wgsl>),
}

pub struct Source {
    language: Language,
    entry_points: Vec<String>,
    constants: Vec<ConstantInfo>,
}

impl Source {
    pub fn spirv(bytes: &[u8]) -> Result<Self> {
        let module = Module::from_bytes(within_limit(bytes)?)?;
        let other_stage = |model| match model {
            ExecutionModel::GLCompute => None,
            ExecutionModel::Kernel => Some("OpenCL-flavour Kernel".into()),
            other => Some(format!("{other:?}")),
        };
        let entry_points =
            module.entry_points.iter().map(|it| (it.name.clone(), other_stage(it.model))).collect();
        let constants = specialize::declared(&module)?.into_iter().map(|(_, info)| info).collect();
        Self::new(entry_points, constants, Language::Spirv(module.into()))
    }

    pub fn wgsl(bytes: &[u8]) -> Result<Self> {
        let wgsl = Wgsl::parse(within_limit(bytes)?)?;
        Self::new(wgsl.entry_points(), wgsl.overrides(), Language::Wgsl(wgsl.into()))
    }

    fn new(
        all: Vec<(String, Option<String>)>,
        constants: Vec<ConstantInfo>,
        language: Language,
    ) -> Result<Self> {
        let (mut entry_points, mut others) = (Vec::new(), Vec::new());
        for (name, other_stage) in all {
            match other_stage {
                None => entry_points.push(name),
                Some(stage) => others.push(format!("{name:?} is a {stage} entry point")),
            }
        }
        if entry_points.is_empty() {
            let found = if others.is_empty() { "nor any other".into() } else { others.join(", ") };
            return Err(Error::NotCompute(found));
        }
        Ok(Self { language, entry_points, constants })
    }

    /// The compute entry points.
    pub fn entry_points(&self) -> &[String] {
        &self.entry_points
    }

    pub fn constants(&self) -> &[ConstantInfo] {
        &self.constants
    }

    /// `entry` may be left out where there is only one. A `workgroup_size` sets the constants that a
    /// SPIR-V kernel sizes its groups by, and must agree with any other axis.
    pub fn specialize(
        &self,
        entry: Option<&str>,
        constants: &[Constant],
        workgroup_size: Option<[u32; 3]>,
    ) -> Result<Program> {
        let entry = choose_entry(&self.entry_points, entry)?;
        specialize::check_names(&self.constants, constants)?;
        let module = match &self.language {
            Language::Wgsl(wgsl) => wgsl.compile(entry, constants)?,
            Language::Spirv(module) => {
                let mut constants = constants.to_vec();
                if let Some(size) = workgroup_size {
                    let function = Program::entry_function(module, entry)?;
                    constants.extend(specialize::workgroup_constants(module, function, size)?);
                }
                specialize::apply(module, &constants)?
            }
        };
        let program = Program::new(module, entry)?;
        if let Some(last) = program.interface().bindings.last()
            && crate::Hidden::at(last.slot).is_some()
        {
            return Err(Error::TooLarge(format!(
                "{} is in the set that gpuproxy keeps for itself",
                last.slot
            )));
        }
        let actual = program.interface().workgroup_size;
        match workgroup_size {
            Some(asked) if asked != actual => Err(Error::BadValue(format!(
                "kernel {entry:?} fixes its workgroup size at {actual:?}, so it cannot be {asked:?}"
            ))),
            _ => Ok(program),
        }
    }
}

/// `entry` if it is among `all`; without one, the only one.
pub fn choose_entry<'a>(all: &'a [String], entry: Option<&str>) -> Result<&'a str> {
    match (entry, all) {
        (None, [only]) => Ok(only),
        (None, _) => {
            Err(Error::BadValue(format!("name one of the module's entry points: {all:?}")))
        }
        (Some(name), _) => {
            all.iter().map(String::as_str).find(|&known| known == name).ok_or_else(|| {
                Error::NotFound(format!(
                    "no compute entry point is named {name:?}; the module has {all:?}"
                ))
            })
        }
    }
}

/// Whether these bytes are SPIR-V for OpenCL drivers, by the capabilities that it starts with.
pub fn is_kernel_flavour(bytes: &[u8]) -> bool {
    let word = |index: usize| bytes.as_chunks().0.get(index).map(|&word| u32::from_le_bytes(word));
    let mut declared = (HEADER_WORDS..)
        .step_by(2)
        .take_while(|&at| word(at) == Some(2 << 16 | Op::Capability as u32));
    word(0) == Some(MAGIC_NUMBER)
        && declared.any(|at| word(at + 1) == Some(Capability::Kernel as u32))
}

fn within_limit(bytes: &[u8]) -> Result<&[u8]> {
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(Error::TooLarge(format!(
            "the module is over the limit of {MAX_SOURCE_BYTES} bytes"
        )));
    }
    Ok(bytes)
}
