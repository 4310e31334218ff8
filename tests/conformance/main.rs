//! The conformance suite. `GPUPROXY_BACKEND` picks the backend, and `tests/run` runs it on each.

mod bad_input;
mod c_api;
mod c_api_dependencies;
mod c_api_misuse;
mod cache;
mod devices;
mod engine;
mod events;
mod graphs;
mod image_kernels;
mod images;
mod instructions;
mod launches;
mod maps;
mod modules;
mod native;
mod pointers;
mod queues;
mod random;
mod random_dependencies;
mod rects;
mod resources;
mod scheduling;
mod selection;
mod sharing;
mod steps;
mod streaming;
mod texels;
mod trace;
mod transfers;
mod workgroups;

use gpuproxy_tests::assert_fails;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

fn random_bytes(random: &mut fastrand::Rng, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    random.fill(&mut bytes);
    bytes
}

/// What `slow.comp` makes of a value.
fn after_slow(value: u32, rounds: u32) -> u32 {
    (0..rounds).fold(value, |value, _| {
        (value ^ value >> 7).wrapping_mul(1_664_525).wrapping_add(1_013_904_223)
    })
}
