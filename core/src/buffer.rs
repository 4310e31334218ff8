use crate::command::Region;
use crate::executor::Resource;
use crate::fork::ParentOwned;
use crate::queue::Maps;
use crate::sharing::{Custody, Origin};
use crate::spread::Copies;
use crate::{Device, Result, ensure};
use std::borrow::Cow;
use std::fmt;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Weak};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Placement {
    /// The fastest for kernels.
    #[default]
    Device,
    /// Pinned host memory, which the device reaches over its link.
    Host,
    /// Device memory that the host can address, or host memory where there is none. The host's reads may
    /// be very slow.
    Shared,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct BufferDesc<'a> {
    pub placement: Placement,
    /// The first bytes of the buffer; the rest are zeros.
    pub data: &'a [u8],
    /// Names the buffer in errors.
    pub label: &'a str,
    /// Gives it device memory of its own, which can be [exported](crate::sharing::Shared::export).
    pub exportable: bool,
}

#[derive(Clone)]
pub struct Buffer(Arc<Inner>);

pub(crate) struct WeakBuffer(Weak<Inner>);

impl WeakBuffer {
    pub fn upgrade(&self) -> Option<Buffer> {
        self.0.upgrade().map(Buffer)
    }
}

struct Inner {
    resource: ParentOwned<Resource>,
    size: u64,
    placement: Placement,
    label: Box<str>,
    maps: Maps,
    custody: Custody,
    copies: Copies,
    /// How many of the references are those of waits for a value.
    waits: AtomicUsize,
    /// How many arguments of graphs' launches it is.
    graph_uses: AtomicUsize,
    device: Device,
}

impl Device {
    /// A buffer that reads as zeros.
    pub fn create_buffer(&self, size: u64, desc: &BufferDesc) -> Result<Buffer> {
        let given = desc.data.len() as u64;
        ensure!(
            given <= size,
            OutOfRange,
            "{given} bytes of initial data do not fit a buffer of {size}"
        );
        ensure!(
            !desc.exportable || desc.placement == Placement::Device,
            InvalidValue,
            "only a buffer in device memory can be exported"
        );
        let resource = match desc.exportable {
            true => self.outside()?.create_buffer(size, Origin::Exportable),
            false => self.executor()?.clone().create_buffer(size, desc.placement),
        };
        let buffer = self.buffer(resource?, size, desc);
        if given > 0 || desc.exportable {
            let queue = self.direct_queue()?;
            queue.write(&buffer, 0, desc.data)?;
            // Releasing clears the rest, so that an importer never finds the memory's earlier contents.
            if desc.exportable {
                queue.release(&buffer).and_then(|()| queue.acquire(&buffer))?;
                queue.finish()?;
            }
        }
        Ok(buffer)
    }

    pub(crate) fn buffer(&self, resource: Resource, size: u64, desc: &BufferDesc) -> Buffer {
        Buffer(Arc::new(Inner {
            resource: resource.into(),
            size,
            placement: desc.placement,
            label: desc.label.into(),
            maps: Maps::default(),
            custody: Custody::default(),
            copies: Copies::default(),
            waits: AtomicUsize::new(0),
            graph_uses: AtomicUsize::new(0),
            device: self.clone(),
        }))
    }

    pub(crate) fn create_placed(&self, size: u64, placement: Placement) -> Result<Buffer> {
        self.create_buffer(size, &BufferDesc { placement, ..BufferDesc::default() })
    }
}

impl Buffer {
    #[inline]
    pub fn size(&self) -> u64 {
        self.0.size
    }

    pub fn device(&self) -> &Device {
        &self.0.device
    }

    pub fn placement(&self) -> Placement {
        self.0.placement
    }

    /// Where the host sees a host or shared buffer, for as long as the buffer lives. The host and
    /// unfinished commands must not touch the same bytes unless both only read.
    pub fn host_address(&self) -> Result<NonNull<u8>> {
        ensure!(
            self.placement() != Placement::Device,
            InvalidValue,
            "{self} is in device memory and has no host address; create it in host or shared memory"
        );
        self.0.device.executor()?.host_address(&self.0.resource)
    }

    /// The executor's own state for this buffer.
    #[inline]
    pub fn resource(&self) -> &Resource {
        &self.0.resource
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn maps(&self) -> &Maps {
        &self.0.maps
    }

    pub(crate) fn custody(&self) -> &Custody {
        &self.0.custody
    }

    #[inline]
    pub(crate) fn copies(&self) -> &Copies {
        &self.0.copies
    }

    pub(crate) fn downgrade(&self) -> WeakBuffer {
        WeakBuffer(Arc::downgrade(&self.0))
    }

    pub(crate) fn waits(&self) -> &AtomicUsize {
        &self.0.waits
    }

    pub(crate) fn graph_uses(&self) -> &AtomicUsize {
        &self.0.graph_uses
    }

    /// Whether no command that writes to it can be issued any more.
    pub(crate) fn is_only_waited_for(&self) -> bool {
        let waits = self.0.waits.load(SeqCst);
        Arc::strong_count(&self.0) == waits
            && self.0.waits.load(SeqCst) == waits
            && !self.copies().has_replica_in_use()
    }

    /// A buffer like this one, of another device or resource.
    pub(crate) fn twin(&self, device: &Device, resource: Resource) -> Self {
        device.buffer(
            resource,
            self.size(),
            &BufferDesc {
                placement: self.placement(),
                label: &self.0.label,
                ..BufferDesc::default()
            },
        )
    }

    /// A range of this buffer, or of its replica, for a command on `device`.
    #[inline]
    pub(crate) fn region(&self, device: &Device, offset: u64, size: u64) -> Result<Region<'_>> {
        self.0.custody.check_inside(self)?;
        ensure!(
            offset <= self.size() && size <= self.size() - offset,
            OutOfRange,
            "{size} bytes at offset {offset} run past the end of {self}"
        );
        let buffer = if device.is(&self.0.device) {
            Cow::Borrowed(self)
        } else {
            Cow::Owned(self.replica(device)?)
        };
        Ok(Region { buffer, offset, size })
    }

    /// As [`Self::region`], for a kernel: up to the end where there is no `size`.
    #[inline]
    pub(crate) fn bound_region(
        &self,
        device: &Device,
        offset: u64,
        size: Option<u64>,
        alignment: u32,
    ) -> Result<Region<'_>> {
        let region =
            self.region(device, offset, size.unwrap_or(self.size().saturating_sub(offset)))?;
        ensure!(
            offset & u64::from(alignment - 1) == 0,
            InvalidValue,
            "offset {offset} is not a multiple of {alignment}, the device's alignment for this argument"
        );
        Ok(region)
    }
}

impl fmt::Display for Buffer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &*self.0.label {
            "" => write!(out, "a buffer of {} bytes", self.size()),
            label => write!(out, "buffer {label:?} of {} bytes", self.size()),
        }
    }
}
