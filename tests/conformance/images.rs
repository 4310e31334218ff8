use crate::rects::{gather, random_layout, scatter};
use crate::{MIB, assert_fails, random_bytes};
use fastrand::Rng;
use gpuproxy::ErrorKind;
use gpuproxy::format::Channels::{self, *};
use gpuproxy::format::Encoding::{self, *};
use gpuproxy::format::Format;
use gpuproxy::image::{Area, Image, ImageKind, ImageShape};
use gpuproxy::rect::{Extent, Layout};
use gpuproxy_tests::{Rig, each_rig};

pub const fn format(channels: Channels, encoding: Encoding, bits: u32) -> Format {
    Format { channels, encoding, bits }
}

pub fn all_formats() -> Vec<Format> {
    let channels = [R, Rg, Rgba, Bgra, Alpha, Luminance, Depth, Rgb565, Rgb10A2];
    let with_encodings = channels.into_iter().flat_map(|channels| {
        [Unorm, Snorm, Uint, Sint, Float, Srgb].map(|encoding| (channels, encoding))
    });
    with_encodings
        .flat_map(|(channels, encoding)| {
            [0, 8, 16, 32].map(|bits| format(channels, encoding, bits))
        })
        .filter(|it| it.check().is_ok())
        .collect()
}

pub fn create(rig: &Rig, kind: ImageKind, format: Format, size: [u32; 3]) -> Image {
    rig.device.create_image(&ImageShape { kind, format, size }).unwrap()
}

pub fn contents(rig: &Rig, image: &Image) -> Vec<u8> {
    let mut bytes = vec![0xee; as_rect(image, image.area()).1.iter().product::<u64>() as usize];
    rig.queue.read_image(image, image.area(), &mut bytes, &Layout::default()).unwrap();
    bytes
}

/// Where an area is among the image's texels, as `contents` gives them.
fn as_rect(image: &Image, area: Area) -> (Layout, Extent) {
    let in_bytes = |[x, y, z]: [u32; 3]| {
        [u64::from(x) * image.shape().format.texel_size(), y.into(), z.into()]
    };
    let [width, height, _] = in_bytes(image.shape().size);
    (
        Layout { origin: in_bytes(area.origin), row_pitch: width, slice_pitch: width * height },
        in_bytes(area.extent),
    )
}

fn random_area(random: &mut Rng, image: &Image, extent: [u32; 3]) -> Area {
    Area {
        origin: [0, 1, 2].map(|axis| random.u32(..=image.shape().size[axis] - extent[axis])),
        extent,
    }
}

/// One random command on the first image, perhaps from either of them. Random bits include NaNs with payloads.
fn step(rig: &Rig, random: &mut Rng, images: &[Image; 2], mirrors: &mut [Vec<u8>; 2]) {
    let (image, other) = (&images[0], random.usize(..2));
    let extent = [0, 1, 2]
        .map(|axis| image.shape().size[axis].min(images[other].shape().size[axis]))
        .map(|most| random.u32(most.div_ceil(2)..=most));
    let (area, source) =
        (random_area(random, image, extent), random_area(random, &images[other], extent));
    let (layout, extent) = as_rect(image, area);
    let (outside, size) = random_layout(random, extent);
    let mut memory = random_bytes(random, size);
    let (mut expected, mut packed) = (memory.clone(), gather(&mirrors[0], &layout, extent));
    scatter(&mut expected, &outside, extent, &packed);
    match random.u8(..6) {
        0 => {
            packed = rig
                .queue
                .write_image(image, area, &memory, &outside)
                .map(|()| gather(&memory, &outside, extent))
                .unwrap()
        }
        1 => {
            packed = rig
                .queue
                .copy_buffer_to_image(image, area, &rig.buffer(&memory), &outside)
                .map(|()| gather(&memory, &outside, extent))
                .unwrap()
        }
        2 => {
            rig.queue.copy_image(image, area.origin, &images[other], source).unwrap();
            packed = gather(&mirrors[other], &as_rect(&images[other], source).0, extent);
        }
        3 => rig.queue.fill_image(image, area, [0.0; 4]).map(|()| packed.fill(0)).unwrap(),
        4 => assert!(
            rig.queue.read_image(image, area, &mut memory, &outside).is_ok() && memory == expected
        ),
        _ => {
            let buffer = rig.buffer(&memory);
            rig.queue.copy_image_to_buffer(&buffer, &outside, image, area).unwrap();
            rig.assert_holds(&buffer, &expected);
        }
    }
    scatter(&mut mirrors[0], &layout, extent, &packed);
}

