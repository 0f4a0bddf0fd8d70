//! The usable quotes of each chosen instrument, in the exchange's order.

use std::collections::BTreeMap;
use std::path::Path;

use bytemuck::cast_slice;
use rayon::prelude::*;
use veridic_model::{Labels, Reading, Result, bail, sha256, text};
use veridic_table::{QuoteRows, ReadOptions, read_table};

use crate::quality::{Flaw, Flaws};
use crate::{LatencyModel, Settings, latency};

/// In nanoseconds. Anything later is a broken cell, and would overflow a time.
const LONGEST_LATENCY: f64 = 86_400e9;
/// In nanoseconds from 1970 either way, so that times can be subtracted.
const TIMES: std::ops::Range<i64> = i64::MIN / 3..i64::MAX / 2;

pub struct Tape {
    /// The traded instrument comes first.
    pub(crate) feeds: Vec<Feed>,
    pub(crate) assumed: Option<LatencyModel>,
    pub(crate) flaws: Flaws,
    pub(crate) readings: Vec<Reading>,
    pub(crate) file: String,
}

#[derive(Default)]
pub(crate) struct Feed {
    /// As it was typed. Empty for a file without symbols.
    pub name: String,
    /// Ascending, and never empty.
    pub time: Vec<i64>,
    pub bid: Vec<f64>,
    pub ask: Vec<f64>,
    /// In nanoseconds, and never negative.
    pub latency: Vec<i64>,
    /// The quotes whose recorded latency was negative.
    pub early: usize,
    /// The quotes of each venue.
    pub venues: Vec<Vec<u32>>,
    /// The longest run of quotes that repeat the one before: its length, and where it starts.
    pub frozen: (usize, String),
}

impl Feed {
    #[inline]
    pub fn mid(&self, quote: usize) -> f64 {
        0.5 * (self.bid[quote] + self.ask[quote])
    }

    /// As a fraction of the mid.
    pub fn half_spread(&self, quote: usize) -> f64 {
        (self.ask[quote] - self.bid[quote]) / (self.ask[quote] + self.bid[quote])
    }

    pub fn last_time(&self) -> i64 {
        self.time[self.time.len() - 1]
    }

    /// What its columns start with: `BTC-USD` gives `BTC_USD_close`.
    pub fn alias(&self) -> String {
        self.name.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect()
    }
}

impl Tape {
    pub fn read(path: &Path, options: &ReadOptions, settings: &Settings) -> Result<Self> {
        settings.validate()?;
        let (table, wants_latency) = (read_table(path, options)?, settings.latency_model.is_none());
        Self::from_rows(QuoteRows::from_table(table, options, wants_latency)?, settings)
    }

    /// The settings are valid.
    pub fn from_rows(rows: QuoteRows, settings: &Settings) -> Result<Self> {
        let assumed = settings.latency_model;
        let file = rows.table.file().to_owned();
        if rows.latency.is_none() && assumed.is_none() {
            bail!(
                "{file} does not say when its quotes arrived. Add a column latency_ms or arrival, \
                 or assume a latency with --latency-model lognormal:MEDIAN_MS,P95_MS or constant:MS."
            );
        }
        let mut flaws = Flaws::default();
        // A row without a symbol may be of any feed.
        let nameless =
            rows.symbols.iter().filter(|all| all.names.len() > 1 && all.names[0].is_empty());
        for (row, _) in
            nameless.flat_map(|all| all.codes.iter().enumerate()).filter(|it| *it.1 == 0)
        {
            flaws.count(Flaw::Unparsed, || place(&rows, row));
        }
        let mut feeds: Vec<Feed> = Vec::new();
        for name in [traded(&rows, settings)?].iter().chain(&settings.feeds) {
            let mut feed = feed(&rows, name, &mut flaws)?;
            if let Some(other) = feeds.iter().find(|it| it.alias() == feed.alias()) {
                bail!(
                    "--feeds gives {name} the same columns as {}. Name each instrument once.",
                    other.name
                );
            }
            if let Some(model) = assumed {
                feed.latency =
                    latency::assumed(&feed.time, model, &mut latency::stream(0, feeds.len()));
            }
            feeds.push(feed);
        }
        let mut readings = vec![Reading::new("quotes", describe(&feeds))];
        readings.extend(rows.readings);
        Ok(Self { feeds, assumed, flaws, readings, file })
    }

