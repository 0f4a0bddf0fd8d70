//! Do the positions call the next move more often than anyone honestly can?
//!
//! This needs no code, so it is the one guard on a positions file. A hit rate is held against the
//! rate that chance would give the same calls: on drifting, trending or bouncing prices that lies
//! well above a half.

use std::iter::Sum;

use veridic_backtest::Engine;
use veridic_model::Category::{Lookahead, Statistics};
use veridic_model::{Check, text};

use super::bets::{Bet, Horizon, PASTS, bets};

const ID: &str = "implausible_accuracy";

const HIGH_RATE: f64 = 0.70;
const ENOUGH_CALLS: f64 = 100.0;
const SIGNIFICANT_Z: f64 = 3.5;
/// Beyond chance even after a search through many stretches, or on few calls.
const OVERWHELMING_Z: f64 = 5.0;
/// The share of chance's misses that a high rate must turn into hits.
const LIFT: f64 = 0.3;
/// The pieces of time from which stretches are made.
const PIECES: usize = 64;

pub(crate) const TEST_TIMETABLE: &str = "Test the same timetable on a longer history, with dates \
    that played no part in choosing it, and check that its prices could be traded.";

/// What a replay showed the positions to come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Unknown,
    /// Columns, events or dates that may have been known in advance. The code read no later bar.
    Inputs,
    /// A calendar that is too plain to store the future.
    Timetable,
    /// The prices alone, with every bar proved.
    Prices,
}

/// Which calls are scored. A leak confined to some rows is diluted among all of them.
#[derive(Debug, Clone, Copy, PartialEq)]
enum View {
    All,
    Entries,
    Trades,
    /// The same, where only the entries are accurate: the rest just make up the number.
    PaddedTrades,
    LargeMoves,
    /// From one step to another.
    Stretch(usize, usize),
    /// All of them, with chance allowing for drift but not for the recent past.
    AgainstDrift,
}

/// From harmless to damning.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Plausible,
    /// Below the high rate, but far beyond chance.
    Raised,
    /// High, on too few calls to be sure.
    Unproven,
    /// High, because the prices themselves are that easy to call.
    Predictable,
    /// High and beyond chance, but with an honest reading.
    Doubtful,
    Implausible,
}

#[derive(Debug, Clone, Copy, Default)]
struct Score {
    calls: f64,
    hits: f64,
    /// The hits that chance would give, and their variance if the calls were independent.
    expected: f64,
    variance: f64,
    /// Squared surplus hits by step. Symbols move together, so a step is one piece of evidence.
    squares: f64,
    step_surplus: f64,
}

impl Score {
    /// Counts a call of `direction`, where 0 is none, if the move is up with `chance_up`.
    #[inline]
    fn call(&mut self, direction: i8, up: bool, chance_up: f64) {
        let (direction, made) = (f64::from(direction), f64::from(direction.abs()));
        let hit = made / 2.0 + direction * (f64::from(u8::from(up)) - 0.5);
        let chance = made / 2.0 + direction * (chance_up - 0.5);
        self.calls += made;
        self.hits += hit;
        self.expected += chance;
        self.variance += chance * (1.0 - chance);
        self.step_surplus += hit - chance;
    }

    #[inline]
    fn end_step(&mut self) {
        self.squares += std::mem::take(&mut self.step_surplus).powi(2);
    }

    fn rate(&self) -> f64 {
        self.hits / self.calls
    }

    fn chance(&self) -> f64 {
        self.expected / self.calls
    }

    fn z(&self) -> f64 {
        (self.hits - self.expected) / self.variance.max(self.squares).max(1e-9).sqrt()
    }

    fn lift(&self) -> f64 {
        (self.hits - self.expected) / (self.calls - self.expected)
    }

    fn is_high(&self, rate: f64) -> bool {
        self.rate() >= rate && self.lift() >= LIFT
    }

