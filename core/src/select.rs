//! Lists devices, and picks one from a selector or the environment.

use crate::executor::Executor;
use crate::settings::{self, variable};
use crate::{Device, DeviceInfo, DeviceKind, Result, ensure, error, fork, rank, trace};
use std::sync::Arc;

/// A family of devices behind one driver interface.
pub trait Backend: Send + Sync {
    /// In lower case: the first part of its devices' selectors.
    fn name(&self) -> &'static str;

    /// Fails with `NoDriver`, saying what to install, where there is none.
    fn devices(&self) -> Result<Vec<DeviceInfo>>;

    /// `index` is into [`Self::devices`].
    fn open(&self, index: usize) -> Result<Arc<dyn Executor>>;

    /// False if it only reaches others.
    fn has_devices(&self) -> bool {
        true
    }

    /// What comes before its name in a selector.
    fn prefix(&self) -> &str {
        ""
    }

    /// If the selector starts with an address of this backend's kind: the backends there, and the selector's rest.
    fn reach<'a>(&self, _selector: &'a str) -> Option<Result<(Backends, &'a str)>> {
        None
    }
}

/// A device that can be opened.
#[derive(Clone)]
pub struct Adapter {
    backend: Arc<dyn Backend>,
    index: usize,
    pub info: DeviceInfo,
}

impl Adapter {
    pub fn backend(&self) -> &'static str {
        self.backend.name()
    }

    /// Selects exactly this device.
    pub fn selector(&self) -> String {
        format!("{}{}:{}", self.backend.prefix(), self.backend(), self.index)
    }

    pub fn open(&self) -> Result<Device> {
        fork::check().and_then(|()| trace::check())?;
        let _call = trace::call(|| "open a device");
        let executor =
            self.backend.open(self.index).map_err(|error| error.context(&self.info.name))?;
        tracing::info!(
            selector = self.selector(),
            name = self.info.name,
            driver = self.info.driver,
            "opened"
        );
        let device = Device::new(self.clone(), executor);
        device.scheduler().attend();
        settings::switch("GPUPROXY_SCHEDULE")
            .map_or(Ok(()), |name| device.join_schedule(&name))
            .map(|()| device)
    }
}

