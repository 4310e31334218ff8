//! What surrounds every vector operation: fetching and modifying sources, then rounding off and
//! writing results.

use half::f16;

use super::cross_lane::Shuffle;
use super::operation::{Compute, MAX_SOURCES, Results};
use crate::decode::{Scalar, Step, step};
use crate::number::{Float, Kind, Lane, bits, low_bits, signed};
use crate::wave::{Mode, Pair, ROW, Wave, join, vectorized};

/// Room for modified sources and for results, kept so that no instruction has to clear it.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Workspace {
    staging: [Pair; MAX_SOURCES],
    results: [Results; 2],
}

#[derive(Clone, Copy)]
pub enum Origin {
    Vgpr(usize),
    Scalar(Scalar),
    Mask(usize),
    LaneIndex,
    IeeeMode,
}

/// A byte or a word of a register, or all of it.
#[derive(Clone, Copy)]
pub struct Field {
    pub shift: u32,
    pub width: u32,
}

impl Field {
    pub fn half(is_high: bool) -> Self {
        Self { shift: if is_high { 16 } else { 0 }, width: 16 }
    }

    #[inline(always)]
    fn of(self, word: u32) -> u32 {
        bits(word, self.shift, self.width)
    }
}

#[derive(Clone, Copy)]
pub enum Select {
    Unsigned(Field),
    Signed(Field),
    /// A half-precision number, made single.
    Widened(Field),
    /// A new low half and a new high half.
    Halves([Field; 2]),
}

pub struct Source {
    pub origin: Origin,
    pub kind: Kind,
    pub shuffle: Option<Box<Shuffle>>,
    pub select: Option<Select>,
    /// The sign bits that abs clears and that neg then flips.
    pub cleared: u32,
    pub flipped: u32,
}

impl Source {
    pub fn set_signs(&mut self, abs: bool, neg: bool) {
        self.cleared = u32::from(abs) * self.kind.sign();
        self.flipped = u32::from(neg) * self.kind.sign();
    }

    /// A shuffle may take lanes out of `enabled`.
    #[inline(always)]
    fn read<'a>(
        &self,
        wave: &'a Wave,
        half: usize,
        staging: &'a mut Pair,
        enabled: &mut u32,
    ) -> &'a Pair {
        let flushes = wave.mode.flushes_input(self.kind);
        let is_modified = flushes
            | self.shuffle.is_some()
            | self.select.is_some()
            | (self.cleared | self.flipped != 0);
        match self.origin {
            Origin::Vgpr(vgpr) if !is_modified => return wave.pair(half, vgpr),
            Origin::Vgpr(vgpr) => *staging = *wave.pair(half, vgpr),
            Origin::Scalar(scalar) => {
                let value = scalar.read(wave);
                staging[0] = [value as u32; ROW];
                if self.kind.bits == 64 {
                    staging[1] = [(value >> 32) as u32; ROW];
                }
            }
            Origin::Mask(sgpr) => {
                let mask = (wave.mask(sgpr) >> (half * ROW)) as u32;
                staging[0].iter_mut().enumerate().for_each(|(lane, flag)| *flag = mask & 1 << lane);
            }
            Origin::LaneIndex => {
                staging[0] = std::array::from_fn(|lane| ((half * ROW) | lane) as u32)
            }
            Origin::IeeeMode => staging[0] = [wave.mode.is_ieee().into(); ROW],
        }
        if is_modified {
            if let Some(shuffle) = &self.shuffle {
                *enabled &= shuffle.apply(&mut staging[0], half, wave.exec(half));
            }
            self.modify(staging, flushes);
        }
        staging
    }

    #[inline(always)]
    fn modify(&self, values: &mut Pair, flushes: bool) {
        let words = values[0].iter_mut();
        match self.select {
            None => {}
            Some(Select::Unsigned(field)) => words.for_each(|word| *word = field.of(*word)),
            Some(Select::Signed(field)) => {
                words.for_each(|word| *word = signed(field.of(*word).into(), field.width) as u32)
            }
            Some(Select::Widened(field)) => words
                .for_each(|word| *word = f16::unpack(field.of(*word).into()).to_f32().to_bits()),
            Some(Select::Halves([low, high])) => {
                words.for_each(|word| *word = low.of(*word) | high.of(*word) << 16)
            }
        }
        values[self.kind.rows() - 1]
            .iter_mut()
            .for_each(|word| *word = *word & !self.cleared ^ self.flipped);
        if flushes {
            flush(self.kind, values);
        }
    }
}

#[inline(always)]
fn map<T: Lane>(values: &mut Pair, change: impl Fn(T) -> T) {
    let [low, high] = values;
    for (low, high) in low.iter_mut().zip(high) {
        let new = change(T::unpack(join(*low, *high))).pack();
        (*low, *high) = (new as u32, (new >> 32) as u32);
    }
}

