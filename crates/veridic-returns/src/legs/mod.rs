//! Did the legs earn the profit? A spread's reported returns against its positions and prices.

mod book;
mod explain;
mod foresight;
mod gap;
mod report;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use veridic_metrics::regression;
use veridic_model::Category::{Integrity, Statistics};
use veridic_model::{Certificate, Check, Result, bail, text};
use veridic_table::{ReadOptions, read_table};

use crate::history::History;
use crate::{Hashes, Yearly};
pub use book::{Book, Leg, Pnl};
use gap::Gap;

const LEAST_T: f64 = 2.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub legs: PathBuf,
    pub settings: Settings,
}

/// Everything but the file. A certificate records it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub reading: ReadOptions,
    /// The largest share of the profit and loss that may go unexplained.
    pub tolerance: f64,
    /// By default log, unless only simple returns match what was reported.
    pub pnl: Option<Pnl>,
    pub yearly: Yearly,
}

impl Default for Settings {
    fn default() -> Self {
        Self { reading: Default::default(), tolerance: 0.05, pnl: None, yearly: Yearly::default() }
    }
}

impl Settings {
    /// Its key in [`veridic_model::Reproducibility::request`].
    pub const KEY: &str = "legs";

    /// As a certificate lists them.
    pub fn legs_hashes(&self, legs: &Path) -> Result<Hashes> {
        Ok(Book::read(legs, &self.reading)?.hashes())
    }
}

impl Book {
    pub fn read(file: &Path, reading: &ReadOptions) -> Result<Self> {
        Self::from_table(read_table(file, reading)?, reading)
    }
}

pub struct Verified {
    pub certificate: Certificate,
    /// When each bar ends, and what the legs earned over it.
    pub times: Vec<i64>,
    pub returns: Vec<f64>,
}

impl Verified {
    /// The corrected series, as `--returns` reads it.
    pub fn csv(&self) -> String {
        let mut csv = "date,return\n".to_owned();
        for (&time, simple) in self.times.iter().zip(&self.returns) {
            _ = writeln!(csv, "{},{:e}", text::stamp(time), simple + 0.0);
        }
        csv
    }
}

/// An error means bad usage or input, and is never a verdict.
pub fn verify(request: &Request) -> Result<Verified> {
    let settings = &request.settings;
    if !(settings.tolerance > 0.0 && settings.tolerance < 1.0) {
        bail!("--legs-tol is {}. Give a share between 0 and 1, as in 0.05.", settings.tolerance);
    }
    let book = Book::read(&request.legs, &settings.reading)?;
    let judged = Judged::of(&book, settings)?;
    let mut certificate = report::certificate(&book, &judged, settings)?;
    certificate.reproducibility = crate::reproducibility(Settings::KEY, settings, book.hashes());
    let (certificate, times) = (certificate.seal()?, book.ends().to_vec());
    Ok(Verified { certificate, times, returns: judged.derived })
}

pub struct Judged {
    pub checks: Vec<Check>,
    pnl: Pnl,
    derived: Vec<f64>,
    gap: Gap,
}

impl Judged {
    pub fn of(book: &Book, settings: &Settings) -> Result<Self> {
        let measure = |pnl| {
            let derived = book.derived(pnl);
            (pnl, Gap::between(book.reported(), &derived), derived)
        };
        let fits = |gap: &Gap| gap.is_within(settings.tolerance);
        let first = measure(settings.pnl.unwrap_or(Pnl::Log));
        let second = settings.pnl.is_none().then(|| measure(Pnl::Simple));
        let is_closer =
            |it: &(Pnl, Gap, _)| fits(&it.1) && (!fits(&first.1) || it.1.by_bar < first.1.by_bar);
        let (pnl, gap, derived) = second.filter(is_closer).unwrap_or(first);
        if !derived.iter().chain(book.reported()).all(|it| it.abs() < 1e100) {
            bail!("{} holds numbers too large to add up. Correct the cells.", book.file);
        }
        let history = History::new(book.ends(), &derived, settings.yearly)?;
        let checks = vec![
            Integrity.info(
                "legs_scope",
                "Only the accounting was checked. The positions, the prices and the costs are \
                 taken as given, so look-ahead is not ruled out.",
            ),
            mismatch(book, pnl, &derived, &gap, settings.tolerance),
            significance(&history),
            foresight::check(book, pnl, &history),
        ];
        Ok(Self { checks, pnl, derived, gap })
    }
}

