//! The model's counters and injections. They cover a whole process, so each test has its own.

use gpuproxy_tests::{Rig, is_own_process, rerun};
use std::ffi::{CStr, c_char, c_void};

fn symbol(library: *mut c_void, name: &CStr) -> *mut c_void {
    // SAFETY: the name is a C string.
    let address = unsafe { libc::dlsym(library, name.as_ptr()) };
    assert!(!address.is_null(), "no {name:?}; run this under tests/hsa-model/run");
    address
}

pub fn count(name: &CStr) -> u64 {
    // SAFETY: that is its signature.
    let count: extern "C" fn(*const c_char) -> u64 =
        unsafe { std::mem::transmute(symbol(libc::RTLD_DEFAULT, c"hsa_model_count")) };
    count(name.as_ptr())
}

/// Fails the next one.
pub fn inject(what: &CStr) {
    // SAFETY: that is its signature.
    let inject: extern "C" fn(*const c_char, u64) =
        unsafe { std::mem::transmute(symbol(libc::RTLD_DEFAULT, c"hsa_model_inject")) };
    inject(what.as_ptr(), 0);
}

fn rocr() -> *mut c_void {
    // SAFETY: it is loaded already.
    unsafe { libc::dlopen(c"libhsa-runtime64.so.1".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }
}

/// Or a later one.
pub fn is_rocm_6() -> bool {
    // SAFETY: the name is a C string.
    !unsafe { libc::dlsym(rocr(), c"hsa_amd_vmem_map".as_ptr()) }.is_null()
}

/// Takes ROCr's spare events, so that the next signal that is created shows in `events_created`.
pub fn use_up_spare_events() {
    // SAFETY: that is its signature.
    let create: extern "C" fn(i64, u32, *const u64, &mut u64) -> u32 =
        unsafe { std::mem::transmute(symbol(rocr(), c"hsa_signal_create")) };
    let before = count(c"events_created");
    while count(c"events_created") == before {
        assert_eq!(create(0, 0, std::ptr::null(), &mut 0), 0);
    }
}

/// How much each counter grows while `work` runs to its end.
pub fn growth<const N: usize>(rig: &Rig, names: [&CStr; N], work: impl FnOnce()) -> [u64; N] {
    rig.queue.finish().unwrap();
    let before = names.map(count);
    work();
    rig.queue.finish().unwrap();
    std::array::from_fn(|at| count(names[at]) - before[at])
}

/// Runs `test` on the first GPU, in a process with these settings.
pub fn with(settings: &[(&str, &str)], test: impl FnOnce(Rig)) {
    if is_own_process() { test(Rig::selected("hsa:0")) } else { drop(rerun(settings)) }
}
