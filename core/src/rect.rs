//! Boxes of rows in linear memory.

use crate::{Result, ensure, error};
use serde::{Deserialize, Serialize};

/// The bytes of a row, the rows of a slice, and the slices.
pub type Extent = [u64; 3];

/// Where a rect lies in a buffer or in host memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    /// In bytes, rows and slices.
    pub origin: [u64; 3],
    /// Zero stands for the rect's own width.
    pub row_pitch: u64,
    /// Zero stands for the row pitch times the rect's own height.
    pub slice_pitch: u64,
}

/// The distance in bytes from a row to the next, and from a slice to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pitches {
    pub row: u64,
    pub slice: u64,
}

impl Pitches {
    /// With each row padded to a multiple of `alignment`, and nothing else between.
    pub fn packed([width, height, _]: Extent, alignment: u64) -> Self {
        let row = width.next_multiple_of(alignment);
        Self { row, slice: row * height }
    }

    pub fn offset_of(self, [x, y, z]: [u64; 3]) -> u64 {
        x + y * self.row + z * self.slice
    }

    /// From the first byte of a rect that is not empty to just past its last.
    pub fn reach(self, extent: Extent) -> u64 {
        self.offset_of(extent.map(|length| length - 1)) + 1
    }

    /// Whether such a rect is one run of bytes.
    pub fn is_dense(self, extent: Extent) -> bool {
        self.reach(extent) == extent.iter().product::<u64>()
    }
}

/// A checked [`Layout`]: the rect's bytes lie among `size` from `offset` on.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    pub offset: u64,
    pub size: u64,
    pub pitches: Pitches,
}

impl Layout {
    /// As [`Self::place`]. An empty rect is at the memory's start, wherever its origin is.
    pub fn place_on_host(&self, extent: Extent) -> Result<Placed> {
        let placed = self.place(extent).map_err(|error| error.context("in host memory"))?;
        Ok(Placed { offset: if placed.size == 0 { 0 } else { placed.offset }, ..placed })
    }

    pub fn place(&self, extent @ [width, height, depth]: Extent) -> Result<Placed> {
        let overflow = || error!(OutOfRange, "a rect of {extent:?} overflows in {self:?}");
        let row = if self.row_pitch == 0 { width } else { self.row_pitch };
        ensure!(
            row >= width,
            InvalidValue,
            "the row pitch {row} is less than the {width} bytes of a row"
        );
        let slice = if self.slice_pitch == 0 {
            row.checked_mul(height).ok_or_else(overflow)?
        } else {
            self.slice_pitch
        };
        let offset_of = |[x, y, z]: [u64; 3]| {
            x.checked_add(y.checked_mul(row)?)?.checked_add(z.checked_mul(slice)?)
        };
        let (offset, pitches) =
            (offset_of(self.origin).ok_or_else(overflow)?, Pitches { row, slice });
        if extent.contains(&0) {
            return Ok(Placed { offset, size: 0, pitches });
        }
        let slice_size = offset_of([width, height - 1, 0]).ok_or_else(overflow)?;
        ensure!(
            slice >= slice_size,
            InvalidValue,
            "the slice pitch {slice} is less than the {slice_size} bytes that a slice spans"
        );
        let size = offset_of([width, height - 1, depth - 1])
            .filter(|&size| offset.checked_add(size).is_some());
        Ok(Placed { offset, size: size.ok_or_else(overflow)?, pitches })
    }
}

/// A box within a rect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    pub corner: [u64; 3],
    pub extent: Extent,
}

/// Cuts a rect into parts, in order of address, halving until `accept` makes something of each. It must
/// accept a single byte.
pub fn parts<T>(
    extent: Extent,
    mut accept: impl FnMut(Part) -> Option<T>,
) -> impl Iterator<Item = T> {
    let mut pending =
        smallvec::SmallVec::<[Part; 4]>::from_elem(Part { corner: [0; 3], extent }, 1);
    std::iter::from_fn(move || {
        loop {
            let mut first = pending.pop()?;
            if let Some(accepted) = accept(first) {
                return Some(accepted);
            }
            let (axis, mut second) = (
                (0..3).rfind(|&axis| first.extent[axis] > 1).expect("a single byte is accepted"),
                first,
            );
            first.extent[axis] /= 2;
            second.extent[axis] -= first.extent[axis];
            second.corner[axis] += first.extent[axis];
            pending.extend([second, first]);
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_cover_each_byte_once_and_in_order() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..300 {
            let (extent, most) = ([(); 3].map(|()| random.u64(1..12)), random.u64(1..200));
            let (pitches, mut next) = (Pitches::packed(extent, 1), 0);
            for part in parts(extent, |part| (pitches.reach(part.extent) <= most).then_some(part)) {
                assert!(pitches.is_dense(part.extent) && pitches.offset_of(part.corner) == next);
                next += pitches.reach(part.extent);
            }
            assert_eq!(next, extent.iter().product::<u64>());
        }
    }
}
