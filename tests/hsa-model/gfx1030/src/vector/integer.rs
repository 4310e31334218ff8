//! Integer and bitwise operations, by VOP3 opcode.

use super::operation::{Operation, op};
use super::packed::integer_dot;
use crate::number::{Lane, LaneIndex, bits, found, low_bits};
use crate::wave::join;

pub fn find(opcode: u32) -> Option<Operation> {
    match opcode {
        0x101 => op(|a: u32, b: u32, takes_b: bool| if takes_b { b } else { a }), // cndmask
        0x109 => op(|a: i32, b: i32| i24(a).wrapping_mul(i24(b))),
        0x10a => op(|a: i32, b: i32| high_signed(i24(a), i24(b))),
        0x10b => op(|a: u32, b: u32| u24(a).wrapping_mul(u24(b))),
        0x10c => op(|a: u32, b: u32| high(u24(a), u24(b))),
        0x10d => integer_dot(8, true, false),
        0x111 => op(i32::min),
        0x112 => op(i32::max),
        0x113 => op(u32::min),
        0x114 => op(u32::max),
        0x116 => op(|count: u32, a: u32| a.wrapping_shr(count)),
        0x118 => op(|count: u32, a: i32| a.wrapping_shr(count)),
        0x11a => op(|count: u32, a: u32| a.wrapping_shl(count)),
        0x11b => op(|a: u32, b: u32| a & b),
        0x11c => op(|a: u32, b: u32| a | b),
        0x11d => op(|a: u32, b: u32| a ^ b),
        0x11e => op(|a: u32, b: u32| !(a ^ b)),
        0x125 | 0x37f => op(u32::wrapping_add),
        0x126 | 0x376 => op(u32::wrapping_sub),
        0x127 => op(|a: u32, b: u32| b.wrapping_sub(a)),
        0x128 => op(add_with_carry),
        0x129 => op(subtract_with_borrow),
        0x12a => op(|a: u32, b: u32, borrow: bool| subtract_with_borrow(b, a, borrow)),

        0x142 => op(|a: i32, b: i32, c: i32| i24(a).wrapping_mul(i24(b)).wrapping_add(c)),
        0x143 => op(|a: u32, b: u32, c: u32| u24(a).wrapping_mul(u24(b)).wrapping_add(c)),
        0x148 => op(|a: u32, shift: u32, width: u32| a.wrapping_shr(shift) & ones(width)), // bfe
        0x149 => op(signed_field),
        0x14a => op(|chosen: u32, a: u32, b: u32| chosen & a | !chosen & b), // bfi
        0x14d => op(|a: u32, b: u32, c: u32| {
            bytes(|at| (byte(a, at) + byte(b, at) + byte(c, at) % 2) / 2)
        }), // lerp
        0x14e => op(|a: u32, b: u32, count: u32| (join(b, a) >> (count % 32)) as u32), // alignbit
        0x14f => op(|a: u32, b: u32, count: u32| (join(b, a) >> (count % 4 * 8)) as u32),
        0x152 => op(least::<i32>),
        0x153 => op(least::<u32>),
        0x155 => op(greatest::<i32>),
        0x156 => op(greatest::<u32>),
        0x158 => op(median::<i32>),
        0x159 => op(median::<u32>),
        0x15a => op(|a: u32, b: u32, c: u32| differences(a, b, 8).wrapping_add(c)), // sad
        0x15b => op(|a: u32, b: u32, c: u32| (differences(a, b, 8) << 16).wrapping_add(c)),
        0x15c => op(|a: u32, b: u32, c: u32| differences(a, b, 16).wrapping_add(c)),
        0x15d => op(|a: u32, b: u32, c: u32| a.abs_diff(b).wrapping_add(c)),
        0x169 => op(u32::wrapping_mul),
        0x16a => op(high),
        0x16c => op(high_signed),
        0x171 => op(|a: u32, b: u32, c: u32| {
            let counted = bytes(|at| if byte(b, at) == 0 { 0 } else { 0xff });
            differences(a & counted, b, 8).wrapping_add(c) // msad
        }),
        0x176 => {
            op(|a: u32, b: u32, c: u64| u64::from(a).wrapping_mul(b.into()).overflowing_add(c))
        }
        0x177 => op(|a: i32, b: i32, c: i64| {
            // The flag is bit 64 of the exact sum.
            let (sum, overflows) = i64::from(a).wrapping_mul(b.into()).overflowing_add(c);
            (sum, (sum < 0) != overflows)
        }),
        0x178 => op(|a: u32, b: u32, c: u32| a ^ b ^ c),

        0x181 => op(|a: u32| a),
        0x1b7 => op(|a: u32| !a),
        0x1b8 => op(u32::reverse_bits),
        0x1b9 => op(|a: u32| found(a.leading_zeros(), 32)),
        0x1ba => op(|a: u32| found(a.trailing_zeros(), 32)),
        0x1bb => op(|a: i32| found((a ^ a >> 31).leading_zeros(), 32)),
        0x1e2 => {
            op(|a: i32| ((a as i16).clamp(0, 255) | ((a >> 16) as i16).clamp(0, 255) << 8) as u16)
        } // sat_pk

        0x2ff => op(|count: u32, a: u64| a.wrapping_shl(count)),
        0x300 => op(|count: u32, a: u64| a.wrapping_shr(count)),
        0x301 => op(|count: u32, a: i64| a.wrapping_shr(count)),
        0x303 | 0x30d => op(u16::wrapping_add),
        0x304 | 0x30e => op(u16::wrapping_sub),
        0x305 => op(u16::wrapping_mul),
        0x307 => op(|count: u16, a: u16| a.wrapping_shr(count.into())),
        0x308 => op(|count: u16, a: i16| a.wrapping_shr(count.into())),
        0x309 => op(u16::max),
        0x30a => op(i16::max),
        0x30b => op(u16::min),
        0x30c => op(i16::min),
        0x30f => op(|a: u32, b: u32| add_with_carry(a, b, false)),
        0x310 => op(|a: u32, b: u32| subtract_with_borrow(a, b, false)),
        0x314 => op(|count: u16, a: u16| a.wrapping_shl(count.into())),
        0x319 => op(|a: u32, b: u32| subtract_with_borrow(b, a, false)),
        0x340 | 0x35e => op(|a: u16, b: u16, c: u16| a.wrapping_mul(b).wrapping_add(c)),
        0x344 => op(|a: u32, b: u32, selectors: u32| {
            bytes(|at| select_byte(join(b, a), byte(selectors, at)))
        }), // perm
        0x345 => op(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        0x346 => op(|a: u32, count: u32, c: u32| a.wrapping_shl(count).wrapping_add(c)),
        0x347 => op(|a: u32, b: u32, count: u32| a.wrapping_add(b).wrapping_shl(count)),
        0x352 => op(least::<i16>),
        0x353 => op(least::<u16>),
        0x355 => op(greatest::<i16>),
        0x356 => op(greatest::<u16>),
        0x358 => op(median::<i16>),
        0x359 => op(median::<u16>),
        0x363 => op(|width: u32, shift: u32| ones(width).wrapping_shl(shift)), // bfm
        0x364 => op(|a: u32, sum: u32| a.count_ones().wrapping_add(sum)),
        0x365 => op(|mask: u32, sum: u32, lane: LaneIndex| {
            count_below(join(mask, 0), lane).wrapping_add(sum)
        }), // mbcnt
        0x366 => op(|mask: u32, sum: u32, lane: LaneIndex| {
            count_below(join(0, mask), lane).wrapping_add(sum)
        }),
        0x36a => op(|a: u32, b: u32| a.min(0xffff) | b.min(0xffff) << 16), // cvt_pk
        0x36b => {
            op(|a: i32, b: i32| a.clamp(-0x8000, 0x7fff) & 0xffff | b.clamp(-0x8000, 0x7fff) << 16)
        }
        0x36d => op(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        0x36f => op(|a: u32, count: u32, c: u32| a.wrapping_shl(count) | c),
        0x371 => op(|a: u32, b: u32, c: u32| a & b | c),
        0x372 => op(|a: u32, b: u32, c: u32| a | b | c),
        0x373 => op(|a: u16, b: u16, c: u32| (u32::from(a) * u32::from(b)).wrapping_add(c)),
        0x375 => op(|a: i16, b: i16, c: i32| (i32::from(a) * i32::from(b)).wrapping_add(c)),
        _ => None,
    }
}

/// The same with the clamp bit set.
pub fn find_saturating(opcode: u32) -> Option<Operation> {
    let unsigned = |exact: u64| exact.min(u32::MAX.into()) as u32;
    let signed = |exact: i64| exact.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    match opcode {
        0x109 => op(|a: i32, b: i32| i24(a).saturating_mul(i24(b))),
        0x10b => op(|a: u32, b: u32| u24(a).saturating_mul(u24(b))),
        0x125 => op(u32::saturating_add),
        0x126 => op(u32::saturating_sub),
        0x127 => op(|a: u32, b: u32| b.saturating_sub(a)),
        0x142 => op(move |a: i32, b: i32, c: i32| {
            signed(i64::from(i24(a)) * i64::from(i24(b)) + i64::from(c))
        }),
        0x143 => {
            op(move |a: u32, b: u32, c: u32| unsigned(u24(a).pack() * u24(b).pack() + c.pack()))
        }
        0x303 => op(u16::saturating_add),
        0x304 => op(u16::saturating_sub),
        0x305 => op(u16::saturating_mul),
        0x30d => op(i16::saturating_add),
        0x30e => op(i16::saturating_sub),
        0x30f => op(|a: u32, b: u32| (a.saturating_add(b), a > !b)),
        0x310 => op(|a: u32, b: u32| (a.saturating_sub(b), a < b)),
        0x319 => op(|a: u32, b: u32| (b.saturating_sub(a), b < a)),
        0x340 => op(|a: u16, b: u16, c: u16| a.saturating_mul(b).saturating_add(c)),
        0x35e => op(|a: i16, b: i16, c: i16| {
            (i32::from(a) * i32::from(b) + i32::from(c)).clamp(-0x8000, 0x7fff) as i16
        }),
        0x376 => op(i32::saturating_sub),
        0x37f => op(i32::saturating_add),
        _ => None,
    }
}

#[inline(always)]
fn u24(a: u32) -> u32 {
    a & 0xff_ffff
}

#[inline(always)]
fn i24(a: i32) -> i32 {
    a << 8 >> 8
}

#[inline(always)]
fn high(a: u32, b: u32) -> u32 {
    (u64::from(a).wrapping_mul(b.into()) >> 32) as u32
}

#[inline(always)]
fn high_signed(a: i32, b: i32) -> i32 {
    (i64::from(a).wrapping_mul(b.into()) >> 32) as i32
}

#[inline(always)]
fn add_with_carry(a: u32, b: u32, carry: bool) -> (u32, bool) {
    let sum = a.wrapping_add(b).wrapping_add(carry.into());
    (sum, (sum < a) | carry & (sum == a))
}

#[inline(always)]
fn subtract_with_borrow(a: u32, b: u32, borrow: bool) -> (u32, bool) {
    (a.wrapping_sub(b).wrapping_sub(borrow.into()), (a < b) | borrow & (a == b))
}

#[inline(always)]
fn ones(width: u32) -> u32 {
    !u32::MAX.wrapping_shl(width)
}

#[inline(always)]
fn signed_field(a: i32, shift: u32, width: u32) -> i32 {
    let unused = width.wrapping_neg();
    if width.is_multiple_of(32) {
        0
    } else {
        a.wrapping_shr(shift).wrapping_shl(unused).wrapping_shr(unused)
    }
}

#[inline(always)]
fn least<T: Ord>(a: T, b: T, c: T) -> T {
    a.min(b).min(c)
}

#[inline(always)]
fn greatest<T: Ord>(a: T, b: T, c: T) -> T {
    a.max(b).max(c)
}

#[inline(always)]
fn median<T: Ord + Copy>(a: T, b: T, c: T) -> T {
    a.min(b).max(a.max(b).min(c))
}

#[inline(always)]
fn byte(word: u32, shift: u32) -> u32 {
    word >> shift & 0xff
}

/// A word from the byte for each shift.
#[inline(always)]
fn bytes(at: impl Fn(u32) -> u32) -> u32 {
    at(0) | at(8) << 8 | at(16) << 16 | at(24) << 24
}

#[inline(always)]
fn select_byte(from: u64, selector: u32) -> u32 {
    match selector {
        0..8 => (from >> (8 * selector)) as u32 & 0xff,
        8..12 => ((from >> (16 * (selector - 8) + 15)) as u32 & 1) * 0xff,
        12 => 0,
        _ => 0xff,
    }
}

fn differences(a: u32, b: u32, width: u32) -> u32 {
    (0..32).step_by(width as usize).map(|at| bits(a, at, width).abs_diff(bits(b, at, width))).sum()
}

#[inline(always)]
fn count_below(mask: u64, lane: LaneIndex) -> u32 {
    (mask & low_bits(lane.0)).count_ones()
}
