//! Image commands. Each is the rect command of the same name, on the image's own rows or, for a hardware
//! image, on a temporary buffer that its texels pass through unconverted.

use crate::command::{Command, ImageCopy};
use crate::executor::Patience;
use crate::format::Colour;
use crate::image::{Area, Backing, Image};
use crate::rect::{Extent, Layout, Pitches, parts};
use crate::{Buffer, BufferDesc, Queue, Result};

/// Large enough for a transfer's full speed, and small enough to come from the heap without the driver.
const PIECE_BYTES: u64 = 64 << 20;

/// A part of an area, as a rect.
struct Piece<'a> {
    buffer: &'a Buffer,
    layout: Layout,
    extent: Extent,
    /// From the area's origin: in texels, and with bytes for the first axis.
    texel_corner: [u32; 3],
    corner: [u64; 3],
}

/// `layout`, with its pitches spelled out for a rect of `extent`, so that it can be moved to a part of that.
fn pinned_down(layout: &Layout, extent: Extent) -> Result<impl Fn([u64; 3]) -> Layout + use<>> {
    let placed = layout.place(extent)?;
    let Pitches { row, slice } = placed.pitches;
    Ok(move |[x, y, z]: [u64; 3]| Layout {
        origin: [placed.offset + x, y, z],
        row_pitch: row,
        slice_pitch: slice,
    })
}

impl Image {
    /// Where an area lies in the rows of an image that has them.
    pub(crate) fn row_layout(&self, Area { origin, .. }: Area) -> Layout {
        let (texel, [width, height, _], [x, y, z]) = (
            self.shape().format.texel_size(),
            self.shape().size.map(u64::from),
            origin.map(u64::from),
        );
        Layout {
            origin: [x * texel, y, z],
            row_pitch: width * texel,
            slice_pitch: width * texel * height,
        }
    }
}

impl Queue {
    /// Held commands share them, since they run in order.
    fn temporary(&self, size: u64) -> Result<Buffer> {
        let mut kept = self.0.temporaries.lock();
        let mut live: Vec<_> = kept.drain(..).filter_map(|it| it.upgrade()).collect();
        let found = live.iter().position(|it| it.size() >= size).map(|at| live.swap_remove(at));
        kept.extend(live.iter().rev().take(4).map(Buffer::downgrade));
        drop(kept);
        found.map_or_else(|| self.device().create_buffer(size, &BufferDesc::default()), Ok)
    }

    /// Has `rect_command` write, or else read, every piece of the area.
    fn each_piece(
        &self,
        image: &Image,
        area: Area,
        writes: bool,
        mut rect_command: impl FnMut(Piece) -> Result<()>,
    ) -> Result<()> {
        let extent = image.check_area(area)?;
        let image = &*image.on(self.device())?;
        let hardware = match &image.backing {
            Backing::Rows(buffer) => {
                return rect_command(Piece {
                    buffer,
                    layout: image.row_layout(area),
                    extent,
                    texel_corner: [0; 3],
                    corner: [0; 3],
                });
            }
            Backing::Hardware(_) if extent.contains(&0) => return Ok(()),
            Backing::Hardware(hardware) => hardware,
        };
        let (texel, total) = (image.shape().format.texel_size(), extent.iter().product::<u64>());
        // A graph may be replayed on two queues at once, so there each piece has its own.
        let is_recorded = self.recorded_graph().is_some();
        let shared = (!is_recorded).then(|| self.temporary(total.min(PIECE_BYTES))).transpose()?;
        let pieces = parts(area.extent.map(u64::from), |part| {
            Some((
                part,
                Some(part.extent.iter().product::<u64>() * texel)
                    .filter(|&size| size <= PIECE_BYTES)?,
            ))
        });
        for (part, size) in pieces {
            let buffer = &shared.clone().map_or_else(|| self.temporary(size), Ok)?;
            let (texel_corner, in_bytes) =
                (part.corner.map(|at| at as u32), |[x, y, z]: [u64; 3]| [x * texel, y, z]);
            let area = Area {
                origin: [0, 1, 2].map(|axis| area.origin[axis] + texel_corner[axis]),
                extent: part.extent.map(|length| length as u32),
            };
            let copy = Command::CopyImage(ImageCopy {
                image: hardware.clone(),
                area,
                packed: buffer.region(self.device(), 0, size)?,
                to_image: writes,
            });
            self.submit(&copy, writes, Patience::Immediate)?;
            rect_command(Piece {
                buffer,
                layout: Layout::default(),
                extent: in_bytes(part.extent),
                texel_corner,
                corner: in_bytes(part.corner),
            })?;
            self.submit(&copy, !writes, Patience::Immediate)?;
        }
        self.0.temporaries.lock().extend(shared.as_ref().map(Buffer::downgrade));
        Ok(())
    }

    /// As [`Self::write_rect`]. In every image command the texels' bits are kept exactly.
    pub fn write_image(&self, image: &Image, area: Area, src: &[u8], host: &Layout) -> Result<()> {
        let extent = image.check_area(area)?;
        super::rects::on_host(host, extent, src.len())?;
        let at = pinned_down(host, extent)?;
        self.each_piece(image, area, true, |piece| {
            self.write_rect(piece.buffer, &piece.layout, src, &at(piece.corner), piece.extent)
        })
    }

