//! What only the model of AMD's driver can count or cause. Run it under `tests/hsa-model/run`.

mod code;
mod counts;
mod faults;
mod model;
