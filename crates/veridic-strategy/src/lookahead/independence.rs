//! `data_independence`: positions that stay the same on other prices were not computed from them.

use std::ops::Range;

use veridic_model::Category::{Lookahead, Statistics};
use veridic_model::{Bars, Check, Result};
use veridic_probes::{is_timetable, rising_columns, with_rises_reversed};

use crate::lab::Frame;
use crate::performance::TEST_TIMETABLE;
use crate::replay::{Replay, Scenario};

const ID: &str = "data_independence";

const SAME_SHARE: f64 = 0.999;
const FEWEST_TURNS: usize = 20;
/// Of all changes of side, and of the reversals on bars where both runs hold a position.
const KEPT_TURNS: f64 = 0.8;
const KEPT_REVERSALS: f64 = 0.95;
const IMPLAUSIBLE_SHARPE: f64 = 6.0;
/// Moves every calendar field: 500 days, 7 hours and 13 minutes.
const DATE_SHIFT: i64 = ((500 * 24 + 7) * 60 + 13) * 60_000_000_000;
/// On a large table this many rows usually settle it.
const FIRST_LOOK: usize = 20_000;

/// What the positions follow.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Driver {
    /// They never change.
    Constant,
    Prices,
    PricesAndExtras,
    Extras,
    /// Events that were joined by publication, with or without the prices.
    Events,
    Calendar,
    /// A calendar that is too plain to store the future, such as one hour of each day.
    Timetable,
    Nothing,
    /// The code refused made-up prices.
    Unknown,
}

impl Driver {
    pub(super) fn find(replay: &Replay) -> Result<Self> {
        let (bars, inventor) = (replay.lab.bars, &replay.inventor);
        if replay.landmarks.changes.iter().all(|&step| step == 0) {
            return Ok(Self::Constant);
        }
        let walk = |steps| inventor.priced(0..steps, Scenario::Walk);
        let by_columns = |columns: Range<usize>| -> Result<bool> {
            let scrambled = |steps| {
                let mut extras = inventor.extras(0..bars.start_of(steps), Some(Scenario::Walk));
                let mut table = inventor.copy(0..steps);
                table.extras[columns.clone()].swap_with_slice(&mut extras[columns.clone()]);
                table
            };
            let may_move = !columns.is_empty() && inventor.has_free_extras();
            Ok(may_move && moves(replay, &scrambled, false)? != Some(false))
        };
        let redated = |steps| {
            let mut table = walk(steps);
            table
                .time
                .iter_mut()
                .flatten()
                .for_each(|time| *time = time.saturating_add(DATE_SHIFT));
            table
        };
        let Some(by_prices) = moves(replay, &walk, true)? else { return Ok(Self::Unknown) };
        let first_event = bars.extras.len() - replay.lab.events;
        let by_extras = by_columns(0..first_event)? || follows_rises(replay)?;
        Ok(match (by_prices, by_extras) {
            (_, false) if by_columns(first_event..bars.extras.len())? => Self::Events,
            (true, false) => Self::Prices,
            (_, true) if replay.lab.extras_are_prices => Self::Prices,
            (true, true) => Self::PricesAndExtras,
            (false, true) => Self::Extras,
            _ if moves(replay, &redated, true)? == Some(true) => {
                match is_timetable(bars, &replay.reported.positions) {
                    true => Self::Timetable,
                    false => Self::Calendar,
                }
            }
            _ => Self::Nothing,
        })
    }

    pub(super) fn check(self, sharpe: Option<f64>) -> Check {
        let suspect = |summary: &str, next: &str| match sharpe {
            Some(sharpe @ IMPLAUSIBLE_SHARPE..) => {
                Lookahead.fail(ID, format!("{summary}, yet earn a Sharpe of {sharpe:.1}."), next)
            }
            _ => Lookahead.warn(ID, format!("{summary}."), next),
        };
        match self {
            Self::Constant => Lookahead.skip(ID, "The positions never change."),
            Self::Unknown => Lookahead.skip(ID, "The code raised on a random walk."),
            Self::Prices => Lookahead.pass(ID, "The positions follow the prices."),
            Self::Events => {
                Lookahead.pass(ID, "The positions follow the events, as they were published.")
            }
            Self::Calendar | Self::Timetable
                if sharpe.is_none_or(|sharpe| sharpe < IMPLAUSIBLE_SHARPE) =>
            {
                Lookahead.pass(ID, "The positions follow the calendar.")
            }
            Self::Timetable => Statistics.fail(
                ID,
                format!(
                    "The positions follow a fixed timetable, yet earn a Sharpe of {:.1}.",
                    sharpe.unwrap_or_default()
                ),
                TEST_TIMETABLE,
            ),
            Self::Calendar => suspect(
                "The positions follow the dates alone",
                "If the code holds a table of positions by date, compute them from the prices in \
                 `df`. If it is a rule, test it on a longer history.",
            ),
            Self::PricesAndExtras => Lookahead.info(
                ID,
                "The positions follow the prices and extra columns. Whether each extra value was \
                 known at its bar cannot be checked.",
            ),
            Self::Extras => suspect(
                "The positions ignore the prices and follow extra columns, whose timing cannot be checked",
                "Confirm that each extra column holds only what was known at its bar, or compute \
                 it inside the function.",
            ),
            Self::Nothing => suspect(
                "The positions turn on the same bars on a random walk with other dates",
                "Compute the positions from `df`, not from stored values or row numbers.",
            ),
        }
    }
}

