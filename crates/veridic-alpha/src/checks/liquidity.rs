//! How much capital the trades can carry, and whether the shorts can be had.

use veridic_metrics::quantile;
use veridic_model::Category::Economics;
use veridic_model::table::{Measure, Table};
use veridic_model::text::{count, percent};

use super::buckets::legs;
use super::costs::STATE_COSTS;
use super::{Exhibits, Finding, Judged, Needs, Rule, TRADING};
use crate::Study;
use crate::prices::LIQUIDITY_BARS;
use crate::study::mean;

pub(super) const RULES: &[Rule] = &[
    Rule("market_impact", Economics, market_impact),
    Rule("participation_limit", Economics, participation_limit),
    Rule("capacity_curve", Economics, capacity_curve),
    Rule("short_feasibility", Economics, short_feasibility),
];

const NEEDS_VOLUME: &str = "prices with a volume column";
const NEEDS_AUM: &str = "--aum, the capital that would run it";
const SMALLER: &str =
    "Run less capital (see capacity_curve), drop the least liquid names, or trade less often.";
const BORROW_PER_YEAR: f64 = 0.03;

/// Each step's impact at a capital of 1, as a fraction of it. The square-root law (Almgren et al.
/// 2005; Tóth et al. 2011) charges a trade σ·√(trade/ADV), so this grows with √capital.
fn unit_impact(study: &Study) -> Result<&[f64], Needs> {
    let Study { prices, signal, .. } = study;
    let usual = prices.usually_traded().ok_or(NEEDS_VOLUME)?;
    Ok(study.unit_impact.get_or_init(|| {
        let volatility = prices.moves.trailing_deviation(LIQUIDITY_BARS, 2);
        let by_date = signal.by_date(|date, step| {
            // A name with no known trading is taken for as thin as the thinnest that has some.
            let thinnest =
                usual[step].iter().copied().filter(|&it| it > 0.0).fold(f32::NAN, f32::min);
            let names =
                signal.trades_on(date).map(f32::abs).zip(&usual[step]).zip(&volatility[step]);
            let costs = names
                .map(|((size, usual), sigma)| size * sigma * (size / usual.max(thinnest)).sqrt());
            (step, costs.filter(|it| !it.is_nan()).map(f64::from).sum::<f64>())
        });
        let mut by_step = vec![0.0; signal.span.len()];
        by_date.into_iter().for_each(|(step, cost)| by_step[step - signal.span.start] = cost);
        by_step
    }))
}

fn market_impact(study: &Study, _: &mut Exhibits) -> Judged {
    let (unit, aum) = (unit_impact(study)?, study.settings.aum.ok_or(NEEDS_AUM)?);
    let gross = study.yearly(&study.account.before_costs);
    let (costs, impact) =
        (gross - study.yearly(&study.account.net), study.yearly(unit) * aum.sqrt());
    let net = gross - costs - impact;
    let [earns, pays, moves, left] = [gross, costs, impact, net].map(percent);
    let facts = format!(
        "at a capital of {}, {earns} a year less {moves} of impact and {pays} of costs leaves {left}",
        count(aum as usize)
    );
    let stated = if study.settings.costs_are_stated { costs } else { 0.0 };
    let next = if impact < costs && stated == 0.0 { STATE_COSTS } else { SMALLER };
    Ok(Finding::of(facts)
        .warn_if(net < gross / 2.0, "trading takes over half of the profit", next)
        .fail_if(gross - stated - impact <= 0.0, "nothing is left after trading", next)
        .doubt_if(net <= 0.0, "impact and the assumed costs take all of the profit", next)
        .with("gross_per_year", gross)
        .with("impact_per_year", impact)
        .with("costs_per_year", costs)
        .with("net_per_year", net))
}

