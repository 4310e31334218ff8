//! The numbers that a block holds, for those who fill it from text or from files.

use crate::access::global_accesses;
use crate::instruction::Id;
use crate::reflect::slot_of;
use crate::types::Type;
use crate::{Program, Result, ScalarType, Slot};
use rspirv::spirv::{Decoration, StorageClass};

/// Of one block's scalars, and of the types that are looked at to find them.
const MAX_STEPS: usize = 1 << 16;

/// Each scalar's offset and type, in the order of declaration. A matrix is given column by column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contents {
    pub fixed: Vec<(u64, ScalarType)>,
    /// Of its runtime array's first element.
    pub repeated: Vec<(u64, ScalarType)>,
    pub stride: u64,
}

struct Walk<'a> {
    program: &'a Program,
    found: Contents,
    steps: usize,
}

impl Walk<'_> {
    /// `matrix` is the stride that the member gives a matrix, and whether that is between rows.
    fn visit(&mut self, ty: Id, offset: u64, matrix: Option<(u32, bool)>) -> Result<()> {
        let Program { module, constants, layouts, .. } = self.program;
        self.steps += 1;
        let scalar = match module.ty(ty)? {
            _ if self.steps > MAX_STEPS => return Ok(()),
            Type::Vector { element, count } => {
                return self.visit_each(element, offset, count, layouts.get(element)?.size, None);
            }
            Type::Matrix { column, count } => {
                let (Type::Vector { element, count: rows }, Some((stride, is_row_major))) =
                    (module.ty(column)?, matrix)
                else {
                    return Ok(());
                };
                let (size, stride) = (layouts.get(element)?.size, stride.into());
                let (across, down) = if is_row_major { (size, stride) } else { (stride, size) };
                return (0..u64::from(count)).try_for_each(|at| {
                    self.visit_each(element, offset + at * across, rows, down, None)
                });
            }
            Type::Array { element, length } => {
                let stride = module.decoration(ty, Decoration::ArrayStride).unwrap_or(0).into();
                let count = length.map_or(Ok(1), |length| constants.array_length(length))?;
                if length.is_none() {
                    self.found.stride = stride;
                }
                return self.visit_each(element, offset, count, stride, matrix);
            }
            Type::Struct { members } => {
                return (0..).zip(members).take(MAX_STEPS - self.steps).try_for_each(
                    |(index, &member)| {
                        let skip =
                            module.member_decoration(ty, index, Decoration::Offset).unwrap_or(0);
                        self.visit(
                            member,
                            offset + u64::from(skip),
                            module.matrix_layout(ty, index),
                        )
                    },
                );
            }
            other => other.number(),
        };
        // A runtime array comes last.
        if self.found.stride == 0 { &mut self.found.fixed } else { &mut self.found.repeated }
            .extend(scalar.map(|scalar| (offset, scalar)));
        Ok(())
    }

    fn visit_each(
        &mut self,
        element: Id,
        offset: u64,
        count: u32,
        stride: u64,
        matrix: Option<(u32, bool)>,
    ) -> Result<()> {
        (0..u64::from(count))
            .take(MAX_STEPS.saturating_sub(self.steps))
            .try_for_each(|index| self.visit(element, offset + index * stride, matrix))
    }
}

impl Program {
    /// Of the push constants or a buffer binding. `None` if it is neither, or several variables see it in their own
    /// ways. Of a block with tens of thousands of scalars, the first are given.
    pub fn contents(&self, slot: Slot) -> Result<Option<Contents>> {
        let module = &self.module;
        let is_at_slot = |&variable: &Id| match module.target_of(variable) {
            Ok((StorageClass::PushConstant, _)) => slot == Slot::PUSH,
            Ok((StorageClass::Uniform | StorageClass::StorageBuffer, _)) => {
                slot_of(module, variable).is_ok_and(|own| own == slot)
            }
            _ => false,
        };
        let variables: Vec<_> =
            global_accesses(module, self.function)?.into_keys().filter(is_at_slot).collect();
        let [variable] = variables[..] else { return Ok(None) };
        let mut walk = Walk { program: self, found: Contents::default(), steps: 0 };
        walk.visit(module.element_of(variable)?, 0, None).map(|()| Some(walk.found))
    }
}
