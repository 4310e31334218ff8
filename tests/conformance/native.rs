//! Backends' own forms of code. Every other backend must refuse them, and name the one that does not.

use crate::assert_fails;
use gpuproxy::ErrorKind::*;
use gpuproxy::native::{BuildOptions, Header, NativeFormat};
use gpuproxy::{
    Arg, ArgValue, BindingKind, Kernel, KernelDesc, Module, ModuleDesc, ModuleFormat, Placement,
    Result, Slot,
};
use gpuproxy_tests::{Rig, code, each_rig};

pub fn trusted(format: Option<NativeFormat>, build: BuildOptions) -> ModuleDesc {
    // SAFETY: the suite's kernels stay inside the buffers that it gives them.
    let mut desc = unsafe { ModuleDesc::default().trusted() };
    (desc.format, desc.build) = (format.map(ModuleFormat::Native), build);
    desc
}

fn source(rig: &Rig, text: &str, build: BuildOptions) -> Result<Module> {
    rig.device.create_module(text.as_bytes(), &trusted(Some(NativeFormat::OpenClC), build))
}

pub fn takes_opencl(rig: &Rig) -> bool {
    let takes = rig.device.adapter().backend() != "vulkan";
    if !takes {
        assert_fails(
            source(rig, "", Default::default()),
            Unsupported,
            &["OpenCL C", "opencl backend"],
        );
    }
    takes
}

fn sample(rig: &Rig) -> Option<Module> {
    let build = BuildOptions { options: "-D FACTOR=3\r\n", ..Default::default() };
    let as_windows_saves_it =
        format!("\u{feff}{}", str::from_utf8(code("native.cl")).unwrap().replace('\n', "\r\n"));
    takes_opencl(rig).then(|| source(rig, &as_windows_saves_it, build).unwrap())
}

fn kernel(module: &Module, entry: &str) -> Kernel {
    module.create_kernel(Some(entry), &Default::default()).unwrap()
}

/// The first word that a kernel of one pointer writes.
pub fn answer(rig: &Rig, module: &Module) -> i32 {
    let out = rig.zeros(4);
    rig.run(&module.create_kernel(None, &Default::default()).unwrap(), 1, &[&out]);
    rig.read(&out)[0]
}

const SETTINGS: [u32; 3] = [2_f32.to_bits(), 1000, 0];
const WIDE: [f32; 4] = [0., 0., 0., 30_000.];

/// For `everything`, but for its first three parameters.
fn fixed_arguments() -> [Arg<'static>; 4] {
    let scratch = Arg { slot: Slot(3), value: ArgValue::Local(16) };
    [
        scratch,
        Arg::bytes(4, bytemuck::bytes_of(&SETTINGS)),
        Arg::bytes(5, &[200]),
        Arg::bytes(6, bytemuck::bytes_of(&WIDE)),
    ]
}

#[test]
fn opencl_c_takes_every_kind_of_argument() {
    each_rig(|rig| {
        let Some(module) = sample(rig) else { return };
        let (table, extra) = (rig.buffer(&[0, 400_000]), rig.buffer(&[[0; 128], [5_000_000; 128]]));
        let null = Arg { slot: Slot(1), value: ArgValue::Null };
        let (size, offset) = (
            Arg::bytes(Slot::WORKGROUP_SIZE, &[2, 0, 0, 0]),
            Arg::bytes(Slot::GLOBAL_OFFSET, &[4, 0, 0, 0, 0, 0, 0, 0]),
        );
        let by_desc = module
            .create_kernel(
                Some("everything"),
                &KernelDesc { constants: &[], workgroup_size: Some([4, 1, 1]) },
            )
            .unwrap();
        for placement in [Placement::Device, Placement::Host] {
            let out = rig.placed(32, placement);
            let launch = |kernel, groups, args: &[Arg]| {
                rig.queue
                    .launch(
                        kernel,
                        [groups, 1, 1],
                        &[&[Arg::buffer(0, &out)], args, &fixed_arguments()].concat(),
                    )
                    .unwrap();
            };
            let at_launch = kernel(&module, "everything");
            launch(&by_desc, 1, &[null, Arg::buffer(2, &table)]);
            launch(
                &at_launch,
                2,
                &[Arg::range(1, &extra, 512, 4), Arg::bytes(2, &[0; 8]), size, offset],
            );
            assert_eq!(
                rig.read::<i32>(&out),
                [431_206, 431_204, 431_202, 431_200, 5_031_210, 5_031_208, 5_031_214, 5_031_212]
            );
            rig.run(&kernel(&module, "fixed"), 2, &[&out]);
            assert_eq!(rig.read::<i32>(&out), [0, 3, 6, 9, 0, 3, 6, 9]);
        }
    });
}

