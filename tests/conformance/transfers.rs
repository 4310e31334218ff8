use crate::{KIB, MIB, assert_fails, random_bytes};
use fastrand::Rng;
use gpuproxy::rect::Layout;
use gpuproxy::{Arg, ErrorKind, Placement};
use gpuproxy_tests::{Rig, each_rig};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

const PLACEMENTS: [Placement; 3] = [Placement::Device, Placement::Host, Placement::Shared];

#[test]
fn new_buffers_read_as_zeros_even_in_reused_memory() {
    each_rig(|rig| {
        for placement in PLACEMENTS {
            for size in [1, 7, 300, 5 * KIB, 300 * KIB + 1, 3 * MIB + 5] {
                let buffer = rig.placed(size, placement);
                rig.assert_holds(&buffer, &vec![0; size]);
                rig.queue.fill(&buffer, 0, size as u64, &[0xff]).unwrap();
                rig.queue.finish().unwrap();
            }
        }
    });
}

#[test]
fn what_a_write_leaves_out_reads_as_zeros() {
    each_rig(|rig| {
        for writes in [1, 5, 100] {
            let (buffer, mut expected) = (rig.zeros(100 * KIB), vec![0; 100 * KIB]);
            for offset in (0..writes).map(|index| index * 1001 + 3) {
                rig.queue.write(&buffer, offset as u64, &[9; 5]).unwrap();
                expected[offset..][..5].fill(9);
            }
            rig.assert_holds(&buffer, &expected);
        }
    });
}

#[test]
fn writes_and_reads_work_on_both_sides_of_every_threshold() {
    each_rig(|rig| {
        let mut random = Rng::with_seed(1);
        let total = 40 * MIB;
        let (buffer, mut expected) = (rig.zeros(total), vec![0; total]);
        let small = [1, 2, 4, 8, 14, 32, 64, 128, 256].map(|kib| kib * KIB);
        let thresholds = [1, 64].into_iter().chain(small).chain([MIB, 4 * MIB, 32 * MIB]);
        for size in thresholds.flat_map(|size| [size, size + 1]) {
            for busy in [false, true] {
                let bytes = random_bytes(&mut random, size);
                // Whole words have paths of their own.
                let offset = random.usize(..total - size) & if size % 4 == 0 { !3 } else { !0 };
                if busy {
                    // Too large for the host to do at once.
                    rig.queue.fill(&buffer, 0, 100 * KIB as u64, &[7]).unwrap();
                    expected[..100 * KIB].fill(7);
                }
                rig.queue.write(&buffer, offset as u64, &bytes).unwrap();
                expected[offset..][..size].copy_from_slice(&bytes);

                let (offset, mut guarded) = (offset.saturating_sub(3), vec![0xee; size + 2]);
                rig.queue.read(&buffer, offset as u64, &mut guarded[1..=size]).unwrap();
                assert!(
                    guarded[1..=size] == expected[offset..][..size],
                    "{size} bytes at {offset}"
                );
                assert_eq!([guarded[0], guarded[size + 1]], [0xee; 2]);
            }
        }
        rig.assert_holds(&buffer, &expected);
    });
}

#[test]
fn copies_work_at_every_alignment() {
    each_rig(|rig| {
        let source = random_bytes(&mut Rng::with_seed(2), 8 * KIB);
        let src = rig.buffer(&source);
        for size in [1, 7, 16, 47, 4099] {
            let stride = size + 300;
            let (dst, mut expected) = (rig.zeros(17 * 17 * stride), vec![0; 17 * 17 * stride]);
            for case in 0..17 * 17 {
                let (from, to) = (case / 17, (case * stride).next_multiple_of(16) + case % 17);
                rig.queue.copy(&dst, to as u64, &src, from as u64, size as u64).unwrap();
                expected[to..][..size].copy_from_slice(&source[from..][..size]);
            }
            rig.assert_holds(&dst, &expected);
        }
    });
}

#[test]
fn overlapping_copies_behave_as_memmove() {
    each_rig(|rig| {
        let mut expected = random_bytes(&mut Rng::with_seed(3), 40 * MIB);
        let buffer = rig.buffer(&expected);
        let cases = [
            (1, 2, 7),
            (5, 5, 100),
            (0, 16, 4 * KIB),
            (3, 70_000, MIB),
            (1, 6, 35 * MIB),
            (9, 17 * MIB, 20 * MIB),
        ];
        for (low, high, size) in cases {
            for (from, to) in [(low, high), (high + 1, low)] {
                rig.queue.copy(&buffer, to as u64, &buffer, from as u64, size as u64).unwrap();
                expected.copy_within(from..from + size, to);
            }
            rig.assert_holds(&buffer, &expected);
        }
    });
}

