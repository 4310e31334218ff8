//! The rows that time queues beside one another.

use crate::kernels::{BUSY, INCREMENT};
use crate::peer::{Buffer, Prepared, Stream, Terms};
use crate::row::{Amount, Row, Scale, Trial};
use anyhow::{Result, ensure};
use std::time::{Duration, Instant};

const SHORT: Duration = Duration::from_micros(300);
const LONG: Duration = Duration::from_millis(100);
/// As many short kernels as CUDA queues without making its caller wait.
const FLOOD: Duration = Duration::from_millis(270);
const TASK_LAUNCHES: usize = 20;

pub fn rows(scale: Scale) -> Vec<Row> {
    let urgent = |name: &str, kernel| {
        Row::new(format!("P99 of an urgent task {name}"), Amount::Operations(1), move |trial| {
            urgent_task(trial, scale, kernel)
        })
    };
    let paced = |name: &str, kernel| {
        Row::new(
            format!("speed kept by {name} kernels at low priority"),
            Amount::Fraction,
            move |trial| speed_kept(trial, scale, kernel),
        )
    };
    vec![
        urgent("alone", None),
        urgent("beside 300 us kernels", Some(SHORT)),
        urgent("beside 100 ms kernels", Some(LONG)),
        paced("300 us", SHORT),
        paced("100 ms", LONG),
        Row::new("work done by the larger of shares 75 and 25", Amount::Fraction, move |trial| {
            share(trial, scale)
        }),
    ]
}

/// Launches of a kernel that fills the device, and counts its groups.
struct Load {
    launches: Vec<Prepared>,
    groups: u32,
    counts: Buffer,
    launched: u32,
}

impl Load {
    /// Enough kernels of about this duration for one flood.
    fn new(trial: &mut Trial, scale: Scale, duration: Duration) -> Result<Self> {
        let (probe, mut groups) = (trial.buffer(&[0; 8])?, if scale.smoke { 4 } else { 10_000 });
        for _ in 0..if scale.smoke { 0 } else { 2 } {
            let launches = trial
                .peer
                .prepare(&BUSY, [groups, 1], &[vec![probe]])?
                .repeat(if duration == SHORT { 20 } else { 1 });
            let mut time = || {
                let start = Instant::now();
                trial
                    .peer
                    .launch(&launches)
                    .and_then(|()| trial.peer.finish())
                    .map(|()| start.elapsed())
            };
            let each = time()?.min(time()?).min(time()?) / launches.len() as u32;
            groups = ((f64::from(groups) * duration.div_duration_f64(each)) as u32).max(1);
        }
        let (counts, count) =
            (trial.buffer(&[0; 8])?, FLOOD.div_duration_f64(duration).ceil() as usize);
        let launches =
            trial.peer.prepare(&BUSY, [groups, 1], &[vec![counts]])?.repeat(scale.count(count));
        Ok(Self { launches, groups, counts, launched: 0 })
    }

    fn start(&mut self, trial: &mut Trial, stream: Stream) -> Result<()> {
        self.launched += self.launches.len() as u32;
        trial.on(stream).launch(&self.launches)
    }

    fn groups_done(&self, trial: &mut Trial) -> Result<u32> {
        Ok(bytemuck::pod_read_unaligned(&trial.contents(self.counts, 4)?))
    }

    fn check(&self, trial: &mut Trial) -> Result<()> {
        ensure!(
            self.groups_done(trial)? == self.launched.wrapping_mul(self.groups),
            "a group was lost or run twice"
        );
        Ok(())
    }
}

fn urgent_task(trial: &mut Trial, scale: Scale, beside: Option<Duration>) -> Result<Duration> {
    trial.stream(Terms::default())?;
    let (mut load, counters) = (
        beside.map(|kernel| Load::new(trial, scale, kernel)).transpose()?,
        trial.buffer(&[0; 256])?,
    );
    let task = trial.peer.prepare(&INCREMENT, [1, 1], &[vec![counters]])?.repeat(TASK_LAUNCHES);
    let (background, urgent) =
        (trial.stream(Terms::default())?, trial.stream(Terms { priority: 1, share: 0 })?);
    let (mut random, mut times, mut tasks) = (fastrand::Rng::with_seed(5), Vec::new(), 0_u32);
    let flood = if scale.smoke { FLOOD / 20 } else { FLOOD };
    for round in 0..if scale.smoke { 2 } else { 5 } {
        let start = Instant::now();
        load.as_mut().map_or(Ok(()), |load| load.start(trial, background))?;
        while times.is_empty() && round > 0 || start.elapsed() < flood * 4 / 5 {
            // At any point of a background kernel.
            let due = Instant::now() + Duration::from_micros(random.u64(1000..2000));
            while Instant::now() < due {}
            trial.on(urgent).launch(&task)?;
            trial.peer.finish()?;
            times.extend((round > 0).then(|| due.elapsed()));
            tasks += 1;
        }
        trial.on(background).finish()?;
    }
    load.map_or(Ok(()), |load| load.check(trial))?;
    ensure!(
        trial.contents(counters, 4)? == (tasks * TASK_LAUNCHES as u32).to_ne_bytes(),
        "a launch was lost"
    );
    times.sort();
    Ok(times[times.len() * 99 / 100])
}

/// The speed of a flood while an idle queue has a higher priority, as a part of its speed while there is none.
fn speed_kept(trial: &mut Trial, scale: Scale, kernel: Duration) -> Result<Duration> {
    trial.stream(Terms::default())?;
    // Parcels stay short for a second after urgent work, such as that of the rows before.
    std::thread::sleep(Duration::from_millis(scale.count(1000) as u64));
    let (mut load, mut ratios) = (Load::new(trial, scale, kernel)?, Vec::new());
    for _ in 0..if scale.smoke { 1 } else { 3 } {
        let mut time = |priority| -> Result<Duration> {
            trial.peer.release_streams()?;
            let (background, _) =
                (trial.stream(Terms::default())?, trial.stream(Terms { priority, share: 0 })?);
            let start = Instant::now();
            load.start(trial, background)
                .and_then(|()| trial.peer.finish())
                .map(|()| start.elapsed())
        };
        ratios.push(Duration::from_secs_f64(time(0)?.div_duration_f64(time(1)?)));
    }
    load.check(trial)?;
    ratios.sort();
    Ok(ratios[ratios.len() / 2])
}

/// Of all that two floods have done when the favoured one ends.
fn share(trial: &mut Trial, scale: Scale) -> Result<Duration> {
    trial.stream(Terms { priority: 0, share: 100 }).and_then(|_| trial.peer.release_streams())?;
    let [mut more, mut less] = [Load::new(trial, scale, SHORT)?, Load::new(trial, scale, SHORT)?];
    let [favoured, other] = [
        trial.stream(Terms { priority: 0, share: 75 })?,
        trial.stream(Terms { priority: 0, share: 25 })?,
    ];
    less.start(trial, other)?;
    more.start(trial, favoured)?;
    trial.peer.finish()?;
    let [done, other_done] = [more.groups_done(trial)?, less.groups_done(trial)?].map(f64::from);
    trial.on(other).finish()?;
    more.check(trial).and_then(|()| less.check(trial))?;
    Ok(Duration::from_secs_f64(done / (done + other_done)))
}
