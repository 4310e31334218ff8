//! One instruction, as a view of its words.
//!
//! rspirv supplies the grammar. Its own parser is not used: it panics on some damaged input, and
//! rejects `OpSpecConstantOp` with more than one literal, which glslang emits for swizzles.

use crate::Result;
use crate::error::malformed;
use rspirv::grammar::{self, OperandKind, OperandQuantifier};
use rspirv::spirv::Op;
use std::sync::LazyLock;

pub(crate) type Id = u32;
type Grammar = &'static grammar::Instruction<'static>;

#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a> {
    pub op: Op,
    /// Zero where the instruction has none, as is `result`. No id is zero.
    pub result_type: Id,
    pub result: Id,
    /// What follows the result type and the result.
    pub operands: &'a [u32],
    /// All of the instruction, from its opcode on.
    pub words: &'a [u32],
    grammar: Grammar,
}

/// rspirv's own look-up searches the whole table.
static GRAMMARS: LazyLock<Vec<Option<Grammar>>> = LazyLock::new(|| {
    let mut by_opcode = Vec::new();
    for grammar in grammar::INSTRUCTION_TABLE.iter() {
        let opcode = grammar.opcode as usize;
        by_opcode.resize(by_opcode.len().max(opcode + 1), None);
        by_opcode[opcode].get_or_insert(grammar);
    }
    by_opcode
});

impl<'a> Instruction<'a> {
    /// Reads the instruction that starts at word `at`.
    pub fn decode(module: &'a [u32], at: usize) -> Result<Self> {
        let (length, opcode) = (module[at] as usize >> 16, module[at] as usize & 0xffff);
        let Some(&Some(grammar)) = GRAMMARS.get(opcode) else {
            return Err(malformed!("unknown opcode {opcode} at byte {}", at * 4));
        };
        let op = grammar.opcode;
        let Some(words) = module.get(at..at + length) else {
            return Err(malformed!("the file is cut short inside Op{op:?} at byte {}", at * 4));
        };
        let required = grammar.operands.iter().filter(|it| it.quantifier == OperandQuantifier::One);
        if length <= required.count() {
            return Err(malformed!("Op{op:?} at byte {} lacks operands", at * 4));
        }
        let has = |kind| grammar.operands.iter().take(2).any(|operand| operand.kind == kind);
        let typed = usize::from(has(OperandKind::IdResultType));
        let named = usize::from(has(OperandKind::IdResult));
        if words[1..1 + typed + named].contains(&0) {
            return Err(malformed!("Op{op:?} at byte {} uses id 0", at * 4));
        }
        Ok(Self {
            op,
            result_type: if typed == 1 { words[1] } else { 0 },
            result: if named == 1 { words[1 + typed] } else { 0 },
            operands: &words[1 + typed + named..],
            words,
            grammar,
        })
    }

    /// Zero past the end, so that a missing id fails where it is looked up.
    pub fn operand(&self, index: usize) -> u32 {
        self.operands.get(index).copied().unwrap_or(0)
    }

    pub fn operands_from(&self, index: usize) -> &'a [u32] {
        self.operands.get(index..).unwrap_or(&[])
    }

    /// The string at operand `index`, and the operands after it.
    pub fn string(&self, index: usize) -> (String, &'a [u32]) {
        let bytes = self.operands_from(index).iter().flat_map(|word| word.to_le_bytes());
        let text: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
        let rest = self.operands_from(index + text.len() / 4 + 1);
        (String::from_utf8_lossy(&text).into_owned(), rest)
    }

    /// The ids among the operands, with their positions, up to the first operand of variable width.
    pub fn id_operands(&self) -> impl Iterator<Item = (usize, Id)> + 'a {
        use OperandKind::*;
        let declared = self.grammar.operands.iter();
        let kinds =
            declared.filter(|it| !matches!(it.kind, IdResultType | IdResult)).flat_map(|it| {
                let repeats =
                    if it.quantifier == OperandQuantifier::ZeroOrMore { usize::MAX } else { 1 };
                std::iter::repeat_n(it.kind, repeats)
            });
        let is_id = |kind| matches!(kind, IdRef | IdScope | IdMemorySemantics | PairIdRefIdRef);
        let is_one_word = |kind| {
            matches!(
                kind,
                LiteralInteger
                    | LiteralExtInstInteger
                    | StorageClass
                    | FunctionControl
                    | GroupOperation
                    | ExecutionModel
            )
        };
        kinds
            .zip(self.operands.iter().copied().enumerate())
            .take_while(move |&(kind, _)| is_id(kind) || is_one_word(kind))
            .filter_map(move |(kind, operand)| is_id(kind).then_some(operand))
    }
}

/// Appends an instruction; `operands` include the result type and the result.
pub(crate) fn encode(words: &mut Vec<u32>, op: Op, operands: &[u32]) {
    words.push((operands.len() as u32 + 1) << 16 | op as u32);
    words.extend_from_slice(operands);
}

/// Those from word `at` on, up to any that is damaged.
pub(crate) fn walk(words: &[u32], mut at: usize) -> impl Iterator<Item = Instruction<'_>> + Clone {
    std::iter::from_fn(move || {
        words.get(at)?;
        let instruction = Instruction::decode(words, at).ok()?;
        at += instruction.words.len();
        Some(instruction)
    })
}

/// Gives a rewrite its new ids.
#[derive(Default)]
pub(crate) struct Ids {
    pub bound: Id,
}

impl Ids {
    /// A bound that has run out is refused when the module is read again.
    pub fn fresh(&mut self) -> Id {
        let id = self.bound;
        self.bound = id.saturating_add(1);
        id
    }

    /// Appends an instruction with a new result. `ty` is zero for a type's declaration.
    pub fn emit(&mut self, words: &mut Vec<u32>, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.fresh();
        encode(words, op, &[&[ty, id][usize::from(ty == 0)..], operands].concat());
        id
    }
}
