//! One queue's row of the trace. A command is written once the device has given its times.

use super::{add, is_on, microseconds, naming, take_paths, timestamp};
use crate::Device;
use crate::command::{Command, Object};
use crate::event::Span;
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Rows are numbered like threads, and devices like processes: above any that Linux has.
static NUMBERS: AtomicU64 = AtomicU64::new(1 << 22);
/// By row.
static UNWRITTEN: Mutex<BTreeMap<u64, VecDeque<Unwritten>>> = Mutex::new(BTreeMap::new());
/// Of the objects of one command, those that are named.
const MAX_OBJECTS: usize = 16;

/// A command's place in the trace.
#[derive(Clone)]
pub(crate) struct Origin {
    device: u64,
    row: u64,
    span: Span,
}

/// The last commands that an event stands for: one of each queue.
#[derive(Clone, Default)]
pub(crate) struct Origins(Option<Arc<Vec<Origin>>>);

impl Origins {
    pub fn merge(&mut self, other: &Self) {
        for origin in other.iter() {
            let own = Arc::make_mut(self.0.get_or_insert_default());
            match own.iter_mut().find(|known| known.row == origin.row) {
                Some(known) if known.span.submitted < origin.span.submitted => {
                    *known = origin.clone()
                }
                Some(_) => {}
                None => own.push(origin.clone()),
            }
        }
    }

    fn iter(&self) -> impl Iterator<Item = &Origin> {
        self.0.iter().flat_map(|origins| origins.iter())
    }
}

struct Unwritten {
    origin: Origin,
    name: String,
    details: Value,
    awaited: Origins,
}

pub(crate) struct Track {
    device: u64,
    row: u64,
    label: Option<String>,
    /// What its next command comes after.
    awaited: Origins,
    pub last: Origins,
    /// From which a migration for the next command is counted.
    mark: Option<Span>,
}

impl Track {
    pub fn new(device: &Device) -> Self {
        let number = || NUMBERS.fetch_add(1, Relaxed);
        let device = *device.trace_number().get_or_init(|| {
            let (own, name) =
                (number(), format!("{} ({})", device.adapter().selector(), device.info().name));
            add(naming("process_name", own, 0, &name));
            own
        });
        let track = Self {
            device,
            row: number(),
            label: None,
            awaited: Origins::default(),
            last: Origins::default(),
            mark: None,
        };
        track.set_name("queue");
        track
    }

    pub fn set_name(&self, name: &str) {
        add(naming("thread_name", self.device, self.row, name));
    }

    pub fn set_label(&mut self, label: Option<String>) {
        self.label = label;
    }

    pub fn wait_for(&mut self, origins: &Origins) {
        self.awaited.merge(origins);
    }

    /// Of a command that this thread has just issued.
    pub fn add(&mut self, command: &Command, mut span: Span) {
        if matches!(command, Command::Mark) {
            self.mark = Some(span);
            return;
        }
        let paths = take_paths();
        if let Some(mark) =
            self.mark.take().filter(|_| paths.iter().any(|it| it.starts_with("migration")))
        {
            span = Span { end: span.end, ..mark };
        }
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        command.each_use(&mut |used| {
            let list = if used.writes { &mut writes } else { &mut reads };
            if list.len() < MAX_OBJECTS {
                list.push(match used.object {
                    Object::Buffer(buffer) => format!("{:?} of {buffer}", used.range),
                    Object::Image(image) => format!("an image of {} bytes", image.bytes()),
                });
            }
        });
        let mut details = json!({"command": command.name()});
        // One that the library made from another was never queued by itself.
        if span.queued != 0 {
            details["held_us"] = microseconds(span.submitted - span.queued).into();
        }
        for (key, list) in [("path", paths), ("reads", reads), ("writes", writes)] {
            if !list.is_empty() {
                details[key] = list.join("; ").into();
            }
        }
        let mut name = command.name().to_owned();
        if let Command::Launch(launch) = command {
            name = launch.kernel.name().into();
            details["groups"] = format!("{:?}", launch.groups).into();
            if let Some(part) = &launch.part {
                details["slice"] = format!("{:?} from {:?}", part.size, part.first).into();
            }
        }
        let origin = Origin { device: self.device, row: self.row, span };
        self.last = Origins(Some(vec![origin.clone()].into()));
        let (name, awaited) =
            (self.label.clone().unwrap_or(name), std::mem::take(&mut self.awaited));
        UNWRITTEN.lock().entry(self.row).or_default().push_back(Unwritten {
            origin,
            name,
            details,
            awaited,
        });
    }
}

impl Unwritten {
    fn write(self) {
        let record = |Origin { device, row, span }: &Origin, phase: &str, mut rest: Value| {
            (rest["pid"], rest["tid"], rest["ph"]) =
                ((*device).into(), (*row).into(), phase.into());
            rest["ts"] = timestamp(span.times().start).into();
            add(rest);
        };
        let times = self.origin.span.times();
        // A viewer drops a slice that rounding makes overlap the next.
        let length = microseconds((times.end - times.start).saturating_sub(1));
        record(
            &self.origin,
            "X",
            json!({"cat": "command", "name": self.name, "dur": length, "args": self.details}),
        );
        for before in
            self.awaited.iter().filter(|it| it.row != self.origin.row && it.span.has_ended())
        {
            let arrow = json!({"cat": "dependency", "name": "event", "bp": "e", "id": NUMBERS.fetch_add(1, Relaxed)});
            record(before, "s", arrow.clone());
            record(&self.origin, "f", arrow);
        }
    }
}

/// For wherever the host may have learned that commands are complete.
#[inline]
pub(crate) fn write_completed() {
    #[cold]
    fn write() {
        UNWRITTEN.lock().retain(|_, row| {
            while row.front().is_some_and(|first| first.origin.span.has_ended()) {
                row.pop_front().into_iter().for_each(Unwritten::write);
            }
            !row.is_empty()
        });
    }
    if is_on() {
        write();
    }
}
