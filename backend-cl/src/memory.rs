//! Buffers: in device memory, or mapped for as long as they live.

use crate::api::{Mem, Raw, call, checked, create, extension};
use crate::device::Context;
use crate::external::import_memory;
use crate::physical::HostMemory;
use cl3::memory::{
    CL_BUFFER_CREATE_TYPE_REGION, CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR,
    CL_MEM_READ_WRITE, CL_MEM_USE_HOST_PTR,
};
use gpuproxy_core::Result;
use gpuproxy_core::hal::{self, Mapping, MemoryKind};
use gpuproxy_core::sharing::Origin;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::ffi::c_void;
use std::ptr::{NonNull, null, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Of `cl_nv_create_buffer`: `CL_MEM_LOCATION_HOST_NV | CL_MEM_PINNED_NV`.
const PINNED_IN_HOST_MEMORY: u64 = 3;
/// Making a sub-buffer takes NVIDIA's driver 2 us, so up to this many are kept.
const MAX_SUB_BUFFERS: usize = 1024;

pub(crate) struct Buffer {
    /// Never zero, and never used again, as an address may be.
    pub serial: u64,
    sub_buffers: Mutex<FxHashMap<(u64, u64), Arc<Mem>>>,
    mem: Mem,
    reach: Reach,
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
    let mut status = 0;
    // SAFETY: that is the extension's signature.
    let mem = unsafe {
        let create = extension::<CreateBuffer>(context, c"clCreateBufferNV")?;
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

/// For as long as the buffer lives.
fn map(context: &Context, mem: &Mem, size: usize) -> Result<*mut c_void> {
    let (queue, both) = (context.service.0, CL_MAP_READ | CL_MAP_WRITE);
    create!(clEnqueueMapBuffer(queue, mem.0, 1, both, 0, size, 0, null(), null_mut()))
}

/// How the host and commands come by a buffer's bytes.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    OnDevice,
    Imported,
    /// The driver has mapped it, and commands use it in place unless the device's host memory is copy-only.
    Mapped(*mut c_void),
    /// The host's own memory, which the driver has only pinned. It can only be copied.
    Pinned(*mut c_void),
}

// SAFETY: it holds only an address, valid on every thread.
unsafe impl Send for Reach {}
// SAFETY: as above.
unsafe impl Sync for Reach {}

impl Buffer {
    pub fn new(context: Arc<Context>, size: usize, kind: MemoryKind) -> Result<Self> {
        if kind == MemoryKind::Device && context.physical.host_memory != HostMemory::Unified {
            return Ok(Self::of(in_device_memory(&context, size)?, Reach::OnDevice, context));
        }
        let mem = in_host_memory(&context, size)?;
        let reach = Reach::Mapped(map(&context, &mem, size)?);
        Ok(Self::of(mem, reach, context))
    }

    /// Only a CPU's driver lets commands use the host's own memory in place.
    pub fn pin(context: Arc<Context>, start: *mut c_void, size: usize) -> Result<Self> {
        let flags = CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR;
        let mem = create!(clCreateBuffer(context.raw.get(), flags, size, start)).map(Mem)?;
        let reach = match context.physical.host_memory {
            HostMemory::NvidiaPinned => Reach::Pinned(start),
            // Intel's driver may copy from an unmapped pointer when a write is enqueued, before earlier reads have filled it.
            _ => Reach::Mapped(map(&context, &mem, size)?),
        };
        Ok(Self::of(mem, reach, context))
    }

    pub fn import(context: Arc<Context>, size: usize, origin: Origin) -> Result<Self> {
        let mem = import_memory(&context, origin, |properties| {
            create!(clCreateBufferWithProperties(
                context.raw.get(),
                properties,
                CL_MEM_READ_WRITE,
                size,
                null_mut()
            ))
        })?;
        Ok(Self::of(mem, Reach::Imported, context))
    }

    fn of(mem: Mem, reach: Reach, context: Arc<Context>) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(1);
        let serial = MADE.fetch_add(1, Relaxed);
        Self { serial, sub_buffers: Mutex::default(), mem, reach, context }
    }

    pub fn imported(&self) -> Option<(&Context, &Mem)> {
        (self.reach == Reach::Imported).then_some((&self.context, &self.mem))
    }

    /// Where the bytes at `offset` are, if commands cannot use them in place.
    pub fn copy_only_at(&self, offset: u64) -> Option<*mut c_void> {
        match (self.reach, self.context.physical.host_memory) {
            (Reach::Mapped(start), HostMemory::CopyOnly) | (Reach::Pinned(start), _) => {
                Some(start.wrapping_byte_add(offset as usize))
            }
            _ => None,
        }
    }

    pub fn raw(&self) -> Raw {
        self.mem.0
    }

    /// For a native kernel, which takes no offset.
    pub fn sub_buffer(&self, offset: u64, size: u64) -> Result<Arc<Mem>> {
        let mut known = self.sub_buffers.lock();
        if let Some(mem) = known.get(&(offset, size)) {
            return Ok(mem.clone());
        } else if known.len() == MAX_SUB_BUFFERS {
            known.clear();
        }
        let (whole, region) = (self.raw(), [offset as usize, size as usize]);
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
    let Some(words) = hal::Buffer::mapping(&buffer).map(|mapping| mapping.address.cast::<u32>())
    else {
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
    fn is_copy_only(&self) -> bool {
        self.copy_only_at(0).is_some()
    }

    fn mapping(&self) -> Option<Mapping> {
        let (Reach::Mapped(start) | Reach::Pinned(start)) = self.reach else { return None };
        NonNull::new(start.cast()).map(|address| Mapping { address, cached: true })
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let Reach::Mapped(start) = self.reach {
            let queue = self.context.service.0;
            _ = call!(clEnqueueUnmapMemObject(queue, self.mem.0, start, 0, null(), null_mut()));
            _ = call!(clFinish(queue));
        }
    }
}
