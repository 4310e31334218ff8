//! Carves buffers out of large blocks, so that most are made and freed without the driver.
//!
//! Every block has its own stretch of one imaginary address space, which hazards are tracked in.

use super::Hardware;
use super::memory::Memory;
use crate::Result;
pub(super) use crate::hal::GRANULE;
use crate::hal::{self, Mapping, MemoryKind};
use parking_lot::Mutex;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::Sender;

const FIRST_BLOCK: u64 = 4 << 20;

/// Blocks double up to this size, and a buffer of over half of it gets its own. Pinning is slow.
fn largest_block(kind: MemoryKind) -> u64 {
    if kind == MemoryKind::Host { 16 << 20 } else { 256 << 20 }
}

pub(super) struct Block {
    pub memory: Memory,
    pub mapping: Option<Mapping>,
    pub address: u64,
    pub kind: MemoryKind,
    /// Dropped after the buffer, which tells the memory's owner that the driver has let go of it.
    _witness: Option<Sender<()>>,
}

/// The blocks of one kind of memory, and the gaps in them.
#[derive(Default)]
struct Arena {
    blocks: BTreeMap<u64, Arc<Block>>,
    gaps: BTreeMap<u64, u64>,
    gaps_by_size: BTreeSet<(u64, u64)>,
    /// One empty block is kept, so that making and freeing a buffer in a loop stays cheap.
    spare: Option<u64>,
}

impl Arena {
    fn add_gap(&mut self, address: u64, size: u64) {
        self.gaps.insert(address, size);
        self.gaps_by_size.insert((size, address));
    }

    fn remove_gap(&mut self, address: u64) -> u64 {
        let size = self.gaps.remove(&address).unwrap_or(0);
        self.gaps_by_size.remove(&(size, address));
        size
    }

    fn take(&mut self, size: u64) -> Option<(Arc<Block>, u64)> {
        let &(gap, address) = self.gaps_by_size.range((size, 0)..).next()?;
        self.remove_gap(address);
        if gap > size {
            self.add_gap(address + size, gap - size);
        }
        self.spare.take_if(|spare| *spare == address);
        let (_, block) = self.blocks.range(..=address).next_back()?;
        Some((block.clone(), address - block.address))
    }

    /// Returns a block that is no longer wanted.
    fn give_back(&mut self, block: &Block, mut address: u64, mut size: u64) -> Option<Arc<Block>> {
        size += self.remove_gap(address + size);
        if let Some((&before, &gap)) = self.gaps.range(..address).next_back()
            && before + gap == address
        {
            size += self.remove_gap(before);
            address = before;
        }
        self.add_gap(address, size);
        if size < block.memory.size {
            return None;
        }
        // Of two empty blocks the later one stays, since it is at least as large.
        let other = self.spare.replace(address.max(self.spare.unwrap_or(0)))?;
        self.remove_block(other.min(address))
    }

    fn remove_block(&mut self, address: u64) -> Option<Arc<Block>> {
        self.remove_gap(address);
        self.blocks.remove(&address)
    }
}

pub(super) struct Heap {
    arenas: [Mutex<Arena>; 3],
    next_address: AtomicU64,
    orphaned_bytes: AtomicU64,
    hardware: Arc<Hardware>,
}

/// A part of a block, given back when dropped.
pub(super) struct Allocation {
    pub block: Arc<Block>,
    pub offset: u64,
    /// A multiple of [`GRANULE`].
    pub size: u64,
    shares_block: bool,
    orphaned_bytes: AtomicU64,
    heap: Arc<Heap>,
}

impl Heap {
    pub fn new(hardware: Arc<Hardware>) -> Arc<Self> {
        let (next_address, orphaned_bytes) = Default::default();
        Arc::new(Self { arenas: Default::default(), next_address, orphaned_bytes, hardware })
    }

