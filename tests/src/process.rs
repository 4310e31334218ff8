//! For tests that measure the whole process or change its environment, or run a compiler.

use std::process::{Child, Command, Output, Stdio};
use std::{env, fs, thread};

const MARKER: &str = "GPUPROXY_TEST_CHILD";

pub fn is_own_process() -> bool {
    env::var_os(MARKER).is_some()
}

fn this_test_again(wrapper: &[&str], variables: &[(&str, &str)]) -> Command {
    let test = thread::current().name().expect("the harness names a test's thread").to_owned();
    let mut command = Command::new("env");
    command
        .args(wrapper)
        .arg(env::current_exe().unwrap())
        .args([&test, "--exact", "--nocapture"])
        .env(MARKER, "1")
        .envs(variables.iter().copied());
    command
}

/// Starts the calling test again in a new process, whose output is piped.
pub fn start_again(variables: &[(&str, &str)]) -> Child {
    this_test_again(&[], variables).stdout(Stdio::piped()).spawn().unwrap()
}

/// Runs the calling test again, alone in a new process, and checks that it passes.
pub fn rerun(variables: &[(&str, &str)]) -> Output {
    rerun_under(&[], variables)
}

/// As [`rerun`], as the last argument of a command.
pub fn rerun_under(wrapper: &[&str], variables: &[(&str, &str)]) -> Output {
    let output = this_test_again(wrapper, variables).output().unwrap();
    let [out, errors] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(
        output.status.success() && out.contains("1 passed"),
        "with {variables:?}, {}:\n{out}\n{errors}",
        output.status
    );
    output
}

/// Runs `test` in a process of its own, without the validation layer, whose memory and threads are not ours.
pub fn in_own_process(test: impl FnOnce()) {
    if is_own_process() { test() } else { drop(rerun(&[("VK_INSTANCE_LAYERS", "")])) }
}

pub fn resident_bytes() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim().trim_end_matches(" kB").parse::<u64>().unwrap() << 10
}

/// What clang makes of OpenCL C, with no device library.
pub fn clang_for_amd(source: &[u8], flags: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("k.cl"), source).unwrap();
    let flags = format!("-target amdgcn-amd-amdhsa -nogpulib -O2 -w k.cl -o k {flags}");
    let mut clang = Command::new("clang-19");
    // Another ROCm's folder has another libLLVM.
    clang.args(flags.split(' ')).current_dir(&folder).env_remove("LD_LIBRARY_PATH");
    assert!(clang.status().unwrap().success(), "{flags}");
    fs::read(folder.path().join("k")).unwrap()
}
