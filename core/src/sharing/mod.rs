//! Buffers and images that other APIs and processes use too.

mod descriptor;

pub use descriptor::{duplicate, import_with};

use crate::command::Command;
use crate::executor::{Outside, Patience};
use crate::image::{Backing, Image, ImageShape};
use crate::{Buffer, BufferDesc, Device, Queue, Result, ensure};
use std::fmt::Display;
use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Memory by file descriptor, in the driver's opaque form. It suits only the same device and driver.
#[derive(Debug)]
pub struct SharedMemory {
    pub descriptor: OwnedFd,
    /// Of the whole allocation, which an importer has to be told.
    pub size: u64,
    /// Whether it was allocated for one buffer or image alone.
    pub is_dedicated: bool,
    /// Whether it holds an image in the device's own layout. Otherwise it holds bytes, or rows with no gaps.
    pub is_tiled: bool,
}

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Exportable,
    Imported(&'a SharedMemory),
}

/// The driver's own objects, as their bits. Zero where the backend or the object has none.
#[derive(Clone, Copy, Debug, Default)]
pub struct NativeHandles {
    /// A `VkInstance`, or a `cl_platform_id`.
    pub platform: u64,
    /// A `VkPhysicalDevice`, a `cl_device_id`, or an `hsa_agent_t`.
    pub device: u64,
    /// A `VkDevice`, or a `cl_context`.
    pub context: u64,
    /// Of Vulkan.
    pub queue_family: u32,
    /// A `VkQueue`, `VkBuffer` or `VkImage`; a `cl_command_queue` or `cl_mem`; an `hsa_queue_t` or an address.
    pub object: u64,
    /// Where a buffer starts in the driver's, which it may share with others.
    pub offset: u64,
    /// Names the device to other APIs.
    pub uuid: [u8; 16],
}

/// Whether an object is with its outside users, in the order of calls.
#[derive(Default)]
pub(crate) struct Custody(AtomicBool);

impl Custody {
    /// Returns what it was.
    pub fn set(&self, is_outside: bool) -> bool {
        self.0.swap(is_outside, Relaxed)
    }

    pub fn is_outside(&self) -> bool {
        self.0.load(Relaxed)
    }

    #[inline]
    pub fn check_inside(&self, object: impl Display) -> Result<()> {
        ensure!(!self.is_outside(), InvalidValue, "{object} is in outside use; acquire it first");
        Ok(())
    }
}

/// A buffer or an image.
#[derive(Clone, Copy)]
pub enum Shared<'a> {
    Buffer(&'a Buffer),
    Image(&'a Image),
}

impl<'a> From<&'a Buffer> for Shared<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        Self::Buffer(buffer)
    }
}

impl<'a> From<&'a Image> for Shared<'a> {
    fn from(image: &'a Image) -> Self {
        Self::Image(image)
    }
}

impl Shared<'_> {
    pub(crate) fn parts(&self) -> (&Device, Backing) {
        match self {
            Self::Buffer(buffer) => (buffer.device(), Backing::Rows(Buffer::clone(buffer))),
            Self::Image(image) => (image.backing.device(), image.backing.clone()),
        }
    }

    /// A new descriptor for an object that was made exportable.
    pub fn export(&self) -> Result<SharedMemory> {
        let (device, backing) = self.parts();
        device.outside()?.export_memory(backing.resource())
    }

    /// Valid while the object lives. An image that is kept in a buffer gives that buffer.
    pub fn native_handles(&self) -> Result<NativeHandles> {
        let (device, backing) = self.parts();
        device.outside()?.native_handles(Some(backing.resource()))
    }
}

impl Device {
    pub(crate) fn outside(&self) -> Result<Box<dyn Outside>> {
        self.executor()?.clone().outside()
    }

    pub fn native_handles(&self) -> Result<NativeHandles> {
        self.outside()?.native_handles(None)
    }

    /// The memory's first `size` bytes. The buffer starts in outside use.
    pub fn import_buffer(&self, size: u64, memory: &SharedMemory) -> Result<Buffer> {
        ensure!(
            !memory.is_tiled,
            Unsupported,
            "the memory holds an image in the device's own layout"
        );
        let resource = self.outside()?.create_buffer(size, Origin::Imported(memory))?;
        let buffer = self.buffer(resource, size, &BufferDesc::default());
        buffer.custody().set(true);
        Ok(buffer)
    }

    /// An image that reads as zeros, and can be exported.
    pub fn create_exportable_image(&self, shape: &ImageShape) -> Result<Image> {
        self.zeroed_image(shape, true)
    }

    /// `shape` is that of the exported image. The image starts in outside use.
    pub fn import_image(&self, shape: &ImageShape, memory: &SharedMemory) -> Result<Image> {
        let bytes = shape.check()?;
        if !memory.is_tiled {
            return Ok(self.image(shape, Backing::Rows(self.import_buffer(bytes, memory)?)));
        }
        ensure!(
            self.has_hardware_image(shape)?,
            Unsupported,
            "the device has no image of its own for {shape:?}"
        );
        ensure!(
            bytes <= memory.size,
            OutOfRange,
            "{shape:?} does not fit in {} bytes",
            memory.size
        );
        let image = self
            .hardware_image(shape, self.outside()?.create_image(shape, Origin::Imported(memory))?);
        image.backing.custody().set(true);
        Ok(image)
    }
}

impl Queue {
    /// Others may use the object once this is complete. No command can, until it is acquired.
    pub fn release<'a>(&self, object: impl Into<Shared<'a>>) -> Result<()> {
        self.hand_over(object.into(), true)
    }

    /// Later commands see what others wrote. Those have finished, or the queue waits for their event first.
    pub fn acquire<'a>(&self, object: impl Into<Shared<'a>>) -> Result<()> {
        self.hand_over(object.into(), false)
    }

    fn hand_over(&self, object: Shared, outward: bool) -> Result<()> {
        let (owner, object) = object.parts();
        self.device().check_owns(owner, "the object")?;
        // Custody changes with the call, which a replay does not repeat.
        self.identity()?;

        ensure!(
            object.set_custody(outward) != outward,
            InvalidValue,
            "the object {}",
            if outward { "has been released already" } else { "is not in outside use" }
        );
        let command = Command::HandOver { object: object.clone(), outward };
        self.submit(&command, false, Patience::Immediate)
            .inspect_err(|_| _ = object.set_custody(!outward))
    }
}
