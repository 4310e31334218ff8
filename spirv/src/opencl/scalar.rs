//! The C types and literals of scalars.

use crate::constants::float_from_bits;

/// A scalar type, or that of a vector's lanes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scalar {
    pub is_float: bool,
    pub bits: u32,
}

impl Scalar {
    pub fn int(bits: u32) -> Self {
        Self { is_float: false, bits }
    }

    pub fn name(self) -> &'static str {
        match (self.is_float, self.bits) {
            (true, 64) => "double",
            (true, 32) => "float",
            (_, 64) => "ulong",
            (_, 16) => "ushort",
            (_, 8) => "uchar",
            _ => "uint",
        }
    }

    pub fn signed_name(self) -> &'static str {
        &Self::int(self.bits).name()[1..]
    }

    /// The type that C computes in.
    pub fn wide(self) -> Self {
        Self { bits: self.bits.max(32), ..self }
    }

    pub fn is_half(self) -> bool {
        self.is_float && self.bits == 16
    }

    /// `value` in the wide type.
    pub fn widened(self, value: &str) -> String {
        match self.bits {
            _ if self.is_half() => format!("gp_from_half({value})"),
            8 | 16 => format!("(uint){value}"),
            _ => value.into(),
        }
    }

    /// The result of an expression, in this type.
    pub fn narrowed(self, value: &str) -> String {
        match self.bits {
            _ if self.is_half() => format!("gp_to_half({value})"),
            8 | 16 => format!("({})({value})", self.name()),
            _ => value.into(),
        }
    }

    /// The bits of `value`, as an unsigned integer.
    pub fn raw(self, value: &str) -> String {
        if self.is_float && self.bits > 16 {
            format!("as_{}({value})", Self::int(self.bits).name())
        } else {
            value.into()
        }
    }

    /// The value that has these bits, which may come in a wider integer.
    pub fn with_raw(self, bits: &str) -> String {
        let bits = format!("({})({bits})", Self::int(self.bits).name());
        if self.is_float && self.bits > 16 { format!("as_{}({bits})", self.name()) } else { bits }
    }

    pub fn literal(self, bits: u64) -> String {
        let value = if self.is_float { float_from_bits(bits, self.bits) } else { 0.0 };
        match (self.is_float, self.bits) {
            (true, 32) if value.is_finite() && value.is_sign_positive() => {
                format!("{:?}f", value as f32)
            }
            (true, 32) if value.is_finite() => format!("({:?}f)", value as f32),
            (true, 64) if value.is_finite() => format!("({value:?})"),
            // A cast of bits would do, but not in a constant's initializer.
            (true, 32 | 64) => {
                let (suffix, quiet) = if self.bits == 32 { ("f", 1 << 22) } else { ("", 1 << 51) };
                let sign = if bits >> (self.bits - 1) == 0 { "" } else { "-" };
                match (value.is_nan(), bits & quiet != 0, bits & (quiet - 1)) {
                    (false, ..) => format!("({sign}__builtin_inf{suffix}())"),
                    (true, true, payload) => {
                        format!("({sign}__builtin_nan{suffix}(\"{payload}\"))")
                    }
                    (true, false, payload) => {
                        format!("({sign}__builtin_nans{suffix}(\"{payload}\"))")
                    }
                }
            }
            (_, 64) => format!("{bits}ul"),
            (_, 8 | 16) => format!("({}){bits}", self.name()),
            _ => format!("{bits}u"),
        }
    }
}
