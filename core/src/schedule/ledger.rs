//! The policies, as bookkeeping that is told the time and touches no device.

use super::pace::{Parcel, Tempo};
use crate::executor::{Marks, Waker};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

/// In place of a priority: no queue is paced, and none has to say when it is busy.
pub(super) const ALL_FREE: i64 = i64::MIN;
const DEFAULT_SHARE: u64 = 100;
/// Bounds the harm of parcels that take far longer than they did before.
const MAX_FLIGHTS: usize = 3;
/// How far a process runs ahead of its share before it gives way, since changing processes is slow; and how much
/// credit or debt a queue keeps while it is idle. In nanoseconds at the default share.
const SLACK: u64 = 4_000_000;

#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub priority: i32,
    pub share: u32,
    /// `u64::MAX` for none.
    pub deadline: u64,
}

impl Terms {
    fn is_plain(&self) -> bool {
        self.share == 0 && self.deadline == u64::MAX
    }
}

/// The least goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub priority: Reverse<i32>,
    pub deadline: u64,
    /// The device's time that it has had, scaled by its share.
    pub used: u64,
}

impl Rank {
    fn class(self) -> (Reverse<i32>, u64) {
        (self.priority, self.deadline)
    }
}

/// What a process, or several together, wants of the device.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Claim {
    pub rank: Rank,
    pub is_running: bool,
}

struct Member {
    terms: Terms,
    used: u64,
    waker: Option<Waker>,
    /// Of a leading queue: the end of its work, and the earlier end that is being watched.
    unpaced: Marks,
    watched: Marks,
    /// It keeps its place until then, since its next command may be on its way.
    expected_until: u64,
    is_listed: bool,
}

impl Member {
    fn rank(&self) -> Rank {
        Rank {
            priority: Reverse(self.terms.priority),
            deadline: self.terms.deadline,
            used: self.used,
        }
    }

    fn scaled(&self, time: u64) -> u64 {
        if self.terms.share == 0 {
            time
        } else {
            time.saturating_mul(DEFAULT_SHARE) / u64::from(self.terms.share)
        }
    }
}

struct Flight {
    member: u64,
    parcel: Parcel,
    marks: Marks,
}

pub(super) struct Ledger {
    members: FxHashMap<u64, Member>,
    /// For each priority: its queues, and how many of them have a share or a deadline.
    priorities: BTreeMap<i32, (usize, usize)>,
    /// The members that may be busy.
    listed: Vec<u64>,
    flights: VecDeque<Flight>,
    last_landing: u64,
    numbers: u64,
    pub is_joint: bool,
    pub rivals: Option<Claim>,
    tempo: Tempo,
}

impl Ledger {
    pub fn new(tempo: Tempo) -> Self {
        let (members, priorities, listed, flights, last_landing, numbers, is_joint, rivals) =
            Default::default();
        Self {
            members,
            priorities,
            listed,
            flights,
            last_landing,
            numbers,
            is_joint,
            rivals,
            tempo,
        }
    }

    pub fn next_number(&mut self) -> u64 {
        self.numbers += 1;
        self.numbers
    }

    /// Adds, changes or, with `None`, removes a member. Returns what its terms were.
    pub fn set_terms(&mut self, number: u64, terms: Option<Terms>) -> Option<Terms> {
        let before = self.members.get(&number).map(|member| member.terms);
        for (terms, change) in [(terms, 1), (before, -1)] {
            let Some(terms) = terms else { continue };
            let (all, special) = self.priorities.entry(terms.priority).or_default();
            *all = all.wrapping_add_signed(change);
            *special = special.wrapping_add_signed(if terms.is_plain() { 0 } else { change });
            if *all == 0 {
                self.priorities.remove(&terms.priority);
            }
        }
        let Some(terms) = terms else {
            if self.members.remove(&number).is_some_and(|member| member.is_listed) {
                self.listed.retain(|&listed| listed != number);
            }
            return before;
        };
        let (used, waker, unpaced, watched, expected_until, is_listed) = Default::default();
        let new = Member { terms, used, waker, unpaced, watched, expected_until, is_listed };
        self.members.entry(number).or_insert(new).terms = terms;
        self.level(number, 0);
        before
    }

    /// The priority from which queues are not paced.
    pub fn lowest_unpaced(&self) -> i64 {
        match self.priorities.last_key_value() {
            _ if self.is_joint => i64::MAX,
            Some((_, (_, 1..))) => i64::MAX,
            Some((&highest, _)) if self.priorities.len() > 1 => highest.into(),
            _ => ALL_FREE,
        }
    }

    fn is_busy(&self, number: u64, now: u64) -> bool {
        let member = &self.members[&number];
        member.waker.is_some()
            || !member.unpaced.is_empty()
            || now < member.expected_until
            || self.flights.iter().any(|flight| flight.member == number)
    }

    fn busy(&self, now: u64) -> impl Iterator<Item = (u64, &Member)> {
        self.listed
            .iter()
            .filter(move |&&number| self.is_busy(number, now))
            .map(|number| (*number, &self.members[number]))
    }

    /// Brings a member's account near to those of the others of its class that are busy.
    fn level(&mut self, number: u64, now: u64) {
        let class = self.members[&number].rank().class();
        let others =
            self.busy(now).filter(|&(other, _)| other != number).map(|(_, other)| other.rank());
        let peers = others
            .chain(self.rivals.map(|rivals| rivals.rank))
            .filter(|rank| rank.class() == class);
        if let Some((least, member)) =
            peers.map(|rank| rank.used).min().zip(self.members.get_mut(&number))
        {
            member.used =
                member.used.clamp(least.saturating_sub(SLACK), least.saturating_add(SLACK));
        }
    }

