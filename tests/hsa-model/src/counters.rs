//! What tests can count. The README says what each name means.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use strum::{EnumCount, EnumString};

#[derive(Clone, Copy, EnumCount, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Counter {
    Ioctls,
    EventWaits,
    EventsCreated,
    Allocations,
    LiveBytes,
    Locks,
    LiveLocks,
    LiveQueues,
    NewestQueuePriority,
    DoorbellRings,
    DeepestBacklog,
    AqlPackets,
    AqlDispatches,
    AqlBarriers,
    ScratchRequests,
    SdmaPackets,
    SdmaLinearCopies,
    SdmaRectCopies,
    PeerCopies,
    HdpFlushes,
    MemoryFaults,
    QueueErrors,
}

#[derive(Default)]
pub struct Counters([AtomicU64; Counter::COUNT]);

impl Counters {
    pub fn bump(&self, counter: Counter) {
        self.add(counter, 1);
    }

    pub fn add(&self, counter: Counter, amount: u64) {
        self.0[counter as usize].fetch_add(amount, Relaxed);
    }

    pub fn subtract(&self, counter: Counter, amount: u64) {
        self.0[counter as usize].fetch_sub(amount, Relaxed);
    }

    pub fn set(&self, counter: Counter, value: u64) {
        self.0[counter as usize].store(value, Relaxed);
    }

    pub fn note_backlog(&self, depth: u64) {
        self.0[Counter::DeepestBacklog as usize].fetch_max(depth, Relaxed);
    }

    pub fn read(&self, counter: Counter) -> u64 {
        let value = &self.0[counter as usize];
        match counter {
            // Two readings of a maximum cannot be subtracted.
            Counter::DeepestBacklog => value.swap(0, Relaxed),
            _ => value.load(Relaxed),
        }
    }
}
