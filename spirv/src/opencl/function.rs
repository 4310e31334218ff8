//! Functions and calls.
//!
//! Where invocations take turns, a function that can wait is a coroutine. It returns with `c->waits` set, and
//! when called again it goes on from there. What it needs across that lives in its frame.

use super::Translator;
use super::body::{Body, Local};
use crate::instruction::{Id, Instruction};
use crate::{Error, Result};
use rspirv::spirv::Op;
use rustc_hash::FxHashMap;
use std::fmt::Write;

#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// In bytes, roughly.
    pub size: u64,
    sites: u32,
}

impl Translator<'_> {
    pub(super) fn function(&mut self, id: Id) -> Result<String> {
        let (name, returned) = (self.identifier('f', id), self.c_type(self.module.type_of(id)?)?);
        let is_void = returned == "void";
        self.body = Body {
            leave: if is_void { "return;" } else { "return nothing;" }.into(),
            depth: 1,
            ..Body::default()
        };
        let waits = self.takes_turns && self.survey.meetings(id).any();
        let mut parameters = format!("gp_context *c{}", self.textures.parameters);
        if waits {
            _ = write!(parameters, ", {name}_frame *frame");
        }
        for parameter in self.module.function(id)?.filter(|it| it.op == Op::FunctionParameter) {
            let name = self.identifier('v', parameter.result);
            _ = write!(parameters, ", {} {name}", self.c_type(parameter.result_type)?);
            self.note_if_pointer(parameter.result, &name)?;
        }
        self.blocks(id)?;

        let body = std::mem::take(&mut self.body);
        let (kept, locals) =
            if waits { split_locals(&body) } else { (Vec::new(), body.locals.iter().collect()) };
        let mut text = if waits { self.frame(id, &body, &kept) } else { String::new() };
        _ = writeln!(text, "GP_FUNCTION {returned} {name}({parameters}) {{");
        if !is_void && body.lines.iter().any(|line| line.text.contains(&body.leave)) {
            _ = writeln!(text, "    {returned} nothing;\n    GP_CLEAR(, nothing, 0, 1);");
        }
        self.stack_size =
            locals.iter().fold(self.stack_size, |size, local| size.saturating_add(local.size));
        write_locals(&mut text, locals);
        if waits {
            _ = writeln!(
                text,
                "    uint resume = frame->resume;\n    frame->resume = 0;\n    switch (resume) {{"
            );
            (1..=body.resume_points)
                .for_each(|point| _ = writeln!(text, "    case {point}: goto resume{point};"));
            text.push_str("    }\n");
        }
        for line in body
            .lines
            .iter()
            .filter(|line| line.label.is_none_or(|label| body.jump_targets.contains(&label)))
        {
            _ = writeln!(
                text,
                "{:1$}{2}",
                "",
                4 * line.depth - if line.label.is_some() { 2 } else { 0 },
                line.text
            );
        }
        text.push_str("}\n");
        kept.iter().for_each(|local| _ = writeln!(text, "#undef {}", local.name));
        Ok(text)
    }

    fn frame(&mut self, id: Id, body: &Body, kept: &[&Local]) -> String {
        let mut text = String::from("typedef struct {\n    uint resume;\n");
        write_locals(&mut text, kept.to_vec());
        let mut size = kept.iter().fold(4, |size: u64, local| size.saturating_add(local.size));
        let mut callees = body.callees.clone();
        callees.sort_unstable();
        callees.dedup();
        for callee in callees {
            size = size.saturating_add(self.frames[&callee].size);
            _ = writeln!(text, "    {0}_frame {0};", self.identifier('f', callee));
        }
        _ = writeln!(text, "}} {}_frame;", self.identifier('f', id));
        kept.iter().for_each(|local| _ = writeln!(text, "#define {0} frame->{0}", local.name));
        self.frames.insert(id, Frame { size, sites: body.sites });
        text
    }

    /// Numbers the next `sites` places to wait at, in program order, and one more place to resume at.
    fn next_resume_point(&mut self, sites: u32) -> Result<(u32, u32)> {
        let first_site = self.body.sites;
        self.body.sites = first_site
            .checked_add(sites)
            .ok_or_else(|| Error::TooLarge("the kernel has too many barriers".into()))?;
        self.body.resume_points += 1;
        Ok((self.body.resume_points, first_site))
    }

    pub(super) fn give_up_turn(&mut self, reason: &str) -> Result<()> {
        let (point, site) = self.next_resume_point(1)?;
        self.line(format!(
            "c->waits = {reason}, c->site = {site}u, frame->resume = {point}; {}",
            self.body.leave
        ))?;
        self.body.stretch += 1;
        self.line(format!("resume{point}:;"))
    }

    pub(super) fn call(&mut self, call: &Instruction) -> Result<()> {
        let (callee, name) = (call.operand(0), self.identifier('f', call.operand(0)));
        let mut arguments = format!("c{}", self.textures.arguments);
        let resumed = self
            .frames
            .get(&callee)
            .copied()
            .map(|frame| self.next_resume_point(frame.sites))
            .transpose()?;
        if let Some((point, _)) = resumed {
            self.body.callees.push(callee);
            self.body.stretch += 1;
            self.line(format!("resume{point}:;"))?;
            _ = write!(arguments, ", &frame->{name}");
        }
        for &argument in call.operands_from(1) {
            _ = write!(arguments, ", {}", self.value(argument)?);
        }
        if self.c_type(call.result_type)? == "void" {
            self.line(format!("{name}({arguments});"))?;
        } else {
            self.define_any(call, &format!("{name}({arguments})"))?;
        }
        let Some((point, first_site)) = resumed else { return Ok(()) };
        self.line(format!(
            "if (c->waits) {{ c->site += {first_site}u, frame->resume = {point}; {} }}",
            self.body.leave
        ))
    }
}

/// Those that are mentioned in more than one stretch, and so are kept in the frame; and the others.
fn split_locals(body: &Body) -> (Vec<&Local>, Vec<&Local>) {
    let mut stretches: FxHashMap<&str, Option<(usize, usize)>> =
        body.locals.iter().map(|local| (&*local.name, None)).collect();
    for line in &body.lines {
        for word in line.text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
        {
            if let Some(seen) = stretches.get_mut(word) {
                *seen = Some((seen.map_or(line.stretch, |(first, _)| first), line.stretch));
            }
        }
    }
    body.locals
        .iter()
        .partition(|local| stretches[&*local.name].is_some_and(|(first, last)| first != last))
}

fn write_locals(text: &mut String, mut locals: Vec<&Local>) {
    locals.sort_by_key(|local| &local.ty);
    for same_type in
        locals.chunk_by(|first, second| first.ty == second.ty && !first.ty.ends_with('*'))
    {
        for row in same_type.chunks(12) {
            let names: Vec<_> = row.iter().map(|local| local.name.as_str()).collect();
            _ = writeln!(text, "    {} {};", row[0].ty, names.join(", "));
        }
    }
}
