//! `gpuproxy devices`.

use crate::output::{Format, cell, print_fields, print_table};
use anyhow::Result;
use clap::Args;
use gpuproxy::{Adapter, DeviceInfo, DeviceKind};
use serde_json::{Value, json};

#[derive(Args)]
pub struct Options {
    /// A server, such as remote://host:7700 [default: the one that GPUPROXY_BACKEND names, or this machine]
    server: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub fn describe(adapter: &Adapter) -> Value {
    let info @ DeviceInfo { name, driver, kind, .. } = &adapter.info;
    let kind = match kind {
        DeviceKind::DiscreteGpu => "discrete GPU",
        DeviceKind::IntegratedGpu => "integrated GPU",
        DeviceKind::Cpu => "CPU",
        DeviceKind::Other => "other",
    };
    let features: Vec<_> =
        info.features().iter_names().map(|(name, _)| name.to_lowercase()).collect();
    json!({"selector": adapter.selector(), "name": name, "kind": kind, "driver": driver, "features": features})
}

fn print(devices: &[Value], absent: &[Value]) {
    for device in devices {
        let mark = if device["is_default"] == true { " (the default)" } else { "" };
        println!("{}: {}{mark}", cell(&device["selector"]), cell(&device["name"]));
        let mut fields = json!({"kind": device["kind"], "driver": device["driver"], "features": device["features"]});
        for (name, limit) in device["limits"].as_object().into_iter().flatten() {
            let bytes = limit.as_u64().filter(|&bytes| bytes >= 1 << 14);
            fields[name] = bytes
                .map_or(limit.clone(), |bytes| indicatif::BinaryBytes(bytes).to_string().into());
        }
        print_fields(&fields);
    }
    print_table(absent);
}

pub fn list(options: &Options) -> Result<()> {
    let (backends, server) = (gpuproxy::backends(), options.server.as_deref());
    let (mut devices, mut absent) = (Vec::new(), Vec::new());
    let survey = backends.survey(server)?;
    let default = backends.select(server).map(|adapter| adapter.selector()).ok();
    for (backend, adapters) in survey {
        for adapter in adapters.iter().flatten() {
            let mut device = describe(adapter);
            device["is_default"] = (Some(adapter.selector()) == default).into();
            device["limits"] = serde_json::to_value(adapter.info.limits)?;
            devices.push(device);
        }
        let why = adapters.map_or_else(
            |why| Some(why.to_string()),
            |all| all.is_empty().then(|| "Its driver lists none.".into()),
        );
        absent.extend(why.map(|why| json!({"backend": backend, "why_it_has_no_device": why})));
    }
    options
        .format
        .print(&json!({"devices": devices, "absent": absent}), || print(&devices, &absent));
    Ok(())
}
