//! One queue's commands on their way to a server. Small ones are orders; those that move much data, or any to the
//! client, keep their thread until that is done.

use super::encode::{launch, rows, span};
use super::executor::{HostRows, Object, RemoteDevice};
use super::hosted::HostedUse;
use crate::protocol::{self, Call, Direction, Id, MAX_FETCHED_BYTES, Order, Rows};
use gpuproxy_core::command::{self, Command, Launch, Payload};
use gpuproxy_core::executor::{Executor, Issue, Marks, Patience, Stamp, Stream, TIMELINES};
use gpuproxy_core::host_copy::{HostCopy, append_rows};
use gpuproxy_core::rect::Pitches;
use gpuproxy_core::{Placement, Result, trace};
use serde_bytes::Bytes;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};

pub const MAX_INLINE_WRITE: u64 = 64 << 10;
/// More is quicker through shared memory.
const MAX_FETCHED_LOCALLY: u64 = 8 << 10;
const MAX_HELD_BYTES: u64 = 16 << 20;
const ORDER_BYTES: u64 = 256;
/// A timeline's points are reached in order, so these have their own.
const URGENT_TIMELINE: usize = TIMELINES - 2;
const TIMED_TIMELINE: usize = TIMELINES - 1;

pub struct RemoteStream {
    device: Arc<RemoteDevice>,
    id: Id,
    timeline: usize,
    last_point: Cell<u64>,
    has_new_work: Cell<bool>,
    /// About what the server keeps for it while it follows a peer.
    held_bytes: Cell<u64>,
    /// Of the timed commands since the last point.
    stamps: RefCell<Vec<Stamp>>,
}

impl RemoteStream {
    pub fn new(device: Arc<RemoteDevice>, priority: i32, timed: bool) -> Self {
        let mut users = device.timeline_users.lock();
        let timeline = match priority {
            _ if timed => TIMED_TIMELINE,
            1.. => URGENT_TIMELINE,
            _ => (0..URGENT_TIMELINE).min_by_key(|&timeline| users[timeline]).unwrap_or(0),
        };
        users[timeline] += 1;
        drop(users);
        let (id, (last_point, has_new_work, held_bytes, stamps)) =
            (device.link.new_id(), Default::default());
        device.link.order(&Order::CreateStream { stream: id, priority, timed });
        Self { device, id, timeline, last_point, has_new_work, held_bytes, stamps }
    }

    fn order(&self, command: protocol::Command, timed: bool) {
        self.has_new_work.set(true);
        self.device.link.order(&Order::Issue { stream: self.id, timed, command });
    }

    /// Whether the server builds another form of the kernel for it. An order that fails loses the device, so such a
    /// launch is a call.
    fn may_be_refused(&self, launch: &Launch) -> bool {
        let most = self.device.info().limits.max_groups;
        !launch.textures.is_empty()
            || launch.kernel.interface().bindings.iter().any(|binding| binding.count.is_none())
            || !launch.kernel.is_native() && (0..3).any(|axis| launch.groups[axis] > most[axis])
    }

    fn stamp(&self, stamps: [Stamp; 2]) {
        self.stamps.borrow_mut().extend(stamps);
        self.order(protocol::Command::Mark, true);
    }

    /// # Safety
    /// As [`Stream::issue`].
    unsafe fn issue_with(
        &self,
        command: &Command,
        patience: Patience,
        stamps: Option<&[Stamp; 2]>,
    ) -> Result<Issue> {
        let mut hosted = Vec::new();
        command.each_use(&mut |used| {
            if let command::Object::Buffer(buffer) = used.object {
                let object = Object::of(buffer.resource());
                if used.writes && object.is_blank.load(SeqCst) {
                    object.is_blank.store(false, SeqCst);
                }
                hosted.extend(HostedUse::of(object, &used));
            }
        });
        let may_block = match (&hosted[..], command) {
            ([], _) => is_bulk(command),
            ([host], Command::Copy { .. }) => !host.is_quick_source(),
            _ => true,
        };
        if patience == Patience::Immediate && may_block {
            return Ok(Issue::WouldBlock);
        }
        stamps.inspect(|[start, _]| self.stamp([Stamp::default(), start.clone()]));
        // SAFETY: the caller's promise.
        let send = || unsafe { self.send(command) };
        match (&hosted[..], command) {
            ([], _) => send(),
            // A copy to or from the host's memory needs no shadow.
            ([host], Command::Copy { dst, src }) => host.lend(|address, is_written| {
                let rows = Rows::from(span(if is_written { src } else { dst }));
                let host = (address, rows.pitches);
                // SAFETY: the host's range is as large as the other.
                unsafe { if is_written { self.read(rows, host) } else { self.write(rows, host) } }
            }),
            _ => self.device.with_shadows(self.id, hosted, send),
        }?;
        stamps.inspect(|[_, end]| self.stamp([Stamp::default(), end.clone()]));
        self.device.link.check_health().map(|()| Issue::Issued)
    }