    /// The SHA-256 of each column that was used, under the name that the certificate gives it.
    pub fn hashes(&self) -> BTreeMap<String, String> {
        let mut columns: Vec<(String, &[u8])> = Vec::new();
        for (index, feed) in self.feeds.iter().enumerate() {
            let prefix = if index == 0 { String::new() } else { feed.alias() + "_" };
            let mut add =
                |name: &str, bytes| columns.push((format!("quotes/{prefix}{name}"), bytes));
            add("timestamp", cast_slice(&feed.time));
            add("bid", cast_slice(&feed.bid));
            add("ask", cast_slice(&feed.ask));
            if self.assumed.is_none() {
                add("latency", cast_slice(&feed.latency));
            }
            for (venue, quotes) in feed.venues.iter().enumerate().skip(1) {
                add(&format!("venue_{venue}"), cast_slice(quotes));
            }
        }
        columns.into_par_iter().map(|(name, bytes)| (name, sha256(bytes))).collect()
    }
}

/// "line 17". The file's name is no part of the result.
fn place(rows: &QuoteRows, row: usize) -> String {
    let place = rows.table.place_of(row);
    place.strip_prefix(rows.table.file()).unwrap_or(&place).trim().to_owned()
}

fn named(labels: &Option<Labels>) -> Vec<&str> {
    let names = labels.iter().flat_map(|all| &all.names);
    names.map(String::as_str).filter(|name| !name.is_empty()).collect()
}

fn traded(rows: &QuoteRows, settings: &Settings) -> Result<String> {
    match (&settings.symbol, &named(&rows.symbols)[..]) {
        (Some(name), _) => Ok(name.clone()),
        (None, []) => Ok(String::new()),
        (None, [only]) => Ok((*only).to_owned()),
        (None, all @ [one, other, ..]) => bail!(
            "{} holds {} symbols, such as {one} and {other}. Name the one to trade with --symbol, \
             and any others that the strategy reads with --feeds.",
            rows.table.file(),
            text::count(all.len())
        ),
    }
}

/// The code of a name, as it is written or else in any letter case.
fn code_of(labels: &Option<Labels>, name: &str) -> Option<u32> {
    let names = &labels.as_ref()?.names;
    let exact = names.iter().position(|it| it == name);
    exact.or_else(|| names.iter().position(|it| it.eq_ignore_ascii_case(name))).map(|it| it as u32)
}

/// The rows of `SYMBOL` or `SYMBOL@VENUE`.
fn rows_of(rows: &QuoteRows, name: &str) -> Result<Vec<u32>> {
    let all = 0..rows.time.len() as u32;
    if name.is_empty() && named(&rows.symbols).is_empty() {
        return Ok(all.collect());
    }
    let (symbol, venue) = match name.rsplit_once('@') {
        Some((symbol, venue)) if code_of(&rows.symbols, name).is_none() => (symbol, Some(venue)),
        _ => (name, None),
    };
    let file = rows.table.file();
    let find = |labels, role: &str, name: &str| match code_of(labels, name) {
        Some(code) => Ok(code),
        None => match text::nearest(name, named(labels)) {
            Some(nearest) => bail!("{file} has no {role} {name:?}; the nearest is {nearest}."),
            None => bail!(
                "{file} has no {role} column in which to find {name:?}. Name one with --columns \
                 {role}=NAME, or leave the {role} out."
            ),
        },
    };
    let symbol = Some(find(&rows.symbols, "symbol", symbol)?);
    let venue = venue.map(|venue| find(&rows.venues, "venue", venue)).transpose()?;
    let code = |labels: &Option<Labels>, row: u32| labels.as_ref().map(|it| it.codes[row as usize]);
    let is_chosen = |&row: &u32| {
        code(&rows.symbols, row) == symbol && (venue.is_none() || code(&rows.venues, row) == venue)
    };
    match all.filter(is_chosen).collect::<Vec<_>>() {
        none if none.is_empty() => bail!("{file} has no quote of {name}. Name another venue."),
        chosen => Ok(chosen),
    }
}