#[inline(always)]
fn flush(kind: Kind, values: &mut Pair) {
    match kind.bits {
        16 => map(values, f16::flushed),
        32 => map(values, f32::flushed),
        _ => map(values, f64::flushed),
    }
}

/// What becomes of a destination's bits outside the field that is written.
#[derive(Clone, Copy)]
pub enum Rest {
    Zeroed,
    SignExtended,
    Kept,
}

pub struct Destination {
    pub vgpr: usize,
    pub kind: Kind,
    pub field: Option<(Field, Rest)>,
    /// These two apply to floats. `scale` is the output modifier's code.
    pub clamps: bool,
    pub scale: u32,
}

impl Destination {
    #[inline(always)]
    fn write(&self, wave: &mut Wave, half: usize, values: &mut Pair, enabled: u32) {
        if self.clamps || self.scale != 0 {
            match self.kind.bits {
                16 => self.scale_and_clamp::<f16>(values, wave.mode),
                32 => self.scale_and_clamp::<f32>(values, wave.mode),
                _ => self.scale_and_clamp::<f64>(values, wave.mode),
            }
        }
        if wave.mode.flushes_output(self.kind) {
            flush(self.kind, values);
        }
        if let Some((Field { shift, width }, rest)) = self.field {
            let place = (low_bits(width) << shift) as u32;
            for (new, old) in values[0].iter_mut().zip(&wave.pair(half, self.vgpr)[0]) {
                *new = match rest {
                    Rest::Zeroed => *new << shift & place,
                    Rest::SignExtended => (signed((*new).into(), width) as u32) << shift,
                    Rest::Kept => *new << shift & place | old & !place,
                };
            }
        }
        wave.write(half, self.vgpr, &values[0], enabled);
        if self.kind.bits == 64 {
            wave.write(half, self.vgpr + 1, &values[1], enabled);
        }
    }

    fn scale_and_clamp<T: Float>(&self, values: &mut Pair, mode: Mode) {
        // Hardware ignores the output modifier in IEEE mode, and where it would keep denormals.
        if self.scale != 0 && !mode.is_ieee() && mode.flushes_output(self.kind) {
            let factor = [1.0, 2.0, 4.0, 0.5][self.scale as usize];
            map(values, |value: T| T::narrow(value.wide() * factor + 0.0));
        }
        if self.clamps {
            map(values, |value: T| match value.is_not_a_number() && mode.clamps_nan_to_zero() {
                true => T::unpack(0),
                false => T::narrow(value.wide().clamp(0.0, 1.0) + 0.0),
            });
        }
    }
}

/// An operation with its operands.
pub struct Pipeline {
    pub sources: Vec<Source>,
    pub compute: Compute,
    pub destination: Option<Destination>,
    /// The SGPR that takes the flags.
    pub flags: Option<usize>,
}

impl Pipeline {
    /// Gives the lanes whose results count.
    #[inline(always)]
    fn evaluate(
        &self,
        wave: &Wave,
        half: usize,
        staging: &mut [Pair; MAX_SOURCES],
        results: &mut Results,
    ) -> u32 {
        let mut enabled = wave.exec(half);
        let mut inputs = [&[[0; ROW]; 2]; MAX_SOURCES];
        for ((input, source), staging) in inputs.iter_mut().zip(&self.sources).zip(staging) {
            *input = source.read(wave, half, staging, &mut enabled);
        }
        (self.compute)(&inputs, results);
        enabled
    }
}

/// Runs one pipeline, or the two of a packed instruction, which both read before either writes.
pub fn into_step<const N: usize>(pipelines: [Pipeline; N]) -> Option<Step> {
    step(move |wave, unit| {
        vectorized(
            wave,
            &mut unit.workspace,
            #[inline(always)]
            |wave, Workspace { staging, results }| {
                let mut flags = 0;
                for half in 0..wave.halves {
                    let mut enabled = wave.exec(half);
                    if enabled == 0 {
                        continue;
                    }
                    for (pipeline, results) in pipelines.iter().zip(&mut *results) {
                        enabled = pipeline.evaluate(wave, half, staging, results);
                    }
                    for (pipeline, results) in pipelines.iter().zip(&mut *results) {
                        if let Some(destination) = &pipeline.destination {
                            destination.write(wave, half, &mut results.values, enabled);
                        }
                    }
                    flags |= u64::from(results[0].flags & enabled) << (half * ROW);
                }
                // Last, since the second half may read the same SGPRs.
                if let Some(sgpr) = pipelines[0].flags {
                    wave.set_mask(sgpr, flags);
                }
            },
        );
        Ok(())
    })
}
