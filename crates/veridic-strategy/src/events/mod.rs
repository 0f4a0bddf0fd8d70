//! Events, joined to the bars by when they were published.

pub mod checks;
mod foresight;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use veridic_backtest::SignalTiming;
use veridic_model::{Bars, Extra, Reading, Result, Values, bail, sha256, sha256_of};
use veridic_table::{About, EventOptions, Events, Loaded, ReadOptions, read_events, read_table};

use crate::lab::Frame;
use crate::replay::Replay;
use crate::{Request, Subject};

/// The key of their hash in a certificate.
pub const HASH: &str = "events";

const LONGEST_DELAY: f64 = 10.0 * 365.25 * 86_400.0;

/// A file of events, and how to join it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EventSource {
    /// A certificate records no path.
    #[serde(skip)]
    pub file: PathBuf,
    /// From publication until an event can be used.
    pub delay_seconds: f64,
    pub reading: EventOptions,
}

/// A request's events, read beside its bars.
pub(crate) struct Feed {
    events: Events,
    delay: i64,
    pub hash: String,
    pub readings: Vec<Reading>,
}

impl Feed {
    pub fn read(request: &Request, loaded: &Loaded) -> Result<Option<Self>> {
        let Some(EventSource { file, delay_seconds, reading }) = &request.evidence.events else {
            return Ok(None);
        };
        if !matches!(request.subject, Subject::Code { .. }) {
            bail!("--events gives columns to code: give --strategy");
        } else if !(0.0..=LONGEST_DELAY).contains(delay_seconds) {
            bail!("--events-delay is {delay_seconds}; give seconds, from 0 up to ten years' worth");
        }
        let at_open = request.execution.signal_timing == SignalTiming::Open;
        let table = read_table(file, &ReadOptions { columns: None, ..request.reading.clone() })?;
        let mut events = read_events(table, loaded, reading, at_open)?;
        let mut readings = std::mem::take(&mut events.readings);
        let wait = match *delay_seconds > 0.0 {
            true => format!("more than {delay_seconds} s before"),
            false => "before".to_owned(),
        };
        let joined = format!("a bar has the newest event published {wait} it opens");
        readings.insert(1, Reading::new("events joined", joined));
        let delay = (delay_seconds * 1e9).ceil() as i64;
        Ok(Some(Self { hash: hash(&events), events, delay, readings }))
    }

    /// How many of the bars' extra columns, at their end, are events.
    pub fn columns(&self) -> usize {
        self.events.values.len()
    }

    /// For a ledger: other events, or another delay, make another variant.
    pub fn variant(&self) -> Value {
        json!(format!("{}+{}s", &self.hash[..12], self.delay as f64 / 1e9))
    }

    /// The columns as they could have been known.
    pub fn by_publication(&self, bars: &Bars) -> Vec<Extra> {
        self.join(bars, &self.events.published)
    }

    /// The columns as a careless join would give them, if the file says when events took place.
    fn by_event_time(&self, bars: &Bars) -> Option<Vec<Extra>> {
        let both = self.events.happened.as_ref()?.iter().zip(&self.events.published);
        let time =
            |(&happened, &published)| if happened == i64::MIN { published } else { happened };
        Some(self.join(bars, &Vec::from_iter(both.map(time))))
    }

    fn join(&self, bars: &Bars, times: &[i64]) -> Vec<Extra> {
        self.columns_of(&self.newest(bars, times))
    }

    /// From each row's event.
    fn columns_of(&self, newest: &[Option<u32>]) -> Vec<Extra> {
        let column = |(name, values): &(String, Vec<f64>)| {
            let joined =
                newest.iter().map(|it| it.map_or(f64::NAN, |event| values[event as usize]));
            Extra { name: name.clone(), values: Values::Numbers(joined.collect()) }
        };
        self.events.values.iter().map(column).collect()
    }

