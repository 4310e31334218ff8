//! Building and taking apart composites, casts between shapes, and the products of vectors and matrices.

use super::Translator;
use super::pointer::{Index, Object};
use super::scalar::Scalar;
use crate::Result;
use crate::error::malformed;
use crate::instruction::{Id, Instruction};
use crate::types::Type;
use rspirv::spirv::Op;

/// Columns of lanes, in the type that C computes in. A vector is one column.
pub(super) type Columns = Vec<Vec<String>>;

pub(super) fn transposed(columns: &Columns) -> Columns {
    let rows = columns.iter().map(Vec::len).min().unwrap_or(0);
    (0..rows).map(|row| columns.iter().map(|column| column[row].clone()).collect()).collect()
}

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

    /// The type of a matrix's columns; anything else is its own.
    pub(super) fn column_type(&self, ty: Id) -> Result<Id> {
        Ok(if let Type::Matrix { column, .. } = self.module.ty(ty)? { column } else { ty })
    }

    pub(super) fn columns(&mut self, id: Id) -> Result<Columns> {
        let ty = self.module.type_of(id)?;
        let scalar = self.scalar(self.column_type(ty)?)?;
        let Type::Matrix { column, count } = self.module.ty(ty)? else {
            return Ok(vec![self.lanes(id)?.iter().map(|lane| scalar.widened(lane)).collect()]);
        };
        let (name, (_, rows)) = (self.value(id)?, self.module.lanes(column)?);
        Ok((0..count)
            .map(|column| {
                (0..rows).map(|row| scalar.widened(&format!("{name}.e[{column}].s{row}"))).collect()
            })
            .collect())
    }

    /// For a matrix; a vector or a scalar takes all the lanes in order.
    pub(super) fn define_columns(
        &mut self,
        instruction: &Instruction,
        columns: &Columns,
    ) -> Result<()> {
        let column_type = self.column_type(instruction.result_type)?;
        let scalar = self.scalar(column_type)?;
        let narrowed =
            |lanes: &[String]| lanes.iter().map(|lane| scalar.narrowed(lane)).collect::<Vec<_>>();
        if column_type == instruction.result_type {
            return self.define_lanes(instruction, &narrowed(&columns.concat()));
        }
        let name = self.declare(instruction.result, instruction.result_type)?;
        for (index, column) in columns.iter().enumerate() {
            let value = self.assembled(column_type, &narrowed(column))?;
            self.line(format!("{name}.e[{index}] = {value};"))?;
        }
        Ok(())
    }

    pub(super) fn dot(
        &self,
        instruction: &Instruction,
        left: &[String],
        right: &[String],
    ) -> Result<String> {
        let ty = self.scalar(self.column_type(instruction.result_type)?)?.wide().name();
        let exact = self.is_exact(instruction);
        let combine = |name, sign, a: &str, b: &str| {
            if exact { format!("gp_{name}_{ty}({a}, {b})") } else { format!("{a} {sign} {b}") }
        };
        let products = left.iter().zip(right).map(|(a, b)| combine("mul", '*', a, b));
        products
            .reduce(|sum, product| combine("add", '+', &sum, &product))
            .ok_or_else(|| malformed!("a product of nothing"))
    }

    /// Each is rows times columns.
    fn product(&mut self, instruction: &Instruction) -> Result<()> {
        let (left, right) =
            (self.columns(instruction.operand(0))?, self.columns(instruction.operand(1))?);
        let columns: Result<Columns> = if instruction.op == Op::MatrixTimesScalar {
            let scale = |lane| self.dot(instruction, std::slice::from_ref(lane), &right[0]);
            left.iter().map(|column| column.iter().map(scale).collect()).collect()
        } else {
            let rows = if matches!(instruction.op, Op::Dot | Op::VectorTimesMatrix) {
                left
            } else {
                transposed(&left)
            };
            let columns =
                if instruction.op == Op::OuterProduct { transposed(&right) } else { right };
            columns
                .iter()
                .map(|column| rows.iter().map(|row| self.dot(instruction, row, column)).collect())
                .collect()
        };
        self.define_columns(instruction, &columns?)
    }

    fn integer_dot(&mut self, instruction: &Instruction) -> Result<()> {
        let (op, result) = (instruction.op, self.scalar(instruction.result_type)?);
        let signs =
            [!matches!(op, Op::UDot | Op::UDotAccSat), matches!(op, Op::SDot | Op::SDotAccSat)];
        let mut factors = Vec::new();
        for (index, signed) in signs.into_iter().enumerate() {
            let (mut lanes, mut scalar) = (
                self.lanes(instruction.operand(index))?,
                self.scalar_of(instruction.operand(index))?,
            );
            if let [packed] = lanes.as_slice() {
                (lanes, scalar) = (
                    (0..4).map(|byte| format!("({packed} >> {})", byte * 8)).collect(),
                    Scalar::int(8),
                );
            }
            let narrow = if signed { scalar.signed_name() } else { scalar.name() };
            factors.push(
                lanes
                    .iter()
                    .map(|lane| format!("({})({narrow}){lane}", result.wide().name()))
                    .collect::<Vec<_>>(),
            );
        }
        let sum = result.narrowed(&self.dot(instruction, &factors[0], &factors[1])?);
        if matches!(op, Op::SDot | Op::UDot | Op::SUDot) {
            return self.define(instruction, &sum);
        }
        let (ty, start) = (
            if signs[0] { result.signed_name() } else { result.name() },
            self.value(instruction.operand(2))?,
        );
        self.define(instruction, &format!("add_sat(({ty})({sum}), ({ty}){start})"))
    }
}
