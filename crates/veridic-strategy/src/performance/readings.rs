//! How the settings and the positions were understood, in a line each.

use veridic_backtest::{Engine, Execution, PositionKind, SideMode, SignalTiming, SymbolCosts};
use veridic_model::{Reading, text};

use super::Backtest;

pub fn of_market(engine: &Engine) -> Vec<Reading> {
    let mut readings = vec![
        Reading::new("calendar", calendar(engine)),
        Reading::new("fills", fills(engine)),
        Reading::new("costs", costs(engine.execution())),
    ];
    readings.extend(stops(engine.execution()).map(|text| Reading::new("stops", text)));
    readings
}

pub fn of_fills(engine: &Engine, fills: String) -> Vec<Reading> {
    let costs = format!("each fill's own fee, but at least {}", costs(engine.execution()));
    let texts = [("calendar", calendar(engine)), ("fills", fills), ("costs", costs)];
    texts.map(|(topic, text)| Reading::new(topic, text)).into()
}

fn calendar(engine: &Engine) -> String {
    let (calendar, execution) = (engine.calendar(), engine.execution());
    let periods = match calendar.periods_per_year {
        few if few < 10.0 => format!("{few:.1}"),
        many => text::count(many.round() as usize),
    };
    let source = match (calendar.from_dates, execution.periods_per_year) {
        (true, _) => calendar.measured_from(),
        (false, Some(_)) => "as given".to_owned(),
        (false, None) => "assumed for want of dates (set --periods-per-year)".to_owned(),
    };
    match execution.risk_free_rate {
        0.0 => format!("{periods} bars a year, {source}"),
        rate => format!("{periods} bars a year, {source}; risk-free rate {}", text::percent(rate)),
    }
}

fn fills(engine: &Engine) -> String {
    let at = match (engine.execution().signal_timing, engine.bars().close_only) {
        (SignalTiming::Close, false) => "the next open",
        (SignalTiming::Close, true) => "the next close",
        (SignalTiming::Open, false) => "the same bar's open",
        (SignalTiming::Open, true) => "the same bar's close",
    };
    let rebalanced = if engine.execution().rebalance { ", rebalanced every bar" } else { "" };
    format!("at {at}{rebalanced}, after a warm-up of {}", text::counted(engine.start(), "bar"))
}

fn costs(execution: &Execution) -> String {
    let [commission, slippage, funding, borrow] = execution.costs_of(SymbolCosts::DEFAULT);
    let mut parts = vec![format!("{commission} bps commission + {slippage} bps slippage per side")];
    for (name, bps) in [("funding", funding), ("borrow", borrow)] {
        parts.extend((bps > 0.0).then(|| format!("{bps} bps {name} per bar")));
    }
    let own = execution.symbol_costs.keys().filter(|name| *name != SymbolCosts::DEFAULT).count();
    parts.extend((own > 0).then(|| format!("own costs for {}", text::counted(own, "symbol"))));
    parts.join(", ")
}

fn stops(execution: &Execution) -> Option<String> {
    let levels =
        [("stop", execution.sl_pct), ("target", execution.tp_pct), ("trail", execution.trail_pct)];
    let set: Vec<String> = (levels.into_iter())
        .filter_map(|(name, percent)| percent.filter(|&p| p > 0.0).map(|p| format!("{name} {p}%")))
        .collect();
    let reentry = if execution.immediate_reentry { "at the next open" } else { "on a new signal" };
    (!set.is_empty()).then(|| format!("{}; re-entry {reentry}", set.join(", ")))
}

pub fn of_positions(backtest: &Backtest) -> Vec<Reading> {
    let execution = backtest.engine.execution();
    let any = |test: fn(f64) -> bool| backtest.positions.iter().any(|&position| test(position));
    let mut parts = vec![if backtest.signs { "signs" } else { "weights of equity" }.to_owned()];
    if execution.positions == PositionKind::Sign && any(|p| p != 0.0 && p.abs() != 1.0) {
        parts.push("sizes dropped, as --positions sign asks".to_owned());
    }
    if execution.side_mode == SideMode::LongFlat && any(|position| position < 0.0) {
        parts.push("shorts read as flat".to_owned());
    }
    if backtest.metrics.bars_scaled > 0 {
        parts.push(format!(
            "scaled down from as much as {:.2}x to the leverage limit of {}x on {} (--max-leverage)",
            backtest.summary.largest_scaled,
            execution.max_leverage,
            text::counted(backtest.metrics.bars_scaled, "bar"),
        ));
    }
    vec![Reading::new("sizing", parts.join("; "))]
}
