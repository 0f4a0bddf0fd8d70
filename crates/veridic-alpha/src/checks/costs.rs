//! What is left after costs, a delay or another rebalancing day.

use rayon::prelude::*;
use veridic_metrics::Tally;
use veridic_model::Category::Economics;
use veridic_model::chart::{Chart, Line, Plot, Role, Unit};
use veridic_model::text::percent;

use super::{Exhibits, Finding, Judged, Rule, TRADING, enough, range};
use crate::Study;
use crate::panel::dot;
use crate::power::SIGNIFICANT;
use crate::study::{mean, median};

pub(super) const RULES: &[Rule] = &[
    Rule("net_profitability", Economics, net_profitability),
    Rule("cost_margin", Economics, cost_margin),
    Rule("delay_sensitivity", Economics, delay_sensitivity),
    Rule("turnover_vs_decay", Economics, turnover_vs_decay),
    Rule("rebalance_timing_luck", Economics, rebalance_timing_luck),
];

pub(super) const STATE_COSTS: &str = "Pass your own costs with --commission-bps and \
    --slippage-bps. If they are as high, smooth the scores or score less often.";
const TRADE_LESS: &str = "Trade less: smooth the scores, or score less often.";

/// For scores that come on every bar.
const USUAL_PERIOD: usize = 21;
const MOST_OFFSETS: usize = 63;
const OFFSET_COST: f64 = 10e-4;

fn net_profitability(study: &Study, _: &mut Exhibits) -> Judged {
    let (net, gross) = (study.account.metrics.total_return, study.account.total_before_costs());
    let facts =
        format!("the portfolio returns {} after costs, {} before", percent(net), percent(gross));
    let no_edge = "Do not trade these scores: they have no edge on this data. If you try others, \
                   count all of them in --n-trials.";
    // A mean above zero that compounds to a loss is the fault of the size, which is not the user's.
    let (earns, keeps) = (mean(&study.account.before_costs) > 0.0, mean(&study.account.net) > 0.0);
    let calmer =
        "Hold more names, with more symbols or fewer --quantiles, or run it at a lower size.";
    Ok(Finding::of(facts)
        .fail_if(!earns, "nothing is earned even without costs", no_edge)
        .fail_if(
            !keeps && study.settings.costs_are_stated,
            "costs take all of the profit",
            TRADE_LESS,
        )
        .doubt_if(!keeps, "the assumed costs take all of the profit", STATE_COSTS)
        .doubt_if(net <= 0.0, "the mean return is positive, but volatility takes it all", calmer)
        .doubt_if(
            needs_scored_close(study),
            "the profit needs a fill at the very close that was scored, and is gone at the next",
            "Give prices with opens, so that it trades after the score is known. A bounce between \
             bid and ask earns like this, and cannot be traded.",
        )
        .with("total_return", net)
        .with("gross_return", gross))
}

/// Without opens, the next close is the first price that a score is sure to get.
fn needs_scored_close(study: &Study) -> bool {
    if study.prices.has_opens || study.sample().is_err() {
        return false;
    }
    let (net, late) = (study.yearly(&study.account.net), a_bar_late(study));
    let deviation = Tally::of(&study.account.net).deviation().unwrap_or(0.0);
    // What is erased is zero give or take its error.
    late < net / 2.0 && late < SIGNIFICANT * yearly_error(study, deviation)
}

/// The return a year after costs, if every trade is made one bar later.
fn a_bar_late(study: &Study) -> f64 {
    study.yearly(&study.account.net) + study.yearly(&study.delayed(|_| true))
        - study.yearly(&study.gross)
}

/// The standard error of the return a year, given the deviation of one bar's.
fn yearly_error(study: &Study, deviation: f64) -> f64 {
    deviation * (study.periods_per_year() / study.years()).sqrt()
}

fn cost_margin(study: &Study, _: &mut Exhibits) -> Judged {
    let (metrics, modelled) = (&study.account.metrics, study.account.cost_per_side_bps);
    if metrics.total_return <= 0.0 {
        return Err("a profit for higher costs to take".into());
    }
    // Log growth falls with the cost at a slope of the turnover.
    let growth = libm::log1p(metrics.total_return) / study.years();
    let break_even = modelled + growth / metrics.turnover_annualized * 1e4;
    let facts = format!(
        "the break-even cost is {break_even:.1} bps per side, against {modelled:.1} modelled"
    );
    let next = if study.settings.costs_are_stated { TRADE_LESS } else { STATE_COSTS };
    Ok(Finding::of(facts)
        .warn_if(modelled == 0.0, "no market trades for free", STATE_COSTS)
        .warn_if(break_even < 2.0 * modelled, "twice the costs would leave no profit", next)
        .with("breakeven_bps", break_even)
        .with("modeled_bps", modelled))
}

