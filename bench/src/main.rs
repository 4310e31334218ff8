//! Prints a table of gpuproxy beside whichever of its peers are present.

mod algorithms;
mod chart;
mod contestant;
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
mod servers;
mod sweep;
mod transfers;
mod translation;

use anyhow::{Result, ensure};
use clap::Parser;
use contestant::Contestant;
use report::{Column, Report};
use row::{Row, Scale};
use servers::Servers;
use std::path::PathBuf;
use std::time::Duration;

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
    /// Add the first device through C++ and Rust, and through servers that this `gpuproxy` command starts. A sweep then
    /// times the command too.
    #[arg(long, value_name = "TOOL")]
    interfaces: Option<PathBuf>,
    /// For the sweep, which runs this program again as one contestant: its name and its selector.
    #[arg(long = "as", num_args = 2, hide = true)]
    alone: Vec<String>,
    /// With that, a file to run a kernel on and where its result goes.
    #[arg(long, num_args = 2, hide = true)]
    files: Vec<PathBuf>,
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

/// As libgpuproxy has.
#[global_allocator]
static ALLOCATOR: gpuproxy::c::WithReserve = gpuproxy::c::WithReserve;

impl Options {
    fn contestants(&self, servers: Option<&Servers>) -> Vec<Contestant> {
        let mut all =
            Vec::from_iter(self.devices.iter().map(|device| Contestant::ours(device, device)));
        if let Some([socket, tcp]) = servers.map(|servers| servers.selectors(&self.devices[0])) {
            all.extend(Contestant::other_languages(&self.devices[0]));
            all.extend([Contestant::ours("by socket", &socket), Contestant::ours("by TLS", &tcp)]);
        }
        all.extend(Contestant::peers().into_iter().filter(|_| !self.no_peers));
        all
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
    let rows = groups.into_iter().flat_map(|rows| rows(scale));
    rows.map(|row| if scale.smoke { row.timed_for(Duration::ZERO) } else { row }).collect()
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
        return links::report(&Servers::start(tool)?, &options.devices[0], scale, is_wanted);
    }
    if let [name, selector] = &options.alone[..] {
        let open =
            || Contestant { name: name.into(), selector: selector.into() }.open(&options.wgpu);
        return match &options.files[..] {
            [input, output] => sweep::tool::imitate(open, input, output),
            _ => sweep::first_calls::take(open),
        };
    }
    let servers = options.interfaces.as_deref().map(Servers::start).transpose()?;
    let (mut contestants, mut peers) = (Vec::new(), Vec::new());
    for contestant in options.contestants(servers.as_ref()) {
        match contestant.open(&options.wgpu) {
            Ok(peer) => {
                println!("- {}: {}", contestant.name, peer.device());
                contestants.push(contestant);
                peers.push(peer);
            }
            Err(why) => eprintln!("{} is left out: {why:#}", contestant.name),
        }
    }
    ensure!(contestants.iter().any(Contestant::is_ours), "gpuproxy has no device to time");

    let column = |it: &Contestant| Column { name: it.name.clone(), ours: it.is_ours() };
    let (report, largest) = (
        Report::start(contestants.iter().map(column).collect()),
        scale.bytes(options.largest << 20),
    );
    let rows = if options.sweep { sweep::rows(scale, largest) } else { table(scale) };
    for row in rows.into_iter().filter(|row| is_wanted(&row.name)) {
        let figures: Result<Vec<_>> =
            peers.iter_mut().map(|peer| row.measure(&mut **peer)).collect();
        report.print(&row, &figures?);
    }
    if options.sweep {
        sweep::first_calls::report(&report, &contestants, scale, is_wanted)?;
    }
    match options.interfaces.as_ref().filter(|_| options.sweep) {
        Some(tool) => sweep::tool::report(&report, &contestants, tool, (scale, largest), is_wanted),
        None => Ok(()),
    }
}
