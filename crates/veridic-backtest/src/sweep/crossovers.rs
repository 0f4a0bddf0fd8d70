//! Pairs of simple moving averages of the close: long while the fast one is above the slow one,
//! short while it is below, and flat while they are equal or the slow one lacks bars.

use std::collections::BTreeSet;
use std::iter::once;

use veridic_model::Bars;

use super::Variants;
use super::lanes::{Fill, LANES, Row, TILE, Written};

/// Averages closer than this, relatively, are equal: only rounding parts those of a flat market.
const TIE: f64 = 1e-14;

/// How many fast windows run side by side, if there are as many.
const FAST_ABREAST: usize = 4;

pub struct Crossovers<'a> {
    bars: &'a Bars,
    /// The fast and the slow window. Both are at least 1.
    pairs: &'a [[usize; 2]],
    by_symbol: Vec<RunningSums>,
}

/// The sum of the first n closes, and what rounding has cut from it (Knuth's two-sum). So an
/// average takes the same time for any window, and is as exact on the last bar as on the first.
struct RunningSums {
    sums: Vec<f64>,
    errors: Vec<f64>,
}

impl RunningSums {
    fn of(closes: &[f64]) -> Self {
        let (mut sum, mut error) = (0.0, 0.0);
        let add = |&close: &f64| {
            let before = sum;
            sum += close;
            let added = sum - before;
            error += (before - (sum - added)) + (close - added);
            (sum, error)
        };
        let (sums, errors) = once((0.0, 0.0)).chain(closes.iter().map(add)).unzip();
        Self { sums, errors }
    }

    /// The averages that end on the bars from `first` on; NaN where the window is not yet full.
    #[inline(always)]
    fn averages(&self, window: usize, first: usize, averages: &mut [f64]) {
        let early = averages.len().min((window - 1).saturating_sub(first));
        if early == 0 && averages.len() == TILE {
            // The same, compiled for the usual case.
            return self.full_averages(window, first, &mut averages[..TILE]);
        }
        averages[..early].fill(f64::NAN);
        if early < averages.len() {
            self.full_averages(window, first + early, &mut averages[early..]);
        }
    }

    #[inline(always)]
    fn full_averages(&self, window: usize, first: usize, averages: &mut [f64]) {
        let (count, share) = (averages.len(), 1.0 / window as f64);
        let at = |from: usize| self.sums[from..][..count].iter().zip(&self.errors[from..][..count]);
        let ends = at(first + 1).zip(at(first + 1 - window));
        for (average, (new, old)) in averages.iter_mut().zip(ends) {
            *average = ((new.0 - old.0) + (new.1 - old.1)) * share;
        }
    }
}

/// One window's averages over a tile.
#[derive(Clone)]
#[repr(align(64))]
struct Averages([f64; TILE]);

fn distinct(windows: impl Iterator<Item = usize>) -> Vec<usize> {
    BTreeSet::from_iter(windows).into_iter().collect()
}

/// Whether to be long, and whether to be short.
#[inline(always)]
fn sides(fast: f64, slow: f64) -> (bool, bool) {
    let (lead, tie) = (fast - slow, TIE * slow);
    (lead > tie, lead < -tie)
}

impl<'a> Crossovers<'a> {
    pub fn new(bars: &'a Bars, pairs: &'a [[usize; 2]]) -> Self {
        let by_symbol = if bars.symbols.is_none() {
            vec![RunningSums::of(&bars.close)]
        } else {
            let mut closes = vec![Vec::new(); bars.symbol_count()];
            (0..bars.rows()).for_each(|row| closes[bars.symbol_of(row)].push(bars.close[row]));
            closes.into_iter().map(|it| RunningSums::of(&it)).collect()
        };
        Self { bars, pairs, by_symbol }
    }
}

