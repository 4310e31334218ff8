//! Images and samplers in kernels: their types, the instructions on them, and a rewrite that keeps them in buffers.

mod flow;
mod library;
mod operation;
mod soften;

pub(crate) use flow::ImageFlow;
pub(crate) use operation::{Action, Operation};
pub use soften::SoftTexture;
pub(crate) use soften::soften;

use crate::error::malformed;
use crate::format::{Format, TexelClass};
use crate::instruction::Id;
use crate::module::Module;
use crate::types::Type;
use crate::{BindingKind, Error, Result, Slot};
use rspirv::spirv::Capability::{self, *};
use rspirv::spirv::{Dim, ImageFormat, Op};
use serde::{Deserialize, Serialize};

/// What a kernel no longer needs of a device once its images are in buffers.
pub const IMAGE_CAPABILITIES: &[Capability] = &[
    ImageQuery,
    ImageGatherExtended,
    Sampled1D,
    Image1D,
    SampledBuffer,
    ImageBuffer,
    StorageImageExtendedFormats,
    StorageImageReadWithoutFormat,
    StorageImageWriteWithoutFormat,
    SampledImageArrayDynamicIndexing,
    StorageImageArrayDynamicIndexing,
    UniformTexelBufferArrayDynamicIndexing,
    StorageTexelBufferArrayDynamicIndexing,
    SampledImageArrayNonUniformIndexing,
    StorageImageArrayNonUniformIndexing,
    UniformTexelBufferArrayNonUniformIndexing,
    StorageTexelBufferArrayNonUniformIndexing,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImageKind {
    D1,
    /// A buffer's bytes, as texels.
    D1Buffer,
    D1Array,
    D2,
    D2Array,
    D3,
}

impl ImageKind {
    /// Without an array's layers.
    pub fn dimensions(self) -> usize {
        match self {
            Self::D1 | Self::D1Buffer | Self::D1Array => 1,
            Self::D2 | Self::D2Array => 2,
            Self::D3 => 3,
        }
    }

    /// With them.
    pub fn axes(self) -> usize {
        self.dimensions() + usize::from(matches!(self, Self::D1Array | Self::D2Array))
    }
}

/// The format that a kernel's source gives a storage image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    Any,
    Exactly(Format),
    /// One that no image has.
    Foreign,
}

/// What a kernel declares of an image, and does with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImageUse {
    pub kind: ImageKind,
    pub class: TexelClass,
    pub declared: Declared,
    /// Whether other invocations are to see its stores.
    pub is_coherent: bool,
    pub has_atomics: bool,
    pub has_gathers_or_offsets: bool,
    /// The slots of the samplers that it is read through.
    pub samplers: Vec<Slot>,
}

/// What a variable of type `ty`, which is no array, binds.
pub(crate) fn describe(module: &Module, ty: Id) -> Result<(BindingKind, Option<ImageUse>)> {
    let outer = module.definition(ty)?;
    let image = match outer.op {
        Op::TypeSampler => return Ok((BindingKind::Sampler, None)),
        Op::TypeSampledImage => module.definition(outer.operand(0))?,
        Op::TypeImage => outer,
        other => return Err(Error::Unsupported(format!("a kernel cannot take an Op{other:?}"))),
    };
    let (Op::TypeImage, &[texel, dim, _, arrayed, multisampled, sampled, format, ..]) =
        (image.op, image.operands)
    else {
        return Err(malformed!("sampled image type %{ty} has no image"));
    };
    let lacking = |what: &str| Error::Unsupported(format!("there are no {what} images"));
    let kind = match (Dim::from_u32(dim), arrayed) {
        _ if multisampled != 0 => return Err(lacking("multisampled")),
        (Some(Dim::Dim1D), 0) => ImageKind::D1,
        (Some(Dim::Dim1D), _) => ImageKind::D1Array,
        (Some(Dim::Dim2D), 0) => ImageKind::D2,
        (Some(Dim::Dim2D), _) => ImageKind::D2Array,
        (Some(Dim::Dim3D), 0) => ImageKind::D3,
        (Some(Dim::DimBuffer), 0) => ImageKind::D1Buffer,
        _ => return Err(lacking("cube, rectangle or subpass")),
    };
    let class = match module.ty(texel)? {
        Type::Float { bits: 32 } => TexelClass::Float,
        Type::Int { bits: 32, signed: false } => TexelClass::Uint,
        Type::Int { bits: 32, signed: true } => TexelClass::Sint,
        _ => return Err(Error::Unsupported("a kernel sees texels only as 32-bit values".into())),
    };
    let declared = match ImageFormat::from_u32(format) {
        Some(ImageFormat::Unknown) => Declared::Any,
        other => other.and_then(Format::of_spirv).map_or(Declared::Foreign, Declared::Exactly),
    };
    let binding = match (outer.op, sampled) {
        (Op::TypeSampledImage, _) => BindingKind::CombinedImage,
        (_, 2) => BindingKind::StorageImage,
        _ => BindingKind::SampledImage,
    };
    let (is_coherent, has_atomics, has_gathers_or_offsets, samplers) = Default::default();
    let usage = ImageUse {
        kind,
        class,
        declared,
        is_coherent,
        has_atomics,
        has_gathers_or_offsets,
        samplers,
    };
    Ok((binding, Some(usage)))
}
