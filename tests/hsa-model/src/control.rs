//! The functions that tests find with `dlsym`.

use crate::counters::Counter;
use crate::driver::Driver;
use std::ffi::{CStr, c_char};
use std::str::FromStr;

/// # Safety
/// `what` is a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_model_inject(what: *const c_char, after: u64) {
    // SAFETY: the caller's promise.
    let injection = parse("injection", unsafe { CStr::from_ptr(what) });
    Driver::get().injections.arm(injection, after);
}

/// # Safety
/// `name` is a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_model_count(name: *const c_char) -> u64 {
    // SAFETY: the caller's promise.
    let counter = parse("counter", unsafe { CStr::from_ptr(name) });
    let driver = Driver::get();
    driver.counters.add(Counter::HdpFlushes, driver.file.take_hdp_flushes());
    driver.counters.read(counter)
}

fn parse<T: FromStr>(kind: &str, name: &CStr) -> T {
    name.to_string_lossy().parse().unwrap_or_else(|_| fatal!("no {kind} is named {name:?}"))
}
