//! Building and taking apart composites, and casts between shapes.

use super::Translator;
use super::pointer::{Index, Object};
use super::products::transposed;
use super::scalar::Scalar;
use crate::Result;
use crate::instruction::{Id, Instruction};
use rspirv::spirv::Op;

impl Translator<'_> {
    /// False if the instruction is of another kind.
    pub(super) fn composite(&mut self, instruction: &Instruction) -> Result<bool> {
        let [first, second, third] = [0, 1, 2].map(|index| instruction.operand(index));
        let literals = |from| {
            instruction.operands_from(from).iter().map(|&index| Index::Constant(index)).collect()
        };
        match instruction.op {
            Op::CopyObject | Op::CopyLogical | Op::ExpectKHR => {
                self.value(first).and_then(|value| self.define(instruction, &value))?
            }
            Op::CompositeConstruct => self.construct(instruction)?,
            Op::CompositeExtract => {
                let whole = self.value(first)?;
                self.define(
                    instruction,
                    &self.part_at(whole, self.module.type_of(first)?, literals(1))?,
                )?;
            }
            Op::CompositeInsert => self.insert(instruction, second, first, literals(2))?,
            Op::VectorInsertDynamic => self
                .index(third)
                .and_then(|index| self.insert(instruction, first, second, vec![index]))?,
            Op::VectorExtractDynamic => {
                let (mut lanes, index) = (self.lanes(first)?, self.value(second)?);
                let last = lanes.pop().unwrap_or_default();
                let choices: String = lanes
                    .iter()
                    .enumerate()
                    .map(|(at, lane)| format!("{index} == {at} ? {lane} : "))
                    .collect();
                self.define(instruction, &(choices + &last))?;
            }
            Op::VectorShuffle => {
                let all = [self.lanes(first)?, self.lanes(second)?].concat();
                let lanes: Vec<_> = instruction
                    .operands_from(2)
                    .iter()
                    .map(|&lane| all.get(lane as usize).unwrap_or(&all[0]).clone())
                    .collect();
                self.define_lanes(instruction, &lanes)?;
            }
            Op::Select => self.select(instruction)?,
            Op::Any | Op::All => {
                let joined =
                    self.lanes(first)?.join(if instruction.op == Op::Any { " | " } else { " & " });
                self.define(instruction, &joined)?;
            }
            Op::Bitcast => self.bitcast(instruction)?,
            Op::Transpose => self
                .columns(first)
                .and_then(|columns| self.define_columns(instruction, &transposed(&columns)))?,
            Op::Dot
            | Op::OuterProduct
            | Op::MatrixTimesScalar
            | Op::VectorTimesMatrix
            | Op::MatrixTimesVector
            | Op::MatrixTimesMatrix => {
                self.product(instruction)?;
            }
            Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => {
                self.integer_dot(instruction)?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn part_at(&self, whole: String, mut ty: Id, path: Vec<Index>) -> Result<String> {
        let mut object = Object { lvalue: whole, address: None, space: "" };
        for index in &path {
            let (part, count) = self.part_of(ty, index)?;
            self.step_in_object(&mut object, ty, index, count.unwrap_or(1) - 1)?;
            ty = part;
        }
        Ok(object.lvalue)
    }

    fn insert(
        &mut self,
        instruction: &Instruction,
        whole: Id,
        new: Id,
        path: Vec<Index>,
    ) -> Result<()> {
        let (whole, new) = (self.value(whole)?, self.value(new)?);
        self.define(instruction, &whole)?;
        let part =
            self.part_at(self.identifier('v', instruction.result), instruction.result_type, path)?;
        self.line(format!("{part} = {new};"))
    }

    fn construct(&mut self, instruction: &Instruction) -> Result<()> {
        if !self.module.is_aggregate(instruction.result_type) {
            let lanes = instruction
                .operands
                .iter()
                .map(|&part| self.lanes(part))
                .collect::<Result<Vec<_>>>()?;
            return self.define_lanes(instruction, &lanes.concat());
        }
        let name = self.declare(instruction.result, instruction.result_type)?;
        for (index, &part) in (0..).zip(instruction.operands) {
            let (place, value) = (
                self.part_at(name.clone(), instruction.result_type, vec![Index::Constant(index)])?,
                self.value(part)?,
            );
            self.line(format!("{place} = {value};"))?;
        }
        Ok(())
    }

    fn select(&mut self, instruction: &Instruction) -> Result<()> {
        let [condition, yes, no] = [0, 1, 2].map(|index| instruction.operand(index));
        let conditions = self.lanes(condition)?;
        if let [condition] = conditions.as_slice() {
            let choice = format!("{condition} ? {} : {}", self.value(yes)?, self.value(no)?);
            return self.define_any(instruction, &choice);
        }
        let choices = conditions.iter().zip(self.lanes(yes)?).zip(self.lanes(no)?);
        let lanes: Vec<_> =
            choices.map(|((condition, yes), no)| format!("{condition} ? {yes} : {no}")).collect();
        self.define_lanes(instruction, &lanes)
    }

    fn bitcast(&mut self, instruction: &Instruction) -> Result<()> {
        let (from, to) =
            (self.scalar_of(instruction.operand(0))?, self.scalar(instruction.result_type)?);
        if from == to {
            return self
                .value(instruction.operand(0))
                .and_then(|value| self.define(instruction, &value));
        }
        let raw = self.raw_lanes(instruction.operand(0))?;
        self.define_regrouped(instruction, &raw, from.bits)
    }

    /// Gives the result the bits of these unsigned integers, each `bits` wide, lowest first.
    pub(super) fn define_regrouped(
        &mut self,
        instruction: &Instruction,
        raw: &[String],
        bits: u32,
    ) -> Result<()> {
        let to = self.scalar(instruction.result_type)?;
        let join = |parts: &[String]| {
            let wide = Scalar::int(to.bits).wide().name();
            (0..)
                .zip(parts)
                .map(|(at, part)| format!("({wide}){part} << {}", at * bits))
                .collect::<Vec<_>>()
                .join(" | ")
        };
        let regrouped: Vec<_> = match to.bits / bits {
            0 => raw
                .iter()
                .flat_map(|lane| {
                    (0..bits / to.bits).map(move |at| format!("{lane} >> {}", at * to.bits))
                })
                .collect(),
            1 => raw.to_vec(),
            parts => raw.chunks(parts as usize).map(join).collect(),
        };
        self.define_lanes(
            instruction,
            &regrouped.iter().map(|bits| to.with_raw(bits)).collect::<Vec<_>>(),
        )
    }
}
