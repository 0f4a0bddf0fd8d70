//! Each execution rule on a few bars, worked out by arithmetic, and seeded properties of all of them.

use rand::RngExt;
use veridic_backtest::{
    Assumption, Engine, Execution, Fill, Journal, PositionKind, SideMode, SignalTiming, Summary,
    SymbolCosts,
};
use veridic_metrics::resample::stream;
use veridic_model::{Bars, Labels, Metrics};

const DAY: i64 = 86_400_000_000_000;

fn free() -> Execution {
    Execution {
        commission_bps: 0.0,
        slippage_bps: 0.0,
        warmup_bars: Some(0),
        ..Execution::default()
    }
}

/// From open, high, low and close.
fn bars(rows: &[[f64; 4]]) -> Bars {
    let [open, high, low, close] = [0, 1, 2, 3].map(|at| rows.iter().map(|row| row[at]).collect());
    Bars { open, high, low, close, ..Bars::default() }.with_steps()
}

fn closes(prices: &[f64]) -> Bars {
    Bars { close_only: true, ..bars(&prices.iter().map(|&price| [price; 4]).collect::<Vec<_>>()) }
}

/// From day, symbol and price.
fn universe(rows: &[(i64, u32, f64)]) -> Bars {
    let symbols = rows.iter().map(|row| row.1).max().unwrap() + 1;
    let names = (0..symbols).map(|code| format!("S{code}")).collect();
    Bars {
        time: Some(rows.iter().map(|row| row.0 * DAY).collect()),
        symbols: Some(Labels { names, codes: rows.iter().map(|row| row.1).collect() }),
        ..closes(&rows.iter().map(|row| row.2).collect::<Vec<_>>())
    }
    .with_steps()
}

#[derive(Default)]
struct Log {
    fills: Vec<(usize, f64)>,
    profits: Vec<(usize, f64)>,
}

impl Journal for Log {
    fn fill(&mut self, fill: Fill) {
        self.fills.push((fill.row, (fill.price * 1e6).round() / 1e6));
    }

    fn row(&mut self, row: usize, profit: f64) {
        self.profits.push((row, profit));
    }
}

fn run(bars: &Bars, positions: &[f64], execution: &Execution) -> (Metrics, Vec<(usize, f64)>) {
    let engine = Engine::new(bars, execution).unwrap();
    let (summary, log) = engine.run(positions, (Summary::new(&engine), Log::default()));
    (summary.metrics(&engine), log.fills)
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-12, "found {found}, expected {expected}");
}

#[test]
fn a_position_fills_at_the_next_open_or_if_declared_at_its_own() {
    let bars = bars(&[[90., 99., 90., 99.], [100., 105., 100., 105.], [110., 120., 110., 120.]]);
    assert_eq!(run(&bars, &[1., 0., 0.], &free()).1, [(1, 100.), (2, 110.)]);
    let at_open = Execution { signal_timing: SignalTiming::Open, ..free() };
    assert_eq!(run(&bars, &[1., 0., 0.], &at_open).1, [(0, 90.), (1, 100.)]);
    let warmed = Execution { warmup_bars: Some(1), ..free() };
    assert_eq!(run(&closes(&[1., 2., 3., 4.]), &[1.; 4], &warmed).1, [(2, 3.), (3, 4.)]);
}

#[test]
fn costs_fall_on_the_value_traded_and_the_value_held() {
    let costs = Execution {
        commission_bps: 6.0,
        slippage_bps: 4.0,
        funding_bps_per_bar: 1.0,
        borrow_bps_per_bar: 2.0,
        ..free()
    };
    let total = |side| run(&closes(&[100., 100., 120.]), &[side; 3], &costs).0.total_return;
    assert_close(total(1.0), 0.2 - 2.2 * (0.001 + 0.0001));
    assert_close(total(-1.0), -0.2 - 2.2 * (0.001 + 0.0003));
}