fn flaw(rows: &QuoteRows, row: usize) -> Option<Flaw> {
    let (bid, ask) = (rows.bid[row], rows.ask[row]);
    let latency = rows.latency.as_ref().map_or(0.0, |all| all[row]);
    let is_read = (bid + ask).is_finite() && latency.abs() <= LONGEST_LATENCY;
    if !is_read || !TIMES.contains(&rows.time[row]) {
        Some(Flaw::Unparsed)
    } else if bid.min(ask) <= 0.0 {
        Some(Flaw::NotPositive)
    } else if bid > ask {
        Some(Flaw::Crossed)
    } else {
        (latency < 0.0).then_some(Flaw::NegativeLatency)
    }
}

/// Those of the instrument's rows that hold a quote, in the exchange's order.
fn usable(rows: &QuoteRows, name: &str, flaws: &mut Flaws) -> Result<Vec<u32>> {
    let mut kept = rows_of(rows, name)?;
    let found = kept.len();
    kept.retain(|&row| {
        let flaw = flaw(rows, row as usize);
        flaw.into_iter().for_each(|flaw| flaws.count(flaw, || place(rows, row as usize)));
        flaw.is_none_or(|flaw| flaw == Flaw::NegativeLatency)
    });
    if kept.len() * 2 <= found {
        bail!(
            "{}: half or more of the quotes cannot be used: {}. Check that bid and ask are not \
             swapped, or name the columns with --columns bid=NAME,ask=NAME.",
            rows.table.file(),
            flaws.describe().join("; ")
        );
    }
    let time = |row: u32| rows.time[row as usize];
    // Quotes with one timestamp keep the order of the file, which may run backwards.
    let count = |order| kept.windows(2).filter(|it| time(it[0]).cmp(&time(it[1])) == order).count();
    if count(std::cmp::Ordering::Greater) > count(std::cmp::Ordering::Less) {
        kept.reverse();
    }
    let turn = |row: u32| rows.sequence.as_ref().map_or(0.0, |all| all[row as usize]);
    kept.sort_by(|&a, &b| time(a).cmp(&time(b)).then_with(|| turn(a).total_cmp(&turn(b))));
    Ok(kept)
}

fn feed(rows: &QuoteRows, name: &str, flaws: &mut Flaws) -> Result<Feed> {
    let kept = usable(rows, name, flaws)?;
    let each = || kept.iter().map(|&row| row as usize);
    let mut venues: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
    for (quote, row) in each().enumerate() {
        let venue = rows.venues.as_ref().map_or(0, |all| all.codes[row]);
        venues.entry(venue).or_default().push(quote as u32);
    }
    // A feed also sends a quote whose size alone has changed.
    let columns = Vec::from_iter([&rows.bid, &rows.ask].into_iter().chain(&rows.sizes));
    let repeats = |a: &u32, b: &u32| {
        columns.iter().all(|it| it[*a as usize].to_bits() == it[*b as usize].to_bits())
    };
    let frozen = kept.chunk_by(repeats).max_by_key(|run| run.len()).unwrap_or(&kept);
    let waits = |all: &Vec<f64>| each().map(|row| all[row].max(0.0).round() as i64).collect();
    Ok(Feed {
        name: name.to_owned(),
        time: each().map(|row| rows.time[row]).collect(),
        bid: each().map(|row| rows.bid[row]).collect(),
        ask: each().map(|row| rows.ask[row]).collect(),
        latency: rows.latency.as_ref().map(waits).unwrap_or_default(),
        early: rows.latency.as_ref().map_or(0, |all| each().filter(|&row| all[row] < 0.0).count()),
        venues: venues.into_values().collect(),
        frozen: (frozen.len(), place(rows, frozen[0] as usize)),
    })
}

fn describe(feeds: &[Feed]) -> String {
    let one = |feed: &Feed| {
        let of = if feed.name.is_empty() { String::new() } else { format!(" of {}", feed.name) };
        let merged = match feed.venues.len() {
            1 => String::new(),
            venues => format!(" from {venues} venues as one stream (SYMBOL@VENUE takes one)"),
        };
        format!("{}{of}{merged}", text::counted(feed.time.len(), "quote"))
    };
    let span = [feeds[0].time[0], feeds[0].last_time()].map(text::stamp).join(" to ");
    let others =
        feeds[1..].iter().map(|it| format!("; {} as {}_close and so on", one(it), it.alias()));
    format!("{}, {span}{}", one(&feeds[0]), others.collect::<String>())
}
