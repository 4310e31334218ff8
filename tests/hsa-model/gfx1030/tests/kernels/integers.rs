//! Integer arithmetic at each width, on the vector and scalar units and packed.

use crate::expressions::{Case, Suite, inputs};

macro_rules! integer_tests {
    ($($test:ident: $type:ty, $name:literal;)*) => {$(
        #[test]
        fn $test() {
            type T = $type;
            let cases: &[Case<T>] = &[
                ("a + b - c", |a, b, c| a.wrapping_add(b).wrapping_sub(c)),
                ("(ulong)a * b + c", |a, b, c| a.wrapping_mul(b).wrapping_add(c)),
                ("b == 0 || b == (T)-1 ? c : a / b", |a, b, c| if b == 0 || b == !0 { c } else { a / b }),
                ("b == 0 || b == (T)-1 ? c : a % b", |a, b, c| if b == 0 || b == !0 { c } else { a % b }),
                ("a / 7 + b % 10", |a, b, _| (a / 7).wrapping_add(b % 10)),
                ("a << (b & 8 * sizeof a - 1)", |a, b, _| a.wrapping_shl(b as u32)),
                ("a >> (b & 8 * sizeof a - 1)", |a, b, _| a.wrapping_shr(b as u32)),
                ("(a & b | ~a & c) ^ ~(b | c) ^ (a >> 3 & 7)", |a, b, c| (a & b | !a & c) ^ !(b | c) ^ (a >> 3 & 7)),
                ("(a < b) + 2 * (a == c) + 4 * (b >= c) + 8 * (a > 100)", |a, b, c| {
                    T::from(a < b) + 2 * T::from(a == c) + 4 * T::from(b >= c) + 8 * T::from(a > 100)
                }),
                ("min(max(a, b), c) ^ min(min(a, b), c)", |a, b, c| a.max(b).min(c) ^ a.min(b).min(c)),
                ("clamp(a, (T)3, (T)100)", |a, _, _| a.clamp(3, 100)),
                ("add_sat(a, b)", |a, b, _| a.saturating_add(b)),
                ("sub_sat(a, b)", |a, b, _| a.saturating_sub(b)),
                ("(ulong)max(a, b) - min(a, b)", |a, b, _| a.abs_diff(b) as T),
                ("mul_hi(a, b)", |a, b, _| ((a as i128).wrapping_mul(b as i128) >> T::BITS) as T),
                ("rotate(a, b)", |a, b, _| a.rotate_left(b as u32)),
                ("popcount(a) + clz(b) + ctz(c)", |a, b, c| {
                    (a.count_ones() + b.leading_zeros() + c.trailing_zeros()) as T
                }),
                ("__builtin_bitreverse64(a) >> 64 - 8 * sizeof a", |a, _, _| a.reverse_bits()),
                ("__builtin_bswap64(a) >> 64 - 8 * sizeof a", |a, _, _| a.swap_bytes()),
                ("(char)a * (short)b", |a, b, _| (i32::from(a as i8) * i32::from(b as i16)) as T),
                ("as_uint((float)a)", |a, _, _| (a as f32).to_bits() as T),
                ("as_ulong((double)a)", |a, _, _| (a as f64).to_bits() as T),
            ];
            let edges = [0, 1, 2, 7, 31, 32, 64, 100, !0, !1, T::MIN, T::MIN + 1, T::MAX, T::MAX / 2 + 1];
            let inputs = inputs(&edges, 1000, |rng| rng.u64(..) as T >> rng.u32(..T::BITS));
            let suite = Suite { type_name: $name, options: &[], inputs, agree: |a, b| a == b };
            suite.check(cases);
            suite.check_uniform(cases);
        }
    )*};
}

integer_tests! {
    signed_bytes: i8, "char";
    unsigned_bytes: u8, "uchar";
    signed_shorts: i16, "short";
    unsigned_shorts: u16, "ushort";
    signed_words: i32, "int";
    unsigned_words: u32, "uint";
    signed_longs: i64, "long";
    unsigned_longs: u64, "ulong";
}

#[test]
fn packed_shorts() {
    type T = [i16; 2];
    fn each(a: T, b: T, formula: fn(i16, i16) -> i16) -> T {
        [formula(a[0], b[0]), formula(a[1], b[1])]
    }
    let edges = [[0, -1], [i16::MIN, i16::MAX], [i16::MAX, 1], [-1, i16::MIN]];
    let inputs = inputs(&edges, 500, |rng| [rng.i16(..), rng.i16(..)]);
    Suite { type_name: "short2", options: &[], inputs, agree: |a: T, b| a == b }.check(&[
        ("a * b.yx + c", |a, [x, y], c| {
            each(each(a, [y, x], i16::wrapping_mul), c, i16::wrapping_add)
        }),
        ("a - b.xx + (T)5", |a, [x, _], _| {
            each(a, [x, x], |a, b| a.wrapping_sub(b).wrapping_add(5))
        }),
        ("a + (T)(-3, 1000)", |a, _, _| each(a, [-3, 1000], i16::wrapping_add)),
        ("(a << b) ^ (a >> b)", |a, b, _| each(a, b, |a, b| a << (b & 15) ^ a >> (b & 15))),
        ("min(a, max(b, c))", |a, b, c| each(a, each(b, c, i16::max), i16::min)),
        ("add_sat(a, b)", |a, b, _| each(a, b, i16::saturating_add)),
    ]);
}
