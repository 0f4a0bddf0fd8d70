//! `hindsight_constants`: dates in the source that pick out bars of this very sample.
//! `hindsight_profit`: whether the profit rests on such dates, or on stored positions.

use std::collections::HashMap;

use veridic_backtest::Engine;
use veridic_model::Category::Lookahead;
use veridic_model::text::{civil_time, counted};
use veridic_model::{Check, Location, Result};
use veridic_probes::is_timetable;

use super::Driver;
use crate::lab::Frame;
use crate::performance::{Market, Reliance};
use crate::replay::Replay;

const CONSTANTS: &str = "hindsight_constants";
const PROFIT: &str = "hindsight_profit";

/// From 1901 to 2099 the calendar repeats every 28 years, weekdays and leap days included.
const CALENDAR_CYCLE: i64 = 10_227 * 86_400_000_000_000;
const MOST_LOCATIONS: usize = 5;
/// The two ends of a training period and of a test period.
const MOST_BOUNDS: usize = 4;
/// A rhythm changes position at most this often before it repeats, and repeats at least this often.
const RHYTHM: usize = 12;

const NEXT: &str = "Replace each date with a rule that could have been stated before it, or show \
                    that it was known in advance.";

/// The second is there only if something other than prices or a plain calendar times the positions.
pub(super) fn checks(
    replay: &Replay,
    market: &Market,
    driver: Driver,
) -> Result<(Check, Option<Check>)> {
    let dates = named_dates(replay);
    // A table by date need not spell its dates out.
    let may_steer = !dates.is_empty() || matches!(driver, Driver::Calendar | Driver::Timetable);
    let redated = if may_steer { redated(replay)? } else { Vec::new() };
    let is_same = |it: &Vec<f64>| replay.reported.differences(it, 0, 0..it.len()).next().is_none();
    let steered = redated.iter().any(|answer| !answer.as_ref().is_some_and(is_same));

    // Code that trades only within one named period has nothing to be compared with.
    let is_idle = redated.iter().flatten().flatten().all(|&position| position == 0.0);
    let is_bounded = is_idle && (1..=MOST_BOUNDS).contains(&dates.len());
    let doubt = match driver {
        _ if replay.leaks() => None,
        _ if steered && !is_bounded => Some((
            "Without the dates that it picks",
            "Replace the dates with a rule that could have been stated before them. If they were \
             announced in advance, give them to --events with their times of publication.",
        )),
        Driver::Nothing if !is_plain(replay) => Some((
            "Without its timing, which follows neither prices nor dates",
            "Verify the code that computed the stored positions, so that it can be replayed.",
        )),
        _ => None,
    };
    let profit = doubt.map(|(condition, next)| {
        let positions = &replay.reported.positions;
        let earned = |positions: &Vec<f64>| market.metrics(positions, 0).total_return;
        let held = held_evenly(market.engine(), positions);
        let others = redated.iter().flatten().chain([&held]).map(earned);
        let without = others.fold(-1.0, f64::max);
        let reliance = Reliance { reported: earned(positions), without };
        let lines = dates.iter().take(MOST_LOCATIONS).cloned();
        reliance.check(PROFIT, condition, next).with("return_without", without).at(lines)
    });
    Ok((constants(replay, &dates, steered), profit))
}

fn constants(replay: &Replay, dates: &[Location], steered: bool) -> Check {
    let named = counted(dates.len(), "date");
    match dates.first() {
        _ if replay.lab.bars.time.is_none() => {
            Lookahead.skip(CONSTANTS, "The bars have no timestamps.")
        }
        None => Lookahead.pass(CONSTANTS, "The source names no date within the sample."),
        Some(_) if !steered => Lookahead
            .pass(CONSTANTS, format!("The source names {named} within the sample, to no effect.")),
        Some(at) => {
            let summary = format!(
                "The source names {named} within the sample ({} line {}), and the positions change \
                 when the same prices fall 28 years apart.",
                at.file, at.line
            );
            Lookahead.warn(CONSTANTS, summary, NEXT).at(dates.iter().take(MOST_LOCATIONS).cloned())
        }
    }
}

