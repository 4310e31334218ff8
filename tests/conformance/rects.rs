use crate::{KIB, MIB, assert_fails, random_bytes};
use fastrand::Rng;
use gpuproxy::rect::{Extent, Layout};
use gpuproxy::{ErrorKind, Event, Placement};
use gpuproxy_tests::{Disguise, Rig, each_rig};
use std::ops::Range;
use std::sync::atomic::Ordering::SeqCst;

/// Each row's bytes, by the layout's own words.
pub fn rows(
    layout: &Layout,
    [width, height, depth]: Extent,
) -> impl Iterator<Item = Range<usize>> + use<> {
    let row = if layout.row_pitch == 0 { width } else { layout.row_pitch };
    let (slice, [x, y, z]) =
        (if layout.slice_pitch == 0 { row * height } else { layout.slice_pitch }, layout.origin);
    let starts =
        (z..z + depth).flat_map(move |z| (y..y + height).map(move |y| x + y * row + z * slice));
    starts.map(move |start| start as usize..(start + width) as usize)
}

pub fn gather(bytes: &[u8], layout: &Layout, extent: Extent) -> Vec<u8> {
    rows(layout, extent).fold(Vec::new(), |mut packed, row| {
        packed.extend_from_slice(&bytes[row]);
        packed
    })
}

pub fn scatter(bytes: &mut [u8], layout: &Layout, extent: Extent, packed: &[u8]) {
    rows(layout, extent)
        .zip(packed.chunks(extent[0] as usize))
        .for_each(|(row, new)| bytes[row].copy_from_slice(new));
}

/// With no gaps, small ones or large ones; and where it ends.
pub fn random_layout(random: &mut Rng, extent @ [width, height, _]: Extent) -> (Layout, usize) {
    let mut gap = |unit: u64| [0, random.u64(1..8), 4, random.u64(..=unit)][random.usize(..4)];
    let row_pitch = width + gap(width);
    let slice_pitch = row_pitch * (height - 1) + width + gap(row_pitch * 2);
    let layout = Layout { origin: [gap(40), gap(2), gap(1).min(1)], row_pitch, slice_pitch };
    let layout = if random.u8(..5) == 0 {
        Layout { row_pitch: 0, slice_pitch: 0, ..layout }
    } else {
        layout
    };
    (layout, rows(&layout, extent).last().unwrap().end)
}

fn random_extent(random: &mut Rng) -> Extent {
    match random.u8(..40) {
        0 => [random.u64(1..2000), random.u64(1000..2500), 1],
        1 => [random.u64(1..6), random.u64(100_000..200_000), 2],
        2 => [random.u64(1_100_000..1_200_000), 2, 1],
        _ => [1 + (random.u64(..600) >> random.u32(..9)), random.u64(1..30), random.u64(1..4)],
    }
}

#[test]
fn random_rects_match_the_host() {
    each_rig(|rig| {
        let mut random = Rng::with_seed(11);
        let buffers =
            [rig.zeros(24 * MIB), rig.placed(16 * MIB, Placement::Host), rig.zeros(200 * KIB)];
        let mut mirrors = buffers.each_ref().map(|buffer| vec![0; buffer.size() as usize]);
        let place = |random: &mut Rng, extent| {
            let ((mut layout, end), this) = (random_layout(random, extent), random.usize(..3));
            let spare = (buffers[this].size() as usize).checked_sub(end)?;
            // Sometimes across where a cramped device's allocations meet.
            layout.origin[0] += if random.bool() {
                0
            } else {
                spare.min((17 * MIB).saturating_sub(end / 2)) as u64
            };
            Some((this, layout))
        };
        for step in 0..400 {
            let extent = random_extent(&mut random);
            let (Some((this, layout)), Some((other, from))) =
                (place(&mut random, extent), place(&mut random, extent))
            else {
                continue;
            };
            let ((host, host_size), buffer) = (random_layout(&mut random, extent), &buffers[this]);
            let mut memory = random_bytes(&mut random, host_size);
            let packed = match random.u8(..4) {
                0 => rig
                    .queue
                    .write_rect(buffer, &layout, &memory, &host, extent)
                    .map(|()| gather(&memory, &host, extent)),
                1 => rig
                    .queue
                    .copy_rect(buffer, &layout, &buffers[other], &from, extent)
                    .map(|()| gather(&mirrors[other], &from, extent)),
                2 => {
                    let length = random.usize(1..=128);
                    let pattern = random_bytes(&mut random, length);
                    let row: Vec<u8> =
                        pattern.iter().copied().cycle().take(extent[0] as usize).collect();
                    rig.queue
                        .fill_rect(buffer, &layout, extent, &pattern)
                        .map(|()| row.repeat((extent[1] * extent[2]) as usize))
                }
                _ => {
                    let (mut expected, packed) =
                        (memory.clone(), gather(&mirrors[this], &layout, extent));
                    scatter(&mut expected, &host, extent, &packed);
                    rig.queue.read_rect(buffer, &layout, &mut memory, &host, extent).unwrap();
                    assert!(
                        memory == expected,
                        "step {step}: {extent:?} from {layout:?} to {host:?}"
                    );
                    Ok(packed)
                }
            };
            scatter(&mut mirrors[this], &layout, extent, &packed.unwrap());
        }
        buffers.iter().zip(&mirrors).for_each(|(buffer, mirror)| rig.assert_holds(buffer, mirror));
    });
}

