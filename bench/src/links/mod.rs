//! The table of one device used locally and through a server on this machine, beside the bare link.

mod bare;

use crate::kernels::{INCREMENT, Portable};
use crate::peers::Gpuproxy;
use crate::report::{Column, Report};
use crate::row::{Amount, Row, Scale, random_bytes};
use crate::{launches, transfers};
use anyhow::{Context, Result, ensure};
use gpuproxy::{Arg, ModuleDesc, ModuleFormat};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// With its selector.
struct Server(Child, String);

impl Server {
    fn start(command: &mut Command) -> Result<Self> {
        let mut server = Self(command.stdout(Stdio::piped()).spawn()?, String::new());
        BufReader::new(server.0.stdout.as_mut().context("no output")?).read_line(&mut server.1)?;
        server.1 =
            server.1.trim().strip_prefix("Serving at ").context("a server did not start")?.into();
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Of a launch and its wait, while another queue reads a buffer.
fn p99_beside_read(selector: &str, size: usize) -> Result<Duration> {
    let Portable::Wgsl(source) = INCREMENT.portable else { unreachable!("it is written in WGSL") };
    let device = gpuproxy::open(Some(selector))?;
    let module =
        device.create_module(source.as_bytes(), &ModuleDesc::of_format(ModuleFormat::Wgsl))?;
    let kernel = module.create_kernel(None, &Default::default())?;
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

/// `tool` is the `gpuproxy` command.
pub fn report(
    tool: &Path,
    device: &str,
    scale: Scale,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let made = Command::new(tool).arg("credentials").arg(folder.path()).output();
    ensure!(
        made.with_context(|| tool.display().to_string())?.status.success(),
        "no credentials were made"
    );
    // SAFETY: no other thread has been started.
    unsafe { std::env::set_var("GPUPROXY_CREDENTIALS", folder.path().join("client.pem")) };
    let socket = Server::start(
        Command::new(tool).args(["serve", "--socket"]).arg(folder.path().join("socket")),
    )?;
    let tcp = Server::start(
        Command::new(tool)
            .args(["serve", "--listen", "127.0.0.1:0", "--credentials"])
            .arg(folder.path().join("server.pem")),
    )?;
    let selectors =
        [device.into(), format!("{}#{device}", socket.1), format!("{}/{device}", tcp.1)];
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
