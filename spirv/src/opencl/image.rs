//! The driver's own images. OpenCL C keeps one only in a parameter, so every function is given them all, and a
//! value of the module's is two numbers: which texture's image it is, and which one's sampler.

use super::{Translator, untranslatable};
use crate::format::TexelClass;
use crate::images::{Action, Operation, describe};
use crate::instruction::{Id, Instruction};
use crate::reflect::slot_of;
use crate::{Binding, BindingKind, ImageKind, Interface, Result};
use rspirv::spirv::Op;
use std::fmt::Write;

/// A sample may choose among every pair of them.
pub const MAX_TEXTURES: usize = 32;

/// Whether the kernel can be translated to use the driver's images.
pub fn takes_driver_images(interface: &Interface) -> bool {
    let is_plain = |binding: &Binding| {
        binding.image.as_ref().is_none_or(|image| {
            !(binding.reads && binding.writes || image.has_gathers_or_offsets)
                && image.kind != ImageKind::D1Buffer
        })
    };
    interface.textures().take(MAX_TEXTURES + 1).count() <= MAX_TEXTURES
        && interface.bindings.iter().all(is_plain)
}

/// What every function takes and passes on, each with a comma before it.
#[derive(Default)]
pub(super) struct TextureList {
    pub parameters: String,
    pub arguments: String,
}

impl TextureList {
    pub fn of(interface: &Interface) -> Result<Self> {
        if !takes_driver_images(interface) {
            return Err(untranslatable("this use of the driver's images"));
        }
        let mut list = Self::default();
        for (place, binding) in interface.textures().enumerate() {
            let image = binding.image.as_ref().map(|image| {
                let access = if binding.writes { "__write_only" } else { "__read_only" };
                let shape = match image.kind {
                    ImageKind::D1 | ImageKind::D1Buffer => "1d",
                    ImageKind::D2 => "2d",
                    ImageKind::D1Array | ImageKind::D2Array => "2d_array",
                    ImageKind::D3 => "3d",
                };
                (format!("{access} image{shape}_t"), "image")
            });
            let sampler = binding.kind.has_sampler().then(|| ("sampler_t".into(), "sampler"));
            for (ty, name) in image.into_iter().chain(sampler) {
                _ = write!(list.parameters, ", {ty} {name}{place}");
                _ = write!(list.arguments, ", {name}{place}");
            }
        }
        Ok(list)
    }
}

/// A 1D array is a 2D array whose layers have one row, the middle of which is at `middle`.
fn coordinate(kind: ImageKind, scalar: &str, lanes: &[String], middle: &str) -> Result<String> {
    let lanes: Vec<_> = lanes.iter().map(|lane| format!("({scalar}){lane}")).collect();
    Ok(match (kind, &lanes[..]) {
        (ImageKind::D1, [x, ..]) => x.clone(),
        (ImageKind::D2, [x, y, ..]) => format!("({scalar}2)({x}, {y})"),
        (ImageKind::D1Array, [x, layer, ..]) => format!("({scalar}4)({x}, {middle}, {layer}, 0)"),
        (_, [x, y, z, ..]) => format!("({scalar}4)({x}, {y}, {z}, 0)"),
        _ => return Err(crate::error::malformed!("a coordinate is too short for its image")),
    })
}

