//! Many position series on the same bars. Every score equals, to the last bit, that of a single
//! run of the engine.

mod crossovers;
mod lanes;

use rayon::prelude::*;
use veridic_metrics::{Drawdown, Tally};

use crate::{Engine, Journal, Step, Trade};
pub use crossovers::Crossovers;
pub use lanes::{EVERY_ROW, Fill, LANES, Row};

/// What a sweep keeps of one run.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Score {
    pub tally: Tally,
    pub max_drawdown: f64,
    pub closed_trades: usize,
    drawdown: Drawdown,
}

impl Journal for Score {
    #[inline]
    fn step(&mut self, step: Step) {
        self.tally.add(step.net_return);
        self.max_drawdown = self.max_drawdown.max(self.drawdown.deepest(&[step.net_return]));
    }

    #[inline]
    fn trade(&mut self, _: Trade) {
        self.closed_trades += 1;
    }
}

impl Score {
    fn of_single_run(engine: &Engine, positions: &[f64]) -> Self {
        Self { drawdown: Drawdown::default(), ..engine.run(positions, Self::default()) }
    }
}

/// Position series that can be made one at a time, or a few rows of several at a time.
pub trait Variants: Sync {
    fn count(&self) -> usize;

    /// A finite position for each row, and perhaps more.
    fn positions(&self, variant: usize) -> Vec<f64>;

    /// Every variant. Those that are next to each other here run side by side.
    fn order(&self) -> Vec<usize> {
        Vec::from_iter(0..self.count())
    }

    /// For one instrument: `target(position)`, in one lane for each of `variants`.
    fn tiles(&self, variants: &[usize], target: impl Fn(f64) -> f64) -> impl Fill;
}

impl Variants for [Vec<f64>] {
    fn count(&self) -> usize {
        self.len()
    }

    fn positions(&self, variant: usize) -> Vec<f64> {
        self[variant].clone()
    }

    #[inline(always)]
    fn tiles(&self, variants: &[usize], target: impl Fn(f64) -> f64) -> impl Fill {
        #[inline(always)]
        move |first, tile: &mut [Row]| {
            for (lane, &variant) in variants.iter().enumerate() {
                for (row, &position) in tile.iter_mut().zip(&self[variant][first..]) {
                    row.0[lane] = target(position);
                }
            }
            EVERY_ROW
        }
    }
}

/// An engine, and what is done to positions before it gets them.
#[derive(Debug, Clone)]
pub struct Sweep<'a> {
    /// Reads positions as the settings say.
    reader: Engine<'a>,
    /// Takes them as weights.
    engine: Engine<'a>,
    size: f64,
    may_enter: Option<&'a [bool]>,
}

impl<'a> Sweep<'a> {
    /// Every weight is multiplied by `size`. A trade may open only from the position of a row for
    /// which `may_enter` is true; it may close, or change size, from any.
    pub fn new(engine: &Engine<'a>, size: f64, may_enter: Option<&'a [bool]>) -> Self {
        let mut of_weights = engine.clone();
        of_weights.execution.positions = crate::PositionKind::Weight;
        Self { reader: engine.clone(), engine: of_weights, size, may_enter }
    }

    /// One variant in full.
    pub fn run<J: Journal>(&self, positions: Vec<f64>, journal: J) -> J {
        self.engine.run(&self.weights(positions), journal)
    }

    pub fn score(&self, positions: Vec<f64>) -> Score {
        Score::of_single_run(&self.engine, &self.weights(positions))
    }

    /// A score for each variant. Besides them it holds a tile, or one series, for each thread.
    /// `done` is told how many more are finished.
    pub fn scores(
        &self,
        variants: &(impl Variants + ?Sized),
        done: impl Fn(usize) + Sync,
    ) -> Vec<Score> {
        let singly = |variant| self.score(variants.positions(variant));
        if !self.is_vectorised() {
            return (0..variants.count())
                .into_par_iter()
                .map(singly)
                .inspect(|_| done(1))
                .collect();
        }
        let target = |position| {
            let wish = self.engine.weight(self.weight(position));
            wish * self.engine.scale(wish.abs())
        };
        let group = |group: &[usize]| {
            let scores = lanes::run(&self.engine, variants.tiles(group, target));
            let all = group.iter().zip(scores);
            let all = Vec::from_iter(all.map(|(&at, it)| (at, it.unwrap_or_else(|| singly(at)))));
            done(all.len());
            all
        };
        let mut scores =
            Vec::from_par_iter(variants.order().par_chunks(LANES).flat_map_iter(group));
        scores.sort_unstable_by_key(|&(variant, _)| variant);
        scores.into_iter().map(|(_, score)| score).collect()
    }

    /// Stops, sessions and universes branch too much for lanes. They use threads alone.
    pub fn is_vectorised(&self) -> bool {
        self.engine.bars.symbol_count() == 1
            && self.engine.stops.is_none()
            && self.may_enter.is_none()
    }

    #[inline(always)]
    fn weight(&self, position: f64) -> f64 {
        self.reader.weight(position) * self.size
    }

    fn weights(&self, mut positions: Vec<f64>) -> Vec<f64> {
        let bars = self.engine.bars;
        positions.iter_mut().for_each(|position| *position = self.weight(*position));
        let mut held = vec![0.0; bars.symbol_count()];
        let open = self.may_enter.unwrap_or_default();
        for row in bars.start_of(self.engine.start())..open.len().min(bars.rows()) {
            let (weight, held) = (&mut positions[row], &mut held[bars.symbol_of(row)]);
            if !open[row] && *weight * *held <= 0.0 {
                *weight = 0.0;
            }
            *held = *weight;
        }
        positions
    }
}
