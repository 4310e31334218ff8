//! A batch's operations as plain data, given to the backend when the batch is submitted.
//!
//! A driver takes as long to record a launch as everything before it does, so in a stream of work the
//! lane's worker does that while the caller goes on. Mirrored memory's copies to and from the device are added here.

use super::memory::{Binding, Place};
use super::replay::Replay;
use crate::image::Area;
use crate::rect::{Extent, Pitches};
use crate::{Result, hal};
use std::ptr::NonNull;

enum Operation {
    /// Takes this many of the next ranges and push-constant bytes.
    Dispatch {
        kernel: NonNull<dyn hal::Kernel>,
        groups: [u32; 3],
        ranges: u16,
        push: u32,
    },
    /// Takes the next two ranges.
    Copy,
    /// Takes the next range, and as many of the next push-constant bytes.
    Write,
    /// Takes the next two ranges, whose pitches these are.
    CopyRect(Box<([Pitches; 2], Extent)>),
    /// Takes the next range. Boxed, to keep the common ones small.
    CopyImage(Box<(NonNull<dyn hal::Image>, Area, bool)>),
    Textures(Box<[hal::Texture]>),
    Cross(Box<(hal::Crossing<'static>, bool)>),
    Replay(NonNull<Replay>),
    Timestamp,
    Barrier,
}

#[derive(Default)]
pub(super) struct Recording {
    operations: Vec<Operation>,
    ranges: Vec<hal::Range<'static>>,
    push: Vec<u8>,
}

// SAFETY: the pointers are to kernels, images and replays, which are `Sync`.
unsafe impl Send for Recording {}
// SAFETY: as above.
unsafe impl Sync for Recording {}

/// Asks for a line that is soon to be written. Another core or the device had it last, and unlocking a
/// mutex waits for every store before it.
#[inline]
pub(super) fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch of any address is harmless, and a processor without this one ignores it.
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

#[inline]
pub(super) fn append<T>(list: &mut Vec<T>, item: T) {
    list.push(item);
    prefetch(list.as_ptr_range().end.cast::<u8>().wrapping_add(256));
}

impl Recording {
    /// # Safety
    /// The buffer outlives the batch's completion.
    #[inline]
    unsafe fn add_range(&mut self, range: hal::Range) {
        // SAFETY: the caller's promise, and the list is not read after it is played.
        append(&mut self.ranges, unsafe {
            std::mem::transmute::<hal::Range, hal::Range<'static>>(range)
        });
    }

    /// Copies the mirrored ones of `places` to their mirrors, or back.
    ///
    /// # Safety
    /// They outlive the batch's completion.
    #[cold]
    unsafe fn reflect<'a>(&mut self, places: impl IntoIterator<Item = Place<'a>>, to_mirror: bool) {
        for place in places.into_iter().filter(|place| place.memory.is_mirrored()) {
            let (own, mirror) = (place.raw(), place.for_kernels());
            let (dst, src) = if to_mirror { (mirror, own) } else { (own, mirror) };
            self.barrier();
            // SAFETY: the caller's promise, and a mirror lives as long as its memory.
            unsafe { self.copy_raw(dst, src) };
            self.barrier();
        }
    }

    /// # Safety
    /// As [`hal::Batch::dispatch`].
    #[inline]
    pub unsafe fn dispatch<'a>(
        &mut self,
        kernel: &dyn hal::Kernel,
        bindings: impl IntoIterator<Item = Binding<'a>, IntoIter: Clone>,
        push: &[u8],
        groups: [u32; 3],
    ) {
        let bindings = bindings.into_iter();
        let places = bindings.clone().map(|(place, _)| place);
        let any_is_mirrored = places.clone().any(|place| place.memory.is_mirrored());
        if any_is_mirrored {
            // SAFETY: the caller's promise.
            unsafe { self.reflect(places.clone(), true) };
        }
        let before = self.ranges.len();
        // SAFETY: the caller's promise.
        places.for_each(|place| unsafe { self.add_range(place.for_kernels()) });
        if !push.is_empty() {
            self.push.extend_from_slice(push);
            prefetch(self.push.as_ptr_range().end.wrapping_add(256));
        }
        let (ranges, push) = ((self.ranges.len() - before) as u16, push.len() as u32);
        append(
            &mut self.operations,
            Operation::Dispatch { kernel: kernel.into(), groups, ranges, push },
        );
        if any_is_mirrored {
            let written = bindings.filter_map(|(place, writes)| writes.then_some(place));
            // SAFETY: the caller's promise.
            unsafe { self.reflect(written, false) };
        }
    }

