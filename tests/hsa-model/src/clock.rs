//! The system's clock and the GPUs'.

pub const SYSTEM_HZ: u64 = 1_000_000_000;
/// Unlike the system's, so that a timestamp that nobody translated is plainly wrong.
pub const GPU_HZ: u64 = 100_000_000;

pub fn system_ticks() -> u64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `now` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_BOOTTIME, &mut now) };
    now.tv_sec as u64 * SYSTEM_HZ + now.tv_nsec as u64
}

pub fn to_gpu_ticks(system_ticks: u64) -> u64 {
    system_ticks / (SYSTEM_HZ / GPU_HZ)
}

pub fn gpu_ticks() -> u64 {
    to_gpu_ticks(system_ticks())
}

/// For an engine to let go of something, which it does within a few instructions or one chunk.
pub fn wait_briefly_until(done: impl Fn() -> bool) {
    while !done() {
        std::thread::sleep(std::time::Duration::from_micros(20));
    }
}
