//! A function's blocks, ordered so that each structured construct is one stretch of them.

use crate::Result;
use crate::error::malformed;
use crate::instruction::{Id, Instruction};
use crate::module::Module;
use rspirv::spirv::{LoopControl, Op};
use rustc_hash::FxHashMap;

/// What a block is the header of.
#[derive(Clone, Copy)]
pub(super) struct Construct {
    pub merge: Id,
    pub continue_target: Option<Id>,
    pub unroll: bool,
}

pub(super) struct Block<'a> {
    pub label: Id,
    pub phis: Vec<Instruction<'a>>,
    pub instructions: Vec<Instruction<'a>>,
    pub construct: Option<Construct>,
    pub exit: Instruction<'a>,
    /// A switch's values, one for each successor after the default.
    pub cases: Vec<u64>,
    pub successors: Vec<Id>,
}

pub(super) struct Flow<'a> {
    pub blocks: Vec<Block<'a>>,
    positions: FxHashMap<Id, usize>,
}

impl<'a> Flow<'a> {
    pub fn of(module: &'a Module, function: Id) -> Result<Self> {
        let blocks = read_blocks(module, function)?;
        let entry =
            blocks.first().ok_or_else(|| malformed!("function %{function} has no body"))?.label;
        let mut unvisited: FxHashMap<Id, Block> =
            blocks.into_iter().map(|block| (block.label, block)).collect();

        // Depth first with the merge block first, so that in reverse it follows all of its construct.
        enum Step<'a> {
            Enter(Id),
            Leave(Box<Block<'a>>),
        }
        let (mut steps, mut blocks) = (vec![Step::Enter(entry)], Vec::new());
        while let Some(step) = steps.pop() {
            match step {
                Step::Leave(block) => blocks.push(*block),
                Step::Enter(label) => {
                    let Some(block) = unvisited.remove(&label) else { continue };
                    let structural = block
                        .construct
                        .into_iter()
                        .flat_map(|it| it.continue_target.into_iter().chain([it.merge]));
                    let next: Vec<_> = block
                        .successors
                        .iter()
                        .copied()
                        .chain(structural)
                        .map(Step::Enter)
                        .collect();
                    steps.push(Step::Leave(block.into()));
                    steps.extend(next);
                }
            }
        }
        blocks.reverse();
        Ok(Self {
            positions: blocks.iter().enumerate().map(|(at, block)| (block.label, at)).collect(),
            blocks,
        })
    }

    pub fn position(&self, label: Id) -> Result<usize> {
        self.positions
            .get(&label)
            .copied()
            .ok_or_else(|| malformed!("%{label} is not a block of its function"))
    }
}

fn read_blocks(module: &Module, function: Id) -> Result<Vec<Block<'_>>> {
    let mut blocks = Vec::<Block>::new();
    for instruction in module.function(function)? {
        if instruction.op == Op::Label {
            let (phis, instructions, construct, cases, successors) = Default::default();
            blocks.push(Block {
                label: instruction.result,
                phis,
                instructions,
                construct,
                exit: instruction,
                cases,
                successors,
            });
            continue;
        }
        let Some(block) = blocks.last_mut() else { continue };
        let [first, second, third] = [0, 1, 2].map(|index| instruction.operand(index));
        match instruction.op {
            Op::Line | Op::NoLine | Op::Nop | Op::FunctionEnd => {}
            _ if module.is_non_semantic(&instruction) => {}
            Op::Phi => block.phis.push(instruction),
            Op::SelectionMerge => {
                block.construct =
                    Some(Construct { merge: first, continue_target: None, unroll: false })
            }
            Op::LoopMerge => {
                let unroll = third & LoopControl::UNROLL.bits() != 0;
                block.construct =
                    Some(Construct { merge: first, continue_target: Some(second), unroll });
            }
            Op::Branch => (block.exit, block.successors) = (instruction, vec![first]),
            Op::BranchConditional => {
                (block.exit, block.successors) = (instruction, vec![second, third])
            }
            Op::Switch => {
                (block.exit, block.successors) = (instruction, vec![second]);
                let bits = module.bits(module.type_of(first)?)?;
                for case in
                    instruction.operands_from(2).chunks_exact(if bits == 64 { 3 } else { 2 })
                {
                    let high = if bits == 64 { u64::from(case[1]) << 32 } else { 0 };
                    block.cases.push(crate::constants::truncate(high | u64::from(case[0]), bits));
                    block.successors.extend(case.last());
                }
            }
            Op::Return | Op::ReturnValue | Op::Unreachable => block.exit = instruction,
            _ => block.instructions.push(instruction),
        }
    }
    Ok(blocks)
}
