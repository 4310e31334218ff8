//! A server for each kind of link, on this machine.

use anyhow::{Context, Result, ensure};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use tempfile::TempDir;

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

pub struct Servers {
    socket: Server,
    tcp: Server,
    _folder: TempDir,
}

impl Servers {
    /// `tool` is the `gpuproxy` command. This comes before any thread is started.
    pub fn start(tool: &Path) -> Result<Self> {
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
        Ok(Self { socket, tcp, _folder: folder })
    }

    /// Of a device of theirs: by socket, and by TLS.
    pub fn selectors(&self, device: &str) -> [String; 2] {
        [format!("{}#{device}", self.socket.1), format!("{}/{device}", self.tcp.1)]
    }
}
