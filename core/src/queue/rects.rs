//! Validates rect commands. One with no gaps on either side becomes the plain command.

use crate::command::{Command, Loan, Payload, Rect};
use crate::executor::Patience;
use crate::rect::{Extent, Layout, Pitches};
use crate::{Buffer, Queue, Result, ensure};

impl Queue {
    pub(crate) fn rect<'a>(
        &self,
        buffer: &'a Buffer,
        layout: &Layout,
        extent: Extent,
    ) -> Result<Rect<'a>> {
        let placed = layout.place(extent)?;
        let hull = buffer.region(self.device(), placed.offset, placed.size);
        Ok(Rect {
            hull: hull.map_err(|error| error.context(format_args!("a rect of {extent:?}")))?,
            pitches: placed.pitches,
            extent,
        })
    }

    /// The bytes between rows are untouched, on both sides and in each of these calls.
    pub fn write_rect(
        &self,
        buffer: &Buffer,
        layout: &Layout,
        src: &[u8],
        host: &Layout,
        extent: Extent,
    ) -> Result<()> {
        let (skip, size, host) = on_host(host, extent, src.len())?;
        self.submit_write(
            self.rect(buffer, layout, extent)?,
            Payload::Bytes(src[skip..][..size].into()),
            host,
            Patience::MayBlock,
        )
    }

    /// # Safety
    /// As [`Self::write_async`], for the rows of `host` from `src`.
    pub unsafe fn write_rect_async(
        &self,
        buffer: &Buffer,
        layout: &Layout,
        src: *const u8,
        host: &Layout,
        extent: Extent,
    ) -> Result<()> {
        let (skip, _, host) = on_host(host, extent, room_after(src))?;
        // SAFETY: the caller's promise.
        let src = Payload::Loan(unsafe { Loan::new(src.cast_mut().wrapping_add(skip)) });
        self.submit_write(self.rect(buffer, layout, extent)?, src, host, Patience::Immediate)
    }

    fn submit_write(
        &self,
        dst: Rect,
        src: Payload,
        host: Pitches,
        patience: Patience,
    ) -> Result<()> {
        let is_empty = dst.hull.size == 0;
        let is_plain = is_empty || dst.is_dense() && host.is_dense(dst.extent);
        self.submit(
            &if is_plain {
                Command::Write { dst: dst.hull, src }
            } else {
                Command::WriteRect { dst, src, host }
            },
            is_empty,
            patience,
        )
    }

    /// Returns when this and all earlier commands are complete.
    pub fn read_rect(
        &self,
        buffer: &Buffer,
        layout: &Layout,
        dst: &mut [u8],
        host: &Layout,
        extent: Extent,
    ) -> Result<()> {
        on_host(host, extent, dst.len())?;
        // SAFETY: the rows are inside the slice.
        unsafe { self.read_rect_raw(buffer, layout, dst.as_mut_ptr(), host, extent) }
    }

    /// # Safety
    /// The rows of `host` from `dst` are writable.
    pub unsafe fn read_rect_raw(
        &self,
        buffer: &Buffer,
        layout: &Layout,
        dst: *mut u8,
        host: &Layout,
        extent: Extent,
    ) -> Result<()> {
        // SAFETY: the call outlasts the command, even one that failed part of the way.
        let mut command = unsafe { self.read_command(buffer, layout, dst, host, extent) }?;
        if let Command::Read { dst, .. } = &mut command {
            *dst = dst.awaited(true);
        }
        self.submit_and_wait(&command, extent.contains(&0))
    }

    /// # Safety
    /// As [`Self::read_async`], for the rows of `host` from `dst`.
    pub unsafe fn read_rect_async(
        &self,
        buffer: &Buffer,
        layout: &Layout,
        dst: *mut u8,
        host: &Layout,
        extent: Extent,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        self.submit(
            &unsafe { self.read_command(buffer, layout, dst, host, extent) }?,
            extent.contains(&0),
            Patience::Immediate,
        )
    }

    /// # Safety
    /// As [`Self::read_rect_async`].
    unsafe fn read_command<'a>(
        &self,
        buffer: &'a Buffer,
        layout: &Layout,
        dst: *mut u8,
        host: &Layout,
        extent: Extent,
    ) -> Result<Command<'a>> {
        let ((skip, size, host), src) =
            (on_host(host, extent, room_after(dst))?, self.rect(buffer, layout, extent)?);
        // SAFETY: the caller's promise.
        let dst = unsafe { Loan::new(dst.wrapping_add(skip)) };
        Ok(if size == 0 || src.is_dense() && host.is_dense(extent) {
            Command::Read { src: src.hull, dst }
        } else {
            Command::ReadRect { src, dst, host }
        })
    }

    /// Where the two overlap, it is as if all of the source were read first.
    pub fn copy_rect(
        &self,
        dst: &Buffer,
        dst_layout: &Layout,
        src: &Buffer,
        src_layout: &Layout,
        extent: Extent,
    ) -> Result<()> {
        let dst =
            self.rect(dst, dst_layout, extent).map_err(|error| error.context("destination"))?;
        let src = self.rect(src, src_layout, extent).map_err(|error| error.context("source"))?;
        let is_empty = dst.hull.size == 0;
        let is_plain = is_empty || dst.is_dense() && src.is_dense();
        self.submit(
            &if is_plain {
                Command::Copy { dst: dst.hull, src: src.hull }
            } else {
                Command::CopyRect { dst, src }
            },
            is_empty,
            Patience::Immediate,
        )
    }

    /// The pattern starts again at the first byte of each row.
    pub fn fill_rect(
        &self,
        buffer: &Buffer,
        layout: &Layout,
        extent: Extent,
        pattern: &[u8],
    ) -> Result<()> {
        super::transfers::check_pattern(pattern)?;
        let (dst, is_empty) = (self.rect(buffer, layout, extent)?, extent.contains(&0));
        let is_plain = is_empty
            || dst.is_dense()
                && (dst.hull.size == extent[0] || extent[0].is_multiple_of(pattern.len() as u64));
        let pattern = pattern.into();
        self.submit(
            &if is_plain {
                Command::Fill { dst: dst.hull, pattern }
            } else {
                Command::FillRect { dst, pattern }
            },
            is_empty,
            Patience::Immediate,
        )
    }
}

/// The most that there could be at `address`.
fn room_after(address: *const u8) -> usize {
    (isize::MAX as usize).min(usize::MAX - address.addr())
}

/// How far into `length` bytes of host memory the rect starts, how far it reaches from there, and its pitches.
pub(crate) fn on_host(
    layout: &Layout,
    extent: Extent,
    length: usize,
) -> Result<(usize, usize, Pitches)> {
    let placed = layout.place_on_host(extent)?;
    let (skip, size) = (placed.offset as usize, placed.size as usize);
    ensure!(
        skip + size <= length,
        OutOfRange,
        "the rect ends {} bytes into host memory of {length}",
        skip + size
    );
    Ok((skip, size, placed.pitches))
}
