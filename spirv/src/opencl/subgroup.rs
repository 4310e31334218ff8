//! Subgroup operations, from three primitives of the prelude: the active lanes, a ballot and reading a lane.

use super::scalar::Scalar;
use super::{Translator, arithmetic, glsl, untranslatable};
use crate::Result;
use crate::constants::{float_to_bits, truncate};
use crate::instruction::Instruction;
use rspirv::spirv::{GlslStd450Op, GroupOperation, Op};

const SUBGROUP: &str = "&c->subgroup";
const LANE: &str = "c->subgroup.lane";

/// How a reduction or scan combines two values, and the value that changes nothing.
fn fold(op: Op, scalar: Scalar) -> Option<(&'static str, u64)> {
    let (ones, float) =
        (truncate(u64::MAX, scalar.bits), |value| float_to_bits(value, scalar.bits));
    let (template, identity) = match op {
        Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => (arithmetic::template(Op::IAdd), 0),
        Op::GroupNonUniformIMul => (arithmetic::template(Op::IMul), 1),
        Op::GroupNonUniformFMul => (arithmetic::template(Op::FMul), float(1.0)),
        Op::GroupNonUniformUMin => (glsl::template(GlslStd450Op::UMin), ones),
        Op::GroupNonUniformUMax => (glsl::template(GlslStd450Op::UMax), 0),
        Op::GroupNonUniformSMin => (glsl::template(GlslStd450Op::SMin), ones >> 1),
        Op::GroupNonUniformSMax => (glsl::template(GlslStd450Op::SMax), ones ^ ones >> 1),
        Op::GroupNonUniformFMin => (glsl::template(GlslStd450Op::FMin), float(f64::INFINITY)),
        Op::GroupNonUniformFMax => (glsl::template(GlslStd450Op::FMax), float(f64::NEG_INFINITY)),
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => {
            (arithmetic::template(Op::BitwiseAnd), ones)
        }
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => {
            (arithmetic::template(Op::BitwiseOr), 0)
        }
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => {
            (arithmetic::template(Op::BitwiseXor), 0)
        }
        _ => return None,
    };
    Some((template?, identity))
}

