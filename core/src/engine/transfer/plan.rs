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
/// The host reads this much of the device's memory in a round trip of the link, which takes 1.1 us.
const READ_AT_ONCE: u64 = KIB;
/// How many of those take as long as a submission and its wait, and as one more kernel in a submission.
const READS_FOR_A_SUBMISSION: u64 = 14;
const READS_FOR_A_KERNEL: u64 = 2;
/// The host does the first commands after a wait itself, where that spares a submission. More would share one.
const MAX_SHORT_BURST: u64 = 2;
/// A driver takes longer over each carried write than over its share of a kernel, so only this many commands try it.
const MAX_CARRYING_BURST: u64 = 8;
/// Up to here a fill is always a write, which needs no kernel of its own; and up to there in a short burst.
const MAX_WRITTEN_FILL: u64 = KIB;
const MAX_DIRECT_FILL: u64 = 64 * KIB;
/// Each row that the host writes to the device's memory is at least one packet.
const MAX_DIRECT_ROWS: u64 = 256;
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

/// What a stream has been given since anything last asked when it would be done, the present command included.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::engine) struct Burst {
    commands: u64,
    /// That one kernel could scatter: to one buffer, and each to another place than the one before.
    writes_in_a_row: u64,
    last_write: Option<(usize, u64)>,
}

impl Burst {
    /// A write has its buffer's identity and its offset.
    #[inline]
    pub fn add(&mut self, write: Option<(usize, u64)>) {
        let last = std::mem::replace(&mut self.last_write, write);
        let goes_on = last.zip(write).is_some_and(|(last, new)| last.0 == new.0 && last.1 != new.1);
        self.commands += 1;
        self.writes_in_a_row =
            if goes_on { self.writes_in_a_row + 1 } else { write.is_some().into() };
    }

    pub(super) fn is_short(self) -> bool {
        self.commands <= MAX_SHORT_BURST
    }
}

/// One side of a transfer that is in a buffer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Request {
    pub size: u64,
    pub reach: Reach,
    /// No unfinished work has to come first.
    pub idle: bool,
    /// A kernel that writes to it would bring back all of its binding, over what the host stores beside the range.
    pub mirrored: bool,
    /// It is whole words of device memory.
    pub in_device_words: bool,
    pub burst: Burst,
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
    /// Among the driver's commands.
    Carried,
    /// Into the batch's scratch, to be scattered with its neighbours by one kernel.
    Packed,
    /// Into the batch's scratch, and copied from there.
    Inline(CopyPath),
    /// The host stores to new device memory, and a kernel copies from there in its turn.
    Relayed,
    /// Through a ring of pinned chunks, which the host fills while the device empties it.
    Staged(Staged),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ReadPath {
    /// The host loads from the buffer's mapping, once the buffer is idle.
    Direct,
    /// Into the batch's scratch, and from there when the batch is retired.
    Inline(CopyPath),
    /// Through a ring of pinned chunks, which the caller empties while the device fills it.
    Staged(Staged),
    /// The same, but each chunk is delivered when its batch is retired, so later commands go on meanwhile.
    /// It is on the download queue.
    Delivered { chunk: u64 },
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
    /// The destination is, as for a [`Request`].
    pub mirrored: bool,
}

