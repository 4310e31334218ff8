//! Maps: the memory itself where the host can use it well, and otherwise a pinned copy.

use crate::command::Command;
use crate::executor::Patience;
use crate::image::{Area, Backing, Image};
use crate::rect::{Layout, Pitches};
use crate::{Buffer, Event, Placement, Queue, Result, error};
use parking_lot::Mutex;
use std::ops::Range;
use std::ptr::NonNull;
use std::time::Duration;

/// A larger copy is kept for the next map, since pinning takes ten times as long as the transfer.
const MAX_UNKEPT_COPY: u64 = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapMode {
    Read,
    /// For reading too.
    Write,
    /// For writing, with undefined contents to start with.
    Discard,
}

#[derive(Clone, Copy)]
enum Place {
    Range { offset: u64, size: u64 },
    Area(Area),
}

struct Map {
    address: usize,
    /// The pinned copy, if there is one; and where it goes back to, unless it is only read.
    copy: Option<(Buffer, Option<Place>)>,
    /// Of device memory that is written in place: its buffer's range.
    in_place: Option<Range<u64>>,
}

/// The maps of one buffer or image.
#[derive(Default)]
pub(crate) struct Maps {
    open: Mutex<Vec<Map>>,
    /// The last large copy, and the event after which nothing uses it.
    spare: Mutex<Option<(Buffer, Event)>>,
}

impl Maps {
    fn take(&self, address: *mut u8) -> Result<Map> {
        let mut maps = self.open.lock();
        let found = maps.iter().rposition(|map| map.address == address.addr());
        Ok(maps.remove(found.ok_or_else(|| {
            error!(
                InvalidValue,
                "{address:p} is not mapped from this object, or was unmapped already"
            )
        })?))
    }

    /// Unless `write_back` fails, in which case the map stays, with what was written to it.
    fn close(
        &self,
        queue: &Queue,
        address: *mut u8,
        rows: Option<&Buffer>,
        write_back: impl FnOnce(&Buffer, Place) -> Result<()>,
    ) -> Result<()> {
        queue.identity()?;
        let map = self.take(address)?;
        let written = match (&map.copy, map.in_place.clone().zip(rows)) {
            (Some((copy, Some(place))), _) => write_back(copy, *place),
            // Another device has taken a replica meanwhile, which has to hear of the host's writes.
            (_, Some((range, rows))) if rows.copies().is_spread() => {
                // SAFETY: that much is mapped there.
                let bytes = unsafe {
                    std::slice::from_raw_parts(address, (range.end - range.start) as usize)
                };
                crate::command::owned(bytes)
                    .and_then(|bytes| queue.write(rows, range.start, &bytes))
            }
            _ => Ok(()),
        };
        if let Err(error) = written {
            self.open.lock().push(map);
            return Err(error);
        }
        if let Some((copy, _)) = map.copy.filter(|(copy, _)| copy.size() > MAX_UNKEPT_COPY) {
            *self.spare.lock() = queue.watch().ok().map(|done| (copy, done));
        }
        Ok(())
    }

    /// Pinned memory of at least `size` bytes.
    fn copy_for(&self, queue: &Queue, size: u64) -> Result<Buffer> {
        let spare = self.spare.lock().take_if(|(spare, _)| spare.size() >= size);
        if let Some((spare, done)) = spare {
            queue.wait_for_all()?;
            // Another queue may not have written it back yet.
            if done.wait(Some(Duration::ZERO)).is_ok() {
                return Ok(spare);
            }
        }
        queue.device().create_placed(size, Placement::Host)
    }
}

