//! What an entry point needs from its caller and its device.

use crate::access::{Access, global_accesses};
use crate::constants::Constants;
use crate::error::malformed;
use crate::instruction::Id;
use crate::layout::Layouts;
use crate::module::Module;
use crate::types::Type;
use crate::{Error, Result};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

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

impl From<u32> for Slot {
    fn from(slot: u32) -> Self {
        Self(slot)
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.0 >> 16, self.0 & 0xffff) {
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
    /// Only native kernels have the rest.
    Local,
    Value,
    Opaque,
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
    pub fn uses(&self, slot: Slot) -> bool {
        match slot {
            Slot::PUSH => self.push.size > 0,
            Slot::WORKGROUP_SIZE | Slot::GLOBAL_OFFSET => true,
            _ => self.bindings.iter().any(|binding| binding.slot == slot),
        }
    }
}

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
        for (variable, access) in global_accesses(self.module, function)? {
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
                    interface.shared_memory = interface.shared_memory.saturating_add(extent.size);
                }
                StorageClass::Uniform
                | StorageClass::StorageBuffer
                | StorageClass::UniformConstant => {
                    let binding = self.binding(variable, access)?;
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

    fn binding(&self, variable: Id, access: Access) -> Result<Binding> {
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
        let Type::Struct { members } = module.ty(block)? else {
            return Err(Error::Unsupported(format!(
                "{slot} is an image or a sampler; kernels take only buffers"
            )));
        };
        let storage = class == StorageClass::StorageBuffer
            || module.decoration(block, Decoration::BufferBlock).is_some();
        let declared_read_only = module.decoration(variable, Decoration::NonWritable).is_some()
            || (0..members.len() as u32)
                .all(|at| module.member_decoration(block, at, Decoration::NonWritable).is_some());
        Ok(Binding {
            slot,
            name: module.name(variable).or(module.name(block)).unwrap_or_default().into(),
            kind: if storage { BindingKind::Storage } else { BindingKind::Uniform },
            count,
            reads: access.reads || access.escapes,
            writes: storage && (access.writes || access.escapes && !declared_read_only),
            min_size: self.layouts.get(block)?.size,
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
    if binding.kind != alias.kind {
        return Err(malformed!("{} is both a uniform and a storage buffer", binding.slot));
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
