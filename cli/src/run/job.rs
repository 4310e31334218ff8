//! Matches the command line to a kernel's bindings.

use super::Options;
use super::array::{Array, Shape};
use super::block::Block;
use super::element::Element;
use crate::output::slot_name;
use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use gpuproxy::format::{Channels, Encoding, Format, TexelClass};
use gpuproxy::image::ImageShape;
use gpuproxy::{Binding, BindingKind, Program, Slot};
use std::path::PathBuf;

/// A binding that takes data. An array of bindings is one of these for each element.
pub struct Operand {
    pub binding: Binding,
    block: Block,
    /// Zeros, if there is none.
    pub input: Option<Bytes>,
    pub shape: Shape,
    pub image: Option<ImageShape>,
    pub output: Option<PathBuf>,
}

pub struct Job {
    pub operands: Vec<Operand>,
    pub push: Vec<u8>,
    pub groups: [u32; 3],
}

pub fn title(binding: &Binding) -> String {
    let slot = slot_name(binding.slot);
    if binding.name.is_empty() {
        format!("binding {slot}")
    } else {
        format!("binding {slot} ({})", binding.name)
    }
}

/// Gives each of an option's values to the binding that it names, or else to the next that `suits`.
fn assign<'a>(
    option: &str,
    values: &'a [String],
    bindings: &[&Binding],
    suits: impl Fn(usize) -> bool,
) -> Result<Vec<Option<&'a str>>> {
    let (mut assigned, mut unnamed) = (vec![None; bindings.len()], Vec::new());
    let all = || Vec::from_iter(bindings.iter().map(|it| title(it))).join(", ");
    for value in values {
        // A path may have `=` in it too.
        let named = value.split_once('=').filter(|(key, _)| !key.contains('/'));
        let Some((key, rest)) = named.map(|(key, rest)| (key.trim(), rest.trim())) else {
            unnamed.push(value.as_str());
            continue;
        };
        let is_slot = |it: &Binding| {
            [slot_name(it.slot), format!("0.{}", slot_name(it.slot))].contains(&key.into())
        };
        let has_exact_name = bindings.iter().any(|it| it.name == key);
        let is_name = |it: &Binding| {
            if has_exact_name { it.name == key } else { it.name.eq_ignore_ascii_case(key) }
        };
        let mut places = (0..bindings.len())
            .filter(|&at| is_slot(bindings[at]) || is_name(bindings[at]))
            .peekable();
        ensure!(
            places.peek().is_some(),
            "{option} {value}: the kernel has no binding {key:?}, but {}; for a file with `=` in its name, put ./ in front",
            all()
        );
        let place = places.find(|&at| assigned[at].is_none());
        assigned[place.with_context(|| format!("{option} is given twice for binding {key}"))?] =
            Some(rest);
    }
    for value in unnamed {
        let place = (0..bindings.len()).find(|&at| assigned[at].is_none() && suits(at));
        assigned[place.with_context(|| {
            format!("{option} {value}: no binding is left for it among {}", all())
        })?] = Some(value);
    }
    Ok(assigned)
}

/// The channels are the axis after the image's own, if there is one.
fn image_of(binding: &Binding, shape: &Shape) -> Result<Option<ImageShape>> {
    let Some(image) = &binding.image else { return Ok(None) };
    let axes = image.kind.axes();
    let (lengths, channels) = match shape.axes.split_at_checked(axes) {
        Some((lengths, [] | [1])) => (lengths, Channels::R),
        Some((lengths, [2])) => (lengths, Channels::Rg),
        Some((lengths, [4])) => (lengths, Channels::Rgba),
        _ => bail!(
            "{} is an image of {axes} axes with 1, 2 or 4 channels, which {shape} is not",
            title(binding)
        ),
    };
    let encoding = match (image.class, shape.element.is_signed()) {
        _ if shape.element.is_float() => Encoding::Float,
        (TexelClass::Float, false) => Encoding::Unorm,
        (TexelClass::Float, true) => Encoding::Snorm,
        (_, false) => Encoding::Uint,
        (_, true) => Encoding::Sint,
    };
    let (mut size, bits) = ([1; 3], 8 * shape.element.size() as u32);
    for (own, &length) in size.iter_mut().zip(lengths.iter().rev()) {
        *own = length.try_into()?;
    }
    Ok(Some(ImageShape { kind: image.kind, format: Format { channels, encoding, bits }, size }))
}