    fn level(&self, view: View) -> Level {
        // A real edge shows most on large moves, and the best of many stretches flatters any rule.
        let (high_rate, significant_z, suggestive_z) = match view {
            View::All | View::AgainstDrift => (HIGH_RATE, SIGNIFICANT_Z, 2.0),
            View::Entries | View::Trades | View::PaddedTrades => (HIGH_RATE, SIGNIFICANT_Z, 3.0),
            View::LargeMoves => (0.75, SIGNIFICANT_Z, SIGNIFICANT_Z),
            View::Stretch(..) => (0.85, OVERWHELMING_Z, OVERWHELMING_Z),
        };
        let (rate, z) = (self.rate(), self.z());
        let high = self.is_high(high_rate);
        let proven = match self.calls >= ENOUGH_CALLS {
            true => z >= significant_z,
            false => z >= OVERWHELMING_Z && rate >= 0.9,
        };
        match view {
            View::AgainstDrift if high && proven => Level::Predictable,
            View::AgainstDrift => Level::Plausible,
            _ if high && proven => Level::Implausible,
            _ if high && z >= suggestive_z => Level::Unproven,
            View::All if self.lift() >= LIFT / 2.0 && z >= OVERWHELMING_Z => Level::Raised,
            _ => Level::Plausible,
        }
    }
}

impl<'a> Sum<&'a Score> for Score {
    fn sum<I: Iterator<Item = &'a Score>>(scores: I) -> Self {
        scores.fold(Self::default(), |total, score| Self {
            calls: total.calls + score.calls,
            hits: total.hits + score.hits,
            expected: total.expected + score.expected,
            variance: total.variance + score.variance,
            squares: total.squares + score.squares,
            step_surplus: 0.0,
        })
    }
}

/// How often the move is up among the bets of each group.
fn chances_up(bets: &[Bet], groups: usize, group_of: impl Fn(&Bet) -> usize) -> Vec<f64> {
    let mut counts = vec![[0u32; 2]; groups];
    bets.iter().for_each(|bet| counts[group_of(bet)][usize::from(bet.up)] += 1);
    counts.iter().map(|&[down, up]| f64::from(up) / f64::from(down + up)).collect()
}

/// [`View::All`] comes first.
fn scores(engine: &Engine, bets: &[Bet]) -> Vec<(View, Score)> {
    let (symbols, steps) = (engine.bars().symbol_count(), engine.bars().steps());
    let situation = |bet: &Bet| {
        (bet.symbol as usize * PASTS + usize::from(bet.past)) * 2 + usize::from(bet.large)
    };
    let by_situation = chances_up(bets, symbols * PASTS * 2, situation);
    let by_symbol = chances_up(bets, symbols, |bet| bet.symbol as usize);

    let piece_steps = steps.div_ceil(PIECES);
    let mut pieces = [Score::default(); PIECES];
    let [mut entries, mut trades, mut others, mut large, mut drift] = [Score::default(); 5];
    for step in bets.chunk_by(|a, b| a.step == b.step) {
        let piece = &mut pieces[(step[0].step / piece_steps as u32) as usize];
        for bet in step {
            let chance_up = by_situation[situation(bet)];
            piece.call(bet.side, bet.up, chance_up);
            entries.call(bet.side * i8::from(bet.entry), bet.up, chance_up);
            trades.call(bet.trade, bet.up, chance_up);
            others.call(bet.trade * i8::from(!bet.entry || bet.side == 0), bet.up, chance_up);
            large.call(bet.side * i8::from(bet.large), bet.up, chance_up);
            drift.call(bet.side, bet.up, by_symbol[bet.symbol as usize]);
        }
        for score in [piece, &mut entries, &mut trades, &mut others, &mut large, &mut drift] {
            score.end_step();
        }
    }
    let mut scores = vec![
        (View::All, pieces.iter().sum()),
        (View::Entries, entries),
        (if others.is_high(HIGH_RATE) { View::Trades } else { View::PaddedTrades }, trades),
        (View::LargeMoves, large),
        (View::AgainstDrift, drift),
    ];
    let stretches = (0..PIECES).flat_map(|from| (from + 1..=PIECES).map(move |to| (from, to)));
    let scored = stretches.map(|(from, to)| {
        let last = (to * piece_steps).min(steps) - 1;
        (
            View::Stretch((from * piece_steps).min(last), last),
            pieces[from..to].iter().sum::<Score>(),
        )
    });
    scores.extend(scored.max_by(|a, b| a.1.z().total_cmp(&b.1.z())));
    scores
}

