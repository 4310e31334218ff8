//! The checks that move data.

use crate::rig::{Rig, expect_equal};
use anyhow::{Context, Result};
use gpuproxy::format::{Channels, Encoding, Format};
use gpuproxy::image::{ImageKind, ImageShape};
use gpuproxy::rect::Layout;
use gpuproxy::{Arg, BufferDesc, MapMode, Placement};
use gpuproxy_cli::figures::random_bytes;

/// Between them they take each path of a transfer.
const SIZES: [usize; 5] = [1, 4099, 200_003, 1 << 20, (5 << 20) + 1];

pub fn transfers(rig: &Rig) -> Result<()> {
    for (size, offset) in SIZES.into_iter().flat_map(|size| [(size, 0), (size, 3)]) {
        let (bytes, buffer) = (random_bytes(size, 1), rig.zeros(size + 8)?);
        rig.queue.write(&buffer, offset as u64, &bytes)?;
        let expected = [&[0; 8][..offset], &bytes, &[0; 8][offset..]].concat();
        rig.expect(&buffer, &expected)
            .with_context(|| format!("{size} bytes at offset {offset}"))?;
    }
    Ok(())
}

pub fn copies_and_fills(rig: &Rig) -> Result<()> {
    let mut bytes = random_bytes(1 << 20, 2);
    let buffer = rig.buffer(&bytes)?;
    for (to, from, size) in
        [(2, 1, 7), (1 << 19, 0, 1 << 19), (5, 300_002, 200_001), (1000, 1003, 50_000)]
    {
        rig.queue.copy(&buffer, to as u64, &buffer, from as u64, size as u64)?;
        bytes.copy_within(from..from + size, to);
    }
    for (offset, size, pattern) in [(4096, 65_536, &[7][..]), (700_001, 30_001, &[1, 2, 3, 4, 5])] {
        rig.queue.fill(&buffer, offset as u64, size as u64, pattern)?;
        bytes[offset..][..size]
            .iter_mut()
            .zip(pattern.iter().cycle())
            .for_each(|(byte, new)| *byte = *new);
    }
    rig.expect(&buffer, &bytes)
}

pub fn rects(rig: &Rig) -> Result<()> {
    for (width, rows, pitch) in [(3, 1000, 7), (1024, 400, 2048)] {
        let (packed, buffer) = (random_bytes(width * rows, 3), rig.zeros(pitch * rows)?);
        let (spaced, extent) = (
            Layout { row_pitch: pitch as u64, ..Layout::default() },
            [width as u64, rows as u64, 1],
        );
        rig.queue.write_rect(&buffer, &spaced, &packed, &Layout::default(), extent)?;
        let expected: Vec<u8> =
            packed.chunks(width).flat_map(|row| [row, &vec![0; pitch - width]].concat()).collect();
        let mut back = vec![0; packed.len()];
        rig.queue.read_rect(&buffer, &spaced, &mut back, &Layout::default(), extent)?;
        rig.expect(&buffer, &expected)
            .and(expect_equal(&back, &packed))
            .with_context(|| format!("rows of {width} bytes"))?;
    }
    Ok(())
}

pub fn host_memory(rig: &Rig) -> Result<()> {
    for placement in [Placement::Device, Placement::Host, Placement::Shared] {
        let buffer = rig
            .queue
            .device()
            .create_buffer(4096, &BufferDesc { placement, ..Default::default() })?;
        let visit = |mode, visit: &mut dyn FnMut(&mut [u32]) -> Result<()>| {
            let address = rig.queue.map(&buffer, 0, 4096, mode)?;
            // SAFETY: the map has that many aligned words until it is unmapped.
            visit(unsafe { std::slice::from_raw_parts_mut(address.as_ptr().cast(), 1024) })?;
            anyhow::Ok(rig.queue.unmap(&buffer, address.as_ptr())?)
        };
        for round in 0..3 {
            visit(MapMode::Write, &mut |words| {
                words.fill(10 * round);
                Ok(())
            })?;
            rig.run("increment", 16, &[Arg::buffer(0, &buffer)])?;
            visit(MapMode::Read, &mut |words| expect_equal(words, &[10 * round + 1; 1024]))
                .with_context(|| format!("{placement:?} memory"))?;
        }
    }
    Ok(())
}

pub fn images(rig: &Rig) -> Result<()> {
    let format = Format { channels: Channels::Rgba, encoding: Encoding::Unorm, bits: 8 };
    let image = rig.queue.device().create_image(&ImageShape {
        kind: ImageKind::D2,
        format,
        size: [65, 33, 1],
    })?;
    let (texels, mut back, blends) =
        (random_bytes(65 * 33 * 4, 4), vec![0; 65 * 33 * 4], rig.zeros(256)?);
    rig.queue.write_image(&image, image.area(), &texels, &Layout::default())?;
    let smooth =
        gpuproxy::image::Sampler { filter: gpuproxy::image::Filter::Linear, ..Default::default() };
    rig.run(
        "blend",
        1,
        &[Arg::buffer(2, &blends), Arg::image(3, &image), Arg::sampler(4, smooth)],
    )?;
    rig.queue.read_image(&image, image.area(), &mut back, &Layout::default())?;
    expect_equal(&back, &texels)?;
    let expected =
        (0..64).map(|x| (f32::from(texels[4 * x]) + f32::from(texels[4 * x + 4])) / 510.0);
    super::kernels::expect_near(&rig.read(&blends)?, expected, 0.01)
}

pub fn migration(rig: &Rig) -> Result<()> {
    let (mut bytes, other) = (random_bytes(1 << 20, 5), Rig::open(rig.queue.device().adapter())?);
    let buffer = rig.buffer(&bytes)?;
    other.queue.wait(&rig.queue.record()?)?;
    other.queue.write(&buffer, 9, &[9]).and_then(|()| other.queue.finish())?;
    bytes[9] = 9;
    rig.expect(&buffer, &bytes)
}
