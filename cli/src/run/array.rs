//! A binding's contents, and the files that hold them.

use super::element::{Element, with_type};
use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriterBuilder};
use png::{BitDepth, ColorType, Transformations};
use std::io::Cursor;
use std::path::Path;
use std::{fmt, fs};

/// Of one array. No device has more memory.
const MAX_BYTES: usize = 1 << 40;
/// A small file can claim any size.
const MAX_PICTURE_BYTES: usize = 4 << 30;

#[derive(Clone, PartialEq)]
pub struct Shape {
    pub element: Element,
    /// The outermost first.
    pub axes: Vec<usize>,
}

impl Shape {
    /// From text such as `f32:64x64`.
    pub fn parse(text: &str) -> Result<Self> {
        let (element, axes) =
            text.split_once(':').context("a shape is a type and lengths, such as f32:64x64")?;
        let length =
            |it: &str| it.trim().parse().with_context(|| format!("{it:?} is not a length"));
        let axes =
            axes.split_terminator(['x', 'X', ',']).map(length).collect::<Result<Vec<_>>>()?;
        let element = Element::named(element)?;
        let shape = Self { element, axes };
        shape.bytes().map(|_| shape)
    }

    pub fn bytes(&self) -> Result<usize> {
        let bytes = self
            .axes
            .iter()
            .try_fold(self.element.size(), |bytes, &length| bytes.checked_mul(length));
        bytes
            .filter(|&bytes| bytes <= MAX_BYTES)
            .with_context(|| format!("{self} is over the limit of 1 TiB"))
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{}:{}",
            self.element,
            Vec::from_iter(self.axes.iter().map(usize::to_string)).join("x")
        )
    }
}

#[derive(Clone)]
pub struct Array {
    pub shape: Shape,
    pub bytes: Vec<u8>,
}

fn is_named(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Nobody means one of these as raw bytes.
fn check_raw(path: &Path) -> Result<()> {
    let others = [
        "jpg", "jpeg", "gif", "bmp", "tif", "tiff", "webp", "exr", "npz", "csv", "tsv", "txt",
        "json",
    ];
    ensure!(
        !others.iter().any(|other| is_named(path, other)),
        "the formats are .npy, .png, and raw bytes under a name such as .bin"
    );
    Ok(())
}

fn swap_bytes(bytes: &mut [u8], element: Element) {
    bytes.chunks_mut(element.size()).for_each(<[u8]>::reverse);
}

impl Array {
    pub fn of_bytes(element: Element, bytes: Vec<u8>) -> Self {
        Self { shape: Shape { element, axes: vec![bytes.len() / element.size()] }, bytes }
    }

    /// `raw` gives a type to the bytes of a file that has none.
    pub fn load(path: &Path, raw: impl FnOnce(Vec<u8>) -> Self) -> Result<Self> {
        let decode = |bytes| match path {
            _ if is_named(path, "npy") => Self::from_npy(bytes),
            _ if is_named(path, "png") => Self::from_png(bytes),
            _ => check_raw(path).map(|()| raw(bytes)),
        };
        fs::read(path)
            .map_err(Into::into)
            .and_then(decode)
            .with_context(|| format!("cannot read {}", path.display()))
    }

    fn from_npy(mut bytes: Vec<u8>) -> Result<Self> {
        let mut rest = &bytes[..];
        let header = NpyHeader::from_reader(&mut rest)?;
        let DType::Plain(plain) = header.dtype() else { bail!("it holds records, not numbers") };
        let letter = match plain.type_char() {
            TypeChar::Bool | TypeChar::Uint => 'u',
            TypeChar::Int => 'i',
            TypeChar::Float => 'f',
            _ => bail!("it holds {plain}, not integers or real numbers"),
        };
        let element = Element::named(&format!("{letter}{}", plain.size_field().saturating_mul(8)))?;
        let axes = header.shape().iter().map(|&length| length as usize).collect();
        let shape = Shape { element, axes };
        ensure!(
            rest.len() == shape.bytes()?,
            "it has {} bytes of data, which {shape} has not",
            rest.len()
        );
        bytes.drain(..bytes.len() - rest.len());
        if plain.endianness() == Endianness::Big {
            swap_bytes(&mut bytes, element);
        }
        let array = Self { shape, bytes };
        Ok(if header.order() == Order::Fortran { array.with_last_axis_innermost() } else { array })
    }

    fn with_last_axis_innermost(self) -> Self {
        let size = self.shape.element.size();
        let mut bytes = vec![0; self.bytes.len()];
        for (index, element) in self.bytes.chunks(size).enumerate() {
            let step = |(place, rest), length| (place * length + rest % length, rest / length);
            let (place, _) = self.shape.axes.iter().copied().fold((0, index), step);
            bytes[place * size..][..size].copy_from_slice(element);
        }
        Self { bytes, ..self }
    }

    /// Always with four channels, of 8 or 16 bits.
    fn from_png(file: Vec<u8>) -> Result<Self> {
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
        Ok(Self { shape: Shape { element, axes }, bytes })
    }

    /// Fails unless an array of that shape can be saved as such a file.
    pub fn check_savable(shape: &Shape, path: &Path) -> Result<()> {
        let checked =
            if is_named(path, "png") { png_form(shape).map(drop) } else { check_raw(path) };
        checked.with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let save = || match path {
            _ if is_named(path, "npy") => Ok(fs::write(path, self.to_npy()?)?),
            _ if is_named(path, "png") => Ok(fs::write(path, self.to_png()?)?),
            _ => anyhow::Ok(fs::write(path, &self.bytes)?),
        };
        save().with_context(|| format!("cannot write {}", path.display()))
    }

    fn to_npy(&self) -> Result<Vec<u8>> {
        let (mut file, axes) =
            (Vec::new(), Vec::from_iter(self.shape.axes.iter().map(|&length| length as u64)));
        with_type!(self.shape.element, T => {
            let mut writer = npyz::WriteOptions::<T>::new().default_dtype().shape(&axes).writer(&mut file).begin_nd()?;
            writer.extend(self.bytes.chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>))?;
            writer.finish()?;
        });
        Ok(file)
    }

    fn to_png(&self) -> Result<Vec<u8>> {
        let (([height, width], colour, depth), mut file) = (png_form(&self.shape)?, Vec::new());
        let (mut encoder, mut pixels) =
            (png::Encoder::new(&mut file, width, height), self.bytes.clone());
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
fn png_form(shape: &Shape) -> Result<([u32; 2], ColorType, BitDepth)> {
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
