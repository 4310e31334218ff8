//! The context, and the kernel that fills it in and runs the entry point.

use super::pointer::{Object, Place, Pointer};
use super::target::TURN_TAKING_LANES;
use super::{KERNEL_NAME, Translation, Translator, untranslatable};
use crate::error::malformed;
use crate::instruction::Id;
use crate::reflect::slot_of;
use crate::types::Type;
use crate::{Error, Result};
use rspirv::spirv::{BuiltIn, Decoration, StorageClass};
use std::fmt::Write;

/// For one work-item's variables: half of a thread's usual stack, which is where a CPU driver keeps them.
const MAX_STACK: u64 = 4 << 20;
/// More than any driver takes as parameters.
const MAX_BUFFERS: usize = 2048;

/// The pieces of text that the global variables add to.
#[derive(Default)]
struct Globals {
    /// Of the context.
    fields: String,
    /// An invocation's own variables, and how large they are.
    private: String,
    private_size: u64,
    shared_size: u64,
    /// Declared once for the workgroup, and then cleared where the module asks for that.
    shared: String,
    clearing: String,
    /// Run for each invocation, where `OWN(name)` is one of its own variables.
    setup: String,
}

fn built_in(built_in: BuiltIn) -> Option<&'static str> {
    Some(match built_in {
        BuiltIn::LocalInvocationId => "local_id",
        BuiltIn::LocalInvocationIndex => "index",
        BuiltIn::WorkgroupId => "GP_AXES(GP_GROUP_ID)",
        BuiltIn::NumWorkgroups => "GP_AXES(GP_GROUP_COUNT)",
        BuiltIn::WorkgroupSize => "GP_WORKGROUP_SIZE",
        BuiltIn::GlobalInvocationId => "GP_AXES(GP_GROUP_ID) * GP_WORKGROUP_SIZE + local_id",
        BuiltIn::DeviceIndex => "0",
        BuiltIn::SubgroupSize => "GP_LANES",
        BuiltIn::SubgroupId => "index / GP_LANES",
        BuiltIn::NumSubgroups => "(GP_INVOCATIONS + GP_LANES - 1) / GP_LANES",
        BuiltIn::SubgroupLocalInvocationId => "index % GP_LANES",
        BuiltIn::SubgroupEqMask => "gp_vector_of((gp_lanes)1 << index % GP_LANES)",
        BuiltIn::SubgroupLtMask => "gp_vector_of(gp_lanes_below(index % GP_LANES))",
        BuiltIn::SubgroupLeMask => "gp_vector_of(gp_lanes_below(index % GP_LANES + 1))",
        BuiltIn::SubgroupGeMask => "gp_vector_of(GP_ALL_LANES ^ gp_lanes_below(index % GP_LANES))",
        BuiltIn::SubgroupGtMask => {
            "gp_vector_of(GP_ALL_LANES ^ gp_lanes_below(index % GP_LANES + 1))"
        }
        _ => return None,
    })
}

