//! The account of one instrument without stops, for many variants at once.
//!
//! It makes the operations of `account` in the same order, with choices in place of branches, so
//! that the compiler can put variants side by side in vector registers. A property test holds the
//! two equal.

use std::iter::successors;
use std::ops::Range;

use veridic_metrics::{Drawdown, Growth, Tally, with_wide_vectors};
use veridic_model::Bars;

use super::Score;
use crate::Engine;
use crate::account::{EQUITY_RANGE, SAME_TARGET};
use crate::engine::Rates;

/// Several registers' worth, so that one's division need not hold up the next.
pub const LANES: usize = 32;

/// A tile of this many rows stays in the fastest cache.
pub const TILE: usize = 96;

/// One number for each variant.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub struct Row(pub [f64; LANES]);

/// A bit for each row of a tile that was written, which the first always is. Any other row stands
/// for the same targets as the row before.
pub type Written = u128;

pub const EVERY_ROW: Written = Written::MAX;
const _: () = assert!(TILE <= Written::BITS as usize);

/// Writes the targets of a tile, given its first row.
pub trait Fill: FnMut(usize, &mut [Row]) -> Written {}

impl<F: FnMut(usize, &mut [Row]) -> Written> Fill for F {}

const ZEROS: Row = Row([0.0; LANES]);
const ONES: Row = Row([1.0; LANES]);

struct Accounts {
    equity: Row,
    units: Row,
    target: Row,
    sum: Row,
    squares: Row,
    /// The growth since it was last moved into `banked`.
    factor: Row,
    share_of_peak: Row,
    lowest_share: Row,
    trades: Row,
    banked: [Growth; LANES],
    ruined: [bool; LANES],
}

#[derive(Clone, Copy)]
struct Bar {
    /// From the close before to the open.
    gap: f64,
    open: f64,
    close: f64,
}

impl Bar {
    #[inline(always)]
    fn at(bars: &Bars, row: usize) -> Self {
        let (open, close) = (bars.open[row], bars.close[row]);
        Self { gap: open - bars.close[row.saturating_sub(1)], open, close }
    }
}

/// A variant that is ruined has no score here: that is rare, and is left to the engine.
pub fn run(engine: &Engine, mut fill: impl Fill) -> [Option<Score>; LANES] {
    let (bars, rates, rebalance) = (engine.bars, engine.rates[0], engine.execution.rebalance);
    let (first, end) = (engine.first_return(), bars.rows());
    let (mut accounts, mut tile) = (Accounts::new(), [ZEROS; TILE]);
    let always_in_full = rates.long != 0.0 || rates.short != 0.0 || rebalance;
    with_wide_vectors(
        #[inline(always)]
        || {
            // The bars from here on, in which no lane has traded, are yet to be accounted for.
            let mut quiet_from = first;
            for from in (first..end).step_by(TILE) {
                let tile = &mut tile[..TILE.min(end - from)];
                let written = fill(from - engine.lag(), tile);
                let in_full = always_in_full || from + TILE >= end;
                let mut targets = &tile[0];
                for at in places(if in_full { EVERY_ROW } else { written }, tile.len()) {
                    targets = if written >> at & 1 == 1 { &tile[at] } else { targets };
                    if !in_full && accounts.holds(targets) {
                        continue;
                    }
                    let (row, bar) = (from + at, Bar::at(bars, from + at));
                    accounts.hold(bars, quiet_from..row);
                    quiet_from = row + 1;
                    // Spelled out, so that each kind of bar is compiled without the work it lacks.
                    let in_range = if in_full {
                        accounts.step::<true, true>(targets, bar, rates, rebalance, row + 1 == end)
                    } else {
                        accounts.step::<true, false>(targets, bar, rates, false, false)
                    };
                    if !in_range {
                        accounts.settle();
                    }
                }
            }
        },
    );
    std::array::from_fn(|lane| accounts.score(lane, end - first))
}

/// Which of the lowest `count` bits are set.
#[inline(always)]
fn places(bits: Written, count: usize) -> impl Iterator<Item = usize> {
    let without_lowest = |bits: &Written| Some(bits & bits.wrapping_sub(1));
    let lowest = successors(Some(bits), without_lowest).map(|it| it.trailing_zeros() as usize);
    lowest.take_while(move |&at| at < count)
}

impl Accounts {
    fn new() -> Self {
        Self {
            equity: ONES,
            units: ZEROS,
            target: ZEROS,
            sum: ZEROS,
            squares: ZEROS,
            factor: ONES,
            share_of_peak: ONES,
            lowest_share: ONES,
            trades: ZEROS,
            banked: [Growth::default(); LANES],
            ruined: [false; LANES],
        }
    }

    /// Whether every lane is at its target already.
    #[inline(always)]
    fn holds(&self, targets: &Row) -> bool {
        let mut differences = 0;
        for lane in 0..LANES {
            differences |= targets.0[lane].to_bits() ^ self.target.0[lane].to_bits();
        }
        differences == 0
    }

