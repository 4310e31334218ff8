//! What one invocation computes: every kind of instruction, and each known trap in translating them.

use gpuproxy::{Arg, Constant, ConstantKey, ConstantValue, KernelDesc};
use gpuproxy_tests::Rig;
use half::f16;

#[test]
fn integers_of_every_width_wrap_and_keep_their_signs() {
    ["integers", "integers.optimized"]
        .into_iter()
        .for_each(|name| assert_eq!(Rig::open().run_checks(name, 1), 44));
}

#[test]
fn floats_matrices_and_the_standard_functions_are_right() {
    ["floats", "floats.optimized"]
        .into_iter()
        .for_each(|name| assert_eq!(Rig::open().run_checks(name, 1), 105));
}

#[test]
fn control_flow_survives_every_version_and_kind_of_build() {
    for build in ["", ".optimized", ".lines", ".v10", ".v16"] {
        assert_eq!(Rig::open().run_checks(&format!("control{build}"), 1), 12);
    }
}

fn operations(a: u32, b: u32) -> [u32; 16] {
    let (signed, divisor) = (a as i32, b >> (a & 31) | 2);
    let signed_divisor = (b as i32) >> (a & 31) << 1 | if b == 0 { 2 } else { 0 } | 4;
    let (offset, count) = (b & 15, b >> 4 & 15);
    [
        a / divisor,
        a % divisor,
        signed.wrapping_div(signed_divisor) as u32,
        (signed >> (b & 31)) as u32,
        a.reverse_bits(),
        a.count_ones(),
        if a == 0 { u32::MAX } else { a.trailing_zeros() },
        (signed ^ signed >> 31).checked_ilog2().unwrap_or(u32::MAX),
        if count == 0 { 0 } else { (signed << (32 - offset - count) >> (32 - count)) as u32 },
        (a as i8).wrapping_mul(b as i8) as u32,
        (a as u16).wrapping_sub(b as u16).into(),
        (a as i16).min(b as i16) as u32,
        ((i64::from(signed) * i64::from(b)) >> 32) as u32,
        ((signed >> 8) as f32).to_bits(),
        ((signed >> 8) as f32 * 0.25) as i32 as u32,
        f16::from_f32(((signed & 63) - 32) as f32 * ((b & 31) + 1) as f32).to_bits().into(),
    ]
}

#[test]
fn operations_on_random_operands_match_the_host() {
    let (rig, mut random) = (Rig::open(), fastrand::Rng::with_seed(8));
    let mut operand = || {
        if random.u8(..4) == 0 {
            random.choice([0, 1, u32::MAX, 1 << 31, u32::MAX >> 1]).unwrap()
        } else {
            random.u32(..)
        }
    };
    let inputs: Vec<_> = (0..4096).map(|_| [operand(), operand()]).collect();
    let results = rig.zeros(4096 * 64);
    rig.run(&rig.kernel("operations"), 64, &[&rig.buffer(&inputs), &results]);
    for ([a, b], found) in inputs.into_iter().zip(rig.read::<[u32; 16]>(&results)) {
        assert_eq!(found, operations(a, b), "of {a:#x} and {b:#x}");
    }
}

#[test]
fn buffers_are_addressed_by_their_layout() {
    let rig = Rig::open();
    let input = rig.buffer(&(0..40).map(|word| word as f32).collect::<Vec<_>>());
    for name in ["layouts", "layouts.optimized"] {
        let (results, picks) = (rig.buffer(&[-1_f32; 22]), [0_u32, 0, 2, 9, 1]);
        let args = [
            Arg::buffer(0, &input),
            Arg::buffer(1, &input),
            Arg::buffer(2, &results),
            Arg::push(&picks),
        ];
        rig.queue.launch(&rig.kernel(name), [1; 3], &args).unwrap();
        let found = rig.read::<f32>(&results);
        assert_eq!(found[..4], [10., 11., 12., -1.], "a vector of three is 12 bytes");
        assert_eq!(found[4..9], [8., 9., 10., 12., 16.], "a struct changes layout");
        assert_eq!(found[12..16], [32., 36., 33., 37.], "a matrix changes order");
        assert_eq!(found[16..], [4., 29., 2825., 4321., 7., 3.]);
    }
}

#[test]
fn what_only_an_assembler_writes_works() {
    let rig = Rig::open();
    let module = rig.module("oddities").unwrap();
    for (constants, product) in
        [(&[][..], 30), (&[Constant { key: ConstantKey::Id(1), value: ConstantValue::Int(4) }], 16)]
    {
        let data = rig.buffer(&[-7, 3, 0, 0, 0, 0, 0, 0]);
        rig.run(
            &module.create_kernel(None, &KernelDesc { constants, workgroup_size: None }).unwrap(),
            1,
            &[&data],
        );
        let mut found = rig.read::<i32>(&data);
        // Vulkan leaves the remainders of negative numbers undefined.
        if rig.device.adapter().backend() == "vulkan" {
            found[2..4].copy_from_slice(&[-1, 2]);
        }
        assert_eq!(found, [-7, 3, -1, 2, 3 * product, 0, 3, 3]);
    }
    let sum = rig.buffer(&[0.5_f32]);
    rig.run(&rig.kernel("mixed_dot"), 1, &[&sum]);
    assert_eq!(rig.read::<f32>(&sum), [1_048_585.5]);
}

#[test]
fn a_wild_index_into_a_variable_or_an_array_of_bindings_reaches_nothing_else() {
    let rig = Rig::open();
    let (values, terms) = (rig.buffer(&[200_000_001, 1_u32, 2, 3]), [rig.zeros(4), rig.zeros(4)]);
    let args = [Arg::buffer(0, &values), Arg::buffer(1, &terms[0]), Arg::buffer(1, &terms[1])];
    rig.queue.launch(&rig.kernel("wild_index"), [1; 3], &args).unwrap();
    assert_eq!(rig.read::<u32>(&values)[1..], [14, 2, 3]);
    assert_eq!(terms.map(|term| rig.read::<u32>(&term)[0]), [0, 9]);
}
