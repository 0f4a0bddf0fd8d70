//! `record_gaps`: a period that is left out may be the one that lost.

use veridic_model::Category::Integrity;
use veridic_model::{Check, text};
use veridic_table::ReturnSeries;

use crate::DAY;
use crate::decimals::resolution;

const ID: &str = "record_gaps";
/// Longer than any exchange's holiday.
const LONGEST_CLOSURE: u64 = 12 * DAY as u64;
/// The share of weekdays on which China's exchanges close, which few markets exceed.
const MOST_HOLIDAYS: f64 = 0.08;
const USUAL_HOLIDAYS: f64 = 0.04;
const MONTH: u64 = 30_437 * (DAY as u64 / 1000);
const FEWEST_ZEROS: usize = 4;
const FALLS_Z: f64 = 3.0;
pub(super) const ASK: &str = "Ask the administrator or the broker for the missing periods.";

fn steps(times: &[i64]) -> impl Iterator<Item = u64> {
    times.windows(2).map(|at| at[1].abs_diff(at[0]))
}

/// The usual time between two rows, and whether they keep to a calendar of it.
fn usual_step(times: &[i64]) -> (u64, bool) {
    let mut steps = Vec::from_iter(steps(times));
    steps.sort_unstable();
    let near = |usual: u64| steps.iter().filter(|step| step.abs_diff(usual) <= usual / 4).count();
    // Months still show as months when most of them are left out.
    let is_months = |step: &u64| (step + MONTH / 6) % MONTH <= MONTH / 3 && *step > MONTH / 2;
    if near(MONTH) * 5 > steps.len() && steps.iter().all(is_months) {
        return (MONTH, true);
    }
    let usual = steps.get(steps.len() / 2).copied().unwrap_or(0);
    (usual, near(usual) * 2 > steps.len())
}

/// The longest time between two rows that leaves no period out.
pub(super) fn longest_step(times: &[i64]) -> u64 {
    let (usual, is_regular) = usual_step(times);
    // Rows that keep no calendar, such as closed trades, have no gaps but very long ones.
    let longest = if is_regular { usual / 4 * 7 } else { usual.saturating_mul(20) };
    // A market that trades on weekends has no holidays.
    let never_closes = usual == DAY as u64 && mean_step(times, LONGEST_CLOSURE) < DAY as f64 / 0.9;
    if usual < 5 * DAY as u64 && !never_closes { longest.max(LONGEST_CLOSURE) } else { longest }
}

/// Of the steps up to `longest`.
fn mean_step(times: &[i64], longest: u64) -> f64 {
    let kept = || steps(times).filter(|&step| step <= longest);
    kept().sum::<u64>() as f64 / kept().count() as f64
}

/// How many large losses could lie in the periods that the record leaves out. Levels hide none.
pub(super) fn room_for_losses(series: &ReturnSeries, benchmark: Option<&ReturnSeries>) -> usize {
    if series.start.is_some() || !usual_step(&series.times).1 {
        return 0;
    }
    let longest = longest_step(&series.times);
    let period = mean_step(&series.times, longest);
    // A stretch loses by the root of its length.
    let room = |step: u64| ((step as f64 / period).round() - 1.0).max(1.0).sqrt().ceil() as usize;
    let in_gaps: usize = steps(&series.times).filter(|&step| step > longest).map(room).sum();
    let in_days = single_days(series, benchmark).map(|it| it.0).max();
    in_gaps + in_days.unwrap_or(0)
}

/// Each sign that daily rows lack more than holidays, and how many days it finds.
fn single_days(
    series: &ReturnSeries,
    benchmark: Option<&ReturnSeries>,
) -> impl Iterator<Item = (usize, Check)> {
    let both = || [benchmark.and_then(|it| falls_left_out(series, it)), days_left_out(series)];
    is_daily(series).then(both).into_iter().flatten().flatten()
}

/// Levels take in the days between them.
fn is_daily(series: &ReturnSeries) -> bool {
    series.start.is_none() && (150.0..300.0).contains(&per_year(series))
}