#[test]
fn fills_take_every_pattern_length_at_any_offset() {
    each_rig(|rig| {
        let mut random = Rng::with_seed(4);
        let (buffer, mut expected) = (rig.zeros(22 * MIB), vec![0; 22 * MIB]);
        let large = [3, 16, 128].map(|length| (length, 3 * MIB + length, 15 * MIB + length));
        let small = (1..=128)
            .map(|length| (length, length * 10 * KIB + length % 19, length * 67 % 9000 + 1));
        for (length, offset, size) in large.into_iter().chain(small) {
            let pattern = random_bytes(&mut random, length);
            rig.queue.fill(&buffer, offset as u64, size as u64, &pattern).unwrap();
            expected[offset..][..size]
                .iter_mut()
                .zip(pattern.iter().cycle())
                .for_each(|(byte, new)| *byte = *new);
            if size > MIB {
                rig.assert_holds(&buffer, &expected);
            }
        }
        rig.assert_holds(&buffer, &expected);
    });
}

#[test]
fn empty_transfers_and_buffers_are_allowed() {
    let rig = Rig::open();
    let (empty, buffer) = (rig.zeros(0), rig.buffer(&[1_u8, 2]));
    rig.queue.write(&buffer, 2, &[]).unwrap();
    rig.queue.read(&empty, 0, &mut []).unwrap();
    rig.queue.copy(&buffer, 1, &empty, 0, 0).unwrap();
    rig.queue.fill(&buffer, 0, 0, &[9]).unwrap();
    rig.assert_holds(&buffer, &[1, 2]);
}

#[test]
fn async_transfers_keep_their_order_through_host_memory() {
    each_rig(|rig| {
        for size in [100, 100 * KIB, 6 * MIB] {
            let contents = random_bytes(&mut Rng::with_seed(5), size);
            let (first, second, mut between) = (rig.zeros(size), rig.zeros(size), vec![0_u8; size]);
            // SAFETY: both vectors outlive the read at the end, and only commands touch them until then.
            unsafe {
                rig.queue.write_async(&first, 0, contents.as_ptr(), size as u64).unwrap();
                rig.queue.read_async(&first, 0, between.as_mut_ptr(), size as u64).unwrap();
                rig.queue.write_async(&second, 0, between.as_ptr(), size as u64).unwrap();
            }
            rig.assert_holds(&second, &contents);
        }
    });
}

#[test]
fn a_scope_lends_memory_until_it_ends() {
    let rig = Rig::open();
    let (contents, mut back) = (random_bytes(&mut Rng::with_seed(6), 2 * MIB), vec![0; 2 * MIB]);
    let buffer = rig.zeros(2 * MIB);
    let lent = &mut back;
    rig.queue
        .scope(|scope| {
            scope.write(&buffer, 0, &contents).and_then(|()| scope.read(&buffer, 0, lent))
        })
        .unwrap();
    assert!(back == contents);
}

#[test]
fn host_and_shared_buffers_are_seen_by_the_host_and_by_kernels() {
    each_rig(|rig| {
        let kernel = rig.kernel("mix");
        for placement in [Placement::Host, Placement::Shared] {
            let buffer = rig.placed(256, placement);
            let words = buffer.host_address().unwrap().cast::<[u32; 64]>();
            // SAFETY: the buffer is that large, and idle whenever the host touches it.
            unsafe {
                assert_eq!(words.read(), [0; 64]);
                words.write([5; 64]);
                let ones = rig.buffer(&[1_u32; 64]);
                let args = [Arg::buffer(0, &ones), Arg::buffer(1, &buffer), Arg::push(&3_u32)];
                rig.queue.launch(&kernel, [1, 1, 1], &args).unwrap();
                rig.queue.finish().unwrap();
                assert_eq!(words.read(), [16; 64]);
            }
        }
        assert_fails(rig.zeros(4).host_address(), ErrorKind::InvalidValue, &["device memory"]);
    });
}

