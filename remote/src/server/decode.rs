//! The protocol's values as core's own again.
//!
//! Ids and ranges are checked, and the rest is taken on trust: a client that may run kernels can already do as it
//! likes with its own worker.

use super::objects::Objects;
use crate::protocol::{self, Rows, Span};
use gpuproxy_core::command::{
    Bound, Command, ImageCopy, Launch, Loan, Payload, Rect, Region, Texture,
};
use gpuproxy_core::image::Backing;
use gpuproxy_core::rect::{Extent, Layout, Pitches};
use gpuproxy_core::{Result, ensure, error};
use std::borrow::Cow;

/// As [`Pitches::reach`], for numbers that may overflow.
pub(super) fn reach(pitches: Pitches, extent: Extent) -> Result<u64> {
    let layout = Layout { origin: [0; 3], row_pitch: pitches.row, slice_pitch: pitches.slice };
    layout.place(extent).map(|placed| placed.size)
}

impl Objects {
    pub fn region(&self, Span { buffer: id, offset, size }: Span) -> Result<Region<'static>> {
        match self.memory(id)? {
            Backing::Rows(buffer)
                if offset.checked_add(size).is_some_and(|end| end <= buffer.size()) =>
            {
                Ok(Region { buffer: Cow::Owned(buffer), offset, size })
            }
            _ => Err(error!(OutOfRange, "object {id} has no {size} bytes at offset {offset}")),
        }
    }

    pub fn rect(&self, Rows { hull, pitches, extent }: Rows) -> Result<Rect<'static>> {
        let reach = reach(pitches, extent)?;
        ensure!(
            reach == hull.size && reach > 0,
            OutOfRange,
            "a rect of {extent:?} does not span {} bytes",
            hull.size
        );
        Ok(Rect { hull: self.region(hull)?, pitches, extent })
    }

    /// `src` has the rows with no gaps.
    pub fn write<'a>(&self, rows: Rows, src: Payload<'a>) -> Result<Command<'a>> {
        let is_short = matches!(&src, Payload::Bytes(bytes) if bytes.len() as u64 != rows.bytes());
        ensure!(!is_short, InvalidValue, "a write lacks its bytes");
        self.write_from(rows, src, Pitches::packed(rows.extent, 1))
    }

    pub fn write_from<'a>(
        &self,
        rows: Rows,
        src: Payload<'a>,
        host: Pitches,
    ) -> Result<Command<'a>> {
        let dst = self.rect(rows)?;
        Ok(match rows.pitches.is_dense(rows.extent) && host.is_dense(rows.extent) {
            true => Command::Write { dst: dst.hull, src },
            false => Command::WriteRect { dst, src, host },
        })
    }

    /// One that is waited for at once.
    pub fn read(&self, rows: Rows, dst: Loan, host: Pitches) -> Result<Command<'static>> {
        let src = self.rect(rows)?;
        Ok(match rows.pitches.is_dense(rows.extent) && host.is_dense(rows.extent) {
            true => Command::Read { src: src.hull, dst: dst.awaited(true) },
            false => Command::ReadRect { src, dst, host },
        })
    }

    pub fn launch<'a>(&self, sent: &protocol::Launch<'a>) -> Result<Launch<'a>> {
        let bound = |(binding, bound): &(usize, protocol::Bound<'a>)| match *bound {
            protocol::Bound::Span(span) => Ok((*binding, Bound::Region(self.region(span)?))),
            protocol::Bound::Bytes(bytes) => Ok((*binding, Bound::Bytes(bytes[..].into()))),
        };
        let mut textures = Vec::new();
        for &(binding, image, sampler) in &sent.textures {
            let image =
                image.map(|(shape, id)| Result::Ok(self.device()?.image(&shape, self.memory(id)?)));
            textures.push(Texture { binding, image: image.transpose()?, sampler });
        }
        Ok(Launch {
            kernel: Cow::Owned(self.kernel(sent.kernel)?),
            groups: sent.groups,
            part: sent.part.map(Box::new),
            bound: sent.bound.iter().map(bound).collect::<Result<_>>()?,
            textures,
            push: sent.push[..].into(),
        })
    }

    pub fn command<'a>(&self, sent: &protocol::Command<'a>) -> Result<Command<'a>> {
        use protocol::Command as Sent;
        Ok(match *sent {
            Sent::Launch(ref launch) => Command::Launch(self.launch(launch)?),
            Sent::Write(rows, bytes) => self.write(rows, Payload::Bytes(bytes[..].into()))?,
            Sent::WriteLast(dst, bytes) => {
                Command::WriteLast { dst: self.region(dst)?, bytes: bytes[..].into() }
            }
            Sent::Copy { dst, src } => {
                Command::Copy { dst: self.region(dst)?, src: self.region(src)? }
            }
            Sent::CopyRect { dst, src } => {
                Command::CopyRect { dst: self.rect(dst)?, src: self.rect(src)? }
            }
            Sent::Fill(dst, pattern) => {
                Command::Fill { dst: self.region(dst)?, pattern: pattern[..].into() }
            }
            Sent::FillRect(dst, pattern) => {
                Command::FillRect { dst: self.rect(dst)?, pattern: pattern[..].into() }
            }
            Sent::CopyImage { image: id, area, packed, to_image } => match self.memory(id)? {
                Backing::Hardware(image) => Command::CopyImage(ImageCopy {
                    image,
                    area,
                    packed: self.region(packed)?,
                    to_image,
                }),
                Backing::Rows(_) => return Err(error!(InvalidValue, "object {id} is no image")),
            },
            Sent::HandOver { object, outward } => {
                Command::HandOver { object: self.memory(object)?, outward }
            }
            Sent::Mark => Command::Mark,
        })
    }
}
