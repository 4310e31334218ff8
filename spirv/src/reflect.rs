//! Works out an entry point's [`Interface`].

use crate::access::{Access, global_accesses};
use crate::constants::Constants;
use crate::error::malformed;
use crate::images::{self, ImageFlow};
use crate::instruction::Id;
use crate::layout::{Layouts, aligned};
use crate::module::Module;
use crate::types::Type;
use crate::{Binding, BindingKind, Error, Interface, PushBlock, Result, Slot};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};
use std::collections::BTreeMap;

pub(crate) struct Reflector<'a> {
    pub module: &'a Module,
    pub constants: &'a Constants,
    pub layouts: &'a Layouts,
}

impl Reflector<'_> {
    pub fn interface(&self, entry: &str, function: Id) -> Result<Interface> {
        let workgroup_size = self.workgroup_size(function)?;
        let mut interface =
            Interface { entry: entry.into(), workgroup_size, ..Interface::default() };
        let mut bindings = BTreeMap::<Slot, Binding>::new();
        let accesses = global_accesses(self.module, function)?;
        let images = ImageFlow::of(self.module, function, accesses.keys().copied())?;
        for (variable, access) in accesses {
            let (class, ty) = self.module.target_of(variable)?;
            let extent = self.layouts.get(ty)?;
            match class {
                StorageClass::PushConstant => {
                    let padded_size = extent
                        .size
                        .checked_next_multiple_of(extent.align.max(4))
                        .unwrap_or(extent.size);
                    interface.push = PushBlock { size: extent.size, padded_size };
                }
                // Explicitly laid-out blocks all overlay the same memory.
                StorageClass::Workgroup
                    if self.module.decoration(ty, Decoration::Block).is_some() =>
                {
                    interface.shared_memory = interface.shared_memory.max(extent.size);
                }
                StorageClass::Workgroup => {
                    interface.shared_memory = aligned(interface.shared_memory, extent.align)
                        .saturating_add(extent.in_vulkan());
                }
                StorageClass::Uniform
                | StorageClass::StorageBuffer
                | StorageClass::UniformConstant => {
                    let binding = self.binding(variable, access, &images)?;
                    match bindings.get_mut(&binding.slot) {
                        Some(first) => merge_alias(first, binding)?,
                        None => drop(bindings.insert(binding.slot, binding)),
                    }
                }
                _ => {}
            }
        }
        interface.bindings = bindings.into_values().collect();
        Ok(interface)
    }

    fn binding(&self, variable: Id, access: Access, images: &ImageFlow) -> Result<Binding> {
        let module = self.module;
        let slot = slot_of(module, variable)?;
        let (class, ty) = module.target_of(variable)?;
        let (block, count) = match module.ty(ty)? {
            Type::Array { element, length: Some(length) } => {
                (element, Some(self.constants.array_length(length)?))
            }
            Type::Array { element, length: None } => (element, None),
            _ => (ty, Some(1)),
        };
        let name = module.name(variable).or(module.name(block)).unwrap_or_default().into();
        let Type::Struct { members } = module.ty(block)? else {
            let (kind, mut image) =
                images::describe(module, block).map_err(|error| match error {
                    Error::Unsupported(why) => Error::Unsupported(format!("{slot}: {why}")),
                    other => other,
                })?;
            if let Some(image) = &mut image {
                // Under that memory model each access says so for itself.
                image.is_coherent = module.is_coherent(variable)
                    || module.capabilities.contains(&crate::Capability::VulkanMemoryModel);
            }
            let (image, reads, writes, min_size) = (image.map(Box::new), false, false, 0);
            let mut binding = Binding { slot, name, kind, count, reads, writes, min_size, image };
            return images.note_uses(module, variable, &mut binding).map(|()| binding);
        };
        let storage = class == StorageClass::StorageBuffer
            || module.decoration(block, Decoration::BufferBlock).is_some();
        let declared_read_only = module.decoration(variable, Decoration::NonWritable).is_some()
            || (0..members.len() as u32)
                .all(|at| module.member_decoration(block, at, Decoration::NonWritable).is_some());
        Ok(Binding {
            slot,
            name,
            kind: if storage { BindingKind::Storage } else { BindingKind::Uniform },
            count,
            reads: access.reads || access.escapes,
            writes: storage && (access.writes || access.escapes && !declared_read_only),
            min_size: self.layouts.get(block)?.size,
            image: None,
        })
    }

    fn workgroup_size(&self, function: Id) -> Result<[u32; 3]> {
        let mut size = [0; 3];
        for (size, dimension) in size.iter_mut().zip(workgroup_dimensions(self.module, function)?) {
            *size = match dimension {
                Dimension::Literal(value) => value,
                Dimension::Constant(id) => self.constants.get(id)?.bits() as u32,
            };
        }
        if size.contains(&0) {
            return Err(Error::BadValue(format!("the workgroup size {size:?} is empty")));
        }
        Ok(size)
    }
}

