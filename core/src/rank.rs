//! Gives each process of a parallel job a device of its own.

use crate::select::Adapter;
use crate::settings::variable;
use crate::{Result, error};

/// Open MPI's, MPICH's and Slurm's. Slurm's is last, since `mpirun` inside a Slurm job passes on its own.
const VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"];

/// This process's number among its job's on this machine. Without a launcher it is the only one.
pub(crate) fn local_rank() -> Result<usize> {
    let mut settings = VARIABLES.iter().map(|name| (name, variable(name)));
    settings.find(|(_, text)| !text.is_empty()).map_or(Ok(0), |(name, text)| {
        text.parse().map_err(|_| error!(InvalidValue, "{name} is {text:?}, which is not a rank"))
    })
}

/// Ranks take turns over the devices that are as good as `best`.
pub(crate) fn device_for<'a>(rank: usize, adapters: &'a [Adapter], best: &Adapter) -> &'a Adapter {
    // Another backend, or another driver for one vendor, lists the same GPUs again.
    let is_peer = |it: &&Adapter| {
        (it.backend(), it.info.kind) == (best.backend(), best.info.kind)
            && (it.info.vendor_id != best.info.vendor_id || it.info.driver == best.info.driver)
    };
    let peers: Vec<_> = adapters.iter().filter(is_peer).collect();
    peers[rank % peers.len()]
}
