//! The other clients of a server's device. The server tells each what the rest want together, and each paces its own
//! queues by that.

use super::ledger::Claim;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A claim that is not renewed for this long lapses, so that whoever is stopped or cut off holds nobody.
pub const LEASE: u64 = 100_000_000;

/// The queues of one client, or of several together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// The lowest and the highest, if there is any queue.
    pub(super) priorities: Option<(i32, i32)>,
    /// Whether one has a share or a deadline.
    pub(super) is_special: bool,
    pub(super) claim: Option<Claim>,
}

pub(super) fn either<T>(own: Option<T>, other: Option<T>, join: impl Fn(T, T) -> T) -> Option<T> {
    own.into_iter().chain(other).reduce(join)
}

impl Standing {
    pub fn with(self, other: Self) -> Self {
        Self {
            priorities: either(self.priorities, other.priorities, |own, other| {
                (own.0.min(other.0), own.1.max(other.1))
            }),
            is_special: self.is_special || other.is_special,
            claim: either(self.claim, other.claim, Claim::with),
        }
    }

    pub fn lapsed(self) -> Self {
        Self { claim: None, ..self }
    }

    /// For a clock that reads `to` when its own reads `from`.
    pub fn shifted(mut self, from: u64, to: u64) -> Self {
        if let Some(Claim { rank, .. }) = &mut self.claim
            && rank.deadline != u64::MAX
        {
            rank.deadline = rank.deadline.saturating_add_signed(to.wrapping_sub(from) as i64);
        }
        self
    }

    /// Whether both have queues, and those are not all equal.
    pub(super) fn contests(self, other: Self) -> bool {
        let both = self.with(other);
        self.priorities
            .and(other.priorities)
            .and(both.priorities)
            .is_some_and(|(lowest, highest)| lowest < highest || both.is_special)
    }
}

pub trait Arbiter: Send + Sync {
    /// Tells the other clients, without waiting.
    fn show(&self, own: Standing);

    /// Has `hear` called with the others' standing whenever that changes.
    fn listen(&self, hear: Arc<dyn Fn(Standing) + Send + Sync>);
}

pub(super) struct Rivals {
    arbiter: Arc<dyn Arbiter>,
    pub heard: Standing,
    /// With when.
    shown: (Standing, u64),
}

impl Rivals {
    pub fn new(arbiter: Arc<dyn Arbiter>) -> Self {
        Self { arbiter, heard: Standing::default(), shown: Default::default() }
    }

    pub fn show(&mut self, own: Standing, now: u64) {
        if own != self.shown.0 || own.claim.is_some() && now > self.shown.1 + LEASE / 4 {
            self.shown = (own, now);
            self.arbiter.show(own);
        }
    }
}
