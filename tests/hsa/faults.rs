//! Failures of the driver, and machines that lack a part.

use crate::model::{inject, with};
use gpuproxy::{ErrorKind, backends};
use gpuproxy_tests::{Rig, assert_fails, is_own_process, rerun};

const MIB: usize = 1 << 20;

#[test]
fn a_failed_allocation_or_lock_costs_only_the_call() {
    with(&[("HSA_MODEL_MEMORY_MIB", "256")], |rig| {
        let (kept, mut bytes) = (rig.buffer(&vec![7_u8; 200 * MIB]), vec![0_u8; MIB]);
        assert_fails(
            rig.device.create_buffer(100 * MIB as u64, &Default::default()),
            ErrorKind::OutOfMemory,
            &["104857600"],
        );
        inject(c"allocation");
        rig.assert_holds(&rig.buffer(&vec![1_u8; 20 * MIB]), &vec![1; 20 * MIB]);
        inject(c"lock");
        // SAFETY: it fails, and so lends nothing.
        let registered = unsafe { rig.device.register(bytes.as_mut_ptr(), MIB as u64) };
        assert!(registered.is_err_and(|error| error.to_string().contains("hsa_amd_memory_lock")));
        rig.assert_holds(&kept, &vec![7; 200 * MIB]);
    });
}

/// Has a download wait behind the kernel that fails.
fn lose(rig: Rig, injection: &std::ffi::CStr, mention: &str) {
    let (double, data, mut bytes) =
        (rig.kernel("double"), rig.buffer(&vec![1_u8; 8 * MIB]), vec![0; 8 * MIB]);
    rig.queue.finish().unwrap();
    inject(injection);
    let launched = rig.queue.launch(&double, [1; 3], &[gpuproxy::Arg::buffer(0, &data)]);
    assert_fails(
        launched.and_then(|()| rig.queue.read(&data, 0, &mut bytes)),
        ErrorKind::DeviceLost,
        &[mention],
    );
    assert_fails(rig.queue.finish(), ErrorKind::DeviceLost, &[mention]);
}

#[test]
fn a_queue_error_loses_the_device_which_opens_again() {
    with(&[], |rig| {
        lose(rig, c"queue_error", "a queue stopped");
        let (reopened, bytes) = (Rig::selected("hsa:0"), vec![2_u8; 8 * MIB]);
        reopened.assert_holds(&reopened.buffer(&bytes), &bytes);
    });
}

#[test]
fn a_memory_fault_loses_the_device_and_not_the_process() {
    with(&[], |rig| {
        lose(rig, c"memory_fault", "faulted at address");
        assert_fails(gpuproxy::open(Some("hsa:0")), ErrorKind::DeviceLost, &["new process"]);
        let other = Rig::selected("vulkan");
        other.assert_holds(&other.buffer(&[3_u8]), &[3]);
    });
}

#[test]
fn what_is_missing_is_named_and_other_backends_work() {
    if is_own_process() {
        let missing = std::env::var("MISSING").unwrap();
        assert_fails(backends().select(Some("hsa")), ErrorKind::NoDriver, &[&missing, "Install"]);
        let rig = Rig::unshared();
        return rig.assert_holds(&rig.buffer(&[3_u8]), &[3]);
    }
    let lacking =
        |missing, setting| drop(rerun(&[("GPUPROXY_BACKEND", ""), ("MISSING", missing), setting]));
    lacking("no AMD GPU", ("HSA_MODEL_GPUS", "0"));
    for (missing, library) in
        [("ROCm's runtime", "libhsa-runtime64.so.1"), ("ROCm's compiler", "libamd_comgr.so.2")]
    {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(library), "").unwrap();
        lacking(missing, ("LD_LIBRARY_PATH", folder.path().to_str().unwrap().to_owned().leak()));
    }
}

/// They share libLLVM, and two copies of clang on one of those abort the process.
#[test]
fn comgr_builds_beside_pocl_and_mesa() {
    for rig in ["opencl", "hsa", "vulkan"].map(Rig::selected) {
        let data = rig.buffer(&[1_u32, 2, 3, 4]);
        rig.run(&rig.kernel("double"), 1, &[&data]);
        assert_eq!(rig.read::<u32>(&data), [2, 4, 6, 8]);
    }
}

#[test]
fn the_environment_can_grow_between_builds() {
    if !is_own_process() {
        return drop(rerun(&[("GPUPROXY_CACHE_MIB", "0")]));
    }
    let grow = |names: std::ops::Range<u32>| {
        names.for_each(|name| {
            // SAFETY: no other thread of this process reads the environment meanwhile.
            unsafe { std::env::set_var(format!("GROWN_{name}"), "1") }
        })
    };
    grow(0..1);
    let rig = Rig::selected("hsa");
    grow(1..1000);
    assert_eq!(rig.kernel("double").interface().bindings.len(), 1);
}
