//! What invocations compute together: barriers, shared memory, atomics and subgroups.

use crate::assert_fails;
use gpuproxy::{Arg, Capability, ErrorKind};
use gpuproxy_tests::{Rig, each_rig};

#[test]
fn barriers_work_in_loops_functions_and_branches() {
    each_rig(|rig| {
        let mut random = fastrand::Rng::with_seed(9);
        for kernel in ["normalize_rows", "normalize_rows.optimized", "normalize_rows.debug"]
            .map(|name| rig.kernel(name))
        {
            for columns in [5, 100, 500] {
                let input: Vec<f32> = (0..7 * columns).map(|_| random.f32() * 8.0).collect();
                let (values, shape) = (rig.buffer(&input), [7, columns as u32]);
                rig.queue
                    .launch(&kernel, [9, 1, 1], &[Arg::buffer(0, &values), Arg::push(&shape)])
                    .unwrap();
                for (row, found) in
                    input.chunks(columns).zip(rig.read::<f32>(&values).chunks(columns))
                {
                    let sum: f32 = row.iter().map(|value| value.exp()).sum();
                    assert!(
                        row.iter()
                            .zip(found)
                            .all(|(value, found)| (found * sum / value.exp() - 1.0).abs() < 1e-4),
                        "{found:?}"
                    );
                }
            }
        }
    });
}

#[test]
fn an_invocation_may_return_before_a_barrier() {
    let rig = Rig::open();
    let values = rig.buffer(&(0..41).collect::<Vec<u32>>());
    rig.run(&rig.kernel("early_return"), 1, &[&values]);
    assert_eq!(rig.read::<u32>(&values), (0..41).rev().collect::<Vec<_>>());
}

#[test]
fn wgsl_workgroup_memory_starts_as_zeros() {
    let rig = Rig::open();
    let inputs: Vec<[i8; 4]> = (0..=255_u8).map(|at| [at as i8, 2, 3, -4]).collect();
    let data = rig.buffer(&inputs);
    rig.run(&rig.kernel("zeroed.wgsl"), 4, &[&data]);
    let expected = (0..=255_u8)
        .map(|at| at ^ 63)
        .map(|other| i32::from(other as i8) + 4 - 3 - 4 + i32::from(other) + 64_000);
    assert_eq!(rig.read::<i32>(&data), expected.collect::<Vec<_>>());
}

/// Whether the device has the capability; if not, the kernel must be refused.
fn has(rig: &Rig, capabilities: &[Capability], kernel: &str) -> bool {
    let lacking = capabilities.iter().find(|it| !rig.device.info().capabilities.contains(it));
    lacking
        .inspect(|it| {
            assert_fails(rig.try_kernel(kernel), ErrorKind::Unsupported, &[&format!("{it:?}")])
        })
        .is_none()
}

#[test]
fn atomics_lose_no_update() {
    let rig = Rig::open();
    let totals = rig.buffer(&[0, u32::MAX, 0, u32::MAX, 0, 0, 0, 0, 0, 0, 0, 0]);
    rig.run(&rig.kernel("atomics"), 10, &[&totals]);
    let mut found = rig.read::<u32>(&totals);
    assert!((1..=640).contains(&found.remove(7)));
    let odd_of = (0..640).fold(0, |odd_of, id| odd_of ^ (id * id));
    assert_eq!(
        found,
        [
            (0..640).sum(),
            5,
            639 | 1 << 31,
            0xf000,
            1023,
            odd_of,
            1,
            42,
            -539_i32 as u32,
            100,
            640 * 3
        ]
    );

    if has(&rig, &[Capability::Int64Atomics], "wide_atomics") {
        let totals = rig.zeros(16);
        rig.run(&rig.kernel("wide_atomics"), 10, &[&totals]);
        assert_eq!(rig.read::<i64>(&totals), [640 * 0x1_0000_0001, -639 << 33]);
    }
}

#[test]
fn subgroup_operations_see_exactly_the_active_lanes() {
    each_rig(|rig| {
        for name in ["subgroups", "subgroups.optimized"] {
            assert!(rig.run_checks(name, 2) >= 256 * 37);
        }
        if has(
            rig,
            &[Capability::GroupNonUniformClustered, Capability::GroupNonUniformQuad],
            "subgroups.clusters",
        ) {
            assert!(rig.run_checks("subgroups.clusters", 2) >= 256 * 40);
        }
    });
}
