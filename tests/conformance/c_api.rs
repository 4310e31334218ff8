//! The C ABI's own checks, and each entry point once. `tests/clients` calls it from C.
#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "each is a C call with pointers to the locals beside it"
)]

use gpuproxy::c::*;
use gpuproxy_tests::code;
use std::ffi::{CStr, c_char, c_void};
use std::mem::zeroed;
use std::ptr::{null, null_mut};

pub fn text(start: *const c_char) -> String {
    unsafe { CStr::from_ptr(start) }.to_string_lossy().into()
}

#[track_caller]
pub fn ok(status: gp_status) {
    assert_eq!(status, GP_OK, "{}", text(gp_last_error()));
}

#[track_caller]
pub fn fails(status: gp_status, expected: gp_status, mention: &str) {
    let message = text(gp_last_error());
    assert_eq!(text(gp_status_name(status)), text(gp_status_name(expected)), "{message}");
    assert!(message.contains(mention), "{mention:?} is not in: {message}");
}

/// Releases its handle.
pub struct Owned<T>(pub *mut T);

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        gp_release(self.0.cast());
    }
}

#[track_caller]
pub fn made<T>(create: impl FnOnce(*mut *mut T) -> gp_status) -> Owned<T> {
    let mut out = null_mut();
    ok(create(&mut out));
    Owned(out)
}

#[track_caller]
pub fn asked<T>(query: impl FnOnce(*mut T) -> gp_status) -> T {
    let mut out = unsafe { zeroed() };
    ok(query(&mut out));
    out
}

pub fn open() -> (Owned<gp_device>, Owned<gp_queue>, Owned<gp_buffer>) {
    let device = made(|out| unsafe { gp_device_open(null(), out) });
    let queue = made(|out| unsafe { gp_queue_create(device.0, null(), out) });
    let buffer = made(|out| unsafe { gp_buffer_create(device.0, 256, null(), out) });
    (device, queue, buffer)
}

pub fn module(device: &Owned<gp_device>, name: &str) -> Owned<gp_module> {
    made(|out| unsafe {
        gp_module_create(device.0, code(name).as_ptr().cast(), code(name).len(), null(), out)
    })
}

#[test]
fn handles_are_checked_for_null_type_and_liveness() {
    let (device, queue, buffer) = open();
    let fill = |queue, buffer| unsafe { gp_fill(queue, buffer, 0, 4, c"x".as_ptr().cast(), 1) };
    fails(fill(null_mut(), buffer.0), GP_ERROR_NULL_HANDLE, "gp_queue");
    fails(
        fill(queue.0, device.0.cast()),
        GP_ERROR_WRONG_HANDLE_TYPE,
        "is a gp_device, where a gp_buffer",
    );
    fails(
        fill(queue.0, (&raw const queue).cast_mut().cast()),
        GP_ERROR_RELEASED_HANDLE,
        "never was",
    );

    let stale = made(|out| unsafe { gp_buffer_create(device.0, 4, null(), out) }).0;
    let _successor = made(|out| unsafe { gp_buffer_create(device.0, 4, null(), out) });
    fails(fill(queue.0, stale), GP_ERROR_RELEASED_HANDLE, "released");
    gp_release(stale.cast());
    gp_release(null_mut());

    gp_retain(buffer.0.cast());
    gp_release(buffer.0.cast());
    drop(device);
    ok(fill(queue.0, buffer.0));
    assert_eq!(
        asked(|out: *mut [u8; 5]| unsafe { gp_read(queue.0, buffer.0, 0, out.cast(), 5) }),
        *b"xxxx\0"
    );
}

