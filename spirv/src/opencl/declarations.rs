//! C types and constants, each declared when first needed.

use super::scalar::Scalar;
use super::{Translator, untranslatable};
use crate::Result;
use crate::constants::Value;
use crate::error::malformed;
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
    constants: FxHashMap<Id, String>,
    /// With the padding that C gives them, and their alignments.
    sizes: FxHashMap<Id, (u64, u64)>,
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
        self.declarations.sizes.insert(ty, self.padded_size(ty)?);
        self.declarations.types.insert(ty, name.clone());
        Ok(name)
    }

    /// Of a type that has been declared.
    pub(super) fn c_size(&self, ty: Id) -> u64 {
        self.declarations.sizes.get(&ty).map_or(0, |&(size, _)| size)
    }

    fn padded_size(&self, ty: Id) -> Result<(u64, u64)> {
        let of = |ty| self.declarations.sizes.get(&ty).copied().unwrap_or((1, 1));
        let repeated =
            |element, count: u32| (of(element).0.saturating_mul(count.into()), of(element).1);
        let padded = |size: u64, align| size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        Ok(match self.module.ty(ty)? {
            Type::Matrix { column, count } => repeated(column, count),
            Type::Array { element, length: Some(length) } => {
                repeated(element, self.constants.array_length(length)?)
            }
            Type::Struct { members } => {
                let append = |(size, most): (u64, u64), (member, align)| {
                    (padded(size, align).saturating_add(member), most.max(align))
                };
                let (size, align) = members.iter().map(|&member| of(member)).fold((0, 1), append);
                (padded(size, align), align)
            }
            Type::Pointer { .. } => (16, 8),
            _ => self.layouts.get(ty).map(|extent| (extent.align, extent.align.max(1)))?,
        })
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

    fn constant(&self, id: Id) -> Result<Option<&Value>> {
        let is_undefined = self.module.definition(id)?.op == Op::Undef;
        Ok(self.constants.find(id).or(is_undefined.then_some(&Value::Zero)))
    }

    /// An expression for `id` that binds tighter than any operator but a postfix one.
    pub(super) fn value(&mut self, id: Id) -> Result<String> {
        if self.pointers.contains_key(&id) {
            return self.pointer_value(id);
        }
        let Some(constant) = self.constant(id)?.cloned() else {
            return Ok(self.identifier('v', id));
        };
        let ty = self.module.type_of(id)?;
        if !self.module.is_aggregate(ty) {
            return self.initializer(ty, &constant);
        }
        if !self.declarations.constants.contains_key(&id) {
            let text = format!(
                "__constant {} @ = {};",
                self.c_type(ty)?,
                self.initializer(ty, &constant)?
            );
            let name = self.declare_once("constant", text)?;
            self.declarations.constants.insert(id, name);
        }
        Ok(self.declarations.constants[&id].clone())
    }

    /// Each lane of a vector, or a scalar alone.
    pub(super) fn lanes(&mut self, id: Id) -> Result<Vec<String>> {
        let ty = self.module.type_of(id)?;
        let (scalar, (_, count)) = (self.scalar(ty)?, self.module.lanes(ty)?);
        Ok(match (self.constant(id)?, count) {
            (Some(constant), _) => {
                (0..count).map(|lane| scalar.literal(constant.part(lane).bits())).collect()
            }
            (None, 1) => vec![self.identifier('v', id)],
            (None, _) => {
                (0..count).map(|lane| format!("{}.s{lane}", self.identifier('v', id))).collect()
            }
        })
    }

    /// The bits of each lane, as unsigned integers.
    pub(super) fn raw_lanes(&mut self, id: Id) -> Result<Vec<String>> {
        let scalar = self.scalar_of(id)?;
        Ok(self.lanes(id)?.iter().map(|lane| scalar.raw(lane)).collect())
    }

    fn initializer(&mut self, ty: Id, value: &Value) -> Result<String> {
        self.spend(8)?;
        let module = self.module;
        let mut parts = |types: &mut dyn Iterator<Item = Id>| {
            (0..)
                .zip(types)
                .map(|(index, ty)| self.initializer(ty, value.part(index)))
                .collect::<Result<Vec<_>>>()
        };
        Ok(match (module.ty(ty)?, value) {
            (Type::Vector { element, count }, _) => {
                let lanes = parts(&mut std::iter::repeat_n(element, count as usize))?;
                format!("({})", self.assembled(ty, &lanes)?)
            }
            (Type::Pointer { .. }, _) => "gp_no_reference()".into(),
            (Type::Bool | Type::Int { .. } | Type::Float { .. }, _) => {
                self.scalar(ty)?.literal(value.bits())
            }
            // C fills in the rest.
            (Type::Struct { members: [first, ..] }, Value::Zero) => {
                format!("{{{}}}", self.initializer(*first, value)?)
            }
            (Type::Struct { members: [] }, _) => "{0}".into(),
            (Type::Matrix { column: element, .. } | Type::Array { element, .. }, Value::Zero) => {
                format!("{{{{{}}}}}", self.initializer(element, value)?)
            }
            (Type::Struct { members }, _) => {
                format!("{{{}}}", parts(&mut members.iter().copied())?.join(", "))
            }
            (
                Type::Matrix { column: element, .. } | Type::Array { element, .. },
                Value::Composite(all),
            ) => {
                format!(
                    "{{{{{}}}}}",
                    parts(&mut std::iter::repeat_n(element, all.len()))?.join(", ")
                )
            }
            _ => return Err(malformed!("a constant does not fit its type %{ty}")),
        })
    }
}
