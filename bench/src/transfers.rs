//! The rows that move, fill and allocate memory.

use self::Host::*;
use crate::peer::Peer;
use crate::peers::CUDA;
use crate::row::{Amount, Row, Scale, random_bytes};
use anyhow::{Result, ensure};

const MIB: usize = 1 << 20;

#[derive(Clone, Copy)]
pub enum Host {
    Malloc,
    Pinned,
    Registered,
}

impl Host {
    /// With the contents of `ordinary`.
    pub fn memory<'a>(self, peer: &mut dyn Peer, ordinary: &'a mut [u8]) -> Result<&'a mut [u8]> {
        match self {
            Malloc => Ok(ordinary),
            Pinned => {
                let pinned = peer.pinned(ordinary.len())?;
                pinned.copy_from_slice(ordinary);
                Ok(pinned)
            }
            Registered => {
                let memory = ordinary.to_vec().leak();
                peer.register(memory).map(|()| memory)
            }
        }
    }
}

pub fn rows(scale: Scale) -> Vec<Row> {
    let mut rows = Vec::new();
    for (mib, host) in [(256, Malloc), (16, Malloc), (1, Malloc), (256, Pinned), (256, Registered)]
    {
        let name = format!("{mib} MiB{}", ["", " pinned", " registered"][host as usize]);
        rows.push(write(format!("write {name}"), scale.bytes(mib * MIB), host));
        rows.push(read(format!("read {name}"), scale.bytes(mib * MIB), host));
    }
    let gib = scale.bytes(1024 * MIB);
    rows.extend(
        [256, 1].map(|mib| map(format!("map and unmap {mib} MiB"), scale.bytes(mib * MIB))),
    );
    rows.push(scattered_writes(scale));
    rows.push(copy("device copy 1 GiB", gib, 0, 0));
    rows.push(copy("device copy 1 GiB, offsets 1 and 3", gib, 1, 3));
    rows.extend(
        [1, 16, 128].map(|length| fill(format!("fill 1 GiB, {length} B pattern"), gib, length)),
    );
    let count = scale.count(200);
    rows.push(
        Row::new("create and release 1 MiB", Amount::Operations(count), move |trial| {
            let churn = |peer: &mut dyn Peer| peer.create(MIB).and_then(|it| peer.release(it));
            Ok(trial.time(|peer| (0..count).try_for_each(|_| churn(peer)))?.0)
        })
        .against(CUDA),
    );
    rows.push(churn_pooled("create and release 1 MiB, CUDA by cudaMallocAsync".into(), MIB, count));
    rows
}

/// Against CUDA, since the other peers allocate nothing until a buffer is used.
pub fn churn_pooled(name: String, size: usize, count: usize) -> Row {
    Row::new(name, Amount::Operations(count), move |trial| {
        Ok(trial.time(|peer| (0..count).try_for_each(|_| peer.churn_pooled(size)))?.0)
    })
    .against(CUDA)
}

pub fn write(name: String, size: usize, host: Host) -> Row {
    Row::new(name, Amount::Bytes(size), move |trial| {
        let mut ordinary = random_bytes(size, 1);
        let source = host.memory(trial.peer, &mut ordinary)?;
        let buffer = trial.buffer(&vec![0; size])?;
        let (time, _) = trial.time(|peer| match host {
            Malloc => peer.write(buffer, 0, source),
            Pinned | Registered => peer.start_write(buffer, 0, source),
        })?;
        ensure!(trial.contents(buffer, size)? == source, "wrong bytes were written");
        Ok(time)
    })
}

pub fn read(name: String, size: usize, host: Host) -> Row {
    Row::new(name, Amount::Bytes(size), move |trial| {
        let (expected, mut ordinary) = (random_bytes(size, 3), random_bytes(size, 4));
        let destination = host.memory(trial.peer, &mut ordinary)?;
        let buffer = trial.buffer(&expected)?;
        let (time, _) = trial.time(|peer| peer.read(buffer, 0, destination))?;
        ensure!(destination == expected, "wrong bytes were read");
        Ok(time)
    })
}

/// The bytes cross the link twice, and count once.
pub fn map(name: String, size: usize) -> Row {
    Row::new(name, Amount::Bytes(size), move |trial| {
        let mut expected = random_bytes(size, 13);
        let buffer = trial.buffer(&expected)?;
        let (time, runs) = trial.time(|peer| {
            peer.map(buffer, size, &mut |bytes| bytes[size / 2] = bytes[size / 2].wrapping_add(1))
        })?;
        expected[size / 2] = expected[size / 2].wrapping_add(runs as u8);
        ensure!(trial.contents(buffer, size)? == expected, "wrong bytes came back");
        Ok(time)
    })
}

fn scattered_writes(scale: Scale) -> Row {
    const PIECE: usize = 256;
    let (count, size) = (scale.count(10_000), scale.bytes(64 * MIB));
    Row::new("256 B scattered writes", Amount::Operations(count), move |trial| {
        let mut random = fastrand::Rng::with_seed(5);
        let offsets: Vec<_> = (0..count).map(|_| random.usize(..size / PIECE) * PIECE).collect();
        let (source, mut expected) = (random_bytes(count * PIECE, 6), vec![0; size]);
        let writes = || offsets.iter().zip(source.chunks(PIECE));
        let buffer = trial.buffer(&expected)?;
        let (time, _) = trial.time(|peer| {
            writes().try_for_each(|(&offset, piece)| peer.write(buffer, offset, piece))
        })?;
        writes().for_each(|(&offset, piece)| expected[offset..][..PIECE].copy_from_slice(piece));
        ensure!(trial.contents(buffer, size)? == expected, "wrong bytes were written");
        Ok(time)
    })
}

pub fn copy(name: &str, size: usize, src_offset: usize, dst_offset: usize) -> Row {
    Row::new(name, Amount::Bytes(size), move |trial| {
        let (source, mut expected) = (random_bytes(size + 16, 7), vec![0; size + 16]);
        let (src, dst) = (trial.buffer(&source)?, trial.buffer(&expected)?);
        let (time, _) = trial.time(|peer| peer.copy(dst, dst_offset, src, src_offset, size))?;
        expected[dst_offset..][..size].copy_from_slice(&source[src_offset..][..size]);
        ensure!(trial.contents(dst, size + 16)? == expected, "wrong bytes were copied");
        Ok(time)
    })
}

pub fn fill(name: String, size: usize, pattern_size: usize) -> Row {
    Row::new(name, Amount::Bytes(size), move |trial| {
        let (pattern, buffer) = (random_bytes(pattern_size, 8), trial.buffer(&vec![0; size])?);
        let (time, _) = trial.time(|peer| peer.fill(buffer, size, &pattern))?;
        ensure!(
            trial.contents(buffer, size)? == pattern.repeat(size / pattern_size),
            "wrong bytes were filled in"
        );
        Ok(time)
    })
}
