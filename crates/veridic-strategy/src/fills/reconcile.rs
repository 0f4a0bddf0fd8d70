//! `equity_reconciliation`: do the fills, at their own prices and fees, earn what was reported?

use veridic_model::Category::{Claim, Integrity};
use veridic_model::Check;
use veridic_model::text::{figure, percent};

use super::Account;
use crate::performance::Reliance;

const ID: &str = "equity_reconciliation";

const LARGEST_GAP: f64 = 0.05;
/// A gap under this share of the starting cash is rounding, however little was earned.
const ROUNDING: f64 = 1e-4;
/// A return may be overstated by this much, as any claimed one may, and only warn.
const SLIGHT: f64 = 0.02;

const NEXT: &str = "Export every fill with its fee, open trades included, and pass the right \
    --cash. Dividends, interest, deposits and contract multipliers are not modelled: if there are \
    none, the framework's figure is wrong.";

/// `ours` is the equity after each step.
pub(super) fn check(account: &Account, ours: &[f64]) -> Check {
    let cash = account.cash;
    let stated = account.fills.profit.map(|profit| [(ours.len() - 1, cash + profit)]);
    let theirs = match (&account.placed.equity[..], &stated) {
        ([], None) => {
            return Integrity.skip(ID, "It needs the framework's own equity: pass --equity.");
        }
        ([], Some(stated)) => stated,
        (curve, _) => curve,
    };
    // Some frameworks value the account at a bar's start or within it, not at its close.
    let gap_at = |&(step, value): &(usize, f64)| {
        let (before, after) = (step.checked_sub(1).map_or(cash, |it| ours[it]), ours[step]);
        let nearest = value.clamp(before.min(after), before.max(after));
        ((value - nearest).abs() / value.abs().max(nearest).max(ROUNDING * cash), step)
    };
    let gaps = theirs.iter().map(gap_at);
    let (widest, step) = gaps.fold((0.0, 0), |most, gap| if gap.0 > most.0 { gap } else { most });
    let (last_step, reported) = theirs[theirs.len() - 1];
    let recomputed = ours[last_step];
    let last_fill = account.placed.fills.last().map_or(0, |fill| account.bars.step_of(fill.row));
    // Small positions barely move the equity, so the gap is also held against how far it moved.
    let (low, high) =
        ours.iter().fold((cash, cash), |(low, high), &it| (it.min(low), it.max(high)));
    let unexplained = (reported - recomputed).abs();
    let misses_profit = unexplained > (LARGEST_GAP * (high - low)).max(ROUNDING * cash);

    let [theirs, recomputed_return] = [reported, recomputed].map(|end| end / cash - 1.0);
    let returns = format!(
        "The fills, at their own prices and fees, end at {} ({}); the framework reports {} ({})",
        figure(recomputed),
        percent(recomputed_return),
        figure(reported),
        percent(theirs),
    );
    let most_earned = recomputed.max(ours[last_step.saturating_sub(1)]) / cash - 1.0;
    let is_gross = Reliance { reported: theirs, without: most_earned }.is_heavy()
        && theirs - most_earned > SLIGHT;
    let check = if is_gross {
        // Dividends or a multiplier may explain it, so this only asks for evidence.
        Claim.fail(ID, format!("{returns}, over half of which they do not earn."), NEXT)
    } else if widest > LARGEST_GAP {
        let when = account.bars.step_name(step);
        Integrity.warn(
            ID,
            format!("{returns}. They are {} apart on {when}.", percent(widest)),
            NEXT,
        )
    } else if last_step < last_fill {
        let until = account.bars.step_name(last_step);
        let summary = format!("The framework's equity ends on {until}, before its last fill.");
        Integrity.warn(ID, summary, "Give the equity and the prices of the whole backtest.")
    } else if misses_profit {
        Integrity.warn(ID, format!("{returns}."), NEXT)
    } else {
        Integrity.pass(ID, format!("{returns}."))
    };
    (check.with("reported_return", theirs).with("recomputed_return", recomputed_return))
        .with("largest_gap", widest)
        .with("max_gap", LARGEST_GAP)
}
