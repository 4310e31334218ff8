//! Keeps indices inside arrays of bindings and inside variables, which Vulkan's robustness leaves unchecked.

use crate::instruction::{Id, Ids, Instruction, encode};
use crate::module::{BOUND_WORD, Module};
use crate::types::Type;
use crate::{Program, Result};
use rspirv::spirv::{Decoration, Op, StorageClass};
use rustc_hash::FxHashMap;

struct Clamper<'a> {
    program: &'a Program,
    ids: Ids,
    boolean: Option<Id>,
    annotations: Vec<u32>,
    declarations: Vec<u32>,
    /// By type and value.
    constants: FxHashMap<(Id, u32), Id>,
}

impl Clamper<'_> {
    /// Appends what computes `index` if that is at most `last`, and otherwise some number that is.
    fn at_most(&mut self, words: &mut Vec<u32>, index: Id, last: u32) -> Result<Id> {
        let Program { module, constants, .. } = self.program;
        if constants.find(index).is_some_and(|known| known.bits() <= last.into()) {
            return Ok(index);
        }
        let (ty, (ids, declarations)) =
            (module.type_of(index)?, (&mut self.ids, &mut self.declarations));
        let bits = module.bits(ty)?;
        // An index is signed.
        let last = last.min(i32::MAX as u32 >> 32_u32.saturating_sub(bits));
        let literal = &[last, 0][..bits.div_ceil(32) as usize];
        let limit = *self
            .constants
            .entry((ty, last))
            .or_insert_with(|| ids.emit(declarations, Op::Constant, ty, literal));
        // A driver's compiler sees more easily that a mask is needless.
        let clamped = if (last + 1).is_power_of_two() {
            ids.emit(words, Op::BitwiseAnd, ty, &[index, limit])
        } else {
            let boolean =
                *self.boolean.get_or_insert_with(|| ids.emit(declarations, Op::TypeBool, 0, &[]));
            let is_inside = ids.emit(words, Op::ULessThan, boolean, &[index, limit]);
            ids.emit(words, Op::Select, ty, &[is_inside, index, limit])
        };
        if module.decoration(index, Decoration::NonUniform).is_some() {
            encode(&mut self.annotations, Op::Decorate, &[clamped, Decoration::NonUniform as u32]);
        }
        Ok(clamped)
    }

    /// What takes the place of an access chain, whose first `count` indices are to be clamped.
    fn chain(&mut self, chain: Instruction, count: usize) -> Result<Vec<u32>> {
        let Program { module, constants, .. } = self.program;
        let (mut words, mut operands) = (Vec::new(), chain.words[1..].to_vec());
        let (_, mut ty) = module.target_of(chain.operand(0))?;
        for index in operands.iter_mut().skip(3).take(count) {
            let (part, length) = match module.ty(ty)? {
                Type::Vector { element, count } | Type::Matrix { column: element, count } => {
                    (element, count)
                }
                Type::Array { element, length: Some(length) } => {
                    (element, constants.array_length(length)?)
                }
                Type::Struct { members } => {
                    ty = members.get(constants.get(*index)?.bits() as usize).copied().unwrap_or(0);
                    continue;
                }
                _ => break,
            };
            (ty, *index) = (part, self.at_most(&mut words, *index, length - 1)?);
        }
        encode(&mut words, chain.op, &operands);
        Ok(words)
    }
}

pub(crate) fn rewrite(program: &Program) -> Result<Module> {
    let module = &program.module;
    let mut clamper = Clamper {
        program,
        ids: module.new_ids(),
        boolean: module.globals().find(|it| it.op == Op::TypeBool).map(|it| it.result),
        annotations: Vec::new(),
        declarations: Vec::new(),
        constants: FxHashMap::default(),
    };
    let mut replacements = FxHashMap::default();
    for chain in module
        .instructions()
        .filter(|it| matches!(it.op, Op::AccessChain | Op::InBoundsAccessChain))
    {
        let base = chain.operand(0);
        let count = match module.target_of(base)? {
            (StorageClass::PhysicalStorageBuffer, _) => continue,
            // Within a buffer, the device checks.
            (StorageClass::StorageBuffer | StorageClass::Uniform, ty) => {
                let Type::Array { element, .. } = module.ty(ty)? else { continue };
                let is_block = |it| module.decoration(element, it).is_some();
                usize::from(is_block(Decoration::Block) || is_block(Decoration::BufferBlock))
            }
            _ => usize::MAX,
        };
        replacements.insert(chain.result, clamper.chain(chain, count)?);
    }
    let mut words = module.rewritten(|instruction, words| {
        match instruction.op {
            Op::Decorate => words.append(&mut clamper.annotations),
            Op::Function => words.append(&mut clamper.declarations),
            _ => {}
        }
        words.extend_from_slice(
            replacements.get(&instruction.result).map_or(instruction.words, Vec::as_slice),
        );
        Ok(())
    })?;
    words[BOUND_WORD] = clamper.ids.bound;
    Module::from_words(words)
}