    /// # Safety
    /// As [`Self::write_rect_async`].
    pub unsafe fn write_image_async(
        &self,
        image: &Image,
        area: Area,
        src: *const u8,
        host: &Layout,
    ) -> Result<()> {
        let at = pinned_down(host, image.check_area(area)?)?;
        // SAFETY: the caller's promise.
        self.each_piece(image, area, true, |piece| unsafe {
            self.write_rect_async(piece.buffer, &piece.layout, src, &at(piece.corner), piece.extent)
        })
    }

    /// As [`Self::read_rect`].
    pub fn read_image(
        &self,
        image: &Image,
        area: Area,
        dst: &mut [u8],
        host: &Layout,
    ) -> Result<()> {
        super::rects::on_host(host, image.check_area(area)?, dst.len())?;
        // SAFETY: the rows are inside the slice.
        unsafe { self.read_image_raw(image, area, dst.as_mut_ptr(), host) }
    }

    /// # Safety
    /// As [`Self::read_rect_raw`].
    pub unsafe fn read_image_raw(
        &self,
        image: &Image,
        area: Area,
        dst: *mut u8,
        host: &Layout,
    ) -> Result<()> {
        let at = pinned_down(host, image.check_area(area)?)?;
        // SAFETY: the caller's promise.
        self.each_piece(image, area, false, |piece| unsafe {
            self.read_rect_raw(piece.buffer, &piece.layout, dst, &at(piece.corner), piece.extent)
        })
    }

    /// # Safety
    /// As [`Self::read_rect_async`].
    pub unsafe fn read_image_async(
        &self,
        image: &Image,
        area: Area,
        dst: *mut u8,
        host: &Layout,
    ) -> Result<()> {
        let at = pinned_down(host, image.check_area(area)?)?;
        // SAFETY: the caller's promise.
        self.each_piece(image, area, false, |piece| unsafe {
            self.read_rect_async(piece.buffer, &piece.layout, dst, &at(piece.corner), piece.extent)
        })
    }

    pub fn fill_image(&self, image: &Image, area: Area, colour: Colour) -> Result<()> {
        let texel = image.shape().format.encode(colour);
        self.each_piece(image, area, true, |piece| {
            self.fill_rect(piece.buffer, &piece.layout, piece.extent, &texel)
        })
    }

    pub fn copy_buffer_to_image(
        &self,
        dst: &Image,
        area: Area,
        src: &Buffer,
        layout: &Layout,
    ) -> Result<()> {
        let at = self.buffer_side(dst, area, src, layout)?;
        self.each_piece(dst, area, true, |piece| {
            self.copy_rect(piece.buffer, &piece.layout, src, &at(piece.corner), piece.extent)
        })
    }

    pub fn copy_image_to_buffer(
        &self,
        dst: &Buffer,
        layout: &Layout,
        src: &Image,
        area: Area,
    ) -> Result<()> {
        let at = self.buffer_side(src, area, dst, layout)?;
        self.each_piece(src, area, false, |piece| {
            self.copy_rect(dst, &at(piece.corner), piece.buffer, &piece.layout, piece.extent)
        })
    }

    /// Checked whole, so that a fault in it changes no piece.
    fn buffer_side(
        &self,
        image: &Image,
        area: Area,
        buffer: &Buffer,
        layout: &Layout,
    ) -> Result<impl Fn([u64; 3]) -> Layout + use<>> {
        let extent = image.check_area(area)?;
        self.rect(buffer, layout, extent)?;
        pinned_down(layout, extent)
    }

    /// Between images of any kinds whose texels are of one size. They may overlap.
    pub fn copy_image(
        &self,
        dst: &Image,
        dst_origin: [u32; 3],
        src: &Image,
        area: Area,
    ) -> Result<()> {
        let target = Area { origin: dst_origin, extent: area.extent };
        dst.check_same_texel_size(src.shape().format)?;
        dst.check_area(target).map_err(|error| error.context("destination"))?;
        let extent = src.check_area(area).map_err(|error| error.context("source"))?;
        if dst.shares_texels_with(src) && src.is_hardware() {
            let (between, packed) = (
                self.device().create_buffer(extent.iter().product(), &BufferDesc::default())?,
                &Layout::default(),
            );
            return self
                .copy_image_to_buffer(&between, packed, src, area)
                .and_then(|()| self.copy_buffer_to_image(dst, target, &between, packed));
        }
        self.each_piece(src, area, false, |piece| {
            let [width, height, depth] = piece.extent;
            let extent = [width / src.shape().format.texel_size(), height, depth]
                .map(|length| length as u32);
            let origin = [0, 1, 2].map(|axis| dst_origin[axis] + piece.texel_corner[axis]);
            self.copy_buffer_to_image(dst, Area { origin, extent }, piece.buffer, &piece.layout)
        })
    }
}
