//! What a pointer stands for, and how an access chain moves it.

use super::{Translator, untranslatable};
use crate::Result;
use crate::error::malformed;
use crate::instruction::{Id, Instruction};
use crate::types::Type;
use rspirv::spirv::{Decoration, Op, StorageClass};

/// What the backend promises of a binding's address.
pub const BINDING_ALIGNMENT: u32 = 16;

/// A C object: a variable or a constant, or a part of one.
#[derive(Clone)]
pub(super) struct Object {
    pub lvalue: String,
    /// Where `&` does not give it: OpenCL C refuses that of a vector's lane.
    pub address: Option<String>,
    pub space: &'static str,
}

#[derive(Clone, Copy, Default)]
pub(super) struct MatrixLayout {
    stride: u32,
    row_major: bool,
}

/// A place in a buffer or in the push constants.
#[derive(Clone, Default)]
pub(super) struct Place {
    pub base: String,
    pub size: String,
    pub space: &'static str,
    /// The offset's two parts. They wrap, so a wild index may land inside the buffer, but never outside.
    pub variable: Option<String>,
    pub constant: u32,
    /// What the variable part is a multiple of; zero if only known to suit the scalars there.
    pub step: u32,
    pub matrix: MatrixLayout,
    /// For a column of a row-major matrix.
    pub lane_stride: Option<u32>,
    pub volatile: bool,
}

#[derive(Clone)]
pub(super) enum Pointer {
    Object(Object),
    Place(Place),
    /// An array of bindings, which are these of the kernel's buffers.
    Bindings {
        buffers: std::ops::Range<usize>,
        volatile: bool,
    },
}

pub(super) enum Index {
    Constant(u32),
    Variable(String),
}

pub(super) fn space_of(class: StorageClass) -> &'static str {
    if class == StorageClass::Workgroup { "__local " } else { "" }
}

impl Place {
    pub fn in_buffer(base: String, size: String, volatile: bool) -> Self {
        Self {
            base,
            size,
            space: "__global ",
            step: BINDING_ALIGNMENT,
            volatile,
            ..Self::default()
        }
    }

    pub fn offset(&self) -> String {
        match (&self.variable, self.constant) {
            (None, constant) => format!("{constant}u"),
            (Some(variable), 0) => variable.clone(),
            (Some(variable), constant) => format!("{variable} + {constant}u"),
        }
    }

    pub fn is_aligned(&self, alignment: u32) -> bool {
        self.step != 0 && (self.step | self.constant).is_multiple_of(alignment)
    }

    fn advance(&mut self, index: &Index, stride: u32) {
        match index {
            Index::Constant(index) => {
                self.constant = self.constant.wrapping_add(index.wrapping_mul(stride))
            }
            Index::Variable(index) => {
                let before = self.variable.take().map(|before| before + " + ").unwrap_or_default();
                self.variable = Some(format!("{before}{index} * {stride}u"));
                self.step = self.step.min(1 << stride.trailing_zeros().min(31));
            }
        }
    }
}

