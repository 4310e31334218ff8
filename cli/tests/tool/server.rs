//! A server for one test.

use crate::{eventually, tool};
use gpuproxy::Result;
use gpuproxy_tests::Rig;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use tempfile::{TempDir, tempdir};

pub fn credentials() -> TempDir {
    let folder = tempdir().unwrap();
    assert!(tool().arg("credentials").arg(folder.path()).output().unwrap().status.success());
    folder
}

pub struct Server {
    pub process: Child,
    pub selector: String,
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        let (mut process, mut line) =
            (command.stdout(Stdio::piped()).spawn().unwrap(), String::new());
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self { process, selector: line.trim().strip_prefix("Serving at ").unwrap().into() }
    }

    pub fn on_socket(folder: &TempDir, options: &[&str]) -> Self {
        Self::start(
            tool().args(["serve", "--socket"]).arg(folder.path().join("a socket")).args(options),
        )
    }

    pub fn on_tcp(credentials: &Path) -> Self {
        Self::start(
            tool()
                .args(["serve", "--listen", "127.0.0.1:0", "--grace", "5", "--credentials"])
                .arg(credentials),
        )
    }

    pub fn open(&self) -> Result<()> {
        gpuproxy::open(Some(&self.selector)).map(drop)
    }

    pub fn workers(&self) -> Vec<PathBuf> {
        let parent = format!("\nPPid:\t{}\n", self.process.id());
        let is_worker = |path: &PathBuf| {
            fs::read_to_string(path.join("status")).is_ok_and(|it| it.contains(&parent))
        };
        fs::read_dir("/proc").unwrap().flatten().map(|it| it.path()).filter(is_worker).collect()
    }

    pub fn await_workers(&self, count: usize) -> Vec<PathBuf> {
        eventually(|| self.workers().len() == count);
        self.workers()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

pub fn assert_works(rig: &Rig) {
    let data = rig.buffer(&[1_u32, 2, 3, 4]);
    rig.run(&rig.kernel("double"), 1, &[&data]);
    assert_eq!(rig.read::<u32>(&data), [2, 4, 6, 8]);
}