#[test]
fn a_loss_in_the_first_period_counts_in_the_drawdown() {
    let bars = bars(&[[100.; 4], [100., 100., 80., 80.], [80., 150., 80., 150.]]);
    assert_close(run(&bars, &[1.; 3], &free()).0.max_drawdown, 0.2);
}

#[test]
fn an_unchanged_target_holds_its_units_unless_rebalanced() {
    let bars = closes(&[100., 100., 200., 100.]);
    let held = run(&bars, &[0.5; 4], &free()).0;
    assert_close(held.total_return, 0.0);
    assert_close(held.max_gross_exposure, 2.0 / 3.0);
    assert_close(
        run(&bars, &[0.5; 4], &Execution { rebalance: true, ..free() }).0.total_return,
        0.125,
    );
}

#[test]
fn weights_above_the_limit_are_scaled_and_the_rest_kept() {
    let (bars, weights) = (closes(&[100., 100., 110., 121.]), [1.5, 0.1, 0., 0.]);
    let scaled = run(&bars, &weights, &free()).0;
    assert_close(scaled.total_return, 1.1 * 1.01 - 1.0);
    assert_eq!(scaled.bars_scaled, 1);
    let levered = run(&bars, &weights, &Execution { max_leverage: 2.0, ..free() }).0;
    assert_close(levered.total_return, 1.15 * 1.01 - 1.0);
    let signs = Execution { positions: PositionKind::Sign, ..free() };
    assert_close(run(&bars, &weights, &signs).0.total_return, 0.21);
}

#[test]
fn long_only_reads_shorts_as_flat() {
    let long_only = Execution { side_mode: SideMode::LongFlat, ..free() };
    assert_eq!(
        run(&closes(&[1., 2., 3., 4.]), &[-1., 1., -1., 0.], &long_only).1,
        [(2, 3.), (3, 4.)]
    );
}

#[test]
fn stops_and_targets_fill_where_they_could_have() {
    let stops = Execution { sl_pct: Some(5.0), tp_pct: Some(10.0), ..free() };
    for (side, bar, exit) in [
        (1.0, [100., 120., 90., 100.], 95.),
        (1.0, [90., 101., 89., 100.], 90.),
        (1.0, [115., 120., 114., 116.], 110.),
        (-1.0, [100., 120., 80., 100.], 105.),
        (-1.0, [108., 109., 99., 100.], 108.),
        (-1.0, [85., 86., 80., 84.], 90.),
    ] {
        let bars = bars(&[[100.; 4], [100.; 4], bar, [100.; 4]]);
        assert_eq!(run(&bars, &[side; 4], &stops).1, [(1, 100.), (2, exit)], "{bar:?}");
    }
}

#[test]
fn a_trailing_stop_follows_finished_bars_and_survives_resizing() {
    let bars = bars(&[[100.; 4], [100., 120., 99., 119.], [118., 119., 100., 101.], [101.; 4]]);
    let trail = Execution { trail_pct: Some(10.0), ..free() };
    assert_eq!(run(&bars, &[0.5, 0.8, 0.7, 0.], &trail).1, [(1, 100.), (2, 118.), (2, 108.)]);
}

#[test]
fn reentry_waits_for_a_new_signal_unless_immediate() {
    let (bars, positions) =
        (closes(&[100., 100., 90., 91., 92., 93., 94.]), [1., 1., 1., 0., 1., 1., 1.]);
    let rows = |immediate_reentry| {
        let execution = Execution { sl_pct: Some(5.0), immediate_reentry, ..free() };
        run(&bars, &positions, &execution).1.iter().map(|fill| fill.0).collect::<Vec<_>>()
    };
    assert_eq!(rows(false), [1, 2, 5, 6]);
    assert_eq!(rows(true), [1, 2, 3, 4, 5, 6]);
}

