//! Gives open arrays of bindings their lengths, so that no backend needs runtime descriptor arrays.

use crate::instruction::encode;
use crate::module::{BOUND_WORD, Module};
use crate::reflect::slot_of;
use crate::types::Type;
use crate::{Result, Slot};
use rspirv::spirv::{Capability, Op};

pub(crate) fn close(module: &Module, length_of: impl Fn(Slot) -> u32) -> Result<Module> {
    let mut ids = module.new_ids();
    // A type is declared only once, so the module's own moves to where it is first needed.
    let declared = module.globals().find(|it| it.op == Op::TypeInt && it.operands == [32, 0]);
    let (length_type, mut is_declared) =
        (declared.map_or_else(|| ids.fresh(), |it| it.result), false);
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
            let length = ids.emit(words, Op::Constant, length_type, &[length_of(slot)]);
            let array = ids.emit(words, Op::TypeArray, 0, &[element, length]);
            let pointer = ids.emit(words, Op::TypePointer, 0, &[class as u32, array]);
            encode(words, Op::Variable, &[pointer, instruction.result, class as u32]);
        } else if !is_dropped {
            words.extend_from_slice(instruction.words);
        }
        Ok(())
    })?;
    words[BOUND_WORD] = ids.bound;
    Module::from_words(words)
}
