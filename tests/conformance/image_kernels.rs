//! Images in kernels. Each test runs on the device's own images, and on a disguise that has only buffers.

use crate::images::{all_formats, contents, create, format};
use crate::texels::{Colour, decode, from_bits, random_colour, sample, step, to_bits};
use crate::{assert_fails, random_bytes};
use fastrand::Rng;
use gpuproxy::ErrorKind::{InvalidValue, Limit, MissingArgument, Unsupported};
use gpuproxy::format::Channels::*;
use gpuproxy::format::Encoding::*;
use gpuproxy::format::{Format, TexelClass};
use gpuproxy::image::ImageKind::{self, *};
use gpuproxy::image::{AddressMode, Area, Filter, Image, Sampler};
use gpuproxy::rect::Layout;
use gpuproxy::{Arg, Constant, ConstantKey, ConstantValue, DeviceKind, Kernel, KernelDesc};
use gpuproxy_tests::{Disguise, Rig, shared_rig};
use std::sync::atomic::Ordering::SeqCst;

/// How many images one launch takes where each launch is a build.
const TOGETHER: usize = 6;
const RGBA8: Format = format(Rgba, Unorm, 8);
const LINEAR: Sampler =
    Sampler { filter: Filter::Linear, address: [AddressMode::ClampToEdge; 3], unnormalized: false };

fn both_rigs() -> [Rig; 2] {
    [Rig::open(), shared_rig(Disguise::Cramped)]
}

/// The build of `stem` for `kind`, where the plain one is for 2D.
fn name_for(stem: &str, kind: ImageKind) -> String {
    if kind == D2 { stem.into() } else { format!("{stem}.{kind:?}") }
}

fn kernel_of_count(rig: &Rig, name: &str, count: usize) -> Kernel {
    let constants =
        &[Constant { key: ConstantKey::Id(0), value: ConstantValue::Int(count as i64) }];
    rig.module(name)
        .unwrap()
        .create_kernel(None, &KernelDesc { constants, workgroup_size: None })
        .unwrap()
}

fn holding(rig: &Rig, kind: ImageKind, format: Format, size: [u32; 3], bytes: &[u8]) -> Image {
    let image = create(rig, kind, format, size);
    rig.queue.write_image(&image, image.area(), bytes, &Layout::default()).unwrap();
    image
}

fn random_texels(random: &mut Rng, format: Format, count: u32) -> Vec<u8> {
    (0..count).flat_map(|_| format.encode(random_colour(random, format))).collect()
}

#[track_caller]
fn assert_near(
    found: Colour,
    expected: Colour,
    slack: impl Fn(usize) -> f64,
    what: impl std::fmt::Debug,
) {
    let is_near = (0..4).all(|part| (found[part] - expected[part]).abs() <= slack(part));
    assert!(is_near, "{what:?}: {found:?}, not {expected:?}");
}

/// Whether the device is likely to take such an image as its own, so that trying it alone costs no build.
fn is_direct(rig: &Rig, kind: ImageKind, format: Format) -> bool {
    let is_cpu_opencl =
        rig.device.adapter().backend() == "opencl" && rig.device.info().kind == DeviceKind::Cpu;
    create(rig, D2, format, [1; 3]).is_hardware()
        && (!is_cpu_opencl
            || matches!(format.channels, Rgba | Bgra) && kind.axes() == kind.dimensions())
}

/// Runs `check` on each direct case alone, and on the others a few at a time.
fn in_groups<T: Copy>(cases: &[T], is_direct: impl Fn(T) -> bool, mut check: impl FnMut(&[T])) {
    let (direct, others): (Vec<T>, Vec<T>) = cases.iter().partition(|&&case| is_direct(case));
    direct.chunks(1).chain(others.chunks(TOGETHER)).for_each(&mut check);
}

