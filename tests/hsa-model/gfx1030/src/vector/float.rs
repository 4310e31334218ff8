//! Floating-point operations and conversions, by VOP3 opcode.
//!
//! Where hardware approximates, the result here is as exact as the host's mathematics library.

use std::f64::consts::TAU;

use half::f16;

use super::division;
use super::operation::{Operation, op, unflushed_op};
use super::packed::float_dot;
use crate::number::{Float, Ieee, Lane, frexp, ldexp, signed};

pub fn find(opcode: u32) -> Option<Operation> {
    single(opcode)
        .or_else(|| double(opcode))
        .or_else(|| half(opcode))
        .or_else(|| conversion(opcode))
}

fn single(opcode: u32) -> Option<Operation> {
    match opcode {
        0x102 => float_dot(),
        0x103 => op(|a: f32, b: f32| a + b),
        0x104 => op(|a: f32, b: f32| a - b),
        0x105 => op(|a: f32, b: f32| b - a),
        // In the legacy forms zero times anything is zero.
        0x106 | 0x140 => {
            op(|a: f32, b: f32, c: f32| if a == 0.0 || b == 0.0 { c + 0.0 } else { a.fma(b, c) })
        }
        0x107 => op(|a: f32, b: f32| if a == 0.0 || b == 0.0 { 0.0 } else { a * b }),
        0x108 => op(|a: f32, b: f32| a * b),
        0x10f => op(minimum::<f32>),
        0x110 => op(maximum::<f32>),
        0x12b..=0x12d | 0x14b => op(f32::fma),
        0x151 => op(least::<f32>),
        0x154 => op(greatest::<f32>),
        0x157 => op(median::<f32>),
        0x15f => op(division::fix_up::<f32>),
        0x16d => op(division::scale::<f32>),
        0x16f => unflushed_op(division::scaled_fma::<f32>),
        0x1a0 => op(fraction::<f32>),
        0x1a1 => op(f32::trunc),
        0x1a2 => op(f32::ceil),
        0x1a3 => op(f32::round_ties_even),
        0x1a4 => op(f32::floor),
        0x1a5 => without_denormals(f64::exp2),
        0x1a7 => without_denormals(f64::log2),
        0x1aa | 0x1ab => without_denormals(f64::recip),
        0x1ae => without_denormals(|a| a.sqrt().recip()),
        0x1b3 => without_denormals(f64::sqrt),
        0x1b5 => unary::<f32>(sine),
        0x1b6 => unary::<f32>(cosine),
        0x1bf => op(|a: f32| frexp(a.wide()).1),
        0x1c0 => unary::<f32>(|a| frexp(a).0),
        0x362 => op(ldexp::<f32>),
        _ => None,
    }
}

fn double(opcode: u32) -> Option<Operation> {
    match opcode {
        0x14c => op(f64::fma),
        0x160 => op(division::fix_up::<f64>),
        0x164 => op(|a: f64, b: f64| a + b),
        0x165 => op(|a: f64, b: f64| a * b),
        0x166 => op(minimum::<f64>),
        0x167 => op(maximum::<f64>),
        0x168 => op(ldexp::<f64>),
        0x16e => op(division::scale::<f64>),
        0x170 => unflushed_op(division::scaled_fma::<f64>),
        0x174 => op(division::two_over_pi_segment),
        0x197 => op(f64::trunc),
        0x198 => op(f64::ceil),
        0x199 => op(f64::round_ties_even),
        0x19a => op(f64::floor),
        0x1af => op(f64::recip),
        0x1b1 => op(|a: f64| a.sqrt().recip()),
        0x1b4 => op(f64::sqrt),
        0x1bc => op(|a: f64| frexp(a).1),
        0x1bd => op(|a: f64| frexp(a).0),
        0x1be => op(fraction::<f64>),
        _ => None,
    }
}

fn half(opcode: u32) -> Option<Operation> {
    match opcode {
        0x132 => op(|a: f16, b: f16| a + b),
        0x133 => op(|a: f16, b: f16| a - b),
        0x134 => op(|a: f16, b: f16| b - a),
        0x135 => op(|a: f16, b: f16| a * b),
        0x136..=0x138 | 0x34b => op(f16::fma),
        0x139 => op(maximum::<f16>),
        0x13a => op(minimum::<f16>),
        0x13b => op(|a: f16, exponent: i16| ldexp(a, exponent.into())),
        0x1d4 => unary::<f16>(f64::recip),
        0x1d5 => unary::<f16>(f64::sqrt),
        0x1d6 => unary::<f16>(|a| a.sqrt().recip()),
        0x1d7 => unary::<f16>(f64::log2),
        0x1d8 => unary::<f16>(f64::exp2),
        0x1d9 => unary::<f16>(|a| frexp(a).0),
        0x1da => op(|a: f16| frexp(a.wide()).1 as i16),
        0x1db => unary::<f16>(f64::floor),
        0x1dc => unary::<f16>(f64::ceil),
        0x1dd => unary::<f16>(f64::trunc),
        0x1de => unary::<f16>(f64::round_ties_even),
        0x1df => op(fraction::<f16>),
        0x1e0 => unary::<f16>(sine),
        0x1e1 => unary::<f16>(cosine),
        0x311 => op(|a: f16, b: f16| pack(a, b)),
        0x351 => op(least::<f16>),
        0x354 => op(greatest::<f16>),
        0x357 => op(median::<f16>),
        0x35f => op(division::fix_up::<f16>),
        _ => None,
    }
}

