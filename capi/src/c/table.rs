//! Keys that are checked on every use, so that a stale or made-up one is an error and not a crash.
//!
//! A key is a tag, its slot's generation and its slot's index. Looking one up takes no lock.

use parking_lot::Mutex;
use std::cell::UnsafeCell;
use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering::*};

/// No address of a user program has it.
const TAG: u64 = 0x67 << 56;

// A slot's state, from its lowest bits: calls that are using the value, references, and the generation.
const PIN: u64 = 1;
const REFERENCE: u64 = 1 << 18;
const GENERATION: u64 = 1 << 40;
const PINS: u64 = REFERENCE - 1;
const REFERENCES: u64 = GENERATION - REFERENCE;

/// On its own cache line, since threads that use different objects write to different slots.
#[repr(align(64))]
struct Slot<T> {
    state: AtomicU64,
    /// Changed only while there is neither a reference nor a pin.
    value: UnsafeCell<Option<T>>,
}

// SAFETY: the value is shared while pinned, and otherwise reached only by the one thread that owns the slot.
unsafe impl<T: Send + Sync> Sync for Slot<T> {}

pub(super) struct Table<T> {
    slots: boxcar::Vec<Slot<T>>,
    /// Oldest first, which makes a generation come round again as late as possible.
    vacant: Mutex<VecDeque<usize>>,
}

/// Keeps a value alive for the length of a call.
pub(super) struct Pinned<'a, T> {
    table: &'a Table<T>,
    slot: &'a Slot<T>,
    index: usize,
}

impl<T> Table<T> {
    pub const fn new() -> Self {
        Self { slots: boxcar::Vec::new(), vacant: Mutex::new(VecDeque::new()) }
    }

    /// The key, with one reference.
    pub fn insert(&self, value: T) -> u64 {
        let vacant = self.vacant.lock().pop_front();
        let index =
            vacant.unwrap_or_else(|| self.slots.push(Slot { state: 0.into(), value: None.into() }));
        let slot = &self.slots[index];
        // SAFETY: a vacant slot has no reference or pin, and this thread took it.
        unsafe { *slot.value.get() = Some(value) };
        let generation = slot.state.fetch_add(REFERENCE, Release) / GENERATION;
        TAG | generation << 32 | index as u64
    }

    /// `None` unless the key has a reference.
    #[inline]
    pub fn get(&self, key: u64) -> Option<Pinned<'_, T>> {
        let index = key as u32 as usize;
        let slot = self.slots.get(index)?;
        let is_live = |state| {
            state / GENERATION == (key ^ TAG) >> 32
                && state & REFERENCES != 0
                && state & PINS != PINS
        };
        slot.state
            .fetch_update(Acquire, Relaxed, |state| is_live(state).then(|| state + PIN))
            .ok()?;
        Some(Pinned { table: self, slot, index })
    }
}

impl<T> Pinned<'_, T> {
    /// A count that reaches its limit stays there: a leak, where wrapping would free what is in use.
    fn count(&self, change: impl Fn(u64) -> u64) {
        let is_counting = |state| (1..REFERENCES).contains(&(state & REFERENCES));
        _ = self
            .slot
            .state
            .fetch_update(AcqRel, Relaxed, |state| is_counting(state).then(|| change(state)));
    }

    pub fn retain(&self) {
        self.count(|state| state + REFERENCE);
    }

    /// After the last release, the last call to use the value drops it.
    pub fn release(&self) {
        self.count(|state| state - REFERENCE);
    }

    pub fn is_released(&self) -> bool {
        self.slot.state.load(Acquire) & REFERENCES == 0
    }

    #[cold]
    fn vacate(&self) {
        // SAFETY: this was the last pin and there is no reference, so nothing else can reach the slot.
        let value = unsafe { (*self.slot.value.get()).take() };
        self.slot.state.fetch_add(GENERATION, Release);
        self.table.vacant.lock().push_back(self.index);
        drop(value);
    }
}

impl<T> Deref for Pinned<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: a pinned slot's value does not change.
        unsafe { &*self.slot.value.get() }.as_ref().expect("a pinned slot has a value")
    }
}

impl<T> Drop for Pinned<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if self.slot.state.fetch_sub(PIN, AcqRel) & (REFERENCES | PINS) == PIN {
            self.vacate();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Arc;

    #[test]
    fn a_value_lives_until_its_last_reference_and_pin_are_gone() {
        let (table, value) = (Table::new(), Arc::new(()));
        let key = table.insert(value.clone());
        let pinned = table.get(key).unwrap();
        pinned.retain();
        pinned.release();
        assert!(table.get(key).is_some());
        pinned.release();
        assert!(table.get(key).is_none());
        assert_eq!(Arc::strong_count(&value), 2);
        drop(pinned);
        assert_eq!(Arc::strong_count(&value), 1);

        let successor = table.insert(value);
        assert_eq!(successor as u32, key as u32);
        assert!(
            table.get(key).is_none()
                && table.get(successor).is_some()
                && table.get(successor ^ TAG).is_none()
        );
    }
}