#[test]
fn held_and_async_rects_keep_their_order() {
    each_rig(|rig| {
        let (gate, first, second, pinned) =
            (Event::on_host(), rig.zeros(12), rig.zeros(12), rig.placed(12, Placement::Host));
        let (spaced, extent) = (Layout { row_pitch: 4, ..Layout::default() }, [2, 3, 1]);
        let (mut source, between) = (*b"ab..cd..ef", pinned.host_address().unwrap().as_ptr());
        rig.queue.wait(&gate).unwrap();
        rig.queue.write_rect(&first, &spaced, &source, &spaced, extent).unwrap();
        source.fill(0);
        // SAFETY: the pinned buffer has room for the rows, and outlives the read at the end.
        unsafe {
            rig.queue
                .read_rect_async(&first, &spaced, between, &Layout::default(), extent)
                .unwrap();
            rig.queue.copy(&pinned, 6, &pinned, 0, 6).unwrap();
            rig.queue
                .write_rect_async(&second, &spaced, between.add(6), &Layout::default(), extent)
                .unwrap();
        }
        gate.signal(Ok(())).unwrap();
        rig.assert_holds(&second, b"ab\0\0cd\0\0ef\0\0");
    });
}

#[test]
fn a_million_rows_take_a_handful_of_kernels() {
    let rig = Rig::disguised(Disguise::NoBar);
    let (column, buffer) = (random_bytes(&mut Rng::with_seed(12), 1_000_000), rig.zeros(7_000_000));
    let (spaced, extent, mut back) =
        (Layout { row_pitch: 7, ..Layout::default() }, [1, 1_000_000, 1], vec![0; 1_000_000]);
    rig.queue.write_rect(&buffer, &spaced, &column, &Layout::default(), extent).unwrap();
    rig.queue.read_rect(&buffer, &spaced, &mut back, &Layout::default(), extent).unwrap();
    assert!(back == column && rig.probe.dispatches.load(SeqCst) <= 20);
}

#[test]
fn impossible_rects_are_refused_and_change_nothing() {
    let rig = Rig::open();
    let (buffer, tight, mut memory) = (rig.buffer(&[5_u8; 100]), Layout::default(), [0; 100]);
    let with = |row_pitch, slice_pitch| Layout { row_pitch, slice_pitch, ..tight };
    let fill = |layout: Layout, extent| rig.queue.fill_rect(&buffer, &layout, extent, &[0]);
    assert_fails(fill(with(3, 0), [4, 2, 1]), ErrorKind::InvalidValue, &["row pitch 3", "4"]);
    assert_fails(fill(with(10, 13), [4, 2, 2]), ErrorKind::InvalidValue, &["slice pitch 13", "14"]);
    assert_fails(fill(with(10, 0), [4, 11, 1]), ErrorKind::OutOfRange, &["104", "100"]);
    assert_fails(fill(with(1 << 63, 0), [4, 3, 1]), ErrorKind::OutOfRange, &["overflows"]);
    assert_fails(
        fill(Layout { origin: [0, u64::MAX, 0], ..tight }, [4, 1, 1]),
        ErrorKind::OutOfRange,
        &["overflows"],
    );
    assert_fails(
        rig.queue.write_rect(&buffer, &tight, &memory, &with(50, 0), [1, 3, 1]),
        ErrorKind::OutOfRange,
        &["host memory", "101"],
    );
    assert_fails(
        rig.queue.read_rect(&buffer, &tight, &mut memory, &with(1, 0), [2, 2, 1]),
        ErrorKind::InvalidValue,
        &["host memory"],
    );
    assert_fails(
        rig.queue.copy_rect(&buffer, &tight, &buffer, &with(99, 0), [2, 2, 1]),
        ErrorKind::OutOfRange,
        &["source"],
    );
    fill(with(10, 0), [4, 0, 1]).unwrap();
    rig.assert_holds(&buffer, &[5; 100]);
}
