//! A plain host-side reference for what kernels see of images.

use gpuproxy::format::{Channels, Encoding, Format, TexelClass};
use gpuproxy::image::{AddressMode, Filter, ImageShape, Sampler};

pub type Colour = [f64; 4];

/// From the lowest bits up: the letter of each field, and its width.
fn fields(format: Format) -> Vec<(char, u32)> {
    let (letters, widths) = match format.channels {
        Channels::Rgb565 => ("bgr", [5, 6, 5, 0]),
        Channels::Rgb10A2 => ("rgba", [10, 10, 10, 2]),
        Channels::R | Channels::Depth => ("r", [format.bits; 4]),
        Channels::Rg => ("rg", [format.bits; 4]),
        Channels::Rgba => ("rgba", [format.bits; 4]),
        Channels::Bgra => ("bgra", [format.bits; 4]),
        Channels::Alpha => ("a", [format.bits; 4]),
        Channels::Luminance => ("l", [format.bits; 4]),
    };
    letters.chars().zip(widths).collect()
}

pub fn decode(format: Format, texel: &[u8]) -> Colour {
    let mut rest = texel.iter().rfold(0_u128, |bits, &byte| bits << 8 | u128::from(byte));
    let mut colour = [0.0, 0.0, 0.0, 1.0];
    for (letter, width) in fields(format) {
        let (field, count) = ((rest % (1 << width)) as f64, 2_f64.powi(width as i32));
        let signed = if field >= count / 2.0 { field - count } else { field };
        let unit = field / (count - 1.0);
        let value = match format.encoding {
            Encoding::Srgb if letter != 'a' && unit <= 0.04045 => unit / 12.92,
            Encoding::Srgb if letter != 'a' => ((unit + 0.055) / 1.055).powf(2.4),
            Encoding::Unorm | Encoding::Srgb => unit,
            Encoding::Snorm => (signed / (count / 2.0 - 1.0)).max(-1.0),
            Encoding::Uint => field,
            Encoding::Sint => signed,
            Encoding::Float if width == 16 => half::f16::from_bits(field as u16).into(),
            Encoding::Float => f32::from_bits(field as u32).into(),
        };
        match "rgba".find(letter) {
            Some(part) => colour[part] = value,
            None => colour[..3].fill(value),
        }
        rest >>= width;
    }
    colour
}

/// A colour that `format` can hold, or for a normalized one, that is a little past its range at times.
pub fn random_colour(random: &mut fastrand::Rng, format: Format) -> Colour {
    let narrowest = fields(format).iter().map(|it| it.1).min().unwrap();
    [(); 4].map(|()| match format.encoding {
        // Bits that would be a signalling NaN, which a driver that moves them as floats changes.
        Encoding::Uint | Encoding::Sint if narrowest == 32 && random.bool() => {
            random.u32(0x7f80_0001..0x7fc0_0000).into()
        }
        Encoding::Uint => random.u64(..1 << narrowest) as f64,
        Encoding::Sint => random.i64(-1 << (narrowest - 1)..1 << (narrowest - 1)) as f64,
        _ => (random.f32() * 2.4 - 1.2).into(),
    })
}

/// How far a conversion may be off: one step of the format, or of a float.
pub fn step(format: Format, part: usize) -> f64 {
    let width = fields(format)
        .iter()
        .find(|it| it.0 == ['r', 'g', 'b', 'a'][part])
        .map_or(format.bits, |it| it.1);
    match format.encoding {
        Encoding::Uint | Encoding::Sint => 0.0,
        Encoding::Float => {
            if width == 16 {
                1e-3
            } else {
                0.0
            }
        }
        Encoding::Srgb => 0.01,
        Encoding::Unorm => 1.001 / (2_f64.powi(width.clamp(1, 22) as i32) - 1.0),
        Encoding::Snorm => 1.001 / (2_f64.powi(width.min(22) as i32 - 1) - 1.0),
    }
}

/// A kernel's four values, as their bits.
pub fn to_bits(class: TexelClass, colour: Colour) -> [u32; 4] {
    colour.map(|value| {
        if class == TexelClass::Float { (value as f32).to_bits() } else { value as i64 as u32 }
    })
}

pub fn from_bits(class: TexelClass, bits: [u32; 4]) -> Colour {
    bits.map(|bits| match class {
        TexelClass::Float => f32::from_bits(bits).into(),
        TexelClass::Uint => bits.into(),
        TexelClass::Sint => (bits as i32).into(),
    })
}

/// `None` in the border.
fn wrap(at: i64, size: i64, mode: AddressMode) -> Option<i64> {
    let there_and_back = at.rem_euclid(2 * size);
    match mode {
        AddressMode::ClampToEdge => Some(at.clamp(0, size - 1)),
        AddressMode::Border => (0..size).contains(&at).then_some(at),
        AddressMode::Repeat => Some(at.rem_euclid(size)),
        AddressMode::MirroredRepeat => Some(there_and_back.min(2 * size - 1 - there_and_back)),
        AddressMode::MirrorOnce => Some(at.max(-1 - at).min(size - 1)),
    }
}

/// `place` is in texels.
pub fn sample(shape: &ImageShape, bytes: &[u8], sampler: Sampler, place: [f64; 3]) -> Colour {
    let (size, texel) = (shape.size.map(i64::from), shape.format.texel_size() as usize);
    let [xs, ys, zs] = [0, 1, 2].map(|axis| {
        let (at, wrap) =
            (place[axis], |at: f64| wrap(at as i64, size[axis], sampler.address[axis]));
        let low = (at - 0.5).floor();
        match sampler.filter {
            _ if axis >= shape.kind.dimensions() => {
                vec![(Some((at.round() as i64).clamp(0, size[axis] - 1)), 1.0)]
            }
            Filter::Nearest => vec![(wrap(at.floor()), 1.0)],
            Filter::Linear => vec![(wrap(low), low + 1.5 - at), (wrap(low + 1.0), at - 0.5 - low)],
        }
    });
    let mut sum = [0.0; 4];
    for (x, y, z) in xs.iter().flat_map(|x| {
        ys.iter().flat_map(|y| zs.iter().map(move |z| (y, z))).map(move |(y, z)| (x, y, z))
    }) {
        let index = (|| Some((z.0? * size[1] + y.0?) * size[0] + x.0?))();
        let colour = decode(
            shape.format,
            index.map_or(&[], |index| &bytes[index as usize * texel..][..texel]),
        );
        (0..4).for_each(|part| sum[part] += colour[part] * x.1 * y.1 * z.1);
    }
    sum
}
