//! `gpuproxy serve`.

use anyhow::Result;
use clap::Args;
use gpuproxy_remote::server::{Endpoint, Limits, Server};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

#[derive(Args)]
pub struct Options {
    /// A Unix socket to make, for this user alone
    #[arg(
        long,
        value_name = "PATH",
        conflicts_with = "listen",
        required_unless_present = "listen"
    )]
    socket: Option<PathBuf>,
    /// An IP address and a port to take TLS connections on, such as 192.0.2.1:7700
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
    /// The server's file from `gpuproxy credentials` [default: ~/.config/gpuproxy/server.pem]
    #[arg(long, value_name = "FILE", conflicts_with = "socket")]
    credentials: Option<PathBuf>,
    /// Another server with the same credentials, to take buffers and events from directly. It may be repeated
    #[arg(long, value_name = "HOST:PORT", conflicts_with = "socket", value_delimiter = ',', value_parser = peer)]
    peer: Vec<String>,
    /// How many clients to serve at once. Each open device is one
    #[arg(long, value_name = "COUNT", default_value_t = 64)]
    max_clients: usize,
    /// What one client's buffers and images may take [default: all of the device's memory]
    #[arg(long, value_name = "MIB")]
    max_memory: Option<u32>,
    /// How long a client has to make a broken TCP connection again
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    grace: u32,
}

fn peer(text: &str) -> Result<String, &'static str> {
    let text = gpuproxy::settings::clean(text).to_lowercase();
    let place = text.trim_start_matches("remote://").trim_end_matches('/');
    let has_port = place.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    has_port.then(|| place.into()).ok_or("it needs a host and a port, such as 192.0.2.2:7700")
}

pub fn serve(options: Options) -> Result<()> {
    let endpoint = match options.listen {
        Some(address) => {
            Endpoint::Tcp { address, credentials: options.credentials, peers: options.peer }
        }
        None => Endpoint::Unix(options.socket.unwrap_or_default()),
    };
    let memory = options.max_memory.map_or(u64::MAX, |mebibytes| u64::from(mebibytes) << 20);
    let server = Server::bind(
        endpoint,
        Limits {
            clients: options.max_clients,
            memory,
            grace: Duration::from_secs(options.grace.into()),
        },
    )?;
    println!("Serving at {}", server.selector());
    server.run(|| {
        // This stays the same program when its file is upgraded.
        let mut worker = Command::new("/proc/self/exe");
        worker.arg("worker").env_remove("GPUPROXY_TRACE");
        worker
    })
}
