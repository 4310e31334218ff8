//! The value of every constant, specialization expressions included.

use crate::error::malformed;
use crate::instruction::{Id, Instruction};
use crate::module::Module;
use crate::{Error, Result};
use half::f16;
use rspirv::spirv::Op;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Deeper than any real constant, and shallow enough to recurse over.
const MAX_INDICES: usize = 64;

#[derive(Clone, Debug)]
pub(crate) enum Value {
    /// All zeros, of any type.
    Zero,
    /// The bits, zero-extended.
    Scalar(u64),
    Composite(Arc<[Value]>),
}

impl Value {
    pub fn bits(&self) -> u64 {
        match self {
            Self::Scalar(bits) => *bits,
            _ => 0,
        }
    }

    /// A scalar stands for each of its own lanes, which is how a condition selects a vector.
    pub fn part(&self, index: u32) -> &Self {
        match self {
            Self::Composite(parts) => parts.get(index as usize).unwrap_or(&Self::Zero),
            other => other,
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Constants(FxHashMap<Id, Value>);

impl Constants {
    pub fn evaluate(module: &Module) -> Result<Self> {
        let mut constants = Self::default();
        for instruction in module.globals() {
            let value = match instruction.op {
                Op::ConstantTrue | Op::SpecConstantTrue => Value::Scalar(1),
                Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull | Op::Undef => {
                    Value::Zero
                }
                Op::Constant | Op::SpecConstant => {
                    let bits =
                        u64::from(instruction.operand(1)) << 32 | u64::from(instruction.operand(0));
                    Value::Scalar(truncate(bits, module.bits(instruction.result_type)?))
                }
                Op::ConstantComposite | Op::SpecConstantComposite => {
                    let parts = instruction.operands.iter().map(|&id| constants.get(id).cloned());
                    Value::Composite(parts.collect::<Result<_>>()?)
                }
                Op::SpecConstantOp => constants.expression(module, instruction)?,
                _ => continue,
            };
            constants.0.insert(instruction.result, value);
        }
        Ok(constants)
    }

    pub fn find(&self, id: Id) -> Option<&Value> {
        self.0.get(&id)
    }

    pub fn get(&self, id: Id) -> Result<&Value> {
        self.0.get(&id).ok_or_else(|| malformed!("%{id} is not a constant defined before its use"))
    }

    /// Zero counts as 1: real kernels size arrays that they then do not use by constants that make it so.
    pub fn array_length(&self, id: Id) -> Result<u32> {
        match self.get(id)?.bits() {
            length @ ..0x8000_0000 => Ok(length.max(1) as u32),
            length => {
                Err(Error::BadValue(format!("an array in the kernel gets the length {length}")))
            }
        }
    }

    fn expression(&self, module: &Module, instruction: Instruction) -> Result<Value> {
        let op = Op::from_u32(instruction.operand(0))
            .ok_or_else(|| malformed!("unknown operation in constant %{}", instruction.result))?;
        let (ty, operands) = (instruction.result_type, instruction.operands_from(1));
        let value = |index: usize| self.get(instruction.operand(index + 1));
        let literals = |from: usize| instruction.operands_from(from + 1);
        match op {
            Op::CompositeExtract => {
                Ok(literals(1).iter().fold(value(0)?, |at, &index| at.part(index)).clone())
            }
            Op::CompositeInsert if operands.len() <= MAX_INDICES => {
                self.inserted(module, ty, value(1)?, literals(2), value(0)?)
            }
            Op::VectorShuffle => {
                let (first, second) = (value(0)?, value(1)?);
                let (_, split) = module.lanes(module.type_of(instruction.operand(1))?)?;
                let pick = |&lane: &u32| match lane.checked_sub(split) {
                    None => first.part(lane).clone(),
                    Some(lane) => second.part(lane).clone(),
                };
                Ok(Value::Composite(literals(2).iter().map(pick).collect()))
            }
            Op::Select if !matches!(value(0)?, Value::Composite(_)) => {
                value(if value(0)?.bits() != 0 { 1 } else { 2 }).cloned()
            }
            // The driver alone knows it. Nothing that reflection reports can be sized by it.
            Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV => Ok(Value::Scalar(1)),
            _ => {
                let from = module.bits(module.type_of(instruction.operand(1))?)?;
                let (to, (_, count)) = (module.bits(ty)?, module.lanes(ty)?);
                let lane = |lane| {
                    let mut inputs = [0; 3];
                    for (input, &id) in inputs.iter_mut().zip(operands) {
                        *input = self.get(id)?.part(lane).bits();
                    }
                    Ok(Value::Scalar(truncate(scalar_operation(op, inputs, from, to)?, to)))
                };
                match count {
                    1 => lane(0),
                    _ => (0..count).map(lane).collect::<Result<_>>().map(Value::Composite),
                }
            }
        }
    }

    fn inserted(
        &self,
        module: &Module,
        ty: Id,
        whole: &Value,
        path: &[u32],
        new: &Value,
    ) -> Result<Value> {
        use crate::types::Type;
        let Some((&index, path)) = path.split_first() else { return Ok(new.clone()) };
        let (count, part_type) = match module.ty(ty)? {
            Type::Vector { element, count } | Type::Matrix { column: element, count } => {
                (count.into(), element)
            }
            Type::Array { element, length: Some(length) } => (self.get(length)?.bits(), element),
            Type::Struct { members } => {
                (members.len() as u64, *members.get(index as usize).unwrap_or(&0))
            }
            _ => (0, 0),
        };
        if u64::from(index) >= count || count > u64::from(u16::MAX) {
            return Err(malformed!("a constant inserts at index {index} of {count}"));
        }
        let mut parts: Vec<Value> = (0..count as u32).map(|at| whole.part(at).clone()).collect();
        parts[index as usize] = self.inserted(module, part_type, whole.part(index), path, new)?;
        Ok(Value::Composite(parts.into()))
    }
}

/// The operands are `from` bits wide and the result `to`. What SPIR-V leaves undefined is zero.
fn scalar_operation(op: Op, [a, b, c]: [u64; 3], from: u32, to: u32) -> Result<u64> {
    let (signed_a, signed_b) = (sign_extend(a, from), sign_extend(b, from));
    let shift = (b % 64) as u32;
    Ok(match op {
        Op::UConvert | Op::Bitcast => a,
        Op::SConvert => signed_a as u64,
        Op::FConvert => float_to_bits(float_from_bits(a, from), to),
        Op::QuantizeToF16 => float_to_bits(f16::from_f64(float_from_bits(a, from)).to_f64(), to),
        Op::SNegate => a.wrapping_neg(),
        Op::Not | Op::LogicalNot => !a,
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b).unwrap_or(0),
        Op::UMod => a.checked_rem(b).unwrap_or(0),
        Op::SDiv => signed_a.checked_div(signed_b).unwrap_or(0) as u64,
        Op::SRem => signed_a.checked_rem(signed_b).unwrap_or(0) as u64,
        Op::SMod => match signed_a.checked_rem(signed_b).unwrap_or(0) {
            rest if rest != 0 && (rest < 0) != (signed_b < 0) => (rest + signed_b) as u64,
            rest => rest as u64,
        },
        Op::ShiftLeftLogical => a << shift,
        Op::ShiftRightLogical => a >> shift,
        Op::ShiftRightArithmetic => (signed_a >> shift) as u64,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseXor => a ^ b,
        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (signed_a < signed_b).into(),
        Op::SLessThanEqual => (signed_a <= signed_b).into(),
        Op::SGreaterThan => (signed_a > signed_b).into(),
        Op::SGreaterThanEqual => (signed_a >= signed_b).into(),
        Op::Select => [c, b][usize::from(a != 0)],
        _ => return Err(Error::Unsupported(format!("Op{op:?} is not allowed in a constant"))),
    })
}

pub(crate) fn truncate(value: u64, bits: u32) -> u64 {
    value & u64::MAX >> (64 - bits)
}

pub(crate) fn sign_extend(value: u64, bits: u32) -> i64 {
    ((value << (64 - bits)) as i64) >> (64 - bits)
}

pub(crate) fn float_from_bits(value: u64, bits: u32) -> f64 {
    match bits {
        64 => f64::from_bits(value),
        32 => f32::from_bits(value as u32).into(),
        _ => f16::from_bits(value as u16).into(),
    }
}

pub(crate) fn float_to_bits(value: f64, bits: u32) -> u64 {
    match bits {
        64 => value.to_bits(),
        32 => (value as f32).to_bits().into(),
        _ => f16::from_f64(value).to_bits().into(),
    }
}
