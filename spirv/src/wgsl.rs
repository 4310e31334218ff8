//! WGSL, compiled to SPIR-V by naga once its overrides are known.

use crate::module::Module;
use crate::specialize::{Constant, ConstantInfo, ConstantValue, ScalarType};
use crate::{Error, Result};
use naga::back::{PipelineConstants, pipeline_constants, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{ScalarKind, ShaderStage};

pub(crate) struct Wgsl {
    module: naga::Module,
    info: ModuleInfo,
}

impl Wgsl {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = str::from_utf8(bytes)
            .map_err(|error| Error::Wgsl(format!("not UTF-8 text: {error}")))?;
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
        let module = naga::front::wgsl::parse_str(text)
            .map_err(|error| Error::Wgsl(error.emit_to_string(text)))?;
        let info = Validator::new(ValidationFlags::all(), Capabilities::all())
            .validate(&module)
            .map_err(|error| Error::Wgsl(error.emit_to_string(text)))?;
        Ok(Self { module, info })
    }

    /// Each entry point's name, with its stage where that is not compute.
    pub fn entry_points(&self) -> Vec<(String, Option<String>)> {
        let other_stage = |stage| (stage != ShaderStage::Compute).then(|| format!("{stage:?}"));
        self.module.entry_points.iter().map(|it| (it.name.clone(), other_stage(it.stage))).collect()
    }

    pub fn overrides(&self) -> Vec<ConstantInfo> {
        let describe = |(_, declared): (_, &naga::Override)| ConstantInfo {
            id: declared.id.map(u32::from),
            name: declared.name.clone().unwrap_or_default(),
            is_required: declared.init.is_none(),
            ty: match self.module.types[declared.ty]
                .inner
                .scalar()
                .map(|it| (it.kind, u32::from(it.width) * 8))
            {
                Some((ScalarKind::Sint, bits)) => ScalarType::Signed(bits),
                Some((ScalarKind::Uint, bits)) => ScalarType::Unsigned(bits),
                Some((ScalarKind::Float, bits)) => ScalarType::Float(bits),
                _ => ScalarType::Bool,
            },
        };
        self.module.overrides.iter().map(describe).collect()
    }

    pub fn compile(&self, entry: &str, constants: &[Constant]) -> Result<Module> {
        let overrides = self.overrides();
        let mut values = PipelineConstants::default();
        for info in &overrides {
            let Some(value) = info.given(&overrides, constants) else { continue };
            info.encode(value)?;
            let key = info.id.map_or_else(|| info.name.clone(), |id| id.to_string());
            values.insert(
                key,
                match value {
                    ConstantValue::Int(whole) => whole as f64,
                    ConstantValue::Float(real) => real,
                },
            );
        }
        let stage = ShaderStage::Compute;
        let (module, info) = pipeline_constants::process_overrides(
            &self.module,
            &self.info,
            Some((stage, entry)),
            &values,
        )
        .map_err(|error| Error::BadValue(error.to_string()))?;
        // Buffers are bounded by the backend; naga bounds the arrays that no backend does.
        let bounds_check_policies = naga::proc::BoundsCheckPolicies {
            index: naga::proc::BoundsCheckPolicy::Restrict,
            ..Default::default()
        };
        let options = spv::Options {
            lang_version: (1, 3),
            flags: spv::WriterFlags::DEBUG,
            force_loop_bounding: false,
            use_storage_input_output_16: false,
            bounds_check_policies,
            ..Default::default()
        };
        let pipeline = spv::PipelineOptions { shader_stage: stage, entry_point: entry.into() };
        let words = spv::write_vec(&module, &info, &options, Some(&pipeline));
        Module::from_words(words.map_err(|error| Error::Wgsl(error.to_string()))?)
    }
}