#[test]
fn parameters_are_described_and_checked() {
    let rig = Rig::open();
    let Some(module) = sample(&rig) else { return };
    let (everything, fixed, out) =
        (kernel(&module, "everything"), kernel(&module, "fixed"), rig.zeros(1024));
    let described: Vec<_> = everything
        .interface()
        .bindings
        .iter()
        .map(|it| (&*it.name, it.kind, it.writes, it.min_size))
        .collect();
    assert_eq!(
        described,
        [
            ("out", BindingKind::Storage, true, 0),
            ("optional", BindingKind::Storage, false, 0),
            ("table", BindingKind::Uniform, false, 0),
            ("scratch", BindingKind::Local, false, 0),
            ("settings", BindingKind::Value, false, 12),
            ("small", BindingKind::Value, false, 1),
            ("wide", BindingKind::Value, false, 16),
        ]
    );
    assert_eq!(
        (everything.interface().workgroup_size, fixed.interface().workgroup_size),
        ([0; 3], [4, 1, 1])
    );

    let good = [&[0, 1, 2].map(|slot| Arg::buffer(slot, &out))[..], &fixed_arguments()].concat();
    let with = |bad: Arg| {
        let others = good.iter().copied().filter(|arg| arg.slot != bad.slot);
        rig.queue.launch(&everything, [1; 3], &others.chain([bad]).collect::<Vec<_>>())
    };
    assert_fails(
        rig.queue.launch(&everything, [1; 3], &good[..6]),
        MissingArgument,
        &["parameter 6 wide"],
    );
    assert_fails(with(Arg::bytes(4, &[0; 9])), ArgumentSize, &["settings", "9", "12"]);
    assert_fails(with(Arg::bytes(0, &[0; 8])), InvalidValue, &["pointer"]);
    assert_fails(with(Arg::buffer(3, &out)), InvalidValue, &["local memory"]);
    assert_fails(with(Arg::range(0, &out, 4, 4)), InvalidValue, &["multiple"]);
    assert_fails(
        with(Arg { slot: Slot(3), value: ArgValue::Local(1 << 30) }),
        Limit,
        &["107374182", "local memory"],
    );
    assert_fails(with(Arg::bytes(Slot::WORKGROUP_SIZE, &[0, 0, 1, 0])), Limit, &["65536"]);
    assert_fails(with(Arg::bytes(Slot::GLOBAL_OFFSET, &[0; 4])), ArgumentSize, &["8 bytes"]);
    let other_size = [Arg::buffer(0, &out), Arg::bytes(Slot::WORKGROUP_SIZE, &[8, 0, 0, 0])];
    assert_fails(rig.queue.launch(&fixed, [1; 3], &other_size), InvalidValue, &["[4, 1, 1]"]);
    assert_fails(
        rig.queue.launch(&fixed, [1, 100_000, 1], &other_size[..1]),
        Limit,
        &["native", "100000"],
    );
    assert_fails(
        rig.queue.launch(&rig.kernel("double"), [1; 3], &other_size),
        Unsupported,
        &["portable"],
    );
    rig.assert_holds(&out, &[0; 1024]);
}

#[test]
fn a_failed_build_gives_its_log() {
    let rig = Rig::open();
    let with_options = BuildOptions { options: "-O2", ..Default::default() };
    assert_fails(
        rig.device.create_module(code("mix"), &trusted(None, with_options)),
        InvalidValue,
        &["native"],
    );
    if takes_opencl(&rig) {
        assert_fails(
            source(&rig, "\n__kernel void k(void) { mistyped = 1; }", Default::default()),
            BuildFailed,
            &["mistyped", ":2:"],
        );
        assert!(
            source(&rig, "#warning take care\n__kernel void k(void) {}", Default::default())
                .unwrap()
                .log()
                .contains("take care")
        );
        let untrusted = ModuleDesc::of_format(ModuleFormat::Native(NativeFormat::OpenClC));
        assert_fails(rig.device.create_module(b"", &untrusted), InvalidValue, &["trusted"]);
    }
}

