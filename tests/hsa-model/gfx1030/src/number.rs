//! The types that operands have, and bit fields.

use half::f16;

/// `width` bits, fewer than 32 or all of them, from `shift` up.
#[inline(always)]
pub fn bits(value: u32, shift: u32, width: u32) -> u32 {
    value >> shift & low_bits(width) as u32
}

#[inline(always)]
pub fn low_bits(width: u32) -> u64 {
    u64::MAX.unbounded_shr(64u32.wrapping_sub(width))
}

/// The low `width` bits as a signed number; zero if there are none.
#[inline(always)]
pub fn signed(value: u64, width: u32) -> i64 {
    let unused = 64u32.wrapping_sub(width);
    (value as i64).unbounded_shl(unused).unbounded_shr(unused)
}

/// The result of a bit search that counted `count` bits of `width`: all ones if it found none.
#[inline(always)]
pub fn found(count: u32, width: u32) -> u32 {
    if count < width { count } else { !0 }
}

/// Whether the comparison holds whose bits allow less, equal, greater and unordered, lowest first.
#[inline(always)]
pub fn compare<T: PartialOrd>(allowed: u32, a: T, b: T) -> bool {
    let (less, equal, greater) = (a < b, a == b, a > b);
    let allows = |bit: u32| allowed & bit != 0;
    less & allows(1)
        | equal & allows(2)
        | greater & allows(4)
        | !(less | equal | greater) & allows(8)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Unsigned,
    Signed,
    Float,
    /// The lane's bit of a scalar mask.
    Flag,
    /// These two come from the wave, not from the instruction.
    LaneIndex,
    IeeeMode,
}

/// What decoding needs to know of a type.
#[derive(Clone, Copy)]
pub struct Kind {
    pub class: Class,
    pub bits: u32,
    pub obeys_denormal_mode: bool,
}

impl Kind {
    pub const fn new(class: Class, bits: u32) -> Self {
        Self { class, bits, obeys_denormal_mode: matches!(class, Class::Float) }
    }

    #[inline]
    pub fn rows(self) -> usize {
        if self.bits == 64 { 2 } else { 1 }
    }

    /// The sign's place in the highest row.
    pub fn sign(self) -> u32 {
        if self.bits == 16 { 1 << 15 } else { 1 << 31 }
    }
}

/// What one lane of an operand holds.
pub trait Lane: Copy + 'static {
    const KIND: Kind;
    fn unpack(bits: u64) -> Self;
    fn pack(self) -> u64;
}

/// The lane's number in its wave.
#[derive(Clone, Copy)]
pub struct LaneIndex(pub u32);

/// Whether signalling NaNs get IEEE 754's treatment.
#[derive(Clone, Copy)]
pub struct Ieee(pub bool);

macro_rules! lanes {
    ($($type:ty: $class:ident $bits:literal, $unpack:expr, $pack:expr;)*) => {$(
        impl Lane for $type {
            const KIND: Kind = Kind::new(Class::$class, $bits);
            #[inline(always)]
            fn unpack(bits: u64) -> Self {
                $unpack(bits)
            }
            #[inline(always)]
            fn pack(self) -> u64 {
                $pack(self)
            }
        }
    )*};
}

lanes! {
    u16: Unsigned 16, |x| x as u16, u64::from;
    u32: Unsigned 32, |x| x as u32, u64::from;
    u64: Unsigned 64, |x| x, |x| x;
    i16: Signed 16, |x| x as i16, |x| x as u16 as u64;
    i32: Signed 32, |x| x as i32, |x| x as u32 as u64;
    i64: Signed 64, |x| x as i64, |x| x as u64;
    f16: Float 16, |x| f16::from_bits(x as u16), |x: f16| x.to_bits().into();
    f32: Float 32, |x| f32::from_bits(x as u32), |x: f32| x.to_bits().into();
    f64: Float 64, f64::from_bits, f64::to_bits;
    bool: Flag 1, |x| x as u32 != 0, u64::from;
    LaneIndex: LaneIndex 32, |x| LaneIndex(x as u32), |x: LaneIndex| x.0.into();
    Ieee: IeeeMode 1, |x| Ieee(x as u32 != 0), |x: Ieee| x.0.into();
}

