//! Gives file descriptors to drivers, some of which mishandle a wrong one.

use crate::ErrorKind::{DeviceLost, InvalidValue, Io};
use crate::{DeviceInfo, Error, Result, ensure};
use std::fs::File;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, IntoRawFd, OwnedFd, RawFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};

/// Of NVIDIA's device files.
const NVIDIA_MAJOR: u32 = 195;

pub fn duplicate(descriptor: BorrowedFd) -> Result<OwnedFd> {
    descriptor.try_clone_to_owned().map_err(|cause| {
        let kind = if cause.raw_os_error() == Some(libc::EBADF) { InvalidValue } else { Io };
        Error::new(kind, format!("cannot use the descriptor: {cause}"))
    })
}

/// Has a driver `import` a duplicate, which is the driver's if that works.
pub fn import_with<T>(
    descriptor: BorrowedFd,
    device: &DeviceInfo,
    import: impl FnOnce(RawFd) -> Result<T>,
) -> Result<T> {
    let identity = |raw: RawFd| {
        // SAFETY: it fills in plain numbers, or fails.
        unsafe {
            let mut status: libc::stat = std::mem::zeroed();
            (libc::fstat(raw, &mut status) == 0).then_some((status.st_dev, status.st_ino))
        }
    };
    let file = File::from(duplicate(descriptor)?);
    // Once NVIDIA's driver has refused one of another kind, its allocations fail too.
    let is_nvidias = || {
        file.metadata().is_ok_and(|it| {
            it.file_type().is_char_device() && libc::major(it.rdev()) == NVIDIA_MAJOR
        })
    };
    ensure!(
        !device.has_nvidias_own_driver() || is_nvidias(),
        InvalidValue,
        "the descriptor is not one that NVIDIA's driver exported"
    );
    let raw = file.into_raw_fd();
    import(raw).map_err(|cause| {
        // Mesa closes it even so, against the standard.
        if identity(raw) == identity(descriptor.as_raw_fd()) {
            // SAFETY: it is still the duplicate.
            drop(unsafe { OwnedFd::from_raw_fd(raw) });
        }
        // Drivers call a wrong descriptor many things, a lack of memory among them.
        let kind = if cause.kind() == DeviceLost { DeviceLost } else { InvalidValue };
        Error::new(kind, format!("the driver refuses the descriptor: {cause}"))
    })
}
