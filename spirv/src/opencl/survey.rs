//! What must be known of the whole program before any of it is written.

use crate::access::{derives_pointer, global_accesses, reachable_functions};
use crate::images::ImageFlow;
use crate::instruction::{Id, Instruction};
use crate::{Program, Result};
use rspirv::spirv::{Op, Scope, StorageClass};
use rustc_hash::FxHashMap;

/// The places where invocations wait for one another.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Meetings {
    pub workgroup: bool,
    pub subgroup: bool,
}

impl Meetings {
    pub fn any(self) -> bool {
        self.workgroup || self.subgroup
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            workgroup: self.workgroup || other.workgroup,
            subgroup: self.subgroup || other.subgroup,
        }
    }
}

pub(super) struct Survey {
    /// Each after those that it calls.
    pub functions: Vec<Id>,
    meetings: FxHashMap<Id, Meetings>,
    /// Variables that only ever hold one constant, with that constant. They need no memory of their own.
    pub tables: FxHashMap<Id, Id>,
    pub images: ImageFlow,
    /// The global ones that are used.
    pub variables: Vec<Id>,
}

pub(super) fn is_subgroup_operation(op: Op) -> bool {
    (Op::GroupNonUniformElect as u32..=Op::GroupNonUniformQuadSwap as u32).contains(&(op as u32))
        || op == Op::GroupNonUniformRotateKHR
}

impl Survey {
    pub fn of(program: &Program) -> Result<Self> {
        let functions = reachable_functions(&program.module, program.function)?;
        let variables: Vec<_> =
            global_accesses(&program.module, program.function)?.into_keys().collect();
        let mut survey = Self {
            images: ImageFlow::of(&program.module, program.function, variables.iter().copied())?,
            variables,
            tables: tables(program, &functions)?,
            functions: Vec::new(),
            meetings: FxHashMap::default(),
        };
        for &function in &functions {
            let each = program
                .module
                .function(function)?
                .map(|it| survey.meetings_at(&program.constants, &it));
            let meetings = each.fold(Meetings::default(), Meetings::with);
            survey.meetings.insert(function, meetings);
        }
        Ok(Self { functions, ..survey })
    }

    /// In the function and those that it calls.
    pub fn meetings(&self, function: Id) -> Meetings {
        self.meetings.get(&function).copied().unwrap_or_default()
    }

    pub fn meetings_at(
        &self,
        constants: &crate::constants::Constants,
        instruction: &Instruction,
    ) -> Meetings {
        match instruction.op {
            Op::FunctionCall => self.meetings(instruction.operand(0)),
            Op::ControlBarrier => {
                let subgroup = constants
                    .get(instruction.operand(0))
                    .is_ok_and(|scope| scope.bits() == Scope::Subgroup as u64);
                Meetings { workgroup: !subgroup, subgroup }
            }
            op => Meetings { workgroup: false, subgroup: is_subgroup_operation(op) },
        }
    }
}

/// glslang copies a constant array into a variable in order to index it, on every call.
fn tables(program: &Program, functions: &[Id]) -> Result<FxHashMap<Id, Id>> {
    const VARIES: Id = Id::MAX;
    let (module, mut roots, mut held) =
        (&program.module, FxHashMap::default(), FxHashMap::<Id, Id>::default());
    let bodies =
        functions.iter().map(|&function| module.function(function)).collect::<Result<Vec<_>>>()?;
    for instruction in module.globals().chain(bodies.into_iter().flatten()) {
        let (op, first, second) = (instruction.op, instruction.operand(0), instruction.operand(1));
        if op == Op::Variable
            && [StorageClass::Function as u32, StorageClass::Private as u32].contains(&first)
        {
            roots.insert(instruction.result, instruction.result);
            held.insert(instruction.result, second);
            continue;
        }
        for (position, id) in instruction.id_operands() {
            let Some((&root, value)) =
                roots.get(&id).and_then(|root| Some((root, held.get_mut(root)?)))
            else {
                continue;
            };
            match (op, position) {
                (Op::Load, 0) => {}
                (op, 0) if derives_pointer(op) => drop(roots.insert(instruction.result, root)),
                (Op::Store, 0) if id == root && [0, second].contains(value) => *value = second,
                _ if module.is_non_semantic(&instruction) => {}
                _ => *value = VARIES,
            }
        }
    }
    held.retain(|_, value| {
        module
            .definition(*value)
            .is_ok_and(|it| it.op == Op::ConstantComposite && module.is_aggregate(it.result_type))
    });
    Ok(held)
}
