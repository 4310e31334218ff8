//! The rows that move and filter whole images.

use crate::kernels::BLUR;
use crate::peer::{Peer, Sides};
use crate::row::{Amount, Row, Scale, random_bytes};
use anyhow::ensure;

pub fn rows(scale: Scale) -> Vec<Row> {
    let size = scale.bytes(256 << 20);
    let square @ [side, _] = [(size / 4).isqrt(); 2];
    let row = |(name, writes)| transfer(format!("image {name}, 8192 x 8192 RGBA8"), side, writes);
    // No device has images that wide.
    let wide = if scale.smoke { square } else { [side * 32, side / 32] };
    let blurs = [blur("8192 x 8192 RGBA8", square), blur("as many texels, kept in buffers", wide)];
    [("write", true), ("read", false)].map(row).into_iter().chain(blurs).collect()
}

pub fn transfer(name: String, side: usize, writes: bool) -> Row {
    let (square, size) = ([side; 2], side * side * 4);
    Row::new(name, Amount::Bytes(size), move |trial| {
        let image = trial.peer.create_image(square)?;
        let (source, mut target) = (random_bytes(size, 11), vec![0; size]);
        let mut transfer = |peer: &mut dyn Peer, writes| match writes {
            true => peer.transfer_image(Sides::Write(image, &source), square),
            false => peer.transfer_image(Sides::Read(&mut target, image), square),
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
}

fn blur(name: &str, size @ [width, height]: [usize; 2]) -> Row {
    const LAUNCHES: usize = 10;
    let bytes = width * height * 4;
    Row::new(
        format!("kernel: linear samples, {name}"),
        Amount::Bytes(LAUNCHES * bytes * 2),
        move |trial| {
            let images = [trial.peer.create_image(size)?, trial.peer.create_image(size)?];
            let groups = [width as u32 / 32, height as u32 / 8];
            let launches = trial.peer.prepare_on_images(&BLUR, groups, images)?.repeat(LAUNCHES);
            let (source, mut target) = (random_bytes(bytes, 12), vec![0; bytes]);
            trial.peer.transfer_image(Sides::Write(images[0], &source), size)?;
            let (time, _) = trial.time(|peer| peer.launch(&launches))?;
            trial.peer.transfer_image(Sides::Read(&mut target, images[1]), size)?;
            trial.peer.finish()?;
            let is_mean = |at: usize| {
                let sum: u32 = [0, 4, width * 4, width * 4 + 4]
                    .map(|back| u32::from(source[at - back]))
                    .iter()
                    .sum();
                at % (width * 4) < 4 || sum.abs_diff(4 * u32::from(target[at])) <= 8
            };
            ensure!((width * 4 + 4..bytes).step_by(101).all(is_mean), "a wrong result");
            Ok(time)
        },
    )
}