fn merge_alias(binding: &mut Binding, alias: Binding) -> Result<()> {
    let slot = binding.slot;
    let samples = |kind| kind != BindingKind::StorageImage && BindingKind::is_texture(kind);
    binding.kind = match (binding.kind, alias.kind) {
        (first, second) if first == second => first,
        // As where HLSL has a texture and a sampler of one number.
        (first, second) if samples(first) && samples(second) => BindingKind::CombinedImage,
        (first, second) => {
            return Err(malformed!("{slot} is of two kinds, {first:?} and {second:?}"));
        }
    };
    match (&mut binding.image, alias.image) {
        (Some(_), Some(_)) => {
            return Err(Error::Unsupported(format!("{slot} has more than one image variable")));
        }
        (image @ None, alias) => *image = alias,
        _ => {}
    }
    binding.count = binding.count.zip(alias.count).map(|(first, second)| first.max(second));
    binding.reads |= alias.reads;
    binding.writes |= alias.writes;
    binding.min_size = binding.min_size.max(alias.min_size);
    Ok(())
}

pub(crate) fn slot_of(module: &Module, variable: Id) -> Result<Slot> {
    let number = |decoration| {
        let number = module
            .decoration(variable, decoration)
            .ok_or_else(|| malformed!("variable %{variable} has no {decoration:?} decoration"))?;
        u16::try_from(number).ok().filter(|&number| number < u16::MAX).ok_or_else(|| {
            Error::TooLarge(format!(
                "{decoration:?} {number} is over the limit of {}",
                u16::MAX - 1
            ))
        })
    };
    Ok(Slot::new(number(Decoration::DescriptorSet)?, number(Decoration::Binding)?))
}

#[derive(Clone, Copy)]
pub(crate) enum Dimension {
    Literal(u32),
    Constant(Id),
}

/// Where each axis of the workgroup size comes from. The built-in overrides the execution mode.
pub(crate) fn workgroup_dimensions(module: &Module, function: Id) -> Result<[Dimension; 3]> {
    let mut dimensions = None;
    for global in module.globals() {
        let axes = |from: usize| [0, 1, 2].map(|axis| global.operand(from + axis));
        match global.op {
            Op::ExecutionMode | Op::ExecutionModeId if global.operand(0) == function => {
                match ExecutionMode::from_u32(global.operand(1)) {
                    Some(ExecutionMode::LocalSize) => {
                        dimensions = Some(axes(2).map(Dimension::Literal))
                    }
                    Some(ExecutionMode::LocalSizeId) => {
                        dimensions = Some(axes(2).map(Dimension::Constant))
                    }
                    _ => {}
                }
            }
            Op::ConstantComposite | Op::SpecConstantComposite
                if module.decoration(global.result, Decoration::BuiltIn)
                    == Some(BuiltIn::WorkgroupSize as u32) =>
            {
                return Ok(axes(0).map(Dimension::Constant));
            }
            _ => {}
        }
    }
    dimensions.ok_or_else(|| malformed!("the entry point has no workgroup size"))
}
