//! Samplers, which are plain values.

use super::convert::{Growable, meaning};
use gpuproxy_core::Result;
use gpuproxy_core::image::{AddressMode, Filter, Sampler};
use safer_ffi::derive_ReprC;

pub const GP_FILTER_NEAREST: u32 = 0;
/// Not for images of integers.
pub const GP_FILTER_LINEAR: u32 = 1;

pub const GP_ADDRESS_CLAMP_TO_EDGE: u32 = 1;
/// Zeros lie past the edge, with an alpha of 1 where the format has none.
pub const GP_ADDRESS_BORDER: u32 = 2;
pub const GP_ADDRESS_REPEAT: u32 = 3;
pub const GP_ADDRESS_MIRRORED_REPEAT: u32 = 4;
/// Mirrored once, about zero, and then clamped to the edge.
pub const GP_ADDRESS_MIRROR_ONCE: u32 = 5;

const FILTERS: [(u32, Filter); 2] =
    [(GP_FILTER_NEAREST, Filter::Nearest), (GP_FILTER_LINEAR, Filter::Linear)];
const ADDRESS_MODES: [(u32, AddressMode); 5] = [
    (GP_ADDRESS_CLAMP_TO_EDGE, AddressMode::ClampToEdge),
    (GP_ADDRESS_BORDER, AddressMode::Border),
    (GP_ADDRESS_REPEAT, AddressMode::Repeat),
    (GP_ADDRESS_MIRRORED_REPEAT, AddressMode::MirroredRepeat),
    (GP_ADDRESS_MIRROR_ONCE, AddressMode::MirrorOnce),
];

/// How a kernel's samples read an image. It is no handle: give it to gp_arg_sampler as it is.
#[derive_ReprC]
#[repr(C)]
pub struct gp_sampler {
    pub struct_size: u32,
    /// A GP_FILTER_*.
    pub filter: u32,
    /// A GP_ADDRESS_* for each axis. Zero takes the mode of the axis before, and clamps the first to its edge.
    pub address: [u32; 3],
    /// Unless 0, coordinates count texels, where otherwise they go from 0 to 1.
    pub unnormalized: u32,
}

impl Growable for gp_sampler {
    const FIRST_SIZE: usize = 24;
}

impl gp_sampler {
    pub(super) fn checked(&self) -> Result<Sampler> {
        let mut address = [AddressMode::default(); 3];
        for (axis, &mode) in self.address.iter().enumerate().filter(|&(_, &mode)| mode != 0) {
            address[axis..].fill(meaning(&ADDRESS_MODES, "address", mode, "GP_ADDRESS")?);
        }
        let filter = meaning(&FILTERS, "filter", self.filter, "GP_FILTER")?;
        Ok(Sampler { filter, address, unnormalized: self.unnormalized != 0 })
    }
}
