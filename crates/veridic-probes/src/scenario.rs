//! Made-up bars that stand in for the future.

use std::collections::HashMap;
use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use veridic_model::text::civil_time;
use veridic_model::{Bars, Extra, Labels, Values};

/// A path repeats after this many bars, so that no price overflows however long the table is.
const PATH: usize = 4096;
/// A crash or a rally keeps its direction for this many bars.
const SHOCK: usize = 24;
/// Listings change no sooner than this many bars after the cut: closing out before a last bar
/// is not the leak that is looked for.
const LISTING_MARGIN: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scenario {
    /// In a universe every other symbol rallies instead, so that ranks change too.
    Crash,
    Rally,
    /// Prices barely move.
    VolumeSpike,
    /// An ordinary random walk. In a universe, other symbols survive to the end.
    Walk,
}

impl Scenario {
    pub const ALL: [Self; 4] = [Self::Crash, Self::Rally, Self::VolumeSpike, Self::Walk];

    pub fn name(self) -> &'static str {
        match self {
            Self::Crash => "a crash",
            Self::Rally => "a rally",
            Self::VolumeSpike => "a volume spike",
            Self::Walk => "a random walk",
        }
    }

    /// Two symbols in three follow the scenario, so the market does too.
    pub fn for_symbol(self, symbol: usize) -> Self {
        match (self, symbol % 3) {
            (Self::Crash, 1) => Self::Rally,
            (Self::Rally, 1) => Self::Crash,
            _ => self,
        }
    }
}

/// Open, high, low, close and volume, as multiples of the last real close and the usual volume.
type Shape = [f64; 5];

pub struct Inventor<'a> {
    bars: &'a Bars,
    paths: [Vec<Shape>; 4],
    /// For each symbol: its rows, if there are several symbols, and its mean volume.
    rows_of: Vec<Vec<u32>>,
    volumes: Vec<f64>,
    /// For each extra column: the rows of its least and greatest value, unless it is never changed.
    extremes: Vec<Option<[usize; 2]>>,
    /// The standard deviation of one bar's return.
    pub sigma: f64,
}

impl<'a> Inventor<'a> {
    pub fn new(bars: &'a Bars) -> Self {
        let symbols = bars.symbol_count();
        let mut rows_of = vec![Vec::new(); symbols];
        let (mut volumes, mut counts) = (vec![0.0; symbols], vec![0.0; symbols]);
        for row in 0..bars.rows() {
            let symbol = bars.symbol_of(row);
            if symbols > 1 {
                rows_of[symbol].push(row as u32);
            }
            counts[symbol] += 1.0;
            // `max` turns a missing volume into zero.
            volumes[symbol] += bars.volume.as_ref().map_or(0.0, |volume| volume[row].max(0.0));
        }
        volumes.iter_mut().zip(counts).for_each(|(sum, n)| *sum = f64::max(*sum / n, 1.0));
        let sigma = volatility(bars);
        let extremes = bars.extras.iter().map(|extra| extremes(bars, extra)).collect();
        Self {
            bars,
            paths: Scenario::ALL.map(|it| path(it, sigma)),
            rows_of,
            volumes,
            extremes,
            sigma,
        }
    }

    /// These steps with the same timestamps and everything else replaced.
    pub fn future(&self, steps: Range<usize>, scenario: Scenario) -> Bars {
        let bars = self.bars;
        let rows = bars.start_of(steps.start)..bars.start_of(steps.end);
        let mut table = self.priced(steps.clone(), scenario);
        table.extras = self.extras(rows.clone(), Some(scenario));
        if let (Scenario::Walk, Some(symbols)) = (scenario, &mut table.symbols) {
            let from = steps.start + LISTING_MARGIN.max(steps.len() * 3 / 4);
            for step in from..steps.end {
                let codes = &mut symbols.codes[bars.start_of(step) - rows.start..];
                let codes = &mut codes[..bars.rows_of(step).len()];
                codes.iter_mut().for_each(|it| *it = (*it + 1) % self.volumes.len() as u32);
                codes.sort_unstable();
            }
        }
        table
    }

    /// The whole table, with a random walk in place of each of these stretches of steps.
    pub fn interrupted(&self, gaps: impl Iterator<Item = Range<usize>>) -> Bars {
        let mut table = self.copy(0..self.bars.steps());
        for gap in gaps {
            let first = self.bars.start_of(gap.start);
            let mut patch = self.priced(gap, Scenario::Walk);
            patch.extras = self.extras(first..first + patch.rows(), Some(Scenario::Walk));
            overwrite(&mut table, first, &patch);
        }
        table
    }

