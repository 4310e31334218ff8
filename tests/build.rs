//! Compiles the suite's kernels and embeds them, so that the test binary runs anywhere; and lists the C functions.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// A source's first line may be `// build: FLAGS | NAME: FLAGS`, for other flags and for further builds.
fn builds(source: &Path) -> Vec<(String, String)> {
    let (text, stem) =
        (fs::read_to_string(source).unwrap(), source.file_stem().unwrap().to_str().unwrap());
    let line =
        text.lines().next().and_then(|line| line.split_once("build:")).map_or("", |(_, line)| line);
    let build = |build: &str| match build.split_once(':') {
        Some((name, flags)) => (format!("{stem}.{}", name.trim()), flags.into()),
        None => (stem.into(), build.into()),
    };
    line.split('|').map(build).collect()
}

/// Each function of the header that returns a status, with its parameters and a way to call it with integers.
fn c_functions(header: &str) -> String {
    let entry = |(name, parameters): (&str, &str)| {
        let parameters = Vec::from_iter(parameters.trim_end_matches(");").split(", "));
        let arguments =
            Vec::from_iter((0..parameters.len()).map(|at| format!("from_bits(given[{at}])")));
        format!(
            "Function {{ name: {name:?}, parameters: &{parameters:?}, call: |given| unsafe {{ {name}({}) }} }},\n",
            arguments.join(", ")
        )
    };
    let declarations =
        header.lines().filter_map(|line| line.strip_prefix("gp_status ")?.split_once('('));
    format!("&[{}]", String::from_iter(declarations.map(entry)))
}

fn main() {
    println!("cargo::rerun-if-changed=kernels\ncargo::rerun-if-changed=../include/gpuproxy.h");
    let out = PathBuf::from(env::var("OUT_DIR").unwrap());
    let header = fs::read_to_string("../include/gpuproxy.h").unwrap();
    fs::write(out.join("c_functions.rs"), c_functions(&header)).unwrap();
    let mut table = String::new();
    for source in
        fs::read_dir("kernels").unwrap().map(|entry| entry.unwrap().path().canonicalize().unwrap())
    {
        let compiler: &[&str] = match source.extension().unwrap().to_str().unwrap() {
            "comp" | "vert" => &["glslc", "--target-env=vulkan1.1"],
            "hlsl" => &["glslc", "--target-env=vulkan1.1", "-fshader-stage=compute"],
            "spvasm" => &["spirv-as", "--target-env", "vulkan1.1"],
            _ => {
                writeln!(table, "({:?}, include_bytes!({source:?})),", source.file_name().unwrap())
                    .unwrap();
                continue;
            }
        };
        for (name, flags) in builds(&source) {
            let binary = out.join(format!("{name}.spv"));
            // Only glslang itself writes the debug information that is instructions.
            let compiler = if flags.contains("-gV") {
                &["glslangValidator", "-V", "--quiet"]
            } else {
                compiler
            };
            let mut command = Command::new(compiler[0]);
            command
                .args(&compiler[1..])
                .args(flags.split_whitespace())
                .arg(&source)
                .arg("-o")
                .arg(&binary);
            let status = command.status().unwrap_or_else(|error| {
                panic!("{}: {error}; `make test` installs it", compiler[0])
            });
            assert!(status.success(), "{} does not compile", source.display());
            writeln!(table, "({name:?}, include_bytes!({binary:?})),").unwrap();
        }
    }
    fs::write(out.join("kernels.rs"), format!("&[{table}]")).unwrap();
}
