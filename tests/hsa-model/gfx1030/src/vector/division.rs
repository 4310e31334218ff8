//! The helpers around the Newton-Raphson steps of a division, and for dividing by pi.

use crate::number::{Float, ldexp, power_of_two};

/// The power of two by which operands are moved out of harm's way.
fn lift<T: Float>() -> i32 {
    2 * T::KIND.bits as i32
}

/// v_div_scale. Scales `value`, the numerator or the denominator, so that no step meets a denormal
/// or overflows. The flag says that only one of the two is scaled, which `scaled_fma` must undo.
pub fn scale<T: Float>(value: T, denominator: T, numerator: T) -> (T, bool) {
    let (d, n, lift) = (denominator.wide().abs(), numerator.wide().abs(), lift::<T>());
    let smallest_normal = power_of_two(1 - T::BIAS);
    let (inverse_is_tiny, quotient_is_tiny) = (d * smallest_normal > 1.0, n / d < smallest_normal);
    let gap = numerator.biased_exponent() - denominator.biased_exponent();
    let (denominator_by, numerator_by) = if d == 0.0 || n == 0.0 {
        return (T::narrow(f64::NAN), false);
    } else if gap >= (T::BIAS + 1) / 4 * 3 {
        (lift, 0)
    } else if d < smallest_normal {
        (lift, lift)
    } else if inverse_is_tiny {
        (-lift, if quotient_is_tiny { 0 } else { -lift })
    } else if quotient_is_tiny {
        (0, lift)
    } else if numerator.biased_exponent() <= T::FRACTION_BITS as i32 + 1 {
        (lift, lift)
    } else {
        return (value, false);
    };
    let by = if value == denominator { denominator_by } else { numerator_by };
    (ldexp(value, by), denominator_by != numerator_by)
}

/// v_div_fmas. Adds the last correction to the quotient and undoes the scaling, rounding once.
pub fn scaled_fma<T: Float>(a: T, b: T, quotient: T, is_scaled: bool) -> T {
    let (sum, lift) = (a.fma(b, quotient), lift::<T>());
    if !is_scaled {
        return sum;
    } else if quotient.biased_exponent() > T::BIAS {
        return ldexp(sum, lift);
    }
    // If the rounded sum lies midway between two denormals, what its rounding lost breaks the tie.
    let result = ldexp(sum, -lift);
    let half_step = power_of_two(lift - T::BIAS - T::FRACTION_BITS as i32);
    let is_tie = (sum.wide() - ldexp(result, lift).wide()).abs() == half_step;
    let lost = (a.wide() * power_of_two(lift))
        .mul_add(b.wide(), (quotient.wide() - sum.wide()) * power_of_two(lift));
    if is_tie && lost != 0.0 {
        ldexp(T::narrow((sum.wide() + half_step.copysign(lost)).copysign(sum.wide())), -lift)
    } else {
        result
    }
}

/// v_div_fixup. Gives the quotient its sign, and replaces it where the steps cannot work.
pub fn fix_up<T: Float>(quotient: T, denominator: T, numerator: T) -> T {
    let (d, n) = (denominator.wide(), numerator.wide());
    let gap = numerator.biased_exponent() - denominator.biased_exponent();
    let magnitude = if n.is_nan() {
        return numerator.quieted();
    } else if d.is_nan() {
        return denominator.quieted();
    } else if d == 0.0 && n == 0.0 || d.is_infinite() && n.is_infinite() {
        return T::unpack(T::SIGN | T::INFINITY | T::QUIET);
    } else if d == 0.0 || n.is_infinite() {
        T::INFINITY
    } else if n == 0.0 || d.is_infinite() || gap < -T::BIAS - T::FRACTION_BITS as i32 {
        0
    } else {
        // A NaN here is the trace of an overflow.
        (quotient.pack() & !T::SIGN).min(T::INFINITY)
    };
    T::unpack(magnitude | (denominator.pack() ^ numerator.pack()) & T::SIGN)
}

/// The first 1201 bits of 2 / pi after the point.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000,
];

/// v_trig_preop_f64. Gives 53 bits of 2 / pi, skipping those that only add whole turns to `angle`.
pub fn two_over_pi_segment(angle: f64, segment: u32) -> f64 {
    let exponent = angle.biased_exponent();
    let skipped = (segment % 32 * 53) as i32 + (exponent - 1077).max(0);
    let word = |index: i32| u128::from(TWO_OVER_PI.get(index as usize).copied().unwrap_or(0));
    let bits = (word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64) >> (128 - 53);
    ldexp(bits as u64 as f64, if exponent >= 1968 { 128 } else { 0 } - 53 - skipped)
}
