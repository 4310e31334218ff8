//! Finds a server from a selector, and lists its backends as the client's own.

mod boundary;
mod encode;
mod executor;
mod hosted;
mod link;
mod peers;
mod shares;
mod stream;

use crate::protocol::Call;
use crate::route::Route;
use executor::RemoteDevice;
use gpuproxy_core::executor::Executor;
use gpuproxy_core::{Backend, Backends, DeviceInfo, Result, error};
use link::Link;
use std::sync::{Arc, OnceLock};

/// Has no devices of its own, but reaches those of servers.
pub struct Remote {
    /// The names of a server's backends, in order of preference.
    pub backends: Vec<&'static str>,
}

fn no_address() -> gpuproxy_core::Error {
    error!(NoDriver, "A server's devices are selected with unix:PATH or remote://HOST:PORT.")
}

impl Backend for Remote {
    fn name(&self) -> &'static str {
        "remote"
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        Err(no_address())
    }

    fn open(&self, _: usize) -> Result<Arc<dyn Executor>> {
        Err(no_address())
    }

    fn has_devices(&self) -> bool {
        false
    }

    fn reach<'a>(&self, selector: &'a str) -> Option<Result<(Backends, &'a str)>> {
        Some(Route::parse(selector)?.and_then(|(route, rest)| {
            // Asking now tells a server that cannot be reached from one that has no devices.
            let first = Link::connect(&route)?;
            let first =
                self.backends.first().map(|backend| first.call(Call::Devices { backend }).into());
            let lists = first.into_iter().chain(std::iter::repeat_with(OnceLock::new));
            let backends = self.backends.iter().copied().zip(lists);
            let served =
                |(name, devices)| Arc::new(Served { route: route.clone(), name, devices }) as _;
            Ok((Backends(backends.map(served).collect()), rest))
        }))
    }
}

/// One of a server's backends.
struct Served {
    route: Arc<Route>,
    name: &'static str,
    devices: OnceLock<Result<Vec<DeviceInfo>>>,
}

impl Backend for Served {
    fn name(&self) -> &'static str {
        self.name
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        let ask = || Link::connect(&self.route)?.call(Call::Devices { backend: self.name });
        self.devices.get_or_init(ask).clone()
    }

    fn open(&self, index: usize) -> Result<Arc<dyn Executor>> {
        let session = Link::connect(&self.route)?;
        let opened = session.call(Call::Open { backend: self.name, index })?;
        Ok(Arc::new(RemoteDevice::new(session, opened)))
    }

    fn prefix(&self) -> &str {
        &self.route.prefix
    }
}