/// Rewrites keep a running total as it is, so it gets a trial of its own.
fn follows_rises(replay: &Replay) -> Result<bool> {
    let (bars, columns) = (replay.lab.bars, rising_columns(replay.lab.bars));
    let reversed = |steps| with_rises_reversed(bars, &columns, steps);
    Ok(!columns.is_empty() && moves(replay, &reversed, true)? == Some(true))
}

/// Whether the positions move on a changed table. `None` if the code gives none. Unless the answer
/// `can_accuse`, a model is not refitted all the way for it.
fn moves(
    replay: &Replay,
    changed: &dyn Fn(usize) -> Bars,
    can_accuse: bool,
) -> Result<Option<bool>> {
    let bars = replay.lab.bars;
    let ask = |steps: usize, keeps_models: bool| -> Result<Option<bool>> {
        let mut lane = replay.lab.lane();
        lane.keeps_models = keeps_models;
        let answer = lane.call(&Frame::invented(changed(steps)))?;
        let is_scripted = |answer: &[f64]| {
            can_accuse
                && bars.symbol_count() == 1
                && keeps_turns(&replay.reported.positions, answer)
        };
        Ok(answer.ok().map(|answer| has_moved(replay, &answer) && !is_scripted(&answer)))
    };
    let on = |steps| ask(steps, false);
    if let Some(model) = replay.lab.model.get() {
        // The first fits are the quickest, and predicting needs none.
        let early = bars
            .step_of(model.blocks[..model.blocks.len().min(2)].last().map_or(0, |it| it.rows.end));
        let mut moved = on(early)?;
        if moved != Some(true) {
            moved = ask(bars.steps(), true)?;
        }
        return if moved == Some(false) && can_accuse { on(bars.steps()) } else { Ok(moved) };
    }
    // A short table is a fair trial only where the real bars gave the reported positions on it.
    let mut proved =
        replay.cuts.iter().filter(|(_, cut)| cut.seen.difference().is_none() && !cut.raised);
    let traded = replay.landmarks.changes.get(2).copied().unwrap_or(usize::MAX);
    let short = proved.find(|(step, _)| **step > traded && bars.start_of(**step) >= FIRST_LOOK);
    match short {
        Some((&step, _)) if !replay.leaks() && on(step + 1)? == Some(true) => Ok(Some(true)),
        _ => on(bars.steps()),
    }
}

/// Measured against the rarer positions, since a strategy with two trades is nearly always flat.
fn has_moved(replay: &Replay, answer: &[f64]) -> bool {
    let reported = &replay.reported.positions[..answer.len()];
    let usual = reported[reported.len() / 2];
    let others = reported.iter().filter(|&&position| position != usual).count();
    let rarer = others.min(reported.len() - others).max(others / 2);
    let moved = replay.reported.differences(answer, 0, 0..answer.len()).count();
    moved as f64 > (1.0 - SAME_SHARE) * rarer as f64
}

/// Stored positions behind a filter on prices do move, but they still turn on the same bars.
fn keeps_turns(reported: &[f64], answer: &[f64]) -> bool {
    let sides = |pair: &[f64]| [pair[0], pair[1]].map(|it| i8::from(it > 0.0) - i8::from(it < 0.0));
    let pairs = reported.windows(2).zip(answer.windows(2)).map(|it| (sides(it.0), sides(it.1)));
    let turns = Vec::from_iter(pairs.filter(|(real, _)| real[0] != real[1]));
    let reversals = turns.iter().filter(|(real, other)| !real.contains(&0) && !other.contains(&0));
    let are_kept = |turns: &[([i8; 2], [i8; 2])], share: f64| {
        let kept = turns.iter().filter(|(real, other)| real == other).count();
        turns.len() >= FEWEST_TURNS && kept as f64 >= share * turns.len() as f64
    };
    are_kept(&turns, KEPT_TURNS) || are_kept(&Vec::from_iter(reversals.copied()), KEPT_REVERSALS)
}