#[test]
fn a_symbol_waits_out_missing_bars_and_is_closed_when_it_ends() {
    let bars = universe(&[
        (0, 0, 10.),
        (0, 1, 50.),
        (1, 0, 10.),
        (2, 0, 5.),
        (2, 1, 40.),
        (3, 1, 60.),
        (4, 1, 60.),
    ]);
    let (metrics, fills) = run(&bars, &[0.5; 7], &free());
    assert_eq!(fills, [(2, 10.), (3, 5.), (4, 40.), (6, 60.)]);
    assert_close(metrics.total_return, 0.75 * 1.25 - 1.0);
    assert_eq!((metrics.n_closed_trades, metrics.win_rate), (2, Some(0.5)));
}

#[test]
fn ruin_ends_trading() {
    let (metrics, fills) = run(&closes(&[100., 100., 250., 10., 5.]), &[-1.; 5], &free());
    assert_eq!((metrics.total_return, metrics.max_drawdown, metrics.ruined), (-1.0, 1.0, true));
    assert_eq!(fills, [(1, 100.), (2, 250.)]);
}

#[test]
fn a_trade_is_carried_through_enormous_growth() {
    let prices: Vec<f64> = (0..=301).chain([301, 300]).map(|power| 2_f64.powi(power)).collect();
    let mut positions = vec![1.0; prices.len()];
    positions[300] = 0.0;
    let metrics = run(&closes(&prices), &positions, &free()).0;
    assert_close(metrics.total_return / 2_f64.powi(299), 1.0);
    assert_close(metrics.profit_factor.unwrap() / 2_f64.powi(301), 1.0);
}

#[test]
fn years_and_frequency_come_from_the_dates() {
    for (days, rows) in [(7.0, 209), (30.4375, 49)] {
        let prices: Vec<f64> = (0..rows).map(|row| 100.0 + f64::from(row)).collect();
        let time = (0..rows).map(|row| (f64::from(row) * days * DAY as f64) as i64).collect();
        let bars = Bars { time: Some(time), ..closes(&prices) };
        let metrics = run(&bars, &vec![1.0; prices.len()], &free()).0;
        let years = f64::from(rows - 1) * days / 365.25;
        assert_close(metrics.periods_per_year, 365.25 / days);
        assert_close(metrics.cagr.unwrap(), (1.0 + metrics.total_return).powf(1.0 / years) - 1.0);
    }
}

#[test]
fn a_few_days_of_intraday_bars_are_annualised_by_their_sessions() {
    let (stocks, all_day) = (570..960, 0..1440);
    let weekdays = Some(Assumption::Sessions(252.0));
    // Day 4 is a Monday.
    for (days, minutes, per_year, assumption) in [
        (vec![5, 6, 7], &stocks, 390.0 * 252.0, weekdays),
        (vec![8, 11], &stocks, 390.0 * 252.0, weekdays),
        (vec![7, 8, 11, 12], &all_day, 1440.0 * 252.0, weekdays),
        (vec![8, 9, 10, 11], &all_day, 1440.0 * 365.25, None),
        (vec![5], &stocks, 1440.0 * 365.25, Some(Assumption::NeverCloses)),
    ] {
        let of_day = |day: i64| minutes.clone().map(move |minute| day * DAY + minute * DAY / 1440);
        let time = Vec::from_iter(days.into_iter().flat_map(of_day));
        let bars = Bars { time: Some(time.clone()), ..closes(&vec![1.0; time.len()]) };
        let calendar = *Engine::new(&bars, &free()).unwrap().calendar();
        assert_close(calendar.periods_per_year / per_year, 1.0);
        assert_eq!(calendar.assumption, assumption);
    }
}

