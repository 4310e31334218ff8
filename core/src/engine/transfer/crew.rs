//! Copies host memory on several threads, since one cannot fill a PCIe link.
//!
//! The caller always works too, and never waits for a helper that has not started.

use crate::hal::Mapping;
use crate::rect::HostCopy;
use crate::threads::thread_pool;
use parking_lot::RwLock;
use rayon_core::ThreadPool;
use std::sync::atomic::{AtomicUsize, Ordering::*};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// Longer than the gap between the chunks of a transfer, so that helpers are woken once for each.
const LINGER: Duration = Duration::from_micros(200);
/// With the caller. An H100's link is full with this many.
const MAX_THREADS: usize = 12;
/// Larger transfers would only flush the cache.
const MAX_CACHED_BYTES: u64 = 4 << 20;
/// A shorter run has too few whole cache lines to gain from streaming stores.
#[cfg(target_arch = "x86_64")]
const MIN_STREAMED_BYTES: usize = 512;
/// Smaller copies are done before a helper could join in.
const MIN_SHARED_BYTES: usize = 128 << 10;

/// How a copy treats the caches.
#[derive(Clone, Copy)]
pub(super) struct Manner {
    /// Of the transfer that the copy is a part of.
    pub total: u64,
    /// Stores go around the cache, which saves reading what is about to be overwritten.
    streaming: bool,
    /// The source is moved out of the core's own cache afterwards.
    pub demoting: bool,
}

impl Manner {
    pub fn for_transfer(total: u64) -> Self {
        Self { total, streaming: total > MAX_CACHED_BYTES, demoting: false }
    }
}

struct Job {
    rows: HostCopy,
    size: usize,
    piece: usize,
    manner: Manner,
    claimed: AtomicUsize,
    copied: AtomicUsize,
}

// SAFETY: the pointers are used only for pieces claimed, and `Copying` waits for all of those.
unsafe impl Send for Job {}
// SAFETY: as above; no two threads claim one piece.
unsafe impl Sync for Job {}

impl Job {
    fn work(&self) {
        loop {
            let start = self.claimed.fetch_add(self.piece, Relaxed);
            if start >= self.size {
                return;
            }
            let size = self.piece.min(self.size - start);
            let mut demoted = 0;
            self.rows.each_run(start, size, |dst, src, size| {
                // SAFETY: the run is in range and this thread's alone, and the job's owner is still waiting.
                unsafe { copy(dst, src, size, self.manner.streaming) };
                demoted = demoted.max(src.addr() & !63);
                // Only lines that are done with, since a short run shares one with the next.
                while self.manner.demoting && demoted + 64 <= src.addr() + size {
                    demote(src.with_addr(demoted));
                    demoted += 64;
                }
            });
            #[cfg(target_arch = "x86_64")]
            // SAFETY: it only orders the streaming stores before what follows.
            unsafe {
                std::arch::x86_64::_mm_sfence();
            }
            self.copied.fetch_add(size, Release);
        }
    }
}

