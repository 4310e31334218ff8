//! A worker's channels into another of its client's sessions, on a server that its own was told to trust.

use crate::bulk::{Bulk, Chunks};
use crate::channel::Channel;
use crate::greeting::Ticket;
use crate::protocol::{Call, Id, Request, Rows};
use crate::route::Route;
use crate::window::Window;
use gpuproxy_core::Result;
use gpuproxy_core::executor::Marks;
use gpuproxy_core::rect::Part;
use parking_lot::Mutex;
use std::io;
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

/// After this, the way through the client is quicker than waiting for a broken link.
const GRACE: Duration = Duration::from_secs(2);

pub(super) struct Peer {
    ticket: Ticket,
    /// Known once every server has been asked.
    route: Arc<OnceLock<Option<Arc<Route>>>>,
    data_channel: u32,
    data: Mutex<Option<(Channel, Window)>>,
    gates: mpsc::Sender<(Id, Marks, u64)>,
}

/// Only the server that has the session takes the connection. The client's address for it may be of another network.
fn find(servers: &[Arc<Route>], ticket: Ticket, channel: u32) -> Option<(Arc<Route>, Channel)> {
    let (found, first) = mpsc::channel();
    for (route, found) in servers.iter().cloned().zip(std::iter::repeat(found)) {
        std::thread::spawn(move || match route.join(ticket, channel, Duration::ZERO) {
            Ok((channel, _)) => _ = found.send((route, channel)),
            Err(cause) => tracing::debug!("{} has no such session: {cause}", route.place()),
        });
    }
    first.recv().ok()
}

impl Peer {
    /// `open` is called with each gate whose marks that session has reached.
    pub fn meet(
        servers: &'static [Arc<Route>],
        ticket: Ticket,
        [point_channel, data_channel]: [u32; 2],
        open: impl Fn(Id) + Send + 'static,
    ) -> Self {
        let ticket = Ticket { grace: ticket.grace.min(GRACE), ..ticket };
        let (route, (gates, awaited)) = (Arc::new(OnceLock::new()), mpsc::channel());
        let peer =
            Self { ticket, route: route.clone(), data_channel, data: Mutex::default(), gates };
        std::thread::spawn(move || {
            let (found, channel) = find(servers, ticket, point_channel).unzip();
            _ = route.set(found);
            let Some(Channel { mut reader, mut writer }) = channel else {
                tracing::warn!(
                    "a client uses a server that no --peer reaches, so data passes through the client"
                );
                return Ok(());
            };
            for (gate, marks, after) in awaited {
                writer.send(&Request { after, call: Call::AwaitPoints(marks) })?;
                _ = reader.receive::<Result<()>>()?.map(|()| open(gate));
            }
            io::Result::Ok(())
        });
        peer
    }

    /// If that session cannot be heard, the client's verdict opens the gate.
    pub fn watch(&self, gate: Id, marks: Marks, after: u64) {
        _ = self.gates.send((gate, marks, after));
    }

    /// False if that session cannot be reached, or cannot give the bytes.
    pub fn pull(
        &self,
        (bulk, rows): (Bulk, Rows),
        mut take: impl FnMut(Part, &mut [u8]) -> Result<()>,
    ) -> Result<bool> {
        let Some(route) = self.route.wait() else { return Ok(false) };
        let (mut data, mut own_outcome) = (self.data.lock(), Ok(()));
        let mut pull = || {
            let (channel, window) = match &mut *data {
                Some(open) => open,
                none => none.insert(route.join_calls(
                    self.ticket,
                    self.data_channel,
                    self.ticket.grace,
                )?),
            };
            let take = |part, bytes: &mut [u8]| {
                take(part, bytes).inspect_err(|own| own_outcome = Err(own.clone()))
            };
            bulk.run(&Chunks::of(rows), channel, window, take)?.map_err(io::Error::other)
        };
        let pulled = pull()
            .inspect_err(|cause| tracing::warn!("cannot read from {}: {cause}", route.place()));
        own_outcome.map(|()| pulled.is_ok())
    }
}
