use crate::assert_fails;
use crate::images::{contents, create, format};
use gpuproxy::format::{Channels, Encoding};
use gpuproxy::image::{Area, ImageKind};
use gpuproxy::{ErrorKind, MapMode, Placement};
use gpuproxy_tests::{Rig, each_rig};

#[test]
fn buffers_map_for_reading_writing_and_discarding() {
    each_rig(|rig| {
        for placement in [Placement::Device, Placement::Host, Placement::Shared] {
            let buffer = rig.placed(10, placement);
            rig.queue.fill(&buffer, 2, 7, &[1, 2]).unwrap();
            let modes = [(0, MapMode::Read), (3, MapMode::Write), (6, MapMode::Discard)];
            let [read, written, discarded] = modes.map(|(offset, mode)| {
                rig.queue.map(&buffer, offset, 3, mode).unwrap().cast::<[u8; 3]>()
            });
            // SAFETY: each map has three bytes, and is open.
            unsafe {
                assert_eq!((read.read(), written.replace([3, 4, 5])), ([0, 0, 1], [2, 1, 2]));
                discarded.write([6, 7, 8]);
            }
            if placement == Placement::Host {
                assert_eq!(
                    read.cast(),
                    buffer.host_address().unwrap(),
                    "pinned memory is not copied"
                );
            }
            [written, read, discarded]
                .into_iter()
                .for_each(|address| rig.queue.unmap(&buffer, address.as_ptr().cast()).unwrap());
            assert_fails(
                rig.queue.unmap(&buffer, written.as_ptr().cast()),
                ErrorKind::InvalidValue,
                &["unmapped already"],
            );
            assert_fails(
                rig.queue.map(&buffer, 8, 3, MapMode::Write),
                ErrorKind::OutOfRange,
                &["offset 8"],
            );
            rig.assert_holds(&buffer, &[0, 0, 1, 3, 4, 5, 6, 7, 8, 0]);
        }
    });
}

#[test]
fn images_map_with_their_pitches() {
    each_rig(|rig| {
        let image = create(rig, ImageKind::D3, format(Channels::R, Encoding::Uint, 8), [2, 2, 2]);
        rig.queue.fill_image(&image, image.area(), [5.0; 4]).unwrap();
        let (first, pitches) = rig
            .queue
            .map_image(&image, Area { origin: [1, 0, 0], extent: [1, 2, 2] }, MapMode::Write)
            .unwrap();
        for (value, [y, z]) in (1..).zip([[0, 0], [1, 0], [0, 1], [1, 1]]) {
            // SAFETY: the texel is in the map, which is open.
            let old = unsafe { first.add(pitches.offset_of([0, y, z]) as usize).replace(value) };
            assert_eq!(old, 5);
        }
        rig.queue.unmap_image(&image, first.as_ptr()).unwrap();
        assert_fails(
            rig.queue.unmap_image(&image, first.as_ptr()),
            ErrorKind::InvalidValue,
            &["unmapped already"],
        );
        assert_eq!(contents(rig, &image), [5, 1, 5, 2, 5, 3, 5, 4]);
    });
}

#[test]
fn a_large_map_does_not_disturb_the_one_that_a_held_queue_has_yet_to_write_back() {
    const SIZE: usize = 5 * crate::MIB;
    each_rig(|rig| {
        let (buffer, held) = (rig.zeros(3 * SIZE), rig.new_queue());
        for (part, queue, size) in
            [(0, &held, SIZE), (1, &rig.queue, SIZE), (2, &rig.queue, SIZE - 1)]
        {
            let mapped =
                queue.map(&buffer, (part * SIZE) as u64, size as u64, MapMode::Write).unwrap();
            // SAFETY: the map is of this size, and open.
            unsafe { std::slice::from_raw_parts_mut(mapped.as_ptr(), size) }
                .iter_mut()
                .for_each(|byte| *byte += 1 + part as u8);
            held.suspend().and_then(|()| queue.unmap(&buffer, mapped.as_ptr())).unwrap();
        }
        held.resume().and_then(|()| held.finish()).unwrap();
        rig.assert_holds(
            &buffer,
            &[vec![1; SIZE], vec![2; SIZE], vec![3; SIZE - 1], vec![0]].concat(),
        );
    });
}

#[test]
fn a_host_buffer_that_takes_a_released_ones_place_reads_as_zeros() {
    let (rig, size) = (Rig::unshared(), 100_000);
    let sevens = rig.buffer(&vec![7_u8; size]);
    for copied in [size, 0, size, 1000, size, size] {
        let on_host = rig.placed(size, Placement::Host);
        rig.queue.copy(&on_host, 0, &sevens, 0, copied as u64).unwrap();
        rig.assert_holds(&on_host, &[vec![7; copied], vec![0; size - copied]].concat());
    }
}
