//! What a kernel declares that a block holds, and numbers as text made into such a block.

use super::array::{Array, Shape};
use super::element::Element;
use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use gpuproxy::{Program, Slot};
use gpuproxy_spirv::Contents;

/// A kernel can declare any offset.
const MAX_VALUE_BYTES: usize = 64 << 20;
const MAX_DESCRIBED: usize = 8;

/// Empty where that is not known.
pub struct Block(Contents);

impl Block {
    pub fn at(program: &Program, slot: Slot) -> Result<Self> {
        Ok(Self(program.contents(slot)?.unwrap_or_default()))
    }

    /// Each scalar's offset and type, for ever if it has a runtime array.
    fn scalars(&self) -> impl Iterator<Item = (usize, Element)> {
        let Contents { fixed, repeated, stride } = &self.0;
        let rounds = (0..).take_while(|_| !repeated.is_empty());
        let later = rounds.flat_map(move |round| {
            repeated.iter().map(move |&(offset, ty)| (offset + round * stride, ty))
        });
        fixed.iter().copied().chain(later).map(|(offset, ty)| (offset as usize, Element::of(ty)))
    }

    /// If all of its scalars have one type.
    pub fn element(&self) -> Option<Element> {
        let mut types = self.0.fixed.iter().chain(&self.0.repeated).map(|&(_, ty)| ty);
        types.next().filter(|&first| types.all(|ty| ty == first)).map(Element::of)
    }

    /// How many such numbers each element of its runtime array has room for, as a `vec3` has for four.
    pub fn room_for(&self, element: Element) -> usize {
        (self.0.stride as usize / element.size()).max(1)
    }

    /// Whether those elements have room that holds nothing.
    fn is_padded(&self) -> bool {
        let used = self.0.repeated.iter().map(|&(_, ty)| Element::of(ty).size());
        !self.0.repeated.is_empty() && self.0.stride as usize > used.sum()
    }

    /// How many of them that many bytes hold.
    pub fn elements_in(&self, bytes: usize) -> Option<usize> {
        let &(start, _) = self.0.repeated.first()?;
        bytes.saturating_sub(start as usize).checked_div(self.0.stride as usize)
    }

    /// Such as `u32, [4 f32]`.
    pub fn describe(&self) -> String {
        let runs = |scalars: &[(u64, _)]| {
            let runs = scalars.chunk_by(|first, second| first.1 == second.1);
            let mut names = Vec::from_iter(runs.map(|run| {
                if run.len() == 1 {
                    format!("{}", run[0].1)
                } else {
                    format!("{} {}", run.len(), run[0].1)
                }
            }));
            if names.len() > MAX_DESCRIBED {
                names.splice(MAX_DESCRIBED.., ["...".into()]);
            }
            names.join(", ")
        };
        let Contents { fixed, repeated, .. }: &Contents = &self.0;
        let parts = [
            runs(fixed),
            if repeated.is_empty() { String::new() } else { format!("[{}]", runs(repeated)) },
        ];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(", ")
    }

    /// Each number has the type and the place of the kernel's own. Where those are not known, its spelling decides.
    pub fn pack(&self, list: &str) -> Result<Array> {
        let (mut bytes, mut scalars) = (Vec::new(), self.scalars());
        for text in list
            .split(',')
            .map(|it| it.trim().to_lowercase().replace("true", "1").replace("false", "0"))
        {
            let by_spelling = || match text.parse::<i128>() {
                Ok(whole) => (bytes.len(), if whole < 0 { Element::I32 } else { Element::U32 }),
                Err(_) => (bytes.len(), Element::F32),
            };
            let (offset, element) =
                scalars.next().or_else(|| self.0.fixed.is_empty().then(by_spelling)).with_context(
                    || format!("{list:?} has too many numbers for {}", self.describe()),
                )?;
            let member = element
                .parse(&text)
                .with_context(|| format!("{text:?} is not a number of type {element}"))?;
            ensure!(
                offset < MAX_VALUE_BYTES,
                "the block is over the limit of {MAX_VALUE_BYTES} bytes"
            );
            bytes.resize(bytes.len().max(offset + member.len()), 0);
            bytes[offset..][..member.len()].copy_from_slice(&member);
        }
        ensure!(
            list.split(',').count() >= self.0.fixed.len(),
            "{list:?} has too few numbers for {}",
            self.describe()
        );
        // An element counts only if all of its stride is there.
        if let Some(&(start, _)) =
            self.0.repeated.first().filter(|&&(start, _)| bytes.len() > start as usize)
        {
            let elements =
                (bytes.len() - start as usize).next_multiple_of(self.0.stride.max(1) as usize);
            ensure!(
                elements < MAX_VALUE_BYTES,
                "the block is over the limit of {MAX_VALUE_BYTES} bytes"
            );
            bytes.resize(start as usize + elements, 0);
        }
        Ok(self.of_bytes(bytes.into()))
    }

    /// Bytes are taken as its own type, or else as 32-bit words, if they can be; and as rows if its elements are padded.
    pub fn of_bytes(&self, bytes: Bytes) -> Array {
        let fits = |element: &Element| bytes.len().is_multiple_of(element.size());
        let element = self.element().into_iter().chain([Element::U32]).find(fits);
        let mut array = Array::of_bytes(element.unwrap_or(Element::U8), bytes);
        let lanes = self.room_for(array.shape.element);
        let count = array.shape.axes[0];
        if self.0.fixed.is_empty() && self.is_padded() && count.is_multiple_of(lanes) {
            array.shape.axes = vec![count / lanes, lanes];
        }
        array
    }

    /// Narrower integers are taken where each row fills one of its own, as a picture's channels do.
    pub fn takes(&self, Shape { element: given, axes }: &Shape) -> bool {
        let row = given.size() * axes.last().unwrap_or(&1);
        let suits = |own: Element| {
            own == *given
                || !own.is_float() && !given.is_float() && [given.size(), row].contains(&own.size())
        };
        let mut types = self.0.fixed.iter().chain(&self.0.repeated).peekable();
        types.peek().is_none() || types.any(|&(_, ty)| suits(Element::of(ty)))
    }

    /// Fails if an array of this shape would be read with gaps that it does not have.
    pub fn check_padding(&self, shape: &Shape) -> Result<()> {
        let (used, lanes) =
            (self.0.repeated.len(), self.room_for(self.element().unwrap_or(shape.element)));
        ensure!(
            !self.is_padded() || !self.0.fixed.is_empty() || shape.axes.last() == Some(&lanes),
            "each element has {used} numbers and room for {lanes}, so the last axis must be {lanes} long, which that of {shape} is not"
        );
        Ok(())
    }
}
