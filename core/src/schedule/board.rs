//! Where the processes of one user that schedule a device together show their claims: a page of shared memory.
//!
//! A claim counts only while its process keeps renewing it, so one that is killed or stopped holds nobody for long,
//! and nothing has to be cleaned up.

use super::LEASE;
use super::ledger::{Claim, Rank};
use crate::{Result, ensure, error, settings};
use memmap2::MmapRaw;
use std::cmp::Reverse;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::sync::atomic::{AtomicI32, AtomicU32, AtomicU64, Ordering::SeqCst};

/// More processes than this can join, but only so many have a claim at once.
const SLOTS: usize = 64;

#[repr(C, align(64))]
struct Slot {
    /// When its claim was last renewed, or zero. Whoever wrote that time owns the slot.
    renewed: AtomicU64,
    deadline: AtomicU64,
    used: AtomicU64,
    priority: AtomicI32,
    is_running: AtomicU32,
}

impl Slot {
    fn claim(&self, now: u64) -> Option<Claim> {
        let renewed = self.renewed.load(SeqCst);
        (renewed != 0 && renewed.abs_diff(now) < LEASE).then(|| Claim {
            rank: Rank {
                priority: Reverse(self.priority.load(SeqCst)),
                deadline: self.deadline.load(SeqCst),
                used: self.used.load(SeqCst),
            },
            is_running: self.is_running.load(SeqCst) != 0,
        })
    }
}

pub(super) struct Board {
    page: MmapRaw,
    /// This process's slot, and what it last wrote there.
    own: Option<(usize, u64)>,
}

impl Board {
    pub fn open(name: &str, device: &[u8]) -> Result<Self> {
        // SAFETY: it only asks.
        let user = unsafe { libc::geteuid() };
        let key = blake3::hash(&[device, settings::clean(name).to_lowercase().as_bytes()].concat())
            .to_hex();
        // The number is that of the layout.
        let path = format!("/dev/shm/gpuproxy-schedule-1-{user}-{}", &key[..32]);
        let failed =
            |cause| error!(Io, "cannot schedule with other processes through {path}: {cause}");
        let mut options = std::fs::File::options();
        let file = options
            .read(true)
            .write(true)
            .create(true)
            .mode(0o600)
            .custom_flags(libc::O_NOFOLLOW)
            .open(&path)
            .map_err(failed)?;
        let found = file.metadata().map_err(failed)?;
        ensure!(
            found.uid() == user && found.mode() & 0o077 == 0,
            Io,
            "{path} is not this user's alone"
        );
        // A page that a full folder could not back would raise SIGBUS when it was touched.
        // SAFETY: the descriptor is open.
        match unsafe { libc::posix_fallocate(file.as_raw_fd(), 0, size_of::<[Slot; SLOTS]>() as _) }
        {
            0 => {}
            code => return Err(failed(std::io::Error::from_raw_os_error(code))),
        }
        Ok(Self { page: MmapRaw::map_raw(&file).map_err(failed)?, own: None })
    }

    fn slots(&self) -> &[Slot; SLOTS] {
        // SAFETY: the mapping is that large and aligned to a page, and any bits are valid atomics.
        unsafe { &*self.page.as_ptr().cast() }
    }

    /// Shows or withdraws this process's claim. Returns the others' together.
    pub fn exchange(&mut self, claim: Option<Claim>, now: u64) -> Option<Claim> {
        let (slots, renewed) = (self.slots(), if claim.is_some() { now } else { 0 });
        let take = |&(index, seen): &(usize, u64)| {
            slots[index].renewed.compare_exchange(seen, renewed, SeqCst, SeqCst).is_ok()
        };
        let seen = slots.iter().map(|slot| slot.renewed.load(SeqCst)).enumerate();
        let vacant =
            seen.filter(|&(_, seen)| claim.is_some() && (seen == 0 || seen.abs_diff(now) >= LEASE));
        let own = self.own.into_iter().chain(vacant).find(take).map(|(index, _)| index).zip(claim);
        if let Some((index, Claim { rank, is_running })) = own {
            slots[index].priority.store(rank.priority.0, SeqCst);
            slots[index].deadline.store(rank.deadline, SeqCst);
            slots[index].used.store(rank.used, SeqCst);
            slots[index].is_running.store(is_running.into(), SeqCst);
        }
        let own = own.map(|(index, _)| index);
        let others = slots
            .iter()
            .enumerate()
            .filter(|&(index, _)| Some(index) != own)
            .filter_map(|(_, slot)| slot.claim(now));
        let rivals = others.reduce(Claim::with);
        self.own = own.map(|index| (index, now));
        rivals
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        self.exchange(None, 0);
    }
}
