//! Random command sequences, checked against a plain copy of each buffer on the host.

use crate::{KIB, MIB, random_bytes};
use fastrand::Rng;
use gpuproxy::{Arg, Buffer, Event, Kernel, Placement, Queue};
use gpuproxy_tests::{Rig, each_rig, seeds};
use std::ops::Range;

const SIZES: [usize; 6] = [61, 4 * KIB, 70 * KIB + 3, 700 * KIB, 6 * MIB + 1, 19 * MIB];

struct Mirrored {
    buffer: Buffer,
    bytes: Vec<u8>,
}

struct Sequence<'a> {
    rig: &'a Rig,
    random: Rng,
    mix: Kernel,
    buffers: Vec<Mirrored>,
    queues: [Queue; 3],
    queue: Queue,
    /// Events and suspensions that hold commands back.
    gates: Vec<Event>,
    /// Sources and buffers that async commands have borrowed.
    loans: Vec<(Vec<u8>, Buffer)>,
    /// Where each async read goes, and what it should find.
    reads: Vec<(Vec<u8>, Vec<u8>)>,
}

impl<'a> Sequence<'a> {
    fn new(rig: &'a Rig, seed: u64) -> Self {
        let (queues, queue) =
            ([rig.queue.clone(), rig.new_queue(), rig.new_queue()], rig.queue.clone());
        let (buffers, gates, loans, reads) = Default::default();
        let mut sequence = Self {
            rig,
            random: Rng::with_seed(seed),
            mix: rig.kernel("mix"),
            buffers,
            queues,
            queue,
            gates,
            loans,
            reads,
        };
        sequence.buffers = SIZES.map(|size| sequence.new_buffer(size)).into();
        sequence
    }

    fn new_buffer(&mut self, size: usize) -> Mirrored {
        let placements = [Placement::Device, Placement::Device, Placement::Host, Placement::Shared];
        let placement = if size > 16 * MIB {
            Placement::Device
        } else {
            self.random.choice(placements).unwrap()
        };
        Mirrored { buffer: self.rig.placed(size, placement), bytes: vec![0; size] }
    }

    /// Of every order of magnitude, but mostly small.
    fn size(&mut self, most: usize) -> usize {
        let bits =
            if self.random.u8(..8) == 0 { self.random.u32(..25) } else { self.random.u32(..15) };
        self.random.usize(..=most.min(1 << bits))
    }

    /// Often near an end or where a cramped device's allocations meet, so that commands collide.
    fn range(&mut self, buffer: usize, size: usize) -> Range<usize> {
        let last = self.buffers[buffer].bytes.len() - size;
        let near = self.random.usize(..600);
        let starts = [
            near,
            last.saturating_sub(near),
            (17 * MIB + 300).saturating_sub(near + size / 2),
            self.random.usize(..=last),
        ];
        let start = self.random.choice(starts).unwrap().min(last);
        start..start + size
    }

    fn step(&mut self) {
        let (this, other) = (self.random.usize(..SIZES.len()), self.random.usize(..SIZES.len()));
        let size = self.size(SIZES[this]);
        let range = self.range(this, size);
        match self.random.u8(..100) {
            0..30 => self.write(this, range),
            30..42 => self.read(this, range),
            42..60 => self.copy(this, range, other),
            60..72 => self.fill(this, range),
            72..88 => self.launch(this, range, other),
            88..91 => self.buffers[this] = self.new_buffer(SIZES[this]),
            91..95 => {
                let done = self.queue.record().unwrap();
                self.queue = self.random.choice(&self.queues).unwrap().clone();
                self.queue.wait(&done).unwrap();
            }
            95..97 => {
                self.gates.push(Event::on_host());
                self.queue.wait(self.gates.last().unwrap()).unwrap();
            }
            97 => self.queue.suspend().unwrap(),
            _ => self.open_gates(),
        }
    }

    fn open_gates(&mut self) {
        self.gates.drain(..).for_each(|gate| gate.signal(Ok(())).unwrap());
        self.queues.iter().for_each(|queue| queue.resume().unwrap());
    }

    fn write(&mut self, this: usize, range: Range<usize>) {
        let (bytes, target) =
            (random_bytes(&mut self.random, range.len()), &mut self.buffers[this]);
        target.bytes[range.clone()].copy_from_slice(&bytes);
        if self.random.u8(..4) > 0 {
            return self.queue.write(&target.buffer, range.start as u64, &bytes).unwrap();
        }
        // SAFETY: the bytes are kept until the queue has finished.
        unsafe {
            self.queue.write_async(
                &target.buffer,
                range.start as u64,
                bytes.as_ptr(),
                bytes.len() as u64,
            )
        }
        .unwrap();
        self.loans.push((bytes, target.buffer.clone()));
    }

