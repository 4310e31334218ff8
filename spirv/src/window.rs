//! Rewrites a kernel to run on one part of a grid while it sees the ids and counts of the whole.
//!
//! Each built-in that tells a position in the grid gets a private twin. The entry point fills the
//! twins from the real built-ins and a block, and every use goes to the twin.
//!
//! The block follows the push constants where they leave room, and is otherwise a uniform, whose load at the start of
//! each short group costs NVIDIA's OpenCL 6%.

use crate::access::{derives_pointer, global_accesses};
use crate::instruction::{Id, Ids, Instruction, encode};
use crate::module::{BOUND_WORD, Module};
use crate::types::Type;
use crate::{Error, Hidden, Program, Result};
use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

/// Where a dispatch lies in its grid.
#[derive(Clone, Copy, Debug)]
pub struct GridWindow {
    pub first_group: [u32; 3],
    pub total_groups: [u32; 3],
    pub workgroup_size: [u32; 3],
}

impl GridWindow {
    /// Of its block, without the padding at the end.
    pub const BYTES: u64 = 44;

    /// A member for each of `WINDOWED`, 16 bytes apart.
    pub fn block(&self) -> [[u32; 4]; 3] {
        let first_invocation =
            [0, 1, 2].map(|axis| self.first_group[axis].wrapping_mul(self.workgroup_size[axis]));
        [self.first_group, first_invocation, self.total_groups].map(|[x, y, z]| [x, y, z, 0])
    }
}

const WINDOWED: [BuiltIn; 3] =
    [BuiltIn::WorkgroupId, BuiltIn::GlobalInvocationId, BuiltIn::NumWorkgroups];

/// What the rewrite adds, by the section that it goes in.
#[derive(Default)]
struct Additions {
    ids: Ids,
    annotations: Vec<u32>,
    declarations: Vec<u32>,
    prologue: Vec<u32>,
    variables: Vec<Id>,
    private_pointers: FxHashMap<Id, Id>,
    twins: FxHashMap<Id, Id>,
    /// The kernel's own push constants, or zero, and those that take their place.
    pushed: Option<(Id, Id)>,
}

/// The push constants that the block can follow.
struct PushRoom {
    /// Zero if there are none.
    variable: Id,
    offset: u32,
}

impl Additions {
    fn declare_type(&mut self, op: Op, operands: &[u32]) -> Id {
        self.ids.emit(&mut self.declarations, op, 0, operands)
    }

    fn declare(&mut self, op: Op, ty: Id, operand: u32) -> Id {
        let id = self.ids.emit(&mut self.declarations, op, ty, &[operand]);
        self.variables.extend((op == Op::Variable).then_some(id));
        id
    }

    fn compute(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        self.ids.emit(&mut self.prologue, op, ty, operands)
    }

    fn private_pointer(&mut self, pointee: Id) -> Id {
        if let Some(&pointer) = self.private_pointers.get(&pointee) {
            return pointer;
        }
        let pointer = self.declare_type(Op::TypePointer, &[StorageClass::Private as u32, pointee]);
        self.private_pointers.insert(pointee, pointer);
        pointer
    }

    /// Declares the block, and loads its members, which are of type `vector`.
    fn block(&mut self, module: &Module, vector: Id, room: Option<&PushRoom>) -> Result<[Id; 3]> {
        let class =
            if room.is_some() { StorageClass::PushConstant } else { StorageClass::Uniform } as u32;
        let own = room
            .filter(|room| room.variable != 0)
            .map(|room| module.definition(module.target_of(room.variable)?.1))
            .transpose()?;
        let own_members = own.map_or(&[][..], |own| own.operands);
        let block = self.declare_type(Op::TypeStruct, &[own_members, &[vector; 3]].concat());
        let [pointer, to_member] =
            [block, vector].map(|pointee| self.declare_type(Op::TypePointer, &[class, pointee]));
        let variable = self.ids.emit(&mut self.declarations, Op::Variable, pointer, &[class]);
        encode(&mut self.annotations, Op::Decorate, &[block, Decoration::Block as u32]);
        let is_of_own = |it: &Instruction| {
            it.op == Op::MemberDecorate && own.is_some_and(|own| own.result == it.operand(0))
        };
        for decoration in module.globals().filter(is_of_own) {
            encode(
                &mut self.annotations,
                Op::MemberDecorate,
                &[&[block], decoration.operands_from(1)].concat(),
            );
        }
        self.pushed = room.map(|room| (room.variable, variable));
        if room.is_none() {
            let (set, binding) = Hidden::Window.slot().set_and_binding();
            for (decoration, number) in
                [(Decoration::DescriptorSet, set), (Decoration::Binding, binding)]
            {
                encode(&mut self.annotations, Op::Decorate, &[variable, decoration as u32, number]);
            }
            self.variables.push(variable);
        }
        let integer = module.definition(vector)?.operand(0);
        Ok([0, 1, 2].map(|index| {
            let (member, offset) =
                (own_members.len() as u32 + index, room.map_or(0, |room| room.offset) + index * 16);
            encode(
                &mut self.annotations,
                Op::MemberDecorate,
                &[block, member, Decoration::Offset as u32, offset],
            );
            let member = self.declare(Op::Constant, integer, member);
            let place = self.compute(Op::AccessChain, to_member, &[variable, member]);
            self.compute(Op::Load, vector, &[place])
        }))
    }

