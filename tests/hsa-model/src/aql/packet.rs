//! The layouts of AQL packets, and the checks that the command processor makes on them.

use crate::{bits, topology};
use bytemuck::{Pod, Zeroable};

pub const PACKET_BYTES: u64 = 64;

pub const VENDOR: u32 = 0;
pub const INVALID: u32 = 1;
pub const DISPATCH: u32 = 2;
pub const BARRIER_AND: u32 = 3;
pub const BARRIER_OR: u32 = 5;

/// As the command processor writes them to the queue's inactive signal.
#[derive(Clone, Copy, Debug)]
#[repr(u64)]
pub enum QueueError {
    Dimensions = 2,
    GroupSegmentSize = 4,
    NullKernel = 8,
    PacketFormat = 32,
    WorkgroupSize = 64,
    VendorPacketFormat = 256,
    Trap = 1 << 31,
}

/// The first word of any packet.
#[derive(Clone, Copy)]
pub struct Header(pub u32);

impl Header {
    pub fn kind(self) -> u32 {
        bits(self.0, 0, 8)
    }

    pub fn has_barrier_bit(self) -> bool {
        bits(self.0, 8, 1) == 1
    }

    pub fn has_valid_fences(self) -> bool {
        const SYSTEM_SCOPE: u32 = 2;
        bits(self.0, 9, 2) <= SYSTEM_SCOPE && bits(self.0, 11, 2) <= SYSTEM_SCOPE
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct DispatchPacket {
    header: u16,
    setup: u16,
    pub workgroup: [u16; 3],
    reserved: u16,
    pub grid: [u32; 3],
    pub private_segment_size: u32,
    pub group_segment_size: u32,
    pub kernel_object: u64,
    pub kernarg: u64,
    also_reserved: u64,
    pub completion_signal: u64,
}

impl DispatchPacket {
    pub fn check(&self) -> Result<(), QueueError> {
        const MAX_WORKGROUP_ITEMS: u64 = 1024;
        let dimensions = usize::from(self.setup & 3);
        let fits_dimensions = |sizes: [u32; 3]| {
            !sizes.contains(&0) && sizes[dimensions..].iter().all(|&size| size == 1)
        };
        let workgroup = self.workgroup.map(u32::from);
        if dimensions == 0 || !fits_dimensions(self.grid) || !fits_dimensions(workgroup) {
            Err(QueueError::Dimensions)
        } else if workgroup.map(u64::from).iter().product::<u64>() > MAX_WORKGROUP_ITEMS {
            Err(QueueError::WorkgroupSize)
        } else if self.group_segment_size > topology::LDS_BYTES {
            Err(QueueError::GroupSegmentSize)
        } else if self.kernel_object == 0 {
            Err(QueueError::NullKernel)
        } else {
            Ok(())
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BarrierPacket {
    header: u64,
    pub dependencies: [u64; 5],
    reserved: u64,
    pub completion_signal: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct VendorPacket {
    header: u16,
    pub format: u16,
    /// A PM4 `INDIRECT_BUFFER` command.
    pub jump: [u32; 4],
    reserved: [u32; 9],
    pub completion_signal: u64,
}
