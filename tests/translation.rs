//! The translator, without a device.

#[path = "../fuzz/exercise.rs"]
mod exercise;

use gpuproxy_spirv::opencl::Target;
use gpuproxy_spirv::{Error, Program, Source};
use gpuproxy_tests::{KERNELS, clang_for_amd, code};

fn program(name: &str) -> Option<Program> {
    let source =
        if name.ends_with(".wgsl") { Source::wgsl } else { Source::spirv }(code(name)).ok()?;
    let program = source.specialize(Some(&source.entry_points()[0]), &[], None).ok()?;
    Some(exercise::softened(&program.with_binding_counts(&[]).unwrap()).unwrap())
}

/// With clang, since Debian's comgr is older than two of these. Nothing runs the code.
#[test]
fn every_kernel_compiles_for_other_amd_gpus() {
    let mut compiled = 0;
    for (name, program) in KERNELS.iter().filter_map(|&(name, _)| Some((name, program(name)?))) {
        for (gpu, wave_size) in [("gfx90a", 64), ("gfx942", 64), ("gfx1100", 32)] {
            let translation = match program.to_opencl(Target::Amd { wave_size }, true) {
                Err(Error::Unsupported(_)) if ["addresses", "cooperative.wgsl"].contains(&name) => {
                    continue;
                }
                translation => translation.unwrap(),
            };
            println!("{name} for {gpu}");
            let object = clang_for_amd(
                translation.source.as_bytes(),
                &format!("-mcpu={gpu} -cl-no-stdinc -c"),
            );
            assert!(object.starts_with(b"\x7fELF"));
            compiled += 1;
        }
    }
    assert!(compiled > 90);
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

#[test]
fn kernels_whose_groups_could_wait_for_one_another_are_told_apart() {
    let may_wait = |name| program(name).unwrap().groups_may_wait().unwrap();
    assert_eq!(
        ["tally.chained", "tally", "slow", "mix", "normalize_rows"].map(may_wait),
        [true, false, false, false, false]
    );
    for (body, expected) in [
        ("while atomicLoad(&flag) == 0 {}", true),
        ("while !atomicCompareExchangeWeak(&flag, 0, 1).exchanged {}", true),
        ("while atomicAdd(&own, 1) < 9 { atomicAdd(&flag, 1); workgroupBarrier(); }", false),
        ("atomicStore(&flag, atomicLoad(&flag) + 1);", false),
    ] {
        let text = format!(
            "@group(0) @binding(0) var<storage, read_write> flag: atomic<u32>; var<workgroup> own: atomic<u32>;
            @compute @workgroup_size(1) fn main() {{ {body} }}"
        );
        let program = Source::wgsl(text.as_bytes()).unwrap().specialize(None, &[], None).unwrap();
        assert_eq!(program.groups_may_wait().unwrap(), expected, "{body}");
    }
}