fn delay_sensitivity(study: &Study, _: &mut Exhibits) -> Judged {
    study.sample()?;
    let net = study.yearly(&study.account.net);
    if net <= 0.0 {
        return Err("a profit for a delay to take".into());
    }
    let late = a_bar_late(study);
    let facts = format!(
        "one bar of delay turns {} a year after costs into {}",
        percent(net),
        percent(late)
    );
    let next = "Confirm that each score is ready before the price that it trades at. If it needs \
                the close, give prices with opens, or stamp it one bar later.";
    Ok(Finding::of(facts)
        .warn_if(late <= 0.0, "the profit needs an instant fill", next)
        .with("return_per_year", net)
        .with("delayed_return_per_year", late))
}

fn turnover_vs_decay(study: &Study, _: &mut Exhibits) -> Judged {
    let signal = &study.signal;
    let traded =
        signal.by_date(|date, _| signal.trades_on(date).map(|it| f64::from(it.abs())).sum::<f64>());
    // Replacing both legs once trades 4.
    let holding = 4.0 * signal.span.len() as f64 / traded.iter().sum::<f64>();
    let half_life = study.power().half_life;
    let advice = match half_life {
        None => "the signal has no half-life to compare with",
        Some(bars) if bars > 2.0 * holding => {
            "the signal lives over twice as long, so it could trade less"
        }
        Some(bars) if holding > 4.0 * bars => "the signal has faded long before",
        Some(_) => "that suits the signal's half-life",
    };
    let facts = format!("a name is held for {holding:.1} bars on average; {advice}");
    Ok(Finding::info(facts).with("holding_bars", holding).with("half_life_bars", half_life))
}

/// One schedule, started on each of its possible days.
fn rebalance_timing_luck(study: &Study, exhibits: &mut Exhibits) -> Judged {
    let period = Some(study.signal.period).filter(|&bars| bars > 1).unwrap_or(USUAL_PERIOD);
    enough(study.sample()?.len(), 4 * period, "return")?;
    if study.power().half_life.is_some_and(|bars| bars < period as f64 / 4.0) {
        return Err(format!(
            "a signal that outlives a quarter of the {period} bars between trades"
        ));
    }
    let offsets = Vec::from_iter((0..period).step_by(period.div_ceil(MOST_OFFSETS)));
    let runs: Vec<_> =
        offsets.par_iter().map(|&offset| on_schedule(study, period, offset)).collect();
    let yearly = Vec::from_iter(runs.iter().map(|returns| study.yearly(returns)));
    let deviations = Vec::from_iter(runs.iter().filter_map(|it| Tally::of(it).deviation()));
    let error = yearly_error(study, mean(&deviations));
    let ((spread, [low, high]), middle) = (range(&yearly), median(yearly.clone()));

    let points = offsets.iter().map(|&offset| offset as f64).zip(yearly);
    let (x, y) = (Unit::Number.axis("Offset in bars"), Unit::Fraction.axis("Return a year"));
    let lines = vec![Line::new("Return", Role::Subject, points)];
    let note = format!("Trading once every {period} bars, started on each day, at 10 bps a side.");
    let plot = Plot::Lines { x, y, lines, marks: Vec::new() };
    exhibits.charts.push(Chart::new("rebalance_offsets", TRADING, "Rebalancing day", note, plot));
    let [least, most, usual] = [low, high, middle].map(percent);
    let facts = format!(
        "trading every {period} bars earns from {least} to {most} a year by the day chosen, with a \
         median of {usual}"
    );
    let next = "Split the capital over several rebalancing days, and report their mean.";
    let is_luck = spread > 2.0 * middle.abs() && spread > 2.0 * error;
    Ok(Finding::of(facts)
        .warn_if(is_luck, "the result depends on the rebalancing day", next)
        .with("period", period)
        .with("range", spread)
        .with("median", middle)
        .with("standard_error", error))
}

/// The net returns of taking up the latest weights once every `period` steps.
fn on_schedule(study: &Study, period: usize, offset: usize) -> Vec<f64> {
    let Study { prices, signal, .. } = study;
    let flat = vec![0.0; prices.width()];
    let (mut held, mut returns) = (&flat[..], Vec::new());
    for step in signal.span.start + offset..signal.span.end {
        let mut traded = 0.0;
        if returns.len().is_multiple_of(period) {
            let before = std::mem::replace(&mut held, signal.weights_at(step));
            traded =
                held.iter().zip(before).map(|(new, old)| f64::from((new - old).abs())).sum::<f64>();
        }
        returns.push(dot(held, &prices.earned[step]) - OFFSET_COST * traded);
    }
    returns
}
