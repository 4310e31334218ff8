#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "each copy is within the test's own memory, or is refused"
)]

use crate::{KIB, MIB, assert_fails, random_bytes};
use fastrand::Rng;
use gpuproxy::Arg;
use gpuproxy::ErrorKind::{InvalidValue, OutOfRange};
use gpuproxy::Placement::{Device, Host, Shared};
use gpuproxy::pointer::{find, free, owned, unregister};
use gpuproxy_tests::{Disguise, Rig, each_rig};
use std::sync::atomic::Ordering::SeqCst;

#[test]
fn random_copies_between_every_kind_of_memory_match_the_host() {
    const SIZE: usize = 700 * KIB;
    let other = Rig::unshared();
    each_rig(|rig| {
        let mut random = Rng::with_seed(15);
        let mut mirror = random_bytes(&mut random, 7 * SIZE);
        let mut ordinary = mirror[..2 * SIZE].to_vec();
        let allocated = [(rig, Device), (rig, Device), (rig, Host), (rig, Shared), (&other, Host)]
            .map(|(rig, placement)| rig.device.allocate(SIZE as u64, placement).unwrap().as_ptr());
        let first = ordinary.as_mut_ptr();
        let bases = [&[first, first.wrapping_add(SIZE)], &allocated[..]].concat();
        for (&base, bytes) in bases.iter().zip(mirror.chunks(SIZE)) {
            unsafe { rig.queue.memcpy(base, bytes.as_ptr(), SIZE as u64) }.unwrap();
        }
        for _ in 0..300 {
            let size = random.usize(..=SIZE) >> random.u32(..12);
            let [(dst, to), (src, from)] = [(); 2].map(|()| {
                let (which, offset) = (random.usize(..bases.len()), random.usize(..=SIZE - size));
                (bases[which].wrapping_add(offset), which * SIZE + offset)
            });
            match random.u8(..6) {
                0 => unsafe { rig.queue.memcpy(dst, src, size as u64) }.unwrap(),
                _ => unsafe { rig.queue.memcpy_async(dst, src, size as u64) }.unwrap(),
            }
            mirror.copy_within(from..from + size, to);
        }
        let mut found = vec![0; mirror.len()];
        for (&base, bytes) in bases.iter().zip(found.chunks_mut(SIZE)) {
            unsafe { rig.queue.memcpy(bytes.as_mut_ptr(), base, SIZE as u64) }.unwrap();
        }
        assert!(found == mirror);
        allocated.iter().for_each(|&base| free(base).unwrap());
    });
}

#[test]
fn queued_copies_outlive_a_free() {
    let (rig, mut found) = (Rig::open(), [0_u8; 4]);
    let [pinned, on_device] =
        [Host, Device].map(|placement| rig.device.allocate(4, placement).unwrap().as_ptr());
    rig.queue.suspend().unwrap();
    unsafe {
        pinned.copy_from(b"kept".as_ptr(), 4);
        rig.queue.memcpy_async(on_device, pinned, 4).unwrap();
        rig.queue.memcpy_async(found.as_mut_ptr(), on_device, 4).unwrap();
    }
    free(pinned).and(free(on_device)).unwrap();
    let _reused = rig.buffer(b"lost");
    rig.queue.resume().and_then(|()| rig.queue.finish()).unwrap();
    assert_eq!(&found, b"kept");
}

#[test]
fn bad_pointers_are_refused_and_change_nothing() {
    let (rig, other, mut bytes) = (Rig::open(), Rig::unshared(), [1_u8; 16]);
    let allocate = |rig: &Rig| rig.device.allocate(8, Device).unwrap().as_ptr();
    let (live, stale, foreign, host) =
        (allocate(&rig), allocate(&rig), allocate(&other), bytes.as_mut_ptr());
    free(stale).unwrap();
    let newer = allocate(&rig);
    let copy = |dst, src: *mut u8, size| unsafe { rig.queue.memcpy(dst, src, size) };
    assert_fails(copy(stale, host, 1), InvalidValue, &["destination", "freed"]);
    assert_fails(copy(host, live.wrapping_add(8), 1), InvalidValue, &["source", "past the end"]);
    assert_fails(copy(live.wrapping_add(4), host, 5), OutOfRange, &["5 bytes at offset 4"]);
    assert_fails(copy(live, std::ptr::null_mut(), 1), InvalidValue, &["NULL"]);
    assert_fails(copy(host, host, u64::MAX), OutOfRange, &["overflow"]);
    assert_fails(copy(live, foreign, 9), OutOfRange, &["9 bytes"]);
    assert_fails(free(stale), InvalidValue, &["freed"]);
    assert_fails(free(host), InvalidValue, &["no allocation"]);
    assert_fails(free(live.wrapping_add(3)), InvalidValue, &["3 bytes into"]);
    assert!(find(host).unwrap().is_none() && bytes == [1; 16]);
    rig.assert_holds(&owned(live).unwrap().buffer, &[0; 8]);
    [live, foreign, newer].iter().for_each(|&base| free(base).unwrap());
}

