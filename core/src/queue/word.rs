//! Words of memory that commands write and wait for.

use crate::command::Region;
use crate::{Buffer, Placement, Result, ensure};
use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{
    AtomicU32, AtomicU64,
    Ordering::{Release, SeqCst},
    fence,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    /// Unsigned.
    AtLeast,
    /// Some bit is set in both.
    And,
    /// Some bit is clear in both.
    Nor,
}

/// Only the bits of the mask count, in the word and in the value.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    pub comparison: Comparison,
    pub value: u64,
    pub mask: u64,
}

/// A word and its condition. Its reference to the buffer is counted apart from those that could write.
pub(super) struct Awaited {
    pub word: Word,
    pub condition: Condition,
}

impl Awaited {
    pub fn new(word: Word, condition: Condition) -> Result<Arc<Self>> {
        word.buffer.waits().fetch_add(1, SeqCst);
        let (awaited, value) = (Self { word, condition }, condition.value);
        awaited.word.check_fits(value)?;
        ensure!(
            [0, u64::MAX, value].into_iter().any(|found| awaited.is_met_by(found)),
            InvalidValue,
            "no word can meet {condition:x?}"
        );
        Ok(awaited.into())
    }

    pub fn is_met_by(&self, found: u64) -> bool {
        let (value, mask) = (self.condition.value, self.condition.mask & self.word.all_bits());
        match self.condition.comparison {
            Comparison::Equal => found & mask == value & mask,
            Comparison::AtLeast => found & mask >= value & mask,
            Comparison::And => found & value & mask != 0,
            Comparison::Nor => !(found | value) & mask != 0,
        }
    }
}

impl Drop for Awaited {
    fn drop(&mut self) {
        self.word.buffer.waits().fetch_sub(1, SeqCst);
    }
}

pub(super) struct Word {
    pub buffer: Buffer,
    pub offset: u64,
    bits: u32,
}

impl Word {
    pub fn new(buffer: &Buffer, offset: u64, bits: u32) -> Result<Self> {
        ensure!(matches!(bits, 32 | 64), InvalidValue, "a word has 32 or 64 bits, not {bits}");
        let word = Self { buffer: buffer.clone(), offset, bits };
        buffer.region(buffer.device(), offset, word.size())?;
        ensure!(
            offset.is_multiple_of(word.size()),
            InvalidValue,
            "offset {offset} is not a multiple of the word's {} bytes",
            word.size()
        );
        Ok(word)
    }

    /// It was checked at the call, and stays good if the buffer is then released to outside use.
    pub fn region(&self) -> Region<'_> {
        Region { buffer: Cow::Borrowed(&self.buffer), offset: self.offset, size: self.size() }
    }

    pub fn check_fits(&self, value: u64) -> Result<()> {
        ensure!(value <= self.all_bits(), OutOfRange, "{value:#x} does not fit {} bits", self.bits);
        Ok(())
    }

    pub fn size(&self) -> u64 {
        (self.bits / 8).into()
    }

    fn all_bits(&self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    pub fn is_on_host(&self) -> bool {
        self.buffer.placement() != Placement::Device
    }

    fn address(&self) -> Result<*mut u8> {
        Ok(self.buffer.host_address()?.as_ptr().wrapping_add(self.offset as usize))
    }

    pub fn store(&self, value: u64) -> Result<()> {
        // SAFETY: the word is aligned, and inside memory that the buffer keeps mapped.
        self.address().map(|address| unsafe {
            match self.bits {
                32 => AtomicU32::from_ptr(address.cast()).store(value as u32, Release),
                _ => AtomicU64::from_ptr(address.cast()).store(value, Release),
            }
            // A sequentially consistent store is an exchange, which an H100's mapped memory drops.
            fence(SeqCst);
        })
    }

    pub fn load(&self) -> Result<u64> {
        // SAFETY: as above.
        self.address().map(|address| unsafe {
            match self.bits {
                32 => AtomicU32::from_ptr(address.cast()).load(SeqCst).into(),
                _ => AtomicU64::from_ptr(address.cast()).load(SeqCst),
            }
        })
    }
}
