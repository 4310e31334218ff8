//! Control flow: loops become `for`, and every other branch a `goto`.

use super::body::Line;
use super::flow::{Block, Flow};
use super::survey::Meetings;
use super::{Target, Translator};
use crate::error::malformed;
use crate::instruction::Id;
use crate::{Error, Result};
use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

/// Compilers refuse brackets much deeper than this.
const MAX_NESTING: usize = 200;

/// A construct that is being written: the blocks from `start` up to its merge block at `end`.
struct Open {
    start: usize,
    end: usize,
    is_loop: bool,
    meetings: Meetings,
    /// The variable that holds the lanes that entered it together.
    entered: Option<String>,
}

struct Walk<'a> {
    flow: Flow<'a>,
    /// For each block, those in it.
    meetings: Vec<Meetings>,
    /// By the blocks that an edge joins: each phi, with its value on that edge.
    moves: FxHashMap<(Id, Id), Vec<(Id, Id)>>,
    /// The whole function is the outermost.
    open: Vec<Open>,
}

impl Walk<'_> {
    fn innermost(&self) -> &Open {
        self.open.last().expect("the function stays open")
    }

    /// Whether every way out of these blocks leads to the next one.
    fn has_one_exit(&self, start: usize, end: usize) -> bool {
        let stays =
            |&label: &Id| self.flow.position(label).is_ok_and(|at| (start..=end).contains(&at));
        self.flow.blocks[start..end]
            .iter()
            .all(|block| !block.successors.is_empty() && block.successors.iter().all(stays))
    }
}