fn exercise(rig: &Rig, random: &mut Rng, mut images: [Image; 2], steps: usize) {
    println!("{:?} and {:?}", images[0].shape(), images[1].shape());
    let mut mirrors = images.each_ref().map(|image| contents(rig, image));
    assert!(mirrors.iter().flatten().all(|&byte| byte == 0));
    for (image, mirror) in images.iter().zip(&mut mirrors) {
        random.fill(mirror);
        rig.queue.write_image(image, image.area(), mirror, &Layout::default()).unwrap();
    }
    for _ in 0..steps {
        step(rig, random, &images, &mut mirrors);
        images.swap(0, 1);
        mirrors.swap(0, 1);
    }
    assert!(images.each_ref().map(|image| contents(rig, image)) == mirrors);
}

#[test]
fn random_commands_on_every_kind_and_format_match_the_host() {
    use ImageKind::*;
    let (kinds, formats) =
        ([(D1, 1), (D1Buffer, 1), (D1Array, 2), (D2, 2), (D2Array, 3), (D3, 3)], all_formats());
    assert_eq!(formats.len(), 81);
    each_rig(|rig| {
        let mut random = Rng::with_seed(13);
        for (&format, first) in formats.iter().flat_map(|format| kinds.map(|kind| (format, kind))) {
            let same_size: Vec<_> =
                formats.iter().filter(|other| other.texel_size() == format.texel_size()).collect();
            let pair = [
                (format, first),
                (*random.choice(same_size).unwrap(), random.choice(kinds).unwrap()),
            ];
            let images = pair.map(|(format, (kind, axes))| {
                create(
                    rig,
                    kind,
                    format,
                    [0, 1, 2].map(|axis| if axis < axes { random.u32(1..12) } else { 1 }),
                )
            });
            exercise(rig, &mut random, images, 4);
        }
    });
}

#[test]
fn images_larger_than_a_piece_or_than_the_hardware_allows_work() {
    let (rig, mut random) = (Rig::undisguised(), Rng::with_seed(14));
    let images = [(); 2].map(|()| {
        create(&rig, ImageKind::D2, format(Rgba, Unorm, 8), [3001, (132 * MIB / 12_004) as u32, 1])
    });
    assert_eq!(images[0].is_hardware(), rig.device.adapter().backend() != "hsa");
    exercise(&rig, &mut random, images, 6);
    let images =
        [(); 2].map(|()| create(&rig, ImageKind::D2, format(R, Uint, 8), [1_000_000, 2, 1]));
    assert!(!images[0].is_hardware());
    exercise(&rig, &mut random, images, 8);
}

#[test]
fn a_fill_converts_its_colour() {
    let rig = Rig::open();
    let cases: [(Format, [f64; 4], &[u8]); 13] = [
        (format(Rgba, Unorm, 8), [0.2, 2.0, -1.0, f64::NAN], &[51, 255, 0, 0]),
        (format(Bgra, Srgb, 8), [0.5, 0.002, 1.0, 0.2], &[255, 7, 188, 51]),
        (format(Rg, Snorm, 16), [-2.0, 1.0, 0.0, 0.0], &[1, 0x80, 0xff, 0x7f]),
        (format(Rg, Sint, 8), [-500.0, -3.0, 0.0, 0.0], &[0x80, 0xfd]),
        (format(R, Uint, 32), [4_294_967_294.0; 4], &[0xfe, 0xff, 0xff, 0xff]),
        (format(R, Unorm, 32), [1.0; 4], &[0xff; 4]),
        (format(R, Float, 16), [-2.0; 4], &[0, 0xc0]),
        (format(Depth, Float, 32), [1.0, 0.0, 0.0, 0.0], &[0, 0, 0x80, 0x3f]),
        (format(Alpha, Unorm, 8), [0.0, 0.0, 0.0, 0.2], &[51]),
        (format(Luminance, Unorm, 8), [0.2, 0.0, 0.0, 0.0], &[51]),
        (format(Rgb565, Unorm, 0), [1.0, 0.0, 0.2, 0.0], &[6, 0xf8]),
        (format(Rgb10A2, Unorm, 0), [1.0, 0.0, 0.0, 1.0], &[0xff, 3, 0, 0xc0]),
        (format(Rgb10A2, Uint, 0), [1.0, 1.0, 1.0, 9.0], &[1, 4, 0x10, 0xc0]),
    ];
    for (format, colour, texel) in cases {
        let image = create(&rig, ImageKind::D2, format, [2, 2, 1]);
        rig.queue
            .fill_image(&image, Area { origin: [1, 0, 0], extent: [1, 2, 1] }, colour)
            .unwrap();
        assert_eq!(
            contents(&rig, &image),
            [&vec![0; texel.len()], texel].concat().repeat(2),
            "{format:?}"
        );
    }
}

