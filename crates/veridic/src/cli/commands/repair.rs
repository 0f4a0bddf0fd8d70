mod project;

use std::path::{Path, PathBuf};

use clap::Args;
use veridic::repair::{Outcome, Plan, Repair as Repaired, Request, Summary};
use veridic::trials::{Books, Ledger, Store};
use veridic::{Check, Evidence, Metrics, Reading, Result, Status, html};
use veridic_model::text::percent;

use super::verify::{code, file_of};
use crate::cli::flags::issue::CertificateFlags;
use crate::cli::flags::{
    EndpointFlags, ExecutionFlags, FindingsFormat, ProjectFlags, ReadingFlags, RunningFlags,
};
use crate::cli::save::Folder;
use crate::cli::{output, progress};

const EXIT_CODES: &str = "\
The strategy's own files are never changed. `veridic repair --demo` shows three outcomes.

Exit codes:
  0  REPAIRED
  1  REPAIRED_NO_EDGE
  2  NOT_REPAIRABLE
  3  bad usage or input
NOTHING_TO_REPAIR exits as the strategy's verdict does.
For a project: 0 REPAIRED or NOTHING_TO_REPAIR, 2 NOT_REPAIRED.";

/// Remove a strategy's look-ahead and other defects, and test whether any edge is left; or have a
/// model patch a project whose claims fail
#[derive(Debug, Args)]
#[command(allow_negative_numbers = true, after_help = EXIT_CODES)]
pub struct Repair {
    /// A project's folder, in place of --ohlcv and --strategy; it needs --endpoint
    #[arg(value_name = "DIR", conflicts_with_all = project::OF_STRATEGIES)]
    project: Option<PathBuf>,
    /// The claims that must hold [default: those that the project makes]
    #[arg(value_name = "CLAIM")]
    claims: Vec<String>,
    /// Write an accepted patch into the project
    #[arg(long, conflicts_with = "ohlcv")]
    apply: bool,
    /// Price bars, at least 100
    #[arg(long, value_name = "FILE", required_unless_present = "project")]
    #[arg(conflicts_with_all = ["EndpointFlags", "ProjectFlags"])]
    ohlcv: Option<PathBuf>,
    /// A Python file, and the function in it that maps bars to positions [default: signal]
    #[arg(long, value_name = "FILE[:FUNC]", required_unless_present = "project")]
    strategy: Option<PathBuf>,
    /// A new or empty folder for the repaired source, the diff, the certificate and the report
    #[arg(long = "out", value_name = "DIR", default_value = "repair-out")]
    folder: PathBuf,
    /// The most candidates to try; each counts as a trial
    #[arg(long, value_name = "N", default_value_t = Plan::default().budget)]
    budget: usize,
    /// The share of the bars that chooses among them; the rest is the lockbox
    #[arg(long, value_name = "SHARE", default_value_t = Plan::default().dev_fraction)]
    dev_fraction: f64,
    /// The strategy rebalances every N bars: also try four staggered tranches
    #[arg(long, value_name = "N")]
    rebalance_every: Option<usize>,
    /// The capital to trade: if the volume cannot carry it, also try smaller, more liquid holdings
    #[arg(long, value_name = "AMOUNT")]
    aum: Option<f64>,
    /// Variants tried before, the strategy included; the repair adds its own
    #[arg(long, value_name = "N", help_heading = "Evidence")]
    n_trials: Option<u64>,
    /// The ledger that counts the trials and remembers that the lockbox was opened [default: the
    /// project's .veridic/ledger.jsonl]
    #[arg(long, value_name = "FILE", help_heading = "Evidence", num_args = 0..=1)]
    ledger: Option<PathBuf>,
    /// Count a tracker's runs, as `veridic verify` does; repeat it for more
    #[arg(long, value_name = "TRACKER:PATH", help_heading = "Evidence")]
    trials_from: Vec<Store>,
    /// The end of the training data of a pretrained model that the strategy uses
    #[arg(long, value_name = "DATE", help_heading = "Evidence")]
    model_cutoff: Option<String>,
    /// The fewest closed trades that count as a sample
    #[arg(long, value_name = "N", default_value_t = Evidence::default().min_trades)]
    #[arg(help_heading = "Evidence")]
    min_trades: usize,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    execution: ExecutionFlags,
    #[command(flatten)]
    running: RunningFlags,
    #[command(flatten)]
    of_project: ProjectFlags,
    #[command(flatten)]
    endpoint: EndpointFlags,
    #[command(flatten)]
    output: CertificateFlags,
}

impl Repair {
    pub fn run(self) -> Result<u8> {
        let (Some(ohlcv), Some(strategy)) = (&self.ohlcv, &self.strategy) else {
            return self.project();
        };
        let (file, folder) = (file_of(strategy), Folder::new(&self.folder)?);
        let issuer = self.output.open_with(&[&file, ohlcv, &self.ledger()], None)?;
        let mut request = self.request(ohlcv, strategy, &folder)?;
        issuer.prepare(&mut request.strategy.execution, &mut request.strategy.evidence)?;
        let policy = &issuer.policy;
        let mut repaired =
            progress::shown(|bar| veridic::repair::repair(&request, &|it| policy.apply(it), bar))?;
        repaired.before = repaired.before.map(|it| issuer.signing.sign(it)).transpose()?;
        repaired.certificate = issuer.publish(repaired.certificate)?;
        save(&repaired, &folder)?;
        let view = &self.output.view;
        match view.format.chosen() {
            FindingsFormat::Json => output::print_json(&repaired.summary)?,
            FindingsFormat::Text => output::print(&text(&repaired, Some(&self.folder), view.why))?,
            _ => view.print(&repaired.certificate, &file)?,
        }
        Ok(repaired.summary.exit_code)
    }