impl Translator<'_> {
    pub(super) fn blocks(&mut self, function: Id) -> Result<()> {
        let flow = Flow::of(self.module, function)?;
        let (mut meetings, mut moves) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for block in &flow.blocks {
            let each =
                block.instructions.iter().map(|it| self.survey.meetings_at(self.constants, it));
            meetings.push(each.fold(Meetings::default(), Meetings::with));
            for phi in &block.phis {
                let name = self.declare(phi.result, phi.result_type)?;
                self.note_if_pointer(phi.result, &name)?;
                for pair in phi.operands.chunks_exact(2) {
                    moves.entry((pair[1], block.label)).or_default().push((phi.result, pair[0]));
                }
            }
        }
        let whole = Open {
            start: 0,
            end: flow.blocks.len(),
            is_loop: false,
            meetings: self.survey.meetings(function),
            entered: None,
        };
        let mut walk = Walk { flow, meetings, moves, open: vec![whole] };
        (0..walk.flow.blocks.len()).try_for_each(|at| self.block(&mut walk, at))
    }

    fn block(&mut self, walk: &mut Walk, at: usize) -> Result<()> {
        let mut rejoining = None;
        while let Some(closed) = walk.open.pop_if(|open| open.end == at) {
            self.body.depth -= 1;
            rejoining = closed.entered;
            if closed.is_loop {
                self.line("}".into())?;
            }
        }
        let (label, construct) = (walk.flow.blocks[at].label, walk.flow.blocks[at].construct);
        self.body.lines.push(Line {
            text: format!("block{label}:;"),
            depth: self.body.depth,
            stretch: 0,
            label: Some(label),
        });
        if let Some(lanes) = rejoining {
            self.line(format!("GP_REJOIN({lanes});"))?;
        }

        let is_loop = construct.is_some_and(|construct| construct.continue_target.is_some());
        if is_loop {
            self.open_construct(walk, at)?;
        }
        for instruction in &walk.flow.blocks[at].instructions {
            let entered = self.mark_lanes(
                walk,
                instruction.op == Op::FunctionCall,
                self.survey.meetings_at(self.constants, instruction),
            )?;
            self.instruction(instruction)?;
            entered.map_or(Ok(()), |lanes| self.line(format!("GP_REJOIN({lanes});")))?;
        }
        let opens_selection = construct.is_some() && !is_loop;
        if opens_selection {
            self.open_construct(walk, at)?;
        }
        // A selection's own branch stands outside its indentation.
        self.body.depth -= usize::from(opens_selection);
        self.exit(walk, at)?;
        self.body.depth += usize::from(opens_selection);
        Ok(())
    }

    /// NVIDIA's lanes need not come together again after they part, and a subgroup operation needs them to.
    /// Not around a barrier, which a lane that has returned is allowed to miss.
    fn mark_lanes(
        &mut self,
        walk: &Walk,
        comes_back: bool,
        inside: Meetings,
    ) -> Result<Option<String>> {
        let needed = self.rejoins(walk) && comes_back && !inside.workgroup;
        needed.then(|| self.temporary("gp_lanes", "gp_active(&c->subgroup)")).transpose()
    }

    /// Whether lanes must meet again here: beside a subgroup operation, or in a construct with a barrier, which
    /// cannot gather them at its own end.
    fn rejoins(&self, walk: &Walk) -> bool {
        let uses_subgroups =
            self.survey.functions.last().is_some_and(|&entry| self.survey.meetings(entry).subgroup);
        self.target == Target::Nvidia && uses_subgroups && walk.innermost().meetings.any()
    }

    fn open_construct(&mut self, walk: &mut Walk, start: usize) -> Result<()> {
        let Some(construct) = walk.flow.blocks[start].construct else { return Ok(()) };
        let (end, is_loop) =
            (walk.flow.position(construct.merge)?, construct.continue_target.is_some());
        if end <= start || end > walk.innermost().end {
            return Err(malformed!(
                "the construct that ends at %{} is not nested in its parent",
                construct.merge
            ));
        } else if walk.open.len() > MAX_NESTING {
            return Err(Error::TooLarge(format!(
                "control flow nests more than {MAX_NESTING} deep"
            )));
        }
        let meetings =
            walk.meetings[start..end].iter().copied().fold(Meetings::default(), Meetings::with);
        let comes_back = self.rejoins(walk) && walk.has_one_exit(start, end);
        let entered = self.mark_lanes(walk, comes_back, meetings)?;
        if is_loop {
            self.body.stretch += usize::from(meetings.any());
            if construct.unroll && !self.takes_turns {
                self.line("GP_UNROLL".into())?;
            }
            self.line("for (;;) {".into())?;
        }
        self.body.depth += 1;
        walk.open.push(Open { start, end, is_loop, meetings, entered });
        Ok(())
    }

    fn exit(&mut self, walk: &Walk, at: usize) -> Result<()> {
        let block @ Block { exit, successors, .. } = &walk.flow.blocks[at];
        match (exit.op, successors.as_slice()) {
            (Op::Branch, &[target]) => self.edge(walk, at, target, true),
            (Op::BranchConditional, &[yes, no]) => {
                let (negation, taken, other) =
                    if walk.flow.position(yes)? == at + 1 { ("!", no, yes) } else { ("", yes, no) };
                let test = format!("if ({negation}{})", self.value(exit.operand(0))?);
                self.guarded_edge(test, walk, at, taken)?;
                self.edge(walk, at, other, true)
            }
            (Op::Switch, &[default, ref targets @ ..]) => {
                if !targets.is_empty() {
                    let selector = self.value(exit.operand(0))?;
                    self.line(format!("switch ({selector}) {{"))?;
                    for (case, &target) in block.cases.iter().zip(targets) {
                        self.guarded_edge(format!("case {case}u:"), walk, at, target)?;
                    }
                    self.line("}".into())?;
                }
                self.edge(walk, at, default, true)
            }
            (Op::ReturnValue, _) => {
                self.value(exit.operand(0)).and_then(|value| self.line(format!("return {value};")))
            }
            _ => self.line(self.body.leave.clone()),
        }
    }

    fn guarded_edge(&mut self, guard: String, walk: &Walk, at: usize, target: Id) -> Result<()> {
        let first = self.body.lines.len();
        self.line(format!("{guard} {{"))?;
        self.body.depth += 1;
        self.edge(walk, at, target, false)?;
        self.body.depth -= 1;
        if let [opening, jump] = &mut self.body.lines[first..] {
            opening.text = format!("{guard} {}", jump.text);
            self.body.lines.pop();
            return Ok(());
        }
        self.line("}".into())
    }

    /// Sets the target's phis and goes there, if need be.
    fn edge(&mut self, walk: &Walk, at: usize, target: Id, is_last: bool) -> Result<()> {
        let position = walk.flow.position(target)?;
        let enclosing = walk.open.iter().rfind(|open| open.is_loop);
        let repeated = walk.open.iter().rfind(|open| open.is_loop && open.start == position);
        if position <= at && repeated.is_none() {
            return Err(malformed!(
                "a branch goes back to %{target}, which heads no loop around it"
            ));
        }
        let mut moves = Vec::new();
        for &(phi, value) in
            walk.moves.get(&(walk.flow.blocks[at].label, target)).into_iter().flatten()
        {
            moves.push((
                self.identifier('v', phi),
                self.c_type(self.module.type_of(phi)?)?,
                self.value(value)?,
            ));
        }
        // Only around a loop can one phi's value be another's old one.
        if repeated.is_some() && moves.len() > 1 {
            let reads = moves
                .iter()
                .enumerate()
                .map(|(index, (_, ty, value))| format!("{ty} next{index} = {value}; "));
            let writes = moves
                .iter()
                .enumerate()
                .map(|(index, (name, ..))| format!("{name} = next{index}; "));
            self.line(format!("{{ {}}}", reads.chain(writes).collect::<String>()))?;
        } else {
            moves
                .iter()
                .try_for_each(|(name, _, value)| self.line(format!("{name} = {value};")))?;
        }
        // Or a lane could start the next round while others have yet to finish this one.
        if repeated.is_some_and(|open| open.meetings.subgroup) && self.takes_turns {
            self.give_up_turn("GP_AT_SUBGROUP")?;
        }

        if repeated
            .zip(enclosing)
            .is_some_and(|(repeated, enclosing)| repeated.start == enclosing.start)
        {
            self.line("continue;".into())
        } else if is_last && position == at + 1 && enclosing.is_none_or(|open| open.end != position)
        {
            Ok(())
        } else {
            self.body.jump_targets.insert(target);
            self.line(format!("goto block{target};"))
        }
    }
}
