//! The backend's device, with what every part of the engine asks of it.

use super::blit::Blits;
use crate::hal::{self, Abilities};
use crate::{DeviceKind, Error, ErrorKind, Result, error};
use std::sync::OnceLock;

pub(super) struct Hardware {
    pub device: Box<dyn hal::Device>,
    pub abilities: Abilities,
    pub limits: crate::Limits,
    /// Whether its work runs on the host's own cores.
    pub is_cpu: bool,
    pub blits: Blits,
    loss: OnceLock<Error>,
}

impl Hardware {
    pub fn new(device: Box<dyn hal::Device>) -> Self {
        let (abilities, info) = (device.abilities(), device.info());
        let (limits, is_cpu) = (info.limits, info.kind == DeviceKind::Cpu);
        Self { device, abilities, limits, is_cpu, blits: Blits::default(), loss: OnceLock::new() }
    }

    #[inline]
    pub fn check_health(&self) -> Result<()> {
        self.loss.get().map_or(Ok(()), |loss| Err(loss.clone()))
    }

    /// For a failure that work already accepted cannot recover from.
    pub fn lose(&self, cause: Error) -> Error {
        let name = &self.device.info().name;
        let loss =
            self.loss.get_or_init(|| error!(DeviceLost, "{name} is lost ({cause}); open it again"));
        tracing::error!("{loss}");
        loss.clone()
    }

    /// For a failure that costs only the call that met it, unless the driver says otherwise.
    pub fn report(&self, error: Error) -> Error {
        if error.kind() == ErrorKind::DeviceLost { self.lose(error) } else { error }
    }
}
