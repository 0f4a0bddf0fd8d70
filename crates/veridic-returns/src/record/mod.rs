//! Is this track record credible? One manager's returns, or a folder of them.

mod benchmark;
mod drawdown;
mod gaps;
mod managers;
mod report;
mod shape;
mod significance;
mod smoothing;
mod student;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use veridic_model::Category::{Claim as Claimed, Integrity};
use veridic_model::{
    Certificate, Check, Error, Metrics, Result, Status, bail, sha256, sha256_of, text,
};
use veridic_strategy::performance::{Claim, Figure};
use veridic_table::{ReadOptions, ReturnChoice, ReturnSeries, ReturnUnit, read_returns};

use crate::history::History;
use crate::{Hashes, Yearly};
use benchmark::Relation;
use smoothing::Smoothing;

pub const FEWEST_RETURNS: usize = 24;

/// The checks that doubt the figures themselves, with what each finds in a few words.
pub const RED_FLAGS: [(&str, &str); 7] = [
    ("record_gaps", "gaps"),
    ("return_smoothing", "smoothed"),
    ("zero_kink", "small losses missing"),
    ("implausible_consistency", "too few losses"),
    ("round_numbers", "round numbers"),
    ("drawdown_consistency", "shallow drawdowns"),
    ("implausible_performance", "implausible Sharpe"),
];

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    /// A file, or a folder with a file for each manager.
    pub returns: PathBuf,
    pub benchmark: Option<PathBuf>,
    pub settings: Settings,
}

/// Everything but the files. A certificate records it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub reading: ReadOptions,
    pub returns: Written,
    /// Present when there is a benchmark.
    pub benchmark: Option<Written>,
    /// Each column of a file is a manager. A folder always holds several.
    pub several: bool,
    /// The funds or strategies that the manager runs or has closed, this one included.
    pub n_strategies: Option<u64>,
    pub claim: Option<Claim>,
    pub yearly: Yearly,
}

/// What the user said of a file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Written {
    pub column: Option<String>,
    pub unit: Option<ReturnUnit>,
}

impl Written {
    fn choice<'a>(&'a self, flag: &'a str) -> ReturnChoice<'a> {
        ReturnChoice { column: self.column.as_deref(), unit: self.unit, flag }
    }
}

impl Settings {
    /// Its key in [`veridic_model::Reproducibility::request`].
    pub const KEY: &str = "returns";

    fn read(&self, file: &Path) -> Result<ReturnSeries> {
        long_enough(read_returns(file, &self.reading, self.returns.choice("--returns"))?)
    }

    fn read_benchmark(&self, file: &Path) -> Result<ReturnSeries> {
        let written = self.benchmark.clone().unwrap_or_default();
        read_returns(file, &self.reading, written.choice("--benchmark"))
    }

    /// As a certificate lists them.
    pub fn benchmark_hashes(&self, file: &Path) -> Result<Hashes> {
        Ok([hash("benchmark/series", &self.read_benchmark(file)?)].into())
    }

    fn strategies(&self) -> Option<u64> {
        self.n_strategies.max(self.claim.as_ref().and_then(|claim| claim.n_trials))
    }
}

impl Request {
    /// Of the returns, as a certificate lists them.
    pub fn hashes(&self) -> Result<Hashes> {
        let Self { returns, settings, .. } = self;
        if !settings.several {
            return Ok([hash("returns/series", &settings.read(returns)?)].into());
        }
        Ok(managers::hashes(&managers::read(returns, settings, self.read_benchmark()?.as_ref())?))
    }

    fn read_benchmark(&self) -> Result<Option<ReturnSeries>> {
        self.benchmark.as_deref().map(|file| self.settings.read_benchmark(file)).transpose()
    }
}

fn long_enough(series: ReturnSeries) -> Result<ReturnSeries> {
    match series.returns.len() {
        FEWEST_RETURNS.. => Ok(series),
        few => Err(Error::new(format!(
            "{} has {} for {}, and {FEWEST_RETURNS} are needed. Ask for the whole record, or for \
             weekly or daily figures.",
            series.file,
            text::counted(few, "return"),
            series.name
        ))),
    }
}

fn hash(key: &str, series: &ReturnSeries) -> (String, String) {
    let both = sha256_of(&series.times) + &sha256_of(&series.returns);
    (key.to_owned(), sha256(both.as_bytes()))
}

