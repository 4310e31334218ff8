//! Turns a launch into dispatches.

use super::batch::SCRATCH_BYTES;
use super::buffer::EngineBuffer;
use super::heap::GRANULE;
use super::kernel::{EngineKernel, Pipeline};
use super::storage::{Access, Span};
use super::stream::EngineStream;
use super::textures::SoftImages;
use crate::command::{Bound, GridPart, Launch};
use crate::executor::Patience;
use crate::hal::MemoryKind;
use crate::{Placement, Result, ensure, hal};
use gpuproxy_spirv::{GridWindow, Hidden};
use smallvec::SmallVec;
use std::sync::Arc;

/// Cuts a part of a grid into ones that have at most `limit` groups on an axis.
fn grid_parts(whole: GridPart, limit: [u32; 3]) -> impl Iterator<Item = GridPart> {
    let starts = move |axis: usize| (0..whole.size[axis]).step_by(limit[axis] as usize);
    let skips =
        starts(2).flat_map(move |z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])));
    skips.map(move |skip| GridPart {
        first: [0, 1, 2].map(|axis| whole.first[axis] + skip[axis]),
        size: [0, 1, 2].map(|axis| limit[axis].min(whole.size[axis] - skip[axis])),
    })
}

/// A launch's arguments as a dispatch takes them.
#[derive(Default)]
pub(super) struct Arguments<'a> {
    accesses: SmallVec<[Access<'a>; 8]>,
    /// How many of those, the first, are images' tokens and no buffer of the kernel's.
    unbound: usize,
    pub textures: Vec<hal::Texture>,
    /// Bytes for the scratch, each with its place among all the arguments.
    inline: SmallVec<[(usize, &'a [u8]); 2]>,
}

impl<'a> Arguments<'a> {
    /// Unlike a clone, it can be given what lives less long.
    fn copy(&self) -> Arguments<'_> {
        Arguments {
            accesses: SmallVec::from_slice(&self.accesses),
            unbound: self.unbound,
            textures: self.textures.clone(),
            inline: SmallVec::from_slice(&self.inline),
        }
    }

    fn push_inline(&mut self, bytes: &'a [u8]) {
        self.inline.push((self.accesses.len() - self.unbound + self.inline.len(), bytes));
    }

    /// `None` if it has bytes too.
    pub fn only_buffers(&self) -> Option<&[Access<'a>]> {
        self.inline.is_empty().then_some(&self.accesses)
    }

    pub fn push_unbound(&mut self, token: Access<'a>) {
        self.accesses.insert(self.unbound, token);
        self.unbound += 1;
    }
}

impl EngineStream {
    #[inline]
    pub(super) fn launch(&mut self, launch: &Launch) -> Result<()> {
        if !launch.textures.is_empty() {
            return self.launch_with_images(launch);
        }
        let kernel = EngineKernel::of(launch);
        let mut arguments = Arguments::default();
        self.gather(launch, &mut arguments)?;
        match &kernel.plain {
            Some(pipeline) if self.fits(launch) || launch.kernel.is_native() => {
                self.dispatch(pipeline, &arguments, &launch.push, launch.groups)
            }
            _ => self.dispatch_grid(launch, &arguments, &SoftImages::default()),
        }
    }

    /// Whether the device takes the whole grid at once.
    #[inline]
    pub(super) fn fits(&self, launch: &Launch) -> bool {
        launch.part.is_none()
            && (0..3)
                .all(|axis| launch.groups[axis] <= self.engine.hardware.limits.max_groups[axis])
    }

    /// `None` if finding out would block. False where each slice would copy an image or host memory.
    pub(super) fn is_sliceable(&self, launch: &Launch, patience: Patience) -> Option<bool> {
        let is_copied = |(_, bound): &(usize, Bound)| {
            let Bound::Region(region) = bound else { return false };
            let span = EngineBuffer::of(region).leading_span(0, 0);
            let is_replica_of_host = region.buffer.placement() != Placement::Device
                && span.storage.allocation.block.kind == MemoryKind::Device;
            is_replica_of_host || span.is_mirrored()
        };
        if launch.bound.iter().any(is_copied) || self.copies_images(launch) {
            return Some(false);
        }
        EngineKernel::of(launch).is_divisible(&self.engine.hardware, launch, patience)
    }

    pub(super) fn pipeline_for(&self, launch: &Launch, soft: &SoftImages) -> Result<Arc<Pipeline>> {
        let (kernel, fits) = (EngineKernel::of(launch), self.fits(launch));
        match &kernel.plain {
            Some(plain) if fits && soft.textures.is_empty() => Ok(plain.clone()),
            _ => kernel.variant(&self.engine.hardware, launch, !fits, &soft.textures),
        }
    }

    /// Any launch, with what the form of its kernel takes beyond `arguments`.
    pub(super) fn dispatch_grid(
        &mut self,
        launch: &Launch,
        arguments: &Arguments,
        soft: &SoftImages,
    ) -> Result<()> {
        let (pipeline, workgroup_size) =
            (self.pipeline_for(launch, soft)?, launch.kernel.interface().workgroup_size);
        let whole = launch.part.as_deref().copied().unwrap_or(launch.whole());
        for GridPart { first: first_group, size: groups } in
            grid_parts(whole, self.engine.hardware.limits.max_groups)
        {
            let window =
                GridWindow { first_group, total_groups: launch.groups, workgroup_size }.block();
            let window = &bytemuck::bytes_of(&window)[..GridWindow::BYTES as usize];
            let mut push = SmallVec::<[u8; 128]>::from_slice(&launch.push);
            if pipeline.push_size > push.len() {
                push.resize(pipeline.push_size - window.len(), 0);
                push.extend_from_slice(window);
            }
            let mut arguments = arguments.copy();
            for hidden in &pipeline.hidden {
                match *hidden {
                    Hidden::Texels(texture) => arguments
                        .accesses
                        .extend(soft.rows[usize::from(texture)].iter().map(|&rows| rows as Access)),
                    Hidden::ImageSizes => arguments.push_inline(bytemuck::cast_slice(&soft.sizes)),
                    Hidden::Window => arguments.push_inline(window),
                }
            }
            self.dispatch(&pipeline, &arguments, &push, groups)?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn gather<'a>(
        &mut self,
        launch: &'a Launch,
        arguments: &mut Arguments<'a>,
    ) -> Result<()> {
        let bindings = &launch.kernel.interface().bindings;
        for (index, bound) in &launch.bound {
            match bound {
                Bound::Region(region) if region.size > 0 => {
                    let span = EngineBuffer::of(region).leading_span(region.offset, region.size);
                    // Even where it only writes, a kernel may leave bytes as they were.
                    self.clear_blank(span)?;
                    arguments.accesses.push(Access { span, writes: bindings[*index].writes });
                }
                Bound::Bytes(bytes) if !bytes.is_empty() => arguments.push_inline(bytes),
                _ => arguments.accesses.push(self.nowhere(EngineKernel::of(launch))?.read()),
            }
        }
        Ok(())
    }

    /// An empty range, in memory of its own: a device may let a stray access land anywhere in the allocation.
    #[cold]
    fn nowhere<'a>(&mut self, kernel: &'a EngineKernel) -> Result<Span<'a>> {
        if kernel.nowhere.get().is_none() {
            let buffer = self.engine.new_buffer(GRANULE, MemoryKind::Device)?;
            buffer.mark_blank(GRANULE);
            self.clear_blank(buffer.leading_span(0, GRANULE))?;
            _ = kernel.nowhere.set(buffer);
        }
        Ok(kernel.nowhere.get().expect("just made").leading_span(0, 0))
    }

    #[inline]
    fn dispatch(
        &mut self,
        pipeline: &Arc<Pipeline>,
        arguments: &Arguments,
        push: &[u8],
        groups: [u32; 3],
    ) -> Result<()> {
        let (accesses, inline) = (arguments.accesses.as_slice(), arguments.inline.as_slice());
        let alignment = GRANULE.max(self.engine.hardware.limits.native_alignment.into());
        let scratch_bytes =
            inline.iter().map(|(_, bytes)| bytes.len() as u64 + 2 * alignment).sum();
        ensure!(
            scratch_bytes <= SCRATCH_BYTES,
            Limit,
            "{} arguments are too many to give as bytes",
            inline.len()
        );
        self.record_kernel(accesses, scratch_bytes, |hardware, batch| {
            batch.admit(hardware, accesses);
            batch.retain_pipeline(pipeline);
            if !arguments.textures.is_empty() {
                batch.recording.bind_textures(&arguments.textures);
            }
            let stored = accesses[arguments.unbound..].iter().map(|access| access.binding());
            if inline.is_empty() {
                // SAFETY: validation matched the bindings to the kernel and the limits, and all are kept alive.
                return unsafe { batch.recording.dispatch(&*pipeline.raw, stored, push, groups) };
            }
            let mut offsets = SmallVec::<[u64; 2]>::new();
            for (_, bytes) in inline {
                offsets.push(batch.scratch.store(bytes, alignment, 0));
                // A device may round a range up, and must find nothing of another argument there.
                batch.scratch.take(0, GRANULE);
            }
            let mut bindings: SmallVec<[_; 8]> = stored.collect();
            for (&(place, bytes), offset) in inline.iter().zip(offsets) {
                bindings.insert(place, (batch.scratch.place(offset, bytes.len() as u64), false));
            }
            // SAFETY: as above.
            unsafe { batch.recording.dispatch(&*pipeline.raw, bindings, push, groups) };
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grid_parts_cover_each_group_once() {
        let (total, limit) = ([7, 4, 5], [3, 4, 2]);
        let mut visits = [[[0; 7]; 4]; 5];
        for GridPart { first, size } in grid_parts(GridPart { first: [0; 3], size: total }, limit) {
            assert!((0..3).all(|axis| (1..=limit[axis]).contains(&size[axis])));
            let axis = |axis: usize| first[axis] as usize..(first[axis] + size[axis]) as usize;
            for plane in &mut visits[axis(2)] {
                plane[axis(1)]
                    .iter_mut()
                    .flat_map(|row| &mut row[axis(0)])
                    .for_each(|count| *count += 1);
            }
        }
        assert_eq!(visits, [[[1; 7]; 4]; 5]);
    }
}
