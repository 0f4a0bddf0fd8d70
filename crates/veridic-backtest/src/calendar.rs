//! Bars to years.

use veridic_model::Bars;

use crate::Execution;

const HOUR: i64 = 3_600_000_000_000;
const DAY: i64 = 24 * HOUR;
const DAYS_PER_YEAR: f64 = 365.25;
const NANOS_PER_YEAR: f64 = DAYS_PER_YEAR * 86_400e9;

/// Assumed when the dates do not show how many days a year the market opens.
const TRADING_DAYS: f64 = 252.0;

/// Intraday bars of less time than this do not hold their due share of nights and weekends.
const SHORT: i64 = 30 * DAY;
/// A closure lasts at least this long, and three times the shortest wait.
const SHORTEST_CLOSURE: i64 = 4 * HOUR;

/// What is taken for granted of intraday bars that are too few to show a year.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Assumption {
    /// The sessions that the bars show come on this many days a year.
    Sessions(f64),
    /// They show no whole day with its closure, nor a weekend.
    NeverCloses,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Calendar {
    pub periods_per_year: f64,
    /// The periods were measured from the dates: neither given nor assumed.
    pub from_dates: bool,
    /// What that measurement takes for granted.
    pub assumption: Option<Assumption>,
    /// The risk-free return of one period.
    pub risk_free: f64,
}

impl Calendar {
    /// Counts bars per elapsed year, so that nights, weekends and holidays need no table.
    pub(crate) fn new(bars: &Bars, execution: &Execution) -> Self {
        let last = bars.steps() - 1;
        let mut measured = elapsed_years(bars, 0, last).map(|years| last as f64 / years);
        let mut assumption = None;
        if let Some(times) = short_intraday(bars).filter(|_| execution.periods_per_year.is_none()) {
            let days = if trades_weekends(&times) { DAYS_PER_YEAR } else { TRADING_DAYS };
            if let Some(per_day) = bars_per_session(&times) {
                (measured, assumption) = (Some(per_day * days), Some(Assumption::Sessions(days)));
            } else if !trades_weekends(&times) {
                assumption = Some(Assumption::NeverCloses);
            }
        }
        let periods_per_year = execution.periods_per_year.or(measured).unwrap_or(TRADING_DAYS);
        Self {
            periods_per_year,
            from_dates: execution.periods_per_year.is_none() && measured.is_some(),
            assumption,
            risk_free: (execution.risk_free_rate.ln_1p() / periods_per_year).exp_m1(),
        }
    }

    /// Where periods that come from the dates were measured, and on what assumption.
    pub fn measured_from(&self) -> String {
        match self.assumption {
            None => "from the dates".to_owned(),
            Some(Assumption::Sessions(days)) => {
                format!("from the sessions, assuming {days:.0} of them a year")
            }
            Some(Assumption::NeverCloses) => "assuming that the market never closes, which so few \
                bars cannot show (set --periods-per-year)"
                .to_owned(),
        }
    }

    /// The years that the last `periods` bars cover.
    pub fn years(&self, bars: &Bars, periods: usize) -> f64 {
        let last = bars.steps() - 1;
        let by_sessions = matches!(self.assumption, Some(Assumption::Sessions(_)));
        let from = last.checked_sub(periods).filter(|_| self.from_dates && !by_sessions);
        from.and_then(|from| elapsed_years(bars, from, last))
            .unwrap_or(periods as f64 / self.periods_per_year)
    }

    /// Scales a Sharpe ratio or a deviation per period to a year.
    pub fn annualize(&self, per_period: f64) -> f64 {
        per_period * self.periods_per_year.sqrt()
    }

    /// The Sharpe ratio per year.
    pub fn sharpe(&self, returns: &veridic_metrics::Tally) -> Option<f64> {
        returns.sharpe(self.risk_free).map(|sharpe| self.annualize(sharpe))
    }
}

fn elapsed_years(bars: &Bars, from: usize, to: usize) -> Option<f64> {
    let (start, end) = (bars.time_of(from)?, bars.time_of(to)?);
    (end > start).then(|| end.abs_diff(start) as f64 / NANOS_PER_YEAR)
}

/// The time of each step, if they are intraday and span little time.
fn short_intraday(bars: &Bars) -> Option<Vec<i64>> {
    let span = bars.time_of(bars.steps() - 1)?.checked_sub(bars.time_of(0)?)?;
    let steps = (1..SHORT).contains(&span).then(|| 0..bars.steps())?;
    let times: Vec<i64> = steps.map(|step| bars.time_of(step)).collect::<Option<_>>()?;
    let is_intraday = waits(&times).any(|wait| wait <= DAY / 2);
    is_intraday.then_some(times)
}

fn waits(times: &[i64]) -> impl Iterator<Item = i64> {
    times.windows(2).map(|pair| pair[1].saturating_sub(pair[0]))
}

/// It takes both days, since a week may open on Sunday evening or close on Saturday morning.
fn trades_weekends(times: &[i64]) -> bool {
    // Day 2, 3 January 1970, was a Saturday.
    [2, 3].iter().all(|&day| times.iter().any(|time| time.div_euclid(DAY).rem_euclid(7) == day))
}

/// The bars of one day on which the market opens. `None` without a closure and a whole day.
fn bars_per_session(times: &[i64]) -> Option<f64> {
    let closure = SHORTEST_CLOSURE.max(waits(times).min()?.saturating_mul(3));
    waits(times).find(|&wait| wait >= closure)?;
    // With the days off taken out, the bars repeat every 24 hours. Daylight saving may cut an hour
    // from a weekend.
    let open = |wait: i64| (wait - (wait + HOUR - 1) / DAY * DAY).max(1);
    let elapsed = Vec::from_iter(waits(times).scan(0, |sum, wait| {
        *sum += if wait > DAY { open(wait) } else { wait };
        Some(*sum)
    }));
    let days = elapsed.last()? / DAY;
    (days > 0).then(|| elapsed.partition_point(|&it| it <= days * DAY) as f64 / days as f64)
}
