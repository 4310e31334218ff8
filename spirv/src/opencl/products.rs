//! The products of vectors and matrices.

use super::Translator;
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
    pub(super) fn product(&mut self, instruction: &Instruction) -> Result<()> {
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

    pub(super) fn integer_dot(&mut self, instruction: &Instruction) -> Result<()> {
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