    fn twin(
        &mut self,
        module: &Module,
        variable: Id,
        member: usize,
        block: ([Id; 3], Id),
    ) -> Result<()> {
        let (block, member_type) = block;
        let (_, vector) = module.target_of(variable)?;
        let Type::Vector { element, .. } = module.ty(vector)? else {
            return Err(crate::error::malformed!("built-in %{variable} is not a vector"));
        };
        self.private_pointer(element);
        let pointer = self.private_pointer(vector);
        let twin = self.declare(Op::Variable, pointer, StorageClass::Private as u32);
        let mut value = block[member];
        if WINDOWED[member] != BuiltIn::NumWorkgroups {
            let local = self.compute(Op::Load, vector, &[variable]);
            value = self.compute(Op::IAdd, vector, &[local, value]);
        } else if member_type != vector {
            value = self.compute(Op::Bitcast, vector, &[value]);
        }
        encode(&mut self.prologue, Op::Store, &[twin, value]);
        self.twins.insert(variable, twin);
        Ok(())
    }
}

/// `None` unless the block fits, and the kernel's own are used only member by member, which a longer struct allows.
fn push_room(program: &Program, max_push_size: u32) -> Result<Option<PushRoom>> {
    let (module, offset) =
        (&program.module, program.interface().push.size.saturating_add(15) & !15);
    let is_pushed =
        |variable: &Id| matches!(module.target_of(*variable), Ok((StorageClass::PushConstant, _)));
    let variable =
        global_accesses(module, program.function)?.into_keys().find(is_pushed).unwrap_or(0);
    let takes_whole = |it: Instruction| {
        let is_harmless = matches!(it.op, Op::Name | Op::Decorate | Op::EntryPoint)
            || module.is_non_semantic(&it);
        let takes_member =
            matches!(it.op, Op::AccessChain | Op::InBoundsAccessChain) && it.operands.len() > 1;
        !is_harmless && !takes_member && it.id_operands().any(|(_, id)| id == variable)
    };
    let fits = offset.saturating_add(GridWindow::BYTES) <= max_push_size.into();
    Ok((fits && !module.instructions().any(takes_whole))
        .then_some(PushRoom { variable, offset: offset as u32 }))
}

pub(crate) fn rewrite(program: &Program, max_push_size: u32) -> Result<Module> {
    let (module, entry, room) =
        (&program.module, program.function, push_room(program, max_push_size)?);
    let mut added = Additions { ids: module.new_ids(), ..Additions::default() };
    let mut block = None;
    for (variable, access) in global_accesses(module, entry)? {
        let built_in = module.decoration(variable, Decoration::BuiltIn);
        let Some(member) = WINDOWED.iter().position(|&it| Some(it as u32) == built_in) else {
            continue;
        };
        if access.escapes {
            let name = WINDOWED[member];
            return Err(Error::Unsupported(format!(
                "the grid cannot be split: the kernel passes on a pointer to {name:?}"
            )));
        }
        let (_, vector) = module.target_of(variable)?;
        let known = match block {
            Some(known) => known,
            None => *block.insert((added.block(module, vector, room.as_ref())?, vector)),
        };
        added.twin(module, variable, member, known)?;
    }

    let mut splicer =
        Splicer { module, entry, added, function: 0, redirected: FxHashSet::default() };
    let mut words = module.rewritten(|instruction, words| splicer.splice(instruction, words))?;
    words[BOUND_WORD] = splicer.added.ids.bound;
    Module::from_words(words)
}

struct Splicer<'a> {
    module: &'a Module,
    entry: Id,
    added: Additions,
    /// The one being copied, or zero before the first.
    function: Id,
    /// Pointers that now lead into a twin.
    redirected: FxHashSet<Id>,
}

impl Splicer<'_> {
    fn splice(&mut self, instruction: Instruction, words: &mut Vec<u32>) -> Result<()> {
        let op = instruction.op;
        if op == Op::Function {
            self.function = instruction.result;
            words.append(&mut self.added.declarations);
        }
        // A built-in is itself decorated, so wherever there is something to add this place exists.
        if op == Op::Decorate {
            words.append(&mut self.added.annotations);
        }
        let opens_function =
            matches!(op, Op::Function | Op::Label | Op::Variable | Op::Line | Op::NoLine);
        if self.function == self.entry
            && !opens_function
            && !self.module.is_non_semantic(&instruction)
        {
            words.append(&mut self.added.prologue);
        }

        let mut copy = instruction.words[1..].to_vec();
        if op == Op::EntryPoint && self.module.version() >= (1, 4) {
            let (_, interface) = instruction.string(2);
            let pushed = self
                .added
                .pushed
                .filter(|(own, _)| instruction.operand(1) == self.entry || interface.contains(own));
            copy.truncate(copy.len() - interface.len());
            copy.extend(interface.iter().filter(|&&id| pushed.is_none_or(|(own, _)| id != own)));
            copy.extend(
                self.added.variables.iter().copied().chain(pushed.map(|(_, longer)| longer)),
            );
        } else if self.function != 0 {
            self.redirect(instruction, &mut copy)?;
        }
        encode(words, op, &copy);
        Ok(())
    }

    fn redirect(&mut self, instruction: Instruction, copy: &mut [u32]) -> Result<()> {
        let first_operand = copy.len() - instruction.operands.len();
        let mut into_twin = self.redirected.contains(&instruction.operand(0));
        for (position, id) in instruction.id_operands() {
            if let Some(&twin) = self.added.twins.get(&id) {
                copy[first_operand + position] = twin;
                into_twin = true;
            } else if let Some((_, longer)) = self.added.pushed.filter(|&(own, _)| own == id) {
                copy[first_operand + position] = longer;
            }
        }
        if into_twin && derives_pointer(instruction.op) {
            let (_, pointee) = self.module.target_of(instruction.result)?;
            copy[0] = self.added.private_pointers.get(&pointee).copied().unwrap_or(0);
            self.redirected.insert(instruction.result);
        }
        Ok(())
    }
}
