//! A SPIR-V module, indexed, and checked for the damage that would crash a driver.
//!
//! This is no full validator: real compilers' output fails those and runs well.

use crate::error::malformed;
use crate::instruction::{Id, Ids, Instruction, walk};
use crate::{Error, Result};
use rspirv::grammar::reflect::is_block_terminator;
use rspirv::spirv::{Capability, Decoration, ExecutionModel, MAGIC_NUMBER, Op};
use rustc_hash::FxHashMap;
use std::ops::Range;

pub(crate) const HEADER_WORDS: usize = 5;
pub(crate) const BOUND_WORD: usize = 3;
/// The specification's limit on ids.
const MAX_BOUND: u32 = 4_194_303;
const NO_MEMBER: u32 = u32::MAX;

#[derive(Clone)]
pub(crate) struct EntryPoint {
    pub name: String,
    pub function: Id,
    pub model: ExecutionModel,
}

#[derive(Clone, Default)]
pub(crate) struct Module {
    pub words: Vec<u32>,
    pub entry_points: Vec<EntryPoint>,
    pub capabilities: Vec<Capability>,
    /// The word at which each id's instruction starts.
    definitions: FxHashMap<Id, usize>,
    functions: FxHashMap<Id, Range<usize>>,
    globals_end: usize,
    /// By target, member and decoration: the first literal, or zero.
    decorations: FxHashMap<(Id, u32, u32), u32>,
    names: FxHashMap<Id, String>,
}

