//! `GPUPROXY_TRACE`: each thread's calls, and each queue's commands in the device's time.

mod file;
mod track;

pub(crate) use track::{Origins, Track, write_completed};

use crate::{Result, clock, settings};
use file::TraceFile;
use serde_json::{Value, json};
use std::cell::{Cell, RefCell};
use std::fmt::Debug;
use std::sync::LazyLock;

static FILE: LazyLock<Option<Result<TraceFile>>> = LazyLock::new(|| {
    let path = settings::switch("GPUPROXY_TRACE")?;
    Some(TraceFile::create(&path, &naming("process_name", std::process::id().into(), 0, "host")))
});

thread_local! {
    static IS_IN_CALL: Cell<bool> = const { Cell::new(false) };
    /// Of the command that this thread is issuing.
    static PATHS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

#[inline]
fn file() -> Option<&'static TraceFile> {
    FILE.as_ref()?.as_ref().ok()
}

#[inline]
pub(crate) fn is_on() -> bool {
    file().is_some()
}

/// Fails if a trace was asked for, and cannot be written.
pub(crate) fn check() -> Result<()> {
    FILE.iter().try_for_each(|file| file.as_ref().map(drop).map_err(Clone::clone))
}

fn add(record: Value) {
    file().inspect(|file| file.add(&record));
}

fn naming(what: &str, process: u64, thread: u64, name: &str) -> Value {
    json!({"ph": "M", "name": what, "pid": process, "tid": thread, "args": {"name": name}})
}

/// From the start of the trace, since a number of JSON's cannot hold a long uptime to the nanosecond.
fn timestamp(time: u64) -> f64 {
    microseconds(time.saturating_sub(file().map_or(0, |file| file.start)))
}

fn microseconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e3
}

/// Is recorded when it is dropped.
pub struct Call {
    name: &'static str,
    start: u64,
}

/// `None` if there is no trace, or this thread is in a call already.
#[inline]
pub fn call(name: impl FnOnce() -> &'static str) -> Option<Call> {
    (is_on() && !IS_IN_CALL.replace(true)).then(|| Call { name: name(), start: clock::now() })
}

impl Drop for Call {
    #[cold]
    fn drop(&mut self) {
        // SAFETY: it only asks.
        let thread = unsafe { libc::gettid() };
        let (start, length) = (timestamp(self.start), microseconds(clock::now() - self.start));
        add(
            json!({"ph": "X", "cat": "call", "name": self.name, "pid": std::process::id(), "tid": thread, "ts": start, "dur": length}),
        );
        IS_IN_CALL.set(false);
        write_completed();
    }
}

/// Says which way a transfer, or a part of one, takes.
#[inline]
pub fn path(transfer: &str, size: u64, path: impl Debug) {
    #[cold]
    fn note(path: String) {
        /// A rect or a long fill has many parts, and few kinds of them.
        const MOST: usize = 8;
        _ = PATHS.try_with(|paths| {
            let mut paths = paths.borrow_mut();
            if paths.len() < MOST && !paths.contains(&path) {
                paths.push(path);
            }
        });
    }
    tracing::trace!(size, ?path, "{transfer}");
    if is_on() {
        note(format!("{transfer}: {path:?}"));
    }
}

pub(crate) fn take_paths() -> Vec<String> {
    PATHS.try_with(RefCell::take).unwrap_or_default()
}
