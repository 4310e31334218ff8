//! How long work takes, learned from earlier work; and cutting a long launch into slices.

use crate::clock;
use crate::command::{Command, GridPart, Launch};
use crate::executor::Issue;
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The most that a compute unit of any GPU runs at once.
const INVOCATIONS_PER_UNIT: u64 = 2048;
/// A transfer's time is only guessed: at this many bytes a nanosecond, and this long at least.
const LINK_SPEED: u64 = 25;
const MEMORY_SPEED: u64 = 500;
const SHORTEST_TRANSFER: u64 = 1000;

/// In nanoseconds.
#[derive(Clone, Copy)]
pub(super) struct Tempo {
    /// Short commands are gathered into parcels this long while more urgent work keeps coming.
    pub parcel: u64,
    /// The length of a slice, and of a parcel at other times: each submission idles an H100 for 13 us on Vulkan.
    pub slice: u64,
    /// A parcel is issued this long before the device runs dry.
    pub lead: u64,
    /// A queue keeps its place this long after its work is done.
    pub grace: u64,
    pub is_cpu: bool,
    compute_units: u64,
}

/// A time in nanoseconds. Zero until known.
type Estimate = Arc<AtomicU64>;

/// How long a kernel takes.
#[derive(Default)]
pub(crate) struct Pace {
    /// For a wave, which is as many groups as fill the device.
    wave: Estimate,
    /// For a launch of under half a wave. That can be far quicker, so it says nothing of a wave's time.
    sliver: Estimate,
}

/// A command, or a slice of a launch.
pub(crate) struct Piece {
    predicted: u64,
    /// With what it was taken to be.
    pace: Option<(Estimate, u64)>,
}

impl Piece {
    pub(super) fn guessed(predicted: u64) -> Self {
        Self { predicted, pace: None }
    }
}

/// What is issued on one permit.
#[derive(Default)]
pub(crate) struct Parcel {
    pub(super) predicted: u64,
    /// What it may be filled to.
    limit: u64,
    /// When its first command had been issued.
    pub(super) issued: u64,
    /// A part of its time went on the host.
    is_stalled: bool,
    /// More urgent work may have taken a part of its time.
    pub(super) is_overtaken: bool,
    /// The part of its time that no kernel's pace accounts for.
    guessed: u64,
    paces: SmallVec<[(Estimate, u64); 2]>,
}

impl Parcel {
    pub(super) fn new(limit: u64) -> Self {
        Self { limit, ..Self::default() }
    }

    pub fn has_room(&self, piece: &Piece) -> bool {
        self.predicted.saturating_add(piece.predicted) <= self.limit
    }

    pub fn add(&mut self, Piece { predicted, pace }: Piece) {
        self.predicted = self.predicted.saturating_add(predicted);
        match pace {
            None => self.guessed += predicted,
            Some(pace) if self.paces.iter().any(|(known, _)| Arc::ptr_eq(known, &pace.0)) => {}
            Some(pace) => self.paces.push(pace),
        }
    }

    pub fn note(&mut self, issue: Issue) {
        match issue {
            Issue::WouldBlock => self.is_stalled = true,
            Issue::Issued if self.issued == 0 => self.issued = clock::now(),
            Issue::Issued => {}
        }
    }

    /// Corrects its kernels' paces. Returns `measured`, if that was this parcel's own time.
    pub(super) fn learn(&self, measured: u64) -> Option<u64> {
        if !self.is_stalled && self.guessed <= self.predicted / 2 {
            let ratio = measured as f64 / self.predicted as f64;
            for (pace, assumed) in &self.paces {
                // Small differences are mostly noise; large ones are new arguments. Those count even if it was
                // overtaken, since a parcel that is far too long always is.
                let is_noise = (0.5..2.0).contains(&ratio) && pace.load(Relaxed) != 0;
                let step = match (is_noise, self.is_overtaken) {
                    (true, true) => continue,
                    (true, false) => 1.0 + (ratio - 1.0) / 4.0,
                    (false, _) => ratio,
                };
                pace.store((*assumed as f64 * step).max(100.0) as u64, Relaxed);
            }
        }
        (!self.is_stalled && !self.is_overtaken).then_some(measured)
    }
}

impl Tempo {
    pub fn new(is_cpu: bool, compute_units: u32) -> Self {
        // An H100's, from the benchmark's scheduling rows. A CPU device's threads are slower to wake.
        let [parcel, slice, lead, grace] =
            [250, 1000, 60, 30].map(|us| us * if is_cpu { 10_000 } else { 1000 });
        Self { parcel, slice, lead, grace, is_cpu, compute_units: compute_units.max(1).into() }
    }

    /// The groups of a wave.
    fn wave(&self, launch: &Launch) -> u128 {
        let size = launch.kernel.interface().workgroup_size;
        let invocations: u64 = size.iter().map(|&length| u64::from(length.max(1))).product();
        (self.compute_units * (INVOCATIONS_PER_UNIT / invocations).max(1)).into()
    }

    /// A kernel that has not run yet is taken to need a slice for a wave.
    fn wave_time(&self, pace: &Pace) -> u64 {
        known(&pace.wave).unwrap_or(self.slice)
    }

