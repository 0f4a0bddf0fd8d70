//! `event_foresight`: does the profit come from values that were published before their event?
//!
//! A schedule and a forecast are honestly early. An outcome is not, and only the file's author
//! knows which a column holds. So this asks for evidence; it cannot convict.

use veridic_model::text::counted;
use veridic_model::{Bars, Check, Extra, Result};

use super::Feed;
use crate::performance::{Market, Reliance};
use crate::replay::Replay;

const ID: &str = "event_foresight";

/// A column with one of these in its name says that it comes before the event.
const FORECASTS: [&str; 7] =
    ["forecast", "estimate", "consensus", "expected", "predict", "guidance", "scheduled"];

const NEXT: &str = "Correct published_at, or see whether it and event_time are swapped or in \
    different time zones. If the values are forecasts, put `forecast` in their columns' names.";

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
    let mut returns = Vec::new();
    for mut columns in joins {
        let given = &bars.extras[bars.extras.len() - columns.len()..];
        for (column, given) in columns.iter_mut().zip(given).filter(|it| is_forecast(it.1)) {
            column.clone_from(given);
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
