//! The extended instruction set GLSL.std.450.

use super::products::Columns;
use super::{Translator, untranslatable};
use crate::Result;
use crate::error::malformed;
use crate::instruction::{Id, Instruction};
use rspirv::spirv::GlslStd450Op::{self, *};

const FRACTION_AND_WHOLE: [&str; 2] = ["($0 == trunc($0) ? 0 : $0 - trunc($0))", "trunc($0)"];
const SIGNIFICAND_AND_EXPONENT: [&str; 2] = ["ldexp($0, -GP_EXPONENT($0))", "GP_EXPONENT($0)"];

/// As `arithmetic::template`.
pub(super) fn template(op: GlslStd450Op) -> Option<&'static str> {
    Some(match op {
        Round | RoundEven => "rint($0)",
        Trunc => "trunc($0)",
        Floor => "floor($0)",
        Ceil => "ceil($0)",
        Fract => "$0 - floor($0)",
        FAbs => "fabs($0)",
        SAbs => "$s0 < 0 ? -$0 : $0",
        FSign => "($to)(($0 > 0) - ($0 < 0))",
        SSign => "($to)(($s0 > 0) - ($s0 < 0))",
        Radians => "$0 * GP_PI($from) / 180",
        Degrees => "$0 * 180 / GP_PI($from)",
        Sin => "sin($0)",
        Cos => "cos($0)",
        Tan => "tan($0)",
        Asin => "asin($0)",
        Acos => "acos($0)",
        Atan => "atan($0)",
        Sinh => "sinh($0)",
        Cosh => "cosh($0)",
        Tanh => "tanh($0)",
        Asinh => "asinh($0)",
        Acosh => "acosh($0)",
        Atanh => "atanh($0)",
        Atan2 => "atan2($0, $1)",
        Pow => "pow($0, $1)",
        Exp => "exp($0)",
        Log => "log($0)",
        Exp2 => "exp2($0)",
        Log2 => "log2($0)",
        Sqrt => "sqrt($0)",
        InverseSqrt => "rsqrt($0)",
        FMin | NMin => "fmin($0, $1)",
        FMax | NMax => "fmax($0, $1)",
        UMin => "GP_MIN($0, $1)",
        UMax => "GP_MAX($0, $1)",
        SMin => "GP_MIN($s0, $s1)",
        SMax => "GP_MAX($s0, $s1)",
        FClamp | NClamp => "fmin(fmax($0, $1), $2)",
        UClamp => "GP_MIN(GP_MAX($0, $1), $2)",
        SClamp => "GP_MIN(GP_MAX($s0, $s1), $s2)",
        FMix => "$0 * (1 - $2) + $1 * $2",
        Step => "($to)!($1 < $0)",
        SmoothStep => "GP_SMOOTH(fmin(fmax(($2 - $0) / ($1 - $0), ($to)0), ($to)1))",
        Fma => "fma($0, $1, $2)",
        Ldexp => "ldexp($0, (int)$s1)",
        FindILsb => "gp_highest$width($0 & -$0)",
        FindUMsb => "gp_highest$width($0)",
        FindSMsb => "gp_highest$width($s0 < 0 ? ~$s0 : $s0)",
        _ => return None,
    })
}

/// How a packing instruction stores each lane: its bits, and for a normalized one its lowest and scale.
fn packing(op: GlslStd450Op) -> Option<(u32, Option<(i32, u32)>)> {
    Some(match op {
        PackSnorm4x8 | UnpackSnorm4x8 => (8, Some((-1, 127))),
        PackUnorm4x8 | UnpackUnorm4x8 => (8, Some((0, 255))),
        PackSnorm2x16 | UnpackSnorm2x16 => (16, Some((-1, 32767))),
        PackUnorm2x16 | UnpackUnorm2x16 => (16, Some((0, 65535))),
        PackHalf2x16 | UnpackHalf2x16 => (16, None),
        _ => return None,
    })
}

/// By cofactors along the first column.
fn determinant(matrix: &Columns) -> String {
    let Some(first) = matrix.first() else { return "1".into() };
    let term = |(row, entry): (usize, &String)| format!("{entry} * {}", cofactor(matrix, 0, row));
    format!("({})", first.iter().enumerate().map(term).collect::<Vec<_>>().join(" + "))
}

fn cofactor(matrix: &Columns, column: usize, row: usize) -> String {
    fn without<T: Clone>(items: &[T], index: usize) -> Vec<T> {
        items
            .iter()
            .enumerate()
            .filter(|&(at, _)| at != index)
            .map(|(_, item)| item.clone())
            .collect()
    }
    let minor = without(matrix, column).iter().map(|lanes| without(lanes, row)).collect();
    format!("{}{}", if (column + row).is_multiple_of(2) { "" } else { "-" }, determinant(&minor))
}

