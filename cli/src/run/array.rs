//! A binding's contents, and the files that hold them.

use super::element::Element;
use super::picture::png_form;
use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use std::path::Path;
use std::{fmt, fs, io};

/// Of one array. No device has more memory.
const MAX_BYTES: usize = 1 << 40;

const MAX_UNMAPPED_BYTES: u64 = 1 << 20;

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
    pub bytes: Bytes,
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

/// A file is mapped, which spares a copy; a pipe cannot be.
fn contents(path: &Path) -> io::Result<Bytes> {
    if !fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() > MAX_UNMAPPED_BYTES) {
        return fs::read(path).map(Bytes::from);
    }
    // SAFETY: an input is not to change while the command runs, and is done with before any output is saved.
    unsafe { memmap2::Mmap::map(&fs::File::open(path)?) }.map(Bytes::from_owner)
}

pub(super) fn swap_bytes(bytes: &mut [u8], element: Element) {
    bytes.chunks_mut(element.size()).for_each(<[u8]>::reverse);
}

impl Array {
    pub fn of_bytes(element: Element, bytes: Bytes) -> Self {
        Self { shape: Shape { element, axes: vec![bytes.len() / element.size()] }, bytes }
    }

    /// `raw` gives a type to the bytes of a file that has none.
    pub fn load(path: &Path, raw: impl FnOnce(Bytes) -> Self) -> Result<Self> {
        let decode = |bytes| match path {
            _ if is_named(path, "npy") => Self::from_npy(bytes),
            _ if is_named(path, "png") => Self::from_png(bytes),
            _ => check_raw(path).map(|()| raw(bytes)),
        };
        contents(path)
            .map_err(Into::into)
            .and_then(decode)
            .with_context(|| format!("cannot read {}", path.display()))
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
}