#[test]
fn bad_pointers_and_values_are_refused_and_outputs_are_left_alone() {
    let (device, queue, buffer) = open();
    let untouched = std::ptr::dangling_mut::<gp_buffer>();
    let (mut out, placed) =
        (untouched, |placement| gp_buffer_desc { placement, ..unsafe { zeroed() } });
    unsafe {
        fails(
            gp_buffer_create(device.0, 4, &placed(9), &mut out),
            GP_ERROR_INVALID_VALUE,
            "placement 9",
        );
        fails(
            gp_buffer_create(device.0, 1 << 60, null(), &mut out),
            GP_ERROR_OUT_OF_MEMORY,
            "1152921504606846976",
        );
        assert_eq!(out, untouched);
        fails(gp_buffer_create(device.0, 4, null(), null_mut()), GP_ERROR_INVALID_VALUE, "output");
        fails(gp_write(queue.0, buffer.0, 0, null(), 4), GP_ERROR_INVALID_VALUE, "src is NULL");
        fails(
            gp_read_async(queue.0, buffer.0, 0, null_mut(), 4),
            GP_ERROR_INVALID_VALUE,
            "dst is NULL",
        );
        fails(
            gp_write(queue.0, buffer.0, 0, c"x".as_ptr().cast(), u64::MAX),
            GP_ERROR_OUT_OF_RANGE,
            "src",
        );
        ok(gp_write(queue.0, buffer.0, 0, null(), 0));
        fails(
            gp_module_load(device.0, null(), null(), &mut null_mut()),
            GP_ERROR_INVALID_VALUE,
            "path",
        );
        fails(
            gp_module_create(device.0, code("mix").as_ptr().cast(), 100, null(), &mut null_mut()),
            GP_ERROR_INVALID_MODULE,
            "cut short",
        );
        fails(gp_device_open(c"metal".as_ptr(), &mut null_mut()), GP_ERROR_NO_DEVICE, "metal");
        fails(gp_device_describe(1000, &mut zeroed()), GP_ERROR_OUT_OF_RANGE, "1000");

        let kernel = made(|out| gp_kernel_create(module(&device, "double").0, null(), null(), out));
        let launch =
            |args: &[gp_arg]| gp_launch(queue.0, kernel.0, 1, 1, 1, args.as_ptr(), args.len());
        fails(gp_launch(queue.0, kernel.0, 1, 1, 1, null(), 1), GP_ERROR_INVALID_VALUE, "args");
        fails(launch(&[]), GP_ERROR_MISSING_ARGUMENT, "binding 0");
        fails(launch(&[zeroed()]), GP_ERROR_INVALID_VALUE, "kind 0");
        fails(launch(&[gp_arg_buffer(0, null_mut())]), GP_ERROR_NULL_HANDLE, "binding 0");
        ok(launch(&[gp_arg_buffer(5, null_mut()), gp_arg_range(0, buffer.0, 0, 16)]));
    }
}

#[test]
fn structs_may_be_shorter_or_longer_than_the_librarys() {
    let (device, ..) = open();
    let create = |words: &[u32]| unsafe {
        let mut queue = Owned(null_mut());
        gp_queue_create(device.0, words.as_ptr().cast(), &mut queue.0)
    };
    [&[4][..], &[0, 1], &[8, 1], &[16, 1, 0, 0]].into_iter().for_each(|words| ok(create(words)));
    fails(create(&[16, 1, 0, 1]), GP_ERROR_UNSUPPORTED, "does not know");
    fails(create(&[0xdead_beef, 0]), GP_ERROR_INVALID_VALUE, "struct_size");

    let mut short = [8_u32, 0, 77];
    ok(unsafe { gp_device_get_info(device.0, short.as_mut_ptr().cast()) });
    assert!(matches!(short, [8, 1..=4, 77]));
}

