//! Type declarations, decoded.

use crate::error::malformed;
use crate::instruction::Id;
use crate::module::Module;
use crate::{Result, ScalarType};
use rspirv::spirv::{Op, StorageClass};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Type<'a> {
    Void,
    Bool,
    Int {
        bits: u32,
        signed: bool,
    },
    Float {
        bits: u32,
    },
    Vector {
        element: Id,
        count: u32,
    },
    Matrix {
        column: Id,
        count: u32,
    },
    /// `length` is a constant's id, or `None` for a runtime array.
    Array {
        element: Id,
        length: Option<Id>,
    },
    Struct {
        members: &'a [Id],
    },
    Pointer {
        class: StorageClass,
        pointee: Id,
    },
    /// An image, a sampler or another type without a layout.
    Opaque(Op),
}

impl Type<'_> {
    /// `None` unless it is an integer or a real number.
    pub fn number(self) -> Option<ScalarType> {
        match self {
            Self::Int { bits, signed: true } => Some(ScalarType::Signed(bits)),
            Self::Int { bits, signed: false } => Some(ScalarType::Unsigned(bits)),
            Self::Float { bits } => Some(ScalarType::Float(bits)),
            _ => None,
        }
    }
}

impl Module {
    pub fn ty(&self, id: Id) -> Result<Type<'_>> {
        let declaration = self.definition(id)?;
        let (first, second) = (declaration.operand(0), declaration.operand(1));
        Ok(match declaration.op {
            Op::TypeVoid => Type::Void,
            Op::TypeBool => Type::Bool,
            Op::TypeInt if matches!(first, 8 | 16 | 32 | 64) => {
                Type::Int { bits: first, signed: second != 0 }
            }
            Op::TypeFloat if matches!(first, 8 | 16 | 32 | 64) => Type::Float { bits: first },
            Op::TypeVector if (2..=4).contains(&second) => {
                Type::Vector { element: first, count: second }
            }
            Op::TypeMatrix if (2..=4).contains(&second) => {
                Type::Matrix { column: first, count: second }
            }
            Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeMatrix => {
                return Err(malformed!("type %{id} has an impossible size"));
            }
            Op::TypeArray => Type::Array { element: first, length: Some(second) },
            Op::TypeRuntimeArray => Type::Array { element: first, length: None },
            Op::TypeStruct => Type::Struct { members: declaration.operands },
            Op::TypePointer => Type::Pointer {
                class: StorageClass::from_u32(first)
                    .ok_or_else(|| malformed!("unknown storage class {first}"))?,
                pointee: second,
            },
            op if op.is_type() => Type::Opaque(op),
            op => return Err(malformed!("%{id} is an Op{op:?} where a type is needed")),
        })
    }

    /// Whether it is a struct, an array or a matrix.
    pub fn is_aggregate(&self, ty: Id) -> bool {
        matches!(self.ty(ty), Ok(Type::Struct { .. } | Type::Array { .. } | Type::Matrix { .. }))
    }

    pub fn type_of(&self, value: Id) -> Result<Id> {
        Ok(self.definition(value)?.result_type)
    }

    /// The storage class and pointee type of a pointer value.
    pub fn target_of(&self, pointer: Id) -> Result<(StorageClass, Id)> {
        match self.ty(self.type_of(pointer)?)? {
            Type::Pointer { class, pointee } => Ok((class, pointee)),
            _ => Err(malformed!("%{pointer} is not a pointer")),
        }
    }

    /// What a variable points to, or one element if that is an array.
    pub fn element_of(&self, variable: Id) -> Result<Id> {
        let (_, ty) = self.target_of(variable)?;
        Ok(if let Type::Array { element, .. } = self.ty(ty)? { element } else { ty })
    }

    /// A vector's element type and count; anything else is its own single element.
    pub fn lanes(&self, ty: Id) -> Result<(Type<'_>, u32)> {
        match self.ty(ty)? {
            Type::Vector { element, count } => Ok((self.ty(element)?, count)),
            scalar => Ok((scalar, 1)),
        }
    }

    /// The width of a scalar, or of a vector's element.
    pub fn bits(&self, ty: Id) -> Result<u32> {
        match self.lanes(ty)?.0 {
            Type::Bool => Ok(1),
            Type::Int { bits, .. } | Type::Float { bits } => Ok(bits),
            _ => Err(malformed!("type %{ty} is not a scalar or a vector")),
        }
    }
}