impl Translator<'_> {
    pub(super) fn kernel(&mut self, entry: Id, confined: bool) -> Result<Translation> {
        let of_buffers = self.interface.bindings.iter().filter(|it| !it.kind.is_texture());
        let (buffers, textures) =
            (of_buffers.map(crate::Binding::elements).sum(), self.interface.textures().count());
        if buffers > MAX_BUFFERS {
            return Err(Error::TooLarge(format!(
                "the kernel has {buffers} buffers; the limit is {MAX_BUFFERS}"
            )));
        }
        let (mut globals, mut parameters) = (Globals::default(), String::new());
        for buffer in 0..buffers {
            _ = write!(parameters, "__global uchar *buffer{buffer}, ");
            _ = writeln!(
                globals.fields,
                "    __global uchar *buffer{buffer};\n    uint size{buffer};"
            );
            _ = writeln!(
                globals.setup,
                "    c->buffer{buffer} = buffer{buffer} + arguments.ranges[{buffer}][0];"
            );
            _ = writeln!(globals.setup, "    c->size{buffer} = arguments.ranges[{buffer}][1];");
        }
        for texture in 0..textures {
            _ = writeln!(globals.fields, "    uint4 extent{texture};");
            _ = writeln!(
                globals.setup,
                "    c->extent{texture} = vload4({texture}, arguments.extents);"
            );
        }
        self.survey
            .variables
            .iter()
            .try_for_each(|&variable| self.global_variable(variable, &mut globals))?;
        self.body.lines.iter().for_each(|line| _ = writeln!(globals.setup, "    {}", line.text));
        let functions = self
            .survey
            .functions
            .iter()
            .map(|&function| self.function(function))
            .collect::<Result<Vec<_>>>()?;

        self.check_stack(entry, globals.private_size)?;

        let [width, height, depth] = self.interface.workgroup_size;
        let local_size @ [x, y, z] = if self.takes_turns { [1; 3] } else { [width, height, depth] };
        let lanes = if self.takes_turns { TURN_TAKING_LANES } else { self.target.subgroup_size() };
        let ranges =
            if buffers > 0 { format!(" ulong ranges[{buffers}][2];") } else { String::new() };
        let extents =
            if textures > 0 { format!(" uint extents[{}];", 4 * textures) } else { String::new() };
        // A translation has unused variables and helpers, and some drivers print their warnings. The option `-w`
        // would do, but NVIDIA's compiler keeps it for every later build in the process.
        let source = format!(
            "#pragma clang diagnostic ignored \"-Weverything\"\n\
             #define GP_WIDTH {width}u\n#define GP_HEIGHT {height}u\n#define GP_DEPTH {depth}u\n\
             #define GP_LANES {lanes}u\n#define GP_CONFINED {confined}\n\n{target}\n{common}\n\
             // The kernel.\n\n{declarations}\n\
             typedef struct {{ ulong push[{push}];{ranges}{extents} }} gp_arguments;\n\n\
             typedef struct {{\n    gp_subgroup subgroup;\n    uint waits, site;\n    uchar *push;\n{fields}}} gp_context;\n\n\
             {functions}\n\
             __kernel __attribute__((reqd_work_group_size({x}, {y}, {z})))\n\
             void {KERNEL_NAME}({parameters}gp_arguments arguments{textures}) {{\n{shared}{body}}}\n",
            confined = u8::from(confined),
            target = self.target.prelude(self.takes_turns),
            common = include_str!("preludes/common.cl"),
            declarations = self.declarations.text,
            push = self.interface.push.size.div_ceil(8).max(1),
            fields = globals.fields,
            textures = self.textures.parameters,
            functions = functions.join("\n"),
            shared = globals.shared,
            body = if self.takes_turns {
                self.run_in_turns(entry, &globals)
            } else {
                self.run_at_once(entry, &globals)
            },
        );
        Ok(Translation { source, local_size, shared_memory: globals.shared_size })
    }

    fn check_stack(&self, entry: Id, private_size: u64) -> Result<()> {
        const CONTEXT: u64 = 128;
        let each = self
            .frames
            .get(&entry)
            .map_or(0, |frame| frame.size)
            .saturating_add(private_size)
            .saturating_add(CONTEXT);
        let invocations = if self.takes_turns { self.interface.workgroup_size } else { [1; 3] };
        match invocations
            .iter()
            .fold(each, |total, &size| total.saturating_mul(size.into()))
            .saturating_add(self.stack_size)
        {
            ..=MAX_STACK => Ok(()),
            total => Err(Error::TooLarge(format!(
                "the kernel's variables take {total} bytes; the limit is {MAX_STACK}"
            ))),
        }
    }

    fn run_at_once(&self, entry: Id, Globals { private, clearing, setup, .. }: &Globals) -> String {
        let barrier = if clearing.is_empty() { "" } else { "    GP_BARRIER();\n" };
        format!(
            "#define OWN(name) name\n{private}    gp_context context, *c = &context;\n    \
             GP_SET_UP(GP_LOCAL_IDS);\n{setup}{clearing}{barrier}    {}(c{});\n",
            self.identifier('f', entry),
            self.textures.arguments
        )
    }

    fn run_in_turns(
        &self,
        entry: Id,
        Globals { private, clearing, setup, .. }: &Globals,
    ) -> String {
        let (name, frame) = (self.identifier('f', entry), self.frames.get(&entry));
        let (frame_type, argument) = if frame.is_some() {
            (format!("{name}_frame"), ", &invocation->frame")
        } else {
            ("uint".into(), "")
        };
        format!(
            "#define OWN(name) invocation->name\n    struct {{\n    gp_context context;\n    {frame_type} frame;\n{private}    \
             }} invocations[GP_INVOCATIONS], *invocation;\n    gp_context *c;\n    \
             for (uint turn = 0; turn < GP_INVOCATIONS; turn++) {{\n    \
             invocation = &invocations[turn], c = &invocation->context;\n    GP_CLEAR(, invocation->frame, 0, 1);\n    \
             GP_SET_UP(GP_IDS_OF(turn));\n{setup}{clearing}    }}\n    GP_TAKE_TURNS({name}(c{textures}{argument}));\n",
            textures = self.textures.arguments
        )
    }

    fn global_variable(&mut self, variable: Id, globals: &mut Globals) -> Result<()> {
        let ((class, ty), initializer) =
            (self.module.target_of(variable)?, self.module.definition(variable)?.operand(1));
        let name = self.identifier('g', variable);
        let space = super::pointer::space_of(class);
        let pointer = match class {
            StorageClass::StorageBuffer | StorageClass::Uniform => self.binding(variable, ty)?,
            StorageClass::PushConstant => {
                let size = format!("{}u", self.interface.push.size);
                Pointer::Place(Place { base: "c->push".into(), size, step: 8, ..Place::default() })
            }
            StorageClass::Private if self.alias_table(variable)? => return Ok(()),
            StorageClass::Private
            | StorageClass::Input
            | StorageClass::Workgroup
            | StorageClass::UniformConstant => {
                let c_type = self.c_type(ty)?;
                // By pointer, since an indexed array in the context would keep all of it out of registers.
                _ = writeln!(globals.fields, "    {space}{c_type} *{name};");
                if class == StorageClass::Workgroup {
                    _ = writeln!(globals.shared, "    __local {c_type} {name};");
                    _ = writeln!(globals.setup, "    c->{name} = &{name};");
                    globals.shared_size = globals.shared_size.saturating_add(self.c_size(ty));
                } else {
                    _ = writeln!(globals.private, "    {c_type} {name};");
                    _ = writeln!(globals.setup, "    c->{name} = &OWN({name});");
                    globals.private_size = globals.private_size.saturating_add(self.c_size(ty));
                }
                Pointer::Object(Object { lvalue: format!("(*c->{name})"), address: None, space })
            }
            other => {
                return Err(untranslatable(format_args!("a variable of storage class {other:?}")));
            }
        };
        self.pointers.insert(variable, pointer);

        match (class, initializer) {
            (StorageClass::UniformConstant, _) => {
                self.number_textures(variable, &name, &mut globals.setup)?
            }
            (StorageClass::Input, _) => {
                let which = self
                    .module
                    .decoration(variable, Decoration::BuiltIn)
                    .and_then(BuiltIn::from_u32);
                let which = which.ok_or_else(|| malformed!("input %{variable} is no built-in"))?;
                let value = built_in(which)
                    .ok_or_else(|| untranslatable(format_args!("the built-in {which:?}")))?;
                _ = writeln!(globals.setup, "    OWN({name}) = {value};");
            }
            (StorageClass::Private, 0) if !self.module.is_aggregate(ty) => {
                _ = writeln!(globals.setup, "    GP_CLEAR(, OWN({name}), 0, 1);")
            }
            (StorageClass::Workgroup, 1..) => {
                _ = writeln!(
                    globals.clearing,
                    "    GP_CLEAR(__local, {name}, index, GP_INVOCATIONS);"
                )
            }
            (StorageClass::Private, 1..) => self.store(variable, initializer, 0)?,
            _ => {}
        }
        Ok(())
    }

    fn binding(&self, variable: Id, ty: Id) -> Result<Pointer> {
        let buffers = self.interface.places_of(slot_of(self.module, variable)?);
        let (first, volatile) = (buffers.start, self.module.is_coherent(variable));
        Ok(match self.module.ty(ty)? {
            Type::Array { .. } => Pointer::Bindings { buffers, volatile },
            _ => Pointer::Place(Place::in_buffer(
                format!("c->buffer{first}"),
                format!("c->size{first}"),
                volatile,
            )),
        })
    }
}