#[test]
fn devices_modules_kernels_and_buffers_describe_themselves() {
    let (device, queue, _) = open();
    unsafe {
        let info = asked(|out| gp_device_get_info(device.0, out));
        let mut listed = (0..asked(|out| gp_device_count(out)))
            .map(|index| asked(|out| gp_device_describe(index, out)));
        let expected = gpuproxy::backends().select(None).unwrap().info;
        assert!(listed.any(|listed| listed.selector == info.selector
            && text(listed.name.as_ptr()) == expected.name));
        assert_eq!(
            (info.vendor_id, info.features),
            (expected.vendor_id, expected.features().bits())
        );

        let module = module(&device, "constants");
        let counts = asked(|out| gp_module_get_info(module.0, out));
        assert_eq!(
            (
                counts.entry_count,
                text(asked(|out| gp_module_get_entry(module.0, 0, out)).name.as_ptr())
            ),
            (1, "main".into())
        );
        let mut constants = (0..counts.constant_count)
            .map(|index| asked(|out| gp_module_get_constant(module.0, index, out)));
        assert!(constants.any(|it| (it.id, it.kind, it.bits, text(it.name.as_ptr()))
            == (4, GP_TYPE_UINT, 64, "WIDE".into())));

        let constants = [
            gp_constant_int(1, 6),
            gp_constant_named_float(c"GAIN".as_ptr(), 2.5),
            gp_constant_named_int(c"NEGATE".as_ptr(), 1),
            gp_constant_float(5, 3.0),
        ];
        let desc = gp_kernel_desc {
            workgroup_size: [16, 2, 0],
            constants: constants.as_ptr(),
            constant_count: 4,
            ..zeroed()
        };
        let kernel = made(|out| gp_kernel_create(module.0, c"main".as_ptr(), &desc, out));
        let (shape, binding) = (
            asked(|out| gp_kernel_get_info(kernel.0, out)),
            asked(|out| gp_kernel_get_binding(kernel.0, 0, out)),
        );
        assert_eq!(
            (shape.workgroup_size, shape.binding_count, shape.push_size, shape.shared_memory),
            ([16, 2, 1], 1, 0, 28)
        );
        assert_eq!(
            (binding.kind, binding.access, binding.count, text(binding.name.as_ptr())),
            (GP_BINDING_STORAGE, GP_ACCESS_WRITE, 1, "Results".into())
        );

        let desc = gp_buffer_desc {
            placement: GP_MEMORY_HOST,
            data: [9_i32; 6].as_ptr().cast(),
            ..zeroed()
        };
        let results = made(|out| gp_buffer_create(device.0, 24, &desc, out));
        let described = asked(|out| gp_buffer_get_info(results.0, out));
        assert_eq!((described.size, described.placement), (24, GP_MEMORY_HOST));
        ok(gp_launch(queue.0, kernel.0, 1, 1, 1, &gp_arg_buffer(0, results.0), 1));
        ok(gp_queue_finish(queue.0));
        let address: *mut c_void = asked(|out| gp_buffer_host_pointer(results.0, out));
        assert_eq!(*address.cast::<[i32; 6]>(), [16, -6, 250, 0, 7, 9]);
    }
}

#[test]
fn events_carry_statuses() {
    let (_device, queue, buffer) = open();
    let mut back = [0_u8; 4];
    unsafe {
        let gate = made(|out| gp_event_create(out));
        ok(gp_queue_suspend(queue.0));
        ok(gp_write_async(queue.0, buffer.0, 0, c"abc".as_ptr().cast(), 4));
        ok(gp_copy(queue.0, buffer.0, 1, buffer.0, 0, 3));
        ok(gp_read_async(queue.0, buffer.0, 0, back.as_mut_ptr().cast(), 4));
        let done = made(|out| gp_queue_record(queue.0, out));
        ok(gp_queue_wait(queue.0, gate.0));
        fails(gp_event_wait(done.0, 0), GP_ERROR_TIMEOUT, "not complete");
        ok(gp_queue_resume(queue.0));
        ok(gp_event_wait(done.0, u64::MAX - 1));
        assert_eq!(back, *b"aabc");
        ok(gp_event_signal(gate.0, 1234));
        assert_eq!(
            [gp_event_wait(gate.0, 0), gp_queue_finish(queue.0), gp_queue_finish(queue.0)],
            [1234, 1234, GP_OK]
        );

        let abandoned = made(|out| gp_event_create(out));
        let handle = abandoned.0 as usize;
        let waiter = std::thread::spawn(move || gp_event_wait(handle as _, u64::MAX));
        std::thread::sleep(std::time::Duration::from_millis(50));
        drop(abandoned);
        assert!(matches!(waiter.join().unwrap(), GP_ERROR_ABANDONED | GP_ERROR_RELEASED_HANDLE));
    }
}