    /// These steps with prices and volumes replaced, and the extra columns as they are.
    pub fn priced(&self, steps: Range<usize>, scenario: Scenario) -> Bars {
        let bars = self.bars;
        let mut table = self.copy(steps.clone());
        let first = bars.start_of(steps.start);
        let anchors: Vec<f64> =
            (0..self.volumes.len()).map(|it| self.last_close(it, first)).collect();
        for (ahead, step) in steps.enumerate() {
            for row in bars.rows_of(step) {
                let symbol = bars.symbol_of(row);
                let path = &self.paths[scenario.for_symbol(symbol) as usize];
                // Each symbol walks its own stretch of the path, from its own last price.
                let phase = if scenario == Scenario::Walk { symbol * 613 % PATH } else { 0 };
                let scale = anchors[symbol] / if phase == 0 { 1.0 } else { path[phase][0] };
                let [open, high, low, close, volume] = path[(phase + ahead) % PATH];
                let prices = [open, high, low, close].map(|price| price * scale);
                set_bar(&mut table, row - first, prices, (volume * self.volumes[symbol]).ceil());
            }
        }
        table
    }

    /// These steps as they really are.
    pub fn copy(&self, steps: Range<usize>) -> Bars {
        table_of(self.bars, self.bars.start_of(steps.start)..self.bars.start_of(steps.end))
    }

    /// The extra columns of these rows. A scenario replaces each value with another of its
    /// column, so that it stays one that the code can handle.
    pub fn extras(&self, rows: Range<usize>, scenario: Option<Scenario>) -> Vec<Extra> {
        let bars = self.bars;
        let shock_end = bars.start_of((bars.step_of(rows.start) + SHOCK).min(bars.steps()));
        let rewrite = |(extra, extremes): (&Extra, &Option<[usize; 2]>)| {
            let source = |row: usize| match (
                scenario.map(|it| it.for_symbol(bars.symbol_of(row))),
                extremes,
            ) {
                (None, _) | (_, None) => row,
                (Some(Scenario::Crash), Some([least, _])) if row < shock_end => *least,
                (Some(Scenario::Rally), Some([_, greatest])) if row < shock_end => *greatest,
                (Some(other), _) => {
                    (row * 2_654_435_761 + other as usize * 40_503 + 1) % bars.rows()
                }
            };
            Extra {
                name: extra.name.clone(),
                values: gather(&extra.values, rows.clone().map(source)),
            }
        };
        bars.extras.iter().zip(&self.extremes).map(rewrite).collect()
    }

    /// Whether some extra column is neither a calendar field nor a constant of the symbol.
    pub fn has_free_extras(&self) -> bool {
        self.extremes.iter().any(Option::is_some)
    }

    /// The symbol's last close before a row, or else its first open.
    fn last_close(&self, symbol: usize, before: usize) -> f64 {
        let rows = &self.rows_of[symbol];
        let (earlier, first) = match rows.first() {
            None => (before.checked_sub(1), 0),
            Some(&first) => {
                let listed = rows.partition_point(|&row| (row as usize) < before);
                (listed.checked_sub(1).map(|index| rows[index] as usize), first as usize)
            }
        };
        earlier.map_or(self.bars.open[first], |row| self.bars.close[row])
    }
}

/// The standard deviation of one bar's return, kept within what a made-up path can follow.
pub fn volatility(bars: &Bars) -> f64 {
    let (mut last, mut squares) = (vec![f64::NAN; bars.symbol_count()], 0.0);
    for (row, &close) in bars.close.iter().enumerate() {
        let before = std::mem::replace(&mut last[bars.symbol_of(row)], close);
        // `max` turns a first bar's missing return into zero.
        squares += (close / before - 1.0).powi(2).max(0.0);
    }
    (squares / bars.rows() as f64).sqrt().clamp(1e-5, 0.05)
}

pub fn set_bar(table: &mut Bars, row: usize, prices: [f64; 4], volume: f64) {
    let prices = if table.close_only { [prices[3]; 4] } else { prices };
    [table.open[row], table.high[row], table.low[row], table.close[row]] = prices;
    if let Some(volumes) = &mut table.volume {
        volumes[row] = volume;
    }
}

fn path(scenario: Scenario, sigma: f64) -> Vec<Shape> {
    let mut random = ChaCha8Rng::seed_from_u64(scenario as u64);
    // The first bar's move in log terms, the volatility after it, and the first bar's volume.
    let (jump, noise, volume): (f64, f64, f64) = match scenario {
        Scenario::Crash => (-0.6, 3.0 * sigma, 20.0),
        Scenario::Rally => (0.6, 3.0 * sigma, 0.02),
        Scenario::VolumeSpike => (0.0, 0.02 * sigma, 100.0),
        Scenario::Walk => (0.0, sigma, 1.0),
    };
    let mut level = 0.0;
    let bar = |ahead: usize| {
        let mut draw = || random.random_range(-1.0..1.0f64);
        let change = match ahead {
            0 if jump != 0.0 => jump,
            1..SHOCK if jump != 0.0 => jump / 10.0 * (1.0 + 0.5 * draw()),
            // The pull back keeps the level within sight of where it began.
            _ => 3f64.sqrt() * noise * draw() - 0.001 * level,
        };
        let (open, close) = (level + 0.4 * change, level + change);
        level = close;
        let wicks = [draw(), draw()].map(|it| 0.5 * noise * (1.0 + it));
        let prices = [open, open.max(close) + wicks[0], open.min(close) - wicks[1], close];
        let fading = libm::pow(volume, 0.5 + 0.5 / (1 + ahead) as f64);
        let [open, high, low, close] = prices.map(libm::exp);
        [open, high, low, close, fading * libm::exp(0.5 * draw())]
    };
    (0..PATH).map(bar).collect()
}