/// An error means bad usage or input, and is never a verdict.
pub fn verify(request: &Request) -> Result<Certificate> {
    let mut settings = request.settings.clone();
    settings.several |= request.returns.is_dir();
    settings.benchmark = request.benchmark.as_ref().map(|_| settings.benchmark.unwrap_or_default());
    settings.yearly.validate()?;
    if settings.n_strategies == Some(0) {
        bail!("--n-strategies is 0. Count every fund that the manager runs, this one included.");
    } else if settings.several && settings.claim.is_some() {
        bail!("--claim is about one manager. Give that manager's file as --returns.");
    }
    let benchmark = request.read_benchmark()?;
    let mut hashes = Hashes::from_iter(benchmark.iter().map(|it| hash("benchmark/series", it)));
    let mut certificate = if settings.several {
        let all = managers::read(&request.returns, &settings, benchmark.as_ref())?;
        hashes.extend(managers::hashes(&all));
        managers::certificate(&all, benchmark.as_ref(), &settings)?
    } else {
        let series = settings.read(&request.returns)?;
        hashes.extend([hash("returns/series", &series)]);
        let judged = judge(&series, benchmark.as_ref(), &settings)?;
        if let Some(Err(error)) = judged.relation {
            return Err(error);
        }
        report::certificate(&series, judged)?
    };
    certificate.readings.extend(benchmark.map(|it| it.reading("benchmark")));
    certificate.reproducibility = crate::reproducibility(Settings::KEY, &settings, hashes);
    certificate.seal()
}

/// The checks of one record that is already in memory.
pub fn checks(series: &ReturnSeries, settings: &Settings) -> Result<Vec<Check>> {
    Ok(judge(series, None, settings)?.checks)
}

struct Judged<'a> {
    history: History<'a>,
    metrics: Metrics,
    checks: Vec<Check>,
    smoothing: Option<Smoothing>,
    /// The deepest drawdown of each reordering.
    drawdowns: Option<drawdown::Reordered>,
    relation: Option<Result<Relation>>,
}

fn judge<'a>(
    series: &'a ReturnSeries,
    benchmark: Option<&ReturnSeries>,
    settings: &Settings,
) -> Result<Judged<'a>> {
    let history = History::new(&series.times, &series.returns, settings.yearly)?;
    let (metrics, smoothing) = (history.metrics(), Smoothing::of(&series.returns));
    let (fitted, drawdowns) = rayon::join(
        || student::Student::fit(&series.returns),
        || drawdown::Reordered::of(&series.returns),
    );
    let relation = benchmark.map(|benchmark| Relation::of(series, benchmark, &history));
    let hidden = gaps::room_for_losses(series, benchmark);
    let mut checks = vec![
        Integrity.info(
            "returns_only_scope",
            "Only the reported returns were seen. Look-ahead, costs and whether the money exists \
             cannot be tested from them.",
        ),
        gaps::check(series, benchmark),
        shape::consistency(&history, fitted.as_ref()),
        smoothing::check(&history, smoothing.as_ref()),
        shape::zero_kink(&history, fitted.as_ref()),
        shape::round_numbers(&history, series.unit),
        drawdown::check(drawdowns.as_ref()),
        history.implausible_performance(
            "Have the administrator or the broker confirm the figures. For a fund that mostly \
             earns interest, pass --risk-free-rate.",
        ),
        significance::check(&history, smoothing.as_ref(), settings.strategies(), hidden),
        benchmark::check(relation.as_ref()),
    ];
    checks.extend(settings.claim.iter().map(|it| claim(it, &metrics, &series.returns)));
    Ok(Judged { history, metrics, checks, smoothing, drawdowns, relation })
}

impl Judged<'_> {
    fn red_flags(&self) -> Vec<&'static str> {
        let is_raised = |id: &str| {
            self.checks
                .iter()
                .any(|it| it.id == id && matches!(it.status, Status::Warn | Status::Fail))
        };
        RED_FLAGS.iter().filter(|flag| is_raised(flag.0)).map(|flag| flag.1).collect()
    }

    fn detail(&self, id: &str, key: &str) -> Option<f64> {
        self.checks.iter().find(|it| it.id == id)?.details.get(key)?.as_f64()
    }
}

fn claim(claim: &Claim, metrics: &Metrics, returns: &[f64]) -> Check {
    let mut visible = claim.clone();
    let counts_trades = visible.figures.remove(&Figure::NTrades).is_some();
    let mut check = visible.against(metrics, returns);
    if check.failed() {
        let next = "Report the verified figures, or ask how the manager computed theirs.";
        check.next_action = Some(next.to_owned());
    } else if counts_trades {
        let summary = format!("Returns do not show the number of trades. {}", check.summary);
        let next = "Leave n_trades out of the claim, or verify the fills with --fills.";
        check = Check { details: check.details, ..Claimed.warn(&check.id, summary, next) };
    }
    check
}