impl Translator<'_> {
    pub(super) fn pointer(&self, id: Id) -> Result<Pointer> {
        self.pointers
            .get(&id)
            .cloned()
            .ok_or_else(|| malformed!("pointer %{id} is used before it is defined"))
    }

    /// If `id` is a pointer, notes that its value is in the C variable `name`.
    pub(super) fn note_if_pointer(&mut self, id: Id, name: &str) -> Result<()> {
        let Ok((class, _)) = self.module.target_of(id) else { return Ok(()) };
        let pointer = match class {
            StorageClass::StorageBuffer | StorageClass::Uniform => Pointer::Place(Place {
                variable: Some(format!("{name}.offset")),
                step: 0,
                ..Place::in_buffer(format!("{name}.base"), format!("{name}.size"), false)
            }),
            StorageClass::Function
            | StorageClass::Private
            | StorageClass::Workgroup
            | StorageClass::UniformConstant
            | StorageClass::Input => Pointer::Object(Object {
                lvalue: format!("(*{name})"),
                address: Some(name.into()),
                space: space_of(class),
            }),
            _ => return Err(untranslatable(format_args!("passing a {class:?} pointer"))),
        };
        self.pointers.insert(id, pointer);
        Ok(())
    }

    /// As [`Self::define`], for a result that may be a pointer.
    pub(super) fn define_any(&mut self, instruction: &Instruction, value: &str) -> Result<()> {
        self.define(instruction, value)?;
        self.note_if_pointer(instruction.result, &self.identifier('v', instruction.result))
    }

    /// A pointer as a C value, to pass or to choose between.
    pub(super) fn pointer_value(&self, id: Id) -> Result<String> {
        match self.pointer(id)? {
            Pointer::Object(object) => {
                Ok(object.address.unwrap_or_else(|| format!("&{}", object.lvalue)))
            }
            Pointer::Place(place) => {
                Ok(format!("gp_refer({}, {}, {})", place.base, place.size, place.offset()))
            }
            Pointer::Bindings { .. } => Err(untranslatable("passing an array of bindings")),
        }
    }

    pub(super) fn index(&mut self, id: Id) -> Result<Index> {
        Ok(match self.constants.find(id) {
            Some(constant) => Index::Constant(constant.bits() as u32),
            None if self.scalar_of(id)?.bits == 32 => Index::Variable(self.value(id)?),
            None => Index::Variable(format!("(uint){}", self.value(id)?)),
        })
    }

    pub(super) fn access_chain(&mut self, chain: &Instruction) -> Result<()> {
        let (base, mut indices) = (chain.operand(0), chain.operands_from(1));
        let (mut pointer, (_, mut ty)) = (self.pointer(base)?, self.module.target_of(base)?);
        if chain.op == Op::PtrAccessChain {
            let stride =
                self.module.decoration(self.module.type_of(base)?, Decoration::ArrayStride);
            let (Pointer::Place(place), Some(stride)) = (&mut pointer, stride) else {
                return Err(untranslatable("OpPtrAccessChain outside a buffer"));
            };
            place.advance(&self.index(chain.operand(1))?, stride);
            indices = chain.operands_from(2);
        }
        for &index in indices {
            let index = self.index(index)?;
            ty = self.step(&mut pointer, ty, &index)?;
        }
        if self.module.target_of(chain.result)?.1 != ty {
            return Err(malformed!("access chain %{} does not lead to its own type", chain.result));
        }
        if let Pointer::Place(Place { variable: Some(offset), .. }) = &mut pointer
            && offset.contains(' ')
        {
            *offset = self.temporary("uint", offset)?;
        }
        self.pointers.insert(chain.result, pointer);
        Ok(())
    }

    /// The type of a composite's part, and how many parts there are, if that is fixed.
    pub(super) fn part_of(&self, ty: Id, index: &Index) -> Result<(Id, Option<u32>)> {
        match (self.module.ty(ty)?, index) {
            (Type::Vector { element, count } | Type::Matrix { column: element, count }, _) => {
                Ok((element, Some(count)))
            }
            (Type::Array { element, length }, _) => {
                Ok((element, length.map(|length| self.constants.array_length(length)).transpose()?))
            }
            (Type::Struct { members }, &Index::Constant(index))
                if (index as usize) < members.len() =>
            {
                Ok((members[index as usize], Some(members.len() as u32)))
            }
            _ => Err(malformed!("type %{ty} has no such part")),
        }
    }

    /// Moves `pointer` to a part of its `ty`, and returns the part's type.
    pub(super) fn step(&mut self, pointer: &mut Pointer, ty: Id, index: &Index) -> Result<Id> {
        let (part, count) = self.part_of(ty, index)?;
        match pointer {
            Pointer::Object(object) => {
                self.step_in_object(object, ty, index, count.unwrap_or(1) - 1)?
            }
            Pointer::Place(place) => self.step_in_place(place, ty, part, index)?,
            Pointer::Bindings { buffers, volatile } => {
                let last = buffers.end - 1;
                let mut choose = |field: &str, ty: &str| match index {
                    Index::Constant(index) => {
                        Ok(format!("c->{field}{}", last.min(buffers.start + *index as usize)))
                    }
                    // No array, which would keep the whole context out of registers.
                    Index::Variable(index) => {
                        let choices = (buffers.start..last).enumerate().map(|(at, buffer)| {
                            format!("{index} == {at}u ? c->{field}{buffer} : ")
                        });
                        self.temporary(
                            ty,
                            &format!("{}c->{field}{last}", choices.collect::<String>()),
                        )
                    }
                };
                *pointer = Pointer::Place(Place::in_buffer(
                    choose("buffer", "__global uchar *")?,
                    choose("size", "uint")?,
                    *volatile,
                ));
            }
        }
        Ok(part)
    }

    /// An index past `last` stays at `last`: on a CPU, nothing else keeps it from the process's memory.
    pub(super) fn step_in_object(
        &self,
        object: &mut Object,
        ty: Id,
        index: &Index,
        last: u32,
    ) -> Result<()> {
        let at = match index {
            Index::Constant(index) => index.min(&last).to_string(),
            Index::Variable(index) if (last + 1).is_power_of_two() => format!("{index} & {last}u"),
            Index::Variable(index) => format!("GP_MIN({index}, {last}u)"),
        };
        let whole = &object.lvalue;
        (object.lvalue, object.address) = match (self.module.ty(ty)?, index) {
            (Type::Struct { .. }, _) => (format!("{whole}.m{at}"), None),
            (Type::Vector { .. }, _) => {
                let address =
                    format!("(({}{} *)&{whole} + ({at}))", object.space, self.scalar(ty)?.name());
                (
                    if let Index::Constant(_) = index {
                        format!("{whole}.s{at}")
                    } else {
                        format!("(*{address})")
                    },
                    Some(address),
                )
            }
            _ => (format!("{whole}.e[{at}]"), None),
        };
        Ok(())
    }

    fn step_in_place(&self, place: &mut Place, ty: Id, part: Id, index: &Index) -> Result<()> {
        let missing =
            |what: Decoration| malformed!("type %{ty} is in a buffer, but has no {what:?}");
        let stride = match (self.module.ty(ty)?, index) {
            (Type::Struct { .. }, &Index::Constant(member)) => {
                let decoration = |decoration| self.module.member_decoration(ty, member, decoration);
                let (stride, row_major) = self.module.matrix_layout(ty, member).unwrap_or_default();
                place.matrix = MatrixLayout { stride, row_major };
                place.volatile |=
                    decoration(Decoration::Coherent).or(decoration(Decoration::Volatile)).is_some();
                place.advance(
                    &Index::Constant(1),
                    decoration(Decoration::Offset).ok_or_else(|| missing(Decoration::Offset))?,
                );
                return Ok(());
            }
            (Type::Vector { .. }, _) => {
                place.lane_stride.take().unwrap_or(self.module.bits(part)? / 8)
            }
            (Type::Matrix { .. }, _) if place.matrix.stride == 0 => {
                return Err(missing(Decoration::MatrixStride));
            }
            (Type::Matrix { .. }, _) if place.matrix.row_major => {
                place.lane_stride = Some(place.matrix.stride);
                self.module.bits(part)? / 8
            }
            (Type::Matrix { .. }, _) => place.matrix.stride,
            _ => self
                .module
                .decoration(ty, Decoration::ArrayStride)
                .ok_or_else(|| missing(Decoration::ArrayStride))?,
        };
        place.advance(index, stride);
        Ok(())
    }
}
