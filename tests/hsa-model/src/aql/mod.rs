//! A command processor: launches its queue's packets in order, and finishes the dispatches that
//! no barrier bit separates in a seeded order.

mod descriptor;
mod kernel;
mod packet;
mod pm4;
mod signal;

use crate::clock;
use crate::counters::Counter;
use crate::engine::{Engine, Halt};
use crate::injections::Injection;
use descriptor::Descriptor;
use packet::{BarrierPacket, DispatchPacket, Header, PACKET_BYTES, QueueError, VendorPacket};
use signal::Signal;
use std::convert::Infallible;

/// How far launching may run ahead of the oldest unfinished packet.
const WINDOW: u64 = 8;

/// Its indices count packets, and `retired <= launched <= surveyed <= rung`.
struct Processor<'a> {
    engine: &'a Engine,
    descriptor: Descriptor<'a>,
    retired: u64,
    launched: u64,
    surveyed: u64,
    rung: u64,
    /// Dispatches that are launched and unfinished, oldest first.
    in_flight: Vec<(u64, DispatchPacket)>,
    /// Dispatches that are surveyed and unfinished.
    backlog: u64,
}

pub fn run(engine: &Engine) -> Result<Infallible, Halt> {
    let mut processor = Processor {
        engine,
        descriptor: Descriptor::of(engine),
        retired: 0,
        launched: 0,
        surveyed: 0,
        rung: 0,
        in_flight: Vec::new(),
        backlog: 0,
    };
    loop {
        processor.launch_all_ready()?;
        if !processor.in_flight.is_empty() {
            engine.delay()?;
            // Packets that came meanwhile get their chance to overtake.
            processor.launch_all_ready()?;
            processor.finish_any_dispatch()?;
        } else if processor.launched < processor.rung {
            engine.stall()?;
        } else {
            engine.idle();
        }
    }
}

impl Processor<'_> {
    fn slot(&self, index: u64) -> u64 {
        let queue = &self.engine.queue;
        queue.ring + index * PACKET_BYTES % queue.ring_bytes
    }

    fn header(&self, index: u64) -> Result<Header, Halt> {
        Ok(Header(self.engine.load_u32(self.slot(index))?))
    }

    /// Finds the packets that have been both written and rung for.
    fn survey(&mut self) -> Result<(), Halt> {
        let Self { engine, .. } = *self;
        // Producers may ring out of order, so the write index says more than the doorbell's value.
        if engine.answer_doorbell()?.is_some() {
            self.rung = engine.load_u64(engine.queue.write_pointer)?;
        }
        let end = self.rung.min(self.retired + engine.queue.ring_bytes / PACKET_BYTES);
        while self.surveyed < end {
            match self.header(self.surveyed)?.kind() {
                packet::INVALID => break,
                packet::DISPATCH => self.backlog += 1,
                _ => {}
            }
            self.surveyed += 1;
            engine.driver.counters.note_backlog(self.backlog);
        }
        Ok(())
    }

    fn launch_all_ready(&mut self) -> Result<(), Halt> {
        self.survey()?;
        while self.launched < self.surveyed.min(self.retired + WINDOW) && self.try_launch()? {}
        Ok(())
    }

    /// Returns false if the next packet has to wait.
    fn try_launch(&mut self) -> Result<bool, Halt> {
        let (header, slot) = (self.header(self.launched)?, self.slot(self.launched));
        if header.has_barrier_bit() && !self.in_flight.is_empty() {
            return Ok(false);
        }
        match header.kind() {
            _ if !header.has_valid_fences() => self.try_fail(QueueError::PacketFormat),
            packet::DISPATCH => self.try_launch_dispatch(self.engine.read(slot)?),
            packet::BARRIER_AND => self.try_pass_barrier(self.engine.read(slot)?, true),
            packet::BARRIER_OR => self.try_pass_barrier(self.engine.read(slot)?, false),
            packet::VENDOR => self.try_run_vendor_packet(self.engine.read(slot)?),
            _ => self.try_fail(QueueError::PacketFormat),
        }
    }

    /// The packets before a malformed one finish first.
    fn try_fail(&self, error: QueueError) -> Result<bool, Halt> {
        if self.in_flight.is_empty() { Err(self.descriptor.fail(error)) } else { Ok(false) }
    }

    fn try_launch_dispatch(&mut self, packet: DispatchPacket) -> Result<bool, Halt> {
        if let Err(error) = packet.check() {
            return self.try_fail(error);
        }
        let needs_scratch = !self.descriptor.has_scratch_for(&packet)?;
        // Scratch changes hands only while no other dispatch is in flight.
        if (needs_scratch || self.descriptor.has_borrowed_scratch()?) && !self.in_flight.is_empty()
        {
            return Ok(false);
        }
        if needs_scratch {
            self.descriptor.request_scratch(&packet)?;
        }
        self.in_flight.push((self.launched, packet));
        self.launched += 1;
        Ok(true)
    }

    fn try_pass_barrier(&mut self, packet: BarrierPacket, needs_all: bool) -> Result<bool, Halt> {
        let signals =
            packet.dependencies.iter().filter_map(|&handle| Signal::new(self.engine, handle));
        let met = signals.map(Signal::is_zero).collect::<Result<Vec<_>, _>>()?;
        let passes = if needs_all { !met.contains(&false) } else { met.contains(&true) };
        if passes {
            self.engine.count(Counter::AqlBarriers);
            self.launched += 1;
            self.complete(packet.completion_signal, clock::gpu_ticks())?;
        }
        Ok(passes)
    }

    fn try_run_vendor_packet(&mut self, packet: VendorPacket) -> Result<bool, Halt> {
        if !pm4::is_indirect_buffer(&packet) {
            return self.try_fail(QueueError::VendorPacketFormat);
        }
        pm4::run(self.engine, &packet)?;
        self.launched += 1;
        self.complete(packet.completion_signal, clock::gpu_ticks())?;
        Ok(true)
    }

    fn finish_any_dispatch(&mut self) -> Result<(), Halt> {
        if self.engine.driver.injections.strikes(Injection::QueueError) {
            return Err(self.descriptor.fail(QueueError::PacketFormat));
        }
        let choice = self.engine.random.borrow_mut().usize(..self.in_flight.len());
        let (index, packet) = self.in_flight.remove(choice);
        let start = clock::gpu_ticks();
        self.engine.count(Counter::AqlDispatches);
        kernel::run(self.engine, &packet, index, self.slot(index))?;
        self.descriptor.return_borrowed_scratch()?;
        // What was queued while it ran belongs to the same backlog.
        self.survey()?;
        self.backlog -= 1;
        self.complete(packet.completion_signal, start)
    }

    fn complete(&mut self, signal: u64, start: u64) -> Result<(), Halt> {
        self.engine.count(Counter::AqlPackets);
        self.retire()?;
        let Some(signal) = Signal::new(self.engine, signal) else { return Ok(()) };
        if self.descriptor.is_profiling()? {
            signal.stamp(start, clock::gpu_ticks())?;
        }
        Ok(signal.decrement()?)
    }

    /// Gives back the slots before the oldest dispatch in flight, which may yet read its own.
    fn retire(&mut self) -> Result<(), Halt> {
        let end = self.in_flight.first().map_or(self.launched, |&(index, _)| index);
        for index in self.retired..end {
            self.engine.store_u16(self.slot(index), packet::INVALID as u16)?;
        }
        self.retired = end;
        Ok(self.engine.store_u64(self.engine.queue.read_pointer, end)?)
    }
}
