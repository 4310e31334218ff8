//! Operations that work lane by lane, each from a template.
//!
//! In a template `$0`, `$1` and so on are the operands in the type that C computes in, and `$s0`, `$s1` the
//! same as signed. `$bits` is the first operand's width and `$width` the width computed in. `$from` is that
//! type's name, `$to` that of the result's, and `$signed` the name of the result's signed type.

use super::Translator;
use super::scalar::Scalar;
use crate::Result;
use crate::error::malformed;
use crate::instruction::{Id, Instruction};
use rspirv::spirv::{Decoration, FPRoundingMode, Op};

pub(super) fn template(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::IAdd | Op::FAdd => "$0 + $1",
        Op::ISub | Op::FSub => "$0 - $1",
        Op::IMul | Op::FMul | Op::VectorTimesScalar => "$0 * $1",
        Op::SNegate | Op::FNegate => "-$0",
        Op::FDiv => "$0 / $1",
        Op::FRem => "fmod($0, $1)",
        Op::FMod => "$0 - $1 * floor($0 / $1)",
        Op::UDiv => "$1 ? $0 / $1 : 0",
        Op::UMod => "$1 ? $0 % $1 : 0",
        Op::SDiv => "gp_sdiv$width($s0, $s1)",
        Op::SRem => "gp_srem$width($s0, $s1)",
        Op::SMod => "gp_smod$width($s0, $s1)",
        Op::ShiftLeftLogical => "$0 << $1",
        Op::ShiftRightLogical => "$0 >> $1",
        Op::ShiftRightArithmetic => "$s0 >> $1",
        Op::BitwiseAnd | Op::LogicalAnd => "$0 & $1",
        Op::BitwiseOr | Op::LogicalOr => "$0 | $1",
        Op::BitwiseXor => "$0 ^ $1",
        Op::Not => "~$0",
        Op::LogicalNot => "!$0",
        Op::BitCount => "popcount($0)",
        Op::BitReverse => "gp_reverse$width($0) >> ($width - $bits)",
        Op::BitFieldInsert => "gp_insert$width($0, $1, $2, $3)",
        Op::BitFieldUExtract => "gp_extract$width($0, $1, $2)",
        Op::BitFieldSExtract => "gp_extract_signed$width($0, $1, $2)",
        Op::IEqual | Op::FOrdEqual | Op::LogicalEqual => "$0 == $1",
        Op::INotEqual | Op::FUnordNotEqual | Op::LogicalNotEqual => "$0 != $1",
        Op::ULessThan | Op::FOrdLessThan => "$0 < $1",
        Op::ULessThanEqual | Op::FOrdLessThanEqual => "$0 <= $1",
        Op::UGreaterThan | Op::FOrdGreaterThan => "$0 > $1",
        Op::UGreaterThanEqual | Op::FOrdGreaterThanEqual => "$0 >= $1",
        Op::SLessThan => "$s0 < $s1",
        Op::SLessThanEqual => "$s0 <= $s1",
        Op::SGreaterThan => "$s0 > $s1",
        Op::SGreaterThanEqual => "$s0 >= $s1",
        Op::FOrdNotEqual => "$0 < $1 || $0 > $1",
        Op::FUnordEqual => "!($0 < $1 || $0 > $1)",
        Op::FUnordLessThan => "!($0 >= $1)",
        Op::FUnordLessThanEqual => "!($0 > $1)",
        Op::FUnordGreaterThan => "!($0 <= $1)",
        Op::FUnordGreaterThanEqual => "!($0 < $1)",
        Op::IsNan => "$0 != $0",
        Op::IsInf => "fabs($0) == INFINITY",
        Op::UConvert | Op::ConvertUToF | Op::FConvert => "($to)$0",
        Op::SConvert | Op::ConvertSToF => "($to)$s0",
        // Saturating, because a compiler may assume anything of a value out of range.
        Op::ConvertFToU => "convert_$to_sat($0)",
        Op::ConvertFToS => "convert_$signed_sat($0)",
        Op::QuantizeToF16 => "gp_quantize($0)",
        _ => return None,
    })
}

/// `template`, for one lane of each operand.
pub(super) fn fill_in(
    template: &str,
    operands: &[(Scalar, &str)],
    result: Scalar,
) -> Result<String> {
    let first = operands.first().map_or(result, |&(scalar, _)| scalar);
    let mut parts = template.split('$');
    let mut text = String::from(parts.next().unwrap_or_default());
    for part in parts {
        let named = [
            ("bits", first.bits.to_string()),
            ("width", first.wide().bits.to_string()),
            ("from", first.wide().name().into()),
            ("to", result.wide().name().into()),
            ("signed", result.wide().signed_name().into()),
        ];
        let signed = part.strip_prefix('s');
        let numbered = signed
            .unwrap_or(part)
            .split_at_checked(1)
            .and_then(|(digit, rest)| Some((operands.get(digit.parse::<usize>().ok()?)?, rest)));
        let (value, rest) = match numbered {
            Some((&(scalar, value), rest)) if signed.is_some() => {
                (format!("({}){value}", scalar.signed_name()), rest)
            }
            Some((&(scalar, value), rest)) => (scalar.widened(value), rest),
            None => named
                .into_iter()
                .find_map(|(name, value)| Some((value, part.strip_prefix(name)?)))
                .ok_or_else(|| malformed!("an instruction lacks an operand"))?,
        };
        text.push_str(&value);
        text.push_str(rest);
    }
    Ok(result.narrowed(&text))
}