/// Most arithmetic is written once, in doubles, which are wide enough that rounding twice does no
/// harm.
pub trait Float: Lane + PartialOrd {
    const FRACTION_BITS: u32;
    const SIGN: u64 = 1 << (Self::KIND.bits - 1);
    const QUIET: u64 = 1 << (Self::FRACTION_BITS - 1);
    const INFINITY: u64 = Self::SIGN - (1 << Self::FRACTION_BITS);
    const BIAS: i32 = (Self::INFINITY >> (Self::FRACTION_BITS + 1)) as i32;

    fn wide(self) -> f64;
    fn narrow(value: f64) -> Self;

    #[inline(always)]
    fn fma(self, b: Self, c: Self) -> Self {
        Self::narrow(self.wide().mul_add(b.wide(), c.wide()))
    }

    #[inline(always)]
    fn biased_exponent(self) -> i32 {
        ((self.pack() & Self::INFINITY) >> Self::FRACTION_BITS) as i32
    }

    #[inline(always)]
    fn is_negative(self) -> bool {
        self.pack() & Self::SIGN != 0
    }

    #[inline(always)]
    fn is_not_a_number(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    #[inline(always)]
    fn is_signalling(self) -> bool {
        self.is_not_a_number() & (self.pack() & Self::QUIET == 0)
    }

    #[inline(always)]
    fn quieted(self) -> Self {
        Self::unpack(self.pack() | Self::QUIET)
    }

    #[inline(always)]
    fn flushed(self) -> Self {
        if self.biased_exponent() == 0 { Self::unpack(self.pack() & Self::SIGN) } else { self }
    }
}

impl Float for f16 {
    const FRACTION_BITS: u32 = 10;

    fn wide(self) -> f64 {
        self.to_f32().into()
    }

    /// `f16::from_f64` rounds twice. Rounding to odd on the way makes that harmless.
    fn narrow(value: f64) -> Self {
        const LOST: u64 = (1 << 29) - 1;
        let sticky = u64::from(value.to_bits() & LOST != 0) << 29;
        Self::from_f32(f64::from_bits(value.to_bits() & !LOST | sticky) as f32)
    }
}

impl Float for f32 {
    const FRACTION_BITS: u32 = 23;

    #[inline(always)]
    fn wide(self) -> f64 {
        self.into()
    }

    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value as f32
    }

    #[inline(always)]
    fn fma(self, b: Self, c: Self) -> Self {
        self.mul_add(b, c)
    }
}

impl Float for f64 {
    const FRACTION_BITS: u32 = 52;

    #[inline(always)]
    fn wide(self) -> f64 {
        self
    }

    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value
    }
}

/// Two to a power that a normal double can hold.
#[inline(always)]
pub fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits((exponent.wrapping_add(1023) as u64) << 52)
}

/// As in C, but with exponent 0 for infinities and NaNs.
#[inline]
pub fn frexp(value: f64) -> (f64, i32) {
    if value == 0.0 || !value.is_finite() {
        return (value, 0);
    }
    let lift = if value.is_normal() { 0 } else { 64 };
    let normal = value * power_of_two(lift);
    let fraction = normal.to_bits() & !<f64 as Float>::INFINITY | 0.5f64.to_bits();
    (f64::from_bits(fraction), normal.biased_exponent() - 1022 - lift)
}

#[inline]
pub fn ldexp<T: Float>(value: T, exponent: i32) -> T {
    let (fraction, own) = frexp(value.wide());
    let total = own.saturating_add(exponent).clamp(-1100, 1100);
    // Only the second product can round.
    T::narrow(fraction * power_of_two(total / 2) * power_of_two(total - total / 2))
}
