//! Whether a kernel's workgroups could wait for one another, in which case they must all be launched together.

use crate::Result;
use crate::access::reachable_functions;
use crate::instruction::{Id, Instruction};
use crate::module::Module;
use rspirv::spirv::{
    Decoration, ImageOperands, MemoryAccess, MemorySemantics, Op, Scope, StorageClass,
};
use rustc_hash::FxHashSet;

/// To wait takes a loop, and a way to see what another group has just written: the result of an atomic, coherent
/// memory, or a barrier that reaches past the workgroup.
pub(crate) fn groups_may_wait(module: &Module, entry: Id) -> Result<bool> {
    let mut code = Vec::new();
    for function in reachable_functions(module, entry)? {
        code.extend(module.function(function)?.filter(|it| !module.is_non_semantic(it)));
    }
    if !code.iter().any(|it| it.op == Op::LoopMerge) {
        return Ok(false);
    }
    // Literals among these can only make the answer more careful.
    let used: FxHashSet<Id> = code.iter().flat_map(|it| it.operands).copied().collect();
    let is_of_workgroup = |pointer| {
        let ty =
            module.definition(pointer).and_then(|pointer| module.definition(pointer.result_type));
        ty.is_ok_and(|ty| ty.operand(0) == StorageClass::Workgroup as u32)
    };
    let reaches_far = |scope| {
        !module.definition(scope).is_ok_and(|scope| {
            scope.op == Op::Constant
                && matches!(
                    Scope::from_u32(scope.operand(0)),
                    Some(Scope::Workgroup | Scope::Subgroup | Scope::Invocation)
                )
        })
    };
    let orders_buffers = |semantics| {
        const BUFFERS_AND_IMAGES: u32 = MemorySemantics::UNIFORM_MEMORY
            .union(MemorySemantics::CROSS_WORKGROUP_MEMORY)
            .union(MemorySemantics::IMAGE_MEMORY)
            .bits();
        !module
            .definition(semantics)
            .is_ok_and(|it| it.op == Op::Constant && it.operand(0) & BUFFERS_AND_IMAGES == 0)
    };
    let sees_others = |it: &Instruction| match it.op {
        Op::Load => {
            it.operand(1) & (MemoryAccess::VOLATILE | MemoryAccess::MAKE_POINTER_VISIBLE).bits()
                != 0
                && !is_of_workgroup(it.operand(0))
        }
        Op::ImageRead => {
            it.operand(2)
                & (ImageOperands::MAKE_TEXEL_VISIBLE | ImageOperands::VOLATILE_TEXEL).bits()
                != 0
        }
        Op::MemoryBarrier => reaches_far(it.operand(0)) && orders_buffers(it.operand(1)),
        Op::ControlBarrier => reaches_far(it.operand(1)) && orders_buffers(it.operand(2)),
        op => {
            used.contains(&it.result)
                && it.result != 0
                && format!("{op:?}").starts_with("Atomic")
                && !is_of_workgroup(it.operand(0))
        }
    };
    let is_coherent = |it: Instruction| {
        let decoration = match it.op {
            Op::Decorate => it.operand(1),
            Op::MemberDecorate => it.operand(2),
            _ => return false,
        };
        matches!(
            Decoration::from_u32(decoration),
            Some(Decoration::Coherent | Decoration::Volatile)
        )
    };
    Ok(code.iter().any(sees_others) || module.globals().any(is_coherent))
}
