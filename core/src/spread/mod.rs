//! Buffers and images that several devices use.
//!
//! A call on another device's queue gets a replica in place of the object. Which replicas are current is settled
//! when the command is issued, and so in the order of events.

mod claims;
mod link;

pub(crate) use claims::Claims;

use crate::command::Command;
use crate::executor::Patience;
use crate::image::{Backing, Image, ImageShape};
use crate::sharing::{Custody, Shared};
use crate::{Buffer, Device, Placement, Queue, Result, ensure};
use parking_lot::Mutex;
use std::borrow::Cow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};

/// A word that says how many of a buffer's bytes are in use.
#[derive(Clone)]
struct Counter {
    /// `None` where it is in the buffer itself.
    spread: Option<Arc<Spread>>,
    offset: u64,
}

/// What an object's replicas share. Each is named by its bare twin, which commands use with no claim.
struct Spread {
    home: Backing,
    /// Of an image that is the hardware's own at home.
    shape: Option<ImageShape>,
    /// Whether the host can reach it at home, at any time, which then always has the truth.
    is_exposed: bool,
    replicas: Mutex<Vec<Backing>>,
    /// Never empty. Locked for as long as a command is being issued on any of them.
    current: Mutex<Vec<Backing>>,
    counter: Mutex<Option<Counter>>,
    migrated_bytes: AtomicU64,
    /// That of the object itself, for a graph that has a replica.
    custody: Custody,
}

struct Membership {
    spread: Arc<Spread>,
    bare: Backing,
}

/// What a buffer or a hardware image knows of its like on other devices.
#[derive(Default)]
pub(crate) struct Copies(OnceLock<Box<Membership>>);

impl Copies {
    pub fn is_spread(&self) -> bool {
        self.0.get().is_some()
    }

    pub fn has_replica_in_use(&self) -> bool {
        self.0.get().is_some_and(|it| Arc::strong_count(&it.spread) > 1)
    }
}

/// The objects of other devices that have a replica on one. They do not keep it open.
#[derive(Default)]
pub(crate) struct Guests(Mutex<Vec<Weak<Spread>>>);

impl Guests {
    fn add(&self, spread: &Arc<Spread>) {
        let mut guests = self.0.lock();
        if guests.len() == guests.capacity() {
            guests.retain(|guest| guest.strong_count() > 0);
        }
        guests.push(Arc::downgrade(spread));
    }

    /// For when the device closes, whose bare twin this is.
    pub fn send_home(&self, bare: &Device) {
        let is_elsewhere = |replica: &Backing| !replica.device().is(bare);
        for spread in self.0.lock().iter().filter_map(Weak::upgrade) {
            spread.replicas.lock().retain(is_elsewhere);
            let mut current = spread.current.lock();
            if current.iter().any(is_elsewhere) {
                current.retain(is_elsewhere);
            } else if spread.carry(&spread.home, &current[0], 0..u64::MAX).is_ok() {
                // Otherwise it stays where it is, for a later command to fetch or to fail on.
                *current = vec![spread.home.clone()];
            }
        }
        link::unlink(bare);
    }
}

impl Backing {
    fn spread(&self, shape: Option<&ImageShape>) -> &Arc<Spread> {
        let membership = self.copies().0.get_or_init(|| {
            self.device().note_spread();
            let (home, (replicas, counter, migrated_bytes)) =
                (self.twin(self.device().bare()), Default::default());
            let is_exposed =
                matches!(self, Self::Rows(buffer) if buffer.placement() != Placement::Device);
            let current = Mutex::new(vec![home.clone()]);
            let spread = Spread {
                home: home.clone(),
                shape: shape.copied(),
                is_exposed,
                replicas,
                current,
                counter,
                migrated_bytes,
                custody: Custody::default(),
            };
            spread.custody.set(self.custody().is_outside());
            Membership { spread: spread.into(), bare: home }.into()
        });
        &membership.spread
    }

    /// Returns whether it was in outside use.
    pub(crate) fn set_custody(&self, is_outside: bool) -> bool {
        self.copies().0.get().map(|it| it.spread.custody.set(is_outside));
        self.custody().set(is_outside)
    }

    /// Its own, or that of the object that it is a replica of.
    pub(crate) fn custody_at_home(&self) -> &Custody {
        self.copies().0.get().map_or(self.custody(), |it| &it.spread.custody)
    }

