//! Memory that comes from outside the driver, or goes there.

use crate::device::Context;
use crate::failed;
use crate::memory::ranked_types;
use ash::vk::{self, ExternalMemoryHandleTypeFlags as MemoryHandle, MemoryPropertyFlags as Flags};
use ash::{ext, khr};
use gpu_allocator::vulkan::AllocationScheme;
use gpuproxy_core::hal::{MemoryKind, cannot_share};
use gpuproxy_core::sharing::{Origin, SharedMemory, import_with};
use gpuproxy_core::{Result, ensure, error};
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Descriptor(Origin<'a>),
    /// Whole pages.
    Host(*mut u8),
}

impl Source<'_> {
    /// What a buffer or an image is to be created for, if the driver has that.
    pub fn handle_type(self, context: &Context) -> Result<MemoryHandle> {
        let has = |name| context.physical.features.extensions.contains(&name);
        match self {
            Self::Descriptor(_) if has(khr::external_memory_fd::NAME) => {
                Ok(MemoryHandle::OPAQUE_FD)
            }
            Self::Descriptor(origin) => {
                Err(cannot_share(matches!(origin, Origin::Exportable), "memory"))
            }
            Self::Host(_) if has(ext::external_memory_host::NAME) => {
                Ok(MemoryHandle::HOST_ALLOCATION_EXT)
            }
            Self::Host(_) => {
                Err(error!(Unsupported, "the device's driver cannot pin the host's memory"))
            }
        }
    }
}

/// Of one buffer or image.
pub(crate) struct ExternalMemory {
    pub raw: vk::DeviceMemory,
    size: u64,
    is_exportable: bool,
    /// Whether the driver is told when others use it.
    pub changes_hands: bool,
    context: Arc<Context>,
}

impl ExternalMemory {
    pub fn new(
        context: &Arc<Context>,
        requirements: vk::MemoryRequirements,
        owner: AllocationScheme,
        source: Source,
    ) -> Result<Self> {
        let (handle_type, physical) = (source.handle_type(context)?, &context.physical);
        let (mut size, mut types) = (requirements.size, requirements.memory_type_bits);
        let mut dedicated = match owner {
            AllocationScheme::DedicatedBuffer(buffer) => {
                vk::MemoryDedicatedAllocateInfo::default().buffer(buffer)
            }
            AllocationScheme::DedicatedImage(image) => {
                vk::MemoryDedicatedAllocateInfo::default().image(image)
            }
            AllocationScheme::GpuAllocatorManaged => Default::default(),
        };
        let mut exported = vk::ExportMemoryAllocateInfo::default().handle_types(handle_type);
        let mut pinned = vk::ImportMemoryHostPointerInfoEXT::default().handle_type(handle_type);
        let (mut info, mut descriptor) = (vk::MemoryAllocateInfo::default(), None);
        match source {
            Source::Descriptor(Origin::Exportable) => {
                info = info.push_next(&mut exported).push_next(&mut dedicated)
            }
            Source::Descriptor(Origin::Imported(memory)) => {
                let (given, bound) =
                    (memory.size, if memory.is_dedicated { "exactly" } else { "at least" });
                ensure!(
                    size == given || size < given && !memory.is_dedicated,
                    OutOfRange,
                    "the memory has {given} bytes, where {bound} {size} are needed"
                );
                size = memory.size;
                descriptor = Some(memory.descriptor.as_fd());
                if memory.is_dedicated {
                    info = info.push_next(&mut dedicated);
                }
            }
            Source::Host(start) => {
                types &= host_types(context, start)?;
                pinned.p_host_pointer = start.cast();
                info = info.push_next(&mut pinned);
            }
        }
        let is_host = matches!(source, Source::Host(_));
        let kind = if is_host { MemoryKind::Host } else { MemoryKind::Device };
        let ranked = ranked_types(&physical.memory, physical.info.limits.memory_size, kind);
        // An importer has to choose the exporter's type, and by custom that is the first that is not mapped.
        let allowed = ranked.into_iter().filter(|(index, _)| types >> index & 1 != 0);
        let (index, _) = allowed
            .min_by_key(|(_, flags)| flags.contains(Flags::HOST_VISIBLE))
            .ok_or_else(|| error!(Unsupported, "the driver has no type of memory for this"))?;
        // SAFETY: the chain is complete.
        let allocate = |info: vk::MemoryAllocateInfo| unsafe {
            context
                .raw
                .allocate_memory(&info.allocation_size(size).memory_type_index(index), None)
                .map_err(failed("vkAllocateMemory"))
        };
        let raw = match descriptor {
            None => allocate(info),
            Some(descriptor) => import_with(descriptor, &context.physical.info, |fd| {
                allocate(info.push_next(
                    &mut vk::ImportMemoryFdInfoKHR::default().handle_type(handle_type).fd(fd),
                ))
            }),
        }?;
        let is_exportable = matches!(source, Source::Descriptor(Origin::Exportable));
        Ok(Self { raw, size, is_exportable, changes_hands: !is_host, context: context.clone() })
    }

    /// `None` unless it was made for that.
    pub fn export(&self, is_tiled: bool) -> Option<Result<SharedMemory>> {
        self.is_exportable.then(|| {
            let info = vk::MemoryGetFdInfoKHR::default()
                .memory(self.raw)
                .handle_type(MemoryHandle::OPAQUE_FD);
            // SAFETY: the memory is exportable, and the descriptor is new.
            let descriptor = unsafe {
                self.context.memory_fd.get_memory_fd(&info).map(|raw| OwnedFd::from_raw_fd(raw))
            };
            let descriptor = descriptor.map_err(failed("vkGetMemoryFdKHR"))?;
            Ok(SharedMemory { descriptor, size: self.size, is_dedicated: true, is_tiled })
        })
    }
}

/// A bit for each memory type that can stand for these pages.
fn host_types(context: &Context, start: *mut u8) -> Result<u32> {
    let mut properties = vk::MemoryHostPointerPropertiesEXT::default();
    // SAFETY: the extension is enabled, and the pages are mapped.
    let status = unsafe {
        let ask = context.host_memory.fp().get_memory_host_pointer_properties_ext;
        ask(context.raw.handle(), MemoryHandle::HOST_ALLOCATION_EXT, start.cast(), &mut properties)
    };
    status
        .result_with_success(properties.memory_type_bits)
        .map_err(failed("vkGetMemoryHostPointerPropertiesEXT"))
}

impl Drop for ExternalMemory {
    fn drop(&mut self) {
        // SAFETY: its buffer or image has gone.
        unsafe { self.context.raw.free_memory(self.raw, None) };
    }
}
