//! A batch for a compute queue: a list of packets, with their arguments.

use crate::bindings::rocr::*;
use crate::device::{Context, timeline_of};
use crate::kernel::Kernel;
use crate::memory::{Buffer, pointer};
use crate::runtime::get;
use crate::timeline::Signal;
use gpuproxy_core::hal::{self, Crossing, Range, downcast};
use gpuproxy_core::{Result, error};
use std::sync::Arc;

const ARGUMENT_CHUNK: u64 = 128 << 10;
/// A cache line, so that the GPU never holds one while the host writes the next launch's part of it.
const ARGUMENT_ALIGNMENT: u64 = 128;

const AFTER_EARLIER: u16 = 1 << HSA_PACKET_HEADER_BARRIER;

const fn fences(acquire: hsa_fence_scope_t, release: hsa_fence_scope_t) -> u16 {
    (acquire << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE
        | release << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE) as u16
}

/// Both kinds start with their header and end with their signal.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) union Packet {
    dispatch: hsa_kernel_dispatch_packet_t,
    barrier: hsa_barrier_and_packet_t,
    pub words: [u32; 16],
}

// SAFETY: its pointers are addresses for the GPU.
unsafe impl Send for Packet {}

impl Packet {
    fn barrier(waits: &[Arc<Signal>]) -> Self {
        let dep_signal =
            std::array::from_fn(|at| waits.get(at).map_or_else(Default::default, |it| it.raw));
        let header = HSA_PACKET_TYPE_BARRIER_AND as u16 | AFTER_EARLIER;
        Self { barrier: hsa_barrier_and_packet_t { header, dep_signal, ..Default::default() } }
    }

    fn fields(&mut self) -> &mut hsa_kernel_dispatch_packet_t {
        // SAFETY: any bits are valid for each kind.
        unsafe { &mut self.dispatch }
    }

    /// Widens the fence whose scope is at this bit of the header.
    fn reach_system(&mut self, fence: hsa_packet_header_t) {
        let header = &mut self.fields().header;
        *header = *header & !(3 << fence) | (HSA_FENCE_SCOPE_SYSTEM as u16) << fence;
    }
}

/// Kernel arguments. Batches take turns, so together their chunks are a ring.
struct Arguments {
    chunks: Vec<(Buffer, u64)>,
    /// The chunk being filled, and how much of it is.
    current: usize,
    used: u64,
}

impl Arguments {
    fn take(&mut self, context: &Context, size: u64) -> Result<u64> {
        while self.chunks.get(self.current).is_some_and(|&(_, room)| self.used + size > room) {
            (self.current, self.used) = (self.current + 1, 0);
        }
        if self.current == self.chunks.len() {
            let room = size.max(ARGUMENT_CHUNK);
            self.chunks.push((Buffer::for_arguments(&context.gpu, room)?, room));
        }
        let address = self.chunks[self.current].0.address + self.used;
        self.used += size.next_multiple_of(ARGUMENT_ALIGNMENT);
        Ok(address)
    }
}

pub(super) struct Batch {
    pub packets: Vec<Packet>,
    arguments: Arguments,
    pub waits: Vec<Arc<Signal>>,
    stamps: Vec<Arc<Signal>>,
    pub done: Option<Arc<Signal>>,
    /// Whether the next packet has to wait for those before it.
    is_fenced: bool,
    context: Arc<Context>,
}

impl Batch {
    pub fn new(context: Arc<Context>) -> Self {
        let (packets, waits, stamps, done, is_fenced) = Default::default();
        let arguments = Arguments { chunks: Vec::new(), current: 0, used: 0 };
        Self { packets, arguments, waits, stamps, done, is_fenced, context }
    }

    /// Adds the fences, and the signal that ends the batch, with no packet of their own where one will do.
    pub fn seal(&mut self, done: &Signal) {
        self.packets.splice(..0, self.waits.chunks(5).map(Packet::barrier));
        let is_alone = self.packets.len() == 1;
        let ends_batch = |last: &mut hsa_kernel_dispatch_packet_t| {
            (is_alone || last.header & AFTER_EARLIER != 0) && last.completion_signal.handle == 0
        };
        if !self.packets.last_mut().map(Packet::fields).is_some_and(ends_batch) {
            self.packets.push(Packet::barrier(&[]));
        }
        // Around a batch, the host, the DMA engines and other GPUs use its memory.
        let (first_after_waits, last) = (self.waits.len().div_ceil(5), self.packets.len() - 1);
        self.packets[first_after_waits.min(last)]
            .reach_system(HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE);
        self.packets[last].reach_system(HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE);
        self.packets[last].fields().completion_signal = done.raw;
    }
}

impl hal::Batch for Batch {
    unsafe fn begin(&mut self) -> Result<()> {
        self.packets.clear();
        self.waits.clear();
        self.stamps.clear();
        (self.arguments.current, self.arguments.used, self.is_fenced, self.done) =
            (0, 0, false, None);
        // Now, while a failure can still be a call's own.
        self.done = Some(self.context.signals.take()?);
        self.arguments.take(&self.context, 0).map(drop)
    }

    fn wait_for(&mut self, queue: &dyn hal::Queue, number: u64) -> Result<()> {
        self.waits.extend(timeline_of(queue).marker(number));
        Ok(())
    }

    unsafe fn dispatch(
        &mut self,
        kernel: &dyn hal::Kernel,
        bindings: &[Range],
        push: &[u8],
        groups: [u32; 3],
    ) -> Result<()> {
        let kernel: &Kernel = downcast(kernel);
        let size = kernel.argument_bytes();
        let address = self.arguments.take(&self.context, size as u64)?;
        // SAFETY: the room is in a chunk of the host's memory that the GPU is not using.
        let arguments = unsafe { std::slice::from_raw_parts_mut(pointer(address).cast(), size) };
        let mut dispatch = kernel.prepare(arguments, bindings, push, groups)?;
        let order = if std::mem::take(&mut self.is_fenced) { AFTER_EARLIER } else { 0 };
        dispatch.header = HSA_PACKET_TYPE_KERNEL_DISPATCH as u16
            | order
            | fences(HSA_FENCE_SCOPE_AGENT, HSA_FENCE_SCOPE_AGENT);
        dispatch.kernarg_address = pointer(address);
        self.packets.push(Packet { dispatch });
        Ok(())
    }

    unsafe fn copy(&mut self, _: Range, _: Range) -> Result<()> {
        Err(error!(Internal, "a compute queue was given a copy"))
    }

    unsafe fn cross(&mut self, _: Crossing, _: bool) -> Result<()> {
        Ok(())
    }

    fn timestamp(&mut self) -> Result<()> {
        let (stamp, mut packet) = (self.context.signals.take()?, Packet::barrier(&[]));
        packet.fields().completion_signal = stamp.raw;
        self.packets.push(packet);
        self.stamps.push(stamp);
        Ok(())
    }

    fn timestamps(&mut self) -> Result<Vec<u64>> {
        let time = |stamp: &Arc<Signal>| {
            // SAFETY: the signal has completed a packet of this GPU's, and that is the type of its times.
            let times: hsa_amd_profiling_dispatch_time_t = unsafe {
                get!(hsa_amd_profiling_get_dispatch_time(self.context.gpu.agent, stamp.raw))
            }?;
            Ok((times.end as f64 * (1e9 / self.context.ticks_a_second)) as u64)
        };
        self.stamps.iter().map(time).collect()
    }

    fn barrier(&mut self) {
        self.is_fenced = true;
    }

    fn publish(&mut self) {}
}
