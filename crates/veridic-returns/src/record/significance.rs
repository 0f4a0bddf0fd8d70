//! `track_record_significance`: could the best of the manager's funds show this by luck?

use veridic_metrics::sharpe::Estimate;
use veridic_metrics::{Shape, Tally};
use veridic_model::Category::Statistics;
use veridic_model::{Check, text};

use super::gaps;
use super::smoothing::Smoothing;
use crate::history::History;

pub(super) const ID: &str = "track_record_significance";
pub(super) const CONFIDENCE: f64 = 0.95;
const RUIN: f64 = 0.999;

pub(super) fn estimate(history: &History, smoothing: Option<&Smoothing>) -> Option<Estimate> {
    // On a short record, the Newey-West weights take out too little of the smoothing.
    history.estimate(smoothing.filter(|it| it.is_present()).map_or(1.0, Smoothing::inflation))
}

/// Rounded down, so that a shortfall never prints as the threshold itself.
pub(super) fn confidence(share: f64) -> String {
    text::percent((share * 1000.0).floor().min(999.0) / 1000.0)
}

/// `hidden` counts the large losses for which the record's gaps have room.
pub(super) fn check(
    history: &History,
    smoothing: Option<&Smoothing>,
    funds: Option<u64>,
    hidden: usize,
) -> Check {
    if history.tally.growth.total_return() <= -RUIN {
        let summary = "The fund lost everything, whatever its Sharpe ratio was until then.";
        return Statistics.fail(ID, summary, "Do not take this record as evidence of skill.");
    }
    let trials = funds.unwrap_or(1);
    let estimate = estimate(history, smoothing);
    let Some((estimate, deflated)) = estimate.and_then(|it| Some((it, it.deflated(trials, None)?)))
    else {
        let summary = "The returns never vary, so nothing tells skill from luck.";
        return Statistics.fail(ID, summary, "Ask for returns that are marked to market.");
    };
    let luck = estimate.luck(trials, None);
    let rival = match trials {
        1 => "zero".to_owned(),
        _ => format!(
            "the {:.2} that the best of {} funds shows by luck",
            history.annualize(luck),
            text::count(trials as usize)
        ),
    };
    let sharpe = history.annualize(estimate.sharpe);
    let found =
        format!("A Sharpe of {sharpe:.2} beats {rival} with {} confidence", confidence(deflated));
    let years = observations_needed(&estimate, trials)
        .map(|it| it * history.returns.len() as f64 / estimate.observations / history.per_year);
    let filled = (hidden > 0 && deflated >= CONFIDENCE)
        .then(|| with_losses(history, &estimate, hidden).and_then(|it| it.deflated(trials, None)))
        .map(Option::unwrap_or_default);
    let (found, deflated) = filled.map_or((found.clone(), deflated), |filled| {
        (
            format!("{found}, and {} if its missing periods were bad ones", confidence(filled)),
            filled,
        )
    });
    let check = match (deflated >= CONFIDENCE, years) {
        (true, _) if funds.is_none() => Statistics
            .pass(ID, format!("{found}. If the manager has other funds, pass --n-strategies.")),
        (true, _) => Statistics.pass(ID, format!("{found}.")),
        (false, _) if filled.is_some() => {
            Statistics.fail(ID, format!("{found}, short of 95%."), gaps::ASK)
        }
        (false, years) => Statistics.fail(
            ID,
            format!("{found}, short of 95%."),
            years.map_or("Do not take this record as evidence of skill.".to_owned(), |years| {
                format!(
                    "Get a longer record: at this Sharpe ratio it takes about {years:.1} years."
                )
            }),
        ),
    };
    (check.with("deflated_sharpe", deflated).with("psr", estimate.probability_above(0.0)))
        .with("n_strategies", trials)
        .with("luck_sharpe_annualized", history.annualize(luck))
        .with("effective_observations", estimate.observations)
        .with("years_needed", years)
}

/// With the record's largest moves added again as losses. Its own worst would be too mild, since
/// the worse ones are those in question.
fn with_losses(history: &History, reported: &Estimate, count: usize) -> Option<Estimate> {
    let mut losses = Vec::from_iter(history.returns.iter().map(|it| -it.abs()));
    losses.sort_by(f64::total_cmp);
    let all =
        Vec::from_iter(history.returns.iter().chain(losses.iter().cycle().take(count)).copied());
    Some(Estimate {
        sharpe: Tally::of(&all).sharpe(history.risk_free())?,
        observations: reported.observations * all.len() as f64 / history.returns.len() as f64,
        shape: Shape::of(&all)?,
    })
}

/// Luck shrinks as the record grows, so the two hurdles add up in units of
/// 1/√(n − 1).
fn observations_needed(estimate: &Estimate, trials: u64) -> Option<f64> {
    let alone = (estimate.observations_needed(0.0, CONFIDENCE)? - 1.0).sqrt();
    let luck = veridic_metrics::sharpe::expected_maximum(trials) / estimate.sharpe;
    Some(1.0 + (alone + luck).powi(2))
}

#[cfg(test)]
mod tests {
    use veridic_metrics::resample::stream;
    use veridic_table::{ReturnSeries, ReturnUnit};

    use super::*;
    use crate::record::{Settings, checks};
    use crate::{DAY, simulate};

    /// A record with exactly this Sharpe ratio per period, less the rows that `drop` picks.
    fn fund(times: Vec<i64>, sharpe: f64, drop: impl Fn(usize, f64) -> bool) -> ReturnSeries {
        let drawn = simulate::returns(&mut stream(1, 0), times.len(), 0.0, 0.01);
        let shift = 0.01 * sharpe - Tally::of(&drawn).mean().unwrap();
        let rows = times.into_iter().zip(drawn.iter().map(|it| it + shift)).enumerate();
        let (times, returns) = rows.filter(|it| !drop(it.0, it.1.1)).map(|it| it.1).unzip();
        let (file, name, blanks) = Default::default();
        ReturnSeries { file, name, times, returns, unit: ReturnUnit::Fraction, start: None, blanks }
    }

    fn judged(series: &ReturnSeries) -> Check {
        checks(series, &Settings::default()).unwrap().into_iter().find(|it| it.id == ID).unwrap()
    }

    #[test]
    fn skill_that_comes_from_deleting_losses_is_no_pass() {
        let every_day = || (0..1500).map(|day| day * DAY).collect();
        let cases = [
            (simulate::month_ends(120), -0.008),
            (simulate::month_ends(120), 0.0),
            (simulate::weekdays(1260), -0.008),
            (every_day(), -0.015),
        ];
        for (times, floor) in cases {
            let check = judged(&fund(times, 0.0, |_, it| it < floor));
            assert!(check.failed() && check.summary.contains("missing"), "{}", check.summary);
        }
    }

    #[test]
    fn real_skill_survives_a_lost_month_and_holidays_and_levels_hide_nothing() {
        let months = || simulate::month_ends(120);
        let levels = fund(months(), 0.3, |row, _| row % 5 == 2);
        for series in [
            fund(months(), 0.3, |row, _| row == 50),
            fund(simulate::weekdays(2520), 0.06, |row, _| (500..522).contains(&row)),
            fund(simulate::weekdays(2520), 0.06, |row, _| row % 130 < 5 || row % 40 == 0),
            ReturnSeries { start: Some(levels.times[0] - 30 * DAY), ..levels },
        ] {
            let check = judged(&series);
            assert!(!check.failed(), "{}", check.summary);
        }
    }
}