fn mismatch(book: &Book, pnl: Pnl, derived: &[f64], gap: &Gap, tolerance: f64) -> Check {
    const ID: &str = "accounting_mismatch";
    let [reported, earned, total, by_bar] =
        [gap.reported, gap.derived, gap.total, gap.by_bar].map(text::percent);
    let cause = (!gap.is_within(tolerance)).then(|| explain::cause(book, pnl, derived, tolerance));
    let check = match &cause {
        None if derived.iter().all(|&it| it == 0.0) => {
            Integrity.skip(ID, "Nothing was held or reported. It takes bars with a position.")
        }
        None => Integrity.pass(
            ID,
            format!("The legs earn what was reported: the gap is {total} in all and {by_bar} bar by bar."),
        ),
        Some(cause) => {
            let found = match gap.total > tolerance {
                true => format!("The reported returns add up to {reported}, and the legs earn {earned}"),
                false => format!("The totals agree, but bar by bar {by_bar} of the P&L is unexplained"),
            };
            Integrity.fail(ID, format!("{found}. {}", cause.found).trim_end(), cause.next)
        }
    };
    (check.with("reported_total", gap.reported).with("derived_total", gap.derived))
        .with("total_gap", gap.total)
        .with("per_bar_gap", gap.by_bar)
        .with("tolerance", tolerance)
        .with("cause", cause.map(|it| it.id))
}

fn significance(history: &History) -> Check {
    const ID: &str = "derived_significance";
    let excess = Vec::from_iter(history.returns.iter().map(|it| it - history.risk_free()));
    let (Some(t), Some(sharpe)) = (regression::t_of_mean(&excess, 1), history.sharpe()) else {
        let summary = "What the legs earn never varies, so nothing tells skill from luck.";
        return Statistics.fail(ID, summary, "Give bars on which legs are held and prices move.");
    };
    let found = format!("The legs earn a Sharpe of {sharpe:.2} (t {t:.1})");
    let next = "Judge the strategy by what the legs earn, and test it on a longer history.";
    let check = match t {
        LEAST_T.. => Statistics.pass(ID, format!("{found}.")),
        _ if t <= -LEAST_T => Statistics.fail(
            ID,
            format!("{found}: they lose more than bad luck explains."),
            "Do not trade this book. If it should earn, check the signs of its quantities.",
        ),
        ..=0.0 => Statistics.warn(ID, format!("{found}: there is no profit."), next),
        _ => Statistics.warn(ID, format!("{found}, which may be luck."), next),
    };
    check.with("sharpe_annualized", sharpe).with("t", t).with("threshold", LEAST_T)
}

#[cfg(test)]
mod tests {
    use veridic_metrics::resample::stream;
    use veridic_model::Verdict::{self, NeedsMoreEvidence, PassWithWarnings};

    use super::*;
    use crate::simulate;

    /// Of sound books of one leg, whose quantity is given each row and its own move.
    fn verdict(drift: f64, quantity: fn(usize, f64) -> f64) -> Verdict {
        let moves = simulate::returns(&mut stream(1, 0), 1000, drift, 0.01);
        let prices = moves.iter().scan(100.0, |price, step| {
            *price *= libm::exp(*step);
            Some(*price)
        });
        let quantities = Vec::from_iter(moves.iter().enumerate().map(|it| quantity(it.0, *it.1)));
        let book = Book {
            file: String::new(),
            times: simulate::weekdays(moves.len()),
            reported: quantities.iter().zip(&moves).map(|(held, step)| held * step).collect(),
            costs: vec![0.0; moves.len()],
            legs: vec![Leg { name: String::new(), prices: prices.collect(), quantities }],
            readings: Vec::new(),
        };
        Verdict::of(&Judged::of(&book, &Settings::default()).unwrap().checks)
    }

    #[test]
    fn foresight_is_no_pass_even_on_few_bars_and_a_steady_carry_only_warns() {
        assert_eq!(verdict(0.0, |_, step| step.signum()), NeedsMoreEvidence);
        let seldom = |row, step: f64| if row % 20 == 0 { step.signum() } else { 0.0 };
        assert_eq!(verdict(0.0, seldom), NeedsMoreEvidence);
        assert_eq!(verdict(0.006, |_, _| 1.0), PassWithWarnings);
    }

    #[test]
    fn a_sure_loser_or_an_empty_book_is_no_pass_and_one_without_an_edge_only_warns() {
        assert_eq!(verdict(0.002, |_, _| -1.0), NeedsMoreEvidence);
        assert_eq!(verdict(0.0, |_, _| 0.0), NeedsMoreEvidence);
        assert_eq!(verdict(0.0, |_, _| 1.0), PassWithWarnings);
    }
}
