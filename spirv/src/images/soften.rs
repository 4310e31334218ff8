//! Rewrites a kernel to keep its images in buffers, for any backend.
//!
//! An image or a sampler becomes a pair of numbers: whose image it is among the launch's textures, and whose
//! sampler. A pointer to some becomes a pair too: the first and the last. Each instruction on one becomes a call
//! into the library, and a driver's compiler folds the formats and samplers into the code.

use super::library::Library;
use super::{Action, IMAGE_CAPABILITIES, Operation};
use crate::access::reachable_functions;
use crate::format::Format;
use crate::instruction::{Id, Ids, Instruction, encode, walk};
use crate::module::{BOUND_WORD, HEADER_WORDS, Module};
use crate::reflect::slot_of;
use crate::types::Type;
use crate::{Program, Result, Sampler};
use rspirv::spirv::{Capability, MemoryModel, MemorySemantics, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

/// The first with storage buffers in its core, which the library uses.
const MIN_VERSION: u32 = 0x1_0300;

/// What one element of an image or sampler binding is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SoftTexture {
    /// `None` for a sampler alone.
    pub format: Option<Format>,
    pub sampler: Sampler,
}

struct Softener<'a> {
    program: &'a Program,
    module: &'a Module,
    library: Library,
    ids: Ids,
    globals: Vec<u32>,
    functions: Vec<u32>,
    numbers: FxHashMap<u32, Id>,
    actions: Vec<Action>,
}

pub(crate) fn soften(program: &Program, textures: &[SoftTexture]) -> Result<Module> {
    let module = &program.module;
    if program.interface().textures().nth(textures.len()).is_some() {
        return Err(crate::Error::BadValue(format!(
            "the kernel has more than {} textures",
            textures.len()
        )));
    }
    let library =
        Library::new(module, &program.interface().textures().zip(textures).collect::<Vec<_>>())?;
    let mut softener = Softener {
        program,
        module,
        ids: Ids { bound: library.bound },
        library,
        globals: module.words[..HEADER_WORDS].to_vec(),
        functions: Vec::new(),
        numbers: FxHashMap::default(),
        actions: Vec::new(),
    };
    let is_kept =
        |it: &Instruction| !matches!(it.op, Op::Line | Op::NoLine) && !module.is_non_semantic(it);
    module.globals().filter(is_kept).try_for_each(|global| softener.global(global))?;
    for function in reachable_functions(module, program.function)? {
        module.function(function)?.filter(is_kept).try_for_each(|it| softener.instruction(it))?;
    }
    let Softener { mut globals, functions, library, actions, ids, .. } = softener;
    globals.extend(functions);
    library.append_functions(&actions, &mut globals)?;
    (globals[1], globals[BOUND_WORD]) = (globals[1].max(MIN_VERSION), ids.bound);
    Module::from_words(without_stray_annotations(&globals))
}

/// Drops the names and decorations of what is no longer there.
fn without_stray_annotations(words: &[u32]) -> Vec<u32> {
    let all = walk(words, HEADER_WORDS);
    let defined: FxHashSet<Id> = all.clone().map(|it| it.result).collect();
    let kept = all.filter(|it| !is_annotation(it.op) || defined.contains(&it.operand(0)));
    words[..HEADER_WORDS].iter().chain(kept.flat_map(|it| it.words)).copied().collect()
}

fn is_annotation(op: Op) -> bool {
    matches!(op, Op::Name | Op::Decorate | Op::DecorateId | Op::DecorateString)
}