pub(super) fn check(series: &ReturnSeries, benchmark: Option<&ReturnSeries>) -> Check {
    let found = long_gaps(series).or_else(|| blanked(series));
    found.or_else(|| Some(single_days(series, benchmark).next()?.1)).unwrap_or_else(|| {
        let holidays = if is_daily(series) { ", beyond what holidays explain" } else { "" };
        let summary =
            format!("No period is missing between the first date and the last{holidays}.");
        Integrity.pass(ID, summary)
    })
}

fn per_year(series: &ReturnSeries) -> f64 {
    series.periods_per_year().unwrap_or_default()
}

fn long_gaps(series: &ReturnSeries) -> Option<Check> {
    let longest = longest_step(&series.times);
    let gaps = Vec::from_iter(series.times.windows(2).filter(|at| at[1].abs_diff(at[0]) > longest));
    let widest = gaps.iter().max_by_key(|at| at[1].abs_diff(at[0]))?;
    let found = format!(
        "The record has {}, the longest from {} to {}",
        text::counted(gaps.len(), "gap"),
        text::stamp(widest[0]),
        text::stamp(widest[1])
    );
    let hidden = match series.start {
        Some(_) => "The levels span it, but a fall within it would not show",
        None => "A loss may be left out",
    };
    Some(Integrity.warn(ID, format!("{found}. {hidden}."), ASK).with("gaps", gaps.len()))
}

/// Months of exactly zero, far more of them than the file's rounding gives.
fn blanked(series: &ReturnSeries) -> Option<Check> {
    let returns = &series.returns;
    let active =
        returns.iter().position(|&it| it != 0.0)?..returns.iter().rposition(|&it| it != 0.0)?;
    let zeros = returns[active].iter().filter(|&&it| it == 0.0).count();
    let step = resolution(returns).unwrap_or(0.0);
    let neighbours = returns.iter().filter(|it| **it != 0.0 && it.abs() < 5.5 * step).count();
    // Ten steps lie around zero, and each is about as likely as zero itself.
    let is_many = zeros >= FEWEST_ZEROS && zeros as f64 > 5.0 * (1 + neighbours) as f64 / 10.0;
    let summary =
        format!("{} periods are exactly 0. Losses may have been blanked.", text::count(zeros));
    let next = "Ask whether the fund held nothing then, and earned no interest.";
    (is_many && per_year(series) <= 12.0)
        .then(|| Integrity.warn(ID, summary, next).with("zeros", zeros))
}

fn days_left_out(series: &ReturnSeries) -> Option<(usize, Check)> {
    // Long gaps are counted apart.
    let outside = || steps(&series.times).filter(|&step| step <= LONGEST_CLOSURE);
    let weekdays = (outside().sum::<u64>() / DAY as u64) as f64 * 5.0 / 7.0;
    let lacking = weekdays - outside().count() as f64;
    // A short record may take in one long holiday.
    (lacking > MOST_HOLIDAYS * weekdays + 8.0).then(|| {
        let summary = format!(
            "About {} weekdays have no return, more than any market's holidays. A loss may be left out.",
            text::count(lacking as usize)
        );
        let check = Integrity.warn(ID, summary, ASK).with("weekdays", lacking.round());
        ((lacking - USUAL_HOLIDAYS * weekdays) as usize, check)
    })
}

/// Holidays do not pick the days on which the benchmark falls.
fn falls_left_out(series: &ReturnSeries, benchmark: &ReturnSeries) -> Option<(usize, Check)> {
    let days = Vec::from_iter(series.times.iter().map(|at| at.div_euclid(DAY)));
    let span = days[0]..*days.last()?;
    let is_absent = |day: i64| span.contains(&day) && days.binary_search(&day).is_err();
    let dated = benchmark.times.iter().zip(&benchmark.returns);
    let absent = Vec::from_iter(dated.filter(|it| is_absent(it.0.div_euclid(DAY))).map(|it| *it.1));
    let falls = absent.iter().filter(|&&it| it < 0.0).count();
    let z = (2.0 * falls as f64 - absent.len() as f64) / (absent.len() as f64).sqrt();
    let summary = format!(
        "The record lacks {} of the benchmark, and it fell on {} of them. Losses may be left out.",
        text::counted(absent.len(), "day"),
        text::count(falls)
    );
    let check = Integrity.warn(ID, summary, ASK).with("absent", absent.len()).with("z", z);
    // Holidays would fall as often as they rise.
    (z >= FALLS_Z).then(|| (2 * falls - absent.len(), check))
}
