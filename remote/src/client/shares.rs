//! Host buffers' memory that a server on this machine maps too, so that its device moves their bytes with no copy between.

use super::link::Link;
use crate::protocol::{Call, Id, Order, Request};
use crate::shared_memory;
use gpuproxy_core::Result;
use memmap2::MmapRaw;
use parking_lot::{Mutex, RwLock};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Each map makes a host buffer of up to this size, and pinning it would take longer than the map. So a few are kept.
const MAX_SPARE_BYTES: u64 = 4 << 20;
const MAX_SPARES: usize = 4;

#[derive(Default)]
pub struct Shares {
    /// Each with its end.
    by_address: RwLock<BTreeMap<usize, (Id, usize)>>,
    /// Oldest first.
    spares: Mutex<Vec<(Id, MmapRaw)>>,
}

pub struct Share {
    /// Present until it is dropped.
    memory: Option<(Id, MmapRaw)>,
    /// It has the bytes of an earlier buffer, and not zeros.
    pub was_used: bool,
    link: Arc<Link>,
}

impl Shares {
    /// The one that holds all of a range, and the range's offset in it.
    pub fn find(&self, start: *const u8, size: u64) -> Option<(Id, u64)> {
        let by_address = self.by_address.read();
        let (first, &(id, end)) = by_address.range(..=start.addr()).next_back()?;
        (start.addr() + size as usize <= end).then(|| (id, (start.addr() - first) as u64))
    }
}

impl Share {
    /// `None` where the memory cannot be shared.
    pub fn new(link: &Arc<Link>, size: u64) -> Result<Option<Self>> {
        let size = if size <= MAX_SPARE_BYTES { size.next_power_of_two() } else { size };
        let spare =
            link.shares.spares.lock().extract_if(.., |(_, it)| it.len() as u64 == size).next();
        if spare.is_some() {
            return Ok(Some(Self { memory: spare, was_used: true, link: link.clone() }));
        }
        let id = link.new_id();
        let mapped = link.with_channel(|channel, window, after| {
            let Some(socket) = &window.socket else { return Ok(Ok(None)) };
            channel.writer.send(&Request { after, call: Call::Share { id, size } })?;
            let mapped = shared_memory::accept(socket, size)?.ok();
            Ok(channel.reader.receive::<Result<()>>()?.map(|()| mapped))
        })?;
        let Some(memory) = mapped.map(MmapRaw::from) else {
            link.order(&Order::Release(id));
            return Ok(None);
        };
        let start = memory.as_ptr().addr();
        link.shares.by_address.write().insert(start, (id, start + memory.len()));
        Ok(Some(Self { memory: Some((id, memory)), was_used: false, link: link.clone() }))
    }

    pub fn start(&self) -> *mut u8 {
        self.memory.as_ref().map_or(std::ptr::null_mut(), |(_, memory)| memory.as_mut_ptr())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let (shares, mut unwanted) = (&self.link.shares, self.memory.take());
        if let Some(spare) = unwanted.take_if(|(_, it)| it.len() as u64 <= MAX_SPARE_BYTES) {
            let mut spares = shares.spares.lock();
            spares.push(spare);
            unwanted = (spares.len() > MAX_SPARES).then(|| spares.remove(0));
        }
        if let Some((id, memory)) = unwanted {
            shares.by_address.write().remove(&memory.as_ptr().addr());
            self.link.order(&Order::Release(id));
        }
    }
}
