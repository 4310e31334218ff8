//! Decodes the packets of SDMA 5.2, the DMA engine of gfx1030.

use crate::{bits, quadword};

pub const LONGEST_PACKET_WORDS: usize = 13;

/// One side of a copy. Pitches are in bytes.
#[derive(Clone, Copy)]
pub struct Surface {
    pub first_byte: u64,
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

#[derive(Clone, Copy)]
pub struct Transfer {
    pub is_rect: bool,
    pub from: Surface,
    pub to: Surface,
    pub row_bytes: u64,
    pub rows: u64,
    pub slices: u64,
}

#[derive(Clone, Copy)]
pub struct Poll {
    pub address: u64,
    comparison: u32,
    reference: u32,
    mask: u32,
}

#[derive(Clone, Copy)]
pub enum Packet {
    /// Padding, or a flush of caches that the model does not have.
    Nop,
    Copy(Transfer),
    Fill {
        address: u64,
        pattern: [u8; 4],
        bytes: u64,
    },
    Fence {
        address: u64,
        value: u32,
    },
    Trap {
        event: u32,
    },
    Poll(Poll),
    Add {
        address: u64,
        amount: u64,
    },
    Timestamp {
        address: u64,
    },
}

impl Poll {
    pub fn is_satisfied_by(&self, value: u32) -> bool {
        let order = (value & self.mask).cmp(&self.reference);
        match self.comparison {
            0 => true,
            1 => order.is_lt(),
            2 => order.is_le(),
            3 => order.is_eq(),
            4 => order.is_ne(),
            5 => order.is_ge(),
            6 => order.is_gt(),
            unknown => fatal!("unknown SDMA comparison {unknown}"),
        }
    }
}

/// The packet at the start of `words`, and its length in words.
pub fn decode(words: &[u32; LONGEST_PACKET_WORDS]) -> (Packet, u32) {
    const NOP: u32 = 0;
    const COPY: u32 = 1;
    const FENCE: u32 = 5;
    const TRAP: u32 = 6;
    const POLL: u32 = 8;
    const ATOMIC: u32 = 10;
    const FILL: u32 = 11;
    const TIMESTAMP: u32 = 13;
    const CACHE_CONTROL: u32 = 17;
    const LINEAR: u32 = 0;
    const SUB_WINDOW: u32 = 4;
    const GET_GLOBAL: u32 = 2;
    const ADD_64: u32 = 47;

    let header = words[0];
    let address = quadword(&words[1..]);
    let polls_memory = bits(header, 31, 1) == 1;
    match (bits(header, 0, 8), bits(header, 8, 8)) {
        (NOP, 0) => (Packet::Nop, 1 + bits(header, 16, 14)),
        (COPY, LINEAR) => (Packet::Copy(linear(words)), 7),
        (COPY, SUB_WINDOW) => (Packet::Copy(sub_window(words)), 13),
        (FENCE, 0) => (Packet::Fence { address, value: words[3] }, 4),
        (TRAP, 0) => (Packet::Trap { event: bits(words[1], 0, 28) }, 2),
        (POLL, 0) if polls_memory => {
            let comparison = bits(header, 28, 3);
            (Packet::Poll(Poll { address, comparison, reference: words[3], mask: words[4] }), 6)
        }
        // ROCr flushes the HDP with a poll of this register.
        (POLL, 0) if address == 1 << 63 => (Packet::Nop, 6),
        (ATOMIC, 0) if bits(header, 25, 7) == ADD_64 => {
            (Packet::Add { address, amount: quadword(&words[3..]) }, 8)
        }
        (FILL, 0) => (fill(words), 5),
        (TIMESTAMP, GET_GLOBAL) => (Packet::Timestamp { address }, 3),
        (CACHE_CONTROL, 1) => (Packet::Nop, 5),
        _ => fatal!("unknown SDMA packet {words:08x?}"),
    }
}

fn linear(words: &[u32]) -> Transfer {
    let at = |words| Surface { first_byte: quadword(words), row_pitch: 0, slice_pitch: 0 };
    let (from, to) = (at(&words[3..]), at(&words[5..]));
    Transfer { is_rect: false, from, to, row_bytes: count(words[1], 0, 30), rows: 1, slices: 1 }
}

fn sub_window(words: &[u32]) -> Transfer {
    let element_bytes = 1 << bits(words[0], 29, 3);
    if element_bytes > 16 {
        fatal!("an SDMA rect copy has elements of {element_bytes} bytes");
    }
    let slices = count(words[12], 0, 11);
    let surface = |words: &[u32]| {
        let base = quadword(words);
        let row_pitch = count(words[3], 13, 19) * element_bytes;
        let slice_pitch = count(words[4], 0, 28) * element_bytes;
        let used_slice_pitch = if slices > 1 { slice_pitch } else { 0 };
        if !(base | row_pitch | used_slice_pitch).is_multiple_of(4) {
            fatal!("an SDMA rect copy's base or pitch is not a multiple of 4: {words:08x?}");
        }
        let [x, y, z] =
            [bits(words[2], 0, 14), bits(words[2], 16, 14), bits(words[3], 0, 11)].map(u64::from);
        let first_byte = base + x * element_bytes + y * row_pitch + z * slice_pitch;
        Surface { first_byte, row_pitch, slice_pitch }
    };
    Transfer {
        is_rect: true,
        from: surface(&words[1..6]),
        to: surface(&words[6..11]),
        row_bytes: count(words[11], 0, 14) * element_bytes,
        rows: count(words[11], 16, 14),
        slices,
    }
}

fn fill(words: &[u32]) -> Packet {
    let (address, bytes) = (quadword(&words[1..]), count(words[4], 0, 30));
    match bits(words[0], 30, 2) {
        0 => Packet::Fill { address, pattern: [words[3] as u8; 4], bytes },
        2 if address.is_multiple_of(4) => {
            let bytes = bytes.next_multiple_of(4);
            Packet::Fill { address, pattern: words[3].to_le_bytes(), bytes }
        }
        _ => fatal!("an SDMA fill has a bad size or alignment: {:08x?}", &words[..5]),
    }
}

/// Sizes are stored less one.
fn count(word: u32, low: u32, width: u32) -> u64 {
    u64::from(bits(word, low, width)) + 1
}
