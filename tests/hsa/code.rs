//! Code objects that clang makes.

use crate::model::is_rocm_6;
use gpuproxy::{Arg, ErrorKind, KernelDesc, Module, ModuleDesc, Result, Slot};
use gpuproxy_tests::{Rig, assert_fails, clang_for_amd, code};

fn compile(gpu: &str, version: u32) -> Vec<u8> {
    clang_for_amd(
        code("hidden.cl"),
        &format!("-mcpu={gpu} -mcode-object-version={version} -DVERSION={version}"),
    )
}

fn load(rig: &Rig, bytes: &[u8]) -> Result<Module> {
    // SAFETY: the kernel stays inside the buffer that it is given.
    rig.device.create_module(bytes, &unsafe { ModuleDesc::default().trusted() })
}

fn check(rig: &Rig, module: &Module) {
    let desc = KernelDesc { constants: &[], workgroup_size: Some([2, 1, 1]) };
    let (kernel, out, offset) =
        (module.create_kernel(None, &desc).unwrap(), rig.zeros(24), 10_u64.to_le_bytes());
    rig.queue
        .launch(
            &kernel,
            [3, 1, 1],
            &[Arg::buffer(0, &out), Arg::bytes(Slot::GLOBAL_OFFSET, &offset)],
        )
        .unwrap();
    assert_eq!(rig.read::<u32>(&out), [100, 121, 144, 169, 196, 225]);
}

#[test]
fn each_version_gets_its_hidden_arguments_and_scratch() {
    let rig = Rig::selected("hsa");
    for version in [4, 5] {
        check(&rig, &load(&rig, &compile("gfx1030", version)).unwrap());
    }
    match load(&rig, &compile("gfx1030", 6)) {
        loaded if is_rocm_6() => check(&rig, &loaded.unwrap()),
        refused => assert_fails(refused, ErrorKind::InvalidModule, &["does not load"]),
    }
}

#[test]
fn another_architectures_or_a_damaged_one_is_refused() {
    let (rig, whole) = (Rig::selected("hsa"), compile("gfx90a", 4));
    assert_fails(load(&rig, &whole), ErrorKind::InvalidModule, &["gfx1030"]);
    let whole = compile("gfx1030", 4);
    for length in (64..whole.len()).step_by(97) {
        assert_fails(load(&rig, &whole[..length]), ErrorKind::InvalidModule, &["code object"]);
    }
}
