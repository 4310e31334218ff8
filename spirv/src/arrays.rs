//! Gives open arrays of bindings their lengths, so that no backend needs runtime descriptor arrays.

use crate::instruction::{Id, encode};
use crate::module::{BOUND_WORD, Module};
use crate::reflect::slot_of;
use crate::types::Type;
use crate::{Result, Slot};
use rspirv::spirv::{Capability, Op};

pub(crate) fn close(module: &Module, length_of: impl Fn(Slot) -> u32) -> Result<Module> {
    let mut next_id = module.words[BOUND_WORD];
    let mut new_id = || -> Id {
        next_id += 1;
        next_id - 1
    };
    // A type is declared only once, so the module's own moves to where it is first needed.
    let declared = module.globals().find(|it| it.op == Op::TypeInt && it.operands == [32, 0]);
    let (length_type, mut is_declared) = (declared.map_or_else(&mut new_id, |it| it.result), false);
    let mut words = module.rewritten(|instruction, words| {
        if instruction.op.is_type() && !std::mem::replace(&mut is_declared, true) {
            encode(words, Op::TypeInt, &[length_type, 32, 0]);
        }
        let is_dropped = instruction.result == length_type
            || instruction.op == Op::Capability
                && instruction.operand(0) == Capability::RuntimeDescriptorArray as u32;
        if instruction.op == Op::Variable
            && let Ok(slot) = slot_of(module, instruction.result)
            && let (class, pointee) = module.target_of(instruction.result)?
            && let Type::Array { element, length: None } = module.ty(pointee)?
        {
            let [length, array, pointer] = [new_id(), new_id(), new_id()];
            encode(words, Op::Constant, &[length_type, length, length_of(slot)]);
            encode(words, Op::TypeArray, &[array, element, length]);
            encode(words, Op::TypePointer, &[pointer, class as u32, array]);
            encode(words, Op::Variable, &[pointer, instruction.result, class as u32]);
        } else if !is_dropped {
            words.extend_from_slice(instruction.words);
        }
        Ok(())
    })?;
    words[BOUND_WORD] = next_id;
    Module::from_words(words)
}
