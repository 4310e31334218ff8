//! `gpuproxy run`.

mod array;
mod block;
mod compare;
mod element;
mod execute;
mod job;
mod npy;
mod picture;

pub use block::Block;

use crate::choice::{DeviceChoice, KernelChoice};
use crate::output::{Format, print_table, progress};
use anyhow::{Result, bail, ensure};
use array::Array;
use clap::{Args, ValueHint};
use execute::{Outcome, execute};
use gpuproxy::{Adapter, Program};
use job::{Job, Operand, title};
use serde_json::{Value, json};
use std::num::NonZeroU32;

const PREVIEWED_ELEMENTS: usize = 8;

#[derive(Args)]
#[command(after_help = "\
A BINDING is a number, SET.NUMBER or a name, as `gpuproxy inspect` shows them. Without one, inputs go to the bindings that \
the kernel reads, in order, and outputs and shapes to those that it writes.

Examples:
  gpuproxy run add.spv -i a.npy -i b.npy -o sum.npy
  gpuproxy run sharpen.spv -i photo.png -o sharp.png --compare
  gpuproxy run ramp.wgsl --shape f32:64x64 --push 64,0.5")]
pub struct Options {
    #[command(flatten)]
    kernel: KernelChoice,
    /// What a binding starts with: a .npy or .png file, or any other as raw bytes
    #[arg(short, long, value_name = "[BINDING=]FILE", value_hint = ValueHint::FilePath)]
    input: Vec<String>,
    /// Where to save a binding afterwards
    #[arg(short, long, value_name = "[BINDING=]FILE", value_hint = ValueHint::FilePath)]
    output: Vec<String>,
    /// A binding's type and lengths, such as f32:64x64 [default: its input's, or the first input's]
    #[arg(short, long, value_name = "[BINDING=]SHAPE")]
    shape: Vec<String>,
    /// The push constants, such as 64,0.5, in the order of their declaration
    #[arg(short, long, value_name = "NUMBERS", allow_hyphen_values = true)]
    push: Option<String>,
    /// The same for a binding, by default a uniform block
    #[arg(short, long, value_name = "[BINDING=]NUMBERS", allow_hyphen_values = true)]
    values: Vec<String>,
    /// The grid, in workgroups [default: an invocation for each element of the first binding that is written]
    #[arg(short, long, value_name = "X[,Y[,Z]]", value_parser = counts)]
    groups: Option<[u32; 3]>,
    /// The grid, in invocations
    #[arg(short, long, value_name = "X[,Y[,Z]]", value_parser = counts, conflicts_with = "groups")]
    threads: Option<[u32; 3]>,
    /// Sample the nearest texel, and not linearly
    #[arg(long)]
    nearest: bool,
    /// Run it so often, from the same inputs, and give the median times
    #[arg(short, long, value_name = "COUNT", default_value = "1")]
    repeat: NonZeroU32,
    #[command(flatten)]
    device: DeviceChoice,
    /// Run it on every other device too, and exit with 1 if their results differ
    #[arg(long)]
    compare: bool,
    /// The difference that counts as none: absolute, and relative for real numbers over 1
    #[arg(long, default_value_t = 1e-5, requires = "compare", value_parser = tolerance)]
    tolerance: f64,
    #[command(flatten)]
    format: Format,
}

fn counts(text: &str) -> Result<[u32; 3]> {
    match text
        .split([',', 'x', 'X'])
        .map(|count| count.trim().parse())
        .collect::<Result<Vec<_>, _>>()?[..]
    {
        [x] => Ok([x, 1, 1]),
        [x, y] => Ok([x, y, 1]),
        [x, y, z] => Ok([x, y, z]),
        _ => bail!("a grid has at most three axes"),
    }
}

fn tolerance(text: &str) -> Result<f64> {
    let number: f64 = text.trim().parse()?;
    ensure!(number >= 0.0, "it must be 0 or more");
    Ok(number)
}