    pub fn allocate(self: &Arc<Self>, size: u64, kind: MemoryKind) -> Result<Allocation> {
        let size = size.max(1).next_multiple_of(GRANULE);
        let largest = largest_block(kind).min(self.hardware.limits.segment_size());
        if size > largest / 2 || !self.hardware.abilities.confines_to_range {
            return self.allocate_alone(size, kind);
        }
        let mut arena = self.arenas[kind as usize].lock();
        loop {
            if let Some((block, offset)) = arena.take(size) {
                return Ok(self.allocation(block, offset, size, true));
            }
            let held: u64 = arena.blocks.values().map(|block| block.memory.size).sum();
            let block_size = held.max(FIRST_BLOCK).max(size).next_power_of_two().min(largest);
            // Nearly full memory may still have room for the buffer alone.
            let Ok(block) = self.block(block_size, kind) else {
                return self.allocate_alone(size, kind);
            };
            arena.add_gap(block.address, block.memory.size);
            arena.blocks.insert(block.address, block);
        }
    }

    /// In a block of its own; `size` is a multiple of [`GRANULE`].
    pub fn allocate_alone(self: &Arc<Self>, size: u64, kind: MemoryKind) -> Result<Allocation> {
        Ok(self.allocation(self.block(size, kind)?, 0, size, false))
    }

    /// All of a buffer that is not the heap's own.
    pub fn adopt(
        self: &Arc<Self>,
        buffer: Box<dyn hal::Buffer>,
        size: u64,
        kind: MemoryKind,
        witness: Option<Sender<()>>,
    ) -> Allocation {
        self.allocation(self.block_of(buffer, size, kind, witness), 0, size, false)
    }

    fn allocation(
        self: &Arc<Self>,
        block: Arc<Block>,
        offset: u64,
        size: u64,
        shares_block: bool,
    ) -> Allocation {
        Allocation {
            block,
            offset,
            size,
            shares_block,
            orphaned_bytes: AtomicU64::new(0),
            heap: self.clone(),
        }
    }

    fn block(&self, size: u64, kind: MemoryKind) -> Result<Arc<Block>> {
        Ok(self.block_of(self.hardware.device.allocate(size, kind)?, size, kind, None))
    }

    fn block_of(
        &self,
        buffer: Box<dyn hal::Buffer>,
        size: u64,
        kind: MemoryKind,
        _witness: Option<Sender<()>>,
    ) -> Arc<Block> {
        tracing::debug!(size, ?kind, mapping = ?buffer.mapping(), "allocated a block");
        // The space between blocks keeps their gaps from merging.
        let address = self.next_address.fetch_add(size + GRANULE, Relaxed);
        let mapping = buffer.mapping();
        Arc::new(Block { memory: Memory::new(buffer, size), mapping, address, kind, _witness })
    }

    /// Gives empty blocks back to the driver.
    pub fn trim(&self) {
        for arena in &self.arenas {
            let mut arena = arena.lock();
            arena.spare.take().and_then(|spare| arena.remove_block(spare));
        }
    }

    /// The memory that only unfinished work keeps allocated.
    pub fn orphaned_bytes(&self) -> u64 {
        self.orphaned_bytes.load(Relaxed)
    }
}

impl Allocation {
    /// Counts this, and `more` bytes that go with it, among [`Heap::orphaned_bytes`] until it is dropped.
    pub fn mark_orphaned(&self, more: u64) {
        self.orphaned_bytes.store(self.size + more, Relaxed);
        self.heap.orphaned_bytes.fetch_add(self.size + more, Relaxed);
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let counted @ 1.. = *self.orphaned_bytes.get_mut() {
            self.heap.orphaned_bytes.fetch_sub(counted, Relaxed);
        }
        if self.shares_block {
            let (block, arena) = (&self.block, &self.heap.arenas[self.block.kind as usize]);
            // Bound to a name, so that the driver frees it outside the lock.
            let _unwanted = arena.lock().give_back(block, block.address + self.offset, self.size);
        }
    }
}