#[test]
fn sources_are_compiled_with_headers_and_linked() {
    let rig = Rig::open();
    if !takes_opencl(&rig) {
        return;
    }
    let headers = &[
        Header { name: "twice.h", text: b"int twice(int value);" },
        Header { name: "base.h", text: b"#define BASE 21" },
    ];
    let (whole, object) = (
        BuildOptions { headers, ..Default::default() },
        BuildOptions { headers, compile_only: true, options: "" },
    );
    let caller = "#include \"twice.h\"\n#include \"base.h\"\n__kernel void k(__global int *out) { *out = twice(BASE); }\n";
    let callee = "int twice(int value) { return 2 * value; }";
    assert_eq!(answer(&rig, &source(&rig, &[caller, callee].concat(), whole).unwrap()), 42);
    // The second time, all of it may come from the cache.
    for _ in 0..2 {
        let objects = [caller, callee].map(|text| source(&rig, text, object).unwrap());
        let linked = rig.device.link_modules(&[&objects[0], &objects[1]], "").unwrap();
        assert_eq!(answer(&rig, &linked), 42);
        assert_fails(rig.device.link_modules(&[&linked], ""), InvalidValue, &["separately"]);
    }
    let escaping =
        BuildOptions { headers: &[Header { name: "../x.h", text: b"" }], ..Default::default() };
    assert_fails(source(&rig, callee, escaping), InvalidValue, &["../x.h"]);
}

#[test]
fn a_binary_loads_again() {
    let rig = Rig::open();
    let Some(module) = sample(&rig) else { return };
    let (own, other) = match rig.device.adapter().backend() {
        "hsa" => (NativeFormat::CodeObject, NativeFormat::OpenClBinary),
        _ => (NativeFormat::OpenClBinary, NativeFormat::CodeObject),
    };
    let load_as = |format, bytes: &[u8]| {
        rig.device.create_module(bytes, &trusted(Some(format), Default::default()))
    };
    let load = |bytes: &[u8]| load_as(own, bytes);
    assert_fails(load_as(other, &module.binary().unwrap()), Unsupported, &["backend does"]);
    let (loaded, out) = (load(&module.binary().unwrap()).unwrap(), rig.zeros(16));
    let args = [&[0, 1, 2].map(|slot| Arg::buffer(slot, &out))[..], &fixed_arguments()].concat();
    rig.queue.launch(&kernel(&loaded, "everything"), [1; 3], &args).unwrap();
    assert_eq!(rig.read::<i32>(&out), [31_200, 0, 0, 0]);
    assert!(
        load(b"no binary of any driver")
            .is_err_and(|error| matches!(error.kind(), InvalidModule | BuildFailed))
    );
}

#[test]
fn kernel_spirv_runs_where_the_driver_takes_it() {
    let rig = Rig::open();
    match rig.device.create_module(code("kernel_flavour"), &trusted(None, Default::default())) {
        Ok(module) => assert_eq!(answer(&rig, &module), 42),
        refused => assert_fails(refused, Unsupported, &["Kernel SPIR-V"]),
    }
}

#[test]
fn a_grid_of_work_items_can_outnumber_the_devices_groups() {
    const ITEMS: u32 = 5 << 20;
    let rig = Rig::open();
    if takes_opencl(&rig) {
        let text = "__kernel void k(__global uchar *out) { out[get_global_id(0)] = 7; }";
        let (module, out) =
            (source(&rig, text, Default::default()).unwrap(), rig.zeros(ITEMS as usize));
        rig.run(&kernel(&module, "k"), ITEMS, &[&out]);
        rig.assert_holds(&out, &vec![7; ITEMS as usize]);
    }
}

#[test]
fn too_many_bytes_by_value_are_refused_and_the_device_goes_on() {
    let rig = Rig::open();
    if !takes_opencl(&rig) {
        return;
    }
    let tables = String::from_iter((1..=5).map(|index| format!(", __constant int *table{index}")));
    let text = format!("__kernel void k(__global int *out{tables}) {{ *out = *table5; }}");
    let module = source(&rig, &text, BuildOptions::default()).unwrap();
    let (kernel, out) = (module.create_kernel(None, &KernelDesc::default()).unwrap(), rig.zeros(4));
    let launch = |table: &[u8]| {
        let tables = (1..=5).map(|slot| Arg::bytes(slot, table));
        rig.queue.launch(&kernel, [1; 3], &Vec::from_iter(tables.chain([Arg::buffer(0, &out)])))
    };
    assert_fails(launch(&[1; 60_000]), Limit, &["300000", "262144"]);
    launch(&[2; 50_000]).unwrap();
    assert_eq!(rig.read::<u8>(&out), [2; 4]);
}
