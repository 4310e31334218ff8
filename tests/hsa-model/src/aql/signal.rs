//! An `amd_signal_t`, as the command processor reads and writes it.

use crate::engine::Engine;
use crate::memory::Fault;

const VALUE: u64 = 8;
const MAILBOX: u64 = 16;
const EVENT_ID: u64 = 24;
const START_TIME: u64 = 32;
const END_TIME: u64 = 40;

#[derive(Clone, Copy)]
pub struct Signal<'a> {
    engine: &'a Engine,
    address: u64,
}

impl<'a> Signal<'a> {
    pub fn new(engine: &'a Engine, handle: u64) -> Option<Self> {
        (handle != 0).then_some(Self { engine, address: handle })
    }

    pub fn is_zero(self) -> Result<bool, Fault> {
        Ok(self.engine.load_u64(self.address + VALUE)? == 0)
    }

    pub fn stamp(self, start: u64, end: u64) -> Result<(), Fault> {
        self.engine.store_u64(self.address + START_TIME, start)?;
        self.engine.store_u64(self.address + END_TIME, end)
    }

    pub fn decrement(self) -> Result<(), Fault> {
        self.change(|value| self.engine.add_u64(value, u64::MAX))
    }

    pub fn store(self, new: u64) -> Result<(), Fault> {
        self.change(|value| self.engine.store_u64(value, new))
    }

    fn change(self, write: impl FnOnce(u64) -> Result<(), Fault>) -> Result<(), Fault> {
        let Self { engine, address } = self;
        // Read first, since the host may destroy the signal as soon as it changes.
        let mailbox = engine.load_u64(address + MAILBOX)?;
        let event = engine.load_u32(address + EVENT_ID)?;
        write(address + VALUE)?;
        if mailbox == 0 {
            engine.driver.pacer.wake_stalled_engines();
        } else {
            engine.store_u64(mailbox, event.into())?;
            engine.driver.interrupt(event);
        }
        Ok(())
    }
}
