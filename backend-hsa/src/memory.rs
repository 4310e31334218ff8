//! Buffers: from a pool of the GPU's or of the host's, or the program's own pages, locked.

use crate::agent::{Gpu, Pool, can_reach};
use crate::bindings::rocr::hsa_agent_t;
use crate::runtime::{call, get};
use gpuproxy_core::Result;
use gpuproxy_core::hal::{self, Mapping, MemoryKind, Range, downcast};
use parking_lot::Mutex;
use std::ffi::c_void;
use std::ptr::{NonNull, null, null_mut};
use std::sync::Arc;

pub(crate) struct Buffer {
    /// Where the GPU sees it, which for locked pages is not where the host does.
    pub address: u64,
    mapping: Option<Mapping>,
    /// `None` for locked pages.
    pool: Option<Pool>,
    is_on_gpu: bool,
    /// Allowing access replaces the whole list, so it is kept.
    users: Mutex<Vec<hsa_agent_t>>,
    pub gpu: Arc<Gpu>,
}

#[inline]
pub(crate) fn address_of(range: &Range) -> u64 {
    downcast::<Buffer>(range.buffer).address + range.offset
}

pub(crate) fn pointer(address: u64) -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

impl Buffer {
    pub fn new(gpu: &Arc<Gpu>, size: u64, kind: MemoryKind) -> Result<Self> {
        let is_own = kind == MemoryKind::Device || kind == MemoryKind::Shared && gpu.has_large_bar;
        match gpu.own_memory.filter(|_| is_own) {
            Some(pool) => Self::in_pool(gpu, pool, size, true),
            None => Self::in_pool(gpu, gpu.host_memory, size, false),
        }
    }

    pub fn for_arguments(gpu: &Arc<Gpu>, size: u64) -> Result<Self> {
        Self::in_pool(gpu, gpu.argument_memory, size, false)
    }

    fn in_pool(gpu: &Arc<Gpu>, pool: Pool, size: u64, is_on_gpu: bool) -> Result<Self> {
        // SAFETY: it gives a pointer.
        let start: *mut c_void =
            unsafe { get!(hsa_amd_memory_pool_allocate(pool.raw, size as usize, 0)) }?;
        let is_mapped = !is_on_gpu || gpu.has_large_bar;
        let buffer = Self {
            address: start.expose_provenance() as u64,
            mapping: NonNull::new(start.cast())
                .filter(|_| is_mapped)
                .map(|address| Mapping { address, cached: !is_on_gpu }),
            pool: Some(pool),
            is_on_gpu,
            users: vec![if is_on_gpu { gpu.agent } else { gpu.cpu }].into(),
            gpu: gpu.clone(),
        };
        if is_mapped {
            buffer.allow(if is_on_gpu { gpu.cpu } else { gpu.agent })?;
        }
        Ok(buffer)
    }

    /// # Safety
    /// The pages stay mapped for as long as the buffer lives.
    pub unsafe fn lock(gpu: &Arc<Gpu>, start: *mut u8, size: u64) -> Result<Self> {
        // SAFETY: the caller's promise, and it gives a pointer.
        let on_gpu: *mut c_void =
            unsafe { get!(hsa_amd_memory_lock(start.cast(), size as usize, null_mut(), 0)) }?;
        Ok(Self {
            address: on_gpu.expose_provenance() as u64,
            mapping: NonNull::new(start).map(|address| Mapping { address, cached: true }),
            pool: None,
            is_on_gpu: false,
            users: Mutex::default(),
            gpu: gpu.clone(),
        })
    }

    /// Lets another agent use it. False if that cannot be.
    pub fn allow(&self, agent: hsa_agent_t) -> Result<bool> {
        let Some(pool) = self.pool else { return Ok(true) };
        let mut users = self.users.lock();
        if users.iter().any(|user| user.handle == agent.handle) {
            return Ok(true);
        } else if !can_reach(agent, pool) {
            return Ok(false);
        }
        let all = [&users[..], &[agent]].concat();
        // SAFETY: the list is of that length, and the memory is a pool's.
        unsafe {
            call!(hsa_amd_agents_allow_access(
                all.len() as u32,
                all.as_ptr(),
                null(),
                pointer(self.address)
            ))
        }?;
        *users = all;
        Ok(true)
    }

    pub fn owner(&self) -> hsa_agent_t {
        if self.is_on_gpu { self.gpu.agent } else { self.gpu.cpu }
    }
}

impl hal::Buffer for Buffer {
    fn mapping(&self) -> Option<Mapping> {
        self.mapping
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the engine keeps a buffer until the device is done with it. Unlocking is by the GPU's address,
        // since by the host's it does nothing where two locks start on one page.
        _ = unsafe {
            match self.pool {
                Some(_) => call!(hsa_amd_memory_pool_free(pointer(self.address))),
                None => call!(hsa_amd_memory_unlock(pointer(self.address))),
            }
        };
    }
}
