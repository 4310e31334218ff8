//! Compiles the GLSL kernels that are timed, and the C++ caller.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=src/peers/cpp.cpp");
    println!("cargo::rerun-if-changed=../include");
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .include("../include")
        .file("src/peers/cpp.cpp")
        .compile("cpp");
    println!("cargo::rerun-if-changed=kernels");
    let files = fs::read_dir("kernels").unwrap().map(|entry| entry.unwrap().path());
    for source in files.filter(|path| path.extension().is_some_and(|extension| extension == "comp"))
    {
        let binary = PathBuf::from(env::var("OUT_DIR").unwrap())
            .join(source.file_name().unwrap())
            .with_extension("spv");
        let status = Command::new("glslc")
            .args(["-O", "--target-env=vulkan1.1", "-o"])
            .args([&binary, &source])
            .status();
        assert!(status.expect("glslc, which `make bench` installs").success());
    }
}