impl Queue {
    /// Waits for the queue, and gives the host a range until [`Self::unmap`]. Until then, no command may write
    /// to that range, nor use it at all unless the mode is `Read`.
    pub fn map(
        &self,
        buffer: &Buffer,
        offset: u64,
        size: u64,
        mode: MapMode,
    ) -> Result<NonNull<u8>> {
        buffer.region(self.device(), offset, size)?;
        match self.map_in_place(buffer, offset..offset + size, mode, buffer.maps())? {
            Some(address) => Ok(address),
            None => {
                self.map_copy(size, mode, Place::Range { offset, size }, buffer.maps(), |copy| {
                    let (dst, src) = (
                        copy.region(self.device(), 0, size)?,
                        buffer.region(self.device(), offset, size)?,
                    );
                    // The caller is about to wait, so no other thread need be woken for it.
                    self.submit(&Command::Copy { dst, src }, size == 0, Patience::MayBlock)
                })
            }
        }
    }

    /// As [`Self::map`]. Also returns how far apart the rows and the slices are.
    pub fn map_image(
        &self,
        image: &Image,
        area: Area,
        mode: MapMode,
    ) -> Result<(NonNull<u8>, Pitches)> {
        let extent = image.check_area(area)?;
        if let (Backing::Rows(buffer), false) = (&image.backing, extent.contains(&0)) {
            let placed = image.row_layout(area).place(extent)?;
            if let Some(address) = self.map_in_place(
                buffer,
                placed.offset..placed.offset + placed.size,
                mode,
                &image.maps,
            )? {
                return Ok((address, placed.pitches));
            }
        }
        let fetch =
            |copy: &Buffer| self.copy_image_to_buffer(copy, &Layout::default(), image, area);
        Ok((
            self.map_copy(extent.iter().product(), mode, Place::Area(area), &image.maps, fetch)?,
            Pitches::packed(extent, 1),
        ))
    }

    fn map_in_place(
        &self,
        buffer: &Buffer,
        range: Range<u64>,
        mode: MapMode,
        maps: &Maps,
    ) -> Result<Option<NonNull<u8>>> {
        let (executor, migrates) =
            (buffer.device().executor()?, buffer.placement() == Placement::Device);
        let may_be_elsewhere =
            migrates && (buffer.copies().is_spread() || !buffer.device().is(self.device()));
        if may_be_elsewhere || !executor.suits_host(buffer.resource(), mode != MapMode::Discard) {
            return Ok(None);
        }
        self.wait_for_all()?;
        // SAFETY: the offset was checked against the buffer, all of which is at that address.
        let address =
            unsafe { executor.host_address(buffer.resource())?.add(range.start as usize) };
        maps.open.lock().push(Map {
            address: address.addr().get(),
            copy: None,
            in_place: (migrates && mode != MapMode::Read).then_some(range),
        });
        Ok(Some(address))
    }

    fn map_copy(
        &self,
        size: u64,
        mode: MapMode,
        place: Place,
        maps: &Maps,
        fetch: impl FnOnce(&Buffer) -> Result<()>,
    ) -> Result<NonNull<u8>> {
        self.identity()?;
        let copy = maps.copy_for(self, size)?;
        if mode != MapMode::Discard {
            fetch(&copy)?;
        }
        self.wait_for_all()?;
        let address = copy.host_address()?;
        maps.open.lock().push(Map {
            address: address.addr().get(),
            copy: Some((copy, (mode != MapMode::Read).then_some(place))),
            in_place: None,
        });
        Ok(address)
    }

    /// Later commands of this queue see what the host wrote.
    pub fn unmap(&self, buffer: &Buffer, address: *mut u8) -> Result<()> {
        buffer.region(self.device(), 0, 0)?;
        buffer.maps().close(self, address, Some(buffer), |copy, place| match place {
            Place::Range { offset, size } => self.copy(buffer, offset, copy, 0, size),
            Place::Area(_) => Err(error!(Internal, "a buffer's map has an area")),
        })
    }

    pub fn unmap_image(&self, image: &Image, address: *mut u8) -> Result<()> {
        image.check_area(image.area())?;
        let rows = if let Backing::Rows(rows) = &image.backing { Some(rows) } else { None };
        image.maps.close(self, address, rows, |copy, place| match place {
            Place::Area(area) => self.copy_buffer_to_image(image, area, copy, &Layout::default()),
            Place::Range { .. } => Err(error!(Internal, "an image's map has an offset")),
        })
    }
}
