//! Turns what the replay and the other probes saw into checks.

mod coverage;
mod determinism;
mod external_data;
mod foresight;
mod forming_bar;
mod hindsight;
mod independence;
mod leak;
mod live_parity;
mod static_lint;

use veridic_model::Category::{Integrity, Lookahead};
use veridic_model::{Check, Result};

use crate::Depth;
use crate::performance::{Market, Origin};
use crate::replay::Replay;
pub(crate) use external_data::external_data;
pub(crate) use independence::Driver;

/// The checks that need the replay, in the order of a certificate.
const NEED_REPLAY: [&str; 7] = [
    "lookahead_truncation",
    "lookahead_perturbation",
    "repaint_history",
    "repaint_live",
    "live_parity",
    "hindsight_constants",
    "data_independence",
];

const NEEDS_STRATEGY: &str = "It needs the code: pass --strategy.";

/// A Sharpe ratio this many standard errors from zero is no accident of a short sample.
const SURE: f64 = 3.5;

pub(crate) struct Findings {
    pub checks: Vec<Check>,
    pub origin: Origin,
}

pub(crate) fn of_replay(
    replay: &Replay,
    depth: Depth,
    market: &Market,
    sharpe: Option<f64>,
) -> Result<Findings> {
    let (engine, timing) = (market.engine(), market.engine().execution().signal_timing);
    // Over minutes, luck alone annualises to hundreds.
    let years = engine.calendar().years(engine.bars(), engine.bars().steps() - 1);
    let sharpe = sharpe.filter(|it| it * years.sqrt() >= SURE);
    let mut checks = vec![determinism::check(replay)];
    let mut origin = Origin::Unknown;
    if replay.is_possible() {
        replay.lab.progress.stage("Probing", 0);
        // Each of these keeps one worker busy.
        let (driver, forming_bar) =
            rayon::join(|| Driver::find(replay), || forming_bar::check(replay, timing));
        let driver = driver?;
        origin = origin_of(replay, driver);
        let (constants, hindsight) = hindsight::checks(replay, market, driver)?;
        checks.extend(leak::checks(replay)?);
        checks.extend([
            forming_bar?,
            live_parity::check(replay),
            constants,
            driver.check(sharpe),
            coverage::check(replay, depth),
        ]);
        checks.extend(hindsight);
        checks.extend(foresight::checks(replay, market)?);
    } else {
        checks.extend(skipped("The code differs from itself, so no difference proves anything."));
    }
    checks.push(external_data(replay.lab));
    let convicted = checks.iter().any(|check| check.category == Lookahead && check.failed());
    checks.push(static_lint::check(&replay.lab.site.code, convicted, replay.proved_every_bar()));
    Ok(Findings { checks, origin })
}

fn origin_of(replay: &Replay, driver: Driver) -> Origin {
    match driver {
        _ if replay.leaks() || !replay.lab.site.code.unchecked().is_empty() => Origin::Unknown,
        Driver::Prices if replay.proved_every_bar() => Origin::Prices,
        Driver::Timetable => Origin::Timetable,
        Driver::PricesAndExtras | Driver::Extras | Driver::Events | Driver::Calendar => {
            Origin::Inputs
        }
        _ => Origin::Unknown,
    }
}

/// For code that stopped when it could not get at outside data.
pub(crate) fn of_trespasser(lab: &crate::lab::Lab) -> Vec<Check> {
    let why = "The code does not run without its outside data.";
    let found = [external_data(lab), static_lint::check(&lab.site.code, true, false)];
    found.into_iter().chain([Integrity.skip("determinism", why)]).chain(skipped(why)).collect()
}

/// For positions that came without the code that made them.
pub(crate) fn of_positions_file() -> Vec<Check> {
    without_code(
        "positions",
        NEEDS_STRATEGY,
        "Put the logic in a function `signal(df)` and verify it with --strategy.",
    )
}

/// For fills that came without the code that made them.
pub(crate) fn of_fills() -> Vec<Check> {
    let next = "Verify the code with --strategy: a backtesting.py or Freqtrade class as it is, or \
                any other logic as a function `signal(df)`.";
    without_code("fills", NEEDS_STRATEGY, next)
}

pub(crate) fn without_code(what: &str, why: &str, next: &str) -> Vec<Check> {
    let coverage = Lookahead.warn(
        "lookahead_coverage",
        format!("The {what} came without code, so nothing shows that they did not use the future."),
        next,
    );
    let others = ["external_data", "lookahead_static_lint"].map(|id| Lookahead.skip(id, why));
    [Integrity.skip("determinism", why), coverage]
        .into_iter()
        .chain(skipped(why))
        .chain(others)
        .collect()
}

fn skipped(why: &str) -> impl Iterator<Item = Check> {
    NEED_REPLAY.into_iter().map(move |id| Lookahead.skip(id, why))
}

/// A position as summaries write it: "+1", "0", "-0.25".
fn position(replay: &Replay, value: f64) -> String {
    if let Some(framework) = replay.lab.site.code.framework {
        return crate::classes::in_words(framework, value);
    }
    let short: f64 = format!("{value:.4e}").parse().unwrap_or(value);
    if short == 0.0 { "0".to_owned() } else { format!("{short:+}") }
}
