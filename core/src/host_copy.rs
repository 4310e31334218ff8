//! Walks the rows of a rect in host memory.

use crate::rect::{Extent, Pitches};

/// A copy of a rect between two places in host memory.
#[derive(Clone, Copy)]
pub struct HostCopy {
    pub dst: (*mut u8, Pitches),
    pub src: (*const u8, Pitches),
    pub extent: Extent,
}

impl HostCopy {
    pub fn linear(dst: *mut u8, src: *const u8, size: usize) -> Self {
        Self {
            dst: (dst, Pitches::default()),
            src: (src, Pitches::default()),
            extent: [size as u64, 1, 1],
        }
    }

    pub fn size(&self) -> usize {
        self.extent.iter().product::<u64>() as usize
    }

    /// Calls `copy` for each run of `count` bytes from `first`, counting them row by row with no gaps.
    #[inline]
    pub fn each_run(
        &self,
        first: usize,
        mut count: usize,
        mut copy: impl FnMut(*mut u8, *const u8, usize),
    ) {
        let ([width, height, _], first) = (self.extent, first as u64);
        let [mut x, mut y, mut z] = [first % width, first / width % height, first / width / height];
        while count > 0 {
            let (size, at) = (count.min((width - x) as usize), |pitches: Pitches| {
                pitches.offset_of([x, y, z]) as usize
            });
            copy(
                self.dst.0.wrapping_add(at(self.dst.1)),
                self.src.0.wrapping_add(at(self.src.1)),
                size,
            );
            count -= size;
            (x, y, z) = if y + 1 < height { (0, y + 1, z) } else { (0, 0, z + 1) };
        }
    }
}

/// Appends the rows that start at `first`, with no gaps.
///
/// # Safety
/// They are readable.
pub unsafe fn append_rows(
    first: *const u8,
    pitches: Pitches,
    extent: Extent,
    packed: &mut Vec<u8>,
) {
    let walk = HostCopy { dst: (std::ptr::null_mut(), pitches), src: (first, pitches), extent };
    // SAFETY: the caller's promise.
    let run = |start, size| unsafe { std::slice::from_raw_parts(start, size) };
    walk.each_run(0, walk.size(), |_, row, size| packed.extend_from_slice(run(row, size)));
}
