//! Which buffers and images a command reads and writes.

use super::{Bound, Command, Rect, Region};
use crate::Buffer;
use crate::image::{Backing, HardwareImage};
use crate::rect::{Extent, Pitches};
use crate::spread::Copies;
use std::ops::Range;

#[derive(Clone, Copy)]
pub enum Object<'a> {
    Buffer(&'a Buffer),
    Image(&'a HardwareImage),
}

impl<'a> From<&'a Backing> for Object<'a> {
    fn from(backing: &'a Backing) -> Self {
        match backing {
            Backing::Rows(buffer) => Self::Buffer(buffer),
            Backing::Hardware(image) => Self::Image(image),
        }
    }
}

impl<'a> Object<'a> {
    pub fn size(self) -> u64 {
        match self {
            Self::Buffer(buffer) => buffer.size(),
            Self::Image(image) => image.bytes(),
        }
    }

    pub(crate) fn copies(self) -> &'a Copies {
        match self {
            Self::Buffer(buffer) => buffer.copies(),
            Self::Image(image) => image.copies(),
        }
    }

    pub(crate) fn to_backing(self) -> Backing {
        match self {
            Self::Buffer(buffer) => Backing::Rows(buffer.clone()),
            Self::Image(image) => Backing::Hardware(image.clone()),
        }
    }

    fn used_whole(self, writes: bool) -> Use<'a> {
        Use { object: self, range: 0..self.size(), writes, overwrites: false, rows: None }
    }
}

pub struct Use<'a> {
    pub object: Object<'a>,
    pub range: Range<u64>,
    pub writes: bool,
    /// It writes every byte of the range, and reads none.
    pub overwrites: bool,
    /// Of a rect that is written, whose hull the range is.
    pub rows: Option<(Pitches, Extent)>,
}

impl Region<'_> {
    fn used(&self, writes: bool) -> Use<'_> {
        Use {
            object: Object::Buffer(&self.buffer),
            range: self.offset..self.offset + self.size,
            writes,
            overwrites: false,
            rows: None,
        }
    }

    fn overwritten(&self) -> Use<'_> {
        Use { overwrites: true, ..self.used(true) }
    }
}

impl Rect<'_> {
    fn written(&self) -> Use<'_> {
        Use { rows: Some((self.pitches, self.extent)), ..self.hull.used(true) }
    }
}

impl Command<'_> {
    pub fn each_use<'a>(&'a self, visit: &mut dyn FnMut(Use<'a>)) {
        match self {
            Self::Launch(launch) => {
                let writes = |binding: usize| launch.kernel.interface().bindings[binding].writes;
                for (binding, bound) in &launch.bound {
                    if let Bound::Region(region) = bound {
                        visit(region.used(writes(*binding)));
                    }
                }
                for texture in &launch.textures {
                    texture.image.iter().for_each(|image| {
                        visit(Object::from(&image.backing).used_whole(writes(texture.binding)))
                    });
                }
            }
            Self::Replay(sequence) => sequence.commands().for_each(|launch| launch.each_use(visit)),
            Self::Write { dst, .. } | Self::WriteLast { dst, .. } | Self::Fill { dst, .. } => {
                visit(dst.overwritten())
            }
            Self::Read { src, .. } => visit(src.used(false)),
            Self::Copy { dst, src } => {
                [dst.overwritten(), src.used(false)].into_iter().for_each(visit)
            }
            Self::WriteRect { dst, .. } | Self::FillRect { dst, .. } => visit(dst.written()),
            Self::ReadRect { src, .. } => visit(src.hull.used(false)),
            Self::CopyRect { dst, src } => {
                [dst.written(), src.hull.used(false)].into_iter().for_each(visit)
            }
            Self::CopyImage(copy) => {
                let overwrites = copy.to_image && copy.packed.size == copy.image.bytes();
                visit(Use { overwrites, ..Object::Image(&copy.image).used_whole(copy.to_image) });
                visit(copy.packed.used(!copy.to_image));
            }
            Self::HandOver { object, .. } => visit(Object::from(object).used_whole(true)),
            Self::Migrate(object) => visit(Object::from(object).used_whole(false)),
            Self::Mark => {}
        }
    }
}
