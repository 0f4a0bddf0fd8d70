//! What later rows tell besides their prices, and those rows as they would be without it.
//!
//! A rewrite keeps the dates, the listings and the columns that never fall, since those may be
//! known in advance. A price file does not say whether they were.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use jiff::civil::DateTime;
use veridic_model::text::civil_time;
use veridic_model::{Bars, Extra, Values};

use crate::scenario::table_of;

pub(crate) const DAY: i64 = 86_400_000_000_000;
pub(crate) const WEEK: i64 = 7 * DAY;
/// The number of a period rises by one, and by a few other amounts where a year ends.
const MOST_AMOUNTS: usize = 4;

/// Something unusual that comes right after a step.
#[derive(Debug, Clone, PartialEq)]
pub struct Surprise {
    pub step: usize,
    kind: Kind,
}

#[derive(Debug, Clone, PartialEq)]
enum Kind {
    /// The next step comes this much later than is usual at that time of the week.
    Gap(i64),
    /// The symbols of these rows stop while others trade on. Each has the step at which it is back.
    Halt(Vec<(usize, usize)>),
    /// An extra column that never falls leaves its usual rise per step.
    Rise { column: usize, usual: f64 },
}

impl Surprise {
    /// Unusual gaps in the dates, then halts and delistings of single symbols, the longest first.
    pub fn closures(bars: &Bars) -> Vec<Self> {
        let times = Vec::from_iter((0..bars.steps()).filter_map(|step| bars.time_of(step)));
        let mut gaps = unusual_waits(&times);
        gaps.sort_by_key(|gap| Reverse(gap.1));
        let gaps = gaps.into_iter().map(|(step, excess)| Self { step, kind: Kind::Gap(excess) });
        gaps.chain(halts(bars, &times)).collect()
    }

    /// Uneven steps in the columns that never fall and are no calendar, the largest first.
    pub fn rises(bars: &Bars) -> Vec<Self> {
        let mut found = Vec::new();
        for (column, extra) in bars.extras.iter().enumerate() {
            let Some(levels) = rising_levels(bars, extra) else { continue };
            let rises = Vec::from_iter(levels.windows(2).map(|pair| pair[1] - pair[0]));
            let mut sorted = rises.clone();
            sorted.sort_by(f64::total_cmp);
            let usual = sorted[(sorted.len() - 1) / 2];
            let uneven = rises.iter().enumerate().filter(|it| *it.1 != usual);
            let kind = Kind::Rise { column, usual };
            found.extend(uneven.map(|(step, rise)| (rise - usual, step, kind.clone())));
        }
        found.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
        found.into_iter().map(|(_, step, kind)| Self { step, kind }).collect()
    }

    /// The steps after this one and before `until`, had it not come.
    pub fn averted(&self, bars: &Bars, until: usize) -> Bars {
        let steps = self.step + 1..until;
        let real = || table_of(bars, bars.start_of(steps.start)..bars.start_of(until));
        match &self.kind {
            Kind::Gap(excess) => {
                let mut table = real();
                table.time.iter_mut().flatten().for_each(|time| *time -= excess);
                table
            }
            Kind::Halt(halted) => traded_on(bars, halted, steps),
            &Kind::Rise { column, usual } => {
                let mut table = real();
                let last = level(&bars.extras[column], bars.start_of(steps.start) - 1);
                let ahead =
                    steps.flat_map(|step| bars.rows_of(step).map(move |_| step - self.step));
                let levels = ahead.map(|ahead| last + usual * ahead as f64);
                table.extras[column].values = typed_as(&bars.extras[column], levels);
                table
            }
        }
    }
}

/// The extra columns that never fall and are no calendar, such as running totals.
pub fn rising_columns(bars: &Bars) -> Vec<usize> {
    (0..bars.extras.len()).filter(|&it| rising_levels(bars, &bars.extras[it]).is_some()).collect()
}

/// The first steps of a table in which these columns make the same rises in the opposite order.
pub fn with_rises_reversed(bars: &Bars, columns: &[usize], steps: usize) -> Bars {
    let (rows, last) = (0..bars.start_of(steps), bars.rows() - 1);
    let mut table = table_of(bars, rows.clone());
    for &column in columns {
        let extra = &bars.extras[column];
        let reversed = |row| level(extra, 0) + (level(extra, last) - level(extra, last - row));
        table.extras[column].values = typed_as(extra, rows.clone().map(reversed));
    }
    table
}

fn typed_as(extra: &Extra, levels: impl Iterator<Item = f64>) -> Values {
    match extra.values {
        Values::Integers(_) => Values::Integers(levels.map(|it| it as i64).collect()),
        _ => Values::Numbers(levels.collect()),
    }
}

