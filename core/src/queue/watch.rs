//! Words of memory that queues wait for. One thread watches them all, for as long as there are any.

use crate::command::Region;
use crate::event::{Completion, Resolution};
use crate::{Buffer, Event, Placement, Queue, Result, ensure, error};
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
/// How long the thread stays for another word.
const LINGER: Duration = Duration::from_millis(100);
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

/// A word and its condition. Its reference to the buffer is counted apart from those that could write.
pub(super) struct Awaited {
    pub word: Word,
    condition: Condition,
}

impl Awaited {
    pub fn new(word: Word, condition: Condition) -> Result<Arc<Self>> {
        word.buffer.waits().fetch_add(1, SeqCst);
        let (awaited, value) = (Self { word, condition }, condition.value);
        ensure!(
            value <= awaited.word.all_bits(),
            OutOfRange,
            "{value:#x} does not fit {} bits",
            awaited.word.bits
        );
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
    buffer: Buffer,
    offset: u64,
    bits: u32,
}

impl Word {
    pub fn new(buffer: &Buffer, offset: u64, bits: u32) -> Result<Self> {
        ensure!(matches!(bits, 32 | 64), InvalidValue, "a word has 32 or 64 bits, not {bits}");
        let word = Self { buffer: buffer.clone(), offset, bits };
        word.region()?;
        ensure!(
            offset.is_multiple_of(word.size()),
            InvalidValue,
            "offset {offset} is not a multiple of the word's {} bytes",
            word.size()
        );
        Ok(word)
    }

    pub fn region(&self) -> Result<Region<'_>> {
        self.buffer.region(self.buffer.device(), self.offset, self.size())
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
    awaited: Arc<Awaited>,
    reader: Option<Reader>,
    /// Nothing could write to the buffer any more when the newest look began.
    is_last_look: bool,
    since: Instant,
    met: Arc<Completion>,
}

/// Those that the thread has not taken yet. `None` while there is no thread.
static ARRIVALS: Mutex<Option<Vec<Watch>>> = Mutex::new(None);
static ARRIVED: Condvar = Condvar::new();

impl Watch {
    /// `None` if the condition holds already.
    pub fn start(awaited: Arc<Awaited>) -> Result<Option<Arc<Completion>>> {
        if awaited.word.is_on_host() && awaited.is_met_by(awaited.word.load()?) {
            return Ok(None);
        }
        let (met, mut arrivals) = (Completion::open(), ARRIVALS.lock());
        if arrivals.is_none() {
            let spawned = std::thread::Builder::new().name("gp-watch".into()).spawn(watch_all);
            spawned.map_err(|cause| error!(OutOfMemory, "cannot start a thread: {cause}"))?;
        }
        arrivals.get_or_insert_default().push(Self {
            awaited,
            reader: None,
            is_last_look: false,
            since: Instant::now(),
            met: met.clone(),
        });
        ARRIVED.notify_all();
        Ok(Some(met))
    }

    fn is_met(&mut self) -> Result<bool> {
        let word = &self.awaited.word;
        if self.reader.as_ref().is_none_or(|reader| reader.under_way.is_none()) {
            self.is_last_look = word.buffer.is_only_waited_for();
        }
        // A read comes after the writes that are still under way.
        if self.reader.is_none() && (self.is_last_look || !word.is_on_host()) {
            self.reader = Some(Reader {
                queue: word.buffer.device().direct_queue()?,
                found: Arc::default(),
                under_way: None,
            });
        }
        match self
            .reader
            .as_mut()
            .map_or_else(|| word.load().map(Some), |reader| reader.poll(word))?
        {
            Some(found) if self.awaited.is_met_by(found) => Ok(true),
            Some(_) if self.is_last_look => Err(error!(
                Abandoned,
                "{} was released while a queue waited for a value in it", word.buffer
            )),
            _ => Ok(false),
        }
    }
}

fn watch_all() {
    let mut watches = Vec::<Watch>::new();
    loop {
        let mut arrivals = ARRIVALS.lock();
        let nap = watches
            .last()
            .map_or(LINGER, |newest| LONGEST_NAP.min(newest.since.elapsed() / LOOKS_PER_AGE));
        if nap >= SHORTEST_NAP && arrivals.as_ref().is_some_and(Vec::is_empty) {
            ARRIVED.wait_for(&mut arrivals, nap);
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
