use crate::{KIB, assert_fails};
use gpuproxy::{
    Arg, Constant, ConstantKey, ConstantValue, ErrorKind, Features, Kernel, KernelDesc, Slot,
};
use gpuproxy_tests::{Disguise, Rig, each_rig};
use half::f16;

#[test]
fn arguments_reach_several_sets_arrays_uniforms_and_push_constants() {
    each_rig(|rig| {
        let kernel = rig.kernel("sets");
        let (first, sums) = (rig.buffer(&[1_u32, 2, 3, 4]), rig.zeros(16));
        let both = rig.buffer(&[[5_u32; 64], [7; 64]]);
        let scale = [2_u32, 0, 0, 0, 10_000, 20_000, 30_000, 40_000];
        // A uniform block may start a buffer larger than any uniform binding.
        let large = rig.zeros(200 * KIB);
        rig.queue.write(&large, 256, bytemuck::bytes_of(&scale)).unwrap();
        let uniforms = [
            Arg::bytes(Slot::new(1, 0), bytemuck::bytes_of(&scale)),
            Arg::range(Slot::new(1, 0), &large, 256, 100_000),
        ];
        for (uniform, last) in uniforms.into_iter().zip([0_u32, 500_000]) {
            let (terms, push) = (Slot::new(11, 2), [100_000, 200_000, last]);
            let args = [
                Arg::buffer(terms, &first),
                Arg::push(&push),
                Arg::range(terms, &both, 0, 16),
                uniform,
                Arg::bytes(99, b"ignored"),
                Arg::range(terms, &both, 256, 16),
                Arg::buffer(7, &sums),
            ];
            rig.queue.launch(&kernel, [1; 3], &args).unwrap();
            assert_eq!(
                rig.read::<u32>(&sums),
                [1, 2, 3, 4].map(|i| (i + 750) * 2 + i * 10_000 + 300_000 + last)
            );
        }
    });
}

#[test]
fn the_launch_decides_the_length_of_an_open_array_of_bindings() {
    each_rig(|rig| {
        let kernel = rig.kernel("open_array");
        let buffers = [1_u32, 2, 3].map(|value| rig.buffer(&[value]));
        for count in [3_u32, 1, 3] {
            let terms = buffers[..count as usize].iter().map(|buffer| Arg::buffer(0, buffer));
            rig.queue
                .launch(&kernel, [1; 3], &terms.chain([Arg::push(&count)]).collect::<Vec<_>>())
                .unwrap();
        }
        assert_eq!(buffers.map(|buffer| rig.read::<u32>(&buffer)[0]), [101, 2, 603]);
    });
}

#[test]
fn what_a_driver_would_crash_on_or_round_to_infinity_is_refused() {
    let rig = Rig::open();
    let (module, zeros) = (rig.module("aliased_array").unwrap(), rig.zeros(4));
    let with = |id, value| {
        let constants = &[Constant { key: ConstantKey::Id(id), value }];
        module.create_kernel(None, &KernelDesc { constants, workgroup_size: None })
    };
    // They would fit, but for their padding.
    let vectors = rig.device.info().limits.max_shared_memory / 14;
    assert_fails(with(0, ConstantValue::Int(vectors.into())), ErrorKind::Limit, &["shared memory"]);
    assert_fails(with(1, ConstantValue::Float(1e300)), ErrorKind::InvalidValue, &["GAIN", "f32"]);
    let (kernel, arg) = (with(1, ConstantValue::Float(3.0)).unwrap(), Arg::buffer(0, &zeros));
    let launch =
        |args: &[Arg]| rig.queue.launch(&kernel, [1; 3], args).and_then(|()| rig.queue.finish());
    assert_fails(launch(&[arg]), ErrorKind::InvalidValue, &["at least 2"]);
    let value = rig.zeros(4);
    launch(&[arg, Arg::buffer(0, &value)]).unwrap();
    assert_eq!(rig.read::<f32>(&value), [3.0]);
}

#[test]
fn a_kernel_sees_the_length_of_its_range() {
    each_rig(|rig| {
        let (kernel, items, count) = (rig.kernel("length"), rig.zeros(4 * KIB), rig.zeros(4));
        let empty = rig.zeros(0);
        let cases = [
            (Arg::buffer(0, &items), 1024),
            (Arg::range(0, &items, 512, 40), 10),
            (Arg::buffer(0, &empty), 0),
            (Arg::bytes(0, &[0; 12]), 3),
        ];
        for (items, length) in cases {
            rig.queue.launch(&kernel, [1; 3], &[items, Arg::buffer(1, &count)]).unwrap();
            assert_eq!(rig.read::<u32>(&count), [length]);
        }
        rig.run(&rig.kernel("length.bytes"), 1, &[&empty, &count]);
        assert_eq!(rig.read::<u32>(&count), [0]);
    });
}

#[test]
fn an_empty_grid_does_nothing() {
    let rig = Rig::open();
    let (kernel, data) = (rig.kernel("double"), rig.buffer(&[1_u32, 2, 3, 4]));
    for groups in [[0, 1, 1], [1, 0, 1], [u32::MAX, u32::MAX, 0]] {
        rig.queue.launch(&kernel, groups, &[Arg::buffer(0, &data)]).unwrap();
    }
    assert_eq!(rig.read::<u32>(&data), [1, 2, 3, 4]);
}

