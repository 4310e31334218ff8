//! Words of memory that queues wait for. One thread watches them all, for as long as there are any.

use crate::event::{Completion, Resolution};
use crate::{Buffer, Event, Placement, Queue, Result, ensure, error, sync};
use parking_lot::{Condvar, Mutex};
use std::sync::Arc;
use std::sync::atomic::{
    AtomicU32, AtomicU64,
    Ordering::{Release, SeqCst},
    fence,
};
use std::time::{Duration, Instant};

/// A word is looked at this often for each time that it has been waited for, up to a longest nap.
const LOOKS_PER_AGE: u32 = 16;
const LONGEST_NAP: Duration = Duration::from_millis(1);
/// No sleep is shorter.
const SHORTEST_NAP: Duration = Duration::from_micros(50);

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

impl Condition {
    pub(super) fn check(&self, word: &Word) -> Result<()> {
        ensure!(
            self.value <= word.all_bits(),
            OutOfRange,
            "{:#x} does not fit {} bits",
            self.value,
            word.bits
        );
        ensure!(
            [0, u64::MAX, self.value].iter().any(|&found| self.holds(found, word)),
            InvalidValue,
            "no word can meet {self:x?}"
        );
        Ok(())
    }

    pub(super) fn holds(&self, found: u64, word: &Word) -> bool {
        let mask = self.mask & word.all_bits();
        match self.comparison {
            Comparison::Equal => found & mask == self.value & mask,
            Comparison::AtLeast => found & mask >= self.value & mask,
            Comparison::And => found & self.value & mask != 0,
            Comparison::Nor => !(found | self.value) & mask != 0,
        }
    }
}

#[derive(Clone)]
pub(super) struct Word {
    buffer: Buffer,
    offset: u64,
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

    pub fn size(&self) -> u64 {
        (self.bits / 8).into()
    }

    pub fn all_bits(&self) -> u64 {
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

    fn load(&self) -> Result<u64> {
        // SAFETY: as above.
        self.address().map(|address| unsafe {
            match self.bits {
                32 => AtomicU32::from_ptr(address.cast()).load(SeqCst).into(),
                _ => AtomicU64::from_ptr(address.cast()).load(SeqCst),
            }
        })
    }
}

/// Reads a word of device memory without waiting for whatever is writing to its buffer.
struct Reader {
    queue: Queue,
    found: Arc<AtomicU64>,
    under_way: Option<Event>,
}

impl Reader {
    fn poll(&mut self, word: &Word) -> Result<Option<u64>> {
        if self.under_way.is_none() {
            // SAFETY: the reader is kept until the read is complete.
            unsafe {
                self.queue.read_async(
                    &word.buffer,
                    word.offset,
                    self.found.as_ptr().cast(),
                    word.size(),
                )
            }?;
            self.under_way = Some(self.queue.watch()?);
        }
        let outcome =
            self.under_way.as_ref().and_then(|read| read.completion.wait(Some(Instant::now())));
        self.under_way.take_if(|_| outcome.is_some());
        Ok(outcome.transpose()?.map(|()| self.found.load(SeqCst)))
    }
}

pub(super) struct Watch {
    word: Word,
    condition: Condition,
    reader: Option<Reader>,
    /// Nothing else had the buffer when the newest look began, so that look is the last.
    is_last_look: bool,
    since: Instant,
    met: Arc<Completion>,
}

/// Those that the thread has not taken yet. `None` while there is no thread.
static ARRIVALS: Mutex<Option<Vec<Watch>>> = Mutex::new(None);
static ARRIVED: Condvar = Condvar::new();

impl Watch {
    /// `None` if the condition holds already.
    pub fn start(word: Word, condition: Condition) -> Result<Option<Arc<Completion>>> {
        let reader = match word.is_on_host() {
            true if condition.holds(word.load()?, &word) => return Ok(None),
            true => None,
            false => Some(Reader {
                queue: word.buffer.device().direct_queue()?,
                found: Arc::default(),
                under_way: None,
            }),
        };
        let (met, mut arrivals) = (Completion::open(), ARRIVALS.lock());
        if arrivals.is_none() {
            sync::run_aside(watch_all);
        }
        let watch = Self {
            word,
            condition,
            reader,
            is_last_look: false,
            since: Instant::now(),
            met: met.clone(),
        };
        arrivals.get_or_insert_default().push(watch);
        ARRIVED.notify_all();
        Ok(Some(met))
    }

    fn is_met(&mut self) -> Result<bool> {
        if self.reader.as_ref().is_none_or(|reader| reader.under_way.is_none()) {
            self.is_last_look = self.word.buffer.is_only_reference();
        }
        let found = match &mut self.reader {
            Some(reader) => reader.poll(&self.word)?,
            None => Some(self.word.load()?),
        };
        match found {
            Some(found) if self.condition.holds(found, &self.word) => Ok(true),
            Some(_) if self.is_last_look => Err(error!(
                Abandoned,
                "{} was released while a queue waited for a value in it", self.word.buffer
            )),
            _ => Ok(false),
        }
    }
}

fn watch_all() {
    let mut watches = Vec::<Watch>::new();
    loop {
        let mut arrivals = ARRIVALS.lock();
        let nap =
            watches.last().map_or(Duration::ZERO, |newest| newest.since.elapsed() / LOOKS_PER_AGE);
        if nap >= SHORTEST_NAP && arrivals.as_ref().is_some_and(Vec::is_empty) {
            ARRIVED.wait_for(&mut arrivals, nap.min(LONGEST_NAP));
        }
        watches.extend(arrivals.iter_mut().flat_map(|arrivals| arrivals.drain(..)));
        if watches.is_empty() {
            return *arrivals = None;
        }
        drop(arrivals);
        let mut outcomes = Vec::new();
        watches.retain_mut(|watch| match watch.is_met() {
            Ok(false) => true,
            outcome => {
                outcomes.push((watch.met.clone(), outcome.map(drop)));
                false
            }
        });
        // After the watches have gone, so that a queue that is finished keeps no device open.
        outcomes
            .into_iter()
            .for_each(|(met, outcome)| _ = met.resolve(Resolution::on_host(outcome)));
        std::thread::yield_now();
    }
}
