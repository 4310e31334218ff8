//! `gpuproxy run` on a file, from its start to its exit, beside a small program that does the same with each peer.

use super::{KIB, MIB, name};
use crate::contestant::Contestant;
use crate::host::{are_equal, random_memory};
use crate::kernels::{INVERT, Portable};
use crate::peer::Peer;
use crate::report::Report;
use crate::row::{Amount, Scale};
use anyhow::{Result, ensure};
use gpuproxy_cli::figures::{median, timed, with_time};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

pub const SERIES: &str = "the command on a file";
const SIZES: [usize; 4] = [4 * KIB, 3 * MIB, 100 * MIB, 1 << 30];

/// A workgroup takes 1 KiB.
fn groups(size: usize) -> [u32; 2] {
    [(size / KIB).min(1024), size.div_ceil(MIB)].map(|count| count as u32)
}

/// Prints the nanoseconds that building the kernel took, which a real program would have done beforehand.
pub fn imitate(
    open: impl FnOnce() -> Result<Box<dyn Peer>>,
    input: &Path,
    output: &Path,
) -> Result<()> {
    let (peer, mut bytes) = (&mut *open()?, fs::read(input)?);
    let (result, given) = (peer.create(bytes.len())?, peer.create(bytes.len())?);
    let (launch, build) =
        with_time(|| peer.prepare(&INVERT, groups(bytes.len()), &[vec![result, given]]))?;
    peer.write(given, 0, &bytes).and_then(|()| peer.launch(&launch))?;
    peer.finish().and_then(|()| peer.read(result, 0, &mut bytes))?;
    println!("{}", build.as_nanos());
    Ok(fs::write(output, bytes)?)
}

pub fn report(
    report: &Report,
    contestants: &[Contestant],
    tool: &Path,
    (scale, largest): (Scale, usize),
    is_wanted: impl Fn(&str) -> bool,
) -> Result<()> {
    let Portable::Wgsl(source) = INVERT.portable else { unreachable!("it is written in WGSL") };
    // In memory, so that no disk is timed.
    let folder = tempfile::tempdir_in("/dev/shm")?;
    let [kernel, input, output] =
        ["invert.wgsl", "input", "output"].map(|name| folder.path().join(name));
    fs::write(&kernel, source)?;
    for size in SIZES.into_iter().filter(|&size| size <= largest && is_wanted(&name(SERIES, size)))
    {
        let mut expected = random_memory(size, 22);
        fs::write(&input, &expected)?;
        expected.chunks_mut(4).for_each(|word| word[..3].iter_mut().for_each(|byte| *byte ^= 0xff));
        let run = |contestant: &Contestant| {
            let time = if contestant.is_ours() {
                let ([x, y], mut command) = (groups(size), Command::new(tool));
                command.args([
                    "run",
                    "--device",
                    &contestant.selector,
                    "--groups",
                    &format!("{x},{y}"),
                ]);
                command.arg(&kernel).arg("-i").arg(&input).arg("-o").arg(&output);
                timed(|| {
                    let ran = command.output()?;
                    ensure!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
                    Ok(())
                })?
            } else {
                let (build, time) =
                    with_time(|| contestant.run_apart(&["--files".as_ref(), &input, &output]))?;
                time - Duration::from_nanos(build.into_iter().sum())
            };
            // SAFETY: nothing else has the file now.
            let written = unsafe { memmap2::Mmap::map(&fs::File::open(&output)?) }?;
            ensure!(are_equal(&written, &expected), "a wrong file was written");
            fs::remove_file(&output).map(|()| time).map_err(anyhow::Error::from)
        };
        // The command is the same whichever language a column is for.
        let (mut by_selector, mut times) = (BTreeMap::new(), Vec::new());
        for contestant in contestants {
            let known =
                by_selector.get(&contestant.selector).copied().filter(|_| contestant.is_ours());
            let runs =
                || (0..scale.processes()).map(|_| run(contestant)).collect::<Result<Vec<_>>>();
            let time = known.map_or_else(|| runs().map(|mut runs| median(&mut runs)), Ok)?;
            by_selector.insert(&contestant.selector, time);
            times.push(Some(time));
        }
        report.print_figures(&name(SERIES, size), Amount::Operations(1), None, &times);
    }
    Ok(())
}
