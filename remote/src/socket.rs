//! A connected socket of either family, and passing descriptors over a Unix one.

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use rustix::net::{self, RecvFlags, SendFlags, Shutdown, sockopt};
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::net::TcpStream;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// After this long without a sign of life, a TCP connection counts as broken.
const SILENCE: Duration = Duration::from_secs(12);

#[derive(Clone)]
pub struct Socket {
    descriptor: Arc<OwnedFd>,
    /// For all reads together, so that a peer cannot stretch a handshake byte by byte.
    pub deadline: Option<Instant>,
}

impl Socket {
    pub fn new(descriptor: impl Into<OwnedFd>, deadline: Option<Instant>) -> Self {
        Self { descriptor: descriptor.into().into(), deadline }
    }

    pub fn tcp(stream: TcpStream, deadline: Instant) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        sockopt::set_socket_keepalive(&stream, true)?;
        sockopt::set_tcp_keepidle(&stream, SILENCE / 3)?;
        sockopt::set_tcp_keepintvl(&stream, SILENCE / 6)?;
        sockopt::set_tcp_user_timeout(&stream, SILENCE.as_millis() as u32)?;
        Ok(Self::new(stream, Some(deadline)))
    }

    /// Whether the other end of a Unix socket is a process of this user.
    pub fn is_own_users(&self) -> io::Result<bool> {
        Ok(sockopt::socket_peercred(self)?.uid == rustix::process::geteuid())
    }

    pub fn has_input(&self, timeout: Duration) -> io::Result<bool> {
        let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
        Ok(retry_on_intr(|| poll(&mut [PollFd::new(self, PollFlags::IN)], Some(&timeout)))? > 0)
    }

    fn await_input(&self) -> io::Result<()> {
        match self.deadline {
            Some(end) if !self.has_input(end.saturating_duration_since(Instant::now()))? => {
                Err(io::Error::new(io::ErrorKind::TimedOut, "the handshake took too long"))
            }
            _ => Ok(()),
        }
    }

    /// Ends every read and write of it, on any thread.
    pub fn shut_down(&self) {
        _ = net::shutdown(self, Shutdown::Both);
    }

    pub fn send_descriptor<'a>(
        &self,
        descriptor: impl Into<Option<BorrowedFd<'a>>>,
    ) -> io::Result<()> {
        let (mut space, passed) =
            ([MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))], descriptor.into());
        let mut extra = net::SendAncillaryBuffer::new(&mut space);
        extra.push(net::SendAncillaryMessage::ScmRights(passed.as_slice()));
        retry_on_intr(|| {
            net::sendmsg(self, &[IoSlice::new(&[0])], &mut extra, SendFlags::NOSIGNAL)
        })?;
        Ok(())
    }

    pub fn receive_descriptor(&self) -> io::Result<OwnedFd> {
        self.receive_any_descriptor()?.ok_or_else(closed)
    }

    /// `None` if none was sent, or the process has no room for one.
    pub fn receive_any_descriptor(&self) -> io::Result<Option<OwnedFd>> {
        self.await_input()?;
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut extra = net::RecvAncillaryBuffer::new(&mut space);
        let received = retry_on_intr(|| {
            net::recvmsg(
                self,
                &mut [IoSliceMut::new(&mut [0])],
                &mut extra,
                RecvFlags::CMSG_CLOEXEC,
            )
        })?;
        let passed = extra.drain().find_map(|message| match message {
            net::RecvAncillaryMessage::ScmRights(mut passed) => passed.next(),
            _ => None,
        });
        (received.bytes > 0).then_some(passed).ok_or_else(closed)
    }
}

pub fn closed() -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, "the other side closed the connection")
}

impl AsFd for Socket {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.descriptor.as_fd()
    }
}

impl Read for Socket {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.await_input()?;
        Ok(retry_on_intr(|| rustix::io::read(&*self, &mut *bytes))?)
    }
}

impl Write for Socket {
    /// A C program does not ignore `SIGPIPE`.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(retry_on_intr(|| net::send(&*self, bytes, SendFlags::NOSIGNAL))?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