#[test]
fn registered_memory_serves_copies_and_kernels_and_spares_its_neighbours() {
    each_rig(|rig| {
        let mut random = Rng::with_seed(16);
        let mut memory = random_bytes(&mut random, 2 * MIB);
        let (mut mirror, base) = (memory.clone(), memory.as_mut_ptr());
        // Two ranges that meet inside a page, neither aligned.
        let ranges = [(1001, MIB), (1001 + MIB, 700 * KIB)];
        let [first, second] = ranges.map(|(start, size)| {
            unsafe { rig.device.register(base.wrapping_add(start), size as u64) }.unwrap();
            base.wrapping_add(start)
        });
        let on_device = rig.device.allocate(MIB as u64, Device).unwrap().as_ptr();
        let skip = first.align_offset(256);
        let (words, ones) = (owned(first.wrapping_add(skip)).unwrap(), rig.buffer(&[1_u32; 64]));
        assert!(words.is_registered && words.rest() == (MIB - skip) as u64);
        let args = [
            Arg::buffer(0, &ones),
            Arg::range(1, &words.buffer, words.offset, 256),
            Arg::push(&1_u32),
        ];
        rig.queue.launch(&rig.kernel("mix"), [1; 3], &args).unwrap();
        for word in mirror[1001 + skip..][..256].as_chunks_mut().0 {
            *word = u32::from_le_bytes(*word).wrapping_add(1).to_le_bytes();
        }
        unsafe { rig.queue.memcpy_async(on_device, first, MIB as u64) }.unwrap();
        unsafe { rig.queue.memcpy_async(second, on_device, 700 * KIB as u64) }.unwrap();
        mirror.copy_within(1001..1001 + 700 * KIB, 1001 + MIB);
        drop(words);
        unregister(first)
            .and(unregister(second))
            .and(rig.queue.finish())
            .and(free(on_device))
            .unwrap();
        assert!(memory == mirror && find(first).unwrap().is_none());
    });
}

#[test]
fn memory_that_a_graph_takes_cannot_be_unregistered() {
    let (rig, mut memory) = (Rig::disguised(Disguise::LargeBar), vec![0_u8; 2 * 4096]);
    let start = memory.as_mut_ptr().wrapping_add(memory.as_ptr().align_offset(4096));
    unsafe { rig.device.register(start, 256) }.unwrap();
    let graph = rig.device.create_graph().unwrap();
    graph
        .recorder()
        .launch(&rig.kernel("double"), [1; 3], &[Arg::buffer(0, &owned(start).unwrap().buffer)])
        .unwrap();
    assert_fails(unregister(start), InvalidValue, &["graph"]);
    drop(graph);
    unregister(start).unwrap();
}

#[test]
fn a_pin_is_gone_when_unregistering_returns() {
    let rig = Rig::disguised(Disguise::NoBar);
    let (buffer, mut memory) = (rig.buffer(&[5_u8; 64]), vec![1_u8; 8 * MIB]);
    let (target, start, held) = (rig.zeros(8 * MIB), memory.as_mut_ptr(), rig.new_queue());
    let pinned = || rig.probe.host_bytes.load(SeqCst);
    rig.assert_holds(&buffer, &[5; 64]);
    let before = pinned();
    unsafe { rig.device.register(start, 8 * MIB as u64) }.unwrap();
    held.suspend().and_then(|()| unsafe { held.read_async(&buffer, 0, start, 64) }).unwrap();
    unsafe { rig.queue.write_async(&target, 0, start, 8 * MIB as u64) }.unwrap();
    assert!(
        (8 * MIB as u64..9 * MIB as u64).contains(&(pinned() - before)),
        "it was staged, or not pinned"
    );
    unregister(start).unwrap();
    assert_eq!(pinned(), before);
    held.resume().and_then(|()| held.finish()).unwrap();
    assert_eq!(memory[63..65], [5, 1]);
    rig.assert_holds(&target, &vec![1; 8 * MIB]);
}

#[test]
fn bad_registrations_are_refused() {
    let (rig, mut memory) = (Rig::open(), [0_u8; 100]);
    let (start, register) =
        (memory.as_mut_ptr(), |start, size| unsafe { rig.device.register(start, size) });
    let allocated = rig.device.allocate(8, Host).unwrap().as_ptr();
    register(start.wrapping_add(10), 20).unwrap();
    assert_fails(register(start, 11), InvalidValue, &["overlap"]);
    assert_fails(register(allocated, 1), InvalidValue, &["overlap"]);
    assert_fails(register(start, 0), InvalidValue, &["empty"]);
    assert_fails(register(start, u64::MAX), OutOfRange, &["overflow"]);
    assert_fails(
        register(std::ptr::without_provenance_mut(4096), 1),
        InvalidValue,
        &["not all the process's"],
    );
    assert_fails(
        unsafe { rig.queue.memcpy(start.wrapping_add(20), allocated, 11) },
        OutOfRange,
        &["destination"],
    );
    assert_fails(free(start.wrapping_add(10)), InvalidValue, &["unregister it"]);
    assert_fails(unregister(allocated), InvalidValue, &["free it"]);
    assert_fails(unregister(start.wrapping_add(11)), InvalidValue, &["1 bytes into"]);
    unregister(start.wrapping_add(10)).and(free(allocated)).unwrap();
    assert_fails(unregister(start.wrapping_add(10)), InvalidValue, &["no allocation"]);
}
