//! Floating-point arithmetic, which must be exact, and the device library's functions, which must
//! be close.

use fastrand::Rng;
use half::f16;

use crate::expressions::{Case, Suite, inputs};

macro_rules! float_tests {
    ($($module:ident: $type:ident, $bits:ty, $name:literal;)*) => {$(mod $module {
        use super::*;

        type T = $type;
        const TINY: T = T::from_bits(1);
        const EDGES: [T; 18] = [
            0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -3.5, 3.0, 1e10, T::MAX, T::MIN, T::MAX / 3.0, T::MIN_POSITIVE, TINY,
            TINY * -3.0, T::INFINITY, T::NEG_INFINITY, T::NAN,
        ];

        fn random(rng: &mut Rng) -> T {
            match rng.u8(..4) {
                0 => (rng.f64() * 8.0 - 4.0) as T,
                1 => T::from_bits(rng.u64(..1 << (T::MANTISSA_DIGITS + 2)) as $bits),
                _ => Some(T::from_bits(rng.u64(..) as $bits)).filter(|value| !value.is_nan()).unwrap_or(T::NAN),
            }
        }

        fn is_same(a: T, b: T) -> bool {
            a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
        }

        fn suite(count: usize, agree: fn(T, T) -> bool) -> Suite<'static, T> {
            Suite { type_name: $name, options: &[], inputs: inputs(&EDGES, count, random), agree }
        }

        #[test]
        fn arithmetic_is_exact() {
            suite(3000, is_same).check(&[
                ("a + b", |a, b, _| a + b),
                ("-fabs(a) * b", |a, b, _| -a.abs() * b),
                ("fma(a, -b, c)", |a, b, c| a.mul_add(-b, c)),
                ("fma(a, (T)10, b) - fma(a, b, (T)0.3f)", |a, b, _| a.mul_add(10.0, b) - a.mul_add(b, 0.3f32 as T)),
                ("fmin(fmax(a, b), c) + 0", |a, b, c| a.max(b).min(c) + 0.0),
                ("fmin(fmax(a * b, 0), 1) + 0", |a, b, _| if a * b > 0.0 { (a * b).min(1.0) } else { 0.0 }),
                ("floor(a) + ceil(b) - trunc(c)", |a, b, c| a.floor() + b.ceil() - c.trunc()),
                ("rint(a)", |a, _, _| a.round_ties_even()),
                ("fmod(a, b)", |a, b, _| a % b),
                ("ldexp(a, (int)(i & 0) - 30)", |a, _, _| a / (1 << 30) as T),
                ("({ int e; T m = frexp(a, &e); ldexp(m, e); })", |a, _, _| a),
                ("a < b ? c : !(a >= c) ? b : a", |a, b, c| if a < b { c } else if a >= c { a } else { b }),
                ("isnan(a) + 2 * isinf(a) + 4 * isnormal(a)", |a, _, _| {
                    (u8::from(a.is_nan()) + 2 * u8::from(a.is_infinite()) + 4 * u8::from(a.is_normal())).into()
                }),
                ("fabs(a) < 2e9f ? (int)a : 0", |a, _, _| if a.abs() < 2e9 { a as i32 as T } else { 0.0 }),
                ("a > 0 && a < 4e9f ? (uint)a : 0", |a, _, _| if a < 4e9 { a as u32 as T } else { 0.0 }),
                ("fabs(a) < 9e18f ? (long)a : 0", |a, _, _| if a.abs() < 9e18 { a as i64 as T } else { 0.0 }),
                ("(float)((double)a * 3.1)", |a, _, _| (a as f64 * 3.1) as f32 as T),
                ("(half)(float)a", |a, _, _| f16::from_f32(a as f32).into()),
            ]);
        }

        #[test]
        fn division_is_correctly_rounded() {
            let cases: &[Case<T>] = &[("a / b", |a, b, _| a / b), ("1 / a", |a, _, _| 1.0 / a)];
            suite(300_000, is_same).check(cases);
        }

        #[test]
        fn library_functions_are_close() {
            let is_close = |a: T, b: T| is_same(a, b) || a == b || a.to_bits().abs_diff(b.to_bits()) <= 4;
            fn wide(a: T, function: fn(f64) -> f64) -> T {
                function(a as f64) as T
            }
            suite(2000, is_close).check(&[
                ("sqrt(a)", |a, _, _| a.sqrt()),
                ("rsqrt(a)", |a, _, _| wide(a, |a| 1.0 / a.sqrt())),
                ("cbrt(a)", |a, _, _| wide(a, f64::cbrt)),
                ("sin(a)", |a, _, _| wide(a, f64::sin)),
                ("cos(a)", |a, _, _| wide(a, f64::cos)),
                ("tan(a)", |a, _, _| wide(a, f64::tan)),
                ("asin(a)", |a, _, _| wide(a, f64::asin)),
                ("atan2(a, b)", |a, b, _| a.atan2(b)),
                ("exp(a)", |a, _, _| wide(a, f64::exp)),
                ("exp2(a)", |a, _, _| wide(a, f64::exp2)),
                ("log(a)", |a, _, _| wide(a, f64::ln)),
                ("log2(a)", |a, _, _| wide(a, f64::log2)),
                ("pow(a, b)", |a, b, _| a.powf(b)),
                ("tanh(a)", |a, _, _| wide(a, f64::tanh)),
                ("hypot(a, b)", |a, b, _| a.hypot(b)),
            ]);
        }
    })*};
}

