//! Moves and fills bytes. `plan` chooses a path, and the other files follow one.

mod blank;
mod copy;
mod crew;
mod fill;
mod peer;
mod pinned;
mod plan;
mod read;
mod rects;
mod staging;
mod write;

pub use crew::Crew;
pub(super) use pinned::{Pin, PinnedRanges};
pub(super) use staging::Staging;

use super::storage::Access;
use super::stream::EngineStream;
use crate::Result;
use crate::executor::{Marks, Patience};
use plan::{Reach, Request};
use std::ops::Range;

impl EngineStream {
    #[inline]
    fn request(&self, access: Access) -> Result<Request> {
        let Access { span, .. } = access;
        let reach = match span.mapping() {
            None => Reach::Unmapped,
            Some(mapping) if mapping.cached => Reach::Cached,
            Some(_) => Reach::WriteCombined,
        };
        let idle = reach != Reach::Unmapped && self.is_idle(access)?;
        Ok(Request { size: span.size, reach, idle, writes_in_a_row: self.writes_in_a_row })
    }

    /// Whether `marks` are reached, after waiting for them if the caller may block.
    fn reach(&self, marks: Marks, patience: Patience) -> Result<bool> {
        match patience {
            Patience::Immediate => self.engine.has_reached(marks),
            Patience::MayBlock => self.engine.finish(marks).map(|()| true),
        }
    }

    /// What may still write to `host` memory, and so comes before this stream's next use of it.
    fn host_writers(&self, host: &Range<usize>) -> Marks {
        let mut marks = self.followed;
        if let Some((delivered, hull)) = &self.deliveries
            && hull.start < host.end
            && host.start < hull.end
        {
            marks.merge(delivered);
        }
        marks
    }
}