    /// Bars in which no lane trades. They change nothing while all are flat.
    #[inline(always)]
    fn hold(&mut self, bars: &Bars, rows: Range<usize>) {
        if rows.is_empty() || self.holds(&ZEROS) {
            return;
        }
        for bar in rows.map(|row| Bar::at(bars, row)) {
            if !self.step::<false, false>(&ZEROS, bar, Rates::default(), false, false) {
                self.settle();
            }
        }
    }

    /// One bar for every lane. Says whether all their figures are still in range.
    #[inline(always)]
    fn step<const MAY_TRADE: bool, const IN_FULL: bool>(
        &mut self,
        targets: &Row,
        Bar { gap, open, close }: Bar,
        rates: Rates,
        rebalance: bool,
        is_last: bool,
    ) -> bool {
        let mut out_of_range = 0u64;
        for lane in 0..LANES {
            let (before, held) = (self.equity.0[lane], self.units.0[lane]);
            let (target, last_target) = (targets.0[lane], self.target.0[lane]);
            let mut profit = held * gap;
            let at_open = before + profit;

            let changed = (target - last_target).abs() > SAME_TARGET * target.abs();
            let trades = MAY_TRADE & (changed | (rebalance & (target != 0.0)));
            let exits = trades & (target * last_target <= 0.0);
            let (sold, kept) = if exits { (held, 0.0) } else { (0.0, held) };
            let units = if trades { target * at_open / open } else { held };
            if MAY_TRADE {
                profit -= (sold * open).abs() * rates.trade;
                profit -= ((units - kept) * open).abs() * rates.trade;
            }
            profit += units * (close - open);
            let mut closed = if sold != 0.0 { 1.0 } else { 0.0 };
            if IN_FULL {
                profit -= units.abs() * close * if units < 0.0 { rates.short } else { rates.long };
                let sold = if is_last { units } else { 0.0 };
                profit -= (sold * close).abs() * rates.trade;
                closed += if sold != 0.0 { 1.0 } else { 0.0 };
            }

            let (equity, simple) =
                (if at_open > 0.0 { before + profit } else { 0.0 }, profit / before);
            let factor = self.factor.0[lane] * (1.0 + simple);
            let share = Drawdown::next_share(self.share_of_peak.0[lane], simple);
            let lowest = self.lowest_share.0[lane];
            self.equity.0[lane] = equity;
            if MAY_TRADE {
                self.units.0[lane] = unmasked(units);
                self.target.0[lane] = unmasked(if trades { target } else { last_target });
                self.trades.0[lane] += closed;
            }
            self.sum.0[lane] += simple;
            self.squares.0[lane] += simple * simple;
            self.factor.0[lane] = factor;
            self.share_of_peak.0[lane] = share;
            self.lowest_share.0[lane] = unmasked(if share < lowest { share } else { lowest });
            out_of_range |= outside(equity, EQUITY_RANGE) | outside(factor, Growth::RANGE);
        }
        out_of_range >> 63 == 0
    }

    #[cold]
    #[inline(never)]
    fn settle(&mut self) {
        for lane in 0..LANES {
            let equity = self.equity.0[lane];
            if !EQUITY_RANGE.contains(&equity) {
                self.ruined[lane] |= equity <= 0.0;
                self.units.0[lane] = if equity > 0.0 { self.units.0[lane] / equity } else { 0.0 };
                self.equity.0[lane] = 1.0;
            }
            if !Growth::RANGE.contains(&self.factor.0[lane]) {
                self.banked[lane].multiply(std::mem::replace(&mut self.factor.0[lane], 1.0));
            }
        }
    }

    fn score(&self, lane: usize, count: usize) -> Option<Score> {
        let mut growth = self.banked[lane];
        growth.multiply(self.factor.0[lane]);
        (!self.ruined[lane]).then(|| Score {
            tally: Tally::from_sums(count, self.sum.0[lane], self.squares.0[lane], growth),
            max_drawdown: 1.0 - self.lowest_share.0[lane],
            closed_trades: self.trades.0[lane] as usize,
            drawdown: Drawdown::default(),
        })
    }
}

/// The same number. Storing a choice between a new value and the old one compiles to a masked
/// store, which on AMD's processors before AVX-512 costs as much as the rest of the step.
#[inline(always)]
fn unmasked(value: f64) -> f64 {
    value + 0.0
}

/// The top bit is set unless `value` lies in the positive `range`. Positive doubles are ordered as
/// their bits are, and integers combine across lanes more cheaply than truth values do.
#[inline(always)]
fn outside(value: f64, range: Range<f64>) -> u64 {
    let bits = value.to_bits();
    bits.wrapping_sub(range.start.to_bits()) | (range.end.to_bits() - 1).wrapping_sub(bits)
}