    fn listed_member(&mut self, number: u64) -> &mut Member {
        let member = self.members.get_mut(&number).expect("a seat has its member");
        if !std::mem::replace(&mut member.is_listed, true) {
            self.listed.push(number);
        }
        member
    }

    pub fn lead(&mut self, number: u64, marks: Marks) {
        self.listed_member(number).unpaced = marks;
        self.flights.iter_mut().for_each(|flight| flight.parcel.is_disturbed = true);
    }

    /// When the device is expected to run dry.
    fn dry_at(&self, now: u64) -> u64 {
        let end = |start: u64, flight: &Flight| {
            start.max(flight.parcel.issued).saturating_add(flight.parcel.predicted).max(now)
        };
        self.flights.iter().fold(self.last_landing, end)
    }

    /// When the next parcel should be issued, if there is any in flight.
    pub fn next_due(&self) -> u64 {
        if self.flights.is_empty() { 0 } else { self.dry_at(0).saturating_sub(self.tempo.lead) }
    }

    fn allows(&self, rank: Rank, now: u64) -> bool {
        let yields_to = |rivals: Claim| {
            rivals.is_running
                || Rank { used: rivals.rank.used.saturating_add(SLACK), ..rivals.rank } < rank
        };
        i64::from(rank.priority.0) >= self.lowest_unpaced()
            || self.flights.len() < MAX_FLIGHTS
                && self.dry_at(now) <= now + self.tempo.lead
                && !self.rivals.is_some_and(yields_to)
                && self.busy(now).all(|(_, other)| rank <= other.rank())
    }

    pub fn request(
        &mut self,
        number: u64,
        now: u64,
        waker: impl FnOnce() -> Option<Waker>,
    ) -> bool {
        if !self.is_busy(number, now) {
            self.level(number, now);
        }
        let (is_allowed, grace) =
            (self.allows(self.members[&number].rank(), now), self.tempo.grace);
        let member = self.listed_member(number);
        member.expected_until = now + grace;
        member.waker = if is_allowed { None } else { waker() };
        is_allowed
    }

    pub fn report(&mut self, number: u64, mut parcel: Parcel, marks: Marks, now: u64) {
        let member = self.listed_member(number);
        member.used = member.used.saturating_add(member.scaled(parcel.predicted));
        if parcel.issued == 0 {
            parcel.issued = now;
        }
        self.flights.push_back(Flight { member: number, parcel, marks });
    }

    /// The waker of the queue whose turn it is, if its turn has come.
    pub fn grant(&mut self, now: u64) -> Option<Waker> {
        let waiting = self.busy(now).filter(|(_, member)| member.waker.is_some());
        let (rank, number) = waiting.map(|(number, member)| (member.rank(), number)).min()?;
        let (is_allowed, grace) = (self.allows(rank, now), self.tempo.grace);
        let member = self.members.get_mut(&number).filter(|_| is_allowed)?;
        member.expected_until = now + grace;
        member.waker.take()
    }

    fn has_waiter(&self) -> bool {
        self.listed.iter().any(|number| self.members[number].waker.is_some())
    }

    /// The work whose end matters.
    pub fn watched(&mut self) -> SmallVec<[Marks; 4]> {
        let mut watched: SmallVec<_> = self.flights.iter().map(|flight| flight.marks).collect();
        if self.is_joint || self.has_waiter() {
            for number in &self.listed {
                let member = self.members.get_mut(number).expect("a listed member exists");
                // Asking about work submits it, so the newest is left to gather until the older is complete.
                if member.watched.is_empty() {
                    member.watched = member.unpaced;
                }
                watched.extend(Some(member.watched).filter(|marks| !marks.is_empty()));
            }
        }
        watched
    }

    pub fn retire(&mut self, reached: &[Marks], now: u64) {
        let mut is_first = true;
        while let Some(at) = self.flights.iter().position(|flight| reached.contains(&flight.marks))
            && let Some(Flight { member, parcel, .. }) = self.flights.remove(at)
        {
            // Of several that are seen to end together, the time of none is known.
            let is_alone =
                is_first && !self.flights.iter().any(|flight| reached.contains(&flight.marks));
            let measured = is_alone
                .then(|| parcel.learn(now.saturating_sub(self.last_landing.max(parcel.issued))))
                .flatten();
            (self.last_landing, is_first) = (now, false);
            if let Some(member) = self.members.get_mut(&member) {
                let [charged, owed] = [parcel.predicted, measured.unwrap_or(parcel.predicted)]
                    .map(|time| member.scaled(time));
                member.used = member.used.saturating_add(owed).saturating_sub(charged);
                member.expected_until = now + self.tempo.grace;
            }
        }
        for at in (0..self.listed.len()).rev() {
            let is_busy = self.is_busy(self.listed[at], now);
            let member = self.members.get_mut(&self.listed[at]).expect("a listed member exists");
            if !is_busy {
                member.is_listed = false;
                self.listed.swap_remove(at);
            } else if !member.watched.is_empty()
                && reached.contains(&member.watched)
                && std::mem::take(&mut member.watched) == member.unpaced
            {
                (member.unpaced, member.expected_until) =
                    (Marks::default(), now + self.tempo.grace);
            }
        }
    }

    pub fn claim(&self, now: u64) -> Option<Claim> {
        let rank = self.busy(now).map(|(_, member)| member.rank()).min()?;
        Some(Claim { rank, is_running: !self.flights.is_empty() })
    }

    pub fn needs_watching(&self, now: u64) -> bool {
        !self.flights.is_empty() || self.has_waiter() || self.is_joint && self.claim(now).is_some()
    }
}
