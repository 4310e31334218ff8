//! Waits for other devices' work that the stream does by itself, as between two servers.

use super::Turn;
use crate::Device;
use crate::command::Command;
use crate::event::{Completion, Resolution};
use crate::executor::{Marks, Waker};
use crate::schedule::Mode;
use crate::spread::Claims;
use crate::sync::Mutex;
use std::time::Instant;

impl Turn {
    /// Whether it may go to the stream before the followed work has ended. It may then be dropped there, so nothing
    /// here can rest on its having run.
    #[cold]
    pub(super) fn can_send_ahead(&self, command: &Command) -> bool {
        self.seat_in(Mode::Free).is_some()
            && self.stream.can_hold(command)
            && !Claims::are_needed(command)
    }

    /// Whether the followed work has ended. If not, what `waker` supplies is called when that may have changed.
    pub(super) fn catch_up(&mut self, waker: impl Fn() -> Option<Waker>) -> bool {
        let Some(followed) = self.followed.as_ref().map(|it| it.lock().clone()) else {
            return true;
        };
        let Some(outcome) = followed.poll(waker) else { return false };
        self.leave_peers();
        self.note_failed_wait(outcome);
        true
    }

    pub(super) fn leave_peers(&mut self) {
        if self.followed.take().is_some() {
            self.stream.leave_peers();
        }
    }

    /// Leaves the wait for other devices' work to the stream, if it can do that.
    pub(super) fn follow_peers(&mut self, elsewhere: &Resolution) -> bool {
        let is_plain = elsewhere.outcome.is_ok() && self.seat_in(Mode::Free).is_some();
        is_plain
            && elsewhere.work.iter().all(|(device, marks)| {
                let follows =
                    device.executor().is_ok_and(|peer| self.stream.follow_peer(&**peer, *marks));
                if follows {
                    self.note_followed(Resolution::on_device(device, *marks));
                }
                follows
            })
    }

    fn note_followed(&mut self, work: Resolution) {
        let followed = self
            .followed
            .get_or_insert_with(|| Mutex::new(Resolution::on_host(Ok(()))).into())
            .clone();
        followed.lock().merge(work.clone());
        // Or an idle queue would keep that device open, and fail if it were lost long afterwards.
        Completion::of(work).when_complete(move |_| {
            let is_reached = |(device, marks): &mut (Device, Marks)| {
                matches!(device.wait(*marks, Some(Instant::now())), Ok(true))
            };
            followed.lock().work.retain(|work| !is_reached(work));
        });
    }
}
