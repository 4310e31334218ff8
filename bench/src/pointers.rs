//! The rows that ask which allocation a pointer is into.

use crate::row::{Amount, Row, Scale};
use anyhow::{Result, ensure};

const SIZE: usize = 512;

pub fn rows(scale: Scale) -> Vec<Row> {
    let row = |count: usize| {
        let lookups = scale.count(100_000);
        Row::new(
            format!("pointer lookup among {count} allocations"),
            Amount::Operations(lookups),
            move |trial| {
                let bases = (0..scale.count(count))
                    .map(|_| trial.peer.malloc(SIZE))
                    .collect::<Result<Vec<_>>>()?;
                let mut random = fastrand::Rng::with_seed(12);
                let asked: Vec<_> = (0..lookups)
                    .map(|_| (bases[random.usize(..bases.len())], random.usize(..SIZE)))
                    .collect();
                let (time, _) = trial.time(|peer| {
                    asked.iter().try_for_each(|&(base, offset)| {
                        ensure!(
                            peer.base_of(base + offset)? == base,
                            "the wrong allocation was found"
                        );
                        Ok(())
                    })
                })?;
                bases.into_iter().try_for_each(|base| trial.peer.free(base)).map(|()| time)
            },
        )
    };
    [1000, 1_000_000].map(row).into()
}
