//! The translator, without a device.

#[path = "../fuzz/exercise.rs"]
mod exercise;

use gpuproxy_spirv::opencl::Target;
use gpuproxy_spirv::{Error, Program, Source};
use gpuproxy_tests::{KERNELS, code};
use std::io::Write;
use std::process::{Command, Stdio};

fn program(name: &str) -> Option<Program> {
    let source =
        if name.ends_with(".wgsl") { Source::wgsl } else { Source::spirv }(code(name)).ok()?;
    let program = source.specialize(Some(&source.entry_points()[0]), &[], None).ok()?;
    Some(exercise::softened(&program.with_binding_counts(&[]).unwrap()).unwrap())
}

/// This shows that clang takes it with no header, and no more: nothing here runs it.
#[test]
fn every_kernel_compiles_for_amd() {
    let mut compiled = 0;
    for (name, program) in KERNELS.iter().filter_map(|&(name, _)| Some((name, program(name)?))) {
        let translation = match program.to_opencl(Target::Amd { wave_size: 32 }, true) {
            Err(Error::Unsupported(_)) if ["addresses", "cooperative.wgsl"].contains(&name) => {
                continue;
            }
            translation => translation.unwrap(),
        };
        let flags = "-x cl -cl-std=CL1.2 -cl-no-stdinc -target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -O2 -w -S -o /dev/null -";
        let mut clang =
            Command::new("clang").args(flags.split(' ')).stdin(Stdio::piped()).spawn().unwrap();
        clang.stdin.take().unwrap().write_all(translation.source.as_bytes()).unwrap();
        assert!(clang.wait().unwrap().success(), "{name}");
        compiled += 1;
    }
    assert!(compiled > 30);
}

#[test]
fn what_cannot_be_translated_is_refused_by_name() {
    for (name, capability) in [
        ("addresses", "PhysicalStorageBufferAddresses"),
        ("cooperative.wgsl", "CooperativeMatrixKHR"),
    ] {
        let refusal = program(name).unwrap().to_opencl(Target::Portable, true).err().unwrap();
        assert!(
            matches!(&refusal, Error::Unsupported(message) if message.contains(capability)),
            "{refusal}"
        );
    }
}

#[test]
fn names_stay_names() {
    let source = program("oddities").unwrap().to_opencl(Target::Portable, true).unwrap().source;
    assert!(source.contains("_x = ") && !source.contains("#error"));
}

/// A quick, seeded stand-in for `make fuzz`.
#[test]
fn mutated_modules_give_errors_and_no_panic() {
    let (mut random, mut translated, mut refused) = (fastrand::Rng::with_seed(10), 0, 0);
    for (_, whole) in KERNELS.iter().filter(|(_, bytes)| Source::spirv(bytes).is_ok()) {
        for _ in 0..150 {
            let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(whole);
            let (at, other) = (random.usize(5..words.len()), random.usize(5..words.len()));
            let choices = [
                words[other],
                words[at].wrapping_add(1),
                words[at].wrapping_sub(1),
                random.u32(..40),
                u32::MAX,
            ];
            words[at] = random.choice(choices).unwrap();
            *if exercise::exercise(bytemuck::cast_slice(&words)).is_ok() {
                &mut translated
            } else {
                &mut refused
            } += 1;
        }
    }
    assert!(translated > 500 && refused > 500, "{translated} and {refused}");
}

#[test]
fn variables_that_would_overflow_a_stack_are_refused() {
    let text = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(1) fn main() { var huge: array<vec3u, 300000>; huge[data[0]].x = 1; data[0] = huge[data[1]].x; }";
    let program = Source::wgsl(text.as_bytes()).unwrap().specialize(None, &[], None).unwrap();
    assert!(
        matches!(program.to_opencl(Target::Cpu, true), Err(Error::TooLarge(message)) if message.contains("4194304"))
    );
}