fn fetch_and_store(rig: &Rig, random: &mut Rng, formats: &[Format]) {
    // One texel short of the workgroup on each axis, so that some accesses are outside.
    const SIZE: [u32; 3] = [7, 3, 1];
    let class = formats[0].class();
    let name = [
        ("texels", TexelClass::Float),
        ("texels.uint", TexelClass::Uint),
        ("texels.sint", TexelClass::Sint),
    ];
    let kernel =
        kernel_of_count(rig, name.iter().find(|it| it.1 == class).unwrap().0, formats.len());
    let bytes: Vec<_> = formats.iter().map(|&format| random_texels(random, format, 21)).collect();
    let colours: Vec<_> =
        (0..32 * formats.len()).map(|at| random_colour(random, formats[at / 32])).collect();
    let sources: Vec<_> =
        formats.iter().zip(&bytes).map(|(&it, bytes)| holding(rig, D2, it, SIZE, bytes)).collect();
    let targets: Vec<_> = formats.iter().map(|&format| create(rig, D2, format, SIZE)).collect();
    let stored =
        rig.buffer(&colours.iter().map(|&colour| to_bits(class, colour)).collect::<Vec<_>>());
    let fetched = rig.zeros(stored.size() as usize);
    let mut args = vec![Arg::buffer(2, &fetched), Arg::buffer(3, &stored)];
    args.extend(
        sources
            .iter()
            .map(|it| Arg::image(0, it))
            .chain(targets.iter().map(|it| Arg::image(1, it))),
    );
    rig.queue.launch(&kernel, [formats.len() as u32, 1, 1], &args).unwrap();

    let fetched = rig.read::<[u32; 4]>(&fetched);
    for (which, &format) in formats.iter().enumerate() {
        let (written, texel) = (contents(rig, &targets[which]), format.texel_size() as usize);
        for (x, y) in (0..32).map(|at| (at % 8, at / 8)) {
            let (found, at) =
                (from_bits(class, fetched[which * 32 + y * 8 + x]), (y * 7 + x) * texel);
            if x == 7 || y == 3 {
                assert!(
                    found[..3] == [0.0; 3] && [0.0, 1.0].contains(&found[3]),
                    "{format:?}: {found:?} outside"
                );
                continue;
            }
            let expected = decode(format, &bytes[which][at..][..texel]);
            assert_near(found, expected, |part| step(format, part) / 2.0, ("fetch", format));
            let expected = decode(format, &format.encode(colours[which * 32 + y * 8 + x]));
            assert_near(
                decode(format, &written[at..][..texel]),
                expected,
                |part| step(format, part),
                ("store", format),
            );
        }
    }
}

#[test]
fn kernels_fetch_and_store_every_format() {
    let mut random = Rng::with_seed(20);
    for rig in both_rigs() {
        for class in [TexelClass::Float, TexelClass::Uint, TexelClass::Sint] {
            let formats: Vec<_> =
                all_formats().into_iter().filter(|it| it.class() == class).collect();
            let is_direct = |format| is_direct(&rig, D2, format);
            in_groups(&formats, is_direct, |formats| fetch_and_store(&rig, &mut random, formats));
        }
    }
}

fn sample_randomly(rig: &Rig, random: &mut Rng, kind: ImageKind, cases: &[(Format, Sampler)]) {
    let size = [0, 1, 2].map(|axis| if axis < kind.axes() { random.u32(2..7) } else { 1 });
    let bytes: Vec<_> =
        cases.iter().map(|it| random_texels(random, it.0, size.iter().product())).collect();
    let images: Vec<_> =
        cases.iter().zip(&bytes).map(|(it, bytes)| holding(rig, kind, it.0, size, bytes)).collect();
    // Odd sixteenths of a texel: never on an edge between two, and exact in a GPU's filter.
    let mut place = |axis: usize| match f64::from(size[axis]) {
        _ if axis >= kind.axes() => 0.0,
        size => (random.f64() * size * 5.0 * 8.0).floor() / 8.0 - 2.0 * size + 1.0 / 16.0,
    };
    let places: Vec<[f64; 3]> = (0..64 * cases.len()).map(|_| [0, 1, 2].map(&mut place)).collect();
    let given = places.iter().enumerate().map(|(at, place)| {
        let is_scaled = |axis| axis < kind.dimensions() && !cases[at / 64].1.unnormalized;
        let [x, y, z] = [0, 1, 2].map(|axis| {
            (place[axis] / if is_scaled(axis) { size[axis].into() } else { 1.0 }) as f32
        });
        [x, y, z, 0.0]
    });
    let buffer = rig.buffer(&given.collect::<Vec<_>>());
    let mut args = vec![Arg::buffer(1, &buffer)];
    args.extend(
        images
            .iter()
            .zip(cases)
            .flat_map(|(image, it)| [Arg::image(0, image), Arg::sampler(0, it.1)]),
    );
    let kernel = kernel_of_count(rig, &name_for("samples", kind), cases.len());
    rig.queue.launch(&kernel, [cases.len() as u32, 1, 1], &args).unwrap();
    for (at, found) in rig.read::<[f32; 4]>(&buffer).into_iter().enumerate() {
        let (shape, sampler) = (images[at / 64].shape(), cases[at / 64].1);
        let expected = sample(shape, &bytes[at / 64], sampler, places[at]);
        assert_near(found.map(f64::from), expected, |_| 0.03, (shape, sampler, places[at]));
    }
}