/// The places whose wait for the next time is longer than is usual at that time of the week, each
/// with the excess.
fn unusual_waits(times: &[i64]) -> Vec<(usize, i64)> {
    let waits = || times.windows(2).map(|pair| (pair[0].rem_euclid(WEEK), pair[1] - pair[0]));
    let mut by_slot: BTreeMap<i64, Vec<i64>> = BTreeMap::new();
    waits().for_each(|(slot, wait)| by_slot.entry(slot).or_default().push(wait));
    by_slot.values_mut().for_each(|waits| waits.sort_unstable());
    let excess = |(slot, wait): (i64, i64)| wait - by_slot[&slot][(by_slot[&slot].len() - 1) / 2];
    waits().map(excess).enumerate().filter(|it| it.1 > 0).collect()
}

/// A symbol's own nights and weekends are no halts.
fn halts(bars: &Bars, times: &[i64]) -> Vec<Surprise> {
    if bars.rows() == bars.steps() * bars.symbol_count() {
        return Vec::new();
    }
    let mut by_symbol = vec![Vec::new(); bars.symbol_count()];
    for step in 0..bars.steps() {
        bars.rows_of(step).for_each(|row| by_symbol[bars.symbol_of(row)].push((row, step)));
    }
    let mut by_step: BTreeMap<usize, Vec<(usize, usize)>> = BTreeMap::new();
    for own in &by_symbol {
        let own_times = Vec::from_iter(own.iter().map(|&(_, step)| times[step]));
        let pauses = unusual_waits(&own_times).into_iter().map(|(at, _)| (own[at], own[at + 1].1));
        for ((row, step), back) in pauses.chain(own.last().map(|&last| (last, bars.steps()))) {
            if back > step + 1 {
                by_step.entry(step).or_default().push((row, back));
            }
        }
    }
    let mut halts = Vec::from_iter(by_step);
    halts.sort_by_key(|(step, halted)| Reverse(halted.iter().map(|it| it.1 - step).max()));
    halts.into_iter().map(|(step, halted)| Surprise { step, kind: Kind::Halt(halted) }).collect()
}

/// These steps, with each halted symbol's last bar repeated until it is back.
fn traded_on(bars: &Bars, halted: &[(usize, usize)], steps: Range<usize>) -> Bars {
    let mut rows = Vec::new();
    for step in steps {
        let stand_ins = halted.iter().filter(|it| step < it.1).map(|it| it.0);
        rows.extend(bars.rows_of(step).chain(stand_ins).map(|row| (step, row)));
    }
    rows.sort_by_key(|&(step, row)| (step, bars.symbol_of(row)));
    let time = rows.iter().map(|it| bars.time_of(it.0)).collect();
    Bars { time, ..table_of(bars, rows.iter().map(|it| it.1)) }
}

/// NaN unless the column holds numbers.
fn level(extra: &Extra, row: usize) -> f64 {
    match &extra.values {
        Values::Numbers(numbers) => numbers[row],
        Values::Integers(integers) => integers[row] as f64,
        _ => f64::NAN,
    }
}

/// The column at the end of each step, if it never falls and neither counts rows nor tells the time.
fn rising_levels(bars: &Bars, extra: &Extra) -> Option<Vec<f64>> {
    let rises = || (1..bars.rows()).map(|row| level(extra, row) - level(extra, row - 1));
    let first = rises().next()?;
    // Events are rewritten whatever their values.
    let is_kept = rises().all(|rise| rise >= 0.0) && !extra.name.starts_with(Extra::EVENT);
    if !is_kept || bars.steps() < 2 || rises().all(|rise| rise == first) {
        return None;
    }
    let levels = Vec::from_iter(bars.step_ends.iter().map(|&end| level(extra, end as usize - 1)));
    let times = Vec::from_iter((0..bars.steps()).filter_map(|step| bars.time_of(step)));
    (times.is_empty() || !tells_time(&levels, &times)).then_some(levels)
}

