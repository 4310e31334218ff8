//! Variables, loads and stores.

use super::pointer::{Index, Object, Place, Pointer};
use super::{Translator, untranslatable};
use crate::Result;
use crate::constants::Value;
use crate::error::malformed;
use crate::instruction::{Id, Instruction};
use crate::types::Type;
use rspirv::spirv::{Decoration, MemoryAccess, Op};

/// The widest access that a GPU makes at once.
const MAX_ACCESS: u32 = 16;

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Load,
    Store,
}

impl Translator<'_> {
    /// False if the instruction is of another kind.
    pub(super) fn memory(&mut self, instruction: &Instruction) -> Result<bool> {
        let [first, second, third] = [0, 1, 2].map(|index| instruction.operand(index));
        match instruction.op {
            Op::Variable => self.local_variable(instruction)?,
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain => {
                self.access_chain(instruction)?
            }
            Op::CopyObject if self.pointers.contains_key(&first) => {
                drop(self.pointers.insert(instruction.result, self.pointer(first)?))
            }
            Op::Load => {
                let name = self.declare(instruction.result, instruction.result_type)?;
                self.transfer(Direction::Load, first, &name, second)?;
                self.note_if_pointer(instruction.result, &name)?;
            }
            Op::Store => self.store(first, second, third)?,
            Op::CopyMemory => {
                let (_, ty) = self.module.target_of(second)?;
                let c_type = self.c_type(ty)?;
                self.line(format!("{{ {c_type} copied;"))?;
                self.transfer(Direction::Load, second, "copied", third)?;
                self.transfer(Direction::Store, first, "copied", third)?;
                self.line("}".into())?;
            }
            Op::ArrayLength => {
                let (mut pointer, (_, block)) =
                    (self.pointer(first)?, self.module.target_of(first)?);
                let array = self.step(&mut pointer, block, &Index::Constant(second))?;
                let stride = self
                    .module
                    .decoration(array, Decoration::ArrayStride)
                    .filter(|&stride| stride > 0);
                let (Pointer::Place(place), Some(stride)) = (pointer, stride) else {
                    return Err(malformed!(
                        "%{} asks the length of something that is no array in a buffer",
                        instruction.result
                    ));
                };
                self.define(
                    instruction,
                    &format!("GP_REST({}, {}) / {stride}u", place.size, place.offset()),
                )?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// If `variable` only ever holds one constant, makes it stand for that.
    pub(super) fn alias_table(&mut self, variable: Id) -> Result<bool> {
        let Some(&table) = self.survey.tables.get(&variable) else { return Ok(false) };
        let object = Object { lvalue: self.value(table)?, address: None, space: "__constant " };
        self.pointers.insert(variable, Pointer::Object(object));
        Ok(true)
    }

    fn local_variable(&mut self, variable: &Instruction) -> Result<()> {
        if self.alias_table(variable.result)? {
            return Ok(());
        }
        let (_, ty) = self.module.target_of(variable.result)?;
        let lvalue = self.declare(variable.result, ty)?;
        self.pointers.insert(
            variable.result,
            Pointer::Object(Object { lvalue: lvalue.clone(), address: None, space: "" }),
        );
        match (variable.operand(1), self.module.ty(ty)?) {
            (0, Type::Pointer { .. }) => self.line(format!("{lvalue} = gp_no_reference();")),
            // Mentioned all the same, so that it lasts from here.
            (0, _) if self.module.is_aggregate(ty) => {
                self.line(format!("// {lvalue} starts undefined"))
            }
            // A compiler may assume anything of an undefined index, and so drop its bounds check.
            (0, _) => self.line(format!("{lvalue} = 0;")),
            (initializer, _) => self.store(variable.result, initializer, 0),
        }
    }

    pub(super) fn store(&mut self, pointer: Id, value: Id, flags: u32) -> Result<()> {
        if self.survey.tables.contains_key(&pointer) {
            return Ok(());
        }
        let is_zeros = matches!(self.constants.find(value), Some(Value::Zero))
            && self.module.is_aggregate(self.module.type_of(value)?);
        match self.pointer(pointer)? {
            Pointer::Object(Object { lvalue, space, .. }) if is_zeros => {
                self.line(format!("GP_CLEAR({space}, {lvalue}, 0, 1);"))
            }
            _ => self
                .value(value)
                .and_then(|value| self.transfer(Direction::Store, pointer, &value, flags)),
        }
    }

    pub(super) fn store_text(&mut self, pointer: Id, value: &str) -> Result<()> {
        self.transfer(Direction::Store, pointer, value, 0)
    }

    /// Between what `pointer` points to and the C expression `value`.
    fn transfer(
        &mut self,
        direction: Direction,
        pointer: Id,
        value: &str,
        flags: u32,
    ) -> Result<()> {
        let shared = MemoryAccess::VOLATILE
            | MemoryAccess::MAKE_POINTER_AVAILABLE
            | MemoryAccess::MAKE_POINTER_VISIBLE;
        match (self.pointer(pointer)?, direction) {
            (Pointer::Object(object), Direction::Load) => {
                self.line(format!("{value} = {};", object.lvalue))
            }
            (Pointer::Object(object), Direction::Store) => {
                self.line(format!("{} = {value};", object.lvalue))
            }
            (Pointer::Place(mut place), _) => {
                place.volatile |= flags & shared.bits() != 0;
                self.transfer_in_place(direction, place, self.module.target_of(pointer)?.1, value)
            }
            (Pointer::Bindings { .. }, _) => {
                Err(untranslatable("loading a whole array of bindings"))
            }
        }
    }

    fn transfer_in_place(
        &mut self,
        direction: Direction,
        place: Place,
        ty: Id,
        value: &str,
    ) -> Result<()> {
        let part = |this: &mut Self, index: Index, value: String| {
            let mut pointer = Pointer::Place(place.clone());
            let part = this.step(&mut pointer, ty, &index)?;
            let Pointer::Place(place) = pointer else { return Ok(()) };
            this.transfer_in_place(direction, place, part, &value)
        };
        let size = self.layouts.get(ty)?.size.min(u32::MAX.into()) as u32;
        match self.module.ty(ty)? {
            Type::Struct { members } => {
                self.spend(8)?;
                (0..members.len() as u32).try_for_each(|member| {
                    part(self, Index::Constant(member), format!("{value}.m{member}"))
                })
            }
            Type::Matrix { count, .. } => (0..count).try_for_each(|column| {
                part(self, Index::Constant(column), format!("{value}.e[{column}]"))
            }),
            Type::Array { length: Some(length), .. } => {
                let (index, length) =
                    (format!("i{}", self.body.depth), self.constants.array_length(length)?);
                self.line(format!("for (uint {index} = 0; {index} < {length}u; {index}++) {{"))?;
                self.body.depth += 1;
                part(self, Index::Variable(index.clone()), format!("{value}.e[{index}]"))?;
                self.body.depth -= 1;
                self.line("}".into())
            }
            Type::Vector { count, .. }
                if count == 3
                    || size > MAX_ACCESS
                    || !place.is_aligned(size)
                    || place.lane_stride.is_some() =>
            {
                (0..count).try_for_each(|lane| {
                    part(self, Index::Constant(lane), format!("{value}.s{lane}"))
                })
            }
            Type::Vector { .. } | Type::Int { .. } | Type::Float { .. } => {
                let location = self.location(&place, ty)?;
                self.line(match direction {
                    Direction::Load => format!("{value} = GP_LOAD({location});"),
                    Direction::Store => format!("GP_STORE({location}, {value});"),
                })
            }
            _ => Err(malformed!("type %{ty} cannot be loaded from a buffer")),
        }
    }

    /// The arguments that the prelude's macros take for a scalar or a vector at `place`.
    pub(super) fn location(&mut self, place: &Place, ty: Id) -> Result<String> {
        if place.step != 0 && !place.is_aligned(self.module.bits(ty)?.div_ceil(8)) {
            return Err(malformed!("a value of type %{ty} is misaligned in its buffer"));
        }
        let volatile = if place.volatile { "volatile " } else { "" };
        Ok(format!(
            "{volatile}{}, {}, {}, {}, {}",
            place.space,
            self.c_type(ty)?,
            place.base,
            place.size,
            place.offset()
        ))
    }
}
