//! Specialization constants: listing them, and writing the caller's values into a module.

use crate::constants::{float_from_bits, float_to_bits, sign_extend, truncate};
use crate::instruction::{Id, encode};
use crate::module::Module;
use crate::reflect::{Dimension, workgroup_dimensions};
use crate::{Error, Result};
use rspirv::spirv::{Decoration, Op};
use rustc_hash::FxHashMap;
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum ConstantKey {
    Id(u32),
    Name(String),
}

/// Converted to the type that the kernel declares, or refused if it does not fit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConstantValue {
    /// Also a boolean, as 0 or 1, and a 64-bit unsigned value, as its bits.
    Int(i64),
    Float(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    pub key: ConstantKey,
    pub value: ConstantValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarType {
    Bool,
    Signed(u32),
    Unsigned(u32),
    Float(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConstantInfo {
    /// A WGSL override may have none.
    pub id: Option<u32>,
    /// Empty where the module carries no names.
    pub name: String,
    pub ty: ScalarType,
    /// A WGSL override may have no default.
    pub is_required: bool,
}

impl fmt::Display for ScalarType {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool => write!(out, "bool"),
            Self::Signed(bits) => write!(out, "i{bits}"),
            Self::Unsigned(bits) => write!(out, "u{bits}"),
            Self::Float(bits) => write!(out, "f{bits}"),
        }
    }
}

impl ConstantInfo {
    /// `value` in this constant's type.
    pub(crate) fn encode(&self, value: ConstantValue) -> Result<u64> {
        let (whole, real) = match value {
            ConstantValue::Int(whole) => (Some(whole), whole as f64),
            ConstantValue::Float(real) => {
                (Some(real as i64).filter(|&whole| whole as f64 == real), real)
            }
        };
        let bits = whole.map(|whole| whole as u64);
        match self.ty {
            ScalarType::Float(width) => Some(float_to_bits(real, width))
                .filter(|&bits| float_from_bits(bits, width).is_finite() || !real.is_finite()),
            ScalarType::Bool => bits.filter(|&bits| bits <= 1),
            ScalarType::Unsigned(width) => bits.filter(|&bits| truncate(bits, width) == bits),
            ScalarType::Signed(width) => {
                bits.filter(|&bits| sign_extend(bits, width) as u64 == bits)
            }
        }
        .ok_or_else(|| {
            let called = self
                .id
                .filter(|_| self.name.is_empty())
                .map_or(self.name.clone(), |id| id.to_string());
            Error::BadValue(format!(
                "constant {called} is of type {} and cannot hold {real}",
                self.ty
            ))
        })
    }

    /// The caller's last value for this constant. Constants that share an id share their names.
    pub(crate) fn given(&self, all: &[Self], constants: &[Constant]) -> Option<ConstantValue> {
        let same = |other: &Self| other == self || other.id.is_some() && other.id == self.id;
        let constant = constants.iter().rfind(|constant| match &constant.key {
            ConstantKey::Id(id) => self.id == Some(*id),
            ConstantKey::Name(name) => all.iter().any(|other| other.name == *name && same(other)),
        });
        constant.map(|constant| constant.value)
    }
}

/// An unknown name is a typo. An unknown id is not: optimisers drop constants that nothing uses.
pub(crate) fn check_names(all: &[ConstantInfo], constants: &[Constant]) -> Result<()> {
    let known: Vec<&str> =
        all.iter().map(|it| it.name.as_str()).filter(|name| !name.is_empty()).collect();
    for constant in constants {
        if let ConstantKey::Name(name) = &constant.key
            && !known.contains(&name.as_str())
        {
            return Err(Error::NotFound(format!(
                "no specialization constant is named {name:?}; the module names {known:?}"
            )));
        }
    }
    Ok(())
}

pub(crate) fn declared(module: &Module) -> Result<Vec<(Id, ConstantInfo)>> {
    let mut found = Vec::new();
    for global in module.globals() {
        if !matches!(global.op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse) {
            continue;
        }
        let Some(id) = module.decoration(global.result, Decoration::SpecId) else { continue };
        let ty = module.ty(global.result_type)?.number().unwrap_or(ScalarType::Bool);
        let name = module.name(global.result).unwrap_or_default().into();
        found.push((global.result, ConstantInfo { id: Some(id), name, ty, is_required: false }));
    }
    Ok(found)
}

/// The constants that would give `function` this workgroup size, on the axes that constants set.
pub(crate) fn workgroup_constants(
    module: &Module,
    function: Id,
    size: [u32; 3],
) -> Result<Vec<Constant>> {
    let axes = workgroup_dimensions(module, function)?.into_iter().zip(size);
    let settable = axes.filter_map(|(dimension, size)| {
        let Dimension::Constant(constant) = dimension else { return None };
        let key = ConstantKey::Id(module.decoration(constant, Decoration::SpecId)?);
        Some(Constant { key, value: ConstantValue::Int(size.into()) })
    });
    Ok(settable.collect())
}

/// The module with `constants` as its defaults, so that no backend has to specialize.
pub(crate) fn apply(module: &Module, constants: &[Constant]) -> Result<Module> {
    let (results, all): (Vec<Id>, Vec<ConstantInfo>) = declared(module)?.into_iter().unzip();
    let mut values = FxHashMap::default();
    for (result, info) in results.into_iter().zip(&all) {
        if let Some(value) = info.given(&all, constants) {
            values.insert(result, (info.ty, info.encode(value)?));
        }
    }
    if values.is_empty() {
        return Ok(module.clone());
    }
    Module::from_words(module.rewritten(|instruction, words| {
        let (ty, id) = (instruction.result_type, instruction.result);
        match values.get(&id) {
            None => words.extend_from_slice(instruction.words),
            Some((ScalarType::Bool, 0)) => encode(words, Op::SpecConstantFalse, &[ty, id]),
            Some((ScalarType::Bool, _)) => encode(words, Op::SpecConstantTrue, &[ty, id]),
            Some(&(_, bits)) => {
                let length = if module.bits(ty)? == 64 { 4 } else { 3 };
                encode(
                    words,
                    Op::SpecConstant,
                    &[ty, id, bits as u32, (bits >> 32) as u32][..length],
                );
            }
        }
        Ok(())
    })?)
}
