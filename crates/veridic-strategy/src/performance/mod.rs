//! What a position series earned, and whether that result means anything: the economics,
//! statistics and claim checks, and the certificate's figures.

mod accuracy;
mod backtest;
mod bets;
mod breakdown;
mod charts;
mod claim;
mod consistency;
mod cutoff;
mod economics;
mod given;
mod liquidity;
mod readings;
mod reliance;
mod significance;
mod timing;
mod versions;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use veridic_backtest::{Blotter, Engine, Execution, Summary};
use veridic_model::chart::Chart;
use veridic_model::{
    Bars, Benchmark, Breakdown, Certificate, Check, Metrics, Reading, Result, Series, Stretch,
    Track, bail, text,
};

use crate::books::{Books, Counted};
use crate::events::EventSource;
pub(crate) use accuracy::{Origin, TEST_TIMETABLE};
use backtest::Backtest;
pub use charts::equity_of_two as equity_chart;
pub use charts::{
    monthly as monthly_chart, of_series as curve_charts, rolling_sharpe as sharpe_chart,
};
pub use claim::{Claim, Figure};
pub(crate) use given::{inline_or_file, json_entries};
pub use given::{read_claim, read_costs};
pub(crate) use reliance::Reliance;
pub(crate) use versions::{Section, Version};

/// Seeds every resampling, so that the same input gives the same certificate.
pub(crate) const SEED: u64 = 1;

/// What the user says about the result and how it was found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Evidence {
    /// Variants tried, this one included. One is assumed if it is not declared.
    pub n_trials: Option<u64>,
    pub min_trades: usize,
    pub claim: Option<Claim>,
    /// The end of the training data of a pretrained model that the strategy uses, as typed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_cutoff: Option<String>,
    /// What the code reads besides the bars.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub events: Option<EventSource>,
    /// Set by a search that Veridic ran itself.
    #[serde(skip)]
    pub searched: Option<Searched>,
    /// Read before the run, into `counted`.
    #[serde(skip)]
    pub books: Books,
    #[serde(skip_serializing_if = "Counted::is_empty")]
    pub counted: Counted,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Searched {
    pub trials: u64,
    /// Of their Sharpe ratios per bar.
    pub variance: Option<f64>,
    /// Hansen's test, which resamples the search itself, finds an edge in it at 5%.
    pub beats_resampling: bool,
}

impl Default for Evidence {
    fn default() -> Self {
        Self {
            n_trials: None,
            min_trades: 30,
            claim: None,
            model_cutoff: None,
            events: None,
            searched: None,
            books: Books::default(),
            counted: Counted::default(),
        }
    }
}

impl Evidence {
    pub fn validate(&self) -> Result<()> {
        if self.n_trials == Some(0) {
            bail!("--n-trials is 0; count every variant tried, this one included");
        }
        self.model_cutoff.iter().try_for_each(|given| cutoff::last_day(given).map(drop))
    }

    /// The largest count: by the flag, in the claim, of the search or in the books.
    fn trials(&self) -> Option<u64> {
        let claimed = self.claim.as_ref().and_then(|claim| claim.n_trials);
        let searched = self.searched.map(|searched| searched.trials);
        self.n_trials.max(claimed).max(searched).max(self.counted.trials()).map(|it| it.max(1))
    }
}

/// Bars with execution settings that fit them.
#[derive(Debug, Clone)]
pub struct Market<'a> {
    engine: Engine<'a>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Assessment {
    pub checks: Vec<Check>,
    /// How the positions were read.
    pub readings: Vec<Reading>,
    pub metrics: Metrics,
    /// Each row's mark-to-market profit, net of costs, as a fraction of the equity before it.
    pub profit_by_row: Vec<f64>,
    pub benchmark: Benchmark,
    pub breakdown: Breakdown,
    pub series: Series,
    pub track: Option<Track>,
    pub charts: Vec<Chart>,
}

impl Assessment {
    /// Sets the certificate's figures.
    pub fn fill(&self, certificate: &mut Certificate) {
        certificate.metrics = Some(self.metrics.clone());
        certificate.benchmark = Some(self.benchmark.clone());
        certificate.breakdown = Some(self.breakdown.clone());
        certificate.series = Some(self.series.clone());
        certificate.track = self.track.clone();
        certificate.charts = self.charts.clone();
    }
}

impl<'a> Market<'a> {
    /// The bars have passed `data_integrity`.
    pub fn new(bars: &'a Bars, execution: &Execution) -> Result<Self> {
        Ok(Self { engine: Engine::new(bars, execution)? })
    }

    /// See [`Engine::crossing`].
    pub fn crossing(self, half_spreads: &'a [f64]) -> Self {
        Self { engine: self.engine.crossing(half_spreads) }
    }

