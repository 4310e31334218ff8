//! Prints a table of gpuproxy beside whichever of its peers are present.

mod algorithms;
mod chart;
mod dependencies;
mod images;
mod kernels;
mod launches;
mod links;
mod peer;
mod peers;
mod pointers;
mod rects;
mod report;
mod row;
mod scheduling;
mod transfers;
mod translation;

use anyhow::{Result, ensure};
use clap::Parser;
use peer::Peer;
use report::{Column, Report};
use row::Scale;
use std::path::PathBuf;

#[derive(Parser)]
#[command(about)]
struct Options {
    /// Only the rows whose names contain one of these.
    rows: Vec<String>,
    /// gpuproxy's devices, a column each.
    #[arg(long, value_delimiter = ',', default_value = "vulkan,opencl")]
    devices: Vec<String>,
    /// wgpu-native 29's library, which the PyPI wheel `wgpu` has.
    #[arg(long, env = "WGPU_NATIVE_LIBRARY", default_value = "libwgpu_native.so")]
    wgpu: PathBuf,
    /// Time gpuproxy alone.
    #[arg(long)]
    no_peers: bool,
    /// Shrink every size and count, to try the benchmark itself out. The figures mean nothing.
    #[arg(long)]
    smoke: bool,
    /// Instead of timing anything, print a chart of the table in this file, as SVG.
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Instead of the table, time the first device through servers that this `gpuproxy` command starts.
    #[arg(long, value_name = "TOOL")]
    links: Option<PathBuf>,
    /// Instead of the table, time the translation of these SPIR-V files to OpenCL C.
    #[arg(long, num_args = 1..)]
    translate: Vec<PathBuf>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    if let Some(path) = &options.chart {
        print!("{}", chart::of_table(&std::fs::read_to_string(path)?)?);
        return Ok(());
    }
    if !options.translate.is_empty() {
        return translation::report(&options.translate);
    }
    let scale = Scale { smoke: options.smoke };
    let is_wanted =
        |name: &str| options.rows.is_empty() || options.rows.iter().any(|part| name.contains(part));
    if let Some(tool) = &options.links {
        return links::report(tool, &options.devices[0], scale, is_wanted);
    }
    let mut contestants: Vec<(Column, Box<dyn Peer>)> = Vec::new();
    for selector in &options.devices {
        let name = format!("gpuproxy {selector}");
        match peers::Gpuproxy::open(selector) {
            Ok(peer) => contestants.push((Column { name, ours: true }, Box::new(peer))),
            Err(why) => eprintln!("{name} is left out: {why:#}"),
        }
    }
    ensure!(!contestants.is_empty(), "gpuproxy has no device to time");
    if !options.no_peers {
        for (name, peer) in [
            (peers::CUDA, peers::Cuda::open()),
            (peers::OPENCL, peers::OpenCl::open()),
            (peers::WGPU, peers::Wgpu::open(&options.wgpu)),
        ] {
            match peer {
                Ok(peer) => contestants.push((Column { name: name.into(), ours: false }, peer)),
                Err(why) => eprintln!("{name} is left out: {why:#}"),
            }
        }
    }
    let (columns, mut peers): (Vec<_>, Vec<_>) = contestants.into_iter().unzip();
    columns
        .iter()
        .zip(&peers)
        .for_each(|(column, peer)| println!("- {}: {}", column.name, peer.device()));

    let report = Report::start(columns);
    let rows = transfers::rows(scale)
        .into_iter()
        .chain(rects::rows(scale))
        .chain(images::rows(scale))
        .chain(pointers::rows(scale))
        .chain(launches::rows(scale))
        .chain(dependencies::rows(scale))
        .chain(scheduling::rows(scale))
        .chain(algorithms::rows(scale));
    for row in rows.filter(|row| is_wanted(&row.name)) {
        let figures: Result<Vec<_>> =
            peers.iter_mut().map(|peer| row.measure(&mut **peer)).collect();
        report.print(&row, &figures?);
    }
    Ok(())
}
