use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use veridic::grid::Grid;
use veridic::sweep::{Request, Trading, Variants};
use veridic::{Result, Running, Subject, export, html};

use super::verify::code;
use crate::cli::flags::{ExecutionFlags, FormatFlags, LedgerFlag, ReadingFlags, SandboxFlags};
use crate::cli::kind::Kind;
use crate::cli::save::{Destination, refuse_repeats};
use crate::cli::{output, progress};

/// Backtest many variants at once and say what to do next; gives a table, not a verdict
#[derive(Debug, Args)]
#[command(allow_negative_numbers = true, group = ArgGroup::new("variants").required(true))]
pub struct Sweep {
    /// Price bars of one instrument or a universe
    #[arg(long, value_name = "FILE")]
    ohlcv: PathBuf,
    /// Moving-average crossovers, as in {"fast": [10, 20], "slow": {"from": 50, "to": 200}}
    #[arg(long, value_name = "FILE|JSON", group = "variants")]
    sma: Option<String>,
    /// A table with a column of positions for each variant
    #[arg(long, value_name = "FILE", group = "variants")]
    signals: Option<PathBuf>,
    /// Python code that maps bars and parameters to positions
    #[arg(long, value_name = "FILE[:FUNC]", group = "variants", requires = "grid")]
    strategy: Option<PathBuf>,
    /// Values to try for the strategy's parameters, as in {"fast": [10, 20], "slow": [50, 100]}
    #[arg(long, value_name = "FILE|JSON", conflicts_with_all = ["sma", "signals"])]
    grid: Option<String>,
    /// Sweep only the first 70% of the bars, and rescore the best five on the rest
    #[arg(long)]
    holdout: bool,
    /// Multiplies every position
    #[arg(long, value_name = "X", default_value_t = 1.0, help_heading = "Execution")]
    size_fraction: f64,
    /// The share of each position that is filled
    #[arg(long, value_name = "X", default_value_t = 1.0, help_heading = "Execution")]
    fill_fraction: f64,
    /// Market impact per side, on top of slippage
    #[arg(long, value_name = "BPS", default_value_t = 0.0, help_heading = "Execution")]
    impact_bps: f64,
    /// Open trades only on bars stamped within these times of day, as in 09:30-16:00
    #[arg(long, value_name = "FROM-TO", help_heading = "Execution")]
    session: Option<String>,
    #[command(flatten)]
    execution: ExecutionFlags,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    books: LedgerFlag,
    /// Strategy processes at a time [default: one per core]
    #[arg(long, value_name = "N", help_heading = "Running")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    sandbox: SandboxFlags,
    #[command(flatten)]
    format: FormatFlags,
    /// Save every variant's figures: as CSV if the name ends in .csv, else all of it as JSON
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Save the best variant's trades as CSV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    trades: Option<PathBuf>,
    /// Write the report, with the parameter map: one HTML file, with no scripts
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    html: Option<PathBuf>,
}

impl Sweep {
    pub fn run(self) -> Result<u8> {
        let request = self.request()?;
        refuse_repeats([&self.out, &self.trades, &self.html].into_iter().flatten().map(Path::new))?;
        let inputs = self.inputs(&request);
        let open = |flag, kind, path: &Option<PathBuf>| {
            path.as_ref().map(|path| Destination::for_flag(flag, kind, path, &inputs)).transpose()
        };
        let (out, trades) =
            (open("--out", Kind::Sweep, &self.out)?, open("--trades", Kind::Trades, &self.trades)?);
        let page = open("--html", Kind::Report, &self.html)?;
        let (table, journal) = progress::shown(|bar| veridic::sweep::sweep(&request, bar))?;
        if let Some(out) = out {
            let ending = self.out.as_ref().and_then(|path| path.extension());
            let is_csv = ending.is_some_and(|it| it.eq_ignore_ascii_case("csv"));
            out.write(&if is_csv { export::sweep(&table) } else { output::to_json(&table)? })?;
        }
        if let Some(trades) = trades {
            trades.write(&export::journal(&journal))?;
        }
        if let Some(page) = page {
            page.write(&html::sweep(&table))?;
        }
        match self.format.is_json() {
            true => output::print_json(&table)?,
            false => output::print(&output::screen().sweep(&table))?,
        }
        Ok(0)
    }

    fn request(&self) -> Result<Request> {
        let variants = match (&self.sma, self.strategy.as_deref().map(code), &self.grid) {
            (Some(windows), ..) => Variants::Averages(Grid::read("--sma", windows)?),
            (_, Some(Subject::Code { file, function }), Some(grid)) => {
                Variants::Code { file, function, grid: Grid::read("--grid", grid)? }
            }
            _ => Variants::Positions(self.signals.clone().unwrap_or_default()),
        };
        Ok(Request {
            ohlcv: self.ohlcv.clone(),
            reading: self.reading.options(),
            variants,
            execution: self.execution.execution()?,
            trading: Trading {
                size_fraction: self.size_fraction,
                fill_fraction: self.fill_fraction,
                impact_bps: self.impact_bps,
                session: self.session.clone(),
            },
            holdout: self.holdout,
            ledger: self.books.path(),
            charts: self.html.is_some(),
            journal: self.trades.is_some(),
            running: Running { jobs: self.jobs.map(NonZeroUsize::get), ..self.sandbox.running() },
        })
    }

    fn inputs<'a>(&'a self, request: &'a Request) -> Vec<&'a Path> {
        let subject = match &request.variants {
            Variants::Positions(file) | Variants::Code { file, .. } => Some(file),
            Variants::Averages(_) => None,
        };
        let files = subject.into_iter().chain([&request.ohlcv]).chain(&request.running.allow);
        let files = files.chain(&request.ledger);
        let file_or_text = [&self.execution.costs_file, &self.sma, &self.grid];
        files.map(Path::new).chain(file_or_text.into_iter().flatten().map(Path::new)).collect()
    }
}