pub(super) fn implausible_accuracy(engine: &Engine, positions: &[f64], origin: Origin) -> Check {
    let horizons = [Horizon::ToClose, Horizon::ToNextOpen];
    let scores = horizons.map(|horizon| scores(engine, &bets(engine, positions, horizon))).concat();
    let level_of = |&(view, score): &(View, Score)| match (score.level(view), origin) {
        (Level::Raised, Origin::Prices | Origin::Timetable) => Level::Plausible,
        (Level::Implausible, Origin::Timetable) => Level::Doubtful,
        (Level::Implausible, Origin::Inputs) if view == View::PaddedTrades => Level::Doubtful,
        (level, _) => level,
    };
    // The first of the worst, so that all the calls speak unless a part of them says more.
    let worst =
        scores.iter().filter(|(_, score)| score.calls > 0.0).rev().max_by_key(|s| level_of(s));
    let Some(worst @ &(view, score)) = worst else {
        return Lookahead
            .skip(ID, "no position is followed by a move, so there is no call to score");
    };
    (judge(level_of(worst), describe(engine, view, &score), origin))
        .with("hit_rate", score.rate())
        .with("chance_rate", score.chance())
        .with("active_bars", score.calls as u64)
        .with("z_score", score.z())
        .with("max_hit_rate", HIGH_RATE)
        .with("min_z", SIGNIFICANT_Z)
}

fn describe(engine: &Engine, view: View, score: &Score) -> String {
    let calls = |noun| text::counted(score.calls as usize, noun);
    let scored = match view {
        View::All | View::AgainstDrift => calls("bar"),
        View::Entries => calls("entry bar"),
        View::Trades | View::PaddedTrades => calls("position change"),
        View::LargeMoves => calls("large move"),
        View::Stretch(from, to) => {
            let [from, to] = [from, to].map(|step| engine.bars().step_name(step));
            format!("{} from {from} to {to}", calls("bar"))
        }
    };
    format!(
        "the positions call the move after the fill on {} of {scored}, where chance gives {} (z {:.1})",
        text::percent(score.rate()),
        text::percent(score.chance()),
        score.z(),
    )
}

fn judge(level: Level, found: String, origin: Origin) -> Check {
    const FIND_LEAK: &str = "Find where later prices enter the positions, such as a negative shift \
        or a join that is off by a bar.";
    const CHECK_DATA: &str = "Check that the prices are real, tradable quotes, not smoothed or \
        synthetic, and that no extra column was computed from later bars.";
    const CHECK_INPUTS: &str = "Check that each column, event or date that the code follows was \
        known at its bar, as a published schedule is, and not made from later prices.";
    let find_leak = if origin == Origin::Inputs { CHECK_INPUTS } else { FIND_LEAK };
    match level {
        Level::Plausible => Lookahead.pass(ID, found),
        Level::Raised => {
            Lookahead.warn(ID, format!("{found}: some rows may hold the future"), find_leak)
        }
        Level::Unproven => Lookahead.warn(
            ID,
            format!("{found}: high, but too few to tell a leak from luck"),
            "Test on a longer history, where luck fades and a leak does not.",
        ),
        Level::Predictable => {
            Lookahead.warn(ID, format!("{found}, as the recent prices alone would"), CHECK_DATA)
        }
        Level::Doubtful if origin == Origin::Timetable => {
            Statistics.fail(ID, format!("{found}, on a fixed timetable"), TEST_TIMETABLE)
        }
        Level::Doubtful => Statistics.fail(
            ID,
            format!("{found}: the entries carry it, and are too few to tell a leak from an edge"),
            format!("{CHECK_INPUTS} If so, confirm the edge on bars that come after these."),
        ),
        Level::Implausible if origin == Origin::Prices => {
            Lookahead.warn(ID, format!("{found}, although the code reads no later bar"), CHECK_DATA)
        }
        Level::Implausible => Lookahead.fail(ID, found, find_leak),
    }
}
