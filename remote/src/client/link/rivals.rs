//! Carries the scheduler's word to and from the device's other clients.

use super::Link;
use crate::protocol::{Dated, Order};
use gpuproxy_core::executor::{Arbiter, Standing};
use std::sync::Arc;

type Listener = Arc<dyn Fn(Standing) + Send + Sync>;

#[derive(Default)]
pub(super) struct News {
    latest: Option<Standing>,
    listener: Option<Listener>,
}

impl Link {
    /// What came with the device, which a report may have overtaken.
    pub fn hear_first_of(&self, rivals: Dated) {
        self.news.lock().latest.get_or_insert(rivals.on_own_clock());
    }

    pub(super) fn hear_of(&self, rivals: Standing) {
        let mut news = self.news.lock();
        news.latest = Some(rivals);
        news.listener.as_ref().inspect(|hear| hear(rivals));
    }
}

impl Arbiter for Link {
    fn show(&self, own: Standing) {
        self.order_at_once(&Order::Show(Dated::now(own)));
    }

    fn listen(&self, hear: Listener) {
        let mut news = self.news.lock();
        news.latest.inspect(|&latest| hear(latest));
        news.listener = Some(hear);
    }
}
