//! Images: the device's own where it has the kind and format, and otherwise rows in a buffer.

use crate::command::Object;
use crate::executor::Resource;
use crate::fork::ParentOwned;
use crate::format::Format;
use crate::queue::Maps;
use crate::rect::Extent;
use crate::sharing::{Custody, Origin};
use crate::spread::Copies;
use crate::{Buffer, BufferDesc, Device, Result, ensure, error};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub use gpuproxy_spirv::{AddressMode, Declared, Filter, ImageKind, ImageUse, Sampler};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageShape {
    pub kind: ImageKind,
    pub format: Format,
    /// In texels. An array's layers are the axis after its last, and any further axis is 1.
    pub size: [u32; 3],
}

/// A box of texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Area {
    pub origin: [u32; 3],
    pub extent: [u32; 3],
}

impl ImageShape {
    /// Of a shape that has been checked.
    fn bytes(&self) -> u64 {
        self.size.map(u64::from).iter().product::<u64>() * self.format.texel_size()
    }

    /// Returns how many bytes its texels take.
    pub fn check(&self) -> Result<u64> {
        let Self { kind, format, size } = *self;
        format.check()?;
        ensure!(
            !size.contains(&0) && size[kind.axes()..].iter().all(|&length| length == 1),
            InvalidValue,
            "a {kind:?} image cannot have the size {size:?}"
        );
        let bytes = size
            .iter()
            .try_fold(format.texel_size(), |bytes, &length| bytes.checked_mul(length.into()));
        bytes.ok_or_else(|| error!(OutOfRange, "the size of an image of {size:?} texels overflows"))
    }
}

/// An image in the device's own layout.
#[derive(Clone)]
pub struct HardwareImage(Arc<Texels>);

struct Texels {
    resource: ParentOwned<Resource>,
    bytes: u64,
    custody: Custody,
    copies: Copies,
    device: Device,
}

impl HardwareImage {
    fn new(device: &Device, resource: Resource, bytes: u64) -> Self {
        let (custody, copies) = Default::default();
        Self(Arc::new(Texels {
            resource: resource.into(),
            bytes,
            custody,
            copies,
            device: device.clone(),
        }))
    }

    /// The executor's own state for this image.
    pub fn resource(&self) -> &Resource {
        &self.0.resource
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.0.bytes
    }

    pub(crate) fn copies(&self) -> &Copies {
        &self.0.copies
    }
}

#[derive(Clone)]
pub enum Backing {
    Hardware(HardwareImage),
    /// With no gaps between rows.
    Rows(Buffer),
}

impl Backing {
    pub fn resource(&self) -> &Resource {
        match self {
            Self::Rows(buffer) => buffer.resource(),
            Self::Hardware(image) => image.resource(),
        }
    }

    pub(crate) fn custody(&self) -> &Custody {
        match self {
            Self::Rows(buffer) => buffer.custody(),
            Self::Hardware(image) => &image.0.custody,
        }
    }

    pub(crate) fn device(&self) -> &Device {
        match self {
            Self::Rows(buffer) => buffer.device(),
            Self::Hardware(image) => &image.0.device,
        }
    }

    pub(crate) fn copies(&self) -> &Copies {
        Object::from(self).copies()
    }

    /// Whether the two are the same memory.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(self.resource(), other.resource())
    }

    /// The same memory, as an object of the device's [bare](Device::bare) twin or the other way round.
    pub(crate) fn twin(&self, device: &Device) -> Self {
        let resource = self.resource().clone();
        match self {
            Self::Rows(buffer) => Self::Rows(buffer.twin(device, resource)),
            Self::Hardware(image) => {
                Self::Hardware(HardwareImage::new(device, resource, image.bytes()))
            }
        }
    }
}

#[derive(Clone)]
pub struct Image {
    shape: ImageShape,
    pub(crate) backing: Backing,
    pub(crate) maps: Arc<Maps>,
    device: Device,
}

