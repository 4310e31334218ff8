//! The table of one device used locally and through a server on this machine, beside the bare link.

mod bare;

use crate::kernels::INCREMENT;
use crate::peers::{Gpuproxy, rust};
use crate::report::{Column, Report};
use crate::row::{Amount, Row, Scale, random_bytes};
use crate::servers::Servers;
use crate::{launches, transfers};
use anyhow::{Result, ensure};
use gpuproxy::Arg;
use std::time::{Duration, Instant};

/// Of a launch and its wait, while another queue reads a buffer.
fn p99_beside_read(selector: &str, size: usize) -> Result<Duration> {
    let device = gpuproxy::open(Some(selector))?;
    let kernel = rust::kernel(&device, &INCREMENT)?;
    let (reader, quick) =
        (device.create_queue(&Default::default())?, device.create_queue(&Default::default())?);
    let (large, counts) = (
        device.create_buffer(size as u64, &Default::default())?,
        device.create_buffer(256, &Default::default())?,
    );
    let launch =
        || quick.launch(&kernel, [1; 3], &[Arg::buffer(0, &counts)]).and_then(|()| quick.finish());
    reader
        .fill(&large, 0, size as u64, &[7])
        .and_then(|()| reader.finish())
        .and_then(|()| launch())?;
    let (mut bytes, mut times, mut count) = (vec![1; size], Vec::new(), [0; 4]);
    for _ in 0..5 {
        std::thread::scope(|scope| {
            let read = scope.spawn(|| reader.read(&large, 0, &mut bytes));
            loop {
                let start = Instant::now();
                launch().map(|()| times.push(start.elapsed()))?;
                if read.is_finished() {
                    return read.join().expect("a read does not panic");
                }
            }
        })?;
    }
    quick.read(&counts, 0, &mut count)?;
    ensure!(
        bytes.iter().all(|&byte| byte == 7)
            && u32::from_ne_bytes(count) as usize == times.len() + 1,
        "a wrong result came back"
    );
    let at = times.len() * 99 / 100;
    Ok(*times.select_nth_unstable(at).1)
}

pub fn report(
    servers: &Servers,
    device: &str,
    scale: Scale,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<()> {
    let [socket, tcp] = servers.selectors(device);
    let selectors = [device.into(), socket, tcp];
    let mut peers =
        selectors.iter().map(|selector| Gpuproxy::open(selector)).collect::<Result<Vec<_>>>()?;
    println!("- {}", crate::peer::Peer::device(&peers[0]));

    let names = [("local", true), ("Unix socket", true), ("TLS", true), ("bare link", false)];
    let report = Report::start(names.map(|(name, ours)| Column { name: name.into(), ours }).into());
    let is_plain = |row: &Row| {
        ["write 256 MiB", "read 256 MiB", "256 B scattered writes"].contains(&&*row.name)
    };
    for row in transfers::rows(scale)
        .into_iter()
        .filter(is_plain)
        .chain(launches::rows(scale))
        .filter(|row| is_wanted(&row.name))
    {
        let mut times =
            peers.iter_mut().map(|peer| row.measure(peer)).collect::<Result<Vec<_>>>()?;
        times.push(match row.amount {
            Amount::Bytes(size) => Some(bare::tls_stream(&random_bytes(size, 1))?),
            Amount::Operations(1) => Some(bare::tcp_round_trip()?),
            _ => None,
        });
        report.print(&row, &times);
    }
    let name = "P99 of a launch and wait during a 1 GiB read";
    if is_wanted(name) {
        let times = selectors
            .iter()
            .map(|selector| p99_beside_read(selector, scale.bytes(1 << 30)).map(Some));
        report.print_figures(
            name,
            Amount::Operations(1),
            None,
            &times.chain([Ok(None)]).collect::<Result<Vec<_>>>()?,
        );
    }
    Ok(())
}