    /// Its replica on another device. `shape` is given for a hardware image.
    #[cold]
    fn on(&self, device: &Device, shape: Option<&ImageShape>) -> Result<Self> {
        let (spread, bare_device) = (self.spread(shape), device.bare());
        let mut replicas = spread.replicas.lock();
        let known = replicas.iter().find(|replica| replica.device().is(bare_device)).cloned();
        let bare = known.clone().map_or_else(|| self.blank_on(bare_device, shape), Ok)?;
        replicas.extend(known.is_none().then(|| bare.clone()));
        drop(replicas);
        if known.is_none() {
            device.guests().add(spread);
        }
        device.note_spread();
        let replica = bare.twin(device);
        _ = replica.copies().0.set(Membership { spread: spread.clone(), bare }.into());
        Ok(replica)
    }

    fn blank_on(&self, device: &Device, shape: Option<&ImageShape>) -> Result<Self> {
        let executor = device.executor()?.clone();
        Ok(match (self, shape) {
            (Self::Rows(buffer), _) => Self::Rows(
                buffer.twin(device, executor.create_buffer(buffer.size(), Placement::Device)?),
            ),
            (_, Some(shape)) if device.has_hardware_image(shape)? => {
                device.hardware_image(shape, executor.create_image(shape)?).backing
            }
            (Self::Hardware(image), _) => {
                Self::Rows(device.create_placed(image.bytes(), Placement::Device)?)
            }
        })
    }
}

impl Buffer {
    /// What stands for it on another device.
    #[cold]
    pub(crate) fn replica(&self, device: &Device) -> Result<Self> {
        match Backing::Rows(self.clone()).on(device, None)? {
            Backing::Rows(replica) => Ok(replica),
            Backing::Hardware(_) => unreachable!("a buffer's replica is a buffer"),
        }
    }

    /// From now on, only as many bytes migrate as the 64-bit word at `offset` of `counter` says at the time, and the
    /// rest are undefined afterwards. `None` has all of them migrate again.
    pub fn set_content_size(&self, counter: Option<(&Self, u64)>) -> Result<()> {
        // Counters that count each other would keep each other alive, so they are set one at a time.
        static SETTING: Mutex<()> = Mutex::new(());
        self.device().executor()?;
        ensure!(
            self.placement() == Placement::Device,
            InvalidValue,
            "{self} is not in device memory, so it never migrates whole"
        );
        let (spread_of, _alone) =
            (|buffer: &Self| Backing::Rows(buffer.clone()).spread(None).clone(), SETTING.lock());
        let counter = counter.map(|(buffer, offset)| {
            buffer
                .region(buffer.device(), offset, 8)
                .map_err(|error| error.context("the content size"))?;
            let spread = (!buffer.is(self)).then(|| spread_of(buffer));
            ensure!(
                spread.as_ref().is_none_or(|spread| spread.counter.lock().is_none()),
                InvalidValue,
                "{buffer} has a content size of its own, so it cannot hold another's"
            );
            Ok(Counter { spread, offset })
        });
        *spread_of(self).counter.lock() = counter.transpose()?;
        Ok(())
    }
}

impl Image {
    /// Itself, or what stands for it on another device.
    pub(crate) fn on(&self, device: &Device) -> Result<Cow<'_, Self>> {
        if self.backing.device().is(device) {
            return Ok(Cow::Borrowed(self));
        }
        Ok(Cow::Owned(device.image(
            self.shape(),
            self.backing.on(device, self.is_hardware().then(|| self.shape()))?,
        )))
    }
}

impl Shared<'_> {
    /// How many bytes of it have moved between devices so far.
    pub fn migrated_bytes(&self) -> u64 {
        self.parts().1.copies().0.get().map_or(0, |it| it.spread.migrated_bytes.load(Relaxed))
    }
}

impl Queue {
    /// Brings a buffer or an image to this queue's device, unless it is current there, ahead of the commands that need it.
    pub fn migrate<'a>(&self, object: impl Into<Shared<'a>>) -> Result<()> {
        let object = match object.into() {
            Shared::Buffer(buffer) => {
                Backing::Rows(buffer.region(self.device(), 0, 0)?.buffer.into_owned())
            }
            Shared::Image(image) => image
                .check_area(image.area())
                .and_then(|_| image.on(self.device()))?
                .backing
                .clone(),
        };
        self.submit(&Command::Migrate(object), false, Patience::Immediate)
    }
}
