//! Values as C expressions. A composite constant is declared when first needed.

use super::Translator;
use crate::Result;
use crate::constants::Value;
use crate::error::malformed;
use crate::instruction::Id;
use crate::types::Type;
use rspirv::spirv::Op;

impl Translator<'_> {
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
