//! Finds the host bytes behind global, local, private and flat addresses.

use crate::wave::{POISON, Wave, join};
use crate::{AddressSpace, Dispatch, Outcome, Region, Stop, violation};

/// Compilers widen an aligned load to as many bytes as this, past the end of what it reads.
const WIDEST_ACCESS: u64 = 16;
const REMEMBERED_REGIONS: usize = 16;
/// How far ahead of its use private memory is poisoned, in bytes for each lane.
const POISON_AHEAD: u64 = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Global,
    Local,
    /// Addressed by the offset into a lane's own memory.
    Private,
    Flat,
}

/// Addresses whose host bytes are valid and laid out alike.
pub struct Window {
    start: u64,
    size: u64,
    host: *mut u8,
    /// Private memory interleaves the words of `1 << interleave` lanes. For other memory this is 0.
    interleave: u32,
}

impl Window {
    pub fn linear(start: u64, size: u64, host: *mut u8) -> Self {
        Self { start, size, host, interleave: 0 }
    }

    #[inline(always)]
    pub fn is_interleaved(&self) -> bool {
        self.interleave != 0
    }

    /// Whether the bytes lie inside, each four of them together.
    #[inline(always)]
    pub fn holds(&self, address: u64, size: usize) -> bool {
        let (offset, size) = (address.wrapping_sub(self.start), size as u64);
        let splits_a_word = self.is_interleaved() & ((offset % 4).wrapping_add(size.min(4)) > 4);
        (size <= self.size) & (offset <= self.size.wrapping_sub(size)) & !splits_a_word
    }

    /// Valid if the window holds the address.
    #[inline(always)]
    pub fn pointer(&self, address: u64, lane: usize) -> *mut u8 {
        let offset = address.wrapping_sub(self.start) as usize;
        self.host.wrapping_add(match self.interleave {
            0 => offset,
            shift => (offset & !3) << shift | lane << 2 | offset & 3,
        })
    }

    /// The distance between the words of one access.
    #[inline(always)]
    pub fn word_stride(&self) -> usize {
        4 << self.interleave
    }
}

pub struct Memory<'a> {
    space: &'a dyn AddressSpace,
    regions: Vec<Region>,
    /// In `u64`s, to align its atomics.
    local: Vec<u64>,
    local_size: u64,
    shared_aperture: u64,
    private_aperture: u64,
}

impl<'a> Memory<'a> {
    pub fn new(space: &'a dyn AddressSpace, dispatch: &Dispatch) -> Self {
        let Dispatch { shared_aperture, private_aperture, .. } = *dispatch;
        let local_size = dispatch.group_segment_size.into();
        Self {
            space,
            regions: Vec::new(),
            local: Vec::new(),
            local_size,
            shared_aperture,
            private_aperture,
        }
    }

    /// Gives the next workgroup its LDS.
    pub fn poison_local(&mut self) {
        self.local.clear();
        self.local.resize(
            self.local_size.next_multiple_of(WIDEST_ACCESS) as usize / 8,
            join(POISON, POISON),
        );
    }

    pub fn read_words(&mut self, address: u64, words: &mut [u32]) -> Outcome {
        let (mut address, mut bytes): (u64, &mut [u8]) = (address, bytemuck::cast_slice_mut(words));
        while !bytes.is_empty() {
            let (host, available) = self.stretch(address, false)?;
            let (now, later) = bytes.split_at_mut(bytes.len().min(available));
            // SAFETY: `available` bytes are valid at `host`, and no register is in the address
            // space.
            unsafe { host.copy_to_nonoverlapping(now.as_mut_ptr(), now.len()) };
            (address, bytes) = (address.wrapping_add(now.len() as u64), later);
        }
        Ok(())
    }

