//! Holds the orders of a stream that waits for another server, and those that have to come after them. The rest go on.

use crate::protocol::{Bound, Call, Command, Id, Order};
use bytes::BytesMut;
use gpuproxy_core::executor::Marks;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use std::collections::VecDeque;
use std::collections::hash_map::Entry;

/// A stream, a piece of memory or a timeline. The orders that share one keep their order.
pub type Keys = SmallVec<[Id; 8]>;

fn timeline_key(timeline: usize) -> Id {
    Id::MAX - timeline as Id
}

fn timeline_keys(marks: Marks) -> impl Iterator<Item = Id> {
    marks.points().map(|(timeline, _)| timeline_key(timeline))
}

fn command_keys(stream: Id, command: &Command) -> Keys {
    let mut keys: Keys = smallvec![stream];
    match *command {
        Command::Launch(ref launch) => {
            keys.extend(launch.bound.iter().filter_map(|(_, bound)| match bound {
                Bound::Span(span) => Some(span.buffer),
                Bound::Bytes(_) => None,
            }));
            keys.extend(launch.textures.iter().filter_map(|(_, image, _)| image.map(|(_, id)| id)));
        }
        Command::Write(rows, _) | Command::FillRect(rows, _) => keys.push(rows.hull.buffer),
        Command::WriteLast(span, _) | Command::Fill(span, _) => keys.push(span.buffer),
        Command::Copy { dst, src } => keys.extend([dst.buffer, src.buffer]),
        Command::CopyRect { dst, src } => keys.extend([dst.hull.buffer, src.hull.buffer]),
        Command::CopyImage { image, packed, .. } => keys.extend([image, packed.buffer]),
        Command::HandOver { object, .. } => keys.push(object),
        Command::Mark => {}
    }
    keys
}

fn order_keys(order: &Order) -> Keys {
    match *order {
        Order::Issue { stream, ref command, .. } => command_keys(stream, command),
        Order::Follow { stream, marks } => timeline_keys(marks).chain([stream]).collect(),
        Order::Point { stream, timeline, fetch } => [stream, timeline_key(timeline.into())]
            .into_iter()
            .chain(fetch.map(|it| it.buffer))
            .collect(),
        Order::SetPaced { stream, .. } | Order::Await { stream, .. } => smallvec![stream],
        Order::Release(id) | Order::Revive(id) => smallvec![id],
        _ => Keys::new(),
    }
}

pub fn call_keys(call: &Call) -> Keys {
    match *call {
        Call::Try(stream, ref command) => command_keys(stream, command),
        Call::Put { stream, rows, .. }
        | Call::Get { stream, rows, .. }
        | Call::Move { stream, rows, .. } => {
            smallvec![stream, rows.hull.buffer]
        }
        Call::Pull { dst: (stream, span), .. } => smallvec![stream, span.buffer],
        Call::AwaitUses { object, .. } => smallvec![object],
        Call::AwaitPoints(marks) => timeline_keys(marks).collect(),
        _ => Keys::new(),
    }
}

struct Held {
    frame: BytesMut,
    keys: Keys,
    /// It has to outlast this order, but holds up no other.
    kernel: Option<Id>,
    is_shut: bool,
}

/// What is to be done once a gate has opened.
#[derive(Debug, PartialEq)]
pub enum Due {
    Order(BytesMut),
    ReleaseKernel(Id),
    FailStream(Id),
}

/// Orders are known by their numbers.
#[derive(Default)]
pub struct Gates {
    held: FxHashMap<u64, Held>,
    lines: FxHashMap<Id, VecDeque<u64>>,
    shut: FxHashMap<Id, u64>,
    failed: FxHashSet<u64>,
    /// How many held launches each has, and whether the client has released it.
    kernels: FxHashMap<Id, (usize, bool)>,
    bytes: usize,
}

impl Gates {
    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether one of the first `count` orders is held, and has one of these keys.
    pub fn holds_up(&self, keys: &Keys, count: u64) -> bool {
        keys.iter().filter_map(|key| self.lines.get(key)).any(|line| line[0] < count)
    }

    /// False if the order, which `frame` is, can be carried out now.
    pub fn hold(&mut self, number: u64, order: &Order, frame: &[u8]) -> bool {
        let (mut keys, mut kernel, is_shut) =
            (order_keys(order), None, matches!(order, Order::Await { .. }));
        match order {
            Order::Release(id) if self.kernels.contains_key(id) => {
                self.kernels.entry(*id).or_default().1 = true;
                return true;
            }
            Order::Await { gate, .. } => _ = self.shut.insert(*gate, number),
            _ if !self.holds_up(&keys, number) => return false,
            Order::Issue { command: Command::Launch(launch), .. } => {
                self.kernels.entry(*kernel.insert(launch.kernel)).or_default().0 += 1;
            }
            _ => {}
        }
        keys.sort_unstable();
        keys.dedup();
        keys.iter().for_each(|&key| self.lines.entry(key).or_default().push_back(number));
        self.bytes += frame.len() + size_of::<Held>();
        self.held.insert(number, Held { frame: frame.into(), keys, kernel, is_shut });
        true
    }

