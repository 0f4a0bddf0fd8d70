//! Many rules through the engine's sweep, side by side.

use veridic_backtest::Engine;
use veridic_backtest::sweep::{EVERY_ROW, Fill, LANES, Row, Sweep, Variants};
use veridic_metrics::with_wide_vectors;

use crate::evaluate::{Evaluator, sharing_order};
use crate::rule::Rule;

/// The positions of up to [`LANES`] rules. Each bar has a word for each side, with a bit for each
/// rule, so that filling it is vectorised along time and reading it across rules.
struct Sides {
    rules: usize,
    long: Vec<u32>,
    short: Vec<u32>,
}

const _: () = assert!(LANES <= u32::BITS as usize);

impl Sides {
    fn new(rows: usize) -> Self {
        Self { rules: 0, long: vec![0; rows], short: vec![0; rows] }
    }

    fn push(&mut self, leads: &[f64]) {
        let bit = 1 << self.rules;
        self.rules += 1;
        with_wide_vectors(
            #[inline(always)]
            || {
                for ((long, short), &lead) in self.long.iter_mut().zip(&mut self.short).zip(leads) {
                    *long |= if lead > 0.0 { bit } else { 0 };
                    *short |= if lead <= 0.0 { bit } else { 0 };
                }
            },
        );
    }
}

impl Variants for Sides {
    fn count(&self) -> usize {
        self.rules
    }

    fn positions(&self, rule: usize) -> Vec<f64> {
        let side = |word: &u32| f64::from(word >> rule & 1);
        self.long.iter().zip(&self.short).map(|(long, short)| side(long) - side(short)).collect()
    }

    #[inline(always)]
    fn tiles(&self, _all: &[usize], target: impl Fn(f64) -> f64) -> impl Fill {
        let (if_long, if_short) = (target(1.0), target(-1.0));
        #[inline(always)]
        move |first, tile: &mut [Row]| {
            let words = self.long[first..].iter().zip(&self.short[first..]);
            for (row, (&long, &short)) in tile.iter_mut().zip(words) {
                let (long, short) = (u64::from(long), u64::from(short));
                for (lane, target) in row.0.iter_mut().enumerate() {
                    let otherwise = if short & 1 << lane != 0 { if_short } else { 0.0 };
                    *target = if long & 1 << lane != 0 { if_long } else { otherwise };
                }
            }
            EVERY_ROW
        }
    }
}

/// Each rule's Sharpe ratio per year; `None` if its returns never vary.
pub fn sharpes(engine: &Engine, rules: &[Rule]) -> Vec<Option<f64>> {
    let (bars, sweep) = (engine.bars(), Sweep::new(engine, 1.0, None));
    let (mut evaluator, mut sharpes) = (Evaluator::new(bars, rules), vec![None; rules.len()]);
    for group in sharing_order(rules).chunks(LANES) {
        let mut sides = Sides::new(bars.rows());
        group.iter().for_each(|&place| sides.push(&evaluator.leads(&rules[place])));
        for (&place, score) in group.iter().zip(sweep.scores(&sides, |_| {})) {
            sharpes[place] = engine.calendar().sharpe(&score.tally);
        }
    }
    sharpes
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use veridic_backtest::{Execution, SideMode};
    use veridic_metrics::Tally;
    use veridic_metrics::resample::stream;

    use super::*;
    use crate::Plan;
    use crate::simulated::Simulation;

    #[test]
    fn every_score_is_that_of_a_single_run_of_the_engine() {
        for seed in 0..24 {
            let mut random = stream(seed.into(), 9);
            let mut sometimes = |value: f64| random.random_ratio(1, 3).then_some(value);
            let execution = Execution {
                commission_bps: sometimes(40.0).unwrap_or(0.5),
                funding_bps_per_bar: sometimes(1.0).unwrap_or(0.0),
                borrow_bps_per_bar: sometimes(2.0).unwrap_or(0.0),
                sl_pct: sometimes(1.5),
                max_leverage: sometimes(0.5).unwrap_or(1.0),
                rebalance: sometimes(0.0).is_some(),
                side_mode: sometimes(0.0).map_or(SideMode::LongShort, |_| SideMode::LongFlat),
                ..Execution::default()
            };
            // So steep a rally ruins the shorts.
            let drift = sometimes(0.3).unwrap_or(0.0);
            let bars = Simulation { drift, ..Simulation::noise(300) }.bars(seed.into());
            let engine = Engine::new(&bars, &execution).unwrap();
            let rules = Plan { budget: 40, seed, ..Plan::default() }.first_generation(&bars);
            for (rule, found) in rules.iter().zip(sharpes(&engine, &rules)) {
                let returns = engine.run(&Evaluator::new(&bars, []).positions(rule), Vec::new());
                assert_eq!(found, engine.calendar().sharpe(&Tally::of(&returns)), "{rule}");
            }
        }
    }
}