    /// A window that holds the byte at `address`. It lasts until the workgroup ends.
    #[inline]
    pub fn window(
        &mut self,
        wave: &mut Wave,
        space: Space,
        address: u64,
        write: bool,
    ) -> Outcome<Window> {
        let is_in = |aperture: u64| aperture != 0 && address >> 32 == aperture >> 32;
        match space {
            Space::Local => self.local(0, address, write),
            Space::Private => self.private(wave, 0, address),
            Space::Flat if is_in(self.shared_aperture) => {
                self.local(address >> 32 << 32, address, write)
            }
            Space::Flat if is_in(self.private_aperture) => {
                if private_offset(wave, wave.flat_scratch)? != 0 {
                    return violation("FLAT_SCRATCH is not the start of the wave's scratch");
                }
                self.private(wave, address >> 32 << 32, address)
            }
            Space::Global | Space::Flat => self.global(address, write),
        }
    }

    #[inline]
    fn global(&mut self, address: u64, write: bool) -> Outcome<Window> {
        let contains = |region: &Region| address.wrapping_sub(region.start) < region.size;
        let region = self.regions.iter().rev().copied().find(contains).or_else(|| {
            let region = self.space.region(address).filter(contains)?;
            if self.regions.len() == REMEMBERED_REGIONS {
                self.regions.remove(0);
            }
            self.regions.push(region);
            Some(region)
        });
        match region {
            Some(region) if region.writable || !write => {
                Ok(Window::linear(region.start, region.size, region.host))
            }
            _ => Err(Box::new(Stop::Fault { address, write, pc: 0 })),
        }
    }

    /// The host address of a global one, and how many bytes, at least one, are valid there.
    fn stretch(&mut self, address: u64, write: bool) -> Outcome<(*mut u8, usize)> {
        let window = self.global(address, write)?;
        Ok((
            window.pointer(address, 0),
            (window.size - address.wrapping_sub(window.start)) as usize,
        ))
    }

    /// Hardware would read zero and drop writes out of range, which no compiled code needs.
    fn local(&mut self, start: u64, address: u64, write: bool) -> Outcome<Window> {
        let padded = 8 * self.local.len() as u64;
        let (offset, size) = (address - start, if write { self.local_size } else { padded });
        if offset >= size {
            return violation(format!(
                "LDS address {offset:#x} is beyond the group's {} bytes",
                self.local_size
            ));
        }
        Ok(Window::linear(start, size, self.local.as_mut_ptr().cast()))
    }

    fn private(&mut self, wave: &mut Wave, start: u64, address: u64) -> Outcome<Window> {
        let (offset, lanes, slot) = (address - start, wave.lanes() as u64, &mut wave.slot);
        let lane_size = (slot.size / lanes) & !3;
        if offset >= lane_size {
            return violation(format!(
                "private address {offset:#x} is beyond a lane's {lane_size} bytes of scratch"
            ));
        }
        let (host, available) = self.stretch(slot.start, true)?;
        let size = (offset + WIDEST_ACCESS).next_multiple_of(POISON_AHEAD).min(lane_size);
        let end = slot.poisoned.max(size * lanes);
        if end > available as u64 {
            let address = slot.start.wrapping_add(available as u64);
            return Err(Box::new(Stop::Fault { address, write: true, pc: 0 }));
        }
        for word in slot.poisoned as usize / 4..end as usize / 4 {
            // SAFETY: the word ends by `end`, within the writable bytes available at `host`.
            unsafe { host.cast::<u32>().add(word).write_unaligned(POISON) };
        }
        slot.poisoned = end;
        Ok(Window { start, size: end / lanes, host, interleave: lanes.ilog2() })
    }
}

/// The offset in each lane's private memory of the interleaved words that start at a global
/// address.
pub fn private_offset(wave: &Wave, address: u64) -> Outcome<u64> {
    let (offset, lanes) = (address.wrapping_sub(wave.slot.start), wave.lanes() as u64);
    if wave.slot.size == 0 {
        violation("private memory is used with no scratch")
    } else if offset > wave.slot.size || offset & (4 * lanes - 1) != 0 {
        violation(format!("private memory based at {address:#x} is not in the wave's scratch"))
    } else {
        Ok(offset >> lanes.ilog2())
    }
}
