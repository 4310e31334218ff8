//! Who has a column, and how each is opened: in this process, or in one of its own.

use crate::peer::Peer;
use crate::peers;
use anyhow::{Result, ensure};
use std::path::Path;
use std::process::Command;

/// What the names of gpuproxy's columns start with.
pub const OURS: &str = "gpuproxy ";
const CPP: &str = "C++";
const RUST: &str = "Rust";

pub struct Contestant {
    pub name: String,
    /// Of gpuproxy's device, and empty for a peer.
    pub selector: String,
}

impl Contestant {
    pub fn ours(label: &str, selector: &str) -> Self {
        Self { name: format!("{OURS}{label}"), selector: selector.into() }
    }

    pub fn other_languages(selector: &str) -> [Self; 2] {
        [CPP, RUST].map(|language| Self::ours(language, selector))
    }

    pub fn peers() -> [Self; 3] {
        [peers::CUDA, peers::OPENCL, peers::WGPU]
            .map(|name| Self { name: name.into(), selector: String::new() })
    }

    pub fn is_ours(&self) -> bool {
        self.name.starts_with(OURS)
    }

    /// `wgpu` is wgpu-native's library.
    pub fn open(&self, wgpu: &Path) -> Result<Box<dyn Peer>> {
        match self.name.trim_start_matches(OURS) {
            peers::CUDA if !self.is_ours() => peers::Cuda::open(),
            peers::OPENCL if !self.is_ours() => peers::OpenCl::open(),
            peers::WGPU => peers::Wgpu::open(wgpu),
            CPP => peers::Cpp::open(&self.selector),
            RUST => peers::Rust::open(&self.selector),
            _ => Ok(Box::new(peers::Gpuproxy::open(&self.selector)?)),
        }
    }

    /// Runs this program again as this contestant, and returns the numbers that it prints.
    pub fn run_apart(&self, arguments: &[&Path]) -> Result<Vec<u64>> {
        let mut again = Command::new(std::env::current_exe()?);
        again.args(std::env::args_os().skip(1)).args(["--as", &self.name, &self.selector]);
        let output = again.args(arguments).output()?;
        ensure!(
            output.status.success(),
            "{}: {}",
            self.name,
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(str::from_utf8(&output.stdout)?.lines().map(str::parse).collect::<Result<_, _>>()?)
    }
}
