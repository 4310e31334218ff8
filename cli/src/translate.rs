//! `gpuproxy translate`.

use crate::choice::KernelChoice;
use anyhow::Result;
use clap::{Args, ValueEnum};
use gpuproxy::opencl::Target;

#[derive(Clone, Copy, ValueEnum)]
enum Compiler {
    /// Any OpenCL 1.2 driver
    Portable,
    /// A CPU's driver, such as PoCL
    Cpu,
    Nvidia,
    /// The HSA backend, in waves of 32
    Amd,
    /// The same, in waves of 64
    Amd64,
}

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    kernel: KernelChoice,
    /// Whose compiler it is for
    #[arg(short, long, default_value = "portable", ignore_case = true)]
    target: Compiler,
    /// Leave out the bounds checks
    #[arg(long)]
    unchecked: bool,
}

pub fn translate(options: &Options) -> Result<()> {
    let target = match options.target {
        Compiler::Portable => Target::Portable,
        Compiler::Cpu => Target::Cpu,
        Compiler::Nvidia => Target::Nvidia,
        Compiler::Amd => Target::Amd { wave_size: 32 },
        Compiler::Amd64 => Target::Amd { wave_size: 64 },
    };
    let program = options.kernel.program()?;
    let counts: Vec<_> =
        program.interface().bindings.iter().map(|it| it.count.unwrap_or(1)).collect();
    print!(
        "{}",
        program.with_binding_counts(&counts)?.to_opencl(target, !options.unchecked)?.source
    );
    Ok(())
}
