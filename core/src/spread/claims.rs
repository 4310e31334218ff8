//! Makes the replicas that a command uses current before it is issued, and the others stale afterwards.

use super::{Counter, Membership, Spread, link};
use crate::Result;
use crate::command::{Command, Use};
use crate::executor::Patience;
use crate::image::Backing;
use crate::rect::Layout;
use parking_lot::MutexGuard;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// Held from before a command is issued until after.
#[derive(Default)]
pub(crate) struct Claims<'a>(SmallVec<[Claim<'a>; 2]>);

/// A replica, and the list of those that are current.
type Claim<'a> = (&'a Membership, MutexGuard<'a, Vec<Backing>>);

/// In one order for every command, so that two cannot each hold what the other waits for.
fn spread_uses<'a>(command: &'a Command) -> SmallVec<[(&'a Membership, Use<'a>); 4]> {
    let mut uses = SmallVec::<[(&Membership, Use); 4]>::new();
    command.each_use(&mut |it| {
        uses.extend(it.object.copies().0.get().map(|membership| &**membership).zip(Some(it)));
    });
    uses.sort_by_key(|(membership, _)| Arc::as_ptr(&membership.spread));
    uses
}

impl Spread {
    pub(super) fn carry(&self, dst: &Backing, src: &Backing, range: Range<u64>) -> Result<()> {
        let moved = link::carry(dst, src, self.shape.as_ref(), range).map_err(|error| {
            error.context(format_args!(
                "moving data from {} to {}",
                src.device().info().name,
                dst.device().info().name
            ))
        })?;
        self.migrated_bytes.fetch_add(moved, Relaxed);
        Ok(())
    }

    /// The first bytes of it that are in use. No lock may be held.
    fn content_size(&self) -> Result<u64> {
        let Some(Counter { spread, offset }) = self.counter.lock().clone() else {
            return Ok(u64::MAX);
        };
        let holder = spread.as_deref().unwrap_or(self).current.lock()[0].clone();
        let (Backing::Rows(holder), mut word) = (holder, [0; 8]) else { return Ok(u64::MAX) };
        holder.device().direct_queue()?.read(&holder, offset, &mut word)?;
        Ok(u64::from_le_bytes(word).max(if spread.is_none() { offset + 8 } else { 0 }))
    }
}

impl Membership {
    fn is_copy_of_exposed(&self) -> bool {
        self.spread.is_exposed && !self.bare.is(&self.spread.home)
    }

    /// The host may be using the bytes between a rect's rows.
    fn write_back(&self, written: &Use) -> Result<()> {
        let (Some((pitches, extent)), Backing::Rows(home), Backing::Rows(own)) =
            (written.rows, &self.spread.home, &self.bare)
        else {
            return self.spread.carry(&self.spread.home, &self.bare, written.range.clone());
        };
        let layout = Layout {
            origin: [written.range.start, 0, 0],
            row_pitch: pitches.row,
            slice_pitch: pitches.slice,
        };
        // SAFETY: the rect lies in the buffer, all of which is at that address.
        unsafe {
            own.device().direct_queue()?.read_rect_raw(
                own,
                &layout,
                home.host_address()?.as_ptr(),
                &layout,
                extent,
            )
        }
    }

    fn is_among(&self, current: &[Backing]) -> bool {
        current.iter().any(|it| it.is(&self.bare))
    }
}

impl<'a> Claims<'a> {
    pub fn are_needed(command: &Command) -> bool {
        !spread_uses(command).is_empty()
    }

    /// `None` if it would have to wait. `drain` waits for the queue's earlier commands.
    pub fn take(
        command: &'a Command,
        patience: Patience,
        drain: impl Fn() -> Result<()>,
    ) -> Result<Option<Self>> {
        let (uses, mut claims, may_block) =
            (spread_uses(command), Self::default(), patience == Patience::MayBlock);
        let objects = || uses.chunk_by(|(a, _), (b, _)| Arc::ptr_eq(&a.spread, &b.spread));
        let content_size = |own: &Membership| {
            let is_stale =
                may_block && !own.spread.is_exposed && !own.is_among(&own.spread.current.lock());
            if is_stale { own.spread.content_size() } else { Ok(u64::MAX) }
        };
        let sizes: SmallVec<[_; 4]> =
            objects().map(|uses| content_size(uses[0].0)).collect::<Result<_>>()?;
        for (uses, size) in objects().zip(sizes) {
            let (own, spread) = (uses[0].0, &*uses[0].0.spread);
            let Some(mut current) =
                (if may_block { Some(spread.current.lock()) } else { spread.current.try_lock() })
            else {
                return Ok(None);
            };
            let is_replaced =
                uses.iter().all(|(_, it)| it.overwrites && it.range == (0..it.object.size()));
            if own.is_copy_of_exposed() {
                if !may_block {
                    return Ok(None);
                }
                // An earlier read may be filling that memory.
                drain()?;
                let mut needed = uses.iter().filter(|(_, it)| !it.overwrites);
                needed.try_for_each(|(_, it)| {
                    spread.carry(&own.bare, &spread.home, it.range.clone())
                })?;
            } else if !spread.is_exposed && !own.is_among(&current) && !is_replaced {
                if !may_block {
                    return Ok(None);
                }
                // Any that is current will do, and a lost device's will not.
                let source =
                    current.iter().find(|it| it.device().executor().is_ok()).unwrap_or(&current[0]);
                spread.carry(&own.bare, source, 0..size)?;
                current.push(own.bare.clone());
            }
            claims.0.push((own, current));
        }
        Ok(Some(claims))
    }

    /// Once the command has been issued. An object may have got its first replica since the claims were taken.
    pub fn settle(mut self, command: &'a Command) -> Result<()> {
        let mut unclaimed = SmallVec::<[_; 2]>::new();
        for (own, written) in spread_uses(command).into_iter().filter(|(_, it)| it.writes) {
            match self.0.iter_mut().find(|(claimed, _)| Arc::ptr_eq(&claimed.spread, &own.spread)) {
                _ if own.is_copy_of_exposed() => own.write_back(&written)?,
                _ if own.spread.is_exposed => {}
                Some((_, current)) => make_only(current, own),
                None => unclaimed.push(own),
            }
        }
        drop(self);
        unclaimed.into_iter().for_each(|own| make_only(&mut own.spread.current.lock(), own));
        Ok(())
    }
}

fn make_only(current: &mut Vec<Backing>, own: &Membership) {
    if current.len() > 1 || !own.is_among(current) {
        *current = vec![own.bare.clone()];
    }
}
