//! Translates a program to OpenCL C.
//!
//! Integers and booleans are unsigned, and a half is its 16 bits. Buffers are bytes, addressed by the
//! module's offsets and strides. Each function gets a context, which holds the bindings and built-ins.

mod arithmetic;
mod atomics;
mod body;
mod composite;
mod control;
mod declarations;
mod entry;
mod flow;
mod function;
mod glsl;
mod image;
mod memory;
mod pointer;
mod products;
mod scalar;
mod subgroup;
mod survey;
mod target;
mod values;

pub use image::{MAX_TEXTURES, takes_driver_images};
pub use pointer::BINDING_ALIGNMENT;
pub use target::Target;

use crate::constants::Constants;
use crate::instruction::{Id, Instruction};
use crate::layout::Layouts;
use crate::module::Module;
use crate::{Error, Interface, Program, Result};
use body::Body;
use declarations::Declarations;
use pointer::Pointer;
use rspirv::spirv::Op;
use rustc_hash::FxHashMap;
use survey::{Survey, is_subgroup_operation};

/// The name of the translated kernel.
pub const KERNEL_NAME: &str = "gp_main";

/// Real kernels give under 20 bytes of text for each of theirs. A type or a constant that names another
/// many times over could give any amount.
const MAX_GROWTH: usize = 200;
const ALWAYS_ALLOWED: usize = 1 << 20;

/// The kernel takes a `__global` pointer for each of its buffers; by value, a block that
/// [`Translation::write_arguments`] lays out; and then each texture's image and sampler, where it has them.
pub struct Translation {
    pub source: String,
    /// What to enqueue it with. Where one work-item runs a whole workgroup, this is 1, 1, 1.
    pub local_size: [u32; 3],
    /// With C's padding, which can be more than the interface's.
    pub shared_memory: u64,
}

impl Translation {
    /// Fills `block` from each range's offset and size, the size of each texture's image, and the push constants.
    pub fn write_arguments(
        block: &mut Vec<u8>,
        ranges: impl Iterator<Item = (u64, u32)>,
        extents: impl Iterator<Item = [u32; 3]>,
        push: &[u8],
    ) {
        block.clear();
        block.extend_from_slice(push);
        block.resize(push.len().max(1).next_multiple_of(8), 0);
        for (offset, size) in ranges {
            block.extend_from_slice(&offset.to_ne_bytes());
            block.extend_from_slice(&u64::from(size).to_ne_bytes());
        }
        for [width, height, depth] in extents {
            block.extend([width, height, depth, 0].map(u32::to_ne_bytes).as_flattened());
        }
    }
}

impl Program {
    /// Every binding has a count. Unless `confined`, buffer accesses are not checked.
    pub fn to_opencl(&self, target: Target, confined: bool) -> Result<Translation> {
        let refused: Vec<_> =
            self.capabilities().filter(|it| !target.capabilities().any(|had| had == *it)).collect();
        if !refused.is_empty() {
            return Err(untranslatable(format_args!("{refused:?}")));
        }
        let survey = Survey::of(self)?;
        let mut translator = Translator {
            module: &self.module,
            constants: &self.constants,
            layouts: &self.layouts,
            interface: self.interface(),
            target,
            takes_turns: target.takes_turns(self, &survey),
            survey: &survey,
            textures: image::TextureList::of(self.interface())?,
            budget: ALWAYS_ALLOWED + MAX_GROWTH * 4 * self.words().len(),
            declarations: Declarations::default(),
            pointers: FxHashMap::default(),
            frames: FxHashMap::default(),
            stack_size: 0,
            body: Body::default(),
        };
        translator.kernel(self.function, confined)
    }
}

struct Translator<'a> {
    module: &'a Module,
    constants: &'a Constants,
    layouts: &'a Layouts,
    interface: &'a Interface,
    survey: &'a Survey,
    textures: image::TextureList,
    target: Target,
    /// Whether one work-item runs the whole workgroup, its invocations taking turns.
    takes_turns: bool,
    /// How much more text may be written.
    budget: usize,
    declarations: Declarations,
    /// Pointers are followed while translating, and most leave no code.
    pointers: FxHashMap<Id, Pointer>,
    /// For each function that gives up its turn.
    frames: FxHashMap<Id, function::Frame>,
    /// What all functions' locals take, outside their frames.
    stack_size: u64,
    /// Of the function being translated.
    body: Body,
}

impl Translator<'_> {
    fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        match instruction.op {
            Op::FunctionCall => self.call(instruction),
            Op::Undef | Op::AssumeTrueKHR => Ok(()),
            Op::ExtInst => self.extended(instruction),
            op if is_subgroup_operation(op) => self.subgroup(instruction),
            op => {
                for kind in [
                    Self::memory,
                    Self::image,
                    Self::arithmetic,
                    Self::composite,
                    Self::synchronization,
                ] {
                    if kind(self, instruction)? {
                        return Ok(());
                    }
                }
                Err(untranslatable(format_args!("Op{op:?}")))
            }
        }
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.budget = self.budget.checked_sub(bytes).ok_or_else(|| {
            Error::TooLarge(format!(
                "the translation would be over {MAX_GROWTH} times the module's size"
            ))
        })?;
        Ok(())
    }

    /// An identifier for `id`. Only letters and digits of the module's own name get into it.
    fn identifier(&self, prefix: char, id: Id) -> String {
        let name = self.module.name(id).unwrap_or_default().chars().take(24);
        let name: String =
            name.take_while(|&letter| letter.is_ascii_alphanumeric() || letter == '_').collect();
        format!("{prefix}{id}{}{name}", if name.is_empty() { "" } else { "_" })
    }
}

fn untranslatable(what: impl std::fmt::Display) -> Error {
    Error::Unsupported(format!("{what} cannot be translated to OpenCL C"))
}
