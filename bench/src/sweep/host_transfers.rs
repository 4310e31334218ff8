//! Writes and reads of ordinary memory, in each state that it and the device can be in.

use super::{KIB, MIB, SOME_SIZES, name};
use crate::host::{are_equal, random_memory};
use crate::kernels::INCREMENT;
use crate::launches::COUNTERS;
use crate::row::{Amount, Row, Trial};
use anyhow::{Result, ensure};
use gpuproxy_cli::figures::{median_over, timed};
use memmap2::MmapMut;
use std::cell::{LazyCell, RefCell};
use std::rc::Rc;
use std::time::Duration;

/// The planner's thresholds, each of which is timed at and just past.
const THRESHOLDS: [usize; 8] =
    [2 * KIB, 4 * KIB, 14 * KIB, 64 * KIB, 128 * KIB, 256 * KIB, 4 * MIB, 32 * MIB];
const BETWEEN: [usize; 12] = [
    4,
    100,
    1000,
    20_000,
    60_000,
    600_000,
    1536 * KIB,
    11 * MIB,
    100 * MIB,
    300 * MIB,
    1 << 30,
    8 << 30,
];
/// Cold runs go round this much memory, several times a large cache.
const COLD_BYTES: usize = 512 * MIB;
/// Each trial starts at its own place within this, so that an earlier one's bytes cannot pass for its own.
const SLACK: usize = 16 * MIB;
const PAGE: usize = 4 * KIB;

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// The same memory each time, and an idle buffer.
    Warm,
    /// A kernel has just been launched on the buffer.
    Busy,
    /// The host's address, the buffer's offset and the size are all odd.
    Odd,
    Cold,
    /// Newly mapped: for a write, just filled, and for a read, never touched.
    Fresh,
}

struct Memory {
    source: Vec<u8>,
    target: Vec<u8>,
    trials: usize,
}

fn measure(
    trial: &mut Trial,
    memory: &mut Memory,
    (state, writes): (State, bool),
    size: usize,
) -> Result<Duration> {
    memory.trials += 1;
    let skew = usize::from(state == State::Odd);
    let source = &memory.source[memory.trials * PAGE % (SLACK - PAGE) + skew..];
    let target = &mut memory.target[skew..];
    // The kernel has the buffer's first words, and the transfer what follows.
    let offset = if state == State::Busy { COUNTERS * 4 } else { 3 * skew };
    let buffer = trial.room(offset + size)?;
    let launches = match state {
        State::Busy => trial.peer.prepare(&INCREMENT, [1, 1], &[vec![buffer]])?,
        _ => Vec::new(),
    };
    let peer = &mut *trial.peer;
    if !writes {
        peer.write(buffer, offset, &source[..size]).and_then(|()| peer.finish())?;
    }
    let (stride, mut at, mut fresh) = (size.next_multiple_of(PAGE) + PAGE, 0, None);
    let span = COLD_BYTES.min(target.len() - SLACK);
    let (time, _) = median_over(trial.least, || {
        at = if state == State::Cold && at + stride + size <= span { at + stride } else { 0 };
        let (mut src, mut dst) = (&source[at..][..size], &mut target[at..][..size]);
        if state == State::Fresh {
            dst = fresh.insert(MmapMut::map_anon(size)?);
            if writes {
                dst.copy_from_slice(src);
                (src, dst) = (dst, &mut []);
            }
        }
        timed(|| {
            peer.launch(&launches)?;
            match writes {
                true => peer.write(buffer, offset, src).and_then(|()| peer.finish()),
                false => peer.read(buffer, offset, dst),
            }
        })
    })?;
    let (expected, found) = if writes {
        peer.read(buffer, offset, &mut target[..size])?;
        (&source[at..], &target[..])
    } else {
        (source, fresh.as_deref().unwrap_or(&target[at..]))
    };
    ensure!(are_equal(&expected[..size], &found[..size]), "wrong bytes arrived");
    Ok(time)
}

pub fn rows(largest: usize) -> Vec<Row> {
    let memory = Rc::new(LazyCell::new(move || {
        let [source, target] = [18, 19].map(|seed| random_memory(largest + 2 * SLACK, seed));
        RefCell::new(Memory { source, target, trials: 0 })
    }));
    let mut every_size = [&THRESHOLDS[..], &THRESHOLDS.map(|size| size + 4), &BETWEEN].concat();
    every_size.sort();
    let states = [
        (State::Warm, ["write", "read"]),
        (State::Busy, ["launch and write", "launch and read"]),
        (State::Odd, ["write at odd addresses", "read at odd addresses"]),
        (State::Cold, ["write from cold memory", "read to cold memory"]),
        (State::Fresh, ["write from fresh memory", "read to fresh memory"]),
    ];
    let mut rows = Vec::new();
    for (state, names) in states {
        let sizes = match state {
            State::Warm => every_size.clone(),
            State::Busy => every_size.iter().copied().filter(|&size| size <= 100 * MIB).collect(),
            State::Odd => SOME_SIZES.map(|size| size - 1).into(),
            _ => SOME_SIZES.into(),
        };
        for (series, writes) in names.into_iter().zip([true, false]) {
            rows.extend(sizes.iter().filter(|&&size| size <= largest).map(|&size| {
                let memory = memory.clone();
                Row::new(name(series, size), Amount::Operations(1), move |trial| {
                    measure(trial, &mut memory.borrow_mut(), (state, writes), size)
                })
            }));
        }
    }
    rows
}
