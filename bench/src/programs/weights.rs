//! Loads a model's tensors from a file in the page cache, which each run maps anew, into new buffers.

use crate::host::{are_equal, random_memory};
use crate::peer::{Buffer, Peer, Stream, Terms};
use crate::row::{Amount, Row, Scale, Trial};
use anyhow::{Result, ensure};
use gpuproxy_cli::figures::{median_over, timed};
use memmap2::Mmap;
use std::cell::LazyCell;
use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::rc::Rc;

/// The tensors of one layer of a language model with 7 billion parameters, in KiB.
const LAYER: [usize; 9] = [8, 32_768, 32_768, 32_768, 32_768, 8, 88_064, 88_064, 88_064];
/// Of each of the two pinned buffers that the file passes through.
const PINNED_BYTES: usize = 8 << 20;

/// One stream's pinned buffer is filled while the other's is sent.
struct Relay([(Stream, &'static mut [u8]); 2]);

impl Relay {
    fn new(trial: &mut Trial) -> Result<Self> {
        let (one, other) = (trial.peer.pinned(PINNED_BYTES)?, trial.peer.pinned(PINNED_BYTES)?);
        Ok(Self([(Stream(0), one), (trial.stream(Terms::default())?, other)]))
    }

    fn await_next(&mut self, peer: &mut dyn Peer) -> Result<&mut [u8]> {
        self.0.reverse();
        peer.select(self.0[0].0);
        peer.finish().map(|()| &mut *self.0[0].1)
    }

    fn write(&mut self, peer: &mut dyn Peer, buffer: Buffer, bytes: &[u8]) -> Result<()> {
        (0..).step_by(PINNED_BYTES).zip(bytes.chunks(PINNED_BYTES)).try_for_each(
            |(offset, part)| {
                let pinned = &mut self.await_next(peer)?[..part.len()];
                pinned.copy_from_slice(part);
                peer.start_write(buffer, offset, pinned)
            },
        )
    }
}

fn tensors(size: usize) -> Vec<Range<usize>> {
    let next = |end: &mut usize, kib: &usize| {
        let tensor = *end..size.min(*end + (kib << 10));
        *end = tensor.end;
        (!tensor.is_empty()).then_some(tensor)
    };
    LAYER.iter().cycle().scan(0, next).collect()
}

fn make_file(size: usize) -> std::io::Result<File> {
    let (mut file, noise) = (tempfile::tempfile()?, random_memory(96 << 20, 17));
    let mut tensors = tensors(size).into_iter().enumerate();
    tensors.try_for_each(|(index, it)| file.write_all(&noise[index..][..it.len()])).map(|()| file)
}

fn load(trial: &mut Trial, file: &File, mut relay: Option<Relay>) -> Result<std::time::Duration> {
    // SAFETY: the file has no name, so nothing else changes it.
    let map = || unsafe { Mmap::map(file) };
    let (tensors, mut buffers) = (tensors(map()?.len()), Vec::new());
    let peer = &mut *trial.peer;
    let (time, _) = median_over(trial.least, || {
        buffers.drain(..).try_for_each(|buffer| peer.release(buffer))?;
        let mapped = map()?;
        timed(|| {
            for tensor in &tensors {
                let (buffer, bytes) = (peer.create(tensor.len())?, &mapped[tensor.clone()]);
                buffers.push(buffer);
                match &mut relay {
                    Some(relay) => relay.write(peer, buffer, bytes),
                    None => peer.write(buffer, 0, bytes).map(|()| peer.flush()),
                }?;
            }
            peer.finish()?;
            relay.as_mut().map_or(Ok(()), |relay| relay.await_next(peer).map(drop))
        })
    })?;
    let (mapped, mut found) = (map()?, vec![0; 96 << 20]);
    for (tensor, buffer) in tensors.into_iter().zip(buffers) {
        let found = &mut found[..tensor.len()];
        peer.read(buffer, 0, found).and_then(|()| peer.release(buffer))?;
        ensure!(are_equal(found, &mapped[tensor]), "wrong bytes were loaded");
    }
    Ok(time)
}

pub fn rows(scale: Scale) -> [Row; 2] {
    let size = scale.bytes(8 << 30);
    let file = Rc::new(LazyCell::new(move || make_file(size)));
    [("", false), (", through pinned memory", true)].map(|(suffix, is_relayed)| {
        let (name, file) =
            (format!("program: load 8 GiB from a mapped file{suffix}"), file.clone());
        Row::new(name, Amount::Bytes(size), move |trial| {
            let relay = is_relayed.then(|| Relay::new(trial)).transpose()?;
            load(trial, file.as_ref().as_ref().map_err(|cause| anyhow::anyhow!("{cause}"))?, relay)
        })
    })
}
