//! The rows that move rects. The pitch is twice the row and 4, and only the rows' own bytes count.

use crate::peer::{Rect, Sides};
use crate::row::{Amount, Row, Scale, random_bytes};
use anyhow::ensure;

#[derive(Clone, Copy)]
pub enum Way {
    Write,
    Read,
    Copy,
}

pub fn rows(scale: Scale) -> Vec<Row> {
    let ways = [("write", Way::Write, 1), ("read", Way::Read, 1), ("device copy", Way::Copy, 4)];
    let row = |(name, way, factor), (width, mib): (usize, usize)| {
        let rect =
            Rect { width, rows: scale.bytes((factor * mib) << 20) / width, pitch: 2 * width + 4 };
        transfer(format!("rect {name}, {} MiB in {width} B rows", factor * mib), way, rect)
    };
    ways.into_iter().flat_map(|way| [(1000, 64), (16, 16)].map(|shape| row(way, shape))).collect()
}

pub fn transfer(name: String, way: Way, rect: Rect) -> Row {
    Row::new(name, Amount::Bytes(rect.width * rect.rows), move |trial| {
        let size = rect.pitch * rect.rows;
        let (source, mut target) = (random_bytes(size, 10), vec![0; size]);
        let (src, dst) = (trial.buffer(&source)?, trial.buffer(&target)?);
        let (time, _) = trial.time(|peer| {
            let sides = match way {
                Way::Write => Sides::Write(dst, &source),
                Way::Read => Sides::Read(&mut target, src),
                Way::Copy => Sides::Copy(dst, src),
            };
            peer.transfer_rect(sides, rect)
        })?;
        let target = if let Way::Read = way { target } else { trial.contents(dst, size)? };
        let is_right = |(found, given): (&[u8], &[u8])| {
            found[..rect.width] == given[..rect.width]
                && found[rect.width..].iter().all(|&byte| byte == 0)
        };
        ensure!(
            target.chunks(rect.pitch).zip(source.chunks(rect.pitch)).all(is_right),
            "wrong bytes arrived"
        );
        Ok(time)
    })
}
