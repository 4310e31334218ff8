//! Builds the C scenarios and their kernels, and runs one in a child process under the model.

use std::ffi::OsStr;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

pub const RUN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/run");
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rocr/scenarios");

static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("hsa-model");
    std::fs::create_dir_all(&directory).unwrap();
    let files = std::fs::read_dir(SOURCES).unwrap().map(|entry| entry.unwrap().path());
    succeed(
        Command::new("cc")
            .args("-O1 -g -Wall -Wextra -Werror -D_GNU_SOURCE -rdynamic -o scenarios".split(' '))
            .args(files.filter(|path| path.extension() == Some(OsStr::new("c"))))
            .args(["-lhsa-runtime64", "-ldl"])
            .current_dir(&directory),
    );
    succeed(
        Command::new("clang-15")
            .args(
                "-O2 -target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -o kernels.hsaco".split(' '),
            )
            .arg(Path::new(SOURCES).join("kernels.cl"))
            .current_dir(&directory),
    );
    directory
});

/// The environment that `run` makes, asked for once because each `run` starts Cargo.
static ENVIRONMENT: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let listing = succeed(Command::new(RUN).args(["env", "-0"]));
    let variables = listing.split('\0').filter_map(|entry| entry.split_once('='));
    variables.map(|(name, value)| (name.into(), value.into())).collect()
});

fn output(command: &mut Command) -> Output {
    command.output().unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()))
}

fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = output(command);
    let (program, stderr) = (command.get_program(), String::from_utf8_lossy(&stderr));
    assert!(status.success(), "{program:?} {:?}: {status}\n{stderr}", command.get_args());
    String::from_utf8_lossy(&stdout).into()
}

pub struct Scenario(Command);

pub fn scenario(name: &str) -> Scenario {
    let mut command = Command::new(BUILT.join("scenarios"));
    command.arg(name).current_dir(&*BUILT).envs(ENVIRONMENT.iter().cloned());
    Scenario(command)
}

impl Scenario {
    pub fn with(mut self, setting: &str, value: &str) -> Self {
        self.0.env(format!("HSA_MODEL_{setting}"), value);
        self
    }

    pub fn planting(mut self, bug: &str) -> Self {
        self.0.arg(bug);
        self
    }

    /// Returns what it printed.
    pub fn passes(mut self) -> String {
        succeed(&mut self.0)
    }

    pub fn fails_saying(mut self, messages: &[&str]) {
        let Output { status, stderr, .. } = output(&mut self.0);
        let stderr = String::from_utf8_lossy(&stderr);
        let is_expected = messages.iter().all(|message| stderr.contains(message));
        let has_crashed_or_hung = status.signal().is_some_and(|signal| signal != libc::SIGABRT);
        assert!(
            !status.success() && !has_crashed_or_hung && is_expected,
            "{:?} should fail with {messages:?}: {status}\n{stderr}",
            self.0.get_args()
        );
    }

    /// The model gives the cause, and ROCr's own handler then ends the process.
    pub fn faults(self, cause: &str) {
        self.fails_saying(&[cause, "Memory access fault by GPU node-1"]);
    }

    pub fn segfaults(mut self) {
        assert_eq!(output(&mut self.0).status.signal(), Some(libc::SIGSEGV));
    }
}
