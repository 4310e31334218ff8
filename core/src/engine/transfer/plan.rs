//! Chooses how each transfer travels: pure functions of the request and the device's abilities.

use crate::hal::{Abilities, RectLimits};
use crate::rect::{Extent, Pitches};

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;

// The figures are an H100's, from the benchmark's rows at other sizes.

const MAX_PACKED: u64 = 4 * KIB;
/// A direct write takes 0.1 us more than a packed one, and a run of packed ones 8 us to submit.
const MAX_DIRECT_IN_A_ROW: u64 = 64;
/// Direct writes reach 33 GB/s with 4 threads and no more with 12. Staging reaches 21 with 4, and with 12
/// passes them above this size, to 38.
const MAX_DIRECT_WITH_A_FULL_CREW: u64 = 32 * MIB;
/// Below this the DMA queues' longer round trip outweighs their overlap with kernels.
const MAX_ON_COMPUTE_QUEUE: u64 = 4 * MIB;
/// What fits a batch's scratch, and takes a caller too little time to hand to another thread.
pub(super) const MAX_INLINE: u64 = 256 * KIB;
/// A DMA engine takes a shorter row in a packet of the link that is mostly empty. Not measured.
const MIN_DMA_ROW: u64 = 256;

/// How the host can touch a buffer's memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reach {
    Unmapped,
    WriteCombined,
    Cached,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Request {
    pub size: u64,
    pub reach: Reach,
    /// No unfinished work has to come first.
    pub idle: bool,
    pub writes_in_a_row: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Staged {
    pub chunk: u64,
    pub path: CopyPath,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum WritePath {
    /// The host stores to the buffer's mapping.
    Direct,
    /// Into the batch's scratch, to be scattered with its neighbours by one kernel.
    Packed,
    /// Into the batch's scratch, and copied from there.
    Inline(CopyPath),
    /// Through a ring of pinned chunks, which the host fills while the device empties it.
    Staged(Staged),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ReadPath {
    /// The host loads from the buffer's mapping, once the buffer is idle.
    Direct,
    /// Into the batch's scratch, and from there when the batch is retired.
    Inline(CopyPath),
    Staged(Staged),
}

/// What moves bytes that the device can reach on both sides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum CopyPath {
    Kernel,
    /// The backend's own copy, on the stream's compute queue.
    Driver,
    /// The same, on the upload or download queue.
    Dma,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct CopyRequest {
    pub size: u64,
    /// Either side is host memory.
    pub crosses_link: bool,
    /// The stream's compute queue has work.
    pub computing: bool,
    /// The two sides lie differently in the link's packets.
    pub skewed: bool,
    /// It starts or ends inside a word of host memory, whose other bytes the host may be writing.
    pub splits_host_word: bool,
}

#[inline]
pub(super) fn write(request: Request, full_crew: bool, abilities: &Abilities) -> WritePath {
    match request {
        Request { idle: true, reach: Reach::Cached, .. } => WritePath::Direct,
        Request { size: ..=MAX_PACKED, writes_in_a_row, .. }
            if writes_in_a_row > MAX_DIRECT_IN_A_ROW =>
        {
            WritePath::Packed
        }
        Request { idle: true, reach: Reach::WriteCombined, size, .. }
            if size <= MAX_DIRECT_WITH_A_FULL_CREW || !full_crew =>
        {
            WritePath::Direct
        }
        Request { size: ..=MAX_PACKED, .. } => WritePath::Packed,
        Request { size: ..=MAX_INLINE, .. } => WritePath::Inline(on_compute_queue(abilities)),
        Request { size, .. } => WritePath::Staged(staged(size, abilities)),
    }
}

pub(super) fn read(request: Request, abilities: &Abilities) -> ReadPath {
    match request {
        Request { idle: true, reach: Reach::Cached, .. } => ReadPath::Direct,
        Request { size: ..=MAX_INLINE, .. } if abilities.fast_kernel_read => {
            ReadPath::Inline(CopyPath::Kernel)
        }
        Request { size: ..=MAX_INLINE, .. } => ReadPath::Inline(on_compute_queue(abilities)),
        Request { reach: Reach::Cached, .. } => ReadPath::Direct,
        Request { size, .. } => ReadPath::Staged(staged(size, abilities)),
    }
}

pub(super) fn copy(request: CopyRequest, abilities: &Abilities) -> CopyPath {
    let CopyRequest { size, crosses_link, computing, skewed, splits_host_word } = request;
    match (crosses_link, abilities.copies_beside_kernels) {
        (false, true) if abilities.fast_device_copy => CopyPath::Driver,
        (false, _) => CopyPath::Kernel,
        // An H100's DMA queues are 4% slower than its compute queue, so they are for overlap; but they keep
        // their speed in a skewed read, which the compute queue takes 1.7 times as long over.
        (true, true) if !computing && !skewed => CopyPath::Driver,
        (true, false) if splits_host_word && abilities.dma_queues => CopyPath::Dma,
        (true, _) => across_link(size, abilities),
    }
}

/// Each side is its first byte's offset and its pitches. A kernel moves any rect, and DMA some across the link.
pub(super) fn rect(
    sides: [(u64, Pitches); 2],
    extent: Extent,
    crosses_link: bool,
    abilities: &Abilities,
) -> CopyPath {
    let [width, height, depth] = extent;
    let suits = |limits: RectLimits| {
        sides.iter().all(|&(offset, Pitches { row, slice })| {
            let slices_suit = depth == 1
                || slice.is_multiple_of(limits.alignment)
                    && (row * height..=limits.max_slice_pitch).contains(&slice);
            (offset | row | width).is_multiple_of(limits.alignment)
                && (width..=limits.max_row_pitch).contains(&row)
                && slices_suit
        })
    };
    let is_worth_it = crosses_link && width >= MIN_DMA_ROW && width * height * depth > MAX_INLINE;
    if is_worth_it && abilities.dma_queues && abilities.dma_rects.is_some_and(suits) {
        CopyPath::Dma
    } else {
        CopyPath::Kernel
    }
}

/// Each chunk's rows take the path that suits them.
pub(super) fn staged_rect(size: u64) -> Staged {
    Staged { chunk: chunk(size), path: CopyPath::Kernel }
}

fn staged(size: u64, abilities: &Abilities) -> Staged {
    Staged { chunk: chunk(size), path: across_link(size, abilities) }
}

/// Enough chunks to overlap the host's copy with the device's, each large enough to be worth submitting.
fn chunk(size: u64) -> u64 {
    (size / 8).next_power_of_two().clamp(512 * KIB, 4 * MIB)
}

fn across_link(size: u64, abilities: &Abilities) -> CopyPath {
    let most_on_compute_queue =
        if abilities.copies_beside_kernels { MAX_ON_COMPUTE_QUEUE } else { MAX_INLINE };
    if abilities.dma_queues && size > most_on_compute_queue {
        CopyPath::Dma
    } else {
        on_compute_queue(abilities)
    }
}

fn on_compute_queue(abilities: &Abilities) -> CopyPath {
    if abilities.copies_beside_kernels { CopyPath::Driver } else { CopyPath::Kernel }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DISCRETE: Abilities = Abilities {
        max_allocation: u64::MAX,
        max_groups: [u32::MAX; 3],
        confines_to_range: true,
        compute_queues: 1,
        dma_queues: true,
        copies_beside_kernels: true,
        dma_rects: None,
        fast_device_copy: false,
        fast_kernel_read: true,
        slow_snooping: false,
    };

    #[test]
    fn every_path_can_serve_the_requests_that_it_is_chosen_for() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..20_000 {
            let abilities = Abilities {
                dma_queues: random.bool(),
                copies_beside_kernels: random.bool(),
                fast_device_copy: random.bool(),
                ..DISCRETE
            };
            let size = random.u64(1..=1 << 34) >> random.u32(..34) | 1;
            let reach =
                random.choice([Reach::Unmapped, Reach::WriteCombined, Reach::Cached]).unwrap();
            let request =
                Request { size, reach, idle: random.bool(), writes_in_a_row: random.u64(..100) };
            let can_take = |path| match path {
                CopyPath::Kernel => true,
                CopyPath::Driver => abilities.copies_beside_kernels,
                CopyPath::Dma => abilities.dma_queues,
            };
            let [crosses_link, computing, skewed, splits_host_word] =
                [(); 4].map(|()| random.bool());
            assert!(can_take(copy(
                CopyRequest { size, crosses_link, computing, skewed, splits_host_word },
                &abilities
            )));
            let can_stage = |staged: Staged| {
                staged.chunk.is_power_of_two() && staged.chunk <= 4 * MIB && can_take(staged.path)
            };
            let can_write = match write(request, random.bool(), &abilities) {
                WritePath::Direct => request.idle && reach != Reach::Unmapped,
                WritePath::Packed => size <= MAX_PACKED,
                WritePath::Inline(path) => size <= MAX_INLINE && can_take(path),
                WritePath::Staged(staged) => size > MAX_INLINE && can_stage(staged),
            };
            let can_read = match read(request, &abilities) {
                ReadPath::Direct => reach == Reach::Cached,
                ReadPath::Inline(path) => size <= MAX_INLINE && can_take(path),
                ReadPath::Staged(staged) => size > MAX_INLINE && can_stage(staged),
            };
            assert!(can_write && can_read, "{request:?}");
        }
    }
}
