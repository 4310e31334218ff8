//! `gpuproxy check`. Each check has a process of its own, so that a driver's crash or hang is one line of the report.

mod kernels;
mod memory;

use crate::choice::DeviceChoice;
use crate::output::{Format, print_fields, print_table, progress};
use crate::rig::Rig;
use anyhow::{Context, Result};
use clap::Args;
use gpuproxy::ErrorKind;
use serde_json::{Value, json};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::Instant;

/// Comes before a check's own verdict, among whatever a driver prints.
const SKIPPED: &str = "gpuproxy skipped: ";

type Check = fn(&Rig) -> Result<()>;

const CHECKS: [(&str, Check); 15] = [
    ("writes and reads", memory::transfers),
    ("copies and fills", memory::copies_and_fills),
    ("rects", memory::rects),
    ("integers and scratch memory", kernels::integers),
    ("real numbers", kernels::reals),
    ("barriers and atomics", kernels::workgroups),
    ("subgroups", kernels::subgroups),
    ("grids", kernels::grids),
    ("bounds", kernels::bounds),
    ("maps and host memory", memory::host_memory),
    ("images", memory::images),
    ("events and priorities", kernels::queues),
    ("graphs", kernels::graphs),
    ("device times", kernels::times),
    ("migration", memory::migration),
];

/// A device may lack what these need. In any other, that is a failure.
const OPTIONAL: [&str; 2] = ["subgroups", "device times"];

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    device: DeviceChoice,
    /// Run one check, in this process, as for a debugger
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = CHECKS.map(|(name, _)| name), hide_possible_values = true)]
    only: Option<String>,
    /// How long one check may take, or 0 for no limit [default: 60, or no limit with --only]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
    #[command(flatten)]
    format: Format,
}

fn run_here(name: &str, options: &Options) -> Result<bool> {
    // SAFETY: the signal ends the process, whatever its threads are stuck in.
    unsafe { libc::alarm(options.timeout.unwrap_or(0)) };
    let (_, check) = CHECKS
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))
        .context("no such check")?;
    match check(&Rig::open(&options.device.adapter()?)?) {
        Err(why)
            if OPTIONAL.iter().any(|it| it.eq_ignore_ascii_case(name))
                && why.downcast_ref().map(gpuproxy::Error::kind)
                    == Some(ErrorKind::Unsupported) =>
        {
            println!("{SKIPPED}{why}")
        }
        outcome => outcome.map(|()| println!("passed"))?,
    }
    Ok(true)
}

fn run_apart(name: &str, selector: &str, timeout: u32) -> Result<Value> {
    let (start, arguments) = (
        Instant::now(),
        ["check", "--device", selector, "--only", name, "--timeout", &timeout.to_string()],
    );
    let output = Command::new(std::env::current_exe()?)
        .args(arguments)
        .output()
        .context("cannot start a check")?;
    let [said, errors] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let last_lines = Vec::from_iter(errors.lines().rev().take(5))
        .into_iter()
        .rev()
        .collect::<Vec<_>>()
        .join(" ");
    let (result, detail) = match (output.status.signal(), said.split_once(SKIPPED)) {
        (Some(libc::SIGALRM), _) => ("FAILED", format!("it took over {timeout} s. {last_lines}")),
        (Some(_), _) => ("FAILED", format!("it crashed, with {}. {last_lines}", output.status)),
        _ if !output.status.success() => ("FAILED", last_lines.replace("gpuproxy: ", "")),
        (_, Some((_, why))) => ("skipped", why.into()),
        _ => ("passed", String::new()),
    };
    // Without a server's address.
    let server = selector.rsplit_once(['#', '/']).and_then(|(server, _)| server.split_once(':'));
    let detail = server.map_or(detail.clone(), |(_, place)| {
        detail.replace(place.trim_start_matches("//"), "SERVER")
    });
    Ok(
        json!({"check": name, "result": result, "ms": start.elapsed().as_millis(), "detail": detail.trim()}),
    )
}

/// Nothing in it names the machine or its user.
fn describe_system() -> Value {
    let read = |path| std::fs::read_to_string(path).unwrap_or_default();
    let release = read("/etc/os-release");
    let system = release
        .lines()
        .find_map(|line| line.strip_prefix("PRETTY_NAME="))
        .map(|name| name.trim_matches('"'));
    json!({
        "gpuproxy": env!("CARGO_PKG_VERSION"), "system": system,
        "kernel": format!("Linux {} {}", read("/proc/sys/kernel/osrelease").trim(), std::env::consts::ARCH),
    })
}

/// False if any failed.
pub fn check(options: &Options) -> Result<bool> {
    if let Some(name) = &options.only {
        return run_here(name, options);
    }
    let (adapter, bar) = (options.device.adapter()?, progress(CHECKS.len()));
    let run = |(name, _): &(&'static str, _)| {
        bar.set_message(*name);
        run_apart(name, &adapter.selector(), options.timeout.unwrap_or(60))
    };
    let rows = bar.wrap_iter(CHECKS.iter().map(run)).collect::<Result<Vec<_>>>()?;
    bar.finish_and_clear();
    let count = |result: &str| rows.iter().filter(|row| row["result"] == result).count();
    let (system, mut device) = (describe_system(), crate::devices::describe(&adapter));
    // Without a server's address.
    device["selector"] = adapter.selector().rsplit(['#', '/']).next().into();
    let report =
        json!({"system": system, "device": device, "limits": adapter.info.limits, "checks": rows});
    options.format.print(&report, || {
        [&system, &device].into_iter().for_each(print_fields);
        print_table(&rows);
        println!(
            "{} passed, {} failed, {} skipped.",
            count("passed"),
            count("FAILED"),
            count("skipped")
        );
    });
    Ok(count("FAILED") == 0)
}