#[test]
fn bad_settings_name_their_flag() {
    let bars = universe(&[(0, 0, 1.), (1, 0, 1.), (2, 0, 1.), (2, 1, 1.)]);
    let costs =
        |name: &str, bps| [(name.to_owned(), SymbolCosts::from_values([Some(bps); 4]))].into();
    for (execution, expected) in [
        (Execution { commission_bps: -1.0, ..free() }, "--commission-bps is -1"),
        (Execution { borrow_bps_per_bar: f64::NAN, ..free() }, "--borrow-bps-per-bar is NaN"),
        (Execution { symbol_costs: costs("S1", -2.0), ..free() }, "commission_bps of S1 is -2"),
        (Execution { symbol_costs: costs("s1", 2.0), ..free() }, "Did you mean `S1`?"),
        (Execution { sl_pct: Some(100.0), ..free() }, "--sl-pct is 100"),
        (Execution { warmup_bars: Some(1), ..free() }, "--warmup-bars is 1"),
        (Execution { periods_per_year: Some(0.0), ..free() }, "--periods-per-year is 0"),
        (Execution { max_leverage: f64::NAN, ..free() }, "--max-leverage is NaN"),
        (Execution { risk_free_rate: 4.0, ..free() }, "0.04 for 4%"),
    ] {
        let message = Engine::new(&bars, &execution).unwrap_err().message;
        assert!(message.contains(expected), "{message}");
    }
    assert!(Engine::new(&closes(&[1., 2.]), &free()).unwrap_err().message.contains("2 bars"));
}

#[test]
fn a_placeholder_for_a_missing_price_is_refused() {
    for placeholder in [f64::MAX, 9.2e18, 1e-300] {
        let error = Engine::new(&closes(&[100., 101., placeholder, 102.]), &free()).unwrap_err();
        assert!(error.message.contains("at bar 2"), "{error}");
    }
}

/// A universe with missing bars, unit positions in it, and settings.
fn random_case(seed: u64) -> (Bars, Vec<f64>, Execution) {
    let mut random = stream(seed, 0);
    let mut prices = [100.0; 4];
    let (mut rows, mut positions) = (Vec::new(), Vec::new());
    for (day, symbol) in (0..80).flat_map(|day| (0..=seed % 4).map(move |symbol| (day, symbol))) {
        prices[symbol as usize] *= random.random_range(0.95..1.05);
        if random.random_bool(0.8) {
            rows.push((day, symbol as u32, prices[symbol as usize]));
            positions.push(f64::from(random.random_range(-1..=1)));
        }
    }
    let execution = Execution {
        sl_pct: random.random_bool(0.5).then_some(3.0),
        funding_bps_per_bar: 1.0,
        rebalance: random.random_bool(0.5),
        ..Execution::default()
    };
    (universe(&rows), positions, execution)
}

#[test]
fn signs_and_weights_agree_exactly_on_unit_positions() {
    for (bars, units, execution) in (0..100).map(random_case) {
        let read_as = |positions| run(&bars, &units, &Execution { positions, ..execution.clone() });
        assert_eq!(read_as(PositionKind::Sign), read_as(PositionKind::Weight));
    }
}

#[test]
fn the_rows_of_a_step_add_up_to_its_return() {
    for (bars, positions, execution) in (0..100).map(random_case) {
        let engine = Engine::new(&bars, &execution).unwrap();
        let (mut returns, log) = engine.run(&positions, (Vec::new(), Log::default()));
        for (row, profit) in log.profits {
            returns[bars.step_of(row) - engine.first_return()] -= profit;
        }
        returns.iter().for_each(|&left| assert_close(left, 0.0));
    }
}

#[test]
fn no_return_depends_on_the_position_of_its_own_bar_or_a_later_one() {
    for (bars, mut positions, execution) in (0..100).map(random_case) {
        let engine = Engine::new(&bars, &execution).unwrap();
        let before = engine.run(&positions, Vec::new());
        positions[bars.start_of(30)..].iter_mut().for_each(|position| *position = 0.3 - *position);
        let (after, same) = (engine.run(&positions, Vec::new()), 31 - engine.first_return());
        assert_eq!(before[..same], after[..same]);
        assert_ne!(before, after);
    }
}
