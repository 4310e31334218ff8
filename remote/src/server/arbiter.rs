//! Tells each client what the others on its device want together. It runs in the server, which each worker talks to.

use crate::channel::Channel;
use crate::greeting::Token;
use gpuproxy_core::clock;
use gpuproxy_core::executor::{LEASE, Standing};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::io;
use std::sync::mpsc::{self, Sender};

struct Client {
    hardware: Vec<u8>,
    own: Standing,
    renewed: u64,
    told: Option<Standing>,
    tell: Sender<Standing>,
}

#[derive(Default)]
pub(super) struct Arbiter(Mutex<FxHashMap<Token, Client>>);

impl Arbiter {
    /// Until the worker ends. It first names its hardware, and then sends its client's standings.
    pub fn attend(
        &self,
        session: Token,
        Channel { mut reader, mut writer }: Channel,
    ) -> io::Result<()> {
        let (hardware, (tell, news)) = (reader.receive()?, mpsc::channel());
        // A worker whose client is cut off stops reading, which must hold up no other.
        std::thread::Builder::new().spawn(move || {
            news.iter().try_for_each(|first| writer.send(&news.try_iter().last().unwrap_or(first)))
        })?;
        let client = Client { hardware, own: Standing::default(), renewed: 0, told: None, tell };
        self.change(|clients| drop(clients.insert(session, client)));
        while let Ok(own) = reader.receive() {
            let renew = |client: &mut Client| (client.own, client.renewed) = (own, clock::now());
            self.change(|clients| _ = clients.entry(session).and_modify(renew));
        }
        self.change(|clients| drop(clients.remove(&session)));
        Ok(())
    }

    /// A client that waits keeps renewing its own claim, so no timer is needed to end another's.
    fn change(&self, change: impl FnOnce(&mut FxHashMap<Token, Client>)) {
        let (mut clients, now) = (self.0.lock(), clock::now());
        change(&mut clients);
        let current = |it: &Client| if now < it.renewed + LEASE { it.own } else { it.own.lapsed() };
        let rivals_of = |own: &Client| {
            let others = clients
                .values()
                .filter(|&it| !std::ptr::eq(it, own) && it.hardware == own.hardware);
            others.map(current).fold(Standing::default(), Standing::with)
        };
        let rivals: Vec<_> = clients.values().map(rivals_of).collect();
        for (client, rivals) in clients.values_mut().zip(rivals) {
            if client.told.replace(rivals) != Some(rivals) {
                _ = client.tell.send(rivals);
            }
        }
    }
}
