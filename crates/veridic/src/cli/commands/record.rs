use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use veridic::Result;
use veridic::quotes::recorder::{self, Request, STREAM_URL, TIME_URL};
use veridic_model::text::counted;

use crate::cli::flags::{FormatFlags, seconds};
use crate::cli::output;

/// Record Binance USD-M futures quotes with the time that each took to arrive, for verify --quotes
#[derive(Debug, Args)]
#[command(
    after_help = "It connects to the exchange, with no key. Rows are written as they arrive, \
                        so Ctrl-C loses none."
)]
pub struct Record {
    /// As in BTCUSDT, or BTCUSDT,ETHUSDT
    #[arg(long, value_name = "SYMBOL,...", value_delimiter = ',', required = true)]
    symbol: Vec<String>,
    /// How long to record
    #[arg(long, value_name = "N", default_value = "600", value_parser = seconds)]
    seconds: Duration,
    /// The CSV file to write, which must not exist
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The exchange's streams. Another server needs --time-url too, since latency is on its clock
    #[arg(long, value_name = "URL", default_value = STREAM_URL, requires = "time_url")]
    stream_url: String,
    /// The exchange's clock
    #[arg(long, value_name = "URL", default_value = TIME_URL, requires = "stream_url")]
    time_url: String,
    #[command(flatten)]
    format: FormatFlags,
}

impl Record {
    pub fn run(self) -> Result<u8> {
        let Self { symbol: symbols, seconds: duration, out, stream_url, time_url, format } = self;
        let request = Request { symbols, duration, out, stream_url, time_url };
        let warn = |warning: &str| output::remark(&format!("warning: {warning}"));
        let recorded = recorder::record(&request, &warn)?;
        if format.is_json() {
            return output::print_json(&recorded).map(|()| 0);
        }
        let (quotes, out) =
            (counted(recorded.quotes.values().sum(), "quote"), request.out.display());
        let symbol = match &request.symbols[..] {
            [first, _, ..] => format!(" --symbol {}", first.to_uppercase()),
            _ => String::new(),
        };
        output::print(&format!(
            "Wrote {quotes} to {out}. Each latency is right to within {:.1} ms.\n\
             Next: veridic verify --quotes {out}{symbol} --strategy strategy.py\n",
            recorded.clock_uncertainty_ms
        ))?;
        Ok(0)
    }
}
