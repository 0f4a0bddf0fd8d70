//! A sweep gives, to the last bit, what single runs give.

use rand::RngExt;
use rand::seq::IndexedRandom;
use veridic_backtest::sweep::{Crossovers, Score, Sweep, Variants};
use veridic_backtest::{Engine, Execution, PositionKind, SideMode, SignalTiming, Summary};
use veridic_metrics::resample::stream;
use veridic_model::{Bars, Labels};

/// Prices with gaps and flat spells. Large moves ruin some accounts and overflow others.
fn market(seed: u64, steps: usize, symbols: usize, moves: f64) -> Bars {
    let (mut random, mut bars) = (stream(seed, 0), Bars::default());
    let mut prices = vec![100.1; symbols];
    for row in 0..steps * symbols {
        let size = if row / symbols % 50 < 15 { 0.0 } else { moves };
        let open: f64 = prices[row % symbols] * (size * random.random_range(-0.5..0.5)).exp();
        let close = open * (size * random.random_range(-1.0..1.0)).exp();
        bars.open.push(open);
        bars.high.push(open.max(close) * 1.01);
        bars.low.push(open.min(close) * 0.99);
        bars.close.push(close);
        prices[row % symbols] = close;
    }
    let rows = 0..bars.rows();
    let names = (0..symbols).map(|code| code.to_string()).collect();
    let codes = rows.clone().map(|row| (row % symbols) as u32).collect();
    let time = Some(rows.map(|row| (row / symbols) as i64 * 86_400_000_000_000).collect());
    Bars { time, symbols: (symbols > 1).then_some(Labels { names, codes }), ..bars }.with_steps()
}

fn settings(seed: u64) -> Execution {
    let mut random = stream(seed, 1);
    let mut one_in = |n| random.random_ratio(1, n);
    Execution {
        commission_bps: if one_in(4) { 0.0 } else { 7.0 },
        funding_bps_per_bar: if one_in(4) { 1.0 } else { 0.0 },
        borrow_bps_per_bar: if one_in(4) { 3.0 } else { 0.0 },
        sl_pct: one_in(8).then_some(2.0),
        positions: if one_in(4) { PositionKind::Sign } else { PositionKind::Auto },
        side_mode: if one_in(3) { SideMode::LongFlat } else { SideMode::LongShort },
        signal_timing: if one_in(3) { SignalTiming::Open } else { SignalTiming::Close },
        warmup_bars: one_in(3).then_some(0),
        max_leverage: if one_in(3) { 3.0 } else { 1.0 },
        rebalance: one_in(4),
        ..Execution::default()
    }
}

#[track_caller]
fn assert_equal_to_single_runs(engine: &Engine, variants: &(impl Variants + ?Sized)) -> Vec<Score> {
    let scores = Sweep::new(engine, 1.0, None).scores(variants, |_| ());
    assert_eq!(scores.len(), variants.count());
    for (variant, score) in scores.iter().enumerate() {
        let single = engine.run(&variants.positions(variant), Summary::new(engine)).metrics(engine);
        assert_eq!(
            (score.tally.growth.total_return(), engine.calendar().sharpe(&score.tally)),
            (single.total_return, single.sharpe_annualized),
            "variant {variant} under {:?}",
            engine.execution()
        );
        assert_eq!(
            (score.max_drawdown, score.closed_trades),
            (single.max_drawdown, single.n_closed_trades)
        );
    }
    scores
}

#[test]
fn any_positions_under_any_settings_equal_single_runs() {
    let (mut ruined, mut overflowed) = (0, 0);
    for seed in 0..60 {
        let mut random = stream(seed, 2);
        let (steps, moves) = [(3, 0.01), (97, 0.01), (300, 0.3), (900, 2.0)][seed as usize % 4];
        let bars = market(seed, steps, if seed % 9 == 8 { 3 } else { 1 }, moves);
        let mut variants = vec![vec![0.0; bars.rows()]; random.random_range(1..40)];
        for positions in &mut variants {
            let (mut held, change) = (0.0, random.random_range(0.0..1.0));
            for position in positions {
                if random.random_bool(change) {
                    let choices =
                        [0.0, 1.0, -1.0, 0.3, -0.6, 5.0, 1e300, 1e-200, held * (1.0 + 1e-10)];
                    held = *choices.choose(&mut random).unwrap();
                }
                *position = held;
            }
        }
        let rises = |row: usize| f64::from(bars.close.get(row + 1) > bars.open.get(row + 1));
        variants.push((0..bars.rows()).map(rises).collect());
        let engine = Engine::new(&bars, &settings(seed)).unwrap();
        for score in assert_equal_to_single_runs(&engine, &variants[..]) {
            ruined += usize::from(score.tally.growth.log() == f64::NEG_INFINITY);
            overflowed += usize::from(score.tally.growth.multiple() > 1e100);
        }
    }
    assert!(ruined > 0 && overflowed > 0, "{ruined} ruined, {overflowed} past the range");
}

#[test]
fn crossovers_equal_single_runs_of_plain_averages() {
    let windows = [1, 2, 3, 7, 10, 40, 97, 200, 250, 999];
    let pairs = Vec::from_iter(windows.iter().flat_map(|&fast| windows.map(|slow| [fast, slow])));
    for seed in 0..8 {
        let symbols = if seed == 7 { 2 } else { 1 };
        let bars = market(seed, 420, symbols, 0.01);
        let crossovers = Crossovers::new(&bars, &pairs);
        assert_equal_to_single_runs(&Engine::new(&bars, &settings(seed)).unwrap(), &crossovers);
        let average = |row: usize, window: usize| {
            let closes = bars.close[..=row].iter().rev().step_by(symbols).take(window);
            (closes.len() == window).then(|| closes.sum::<f64>() / window as f64)
        };
        for (variant, &[fast, slow]) in pairs.iter().enumerate().skip(seed as usize).step_by(8) {
            let plain = |row| match average(row, fast).zip(average(row, slow)) {
                Some((fast, slow)) if (fast - slow).abs() > 1e-9 => (fast - slow).signum(),
                _ => 0.0,
            };
            assert_eq!(crossovers.positions(variant), Vec::from_iter((0..bars.rows()).map(plain)));
        }
    }
}

#[test]
fn a_size_scales_signs_and_a_session_holds_back_only_entries() {
    let bars = market(1, 60, 1, 0.01);
    let execution =
        Execution { positions: PositionKind::Sign, warmup_bars: Some(50), ..Execution::default() };
    let engine = Engine::new(&bars, &execution).unwrap();
    let plain =
        Engine::new(&bars, &Execution { positions: PositionKind::Weight, ..execution }).unwrap();
    let after_warmup = |last: [f64; 10]| [&[4.0; 50][..], &last].concat();
    let may_enter = Vec::from_iter((0..60).map(|row| [20, 51, 56].contains(&row)));
    let wished = after_warmup([4.0, 4.0, 4.0, -4.0, 4.0, -4.0, -4.0, -4.0, 0.0, -4.0]);
    let traded = after_warmup([0.0, 0.5, 0.5, 0.0, 0.0, 0.0, -0.5, -0.5, 0.0, 0.0]);
    let found = Sweep::new(&engine, 0.5, Some(&may_enter)).scores(&[wished.clone()][..], |_| ());
    assert_eq!(found, [Sweep::new(&plain, 1.0, None).score(traded)]);
    let halves = wished.iter().map(|it| it / 8.0).collect();
    let found = Sweep::new(&engine, 0.5, None).scores(&[wished][..], |_| ());
    assert_eq!(found, [Sweep::new(&plain, 1.0, None).score(halves)]);
}
