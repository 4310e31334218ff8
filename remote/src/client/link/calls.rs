//! Calls, each on a channel that its thread has to itself.

use super::Link;
use crate::channel::Channel;
use crate::line::Line;
use crate::protocol::{Call, MAX_CALL_CHANNELS, Request};
use crate::window::Window;
use gpuproxy_core::{ErrorKind, Result, error};
use parking_lot::MutexGuard;
use serde::de::DeserializeOwned;
use std::io;
use std::sync::Arc;
use std::time::Duration;

#[derive(Default)]
pub(super) struct Pool {
    idle: Vec<(Channel, Window)>,
    /// Of all that are open.
    lines: Vec<Arc<Line>>,
    busy: usize,
}

impl Pool {
    pub fn close(&mut self) {
        self.idle.clear();
        self.lines.drain(..).for_each(|line| line.close());
    }
}

/// What is said on a channel, given how many orders come first.
pub trait Talk<T>: FnOnce(&mut Channel, &mut Window, u64) -> io::Result<Result<T>> {}

impl<T, F: FnOnce(&mut Channel, &mut Window, u64) -> io::Result<Result<T>>> Talk<T> for F {}

impl Link {
    /// Lends a channel. A broken one loses the device.
    pub fn with_channel<T>(&self, talk: impl Talk<T>) -> Result<T> {
        let mut pool = self.pool.lock();
        self.has_channel.wait_while(&mut pool, |pool| {
            pool.busy == MAX_CALL_CHANNELS && self.check_health().is_ok()
        });
        self.lend(pool, self.ticket.grace, talk).unwrap_or_else(|cause| Err(self.lose(cause)))
    }

    /// The same, unless a channel is not to be had at once.
    pub fn with_spare_channel(&self, talk: impl Talk<()>) -> Result<()> {
        let pool = Some(self.pool.lock()).filter(|pool| pool.busy < MAX_CALL_CHANNELS / 2);
        pool.and_then(|pool| self.lend(pool, Duration::ZERO, talk).ok()).unwrap_or(Ok(()))
    }

    /// Fails if no channel is idle, and none can be made within `patience`.
    fn lend<T>(
        &self,
        mut pool: MutexGuard<Pool>,
        patience: Duration,
        talk: impl Talk<T>,
    ) -> io::Result<Result<T>> {
        if let Err(loss) = self.check_health() {
            return Ok(Err(loss));
        }
        pool.busy += 1;
        let idle = pool.idle.pop();
        drop(pool);
        let join = || {
            let joined = self.route.join_calls(self.ticket, self.new_channel(), patience);
            joined.inspect(|(channel, _)| self.pool.lock().lines.push(channel.reader.line.clone()))
        };
        let outcome = idle.map_or_else(join, Ok).map(|(mut channel, mut window)| {
            let outcome = match talk(&mut channel, &mut window, self.flush()) {
                Err(unsent) if unsent.kind() == io::ErrorKind::InvalidInput => {
                    Err(error!(Limit, "{unsent}"))
                }
                outcome => outcome.map_err(|cause| self.lose(cause))?,
            };
            self.pool.lock().idle.push((channel, window));
            outcome.map_err(|error| match error.kind() {
                ErrorKind::DeviceLost => self.lose(error),
                _ => self.check_health().err().unwrap_or(error),
            })
        });
        self.pool.lock().busy -= 1;
        self.has_channel.notify_one();
        outcome
    }

    pub fn call<T: DeserializeOwned>(&self, call: Call) -> Result<T> {
        self.with_channel(|channel, _, after| {
            channel.writer.send(&Request { after, call }).and_then(|()| channel.reader.receive())
        })
    }
}
