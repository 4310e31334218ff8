//! What the command shares with the benchmark.

pub mod chart;
pub mod figures;
