//! Images: the device's own where it has the kind and format, and otherwise rows in a buffer.

use crate::executor::Resource;
use crate::fork::ParentOwned;
use crate::format::Format;
use crate::map::Maps;
use crate::sharing::Custody;
use crate::{Buffer, BufferDesc, Device, QueueDesc, Result, ensure, error};
use std::sync::Arc;

pub use gpuproxy_spirv::{AddressMode, Declared, Filter, ImageKind, ImageUse, Sampler};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageShape {
    pub kind: ImageKind,
    pub format: Format,
    /// In texels. An array's layers are the axis after its last, and any further axis is 1.
    pub size: [u32; 3],
}

/// A box of texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub origin: [u32; 3],
    pub extent: [u32; 3],
}

impl ImageShape {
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
pub struct HardwareImage(Arc<(ParentOwned<Resource>, Custody, Device)>);

impl HardwareImage {
    /// The executor's own state for this image.
    pub fn resource(&self) -> &Resource {
        &self.0.0
    }

    pub(crate) fn custody(&self) -> &Custody {
        &self.0.1
    }
}

#[derive(Clone)]
pub enum Backing {
    Hardware(HardwareImage),
    /// With no gaps between rows.
    Rows(Buffer),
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
        let bytes = shape.check()?;
        if !self.has_hardware_image(shape)? {
            return Ok(self
                .image(shape, Backing::Rows(self.create_buffer(bytes, &BufferDesc::default())?)));
        }
        let image = self.hardware_image(shape, self.executor()?.clone().create_image(shape)?);
        self.create_queue(&QueueDesc::default())?.fill_image(&image, image.area(), [0.0; 4])?;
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
        let parts = (resource.into(), Custody::default(), self.clone());
        self.image(shape, Backing::Hardware(HardwareImage(parts.into())))
    }

    pub(crate) fn image(&self, shape: &ImageShape, backing: Backing) -> Image {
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

    /// What its texels take.
    pub fn bytes(&self) -> u64 {
        self.shape.size.map(u64::from).iter().product::<u64>() * self.shape.format.texel_size()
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
        match (&self.backing, &other.backing) {
            (Backing::Hardware(own), Backing::Hardware(theirs)) => Arc::ptr_eq(&own.0, &theirs.0),
            (Backing::Rows(own), Backing::Rows(theirs)) => own.is(theirs),
            _ => false,
        }
    }

    /// The area's extent as a rect, for a command on `device`.
    pub(crate) fn check_area(
        &self,
        device: &Device,
        area @ Area { origin, extent }: Area,
    ) -> Result<crate::rect::Extent> {
        device.check_owns(&self.device, "an image")?;
        self.backing.custody().check_inside("the image")?;
        let (size, [width, height, depth]) = (self.shape.size, extent.map(u64::from));
        let fits = |axis: usize| {
            origin[axis].checked_add(extent[axis]).is_some_and(|end| end <= size[axis])
        };
        ensure!((0..3).all(fits), OutOfRange, "{area:?} is not inside an image of {size:?} texels");
        Ok([width * self.shape.format.texel_size(), height, depth])
    }
}
