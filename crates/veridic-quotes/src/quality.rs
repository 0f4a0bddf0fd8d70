//! The checks that need only the quotes: `quote_quality` and `spread_cost`.

use std::collections::BTreeMap;

use veridic_backtest::SymbolCosts;
use veridic_metrics::quantile;
use veridic_model::Category::{Economics, Integrity, Statistics};
use veridic_model::{Check, text};
use veridic_strategy::performance::Market;

use crate::tape::Feed;
use crate::{FillAt, Scene, duration, nanos, three_digits};

const FROZEN_RUN: usize = 500;
/// A 99th percentile past this many medians is bursty, given this many quotes.
const BURST: (f64, usize) = (20.0, 100);
const SLOW_MS: f64 = 20.0;
/// A larger share of negative latencies is no stray stamp, but a clock that is off.
const MOST_EARLY: f64 = 0.01;

/// All but the last cost a quote its place on the tape.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    Unparsed,
    NotPositive,
    Crossed,
    NegativeLatency,
}

impl Flaw {
    const ALL: [Self; 4] =
        [Self::Unparsed, Self::NotPositive, Self::Crossed, Self::NegativeLatency];

    /// Its key among the details, and what the summary says of it.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Unparsed => ("unparsed", "with a missing or unreadable cell, left out"),
            Self::NotPositive => ("non_positive", "with a price of zero or less, left out"),
            Self::Crossed => ("crossed", "with the bid above the ask, left out"),
            Self::NegativeLatency => ("negative_latency", "with a negative latency, read as zero"),
        }
    }
}

/// How often each was seen, and where first.
#[derive(Default)]
pub struct Flaws(BTreeMap<Flaw, (usize, String)>);

impl Flaws {
    pub fn count(&mut self, flaw: Flaw, place: impl FnOnce() -> String) {
        self.0.entry(flaw).or_insert_with(|| (0, place())).0 += 1;
    }

    pub fn describe(&self) -> Vec<String> {
        let one = |(flaw, (count, place)): (&Flaw, &(usize, String))| {
            format!("{} {} (first at {place})", text::counted(*count, "quote"), flaw.names().1)
        };
        self.0.iter().map(one).collect()
    }
}

/// Quotes that arrived after a newer one.
fn overtaken(feed: &Feed) -> usize {
    let mut soonest = i64::MAX;
    let is_late = |&arrival: &i64| {
        soonest = soonest.min(arrival);
        arrival > soonest
    };
    feed.time.iter().zip(&feed.latency).rev().map(|(at, wait)| at + wait).filter(is_late).count()
}

fn burst(feed: &Feed, [median, _, p99]: [f64; 3]) -> Option<String> {
    // A median of zero only says that it is under the stamps' resolution.
    let usual = if median > 0.0 { median } else { 1.0 };
    (feed.time.len() >= BURST.1 && p99 > BURST.0 * usual).then(|| {
        format!(
            "latency comes in bursts, with a p99 of {} on a median of {}",
            duration(p99),
            duration(median)
        )
    })
}

/// Why the feed's recorded latencies cannot be the real ones. Any of them may be short by any time.
fn unmeasured(feed: &Feed) -> Option<String> {
    let of = if feed.name.is_empty() { String::new() } else { format!(" of {}", feed.name) };
    let early = feed.early as f64 / feed.time.len() as f64;
    if early > MOST_EARLY {
        return Some(format!(
            "{} of the quotes{of} arrive before their stamp",
            text::percent(early)
        ));
    }
    let is_instant = feed.latency.iter().all(|&it| it == 0);
    is_instant.then(|| format!("no quote{of} takes any time to arrive"))
}