fn participation_limit(study: &Study, _: &mut Exhibits) -> Judged {
    let Study { prices, signal, .. } = study;
    let traded = prices.traded.as_ref().ok_or(NEEDS_VOLUME)?;
    let aum = study.settings.aum.ok_or(NEEDS_AUM)?;
    let shares = signal.by_date(|date, step| {
        let on_bar = signal.trades_on(date).zip(&traded[step + usize::from(prices.has_opens)]);
        let known = on_bar.filter(|(trade, value)| *trade != 0.0 && !value.is_nan());
        Vec::from_iter(known.map(|(trade, value)| (trade.abs() / value.max(0.0)).min(f32::MAX)))
    });
    let mut shares = Vec::from_iter(shares.into_iter().flatten().map(f64::from));
    let high = quantile(&mut shares, 0.95).ok_or("trades on bars that have a volume")? * aum;
    let facts = match high {
        ..=1.0 => {
            format!("95% of trades stay within {:.2}% of their bar's traded value", high * 100.0)
        }
        _ => "one trade in twenty exceeds all that its bar traded".to_owned(),
    };
    Ok(Finding::of(facts)
        .warn_if(high > 0.05, "trades take over 5% of the volume", SMALLER)
        .fail_if(high > 0.20, "trades take over 20% of the volume", SMALLER)
        .with("participation_p95", high))
}

fn capacity_curve(study: &Study, exhibits: &mut Exhibits) -> Judged {
    let (unit, net) = (unit_impact(study)?, &study.account.net);
    let at =
        |capital: f64| Vec::from_iter(net.iter().zip(unit).map(|(r, it)| r - it * capital.sqrt()));
    let free = study.sharpe(net).filter(|&it| it > 0.0).ok_or("a profit for impact to take")?;
    let zero = veridic_metrics::finite((mean(net) / mean(unit)).powi(2)).ok_or(NEEDS_VOLUME)?;
    let halves = (0..40).fold([0.0, zero], |[low, high], _| {
        let middle = f64::midpoint(low, high);
        if study.sharpe(&at(middle)) > Some(free / 2.0) { [middle, high] } else { [low, middle] }
    })[0];
    let columns = ["Capital", "Impact a year", "Net return a year", "Net Sharpe"];
    let mut table = Table::new("capacity", TRADING, "Capacity", &columns)
        .note("Impact grows with the square root of the capital on each side.");
    for capital in [1e5, 1e6, 1e7, 1e8, 1e9, 1e10] {
        let returns = at(capital);
        let figures = [study.yearly(unit) * capital.sqrt(), study.yearly(&returns)];
        let cells = figures.map(|it| Measure::Fraction.of(it)).into_iter();
        table = table
            .row(count(capital as usize), cells.chain([Measure::Ratio.of(study.sharpe(&returns))]));
    }
    exhibits.tables.push(table);
    let [half, none] = [halves, zero]
        .map(|capital| count(format!("{capital:.1e}").parse().unwrap_or(capital) as usize));
    let facts =
        format!("the net Sharpe halves at a capital of about {half}, and is gone at {none}");
    Ok(Finding::info(facts).with("halves_at", halves).with("zero_at", zero))
}

fn short_feasibility(study: &Study, _: &mut Exhibits) -> Judged {
    study.sample()?;
    let ([_, profit], illiquid) = (legs(study), illiquid_share(study));
    let place = illiquid.map_or("their liquidity needs a volume column".to_owned(), |share| {
        format!("{} of them lie in the least liquid fifth", percent(share))
    });
    let facts =
        format!("the shorts earn {} a year against the universe, and {place}", percent(profit));
    let next = "Get borrow quotes for these names and pass them in --costs-file, or drop the least \
                liquid names from the scores.";
    Ok(Finding::of(facts)
        .warn_if(illiquid > Some(0.3), "the shorts crowd into names that are hard to borrow", next)
        .warn_if(
            BORROW_PER_YEAR > profit / 2.0,
            "a 3% borrow fee takes over half of the short profit",
            next,
        )
        .with("short_return", profit)
        .with("illiquid_share", illiquid))
}

/// Of the shorts, over time, in the fifth of the scored names that trades least.
fn illiquid_share(study: &Study) -> Option<f64> {
    let (usual, signal) = (study.prices.usually_traded()?, &study.signal);
    let by_date = signal.by_date(|date, step| {
        let scored = usual[step].iter().zip(&signal.ranking.ranks[date]);
        let mut values =
            Vec::from_iter(scored.filter(|it| !(it.0 + it.1).is_nan()).map(|it| *it.0));
        let fifth = values.len() / 5;
        let edge = (fifth > 0).then(|| *values.select_nth_unstable_by(fifth, f32::total_cmp).1)?;
        let thin = signal.weights[date].iter().zip(&usual[step]).filter(|it| *it.1 < edge);
        Some(thin.map(|it| f64::from(-it.0.min(0.0))).sum::<f64>())
    });
    veridic_metrics::finite(mean(&Vec::from_iter(by_date.into_iter().flatten())))
}
