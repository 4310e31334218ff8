//! Calls, each on a channel that its thread has to itself.

use super::Link;
use crate::channel::Channel;
use crate::line::Line;
use crate::protocol::{Call, MAX_CALL_CHANNELS, Request};
use crate::window::Window;
use gpuproxy_core::{Result, error};
use serde::de::DeserializeOwned;
use std::io;
use std::sync::Arc;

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

impl Link {
    /// Lends a channel, with the number of orders that its requests come after. A broken one loses the device.
    pub fn with_channel<T>(
        &self,
        talk: impl FnOnce(&mut Channel, &mut Window, u64) -> io::Result<Result<T>>,
    ) -> Result<T> {
        let after = self.flush();
        let mut pool = self.pool.lock();
        self.has_channel.wait_while(&mut pool, |pool| {
            pool.busy == MAX_CALL_CHANNELS && self.check_health().is_ok()
        });
        self.check_health()?;
        pool.busy += 1;
        let idle = pool.idle.pop();
        drop(pool);
        let join = || {
            let joined = self.route.join_calls(self.ticket, self.new_channel());
            joined.inspect(|(channel, _)| self.pool.lock().lines.push(channel.reader.line.clone()))
        };
        let outcome = idle.map_or_else(join, Ok).map_err(|cause| self.lose(cause)).and_then(
            |(mut channel, mut window)| {
                let outcome = match talk(&mut channel, &mut window, after) {
                    Err(unsent) if unsent.kind() == io::ErrorKind::InvalidInput => {
                        Err(error!(Limit, "{unsent}"))
                    }
                    outcome => outcome.map_err(|cause| self.lose(cause))?,
                };
                self.pool.lock().idle.push((channel, window));
                outcome
            },
        );
        self.pool.lock().busy -= 1;
        self.has_channel.notify_one();
        outcome.map_err(|error| match error.kind() {
            gpuproxy_core::ErrorKind::DeviceLost => self.lose(error),
            _ => self.check_health().err().unwrap_or(error),
        })
    }

    pub fn call<T: DeserializeOwned>(&self, call: Call) -> Result<T> {
        self.with_channel(|channel, _, after| {
            channel.writer.send(&Request { after, call }).and_then(|()| channel.reader.receive())
        })
    }
}