    fn ledger(&self) -> PathBuf {
        self.ledger.clone().unwrap_or_else(Ledger::default_path)
    }

    fn request(&self, ohlcv: &Path, strategy: &Path, folder: &Folder) -> Result<Request> {
        let Self { budget, dev_fraction, rebalance_every, aum, n_trials, min_trades, .. } = *self;
        let (ledger, stores) = (Some(self.ledger()), self.trials_from.clone());
        let books = Books { ledger, stores, ..Books::default() };
        let model_cutoff = self.model_cutoff.clone();
        let strategy = veridic::Request {
            ohlcv: ohlcv.to_owned(),
            reading: self.reading.options(),
            subject: code(strategy),
            grid: None,
            execution: self.execution.execution()?,
            evidence: Evidence { n_trials, min_trades, model_cutoff, books, ..Evidence::default() },
            running: self.running.running(),
        };
        let plan = Plan { budget, dev_fraction, rebalance_every, aum };
        Ok(Request { strategy, plan, project: folder.nearest().to_owned() })
    }
}

/// The result comes last, so a folder that has it is whole.
pub(super) fn save(repaired: &Repaired, folder: &Folder) -> Result<()> {
    let Repaired { summary, certificate, before, sources } = repaired;
    let mut texts = Vec::new();
    if let Some(before) = before {
        texts.push(("repair.diff", summary.diff.clone()));
        texts.push(("certificate-before.json", output::to_json(before)?));
    }
    texts.push(("certificate.json", output::to_json(certificate)?));
    texts.push(("report.html", html::report(certificate)));
    texts.push(("result.json", output::to_json(summary)?));
    let sources = sources.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice()));
    let texts = texts.iter().map(|(name, text)| (*name, text.as_bytes()));
    folder.write_bytes(&Vec::from_iter(sources.chain(texts)))
}

pub(super) fn text(repaired: &Repaired, folder: Option<&Path>, why: bool) -> String {
    let (Repaired { summary, certificate, .. }, screen) = (repaired, output::screen());
    let status = [Status::Pass, Status::Warn, Status::Fail][usize::from(summary.exit_code)];
    let findings = certificate.findings();
    let shown = Vec::from_iter(findings.iter().take(4).enumerate().map(|(place, &check)| {
        // The reason quotes the lockbox, and advice to tune a repaired strategy would spoil it.
        let is_open = place == 0 && repaired.before.is_none();
        Check { next_action: check.next_action.clone().filter(|_| is_open), ..check.clone() }
    }));
    let shown = if why { &[][..] } else { &shown };
    let label = summary.outcome.to_string();
    let mut parts =
        vec![screen.finding(status, &label, &summary.reason, shown, &readings(summary))];
    parts.extend(why.then(|| screen.every_check(certificate)));
    let next = summary.next_actions.first().filter(|_| summary.outcome == Outcome::RepairedNoEdge);
    parts.extend(next.map(|action| screen.paragraph(action)));
    let first = summary.repaired_file.as_deref().unwrap_or("certificate.json");
    let saved =
        folder.map(|it| format!("{first}, report.html and the rest are in {}. ", it.display()));
    parts.push(screen.paragraph(&(saved.unwrap_or_default() + &certificate.disclaimer)));
    parts.join("\n")
}

fn readings(summary: &Summary) -> Vec<Reading> {
    let figures = |metrics: Option<&Metrics>| {
        metrics.map_or("not backtested".to_owned(), |it| {
            let sharpe = it.sharpe_annualized.map_or("undefined".into(), |it| format!("{it:.2}"));
            let [earned, fell] = [it.total_return, it.max_drawdown].map(percent);
            format!("return {earned}, Sharpe {sharpe}, drawdown {fell}")
        })
    };
    let before =
        format!("{}: {}", summary.before.verdict, figures(summary.before.metrics.as_ref()));
    let mut lines = vec![Reading::new("before", before)];
    lines.extend(summary.changes.iter().map(|it| Reading::new("proved", it.to_string())));
    lines.extend(summary.rejected.iter().map(|it| Reading::new("not enough", it.to_string())));
    lines.dedup();
    if let Some(lockbox) = &summary.lockbox {
        let chosen = summary.candidates.iter().find(|it| it.steps == summary.steps);
        let name = chosen.map_or("", |it| &it.name);
        let choice = format!("{name}; {} trials counted in all", summary.n_trials);
        let after = format!("{}: {}", summary.verdict, figures(summary.after.as_ref()));
        let locked = format!("from {}: {}", lockbox.from, figures(Some(&lockbox.metrics)));
        let rest = [("chosen", choice), ("after", after), ("lockbox", locked)];
        lines.extend(rest.map(|(topic, text)| Reading::new(topic, text)));
    }
    lines
}
