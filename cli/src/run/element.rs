//! The types of an array's elements, and numbers of them as text.

use anyhow::{Context, Result};
use gpuproxy::ScalarType;
use half::f16;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
}

/// Evaluates `$body` with `$type` as the element's Rust type.
macro_rules! with_type {
    ($element:expr, $type:ident => $body:expr) => {
        with_type!($element, $type, $body, U8 u8, U16 u16, U32 u32, U64 u64, I8 i8, I16 i16, I32 i32, I64 i64, F16 half::f16, F32 f32, F64 f64)
    };
    ($element:expr, $type:ident, $body:expr, $($variant:ident $rust:ty),*) => {
        match $element {
            $(Element::$variant => {
                type $type = $rust;
                $body
            })*
        }
    };
}
pub(super) use with_type;

/// Exactly.
#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Integer(i128),
    Real(f64),
}

impl Element {
    /// From a name such as `f32`, or numpy's `float32`.
    pub fn named(name: &str) -> Result<Self> {
        use Element::*;
        let short = name
            .trim()
            .to_lowercase()
            .replace("uint", "u")
            .replace("int", "i")
            .replace("float", "f");
        let found = [U8, U16, U32, U64, I8, I16, I32, I64, F16, F32, F64]
            .into_iter()
            .find(|it| it.to_string() == short);
        found.with_context(|| {
            format!("{name:?} is not a type; there are u8 to u64, i8 to i64, f16, f32 and f64")
        })
    }

    pub fn of(scalar: ScalarType) -> Self {
        Self::named(&scalar.to_string()).unwrap_or(Self::U8)
    }

    pub fn size(self) -> usize {
        with_type!(self, T => size_of::<T>())
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// From one element's bytes.
    pub fn number(self, bytes: &[u8]) -> Number {
        use bytemuck::pod_read_unaligned as read;
        match self {
            Self::F16 => Number::Real(read::<f16>(bytes).into()),
            Self::F32 => Number::Real(read::<f32>(bytes).into()),
            Self::F64 => Number::Real(read(bytes)),
            _ => {
                let mut wide =
                    [if self.is_signed() && bytes[bytes.len() - 1] >= 0x80 { 0xff } else { 0 }; 16];
                wide[..bytes.len()].copy_from_slice(bytes);
                Number::Integer(i128::from_le_bytes(wide))
            }
        }
    }

    pub fn text(self, bytes: &[u8]) -> String {
        with_type!(self, T => format!("{:?}", bytemuck::pod_read_unaligned::<T>(bytes)))
    }

    pub fn parse(self, text: &str) -> Option<Vec<u8>> {
        with_type!(self, T => text.parse::<T>().ok().map(|number| bytemuck::bytes_of(&number).into()))
    }
}

impl fmt::Display for Element {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}