    /// Only the first word on a gate counts.
    pub fn open(&mut self, gate: Id, is_reached: bool) -> Vec<Due> {
        let (mut due, mut next) = (Vec::new(), Vec::from_iter(self.shut.remove(&gate)));
        if let Some(&number) = next.first() {
            self.held.entry(number).and_modify(|held| held.is_shut = false);
            self.failed.extend((!is_reached).then_some(number));
        }
        while let Some(number) = next.pop() {
            let Some(Held { frame, keys, kernel, .. }) = self.take_if_first(number) else {
                continue;
            };
            self.bytes -= frame.len() + size_of::<Held>();
            due.push(if self.failed.remove(&number) {
                Due::FailStream(keys[0])
            } else {
                Due::Order(frame)
            });
            due.extend(kernel.filter(|&kernel| self.was_last_use(kernel)).map(Due::ReleaseKernel));
            for key in keys {
                let Entry::Occupied(mut line) = self.lines.entry(key) else { continue };
                line.get_mut().pop_front();
                match line.get().front() {
                    Some(&behind) => next.push(behind),
                    None => drop(line.remove()),
                }
            }
        }
        due
    }

    fn take_if_first(&mut self, number: u64) -> Option<Held> {
        let is_free = |held: &&Held| !held.is_shut && !self.holds_up(&held.keys, number);
        self.held.get(&number).filter(is_free)?;
        self.held.remove(&number)
    }

    /// True if the kernel is to be released now.
    fn was_last_use(&mut self, kernel: Id) -> bool {
        let Entry::Occupied(mut entry) = self.kernels.entry(kernel) else { return false };
        entry.get_mut().0 -= 1;
        entry.get().0 == 0 && entry.remove().1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::{Launch, Span};

    const KERNEL: Id = 99;

    fn launch(stream: Id, buffer: Id) -> Order<'static> {
        let bound = smallvec![(0, Bound::Span(Span { buffer, offset: 0, size: 4 }))];
        let launch = Launch {
            kernel: KERNEL,
            groups: [1; 3],
            part: None,
            bound,
            textures: vec![],
            push: Default::default(),
        };
        Order::Issue { stream, timed: false, command: Command::Launch(launch) }
    }

    fn wait(stream: Id, gate: Id) -> Order<'static> {
        Order::Await { stream, gate, peer: 0, marks: Marks::default(), after: 0 }
    }

    #[test]
    fn an_order_runs_as_soon_as_its_gate_is_open_and_all_before_it_with_its_keys_have_run() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..200 {
            let (mut gates, mut waiting, mut shut) =
                (Gates::default(), Vec::<(u64, Keys)>::new(), Vec::new());
            for number in 0..100_u64 {
                let mut ran = Vec::new();
                if random.u8(..5) == 0 && !shut.is_empty() {
                    let due = gates.open(shut.swap_remove(random.usize(..shut.len())), true);
                    ran.extend(due.iter().map(|due| match due {
                        Due::Order(frame) => u64::from(frame[0]),
                        other => panic!("{other:?}"),
                    }));
                }
                let (stream, is_gate) = (random.u64(..4), random.u8(..6) == 0);
                let order =
                    if is_gate { wait(stream, number) } else { launch(stream, random.u64(10..20)) };
                shut.extend(is_gate.then_some(number));
                waiting.push((number, order_keys(&order)));
                ran.extend((!gates.hold(number, &order, &[number as u8])).then_some(number));
                let is_free = |waiting: &[(u64, Keys)], at: usize| {
                    let shares = |(_, keys): &(u64, Keys)| {
                        keys.iter().any(|key| waiting[at].1.contains(key))
                    };
                    !shut.contains(&waiting[at].0) && !waiting[..at].iter().any(shares)
                };
                for number in ran {
                    let at = waiting.iter().position(|(known, _)| *known == number).unwrap();
                    assert!(is_free(&waiting, at));
                    waiting.remove(at);
                }
                assert!((0..waiting.len()).all(|at| !is_free(&waiting, at)));
            }
        }
    }

    #[test]
    fn a_kernel_outlasts_its_held_launches() {
        let mut gates = Gates::default();
        let orders = [wait(1, 5), launch(1, 10), Order::Release(KERNEL)];
        assert!((0..).zip(&orders).all(|(number, order)| gates.hold(number, order, &[7])));
        assert_eq!(
            gates.open(5, false),
            [Due::FailStream(1), Due::Order([7][..].into()), Due::ReleaseKernel(KERNEL)]
        );
        assert!(gates.is_empty() && gates.bytes() == 0 && gates.open(5, true).is_empty());
    }
}