#[test]
fn every_sampler_on_every_kind_matches_the_host() {
    use AddressMode::*;
    let modes = [ClampToEdge, Border, Repeat, MirroredRepeat, MirrorOnce];
    let formats = [
        RGBA8,
        format(R, Float, 32),
        format(Rg, Unorm, 16),
        format(Rgba, Float, 16),
        format(Bgra, Unorm, 8),
    ];
    let mut random = Rng::with_seed(21);
    for (rig, kind) in
        both_rigs().iter().flat_map(|rig| [D1, D1Array, D2, D2Array, D3].map(|kind| (rig, kind)))
    {
        let addresses =
            modes.map(|mode| [mode; 3]).into_iter().chain([[Repeat, Border, MirroredRepeat]]);
        let states = [
            (Filter::Nearest, false),
            (Filter::Linear, false),
            (Filter::Nearest, true),
            (Filter::Linear, true),
        ];
        let samplers = addresses.flat_map(|address| {
            states.map(|(filter, unnormalized)| Sampler { filter, address, unnormalized })
        });
        let cases: Vec<_> =
            samplers.map(|sampler| (random.choice(formats).unwrap(), sampler)).collect();

        let is_direct = |(format, sampler): (Format, Sampler)| {
            is_direct(rig, kind, format)
                && (!sampler.unnormalized || matches!(sampler.address[0], ClampToEdge | Border))
        };
        in_groups(&cases, is_direct, |cases| sample_randomly(rig, &mut random, kind, cases));
    }
}

#[test]
fn every_format_of_floats_is_filtered_up_to_its_border() {
    let (mut random, sampler) =
        (Rng::with_seed(22), Sampler { address: [AddressMode::Border; 3], ..LINEAR });
    let floats = all_formats().into_iter().filter(|format| format.class() == TexelClass::Float);
    let cases: Vec<_> = floats.map(|format| (format, sampler)).collect();
    for rig in both_rigs() {
        let is_direct = |(format, _)| is_direct(&rig, D2, format);
        in_groups(&cases, is_direct, |cases| sample_randomly(&rig, &mut random, D2, cases));
    }
}

#[test]
fn kernels_load_store_and_measure_every_kind() {
    let mut random = Rng::with_seed(23);
    for (rig, kind) in both_rigs()
        .iter()
        .flat_map(|rig| [D1, D1Buffer, D1Array, D2, D2Array, D3].map(|kind| (rig, kind)))
    {
        let size = [0, 1, 2].map(|axis| if axis < kind.axes() { [9, 7, 3][axis] } else { 1 });
        let values: Vec<u16> = (0..size.iter().product()).map(|_| random.u16(..u16::MAX)).collect();
        let source = holding(rig, kind, format(R, Uint, 16), size, bytemuck::cast_slice(&values));
        let target = create(rig, kind, format(R, Uint, 16), size);
        let args = [Arg::image(0, &source), Arg::image(1, &target)];
        rig.queue.launch(&rig.kernel(&name_for("turn", kind)), [3, 5, 5], &args).unwrap();
        let expected: Vec<u8> =
            values.iter().rev().flat_map(|value| (value + 1).to_le_bytes()).collect();
        assert_eq!(contents(rig, &target), expected, "{kind:?}");
    }
}

