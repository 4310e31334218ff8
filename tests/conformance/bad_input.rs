use crate::assert_fails;
use gpuproxy::ErrorKind::*;
use gpuproxy::{Arg, BufferDesc, Event, ModuleDesc, ModuleFormat, Slot};
use gpuproxy_tests::{Disguise, Rig, code, each_rig};

#[test]
fn ranges_that_overflow_change_nothing() {
    let rig = Rig::open();
    let desc = BufferDesc { data: &[5; 100], label: "weights", ..Default::default() };
    let (buffer, other) = (rig.device.create_buffer(100, &desc).unwrap(), rig.zeros(1000));
    assert_fails(
        rig.queue.write(&buffer, 90, &[0; 11]),
        OutOfRange,
        &["11 bytes", "offset 90", "weights", "100 bytes"],
    );
    assert_fails(rig.queue.write(&buffer, 101, &[]), OutOfRange, &["101"]);
    assert_fails(
        rig.queue.read(&buffer, u64::MAX, &mut [0; 2]),
        OutOfRange,
        &[&u64::MAX.to_string()],
    );
    assert_fails(rig.queue.copy(&buffer, 0, &other, 0, 101), OutOfRange, &["destination"]);
    assert_fails(rig.queue.copy(&other, 0, &buffer, 2, u64::MAX - 1), OutOfRange, &[]);
    assert_fails(rig.queue.copy(&other, 0, &buffer, 2, 99), OutOfRange, &["source"]);
    assert_fails(rig.queue.fill(&buffer, 1, u64::MAX, &[0]), OutOfRange, &[]);
    assert_fails(rig.queue.fill(&buffer, 0, 4, &[]), InvalidValue, &["128"]);
    assert_fails(rig.queue.fill(&buffer, 0, 4, &[0; 129]), InvalidValue, &["129"]);
    assert_fails(rig.device.create_buffer(99, &desc), OutOfRange, &["100", "99"]);
    assert_fails(
        rig.device.create_buffer(u64::MAX, &Default::default()),
        OutOfMemory,
        &[&u64::MAX.to_string()],
    );
    rig.assert_holds(&buffer, &[5; 100]);
}

#[test]
fn wrong_arguments_are_named_and_the_queue_stays_usable() {
    let rig = Rig::open();
    let (mix, sets) = (rig.kernel("mix"), rig.kernel("sets"));
    let (ones, data) = (rig.buffer(&[1_u32; 64]), rig.buffer(&[2_u32; 64]));
    let (source, target, push) = (Arg::buffer(0, &ones), Arg::buffer(1, &data), Arg::push(&10_u32));
    let launch = |args: &[Arg]| rig.queue.launch(&mix, [1; 3], args);
    assert_fails(launch(&[source, push]), MissingArgument, &["main", "binding 1", "Target"]);
    assert_fails(launch(&[source, target]), MissingArgument, &["4 bytes of push constants"]);
    assert_fails(
        launch(&[source, target, Arg::push(&1_u16)]),
        ArgumentSize,
        &["4 bytes", "2 were"],
    );
    assert_fails(
        launch(&[source, target, Arg::push(&1_u64)]),
        ArgumentSize,
        &["4 bytes", "8 were"],
    );
    assert_fails(
        launch(&[source, target, Arg::buffer(Slot::PUSH, &ones)]),
        InvalidValue,
        &["as bytes"],
    );
    assert_fails(launch(&[source, target, target, push]), InvalidValue, &["2 arguments"]);
    assert_fails(launch(&[source, Arg::bytes(1, &[0; 4]), push]), InvalidValue, &["writes"]);
    assert_fails(
        launch(&[source, Arg::range(1, &data, 256, 4), push]),
        OutOfRange,
        &["binding 1", "256"],
    );
    assert_fails(launch(&[Arg::bytes(0, &vec![0; 300_000]), target, push]), Limit, &["300000"]);

    let (sums, term) = (Arg::buffer(7, &data), Arg::buffer(Slot::new(11, 2), &ones));
    let scale = |size| Arg::range(Slot::new(1, 0), &ones, 0, size);
    assert_fails(
        rig.queue.launch(&sets, [1; 3], &[sums, scale(31)]),
        ArgumentSize,
        &["set 1 binding 0", "31", "32"],
    );
    assert_fails(
        rig.queue.launch(&sets, [1; 3], &[sums, scale(32), term, term]),
        MissingArgument,
        &["2 of its 3"],
    );

    let stranger = Rig::disguised(Disguise::Cramped);
    let (foreign, foreign_mix) = (stranger.zeros(512), stranger.kernel("mix"));
    assert_fails(
        rig.queue.launch(&foreign_mix, [1; 3], &[source, target, push]),
        WrongDevice,
        &["main"],
    );
    let misaligned = [Arg::range(0, &foreign, 64, 4), Arg::buffer(1, &foreign), push];
    assert_fails(
        stranger.queue.launch(&foreign_mix, [1; 3], &misaligned),
        InvalidValue,
        &["64", "256"],
    );

    launch(&[source, target, push]).unwrap();
    assert_eq!(rig.read::<u32>(&data), [21; 64]);
}

#[test]
fn a_module_cut_short_anywhere_is_refused() {
    let rig = Rig::open();
    for whole in ["sets", "grid"].map(code) {
        for length in (0..whole.len()).filter(|length| length % 4 == 0 || length % 101 == 0) {
            assert_fails(
                rig.device.create_module(&whole[..length], &Default::default()),
                InvalidModule,
                &["SPIR-V"],
            );
        }
    }
}

#[test]
fn code_that_is_no_compute_kernel_is_refused() {
    let rig = Rig::open();
    let wgsl = |text: &str| {
        rig.device.create_module(text.as_bytes(), &ModuleDesc::of_format(ModuleFormat::Wgsl))
    };
    assert_fails(rig.module("triangle"), NotCompute, &["Vertex"]);
    assert_fails(wgsl("fn helper() {}"), NotCompute, &[]);
    assert_fails(
        wgsl("\n@compute @workgroup_size(1) fn main() { missing(); }"),
        InvalidModule,
        &["missing", ":2:"],
    );
    assert_fails(
        rig.device.create_module(b"#version 450\n", &Default::default()),
        InvalidModule,
        &["magic"],
    );
    assert_fails(rig.try_kernel("addresses"), Unsupported, &["PhysicalStorageBufferAddresses"]);
}

#[test]
fn a_range_that_crosses_allocations_is_refused_by_its_own_call() {
    each_rig(|rig| {
        let limits = rig.device.info().limits;
        let edge = limits.segment_size();
        // Only the cramped disguise is sure to have room for two.
        if edge > limits.memory_size / 2 {
            return;
        }
        let large = rig.device.create_buffer(edge + 512, &BufferDesc::default()).unwrap();
        let (length, out, gate) = (rig.kernel("length"), rig.zeros(4), Event::on_host());
        let launch = |offset, size| {
            let args = [Arg::range(0, &large, offset, size), Arg::buffer(1, &out)];
            rig.queue.launch(&length, [1; 3], &args)
        };
        rig.queue.wait(&gate).unwrap();
        let crossing = launch(edge - 256, 260);
        gate.signal(Ok(())).unwrap();
        assert_fails(crossing, Limit, &["binding 0", &edge.to_string()]);
        for (offset, size) in [(edge - 256, 256), (edge, 512)] {
            launch(offset, size).unwrap();
            assert_eq!(rig.read::<u32>(&out), [size as u32 / 4]);
        }
    });
}
