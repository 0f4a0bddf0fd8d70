//! `event_foresight`: does the profit come from values that were published before their event?
//!
//! A schedule and a forecast are honestly early. An outcome is not, and only the file's author
//! knows which a column holds. So this asks for evidence; it cannot convict.

use veridic_model::text::{civil_time, counted};
use veridic_model::{Bars, Check, Extra, Result};

use super::Feed;
use crate::performance::{Market, Reliance};
use crate::replay::Replay;

const ID: &str = "event_foresight";

/// A column with one of these in its name says that it comes before the event.
const FORECASTS: [&str; 7] =
    ["forecast", "estimate", "consensus", "expected", "predict", "guidance", "scheduled"];

const NEXT: &str = "Correct published_at, or see whether it and event_time are swapped or in \
    different time zones. If the values are forecasts or a schedule, put `forecast` or \
    `scheduled` in their columns' names.";

const DAY: i64 = 86_400_000_000_000;
/// From days down to nanoseconds.
const UNITS_A_DAY: [f64; 7] = [1.0, 24.0, 1440.0, 86_400.0, 8.64e7, 8.64e10, 8.64e13];

/// `None` unless some event is published before it takes place.
pub(super) fn check(feed: &Feed, replay: &Replay, market: &Market) -> Result<Option<Check>> {
    let (bars, published) = (replay.lab.bars, &feed.events.published);
    let Some(happened) = &feed.events.happened else { return Ok(None) };
    let mut early = Vec::from_iter((0..published.len()).filter(|&it| published[it] < happened[it]));
    if early.is_empty() {
        return Ok(None);
    }
    early.sort_by_key(|&event| published[event]);
    let waited = Vec::from_iter(published.iter().zip(happened).map(|(&a, &b)| a.max(b)));
    // Trading on a schedule needs the early stamps, but does as well on any event's values.
    let joins = [feed.join(bars, &waited), with_values_exchanged(feed, bars, &early)];
    let stamps = Vec::from_iter(early.iter().map(|&it| [published[it], happened[it]]));
    let is_schedule = |(_, values): &(String, Vec<f64>)| {
        tells_when(&Vec::from_iter(early.iter().map(|&it| values[it])), &stamps)
    };
    let schedules = Vec::from_iter(feed.events.values.iter().map(is_schedule));
    let mut returns = Vec::new();
    for mut columns in joins {
        let given = &bars.extras[bars.extras.len() - columns.len()..];
        for at in (0..given.len()).filter(|&at| schedules[at] || is_forecast(&given[at])) {
            columns[at].clone_from(&given[at]);
        }
        let positions = super::positions_on(replay, columns)?;
        returns.extend(positions.map(|it| market.metrics(&it, 0).total_return));
    }
    let reported = market.metrics(&replay.reported.positions, 0).total_return;
    let events = counted(early.len(), "event");
    let condition = format!("Without the values of {events} before they took place");
    Ok(returns.into_iter().reduce(f64::max).map(|without| {
        Reliance { reported, without }.check(ID, &condition, NEXT).with("return_without", without)
    }))
}

fn is_forecast(column: &Extra) -> bool {
    let is_outcome = ["surprise", "error", "unexpected"].iter().any(|it| column.name.contains(it));
    !is_outcome && FORECASTS.iter().any(|word| column.name.contains(word))
}

/// Whether the values only say when each event takes place, given its publication and its time.
fn tells_when(values: &[f64], stamps: &[[i64; 2]]) -> bool {
    let clocks: [fn([i64; 2]) -> f64; 4] = [
        |[_, at]| at as f64 / DAY as f64,
        |[_, at]| at.div_euclid(DAY) as f64,
        |[published, at]| (at.div_euclid(DAY) - published.div_euclid(DAY)) as f64,
        |[_, at]| {
            let at = civil_time(at);
            f64::from(at.year()) * 1e4 + f64::from(at.month()) * 1e2 + f64::from(at.day())
        },
    ];
    clocks.iter().any(|clock| {
        let days = Vec::from_iter(stamps.iter().map(|&it| clock(it) - clock(stamps[0])));
        let keeps_time = |units: &f64| {
            values
                .iter()
                .zip(&days)
                .all(|(it, days)| ((it - values[0]) / units - days).abs() < 1e-6)
        };
        days.iter().any(|it| it.abs() >= 1.0) && UNITS_A_DAY.iter().any(keeps_time)
    })
}

/// The join by publication, in which each early event has the values of one far from it in time.
fn with_values_exchanged(feed: &Feed, bars: &Bars, early: &[usize]) -> Vec<Extra> {
    let mut source = Vec::from_iter(0..feed.events.published.len() as u32);
    for (at, &event) in early.iter().enumerate() {
        source[event] = early[(at + early.len() / 2) % early.len()] as u32;
    }
    let mut newest = feed.newest(bars, &feed.events.published);
    newest.iter_mut().flatten().for_each(|event| *event = source[*event as usize]);
    feed.columns_of(&newest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_tells_when_and_an_outcome_does_not() {
        let stamps = [10, 40, 75].map(|day| [(day - 5) * DAY, day * DAY + DAY / 2]);
        assert!(tells_when(&[10.0, 40.0, 75.0], &stamps));
        assert!(tells_when(&[10.5, 40.5, 75.5].map(|it| it * 86_400.0), &stamps));
        assert!(tells_when(&[19_700_111.0, 19_700_210.0, 19_700_317.0], &stamps));
        assert!(!tells_when(&[0.01, -0.02, 0.03], &stamps));
        assert!(!tells_when(&[10.01, 39.98, 75.03], &stamps));
    }
}
