//! Turns machine code into blocks of closures, and holds what all encodings share.

use half::f16;

use crate::kernel::Kernel;
use crate::memory::{self, Memory};
use crate::number::{Class, Float, Kind, Lane, low_bits, signed};
use crate::vector::{self, Workspace};
use crate::wave::{EXEC, VCC, Wave, join};
use crate::{Dispatch, Outcome, Stop, scalar, violation};

/// What the waves of a dispatch share.
pub struct Unit<'a> {
    pub memory: Memory<'a>,
    pub workspace: Workspace,
    /// Counts the turns that waves have taken.
    pub clock: u64,
}

impl<'a> Unit<'a> {
    pub fn new(memory: Memory<'a>) -> Self {
        Self { memory, workspace: Workspace::default(), clock: 0 }
    }
}

/// One instruction, ready to run.
pub type Step = Box<dyn Fn(&mut Wave, &mut Unit) -> Outcome>;

pub fn step(work: impl Fn(&mut Wave, &mut Unit) -> Outcome + 'static) -> Option<Step> {
    Some(Box::new(work))
}

/// A step that needs only registers, and so cannot fail.
pub fn register_step(work: impl Fn(&mut Wave) + 'static) -> Option<Step> {
    step(move |wave, _| {
        work(wave);
        Ok(())
    })
}

/// Instructions of which only the last may branch or wait.
pub struct Block {
    steps: Vec<(u64, Step)>,
    end: u64,
}

impl Block {
    pub fn decode(
        pc: u64,
        length: usize,
        dispatch: &Dispatch,
        kernel: &Kernel,
        memory: &mut Memory,
    ) -> Outcome<Self> {
        let mut block = Self { steps: Vec::new(), end: pc };
        while block.steps.len() < length {
            let mut code = Instruction::fetch(block.end, dispatch, memory);
            match code.decode(kernel) {
                Ok(step) => block.steps.push((code.pc, step)),
                Err(stop) if block.steps.is_empty() => return Err(stop),
                // What comes before it runs first, and the next block fails.
                Err(_) => break,
            }
            block.end = code.end();
            if code.ends_block {
                break;
            }
        }
        Ok(block)
    }

    pub fn run(&self, wave: &mut Wave, unit: &mut Unit) -> Outcome {
        wave.pc = self.end;
        self.steps
            .iter()
            .try_for_each(|(pc, step)| step(wave, unit).map_err(|stop| Box::new(stop.at(*pc))))
    }
}

/// A scalar source.
#[derive(Clone, Copy)]
pub enum Scalar {
    Register { index: usize, wide: bool },
    Constant(u64),
    IsZero(usize),
    Scc,
}

impl Scalar {
    #[inline(always)]
    pub fn read(self, wave: &Wave) -> u64 {
        match self {
            Self::Register { index, wide } => wave.scalar(index, wide),
            Self::Constant(value) => value,
            Self::IsZero(mask) => (wave.mask(mask) == 0).into(),
            Self::Scc => wave.scc.into(),
        }
    }
}

/// The operand code of VGPR 0.
pub const FIRST_VGPR: u32 = 256;
pub const LITERAL: u32 = 255;
const ONE_OVER_TWO_PI: f64 = f64::from_bits(0x3fc4_5f30_6dc9_c882);
const INLINE_FLOATS: [f64; 9] = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, ONE_OVER_TWO_PI];

/// An instruction being decoded. A decoder gives `None` for one that it does not know.
pub struct Instruction<'a> {
    pub dispatch: &'a Dispatch,
    pc: u64,
    words: [u32; 3],
    /// How many of the words are mapped.
    fetched: usize,
    /// In words, without the literal.
    pub length: usize,
    has_literal: bool,
    vgprs_needed: usize,
    pub ends_block: bool,
}

