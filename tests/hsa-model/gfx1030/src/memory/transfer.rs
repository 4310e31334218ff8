//! Moves a wave's data between registers and memory, a window at a time.
//!
//! Other threads may use the same bytes, so they are reached only through raw pointers.

use super::atomic::Atomic;
use super::space::{Memory, Space, Window};
use crate::decode::{Step, step};
use crate::number::{low_bits, signed};
use crate::wave::{ROW, Wave, join, lanes_of, vectorized};
use crate::{Outcome, violation};

type Addresses = [u64; ROW];

/// The part of an address that differs between lanes.
#[derive(Clone, Copy)]
pub enum LaneAddress {
    None,
    Narrow(usize),
    Wide(usize),
}

pub struct Load {
    pub vgpr: usize,
    pub size: usize,
    pub signed: bool,
    /// The shift of the 16 bits that it fills, if it keeps the others.
    pub half: Option<u32>,
}

pub struct Store {
    pub vgpr: usize,
    pub size: usize,
    pub shift: u32,
}

pub enum Action {
    Load(Load),
    Store(Store),
    Atomic(Atomic),
}

/// An instruction whose `parts` each act at an offset from the sum of `base` and a lane's address.
pub fn access(
    space: Space,
    base: impl Fn(&Wave) -> Outcome<u64> + 'static,
    lane_address: LaneAddress,
    parts: Vec<(u64, Action)>,
) -> Option<Step> {
    let access = Access { space, lane_address, parts };
    step(move |wave, unit| {
        for half in 0..wave.halves {
            if wave.exec(half) != 0 {
                access.run(wave, &mut unit.memory, half, base(wave)?)?;
            }
        }
        Ok(())
    })
}

struct Access {
    space: Space,
    lane_address: LaneAddress,
    parts: Vec<(u64, Action)>,
}

impl Access {
    fn run(&self, wave: &mut Wave, memory: &mut Memory, half: usize, base: u64) -> Outcome {
        vectorized(
            memory,
            wave,
            #[inline(always)]
            |memory, wave| {
                // Copied, since a load may overwrite them.
                let (low, high) = match self.lane_address {
                    LaneAddress::None => ([0; ROW], [0; ROW]),
                    LaneAddress::Narrow(vgpr) => (wave.pair(half, vgpr)[0], [0; ROW]),
                    LaneAddress::Wide(vgpr) => (*wave.pair(half, vgpr)).into(),
                };
                let kept = low_bits(if matches!(self.space, Space::Local | Space::Private) {
                    32
                } else {
                    64
                });
                for (offset, action) in &self.parts {
                    let mut addresses = [base.wrapping_add(*offset); ROW];
                    for lane in 0..ROW {
                        addresses[lane] =
                            addresses[lane].wrapping_add(join(low[lane], high[lane])) & kept;
                    }
                    action.run(wave, memory, self.space, half, &addresses)?;
                }
                Ok(())
            },
        )
    }
}

impl Action {
    #[inline(always)]
    fn size(&self) -> usize {
        match self {
            Self::Load(Load { size, .. }) | Self::Store(Store { size, .. }) => *size,
            Self::Atomic(atomic) => atomic.size(),
        }
    }

    #[inline(always)]
    fn writes(&self) -> bool {
        !matches!(self, Self::Load(_))
    }

    /// Serves all the lanes in the first one's window together, then those in the next one's.
    #[inline(always)]
    fn run(
        &self,
        wave: &mut Wave,
        memory: &mut Memory,
        space: Space,
        half: usize,
        addresses: &Addresses,
    ) -> Outcome {
        let (size, mut waiting) = (self.size(), wave.exec(half));
        while let Some(first) = lanes_of(waiting).next() {
            let window = memory.window(wave, space, addresses[first], self.writes())?;
            let mut held = 0;
            for (lane, &address) in addresses.iter().enumerate() {
                held |= u32::from(window.holds(address, size)) << lane;
            }
            if held >> first & 1 == 0 {
                self.run_in_pieces(wave, memory, space, half, first, addresses)?;
            }
            // SAFETY: the window holds these lanes' accesses, and was asked for writing if they
            // write.
            unsafe { self.apply(wave, half, held & waiting, &window, addresses) }?;
            waiting &= !(held | 1 << first);
        }
        Ok(())
    }