    /// # Safety
    /// The same.
    unsafe fn send(&self, command: &Command) -> Result<()> {
        use protocol::Command as Sent;
        let source = |payload: &Payload| match payload {
            Payload::Bytes(bytes) => bytes.as_ptr().cast_mut(),
            Payload::Loan(loan) => loan.address(),
        };
        let linear = |region| Rows::from(span(region));
        // SAFETY: a command's host memory has its rows.
        let sent = unsafe {
            match command {
                Command::Write { dst, src } => {
                    return self.write(linear(dst), (source(src), linear(dst).pitches));
                }
                Command::WriteRect { dst, src, host } => {
                    return self.write(rows(dst), (source(src), *host));
                }
                Command::Read { src, dst } => {
                    return self.read(linear(src), (dst.address(), linear(src).pitches));
                }
                Command::ReadRect { src, dst, host } => {
                    return self.read(rows(src), (dst.address(), *host));
                }
                Command::Replay(sequence) => {
                    return sequence.commands().try_for_each(|it| self.send(it));
                }
                Command::Migrate(_) | Command::Mark => return Ok(()),
                Command::HandOver { object, outward } => {
                    Sent::HandOver { object: Object::of(object.resource()).id, outward: *outward }
                }
                Command::Launch(given) if self.may_be_refused(given) => {
                    self.has_new_work.set(true);
                    return self.device.link.call(Call::Try(self.id, Sent::Launch(launch(given))));
                }
                Command::Launch(given) => Sent::Launch(launch(given)),
                Command::WriteLast { dst, bytes } => Sent::WriteLast(span(dst), Bytes::new(bytes)),
                Command::Copy { dst, src } => Sent::Copy { dst: span(dst), src: span(src) },
                Command::CopyRect { dst, src } => Sent::CopyRect { dst: rows(dst), src: rows(src) },
                Command::Fill { dst, pattern } => Sent::Fill(span(dst), Bytes::new(pattern)),
                Command::FillRect { dst, pattern } => {
                    Sent::FillRect(rows(dst), Bytes::new(pattern))
                }
                Command::CopyImage(copy) => Sent::CopyImage {
                    image: Object::of(copy.image.resource()).id,
                    area: copy.area,
                    packed: span(&copy.packed),
                    to_image: copy.to_image,
                },
            }
        };
        self.order(sent, false);
        Ok(())
    }

    /// # Safety
    /// As [`RemoteDevice::transfer`].
    unsafe fn write(&self, rows: Rows, host: HostRows) -> Result<()> {
        if rows.bytes() > MAX_INLINE_WRITE {
            // SAFETY: the caller's promise.
            return unsafe { self.transfer(rows, host, Direction::ToServer) };
        }
        trace::path("remote", rows.bytes(), format_args!("Inline"));
        let mut packed = Vec::with_capacity(rows.bytes() as usize);
        // SAFETY: the caller's promise.
        unsafe { append_rows(host.0, host.1, rows.extent, &mut packed) };
        self.order(protocol::Command::Write(rows, Bytes::new(&packed)), false);
        Ok(())
    }

    /// # Safety
    /// The same.
    unsafe fn read(&self, rows: Rows, host: HostRows) -> Result<()> {
        // A timeline's points are reached in order, and another stream's may be far off.
        let is_next = || {
            self.device.timeline_users.lock()[self.timeline] == 1
                || self.device.link.has_reached_all(self.timeline)
        };
        let most =
            if self.device.link.route.is_local() { MAX_FETCHED_LOCALLY } else { MAX_FETCHED_BYTES };
        if rows.hull.size <= most && rows.pitches.is_dense(rows.extent) && is_next() {
            let (link, fetched) = (&self.device.link, Arc::<OnceLock<_>>::default());
            self.has_new_work.set(false);
            self.last_point.set(link.add_point(
                self.id,
                self.timeline,
                self.stamps.take(),
                Some((rows.hull, fetched.clone())),
            ));
            link.wait(self.marks(), None)?;
            if let Some(bytes) = fetched.get().filter(|bytes| bytes.len() as u64 == rows.bytes()) {
                trace::path("remote", rows.bytes(), format_args!("Inline"));
                let src = (bytes.as_ptr(), Pitches::packed(rows.extent, 1));
                // SAFETY: the caller's promise, and the bytes are the rows with no gaps.
                unsafe { self.device.crew.copy(HostCopy { dst: host, src, extent: rows.extent }) };
                return Ok(());
            }
        }
        // SAFETY: the caller's promise.
        unsafe { self.transfer(rows, host, Direction::FromServer) }
    }

