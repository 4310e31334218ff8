//! Which global variables an entry point reads and writes.

use crate::Result;
use crate::error::malformed;
use crate::instruction::Id;
use crate::module::Module;
use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Default)]
pub(crate) struct Access {
    pub reads: bool,
    pub writes: bool,
    /// A pointer to it goes where it cannot be followed.
    pub escapes: bool,
}

/// The functions that `entry` reaches, each after those that it calls.
pub(crate) fn reachable_functions(module: &Module, entry: Id) -> Result<Vec<Id>> {
    let (mut order, mut finished, mut entered) =
        (Vec::new(), FxHashSet::default(), FxHashSet::default());
    let mut stack = vec![(entry, false)];
    while let Some((function, leaving)) = stack.pop() {
        if leaving {
            finished.insert(function);
            order.push(function);
        } else if entered.insert(function) {
            stack.push((function, true));
            let calls = module.function(function)?.filter(|it| it.op == Op::FunctionCall);
            stack.extend(calls.map(|call| (call.operand(0), false)));
        } else if !finished.contains(&function) {
            return Err(malformed!("function %{function} is recursive"));
        }
    }
    Ok(order)
}

pub(crate) fn derives_pointer(op: Op) -> bool {
    matches!(op, Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::CopyObject)
}

/// Every global variable that `entry` uses at all.
pub(crate) fn global_accesses(module: &Module, entry: Id) -> Result<BTreeMap<Id, Access>> {
    let variables = module.globals().filter(|it| it.op == Op::Variable);
    let mut roots: FxHashMap<Id, Id> = variables.map(|it| (it.result, it.result)).collect();
    let mut accesses = BTreeMap::<Id, Access>::new();
    for function in reachable_functions(module, entry)? {
        let body = module.function(function)?;
        // A pass of its own, because a phi may name a pointer that is derived further down.
        for derived in body.clone().filter(|it| derives_pointer(it.op)) {
            if let Some(&root) = roots.get(&derived.operand(0)) {
                roots.insert(derived.result, root);
            }
        }
        for instruction in body {
            for (position, id) in instruction.id_operands() {
                let Some(&root) = roots.get(&id) else { continue };
                if module.is_non_semantic(&instruction) {
                    break;
                }
                let access = accesses.entry(root).or_default();
                match (instruction.op, position) {
                    (op, 0) if derives_pointer(op) || op == Op::ArrayLength => {}
                    (Op::Load | Op::AtomicLoad | Op::CooperativeMatrixLoadKHR, 0)
                    | (Op::CopyMemory, 1) => {
                        access.reads = true;
                    }
                    (
                        Op::Store
                        | Op::AtomicStore
                        | Op::CooperativeMatrixStoreKHR
                        | Op::CopyMemory,
                        0,
                    ) => {
                        access.writes = true;
                    }
                    _ => access.escapes = true,
                }
            }
        }
    }
    Ok(accesses)
}
