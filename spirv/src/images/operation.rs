//! The instructions that use an image, in one form.

use crate::instruction::{Id, Instruction};
use crate::module::Module;
use crate::{Error, Result};
use rspirv::spirv::{ImageOperands, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Load,
    Store,
    Sample,
    Gather,
    Size,
    Levels,
    Atomic,
    /// Of an array of images, by the coordinate. Only the rewrite makes it.
    Element,
}

/// An id of zero stands for none. An image has one level, which a sample takes whatever level it asks for.
#[derive(Clone, Copy)]
pub(crate) struct Operation {
    pub action: Action,
    /// With its sampler, where it has one. For an atomic, the pointer to the texel.
    pub image: Id,
    pub coordinate: Id,
    pub offset: Id,
    /// The level to load from, the texel to store, the component to gather, or an atomic's operand and then its comparator.
    pub values: [Id; 2],
}

impl Operation {
    pub fn bare(action: Action, image: Id) -> Self {
        Self { action, image, coordinate: 0, offset: 0, values: [0; 2] }
    }

    pub fn decode(module: &Module, instruction: &Instruction) -> Result<Option<Self>> {
        let [image, coordinate, third, fourth, fifth, sixth] =
            [0, 1, 2, 3, 4, 5].map(|index| instruction.operand(index));
        let bare = |action| Self::bare(action, image);
        let (action, mut value, mask_at) = match instruction.op {
            Op::ImageFetch | Op::ImageRead => (Action::Load, 0, 2),
            Op::ImageWrite => (Action::Store, third, 3),
            Op::ImageSampleExplicitLod => (Action::Sample, 0, 2),
            Op::ImageGather => (Action::Gather, third, 3),
            Op::ImageQuerySize | Op::ImageQuerySizeLod => return Ok(Some(bare(Action::Size))),
            Op::ImageQueryLevels => return Ok(Some(bare(Action::Levels))),
            op if (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(op as u32)) => {
                let pointer = module.definition(image)?;
                return Ok((pointer.op == Op::ImageTexelPointer).then(|| Self {
                    coordinate: pointer.operand(1),
                    values: if op == Op::AtomicCompareExchange {
                        [fifth, sixth]
                    } else {
                        [fourth, 0]
                    },
                    ..bare(Action::Atomic)
                }));
            }
            _ => return Ok(None),
        };
        let mask = ImageOperands::from_bits_retain(instruction.operand(mask_at));
        if mask.intersects(ImageOperands::CONST_OFFSETS | ImageOperands::OFFSETS) {
            return Err(Error::Unsupported("a gather cannot take four offsets".into()));
        }
        if action == Action::Load && mask.contains(ImageOperands::LOD) {
            value = instruction.operand(mask_at + 1);
        }
        let before_offset = (mask & (ImageOperands::BIAS | ImageOperands::LOD)).bits().count_ones()
            + 2 * u32::from(mask.contains(ImageOperands::GRAD));
        let offset = match mask.intersects(ImageOperands::CONST_OFFSET | ImageOperands::OFFSET) {
            true => instruction.operand(mask_at + 1 + before_offset as usize),
            false => 0,
        };
        Ok(Some(Self { coordinate, offset, values: [value, 0], ..bare(action) }))
    }
}
