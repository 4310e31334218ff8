//! Times reading and translating SPIR-V files, and shows how that grows with their size.

use anyhow::Result;
use gpuproxy::opencl::Target;
use gpuproxy_spirv::Source;
use std::path::PathBuf;
use std::time::{Duration, Instant};

fn translate(bytes: &[u8], target: Target) -> gpuproxy_spirv::Result<Duration> {
    let start = Instant::now();
    Source::spirv(bytes)?
        .specialize(None, &[], None)?
        .with_binding_counts(&[])?
        .to_opencl(target, true)?;
    Ok(start.elapsed())
}

pub fn report(files: &[PathBuf]) -> Result<()> {
    let mut timings = Vec::new();
    for file in files {
        let bytes = std::fs::read(file)?;
        let median = |target| {
            let mut times =
                (0..3).map(|_| translate(&bytes, target)).collect::<Result<Vec<_>, _>>()?;
            Ok::<_, gpuproxy_spirv::Error>(*times.select_nth_unstable(1).1)
        };
        match median(Target::Nvidia).and_then(|first| Ok(first.max(median(Target::Cpu)?))) {
            Ok(time) => timings.push((bytes.len(), time)),
            Err(why) => eprintln!("{}: {why}", file.display()),
        }
    }
    timings.sort_unstable();
    println!("| Modules | KiB | Slowest, ms | us a KiB |\n|--:|--:|--:|--:|");
    for quarter in timings.chunks(timings.len().div_ceil(4).max(1)) {
        let (sizes, times): (Vec<usize>, Vec<Duration>) = quarter.iter().copied().unzip();
        let rate = times.iter().sum::<Duration>().as_secs_f64() * 1e6 * 1024.0
            / sizes.iter().sum::<usize>() as f64;
        let slowest = times.iter().max().unwrap_or(&Duration::ZERO).as_secs_f64() * 1e3;
        println!(
            "| {} | {} to {} | {slowest:.1} | {rate:.0} |",
            sizes.len(),
            sizes[0] >> 10,
            sizes[sizes.len() - 1] >> 10
        );
    }
    Ok(())
}
