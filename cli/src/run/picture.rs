//! Arrays as PNG pictures.

use super::array::{Array, Shape, swap_bytes};
use super::element::Element;
use anyhow::{Context, Result, bail};
use bytes::Bytes;
use png::{BitDepth, ColorType, Transformations};
use std::io::Cursor;

/// A small file can claim any size.
const MAX_PICTURE_BYTES: usize = 4 << 30;

impl Array {
    /// Always with four channels, of 8 or 16 bits.
    pub(super) fn from_png(file: Bytes) -> Result<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(Transformations::EXPAND | Transformations::ALPHA);
        let mut reader = decoder.read_info()?;
        let size = reader.output_buffer_size().filter(|&size| size <= MAX_PICTURE_BYTES);
        let mut bytes = vec![0; size.context("its pixels are over the limit of 4 GiB")?];
        let frame = reader.next_frame(&mut bytes)?;
        bytes.truncate(frame.buffer_size());
        let element = if frame.bit_depth == BitDepth::Sixteen { Element::U16 } else { Element::U8 };
        swap_bytes(&mut bytes, element);
        if frame.color_type == ColorType::GrayscaleAlpha {
            let size = element.size();
            bytes = bytes
                .chunks(2 * size)
                .flat_map(|it| [&it[..size], &it[..size], it])
                .flatten()
                .copied()
                .collect();
        }
        let axes = vec![frame.height as usize, frame.width as usize, 4];
        Ok(Self { shape: Shape { element, axes }, bytes: bytes.into() })
    }

    pub(super) fn to_png(&self) -> Result<Vec<u8>> {
        let (([height, width], colour, depth), mut file) = (png_form(&self.shape)?, Vec::new());
        let (mut encoder, mut pixels) =
            (png::Encoder::new(&mut file, width, height), self.bytes.to_vec());
        encoder.set_color(colour);
        encoder.set_depth(depth);
        encoder.set_compression(png::Compression::Fast);
        if depth == BitDepth::Sixteen {
            swap_bytes(&mut pixels, Element::U16);
        }
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&pixels).and_then(|()| writer.finish())?;
        Ok(file)
    }
}

/// A 32-bit word is a pixel of four channels.
pub(super) fn png_form(shape: &Shape) -> Result<([u32; 2], ColorType, BitDepth)> {
    let (size, channels, depth) = match (shape.element, &shape.axes[..]) {
        (Element::U32, &[height, width]) => ([height, width], 4, BitDepth::Eight),
        (element @ (Element::U8 | Element::U16), &[height, width, ref rest @ ..])
            if matches!(rest, [] | [1..=4]) =>
        {
            let depth = if element == Element::U8 { BitDepth::Eight } else { BitDepth::Sixteen };
            ([height, width], rest.first().copied().unwrap_or(1), depth)
        }
        _ => bail!("{shape} is no picture; give it a --shape such as u8:480x640x4"),
    };
    let colour = [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba]
        [channels - 1];
    Ok(([size[0].try_into()?, size[1].try_into()?], colour, depth))
}
