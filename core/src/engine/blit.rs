//! Drives the library's own copy and fill kernels, which are in `blit.wgsl`.

use super::Hardware;
use super::heap::GRANULE;
use super::memory::Place;
use super::recording::Recording;
use super::storage::{Access, Span};
use super::stream::EngineStream;
use crate::rect::{Extent, Pitches};
use crate::{Result, hal};
use gpuproxy_spirv::Source;
use smallvec::SmallVec;
use std::sync::OnceLock;

/// The bytes that a thread moves at once.
pub(super) const UNIT: u64 = 16;
/// The units that one group covers: `THREADS`, and that times `FILL_STEPS`.
const COPY_GROUP_UNITS: u64 = 256;
const FILL_GROUP_UNITS: u64 = 1024;
/// `THREADS` times `RECT_STEPS`.
const RECT_GROUP_WORDS: u64 = 1024;

#[derive(Clone, Copy)]
pub(super) enum Blit {
    Copy,
    Fill,
    FillFromTable,
    Scatter,
    CopyRect,
}

impl Blit {
    fn code(self) -> &'static [u8] {
        macro_rules! compiled {
            ($entry:literal) => {
                include_bytes!(concat!(env!("OUT_DIR"), "/", $entry, ".spv"))
            };
        }
        match self {
            Self::Copy => compiled!("copy"),
            Self::Fill => compiled!("fill"),
            Self::FillFromTable => compiled!("fill_from_table"),
            Self::Scatter => compiled!("scatter"),
            Self::CopyRect => compiled!("copy_rect"),
        }
    }
}

/// Each is built when first needed.
#[derive(Default)]
pub(super) struct Blits([OnceLock<Box<dyn hal::Kernel>>; 5]);

impl Hardware {
    /// Before the lane is locked, and while a failure can still be a call's own.
    #[inline]
    pub fn prepare_blit(&self, blit: Blit) -> Result<()> {
        if self.blits.0[blit as usize].get().is_some() { Ok(()) } else { self.build_blit(blit) }
    }

    #[cold]
    fn build_blit(&self, blit: Blit) -> Result<()> {
        let program = Source::spirv(blit.code())?.specialize(None, &[], None)?;
        self.device
            .info()
            .check(&program)
            .map_err(|error| error.context("the library's own kernels cannot run"))?;
        _ = self.blits.0[blit as usize]
            .set(self.device.build_kernel(&program, false).map_err(|error| self.report(error))?);
        Ok(())
    }

    pub fn blit(&self, blit: Blit) -> &dyn hal::Kernel {
        &**self.blits.0[blit as usize].get().expect("a blit is prepared before it is recorded")
    }
}

/// `Params` of `blit.wgsl`.
pub(super) struct Params {
    pub first: u32,
    pub end: u32,
    pub values: [u32; 4],
}

impl Params {
    pub fn bytes(&self) -> [u8; 24] {
        let [a, b, c, d] = self.values;
        bytemuck::cast([self.first, self.end, a, b, c, d])
    }
}

/// Of a window, which is a range that has been widened so that these kernels can take it.
#[inline]
pub(super) fn alignment(hardware: &Hardware) -> u64 {
    UNIT.max(hardware.limits.storage_alignment.into())
}

/// The most that one dispatch covers, leaving room to widen it into a window.
#[inline]
pub(super) fn max_window(hardware: &Hardware) -> u64 {
    let by_groups = u64::from(hardware.limits.max_groups[0]) * COPY_GROUP_UNITS * UNIT;
    (hardware.limits.max_storage_range.min(by_groups).min(1 << 31) & !(GRANULE - 1)) - 2 * GRANULE
}

/// Copies the bytes that are in `part` of each window.
///
/// # Safety
/// The ranges are windows of one size, up to [`max_window`], which do not overlap and outlive the batch.
pub(super) unsafe fn copy_window(
    hardware: &Hardware,
    recording: &mut Recording,
    dst: Place,
    src: Place,
    part: std::ops::Range<u64>,
) {
    let units = src.size / UNIT;
    let params = Params {
        first: part.start as u32,
        end: part.end as u32,
        values: [0, 0, units as u32 - 1, 0],
    };
    let groups = [units.div_ceil(COPY_GROUP_UNITS) as u32, 1, 1];
    let bindings = [(dst, true), (dst, false), (src, false)];
    // SAFETY: the caller's promise.
    unsafe { recording.dispatch(hardware.blit(Blit::Copy), bindings, &params.bytes(), groups) };
}

