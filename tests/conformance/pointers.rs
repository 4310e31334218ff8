#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "each copy is within the test's own memory, or is refused"
)]

use crate::{KIB, assert_fails, random_bytes};
use fastrand::Rng;
use gpuproxy::ErrorKind::{InvalidValue, OutOfRange, WrongDevice};
use gpuproxy::Placement::{Device, Host, Shared};
use gpuproxy::pointer::{find, free, owned};
use gpuproxy_tests::{Rig, each_rig};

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
    assert_fails(copy(live, foreign, 1), WrongDevice, &["source"]);
    assert_fails(free(stale), InvalidValue, &["freed"]);
    assert_fails(free(host), InvalidValue, &["no allocation"]);
    assert_fails(free(live.wrapping_add(3)), InvalidValue, &["3 bytes into"]);
    assert!(find(host).unwrap().is_none() && bytes == [1; 16]);
    rig.assert_holds(&owned(live).unwrap().buffer, &[0; 8]);
    [live, foreign, newer].iter().for_each(|&base| free(base).unwrap());
}
