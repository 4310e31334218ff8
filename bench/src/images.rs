//! The rows that move a whole image.

use crate::peer::{Peer, Sides};
use crate::row::{Amount, Row, Scale, random_bytes};
use anyhow::ensure;

pub fn rows(scale: Scale) -> Vec<Row> {
    let size = scale.bytes(256 << 20);
    let side = (size / 4).isqrt();
    let row = move |(name, writes): (&str, bool)| {
        Row::new(format!("image {name}, 8192 x 8192 RGBA8"), Amount::Bytes(size), move |trial| {
            let image = trial.peer.create_image(side)?;
            let (source, mut target) = (random_bytes(size, 11), vec![0; size]);
            let mut transfer = |peer: &mut dyn Peer, writes| match writes {
                true => peer.transfer_image(Sides::Write(image, &source), side),
                false => peer.transfer_image(Sides::Read(&mut target, image), side),
            };
            if !writes {
                transfer(trial.peer, true)?;
            }
            let (time, _) = trial.time(|peer| transfer(peer, writes))?;
            if writes {
                transfer(trial.peer, false)?;
                trial.peer.finish()?;
            }
            ensure!(target == source, "wrong bytes arrived");
            Ok(time)
        })
    };
    [("write", true), ("read", false)].map(row).into()
}
