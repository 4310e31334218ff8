//! What an entry point needs from its caller and its device.

use crate::ImageUse;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Range;

/// Names a kernel argument: a descriptor set and a binding, or the push-constant block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Slot(pub u32);

impl Slot {
    pub const PUSH: Self = Self(u32::MAX);
    /// For native kernels only, as is the next.
    pub const WORKGROUP_SIZE: Self = Self(u32::MAX - 1);
    pub const GLOBAL_OFFSET: Self = Self(u32::MAX - 2);

    pub const fn new(set: u16, binding: u16) -> Self {
        Self((set as u32) << 16 | binding as u32)
    }
}

impl Slot {
    pub fn set_and_binding(self) -> (u32, u32) {
        (self.0 >> 16, self.0 & 0xffff)
    }
}

impl From<u32> for Slot {
    fn from(slot: u32) -> Self {
        Self(slot)
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.set_and_binding() {
            _ if *self == Self::PUSH => write!(out, "the push constants"),
            _ if *self == Self::WORKGROUP_SIZE => write!(out, "the workgroup size"),
            _ if *self == Self::GLOBAL_OFFSET => write!(out, "the global offset"),
            (0, binding) => write!(out, "binding {binding}"),
            (set, binding) => write!(out, "set {set} binding {binding}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BindingKind {
    /// Also a native kernel's global pointer.
    Storage,
    /// Also a native kernel's constant pointer.
    Uniform,
    /// Only native kernels have this and the next two.
    Local,
    Value,
    Opaque,
    StorageImage,
    SampledImage,
    Sampler,
    /// A sampled image with a sampler of its own.
    CombinedImage,
}

impl BindingKind {
    /// Whether it takes an image, a sampler or both.
    #[inline]
    pub fn is_texture(self) -> bool {
        matches!(self, Self::StorageImage | Self::SampledImage) || self.has_sampler()
    }

    #[inline]
    pub fn has_sampler(self) -> bool {
        matches!(self, Self::Sampler | Self::CombinedImage)
    }
}

/// A binding that a rewrite adds. These are in the last set, so they sort after the kernel's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    /// The rows of the image of this texture.
    Texels(u16),
    /// A uniform block with four words for each texture: the size of its image, and a spare.
    ImageSizes,
    /// A uniform [`GridWindow`](crate::GridWindow).
    Window,
}

impl Hidden {
    const SET: u16 = u16::MAX - 1;
    const WINDOW: u16 = u16::MAX - 1;
    const IMAGE_SIZES: u16 = u16::MAX - 2;

    pub fn slot(self) -> Slot {
        Slot::new(
            Self::SET,
            match self {
                Self::Texels(texture) => texture,
                Self::ImageSizes => Self::IMAGE_SIZES,
                Self::Window => Self::WINDOW,
            },
        )
    }

    pub fn at(slot: Slot) -> Option<Self> {
        (slot.0 >> 16 == Self::SET.into()).then_some(match slot.0 as u16 {
            Self::WINDOW => Self::Window,
            Self::IMAGE_SIZES => Self::ImageSizes,
            texture => Self::Texels(texture),
        })
    }
}

/// A slot that the kernel uses. Variables that share a slot are one binding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    pub slot: Slot,
    /// Empty where the module carries no names.
    pub name: String,
    pub kind: BindingKind,
    /// The elements of an array of bindings, 1 for a plain one, or `None` where the launch decides.
    pub count: Option<u32>,
    pub reads: bool,
    pub writes: bool,
    /// The bytes before the block's runtime array, or all of them. For a value, its size if that is known.
    pub min_size: u64,
    /// Only portable kernels have images, and only native ones' interfaces are stored.
    #[serde(skip)]
    pub image: Option<Box<ImageUse>>,
}

impl Binding {
    /// One where the launch has yet to decide.
    pub fn elements(&self) -> usize {
        self.count.unwrap_or(1) as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PushBlock {
    pub size: u64,
    /// With the tail padding that a host compiler may give the same struct.
    pub padded_size: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interface {
    pub entry: String,
    /// In order of slot.
    pub bindings: Vec<Binding>,
    /// Of size zero where the kernel reads no push constants.
    pub push: PushBlock,
    pub workgroup_size: [u32; 3],
    pub shared_memory: u64,
    /// Where the kernel's own limit is below the device's.
    pub max_invocations: Option<u32>,
}

impl Interface {
    /// The binding of each texture in order. A texture is one element's image, sampler or both.
    pub fn textures(&self) -> impl Iterator<Item = &Binding> {
        self.elements(true)
    }

    /// The binding of each buffer in order.
    pub fn buffers(&self) -> impl Iterator<Item = &Binding> {
        self.elements(false)
    }

    fn elements(&self, textures: bool) -> impl Iterator<Item = &Binding> {
        let bindings = self.bindings.iter().filter(move |it| it.kind.is_texture() == textures);
        bindings.flat_map(|binding| std::iter::repeat_n(binding, binding.elements()))
    }

    /// Where a slot's elements are among the textures, or among the buffers.
    pub(crate) fn places_of(&self, slot: Slot) -> Range<usize> {
        let Some(own) = self.bindings.iter().find(|it| it.slot == slot) else { return 0..0 };
        let before = self.bindings.iter().take_while(|it| it.slot < slot);
        let alike = before.filter(|it| it.kind.is_texture() == own.kind.is_texture());
        let first = alike.map(Binding::elements).sum();
        first..first + own.elements()
    }

    pub fn uses(&self, slot: Slot) -> bool {
        match slot {
            Slot::PUSH => self.push.size > 0,
            Slot::WORKGROUP_SIZE | Slot::GLOBAL_OFFSET => true,
            _ => self.bindings.iter().any(|binding| binding.slot == slot),
        }
    }
}
