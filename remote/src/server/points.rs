//! The client's timelines: what each point stands for on the device, and telling the client when it is reached.

use super::stream::Fetch;
use crate::channel::Writer;
use crate::protocol::Report;
use gpuproxy_core::executor::{Executor, Marks, Stamp, TIMELINES};
use gpuproxy_core::{Result, clock, error};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Instant;

pub(super) struct Point {
    pub marks: Marks,
    pub stamps: Vec<Stamp>,
    pub fetch: Option<Fetch>,
}

#[derive(Default)]
struct Timeline {
    reached: u64,
    /// The marks of each include those of the ones before it.
    pending: VecDeque<Point>,
    is_watched: bool,
}

pub(super) struct Points {
    /// Taken before the writer.
    timelines: Mutex<[Timeline; TIMELINES]>,
    writer: Mutex<Writer>,
}

impl Points {
    pub fn new(writer: Writer) -> Arc<Self> {
        Arc::new(Self { timelines: Mutex::default(), writer: writer.into() })
    }

    pub fn add(&self, timeline: u8, mut point: Point) -> Result<()> {
        let mut timelines = self.timelines.lock();
        let found = timelines.get_mut(usize::from(timeline));
        let pending = &mut found
            .ok_or_else(|| error!(InvalidValue, "there is no timeline {timeline}"))?
            .pending;
        pending.back().inspect(|earlier| point.marks.merge(&earlier.marks));
        pending.push_back(point);
        Ok(())
    }

    /// The device's marks that the client's stand for.
    pub fn behind(&self, points: Marks) -> Marks {
        let mut marks = Marks::default();
        for (timeline, point) in self.timelines.lock().iter().zip(points.0) {
            let pending = point
                .checked_sub(timeline.reached + 1)
                .and_then(|at| timeline.pending.get(at as usize));
            pending.inspect(|own| marks.merge(&own.marks));
        }
        marks
    }

    /// A client that is gone is noticed by the thread that reads from it.
    pub fn send(&self, report: &Report) {
        _ = self.writer.lock().send(report);
    }

    /// Reports what has been reached. True if more is pending.
    pub fn report(&self, executor: &Arc<dyn Executor>) -> bool {
        let mut timelines = self.timelines.lock();
        for (index, timeline) in (0..).zip(&mut *timelines) {
            let (before, mut times, mut fetched) = (timeline.reached, Vec::new(), Vec::new());
            while let Some(Point { marks, stamps, .. }) = timeline.pending.front() {
                match executor.wait(*marks, Some(Instant::now())) {
                    Ok(true) => times.extend(stamps.iter().map(|stamp| stamp.load(SeqCst))),
                    Ok(false) => break,
                    Err(loss) => {
                        self.send(&Report::Lost(loss));
                        // Only once a wait on its own lanes has failed is nothing written to what a point fetches.
                        timeline
                            .pending
                            .drain(..)
                            .for_each(|point| _ = executor.wait(point.marks, None));
                        return false;
                    }
                }
                let fetch = timeline.pending.pop_front().and_then(|point| point.fetch);
                fetched.extend(fetch.map(|(bytes, is_whole)| is_whole.then(|| bytes.into())));
                timeline.reached += 1;
            }
            if timeline.reached > before {
                self.send(&Report::Reached {
                    timeline: index,
                    points: timeline.reached,
                    times,
                    fetched,
                    now: clock::now(),
                });
            }
        }
        timelines.iter().any(|timeline| !timeline.pending.is_empty())
    }

    /// Has the device's threads report whatever is pending.
    pub fn watch(self: &Arc<Self>, executor: &Arc<dyn Executor>) {
        let first_unwatched = |(index, timeline): (usize, &mut Timeline)| {
            let Point { marks, .. } = timeline.pending.front()?;
            (!std::mem::replace(&mut timeline.is_watched, true)).then_some((index, *marks))
        };
        let unwatched: Vec<_> =
            self.timelines.lock().iter_mut().enumerate().filter_map(first_unwatched).collect();
        for (index, marks) in unwatched {
            let (points, its_executor) = (self.clone(), executor.clone());
            let wake = move || {
                points.timelines.lock()[index].is_watched = false;
                points.report(&its_executor);
                points.watch(&its_executor);
            };
            executor.notify(marks, Box::new(wake));
        }
    }
}