#[test]
fn gathers_offsets_atomics_and_coherent_stores_work() {
    for rig in both_rigs() {
        let values: Vec<[u8; 2]> = (0..16).map(|at| [at, 100 + at]).collect();
        let numbers = holding(&rig, D2, format(Rg, Uint, 8), [4, 4, 1], values.as_flattened());
        let (tally, found) = (create(&rig, D2, format(R, Sint, 32), [4, 5, 1]), rig.zeros(512));
        let repeat = Sampler { address: [AddressMode::Repeat; 3], ..Sampler::default() };
        let args = [
            Arg::image(0, &numbers),
            Arg::sampler(0, repeat),
            Arg::image(1, &tally),
            Arg::buffer(2, &found),
        ];
        rig.queue.launch(&rig.kernel("neighbours"), [1; 3], &args).unwrap();
        let number = |x: u32, y: u32| y % 4 * 4 + x % 4;
        let expected = (0..16).map(|at| (at % 4, at / 4)).map(|(x, y)| {
            let corners =
                [(x, y + 1), (x + 1, y + 1), (x + 1, y), (x, y)].map(|(x, y)| 100 + number(x, y));
            [corners, [number(x + 3, y + 2), number(x / 2 + 1, y / 2 + 2), 15 - number(x, y), 1]]
        });
        assert_eq!(rig.read::<[[u32; 4]; 2]>(&found), expected.collect::<Vec<_>>());
        assert_eq!(contents(&rig, &tally)[64..], *bytemuck::bytes_of(&[120, -12, 0xffff, 77_i32]));
    }
}

/// Scales a picture, as the host would, from and to these formats.
fn check_scaling(rig: &Rig, name: &str, from: Format, to: Format) {
    let bytes = random_bytes(&mut Rng::with_seed(24), 37 * 23 * 4);
    let picture = holding(rig, D2, RGBA8, [37, 23, 1], &bytes).view(from).unwrap();
    let scaled = create(rig, D2, to, [61, 45, 1]);
    let args = [
        Arg::image(0, &picture),
        Arg::sampler(0, LINEAR),
        Arg::sampler(1, LINEAR),
        Arg::image(2, &scaled),
    ];
    rig.queue.launch(&rig.kernel(name), [8, 6, 1], &args).unwrap();
    for (at, texel) in contents(rig, &scaled).chunks(to.texel_size() as usize).enumerate() {
        let place =
            [((at % 61) as f64 + 0.5) * 37.0 / 61.0, ((at / 61) as f64 + 0.5) * 23.0 / 45.0, 0.0];
        assert_near(
            decode(to, texel),
            sample(picture.shape(), &bytes, LINEAR, place),
            |_| 0.02,
            (name, at),
        );
    }
}

#[test]
fn one_kernel_gives_one_picture_from_any_language_format_and_view() {
    for rig in both_rigs() {
        check_scaling(&rig, "scale.wgsl", RGBA8, RGBA8);
        check_scaling(&rig, "scale_hlsl", RGBA8, format(Rgba, Float, 32));
        check_scaling(&rig, "scale.wgsl", format(Bgra, Srgb, 8), RGBA8);
        check_scaling(&rig, "scale.wgsl", RGBA8, format(Rgba, Srgb, 8));
    }
}

#[test]
fn a_devices_own_images_are_used_in_place() {
    let rig = Rig::disguised(Disguise::LargeBar);
    let [picture, scaled] = [(); 2].map(|()| create(&rig, D2, RGBA8, [8, 8, 1]));
    let args = [Arg::image(0, &picture), Arg::sampler(1, LINEAR), Arg::image(2, &scaled)];
    rig.queue
        .finish()
        .and_then(|()| {
            rig.queue.read_image(&scaled, scaled.area(), &mut [0; 256], &Layout::default())
        })
        .unwrap();
    let before = rig.probe.image_copies.load(SeqCst);
    rig.queue
        .launch(&rig.kernel("scale.wgsl"), [1; 3], &args)
        .and_then(|()| rig.queue.finish())
        .unwrap();
    assert_eq!(rig.probe.image_copies.load(SeqCst), before);
}

