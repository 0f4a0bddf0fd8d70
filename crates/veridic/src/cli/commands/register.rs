use std::path::PathBuf;

use clap::Args;
use veridic::trials::{self, Hypothesis};
use veridic::{Result, Running, Subject};

use super::verify::code;
use crate::cli::flags::{FormatFlags, PythonFlag};
use crate::cli::output;

/// Write a hypothesis down before you test it; gives an id for --registration
#[derive(Debug, Args)]
pub struct Register {
    /// What you expect to find, and why
    #[arg(long, value_name = "TEXT")]
    hypothesis: String,
    /// The code that will be tested; its hash is kept, and it is not run
    #[arg(long, value_name = "FILE[:FUNC]")]
    strategy: Option<PathBuf>,
    /// The values that --grid will try, as in {"fast": [10, 20], "slow": 50}
    #[arg(long, value_name = "FILE|JSON")]
    params: Option<String>,
    /// How many variants you plan to try
    #[arg(long, value_name = "N")]
    n_trials: Option<u64>,
    /// The file of registrations [default: the project's .veridic/registrations.jsonl]
    #[arg(id = "log", long = "file", value_name = "FILE")]
    file: Option<PathBuf>,
    #[command(flatten)]
    interpreter: PythonFlag,
    #[command(flatten)]
    format: FormatFlags,
}

impl Register {
    pub fn run(self) -> Result<u8> {
        let Self { hypothesis, strategy, params, n_trials, file, interpreter, format } = self;
        let subject = strategy.as_deref().map(code);
        let code = match &subject {
            Some(Subject::Code { file, function }) => Some((file.as_path(), function.as_str())),
            _ => None,
        };
        let planned = Hypothesis { hypothesis, code_sha256: None, params, n_trials };
        let running = Running { python: interpreter.python, ..Running::default() };
        let is_default = file.is_none();
        let file = file.unwrap_or_else(trials::Register::default_path);
        let made = trials::register(&file, planned, code, &running)?;
        if format.is_json() {
            return output::print_json(&made).map(|()| 0);
        }
        let (id, shown) = (made.id, file.display());
        let named = if is_default { String::new() } else { format!(" --registrations {shown}") };
        let said =
            format!("Registered {id} in {shown}. Verify with: --ledger --registration {id}{named}");
        output::print(&output::screen().paragraph(&said)).map(|()| 0)
    }
}
