//! Events by file descriptor: one that can be polled, on any backend, or the driver's own semaphore.

use crate::event::{Completion, Resolution};
use crate::sharing::duplicate;
use crate::{Device, Event, Result, ensure, error, fork};
use std::io::Write;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::sync::{Arc, Weak};

/// How long a thread goes on polling for an event that nobody has any more.
const POLL_MILLISECONDS: i32 = 100;

impl Event {
    /// A descriptor that becomes readable when the event is complete, and hangs up with nothing to read if it fails.
    pub fn export_pollable(&self) -> Result<OwnedFd> {
        fork::check()?;
        let make = || {
            std::io::pipe().and_then(|(reader, writer)| Ok((reader.try_clone()?, reader, writer)))
        };
        let (kept, reader, mut writer) =
            make().map_err(|cause| error!(Io, "cannot make a pipe: {cause}"))?;
        self.completion.when_complete(move |outcome| {
            _ = outcome.map(|()| writer.write_all(&[1]));
            // Only now, since writing to a pipe with no reader raises a signal.
            drop(kept);
        });
        Ok(reader.into())
    }

    /// An event that is complete when the descriptor is readable, as a sync file or an eventfd becomes.
    pub fn import_pollable(descriptor: BorrowedFd) -> Result<Self> {
        fork::check()?;
        let (descriptor, completion) = (duplicate(descriptor)?, Completion::open());
        let watched = Arc::downgrade(&completion);
        crate::threads::spawn("gp-poll", move || watch(&descriptor, &watched))?;
        Ok(Self::watching(completion))
    }

    /// A binary semaphore of the driver's, signalled on the device when the event is complete. This waits while
    /// the event's queue holds commands from before it.
    pub fn export_semaphore(&self) -> Result<OwnedFd> {
        fork::check()?;
        let of_host = || {
            error!(
                InvalidValue,
                "only an event of a queue, or of several of one device, can be its semaphore"
            )
        };
        ensure!(!self.is_of_host(), InvalidValue, "{}", of_host());
        let Resolution { work, outcome, .. } =
            self.completion.resolved(None).ok_or_else(of_host)?;
        outcome?;
        let [(device, marks)] = &work[..] else { return Err(of_host()) };
        device.outside()?.export_event(*marks)
    }
}

impl Device {
    /// An event that is complete when the device has waited on a binary semaphore, whose signal has been submitted.
    pub fn import_semaphore(&self, descriptor: BorrowedFd) -> Result<Event> {
        let marks = self.outside()?.import_event(descriptor)?;
        Ok(Event::watching(Completion::of(Resolution::on_device(self, marks))))
    }
}

fn watch(descriptor: &OwnedFd, completion: &Weak<Completion>) {
    let mut entry = libc::pollfd { fd: descriptor.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: there is one entry.
    let mut is_ready = || unsafe { libc::poll(&mut entry, 1, POLL_MILLISECONDS) } > 0;
    while completion.strong_count() > 0 && !is_ready() {}
    let outcome = match entry.revents & libc::POLLIN {
        0 => Err(error!(Abandoned, "an imported event failed, or its exporter has gone")),
        _ => Ok(()),
    };
    completion.upgrade().map(|completion| completion.resolve(Resolution::on_host(outcome)));
}
