//! What a certificate shows besides its checks.

use serde_json::{Value, json};
use veridic_model::readiness::Readiness;
use veridic_model::table::{Cell, Figure, Heading, Measure, Table};
use veridic_model::text::{count, counted, stamp};
use veridic_model::{Certificate, Reading, Track};

use crate::Study;
use crate::checks::Exhibits;
use crate::power::{icir, t_of};

pub(crate) fn readings(study: &Study) -> Vec<Reading> {
    let Study { settings, signal, account, .. } = study;
    let (times, dates) = (study.times(), counted(signal.held.len(), "date"));
    let every = counted(signal.period, "bar");
    let signal = format!(
        "{dates}, usually {every} apart, from {} to {}; higher is better; horizon {}",
        stamp(times[0]),
        stamp(times[times.len() - 1]),
        counted(settings.horizon, "bar"),
    );
    let fill = match study.prices.has_opens {
        true => "the next open",
        false => "the scored close, for want of opens",
    };
    let portfolio = format!(
        "100% long the top of {} buckets and 100% short the bottom, in equal weights; traded at \
         {fill}",
        settings.quantiles
    );
    let source = if account.calendar.from_dates {
        account.calendar.measured_from()
    } else {
        "as given".to_owned()
    };
    let calendar =
        format!("{} bars a year, {source}", count(study.periods_per_year().round() as usize));
    let source = if settings.costs_are_stated { "as stated" } else { "assumed" };
    let costs = format!("{:.1} bps per side, {source}", account.cost_per_side_bps);
    let reduced = settings.signal_only.then(|| ("checks", "of signal and trading only".to_owned()));
    let all =
        [("signal", signal), ("portfolio", portfolio), ("calendar", calendar), ("costs", costs)];
    all.into_iter().chain(reduced).map(|(topic, text)| Reading::new(topic, text)).collect()
}

/// With defaults filled in. The costs stand under the names that a strategy's have.
pub(crate) fn settings(study: &Study) -> impl Iterator<Item = (String, Value)> {
    let (settings, execution) = (&study.settings, &study.settings.execution);
    let all = [
        ("horizon", json!(settings.horizon)),
        ("quantiles", json!(settings.quantiles)),
        ("aum", json!(settings.aum)),
        ("n_trials", json!(settings.trials())),
        ("seed", json!(settings.seed)),
        ("signal_only", json!(settings.signal_only)),
        ("periods_per_year", json!(study.periods_per_year())),
        ("commission_bps", json!(execution.commission_bps)),
        ("slippage_bps", json!(execution.slippage_bps)),
        ("funding_bps_per_bar", json!(execution.funding_bps_per_bar)),
        ("borrow_bps_per_bar", json!(execution.borrow_bps_per_bar)),
        ("symbol_costs", json!(execution.symbol_costs)),
    ];
    all.into_iter().map(|(name, value)| (name.to_owned(), value))
}

/// There is no study where the data or the code stopped the run.
pub(crate) fn fill(
    certificate: &mut Certificate,
    mut title: String,
    study: Option<&Study>,
    exhibits: Exhibits,
) {
    let readiness = Readiness::of(&certificate.checks);
    certificate.tables = [ladder(&readiness)].into_iter().chain(exhibits.tables).collect();
    if let Some(study) = study {
        let (account, end) = (&study.account, study.times().last().copied());
        let (symbols, dates) = (study.prices.width(), study.signal.held.len());
        title += &format!(" · {}, {}", counted(symbols, "symbol"), counted(dates, "date"));
        certificate.figures = figures(study, readiness.level);
        certificate.charts = [account.equity.clone()].into_iter().chain(exhibits.charts).collect();
        certificate.metrics = Some(account.metrics.clone());
        certificate.track = Track::of(&account.net, study.periods_per_year(), end);
    }
    certificate.heading = Some(Heading::new("Alpha", title));
    certificate.conclusion = Some(readiness.summary.clone());
    certificate.readiness = Some(readiness);
}

fn ladder(readiness: &Readiness) -> Table {
    let row = |level: &veridic_model::readiness::Level| {
        let name = format!("{} {}", level.number, level.name);
        [name, level.standing.words().to_owned(), level.checks.join(", ")].map(Cell::text).into()
    };
    Table::new("readiness", "Readiness", "Readiness", &["Level", "Standing", "Decided by"])
        .rows(readiness.levels.iter().map(row))
        .note("Each level is judged alone. Readiness is the highest that is met with all below it.")
        .leading()
}

fn figures(study: &Study, level: u8) -> Vec<Figure> {
    let power = study.power();
    let ic = power.ics.mean();
    let t = ic.map(t_of).filter(|t| t.is_finite()).map_or(String::new(), |t| format!("t = {t:.1}"));
    let icir = ic.and_then(|_| icir(&power.ics.values));
    let gross = study.sharpe(&study.account.before_costs);
    vec![
        Figure::new("readiness", "Readiness", Cell::count(level.into())).note("of 9"),
        Figure::new("ic", "Rank IC", Measure::Coefficient.of(ic.map(|it| it.value))).note(t),
        Figure::new("icir", "ICIR", Measure::Ratio.of(icir)).note("per date"),
        Figure::new("gross_sharpe", "Sharpe before costs", Measure::Ratio.of(gross)),
    ]
}
