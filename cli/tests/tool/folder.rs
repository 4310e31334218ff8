//! A folder of files to run the command on.

use crate::tool;
use serde_json::Value;
use std::fs;
use std::process::Command;
use tempfile::TempDir;

pub struct Folder(TempDir);

impl Folder {
    /// With these of the suite's kernels.
    pub fn with(kernels: &[&str]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for name in kernels {
            folder.write(name, gpuproxy_tests::code(name.trim_end_matches(".spv")));
        }
        folder
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = tool();
        command.args(line.split(' ')).current_dir(&self.0).env_remove("GPUPROXY_BACKEND");
        command
    }

    /// What it prints on both streams, given its exit code.
    #[track_caller]
    pub fn ends_with(&self, code: i32, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{output:?}");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    #[track_caller]
    pub fn assert_says(&self, code: i32, line: &str, mentions: &[&str]) {
        let said = self.ends_with(code, line);
        mentions.iter().for_each(|part| assert!(said.contains(part), "{part:?} is not in: {said}"));
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        let output = self.command(line).arg("--json").output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    }
}