#[test]
fn rects_go_through_every_call() {
    let (_device, queue, buffer) = open();
    let at = |x, row_pitch| gp_layout { origin: [x, 0, 0], row_pitch, slice_pitch: 0 };
    let (extent, mut first, mut second) = ([2, 2, 1], [b'.'; 16], [b'.'; 6]);
    let extent = extent.as_ptr();
    unsafe {
        ok(gp_write_rect(queue.0, buffer.0, &at(0, 8), c"abcd".as_ptr().cast(), null(), extent));
        ok(gp_write_rect_async(
            queue.0,
            buffer.0,
            &at(2, 8),
            c"-ef-gh".as_ptr().cast(),
            &at(1, 3),
            extent,
        ));
        ok(gp_copy_rect(queue.0, buffer.0, &at(4, 8), buffer.0, &at(1, 8), extent));
        ok(gp_fill_rect(queue.0, buffer.0, &at(6, 8), extent, c"xyz".as_ptr().cast(), 3));
        ok(gp_read_rect_async(
            queue.0,
            buffer.0,
            null(),
            first.as_mut_ptr().cast(),
            null(),
            [8, 2, 1].as_ptr(),
        ));
        ok(gp_read_rect(
            queue.0,
            buffer.0,
            &at(4, 8),
            second.as_mut_ptr().cast(),
            &at(0, 3),
            extent,
        ));
        fails(
            gp_read_rect(queue.0, buffer.0, null(), null_mut(), null(), extent),
            GP_ERROR_INVALID_VALUE,
            "NULL",
        );
        fails(
            gp_copy_rect(queue.0, buffer.0, null(), buffer.0, null(), null()),
            GP_ERROR_INVALID_VALUE,
            "extent",
        );
    }
    assert_eq!((&first, &second), (b"abefbexycdghdgxy", b"be.dg."));
}

#[test]
fn releasing_a_suspended_queue_frees_a_thread_that_waits_on_it() {
    let (_device, queue, buffer) = open();
    ok(gp_queue_suspend(queue.0));
    ok(gp_copy(queue.0, buffer.0, 0, buffer.0, 4, 4));
    let handle = queue.0 as usize;
    let waiter = std::thread::spawn(move || gp_queue_finish(handle as _));
    std::thread::sleep(std::time::Duration::from_millis(50));
    drop(queue);
    assert!(matches!(waiter.join().unwrap(), GP_OK | GP_ERROR_RELEASED_HANDLE));
}

#[test]
fn images_and_maps_go_through_every_call() {
    let (device, queue, buffer) = open();
    let format = |channels, bits| gp_format { channels, encoding: GP_ENCODING_UINT, bits };
    let row = |y| gp_area { origin: [0, y, 0], extent: [2, 1, 1] };
    let (mut whole, mut first) = ([0_u8; 20], [0_u8; 4]);
    unsafe {
        let desc = gp_image_desc {
            kind: GP_IMAGE_2D,
            format: format(GP_CHANNELS_RG, 8),
            size: [2, 5, 0],
            ..zeroed()
        };
        let image = made(|out| gp_image_create(device.0, &desc, out));
        let view = made(|out| gp_image_view(image.0, format(GP_CHANNELS_R, 16), out));
        let (planned, info) = (
            asked(|out| gp_image_query(device.0, &desc, out)),
            asked(|out| gp_image_get_info(view.0, out)),
        );
        assert_eq!(
            (info.kind, info.format.channels, info.size, info.texel_size, info.is_hardware),
            (GP_IMAGE_2D, GP_CHANNELS_R, [2, 5, 1], 2, planned.is_hardware)
        );
        fails(
            gp_image_create(device.0, null(), &mut null_mut()),
            GP_ERROR_INVALID_VALUE,
            "GP_IMAGE_*",
        );

        ok(gp_write_image(queue.0, image.0, &row(0), c"abcd".as_ptr().cast(), null()));
        ok(gp_write_image_async(queue.0, view.0, &row(1), c"efgh".as_ptr().cast(), null()));
        ok(gp_fill_image(queue.0, image.0, &row(2), [120.0, 121.0, 0.0, 0.0].as_ptr()));
        ok(gp_copy_image(queue.0, view.0, [0, 3, 0].as_ptr(), image.0, &row(0)));
        ok(gp_copy_image_to_buffer(queue.0, buffer.0, null(), image.0, &row(1)));
        let mapped: *mut c_void = asked(|out| gp_map(queue.0, buffer.0, 1, 1, GP_MAP_WRITE, out));
        *mapped.cast::<u8>() -= 32;
        ok(gp_unmap(queue.0, buffer.0, mapped));
        ok(gp_copy_buffer_to_image(queue.0, image.0, &row(4), buffer.0, null()));
        let mapped: *mut c_void = asked(|out| {
            gp_map_image(queue.0, image.0, &row(3), GP_MAP_WRITE, out, &mut gp_layout::default())
        });
        *mapped.cast::<u8>() -= 32;
        ok(gp_unmap_image(queue.0, image.0, mapped));

        let desc = gp_image_desc {
            kind: GP_IMAGE_1D_BUFFER,
            size: [2, 0, 0],
            buffer: buffer.0.cast(),
            ..desc
        };
        ok(gp_read_image_async(
            queue.0,
            made(|out| gp_image_create(device.0, &desc, out)).0,
            null(),
            first.as_mut_ptr().cast(),
            null(),
        ));
        ok(gp_read_image(queue.0, image.0, null(), whole.as_mut_ptr().cast(), null()));
    }
    assert_eq!((&whole, &first), (b"abcdefghxyxyAbcdeFgh", b"eFgh"));
}