impl Operand {
    /// An invocation for each element or pixel. Its axes are kept apart if the workgroup has more than one.
    fn invocations(&self, workgroup: [u32; 3]) -> [usize; 3] {
        if let Some(image) = self.image {
            return image.size.map(|length| length as usize);
        }
        let (rank, own) = (
            workgroup.iter().rposition(|&length| length > 1).map_or(1, |last| last + 1),
            self.block.element(),
        );
        let axes = match &self.shape.axes[..] {
            [rest @ .., last] if *last > 1 && *last == self.block.room_for(self.shape.element) => {
                rest
            }
            [rest @ .., last]
                if *last > 1
                    && own.is_some_and(|own| own.size() == last * self.shape.element.size()) =>
            {
                rest
            }
            [rest @ .., ..=4] if rank > 1 && rest.len() == rank => rest,
            [count] => {
                &[self.block.elements_in(count * self.shape.element.size()).unwrap_or(*count)]
            }
            all => all,
        };
        let mut counts = [1; 3];
        for (axis, &length) in axes.iter().rev().enumerate() {
            counts[axis.min(if rank == 1 { 0 } else { 2 })] *= length;
        }
        counts
    }
}

/// What the command line gives one binding.
struct Given<'a> {
    binding: &'a Binding,
    block: Block,
    shape: Option<Shape>,
    bytes: Option<Bytes>,
}

impl<'a> Given<'a> {
    /// From the values of `--input`, `--values` and `--shape`.
    fn load(
        program: &Program,
        binding: &'a Binding,
        [input, values, shape]: [Option<&str>; 3],
    ) -> Result<Self> {
        let (block, slot, title) =
            (Block::at(program, binding.slot)?, slot_name(binding.slot), title(binding));
        let mut is_raw = false;
        let array = match (input, values) {
            (Some(_), Some(_)) => bail!("{title} has both an --input and --values"),
            (Some(path), None) => Some(Array::load(path.as_ref(), |bytes| {
                is_raw = true;
                block.of_bytes(bytes)
            })?),
            (None, list) => list.map(|list| block.pack(list)).transpose().context(title.clone())?,
        };
        let shape = shape.map(Shape::parse).transpose()?;
        match (&array, &shape, input) {
            (Some(Array { bytes, .. }), Some(shape), _) => {
                ensure!(
                    shape.bytes()? == bytes.len(),
                    "{title} has {} bytes, which {shape} has not",
                    bytes.len()
                )
            }
            (Some(Array { shape, .. }), None, Some(path)) => {
                ensure!(
                    is_raw || block.takes(shape),
                    "{path} holds {}, but {title} holds {}; convert it, or add --shape {slot}={shape} to pass its bytes as they are",
                    shape.element,
                    block.describe()
                );
                block.check_padding(shape).with_context(|| format!("{path}, for {title}"))?;
            }
            (None, ..) => ensure!(
                binding.writes,
                "the kernel reads {title}; give it --input {slot}=FILE or --values {slot}=NUMBERS"
            ),
            _ => {}
        }
        let (own, bytes) = array.map(|it| (it.shape, it.bytes)).unzip();
        Ok(Self { binding, block, shape: shape.or(own), bytes })
    }