#[test]
fn a_launch_on_a_copy_loses_no_write_of_another_queue() {
    let (rig, srgb) = (Rig::open(), format(Rgba, Srgb, 8));
    let (picture, scaled) = (create(&rig, D2, RGBA8, [1; 3]), create(&rig, D2, srgb, [200, 9, 1]));
    let (kernel, other) = (rig.kernel("scale.wgsl"), rig.new_queue());
    let args = [Arg::image(0, &picture), Arg::sampler(1, LINEAR), Arg::image(2, &scaled)];
    rig.queue.launch(&kernel, [1; 3], &args).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| (0..200).for_each(|_| rig.queue.launch(&kernel, [1; 3], &args).unwrap()));
        for x in 0..200 {
            other
                .fill_image(&scaled, Area { origin: [x, 8, 0], extent: [1; 3] }, [1.0; 4])
                .unwrap();
        }
    });
    assert_eq!(contents(&rig, &scaled)[8 * 800..], [255; 800]);
}

#[test]
fn wrong_images_and_samplers_are_refused_and_change_nothing() {
    let rig = Rig::open();
    let (scale, picture, scaled) = (
        rig.kernel("scale.wgsl"),
        create(&rig, D2, RGBA8, [1; 3]),
        holding(&rig, D2, RGBA8, [1; 3], &[9; 4]),
    );
    let launch = |source: Arg, sampler: Arg| {
        rig.queue.launch(&scale, [1; 3], &[source, sampler, Arg::image(2, &scaled)])
    };
    let (good, linear) = (Arg::image(0, &picture), Arg::sampler(1, LINEAR));
    let (volume, integers) =
        (create(&rig, D3, RGBA8, [1; 3]), create(&rig, D2, format(R, Uint, 8), [4, 4, 1]));
    assert_fails(launch(Arg::image(0, &volume), linear), InvalidValue, &["picture", "D2", "D3"]);
    assert_fails(launch(Arg::image(0, &integers), linear), InvalidValue, &["Float", "Uint"]);
    assert_fails(launch(Arg::buffer(0, &rig.zeros(4)), linear), InvalidValue, &["is an image"]);
    assert_fails(launch(good, Arg::image(1, &picture)), InvalidValue, &["is a sampler"]);
    assert_fails(launch(good, Arg::sampler(7, LINEAR)), MissingArgument, &["smoothly"]);

    assert_eq!(contents(&rig, &scaled), [9; 4]);

    let (neighbours, found) = (rig.kernel("neighbours"), rig.zeros(512));
    let launch = |sampler: Arg, tally: Format| {
        let tally = create(&rig, D2, tally, [4, 5, 1]);
        rig.queue.launch(
            &neighbours,
            [1; 3],
            &[Arg::image(0, &integers), sampler, Arg::image(1, &tally), Arg::buffer(2, &found)],
        )
    };
    assert_fails(launch(Arg::sampler(0, LINEAR), format(R, Sint, 32)), InvalidValue, &["linear"]);
    assert_fails(launch(linear, format(R, Sint, 32)), MissingArgument, &["a sampler as well"]);
    assert_fails(
        launch(Arg::sampler(0, Sampler::default()), format(R, Sint, 16)),
        InvalidValue,
        &["atomics"],
    );
    assert_fails(rig.try_kernel("cube"), Unsupported, &["binding 3", "cube"]);

    let cramped = shared_rig(Disguise::Cramped);
    let large = create(&cramped, D2, RGBA8, [1024, 1024, 1]);
    let args = [Arg::image(0, &large), linear, Arg::image(2, &large)];
    assert_fails(
        cramped.queue.launch(&cramped.kernel("scale.wgsl"), [1; 3], &args),
        Limit,
        &["4194304", "2097152"],
    );
}
