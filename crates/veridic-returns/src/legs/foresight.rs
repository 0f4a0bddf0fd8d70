//! `implausible_performance`: quantities that know their own bar balance the books, so only what
//! they earn gives them away.

use veridic_model::Category::Statistics;
use veridic_model::{Check, text};

use super::{Book, Leg, Pnl};
use crate::history::History;

/// As for a strategy's `implausible_accuracy`.
const HIGH_RATE: f64 = 0.70;
const SIGNIFICANT_Z: f64 = 3.5;

const NEXT: &str = "Check that a row's quantities were chosen before its bar began: they earn the \
                    move from the row before. Then run the code with --null-test.";

pub(super) fn check(book: &Book, pnl: Pnl, history: &History) -> Check {
    let check = history.implausible_performance(NEXT);
    let before_costs = history.returns.iter().zip(&book.costs[1..]).map(|(net, cost)| net + cost);
    let gross = Vec::from_iter(before_costs);
    let [gains, losses] =
        [1.0, -1.0].map(|sign| gross.iter().filter(|&it| sign * it > 0.0).count());
    let calls = (gains + losses) as f64;
    let (rate, z) = (gains as f64 / calls, (gains as f64 - losses as f64) / calls.sqrt());
    let found = match history.implausible_sharpe() {
        Some(sharpe) => format!("A Sharpe of {sharpe:.2}"),
        None if rate >= HIGH_RATE && z >= SIGNIFICANT_Z => {
            format!("Gaining on {} of the bars held", text::percent(rate))
        }
        None => return check,
    };
    // A carry trade is as steady, but needs no timing.
    let untimed: f64 = book.legs.iter().map(|leg| held_throughout(leg, pnl)).sum();
    if untimed >= gross.iter().sum::<f64>() / 2.0 {
        return check;
    }
    let summary = format!(
        "{found} is beyond belief, and it comes from when the quantities change: they may know \
         their own bar's move."
    );
    let failed = Statistics.fail(&check.id, summary, NEXT);
    Check { details: check.details, ..failed }.with("hit_rate", rate).with("untimed_total", untimed)
}

/// What the leg's mean quantity earns if it never changes.
fn held_throughout(leg: &Leg, pnl: Pnl) -> f64 {
    let held = &leg.quantities[1..];
    let moves = leg.prices.windows(2).map(|at| pnl.of(at[0], at[1])).filter(|it| !it.is_nan());
    moves.sum::<f64>() * held.iter().sum::<f64>() / held.len() as f64
}
