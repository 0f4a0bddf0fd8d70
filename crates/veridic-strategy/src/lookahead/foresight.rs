//! `closure_foresight` and `column_foresight`: does the profit come from knowing when trading will
//! stop, or when a running count will rise?
//!
//! Reading the next row's date or session number is no leak, since a calendar is published. A halt
//! or a downgrade is not, and a price file does not say which of the two it holds. So these ask for
//! evidence; they cannot convict.

use std::collections::BTreeMap;

use veridic_model::text::counted;
use veridic_model::{Check, Result};
use veridic_probes::Surprise;

use crate::lab::{Frame, Lane};
use crate::performance::{Market, Reliance};
use crate::replay::{Replay, evenly};

/// This many of the largest surprises are tried, and at least as many of the rest.
const FEWEST: usize = 128;
/// Once a position has moved, surprises times rows stay within this.
const MOST_WORK: usize = 100_000_000;
/// How many steps after a surprise the code is shown: the first, unless it needs more.
const REACHES: [usize; 2] = [32, 512];

/// None for code that gives each bar's position without any later row.
pub(super) fn checks(replay: &Replay, market: &Market) -> Result<Vec<Check>> {
    if !replay.withholds() || replay.leaks() {
        return Ok(Vec::new());
    }
    let kinds = [
        (
            "closure_foresight",
            Surprise::closures(replay.lab.bars),
            ["gaps", "unusual gap", "in the dates"],
            "Do not read later rows' dates or symbols. If the gaps are scheduled holidays, take \
             them from a published calendar, or add a column that marks the bar before each.",
        ),
        (
            "column_foresight",
            Surprise::rises(replay.lab.bars),
            ["steps", "uneven step", "in columns that never fall"],
            "Do not read a column's later rows. If its steps are scheduled, add a column that \
             marks the bar before each.",
        ),
    ];
    let mut checks = Vec::new();
    for (id, surprises, [key, noun, place], next) in kinds.iter().filter(|it| !it.1.is_empty()) {
        let reliance = Trial { replay, reach: reach(replay)? }.reliance(market, surprises)?;
        let condition = format!("Without notice of {} {place}", counted(surprises.len(), noun));
        let check = reliance.check(id, &condition, next).with(key, surprises.len());
        checks.push(check.with("return_without_notice", reliance.without));
    }
    Ok(checks)
}

/// How many later steps the code needs to give a position that it withheld.
fn reach(replay: &Replay) -> Result<usize> {
    let (bars, [short, long]) = (replay.lab.bars, REACHES);
    let withheld = replay.cuts.iter().filter(|it| it.1.instead.is_some()).map(|it| *it.0);
    let cuts = Vec::from_iter(evenly(&Vec::from_iter(withheld), 3));
    let given = replay.lab.map(&cuts, replay.workers, |lane, &cut| {
        let answer = lane.call(&Frame::of_steps(bars, 0..(cut + 1 + short).min(bars.steps())))?;
        let agrees =
            |it: Vec<f64>| replay.reported.differences(&it, 0, bars.rows_of(cut)).next().is_none();
        Ok(answer.is_ok_and(agrees))
    })?;
    Ok(if given.contains(&false) { long } else { short })
}

struct Trial<'a> {
    replay: &'a Replay<'a>,
    reach: usize,
}

/// By row, the earliest step whose surprise moved the position, and the position without it.
type Unaware = BTreeMap<usize, (usize, f64)>;

impl Trial<'_> {
    /// Where the surprises are too many to try, a sample of the lesser ones stands for them all.
    fn reliance(&self, market: &Market, surprises: &[Surprise]) -> Result<Reliance> {
        let (largest, rest) = surprises.split_at(surprises.len().min(FEWEST));
        let mut unaware = Unaware::new();
        let reported = self.total_return(market, &unaware);
        self.avert(&Vec::from_iter(largest), &mut unaware)?;
        let before = self.total_return(market, &unaware);

        let affordable =
            if unaware.is_empty() { 0 } else { MOST_WORK / self.replay.lab.bars.rows() };
        let places = Vec::from_iter(0..rest.len());
        let sample = Vec::from_iter(evenly(&places, affordable.max(FEWEST)).map(|at| &rest[at]));
        self.avert(&sample, &mut unaware)?;
        let mut without = self.total_return(market, &unaware);
        if sample.len() < rest.len() && before > -1.0 {
            let times = rest.len() as f64 / sample.len() as f64;
            without = (1.0 + before) * libm::pow((1.0 + without) / (1.0 + before), times) - 1.0;
        }
        Ok(Reliance { reported, without })
    }

    fn total_return(&self, market: &Market, unaware: &Unaware) -> f64 {
        let mut positions = self.replay.reported.positions.clone();
        unaware.iter().for_each(|(&row, &(_, position))| positions[row] = position);
        market.metrics(&positions, 0).total_return
    }

    fn avert(&self, surprises: &[&Surprise], unaware: &mut Unaware) -> Result<()> {
        let replay = self.replay;
        let moved = replay.lab.map(surprises, replay.workers, |lane, it| self.moved(lane, it))?;
        for (surprise, moved) in surprises.iter().zip(moved) {
            for (row, position) in moved {
                let new = (surprise.step, position);
                let known = unaware.entry(row).or_insert(new);
                *known = if new.0 < known.0 { new } else { *known };
            }
        }
        Ok(())
    }

    /// The rows up to a surprise that get another position without it, and that position.
    fn moved(&self, lane: &mut Lane, surprise: &Surprise) -> Result<Vec<(usize, f64)>> {
        let Replay { lab, reported, memory, .. } = self.replay;
        let (bars, end) = (lab.bars, surprise.step + 1);
        let (near, until) = (end.saturating_sub(self.reach), (end + self.reach).min(bars.steps()));
        let from = memory.map_or(0, |memory| near.saturating_sub(memory.window));
        let frame = Frame::of_steps(bars, from..end).followed_by(surprise.averted(bars, until));
        let Ok(averted) = lane.call(&frame)? else { return Ok(Vec::new()) };
        let first = frame.real.start;
        let rows = bars.start_of(near)..frame.real.end;
        let suspects = Vec::from_iter(reported.differences(&averted, first, rows));
        if suspects.is_empty() {
            return Ok(Vec::new());
        }
        // The shorter table may be all that moved them.
        let Ok(real) = lane.call(&Frame::of_steps(bars, from..until))? else {
            return Ok(Vec::new());
        };
        let moved = suspects.iter().filter(|it| !reported.agree(it.position, real[it.row - first]));
        Ok(moved.map(|it| (it.row, it.position)).collect())
    }
}