/// Whether the levels are a clock, a date in digits, or the number of a session or a period.
fn tells_time(levels: &[f64], times: &[i64]) -> bool {
    let last = levels.len() - 1;
    let share = |step: usize| (times[step] - times[0]) as f64 / (times[last] - times[0]) as f64;
    let span = levels[last] - levels[0];
    let is_clock = (0..last)
        .all(|at| (levels[at] - levels[0] - span * share(at)).abs() <= 1e-3 * span / last as f64);
    let dates = Vec::from_iter(times.iter().map(|&time| civil_time(time)));
    let digits = |at: &DateTime| {
        f64::from(at.year()) * 1e4 + f64::from(at.month()) * 1e2 + f64::from(at.day())
    };
    let spells_date = [1.0, 1e2, 1e4, 1e6].iter().any(|shift| {
        levels.iter().zip(&dates).all(|(level, at)| (level / shift).floor() == digits(at))
    });
    let rises = Vec::from_iter((1..=last).filter(|&step| levels[step] > levels[step - 1]));
    let periods: [fn(DateTime) -> i16; 6] = [
        |at| at.hour().into(),
        DateTime::day_of_year,
        |at| at.date().iso_week_date().week().into(),
        |at| at.month().into(),
        |at| ((at.month() - 1) / 3).into(),
        DateTime::year,
    ];
    let numbers_periods = periods.iter().any(|period| {
        let begins = |&step: &usize| period(dates[step]) != period(dates[step - 1]);
        (1..=last).filter(begins).eq(rises.iter().copied())
    });
    // A session may begin in the evening, at an hour that daylight saving moves.
    let hours = BTreeSet::from_iter(rises.iter().map(|&step| dates[step].time()));
    let days = dates.chunk_by(|a, b| a.date() == b.date()).count();
    let numbers_sessions = hours.len() <= 2 && 2 * days <= last && 4 * rises.len() >= 3 * days;
    // A monthly total rises with the month too, but by ever other amounts.
    let amount = |&step: &usize| (levels[step] - levels[step - 1]).to_bits();
    let amounts = BTreeSet::from_iter(rises.iter().map(amount));
    is_clock
        || spells_date
        || ((numbers_periods || numbers_sessions) && amounts.len() <= MOST_AMOUNTS)
}

#[cfg(test)]
mod tests {
    use veridic_model::Labels;

    use super::*;

    /// Weekdays from Monday, 1 January 2024.
    fn weekday(step: usize) -> i64 {
        (19_723 + step / 5 * 7 + step % 5) as i64 * DAY
    }

    fn bars(time: Vec<i64>, codes: Option<Vec<u32>>, extras: Vec<Extra>) -> Bars {
        let [open, high, low, close] = [(); 4].map(|()| vec![1.0; time.len()]);
        let symbols = codes.map(|codes| Labels { names: vec![String::new(); 2], codes });
        Bars { time: Some(time), symbols, open, high, low, close, extras, ..Bars::default() }
            .with_steps()
    }

    fn with_column(value: impl Fn(usize, DateTime) -> i64) -> Bars {
        let values = (0..300).map(|step| value(step, civil_time(weekday(step)))).collect();
        let extra = Extra { name: "x".to_owned(), values: Values::Integers(values) };
        bars((0..300).map(weekday).collect(), None, vec![extra])
    }

    #[test]
    fn a_running_count_surprises_and_a_calendar_does_not() {
        let count = with_column(|step, _| i64::from(step > 17) + 2 * i64::from(step > 101));
        let found = Surprise::rises(&count);
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.step)), [101, 17]);
        assert_eq!(found[0].averted(&count, 104).extras[0].values, Values::Integers(vec![1, 1]));
        assert!(!Surprise::rises(&with_column(|step, _| (step * step) as i64)).is_empty());

        let month = |at: DateTime| i64::from(at.year()) * 100 + i64::from(at.month());
        for calendar in [
            with_column(|step, _| step as i64),
            with_column(|step, _| step as i64 / 5),
            with_column(|step, _| weekday(step) / 1_000_000_000),
            with_column(|_, at| month(at)),
            with_column(|_, at| month(at) * 100 + i64::from(at.day())),
        ] {
            assert_eq!(Surprise::rises(&calendar), []);
        }
        let hourly = Some((0..300).map(|hour| hour * DAY / 24).collect());
        let sessions = Bars { time: hourly, ..with_column(|step, _| (step as i64 + 6) / 24) };
        assert_eq!(Surprise::rises(&sessions), []);
    }

    #[test]
    fn a_halt_and_a_delisting_surprise_and_a_weekend_does_not() {
        let trades = |day: i64| day % 7 < 5 && day != 30 && day < 60;
        let rows = (0..70).flat_map(|day| (0..=u32::from(trades(day))).map(move |it| (day, it)));
        let (time, codes) = rows.map(|(day, code)| (weekday(0) + day * DAY, code)).unzip();
        let bars = bars(time, Some(codes), Vec::new());
        let found = Surprise::closures(&bars);
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.step)), [59, 29]);
        let averted = found[1].averted(&bars, 34);
        assert_eq!(averted.symbols.unwrap().codes, [0, 1, 0, 1, 0, 1, 0]);
        assert_eq!(averted.time.unwrap()[..2], [weekday(0) + 30 * DAY; 2]);
    }
}