float_tests! {
    singles: f32, u32, "float";
    doubles: f64, u64, "double";
}

#[test]
fn denormals_are_flushed_if_the_descriptor_says_so() {
    fn flush(a: f32) -> f32 {
        if a.is_subnormal() { 0.0f32.copysign(a) } else { a }
    }
    let edges = [1e-40, -1e-39, 2e-38, 0.25, -3.0, 1e30];
    let inputs = inputs(&edges, 500, |rng| (rng.f32() - 0.5) * 1e-18f32.powi(rng.i32(0..3)));
    let options = &["-cl-denorms-are-zero"];
    Suite { type_name: "float", options, inputs, agree: |a: f32, b| a.to_bits() == b.to_bits() }
        .check(&[
            ("a * b", |a, b, _| flush(flush(a) * flush(b))),
            ("a - b", |a, b, _| flush(flush(a) - flush(b))),
            // Turns denormals on for its middle steps.
            ("a / b", |a, b, _| {
                if flush(a) == 0.0 && flush(b) == 0.0 {
                    -f32::NAN
                } else {
                    flush(flush(a) / flush(b))
                }
            }),
        ]);
}

/// Halves travel as their bits.
fn half_bits(bits: [u16; 3], formula: fn(f32, f32, f32) -> f32) -> u16 {
    let [a, b, c] = bits.map(|bits| f16::from_bits(bits).to_f32());
    f16::from_f32(formula(a, b, c)).to_bits()
}

fn random_half(rng: &mut Rng) -> u16 {
    rng.u16(..0x7c00) | rng.u16(..2) << 15
}

fn halves_agree<const ULPS: u16>(a: u16, b: u16) -> bool {
    a.abs_diff(b) <= ULPS || f16::from_bits(a).is_nan() && f16::from_bits(b).is_nan()
}

#[test]
fn halves() {
    let edges = [0, 0x8000, 1, 0x3ff, 0x400, 0x3c00, 0xbe00, 0x7bff, 0x7c00, 0xfc00, 0x7e00];
    let inputs = inputs(&edges, 3000, random_half);
    let mut suite = Suite { type_name: "half", options: &[], inputs, agree: halves_agree::<0> };
    suite.check(&[
        ("a + b", |a, b, c| half_bits([a, b, c], |a, b, _| a + b)),
        ("fabs(a) * -b", |a, b, c| half_bits([a, b, c], |a, b, _| a.abs() * -b)),
        ("a * 4", |a, b, c| half_bits([a, b, c], |a, _, _| a * 4.0)),
        ("a / b", |a, b, c| half_bits([a, b, c], |a, b, _| a / b)),
        ("a < b ? floor(a) : rint(c)", |a, b, c| {
            half_bits([a, b, c], |a, b, c| if a < b { a.floor() } else { c.round_ties_even() })
        }),
        ("fma((float)a, (float)b, 0.1f)", |a, b, c| {
            half_bits([a, b, c], |a, b, _| a.mul_add(b, 0.1))
        }),
        ("fabs(a) < 30000 ? (short)a : 0", |a, b, c| {
            half_bits([a, b, c], |a, _, _| if a.abs() < 30000.0 { (a as i16).into() } else { 0.0 })
        }),
    ]);
    suite.agree = halves_agree::<2>;
    suite.check(&[
        ("fma(a, b, c)", |a, b, c| half_bits([a, b, c], f32::mul_add)),
        ("sqrt(a)", |a, b, c| half_bits([a, b, c], |a, _, _| a.sqrt())),
        ("cosh(a)", |a, b, c| half_bits([a, b, c], |a, _, _| a.cosh())),
        ("exp2(a)", |a, b, c| half_bits([a, b, c], |a, _, _| a.exp2())),
        ("log(a)", |a, b, c| half_bits([a, b, c], |a, _, _| a.ln())),
        ("atan(a)", |a, b, c| half_bits([a, b, c], |a, _, _| a.atan())),
    ]);
}

#[test]
fn packed_halves() {
    type T = [u16; 2];
    fn each(a: T, b: T, formula: fn(f32, f32, f32) -> f32) -> T {
        [0, 1].map(|part| half_bits([a[part], b[part], 0], formula))
    }
    let inputs = inputs(&[], 1000, |rng| [random_half(rng), random_half(rng)]);
    Suite { type_name: "half2", options: &[], inputs, agree: |a: T, b| a == b }.check(&[
        ("a - b.yx", |a, [x, y], _| each(a, [y, x], |a, b, _| a - b)),
        ("a * (T)2", |a, b, _| each(a, b, |a, _, _| a * 2.0)),
        ("fma(a, (T)(1, 1), b.yy)", |a, [_, y], _| each(a, [y, y], |a, b, _| a + b)),
        ("fmax(a, -b)", |a, b, _| each(a, b, |a, b, _| a.max(-b))),
    ]);
}