#[test]
fn pointers_go_through_every_call() {
    let (device, queue, _) = open();
    let kernel =
        made(|out| unsafe { gp_kernel_create(module(&device, "double").0, null(), null(), out) });
    let (mut values, size) = ([1_u32, 2, 3, 4], 16);
    unsafe {
        let base: *mut c_void = asked(|out| gp_malloc(device.0, 1024, GP_MEMORY_DEVICE, out));
        let inner = base.wrapping_byte_add(512);
        let launch = |at| {
            gp_launch(
                queue.0,
                kernel.0,
                1,
                1,
                1,
                [gp_arg_pointer(9, null()), gp_arg_pointer(0, at)].as_ptr(),
                2,
            )
        };
        ok(gp_memcpy_async(queue.0, inner, values.as_ptr().cast(), size));
        ok(launch(inner));
        let buffer = made(|out| gp_pointer_get_buffer(inner, out));
        let same_device = made(|out| gp_pointer_get_device(inner, out));
        let other_queue = made(|out| gp_queue_create(same_device.0, null(), out));
        ok(gp_queue_finish(queue.0));
        ok(gp_fill(other_queue.0, buffer.0, 512, 1, c"\x07".as_ptr().cast(), 1));
        ok(gp_memcpy(other_queue.0, values.as_mut_ptr().cast(), inner, size));
        assert_eq!(values, [7, 4, 6, 8]);

        let info = asked(|out| gp_pointer_get_info(inner, out));
        assert_eq!((info.base, info.size, info.placement), (base, 1024, GP_MEMORY_DEVICE));
        assert!(asked(|out| gp_pointer_get_info(values.as_ptr().cast(), out)).base.is_null());
        fails(launch(values.as_ptr().cast()), GP_ERROR_INVALID_VALUE, "no allocation");
        ok(gp_free(base));
        ok(gp_free(null_mut()));
        fails(launch(inner), GP_ERROR_INVALID_VALUE, "freed");
    }
}

