//! Waiting for the first of several events.

use super::{Completion, Event, deadline_after, timed_out};
use crate::{Result, ensure, fork};
use parking_lot::{Condvar, Mutex};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// Being woken through a device's worker takes about this long.
const SPIN: Duration = Duration::from_micros(100);

/// One count for the process, so that an event that is waited for again and again gathers no wakers.
static COMPLETIONS: Mutex<u64> = Mutex::new(0);
static COUNTED: Condvar = Condvar::new();

/// Has its completion counted. That does not keep it, or an imported event would be polled for ever.
fn announce(completion: &Arc<Completion>) {
    let weak = Arc::downgrade(completion);
    let later = move || _ = weak.upgrade().inspect(announce);
    if completion.resolution(|| Some(Box::new(later))).is_some() {
        completion.when_complete(|_| {
            *COMPLETIONS.lock() += 1;
            COUNTED.notify_all();
        });
    }
}

impl Event {
    /// The index and the outcome of the first that is complete, or a `Timeout` error.
    pub fn wait_any(events: &[Self], timeout: Option<Duration>) -> Result<(usize, Result<()>)> {
        fork::check()?;
        ensure!(!events.is_empty(), InvalidValue, "there is no event to wait for");
        let (start, deadline) = (Instant::now(), deadline_after(timeout));
        loop {
            let (seen, now) = (*COMPLETIONS.lock(), Instant::now());
            let complete =
                |(index, event): (usize, &Self)| Some((index, event.completion.wait(Some(now))?));
            if let Some(found) = events.iter().enumerate().find_map(complete) {
                return Ok(found);
            } else if deadline.is_some_and(|deadline| now >= deadline) {
                return Err(timed_out(timeout));
            } else if now - start < SPIN {
                std::thread::yield_now();
                continue;
            }
            let completions = events.iter().map(|event| &event.completion);
            completions.filter(|it| !it.is_announced.swap(true, Relaxed)).for_each(announce);
            let (count, is_unchanged) = (&mut COMPLETIONS.lock(), |count: &mut u64| *count == seen);
            match deadline {
                Some(deadline) => _ = COUNTED.wait_while_until(count, is_unchanged, deadline),
                None => COUNTED.wait_while(count, is_unchanged),
            }
        }
    }
}
