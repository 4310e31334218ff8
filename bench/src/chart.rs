//! The README's chart, from the table that the benchmark printed.

use anyhow::{Context, Result};
use gpuproxy_cli::chart::{Bar, Panel, draw};
use gpuproxy_cli::figures::rounded;

/// Where it is faster, where the hardware is the limit, and where it is slower.
const ROWS: [&str; 11] = [
    "rect read, 64 MiB in 1000 B rows",
    "256 B scattered writes",
    "write 256 MiB",
    "image write, 8192 x 8192 RGBA8",
    "read 256 MiB",
    "independent launches",
    "dependent launches",
    "write 256 MiB pinned",
    "device copy 1 GiB",
    "write 4 KiB, launch, read",
    "dependent launches in a graph",
];

/// Of the first of gpuproxy's columns.
pub fn of_table(markdown: &str) -> Result<String> {
    let bar = |name: &str| {
        let row = markdown.lines().map(|line| Vec::from_iter(line.split('|').map(str::trim))).find(
            |cells| {
                cells
                    .get(1)
                    .and_then(|first| first.rsplit_once(", "))
                    .is_some_and(|(work, _unit)| work == name)
            },
        );
        let ratios = row.and_then(|cells| cells.iter().rev().nth(1)?.split_once('x'));
        let (ratio, rest) =
            ratios.with_context(|| format!("the table has no ratio for {name:?}"))?;
        let (value, peer) = (ratio.parse()?, rest.rsplit(' ').next().unwrap_or_default());
        Ok(Bar { name: name.into(), value, figure: format!("{}x {peer}", rounded(value)) })
    };
    let title = "Speed through Vulkan, against the fastest peer".into();
    Ok(draw(&[Panel {
        title,
        bars: ROWS.into_iter().map(bar).collect::<Result<_>>()?,
        par: Some(1.0),
    }]))
}
