//! Mapping buffers and images.

use super::convert::{Out, meaning};
use super::guard::guard;
use super::handle::{gp_buffer, gp_image, gp_queue, live};
use super::image_transfer::{area_at, gp_area};
use super::rect::gp_layout;
use super::status::gp_status;
use gpuproxy_core::{MapMode, Result};
use std::ffi::c_void;

pub const GP_MAP_READ: u32 = 1;
/// For reading too.
pub const GP_MAP_WRITE: u32 = 2;
/// For writing, with undefined contents to start with.
pub const GP_MAP_DISCARD: u32 = 3;

fn mode_of(number: u32) -> Result<MapMode> {
    meaning(
        &[
            (GP_MAP_READ, MapMode::Read),
            (GP_MAP_WRITE, MapMode::Write),
            (GP_MAP_DISCARD, MapMode::Discard),
        ],
        "mode",
        number,
        "GP_MAP",
    )
}

/// Waits for the queue, and gives the host a range until gp_unmap or the buffer's release: the memory itself
/// where the host can use it well, and otherwise a copy. Until then no command may write to the range, nor
/// use it at all unless the mode is GP_MAP_READ.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_map(
    queue: *mut gp_queue,
    buffer: *mut gp_buffer,
    offset: u64,
    size: u64,
    mode: u32,
    out: *mut *mut c_void,
) -> gp_status {
    guard(|| {
        // SAFETY: the rule for pointers.
        unsafe { Out::new(out) }?
            .set(live(queue)?.map(&*live(buffer)?, offset, size, mode_of(mode)?)?.as_ptr().cast());
        Ok(())
    })
}

/// Later commands of the queue see what the host wrote.
#[unsafe(no_mangle)]
pub extern "C" fn gp_unmap(
    queue: *mut gp_queue,
    buffer: *mut gp_buffer,
    address: *mut c_void,
) -> gp_status {
    guard(|| live(queue)?.unmap(&*live(buffer)?, address.cast()))
}

/// As gp_map. The address is that of the area's first texel, and the layout gets the pitches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gp_map_image(
    queue: *mut gp_queue,
    image: *mut gp_image,
    area: *const gp_area,
    mode: u32,
    out: *mut *mut c_void,
    layout: *mut gp_layout,
) -> gp_status {
    // SAFETY: the rule for pointers.
    guard(|| unsafe {
        let (out, layout, image) = (Out::new(out)?, Out::new(layout)?, live(image)?);
        let (address, pitches) =
            live(queue)?.map_image(&image, area_at(area, &image), mode_of(mode)?)?;
        out.set(address.as_ptr().cast());
        layout.set(gp_layout {
            origin: [0; 3],
            row_pitch: pitches.row,
            slice_pitch: pitches.slice,
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn gp_unmap_image(
    queue: *mut gp_queue,
    image: *mut gp_image,
    address: *mut c_void,
) -> gp_status {
    guard(|| live(queue)?.unmap_image(&*live(image)?, address.cast()))
}
