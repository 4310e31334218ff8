//! C types, each declared when first needed.

use super::scalar::Scalar;
use super::{Translator, untranslatable};
use crate::Result;
use crate::instruction::Id;
use crate::types::Type;
use rspirv::spirv::{Op, StorageClass};
use rustc_hash::FxHashMap;
use std::fmt::Write;

#[derive(Default)]
pub(super) struct Declarations {
    pub text: String,
    types: FxHashMap<Id, String>,
    /// By their text, so that types that differ only in layout are one C type, and helpers are written once.
    names: FxHashMap<String, String>,
    pub constants: FxHashMap<Id, String>,
}

impl Translator<'_> {
    pub(super) fn scalar(&self, ty: Id) -> Result<Scalar> {
        let is_float = matches!(self.module.lanes(ty)?.0, Type::Float { .. });
        Ok(Scalar { is_float, bits: self.module.bits(ty)? })
    }

    pub(super) fn scalar_of(&self, value: Id) -> Result<Scalar> {
        self.scalar(self.module.type_of(value)?)
    }

    pub(super) fn number(&self, constant: Id) -> Result<u32> {
        Ok(self.constants.get(constant)?.bits() as u32)
    }

    /// Declares `text` once, with a new name of this `kind` in place of each `@`, and returns the name.
    pub(super) fn declare_once(&mut self, kind: &str, text: String) -> Result<String> {
        if let Some(name) = self.declarations.names.get(&text) {
            return Ok(name.clone());
        }
        self.spend(text.len())?;
        let name = format!("{kind}{}", self.declarations.names.len());
        _ = writeln!(self.declarations.text, "{}", text.replace('@', &name));
        self.declarations.names.insert(text, name.clone());
        Ok(name)
    }

    pub(super) fn c_type(&mut self, ty: Id) -> Result<String> {
        if let Some(name) = self.declarations.types.get(&ty) {
            return Ok(name.clone());
        }
        // It has a layout only if it does not contain itself.
        self.layouts.get(ty)?;
        let name = match self.module.ty(ty)? {
            Type::Void => "void".into(),
            Type::Bool | Type::Int { .. } | Type::Float { .. } => self.scalar(ty)?.name().into(),
            Type::Vector { count, .. } => format!("{}{count}", self.scalar(ty)?.name()),
            Type::Opaque(Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage) => "uint2".into(),
            Type::Matrix { column, count } => self.array_type(column, count)?,
            Type::Array { element, length: Some(length) } => {
                self.array_type(element, self.constants.array_length(length)?)?
            }
            Type::Struct { members } => {
                let mut fields =
                    String::from(if members.is_empty() { " uint unused;" } else { "" });
                for (index, &member) in members.iter().enumerate() {
                    _ = write!(fields, " {} m{index};", self.c_type(member)?);
                }
                self.declare_once("struct", format!("typedef struct {{{fields} }} @;"))?
            }
            Type::Pointer {
                class: StorageClass::StorageBuffer | StorageClass::Uniform, ..
            } => "gp_reference".into(),
            Type::Pointer { pointee, .. }
                if matches!(self.module.ty(pointee)?, Type::Pointer { .. }) =>
            {
                "gp_reference *".into()
            }
            Type::Pointer { class, pointee } if self.module.is_declared_before(pointee, ty) => {
                format!("{}{} *", super::pointer::space_of(class), self.c_type(pointee)?)
            }
            _ => {
                return Err(untranslatable(format_args!(
                    "a value of type Op{:?}",
                    self.module.definition(ty)?.op
                )));
            }
        };
        self.declarations.types.insert(ty, name.clone());
        Ok(name)
    }

    /// Of a type that has been declared.
    pub(super) fn c_size(&self, ty: Id) -> u64 {
        match self.module.ty(ty) {
            Ok(Type::Pointer { .. }) => 16,
            _ => self.layouts.get(ty).map_or(0, |extent| extent.in_c()),
        }
    }

    /// In a struct, so that it can be assigned and passed.
    fn array_type(&mut self, element: Id, count: u32) -> Result<String> {
        let element = self.c_type(element)?;
        self.declare_once("array", format!("typedef struct {{ {element} e[{count}]; }} @;"))
    }

    pub(super) fn assembled(&mut self, ty: Id, lanes: &[String]) -> Result<String> {
        match lanes {
            [only] => Ok(only.clone()),
            _ => Ok(format!("({})({})", self.c_type(ty)?, lanes.join(", "))),
        }
    }
}
