//! A DMA engine: runs its queue's packets strictly in order.

mod packet;

use crate::clock;
use crate::counters::Counter;
use crate::engine::{Engine, Halt};
use crate::memory::View;
use packet::{LONGEST_PACKET_WORDS, Packet, Surface, Transfer};
use std::collections::VecDeque;
use std::convert::Infallible;

/// How much is written between checks that the packet may go on.
const CHUNK_BYTES: u64 = 256 << 10;

struct Fetched {
    packet: Packet,
    /// The read pointer after it.
    end: u64,
    /// ROCr splits a large copy into adjacent packets. Only the first of them starts a copy.
    starts_copy: bool,
}

struct Sdma<'a> {
    engine: &'a Engine,
    fetched_to: u64,
    pending: VecDeque<Fetched>,
    pending_copies: u64,
    /// The last packet fetched was a copy.
    is_amid_copy: bool,
}

pub fn run(engine: &Engine) -> Result<Infallible, Halt> {
    let pending = VecDeque::new();
    let mut sdma = Sdma { engine, fetched_to: 0, pending, pending_copies: 0, is_amid_copy: false };
    loop {
        sdma.fetch()?;
        match sdma.pending.pop_front() {
            Some(fetched) => sdma.complete(fetched)?,
            None => engine.idle(),
        }
    }
}

impl Sdma<'_> {
    fn fetch(&mut self) -> Result<(), Halt> {
        let Some(written_to) = self.engine.answer_doorbell()? else { return Ok(()) };
        let queue = &self.engine.queue;
        while self.fetched_to < written_to {
            let mut words = [0; LONGEST_PACKET_WORDS];
            for (word, position) in words.iter_mut().zip((self.fetched_to..written_to).step_by(4)) {
                *word = self.engine.read(queue.ring + position % queue.ring_bytes)?;
            }
            let (packet, length) = packet::decode(&words);
            self.fetched_to += 4 * u64::from(length);
            if self.fetched_to > written_to {
                fatal!("the doorbell rang in the middle of SDMA packet {words:08x?}");
            }
            let is_copy = matches!(packet, Packet::Copy(_));
            let starts_copy = is_copy && !self.is_amid_copy;
            self.is_amid_copy = is_copy;
            self.pending_copies += u64::from(starts_copy);
            self.pending.push_back(Fetched { packet, end: self.fetched_to, starts_copy });
        }
        self.engine.driver.counters.note_backlog(self.pending_copies);
        Ok(())
    }

    fn complete(&mut self, Fetched { packet, end, starts_copy }: Fetched) -> Result<(), Halt> {
        let engine = self.engine;
        engine.count(Counter::SdmaPackets);
        match packet {
            Packet::Nop => {}
            Packet::Copy(transfer) => {
                if starts_copy {
                    engine.delay()?;
                    engine.check_injected_fault(transfer.to.first_byte)?;
                }
                View::with(engine, |view| copy(engine, view, &transfer))?;
                // What was queued while it ran belongs to the same backlog.
                self.fetch()?;
                self.pending_copies -= u64::from(starts_copy);
            }
            Packet::Fill { address, pattern, bytes } => {
                View::with(engine, |view| fill(engine, view, address, pattern, bytes))?;
            }
            Packet::Fence { address, value } => engine.store_u32(address, value)?,
            Packet::Trap { event } => engine.driver.interrupt(event),
            Packet::Poll(poll) => {
                while !poll.is_satisfied_by(engine.load_u32(poll.address)?) {
                    engine.stall()?;
                    self.fetch()?;
                }
            }
            Packet::Add { address, amount } => {
                engine.add_u64(address, amount)?;
                engine.driver.pacer.wake_stalled_engines();
            }
            Packet::Timestamp { address } => engine.store_u64(address, clock::gpu_ticks())?,
        }
        Ok(engine.store_u64(engine.queue.read_pointer, end)?)
    }
}

fn copy(engine: &Engine, view: &View, transfer: &Transfer) -> Result<(), Halt> {
    engine.count(if transfer.is_rect {
        Counter::SdmaRectCopies
    } else {
        Counter::SdmaLinearCopies
    });
    for slice in 0..transfer.slices {
        for row in 0..transfer.rows {
            let start =
                |side: Surface| side.first_byte + slice * side.slice_pitch + row * side.row_pitch;
            copy_row(engine, view, start(transfer.from), start(transfer.to), transfer.row_bytes)?;
        }
    }
    if view.has_reached_peer() {
        engine.count(Counter::PeerCopies);
    }
    Ok(())
}

fn copy_row(engine: &Engine, view: &View, from: u64, to: u64, bytes: u64) -> Result<(), Halt> {
    if (1..bytes).contains(&from.abs_diff(to)) {
        fatal!("an SDMA copy of {bytes} bytes from {from:#x} to {to:#x} overlaps itself");
    }
    let mut done = 0;
    while done < bytes {
        let (source, readable) = view.translate(from + done, false)?;
        let (destination, writable) = view.translate(to + done, true)?;
        let length = (bytes - done).min(CHUNK_BYTES).min(readable).min(writable);
        // SAFETY: the view holds both ranges.
        unsafe { std::ptr::copy(source, destination, length as usize) };
        done += length;
        engine.check_packet(view)?;
    }
    Ok(())
}

fn fill(
    engine: &Engine,
    view: &View,
    address: u64,
    pattern: [u8; 4],
    bytes: u64,
) -> Result<(), Halt> {
    let mut done = 0;
    while done < bytes {
        let (to, writable) = view.translate(address + done, true)?;
        let length = (bytes - done).min(CHUNK_BYTES).min(writable);
        for offset in 0..length as usize {
            // SAFETY: the view holds the range.
            unsafe { to.add(offset).write(pattern[offset % 4]) };
        }
        done += length;
        engine.check_packet(view)?;
    }
    Ok(())
}
