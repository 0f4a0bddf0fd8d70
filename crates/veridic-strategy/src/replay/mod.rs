//! The sealed replay: a process that has only been given bars up to t cannot use bar t + 1.
//!
//! This module gathers evidence. `lookahead` turns it into checks.

mod baseline;
mod dates;
mod memory;
mod prefixes;
mod proof;
mod rewrites;
mod schedule;
mod screen;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use baseline::{Baseline, Cause, Unrepeatable, disagreement, establish};
pub(crate) use memory::Memory;
pub(crate) use prefixes::Cut;
pub use proof::Proof;
pub(crate) use rewrites::Moved;
pub(crate) use veridic_probes::{Difference, Reported, Seen};
pub(crate) use veridic_probes::{Inventor, Scenario, set_bar};
pub(crate) use veridic_probes::{Landmarks, evenly};

use crate::lab::{Lab, Workers};
use crate::ml::Learner;

/// A year of daily bars, and a little more.
const LONGEST_WARM_UP: usize = 256;

pub(crate) struct Replay<'a> {
    pub lab: &'a Lab<'a>,
    pub reported: Reported,
    /// Present for code with `fit` and `predict`.
    pub learner: Option<Learner>,
    pub landmarks: Landmarks,
    pub inventor: Inventor<'a>,
    /// Fresh for code whose answer depends on its earlier calls.
    pub workers: Workers,
    /// The lint found something. That decides where probes are spent, never what they show.
    suspicious: bool,
    looked_for_ties: bool,

    pub unrepeatable: Option<Unrepeatable>,
    /// An earlier call on fewer bars changed an answer.
    pub remembers: bool,
    pub memory: Option<Memory>,
    /// By step.
    pub cuts: BTreeMap<usize, Cut>,
    rewritten_cuts: BTreeSet<usize>,
    /// How many rewrites the code answered.
    pub rewrites: usize,
    pub moved: Option<Moved>,
    /// How many bars were searched for a rare leak, short of a replay.
    pub screened: usize,
    /// The time budget ended the replay before the cuts that were planned.
    pub cut_short: bool,
    /// The time budget ended something early, if only optional rewrites.
    pub time_limited: bool,
}

impl<'a> Replay<'a> {
    pub fn new(lab: &'a Lab<'a>, baseline: Baseline) -> Self {
        let Baseline { reported, unrepeatable, learner } = baseline;
        let (landmarks, inventor) = rayon::join(
            || Landmarks::new(lab.bars, &reported.positions),
            || Inventor::new(lab.bars),
        );
        Self {
            lab,
            reported,
            learner,
            landmarks,
            inventor,
            workers: if unrepeatable.is_some() { Workers::Fresh } else { Workers::Reused },
            suspicious: lab.site.code.findings().next().is_some(),
            looked_for_ties: false,
            unrepeatable,
            remembers: false,
            memory: None,
            cuts: BTreeMap::new(),
            rewritten_cuts: BTreeSet::new(),
            rewrites: 0,
            moved: None,
            screened: 0,
            cut_short: false,
            time_limited: false,
        }
    }

    /// Differences prove nothing about code that differs from itself.
    pub fn is_possible(&self) -> bool {
        self.unrepeatable.is_none_or(|it| it.cause != Cause::Unknown)
    }

    /// A cut at which the code made another trade than the reported one.
    pub fn differs(&self) -> Option<(usize, Difference)> {
        let differing = self.cuts.iter().filter_map(|(&step, cut)| match cut.seen {
            Seen::Differs(difference) if !self.is_warming_up(step) => Some((step, difference)),
            _ => None,
        });
        best_example(differing, |it| it.0)
    }

    /// Code may do without an indicator until it has the history for it. So on a short table only
    /// a rewrite convicts, unless symbols come and go, which no number of rows explains.
    fn is_warming_up(&self, step: usize) -> bool {
        let bars = self.lab.bars;
        self.moved.is_none()
            && step < LONGEST_WARM_UP.min(bars.steps() / 5)
            && bars.rows() == bars.steps() * bars.symbol_count()
    }

    /// A cut whose difference from the reported positions comes from the future.
    pub fn leaking_cut(&self) -> Option<(usize, Difference)> {
        let moved_at = self.moved.map(|moved| moved.rewrite.cut);
        let withheld =
            moved_at.and_then(|cut| Some((cut, self.cuts.get(&cut)?.seen.difference()?)));
        withheld.or_else(|| self.differs())
    }

    pub fn leaks(&self) -> bool {
        self.moved.is_some() || self.differs().is_some()
    }

    pub fn withholds(&self) -> bool {
        self.cuts.iter().any(|(&step, cut)| match cut.seen {
            Seen::Same => false,
            Seen::Withheld(_) => true,
            Seen::Differs(_) => self.is_warming_up(step),
        })
    }

    /// How many replayed bars gave another position than the reported one.
    pub fn unmatched(&self) -> usize {
        self.cuts.values().filter(|cut| cut.instead.is_some()).count()
    }

    pub fn is_complete(&self) -> bool {
        self.cuts.len() == self.lab.bars.steps()
    }

    /// No position on any bar used the future.
    pub fn proved_every_bar(&self) -> bool {
        self.is_complete() && !self.leaks()
    }

    fn replayed_at(&self, step: usize) -> &[f64] {
        let instead = self.cuts.get(&step).and_then(|cut| cut.instead.as_deref());
        instead.unwrap_or(&self.reported.positions[self.lab.bars.rows_of(step)])
    }

    /// What could have been traded. A bar that was not replayed keeps its reported position.
    pub fn positions(&self) -> Vec<f64> {
        (0..self.lab.bars.steps()).flat_map(|step| self.replayed_at(step)).copied().collect()
    }

    /// The first of the last steps that have all been replayed.
    pub fn unbroken_from(&self) -> usize {
        let steps = self.lab.bars.steps();
        steps - (0..steps).rev().take_while(|step| self.cuts.contains_key(step)).count()
    }
}

/// Of ascending examples, the earliest that is past the usual warm-ups, or else the last. An early
/// one is quick to trace, but a very early one shows little.
fn best_example<T>(examples: impl Iterator<Item = T>, step_of: impl Fn(&T) -> usize) -> Option<T> {
    let mut last = None;
    for example in examples {
        if step_of(&example) >= 100 {
            return Some(example);
        }
        last = Some(example);
    }
    last
}