/// Rust's casts saturate and turn NaN into zero, as the hardware's do.
fn conversion(opcode: u32) -> Option<Operation> {
    match opcode {
        0x12f => op(|a: f32, b: f32| pack(half_toward_zero(a), half_toward_zero(b))),
        0x15e => op(|a: f32, index: u32, into: u32| {
            let shift = index % 4 * 8; // cvt_pk_u8
            into & !(0xff << shift) | u32::from(a.round_ties_even() as u8) << shift
        }),
        0x183 => op(|a: f64| a as i32),
        0x184 => op(|a: i32| f64::from(a)),
        0x185 => op(|a: i32| a as f32),
        0x186 => op(|a: u32| a as f32),
        0x187 => op(|a: f32| a as u32),
        0x188 => op(|a: f32| a as i32),
        0x18a => op(f16::from_f32),
        0x18b => op(f16::to_f32),
        0x18c => op(|a: f32| (a.wide() + 0.5).floor() as i32),
        0x18d => op(|a: f32| a.floor() as i32),
        0x18e => op(|a: u32| signed(a.into(), 4) as f32 / 16.0),
        0x18f => op(f32::narrow),
        0x190 => op(f32::wide),
        0x191..=0x194 => {
            let shift = 8 * (opcode - 0x191); // cvt_f32_ubyteN
            op(move |a: u32| f32::from(a.wrapping_shr(shift) as u8))
        }
        0x195 => op(|a: f64| a as u32),
        0x196 => op(|a: u32| f64::from(a)),
        0x1d0 => op(|a: u16| f16::from_f32(a.into())),
        0x1d1 => op(|a: i16| f16::from_f32(a.into())),
        0x1d2 => op(|a: f16| a.to_f32() as u16),
        0x1d3 => op(|a: f16| a.to_f32() as i16),
        0x1e3 => op(signed_normalized::<f16>),
        0x1e4 => op(normalized::<f16>),
        0x312 => op(|a: f16, b: f16| pack(signed_normalized(a), signed_normalized(b))),
        0x313 => op(|a: f16, b: f16| pack(normalized(a), normalized(b))),
        0x368 => op(|a: f32, b: f32| pack(signed_normalized(a), signed_normalized(b))),
        0x369 => op(|a: f32, b: f32| pack(normalized(a), normalized(b))),
        _ => None,
    }
}

fn unary<T: Float>(function: impl Fn(f64) -> f64 + 'static) -> Option<Operation> {
    op(move |a: T| T::narrow(function(a.wide())))
}

/// These single-precision instructions flush denormals in and out, whatever the mode.
fn without_denormals(function: impl Fn(f64) -> f64 + 'static) -> Option<Operation> {
    op(move |a: f32| f32::narrow(function(a.flushed().wide())).flushed())
}

fn sine(turns: f64) -> f64 {
    // Folded into the first quarter turn, so that half turns give exact zeros.
    let part = turns % 1.0;
    let (sign, part) =
        if part.abs() > 0.5 { (-1.0, part - 0.5f64.copysign(part)) } else { (1.0, part) };
    sign * (TAU * part.abs().min(0.5 - part.abs())).sin().copysign(part)
}

fn cosine(turns: f64) -> f64 {
    sine(0.25 - turns.abs() % 1.0)
}

/// Never rounds up to 1.
#[inline(always)]
fn fraction<T: Float>(a: T) -> T {
    let below_one = T::unpack(T::narrow(1.0).pack() - 1);
    let rounded = T::narrow(a.wide() - a.wide().floor());
    if rounded > below_one { below_one } else { rounded }
}

/// Gives the one that is a number, but in IEEE mode a signalling NaN wins.
#[inline(always)]
fn choose<T: Float>(a: T, b: T, Ieee(ieee): Ieee, prefers_a: bool) -> T {
    if ieee & a.is_signalling() {
        a.quieted()
    } else if ieee & b.is_signalling() {
        b.quieted()
    } else if prefers_a | b.is_not_a_number() {
        a
    } else {
        b
    }
}

#[inline(always)]
pub fn minimum<T: Float>(a: T, b: T, ieee: Ieee) -> T {
    choose(a, b, ieee, (a < b) | (a == b) & a.is_negative())
}

#[inline(always)]
pub fn maximum<T: Float>(a: T, b: T, ieee: Ieee) -> T {
    choose(a, b, ieee, (a > b) | (a == b) & b.is_negative())
}

#[inline(always)]
fn least<T: Float>(a: T, b: T, c: T, ieee: Ieee) -> T {
    minimum(minimum(a, b, ieee), c, ieee)
}

#[inline(always)]
fn greatest<T: Float>(a: T, b: T, c: T, ieee: Ieee) -> T {
    maximum(maximum(a, b, ieee), c, ieee)
}

#[inline(always)]
fn median<T: Float>(a: T, b: T, c: T, ieee: Ieee) -> T {
    if a.is_not_a_number() | b.is_not_a_number() | c.is_not_a_number() {
        least(a, b, c, ieee)
    } else {
        maximum(minimum(a, b, ieee), minimum(maximum(a, b, ieee), c, ieee), ieee)
    }
}

fn pack<T: Lane>(low: T, high: T) -> u32 {
    (low.pack() | high.pack() << 16) as u32
}

fn half_toward_zero(a: f32) -> f16 {
    let nearest = f16::from_f32(a);
    f16::from_bits(nearest.to_bits() - u16::from(nearest.to_f32().abs() > a.abs()))
}

fn normalized<T: Float>(a: T) -> u16 {
    (a.wide() * 65535.0).round_ties_even() as u16
}

fn signed_normalized<T: Float>(a: T) -> i16 {
    (a.wide().clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16
}