    fn read(&mut self, this: usize, range: Range<usize>) {
        let (source, mut actual) = (self.buffers[this].buffer.clone(), vec![0xee; range.len()]);
        let expected = self.buffers[this].bytes[range.clone()].to_vec();
        if self.random.u8(..3) == 0 {
            self.open_gates();
            self.queue.read(&source, range.start as u64, &mut actual).unwrap();
            return assert!(actual == expected, "a read of {range:?} from {source}");
        }
        // SAFETY: the destination is kept until the queue has finished.
        unsafe {
            self.queue.read_async(
                &source,
                range.start as u64,
                actual.as_mut_ptr(),
                actual.len() as u64,
            )
        }
        .unwrap();
        self.reads.push((actual, expected));
    }

    /// As a copy, or as a transfer through one side's host pointer.
    fn copy(&mut self, this: usize, range: Range<usize>, other: usize) {
        let size = range.len().min(SIZES[other]);
        let from = self.range(other, size);
        let (dst, src) = (self.buffers[this].buffer.clone(), self.buffers[other].buffer.clone());
        let (dst_offset, src_offset) = (range.start as u64, from.start as u64);
        let pointer = |buffer: &Buffer, offset| {
            Some(buffer.host_address().ok()?.as_ptr().wrapping_add(offset))
        };
        let way = self.random.u8(..3);
        // SAFETY: the ranges are inside the buffers, which are kept until the queue has finished.
        let issued = unsafe {
            if let Some(source) = (way == 0).then(|| pointer(&src, from.start)).flatten() {
                self.queue.write_async(&dst, dst_offset, source, size as u64)
            } else if let Some(target) = (way == 1).then(|| pointer(&dst, range.start)).flatten() {
                self.queue.read_async(&src, src_offset, target, size as u64)
            } else {
                self.queue.copy(&dst, dst_offset, &src, src_offset, size as u64)
            }
        };
        issued.unwrap();
        self.loans.extend([dst, src].map(|buffer| (Vec::new(), buffer)));
        let moved = self.buffers[other].bytes[from].to_vec();
        self.buffers[this].bytes[range.start..][..size].copy_from_slice(&moved);
    }

    fn fill(&mut self, this: usize, range: Range<usize>) {
        let length =
            if self.random.bool() { 1 << self.random.u32(..8) } else { self.random.usize(1..=128) };
        let (pattern, target) = (random_bytes(&mut self.random, length), &mut self.buffers[this]);
        self.queue.fill(&target.buffer, range.start as u64, range.len() as u64, &pattern).unwrap();
        target.bytes[range]
            .chunks_mut(length)
            .for_each(|part| part.copy_from_slice(&pattern[..part.len()]));
    }

    fn launch(&mut self, this: usize, range: Range<usize>, other: usize) {
        let size = range.len().min(SIZES[other]).min(MIB) / 4 * 4;
        let [to, from] =
            [range.start, self.range(other, size).start].map(|start| start / 256 * 256);
        let crosses_allocations = |start: usize| start < 17 * MIB && start + size > 17 * MIB;
        if this == other && to.abs_diff(from) < size
            || crosses_allocations(to)
            || crosses_allocations(from)
        {
            return;
        }
        let factor = self.random.u32(..);
        let source = Arg::range(0, &self.buffers[other].buffer, from as u64, size as u64);
        let target = Arg::range(1, &self.buffers[this].buffer, to as u64, size as u64);
        self.queue
            .launch(
                &self.mix,
                [size.div_ceil(256) as u32, 1, 1],
                &[source, target, Arg::push(&factor)],
            )
            .unwrap();
        let terms: Vec<u32> =
            bytemuck::pod_collect_to_vec(&self.buffers[other].bytes[from..][..size]);
        for (word, term) in
            self.buffers[this].bytes[to..][..size].as_chunks_mut().0.iter_mut().zip(terms)
        {
            *word = u32::from_ne_bytes(*word).wrapping_mul(factor).wrapping_add(term).to_ne_bytes();
        }
    }

    fn check(mut self) {
        self.open_gates();
        self.queue.finish().unwrap();
        for (index, (actual, expected)) in self.reads.iter().enumerate() {
            assert!(actual == expected, "async read {index}, of {} bytes", actual.len());
        }
        self.buffers
            .iter()
            .for_each(|mirrored| self.rig.assert_holds(&mirrored.buffer, &mirrored.bytes));
    }
}

#[test]
fn random_sequences_match_the_host() {
    each_rig(|rig| {
        for seed in 0..seeds() {
            println!("seed {seed}");
            let mut sequence = Sequence::new(rig, seed);
            (0..500).for_each(|_| sequence.step());
            sequence.check();
        }
    });
}
