//! Failures that a test asks for.

use parking_lot::Mutex;
use strum::{EnumCount, EnumString};

#[derive(Clone, Copy, EnumCount, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Injection {
    Allocation,
    Lock,
    MemoryFault,
    QueueError,
}

#[derive(Default)]
pub struct Injections {
    countdowns: Mutex<[Option<u64>; Injection::COUNT]>,
    refused_size: Mutex<Option<u64>>,
}

impl Injections {
    /// `u64::MAX` is as good as never, so it disarms.
    pub fn arm(&self, injection: Injection, after: u64) {
        self.countdowns.lock()[injection as usize] = Some(after);
    }

    /// Counts one occasion, and says whether it is the one to fail.
    pub fn strikes(&self, injection: Injection) -> bool {
        let countdown = &mut self.countdowns.lock()[injection as usize];
        let is_due = *countdown == Some(0);
        *countdown = countdown.and_then(|left| left.checked_sub(1));
        is_due
    }

    /// ROCr trims its caches after a refusal and asks once more, so that is refused too.
    pub fn refuses_allocation(&self, size: u64) -> bool {
        if self.refused_size.lock().take() == Some(size) {
            return true;
        }
        let strikes = self.strikes(Injection::Allocation);
        if strikes {
            *self.refused_size.lock() = Some(size);
        }
        strikes
    }
}
