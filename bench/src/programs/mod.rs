//! Whole programs, each from ordinary memory and through pinned memory.

mod frames;
mod solver;
mod weights;

use crate::row::{Row, Scale};

pub fn rows(scale: Scale) -> Vec<Row> {
    [frames::rows(scale), solver::rows(scale), weights::rows(scale)].into_iter().flatten().collect()
}
