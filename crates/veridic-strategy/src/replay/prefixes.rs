//! Replays cuts: calls the code on the bars up to each, in workers that have seen no later bar.

use std::collections::BTreeSet;

use veridic_model::Result;

use super::baseline::{Cause, disagreement};
use super::{Replay, best_example};
use crate::lab::{Answer, Frame, Workers};
use veridic_probes::evenly;
use veridic_probes::{Difference, Seen};

/// The first round compares whole prefixes of this many rows in all, and windows beyond that.
const PREFIX_ROWS: usize = 2_000_000;
const FEWEST_PREFIXES: usize = 4;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Cut {
    pub seen: Seen,
    /// The replayed positions of the cut's own step, where they are not the reported ones.
    pub instead: Option<Vec<f64>>,
    /// The code gave no positions, which counts as flat.
    pub raised: bool,
}

const PROVED: Cut = Cut { seen: Seen::Same, instead: None, raised: false };

impl Replay<'_> {
    /// `steps` must ascend.
    pub(super) fn replay_cuts(&mut self, steps: &[usize]) -> Result<()> {
        let mut open: BTreeSet<usize> = steps.iter().copied().collect();
        if let Some(window) = self.window() {
            let whole = self.whole_prefixes(steps);
            let fits = |step: &usize| *step >= window && !whole.contains(step);
            let windowed: Vec<usize> = steps.iter().copied().filter(fits).collect();
            for (step, cut) in windowed.iter().zip(self.by_window(&windowed, window)?) {
                if let Some(cut) = cut {
                    self.cuts.insert(*step, cut);
                    open.remove(step);
                }
            }
        }
        let open: Vec<usize> = open.into_iter().collect();
        let was_convicted = self.differs().is_some();
        self.by_prefix(&open)?;
        if !was_convicted {
            self.confirm(&open)?;
            self.excuse_dates(&open)?;
        }
        Ok(())
    }

    /// The length of the trailing window that may stand in for a prefix.
    pub(super) fn window(&self) -> Option<usize> {
        // A leak tied to a row number can hide from a window, so a small table is not worth the risk.
        let wary = self.suspicious && self.lab.bars.rows() <= 10_000;
        let usable = !wary && !self.leaks() && self.workers == Workers::Reused;
        self.memory.filter(|_| usable).map(|memory| memory.window)
    }

    fn whole_prefixes(&self, steps: &[usize]) -> BTreeSet<usize> {
        let affordable = (2 * PREFIX_ROWS / self.lab.bars.rows()).max(FEWEST_PREFIXES);
        evenly(steps, if self.cuts.is_empty() { affordable } else { 0 }).collect()
    }

    /// `None` where the window settles nothing.
    fn by_window(&self, steps: &[usize], window: usize) -> Result<Vec<Option<Cut>>> {
        let bars = self.lab.bars;
        let never_trades_last = self.never_trades_last(window);
        self.lab.map(steps, Workers::Reused, |lane, &step| {
            let frame = Frame::of_steps(bars, step + 1 - window..step + 1);
            let Ok(answer) = lane.call(&frame)? else { return Ok(None) };
            let rows = bars.rows_of(step);
            let last = &answer[rows.start - frame.real.start..];
            let cut = match self.reported.differences(last, rows.start, rows).next() {
                None => PROVED,
                Some(first) if never_trades_last && last.iter().all(|&it| it == 0.0) => {
                    Cut { seen: Seen::Withheld(first), instead: Some(last.to_vec()), raised: false }
                }
                Some(_) => return Ok(None),
            };
            self.lab.progress.advance(1);
            Ok(Some(cut))
        })
    }

    /// Whether whole prefixes have shown that the code always leaves its newest bar flat.
    fn never_trades_last(&self, window: usize) -> bool {
        let mut late = self.cuts.range(window..).peekable();
        let is_flat = |step| self.replayed_at(step).iter().all(|&position| position == 0.0);
        late.peek().is_some() && self.withholds() && late.all(|(&step, _)| is_flat(step))
    }

    fn by_prefix(&mut self, steps: &[usize]) -> Result<()> {
        let cuts = self.lab.map(steps, self.workers, |lane, &step| {
            let answer = lane.call(&Frame::of_steps(self.lab.bars, 0..step + 1))?;
            self.lab.progress.advance(u64::from(!self.cuts.contains_key(&step)));
            Ok(self.judge(step, &answer))
        })?;
        self.cuts.extend(steps.iter().copied().zip(cuts));
        Ok(())
    }

    fn judge(&self, step: usize, answer: &Answer) -> Cut {
        let bars = self.lab.bars;
        let rows = bars.rows_of(step);
        let flat = vec![0.0; rows.len()];
        let last = answer.as_ref().map_or(&flat[..], |answer| &answer[rows.clone()]);
        let own: Option<Difference> = self.reported.differences(last, rows.start, rows).next();
        let seen = match answer {
            Ok(answer) => match self.reported.judge(bars, answer) {
                Seen::Differs(at) if self.needs_only_next_date(step, answer) => Seen::Withheld(at),
                seen => seen,
            },
            Err(_) => own.map_or(Seen::Same, Seen::Withheld),
        };
        Cut { seen, instead: own.map(|_| last.to_vec()), raised: answer.is_err() }
    }

    /// Whether only the newest bar differs, as when code asks if the next row begins a month.
    /// Rewrites then decide. Where symbols come and go, a next row is itself news.
    fn needs_only_next_date(&self, step: usize, answer: &[f64]) -> bool {
        let bars = self.lab.bars;
        bars.rows() == bars.steps() * bars.symbol_count()
            && self.reported.differences(answer, 0, 0..bars.start_of(step)).next().is_none()
    }

    /// A difference counts only if a new process shows it too, and rounding does not explain it.
    fn confirm(&mut self, steps: &[usize]) -> Result<()> {
        let unmatched = |replay: &Self| -> Vec<usize> {
            steps.iter().copied().filter(|step| replay.cuts[step].seen != Seen::Same).collect()
        };
        if self.workers == Workers::Reused && self.remembers_calls(&unmatched(self))? {
            (self.workers, self.remembers) = (Workers::Fresh, true);
            self.by_prefix(&unmatched(self))?;
        }
        if self.differs().is_some() && self.find_ties()? {
            self.by_prefix(&unmatched(self))?;
        }
        Ok(())
    }

    /// Repeats a few cuts in new processes, to see whether earlier calls changed their answers.
    fn remembers_calls(&mut self, unmatched: &[usize]) -> Result<bool> {
        let differing =
            unmatched.iter().filter(|step| matches!(self.cuts[step].seen, Seen::Differs(_)));
        let mut sample: BTreeSet<usize> = evenly(unmatched, 2).collect();
        sample.extend(best_example(differing, |step| **step));
        let sample: Vec<usize> = sample.into_iter().collect();
        let again = self.lab.map(&sample, Workers::Fresh, |lane, &step| {
            let frame = Frame::of_steps(self.lab.bars, 0..step + 1);
            let first = lane.call(&frame)?;
            let unrepeatable = match &first {
                Ok(first) => {
                    disagreement(&self.reported, first, &lane.call(&frame)?, Cause::KeptState)
                }
                Err(_) => None,
            };
            Ok((self.judge(step, &first) != self.cuts[&step], unrepeatable))
        })?;
        self.unrepeatable = self.unrepeatable.or(again.iter().find_map(|it| it.1));
        Ok(again.iter().any(|it| it.0))
    }
}