impl Softener<'_> {
    fn compute(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        self.ids.emit(&mut self.functions, op, ty, operands)
    }

    fn number(&mut self, value: u32) -> Id {
        let declare =
            || self.ids.emit(&mut self.globals, Op::Constant, self.library.uint, &[value]);
        *self.numbers.entry(value).or_insert_with(declare)
    }

    fn points_to_image(&self, id: Id) -> bool {
        matches!(self.module.target_of(id), Ok((StorageClass::UniformConstant, _)))
    }

    fn is_pair_type(&self, ty: Id) -> bool {
        matches!(
            self.module.ty(ty),
            Ok(Type::Opaque(Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage)
                | Type::Pointer { class: StorageClass::UniformConstant | StorageClass::Image, .. })
        )
    }

    fn is_pair(&self, value: Id) -> bool {
        self.module.type_of(value).is_ok_and(|ty| self.is_pair_type(ty))
    }

    fn global(&mut self, global: Instruction) -> Result<()> {
        let (id, first, second) = (global.result, global.operand(0), global.operand(1));
        if global.op.is_type() {
            self.globals.append(&mut self.library.annotations);
            self.globals.append(&mut self.library.declarations);
        }
        match global.op {
            Op::Capability if IMAGE_CAPABILITIES.iter().any(|&it| it as u32 == first) => {}
            Op::Capability if first == Capability::VulkanMemoryModel as u32 => {
                for capability in [first, Capability::VulkanMemoryModelDeviceScope as u32] {
                    encode(&mut self.globals, Op::Capability, &[capability]);
                }
            }
            Op::MemoryModel if MemoryModel::from_u32(second).is_some() => {
                self.globals.append(&mut self.library.imports);
                self.globals.extend(global.words);
            }
            Op::EntryPoint if second == self.program.function => {
                let (_, listed) = global.string(2);
                let head = &global.operands[..global.operands.len() - listed.len()];
                let is_kept = |id: &&Id| !self.points_to_image(**id);
                let added =
                    self.library.variables.iter().filter(|_| self.module.version() >= (1, 4));
                let operands: Vec<_> = head
                    .iter()
                    .chain(listed.iter().filter(is_kept))
                    .chain(added)
                    .copied()
                    .collect();
                encode(&mut self.globals, Op::EntryPoint, &operands);
            }
            Op::EntryPoint => {}
            Op::ExecutionMode | Op::ExecutionModeId if first != self.program.function => {}
            op if is_annotation(op) && self.points_to_image(first) => {}
            op if op.is_type() && self.is_pair_type(id) => encode(
                &mut self.globals,
                Op::TypeStruct,
                &[id, self.library.uint, self.library.uint],
            ),
            Op::Variable if self.points_to_image(id) => {
                let places = slot_of(self.module, id)
                    .map_or(0..0, |slot| self.program.interface().places_of(slot));
                let [first, last] = [places.start, places.end.saturating_sub(1)]
                    .map(|place| self.number(place as u32));
                encode(
                    &mut self.globals,
                    Op::ConstantComposite,
                    &[global.result_type, id, first, last],
                );
            }
            _ if self.library.hoisted.contains(&id) => {}
            _ => self.globals.extend(global.words),
        }
        Ok(())
    }

    /// Defines `id` from these parts of composites.
    fn pair(&mut self, ty: Id, id: Id, parts: [(Id, u32); 2]) {
        let [first, second] = parts
            .map(|(whole, at)| self.compute(Op::CompositeExtract, self.library.uint, &[whole, at]));
        encode(&mut self.functions, Op::CompositeConstruct, &[ty, id, first, second]);
    }

    fn instruction(&mut self, instruction: Instruction) -> Result<()> {
        let (ty, id) = (instruction.result_type, instruction.result);
        let (first, second) = (instruction.operand(0), instruction.operand(1));
        if let Some(operation) = Operation::decode(self.module, &instruction)? {
            let bits = self.call(instruction.op, operation)?;
            return if id == 0 { Ok(()) } else { self.unpack(&instruction, bits) };
        }
        match instruction.op {
            Op::Load | Op::ImageTexelPointer | Op::Image if self.is_pair(first) => {
                self.pair(ty, id, [(first, 0), (first, 1)])
            }
            Op::SampledImage => self.pair(ty, id, [(first, 0), (second, 1)]),
            Op::AccessChain | Op::InBoundsAccessChain if self.points_to_image(first) => {
                let element =
                    Operation { coordinate: second, ..Operation::bare(Action::Element, first) };
                let place = self.call(instruction.op, element)?;
                self.pair(ty, id, [(place, 0), (place, 1)]);
            }
            Op::MemoryBarrier | Op::ControlBarrier => {
                let mut operands = instruction.operands.to_vec();
                if let Some(semantics) = operands.last_mut()
                    && let bits = self.program.constants.get(*semantics)?.bits() as u32
                    && bits & MemorySemantics::IMAGE_MEMORY.bits() != 0
                {
                    *semantics = self.number(bits | MemorySemantics::UNIFORM_MEMORY.bits());
                }
                encode(&mut self.functions, instruction.op, &operands);
            }
            _ => self.functions.extend(instruction.words),
        }
        Ok(())
    }

    /// The type of a lane of `ty`, and how many it has.
    fn lanes(&self, ty: Id) -> Result<(Id, u32)> {
        match (self.module.bits(ty)?, self.module.ty(ty)?) {
            (32, Type::Vector { element, count }) => Ok((element, count)),
            (32, _) => Ok((ty, 1)),
            _ => {
                Err(crate::Error::Unsupported("an image takes and gives only 32-bit values".into()))
            }
        }
    }

    fn cast(&mut self, value: Id, from: Id, to: Id) -> Id {
        if from == to { value } else { self.compute(Op::Bitcast, to, &[value]) }
    }

    /// The bits of the lanes of `values`, and then zeros.
    fn packed(&mut self, values: &[Id]) -> Result<Id> {
        let mut lanes = Vec::new();
        for &value in values.iter().filter(|&&value| value != 0) {
            let (ty, count) = self.lanes(self.module.type_of(value)?)?;
            for at in 0..count {
                let lane = if count == 1 {
                    value
                } else {
                    self.compute(Op::CompositeExtract, ty, &[value, at])
                };
                lanes.push(self.cast(lane, ty, self.library.uint));
            }
        }
        lanes.resize(4, self.number(0));
        Ok(self.compute(Op::CompositeConstruct, self.library.uint4, &lanes))
    }

    fn call(&mut self, op: Op, operation: Operation) -> Result<Id> {
        let (uint, action) = (self.library.uint, operation.action);
        if !self.actions.contains(&action) {
            self.actions.push(action);
        }
        let operands = [
            self.library.function(action)?,
            self.compute(Op::CompositeExtract, uint, &[operation.image, 0]),
            self.compute(Op::CompositeExtract, uint, &[operation.image, 1]),
            self.packed(&[operation.coordinate])?,
            self.packed(&[operation.offset])?,
            self.packed(&operation.values)?,
            self.number(op as u32),
        ];
        Ok(self.compute(Op::FunctionCall, self.library.uint4, &operands))
    }

    /// Gives the instruction's result the first lanes of `bits`.
    fn unpack(&mut self, instruction: &Instruction, bits: Id) -> Result<()> {
        let ((ty, count), uint) = (self.lanes(instruction.result_type)?, self.library.uint);
        let mut operands = vec![instruction.result_type, instruction.result];
        for at in 0..count {
            let lane = self.compute(Op::CompositeExtract, uint, &[bits, at]);
            operands.push(self.cast(lane, uint, ty));
        }
        let op = if count == 1 { Op::CopyObject } else { Op::CompositeConstruct };
        encode(&mut self.functions, op, &operands);
        Ok(())
    }
}