/// A backend's name, with its devices or with why it has none.
pub type Finding = (&'static str, Result<Vec<Adapter>>);

/// The backends to choose from, in order of preference.
pub struct Backends(pub Vec<Arc<dyn Backend>>);

impl Backends {
    /// Every device of every backend that has a driver: here, or on the server that `GPUPROXY_BACKEND` names.
    pub fn adapters(&self) -> Result<Vec<Adapter>> {
        Ok(self.survey(None)?.into_iter().flat_map(|(_, adapters)| adapters).flatten().collect())
    }

    /// Of each backend. `server` stands in for `GPUPROXY_BACKEND`.
    pub fn survey(&self, server: Option<&str>) -> Result<Vec<Finding>> {
        fork::check()?;
        let setting = server.map_or_else(|| variable("GPUPROXY_BACKEND"), String::from);
        let there = self.reach(&setting)?;
        ensure!(
            there.is_some() || server.is_none(),
            NoDevice,
            "{setting:?} is not unix:PATH or remote://HOST:PORT"
        );
        let backends = there.as_ref().map_or(self, |(there, _)| there).0.iter();
        Ok(backends.filter(|it| it.has_devices()).map(|it| (it.name(), adapters_of(it))).collect())
    }

    fn own_adapters(&self) -> Vec<Adapter> {
        self.0.iter().flat_map(adapters_of).flatten().collect()
    }

    fn reach<'a>(&self, selector: &'a str) -> Result<Option<(Self, &'a str)>> {
        self.0.iter().find_map(|backend| backend.reach(settings::clean(selector))).transpose()
    }

    /// A selector is `backend`, `backend:index`, `backend:rank` or `backend:part of the name`. Without
    /// one, `GPUPROXY_BACKEND` and `GPUPROXY_DEVICE` decide; without those, the best device present.
    pub fn select(&self, selector: Option<&str>) -> Result<Adapter> {
        match selector.map(settings::clean).filter(|selector| !selector.is_empty()) {
            Some(selector) => self.find(selector, ""),
            None => self.find(&variable("GPUPROXY_BACKEND"), &variable("GPUPROXY_DEVICE")),
        }
    }

    fn find(&self, selector: &str, device_override: &str) -> Result<Adapter> {
        fork::check()?;
        if let Some((there, rest)) = self.reach(selector)? {
            let is_backend = there.0.iter().any(|it| it.name().eq_ignore_ascii_case(rest.trim()));
            let colon = if is_backend || rest.contains(':') { "" } else { ":" };
            return there.find(&format!("{colon}{rest}"), device_override);
        }
        let (backend, device) = selector.split_once(':').unwrap_or((selector, ""));
        let backend = settings::clean(backend);
        let device =
            [device_override, device].map(settings::clean).into_iter().find(|it| !it.is_empty());
        let by_rank = device.is_some_and(|device| device.eq_ignore_ascii_case("rank"));
        let (local_rank, device) =
            if by_rank { (Some(rank::local_rank()?), None) } else { (None, device) };
        let named =
            |it: &&Arc<dyn Backend>| backend.is_empty() || it.name().eq_ignore_ascii_case(backend);
        ensure!(
            self.0.iter().any(|it| named(&it)),
            NoDevice,
            "no backend is named {backend:?}; there are {:?}, with {}",
            self.0.iter().map(|it| it.name()).collect::<Vec<_>>(),
            describe(&self.own_adapters())
        );

        let (mut seen, mut reasons) = (Vec::new(), Vec::new());
        for backend in
            self.0.iter().filter(named).filter(|it| it.has_devices() || !backend.is_empty())
        {
            match adapters_of(backend) {
                Ok(adapters) => seen.extend(adapters),
                Err(error) => reasons.push(format!("{}: {error}", backend.name())),
            }
            // Loading a driver is slow, so the search stops at the first backend with a GPU that fits.
            if best(&seen, device).is_some_and(|best| best.info.kind <= DeviceKind::IntegratedGpu) {
                break;
            }
        }
        ensure!(!seen.is_empty(), NoDriver, "no device is available. {}", reasons.join(" "));
        let best = best(&seen, device).ok_or_else(|| {
            error!(
                NoDevice,
                "no device matches {:?} among {}",
                device.unwrap_or_default(),
                describe(&seen)
            )
        })?;
        Ok(local_rank.map_or(best, |local_rank| rank::device_for(local_rank, &seen, best)).clone())
    }
}

fn adapters_of(backend: &Arc<dyn Backend>) -> Result<Vec<Adapter>> {
    fork::watch();
    let devices = backend.devices()?.into_iter().enumerate();
    Ok(devices.map(|(index, info)| Adapter { backend: backend.clone(), index, info }).collect())
}

/// A short number is an index; a longer one, such as 4090, is part of a name.
fn best<'a>(adapters: &'a [Adapter], device: Option<&str>) -> Option<&'a Adapter> {
    let wanted = device.unwrap_or_default().to_lowercase();
    let fits = |adapter: &&Adapter| match wanted.parse::<usize>() {
        Ok(index) if wanted.len() <= 2 => adapter.index == index,
        _ => adapter.info.name.to_lowercase().contains(&wanted),
    };
    adapters.iter().filter(fits).min_by_key(|adapter| adapter.info.kind)
}

fn describe(adapters: &[Adapter]) -> String {
    let each: Vec<_> =
        adapters.iter().map(|it| format!("{} ({})", it.selector(), it.info.name)).collect();
    if each.is_empty() { "no devices".into() } else { format!("the devices {}", each.join(", ")) }
}
