//! Host memory for when `malloc` has none, since a Rust allocation that fails ends the process.
//!
//! What is under way goes on from the reserve. Once too much of that is in use, new work is refused.

use gpuproxy_core::{Result, ensure};
use linked_list_allocator::Heap;
use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Only address space, until it is used.
const RESERVE_BYTES: usize = 32 << 20;
/// Calls are refused beyond this much. It is also the largest piece: what can be larger is asked for in a way that may fail.
const LOW_WATER: usize = RESERVE_BYTES / 4;
/// The calls that give memory back, let queued work end, or save data.
const NEVER_REFUSED: &[&str] = &[
    "gp_retain",
    "gp_release",
    "gp_free",
    "gp_host_unregister",
    "gp_unmap",
    "gp_unmap_image",
    "gp_read",
    "gp_read_rect",
    "gp_read_image",
    "gp_memcpy",
    "gp_queue_resume",
    "gp_queue_finish",
    "gp_event_signal",
    "gp_event_wait",
    "gp_event_wait_all",
    "gp_event_wait_any",
    "gp_group_end",
    "gp_group_finish",
];

static mut RESERVE: [u8; RESERVE_BYTES] = [0; RESERVE_BYTES];
/// The standard lock, since it allocates nothing.
static HEAP: Mutex<Heap> = Mutex::new(Heap::empty());
static IS_LOW: AtomicBool = AtomicBool::new(false);

fn heap() -> MutexGuard<'static, Heap> {
    HEAP.lock().unwrap_or_else(PoisonError::into_inner)
}

#[inline]
fn is_reserved(start: *mut u8) -> bool {
    start.addr().wrapping_sub((&raw const RESERVE).addr()) < RESERVE_BYTES
}

#[cold]
fn take(layout: Layout) -> *mut u8 {
    let mut heap = heap();
    if heap.size() == 0 {
        // SAFETY: nothing else uses the reserve, and this is the first time.
        unsafe { heap.init((&raw mut RESERVE).cast(), RESERVE_BYTES) };
    }
    let start = (layout.size() <= LOW_WATER).then(|| heap.allocate_first_fit(layout).ok());
    IS_LOW.store(heap.used() > LOW_WATER, Relaxed);
    start.flatten().map_or(null_mut(), NonNull::as_ptr)
}

/// # Safety
/// It is from [`take`], with that layout.
#[cold]
unsafe fn give_back(start: *mut u8, layout: Layout) {
    // A forked child may have the lock in any state.
    if gpuproxy_core::fork::is_child() {
        return;
    }
    let mut heap = heap();
    // SAFETY: the caller's promise.
    unsafe { heap.deallocate(NonNull::new_unchecked(start), layout) };
    IS_LOW.fetch_and(heap.used() > LOW_WATER, Relaxed);
}

/// The allocator of libgpuproxy. A Rust program keeps its own.
pub struct WithReserve;

// SAFETY: each piece is the system's or the reserve's, which its address tells, and goes back where it came from.
unsafe impl GlobalAlloc for WithReserve {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        let start = unsafe { System.alloc(layout) };
        if start.is_null() { take(layout) } else { start }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise, and a piece of the reserve has that size.
        unsafe {
            let zeroed = |start: &NonNull<u8>| start.write_bytes(0, layout.size());
            NonNull::new(System.alloc_zeroed(layout))
                .or_else(|| NonNull::new(take(layout)).inspect(zeroed))
                .map_or(null_mut(), NonNull::as_ptr)
        }
    }

    #[inline]
    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe {
            if is_reserved(start) {
                give_back(start, layout)
            } else {
                System.dealloc(start, layout)
            }
        }
    }

    unsafe fn realloc(&self, start: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise, and the two pieces are apart.
        unsafe {
            let mut moved =
                if is_reserved(start) { null_mut() } else { System.realloc(start, layout, size) };
            if moved.is_null() {
                moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(start, size.min(layout.size()));
                    self.dealloc(start, layout);
                }
            }
            moved
        }
    }
}

/// Before the body of an entry point.
#[inline]
pub(super) fn check(entry_point: fn() -> &'static str) -> Result<()> {
    if IS_LOW.load(Relaxed) { check_low(entry_point()) } else { Ok(()) }
}

#[cold]
fn check_low(entry_point: &str) -> Result<()> {
    // No piece of the reserve is that large.
    let mut probe = Vec::<u8>::new();
    let has_recovered = probe.try_reserve_exact(LOW_WATER + 1).is_ok();
    std::hint::black_box(probe);
    IS_LOW.fetch_and(!has_recovered, Relaxed);
    ensure!(
        has_recovered || NEVER_REFUSED.contains(&entry_point),
        OutOfMemory,
        "the process has run out of host memory; release some objects, or free other memory"
    );
    Ok(())
}