    /// For each row, the last event about its symbol that it opens after.
    fn newest(&self, bars: &Bars, times: &[i64]) -> Vec<Option<u32>> {
        let Events { happened, about, opens, .. } = &self.events;
        let mut order = Vec::from_iter(0..times.len());
        order.sort_by_key(|&event| (times[event], happened.as_ref().map(|it| it[event])));
        // Each is a place in `order`, so that the greater is the newer.
        let (mut of_all, mut of_symbol) = (None, vec![None; bars.symbol_count()]);
        let (mut next, mut newest) = (0, Vec::with_capacity(bars.rows()));
        for (step, &open) in opens.iter().enumerate() {
            while let Some(&event) = order.get(next)
                && times[event].saturating_add(self.delay) < open
            {
                match about[event] {
                    About::All => of_all = Some(next),
                    About::Symbol(code) => of_symbol[code as usize] = Some(next),
                    About::Unknown => {}
                }
                next += 1;
            }
            let of_row =
                |row| of_all.max(of_symbol[bars.symbol_of(row)]).map(|it| order[it] as u32);
            newest.extend(bars.rows_of(step).map(of_row));
        }
        newest
    }

    /// The first step that opens after `time`, or else the number of steps.
    fn step_after(&self, time: i64) -> usize {
        self.events.opens.partition_point(|&open| open <= time)
    }
}

/// The code's positions on other event columns, unless it raises.
fn positions_on(replay: &Replay, columns: Vec<Extra>) -> Result<Option<Vec<f64>>> {
    let mut table = replay.inventor.copy(0..replay.lab.bars.steps());
    table.extras.splice(table.extras.len() - columns.len().., columns);
    Ok(replay.lab.lane().call(&Frame::invented(table))?.ok())
}

/// Of what was read, whatever the file's format.
fn hash(events: &Events) -> String {
    let code = |about: &About| match *about {
        About::All => -1,
        About::Unknown => -2,
        About::Symbol(code) => i64::from(code),
    };
    let about = Vec::from_iter(events.about.iter().map(code));
    let keys = [Some(&events.published), events.happened.as_ref(), Some(&about)];
    let values = Vec::from_iter(events.values.iter().map(|it| (&it.0, sha256_of(&it.1))));
    sha256(json!([keys.map(|it| it.map(|it| sha256_of(it))), values]).to_string().as_bytes())
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use veridic_metrics::resample::stream;
    use veridic_model::Labels;

    use super::*;

    #[test]
    fn each_row_gets_the_newest_event_that_a_plain_search_finds() {
        for seed in 0..200 {
            let mut random = stream(seed, 0);
            let keys = (0..40).flat_map(|step| (0..3).map(move |symbol| (10 * step, symbol)));
            let (time, codes): (Vec<i64>, Vec<u32>) =
                keys.filter(|_| random.random_bool(0.8)).unzip();
            let symbols = Some(Labels { names: vec![String::new(); 3], codes });
            let close = vec![1.0; time.len()];
            let bars = Bars { time: Some(time), symbols, close, ..Bars::default() }.with_steps();
            let kinds = [About::All, About::Unknown, About::Symbol(0), About::Symbol(2)];
            let about = Vec::from_iter((0..30).map(|_| kinds[random.random_range(0..4)]));
            let published = Vec::from_iter((0..30).map(|_| 5 * random.random_range(-5..90)));
            let events = Events {
                published: published.clone(),
                happened: None,
                about: about.clone(),
                values: Vec::new(),
                opens: (0..bars.steps()).filter_map(|step| bars.time_of(step)).collect(),
                readings: Vec::new(),
            };
            let delay = 5 * random.random_range(0..4);
            let feed = Feed { events, delay, hash: String::new(), readings: Vec::new() };
            for (row, found) in feed.newest(&bars, &published).into_iter().enumerate() {
                let own = About::Symbol(bars.symbol_of(row) as u32);
                let is_known = |&event: &usize| {
                    [About::All, own].contains(&about[event])
                        && Some(published[event] + delay) < bars.time_of(bars.step_of(row))
                };
                let expected = (0..30).filter(is_known).max_by_key(|&event| published[event]);
                assert_eq!(found.map(|it| it as usize), expected, "seed {seed}, row {row}");
            }
        }
    }
}