    /// Between two mirrored places it passes through a mirror, which one of them must have.
    ///
    /// # Safety
    /// As [`hal::Batch::copy`].
    pub unsafe fn copy(&mut self, dst: Place, src: Place) {
        if dst.memory.is_mirrored() && src.memory.is_mirrored() {
            let between = if dst.memory.lacks_mirror() { src } else { dst }.for_kernels();
            // SAFETY: the caller's promise, and a mirror lives as long as its memory.
            unsafe { self.copy_raw(between, src.raw()) };
            self.barrier();
            // SAFETY: as above.
            return unsafe { self.copy_raw(dst.raw(), between) };
        }
        // SAFETY: the caller's promise.
        unsafe { self.copy_raw(dst.raw(), src.raw()) };
    }

    /// # Safety
    /// As [`hal::Batch::copy`].
    unsafe fn copy_raw(&mut self, dst: hal::Range, src: hal::Range) {
        // SAFETY: the caller's promise.
        [dst, src].into_iter().for_each(|range| unsafe { self.add_range(range) });
        append(&mut self.operations, Operation::Copy);
    }

    /// # Safety
    /// As [`hal::Batch::write`].
    pub unsafe fn write(&mut self, dst: Place, bytes: &[u8]) {
        // SAFETY: the caller's promise.
        unsafe { self.add_range(dst.raw()) };
        self.push.extend_from_slice(bytes);
        append(&mut self.operations, Operation::Write);
    }

    /// # Safety
    /// As [`hal::Batch::copy_rect`].
    pub unsafe fn copy_rect(
        &mut self,
        dst: (Place, Pitches),
        src: (Place, Pitches),
        extent: Extent,
    ) {
        // SAFETY: the caller's promise.
        [dst.0, src.0].into_iter().for_each(|place| unsafe { self.add_range(place.raw()) });
        append(&mut self.operations, Operation::CopyRect(([dst.1, src.1], extent).into()));
    }

    /// # Safety
    /// As [`hal::Batch::copy_image`].
    pub unsafe fn copy_image(
        &mut self,
        image: &dyn hal::Image,
        area: Area,
        packed: Place,
        to_image: bool,
    ) {
        // SAFETY: the caller's promise.
        unsafe {
            self.reflect(to_image.then_some(packed), true);
            self.add_range(packed.for_kernels());
        }
        append(&mut self.operations, Operation::CopyImage((image.into(), area, to_image).into()));
        // SAFETY: the caller's promise.
        unsafe { self.reflect((!to_image).then_some(packed), false) };
    }

    /// As [`hal::Batch::bind_textures`].
    pub fn bind_textures(&mut self, textures: &[hal::Texture]) {
        append(&mut self.operations, Operation::Textures(textures.into()));
    }

