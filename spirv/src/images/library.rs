//! Compiles `library.wgsl` for one kernel's images, and renumbers it to join the kernel's module.

use super::{Action, ImageUse, SoftTexture};
use crate::access::reachable_functions;
use crate::error::malformed;
use crate::format::{Channels, Format};
use crate::instruction::{Id, Instruction, encode};
use crate::module::{BOUND_WORD, Module};
use crate::wgsl::Wgsl;
use crate::{Binding, Hidden, Result, Sampler};
use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt::Write;

const FUNCTIONS: [(Action, &str); 8] = [
    (Action::Load, "image_load"),
    (Action::Store, "image_store"),
    (Action::Sample, "image_sample"),
    (Action::Gather, "image_gather"),
    (Action::Size, "image_size"),
    (Action::Levels, "image_levels"),
    (Action::Atomic, "image_atomic"),
    (Action::Element, "image_element"),
];

/// A sampler, as the library takes it.
fn sampler_bits(Sampler { filter, address, unnormalized }: Sampler) -> u32 {
    let [x, y, z] = address.map(|mode| mode as u32);
    x | y << 4 | z << 8 | (filter as u32) << 12 | u32::from(unnormalized) << 13
}

/// The WGSL that reaches each image's buffer: its declarations, and the bodies of functions.
#[derive(Default)]
struct Glue {
    declarations: String,
    layouts: String,
    states: String,
    loads: String,
    stores: String,
    additions: String,
    exchanges: String,
}

fn declaration(hidden: Hidden) -> String {
    let (set, binding) = hidden.slot().set_and_binding();
    format!("@group({set}) @binding({binding}) var")
}

impl Glue {
    fn add(&mut self, image: u16, binding: &Binding, usage: &ImageUse, format: Format) {
        let (size, name) = (format.texel_size(), format!("texels{image}"));
        let (words, place) = (size.div_ceil(4), format!("index / {}u", 4_u64.div_ceil(size)));
        let is_atomic = binding.writes && (size < 4 || usage.is_coherent || usage.has_atomics);
        let word = |at: u64| format!("&{name}[{place} * {words}u + {at}u]");
        let (element, loaded, store) = match (is_atomic, words) {
            (true, _) => {
                let each = |text: &dyn Fn(u64) -> String| (0..words).map(text).collect::<String>();
                let store = match size {
                    // Two invocations that store one value to a texel leave that value.
                    ..4 => {
                        format!("atomicAnd({0}, ~mask | words.x); atomicOr({0}, words.x);", word(0))
                    }
                    _ => each(&|at| format!("atomicStore({}, words[{at}]);", word(at))),
                };
                ("atomic<u32>".into(), each(&|at| format!("atomicLoad({}), ", word(at))), store)
            }
            (false, _) => (
                if words == 1 { "u32".into() } else { format!("vec{words}u") },
                format!("{name}[{place}], "),
                format!("{name}[index] = words.{};", &"xyzw"[..words as usize]),
            ),
        };
        let access = if binding.writes { "read_write" } else { "read" };
        let variable = declaration(Hidden::Texels(image));
        _ = writeln!(self.declarations, "{variable}<storage, {access}> {name}: array<{element}>;");

        let case = |text: &mut String, is_used: bool, body: String| {
            if is_used {
                _ = writeln!(text, "if image == {image}u {{ {body} }}");
            }
        };
        let [shifts, widths] = [0, 1]
            .map(|which| format.placement().map(|field| format!("{}u", field[which])).join(", "));
        let (encoding, dimensions) = (format.encoding as u32, usage.kind.dimensions());
        let is_grey = format.channels == Channels::Luminance;
        let layout = format!(
            "return Layout(vec4({shifts}), vec4({widths}), {encoding}u, {size}u, {dimensions}u, {is_grey});"
        );
        case(&mut self.layouts, true, layout);
        let padding = "0u, ".repeat(4 - words as usize);
        case(&mut self.loads, binding.reads, format!("return vec4({loaded}{padding});"));
        case(&mut self.stores, binding.writes, store);
        let atomics = usage.has_atomics;
        case(&mut self.additions, atomics, format!("return atomicAdd({}, value);", word(0)));
        let exchange =
            format!("return atomicCompareExchangeWeak({}, old, value).old_value;", word(0));
        case(&mut self.exchanges, atomics, exchange);
    }

