//! Turns a formula for one lane into a loop over 32. The formula's types say what its operands are.

use crate::number::{Kind, Lane};
use crate::wave::{Pair, ROW, join, vectorized};

pub const MAX_SOURCES: usize = 4;
pub type Inputs<'a> = [&'a Pair; MAX_SOURCES];

#[derive(Default)]
#[repr(C, align(64))]
pub struct Results {
    pub values: Pair,
    pub flags: u32,
}

pub type Compute = Box<dyn Fn(&Inputs, &mut Results)>;

pub struct Operation {
    pub sources: Vec<Kind>,
    /// The type of what goes to VGPRs, if anything does.
    pub value: Option<Kind>,
    /// Whether a bit for each lane goes to SGPRs.
    pub has_flag: bool,
    pub compute: Compute,
}

/// What a formula gives: a value, a `Flag`, or a value and a carry.
pub trait Answer {
    const VALUE: Option<Kind>;
    const HAS_FLAG: bool;
    fn split(self) -> (u64, bool);
}

pub struct Flag(pub bool);

impl<T: Lane> Answer for T {
    const VALUE: Option<Kind> = Some(T::KIND);
    const HAS_FLAG: bool = false;
    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.pack(), false)
    }
}

impl<T: Lane> Answer for (T, bool) {
    const VALUE: Option<Kind> = Some(T::KIND);
    const HAS_FLAG: bool = true;
    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.0.pack(), self.1)
    }
}

impl Answer for Flag {
    const VALUE: Option<Kind> = None;
    const HAS_FLAG: bool = true;
    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (0, self.0)
    }
}

/// A function of one to four `Lane`s.
pub trait Formula<Sources>: 'static {
    type Answer: Answer;
    const SOURCES: &[Kind];
    fn evaluate(&self, inputs: &Inputs, lane: usize) -> Self::Answer;
}

macro_rules! formulas {
    ($(($($source:ident $index:literal),*))*) => {$(
        impl<$($source: Lane,)* R: Answer, F: Fn($($source),*) -> R + 'static> Formula<($($source,)*)> for F {
            type Answer = R;
            const SOURCES: &[Kind] = &[$($source::KIND),*];
            #[inline(always)]
            fn evaluate(&self, inputs: &Inputs, lane: usize) -> R {
                self($($source::unpack(join(inputs[$index][0][lane], inputs[$index][1][lane]))),*)
            }
        }
    )*};
}

formulas!((A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));

/// Inactive lanes are computed too, so a formula must not panic on any bits.
pub fn op<Sources, F: Formula<Sources>>(formula: F) -> Option<Operation> {
    let compute = move |inputs: &Inputs, results: &mut Results| {
        vectorized(
            inputs,
            results,
            #[inline(always)]
            |inputs, results| {
                let mut flags = 0;
                for lane in 0..ROW {
                    let (value, flag) = formula.evaluate(inputs, lane).split();
                    flags |= u32::from(flag) << lane;
                    if let Some(kind) = F::Answer::VALUE {
                        results.values[0][lane] = value as u32;
                        if kind.bits == 64 {
                            results.values[1][lane] = (value >> 32) as u32;
                        }
                    }
                }
                results.flags = flags;
            },
        )
    };
    let (value, has_flag) = (F::Answer::VALUE, F::Answer::HAS_FLAG);
    Some(Operation { sources: F::SOURCES.to_vec(), value, has_flag, compute: Box::new(compute) })
}

/// An operation that sees denormal inputs whatever the mode.
pub fn unflushed_op<Sources>(formula: impl Formula<Sources>) -> Option<Operation> {
    let mut operation = op(formula)?;
    operation.sources.iter_mut().for_each(|kind| kind.obeys_denormal_mode = false);
    Some(operation)
}
