//! The layouts and numbers of `linux/kfd_ioctl.h`, version 1.11.

pub const VERSION: [u32; 2] = [1, 11];

pub const GET_VERSION: u8 = 0x01;
pub const CREATE_QUEUE: u8 = 0x02;
pub const DESTROY_QUEUE: u8 = 0x03;
pub const SET_MEMORY_POLICY: u8 = 0x04;
pub const GET_CLOCK_COUNTERS: u8 = 0x05;
pub const UPDATE_QUEUE: u8 = 0x07;
pub const CREATE_EVENT: u8 = 0x08;
pub const DESTROY_EVENT: u8 = 0x09;
pub const SET_EVENT: u8 = 0x0a;
pub const WAIT_EVENTS: u8 = 0x0c;
pub const SET_SCRATCH_BACKING_VA: u8 = 0x11;
pub const GET_TILE_CONFIG: u8 = 0x12;
pub const SET_TRAP_HANDLER: u8 = 0x13;
pub const GET_PROCESS_APERTURES: u8 = 0x14;
pub const ACQUIRE_VM: u8 = 0x15;
pub const ALLOC_MEMORY: u8 = 0x16;
pub const FREE_MEMORY: u8 = 0x17;
pub const MAP_MEMORY: u8 = 0x18;
pub const UNMAP_MEMORY: u8 = 0x19;
pub const SET_CU_MASK: u8 = 0x1a;
pub const SVM: u8 = 0x20;
pub const SET_XNACK_MODE: u8 = 0x21;
pub const AVAILABLE_MEMORY: u8 = 0x23;
/// Only AMD's own build of the driver has it.
pub const DEBUG_TRAP: u8 = 0x82;

pub const QUEUE_SDMA: u32 = 1;
pub const QUEUE_AQL: u32 = 2;

pub const EVENT_SIGNAL: u32 = 0;
pub const EVENT_MEMORY: u32 = 8;
pub const WAIT_COMPLETE: u32 = 0;
pub const WAIT_TIMEOUT: u32 = 1;

pub const MEMORY_VRAM: u32 = 1 << 0;
pub const MEMORY_GTT: u32 = 1 << 1;
pub const MEMORY_USERPTR: u32 = 1 << 2;
pub const MEMORY_DOORBELL: u32 = 1 << 3;
pub const MEMORY_MMIO: u32 = 1 << 4;
pub const MEMORY_KINDS: u32 = (1 << 5) - 1;
pub const MEMORY_PUBLIC: u32 = 1 << 29;
pub const MEMORY_WRITABLE: u32 = 1 << 31;

/// Up to the last field that the model uses.
#[repr(C)]
pub struct CreateQueue {
    pub ring: u64,
    pub write_pointer: u64,
    pub read_pointer: u64,
    pub doorbell_offset: u64,
    pub ring_size: u32,
    pub gpu_id: u32,
    pub kind: u32,
    pub percentage: u32,
    pub priority: u32,
    pub id: u32,
}

#[repr(C)]
pub struct UpdateQueue {
    pub ring: u64,
    pub id: u32,
    pub ring_size: u32,
    pub percentage: u32,
    pub priority: u32,
}

#[repr(C)]
pub struct ClockCounters {
    pub gpu: u64,
    pub cpu: u64,
    pub system: u64,
    pub system_hz: u64,
}

#[repr(C)]
pub struct CreateEvent {
    pub page_offset: u64,
    pub trigger_data: u32,
    pub kind: u32,
    pub auto_reset: u32,
    pub node: u32,
    pub id: u32,
    pub slot: u32,
}

#[repr(C)]
pub struct WaitEvents {
    pub events: *mut EventData,
    pub count: u32,
    pub wait_for_all: u32,
    pub timeout_ms: u32,
    pub result: u32,
}

#[repr(C)]
pub struct EventData {
    pub exception: MemoryException,
    pub extension: u64,
    pub id: u32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct MemoryException {
    pub not_present: u32,
    pub read_only: u32,
    pub no_execute: u32,
    pub imprecise: u32,
    pub address: u64,
    pub gpu_id: u32,
    pub error_type: u32,
}

#[repr(C)]
pub struct TileConfig {
    pub tables: [u64; 2],
    pub table_lengths: [u32; 2],
    pub gpu_id: u32,
    pub address_config: u32,
}

#[repr(C)]
pub struct ProcessApertures {
    pub apertures: *mut Apertures,
    pub count: u32,
}

/// Each is a first and a last address.
#[repr(C)]
pub struct Apertures {
    pub lds: [u64; 2],
    pub scratch: [u64; 2],
    pub virtual_memory: [u64; 2],
    pub gpu_id: u32,
}

#[repr(C)]
pub struct AllocMemory {
    pub address: u64,
    pub size: u64,
    pub handle: u64,
    /// The host address of a user pointer on the way in; otherwise where to map the device file.
    pub offset: u64,
    pub gpu_id: u32,
    pub flags: u32,
}

#[repr(C)]
pub struct MapMemory {
    pub handle: u64,
    pub gpu_ids: *const u32,
    pub count: u32,
    pub done: u32,
}

#[repr(C)]
pub struct AvailableMemory {
    pub bytes: u64,
    pub gpu_id: u32,
}