#[test]
fn native_code_goes_through_every_call() {
    const MAIN: &CStr = c"#warning take care\n#include \"twice.h\"
        __kernel void k(__global int *out, __global int *none, __local int *scratch, int value) {
            scratch[get_local_id(0)] = twice(value) + BIAS;
            out[get_global_id(0)] = scratch[get_local_id(0)] + get_local_size(0) + !none;
        }";
    let (device, queue, buffer) = open();
    let header = gp_header { name: c"twice.h".as_ptr(), text: c"int twice(int);".as_ptr() };
    unsafe {
        let separately = gp_module_desc {
            format: GP_FORMAT_OPENCL_C,
            flags: GP_MODULE_COMPILE_ONLY,
            options: c"-DBIAS=100".as_ptr(),
            headers: &header,
            header_count: 1,
            ..zeroed()
        };
        let compile = |source: &CStr, out| {
            gp_module_create(
                device.0,
                source.as_ptr().cast(),
                source.count_bytes(),
                &separately,
                out,
            )
        };
        let backend = text(asked(|out| gp_device_get_info(device.0, out)).backend.as_ptr());
        if backend == "vulkan" {
            return fails(compile(MAIN, &mut null_mut()), GP_ERROR_UNSUPPORTED, "opencl backend");
        }
        let objects = [MAIN, c"int twice(int x) { return 2 * x; }"]
            .map(|source| made(|out| compile(source, out)));
        let mut log = vec![0; asked(|size| gp_module_get_log(objects[0].0, null_mut(), 0, size))];
        ok(gp_module_get_log(objects[0].0, log.as_mut_ptr(), log.len(), &mut 0));
        assert!(text(log.as_ptr()).contains("take care"));

        let linked = made(|out| {
            gp_module_link(device.0, objects.each_ref().map(|it| it.0).as_ptr(), 2, null(), out)
        });
        let mut binary =
            vec![0_u8; asked(|size| gp_module_get_binary(linked.0, null_mut(), 0, size))];
        fails(
            gp_module_get_binary(linked.0, binary.as_mut_ptr().cast(), 1, &mut 0),
            GP_ERROR_OUT_OF_RANGE,
            "do not fit",
        );
        ok(gp_module_get_binary(linked.0, binary.as_mut_ptr().cast(), binary.len(), &mut 0));
        let format = if backend == "hsa" { GP_FORMAT_CODE_OBJECT } else { GP_FORMAT_OPENCL_BINARY };
        let desc = gp_module_desc { format, ..zeroed() };
        let loaded = made(|out| {
            gp_module_create(device.0, binary.as_ptr().cast(), binary.len(), &desc, out)
        });

        let kernel = made(|out| gp_kernel_create(loaded.0, null(), null(), out));
        let (value, size, offset, mut found) = (20_i32, 2_u32, 1_u64, [9_i32; 4]);
        let args = [
            gp_arg_buffer(0, buffer.0),
            gp_arg_null(1),
            gp_arg_local(2, 8),
            gp_arg_bytes(3, (&raw const value).cast(), 4),
            gp_arg_bytes(GP_WORKGROUP_SIZE, (&raw const size).cast(), 4),
            gp_arg_bytes(GP_GLOBAL_OFFSET, (&raw const offset).cast(), 8),
        ];
        ok(gp_launch(queue.0, kernel.0, 1, 1, 1, args.as_ptr(), args.len()));
        ok(gp_read(queue.0, buffer.0, 0, found.as_mut_ptr().cast(), 16));
        assert_eq!(found, [0, 143, 143, 0]);
    }
}

#[test]
fn the_version_is_the_packages() {
    assert_eq!(text(gp_version()), env!("CARGO_PKG_VERSION"));
}

pub fn rgba8(width: u32, flags: u64) -> gp_image_desc {
    let format = gp_format { channels: GP_CHANNELS_RGBA, encoding: GP_ENCODING_UNORM, bits: 8 };
    gp_image_desc {
        struct_size: 0,
        kind: GP_IMAGE_2D,
        format,
        size: [width, 0, 0],
        buffer: null(),
        flags,
    }
}

#[test]
fn images_and_samplers_go_to_a_kernel() {
    let (device, queue, _) = open();
    let [picture, scaled] =
        [2, 4].map(|width| made(|out| unsafe { gp_image_create(device.0, &rgba8(width, 0), out) }));
    let kernel = made(|out| unsafe {
        gp_kernel_create(module(&device, "scale_hlsl").0, null(), null(), out)
    });
    let binding = asked(|out| unsafe { gp_kernel_get_binding(kernel.0, 0, out) });
    assert_eq!(
        (binding.kind, binding.image_kind, binding.access),
        (GP_BINDING_COMBINED_IMAGE, GP_IMAGE_2D, GP_ACCESS_READ)
    );
    ok(unsafe { gp_write_image(queue.0, picture.0, null(), [0_u32, 200].as_ptr().cast(), null()) });
    let launch = |sampler| {
        let args =
            [gp_arg_image(0, picture.0), gp_arg_sampler(0, sampler), gp_arg_image(2, scaled.0)];
        unsafe { gp_launch(queue.0, kernel.0, 1, 1, 1, args.as_ptr(), 3) }
    };
    let reds = || {
        asked(|out: *mut [u32; 4]| unsafe {
            gp_read_image(queue.0, scaled.0, null(), out.cast(), null())
        })
    };
    let linear = |mode| gp_sampler {
        struct_size: 0,
        filter: GP_FILTER_LINEAR,
        address: [mode, 0, 0],
        unnormalized: 0,
    };
    ok(launch(null()));
    assert_eq!(reds(), [0, 0, 200, 200]);
    ok(launch(&linear(GP_ADDRESS_REPEAT)));
    assert_eq!(reds(), [50, 50, 150, 150]);
    fails(launch(&linear(9)), GP_ERROR_INVALID_VALUE, "address 9");
}

