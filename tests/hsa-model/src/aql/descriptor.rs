//! A queue's `amd_queue_t`, through which the command processor and ROCr talk: about scratch
//! memory, profiling and errors.

use super::packet::{DispatchPacket, QueueError};
use super::signal::Signal;
use crate::bits;
use crate::counters::Counter;
use crate::engine::{Engine, Halt};
use crate::memory::Fault;
use gpuproxy_gfx1030::Scratch;

const APERTURES: u64 = 64;
const READ_INDEX: u64 = 128;
const SCRATCH_RING_SIZE: u64 = 140;
const SCRATCH_RESOURCE: u64 = 144;
const SCRATCH_BASE: u64 = 160;
const PROPERTIES: u64 = 180;
const INACTIVE_SIGNAL: u64 = 192;

#[derive(Clone, Copy)]
pub struct Descriptor<'a> {
    engine: &'a Engine,
    pub address: u64,
}

impl<'a> Descriptor<'a> {
    pub fn of(engine: &'a Engine) -> Self {
        Self { engine, address: engine.queue.read_pointer - READ_INDEX }
    }

    pub fn is_profiling(self) -> Result<bool, Fault> {
        self.has_property(3)
    }

    /// ROCr lends a large scratch allocation for one dispatch only.
    pub fn has_borrowed_scratch(self) -> Result<bool, Fault> {
        self.has_property(4)
    }

    /// Where flat addresses reach local and private memory.
    pub fn apertures(self) -> Result<[u64; 2], Fault> {
        let high_words: [u32; 2] = self.engine.read(self.address + APERTURES)?;
        Ok(high_words.map(|high| u64::from(high) << 32))
    }

    pub fn scratch(self) -> Result<Scratch, Fault> {
        let ring_size = self.engine.load_u32(self.address + SCRATCH_RING_SIZE)?;
        Ok(Scratch {
            resource_descriptor: self.engine.read(self.address + SCRATCH_RESOURCE)?,
            base: self.engine.read(self.address + SCRATCH_BASE)?,
            wave_bytes: bits(ring_size, 12, 13) << 10,
            waves: bits(ring_size, 0, 12),
        })
    }

    pub fn has_scratch_for(self, packet: &DispatchPacket) -> Result<bool, Fault> {
        if packet.private_segment_size == 0 {
            return Ok(true);
        }
        let lanes = if self.is_wave32(packet)? { 32 } else { 64 };
        let scratch = self.scratch()?;
        let wave_bytes = u64::from(packet.private_segment_size) * lanes;
        Ok(scratch.waves > 0 && u64::from(scratch.wave_bytes) >= wave_bytes)
    }

    /// ROCr sizes the scratch for the packet at the read index, which must be this one.
    pub fn request_scratch(self, packet: &DispatchPacket) -> Result<(), Halt> {
        const FOR_WAVE64: u64 = 0x001;
        const FOR_WAVE32: u64 = 0x401;
        self.engine.count(Counter::ScratchRequests);
        self.ask_rocr(if self.is_wave32(packet)? { FOR_WAVE32 } else { FOR_WAVE64 })
    }

    pub fn return_borrowed_scratch(self) -> Result<(), Halt> {
        const RECLAIM: u64 = 0x200;
        if self.has_borrowed_scratch()? {
            self.ask_rocr(RECLAIM)?;
        }
        // ROCr clears the property only after it has answered.
        while self.has_borrowed_scratch()? {
            self.engine.stall()?;
        }
        Ok(())
    }

    /// Tells ROCr, which calls the queue's error handler. The queue never runs again.
    pub fn fail(self, error: QueueError) -> Halt {
        let queue = &self.engine.queue;
        eprintln!("hsa-model: queue {} of GPU {} failed: {error:?}", queue.id, queue.gpu);
        self.engine.count(Counter::QueueErrors);
        let told = self.inactive_signal().and_then(|signal| signal.store(error as u64));
        told.map_or_else(Halt::Fault, |()| Halt::Stopped)
    }

    fn ask_rocr(self, request: u64) -> Result<(), Halt> {
        let signal = self.inactive_signal()?;
        signal.store(request)?;
        while !signal.is_zero()? {
            self.engine.stall()?;
        }
        Ok(())
    }

    fn inactive_signal(self) -> Result<Signal<'a>, Fault> {
        let signal = Signal::new(self.engine, self.engine.read(self.address + INACTIVE_SIGNAL)?);
        Ok(signal.unwrap_or_else(|| fatal!("a queue has no inactive signal")))
    }

    fn has_property(self, bit: u32) -> Result<bool, Fault> {
        Ok(bits(self.engine.load_u32(self.address + PROPERTIES)?, bit, 1) == 1)
    }

    fn is_wave32(self, packet: &DispatchPacket) -> Result<bool, Fault> {
        const CODE_PROPERTIES: u64 = 56;
        Ok(bits(self.engine.read(packet.kernel_object + CODE_PROPERTIES)?, 10, 1) == 1)
    }
}