    pub fn engine(&self) -> &Engine<'a> {
        &self.engine
    }

    /// The calendar, the fills and the costs, as they were understood.
    pub fn readings(&self) -> Vec<Reading> {
        readings::of_market(&self.engine)
    }

    /// The same for fills that were made elsewhere, which `fills` describes.
    pub fn readings_of_fills(&self, fills: String) -> Vec<Reading> {
        readings::of_fills(&self.engine, fills)
    }

    /// The execution settings, with defaults filled in.
    pub fn resolved(&self) -> Execution {
        Execution {
            warmup_bars: Some(self.engine.start()),
            periods_per_year: Some(self.engine.calendar().periods_per_year),
            ..self.engine.execution().clone()
        }
    }

    /// The same, by name.
    pub fn settings(&self) -> BTreeMap<String, Value> {
        serde_json::to_value(self.resolved()).and_then(serde_json::from_value).unwrap_or_default()
    }

    /// The plain result of starting flat at `from_step`, or after the warm-up if that is later.
    pub fn metrics(&self, positions: &[f64], from_step: usize) -> Metrics {
        self.priced(positions, from_step).0
    }

    /// Prices replayed positions that differ from the reported ones, and draws them in `charts`.
    /// Unless `from_step` is 0, the reported ones are priced over the same bars.
    pub fn compare(
        &self,
        [reported, replayed]: [&[f64]; 2],
        from_step: usize,
        charts: &mut Vec<Chart>,
    ) -> (Metrics, Option<Stretch>) {
        let (metrics, returns) = self.priced(replayed, from_step);
        if from_step == 0 {
            charts::add_replayed(charts, &self.engine, &returns);
            return (metrics, None);
        }
        let (reported, reported_returns) = self.priced(reported, from_step);
        charts::add_stretch(charts, &self.engine, &reported_returns, &returns);
        (metrics, Some(Stretch { from: self.engine.bars().step_name(from_step), reported }))
    }

    fn priced(&self, positions: &[f64], from_step: usize) -> (Metrics, Vec<f64>) {
        let engine = self.engine.starting_at(from_step);
        let summary = engine.run(positions, Summary::new(&engine));
        let metrics = summary.metrics(&engine);
        (Metrics { bars: metrics.bars.saturating_sub(from_step), ..metrics }, summary.returns)
    }

    /// Whether the positions foresee the next move too well. `vouched` says that every bar was
    /// proved and that the positions follow the prices, which turns a failure into a warning.
    pub fn implausible_accuracy(&self, positions: &[f64], vouched: bool) -> Check {
        self.accuracy_of(positions, if vouched { Origin::Prices } else { Origin::Unknown })
    }

    /// The same, where a replay has shown what the positions come from.
    pub(crate) fn accuracy_of(&self, positions: &[f64], origin: Origin) -> Check {
        as_sentence(accuracy::implausible_accuracy(&self.engine, positions, origin))
    }

    /// Backtests `positions`, one finite number per row, and judges the result.
    pub fn assess(&self, positions: &[f64], evidence: &Evidence) -> Result<Assessment> {
        self.assess_either(positions, None, evidence)
    }

    /// Makes the fills of `blotter`, which amount to `positions`, and judges the result.
    pub fn assess_fills(
        &self,
        blotter: &Blotter,
        positions: &[f64],
        evidence: &Evidence,
    ) -> Result<Assessment> {
        self.assess_either(positions, Some(blotter), evidence)
    }

    fn assess_either(
        &self,
        positions: &[f64],
        blotter: Option<&Blotter>,
        evidence: &Evidence,
    ) -> Result<Assessment> {
        evidence.validate()?;
        self.validate(positions)?;
        let engine = &self.engine;
        let (backtest, held) = rayon::join(
            || Backtest::run(engine, positions, blotter),
            || engine.buy_and_hold(Vec::with_capacity(engine.bars().steps())),
        );
        let [mut curves, mut of_costs, mut of_timing, mut sources] = Default::default();
        let ((economics, statistics), (breakdown, series, benchmark)) = rayon::join(
            || {
                rayon::join(
                    || economics::checks(&backtest, &mut of_costs),
                    || significance::checks(&backtest, evidence, &mut of_timing),
                )
            },
            || {
                let parts = breakdown::breakdown(&backtest, &held);
                let series = breakdown::series(&backtest, &held);
                curves = charts::of_performance(&backtest, &held, &series);
                sources = charts::of_sources(&backtest);
                (parts, series, breakdown::benchmark(engine, &held))
            },
        );
        let cutoff = evidence.model_cutoff.as_deref().map(cutoff::last_day).transpose()?;
        let mut checks = cutoff.map_or(Vec::new(), |day| cutoff::checks(&backtest, &held, day));
        checks.extend(economics);
        checks.extend(statistics);
        checks.extend(evidence.counted.checks(evidence.trials().unwrap_or(1)));
        checks.extend(consistency::checks(&backtest, &breakdown, &benchmark));
        checks.extend(evidence.claim.iter().map(|claim| claim::consistency(&backtest, claim)));
        let end = engine.bars().time.as_ref().and_then(|time| time.last().copied());
        Ok(Assessment {
            track: Track::of(backtest.returns(), engine.calendar().periods_per_year, end),
            checks: checks.into_iter().map(as_sentence).collect(),
            readings: readings::of_positions(&backtest),
            metrics: backtest.metrics,
            profit_by_row: backtest.profit_by_row,
            benchmark,
            breakdown,
            series,
            charts: [curves, of_costs, of_timing, sources].concat(),
        })
    }

    fn validate(&self, positions: &[f64]) -> Result<()> {
        let bars = self.engine.bars();
        if positions.len() != bars.rows() {
            let (given, rows) =
                (text::counted(positions.len(), "position"), text::count(bars.rows()));
            bail!("{given} for {rows} rows of prices; give one position per row");
        }
        if let Some(row) = positions.iter().position(|position| !position.is_finite()) {
            let (place, position) = (bars.row_name(row), positions[row]);
            bail!("the position of {place} is {position}; give a finite number, 0 for flat");
        }
        Ok(())
    }
}

/// The checks put their summaries together from clauses, each of which may come first or last.
pub fn as_sentence(mut check: Check) -> Check {
    if let Some(first) = check.summary.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    check.summary.push('.');
    check
}

/// A ratio as summaries write it.
pub(crate) fn ratio(value: Option<f64>) -> String {
    value.map_or_else(|| "undefined".to_owned(), |value| format!("{value:.2}"))
}