    /// With no shape of its own it has that of `model`, in its own type.
    fn into_operand(self, model: Option<&Shape>, output: Option<&str>) -> Result<Operand> {
        let Self { binding, block, shape, bytes } = self;
        let advice = || {
            format!(
                "{} needs a size; give it --shape {}=f32:1024, say",
                title(binding),
                slot_name(binding.slot)
            )
        };
        let like_model = || {
            let model = model.with_context(advice)?;
            let element = block.element();
            // Only channels that are packed into its own words keep their type.
            let is_packed =
                |own: &Element| own.size() != model.element.size() && block.takes(model);
            let element = element.filter(|own| !is_packed(own)).unwrap_or(model.element);
            block
                .check_padding(model)
                .with_context(advice)
                .map(|()| Shape { element, axes: model.axes.clone() })
        };
        let shape = shape.map_or_else(like_model, Ok)?;
        output.map_or(Ok(()), |path| Array::check_savable(&shape, path.as_ref()))?;
        let (image, output) = (image_of(binding, &shape)?, output.map(PathBuf::from));
        Ok(Operand { binding: binding.clone(), block, input: bytes, shape, image, output })
    }
}

fn push_constants(program: &Program, list: Option<&str>) -> Result<Vec<u8>> {
    let block = Block::at(program, Slot::PUSH)?;
    ensure!(
        list.is_none() || program.interface().push.size > 0,
        "--push: the kernel has no push constants"
    );
    let push = list.map(|list| block.pack(list)).transpose().context("--push")?;
    ensure!(
        push.is_some() || program.interface().push.size == 0,
        "the kernel has push constants ({}); give it --push NUMBERS",
        block.describe()
    );
    Ok(push.map(|it| it.bytes.into()).unwrap_or_default())
}

impl Job {
    pub fn new(program: &Program, options: &Options) -> Result<Self> {
        let interface = program.interface();
        let bindings = interface.bindings.iter().filter(|it| it.kind != BindingKind::Sampler);
        let bindings: Vec<_> =
            bindings.flat_map(|it| std::iter::repeat_n(it, it.elements())).collect();
        let values = assign("--values", &options.values, &bindings, |at| {
            bindings[at].kind == BindingKind::Uniform
        })?;
        let inputs = assign("--input", &options.input, &bindings, |at| {
            values[at].is_none() && bindings[at].reads
        })?;
        let outputs = assign("--output", &options.output, &bindings, |at| bindings[at].writes)?;
        let shapes = assign("--shape", &options.shape, &bindings, |at| bindings[at].writes)?;

        let load =
            |at: usize| Given::load(program, bindings[at], [inputs[at], values[at], shapes[at]]);
        let given = (0..bindings.len()).map(load).collect::<Result<Vec<_>>>()?;
        let first_input =
            given.iter().find(|it| it.bytes.is_some() && it.binding.kind != BindingKind::Uniform);
        let model = first_input.and_then(|it| it.shape.clone());
        let operands = given
            .into_iter()
            .zip(outputs)
            .map(|(given, output)| given.into_operand(model.as_ref(), output));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        let push = push_constants(program, options.push.as_deref())?;
        Ok(Self { groups: groups(&operands, interface.workgroup_size, options)?, operands, push })
    }
}

fn groups(operands: &[Operand], workgroup: [u32; 3], options: &Options) -> Result<[u32; 3]> {
    if let Some(groups) = options.groups {
        return Ok(groups);
    }
    let written = operands.iter().find(|it| it.binding.writes).map(|it| it.invocations(workgroup));
    let invocations = options.threads.map(|counts| counts.map(|count| count as usize)).or(written);
    let invocations =
        invocations.context("the kernel writes nothing to size its grid by; give it --groups")?;
    let groups = [0, 1, 2]
        .map(|axis| u32::try_from(invocations[axis].div_ceil(workgroup[axis].max(1) as usize)));
    let [Ok(x), Ok(y), Ok(z)] = groups else {
        bail!("{invocations:?} invocations are too many; give it --groups")
    };
    Ok([x, y, z])
}
