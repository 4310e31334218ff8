//! Code in a backend's own forms. It is not portable, and nothing keeps it inside its buffers.

mod bundle;
mod includes;
mod source;

pub use bundle::Bundle;
pub use source::SourceUnit;

use crate::{Error, Result, ensure, error};
use gpuproxy_spirv::Interface;
use serde::{Deserialize, Serialize};
use std::ffi::CString;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NativeFormat {
    OpenClC,
    /// As [`Module::binary`](crate::Module::binary) gives it, for the same kind of device.
    OpenClBinary,
    /// SPIR-V of the OpenCL flavour.
    KernelSpirv,
    /// AMD's, of version 4 to 6, for the device's own architecture.
    CodeObject,
}

impl NativeFormat {
    /// For a backend that does not take it.
    pub fn refusal(self) -> Error {
        let (what, takers) = match self {
            Self::OpenClC => ("OpenCL C", "the opencl backend and the hsa backend do"),
            Self::OpenClBinary => ("an OpenCL binary", "the opencl backend does"),
            Self::KernelSpirv => ("OpenCL-flavour Kernel SPIR-V", "the opencl backend does"),
            Self::CodeObject => ("an AMD code object", "the hsa backend does"),
        };
        error!(Unsupported, "this backend does not take {what}; {takers}")
    }
}

/// A file that source can `#include` by this name.
#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    pub name: &'a str,
    pub text: &'a [u8],
}

#[derive(Clone, Copy, Debug, Default)]
pub struct BuildOptions<'a> {
    /// For the driver's compiler.
    pub options: &'a str,
    pub headers: &'a [Header<'a>],
    /// Makes an object to link, with no kernels of its own.
    pub compile_only: bool,
}

#[derive(Clone, Copy)]
pub struct NativeCode<'a> {
    pub format: NativeFormat,
    pub bytes: &'a [u8],
    pub build: BuildOptions<'a>,
    /// Where it was loaded from, which is searched for its headers.
    pub folder: Option<&'a Path>,
}

impl NativeCode<'_> {
    pub(crate) fn check(&self) -> Result<()> {
        let is_source = self.format == NativeFormat::OpenClC;
        ensure!(
            is_source || !self.build.compile_only && self.build.headers.is_empty(),
            InvalidValue,
            "only OpenCL C takes headers or is compiled separately"
        );
        ensure!(is_source || !self.bytes.is_empty(), InvalidModule, "the module is empty");
        Ok(())
    }
}

pub fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| error!(InvalidValue, "{text:?} has a NUL in it"))
}

/// What a build makes: `T` is the builder's own.
pub struct Built<T> {
    pub module: T,
    pub log: String,
    /// Each parameter is a binding, whose slot is its index. A workgroup size of zeros is left to the launch.
    pub kernels: Vec<Interface>,
}

impl<T> Built<T> {
    pub fn map<U>(self, wrap: impl FnOnce(T) -> U) -> Built<U> {
        Built { module: wrap(self.module), log: self.log, kernels: self.kernels }
    }
}

/// What one parameter of a native kernel gets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parameter<'a, R = ()> {
    /// The dispatch's next range.
    Range(R),
    Null,
    Local(u32),
    Value(&'a [u8]),
}

/// A native launch's shape. With its parameters it travels where a portable kernel's push constants do.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Shape {
    pub global_offset: [u64; 3],
    /// Zeros leave it to the driver; the grid then counts work-items.
    pub workgroup_size: [u64; 3],
}

impl Shape {
    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut encoded = Vec::with_capacity(256);
        encoded.extend_from_slice(bytemuck::bytes_of(self));
        encoded
    }

    /// How many of the axes a driver has to be told of, for a grid of so many work-items.
    pub fn dimensions(grid: [u64; 3], offset: [u64; 3]) -> u16 {
        1 + (1..3).rfind(|&axis| grid[axis] > 1 || offset[axis] > 0).unwrap_or(0) as u16
    }

    pub fn decode(encoded: &[u8]) -> Result<Self> {
        let shape = encoded.get(..size_of::<Self>()).map(bytemuck::pod_read_unaligned);
        shape.ok_or_else(|| error!(Internal, "a native launch has no shape"))
    }

    /// Those that follow the shape, with `ranges` in their places.
    pub fn parameters<R>(
        encoded: &[u8],
        ranges: impl IntoIterator<Item = R>,
    ) -> impl Iterator<Item = Parameter<'_, R>> {
        let (mut rest, mut ranges) =
            (encoded.get(size_of::<Self>()..).unwrap_or_default(), ranges.into_iter());
        std::iter::from_fn(move || {
            let [tag, size]: [u32; 2] = bytemuck::pod_read_unaligned(rest.split_off(..8)?);
            Some(match tag {
                0 => Parameter::Range(ranges.next()?),
                1 => Parameter::Null,
                2 => Parameter::Local(size),
                _ => Parameter::Value(rest.split_off(..size as usize)?),
            })
        })
    }
}

impl Parameter<'_> {
    pub(crate) fn append_to(self, encoded: &mut Vec<u8>) {
        let (head, value): ([u32; 2], &[u8]) = match self {
            Self::Range(()) => ([0, 0], &[]),
            Self::Null => ([1, 0], &[]),
            Self::Local(size) => ([2, size], &[]),
            Self::Value(bytes) => ([3, bytes.len() as u32], bytes),
        };
        encoded.extend_from_slice(bytemuck::bytes_of(&head));
        encoded.extend_from_slice(value);
    }
}
