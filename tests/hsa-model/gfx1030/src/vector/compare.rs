//! The vector comparisons.

use half::f16;

use super::operation::{Flag, Operation, op, unflushed_op};
use crate::number::{Float, Lane, compare};

pub fn find(opcode: u32) -> Option<Operation> {
    let (ordered, any) = (opcode & 7, opcode & 15);
    // The bit that is left out sends the result to EXEC.
    match opcode & !0x10 {
        0x00..=0x0f => comparison::<f32>(any),
        0x20..=0x2f => comparison::<f64>(any),
        0x80..=0x87 => comparison::<i32>(ordered),
        0x88 => unflushed_op(is_in_class::<f32>),
        0x89..=0x8e => comparison::<i16>(ordered),
        0x8f => unflushed_op(is_in_class::<f16>),
        0xa0..=0xa7 => comparison::<i64>(ordered),
        0xa8 => unflushed_op(is_in_class::<f64>),
        0xa9..=0xae => comparison::<u16>(ordered),
        0xc0..=0xc7 => comparison::<u32>(ordered),
        0xc8..=0xcf => comparison::<f16>(ordered),
        0xe0..=0xe7 => comparison::<u64>(ordered),
        0xe8..=0xef => comparison::<f16>(any),
        _ => None,
    }
}

fn comparison<T: Lane + PartialOrd>(allowed: u32) -> Option<Operation> {
    op(move |a: T, b: T| Flag(compare(allowed, a, b)))
}

/// The bits are the two NaNs, then infinity, normal, denormal and zero below zero, and back up
/// above it.
#[inline(always)]
fn is_in_class<T: Float>(value: T, classes: u32) -> Flag {
    let magnitude = value.pack() & !T::SIGN;
    let size = u32::from(magnitude != 0)
        + u32::from(value.biased_exponent() != 0)
        + u32::from(magnitude == T::INFINITY);
    let class = match (value.is_not_a_number(), value.is_negative()) {
        (true, _) => u32::from(!value.is_signalling()),
        (false, true) => 5 - size,
        (false, false) => 6 + size,
    };
    Flag(classes >> class & 1 != 0)
}