fn span(replay: &Replay) -> Option<[i64; 2]> {
    let bars = replay.lab.bars;
    Some([bars.time_of(0)?, bars.time_of(bars.steps() - 1)?])
}

/// Where the source names a date within the sample.
fn named_dates(replay: &Replay) -> Vec<Location> {
    let Some([first, last]) = span(replay) else { return Vec::new() };
    let dates = replay.lab.site.code.analyses().flat_map(|analysis| &analysis.dates);
    let inside = dates.filter(|date| date.last >= first && date.first <= last);
    inside.map(|date| date.location.clone()).collect()
}

/// The positions on the same prices a cycle earlier and a cycle later, unless the code raised.
/// Whichever way `start <= t` or `t < end` points, one of the two moves changes its answer.
fn redated(replay: &Replay) -> Result<Vec<Option<Vec<f64>>>> {
    let Some([first, last]) = span(replay) else { return Ok(Vec::new()) };
    let fits = |&shift: &i64| {
        let year = |time: i64| time.checked_add(shift).map(|moved| civil_time(moved).year());
        year(first).is_some_and(|year| year > 1900) && year(last).is_some_and(|year| year < 2100)
    };
    let answer = |shift: i64| {
        let mut table = replay.inventor.copy(0..replay.lab.bars.steps());
        table.time.iter_mut().flatten().for_each(|time| *time += shift);
        Ok(replay.lab.lane().call(&Frame::invented(table))?.ok())
    };
    [-CALENDAR_CYCLE, CALENDAR_CYCLE].into_iter().filter(fits).map(answer).collect()
}

/// Whether the positions are too regular to be stored ones. A timetable may be read from a column.
fn is_plain(replay: &Replay) -> bool {
    is_rhythm(replay)
        || buys_and_holds(replay)
        || is_timetable(replay.lab.bars, &replay.reported.positions)
}

/// Whether the positions repeat every few rows, which makes them a calendar told by row number.
fn is_rhythm(replay: &Replay) -> bool {
    // The first change may only end a warm-up.
    let starts = replay.landmarks.changes.iter().skip(1).take(RHYTHM + 1);
    let mut starts = starts.map(|&step| replay.lab.bars.start_of(step));
    let Some(first) = starts.next() else { return false };
    let rest = &replay.reported.positions[first..];
    let repeats = |period: usize| rest[period..] == rest[..rest.len() - period];
    starts.map(|start| start - first).any(|period| period * RHYTHM <= rest.len() && repeats(period))
}

/// Whether no symbol is ever sold, and the weights are equal and set by how many are held. Such
/// positions change only as symbols list and end.
fn buys_and_holds(replay: &Replay) -> bool {
    let (bars, reported) = (replay.lab.bars, &replay.reported);
    let (mut is_bought, mut weights) = (vec![false; bars.symbol_count()], HashMap::new());
    (0..bars.steps()).all(|step| {
        let held = bars.rows_of(step).filter(|&row| reported.positions[row] != 0.0).count();
        bars.rows_of(step).all(|row| {
            let (position, is_bought) =
                (reported.positions[row], &mut is_bought[bars.symbol_of(row)]);
            *is_bought |= position != 0.0;
            !*is_bought
                || position > 0.0
                    && reported.agree(position, *weights.entry(held).or_insert(position))
        })
    })
}

/// Each symbol's mean weight, on all of its rows: the same exposure with no timing.
fn held_evenly(engine: &Engine, positions: &[f64]) -> Vec<f64> {
    let bars = engine.bars();
    let mut totals = vec![(0.0, 0.0f64); bars.symbol_count()];
    for rows in (engine.start()..bars.steps()).map(|step| bars.rows_of(step)) {
        let scale = engine.scale(rows.clone().map(|row| engine.weight(positions[row]).abs()).sum());
        for row in rows {
            let (sum, count) = &mut totals[bars.symbol_of(row)];
            (*sum, *count) = (*sum + scale * engine.weight(positions[row]), *count + 1.0);
        }
    }
    let mean = |(sum, count): (f64, f64)| sum / count.max(1.0);
    (0..bars.rows()).map(|row| mean(totals[bars.symbol_of(row)])).collect()
}