impl Translator<'_> {
    /// False if the instruction is of another kind.
    pub(super) fn arithmetic(&mut self, instruction: &Instruction) -> Result<bool> {
        let (op, operands) = (instruction.op, instruction.operands);
        match (op, template(op)) {
            (Op::FConvert, _) if self.scalar(instruction.result_type)?.is_half() => {
                self.convert_to_half(instruction)?
            }
            (Op::FAdd | Op::FSub | Op::FMul | Op::VectorTimesScalar, _)
                if self.is_exact(instruction) =>
            {
                let name = match op {
                    Op::FAdd => "add",
                    Op::FSub => "sub",
                    _ => "mul",
                };
                self.lanewise(instruction, &format!("gp_{name}_$from($0, $1)"), operands)?;
            }
            (_, Some(template)) => self.lanewise(instruction, template, operands)?,
            (Op::IAddCarry, _) => {
                self.pair(instruction, ["$0 + $1", "(($0 + $1) & GP_ONES($bits)) < $0"], operands)?
            }
            (Op::ISubBorrow, _) => self.pair(instruction, ["$0 - $1", "$0 < $1"], operands)?,
            (Op::UMulExtended, _) => self.pair(
                instruction,
                ["$0 * $1", "$bits < 32 ? $0 * $1 >> $bits % 32 : mul_hi($0, $1)"],
                operands,
            )?,
            (Op::SMulExtended, _) => {
                let high =
                    "$bits < 32 ? $s0 * $s1 >> $bits % 32 : mul_hi(($signed)$s0, ($signed)$s1)";
                self.pair(instruction, ["$0 * $1", high], operands)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Whether it may not be fused with another operation.
    pub(super) fn is_exact(&self, instruction: &Instruction) -> bool {
        self.module.decoration(instruction.result, Decoration::NoContraction).is_some()
    }

    /// A value of type `ty`. A scalar operand goes with every lane.
    pub(super) fn by_lanes(&mut self, ty: Id, template: &str, operands: &[Id]) -> Result<String> {
        let (result, (_, count)) = (self.scalar(ty)?, self.module.lanes(ty)?);
        let inputs = operands
            .iter()
            .take(4)
            .map(|&id| Ok((self.scalar_of(id)?, self.lanes(id)?)))
            .collect::<Result<Vec<_>>>()?;
        let lane = |lane: usize| {
            let operands: Vec<_> = inputs
                .iter()
                .map(|(scalar, lanes)| (*scalar, lanes[lane.min(lanes.len() - 1)].as_str()))
                .collect();
            fill_in(template, &operands, result)
        };
        let lanes = (0..count as usize).map(lane).collect::<Result<Vec<_>>>()?;
        self.assembled(ty, &lanes)
    }

    pub(super) fn lanewise(
        &mut self,
        instruction: &Instruction,
        template: &str,
        operands: &[Id],
    ) -> Result<()> {
        let value = self.by_lanes(instruction.result_type, template, operands)?;
        self.define(instruction, &value)
    }

    /// For a result that is a struct of two.
    pub(super) fn pair(
        &mut self,
        instruction: &Instruction,
        templates: [&str; 2],
        operands: &[Id],
    ) -> Result<()> {
        let name = self.declare(instruction.result, instruction.result_type)?;
        for (member, template) in (0..).zip(templates) {
            let (ty, _) =
                self.part_of(instruction.result_type, &super::pointer::Index::Constant(member))?;
            let value = self.by_lanes(ty, template, operands)?;
            self.line(format!("{name}.m{member} = {value};"))?;
        }
        Ok(())
    }

    /// Straight from a double, since rounding twice can differ.
    fn convert_to_half(&mut self, instruction: &Instruction) -> Result<()> {
        let mode = self.module.decoration(instruction.result, Decoration::FPRoundingMode);
        let convert = match self.scalar_of(instruction.operand(0))?.bits {
            64 if mode == Some(FPRoundingMode::RTZ as u32) => "gp_double_to_half_towards_zero",
            _ if mode == Some(FPRoundingMode::RTZ as u32) => "gp_to_half_towards_zero",
            64 => "gp_double_to_half",
            _ => "gp_to_half",
        };
        let lanes: Vec<_> = self
            .lanes(instruction.operand(0))?
            .iter()
            .map(|lane| format!("{convert}({lane})"))
            .collect();
        self.define_lanes(instruction, &lanes)
    }
}