impl Variants for Crossovers<'_> {
    fn count(&self) -> usize {
        self.pairs.len()
    }

    fn positions(&self, variant: usize) -> Vec<f64> {
        let of_symbol = |sums: &RunningSums| {
            let [fast, slow] = self.pairs[variant].map(|window| {
                let mut averages = vec![0.0; sums.sums.len() - 1];
                sums.averages(window, 0, &mut averages);
                averages
            });
            fast.into_iter().zip(slow).map(|(fast, slow)| sides(fast, slow))
        };
        let mut by_symbol = Vec::from_iter(self.by_symbol.iter().map(of_symbol));
        let position = |row| {
            let (long, short) = by_symbol[self.bars.symbol_of(row)].next().unwrap_or_default();
            f64::from(i8::from(long) - i8::from(short))
        };
        (0..self.bars.rows()).map(position).collect()
    }

    /// A block of the grid has fewer windows to average than a row of it, and its pairs more often
    /// trade on the same bar.
    fn order(&self) -> Vec<usize> {
        let fasts = distinct(self.pairs.iter().map(|&[fast, _]| fast));
        let mut order = Vec::from_iter(0..self.pairs.len());
        order.sort_by_key(|&variant| {
            let [fast, slow] = self.pairs[variant];
            (fasts.partition_point(|&it| it < fast) / FAST_ABREAST, slow)
        });
        order
    }

    /// Each window is averaged once for all the lanes that use it. Pairs are compared along time,
    /// into one bit for each lane, and the bits are spread across the lanes where they change.
    #[inline(always)]
    fn tiles(&self, variants: &[usize], target: impl Fn(f64) -> f64) -> impl Fill {
        let pairs = variants.iter().map(|&variant| self.pairs[variant]);
        let windows = distinct(pairs.clone().flatten());
        let slot = |window: usize| windows.partition_point(|&it| it < window);
        let slots = Vec::from_iter(pairs.map(|pair| pair.map(slot)));
        let mut averages = vec![Averages([0.0; TILE]); windows.len()];
        let [long, short] = [1.0, -1.0].map(target);
        #[inline(always)]
        move |first, tile: &mut [Row]| {
            for (averages, &window) in averages.iter_mut().zip(&windows) {
                self.by_symbol[0].averages(window, first, &mut averages.0[..tile.len()]);
            }
            let bits = match short == 0.0 {
                true => side_bits::<false>(&averages, &slots),
                false => side_bits::<true>(&averages, &slots),
            };
            let (mut written, mut before): (Written, _) = (0, !bits[0]);
            for (at, (row, &bits)) in tile.iter_mut().zip(&bits).enumerate() {
                if bits == std::mem::replace(&mut before, bits) {
                    continue;
                }
                written |= 1 << at;
                for (target, bit) in row.0.iter_mut().zip(&LONG_BITS) {
                    let unless_long = if (bits >> LANES) & bit != 0 { short } else { 0.0 };
                    *target = if bits & bit != 0 { long } else { unless_long };
                }
            }
            written
        }
    }
}

/// For each bar of a tile, the lanes that are long and, if `SHORTS`, those that are short.
#[inline(always)]
fn side_bits<const SHORTS: bool>(averages: &[Averages], slots: &[[usize; 2]]) -> [u64; TILE] {
    let mut bits = [0; TILE];
    for (&[fast, slow], &if_long) in slots.iter().zip(&LONG_BITS) {
        let if_short = if SHORTS { if_long << LANES } else { 0 };
        for ((bits, &fast), &slow) in bits.iter_mut().zip(&averages[fast].0).zip(&averages[slow].0)
        {
            let (is_long, is_short) = sides(fast, slow);
            *bits |= if is_long { if_long } else { 0 } | if is_short { if_short } else { 0 };
        }
    }
    bits
}

/// The bit that says that a lane is long. The one `LANES` higher says that it is short.
const LONG_BITS: [u64; LANES] = {
    let (mut bits, mut lane) = ([0; LANES], 0);
    while lane < LANES {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};
