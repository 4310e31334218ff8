//! Each operation over a range of sizes, memories and callers. A row's name is its series, a colon and its size.

mod crowd;
pub mod first_calls;
mod host_transfers;
pub mod summary;
mod threads;
pub mod tool;

use crate::peer::Rect;
use crate::rects::Way;
use crate::row::{Amount, Row, Scale};
use crate::transfers::Host;
use crate::{images, launches, rects, transfers};
use gpuproxy_cli::figures::amount;
use std::time::Duration;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// For the series that have no thresholds of their own.
const SOME_SIZES: [usize; 7] = [4, 3000, 50 * KIB, 700 * KIB, 3 * MIB, 20 * MIB, 100 * MIB];

fn name(series: &str, size: usize) -> String {
    format!("{series}: {}", amount(size))
}

fn other_memory(largest: usize) -> Vec<Row> {
    let sizes = || SOME_SIZES.into_iter().filter(|&size| size <= largest);
    let rect = |series, way, size: usize| {
        let shape = Rect { width: 1000, rows: size / 1000, pitch: 2004 };
        rects::transfer(name(series, size), way, shape)
    };
    let image = |series, writes, size: usize| {
        images::transfer(name(series, size), (size / 4).isqrt(), writes)
    };
    let series: [&dyn Fn(usize) -> Option<Row>; 10] = [
        &|size| Some(transfers::write(name("write pinned", size), size, Host::Pinned)),
        &|size| Some(transfers::read(name("read pinned", size), size, Host::Pinned)),
        &|size| (size > 4).then(|| rect("rect write", Way::Write, size)),
        &|size| (size > 4).then(|| rect("rect read", Way::Read, size)),
        &|size| Some(image("image write", true, size)),
        &|size| Some(image("image read", false, size)),
        &|size| Some(transfers::map(name("map and unmap", size), size)),
        &|size| Some(transfers::copy(&name("device copy", size), size, 0, 0)),
        &|size| Some(transfers::fill(name("fill", size), size, 1)),
        &|size| Some(transfers::churn_pooled(name("create and release", size), size, 20)),
    ];
    series.into_iter().flat_map(|row| sizes().filter_map(row)).collect()
}

fn launch_runs(scale: Scale) -> Vec<Row> {
    let counts = [1, 2, 5, 20, 100, 1000].into_iter().filter(|&count| scale.count(count) == count);
    let dependent = counts.clone().map(|count| ("dependent", count, 1));
    let independent = counts.skip(1).map(|count| ("independent", count, count));
    let row = |(kind, count, buffers)| {
        launches::increments(&format!("{kind} launches and a wait: {count}"), count, buffers)
    };
    dependent.chain(independent).map(row).collect()
}

/// No transfer is over `largest` bytes.
pub fn rows(scale: Scale, largest: usize) -> Vec<Row> {
    let least = if scale.smoke { 0 } else { 20 };
    let rows = [
        host_transfers::rows(largest),
        other_memory(largest),
        launch_runs(scale),
        threads::rows(scale),
        crowd::rows(scale),
    ];
    let in_time = |mut row: Row| {
        if let Amount::Bytes(_) = row.amount {
            row.amount = Amount::Operations(1);
        }
        row.timed_for(Duration::from_millis(least))
    };
    rows.into_iter().flatten().map(in_time).collect()
}
