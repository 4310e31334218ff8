//! Buffers: in device memory, or mapped for as long as they live.

use crate::api::{Mem, Raw, call, checked, create, loader};
use crate::device::Context;
use crate::physical::HostMemory;
use cl3::memory::{
    CL_BUFFER_CREATE_TYPE_REGION, CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR,
    CL_MEM_READ_WRITE,
};
use gpuproxy_core::hal::{self, Mapping, MemoryKind};
use gpuproxy_core::{Result, error};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::ffi::c_void;
use std::ptr::{NonNull, null, null_mut};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// Of `cl_nv_create_buffer`: `CL_MEM_LOCATION_HOST_NV | CL_MEM_PINNED_NV`.
const PINNED_IN_HOST_MEMORY: u64 = 3;
/// Making a sub-buffer takes NVIDIA's driver 2 us, so up to this many are kept.
const MAX_SUB_BUFFERS: usize = 1024;

pub(crate) struct Buffer {
    /// Never zero, and never used again, as an address may be.
    pub serial: u64,
    sub_buffers: Mutex<FxHashMap<(u64, u64), Arc<Mem>>>,
    /// The device's copy of a mirrored buffer, made when a command first needs it.
    mirror: OnceLock<Mem>,
    mem: Mem,
    mapping: Option<Mapping>,
    size: usize,
    context: Arc<Context>,
}

/// Drivers allocate at first use, and then a failure could no longer be this call's.
fn in_device_memory(context: &Context, size: usize) -> Result<Mem> {
    let (mem, queue) = (
        create!(clCreateBuffer(context.raw.get(), CL_MEM_READ_WRITE, size, null_mut())).map(Mem)?,
        context.service.0,
    );
    call!(clEnqueueWriteBuffer(
        queue,
        mem.0,
        1,
        0,
        4,
        [0_u8; 4].as_ptr().cast(),
        0,
        null(),
        null_mut()
    ))?;
    Ok(mem)
}

fn in_host_memory(context: &Context, size: usize) -> Result<Mem> {
    if context.physical.host_memory != HostMemory::NvidiaPinned {
        return create!(clCreateBuffer(
            context.raw.get(),
            CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
            size,
            null_mut()
        ))
        .map(Mem);
    }
    type CreateBuffer = unsafe extern "C" fn(Raw, u64, u64, usize, *mut c_void, *mut i32) -> Raw;
    let (platform, name) = (context.physical.platform.id(), c"clCreateBufferNV");
    let address = loader()
        .and_then(|api| api.clGetExtensionFunctionAddressForPlatform(platform, name.as_ptr()))
        .and_then(NonNull::new);
    let (address, mut status) =
        (address.ok_or_else(|| error!(Unsupported, "the driver lacks {name:?}"))?, 0);
    // SAFETY: that is the extension's signature.
    let mem = unsafe {
        let create = std::mem::transmute::<NonNull<c_void>, CreateBuffer>(address);
        create(
            context.raw.get(),
            CL_MEM_READ_WRITE,
            PINNED_IN_HOST_MEMORY,
            size,
            null_mut(),
            &mut status,
        )
    };
    checked("clCreateBufferNV", Some(status)).map(|()| Mem(mem))
}

impl Buffer {
    pub fn new(context: Arc<Context>, size: usize, kind: MemoryKind) -> Result<Self> {
        let (mem, address) =
            if kind == MemoryKind::Device && context.physical.host_memory != HostMemory::Unified {
                (in_device_memory(&context, size)?, null_mut())
            } else {
                let (mem, both) = (in_host_memory(&context, size)?, CL_MAP_READ | CL_MAP_WRITE);
                let address = create!(clEnqueueMapBuffer(
                    context.service.0,
                    mem.0,
                    1,
                    both,
                    0,
                    size,
                    0,
                    null(),
                    null_mut()
                ))?;
                (mem, address)
            };
        let mapping = NonNull::new(address.cast()).map(|address| Mapping { address, cached: true });
        static MADE: AtomicU64 = AtomicU64::new(1);
        Ok(Self {
            serial: MADE.fetch_add(1, Relaxed),
            sub_buffers: Mutex::default(),
            mirror: OnceLock::new(),
            mem,
            mapping,
            size,
            context,
        })
    }

    /// Where the bytes at `offset` are, if commands cannot use them in place.
    pub fn mirrored_at(&self, offset: u64) -> Option<*mut c_void> {
        let mapping =
            self.mapping.filter(|_| self.context.physical.host_memory == HostMemory::Mirrored)?;
        Some(mapping.address.as_ptr().wrapping_add(offset as usize).cast())
    }

    /// What commands name.
    pub fn on_device(&self) -> Result<Raw> {
        if self.mirrored_at(0).is_none() {
            return Ok(self.mem.0);
        } else if self.mirror.get().is_none() {
            _ = self.mirror.set(in_device_memory(&self.context, self.size)?);
        }
        Ok(self.mirror.get().map_or(null_mut(), |mirror| mirror.0))
    }

    /// For a native kernel, which takes no offset.
    pub fn sub_buffer(&self, offset: u64, size: u64) -> Result<Arc<Mem>> {
        let mut known = self.sub_buffers.lock();
        if let Some(mem) = known.get(&(offset, size)) {
            return Ok(mem.clone());
        } else if known.len() == MAX_SUB_BUFFERS {
            known.clear();
        }
        let (whole, region) = (self.on_device()?, [offset as usize, size as usize]);
        let mem = create!(clCreateSubBuffer(
            whole,
            CL_MEM_READ_WRITE,
            CL_BUFFER_CREATE_TYPE_REGION,
            region.as_ptr().cast()
        ))?;
        Ok(known.entry((offset, size)).or_insert(Arc::new(Mem(mem))).clone())
    }
}

/// Whether commands and the host see each other's writes to a buffer that stays mapped.
pub(crate) fn is_coherent(context: &Arc<Context>) -> Result<bool> {
    let (buffer, queue) =
        (Buffer::new(context.clone(), 4096, MemoryKind::Host)?, context.service.0);
    let Some(words) = buffer.mapping.map(|mapping| mapping.address.cast::<u32>()) else {
        return Ok(false);
    };
    // Twice, since a driver may copy the buffer to the device once.
    for value in [0x600d_0001, 0x600d_0002] {
        // SAFETY: the word is in the mapping, and no command is running.
        unsafe { words.write_volatile(value) };
        call!(clEnqueueCopyBuffer(
            queue,
            buffer.mem.0,
            buffer.mem.0,
            0,
            2048,
            4,
            0,
            null(),
            null_mut()
        ))?;
        call!(clFinish(queue))?;
        // SAFETY: as above.
        if unsafe { words.add(512).read_volatile() } != value {
            return Ok(false);
        }
    }
    Ok(true)
}

impl hal::Buffer for Buffer {
    fn mapping(&self) -> Option<Mapping> {
        self.mapping
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let Some(mapping) = self.mapping {
            let queue = self.context.service.0;
            _ = call!(clEnqueueUnmapMemObject(
                queue,
                self.mem.0,
                mapping.address.as_ptr().cast(),
                0,
                null(),
                null_mut()
            ));
            _ = call!(clFinish(queue));
        }
    }
}