    /// # Safety
    /// The same.
    unsafe fn transfer(&self, rows: Rows, host: HostRows, direction: Direction) -> Result<()> {
        let has_ended =
            direction == Direction::FromServer || self.device.share_of(rows, host).is_some();
        self.has_new_work.set(true);
        // SAFETY: the caller's promise.
        unsafe { self.device.transfer(self.id, rows, host, direction) }?;
        // If all before it is complete, only times are left to hear of.
        self.has_new_work.set(!has_ended || !self.stamps.borrow().is_empty());
        Ok(())
    }
}

fn written_bytes(command: &Command) -> u64 {
    match command {
        Command::Write { dst, .. } => dst.size,
        Command::WriteRect { dst, .. } => rows(dst).bytes(),
        _ => 0,
    }
}

fn is_bulk(command: &Command) -> bool {
    written_bytes(command) > MAX_INLINE_WRITE
        || matches!(command, Command::Read { .. } | Command::ReadRect { .. })
}

impl Stream for RemoteStream {
    unsafe fn issue(&mut self, command: &Command, patience: Patience) -> Result<Issue> {
        // SAFETY: the caller's promise.
        unsafe { self.issue_with(command, patience, None) }
    }

    unsafe fn issue_timed(
        &mut self,
        command: &Command,
        patience: Patience,
        stamps: &[Stamp; 2],
    ) -> Result<Issue> {
        // SAFETY: the caller's promise.
        unsafe { self.issue_with(command, patience, Some(stamps)) }
    }

    fn can_slice(&self, given: &Launch, patience: Patience) -> Option<bool> {
        let is_copied = |(_, bound): &(usize, command::Bound)| matches!(bound, command::Bound::Region(region) if region.buffer.placement() != Placement::Device);
        if given.bound.iter().any(is_copied) {
            return Some(false);
        }
        let ask = || self.device.link.call(Call::CanSlice(self.id, launch(given))).unwrap_or(false);
        (patience == Patience::MayBlock).then(ask)
    }

    fn set_paced(&mut self, is_paced: bool) {
        self.device.link.order(&Order::SetPaced { stream: self.id, is_paced });
    }

    fn marks(&self) -> Marks {
        if self.has_new_work.take() {
            self.last_point.set(self.device.link.add_point(
                self.id,
                self.timeline,
                self.stamps.take(),
                None,
            ));
        }
        let mut marks = Marks::default();
        marks.0[self.timeline] = self.last_point.get();
        marks
    }

    fn native_handle(&self) -> u64 {
        0
    }

    fn follow(&mut self, marks: Marks) -> Result<()> {
        self.has_new_work.set(true);
        self.device.link.order(&Order::Follow { stream: self.id, marks });
        self.device.link.check_health()
    }

    fn follow_peer(&mut self, peer: &dyn Executor, marks: Marks) -> bool {
        // A held point would hold up those of the timeline's other streams.
        let is_alone = self.device.timeline_users.lock()[self.timeline] == 1;
        let peer = (peer as &dyn Any).downcast_ref::<RemoteDevice>().filter(|_| is_alone);
        let Some(visit) = peer.and_then(|peer| self.device.visit(&peer.link)) else { return false };
        self.has_new_work.set(true);
        visit.follow(self.id, marks);
        true
    }

    /// Those that are orders.
    fn can_hold(&self, command: &Command) -> bool {
        let mut is_hosted = false;
        command.each_use(&mut |used| {
            is_hosted |= matches!(used.object, command::Object::Buffer(it) if it.placement() != Placement::Device);
        });
        self.held_bytes.set(self.held_bytes.get() + ORDER_BYTES + written_bytes(command));
        !is_hosted
            && self.held_bytes.get() <= MAX_HELD_BYTES
            && match command {
                Command::Launch(launch) => !self.may_be_refused(launch),
                Command::Replay(sequence) => sequence.commands().all(|it| self.can_hold(it)),
                other => !is_bulk(other),
            }
    }

    fn leave_peers(&mut self) {
        self.held_bytes.set(0);
        self.device.link.order(&Order::Revive(self.id));
    }
}

impl Drop for RemoteStream {
    fn drop(&mut self) {
        self.device.timeline_users.lock()[self.timeline] -= 1;
        self.device.link.order(&Order::Release(self.id));
    }
}