impl Translator<'_> {
    /// False if the instruction is of another kind.
    pub(super) fn image(&mut self, instruction: &Instruction) -> Result<bool> {
        if let Op::SampledImage | Op::Image = instruction.op {
            let image = self.value(instruction.operand(0))?;
            let sampler = self.value(*instruction.operands.last().unwrap_or(&0))?;
            return self
                .define(instruction, &format!("(uint2)({image}.x, {sampler}.y)"))
                .map(|()| true);
        }
        let Some(operation) = Operation::decode(self.module, instruction)? else {
            return Ok(false);
        };
        let (pair, bits) = (self.value(operation.image)?, self.temporary("uint4", "1")?);
        for (place, sampler) in self.candidates(operation)? {
            let test =
                sampler.map_or(String::new(), |sampler| format!(" && {pair}.y == {sampler}"));
            let statement = self.image_statement(operation, place, sampler, &bits)?;
            self.line(format!("if ({pair}.x == {place}{test}) {statement};"))?;
        }
        if instruction.result != 0 {
            let (_, count) = self.module.lanes(instruction.result_type)?;
            let lanes: Vec<_> = (0..count).map(|lane| format!("{bits}.s{lane}")).collect();
            self.define_regrouped(instruction, &lanes, 32)?;
        }
        Ok(true)
    }

    /// The textures whose image the operation may use, each with one whose sampler it may use, if it samples.
    fn candidates(&self, operation: Operation) -> Result<Vec<(usize, Option<usize>)>> {
        let mut sources = Vec::new();
        for variable in self.survey.images.sources(operation.image) {
            let (kind, _) = describe(self.module, self.module.element_of(variable)?)?;
            let places = self.interface.places_of(slot_of(self.module, variable)?);
            sources.extend(places.map(|place| (place, kind)));
        }
        let mut candidates = Vec::new();
        for &(image, kind) in sources.iter().filter(|it| it.1 != BindingKind::Sampler) {
            if operation.action == Action::Sample {
                let alone = sources.iter().filter(|it| it.1 == BindingKind::Sampler).map(|it| it.0);
                let samplers = alone.chain(kind.has_sampler().then_some(image));
                candidates.extend(samplers.map(|sampler| (image, Some(sampler))));
            } else {
                candidates.push((image, None));
            }
        }
        Ok(candidates)
    }

    /// Does the operation on one texture, leaving any result in `bits`.
    fn image_statement(
        &mut self,
        operation: Operation,
        place: usize,
        sampler: Option<usize>,
        bits: &str,
    ) -> Result<String> {
        let usage = self.interface.textures().nth(place).and_then(|binding| binding.image.as_ref());
        let usage =
            usage.ok_or_else(|| crate::error::malformed!("a sampler is used as an image"))?;
        let (suffix, scalar) = match usage.class {
            TexelClass::Float => ("f", "float"),
            TexelClass::Uint => ("ui", "uint"),
            TexelClass::Sint => ("i", "int"),
        };
        let at = match operation.action {
            Action::Size => return Ok(format!("{bits} = c->extent{place}")),
            Action::Levels => return Ok(String::new()),
            _ => self.lanes(operation.coordinate)?,
        };
        if let Some(sampler) = sampler {
            let at = coordinate(usage.kind, "float", &at, "0.5f")?;
            return Ok(format!(
                "{bits} = as_uint4(read_image{suffix}(image{place}, sampler{sampler}, {at}))"
            ));
        }
        let each = at.iter().take(usage.kind.axes()).enumerate();
        let mut inside: Vec<_> =
            each.map(|(axis, at)| format!("{at} < c->extent{place}.s{axis}")).collect();
        if operation.action == Action::Load && operation.values[0] != 0 {
            inside.push(format!("{} == 0", self.value(operation.values[0])?));
        }
        let (inside, at) = (inside.join(" && "), coordinate(usage.kind, "int", &at, "0")?);
        if operation.action == Action::Load {
            return Ok(format!(
                "{bits} = {inside} ? as_uint4(read_image{suffix}(image{place}, {at})) : (uint4)0"
            ));
        }
        let mut texel = self.raw_lanes(operation.values[0])?;
        texel.resize(4, "0".into());
        let texel = format!("as_{scalar}4((uint4)({}))", texel.join(", "));
        Ok(format!("if ({inside}) write_image{suffix}(image{place}, {at}, {texel})"))
    }

    /// Sets up a variable of images or samplers, in the text that runs for each invocation.
    pub(super) fn number_textures(
        &self,
        variable: Id,
        name: &str,
        setup: &mut String,
    ) -> Result<()> {
        let (ty, element) = (self.module.target_of(variable)?.1, self.module.element_of(variable)?);
        let count =
            self.part_of(ty, &super::pointer::Index::Constant(0)).map_or(Some(1), |it| it.1);
        let places = self.interface.places_of(slot_of(self.module, variable)?);
        for (at, place) in places.take(count.unwrap_or(1) as usize).enumerate() {
            let part = if ty == element { String::new() } else { format!(".e[{at}]") };
            _ = writeln!(setup, "    OWN({name}){part} = (uint2){place};");
        }
        Ok(())
    }
}
