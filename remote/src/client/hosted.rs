//! Host, shared and registered buffers. Their bytes are on the client, and each command works on a shadow on the server.

use super::executor::{Object, RemoteDevice};
use super::link::Link;
use super::shares::Share;
use super::stream::MAX_INLINE_WRITE;
use crate::protocol::Direction::{FromServer, ToServer};
use crate::protocol::{Id, Rows, Span};
use gpuproxy_core::command::Use;
use gpuproxy_core::{Result, error};
use memmap2::{MmapMut, MmapRaw};
use parking_lot::Mutex;
use std::any::Any;
use std::ptr::NonNull;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Once};

/// Each map makes a host buffer of up to this size, and new pages would take longer to fault in than to fill.
const MAX_FROM_HEAP: u64 = 4 << 20;
/// As a local device's host buffers have.
const ALIGNMENT: usize = gpuproxy_core::hal::GRANULE as usize;

pub struct HostMemory {
    address: usize,
    size: u64,
    /// Whether the shadow exists. Held during each command.
    has_shadow: Mutex<bool>,
    /// Complete once it has none of an earlier buffer's bytes.
    cleared: Once,
    _owner: Box<dyn Any + Send + Sync>,
}

fn zeros(size: u64) -> Result<MmapMut> {
    MmapMut::map_anon(size.max(1) as usize).map_err(|cause| {
        error!(OutOfMemory, "cannot allocate {size} bytes of host memory: {cause}")
    })
}

impl HostMemory {
    pub fn allocate(link: &Arc<Link>, size: u64) -> Result<Self> {
        let is_worth_sharing = link.route.is_local() && size > MAX_INLINE_WRITE;
        if let Some(share) = is_worth_sharing.then(|| Share::new(link, size)).transpose()?.flatten()
        {
            return Ok(Self::of(share.start(), size, share.was_used, share));
        } else if size <= MAX_FROM_HEAP {
            let mut bytes = vec![0_u8; size as usize + ALIGNMENT];
            let start = bytes.as_mut_ptr();
            return Ok(Self::of(
                start.wrapping_add(start.align_offset(ALIGNMENT)),
                size,
                false,
                bytes,
            ));
        }
        let memory = MmapRaw::from(zeros(size)?);
        Ok(Self::of(memory.as_mut_ptr(), size, false, memory))
    }

    /// # Safety
    /// The range stays allocated until the witness is dropped.
    pub unsafe fn lent(start: *mut u8, size: u64, witness: Sender<()>) -> Self {
        Self::of(start, size, false, witness)
    }

    fn of(start: *mut u8, size: u64, was_used: bool, owner: impl Any + Send + Sync) -> Self {
        let (address, cleared) = (start.expose_provenance(), Once::new());
        if !was_used {
            cleared.call_once(|| ());
        }
        Self { address, size, has_shadow: false.into(), cleared, _owner: Box::new(owner) }
    }

    pub fn start(&self) -> NonNull<u8> {
        NonNull::new(self.at(0)).expect("memory is not at zero")
    }

    fn at(&self, offset: u64) -> *mut u8 {
        self.cleared.call_once(|| self.clear());
        self.uncleared().wrapping_add(offset as usize)
    }

    fn uncleared(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.address)
    }

    /// Only while `cleared` is being run.
    fn clear(&self) {
        // SAFETY: it is that large, and nothing else has had its address.
        unsafe { self.uncleared().write_bytes(0, self.size as usize) };
    }

    pub fn await_command(&self) {
        drop(self.has_shadow.lock());
    }
}

/// One command's use of such a buffer.
pub struct HostedUse<'a> {
    host: &'a HostMemory,
    span: Span,
    writes: bool,
    overwrites: bool,
}

impl<'a> HostedUse<'a> {
    pub fn of(object: &'a Object, used: &Use) -> Option<Self> {
        let span = Span {
            buffer: object.id,
            offset: used.range.start,
            size: used.range.end - used.range.start,
        };
        Some(Self {
            host: object.host.as_ref()?,
            span,
            writes: used.writes,
            overwrites: used.overwrites,
        })
    }

    /// Gives `transfer` the range's address, and whether it is written, in the command's turn on the buffer.
    pub fn lend(&self, transfer: impl Fn(*mut u8, bool) -> Result<()>) -> Result<()> {
        let (host, _turn, mut outcome) = (self.host, self.host.has_shadow.lock(), None);
        // What is overwritten need not be cleared first.
        if self.overwrites && self.span.size == host.size {
            let fill = || transfer(host.uncleared(), true).inspect_err(|_| host.clear());
            host.cleared.call_once(|| outcome = Some(fill()));
        }
        outcome.unwrap_or_else(|| transfer(self.address(), self.writes))
    }

    /// Whether a copy of it would be sent with the orders, and need not wait for another command on the buffer.
    pub fn is_quick_source(&self) -> bool {
        !self.writes && self.span.size <= MAX_INLINE_WRITE && !self.host.has_shadow.is_locked()
    }

    fn address(&self) -> *mut u8 {
        self.host.at(self.span.offset)
    }
}

impl RemoteDevice {
    /// Sends what a command reads, has `issue` run it, and brings back what it wrote.
    pub fn with_shadows(
        &self,
        stream: Id,
        mut uses: Vec<HostedUse>,
        issue: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        uses.sort_by_key(|it| it.span.buffer);
        let mut turns = Vec::new();
        for same in uses.chunk_by(|first, second| first.span.buffer == second.span.buffer) {
            let (host, id) = (same[0].host, same[0].span.buffer);
            let mut has_shadow = host.has_shadow.lock();
            if !*has_shadow {
                self.allocate(id, host.size)?;
                *has_shadow = true;
            }
            turns.push(has_shadow);
        }
        uses.retain(|it| it.span.size > 0);
        let transfer = |used: &HostedUse, host: *mut u8, direction| {
            let rows = Rows::from(used.span);
            // SAFETY: each address is that of the use's own range, or of a copy of it.
            unsafe { self.transfer(stream, rows, (host, rows.pitches), direction) }
        };
        let mut originals = Vec::new();
        for used in uses.iter().filter(|used| !used.overwrites) {
            if used.writes {
                let mut original = zeros(used.span.size)?;
                // SAFETY: the range is inside the buffer.
                unsafe { original.as_mut_ptr().copy_from(used.address(), original.len()) };
                transfer(used, original.as_mut_ptr(), ToServer)?;
                originals.push((used, original, zeros(used.span.size)?));
            } else {
                transfer(used, used.address(), ToServer)?;
            }
        }
        issue()?;
        for (used, original, mut result) in originals {
            transfer(used, result.as_mut_ptr(), FromServer)?;
            // The host may be using the bytes that the command left alone.
            for (at, (&new, _)) in
                result.iter().zip(&*original).enumerate().filter(|(_, (new, old))| new != old)
            {
                // SAFETY: as above.
                unsafe { used.address().add(at).write(new) };
            }
        }
        uses.iter()
            .filter(|used| used.overwrites)
            .try_for_each(|used| transfer(used, used.address(), FromServer))
    }
}
