//! How a kernel's samples read an image.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Filter {
    #[default]
    Nearest,
    Linear,
}

/// What lies past an image's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AddressMode {
    #[default]
    ClampToEdge,
    /// Zeros, with an alpha of 1 where the format has none.
    Border,
    Repeat,
    MirroredRepeat,
    /// Mirrored once, about zero, and then clamped to the edge.
    MirrorOnce,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampler {
    pub filter: Filter,
    /// For each axis but an array's layers, which are always clamped.
    pub address: [AddressMode; 3],
    /// Whether coordinates count texels, where otherwise they go from 0 to 1.
    pub unnormalized: bool,
}
