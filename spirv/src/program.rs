//! One entry point with its constants fixed: what a backend builds.

use crate::constants::Constants;
use crate::instruction::{Id, encode};
use crate::layout::Layouts;
use crate::module::Module;
use crate::reflect::{Reflector, slot_of};
use crate::{Error, Interface, Result, Slot, SoftTexture, arrays, clamp, images, window};
use rspirv::spirv::{Capability, Decoration, ExecutionModel, Op};

#[derive(Clone)]
pub struct Program {
    pub(crate) module: Module,
    pub(crate) function: Id,
    pub(crate) constants: Constants,
    pub(crate) layouts: Layouts,
    interface: Interface,
}

impl Program {
    pub(crate) fn new(module: Module, entry: &str) -> Result<Self> {
        let function = Self::entry_function(&module, entry)?;
        let constants = Constants::evaluate(&module)?;
        let layouts = Layouts::measure(&module, &constants)?;
        let interface = Reflector { module: &module, constants: &constants, layouts: &layouts }
            .interface(entry, function)?;
        Ok(Self { module, function, constants, layouts, interface })
    }

    pub(crate) fn entry_function(module: &Module, entry: &str) -> Result<Id> {
        let mut compute =
            module.entry_points.iter().filter(|it| it.model == ExecutionModel::GLCompute);
        let found = compute.find(|it| it.name == entry).map(|it| it.function);
        found.ok_or_else(|| Error::NotFound(format!("no compute entry point is named {entry:?}")))
    }

    #[inline]
    pub fn interface(&self) -> &Interface {
        &self.interface
    }

    /// What it needs of a device, once its bindings have their counts.
    pub fn capabilities(&self) -> impl Iterator<Item = Capability> {
        self.module
            .capabilities
            .iter()
            .copied()
            .filter(|&it| it != Capability::RuntimeDescriptorArray)
    }

    /// Of SPIR-V: major and minor.
    pub fn version(&self) -> (u8, u8) {
        self.module.version()
    }

    pub fn words(&self) -> &[u32] {
        &self.module.words
    }

    /// The program with a count for each of its bindings, in order, so that none is left to the launch.
    pub fn with_binding_counts(&self, counts: &[u32]) -> Result<Self> {
        let count_of = |slot| {
            self.interface
                .bindings
                .iter()
                .zip(counts)
                .find(|(it, _)| it.slot == slot)
                .map_or(1, |it| *it.1)
        };
        let closed = Self::new(arrays::close(&self.module, count_of)?, &self.interface.entry)?;
        // An open array may share its binding with one that has a length.
        for ((open, binding), &given) in
            self.interface.bindings.iter().zip(&closed.interface.bindings).zip(counts)
        {
            if open.count.is_none() && binding.elements() > given as usize {
                let (slot, needed) = (binding.slot, binding.elements());
                return Err(Error::BadValue(format!(
                    "{slot} needs at least {needed} elements, but {given} were given"
                )));
            }
        }
        Ok(closed)
    }

    /// The program as it runs on one part of a larger grid. Unless it never asks where in the grid it is, it takes a
    /// [`GridWindow`](crate::GridWindow): at the end of its push constants if they grow, and otherwise as its last binding.
    pub fn windowed(&self, max_push_size: u32) -> Result<Self> {
        Self::new(window::rewrite(self, max_push_size)?, &self.interface.entry)
    }

    /// The program with each index kept inside its array of bindings or its variable.
    pub fn clamped(&self) -> Result<Self> {
        Self::new(clamp::rewrite(self)?, &self.interface.entry)
    }

    /// False only if its groups give the same results when they are launched a few at a time.
    pub fn groups_may_wait(&self) -> Result<bool> {
        crate::independence::groups_may_wait(&self.module, self.function)
    }

    /// The program with its images in [`Hidden`](crate::Hidden) buffers. Every binding has a count, and there is
    /// one of `textures` for each of the interface's.
    pub fn softened(&self, textures: &[SoftTexture]) -> Result<Self> {
        Self::new(images::soften(self, textures)?, &self.interface.entry)
    }

    /// The module with the interface's bindings numbered from zero in set 0, so that one descriptor set
    /// serves whatever sets the kernel was written for.
    pub fn words_with_dense_bindings(&self) -> Result<Vec<u32>> {
        let slots: Vec<Slot> = self.interface.bindings.iter().map(|binding| binding.slot).collect();
        self.module.rewritten(|instruction, words| {
            let (target, decoration) = (instruction.operand(0), instruction.operand(1));
            match (instruction.op, Decoration::from_u32(decoration)) {
                (Op::Decorate, Some(Decoration::DescriptorSet)) => {
                    encode(words, Op::Decorate, &[target, decoration, 0])
                }
                (Op::Decorate, Some(Decoration::Binding)) => {
                    let used = slot_of(&self.module, target)
                        .ok()
                        .and_then(|slot| slots.binary_search(&slot).ok());
                    let number = used.unwrap_or(slots.len()) as u32;
                    encode(words, Op::Decorate, &[target, decoration, number]);
                }
                _ => words.extend_from_slice(instruction.words),
            }
            Ok(())
        })
    }
}