impl<'a> Instruction<'a> {
    fn fetch(pc: u64, dispatch: &'a Dispatch, memory: &mut Memory) -> Self {
        let mut words = [0; 3];
        let fetched = (1..=3).rfind(|&count| memory.read_words(pc, &mut words[..count]).is_ok());
        let fetched = fetched.unwrap_or(0);
        Self {
            dispatch,
            pc,
            words,
            fetched,
            length: 1,
            has_literal: false,
            vgprs_needed: 0,
            ends_block: false,
        }
    }

    fn decode(&mut self, kernel: &Kernel) -> Outcome<Step> {
        let encoding = self.field(26, 6);
        self.length = if encoding >= 0x30 { 2 } else { 1 };
        let step = match encoding {
            0x00..0x20 => vector::decode_short(self),
            0x20..0x30 => scalar::decode(self),
            0x33 => vector::decode_packed(self),
            0x35 => vector::decode_long(self),
            0x36 => memory::decode_local(self),
            0x37 => memory::decode_flat(self),
            0x38 => memory::decode_buffer(self),
            0x3d => memory::decode_scalar(self),
            _ => None,
        };
        let (pc, words) = (self.pc, &self.words[..self.word_count()]);
        if words.len() > self.fetched {
            let address = pc.wrapping_add(4 * self.fetched as u64);
            return Err(Box::new(Stop::Fault { address, write: false, pc }));
        }
        let step = step.ok_or_else(|| Stop::Unknown { words: words.to_vec(), pc })?;
        if self.vgprs_needed > kernel.vgpr_count {
            let (last, count) = (self.vgprs_needed - 1, kernel.vgpr_count);
            return violation(format!(
                "v{last} at {pc:#x} is beyond the descriptor's {count} VGPRs"
            ));
        }
        Ok(step)
    }

    fn word_count(&self) -> usize {
        self.length + usize::from(self.has_literal)
    }

    fn end(&self) -> u64 {
        self.pc.wrapping_add(4 * self.word_count() as u64)
    }

    /// Bits of the first two words.
    pub fn field(&self, shift: u32, width: u32) -> u32 {
        (join(self.words[0], self.words[1]) >> shift & low_bits(width)) as u32
    }

    pub fn signed_field(&self, shift: u32, width: u32) -> u64 {
        signed(self.field(shift, width).into(), width) as u64
    }

    pub fn flag(&self, bit: u32) -> bool {
        self.field(bit, 1) != 0
    }

    /// Notes that `count` VGPRs from `first` on are used.
    pub fn vgprs(&mut self, first: u32, count: usize) -> usize {
        self.vgprs_needed = self.vgprs_needed.max(first as usize + count);
        first as usize
    }

    /// The source that an operand code below `FIRST_VGPR` names. Constants depend on its type.
    pub fn scalar(&mut self, code: u32, kind: Kind) -> Option<Scalar> {
        let wide = kind.bits == 64;
        let constant = match code {
            0..128 => return Some(Scalar::Register { index: code as usize, wide }),
            128..=192 => u64::from(code - 128),
            193..=208 => u64::from(code - 192).wrapping_neg(),
            235 => self.dispatch.shared_aperture,
            236 => self.dispatch.shared_aperture | low_bits(32),
            237 => self.dispatch.private_aperture,
            238 => self.dispatch.private_aperture | low_bits(32),
            240..=248 => match (INLINE_FLOATS[code as usize - 240], kind.class, kind.bits) {
                (value, _, 64) => value.pack(),
                (value, Class::Float, 16) => f16::narrow(value).pack(),
                (value, ..) => f32::narrow(value).pack(),
            },
            251 => return Some(Scalar::IsZero(VCC)),
            252 => return Some(Scalar::IsZero(EXEC)),
            253 => return Some(Scalar::Scc),
            LITERAL => {
                self.has_literal = true;
                match (u64::from(self.words[self.length]), kind.class) {
                    (word, Class::Float) if wide => word << 32,
                    (word, Class::Signed) => signed(word, 32) as u64,
                    (word, _) => word,
                }
            }
            _ => return None,
        };
        Some(Scalar::Constant(if wide { constant } else { constant & low_bits(32) }))
    }
}
