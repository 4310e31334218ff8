//! Texel formats, and colours in them.

use crate::{Error, Result};
use rspirv::spirv::ImageFormat;
use serde::{Deserialize, Serialize};

/// In order of address; in the two packed ones, of bits as stated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Channels {
    R,
    Rg,
    Rgba,
    Bgra,
    Alpha,
    Luminance,
    Depth,
    /// 16 bits, with blue lowest.
    Rgb565,
    /// 32 bits, with red lowest.
    Rgb10A2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Encoding {
    Unorm,
    Snorm,
    Uint,
    Sint,
    Float,
    /// Alpha is unorm.
    Srgb,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Format {
    pub channels: Channels,
    pub encoding: Encoding,
    /// Of each channel; zero for the packed ones.
    pub bits: u32,
}

/// What a kernel sees a texel's channels as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TexelClass {
    Float,
    Uint,
    Sint,
}

/// Red, green, blue and alpha, linear. Luminance and depth take the red.
pub type Colour = [f64; 4];

const ALPHA: usize = 3;

impl Format {
    pub fn check(self) -> Result<()> {
        use {Channels::*, Encoding::*};
        let exists = match (self.channels, self.encoding, self.bits) {
            (Rgb565, Unorm, 0)
            | (Rgb10A2, Unorm | Uint, 0)
            | (Depth, Unorm, 16)
            | (Depth, Float, 32)
            | (Rgba | Bgra, Srgb, 8) => true,
            (Rgb565 | Rgb10A2 | Depth, ..) | (_, Srgb, _) | (_, Float, 8) => false,
            (Bgra, _, bits) => bits == 8,
            (_, _, bits) => matches!(bits, 8 | 16 | 32),
        };
        exists
            .then_some(())
            .ok_or_else(|| Error::Unsupported(format!("there is no such format: {self:?}")))
    }

    /// SPIR-V's names are the channels, their bits and the encoding, as in `Rg16Snorm`.
    pub(crate) fn of_spirv(declared: ImageFormat) -> Option<Self> {
        let name = format!("{declared:?}").to_lowercase();
        let (channels, rest) = [
            ("rgb10a2", Channels::Rgb10A2),
            ("rgba", Channels::Rgba),
            ("rg", Channels::Rg),
            ("r", Channels::R),
        ]
        .into_iter()
        .find_map(|(prefix, channels)| Some((channels, name.strip_prefix(prefix)?)))?;
        let suffix = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let encoding = match suffix {
            "" => Encoding::Unorm,
            "snorm" => Encoding::Snorm,
            "ui" => Encoding::Uint,
            "i" => Encoding::Sint,
            "f" => Encoding::Float,
            _ => return None,
        };
        Some(Self {
            channels,
            encoding,
            bits: rest[..rest.len() - suffix.len()].parse().unwrap_or(0),
        })
    }

    pub fn class(self) -> TexelClass {
        match self.encoding {
            Encoding::Uint => TexelClass::Uint,
            Encoding::Sint => TexelClass::Sint,
            _ => TexelClass::Float,
        }
    }

    /// For red, green, blue and alpha: the lowest bit of its field, and the field's width or zero.
    pub(crate) fn placement(self) -> [[u32; 2]; 4] {
        let (mut placement, mut shift) = ([[0; 2]; 4], 0);
        for (part, bits) in self.fields() {
            placement[part] = [shift, bits];
            shift += bits;
        }
        if self.channels == Channels::Luminance {
            placement = [placement[0], placement[0], placement[0], placement[ALPHA]];
        }
        placement
    }

    /// From the lowest bits up: which part of a colour each field holds, and its width.
    fn fields(self) -> impl Iterator<Item = (usize, u32)> {
        let (order, widths): (&[usize], _) = match self.channels {
            Channels::R | Channels::Luminance | Channels::Depth => (&[0], [self.bits; 4]),
            Channels::Alpha => (&[ALPHA], [self.bits; 4]),
            Channels::Rg => (&[0, 1], [self.bits; 4]),
            Channels::Rgba => (&[0, 1, 2, ALPHA], [self.bits; 4]),
            Channels::Bgra => (&[2, 1, 0, ALPHA], [self.bits; 4]),
            Channels::Rgb565 => (&[2, 1, 0], [5, 6, 5, 0]),
            Channels::Rgb10A2 => (&[0, 1, 2, ALPHA], [10, 10, 10, 2]),
        };
        order.iter().copied().zip(widths)
    }

    /// In bytes.
    pub fn texel_size(self) -> u64 {
        self.fields().map(|(_, bits)| u64::from(bits)).sum::<u64>() / 8
    }

    /// One texel. What is out of range is clamped, and a NaN is zero unless the format is a float.
    pub fn encode(self, colour: Colour) -> Vec<u8> {
        let (mut texel, mut shift) = (0_u128, 0);
        for (part, bits) in self.fields() {
            let (value, ones) = (colour[part], u64::MAX >> (64 - bits));
            let (most, most_signed) = (ones as f64, (ones >> 1) as f64);
            let whole = |value: f64| value.round_ties_even() as i64 as u64;
            let field = match self.encoding {
                Encoding::Srgb if part != ALPHA => whole(gamma(value.clamp(0.0, 1.0)) * most),
                Encoding::Unorm | Encoding::Srgb => whole(value.clamp(0.0, 1.0) * most),
                Encoding::Snorm => whole(value.clamp(-1.0, 1.0) * most_signed),
                Encoding::Uint => whole(value.clamp(0.0, most)),
                Encoding::Sint => whole(value.clamp(-most_signed - 1.0, most_signed)),
                Encoding::Float if bits == 16 => half::f16::from_f64(value).to_bits().into(),
                Encoding::Float => (value as f32).to_bits().into(),
            };
            texel |= u128::from(field & ones) << shift;
            shift += bits;
        }
        texel.to_le_bytes()[..self.texel_size() as usize].into()
    }
}

/// sRGB's transfer function.
fn gamma(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