#[inline]
pub(super) fn write(request: Request, full_crew: bool, abilities: &Abilities) -> WritePath {
    let Request { size, reach, idle, mirrored, in_device_words, burst } = request;
    let (is_tiny, in_a_row) = (size <= MAX_PACKED, burst.writes_in_a_row);
    match reach {
        Reach::Cached if idle => WritePath::Direct,
        _ if mirrored && size <= MAX_INLINE => WritePath::Inline(CopyPath::Driver),
        _ if is_tiny && in_a_row > MAX_DIRECT_IN_A_ROW => WritePath::Packed,
        Reach::WriteCombined if idle && (size <= MAX_DIRECT_WITH_A_FULL_CREW || !full_crew) => {
            WritePath::Direct
        }
        _ if in_device_words
            && size <= abilities.max_carried_write
            && burst.commands <= MAX_CARRYING_BURST
            && in_a_row <= MAX_SHORT_BURST =>
        {
            WritePath::Carried
        }
        _ if is_tiny && (abilities.fast_small_kernels || in_a_row > MAX_SHORT_BURST) => {
            WritePath::Packed
        }
        Reach::WriteCombined if size <= MAX_DIRECT_WITH_A_FULL_CREW => WritePath::Relayed,
        _ if size <= MAX_INLINE => WritePath::Inline(on_compute_queue(abilities)),
        _ => WritePath::Staged(staged(size, mirrored, abilities)),
    }
}

/// `awaited`: the caller does nothing else until the bytes have come.
pub(super) fn read(request: Request, awaited: bool, abilities: &Abilities) -> ReadPath {
    let Request { size, reach, idle, .. } = request;
    let affordable_reads = match (idle, awaited) {
        (true, true) => READS_FOR_A_SUBMISSION,
        (false, true) => READS_FOR_A_KERNEL,
        (true, false) => 1,
        (false, false) => 0,
    };
    match reach {
        Reach::Cached if idle => ReadPath::Direct,
        Reach::WriteCombined if size <= affordable_reads * READ_AT_ONCE => ReadPath::Direct,
        _ if size <= MAX_INLINE && abilities.fast_small_kernels => {
            ReadPath::Inline(CopyPath::Kernel)
        }
        _ if size <= MAX_INLINE => ReadPath::Inline(on_compute_queue(abilities)),
        Reach::Cached => ReadPath::Direct,
        _ if awaited || !abilities.dma_queues => ReadPath::Staged(staged(size, false, abilities)),
        _ => ReadPath::Delivered { chunk: chunk(size) },
    }
}

/// Whether a read is quicker by the host's own loads than by a copy into pinned memory.
pub(super) fn spurns_pinning(size: u64, reach: Reach, awaited: bool) -> bool {
    awaited && reach == Reach::WriteCombined && size <= READS_FOR_A_KERNEL * READ_AT_ONCE
}

/// Whether the host is to copy from one buffer's mapping to the other's.
pub(super) fn copies_on_host(dst: Request, src: Request) -> bool {
    let most = match src.reach {
        Reach::WriteCombined => READS_FOR_A_SUBMISSION * READ_AT_ONCE,
        _ => MAX_INLINE,
    };
    dst.idle && src.idle && dst.size <= most
}

/// Whether a fill is to be a write of the repeated pattern.
pub(super) fn fills_by_writing(dst: Request) -> bool {
    dst.size <= MAX_WRITTEN_FILL || dst.idle && dst.burst.is_short() && dst.size <= MAX_DIRECT_FILL
}

/// Whether the host is to move a rect's rows between its own memory and the mapping of their `hull`.
pub(super) fn moves_rect_on_host(
    hull: Request,
    [width, height, depth]: Extent,
    is_write: bool,
) -> bool {
    let rows = height * depth;
    match hull.reach {
        Reach::Cached => true,
        _ if is_write => hull.idle && rows <= MAX_DIRECT_ROWS && rows * width <= MAX_INLINE,
        _ => hull.idle && rows * width.div_ceil(READ_AT_ONCE) <= READS_FOR_A_SUBMISSION,
    }
}

