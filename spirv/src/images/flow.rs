//! Follows images and samplers from their variables to the instructions that use them.

use super::{Action, Operation};
use crate::access::{derives_pointer, reachable_functions};
use crate::instruction::Id;
use crate::module::Module;
use crate::reflect::slot_of;
use crate::{Binding, Error, Result};
use rspirv::spirv::{Op, StorageClass};
use rustc_hash::FxHashMap;

/// A bit for each of [`ImageFlow::variables`].
type Sources = u128;

#[derive(Default)]
pub(crate) struct ImageFlow {
    variables: Vec<Id>,
    sources: FxHashMap<Id, Sources>,
    operations: Vec<Operation>,
}

impl ImageFlow {
    /// `used` are the global variables that `entry` uses.
    pub fn of(module: &Module, entry: Id, used: impl Iterator<Item = Id>) -> Result<Self> {
        let is_opaque =
            |&id: &Id| matches!(module.target_of(id), Ok((StorageClass::UniformConstant, _)));
        let mut flow = Self { variables: used.filter(is_opaque).collect(), ..Self::default() };
        match flow.variables.len() {
            0 => return Ok(flow),
            count if count > Sources::BITS as usize => {
                return Err(Error::TooLarge(format!(
                    "the kernel has {count} image and sampler variables; the limit is {}",
                    Sources::BITS
                )));
            }
            _ => flow.sources.extend(flow.variables.iter().zip(0..).map(|(&id, at)| (id, 1 << at))),
        }
        // Callers first, so that a parameter is known before its uses.
        for function in reachable_functions(module, entry)?.into_iter().rev() {
            for instruction in module.function(function)? {
                let each = instruction.id_operands().map(|(_, id)| flow.mask(id));
                let sources = each.fold(0, |all, one| all | one);
                match (instruction.op, Operation::decode(module, &instruction)?) {
                    (_, Some(operation)) => flow.operations.push(operation),
                    _ if sources == 0 || module.is_non_semantic(&instruction) => {}
                    (Op::FunctionCall, _) => {
                        let parameters = module.function(instruction.operand(0))?.skip(1);
                        for (parameter, &given) in parameters.zip(instruction.operands_from(1)) {
                            *flow.sources.entry(parameter.result).or_default() |= flow.mask(given);
                        }
                    }
                    (Op::Load | Op::SampledImage | Op::Image | Op::ImageTexelPointer, _) => {
                        flow.sources.insert(instruction.result, sources);
                    }
                    (op, _) if derives_pointer(op) => {
                        flow.sources.insert(instruction.result, sources);
                    }
                    (op, _) => {
                        return Err(Error::Unsupported(format!(
                            "a kernel cannot use Op{op:?} on an image"
                        )));
                    }
                }
            }
        }
        Ok(flow)
    }

    fn mask(&self, id: Id) -> Sources {
        self.sources.get(&id).copied().unwrap_or(0)
    }

    fn named(&self, sources: Sources) -> impl Iterator<Item = Id> + Clone {
        let numbered = self.variables.iter().zip(0..);
        numbered.filter_map(move |(&id, at)| (sources >> at & 1 != 0).then_some(id))
    }

    /// The variables whose image or sampler `value` may be.
    pub fn sources(&self, value: Id) -> impl Iterator<Item = Id> + Clone {
        self.named(self.mask(value))
    }

    /// Fills in what the kernel does with `variable`. A sampler counts as read if anything is sampled with it.
    pub fn note_uses(&self, module: &Module, variable: Id, binding: &mut Binding) -> Result<()> {
        let (own, mut sampled_with) = (self.mask(variable), 0);
        for operation in self.operations.iter().filter(|it| self.mask(it.image) & own != 0) {
            let action = operation.action;
            let samples = matches!(action, Action::Sample | Action::Gather);
            sampled_with |= if samples { self.mask(operation.image) } else { 0 };
            binding.reads |= samples;
            if let Some(image) = &mut binding.image {
                binding.reads |= matches!(action, Action::Load | Action::Atomic);
                binding.writes |= matches!(action, Action::Store | Action::Atomic);
                image.has_atomics |= action == Action::Atomic;
                image.has_gathers_or_offsets |= action == Action::Gather || operation.offset != 0;
            }
        }
        let Some(image) = &mut binding.image else { return Ok(()) };
        for other in self.named(sampled_with) {
            let kind = super::describe(module, module.element_of(other)?)?.0;
            if kind == crate::BindingKind::Sampler || other == variable && kind.has_sampler() {
                image.samplers.push(slot_of(module, other)?);
            }
        }
        Ok(())
    }
}
