//! Tells code that needs the next dates, such as to find a month's last bars, from code that leaks.

use veridic_model::Result;
use veridic_probes::{Seen, dated_futures, evenly};

use super::Replay;
use crate::lab::{Frame, Lane};

/// A month of days or an hour of minutes. Further on, the dates would tell the table's length.
const NOTICE: usize = 64;

impl Replay<'_> {
    /// Counts the differing cuts as withheld if a calendar explains them all. Rewrites then decide.
    pub(super) fn excuse_dates(&mut self, steps: &[usize]) -> Result<()> {
        if self.lab.bars.time.is_none() || self.moved.is_some() {
            return Ok(());
        }
        let differs = |step: &usize| {
            matches!(self.cuts[step].seen, Seen::Differs(_)) && !self.is_warming_up(*step)
        };
        let differing = Vec::from_iter(steps.iter().copied().filter(differs));
        // A leak usually shows in the first few, and the rest are then not needed.
        for cuts in [&Vec::from_iter(evenly(&differing, 3)), &differing] {
            let agrees = |lane: &mut Lane, &cut: &usize| self.agrees_given_dates(lane, cut);
            if cuts.is_empty() || self.lab.map(cuts, self.workers, agrees)?.contains(&false) {
                return Ok(());
            }
        }
        for step in differing {
            self.cuts.entry(step).and_modify(|cut| {
                cut.seen = cut.seen.difference().map_or(Seen::Same, Seen::Withheld);
            });
        }
        Ok(())
    }

    fn agrees_given_dates(&self, lane: &mut Lane, cut: usize) -> Result<bool> {
        let bars = self.lab.bars;
        let until = (cut + 1 + NOTICE.min(bars.steps() / 5)).min(bars.steps());
        for future in dated_futures(bars, cut, until) {
            let frame = Frame::of_steps(bars, 0..cut + 1).followed_by(future);
            let Ok(answer) = lane.call(&frame)? else { return Ok(false) };
            if self.reported.differences(&answer, 0, frame.real).next().is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
