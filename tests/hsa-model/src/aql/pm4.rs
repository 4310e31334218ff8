//! The vendor packet that runs a buffer of PM4 commands, with which ROCr invalidates caches.

use super::packet::VendorPacket;
use crate::engine::Engine;
use crate::memory::Fault;
use crate::{bits, quadword};

const INDIRECT_BUFFER_FORMAT: u16 = 1;
const NOP: u32 = 0x10;
const INDIRECT_BUFFER: u32 = 0x3f;
const ACQUIRE_MEM: u32 = 0x58;

pub fn is_indirect_buffer(packet: &VendorPacket) -> bool {
    packet.format == INDIRECT_BUFFER_FORMAT && opcode(packet.jump[0]) == INDIRECT_BUFFER
}

/// The model has no caches, so this only makes sure that the commands ask for nothing else.
pub fn run(engine: &Engine, packet: &VendorPacket) -> Result<(), Fault> {
    let mut address = quadword(&packet.jump[1..]);
    let end = address + 4 * u64::from(bits(packet.jump[3], 0, 20));
    while address < end {
        let header = engine.read(address)?;
        if !matches!(opcode(header), NOP | ACQUIRE_MEM) {
            fatal!("unknown PM4 command {header:#010x}");
        }
        address += 4 * u64::from(bits(header, 16, 14) + 2);
    }
    Ok(())
}

fn opcode(header: u32) -> u32 {
    bits(header, 8, 8)
}
