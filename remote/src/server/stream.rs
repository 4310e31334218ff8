//! The worker's side of one of the client's streams.

use crate::protocol::MAX_FETCHED_BYTES;
use gpuproxy_core::command::{Command, Loan, Region};
use gpuproxy_core::executor::{Issue, Patience, Stamp, Stream};
use gpuproxy_core::{Result, ensure};

/// The memory that a read fills, and whether all of that read was issued.
pub(super) type Fetch = (Vec<u8>, bool);

pub(super) struct ServedStream {
    pub inner: Box<dyn Stream>,
    /// Of its timed commands since its last point.
    pub stamps: Vec<Stamp>,
    /// It waited for a server that was lost, and drops its commands.
    pub has_failed: bool,
}

impl ServedStream {
    pub fn issue(&mut self, command: &Command, timed: bool) -> Result<()> {
        if self.has_failed && !timed {
            return Ok(());
        }
        let stamps = timed.then(<[Stamp; 2]>::default);
        // SAFETY: the client validated it, and this process is the client's to lose.
        let issued = unsafe {
            match &stamps {
                Some(stamps) => self.inner.issue_timed(command, Patience::MayBlock, stamps),
                None => self.inner.issue(command, Patience::MayBlock),
            }
        }?;
        ensure!(issued == Issue::Issued, Internal, "a command that may block was put off");
        self.stamps.extend(stamps.into_iter().flatten());
        Ok(())
    }

    /// Starts a read, unless it would block or fails; the client then asks again by a call.
    ///
    /// # Safety
    /// The result is kept until the stream's marks are reached, or a wait for them has failed.
    pub unsafe fn fetch(&mut self, src: Region) -> Result<Fetch> {
        ensure!(
            (1..=MAX_FETCHED_BYTES).contains(&src.size),
            Limit,
            "a point cannot fetch {} bytes",
            src.size
        );
        let mut bytes = vec![0; src.size as usize];
        // SAFETY: the caller's promise, and the region is checked.
        let mut read = |is_awaited| unsafe {
            let (src, dst) = (src.clone(), Loan::new(bytes.as_mut_ptr()).awaited(is_awaited));
            matches!(
                self.inner.issue(&Command::Read { src, dst }, Patience::Immediate),
                Ok(Issue::Issued)
            )
        };
        // The client does wait, but the quickest way for that may be to block.
        let is_issued = read(true) || read(false);
        Ok((bytes, is_issued))
    }
}