    fn text(&self, count: usize) -> String {
        let Self { declarations, layouts, states, loads, stores, additions, exchanges } = self;
        let calls =
            FUNCTIONS.map(|(_, name)| format!("{name}(0u, 0u, vec4u(), vec4u(), vec4u(), 0u);"));
        format!(
            "{library}\n{declarations}{sizes}<uniform> sizes: array<vec4u, {count}>;\n\
             fn layout_of(image: u32) -> Layout {{ {layouts} return Layout(); }}\n\
             fn state_of(state: u32) -> u32 {{ {states} return 0u; }}\n\
             fn load_words(image: u32, index: u32) -> vec4u {{ {loads} return vec4u(); }}\n\
             fn store_words(image: u32, index: u32, words: vec4u, mask: u32) {{ {stores} }}\n\
             fn add_to_word(image: u32, index: u32, value: u32) -> u32 {{ {additions} return 0u; }}\n\
             fn exchange_word(image: u32, index: u32, old: u32, value: u32) -> u32 {{ {exchanges} return old; }}\n\
             @compute @workgroup_size(1) fn main() {{ {calls} }}",
            library = include_str!("library.wgsl"),
            sizes = declaration(Hidden::ImageSizes),
            calls = calls.concat(),
        )
    }
}

/// In the kernel's ids, by the section that each part goes in.
#[derive(Default)]
pub(super) struct Library {
    pub imports: Vec<u32>,
    pub annotations: Vec<u32>,
    /// Before the kernel's own.
    pub declarations: Vec<u32>,
    /// The kernel's types that are among those, since a type is declared only once.
    pub hoisted: FxHashSet<Id>,
    pub variables: Vec<Id>,
    pub bound: Id,
    pub uint: Id,
    pub uint4: Id,
    module: Module,
    shared_types: FxHashMap<Id, Id>,
    first_id: Id,
}

impl Library {
    pub fn new(kernel: &Module, textures: &[(&Binding, &SoftTexture)]) -> Result<Self> {
        let mut glue = Glue::default();
        for (image, &(binding, &SoftTexture { format, sampler })) in (0..).zip(textures) {
            _ = writeln!(
                glue.states,
                "if state == {image}u {{ return {}u; }}",
                sampler_bits(sampler)
            );
            if let Some((usage, format)) = binding.image.as_deref().zip(format) {
                glue.add(image, binding, usage, format);
            }
        }
        let module = Wgsl::parse(glue.text(textures.len()).as_bytes())?.compile("main", &[])?;
        let first_id = kernel.words[BOUND_WORD];
        let mut library =
            Self { first_id, bound: first_id + module.words[BOUND_WORD], ..Self::default() };
        let is_unique = |op| {
            use Op::*;
            matches!(op, TypeVoid | TypeBool | TypeInt | TypeFloat | TypeVector | TypeFunction)
        };
        let own_types = kernel.globals().filter(|it| is_unique(it.op));
        let own_types: FxHashMap<_, _> =
            own_types.map(|it| ((it.op, it.operands), it.result)).collect();
        for global in module.globals() {
            if is_unique(global.op)
                && let Some(&own) = own_types.get(&(global.op, &library.renumbered(&global)[1..]))
            {
                library.shared_types.insert(global.result, own);
                library.hoisted.insert(own);
            }
            let operands = library.renumbered(&global);
            match (global.op, operands.as_slice()) {
                (Op::TypeInt, &[id, 32, 0]) => library.uint = id,
                (Op::TypeVector, &[id, lane, 4]) if lane == library.uint => library.uint4 = id,
                (Op::Variable, &[_, id, ..]) => library.variables.push(id),
                _ => {}
            }
            let section = match global.op {
                Op::ExtInstImport => &mut library.imports,
                Op::Decorate | Op::MemberDecorate => &mut library.annotations,
                op if op.is_type() || global.result_type != 0 => &mut library.declarations,
                _ => continue,
            };
            encode(section, global.op, &operands);
        }
        Ok(Self { module, ..library })
    }

    fn id(&self, own: Id) -> Id {
        self.shared_types.get(&own).copied().unwrap_or(self.first_id + own)
    }

    /// All that follows the opcode.
    fn renumbered(&self, instruction: &Instruction) -> Vec<u32> {
        let mut words = instruction.words[1..].to_vec();
        let first_operand = words.len() - instruction.operands.len();
        let operands = instruction.id_operands().map(|(position, _)| first_operand + position);
        (0..first_operand).chain(operands).for_each(|at| words[at] = self.id(words[at]));
        words
    }

    fn own_function(&self, action: Action) -> Result<Id> {
        let name = FUNCTIONS.iter().find(|it| it.0 == action).map(|it| it.1);
        let found =
            self.module.globals().find(|it| it.op == Op::Name && Some(&*it.string(1).0) == name);
        found.map(|it| it.operand(0)).ok_or_else(|| malformed!("the library lacks {action:?}"))
    }

    pub fn function(&self, action: Action) -> Result<Id> {
        self.own_function(action).map(|own| self.id(own))
    }

    /// Appends the functions that these actions need.
    pub fn append_functions(&self, actions: &[Action], words: &mut Vec<u32>) -> Result<()> {
        let mut appended = FxHashSet::default();
        for &action in actions {
            for function in reachable_functions(&self.module, self.own_function(action)?)? {
                if appended.insert(function) {
                    let body = self.module.function(function)?;
                    body.for_each(|it| encode(words, it.op, &self.renumbered(&it)));
                }
            }
        }
        Ok(())
    }
}