impl Module {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (words, rest) = bytes.as_chunks::<4>();
        let read = match words.first() {
            Some(&magic) if magic == MAGIC_NUMBER.to_le_bytes() => u32::from_le_bytes,
            Some(&magic) if magic == MAGIC_NUMBER.to_be_bytes() => u32::from_be_bytes,
            _ => {
                let length = bytes.len();
                return Err(malformed!("these {length} bytes do not start with its magic number"));
            }
        };
        if !rest.is_empty() {
            return Err(malformed!("{} bytes are not a whole number of words", bytes.len()));
        }
        Self::from_words(crate::lower::mixed_dot_products(
            words.iter().map(|&word| read(word)).collect(),
        ))
    }

    pub fn from_words(words: Vec<u32>) -> Result<Self> {
        if words.len() <= HEADER_WORDS {
            return Err(malformed!("the file is cut short at {} bytes", words.len() * 4));
        }
        if words[BOUND_WORD] > MAX_BOUND {
            return Err(malformed!("the id bound {} is over {MAX_BOUND}", words[BOUND_WORD]));
        }
        let mut module = Self { globals_end: words.len(), ..Self::default() };
        let mut open_function = None;
        let mut at = HEADER_WORDS;
        while at < words.len() {
            let instruction = Instruction::decode(&words, at)?;
            let (id, end) = (instruction.result, at + instruction.words.len());
            if id != 0 && (id >= words[BOUND_WORD] || module.definitions.insert(id, at).is_some()) {
                return Err(malformed!("id %{id} is defined twice or past the id bound"));
            }
            match (instruction.op, open_function) {
                (Op::Function, None) => {
                    module.globals_end = module.globals_end.min(at);
                    open_function = Some((id, at));
                }
                (Op::FunctionEnd, Some((function, start))) => {
                    module.functions.insert(function, start..end);
                    open_function = None;
                }
                (Op::Function | Op::FunctionEnd, _) => {
                    return Err(malformed!("misplaced Op{:?} at byte {}", instruction.op, at * 4));
                }
                _ => module.note(instruction)?,
            }
            at = end;
        }
        if let Some((function, _)) = open_function {
            return Err(malformed!("the file is cut short inside function %{function}"));
        }
        module.words = words;
        module.check_references()?;
        module.functions.keys().try_for_each(|&function| module.check_blocks(function))?;
        Ok(module)
    }

    fn note(&mut self, instruction: Instruction) -> Result<()> {
        let [first, second, third, fourth] = [0, 1, 2, 3].map(|index| instruction.operand(index));
        match instruction.op {
            Op::Capability => {
                self.capabilities.push(Capability::from_u32(first).ok_or_else(|| {
                    Error::Unsupported(format!("the module needs unknown capability {first}"))
                })?)
            }
            Op::EntryPoint => self.entry_points.push(EntryPoint {
                name: instruction.string(2).0,
                function: second,
                model: ExecutionModel::from_u32(first)
                    .ok_or_else(|| malformed!("unknown execution model {first}"))?,
            }),
            Op::Name => drop(self.names.insert(first, instruction.string(1).0)),
            Op::Decorate => drop(self.decorations.insert((first, NO_MEMBER, second), third)),
            Op::MemberDecorate => drop(self.decorations.insert((first, second, third), fourth)),
            Op::DecorationGroup => {
                let advice = "spirv-opt --flatten-decorations removes them";
                return Err(Error::Unsupported(format!(
                    "decoration groups are obsolete; {advice}"
                )));
            }
            _ => {}
        }
        Ok(())
    }

    fn check_references(&self) -> Result<()> {
        if self.entry_points.is_empty() && self.functions.is_empty() {
            return Err(malformed!("the file is cut short: it has no entry point or function"));
        }
        for instruction in self.instructions() {
            let operands = instruction.id_operands().map(|(_, id)| id);
            let result_type = Some(instruction.result_type).filter(|&id| id != 0);
            if let Some(id) =
                operands.chain(result_type).find(|id| !self.definitions.contains_key(id))
            {
                let op = instruction.op;
                return Err(malformed!("Op{op:?} uses undefined id %{id}; is the file cut short?"));
            }
        }
        self.entry_points.iter().try_for_each(|entry| self.function(entry.function).map(drop))
    }

    fn check_blocks(&self, function: Id) -> Result<()> {
        let mut in_block = false;
        for instruction in self.function(function)? {
            let op = instruction.op;
            let outside =
                matches!(op, Op::Function | Op::FunctionParameter | Op::Label | Op::FunctionEnd);
            let anywhere = matches!(op, Op::Line | Op::NoLine | Op::ExtInst);
            if outside == in_block && !anywhere {
                return Err(malformed!("misplaced Op{op:?} in function %{function}"));
            }
            in_block = op == Op::Label || in_block && !is_block_terminator(op);
        }
        Ok(())
    }

    pub fn new_ids(&self) -> Ids {
        Ids { bound: self.words[BOUND_WORD] }
    }

    /// Major and minor.
    pub fn version(&self) -> (u8, u8) {
        let [_, major, minor, _] = self.words[1].to_be_bytes();
        (major, minor)
    }

    fn span(&self, span: Range<usize>) -> impl Iterator<Item = Instruction<'_>> + Clone {
        walk(&self.words[..span.end], span.start)
    }

    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        self.span(HEADER_WORDS..self.words.len())
    }

    /// Everything before the first function.
    pub fn globals(&self) -> impl Iterator<Item = Instruction<'_>> {
        self.span(HEADER_WORDS..self.globals_end)
    }

    /// From `OpFunction` to `OpFunctionEnd`, both included.
    pub fn function(&self, id: Id) -> Result<impl Iterator<Item = Instruction<'_>> + Clone> {
        let span = self.functions.get(&id).ok_or_else(|| malformed!("%{id} is not a function"))?;
        Ok(self.span(span.clone()))
    }

    pub fn definition(&self, id: Id) -> Result<Instruction<'_>> {
        let at = self.definitions.get(&id).ok_or_else(|| malformed!("id %{id} is not defined"))?;
        Instruction::decode(&self.words, *at)
    }

    pub fn is_declared_before(&self, first: Id, second: Id) -> bool {
        self.definitions.get(&first) < self.definitions.get(&second)
    }

    pub fn decoration(&self, id: Id, decoration: Decoration) -> Option<u32> {
        self.member_decoration(id, NO_MEMBER, decoration)
    }

    pub fn member_decoration(&self, id: Id, member: u32, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(id, member, decoration as u32)).copied()
    }

    /// The stride of the matrices in a struct's member, and whether that is between rows.
    pub fn matrix_layout(&self, structure: Id, member: u32) -> Option<(u32, bool)> {
        let decoration = |which| self.member_decoration(structure, member, which);
        Some((decoration(Decoration::MatrixStride)?, decoration(Decoration::RowMajor).is_some()))
    }

    pub fn is_coherent(&self, variable: Id) -> bool {
        [Decoration::Coherent, Decoration::Volatile]
            .iter()
            .any(|&it| self.decoration(variable, it).is_some())
    }

    pub fn name(&self, id: Id) -> Option<&str> {
        self.names.get(&id).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// Whether this is debug information, which names ids without using them.
    pub fn is_non_semantic(&self, instruction: &Instruction) -> bool {
        matches!(instruction.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR)
            && self.definition(instruction.operand(0)).is_ok_and(|set| {
                let name = set.string(0).0;
                name.starts_with("NonSemantic.") || name.contains("DebugInfo")
            })
    }

    /// The module's words, with each instruction replaced by what `rewrite` appends.
    pub fn rewritten(
        &self,
        mut rewrite: impl FnMut(Instruction, &mut Vec<u32>) -> Result<()>,
    ) -> Result<Vec<u32>> {
        let mut words = Vec::with_capacity(self.words.len());
        words.extend_from_slice(&self.words[..HEADER_WORDS]);
        self.instructions().try_for_each(|instruction| rewrite(instruction, &mut words))?;
        Ok(words)
    }
}