    /// # Safety
    /// As [`hal::Batch::cross`].
    pub unsafe fn cross(&mut self, object: hal::Crossing, outward: bool) {
        // SAFETY: the caller's promise, and the list is not read after it is played.
        let object =
            unsafe { std::mem::transmute::<hal::Crossing, hal::Crossing<'static>>(object) };
        append(&mut self.operations, Operation::Cross((object, outward).into()));
    }

    /// # Safety
    /// The replay outlives the batch's completion.
    pub unsafe fn replay(&mut self, replay: &Replay) {
        append(&mut self.operations, Operation::Replay(replay.into()));
    }

    pub fn timestamp(&mut self) {
        append(&mut self.operations, Operation::Timestamp);
    }

    /// Of push constants and writes.
    #[inline]
    pub fn carried_bytes(&self) -> u64 {
        self.push.len() as u64
    }

    pub fn clear(&mut self) {
        self.operations.clear();
        self.ranges.clear();
        self.push.clear();
    }

    #[inline]
    pub fn barrier(&mut self) {
        append(&mut self.operations, Operation::Barrier);
    }

    /// Gives everything to `batch`, which has been begun.
    pub fn play(&self, batch: &mut dyn hal::Batch) -> Result<()> {
        let (mut ranges, mut push) = (&self.ranges[..], &self.push[..]);
        self.operations.iter().try_for_each(|operation| {
            let mut next_ranges = |count| ranges.split_off(..count).unwrap_or_default();
            match *operation {
                Operation::Dispatch { kernel, groups, ranges, push: bytes } => {
                    let bytes = push.split_off(..bytes as usize).unwrap_or_default();
                    // SAFETY: promised when it was recorded.
                    unsafe {
                        batch.dispatch(kernel.as_ref(), next_ranges(ranges.into()), bytes, groups)
                    }
                }
                Operation::Copy => {
                    let pair = next_ranges(2);
                    // SAFETY: promised when it was recorded.
                    unsafe { batch.copy(pair[0], pair[1]) }
                }
                Operation::Write => {
                    let dst = next_ranges(1)[0];
                    // SAFETY: promised when it was recorded, and the bytes are kept until the batch is complete.
                    unsafe {
                        batch.write(dst, push.split_off(..dst.size as usize).unwrap_or_default())
                    }
                }
                Operation::CopyRect(ref rect) => {
                    let (pair, ([dst, src], extent)) = (next_ranges(2), **rect);
                    // SAFETY: promised when it was recorded.
                    unsafe { play_rect(batch, (pair[0], dst), (pair[1], src), extent) }
                }
                Operation::CopyImage(ref copy) => {
                    let (image, area, to_image) = **copy;
                    // SAFETY: promised when it was recorded.
                    unsafe { batch.copy_image(image.as_ref(), area, next_ranges(1)[0], to_image) }
                }
                Operation::Textures(ref textures) => {
                    batch.bind_textures(textures);
                    Ok(())
                }
                // SAFETY: promised when it was recorded.
                Operation::Cross(ref cross) => unsafe { batch.cross(cross.0, cross.1) },
                // SAFETY: promised when it was recorded.
                Operation::Replay(replay) => unsafe { replay.as_ref() }.play(batch),
                Operation::Timestamp => batch.timestamp(),
                Operation::Barrier => {
                    batch.barrier();
                    Ok(())
                }
            }
        })
    }
}

/// Row by row, where the driver turns the rect down.
///
/// # Safety
/// As [`hal::Batch::copy_rect`].
unsafe fn play_rect(
    batch: &mut dyn hal::Batch,
    dst: (hal::Range, Pitches),
    src: (hal::Range, Pitches),
    extent: Extent,
) -> Result<()> {
    // SAFETY: the caller's promise.
    if unsafe { batch.copy_rect(dst, src, extent) }? {
        return Ok(());
    }
    let mut rows = (0..extent[2]).flat_map(|z| (0..extent[1]).map(move |y| [0, y, z]));
    rows.try_for_each(|corner| {
        let [dst, src] = [dst, src].map(|(range, pitches)| hal::Range {
            offset: range.offset + pitches.offset_of(corner),
            size: extent[0],
            ..range
        });
        // SAFETY: the caller's promise, for one row.
        unsafe { batch.copy(dst, src) }
    })
}
