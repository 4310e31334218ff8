//! Atomics, fences and barriers.

use super::pointer::Pointer;
use super::scalar::Scalar;
use super::{Translator, untranslatable};
use crate::Result;
use crate::instruction::{Id, Instruction};
use rspirv::spirv::{MemorySemantics, Op, Scope};

enum Atomic {
    Load,
    Store,
    /// One of OpenCL's, by the end of its name, on unsigned or signed integers.
    Unsigned(&'static str),
    Signed(&'static str),
    /// By a loop that exchanges `old` for this, unless the target has better.
    Float(&'static str, &'static str),
}

fn atomic(op: Op) -> Option<Atomic> {
    Some(match op {
        Op::AtomicLoad => Atomic::Load,
        Op::AtomicStore => Atomic::Store,
        Op::AtomicExchange => Atomic::Unsigned("xchg"),
        Op::AtomicCompareExchange => Atomic::Unsigned("cmpxchg"),
        Op::AtomicIAdd | Op::AtomicIIncrement => Atomic::Unsigned("add"),
        Op::AtomicISub | Op::AtomicIDecrement => Atomic::Unsigned("sub"),
        Op::AtomicUMin => Atomic::Unsigned("min"),
        Op::AtomicUMax => Atomic::Unsigned("max"),
        Op::AtomicSMin => Atomic::Signed("min"),
        Op::AtomicSMax => Atomic::Signed("max"),
        Op::AtomicAnd => Atomic::Unsigned("and"),
        Op::AtomicOr => Atomic::Unsigned("or"),
        Op::AtomicXor => Atomic::Unsigned("xor"),
        Op::AtomicFAddEXT => Atomic::Float("ADD", "old + value"),
        Op::AtomicFMinEXT => Atomic::Float("MIN", "fmin(old, value)"),
        Op::AtomicFMaxEXT => Atomic::Float("MAX", "fmax(old, value)"),
        _ => return None,
    })
}

impl Translator<'_> {
    /// False if the instruction is of another kind.
    pub(super) fn synchronization(&mut self, instruction: &Instruction) -> Result<bool> {
        let [first, second, third] = [0, 1, 2].map(|index| instruction.operand(index));
        match (instruction.op, atomic(instruction.op)) {
            (_, Some(atomic)) => {
                self.fence(second, third, MemorySemantics::RELEASE)?;
                self.atomic(instruction, atomic)?;
                self.fence(second, third, MemorySemantics::ACQUIRE)?;
            }
            (Op::MemoryBarrier, _) => {
                self.fence(first, second, MemorySemantics::ACQUIRE | MemorySemantics::RELEASE)?
            }
            (Op::ControlBarrier, _) => {
                if self.reaches_past_workgroup(second)? {
                    self.fence(second, third, MemorySemantics::ACQUIRE | MemorySemantics::RELEASE)?;
                }
                match (
                    self.takes_turns,
                    self.survey.meetings_at(self.constants, instruction).subgroup,
                ) {
                    (true, true) => self.give_up_turn("GP_AT_SUBGROUP")?,
                    (true, false) => self.give_up_turn("GP_AT_BARRIER")?,
                    (false, true) => self.line("GP_REJOIN(gp_active(&c->subgroup));".into())?,
                    (false, false) => self.line("GP_BARRIER();".into())?,
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn reaches_past_workgroup(&self, scope: Id) -> Result<bool> {
        Ok(matches!(
            Scope::from_u32(self.number(scope)?),
            Some(Scope::Device | Scope::CrossDevice | Scope::QueueFamily)
        ))
    }

    /// If `semantics` orders memory on this `side` of the operation.
    fn fence(&mut self, scope: Id, semantics: Id, side: MemorySemantics) -> Result<()> {
        let semantics = MemorySemantics::from_bits_truncate(self.number(semantics)?);
        if !semantics.intersects(
            side | MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::SEQUENTIALLY_CONSISTENT,
        ) {
            return Ok(());
        }
        let buffers =
            semantics.intersects(MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY);
        self.line(
            if buffers && self.reaches_past_workgroup(scope)? {
                "GP_FENCE_DEVICE();"
            } else {
                "GP_FENCE_WORKGROUP();"
            }
            .into(),
        )
    }

    fn atomic(&mut self, instruction: &Instruction, atomic: Atomic) -> Result<()> {
        let (pointer, (_, ty)) =
            (instruction.operand(0), self.module.target_of(instruction.operand(0))?);
        let scalar = self.scalar(ty)?;
        let (space, address, fits) = match self.pointer(pointer)? {
            Pointer::Place(place) if scalar.bits >= 32 => {
                let location = self.location(&place, ty)?;
                (place.space, format!("GP_ADDRESS({location})"), format!("GP_FITS({location})"))
            }
            Pointer::Object(object) if scalar.bits >= 32 && object.space == "__local " => {
                (object.space, self.pointer_value(pointer)?, "1".into())
            }
            _ => {
                return Err(untranslatable(format_args!(
                    "Op{:?} on this type or storage class",
                    instruction.op
                )));
            }
        };
        let operands = match instruction.op {
            Op::AtomicCompareExchange => {
                vec![self.value(instruction.operand(5))?, self.value(instruction.operand(4))?]
            }
            Op::AtomicIIncrement | Op::AtomicIDecrement | Op::AtomicLoad => vec![scalar.literal(1)],
            _ => vec![self.value(instruction.operand(3))?],
        };
        let typed = |ty: &str| format!("(volatile {space}{ty} *){address}");
        let call = |name: &str, ty: &str| {
            let operands: Vec<_> =
                operands.iter().map(|operand| format!("({ty}){}", scalar.raw(operand))).collect();
            scalar.with_raw(&format!(
                "GP_ATOMIC{}({name}, {}, {})",
                scalar.bits,
                typed(ty),
                operands.join(", ")
            ))
        };
        let old = match atomic {
            Atomic::Store => {
                return self.line(format!(
                    "if ({fits}) *{} = {};",
                    typed(scalar.name()),
                    operands[0]
                ));
            }
            Atomic::Load => format!("*{}", typed(scalar.name())),
            Atomic::Unsigned(name) => call(name, Scalar::int(scalar.bits).name()),
            Atomic::Signed(name) => call(name, scalar.signed_name()),
            Atomic::Float(name, combined) => {
                let (float, int, bits) =
                    (scalar.name(), Scalar::int(scalar.bits).name(), scalar.bits);
                let place = space.trim_matches(['_', ' ']);
                let helper = self.declare_once(
                    "atomic",
                    format!(
                        "GP_DEFINE_ATOMIC_{name}(@, {place}, {float}, {int}, {bits}, {combined})"
                    ),
                )?;
                format!("{helper}({}, {})", typed(int), operands[0])
            }
        };
        self.define(instruction, &format!("{fits} ? {old} : 0"))
    }
}
