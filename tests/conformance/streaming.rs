//! Work that goes on by itself: large reads behind later commands, and bursts that nobody waits for.

use crate::{KIB, MIB, random_bytes};
use fastrand::Rng;
use gpuproxy::{Arg, Placement, pointer};
use gpuproxy_tests::{Rig, each_rig};
use std::sync::mpsc;
use std::time::{Duration, Instant};

#[test]
fn transfers_that_overlap_on_one_queue_still_take_effect_in_order() {
    each_rig(|rig| {
        let (mut random, room) = (Rng::with_seed(50), 20 * MIB);
        let (mut host, buffer) = (random_bytes(&mut random, room), rig.zeros(room));
        let (mut on_host, mut on_device, start) = (host.clone(), vec![0; room], host.as_mut_ptr());
        for _ in 0..40 {
            let size =
                random.choice([100, 300 * KIB, 3 * MIB, 17 * MIB]).unwrap() + random.usize(..9);
            let [there, here] = [(); 2].map(|()| random.usize(..=room - size));
            let (offset, address) = (there as u64, start.wrapping_add(here));
            let (device_bytes, host_bytes) =
                (&mut on_device[there..][..size], &mut on_host[here..][..size]);
            match random.u8(..4) {
                // SAFETY: the range is in the host's memory, which only commands touch until the queue is finished.
                0 => unsafe { rig.queue.write_async(&buffer, offset, address, size as u64) }
                    .map(|()| device_bytes.copy_from_slice(host_bytes)),
                1 => rig
                    .queue
                    .fill(&buffer, offset, size as u64, &[here as u8])
                    .map(|()| device_bytes.fill(here as u8)),
                // SAFETY: as above.
                _ => unsafe { rig.queue.read_async(&buffer, offset, address, size as u64) }
                    .map(|()| host_bytes.copy_from_slice(device_bytes)),
            }
            .unwrap();
        }
        rig.queue.finish().unwrap();
        assert!(host == on_host);
        rig.assert_holds(&buffer, &on_device);
    });
}

#[test]
fn a_large_read_is_complete_with_no_further_call() {
    each_rig(|rig| {
        let (expected, (done, heard)) =
            (random_bytes(&mut Rng::with_seed(51), 9 * MIB), mpsc::channel());
        let (buffer, mut found) = (rig.buffer(&expected), vec![0; 9 * MIB]);
        // SAFETY: the memory is left alone until the event is complete.
        unsafe { rig.queue.read_async(&buffer, 0, found.as_mut_ptr(), 9 * MIB as u64) }.unwrap();
        rig.queue.fill(&buffer, 0, 9 * MIB as u64, &[0]).unwrap();
        rig.queue
            .record()
            .unwrap()
            .on_complete(move |outcome| done.send(outcome).unwrap())
            .unwrap();
        heard.recv_timeout(Duration::from_secs(60)).unwrap().unwrap();
        assert!(found == expected);
    });
}

#[test]
fn a_burst_starts_without_the_wait_that_has_always_followed_it() {
    let rig = Rig::unshared();
    let (mix, ones) = (rig.kernel("mix"), rig.buffer(&[1_u32; 64]));
    let (sums, seen) = (rig.zeros(256), rig.placed(256, Placement::Host));
    let word = seen.host_address().unwrap().cast::<u32>();
    let add = |to| {
        rig.queue
            .launch(&mix, [1; 3], &[Arg::buffer(0, &ones), Arg::buffer(1, to), Arg::push(&1_u32)])
            .unwrap()
    };
    for round in 1..4 {
        for _ in 0..300 {
            [&sums; 2].into_iter().for_each(add);
            rig.queue.finish().unwrap();
        }
        add(&seen);
        let start = Instant::now();
        // SAFETY: the word is the buffer's, and only watched.
        while unsafe { word.read_volatile() } != round {
            assert!(start.elapsed() < Duration::from_secs(60), "the launch never ran");
            std::thread::yield_now();
        }
        rig.queue.finish().unwrap();
    }
}

#[test]
fn a_read_comes_before_later_commands_on_the_part_of_its_memory_that_is_registered() {
    each_rig(|rig| {
        for (size, is_late) in
            [8 * KIB, 4 * MIB].into_iter().flat_map(|size| [(size, false), (size, true)])
        {
            let (expected, mut host) = (random_bytes(&mut Rng::with_seed(52), size), vec![0; size]);
            let (source, target, start) =
                (rig.buffer(&expected), rig.zeros(size / 2), host.as_mut_ptr());
            // SAFETY: only commands touch the memory until it is unregistered.
            unsafe {
                let register = || rig.device.register(start, size as u64 / 2).unwrap();
                (!is_late).then(register);
                rig.queue.read_async(&source, 0, start, size as u64).unwrap();
                is_late.then(register);
                rig.queue.write_async(&target, 0, start, size as u64 / 2).unwrap();
            }
            rig.assert_holds(&target, &expected[..size / 2]);
            pointer::unregister(start).unwrap();
        }
    });
}
