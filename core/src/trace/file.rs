//! The trace's file, in the JSON form that Perfetto and Chrome read. It is whole after every record, since a library
//! cannot know when its process ends.

use crate::{Result, clock, error};
use parking_lot::Mutex;
use serde_json::Value;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;

const ENDING: &str = "\n]\n";

pub(super) struct TraceFile {
    pub start: u64,
    file: File,
    /// Where the ending starts.
    end: Mutex<u64>,
}

/// `None` if another process is writing to it.
fn claim(path: &str) -> io::Result<Option<File>> {
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    // SAFETY: the descriptor is open.
    let is_own = unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_EX | libc::LOCK_NB) } == 0
        || io::Error::last_os_error().kind() != io::ErrorKind::WouldBlock;
    is_own.then(|| file.set_len(0).map(|()| file)).transpose()
}

impl TraceFile {
    /// The ranks of one job all have one setting, so a later process adds its id to the name.
    pub fn create(path: &str, first: &Value) -> Result<Self> {
        let create = || {
            let file = match claim(path)? {
                Some(file) => file,
                None => File::create(format!("{path}.{}", std::process::id()))?,
            };
            let text = format!("[\n{first}{ENDING}");
            file.write_all_at(text.as_bytes(), 0)?;
            io::Result::Ok(Self {
                start: clock::now(),
                file,
                end: Mutex::new((text.len() - ENDING.len()) as u64),
            })
        };
        create().map_err(|cause| {
            error!(Io, "cannot write the trace {path:?} that GPUPROXY_TRACE names: {cause}")
        })
    }

    /// A full disk costs the trace its records, and the program nothing.
    pub fn add(&self, record: &Value) {
        let (text, mut end) = (format!(",\n{record}{ENDING}"), self.end.lock());
        if self.file.write_all_at(text.as_bytes(), *end).is_ok() {
            *end += (text.len() - ENDING.len()) as u64;
        } else {
            _ = self.file.write_all_at(ENDING.as_bytes(), *end);
            _ = self.file.set_len(*end + ENDING.len() as u64);
        }
    }
}
