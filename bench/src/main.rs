//! Prints a table of gpuproxy beside whichever of its peers are present.

mod algorithms;
mod chart;
mod dependencies;
mod host;
mod images;
mod kernels;
mod launches;
mod links;
mod peer;
mod peers;
mod pointers;
mod programs;
mod rects;
mod report;
mod row;
mod scheduling;
mod sweep;
mod transfers;
mod translation;

use anyhow::{Result, ensure};
use clap::Parser;
use peer::Peer;
use report::{Column, Report};
use row::{Row, Scale};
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
    /// Instead of the table, time each operation over a range of sizes, memories and threads.
    #[arg(long)]
    sweep: bool,
    /// The sweep's largest transfer. It takes twice as much host memory.
    #[arg(long, value_name = "MIB", default_value_t = 8192)]
    largest: usize,
    /// For the sweep, which runs this program again for one column.
    #[arg(long, hide = true)]
    first_calls_of: Option<String>,
    /// Instead of timing anything, print a chart of the table in this file, as SVG.
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// The same for a sweep's table: a plot of ratio against size.
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Instead of timing anything, print each series' mean and worst ratios, from a sweep's table in this file.
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// Instead of the table, time the first device through servers that this `gpuproxy` command starts.
    #[arg(long, value_name = "TOOL")]
    links: Option<PathBuf>,
    /// Instead of the table, time the translation of these SPIR-V files to OpenCL C.
    #[arg(long, num_args = 1..)]
    translate: Vec<PathBuf>,
}

const OURS: &str = "gpuproxy ";

impl Options {
    fn columns(&self) -> Vec<Column> {
        let ours = self.devices.iter().map(|it| Column { name: format!("{OURS}{it}"), ours: true });
        let peers =
            [peers::CUDA, peers::OPENCL, peers::WGPU].into_iter().filter(|_| !self.no_peers);
        ours.chain(peers.map(|name| Column { name: name.into(), ours: false })).collect()
    }

    fn open(&self, column: &str) -> Result<Box<dyn Peer>> {
        match column {
            peers::CUDA => peers::Cuda::open(),
            peers::OPENCL => peers::OpenCl::open(),
            peers::WGPU => peers::Wgpu::open(&self.wgpu),
            ours => Ok(Box::new(peers::Gpuproxy::open(ours.trim_start_matches(OURS))?)),
        }
    }
}

fn table(scale: Scale) -> Vec<Row> {
    let groups = [
        transfers::rows,
        rects::rows,
        images::rows,
        pointers::rows,
        launches::rows,
        dependencies::rows,
        scheduling::rows,
        algorithms::rows,
        programs::rows,
    ];
    groups.into_iter().flat_map(|rows| rows(scale)).collect()
}

fn main() -> Result<()> {
    let options = Options::parse();
    if let Some(path) = &options.chart {
        print!("{}", chart::of_table(&std::fs::read_to_string(path)?)?);
        return Ok(());
    }
    if let Some(path) = options.plot.as_ref().or(options.summary.as_ref()) {
        let sweep = sweep::summary::Sweep::parse(&std::fs::read_to_string(path)?)?;
        print!("{}", if options.plot.is_some() { sweep.plot() } else { sweep.table() });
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
    if let Some(column) = &options.first_calls_of {
        return sweep::first_calls::take(|| options.open(column));
    }
    let mut contestants = Vec::new();
    for column in options.columns() {
        match options.open(&column.name) {
            Ok(peer) => contestants.push((column, peer)),
            Err(why) => eprintln!("{} is left out: {why:#}", column.name),
        }
    }
    ensure!(contestants.iter().any(|(column, _)| column.ours), "gpuproxy has no device to time");
    let (columns, mut peers): (Vec<_>, Vec<_>) = contestants.into_iter().unzip();
    columns
        .iter()
        .zip(&peers)
        .for_each(|(column, peer)| println!("- {}: {}", column.name, peer.device()));

    let report = Report::start(columns);
    let rows = if options.sweep { sweep::rows(scale, options.largest << 20) } else { table(scale) };
    for row in rows.into_iter().filter(|row| is_wanted(&row.name)) {
        let figures: Result<Vec<_>> =
            peers.iter_mut().map(|peer| row.measure(&mut **peer)).collect();
        report.print(&row, &figures?);
    }
    if options.sweep { sweep::first_calls::report(&report, is_wanted) } else { Ok(()) }
}
