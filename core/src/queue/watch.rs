//! One thread watches every word that a queue waits for, for as long as there are any.

use super::word::{Awaited, Word};
use crate::command::{Command, Loan};
use crate::event::{Completion, Resolution};
use crate::executor::Patience;
use crate::{Event, Queue, Result, error};
use parking_lot::{Condvar, Mutex};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// The nap between looks is the newest wait's age divided by this, up to [`LONGEST_NAP`].
const LOOKS_PER_AGE: u32 = 16;
const LONGEST_NAP: Duration = Duration::from_millis(1);
/// How long the thread stays for another word.
const LINGER: Duration = Duration::from_millis(100);
/// No sleep is shorter.
const SHORTEST_NAP: Duration = Duration::from_micros(50);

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
            let dst = unsafe { Loan::new(self.found.as_ptr().cast()) };
            self.queue.submit(
                &Command::Read { src: word.region(), dst },
                false,
                Patience::Immediate,
            )?;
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
            crate::threads::spawn("gp-watch", watch_all)?;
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