pub fn quote_quality(scene: &Scene) -> Check {
    const ID: &str = "quote_quality";
    let (tape, is_measured) = (scene.tape, scene.tape.assumed.is_none());
    let (mut found, mut next) = (tape.flaws.describe(), Vec::new());
    if tape.flaws.0.keys().any(|&flaw| flaw != Flaw::NegativeLatency) {
        next.push("Correct or delete the rows that were left out.");
    }
    if tape.flaws.0.contains_key(&Flaw::NegativeLatency) {
        next.push("The recorder's clock ran behind, so every latency is too low: record again with its offset corrected.");
    }
    let frozen = tape.feeds.iter().map(|feed| &feed.frozen).max();
    if let Some((run, place)) = frozen.filter(|it| it.0 >= FROZEN_RUN) {
        found
            .push(format!("{} in a row are the same (from {place})", text::counted(*run, "quote")));
        next.push("Cut out the stretch in which the feed froze; if only sizes changed there, add their columns.");
    }
    let mut bursts =
        tape.feeds.iter().zip(&scene.latencies).filter_map(|(feed, all)| burst(feed, *all));
    if let Some(burst) = bursts.next().filter(|_| is_measured) {
        found.push(burst);
        next.push("Record again on the machine and the connection that will trade.");
    }
    let sum = |count: &dyn Fn(&Feed) -> usize| tape.feeds.iter().map(count).sum::<usize>();
    let quotes = sum(&|feed| feed.time.len());
    let is_slow = |wait: &&i64| **wait > nanos(SLOW_MS);
    let [disorder, slow] =
        [sum(&overtaken), sum(&|feed| feed.latency.iter().filter(is_slow).count())]
            .map(|count| is_measured.then_some(count as f64 / quotes as f64));
    let timing = disorder.zip(slow).map_or(String::new(), |(disorder, slow)| {
        let [disorder, slow] = [disorder, slow].map(text::percent);
        format!("; {disorder} arrived out of order, and {slow} took over {SLOW_MS} ms")
    });
    let check = match tape.feeds.iter().find_map(unmeasured).filter(|_| is_measured) {
        // A failure of integrity would reject the strategy, of which nothing is known.
        Some(why) => Statistics.fail(
            ID,
            format!(
                "The latency was not measured, so the profit was not tested against it: {}.",
                [vec![why], found].concat().join("; ")
            ),
            "Record again with the clock's offset corrected, or assume a latency with \
             --latency-model lognormal:MEDIAN_MS,P95_MS.",
        ),
        None if found.is_empty() => {
            Integrity.pass(ID, format!("All {} are sound{timing}.", text::counted(quotes, "quote")))
        }
        None => Integrity.warn(
            ID,
            format!("The quotes have faults: {}.", found.join("; ")),
            next.join(" "),
        ),
    };
    let count = |flaw| tape.flaws.0.get(&flaw).map_or(0, |it| it.0);
    (Flaw::ALL.into_iter().fold(check, |check, flaw| check.with(flaw.names().0, count(flaw))))
        .with("quotes", quotes)
        .with("longest_frozen_run", frozen.map(|it| it.0))
        .with("share_out_of_order", disorder)
        .with("share_over_20_ms", slow)
        .with("max_frozen_run", FROZEN_RUN)
        .with("max_p99_over_median", BURST.0)
}

pub fn spread_cost(scene: &Scene, market: &Market) -> Check {
    const ID: &str = "spread_cost";
    let traded = &scene.tape.feeds[0];
    let mut halves = Vec::from_iter((0..traded.time.len()).map(|it| traded.half_spread(it) * 1e4));
    let half = quantile(&mut halves, 0.5).unwrap_or(0.0);
    let [_, slippage, ..] = market.engine().execution().costs_of(SymbolCosts::DEFAULT);
    let shown = three_digits(half);
    let at_mid = format!(
        "Fills at the mid pay {slippage} bps of slippage, against a median half-spread of {shown} bps."
    );
    let check = match scene.settings.fill_at {
        FillAt::Touch => Economics.pass(
            ID,
            format!("Each fill crosses the quoted spread, whose median half is {shown} bps."),
        ),
        // As printed, so that the figure which the warning asks for settles it.
        FillAt::Mid if slippage >= shown => Economics.pass(ID, at_mid),
        FillAt::Mid => Economics.warn(
            ID,
            at_mid,
            format!("Drop --fill-at mid, or pass --slippage-bps {shown} or more."),
        ),
    };
    check.with("median_half_spread_bps", half).with("slippage_bps", slippage)
}
