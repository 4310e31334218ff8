//! Chooses how each transfer travels: pure functions of the request and the device's abilities.

use crate::hal::Abilities;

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

/// Which queue a copy between host and device memory runs on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Route {
    Compute,
    Dma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Staged {
    pub chunk: u64,
    pub route: Route,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum WritePath {
    /// The host stores to the buffer's mapping.
    Direct,
    /// Into the batch's scratch, to be scattered with its neighbours by one kernel.
    Packed,
    /// Into the batch's scratch, and copied from there.
    Inline,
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum CopyPath {
    Kernel,
    Driver(Route),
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
        Request { size: ..=MAX_INLINE, .. } => WritePath::Inline,
        Request { size, .. } => WritePath::Staged(staged(size, abilities)),
    }
}

pub(super) fn read(request: Request, abilities: &Abilities) -> ReadPath {
    match request {
        Request { idle: true, reach: Reach::Cached, .. } => ReadPath::Direct,
        Request { size: ..=MAX_INLINE, .. } if abilities.fast_kernel_read => {
            ReadPath::Inline(CopyPath::Kernel)
        }
        Request { size: ..=MAX_INLINE, .. } => ReadPath::Inline(CopyPath::Driver(Route::Compute)),
        Request { reach: Reach::Cached, .. } => ReadPath::Direct,
        Request { size, .. } => ReadPath::Staged(staged(size, abilities)),
    }
}

/// `crosses_link`: either side is host memory. `computing`: the stream's compute queue has work.
/// `skewed`: the two sides lie differently in the link's packets.
pub(super) fn copy(
    size: u64,
    crosses_link: bool,
    computing: bool,
    skewed: bool,
    abilities: &Abilities,
) -> CopyPath {
    match (crosses_link, abilities.fast_device_copy) {
        // An H100's DMA queues are 4% slower than its compute queue, so they are for overlap; but they keep
        // their speed in a skewed read, which the compute queue takes 1.7 times as long over.
        (true, _) if computing || skewed => CopyPath::Driver(route(size, abilities)),
        (true, _) | (false, true) => CopyPath::Driver(Route::Compute),
        (false, false) => CopyPath::Kernel,
    }
}

/// A kernel moves a rect's rows, and DMA queues run none.
pub(super) fn staged_rect(size: u64) -> Staged {
    Staged { chunk: chunk(size), route: Route::Compute }
}

fn staged(size: u64, abilities: &Abilities) -> Staged {
    Staged { chunk: chunk(size), route: route(size, abilities) }
}

/// Enough chunks to overlap the host's copy with the device's, each large enough to be worth submitting.
fn chunk(size: u64) -> u64 {
    (size / 8).next_power_of_two().clamp(512 * KIB, 4 * MIB)
}

fn route(size: u64, abilities: &Abilities) -> Route {
    if abilities.dma_queues && size > MAX_ON_COMPUTE_QUEUE { Route::Dma } else { Route::Compute }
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
                fast_device_copy: random.bool(),
                ..DISCRETE
            };
            let size = random.u64(1..=1 << 34) >> random.u32(..34) | 1;
            let reach =
                random.choice([Reach::Unmapped, Reach::WriteCombined, Reach::Cached]).unwrap();
            let request =
                Request { size, reach, idle: random.bool(), writes_in_a_row: random.u64(..100) };
            let can_stage = |staged: Staged| {
                staged.chunk.is_power_of_two()
                    && staged.chunk <= 4 * MIB
                    && (abilities.dma_queues || staged.route == Route::Compute)
            };
            let can_write = match write(request, random.bool(), &abilities) {
                WritePath::Direct => request.idle && reach != Reach::Unmapped,
                WritePath::Packed => size <= MAX_PACKED,
                WritePath::Inline => size <= MAX_INLINE,
                WritePath::Staged(staged) => size > MAX_INLINE && can_stage(staged),
            };
            let can_read = match read(request, &abilities) {
                ReadPath::Direct => reach == Reach::Cached,
                ReadPath::Inline(_) => size <= MAX_INLINE,
                ReadPath::Staged(staged) => size > MAX_INLINE && can_stage(staged),
            };
            assert!(can_write && can_read, "{request:?}");
        }
    }
}