#[inline]
fn demote(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it is a hint, which never faults, and which a processor without it ignores.
    unsafe {
        std::arch::asm!("cldemote [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// # Safety
/// As `std::ptr::copy_nonoverlapping`.
#[inline]
unsafe fn copy(dst: *mut u8, src: *const u8, size: usize, streaming: bool) {
    #[cfg(target_arch = "x86_64")]
    if streaming && size >= MIN_STREAMED_BYTES {
        use std::arch::x86_64::{_mm_loadu_si128, _mm_stream_si128};
        let head = dst.align_offset(64);
        let tail = head + (size - head) / 64 * 64;
        // SAFETY: the three parts make up the range, and the middle one is aligned.
        unsafe {
            dst.copy_from_nonoverlapping(src, head);
            for line in (head..tail).step_by(64) {
                let values =
                    [0, 16, 32, 48].map(|at| (at, _mm_loadu_si128(src.add(line + at).cast())));
                values
                    .into_iter()
                    .for_each(|(at, value)| _mm_stream_si128(dst.add(line + at).cast(), value));
            }
            dst.add(tail).copy_from_nonoverlapping(src.add(tail), size - tail);
        }
        return;
    }
    let _ = streaming;
    // SAFETY: the caller's promise.
    unsafe { dst.copy_from_nonoverlapping(src, size) }
}

/// Where helpers look for work.
#[derive(Default)]
struct Board {
    job: RwLock<Option<Arc<Job>>>,
    postings: AtomicUsize,
    /// Helpers that are awake or have been called, and how many there should be.
    called: AtomicUsize,
    wanted: AtomicUsize,
}

impl Board {
    fn claim_call(&self) -> bool {
        self.called
            .fetch_update(Relaxed, Relaxed, |called| {
                (called < self.wanted.load(Relaxed)).then_some(called + 1)
            })
            .is_ok()
    }

    fn help(self: Arc<Self>) {
        // Waking a thread takes microseconds, so helpers wake one another.
        for _ in (0..2).take_while(|_| self.claim_call()) {
            let board = self.clone();
            rayon_core::spawn(move || board.help());
        }
        let (mut seen, mut last_work) = (0, Instant::now());
        while last_work.elapsed() < LINGER {
            let postings = self.postings.load(Acquire);
            if postings == seen {
                std::thread::yield_now();
                continue;
            }
            seen = postings;
            let job = self.job.read().clone();
            job.inspect(|job| job.work());
            last_work = Instant::now();
        }
        self.called.fetch_sub(1, Relaxed);
    }
}

/// Copies host memory on several cores.
pub struct Crew {
    /// With the caller.
    threads: usize,
    /// `None` where there is one core, or no thread can be started.
    helpers: OnceLock<Option<ThreadPool>>,
    board: Arc<Board>,
}

/// A copy under way. Dropping it joins in, and returns when all is copied.
pub(super) struct Copying(Arc<Job>);

impl Drop for Copying {
    fn drop(&mut self) {
        let (job, start) = (&self.0, Instant::now());
        job.work();
        while job.copied.load(Acquire) < job.size {
            if start.elapsed() < LINGER { std::hint::spin_loop() } else { std::thread::yield_now() }
        }
    }
}

impl Default for Crew {
    fn default() -> Self {
        // Some cores are left for the lanes' workers and the driver.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            threads: (cores - cores / 4).min(MAX_THREADS),
            helpers: OnceLock::new(),
            board: Arc::default(),
        }
    }
}

impl Crew {
    /// # Safety
    /// As `std::ptr::copy_nonoverlapping`.
    pub unsafe fn copy(&self, rows: HostCopy) {
        // SAFETY: the caller's promise.
        drop(unsafe { self.start(rows, Manner::for_transfer(rows.size() as u64)) });
    }

    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.threads == MAX_THREADS
    }

    /// Calls as many helpers as a transfer of `total` bytes can use.
    pub(super) fn rouse(&self, total: u64) {
        let start_helpers =
            || (self.threads > 1).then(|| thread_pool("gp-copy", self.threads - 1).ok()).flatten();
        let Some(helpers) = self.helpers.get_or_init(start_helpers) else { return };
        self.board
            .wanted
            .store(helpers.current_num_threads().min(total as usize / MIN_SHARED_BYTES), Relaxed);
        if self.board.claim_call() {
            let board = self.board.clone();
            helpers.spawn(move || board.help());
        }
    }

    /// # Safety
    /// As `std::ptr::copy_nonoverlapping`, until the result is dropped, which it must be.
    pub(super) unsafe fn start(&self, rows: HostCopy, manner: Manner) -> Copying {
        let size = rows.size();
        let piece = (size / 64).next_power_of_two().clamp(16 << 10, 256 << 10);
        let job = Arc::new(Job { rows, size, piece, manner, claimed: 0.into(), copied: 0.into() });
        if size >= MIN_SHARED_BYTES {
            *self.board.job.write() = Some(job.clone());
            self.board.postings.fetch_add(1, Release);
            self.rouse(manner.total);
        }
        Copying(job)
    }

    /// # Safety
    /// The mapping is writable for the length of `src`.
    #[inline]
    pub(super) unsafe fn copy_to_device(&self, dst: Mapping, src: &[u8]) {
        let (address, size) = (dst.address.as_ptr(), src.len());
        let manner = Manner::for_transfer(size as u64);
        // SAFETY: the caller's promise. The source can be in the same buffer only where it is small.
        unsafe {
            match size {
                _ if size as u64 <= super::plan::MAX_INLINE => {
                    address.copy_from(src.as_ptr(), size)
                }
                _ if dst.cached => {
                    drop(self.start(HostCopy::linear(address, src.as_ptr(), size), manner))
                }
                _ => drop(self.start(
                    HostCopy::linear(address, src.as_ptr(), size),
                    Manner { streaming: true, ..manner },
                )),
            }
        }
    }

    /// # Safety
    /// The mapping is readable and `dst` writable for `size` bytes, and they do not overlap.
    pub(super) unsafe fn copy_from_device(&self, dst: *mut u8, src: Mapping, size: usize) {
        let address = src.address.as_ptr();
        // SAFETY: the caller's promise.
        unsafe {
            match size {
                ..MIN_SHARED_BYTES => dst.copy_from_nonoverlapping(address, size),
                _ => drop(self.start(
                    HostCopy::linear(dst, address, size),
                    Manner::for_transfer(size as u64),
                )),
            }
        }
    }
}