impl Device {
    /// Whether such an image would be the device's own. Any other is kept in a buffer, and works the same.
    pub fn has_hardware_image(&self, shape: &ImageShape) -> Result<bool> {
        shape.check()?;
        Ok(shape.kind != ImageKind::D1Buffer && self.executor()?.has_image(shape))
    }

    /// An image that reads as zeros.
    pub fn create_image(&self, shape: &ImageShape) -> Result<Image> {
        self.zeroed_image(shape, false)
    }

    pub(crate) fn zeroed_image(&self, shape: &ImageShape, exportable: bool) -> Result<Image> {
        let bytes = shape.check()?;
        if !self.has_hardware_image(shape)? {
            let rows =
                self.create_buffer(bytes, &BufferDesc { exportable, ..BufferDesc::default() })?;
            return Ok(self.image(shape, Backing::Rows(rows)));
        }
        let resource = match exportable {
            true => self.outside()?.create_image(shape, Origin::Exportable),
            false => self.executor()?.clone().create_image(shape),
        };
        let (image, queue) = (self.hardware_image(shape, resource?), self.direct_queue()?);
        queue.fill_image(&image, image.area(), [0.0; 4])?;
        // An importer has no way to wait for the zeros.
        if exportable {
            queue.finish()?;
        }
        Ok(image)
    }

    /// A 1D image of `width` texels that are the buffer's first bytes.
    pub fn create_buffer_image(
        &self,
        buffer: &Buffer,
        format: Format,
        width: u32,
    ) -> Result<Image> {
        let shape = ImageShape { kind: ImageKind::D1Buffer, format, size: [width, 1, 1] };
        buffer.region(self, 0, shape.check()?)?;
        Ok(self.image(&shape, Backing::Rows(buffer.clone())))
    }

    pub(crate) fn hardware_image(&self, shape: &ImageShape, resource: Resource) -> Image {
        self.image(shape, Backing::Hardware(HardwareImage::new(self, resource, shape.bytes())))
    }

    /// `backing` holds texels of that shape.
    #[doc(hidden)]
    pub fn image(&self, shape: &ImageShape, backing: Backing) -> Image {
        Image { shape: *shape, backing, maps: Arc::default(), device: self.clone() }
    }
}

impl Image {
    pub fn shape(&self) -> &ImageShape {
        &self.shape
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    pub fn backing(&self) -> &Backing {
        &self.backing
    }

    /// What its texels take.
    pub fn bytes(&self) -> u64 {
        self.shape.bytes()
    }

    /// All of it.
    pub fn area(&self) -> Area {
        Area { origin: [0; 3], extent: self.shape.size }
    }

    pub fn is_hardware(&self) -> bool {
        matches!(self.backing, Backing::Hardware(_))
    }

    /// The same bits, in another format of the same size.
    pub fn view(&self, format: Format) -> Result<Self> {
        format.check()?;
        self.check_same_texel_size(format)?;
        Ok(self.device.image(&ImageShape { format, ..self.shape }, self.backing.clone()))
    }

    pub(crate) fn check_same_texel_size(&self, other: Format) -> Result<()> {
        let (own, theirs) = (self.shape.format.texel_size(), other.texel_size());
        ensure!(
            own == theirs,
            InvalidValue,
            "one format's texels have {own} bytes, and the other's {theirs}"
        );
        Ok(())
    }

    pub(crate) fn shares_texels_with(&self, other: &Self) -> bool {
        self.backing.is(&other.backing)
    }

    /// The area's extent as a rect.
    pub fn extent_of(&self, area: Area) -> Extent {
        let [width, height, depth] = area.extent.map(u64::from);
        [width * self.shape.format.texel_size(), height, depth]
    }

    /// The same, for a command.
    pub(crate) fn check_area(&self, area @ Area { origin, extent }: Area) -> Result<Extent> {
        self.backing.custody().check_inside("the image")?;
        let size = self.shape.size;
        let fits = |axis: usize| {
            origin[axis].checked_add(extent[axis]).is_some_and(|end| end <= size[axis])
        };
        ensure!((0..3).all(fits), OutOfRange, "{area:?} is not inside an image of {size:?} texels");
        Ok(self.extent_of(area))
    }
}
