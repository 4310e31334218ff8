//! How many bytes each type spans.

use crate::constants::Constants;
use crate::error::malformed;
use crate::instruction::Id;
use crate::module::Module;
use crate::types::Type;
use crate::{Error, Result};
use rspirv::spirv::{Decoration, Op};
use rustc_hash::FxHashMap;

/// Deeper than any real type, and shallow enough to recurse over.
const MAX_DEPTH: u32 = 64;

#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    /// To the end of the last byte in use, by the Offset and stride decorations where it has them.
    /// A runtime array counts as empty.
    pub size: u64,
    /// In a variable, where no decoration counts and each part is aligned: by std430's rules, and by OpenCL C's, where a
    /// `vec3` takes as much as a `vec4`.
    padded: [u64; 2],
    /// What a host compiler may round the size up to.
    pub align: u64,
    depth: u32,
}

impl Extent {
    fn repeated(self, count: u32) -> [u64; 2] {
        self.padded.map(|size| aligned(size, self.align).saturating_mul(count.into()))
    }

    pub fn in_vulkan(self) -> u64 {
        self.padded[0]
    }

    pub fn in_c(self) -> u64 {
        self.padded[1]
    }
}

pub(crate) fn aligned(size: u64, alignment: u64) -> u64 {
    size.checked_next_multiple_of(alignment.max(1)).unwrap_or(u64::MAX)
}

#[derive(Clone, Default)]
pub(crate) struct Layouts(FxHashMap<Id, Extent>);

impl Layouts {
    /// One pass in declaration order, which also proves that no type contains itself.
    pub fn measure(module: &Module, constants: &Constants) -> Result<Self> {
        let mut layouts = Self::default();
        for declaration in module.globals() {
            let id = declaration.result;
            if declaration.op == Op::TypeForwardPointer {
                layouts.0.insert(
                    declaration.operand(0),
                    Extent { size: 8, padded: [8; 2], align: 8, depth: 0 },
                );
            } else if declaration.op.is_type() && id != 0 {
                let mut extent = layouts.of_declaration(module, constants, id)?;
                extent.depth += 1;
                if extent.depth > MAX_DEPTH {
                    return Err(Error::TooLarge(format!("types nest more than {MAX_DEPTH} deep")));
                }
                layouts.0.insert(id, extent);
            }
        }
        Ok(layouts)
    }

    pub fn get(&self, ty: Id) -> Result<Extent> {
        self.0
            .get(&ty)
            .copied()
            .ok_or_else(|| malformed!("%{ty} is not a type declared before its use"))
    }

    fn of_declaration(&self, module: &Module, constants: &Constants, id: Id) -> Result<Extent> {
        let scalar = |size| Extent { size, padded: [size; 2], align: size, depth: 0 };
        Ok(match module.ty(id)? {
            Type::Void | Type::Opaque(_) => Extent::default(),
            Type::Bool => scalar(4),
            Type::Int { bits, .. } | Type::Float { bits } => scalar(u64::from(bits / 8)),
            Type::Pointer { .. } => scalar(8),
            Type::Vector { element, count } => {
                let element = self.get(element)?;
                let lanes = |count: u32| element.size.saturating_mul(count.into());
                let (size, align) = (lanes(count), lanes(count.next_power_of_two()));
                Extent { size, padded: [size, align], align, ..element }
            }
            Type::Matrix { column, count } => {
                let column = self.get(column)?;
                Extent {
                    size: column.size.saturating_mul(count.into()),
                    padded: column.repeated(count),
                    ..column
                }
            }
            Type::Array { element, length } => {
                let element = self.get(element)?;
                let Some(length) = length else {
                    return Ok(Extent { size: 0, padded: [0; 2], ..element });
                };
                let length = constants.array_length(length)?;
                let stride =
                    module.decoration(id, Decoration::ArrayStride).map_or(element.size, u64::from);
                Extent {
                    size: stride.saturating_mul(u64::from(length) - 1).saturating_add(element.size),
                    padded: element.repeated(length),
                    ..element
                }
            }
            Type::Struct { members } => {
                let mut whole = Extent::default();
                for (index, &ty) in (0..).zip(members) {
                    let member = self.get(ty)?;
                    let offset = module
                        .member_decoration(id, index, Decoration::Offset)
                        .map_or(whole.size, u64::from);
                    let size =
                        member.size.saturating_add(self.matrix_padding(module, id, index, ty)?);
                    whole.size = whole.size.max(offset.saturating_add(size));
                    whole.padded = [0, 1].map(|rules| {
                        aligned(whole.padded[rules], member.align)
                            .saturating_add(member.padded[rules])
                    });
                    whole.align = whole.align.max(member.align);
                    whole.depth = whole.depth.max(member.depth);
                }
                Extent { padded: whole.repeated(1), ..whole }
            }
        })
    }

    /// What the stride adds to a member that is, or ends in, a matrix. It decorates the member, not the type.
    fn matrix_padding(
        &self,
        module: &Module,
        structure: Id,
        member: u32,
        mut ty: Id,
    ) -> Result<u64> {
        let Some((stride, is_row_major)) = module.matrix_layout(structure, member) else {
            return Ok(0);
        };
        while let Type::Array { element, length: Some(_) } = module.ty(ty)? {
            ty = element;
        }
        let Type::Matrix { column, count } = module.ty(ty)? else { return Ok(0) };
        let lines = if is_row_major { module.lanes(column)?.1 } else { count };
        let line_size = self.get(ty)?.size / u64::from(lines);
        Ok(u64::from(stride).saturating_sub(line_size) * u64::from(lines - 1))
    }
}
