//! The `gpuproxy` command.

mod bench;
mod check;
mod choice;
mod devices;
mod inspect;
mod output;
mod rig;
mod run;
mod serve;
mod translate;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};
use gpuproxy_remote::{credentials, server};
use std::path::PathBuf;
use std::process::ExitCode;

/// Runs one SPIR-V kernel on any GPU
#[derive(Parser)]
#[command(name = "gpuproxy", version, max_term_width = 120)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// List every device, and say what each backend without one needs
    Devices(devices::Options),
    /// Run a kernel on .npy, PNG or raw files
    Run(run::Options),
    /// Show a kernel's bindings and needs, and which devices can run it
    Inspect(inspect::Options),
    /// Print a kernel as the OpenCL C that the OpenCL and HSA backends build
    Translate(translate::Options),
    /// Test a device, and print a report for a bug tracker
    Check(check::Options),
    /// Time a device's transfers and launches
    Bench(bench::Options),
    /// Offer this machine's devices to other processes or machines
    Serve(serve::Options),
    /// Make server.pem and client.pem, with which a server and its clients know each other
    Credentials {
        /// Where to put them [default: ~/.config/gpuproxy]
        folder: Option<PathBuf>,
    },
    /// Print a shell's completions for this command
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Write this command's man pages to a folder
    Man { folder: PathBuf },
    /// Serves one client, for `serve`.
    #[command(hide = true)]
    Worker,
}

/// False for a finding, such as a difference or a failed check, which has been printed.
fn perform(task: Task) -> Result<bool> {
    let backends = gpuproxy::backends();
    if !matches!(task, Task::Serve(_) | Task::Worker) {
        // SAFETY: there is no other thread. Output that is piped to `head` then ends quietly.
        unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    }
    match task {
        Task::Run(options) => return run::run(&options),
        Task::Check(options) => return check::check(&options),
        Task::Devices(options) => devices::list(&options)?,
        Task::Inspect(options) => inspect::inspect(&options)?,
        Task::Translate(options) => translate::translate(&options)?,
        Task::Bench(options) => bench::bench(&options)?,
        Task::Serve(options) => serve::serve(options)?,
        Task::Credentials { folder } => {
            let [server, client] = credentials::create(folder)?;
            println!("The server needs {}, and each client {}.", server.display(), client.display())
        }
        Task::Completions { shell } => clap_complete::generate(
            shell,
            &mut Arguments::command(),
            "gpuproxy",
            &mut std::io::stdout(),
        ),
        Task::Man { folder } => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Arguments::command(), &folder))
            .with_context(|| format!("cannot write to {}", folder.display()))?,
        Task::Worker => server::work(backends)?,
    }
    Ok(true)
}

fn main() -> ExitCode {
    match perform(Arguments::parse().task) {
        Ok(is_good) => u8::from(!is_good).into(),
        Err(error) => {
            eprintln!("gpuproxy: {error:#}");
            2.into()
        }
    }
}
