//! One thread's copies of host memory, by the instructions that suit each side's caching.

/// A shorter run has too few whole cache lines to gain from streaming stores.
#[cfg(target_arch = "x86_64")]
const MIN_STREAMED_BYTES: usize = 512;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    Plain,
    /// Stores go around the cache, which saves reading what is about to be overwritten.
    StreamingStores,
    /// From write-combined memory, which plain loads read a few bytes a round trip. Only if [`can_stream_loads`].
    StreamingLoads,
}

pub(super) fn can_stream_loads() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Orders streaming loads and stores with the accesses around them.
#[inline]
pub(super) fn fence() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it only waits.
    unsafe {
        std::arch::x86_64::_mm_mfence();
    }
}

/// Moves a line out of the core's own cache.
#[inline]
pub(super) fn demote(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it is a hint, which never faults, and which a processor without it ignores.
    unsafe {
        std::arch::asm!("cldemote [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// # Safety
/// As `std::ptr::copy_nonoverlapping`. Any method but the plain one is between two calls of [`fence`].
#[inline]
pub(super) unsafe fn copy(dst: *mut u8, src: *const u8, size: usize, method: Method) {
    // SAFETY: the caller's promise.
    unsafe {
        match method {
            #[cfg(target_arch = "x86_64")]
            Method::StreamingStores if size >= MIN_STREAMED_BYTES => stream_stores(dst, src, size),
            #[cfg(target_arch = "x86_64")]
            Method::StreamingLoads => stream_loads(dst, src, size),
            _ => dst.copy_from_nonoverlapping(src, size),
        }
    }
}

/// # Safety
/// As [`copy`], for at least a line.
#[cfg(target_arch = "x86_64")]
#[inline]
unsafe fn stream_stores(dst: *mut u8, src: *const u8, size: usize) {
    use std::arch::x86_64::{_mm_loadu_si128, _mm_stream_si128};
    let head = dst.align_offset(64);
    let tail = head + (size - head) / 64 * 64;
    // SAFETY: the three parts make up the range, and the middle one is aligned.
    unsafe {
        dst.copy_from_nonoverlapping(src, head);
        for line in (head..tail).step_by(64) {
            let values = [0, 16, 32, 48].map(|at| (at, _mm_loadu_si128(src.add(line + at).cast())));
            values
                .into_iter()
                .for_each(|(at, value)| _mm_stream_si128(dst.add(line + at).cast(), value));
        }
        dst.add(tail).copy_from_nonoverlapping(src.add(tail), size - tail);
    }
}

/// # Safety
/// As [`copy`]. The source's mapping covers whole lines, as every one does.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
unsafe fn stream_loads(dst: *mut u8, src: *const u8, size: usize) {
    use std::arch::x86_64::{__m256i, _mm256_stream_load_si256};
    const PIECE: usize = size_of::<__m256i>();
    let head = size.min(src.align_offset(PIECE));
    let tail = size - (size - head) % PIECE;
    // SAFETY: each piece is aligned and in the mapping, and only its bytes that are in the range are stored.
    unsafe {
        // As few instructions as can be, so that many loads are on their way at once.
        for at in (head..tail).step_by(PIECE) {
            dst.add(at)
                .cast::<__m256i>()
                .write_unaligned(_mm256_stream_load_si256(src.add(at).cast()));
        }
        for part in [0..head, tail..size].into_iter().filter(|part| !part.is_empty()) {
            let skew = src.add(part.start).addr() % PIECE;
            let piece = _mm256_stream_load_si256(src.add(part.start).wrapping_sub(skew).cast());
            dst.add(part.start)
                .copy_from_nonoverlapping((&raw const piece).cast::<u8>().add(skew), part.len());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_method_copies_just_its_range() {
        let (mut random, mut source) = (fastrand::Rng::with_seed(11), [0; 4096]);
        random.fill(&mut source);
        let methods = [Method::StreamingStores, Method::StreamingLoads];
        for method in methods.into_iter().take(1 + usize::from(can_stream_loads())) {
            for _ in 0..2000 {
                let (from, to) = (random.usize(64..200), random.usize(..200));
                let size = random.usize(..3000) >> random.u32(..8);
                let (mut found, mut expected) = ([0; 4096], [0; 4096]);
                expected[to..][..size].copy_from_slice(&source[from..][..size]);
                // SAFETY: both ranges are inside their arrays, with a line to spare around the source.
                unsafe {
                    copy(found.as_mut_ptr().add(to), source.as_ptr().add(from), size, method)
                };
                fence();
                assert_eq!(found, expected);
            }
        }
    }
}
