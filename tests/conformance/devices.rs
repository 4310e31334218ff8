//! Buffers and images on several devices.

use crate::images::{contents, create, format};
use crate::{KIB, MIB, assert_fails, random_bytes};
use fastrand::Rng;
use gpuproxy::ErrorKind::{DeviceLost, InvalidValue, OutOfMemory, OutOfRange, WrongDevice};
use gpuproxy::format::{Channels, Encoding};
use gpuproxy::image::ImageKind;
use gpuproxy::rect::Layout;
use gpuproxy::sharing::Shared;
use gpuproxy::{Arg, Buffer, MapMode, Placement, pointer};
use gpuproxy_tests::{Disguise, Rig, shared_rig};
use std::sync::atomic::Ordering::SeqCst;

/// Between them they take every path. The last is of another backend.
pub fn several_rigs() -> Vec<Rig> {
    let first = Rig::open();
    let other = Rig::selected(if first.device.adapter().backend() == "vulkan" {
        "opencl"
    } else {
        "vulkan"
    });
    let disguised = [Disguise::NoBar, Disguise::LargeBar, Disguise::Cramped].map(shared_rig);
    [first, Rig::disguised(Disguise::NoBar)].into_iter().chain(disguised).chain([other]).collect()
}

fn pass(from: &Rig, to: &Rig) {
    to.queue.wait(&from.queue.record().unwrap()).unwrap();
}

fn moved(buffer: &Buffer) -> usize {
    Shared::from(buffer).migrated_bytes() as usize
}

#[test]
fn a_buffer_moves_between_every_two_devices_only_when_it_is_stale() {
    let (rigs, mut random) = (several_rigs(), Rng::with_seed(40));
    for (from, to) in (0..rigs.len())
        .flat_map(|from| (0..rigs.len()).map(move |to| (from, to)))
        .filter(|(from, to)| from != to)
    {
        for size in [77, if (from + to) % 2 == 0 { 21 * MIB + 3 } else { 300 * KIB }] {
            let ((from, to), mut bytes) =
                ((&rigs[from], &rigs[to]), random_bytes(&mut random, size));
            let buffer = from.zeros(size);
            from.queue.write(&buffer, 0, &bytes).unwrap();
            pass(from, to);
            [to, from, to].iter().for_each(|rig| rig.assert_holds(&buffer, &bytes));
            assert_eq!(moved(&buffer), size);

            bytes[5] ^= 1;
            to.queue.write(&buffer, 5, &bytes[5..6]).unwrap();
            pass(to, from);
            from.queue.migrate(&buffer).and_then(|()| from.queue.finish()).unwrap();
            assert_eq!(moved(&buffer), 2 * size);
            from.queue.write(&buffer, 0, &bytes[..1]).and_then(|()| from.queue.finish()).unwrap();
            from.assert_holds(&buffer, &bytes);
            to.queue.write(&buffer, 0, &bytes).and_then(|()| to.queue.finish()).unwrap();
            assert_eq!(moved(&buffer), 2 * size);
        }
    }
}

#[test]
fn a_buffer_that_was_never_written_does_not_move() {
    let (home, away) = (Rig::open(), shared_rig(Disguise::NoBar));
    let buffer = home.zeros(MIB);
    away.assert_holds(&buffer, &vec![0; MIB]);
    assert_eq!(moved(&buffer), 0);
}

#[test]
fn only_the_bytes_that_a_kernel_counted_move() {
    let (home, away) = (Rig::open(), shared_rig(Disguise::NoBar));
    let (double, bytes) =
        (home.kernel("double"), [&500_u64.to_le_bytes()[..], &[0; 8], &vec![9; MIB]].concat());
    let (buffer, counter, own_counter) =
        (home.buffer(&bytes), away.buffer(&[0_u64, 150]), home.buffer(&bytes));
    buffer
        .set_content_size(Some((&counter, 8)))
        .and_then(|()| own_counter.set_content_size(Some((&own_counter, 0))))
        .unwrap();
    [&counter, &own_counter].iter().for_each(|counter| home.run(&double, 1, &[counter]));
    pass(&home, &away);
    assert_eq!(away.read::<u8>(&buffer)[..300], bytes[..300]);
    assert_eq!(away.read::<u8>(&own_counter)[16..1000], bytes[16..1000]);
    assert_eq!([moved(&buffer), moved(&own_counter)], [300, 1000]);

    assert_fails(counter.set_content_size(Some((&buffer, 0))), InvalidValue, &["of its own"]);
    assert_fails(buffer.set_content_size(Some((&counter, 9))), OutOfRange, &["content size"]);
    buffer.set_content_size(None).and_then(|()| home.queue.write(&buffer, 0, &bytes)).unwrap();
    pass(&home, &away);
    away.assert_holds(&buffer, &bytes);
}

#[test]
fn an_image_goes_round_the_devices_and_a_kernel_changes_it_on_each() {
    let (rigs, size) = (several_rigs(), [37, 21, 1]);
    let texel = format(Channels::R, Encoding::Uint, 16);
    for home in &rigs[..] {
        let mut expected: Vec<u16> = (0..37 * 21).collect();
        let mut images = [(); 2].map(|()| create(home, ImageKind::D2, texel, size));
        home.queue
            .write_image(
                &images[0],
                images[0].area(),
                bytemuck::cast_slice(&expected),
                &Layout::default(),
            )
            .unwrap();
        let mut previous = home;
        for rig in &rigs {
            pass(std::mem::replace(&mut previous, rig), rig);
            rig.queue
                .launch(
                    &rig.kernel("turn"),
                    [10, 11, 2],
                    &[Arg::image(0, &images[0]), Arg::image(1, &images[1])],
                )
                .unwrap();
            expected = expected.iter().rev().map(|texel| texel + 1).collect();
            images.reverse();
        }
        pass(previous, home);
        let view = images[0].view(format(Channels::Rg, Encoding::Unorm, 8)).unwrap();
        [home, &rigs[2]].iter().for_each(|rig| {
            assert_eq!(contents(rig, &view), bytemuck::cast_slice::<_, u8>(&expected))
        });
    }
}