/// `None` for a column that is known in advance: a time, a counter, a calendar field or a
/// constant of the symbol. Code sorts and groups by those, so scrambling them would mix future
/// rows into the past.
fn extremes(bars: &Bars, Extra { name, values }: &Extra) -> Option<[usize; 2]> {
    let value = |row: usize| match values {
        Values::Numbers(numbers) => numbers[row],
        Values::Integers(integers) => integers[row] as f64,
        Values::Flags(flags) => f64::from(u8::from(flags[row])),
        Values::Text(labels) => f64::from(labels.codes[row]),
        Values::Times(_) => 0.0,
    };
    let follows = |key: &dyn Fn(usize) -> i64| {
        let mut seen = HashMap::new();
        let agrees =
            |row| *seen.entry(key(row)).or_insert(value(row).to_bits()) == value(row).to_bits();
        (0..bars.rows()).all(agrees) && seen.len() <= bars.rows() / 2
    };
    let calendar = |field: fn(jiff::civil::DateTime) -> i64| {
        bars.time.as_ref().is_some_and(|time| follows(&|row| field(civil_time(time[row]))))
    };
    let changes = || (1..bars.rows()).filter(|&row| value(row) != value(row - 1)).count();
    let known = (1..bars.rows()).all(|row| value(row) >= value(row - 1))
        || matches!(values, Values::Text(it) if changes() < it.names.len())
        || follows(&|row| bars.symbol_of(row) as i64)
        || calendar(|at| at.month().into())
        || calendar(|at| at.day().into())
        || calendar(|at| at.weekday().to_monday_zero_offset().into())
        || calendar(|at| at.day_of_year().into())
        || calendar(|at| at.date().iso_week_date().week().into())
        || calendar(|at| i64::from(at.hour()) * 60 + i64::from(at.minute()));
    let present = || (0..bars.rows()).filter(|&row| !value(row).is_nan());
    let order = |a: &usize, b: &usize| value(*a).total_cmp(&value(*b));
    // An event is news, even if its values only ever rise.
    (!known || name.starts_with(Extra::EVENT))
        .then(|| Some([present().min_by(order)?, present().max_by(order)?]))?
}

/// Puts the prices, volumes and extra columns of `patch` into the table, from row `first` on.
fn overwrite(table: &mut Bars, first: usize, patch: &Bars) {
    let rows = first..first + patch.rows();
    for (at, row) in rows.clone().enumerate() {
        let prices = [patch.open[at], patch.high[at], patch.low[at], patch.close[at]];
        set_bar(table, row, prices, patch.volume.as_ref().map_or(0.0, |volume| volume[at]));
    }
    for (extra, new) in table.extras.iter_mut().zip(&patch.extras) {
        let rows = rows.clone();
        match (&mut extra.values, &new.values) {
            (Values::Numbers(old), Values::Numbers(new)) => old[rows].copy_from_slice(new),
            (Values::Integers(old), Values::Integers(new)) => old[rows].copy_from_slice(new),
            (Values::Flags(old), Values::Flags(new)) => old[rows].copy_from_slice(new),
            (Values::Text(old), Values::Text(new)) => old.codes[rows].copy_from_slice(&new.codes),
            // Times are known in advance, and never made up.
            _ => {}
        }
    }
}

/// These rows as they really are.
pub(crate) fn table_of(bars: &Bars, rows: impl Iterator<Item = usize> + Clone) -> Bars {
    let of = |column: &Vec<f64>| rows.clone().map(|row| column[row]).collect();
    let codes = |labels: &Labels| codes_only(rows.clone().map(|row| labels.codes[row]).collect());
    let extra =
        |it: &Extra| Extra { name: it.name.clone(), values: gather(&it.values, rows.clone()) };
    Bars {
        time: bars.time.as_ref().map(|time| rows.clone().map(|row| time[row]).collect()),
        symbols: bars.symbols.as_ref().map(codes),
        open: of(&bars.open),
        high: of(&bars.high),
        low: of(&bars.low),
        close: of(&bars.close),
        volume: bars.volume.as_ref().map(of),
        extras: bars.extras.iter().map(extra).collect(),
        close_only: bars.close_only,
        step_ends: Vec::new(),
    }
}

fn gather(values: &Values, rows: impl Iterator<Item = usize>) -> Values {
    match values {
        Values::Numbers(it) => Values::Numbers(rows.map(|row| it[row]).collect()),
        Values::Integers(it) => Values::Integers(rows.map(|row| it[row]).collect()),
        Values::Flags(it) => Values::Flags(rows.map(|row| it[row]).collect()),
        Values::Times(it) => Values::Times(rows.map(|row| it[row]).collect()),
        Values::Text(it) => Values::Text(codes_only(rows.map(|row| it.codes[row]).collect())),
    }
}

/// Made-up rows use the codes of the real table, which holds their names.
fn codes_only(codes: Vec<u32>) -> Labels {
    Labels { names: Vec::new(), codes }
}
