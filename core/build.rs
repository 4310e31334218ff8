//! Compiles the blit kernels from WGSL to SPIR-V, one module for each entry point.

use gpuproxy_spirv::Source;
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

const BLITS: &str = "src/engine/blit.wgsl";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={BLITS}");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let source = Source::wgsl(&fs::read(BLITS)?)
        .map_err(|error| eprintln!("{error}"))
        .or(Err("see above"))?;
    for entry in source.entry_points() {
        let program = source.specialize(Some(entry), &[], None)?;
        let bytes: Vec<u8> = program.words().iter().flat_map(|word| word.to_le_bytes()).collect();
        fs::write(out.join(entry).with_extension("spv"), bytes)?;
    }
    Ok(())
}
