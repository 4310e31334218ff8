//! `gpuproxy bench`.

use crate::choice::DeviceChoice;
use crate::output::{Format, print_table, progress};
use crate::rig::Rig;
use anyhow::{Context, Result, ensure};
use clap::{Args, ValueHint};
use gpuproxy::{Arg, BufferDesc, Placement};
use gpuproxy_cli::chart::{self, Bar, Panel};
use gpuproxy_cli::figures::{amount, median_time, random_bytes, rounded};
use serde_json::json;
use std::path::PathBuf;
use std::time::Duration;

const BAR_COLUMNS: f64 = 30.0;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    device: DeviceChoice,
    /// The largest transfer
    #[arg(long, value_name = "MIB", default_value_t = 256, value_parser = clap::value_parser!(u32).range(1..=65_536))]
    size: u32,
    /// Also draw the figures, in an SVG file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    chart: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

#[derive(Clone, Copy)]
enum Work {
    Write,
    Read,
    WritePinned,
    ReadPinned,
    Copy,
}

fn time_transfer(rig: &Rig, work: Work, size: usize) -> Result<Duration> {
    let (queue, expected) = (&rig.queue, random_bytes(size, 1));
    let (full, empty) = (rig.buffer(&expected)?, rig.zeros(size)?);
    let (mut ordinary, pinned) =
        (vec![1; size], BufferDesc { placement: Placement::Host, ..Default::default() });
    let pinned = queue.device().create_buffer(
        if matches!(work, Work::WritePinned | Work::ReadPinned) { size as u64 } else { 0 },
        &pinned,
    )?;
    let host = match pinned.size() {
        0 => &mut ordinary[..],
        // SAFETY: the buffer has that many bytes, and each command on them ends before they are used here.
        _ => unsafe { std::slice::from_raw_parts_mut(pinned.host_address()?.as_ptr(), size) },
    };
    let is_read = matches!(work, Work::Read | Work::ReadPinned);
    if !is_read {
        host.copy_from_slice(&expected);
    }
    let (time, _) = median_time(|| {
        match work {
            Work::Write | Work::WritePinned => queue.scope(|scope| scope.write(&empty, 0, host)),
            Work::Read | Work::ReadPinned => queue.read(&full, 0, host),
            Work::Copy => {
                queue.copy(&empty, 0, &full, 0, size as u64).and_then(|()| queue.finish())
            }
        }
        .map_err(Into::into)
    })?;
    ensure!(
        if is_read { *host == *expected } else { rig.read::<u8>(&empty)? == expected },
        "the bytes changed on their way"
    );
    Ok(time)
}

/// For each of `count` launches, which take turns over so many buffers.
fn time_launches(rig: &Rig, count: usize, buffers: usize) -> Result<Duration> {
    let (kernel, buffers) = (
        rig.kernel("increment")?,
        (0..buffers).map(|_| rig.zeros(256)).collect::<Result<Vec<_>>>()?,
    );
    let (time, runs) = median_time(|| {
        let mut launches = buffers.iter().cycle().take(count);
        launches
            .try_for_each(|buffer| rig.queue.launch(&kernel, [1; 3], &[Arg::buffer(0, buffer)]))?;
        Ok(rig.queue.finish()?)
    })?;
    let expected = [(runs * count / buffers.len()) as u32; 64];
    buffers
        .iter()
        .try_for_each(|buffer| rig.expect(buffer, &expected))
        .map(|()| time / count as u32)
}

pub fn bench(options: &Options) -> Result<()> {
    let (adapter, most) = (options.device.adapter()?, (options.size as usize) << 20);
    let rig = Rig::open(&adapter)?;
    let sizes = [64 << 10, 1 << 20, 16 << 20].into_iter().filter(|&size| size < most).chain([most]);
    let mut transfers = Vec::new();
    for (verb, work) in [("write", Work::Write), ("read", Work::Read)] {
        transfers.extend(sizes.clone().map(|size| (verb, work, size)));
    }
    transfers.extend(
        [("write pinned", Work::WritePinned), ("read pinned", Work::ReadPinned)]
            .map(|(verb, work)| (verb, work, most)),
    );
    let launches = [
        ("independent launch", 1000, 100),
        ("dependent launch", 1000, 1),
        ("launch and wait", 1, 1),
    ];

    let bar = progress(transfers.len() + 1 + launches.len());
    let measure = |name: String, unit: &str, time: &dyn Fn() -> Result<f64>| {
        bar.set_message(name.clone());
        let value = time().with_context(|| name.clone()).inspect(|_| bar.inc(1))?;
        anyhow::Ok(Bar { name, value, figure: format!("{} {unit}", rounded(value)) })
    };
    let rate = |(verb, work, size): (&str, Work, usize)| {
        measure(format!("{verb} {}", amount(size)), "GB/s", &|| {
            Ok(size as f64 / time_transfer(&rig, work, size)?.as_secs_f64() / 1e9)
        })
    };
    let each = |(name, count, buffers): (&str, _, _)| {
        measure(name.into(), "us", &|| Ok(time_launches(&rig, count, buffers)?.as_secs_f64() * 1e6))
    };
    let panel = |title: &str, bars| Panel {
        title: format!("{title}, on {}", adapter.info.name),
        bars,
        par: None,
    };
    let panels = [
        (
            panel("To and from the host", transfers.into_iter().map(rate).collect::<Result<_>>()?),
            "GB/s",
        ),
        (panel("Within the device", vec![rate(("copy", Work::Copy, most))?]), "GB/s"),
        (panel("Time for each", launches.into_iter().map(each).collect::<Result<_>>()?), "us"),
    ];
    bar.finish_and_clear();

    let figures = panels.iter().flat_map(|(panel, unit)| {
        panel
            .bars
            .iter()
            .map(move |bar| json!({"work": bar.name, "value": bar.value, "unit": unit}))
    });
    let report =
        json!({"device": crate::devices::describe(&adapter), "figures": Vec::from_iter(figures)});
    options.format.print(&report, || {
        println!("{}: {}\n", adapter.selector(), adapter.info.name);
        for (panel, _) in &panels {
            let length = |bar: &Bar| if panel.bars.len() > 1 { (panel.length(bar.value) * BAR_COLUMNS).ceil() } else { 0.0 };
            let row = |bar: &Bar| json!({"work": bar.name, "figure": bar.figure, "chart": "█".repeat(length(bar) as usize)});
            print_table(&Vec::from_iter(panel.bars.iter().map(row)));
        }
    });
    let Some(path) = &options.chart else { return Ok(()) };
    std::fs::write(path, chart::draw(&panels.map(|(panel, _)| panel)))
        .with_context(|| format!("cannot write {}", path.display()))
}