impl Translator<'_> {
    pub(super) fn extended(&mut self, instruction: &Instruction) -> Result<()> {
        let (set, _) = self.module.definition(instruction.operand(0))?.string(0);
        let op = GlslStd450Op::from_u32(instruction.operand(1)).filter(|_| set == "GLSL.std.450");
        let op = op.ok_or_else(|| {
            untranslatable(format_args!("instruction {} of {set:?}", instruction.operand(1)))
        })?;
        let (operands, first) = (instruction.operands_from(2), instruction.operand(2));
        if let Some(template) = template(op) {
            return self.lanewise(instruction, template, operands);
        } else if let Some((bits, range)) = packing(op) {
            return self.pack_or_unpack(instruction, bits, range);
        }
        match op {
            ModfStruct => self.pair(instruction, FRACTION_AND_WHOLE, &[first]),
            FrexpStruct => self.pair(instruction, SIGNIFICAND_AND_EXPONENT, &[first]),
            Modf | Frexp => {
                let ([returned, stored], pointer) = (
                    if op == Modf { FRACTION_AND_WHOLE } else { SIGNIFICAND_AND_EXPONENT },
                    instruction.operand(3),
                );
                let ty = self.module.target_of(pointer)?.1;
                let stored = self.by_lanes(ty, stored, &[first])?;
                self.store_text(pointer, &format!("({stored})"))?;
                self.lanewise(instruction, returned, &[first])
            }
            PackDouble2x32 | UnpackDouble2x32 => {
                let (from, raw) = (self.scalar_of(first)?, self.raw_lanes(first)?);
                self.define_regrouped(instruction, &raw, from.bits)
            }
            Determinant => self.columns(first).and_then(|matrix| {
                self.define_columns(instruction, &vec![vec![determinant(&matrix)]])
            }),
            MatrixInverse => {
                let matrix = self.columns(first)?;
                let scale =
                    self.wide_temporary(instruction, &format!("1 / {}", determinant(&matrix)))?;
                let column = |column| {
                    (0..matrix.len())
                        .map(|row| format!("{} * {scale}", cofactor(&matrix, row, column)))
                        .collect()
                };
                self.define_columns(instruction, &(0..matrix.len()).map(column).collect())
            }
            _ => self
                .geometry(instruction, op, operands)
                .and_then(|lanes| self.define_columns(instruction, &vec![lanes])),
        }
    }

    /// In the type that the instruction's result is computed in.
    fn wide_temporary(&mut self, instruction: &Instruction, value: &str) -> Result<String> {
        self.temporary(
            self.scalar(self.column_type(instruction.result_type)?)?.wide().name(),
            value,
        )
    }

    fn pack_or_unpack(
        &mut self,
        instruction: &Instruction,
        bits: u32,
        range: Option<(i32, u32)>,
    ) -> Result<()> {
        let (lanes, narrow) =
            (self.lanes(instruction.operand(2))?, super::scalar::Scalar::int(bits));
        if let [packed] = lanes.as_slice() {
            let unpack = |lane: u32| match (range, format!("({packed} >> {})", lane * bits)) {
                (None, raw) => format!("gp_from_half({raw})"),
                (Some((0, scale)), raw) => format!("({}){raw} / {scale}.0f", narrow.name()),
                (Some((_, scale)), raw) => {
                    format!("fmax(({}){raw} / {scale}.0f, -1.0f)", narrow.signed_name())
                }
            };
            return self.define_lanes(instruction, &(0..32 / bits).map(unpack).collect::<Vec<_>>());
        }
        let pack = |lane: &String| match range {
            None => format!("gp_to_half({lane})"),
            Some((lowest, scale)) => format!(
                "({})(int)rint(fmin(fmax({lane}, {lowest}.0f), 1.0f) * {scale})",
                narrow.name()
            ),
        };
        self.define_regrouped(instruction, &lanes.iter().map(pack).collect::<Vec<_>>(), bits)
    }

    /// The lanes of the result.
    fn geometry(
        &mut self,
        instruction: &Instruction,
        op: GlslStd450Op,
        operands: &[Id],
    ) -> Result<Vec<String>> {
        let vectors = operands
            .iter()
            .take(3)
            .map(|&id| Ok(self.columns(id)?.concat()))
            .collect::<Result<Vec<_>>>()?;
        let each = |a: &[String], b: &[String], combine: &dyn Fn(&String, &String) -> String| {
            a.iter().zip(b).map(|(a, b)| combine(a, b)).collect::<Vec<_>>()
        };
        let dot = |this: &mut Self, a: &[String], b: &[String]| {
            this.wide_temporary(instruction, &this.dot(instruction, a, b)?)
        };
        Ok(match (op, vectors.as_slice()) {
            (Length, [x]) => vec![format!("sqrt({})", dot(self, x, x)?)],
            (Distance, [a, b]) => {
                let difference = each(a, b, &|a, b| format!("({a} - {b})"));
                vec![format!("sqrt({})", dot(self, &difference, &difference)?)]
            }
            (Normalize, [x]) => dot(self, x, x)
                .map(|square| x.iter().map(|lane| format!("{lane} * rsqrt({square})")).collect())?,
            (Cross, [a, b]) if a.len() == 3 && b.len() == 3 => [(1, 2), (2, 0), (0, 1)]
                .map(|(i, j)| format!("{} * {} - {} * {}", a[i], b[j], a[j], b[i]))
                .into(),
            (FaceForward, [normal, incident, reference]) => {
                let facing = dot(self, reference, incident)?;
                normal.iter().map(|lane| format!("{facing} < 0 ? {lane} : -{lane}")).collect()
            }
            (Reflect, [incident, normal]) => {
                let cosine = dot(self, normal, incident)?;
                each(incident, normal, &|incident, normal| {
                    format!("{incident} - 2 * {cosine} * {normal}")
                })
            }
            (Refract, [incident, normal, ratio]) => {
                let (cosine, ratio) =
                    (dot(self, normal, incident)?, self.wide_temporary(instruction, &ratio[0])?);
                let rest = self.wide_temporary(
                    instruction,
                    &format!("1 - {ratio} * {ratio} * (1 - {cosine} * {cosine})"),
                )?;
                each(incident, normal, &|incident, normal| {
                    format!(
                        "{rest} < 0 ? 0 : {ratio} * {incident} - ({ratio} * {cosine} + sqrt({rest})) * {normal}"
                    )
                })
            }
            (Length | Distance | Normalize | Cross | FaceForward | Reflect | Refract, _) => {
                return Err(malformed!("{op:?} has the wrong operands"));
            }
            _ => return Err(untranslatable(format_args!("{op:?}"))),
        })
    }
}