#[test]
fn views_and_buffer_images_share_their_bits() {
    each_rig(|rig| {
        let image = create(rig, ImageKind::D2, format(Rgba, Unorm, 8), [1, 2, 1]);
        rig.queue
            .fill_image(&image.view(format(R, Float, 32)).unwrap(), image.area(), [1.0; 4])
            .unwrap();
        assert_eq!(contents(rig, &image), [0, 0, 0x80, 0x3f].repeat(2));

        let buffer = rig.buffer(&[9_u8; 5]);
        let over = rig.device.create_buffer_image(&buffer, format(Rg, Uint, 8), 2).unwrap();
        rig.queue.fill_image(&over, over.area(), [1.0, 2.0, 0.0, 0.0]).unwrap();
        rig.assert_holds(&buffer, &[1, 2, 1, 2, 9]);
    });
}

#[test]
fn bad_images_and_areas_are_refused_and_change_nothing() {
    let (rig, bytes) = (Rig::open(), format(R, Uint, 8));
    let make = |kind, format, size| rig.device.create_image(&ImageShape { kind, format, size });
    assert_fails(
        make(ImageKind::D2, format(R, Srgb, 8), [1; 3]),
        ErrorKind::Unsupported,
        &["Srgb"],
    );
    assert_fails(make(ImageKind::D2, format(R, Uint, 64), [1; 3]), ErrorKind::Unsupported, &["64"]);
    assert_fails(make(ImageKind::D2, bytes, [1, 1, 2]), ErrorKind::InvalidValue, &["[1, 1, 2]"]);
    assert_fails(make(ImageKind::D3, bytes, [u32::MAX; 3]), ErrorKind::OutOfRange, &["overflows"]);
    assert_fails(make(ImageKind::D2, bytes, [u32::MAX, u32::MAX, 1]), ErrorKind::OutOfMemory, &[]);
    assert_fails(
        rig.device.create_buffer_image(&rig.zeros(3), bytes, 4),
        ErrorKind::OutOfRange,
        &["4 bytes"],
    );

    let (image, wider) = (
        create(&rig, ImageKind::D2, bytes, [4, 4, 1]),
        create(&rig, ImageKind::D2, format(R, Uint, 16), [4, 4, 1]),
    );
    let (all, tight) = (image.area(), &Layout::default());
    assert_fails(image.view(format(R, Uint, 16)), ErrorKind::InvalidValue, &["1 bytes", "2"]);
    assert_fails(
        rig.queue.copy_image(&image, [0; 3], &wider, all),
        ErrorKind::InvalidValue,
        &["texels"],
    );
    assert_fails(
        rig.queue.copy_image(&image, [1, 0, 0], &image, all),
        ErrorKind::OutOfRange,
        &["destination"],
    );
    assert_fails(
        rig.queue.fill_image(&image, Area { origin: [u32::MAX, 0, 0], ..all }, [1.0; 4]),
        ErrorKind::OutOfRange,
        &["[4, 4, 1]"],
    );
    assert_fails(
        rig.queue.write_image(&image, all, &[1; 15], tight),
        ErrorKind::OutOfRange,
        &["16", "15"],
    );
    assert_fails(
        rig.queue.copy_buffer_to_image(&image, all, &rig.buffer(&[1_u8; 15]), tight),
        ErrorKind::OutOfRange,
        &["15"],
    );
    assert_eq!(contents(&rig, &image), [0; 16]);
}