#[test]
fn host_memory_stays_true_for_the_host_while_another_device_uses_it() {
    let (home, away) = (Rig::open(), shared_rig(Disguise::NoBar));
    for placement in [Placement::Host, Placement::Shared] {
        let (buffer, double) = (home.placed(1024, placement), away.kernel("double"));
        let words = buffer.host_address().unwrap().cast::<u32>();
        for round in 1..4 {
            // SAFETY: the words are the buffer's. The second is outside the range that the queue uses.
            unsafe {
                words.write(round);
                away.queue.launch(&double, [1; 3], &[Arg::range(0, &buffer, 0, 16)]).unwrap();
                words.add(100).write(round);
                away.queue.finish().unwrap();
                assert_eq!([words.read(), words.add(100).read()], [2 * round, round]);
            }
        }
    }
}

#[test]
fn maps_and_pointers_work_across_devices() {
    let (home, away) = (Rig::open(), shared_rig(Disguise::NoBar));
    let buffer = home.buffer(&[1_u8; 8]);
    for (value, (mapper, reader)) in (2..).zip([(&home, &away), (&away, &home), (&home, &away)]) {
        let address = mapper.queue.map(&buffer, 4, 4, MapMode::Write).unwrap();
        reader.queue.read(&buffer, 0, &mut [0; 4]).unwrap();
        // SAFETY: that much is mapped.
        assert_eq!(unsafe { address.replace(value) }, value - 1);
        mapper.queue.unmap(&buffer, address.as_ptr()).unwrap();
        pass(mapper, reader);
        reader.assert_holds(&buffer, &[1, 1, 1, 1, value, 1, 1, 1]);
    }
    assert_fails(away.queue.release(&buffer), WrongDevice, &[]);

    let ([here, there], mut word) = (
        [&home, &away].map(|rig| rig.device.allocate(4, Placement::Device).unwrap().as_ptr()),
        [7_u8; 4],
    );
    // SAFETY: each has four bytes.
    unsafe {
        home.queue
            .memcpy(here, word.as_ptr(), 4)
            .and_then(|()| away.queue.memcpy(there, here, 4))
            .unwrap();
        word = [0; 4];
        home.queue.memcpy(word.as_mut_ptr(), there, 4).unwrap();
    }
    assert_eq!(word, [7; 4]);
    [here, there].into_iter().for_each(|it| pointer::free(it).unwrap());
}

#[test]
fn a_full_or_lost_device_costs_only_what_it_alone_had() {
    let (home, away) = (Rig::open(), Rig::disguised(Disguise::NoBar));
    let (read_there, written_there, large) =
        (home.buffer(&[1_u8; 64]), home.buffer(&[2_u8; 64]), home.zeros(16 * MIB));
    away.probe.device_budget.store(8 * MIB as u64, SeqCst);
    assert_fails(away.queue.migrate(&large), OutOfMemory, &[]);
    away.queue
        .copy(&written_there, 0, &read_there, 0, 8)
        .and_then(|()| away.queue.finish())
        .unwrap();
    away.probe.lose_device.store(true, SeqCst);
    home.assert_holds(&read_there, &[1; 64]);
    assert_fails(home.queue.read(&written_there, 0, &mut [0]), DeviceLost, &["moving data"]);
    home.queue.write(&written_there, 0, &[3; 64]).unwrap();
    home.assert_holds(&written_there, &[3; 64]);
}

#[test]
fn two_devices_that_race_on_host_memory_lose_no_update() {
    let rigs = [Rig::open(), shared_rig(Disguise::NoBar)];
    let (ones, sums) = (rigs[0].buffer(&[1_u32; 64]), rigs[0].placed(256, Placement::Host));
    rigs[1].queue.migrate(&sums).and_then(|()| rigs[1].queue.finish()).unwrap();
    let race = |rig: &Rig| {
        let (mix, args) =
            (rig.kernel("mix"), [Arg::buffer(0, &ones), Arg::buffer(1, &sums), Arg::push(&1_u32)]);
        (0..200)
            .try_for_each(|_| {
                rig.queue.launch(&mix, [1; 3], &args).and_then(|()| rig.queue.finish())
            })
            .unwrap();
    };
    std::thread::scope(|scope| rigs.iter().for_each(|rig| drop(scope.spawn(|| race(rig)))));
    assert_eq!(rigs[0].read::<u32>(&sums), [400; 64]);

    let spaced = Layout { origin: [4, 0, 0], row_pitch: 8, slice_pitch: 0 };
    rigs[1]
        .queue
        .fill_rect(&sums, &spaced, [4, 32, 1], &[0])
        .and_then(|()| rigs[1].queue.finish())
        .unwrap();
    assert_eq!(rigs[0].read::<[u32; 2]>(&sums), [[400, 0]; 32]);
}

#[test]
fn a_device_closes_under_its_replicas_and_sends_their_data_home() {
    let (home, away) = (Rig::open(), Rig::disguised(Disguise::NoBar));
    let (buffer, probe) = (home.buffer(&vec![1_u8; MIB]), away.probe.clone());
    away.queue.fill(&buffer, 1, MIB as u64 - 1, &[2]).and_then(|()| away.queue.finish()).unwrap();
    drop(away);
    crate::resources::eventually("the device stays open", || probe.device_bytes.load(SeqCst) == 0);
    home.assert_holds(&buffer, &[vec![1], vec![2; MIB - 1]].concat());
}