/// Larger than a default binding limit, and than 32 bits.
#[test]
fn very_large_buffers_work_at_any_offset_or_are_refused() {
    let rig = Rig::open();
    let limits = rig.device.info().limits;
    for size in [640_000_000, 5 << 30] {
        let created = rig.device.create_buffer(size, &Default::default());
        if size > limits.memory_size {
            assert_fails(
                created,
                ErrorKind::OutOfMemory,
                &[&size.to_string(), &limits.memory_size.to_string()],
            );
            continue;
        }
        let (buffer, contents) = (created.unwrap(), random_bytes(&mut Rng::with_seed(7), 3 * MIB));
        let (middle, end) = ((size - 1).next_power_of_two() / 2 - 1001, size - 3 * MIB as u64);
        rig.queue.fill(&buffer, 1, size - 1, &[1, 2, 3]).unwrap();
        rig.queue.write(&buffer, middle, &contents).unwrap();
        rig.queue.copy(&buffer, end, &buffer, middle, 3 * MIB as u64).unwrap();
        let mut tail = vec![0; 3 * MIB + 2];
        rig.queue.read(&buffer, end - 2, &mut tail).unwrap();
        assert_eq!(tail[..2], [end - 3, end - 2].map(|past_start| (past_start % 3) as u8 + 1));
        assert!(tail[2..] == contents);

        if size > limits.max_storage_range {
            let launched = rig.queue.launch(
                &rig.kernel("length"),
                [1; 3],
                &[Arg::buffer(0, &buffer), Arg::buffer(1, &rig.zeros(4))],
            );
            assert_fails(launched, ErrorKind::Limit, &[&limits.max_storage_range.to_string()]);
        }
    }
}

#[test]
fn a_new_host_pointer_never_meets_the_librarys_own_clearing() {
    each_rig(|rig| {
        let (slow, state, buffer) =
            (rig.kernel("slow"), rig.zeros(256), rig.placed(MIB, Placement::Host));
        for target in [&state; 30].into_iter().chain([&buffer]) {
            rig.queue
                .launch(&slow, [1; 3], &[Arg::range(0, target, 0, 256), Arg::push(&20_000_u32)])
                .unwrap();
        }
        // SAFETY: the byte is in the buffer, and no command of this test touches it.
        unsafe {
            let byte = buffer.host_address().unwrap().add(MIB / 2);
            assert_eq!(byte.replace(7), 0);
            rig.queue.finish().unwrap();
            assert_eq!(byte.read(), 7);
        }
    });
}

#[test]
fn the_host_may_store_beside_and_between_the_bytes_of_a_command() {
    each_rig(|rig| {
        let (buffer, source, slow, state) = (
            rig.placed(64 * KIB, Placement::Host),
            rig.buffer(&[1_u8; 32 * KIB]),
            rig.kernel("slow"),
            rig.zeros(256),
        );
        // SAFETY: it is inside the buffer, aligned, and no command names it.
        let word = unsafe {
            AtomicU32::from_ptr(buffer.host_address().unwrap().as_ptr().add(32 * KIB + 8).cast())
        };
        let (after, rows) = (32 * KIB as u64 + 12, Layout { row_pitch: 16, ..Layout::default() });
        let commands = || {
            // So that the buffer is busy.
            rig.queue.launch(&slow, [1; 3], &[Arg::buffer(0, &state), Arg::push(&10_u32)])?;
            rig.queue.copy(&buffer, after, &source, 1, 9000)?;
            rig.queue
                .write(&buffer, 0, &[2; 4])
                .and_then(|()| rig.queue.write(&buffer, after, &[2; 4]))?;
            rig.queue.fill(&buffer, after, 30_000, &[3, 4, 5])?;
            rig.queue.copy_rect(&buffer, &rows, &source, &Layout::default(), [8, 4000, 1])?;
            rig.queue.fill_rect(&buffer, &rows, [8, 4000, 1], &[6])
        };
        std::thread::scope(|scope| {
            let device = scope
                .spawn(|| (0..20).try_for_each(|_| commands()).and_then(|()| rig.queue.finish()));
            for count in (0..).take_while(|_| !device.is_finished()) {
                assert_eq!(word.swap(count + 1, SeqCst), count, "a store was undone");
                std::thread::yield_now();
            }
            device.join().unwrap().unwrap();
        });
        assert_eq!(
            rig.read::<u8>(&buffer)[32 * KIB + 12..][..14],
            [3, 4, 5, 3, 6, 6, 6, 6, 6, 6, 6, 6, 3, 4]
        );
    });
}
