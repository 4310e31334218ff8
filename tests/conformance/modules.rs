use crate::assert_fails;
use gpuproxy::ConstantValue::{Float, Int};
use gpuproxy::{
    BindingKind, Constant, ConstantKey, ConstantValue, ErrorKind, KernelDesc, ModuleDesc,
    ScalarType, Slot,
};
use gpuproxy_tests::{Rig, code};

fn by_id(id: u32, value: ConstantValue) -> Constant {
    Constant { key: ConstantKey::Id(id), value }
}

fn by_name(name: &str, value: ConstantValue) -> Constant {
    Constant { key: ConstantKey::Name(name.into()), value }
}

#[test]
fn reflection_lists_what_a_kernel_uses() {
    let kernel = Rig::open().kernel("sets");
    let interface = kernel.interface();
    let bindings: Vec<_> = interface
        .bindings
        .iter()
        .map(|it| (it.slot, &*it.name, it.kind, it.count, it.reads, it.writes, it.min_size))
        .collect();
    assert_eq!(
        bindings,
        [
            (Slot(7), "Sums", BindingKind::Storage, Some(1), false, true, 0),
            (Slot::new(1, 0), "Scale", BindingKind::Uniform, Some(1), true, false, 32),
            (Slot::new(11, 2), "terms", BindingKind::Storage, Some(3), true, false, 0),
        ]
    );
    assert_eq!(
        (interface.push.size, interface.push.padded_size, interface.workgroup_size),
        (12, 16, [4, 1, 1])
    );
}

#[test]
fn constants_are_set_by_id_by_name_and_through_the_workgroup_size() {
    let rig = Rig::open();
    let module = rig.module("constants").unwrap();
    let gain = module.constants().iter().find(|constant| constant.name == "GAIN").unwrap();
    assert_eq!((gain.id, gain.ty), (Some(2), ScalarType::Float(32)));

    let results = |constants: &[Constant], workgroup_size| {
        let (kernel, results) = (
            module.create_kernel(None, &KernelDesc { constants, workgroup_size }).unwrap(),
            rig.zeros(20),
        );
        rig.run(&kernel, 1, &[&results]);
        (
            rig.read::<i32>(&results),
            kernel.interface().workgroup_size,
            kernel.interface().shared_memory,
        )
    };
    assert_eq!(results(&[], None), (vec![1, -5, 150, 0, 5], [1, 2, 1], 20));
    let constants = [
        by_id(0, Int(8)),
        by_name("OFFSET", Int(-70)),
        by_id(2, Int(4)),
        by_name("NEGATE", Int(1)),
        by_id(4, Int(3 << 40)),
        by_name("SLOTS", Float(10.0)),
        by_id(99, Int(1)),
    ];
    assert_eq!(results(&constants, None), (vec![8, 70, 400, 3, 21], [8, 2, 1], 84));
    assert_eq!(
        results(&[by_id(2, Float(0.25))], Some([32, 2, 1])),
        (vec![32, -5, 25, 0, 5], [32, 2, 1], 20)
    );
}

#[test]
fn constants_that_do_not_fit_are_refused() {
    let module = Rig::open().module("constants").unwrap();
    let with = |constant, workgroup_size| {
        module.create_kernel(None, &KernelDesc { constants: &[constant], workgroup_size })
    };
    assert_fails(with(by_name("GIAN", Int(1)), None), ErrorKind::NotFound, &["GIAN", "GAIN"]);
    assert_fails(with(by_id(5, Int(-1)), None), ErrorKind::InvalidValue, &["SLOTS", "u32", "-1"]);
    assert_fails(with(by_id(1, Float(0.5)), None), ErrorKind::InvalidValue, &["OFFSET", "0.5"]);
    assert_fails(with(by_id(0, Int(0)), None), ErrorKind::InvalidValue, &["workgroup size"]);
    assert_fails(with(by_id(0, Int(100_000)), None), ErrorKind::Limit, &["100000"]);
    assert_fails(with(by_id(5, Int(1 << 20)), None), ErrorKind::Limit, &["shared memory"]);
    assert_fails(
        with(by_id(1, Int(0)), Some([4, 4, 1])),
        ErrorKind::InvalidValue,
        &["[4, 2, 1]", "[4, 4, 1]"],
    );
}

#[test]
fn wgsl_has_entry_points_and_overrides() {
    let rig = Rig::open();
    let (module, data) = (rig.module("two_entries.wgsl").unwrap(), rig.buffer(&[1_u32, 2, 3, 4]));
    assert_eq!(module.entry_points(), ["add", "square"]);
    for constants in [
        &[][..],
        &[by_id(7, Int(10)), by_name("width", Int(2))],
        &[by_name("step", Int(100)), by_name("width", Int(1))],
    ] {
        rig.run(
            &module
                .create_kernel(Some("add"), &KernelDesc { constants, workgroup_size: None })
                .unwrap(),
            1,
            &[&data],
        );
    }
    rig.run(&module.create_kernel(Some("square"), &Default::default()).unwrap(), 1, &[&data]);
    assert_eq!(rig.read::<u32>(&data), [112 * 112, 13 * 13, 16, 25]);
    assert_fails(
        module.create_kernel(None, &Default::default()),
        ErrorKind::InvalidValue,
        &["add", "square"],
    );
    assert_fails(
        module.create_kernel(Some("cube"), &Default::default()),
        ErrorKind::NotFound,
        &["cube", "square"],
    );
}

#[test]
fn files_load_as_people_save_them() {
    let (rig, folder) = (Rig::open(), tempfile::tempdir().unwrap());
    let text = str::from_utf8(code("two_entries.wgsl")).unwrap();
    let big_endian: Vec<u8> =
        code("double").chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    for (name, contents, entry, expected) in [
        (
            "from Windows.WGSL",
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
            "square",
            9,
        ),
        ("plain.spv", code("double").to_vec(), "main", 6),
        ("big-endian.spv", big_endian, "main", 6),
    ] {
        let (path, data) = (folder.path().join(name), rig.buffer(&[3_u32; 4]));
        std::fs::write(&path, contents).unwrap();
        let module = rig.device.load_module(&path, &Default::default()).unwrap();
        rig.run(&module.create_kernel(Some(entry), &Default::default()).unwrap(), 1, &[&data]);
        assert_eq!(rig.read::<u32>(&data), [expected; 4], "{name}");
    }
    assert_fails(
        rig.device.load_module(folder.path().join("absent.spv"), &Default::default()),
        ErrorKind::Io,
        &["absent.spv"],
    );
    assert_fails(
        rig.device.load_module("/dev/zero", &Default::default()),
        ErrorKind::Limit,
        &["67108864"],
    );
}

#[test]
fn an_unchecked_module_gives_the_same_results() {
    let rig = Rig::open();
    // SAFETY: the kernel's four threads stay inside the four words.
    let module = rig
        .device
        .create_module(code("double"), &unsafe { ModuleDesc::default().unchecked() })
        .unwrap();
    let data = rig.buffer(&[1_u32, 2, 3, 4]);
    rig.run(&module.create_kernel(None, &Default::default()).unwrap(), 1, &[&data]);
    assert_eq!(rig.read::<u32>(&data), [2, 4, 6, 8]);
}