fn check_grid(rig: &Rig, kernel: &Kernel, groups @ [width, height, depth]: [u32; 3]) {
    let total = width * height * depth;
    let places = rig.zeros(total as usize * 32);
    rig.queue.launch(kernel, groups, &[Arg::buffer(0, &places)]).unwrap();
    for (index, place) in (0..).zip(rig.read::<[u32; 4]>(&places)) {
        assert_eq!(
            place,
            [index % (2 * width), index / 2 / width % height, index / 2 / width / height, total],
            "in {groups:?}"
        );
    }
}

#[test]
fn a_grid_past_the_limit_is_split_with_the_right_ids_and_counts() {
    let (rig, cramped) = (Rig::undisguised(), Rig::disguised(Disguise::Cramped));
    for name in ["grid", "grid.v15", "grid.debug"] {
        let kernel = rig.kernel(name);
        for groups in [[100_000, 1, 1], [1, 100_000, 2], [3, 1, 100_000], [5, 4, 3]] {
            check_grid(&rig, &kernel, groups);
        }
        check_grid(&cramped, &cramped.kernel(name), [5, 10, 7]);
    }
    // This one never asks where it is.
    let total = cramped.zeros(4);
    cramped
        .queue
        .launch(&cramped.kernel("memory_model"), [2, 10, 3], &[Arg::buffer(0, &total)])
        .unwrap();
    assert_eq!(cramped.read::<u32>(&total), [60 * 64]);
}

#[test]
fn a_kernel_cannot_reach_outside_its_buffers() {
    each_rig(|rig| {
        const SECRET: u32 = 0x5ec2e7;
        let (before, small, after) =
            (rig.buffer(&[SECRET; 1024]), rig.buffer(&[1_u32; 64]), rig.buffer(&[SECRET; 1024]));
        let (kernel, seen) = (rig.kernel("stray"), rig.zeros(16 * KIB));
        for first in [0, 1 << 28, u32::MAX - 2000] {
            let args = [Arg::buffer(0, &small), Arg::buffer(1, &seen), Arg::push(&first)];
            rig.queue.launch(&kernel, [64, 1, 1], &args).unwrap();
            assert!(rig.read::<u32>(&seen).iter().all(|value| [0, 1, 7].contains(value)));
        }
        assert_eq!(rig.read::<u32>(&small), [7; 64]);
        [before, after]
            .iter()
            .for_each(|neighbour| assert_eq!(rig.read::<u32>(neighbour), [SECRET; 1024]));
    });
}

/// The kernel if the device lists `needs`; otherwise it must be refused by the capability's name.
fn kernel_needing(rig: &Rig, name: &str, needs: Features, capability: &str) -> Option<Kernel> {
    if rig.device.info().features().contains(needs) {
        return Some(rig.kernel(name));
    }
    assert_fails(
        rig.try_kernel(name),
        ErrorKind::Unsupported,
        &[capability, &rig.device.info().name],
    );
    None
}

#[test]
fn every_width_of_number_works() {
    let rig = Rig::open();
    let needs =
        Features::INT8 | Features::INT16 | Features::INT64 | Features::FLOAT16 | Features::FLOAT64;
    let Some(kernel) =
        kernel_needing(&rig, "widths", needs | Features::STORAGE8 | Features::STORAGE16, "")
    else {
        return;
    };
    let block = |wide: u64, precise: f64, half: f32, short: i16, bytes: [i8; 4]| {
        let narrow = [f16::from_f32(half).to_ne_bytes(), short.to_ne_bytes()];
        [
            &wide.to_ne_bytes()[..],
            &precise.to_ne_bytes(),
            narrow.as_flattened(),
            &bytes.map(|byte| byte as u8),
        ]
        .concat()
    };
    let values = rig.buffer(&block(1 << 40, 1.0, 3.0, 200, [-8, 0, 3, 4]));
    rig.run(&kernel, 1, &[&values]);
    rig.assert_holds(
        &values,
        &block((3 << 40) + 1, 1.0 + 1e-12, 4.5, 60_000_u16 as i16, [-8, -4, 3, 4]),
    );
}

#[test]
fn subgroups_float_atomics_and_the_memory_model_work() {
    let rig = Rig::open();
    for (name, needs, capability, expected) in [
        ("subgroup_sum", Features::SUBGROUPS, "GroupNonUniformArithmetic", (0..1280).sum()),
        ("float_atomics", Features::FLOAT_ATOMICS, "AtomicFloat32AddEXT", 320_f32.to_bits()),
        ("memory_model", Features::MEMORY_MODEL, "VulkanMemoryModel", 640),
    ] {
        let Some(kernel) = kernel_needing(&rig, name, needs, capability) else { continue };
        let total = rig.zeros(4);
        rig.run(&kernel, 10, &[&total]);
        assert_eq!(rig.read::<u32>(&total), [expected], "{name}");
    }
}

#[test]
fn cooperative_matrices_multiply() {
    let rig = Rig::open();
    let Some(kernel) = kernel_needing(
        &rig,
        "cooperative.wgsl",
        Features::COOPERATIVE_MATRIX,
        "CooperativeMatrixKHR",
    ) else {
        return;
    };
    // Symmetric, so that the product is the same in either layout.
    let entry = |row: usize, column: usize| ((row + column) % 5) as f32;
    let factors: Vec<u16> =
        (0..256).map(|at| f16::from_f32(entry(at / 16, at % 16)).to_bits()).collect();
    let product = rig.buffer(&[1_f32; 256]);
    rig.run(&kernel, 1, &[&rig.buffer(&factors), &product]);
    let expected = (0..256).map(|at| {
        1.0 + (0..16).map(|step| entry(at / 16, step) * entry(step, at % 16)).sum::<f32>()
    });
    assert_eq!(rig.read::<f32>(&product), expected.collect::<Vec<_>>());
}
