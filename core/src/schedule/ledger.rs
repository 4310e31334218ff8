//! The policies, as bookkeeping that is told the time and touches no device.

use super::Standing;
use super::pace::{Parcel, Tempo};
use crate::executor::{Marks, Waker};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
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
/// A queue keeps its place for at most this long while it issues a parcel, which may have a kernel to build.
const LONGEST_ISSUE: u64 = 50_000_000;
/// Others' parcels stay short for this long after more urgent work.
const VIGILANCE: u64 = 1_000_000_000;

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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

    /// Its priority, and whether it has a deadline.
    fn urgency(self) -> (i32, bool) {
        (self.priority.0, self.deadline != u64::MAX)
    }
}

/// What a process, or several together, wants of the device.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Claim {
    pub rank: Rank,
    pub is_running: bool,
}

impl Claim {
    pub fn with(self, other: Self) -> Self {
        Self { rank: self.rank.min(other.rank), is_running: self.is_running || other.is_running }
    }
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
    /// The greatest urgency of late, and until when that counts.
    pressure: ((i32, bool), u64),
    numbers: u64,
    pub is_joint: bool,
    pub rivals: Option<Claim>,
    tempo: Tempo,
}

impl Ledger {
    pub fn new(tempo: Tempo) -> Self {
        let (
            members,
            priorities,
            listed,
            flights,
            last_landing,
            pressure,
            numbers,
            is_joint,
            rivals,
        ) = Default::default();
        Self {
            members,
            priorities,
            listed,
            flights,
            last_landing,
            pressure,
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

    fn press(&mut self, rank: Rank, now: u64) {
        if now >= self.pressure.1 || rank.urgency() >= self.pressure.0 {
            self.pressure = (rank.urgency(), now + VIGILANCE);
        }
    }

    pub fn lead(&mut self, number: u64, marks: Marks, now: u64) {
        self.press(self.members[&number].rank(), now);
        self.listed_member(number).unpaced = marks;
        self.flights.iter_mut().for_each(|flight| flight.parcel.is_overtaken = true);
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
    ) -> Option<Parcel> {
        if !self.is_busy(number, now) {
            self.level(number, now);
        }
        let rank = self.members[&number].rank();
        self.rivals
            .map(|rivals| rivals.rank)
            .into_iter()
            .chain([rank])
            .for_each(|rank| self.press(rank, now));
        let (urgency @ (_, has_deadline), _) = self.pressure;
        let limit = if has_deadline || urgency > rank.urgency() {
            self.tempo.parcel
        } else {
            self.tempo.slice
        };
        let (is_allowed, grace) = (self.allows(rank, now), self.tempo.grace);
        let member = self.listed_member(number);
        member.expected_until = now + if is_allowed { LONGEST_ISSUE } else { grace };
        member.waker = if is_allowed { None } else { waker() };
        is_allowed.then(|| Parcel::new(limit))
    }

    pub fn report(&mut self, number: u64, mut parcel: Parcel, marks: Marks, now: u64) {
        let member = self.listed_member(number);
        member.expected_until = now;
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

    /// Without its claim.
    pub fn standing(&self) -> Standing {
        let mut priorities = self.priorities.keys().copied();
        Standing {
            priorities: priorities
                .next()
                .map(|lowest| (lowest, priorities.next_back().unwrap_or(lowest))),
            is_special: self.priorities.values().any(|&(_, special)| special > 0),
            claim: None,
        }
    }

    pub fn needs_watching(&self, now: u64) -> bool {
        !self.flights.is_empty() || self.has_waiter() || self.is_joint && self.claim(now).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schedule::Piece;
    use std::sync::mpsc;

    /// A device that runs parcels one after another, fed by queues that always have another, each in its own process
    /// if `is_joint`. A queue's parcels take its time, and are predicted at half that. Returns each queue's part of a second.
    fn simulate(queues: &[(Terms, u64)], is_joint: bool) -> Vec<f64> {
        let mut ledgers: Vec<_> = (0..if is_joint { queues.len() } else { 1 })
            .map(|_| Ledger::new(Tempo::new(false, 1)))
            .collect();
        let ((sender, woken), count) = (mpsc::channel(), ledgers.len());
        for (number, (terms, _)) in queues.iter().enumerate() {
            ledgers[number % count].is_joint = is_joint;
            ledgers[number % count].set_terms(number as u64, Some(*terms));
            sender.send(number).unwrap();
        }
        let (mut busy_until, mut times, mut ends) =
            (0, vec![0.0; queues.len()], Vec::<Marks>::new());
        for now in (1..100_000).map(|tick| tick * 10_000) {
            let reached: Vec<_> = ends.extract_if(.., |end| end.0[0] <= now).collect();
            for process in 0..count {
                let others = ledgers.iter().enumerate().filter(|(other, _)| *other != process);
                ledgers[process].rivals =
                    others.filter_map(|(_, other)| other.claim(now)).reduce(Claim::with);
                ledgers[process].retire(&reached, now);
                ledgers[process].grant(now).into_iter().for_each(|wake| wake());
                while let Ok(number) = woken.try_recv() {
                    let (ledger, sender) = (&mut ledgers[number % count], sender.clone());
                    let waker = || Some(Box::new(move || sender.send(number).unwrap()) as Waker);
                    while let Some(mut parcel) = ledger.request(number as u64, now, waker.clone()) {
                        parcel.add(Piece::guessed(queues[number].1 / 2));
                        busy_until = busy_until.max(now) + queues[number].1;
                        times[number] += queues[number].1 as f64 / 1e9;
                        ends.push(Marks([busy_until; crate::executor::TIMELINES]));
                        ledger.report(
                            number as u64,
                            parcel,
                            Marks([busy_until; crate::executor::TIMELINES]),
                            now,
                        );
                    }
                }
            }
        }
        times
    }

    #[test]
    fn time_goes_by_priority_then_deadline_then_share() {
        let mut random = fastrand::Rng::with_seed(9);
        for round in 0..16 {
            let queue = |_| {
                let (priority, deadline) = (
                    random.i32(..).min(0).signum(),
                    random.choice([5, 9, u64::MAX, u64::MAX, u64::MAX, u64::MAX]).unwrap(),
                );
                (
                    Terms { priority, share: random.u32(20..100), deadline },
                    random.u64(200_000..900_000),
                )
            };
            let queues: Vec<_> = (0..4).map(queue).collect();
            let class = |terms: &Terms| (Reverse(terms.priority), terms.deadline);
            let best = queues.iter().map(|(terms, _)| class(terms)).min();
            let weights: Vec<_> = queues
                .iter()
                .map(
                    |(terms, _)| {
                        if Some(class(terms)) == best { f64::from(terms.share) } else { 0.0 }
                    },
                )
                .collect();
            let times = simulate(&queues, round % 2 == 1);
            let is_fair = times
                .iter()
                .zip(&weights)
                .all(|(time, weight)| (time - weight / weights.iter().sum::<f64>()).abs() < 0.02);
            assert!(is_fair, "{times:?} for {weights:?} in round {round}");
        }
    }
}
