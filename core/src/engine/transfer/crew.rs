//! Copies host memory on several threads, since one cannot fill a PCIe link.
//!
//! The caller always works too, and never waits for a helper that has not started.

use super::memcpy::{self, Method};
use super::plan::Reach;
use crate::host_copy::HostCopy;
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
/// With the caller, these write to an H100's memory as fast as any number.
const MAX_HELPERS_ACROSS_LINK: usize = 5;
/// Larger transfers would only flush the cache.
const MAX_CACHED_BYTES: u64 = 4 << 20;
/// Smaller copies are done before a helper could join in.
const MIN_SHARED_BYTES: usize = 128 << 10;

/// How a copy treats the caches, and how many helpers it can use.
#[derive(Clone, Copy)]
pub(super) struct Manner {
    method: Method,
    helpers: usize,
    /// The source is moved out of the core's own cache afterwards.
    pub demoting: bool,
}

impl Manner {
    /// For a part of a transfer of `total` bytes, within the host's memory.
    pub fn for_transfer(total: u64) -> Self {
        let method = if total > MAX_CACHED_BYTES { Method::StreamingStores } else { Method::Plain };
        Self { method, helpers: total as usize / MIN_SHARED_BYTES, demoting: false }
    }

    /// The same, into memory that the device reads next, which it does sooner if no core holds the lines.
    pub fn for_device(total: u64) -> Self {
        Self { method: Method::StreamingStores, ..Self::for_transfer(total) }
    }

    pub fn between(dst: Reach, src: Reach, total: u64) -> Self {
        let within = Self::for_transfer(total);
        match (dst, src) {
            (_, Reach::WriteCombined) => Self { method: Method::StreamingLoads, ..within },
            (Reach::WriteCombined, _) => Self {
                method: Method::StreamingStores,
                helpers: (2 * within.helpers).min(MAX_HELPERS_ACROSS_LINK),
                ..within
            },
            _ => within,
        }
    }

    /// # Safety
    /// As `std::ptr::copy_nonoverlapping`, for those of the rows' bytes.
    #[inline]
    unsafe fn copy(self, rows: &HostCopy, start: usize, size: usize) {
        if self.method == Method::StreamingLoads {
            memcpy::fence();
        }
        let mut demoted = 0;
        rows.each_run(start, size, |dst, src, size| {
            // SAFETY: the caller's promise.
            unsafe { memcpy::copy(dst, src, size, self.method) };
            demoted = demoted.max(src.addr() & !63);
            // Only lines that are done with, since a short run shares one with the next.
            while self.demoting && demoted + 64 <= src.addr() + size {
                memcpy::demote(src.with_addr(demoted));
                demoted += 64;
            }
        });
        if self.method != Method::Plain {
            memcpy::fence();
        }
    }
}

struct Job {
    rows: HostCopy,
    size: usize,
    piece: usize,
    manner: Manner,
    claimed: AtomicUsize,
    copied: AtomicUsize,
    helpers: AtomicUsize,
}

// SAFETY: the pointers are used only for pieces claimed, and `Copying` waits for all of those.
unsafe impl Send for Job {}
// SAFETY: as above; no two threads claim one piece.
unsafe impl Sync for Job {}

impl Job {
    /// False if none was left.
    fn copy_piece(&self) -> bool {
        let start = self.claimed.fetch_add(self.piece, Relaxed);
        let size = self.piece.min(self.size.saturating_sub(start));
        if size > 0 {
            // SAFETY: the piece is in range and this thread's alone, and the job's owner is still waiting.
            unsafe { self.manner.copy(&self.rows, start, size) };
            self.copied.fetch_add(size, Release);
        }
        size > 0
    }

    fn is_open(&self) -> bool {
        self.claimed.load(Relaxed) < self.size
    }
}

/// Where helpers look for work.
#[derive(Default)]
struct Board {
    jobs: RwLock<Vec<Arc<Job>>>,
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

    /// Joins the job that has the fewest helpers, so that an upload and a download go on side by side.
    fn join(&self) -> Option<Arc<Job>> {
        let jobs = self.jobs.read();
        let helpers = |job: &&Arc<Job>| job.helpers.load(Relaxed);
        let wanting = jobs.iter().filter(|job| job.is_open() && helpers(job) < job.manner.helpers);
        wanting.min_by_key(helpers).inspect(|job| _ = job.helpers.fetch_add(1, Relaxed)).cloned()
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
            let Some(job) = self.join() else {
                seen = postings;
                continue;
            };
            while job.copy_piece() && self.postings.load(Relaxed) == postings {}
            job.helpers.fetch_sub(1, Relaxed);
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
        let job = &self.0;
        while job.copy_piece() {}
        let start = Instant::now();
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
        unsafe { self.copy_as(rows, Manner::for_transfer(rows.size() as u64)) };
    }

    /// # Safety
    /// The same.
    #[inline]
    pub(super) unsafe fn copy_as(&self, rows: HostCopy, manner: Manner) {
        // SAFETY: the caller's promise.
        unsafe {
            match rows.size() {
                size @ ..MIN_SHARED_BYTES => manner.copy(&rows, 0, size),
                _ => drop(self.start(rows, manner)),
            }
        }
    }

    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.threads == MAX_THREADS
    }

    /// Calls as many helpers as the jobs under way, and a further one, can use.
    pub(super) fn rouse(&self, further: Manner) {
        let start_helpers =
            || (self.threads > 1).then(|| thread_pool("gp-copy", self.threads - 1).ok()).flatten();
        let Some(helpers) = self.helpers.get_or_init(start_helpers) else { return };
        let jobs = self.board.jobs.read();
        let busy: usize = jobs.iter().filter(|it| it.is_open()).map(|it| it.manner.helpers).sum();
        drop(jobs);
        self.board.wanted.store(helpers.current_num_threads().min(busy + further.helpers), Relaxed);
        if self.board.claim_call() {
            let board = self.board.clone();
            helpers.spawn(move || board.help());
        }
    }

    /// # Safety
    /// As `std::ptr::copy_nonoverlapping`, until the result is dropped, which it must be.
    pub(super) unsafe fn start(&self, rows: HostCopy, manner: Manner) -> Copying {
        let (size, (claimed, copied, helpers)) = (rows.size(), Default::default());
        let piece = (size / 64).next_power_of_two().clamp(16 << 10, 256 << 10);
        let job = Arc::new(Job { rows, size, piece, manner, claimed, copied, helpers });
        if size >= MIN_SHARED_BYTES {
            self.rouse(manner);
            let mut jobs = self.board.jobs.write();
            jobs.retain(|job| job.is_open());
            jobs.push(job.clone());
            drop(jobs);
            self.board.postings.fetch_add(1, Release);
        }
        Copying(job)
    }
}
