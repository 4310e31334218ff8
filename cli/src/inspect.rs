//! `gpuproxy inspect`.

use crate::choice::KernelChoice;
use crate::output::{Format, cell, print_fields, print_table, slot_name};
use anyhow::{Context, Result};
use clap::Args;
use gpuproxy::image::ImageKind;
use gpuproxy::{
    Adapter, Binding, BindingKind, Constant, ConstantInfo, ConstantKey, ConstantValue, Program,
    Slot,
};
use serde_json::{Value, json};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    kernel: KernelChoice,
    #[command(flatten)]
    format: Format,
}

fn holdings(program: &Program, slot: Slot) -> String {
    crate::run::Block::at(program, slot).map(|block| block.describe()).unwrap_or_default()
}

fn describe_binding(program: &Program, binding: &Binding) -> Value {
    let kind = match binding.kind {
        BindingKind::Storage => "storage buffer",
        BindingKind::Uniform => "uniform block",
        BindingKind::StorageImage => "storage image",
        BindingKind::SampledImage => "sampled image",
        BindingKind::Sampler => "sampler",
        BindingKind::CombinedImage => "image and sampler",
        BindingKind::Local | BindingKind::Value | BindingKind::Opaque => "native parameter",
    };
    let image = binding.image.as_ref().map(|image| {
        let kind = match image.kind {
            ImageKind::D1 => "1D",
            ImageKind::D1Buffer => "1D buffer",
            ImageKind::D1Array => "1D array",
            ImageKind::D2 => "2D",
            ImageKind::D2Array => "2D array",
            ImageKind::D3 => "3D",
        };
        format!("{kind}, {}", format!("{:?}", image.class).to_lowercase())
    });
    json!({
        "slot": slot_name(binding.slot), "name": binding.name, "kind": kind, "holds": image.unwrap_or_else(|| holdings(program, binding.slot)),
        "reads": binding.reads, "writes": binding.writes,
        "count": binding.count.map_or(json!("any"), Value::from),
        "least_bytes": (!binding.kind.is_texture()).then_some(binding.min_size),
    })
}

fn describe_entry(program: &Program, adapters: &[Adapter]) -> Value {
    let (interface, (major, minor)) = (program.interface(), program.version());
    let verdict = |adapter: &Adapter| {
        let obstacle = adapter.info.check(program).err().map(|why| why.to_string());
        json!({"device": adapter.selector(), "name": adapter.info.name, "can_run_it": obstacle.is_none(), "why_not": obstacle})
    };
    json!({
        "entry": interface.entry,
        "needs": {
            "workgroup_size": interface.workgroup_size,
            "shared_memory_bytes": interface.shared_memory,
            "push_constant_bytes": interface.push.size,
            "push_constants": holdings(program, Slot::PUSH),
            "spirv_version": format!("{major}.{minor}"),
            "capabilities": Vec::from_iter(program.capabilities().map(|it| format!("{it:?}"))),
        },
        "bindings": Vec::from_iter(interface.bindings.iter().map(|it| describe_binding(program, it))),
        "devices": Vec::from_iter(adapters.iter().map(verdict)),
    })
}

pub fn inspect(Options { kernel, format }: &Options) -> Result<()> {
    let (source, adapters) = (kernel.source()?, gpuproxy::backends().adapters()?);
    let names = kernel.entry.as_ref().map_or(source.entry_points(), std::slice::from_ref);
    let as_one = |unset: &ConstantInfo| Constant {
        key: ConstantKey::Name(unset.name.clone()),
        value: ConstantValue::Int(1),
    };
    let values: Vec<_> =
        kernel.unset(&source).map(as_one).chain(kernel.constants.clone()).collect();
    let programs = names.iter().map(|name| source.specialize(Some(name), &values, None));
    let programs =
        programs.collect::<Result<Vec<_>, _>>().context(kernel.path.display().to_string())?;
    let entries: Vec<_> =
        programs.iter().map(|program| describe_entry(program, &adapters)).collect();
    let constants = source.constants().iter();
    let constants: Vec<_> = constants
        .map(|it| json!({"constant": it.name, "id": it.id, "type": it.ty.to_string(), "has_default": !it.is_required}))
        .collect();
    format.print(&json!({"entries": entries, "constants": constants}), || {
        for entry in &entries {
            println!("Entry point {}", cell(&entry["entry"]));
            print_fields(&entry["needs"]);
            ["bindings", "devices"]
                .iter()
                .for_each(|list| print_table(entry[list].as_array().into_iter().flatten()));
        }
        print_table(&constants);
        kernel.unset(&source).for_each(|unset| println!("{} was taken as 1.", unset.name));
    });
    Ok(())
}