/// The most words that a rect's rows can touch, at any alignment.
pub(super) fn rect_words([width, height, depth]: Extent) -> u64 {
    (width + 3).div_ceil(4) * height * depth
}

impl EngineStream {
    /// Each span is its rect's hull, within [`max_window`]. The rects do not overlap. The source's rows may
    /// be up to 3 bytes shorter than `extent` says, and what is then copied after them is undefined.
    pub(super) fn copy_rect_by_kernel(
        &mut self,
        dst: (Span, Pitches),
        src: (Span, Pitches),
        extent: Extent,
    ) -> Result<()> {
        self.engine.hardware.prepare_blit(Blit::CopyRect)?;
        let ([width, height, depth], alignment) = (extent, alignment(&self.engine.hardware));
        let (to, from) = (dst.0.window(alignment), src.0.window(alignment));
        // A pitch that is never stepped over may not fit 32 bits, and does not matter.
        let [dst, src] = [dst, src].map(|(span, pitches)| {
            [
                span.offset % alignment,
                pitches.row * u64::from(height > 1),
                pitches.slice * u64::from(depth > 1),
            ]
        });
        let most_skew = if dst.iter().all(|number| number.is_multiple_of(4)) { 0 } else { 3 };
        let row_words = (width + most_skew).div_ceil(4);
        let words = row_words * height * depth;
        let params = [
            dst[0],
            dst[1],
            dst[2],
            src[0],
            src[1],
            src[2],
            width,
            height,
            row_words,
            words,
            from.size / 4 - 1,
        ]
        .map(|number| number as u32);
        let (accesses, groups) =
            ([to.written(), from.read()], [words.div_ceil(RECT_GROUP_WORDS) as u32, 1, 1]);
        self.record_kernel(&accesses, 0, |hardware, batch| {
            batch.admit(hardware, &accesses);
            let (kernel, params) = (hardware.blit(Blit::CopyRect), bytemuck::bytes_of(&params));
            // SAFETY: the bindings are aligned windows within the device's limits, and kept alive.
            unsafe {
                batch.recording.dispatch(kernel, accesses.map(Access::binding), params, groups)
            };
        })
    }

    /// The spans are of one size and do not overlap.
    pub(super) fn copy_by_kernel(&mut self, dst: Span, src: Span) -> Result<()> {
        let hardware = &self.engine.hardware;
        let (alignment, stride) = (alignment(hardware), max_window(hardware));
        for (skip, dst) in dst.cut_at_multiples(stride) {
            let src = src.part(skip, dst.size);
            let window = src.window(alignment);
            let ahead = (src.offset % alignment) as i64 - (dst.offset % alignment) as i64;
            let values = [
                ahead.div_euclid(16) as u32,
                ahead.rem_euclid(16) as u32,
                (window.size / UNIT - 1) as u32,
                0,
            ];
            self.blit(Blit::Copy, dst, Some(window), values)?;
        }
        Ok(())
    }

    /// `dst` is no larger than [`max_window`], and `src` is a window.
    pub(super) fn blit(
        &mut self,
        blit: Blit,
        dst: Span,
        src: Option<Span>,
        values: [u32; 4],
    ) -> Result<()> {
        self.engine.hardware.prepare_blit(blit)?;
        let window = dst.window(alignment(&self.engine.hardware));
        let (first, end) = (dst.offset - window.offset, dst.range().end - window.offset);
        let group_units = if let Blit::Copy = blit { COPY_GROUP_UNITS } else { FILL_GROUP_UNITS };
        let groups = (end.div_ceil(UNIT) - first / UNIT).div_ceil(group_units) as u32;
        let params = Params { first: first as u32, end: end as u32, values };

        let accesses: SmallVec<[_; 2]> =
            [window.written()].into_iter().chain(src.map(Span::read)).collect();
        // The window is bound twice, as units and as words, and need come back only once.
        let bindings =
            [window.read()].into_iter().chain(accesses.iter().copied()).map(Access::binding);
        self.record_kernel(&accesses, 0, |hardware, batch| {
            batch.admit(hardware, &accesses);
            // SAFETY: the bindings are aligned windows within the device's limits, and kept alive.
            unsafe {
                batch.recording.dispatch(
                    hardware.blit(blit),
                    bindings,
                    &params.bytes(),
                    [groups, 1, 1],
                )
            };
        })
    }
}
