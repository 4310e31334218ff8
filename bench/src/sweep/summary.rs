//! Sums up the sweep.