#[test]
fn registered_memory_is_described_and_taken_by_kernels() {
    #[repr(align(256))]
    struct Words([u32; 128]);
    let ((device, queue, _), mut words) = (open(), Box::new(Words([3; 128])));
    let start = words.0[64..].as_mut_ptr().cast::<c_void>();
    ok(unsafe { gp_host_register(device.0, start, 128) });
    let info = asked(|out| unsafe { gp_pointer_get_info(start.wrapping_byte_add(100), out) });
    assert_eq!((info.placement, info.base, info.size), (GP_MEMORY_HOST, start, 128));
    fails(
        unsafe { gp_pointer_get_buffer(start, &mut null_mut()) },
        GP_ERROR_INVALID_VALUE,
        "registered",
    );
    let kernel =
        made(|out| unsafe { gp_kernel_create(module(&device, "mix").0, null(), null(), out) });
    let (ones, factor) = ([1_u32; 64], 2_u32);
    let args = [
        gp_arg_bytes(0, ones.as_ptr().cast(), 256),
        gp_arg_pointer(1, start),
        gp_arg_bytes(GP_PUSH, (&raw const factor).cast(), 4),
    ];
    ok(unsafe { gp_launch(queue.0, kernel.0, 1, 1, 1, args.as_ptr(), 3) });
    ok(gp_host_unregister(start));
    assert_eq!(words.0[..], [[3; 32], [3; 32], [7; 32], [3; 32]].concat());
}

#[test]
fn sharing_goes_through_every_call() {
    let device = made(|out| unsafe { gp_device_open(c"vulkan".as_ptr(), out) });
    let queue = made(|out| unsafe { gp_queue_create(device.0, null(), out) });
    let desc = gp_buffer_desc {
        data: c"abc".as_ptr().cast(),
        flags: GP_EXPORTABLE,
        ..unsafe { zeroed() }
    };
    let buffer = made(|out| unsafe { gp_buffer_create(device.0, 4, &desc, out) });
    let image = made(|out| unsafe { gp_image_create(device.0, &rgba8(1, GP_EXPORTABLE), out) });
    let [bytes, texels] = [buffer.0.cast(), image.0.cast()]
        .map(|object| asked(|out| unsafe { gp_export_memory(object, out) }));
    assert_eq!(
        [bytes.flags, texels.flags],
        [GP_SHARED_DEDICATED, GP_SHARED_DEDICATED | GP_SHARED_TILED]
    );
    let imported = made(|out| unsafe { gp_buffer_import(device.0, 4, &bytes, out) });
    made(|out| unsafe { gp_image_import(device.0, &rgba8(1, 0), &texels, out) });

    ok(gp_release_external(queue.0, buffer.0.cast()));
    let released = made(|out| unsafe { gp_queue_record(queue.0, out) });
    let fd = asked(|out| unsafe { gp_event_export(released.0, GP_EVENT_FD_POLLABLE, out) });
    ok(gp_queue_wait(
        queue.0,
        made(|out| unsafe { gp_event_import(null_mut(), GP_EVENT_FD_POLLABLE, fd, out) }).0,
    ));
    ok(gp_acquire_external(queue.0, imported.0.cast()));
    assert_eq!(
        asked(|out: *mut [u8; 4]| unsafe { gp_read(queue.0, imported.0, 0, out.cast(), 4) }),
        *b"abc\0"
    );
    assert_eq!([fd, bytes.fd, texels.fd].map(|fd| unsafe { libc::close(fd) }), [0; 3]);

    let [of_device, of_image] = [device.0.cast(), image.0.cast()]
        .map(|handle| asked(|out| unsafe { gp_get_native(handle, out) }));
    assert!(
        of_device.context != 0 && of_device.context == of_image.context && of_image.object != 0
    );
    fails(gp_release_external(queue.0, released.0.cast()), GP_ERROR_WRONG_HANDLE_TYPE, "gp_event");
    fails(
        unsafe { gp_event_import(device.0, GP_EVENT_FD_POLLABLE, -1, &mut null_mut()) },
        GP_ERROR_INVALID_VALUE,
        "-1",
    );
}