    fn piece_of(&self, pace: &Pace, groups: u128, wave: u128) -> Piece {
        if groups < wave.div_ceil(2) {
            let time = known(&pace.sliver).unwrap_or_else(|| self.wave_time(pace));
            return Piece { predicted: time, pace: Some((pace.sliver.clone(), time)) };
        }
        let time = self.wave_time(pace);
        let predicted = (groups.max(wave) as f64 / wave as f64 * time as f64) as u64;
        Piece { predicted, pace: Some((pace.wave.clone(), time)) }
    }

    pub fn whole(&self, command: &Command) -> Piece {
        let speed = match command {
            Command::Launch(launch) => {
                return self.piece_of(
                    launch.kernel.pace(),
                    launch.whole().groups(),
                    self.wave(launch),
                );
            }
            Command::Replay(sequence) => {
                let times =
                    sequence.commands().map(|launch| self.whole(launch).predicted.min(self.slice));
                return Piece::guessed(times.sum());
            }
            Command::Write { .. }
            | Command::Read { .. }
            | Command::WriteRect { .. }
            | Command::ReadRect { .. } => LINK_SPEED,
            _ => MEMORY_SPEED,
        };
        let mut bytes = 0;
        command.each_use(&mut |it| bytes = bytes.max(it.range.end - it.range.start));
        Piece::guessed((bytes / speed).max(SHORTEST_TRANSFER))
    }

    pub fn is_too_long(&self, command: &Command, whole: &Piece) -> bool {
        whole.predicted > self.slice + self.slice / 8
            && matches!(command, Command::Launch(launch) if launch.whole().groups() > self.wave(launch))
    }

    /// Whole waves, and at least one, since fewer groups would take no less time.
    pub fn slice(&self, launch: &mut Launch, groups_done: u128) -> Piece {
        let (wave, pace) = (self.wave(launch), launch.kernel.pace());
        let waves = (self.slice / self.wave_time(pace)).max(1);
        let part = next_part(launch.groups, groups_done, wave * u128::from(waves));
        launch.part = Some(part.into());
        self.piece_of(pace, part.groups(), wave)
    }
}

fn known(estimate: &Estimate) -> Option<u64> {
    Some(estimate.load(Relaxed)).filter(|&time| time != 0)
}

/// The largest box of at most `most` groups that follows the first `done` of a grid, in the order of their ids.
fn next_part(grid: [u32; 3], done: u128, most: u128) -> GridPart {
    let [width, height, _] = grid.map(u128::from);
    let steps = [1, width, width * height];
    let first = [done % width, done / width % height, done / steps[2]].map(|at| at as u32);
    let axis =
        (0..3).rfind(|&axis| done.is_multiple_of(steps[axis]) && steps[axis] <= most).unwrap_or(0);
    let mut size = [0, 1, 2].map(|other| if other < axis { grid[other] } else { 1 });
    size[axis] = (most / steps[axis]).min((grid[axis] - first[axis]).into()) as u32;
    GridPart { first, size }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WAVE: u128 = 64;

    fn teach(pace: &Pace, groups: u128, measured: u64, is_overtaken: bool) {
        let mut parcel = Parcel { is_overtaken, ..Parcel::default() };
        parcel.add(Tempo::new(false, 2).piece_of(pace, groups, WAVE));
        parcel.learn(measured);
    }

    fn predict(pace: &Pace, groups: u128) -> u64 {
        Tempo::new(false, 2).piece_of(pace, groups, WAVE).predicted
    }

    #[test]
    fn a_quick_launch_of_one_group_does_not_make_a_wave_seem_quick() {
        let pace = Pace::default();
        teach(&pace, WAVE, 4_000_000, false);
        teach(&pace, 1, 62_500, false);
        assert_eq!([predict(&pace, 10 * WAVE), predict(&pace, 1)], [40_000_000, 62_500]);
    }

    #[test]
    fn an_overtaken_parcel_corrects_a_pace_only_if_it_is_far_off() {
        let pace = Pace::default();
        teach(&pace, WAVE, 125_000, false);
        teach(&pace, WAVE, 200_000, true);
        assert_eq!(predict(&pace, WAVE), 125_000);
        teach(&pace, WAVE, 8_000_000, true);
        assert_eq!(predict(&pace, WAVE), 8_000_000);
    }

    #[test]
    fn slices_take_each_group_once_and_in_order() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..500 {
            let (grid, mut ids) = ([(); 3].map(|()| random.u32(1..9)), Vec::new());
            while ids.len() < grid.iter().product::<u32>() as usize {
                let most = random.u128(1..100);
                let part @ GridPart { first, size } = next_part(grid, ids.len() as u128, most);
                assert!(
                    (1..=most).contains(&part.groups())
                        && (0..3).all(|axis| first[axis] + size[axis] <= grid[axis])
                );
                let along = |axis: usize| first[axis]..first[axis] + size[axis];
                ids.extend(along(2).flat_map(|z| {
                    along(1)
                        .flat_map(move |y| along(0).map(move |x| x + grid[0] * (y + grid[1] * z)))
                }));
            }
            assert!(ids.iter().copied().eq(0..grid.iter().product()));
        }
    }
}