fn describe_result(operand: &Operand, bytes: &[u8]) -> Value {
    let element = operand.shape.element;
    let first: Vec<_> =
        bytes.chunks(element.size()).take(PREVIEWED_ELEMENTS).map(|it| element.text(it)).collect();
    let saved = operand.output.as_ref().map(|path| path.to_string_lossy());
    json!({"result": title(&operand.binding), "shape": operand.shape.to_string(), "starts_with": first, "saved_as": saved})
}

#[derive(Default)]
struct Report {
    times: Vec<Value>,
    differences: Vec<Value>,
    has_finding: bool,
}

impl Report {
    /// A device that lacks what the kernel needs is no finding, but one that fails is.
    fn compare(
        &mut self,
        adapter: &Adapter,
        program: &Program,
        run: impl FnOnce() -> Result<Outcome>,
    ) -> Option<Outcome> {
        let outcome = adapter
            .info
            .check(program)
            .map_err(Into::into)
            .and_then(|()| run().inspect_err(|_| self.has_finding = true));
        self.times.push(match &outcome {
            Ok(outcome) => outcome.times.clone(),
            Err(why) => json!({"device": adapter.selector(), "name": adapter.info.name, "did_not_run": format!("{why:#}")}),
        });
        outcome.ok()
    }
}

/// False if the devices disagree.
pub fn run(options: &Options) -> Result<bool> {
    let program = options.kernel.program()?;
    let (job, chosen) = (Job::new(&program, options)?, options.device.adapter()?);
    let others = if options.compare { gpuproxy::backends().adapters()? } else { Vec::new() };
    let others: Vec<_> =
        others.into_iter().filter(|it| it.selector() != chosen.selector()).collect();
    let bar = progress((1 + others.len()) * options.repeat.get() as usize);
    let run_on = |adapter: &Adapter| {
        bar.set_message(adapter.selector());
        execute(adapter, &job, options, &bar)
    };
    let Outcome { contents, times } = run_on(&chosen)?;
    let mut report = Report { times: vec![times], ..Report::default() };
    for adapter in &others {
        let Some(other) = report.compare(adapter, &program, || run_on(adapter)) else { continue };
        for (operand, (expected, found)) in
            job.operands.iter().zip(contents.iter().zip(&other.contents))
        {
            let Some((expected, found)) = expected.as_ref().zip(found.as_ref()) else { continue };
            let (mut row, agrees) =
                compare::compare(&operand.shape, expected, found, options.tolerance);
            let fields = row.as_object_mut().expect("a row is an object");
            fields.shift_insert(0, "device".into(), adapter.selector().into());
            fields.shift_insert(1, "result".into(), title(&operand.binding).into());
            report.differences.push(row);
            report.has_finding |= !agrees;
        }
    }
    bar.finish_and_clear();

    let mut results = Vec::new();
    for (operand, bytes) in
        job.operands.iter().zip(contents).filter_map(|(operand, bytes)| Some((operand, bytes?)))
    {
        results.push(describe_result(operand, &bytes));
        operand.output.as_ref().map_or(Ok(()), |path| {
            Array { shape: operand.shape.clone(), bytes: bytes.into() }.save(path)
        })?;
    }
    let Report { times, differences, has_finding } = report;
    options.format.print(&json!({"groups": job.groups, "results": results, "runs": times, "differences": differences}), || {
        let [x, y, z] = job.groups;
        println!("Ran {x} x {y} x {z} workgroups.\n");
        [&results, &times, &differences].into_iter().for_each(print_table);
        match (options.compare, has_finding, differences.is_empty()) {
            (false, ..) => {}
            (_, true, _) => println!("Not every device agrees with {}.", chosen.selector()),
            (_, _, true) => println!("There is nothing to compare with {}.", chosen.selector()),
            _ => println!("Every device that can run it agrees with {}.", chosen.selector()),
        }
    });
    Ok(!has_finding)
}
