//! The text of one function, as it is written.

use super::Translator;
use crate::Result;
use crate::instruction::{Id, Instruction};
use rustc_hash::FxHashSet;

pub(super) struct Line {
    pub text: String,
    pub depth: usize,
    /// Counts the places so far where the function can be left and entered again.
    pub stretch: usize,
    /// The block that this line is the label of. It is dropped if nothing jumps there.
    pub label: Option<Id>,
}

pub(super) struct Local {
    pub name: String,
    pub ty: String,
    pub size: u64,
}

#[derive(Default)]
pub(super) struct Body {
    pub lines: Vec<Line>,
    /// All are declared at the top, where no jump passes them.
    pub locals: Vec<Local>,
    pub jump_targets: FxHashSet<Id>,
    pub depth: usize,
    pub stretch: usize,
    /// The statement that leaves the function without a meaningful value.
    pub leave: String,
    /// How many places it can be resumed at, and how many it can wait at, those in its callees included.
    pub resume_points: u32,
    pub sites: u32,
    /// The callees that have frames.
    pub callees: Vec<Id>,
}

impl Translator<'_> {
    pub(super) fn line(&mut self, text: String) -> Result<()> {
        self.spend(text.len() + 4 * self.body.depth)?;
        self.body.lines.push(Line {
            text,
            depth: self.body.depth,
            stretch: self.body.stretch,
            label: None,
        });
        Ok(())
    }

    /// Declares the variable for `id`, and returns its name.
    pub(super) fn declare(&mut self, id: Id, ty: Id) -> Result<String> {
        let (name, c_type, size) = (self.identifier('v', id), self.c_type(ty)?, self.c_size(ty));
        self.body.locals.push(Local { name: name.clone(), ty: c_type, size });
        Ok(name)
    }

    /// Gives the instruction's result this value.
    pub(super) fn define(&mut self, instruction: &Instruction, value: &str) -> Result<()> {
        let name = self.declare(instruction.result, instruction.result_type)?;
        self.line(format!("{name} = {value};"))
    }

    /// As [`Self::define`], from a value for each lane of a vector, or the one of a scalar.
    pub(super) fn define_lanes(
        &mut self,
        instruction: &Instruction,
        lanes: &[String],
    ) -> Result<()> {
        let value = self.assembled(instruction.result_type, lanes)?;
        self.define(instruction, &value)
    }

    /// A new variable of a scalar C type, holding `value`.
    pub(super) fn temporary(&mut self, ty: &str, value: &str) -> Result<String> {
        let name = format!("t{}", self.body.locals.len());
        self.body.locals.push(Local { name: name.clone(), ty: ty.into(), size: 8 });
        self.line(format!("{name} = {value};"))?;
        Ok(name)
    }
}