pub(super) fn copy(request: CopyRequest, abilities: &Abilities) -> CopyPath {
    let CopyRequest { size, crosses_link, computing, skewed, splits_host_word, mirrored } = request;
    match (crosses_link, abilities.copies_beside_kernels || mirrored) {
        (false, true) if mirrored => CopyPath::Driver,
        (false, true) if abilities.fast_device_copy => CopyPath::Driver,
        (false, _) => CopyPath::Kernel,
        // An H100's DMA queues are 4% slower than its compute queue, so they are for overlap; but they keep
        // their speed in a skewed read, which the compute queue takes 1.7 times as long over.
        (true, true) if !computing && !skewed => CopyPath::Driver,
        (true, false) if splits_host_word && abilities.dma_queues => CopyPath::Dma,
        (true, _) => across_link(size, mirrored, abilities),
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

fn staged(size: u64, mirrored: bool, abilities: &Abilities) -> Staged {
    Staged { chunk: chunk(size), path: across_link(size, mirrored, abilities) }
}

/// Enough chunks to overlap the host's copy with the device's, each large enough to be worth submitting.
fn chunk(size: u64) -> u64 {
    (size / 8).next_power_of_two().clamp(512 * KIB, 4 * MIB)
}

fn across_link(size: u64, mirrored: bool, abilities: &Abilities) -> CopyPath {
    let most_on_compute_queue =
        if abilities.copies_beside_kernels { MAX_ON_COMPUTE_QUEUE } else { MAX_INLINE };
    if abilities.dma_queues && size > most_on_compute_queue {
        CopyPath::Dma
    } else if mirrored {
        CopyPath::Driver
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
        confines_to_range: true,
        compute_queues: 1,
        dma_queues: true,
        copies_beside_kernels: true,
        dma_rects: None,
        fast_device_copy: false,
        fast_small_kernels: true,
        max_carried_write: 4 * KIB,
        host_reads_uncached: true,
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
                fast_small_kernels: random.bool(),
                ..DISCRETE
            };
            let size = random.u64(1..=1 << 34) >> random.u32(..34) | 1;
            let reach =
                random.choice([Reach::Unmapped, Reach::WriteCombined, Reach::Cached]).unwrap();
            let (idle, mirrored) = (random.bool(), reach == Reach::Cached && random.bool());
            let burst = Burst {
                commands: random.u64(..20),
                writes_in_a_row: random.u64(..100) >> random.u32(..7),
                last_write: None,
            };
            let request =
                Request { size, reach, idle, mirrored, in_device_words: random.bool(), burst };
            let can_take = |path| match path {
                CopyPath::Kernel => !mirrored,
                CopyPath::Driver => abilities.copies_beside_kernels || mirrored,
                CopyPath::Dma => abilities.dma_queues,
            };
            let [crosses_link, computing, skewed, splits_host_word] =
                [(); 4].map(|()| random.bool());
            assert!(can_take(copy(
                CopyRequest { size, crosses_link, computing, skewed, splits_host_word, mirrored },
                &abilities
            )));
            let can_stage = |staged: Staged| {
                staged.chunk.is_power_of_two() && staged.chunk <= 4 * MIB && can_take(staged.path)
            };
            let can_write = match write(request, random.bool(), &abilities) {
                WritePath::Direct => request.idle && reach != Reach::Unmapped,
                WritePath::Packed => size <= MAX_PACKED && !mirrored,
                WritePath::Carried => {
                    request.in_device_words && size <= abilities.max_carried_write
                }
                WritePath::Relayed => reach == Reach::WriteCombined,
                WritePath::Inline(path) => size <= MAX_INLINE && can_take(path),
                WritePath::Staged(staged) => size > MAX_INLINE && can_stage(staged),
            };
            let awaited = random.bool();
            let can_read = match read(request, awaited, &abilities) {
                ReadPath::Direct if reach == Reach::WriteCombined => {
                    size <= 14 * KIB && (idle || awaited)
                }
                ReadPath::Direct => reach == Reach::Cached,
                ReadPath::Inline(path) => {
                    size <= MAX_INLINE && (path == CopyPath::Kernel || can_take(path))
                }
                ReadPath::Staged(staged) => size > MAX_INLINE && can_stage(staged),
                ReadPath::Delivered { chunk } => {
                    size > MAX_INLINE && can_stage(Staged { chunk, path: CopyPath::Dma })
                }
            };
            assert!(can_write && can_read, "{request:?}");
        }
    }
}