impl Translator<'_> {
    /// Makes `bits` readable by the other lanes. Where they take turns, that means waiting for them.
    fn offer(&mut self, bits: &str) -> Result<()> {
        if self.takes_turns {
            self.line(format!("c->subgroup.offered = {bits};"))?;
            self.give_up_turn("GP_AT_SUBGROUP")?;
        }
        Ok(())
    }

    fn ballot(&mut self, predicate: &str) -> Result<String> {
        self.offer(predicate)?;
        self.temporary("gp_lanes", &format!("gp_ballot({SUBGROUP}, {predicate})"))
    }

    /// Each lane of the operand at `index`, after `exchange` has made something of its bits.
    fn exchanged(
        &mut self,
        instruction: &Instruction,
        index: usize,
        exchange: impl Fn(&str) -> String,
    ) -> Result<Vec<String>> {
        let scalar = self.scalar_of(instruction.operand(index))?;
        let mut results = Vec::new();
        for lane in self.lanes(instruction.operand(index))? {
            self.offer(&scalar.raw(&lane))?;
            results.push(
                self.temporary(scalar.name(), &scalar.with_raw(&exchange(&scalar.raw(&lane))))?,
            );
        }
        Ok(results)
    }

    fn values_of_lane(&mut self, instruction: &Instruction, lane: &str) -> Result<Vec<String>> {
        let width = self.scalar_of(instruction.operand(1))?.wide().bits;
        self.exchanged(instruction, 1, |bits| {
            format!("gp_read{width}({SUBGROUP}, gp_active({SUBGROUP}), {bits}, {lane})")
        })
    }

    pub(super) fn subgroup(&mut self, instruction: &Instruction) -> Result<()> {
        let first_active = format!("gp_lowest(gp_active({SUBGROUP}))");
        let operand = |this: &mut Self, index| this.value(instruction.operand(index));
        let mask = |this: &mut Self, index| {
            operand(this, index).map(|vector| format!("gp_mask_of({vector})"))
        };
        let value = match instruction.op {
            Op::GroupNonUniformElect => format!("{LANE} == gp_lowest({})", self.ballot("1")?),
            Op::GroupNonUniformAny => {
                operand(self, 1).and_then(|holds| self.ballot(&holds))? + " != 0"
            }
            Op::GroupNonUniformAll => {
                operand(self, 1).and_then(|holds| self.ballot(&format!("!{holds}")))? + " == 0"
            }
            Op::GroupNonUniformAllEqual => {
                let (scalar, firsts) = (
                    self.scalar_of(instruction.operand(1))?,
                    self.values_of_lane(instruction, &first_active)?,
                );
                let lanes = self.lanes(instruction.operand(1))?;
                let differs: Vec<_> = lanes
                    .iter()
                    .zip(firsts)
                    .map(|(own, first)| {
                        format!("{} != {}", scalar.widened(own), scalar.widened(&first))
                    })
                    .collect();
                self.ballot(&differs.join(" || "))? + " == 0"
            }
            Op::GroupNonUniformBallot => {
                format!("gp_vector_of({})", operand(self, 1).and_then(|holds| self.ballot(&holds))?)
            }
            Op::GroupNonUniformInverseBallot => format!("{} >> {LANE} & 1", mask(self, 1)?),
            Op::GroupNonUniformBallotBitExtract => {
                format!("{} >> {} & 1", mask(self, 1)?, operand(self, 2)?)
            }
            Op::GroupNonUniformBallotFindLSB => format!("gp_lowest({})", mask(self, 1)?),
            Op::GroupNonUniformBallotFindMSB => format!("gp_highest64({})", mask(self, 1)?),
            Op::GroupNonUniformBallotBitCount => {
                format!("popcount({} & gp_lanes_below({}))", mask(self, 2)?, scan_end(instruction))
            }
            Op::GroupNonUniformBroadcastFirst => return self.shuffle(instruction, &first_active),
            Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle => {
                return self.shuffle_by(instruction, "#");
            }
            Op::GroupNonUniformShuffleXor => return self.shuffle_by(instruction, "@ ^ #"),
            Op::GroupNonUniformShuffleUp => return self.shuffle_by(instruction, "@ - #"),
            Op::GroupNonUniformShuffleDown => return self.shuffle_by(instruction, "@ + #"),
            Op::GroupNonUniformQuadBroadcast => {
                return self.shuffle_by(instruction, "(@ & ~3u) + #");
            }
            Op::GroupNonUniformQuadSwap => return self.shuffle_by(instruction, "@ ^ (# + 1)"),
            Op::GroupNonUniformRotateKHR => {
                let cluster = self.cluster(instruction)?;
                return self
                    .shuffle_by(instruction, &format!("(@ & -{cluster}) + (@ + #) % {cluster}"));
            }
            _ => return self.fold(instruction),
        };
        self.define(instruction, &value)
    }

    fn shuffle(&mut self, instruction: &Instruction, lane: &str) -> Result<()> {
        let lanes = self.values_of_lane(instruction, lane)?;
        self.define_lanes(instruction, &lanes)
    }

    /// In `lane`, `@` is the invocation's own lane and `#` the instruction's operand.
    fn shuffle_by(&mut self, instruction: &Instruction, lane: &str) -> Result<()> {
        let operand = self.value(instruction.operand(2))?;
        self.shuffle(
            instruction,
            &format!("({}) % GP_LANES", lane.replace('@', LANE).replace('#', &operand)),
        )
    }

    fn cluster(&self, instruction: &Instruction) -> Result<String> {
        match instruction.operand(3) {
            0 => Ok("GP_LANES".into()),
            size => Ok(format!("GP_MIN({}u, GP_LANES)", self.number(size)?.max(1))),
        }
    }

    fn fold(&mut self, instruction: &Instruction) -> Result<()> {
        let scalar = self.scalar(instruction.result_type)?;
        let (template, identity) = fold(instruction.op, scalar)
            .ok_or_else(|| untranslatable(format_args!("Op{:?}", instruction.op)))?;
        let combined = arithmetic::fill_in(
            template,
            &[(scalar, &scalar.with_raw("a")), (scalar, &scalar.with_raw("b"))],
            scalar,
        )?;
        let bits = Scalar::int(scalar.wide().bits);
        let definition = format!(
            "GP_DEFINE_FOLD(@, {}, {}, {}, {})",
            bits.name(),
            bits.bits,
            bits.literal(identity),
            scalar.raw(&combined)
        );
        let (helper, cluster, end) = (
            self.declare_once("fold", definition)?,
            self.cluster(instruction)?,
            scan_end(instruction),
        );
        let is_scan = end != "GP_LANES";
        let lanes = self.exchanged(instruction, 2, |bits| {
            format!("{helper}({SUBGROUP}, {bits}, {}, {end})", if is_scan { "0" } else { &cluster })
        })?;
        self.define_lanes(instruction, &lanes)
    }
}

/// The first lane that the operation leaves out.
fn scan_end(instruction: &Instruction) -> String {
    match GroupOperation::from_u32(instruction.operand(1)) {
        Some(GroupOperation::InclusiveScan) => format!("{LANE} + 1"),
        Some(GroupOperation::ExclusiveScan) => LANE.into(),
        _ => "GP_LANES".into(),
    }
}