    /// Serves a lane whose bytes do not lie together, through a buffer.
    #[cold]
    fn run_in_pieces(
        &self,
        wave: &mut Wave,
        memory: &mut Memory,
        space: Space,
        half: usize,
        lane: usize,
        addresses: &Addresses,
    ) -> Outcome {
        let (address, size) = (addresses[lane], self.size());
        let mut places = Vec::new();
        for byte in (0..size as u64).map(|index| address.wrapping_add(index)) {
            places.push(
                memory.window(wave, space, byte, self.writes())?.pointer(byte, half * ROW + lane),
            );
        }
        if let Self::Atomic(_) = self {
            return violation(format!("a misaligned atomic at {address:#x}"));
        }
        // SAFETY: each place is a byte that its window holds.
        let mut buffer: Vec<u8> = places.iter().map(|place| unsafe { place.read() }).collect();
        let window = Window::linear(address, size as u64, buffer.as_mut_ptr());
        // SAFETY: the window is the buffer, which has the size of the lane's access.
        unsafe { self.apply(wave, half, 1 << lane, &window, addresses) }?;
        if self.writes() {
            // SAFETY: as for the reads, and the windows were asked for writing.
            places.iter().zip(buffer).for_each(|(place, byte)| unsafe { place.write(byte) });
        }
        Ok(())
    }

    /// # Safety
    /// The window holds the access of each of `lanes`, and is writable if the action writes.
    #[inline(always)]
    unsafe fn apply(
        &self,
        wave: &mut Wave,
        half: usize,
        lanes: u32,
        window: &Window,
        addresses: &Addresses,
    ) -> Outcome {
        let mut places = [std::ptr::null_mut(); ROW];
        for lane in 0..ROW {
            places[lane] = window.pointer(addresses[lane], (half * ROW) | lane);
        }
        let word_offsets = (0..self.size() / 4).map(|word| word * window.word_stride());
        match *self {
            Self::Load(Load { vgpr, size: 4.., .. }) => {
                for (row, offset) in wave.rows_mut(half, vgpr).iter_mut().zip(word_offsets) {
                    each(lanes, |lane| {
                        let word = places[lane].wrapping_add(offset).cast::<u32>();
                        // SAFETY: the word is part of the lane's access.
                        row[lane] = unsafe { word.read_unaligned() };
                    });
                }
            }
            Self::Store(Store { vgpr, size: 4.., .. }) => {
                for (row, offset) in wave.rows(half, vgpr).iter().zip(word_offsets) {
                    each(lanes, |lane| {
                        let word = places[lane].wrapping_add(offset).cast::<u32>();
                        // SAFETY: the word is part of the lane's access.
                        unsafe { word.write_unaligned(row[lane]) };
                    });
                }
            }
            Self::Load(Load { vgpr, size, signed: is_signed, half: part }) => {
                let row = &mut wave.rows_mut(half, vgpr)[0];
                let (shift, filled) = part.map_or((0, !0), |shift| (shift, 0xffff << shift));
                let width = if is_signed { 8 * size as u32 } else { 32 };
                each(lanes, |lane| {
                    let place = places[lane];
                    // SAFETY: the lane's access is these one or two bytes.
                    let value = unsafe {
                        if size == 1 {
                            place.read().into()
                        } else {
                            place.cast::<u16>().read_unaligned()
                        }
                    };
                    row[lane] = row[lane] & !filled
                        | (signed(value.into(), width) as u32) << shift & filled;
                });
            }
            Self::Store(Store { vgpr, size, shift }) => {
                let row = &wave.rows(half, vgpr)[0];
                each(lanes, |lane| {
                    let (place, value) = (places[lane], row[lane] >> shift);
                    // SAFETY: the lane's access is these one or two bytes.
                    unsafe {
                        if size == 1 {
                            place.write(value as u8)
                        } else {
                            place.cast::<u16>().write_unaligned(value as u16)
                        }
                    }
                });
            }
            Self::Atomic(_) if window.is_interleaved() => {
                return violation("an atomic on private memory");
            }
            Self::Atomic(ref atomic) => {
                for lane in lanes_of(lanes) {
                    // SAFETY: the lane's bytes are writable and lie together.
                    unsafe {
                        atomic.apply(wave.rows_mut(half, 0), lane, addresses[lane], places[lane])
                    }?;
                }
            }
        }
        Ok(())
    }
}

/// With every lane on, the loop has a fixed length and is unrolled.
#[inline(always)]
fn each(lanes: u32, work: impl FnMut(usize)) {
    if lanes == !0 { (0..ROW).for_each(work) } else { lanes_of(lanes).for_each(work) }
}
