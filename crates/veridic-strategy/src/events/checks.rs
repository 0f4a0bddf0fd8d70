//! `events_quality` and `pit_events`.

use std::collections::HashMap;

use veridic_model::Category::{Integrity, Lookahead};
use veridic_model::text::{count, counted, figure, percent};
use veridic_model::{Check, Result};
use veridic_table::{About, Events};

use super::Feed;
use crate::performance::{Market, Section, Version};
use crate::replay::Replay;

const QUALITY: &str = "events_quality";
const POINT_IN_TIME: &str = "pit_events";

/// With this share on the bar of the event itself, the stamps are hardly those of publication.
const MOST_AT_ONCE: f64 = 0.95;
/// A feed may well begin before the bars or end after them.
const MOST_OUTSIDE: f64 = 0.5;
const LEAST_GAIN: f64 = 0.05;

pub(crate) fn quality(feed: &Feed) -> Check {
    let events = &feed.events;
    let (all, steps) = (events.published.len(), events.opens.len());
    let is_outside = |&(&at, &about): &(&i64, &About)| {
        let step = feed.step_after(at.saturating_add(feed.delay));
        about == About::Unknown || step == 0 || step == steps
    };
    let outside = events.published.iter().zip(&events.about).filter(is_outside).count();
    let pairs = events.happened.iter().flatten().zip(&events.published);
    let pairs = Vec::from_iter(pairs.filter(|it| *it.0 != i64::MIN).map(|it| (*it.0, *it.1)));
    let early = pairs.iter().filter(|(happened, published)| published < happened).count();
    let is_at_once = |&&(happened, published): &&(i64, i64)| {
        feed.step_after(happened) == feed.step_after(published)
    };
    let at_once = pairs.iter().filter(is_at_once).count();
    let hours = |&(happened, published): &(i64, i64)| (published as f64 - happened as f64) / 3.6e12;
    let lag = veridic_metrics::quantile(&mut Vec::from_iter(pairs.iter().map(hours)), 0.5);

    let of_all = |some: usize| format!("{} of {}", count(some), counted(all, "event"));
    let real_times = "Stamp each event with the time at which it became known, from its source's \
                      own record, or add the usual lag with --events-delay.";
    let check = if early > 0 {
        let summary = format!("Publication comes before the event itself for {}.", of_all(early));
        let next = "Correct published_at, or see whether it and event_time are swapped or in \
                    different time zones. For a forecast or a schedule, drop event_time.";
        Integrity.warn(QUALITY, summary, next)
    } else if outside as f64 > MOST_OUTSIDE * all as f64 {
        let summary = format!("The bars' dates or symbols leave out {}.", of_all(outside));
        let next = "Check that the events are of the same period and symbols as the bars, and that \
                    their dates were read rightly.";
        Integrity.warn(QUALITY, summary, next)
    } else if let tied @ 1.. = tied(feed) {
        let summary = format!(
            "Another event with the same symbol and stamp hides {}: the later row counts.",
            of_all(tied)
        );
        let next = "Combine the events of one moment into one row, such as by their mean.";
        Integrity.warn(QUALITY, summary, next)
    } else if !pairs.is_empty()
        && feed.delay == 0
        && at_once as f64 >= MOST_AT_ONCE * pairs.len() as f64
    {
        let summary = format!(
            "Publication falls on the bar of the event itself for {}, so published_at may be a \
             copy of event_time.",
            of_all(at_once)
        );
        Integrity.warn(QUALITY, summary, real_times)
    } else if let Some(lag) = lag {
        let (all, lag) = (counted(all, "event"), figure(lag));
        Integrity.pass(QUALITY, format!("{all}, published a median of {lag} hours afterwards."))
    } else {
        let summary = format!(
            "{} without event_time, so their times of publication are taken on trust.",
            counted(all, "event")
        );
        Integrity.info(QUALITY, summary)
    };
    check
        .with("events", all)
        .with("published_before_event", early)
        .with("on_the_same_bar", at_once)
        .with("outside_the_bars", outside)
        .with("median_lag_hours", lag)
}

/// The events that only the order of the file ranks below one with other values.
fn tied(feed: &Feed) -> usize {
    let Events { published, happened, about, values, .. } = &feed.events;
    let mut last = HashMap::new();
    let is_tied = |&event: &usize| {
        let key = (published[event], happened.as_ref().map(|it| it[event]), about[event]);
        let differs = |earlier: usize| {
            values.iter().any(|it| it.1[earlier].to_bits() != it.1[event].to_bits())
        };
        about[event] != About::Unknown && last.insert(key, event).is_some_and(differs)
    };
    (0..published.len()).filter(is_tied).count()
}

/// Runs the code again on events joined by when they took place.
pub(crate) fn of_replay(feed: &Feed, replay: &Replay, market: &Market) -> Result<Section> {
    let (lab, skip) = (replay.lab, |why| Ok(Section::of(Lookahead.skip(POINT_IN_TIME, why))));
    let Some(careless) = feed.by_event_time(lab.bars) else {
        return skip("The events have no event_time to join on for comparison.");
    };
    if !replay.is_possible() {
        return skip("Make the code repeatable first.");
    }
    let Some(positions) = super::positions_on(replay, careless)? else {
        return skip("The code raised on events joined by event_time.");
    };
    let honest = Version::of("By publication", market, &replay.reported.positions, 0);
    let careless = Version::of("By event time", market, &positions, 0);
    let check = point_in_time(honest.metrics.total_return, careless.metrics.total_return);
    let note = "A join by event time uses each value before it was published. The verdict goes by \
                the join by publication.";
    let mut section = Section::of(check);
    section.checks.extend(super::foresight::check(feed, replay, market)?);
    section.compare(market, ["events_join", "Events", "Two joins", note], [&honest, &careless]);
    Ok(section)
}

/// A class's signals are not positions.
pub(crate) fn of_class() -> Check {
    Lookahead.skip(POINT_IN_TIME, "A strategy class is not run again on a join by event_time.")
}

/// From the total returns of the two joins.
pub fn point_in_time(by_publication: f64, by_event_time: f64) -> Check {
    let summary = format!(
        "It returns {} on events joined by publication, and {} joined by event time",
        percent(by_publication),
        percent(by_event_time)
    );
    let is_flattered = by_event_time > (2.0 * by_publication).max(0.0)
        && by_event_time - by_publication > LEAST_GAIN;
    let check = if is_flattered {
        let next = "Report only the result joined by publication, and redo any research that joined \
                    these events by event_time.";
        Lookahead.warn(POINT_IN_TIME, format!("{summary}, before they were known."), next)
    } else {
        Lookahead.pass(POINT_IN_TIME, format!("{summary}."))
    };
    check.with("return_by_publication", by_publication).with("return_by_event_time", by_event_time)
}
