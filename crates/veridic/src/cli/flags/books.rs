use std::path::PathBuf;

use clap::Args;
use veridic::trials::{Books, Ledger, Register, Store};

#[derive(Debug, Args)]
#[command(next_help_heading = "Evidence")]
pub struct LedgerFlag {
    /// Record each variant in a ledger, and count all that it has on this data [default file:
    /// the project's .veridic/ledger.jsonl]
    #[arg(long, value_name = "FILE")]
    ledger: Option<Option<PathBuf>>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Evidence")]
pub struct BookFlags {
    #[command(flatten)]
    own: LedgerFlag,
    /// Count a tracker's runs: mlflow:PATH[:EXPERIMENT], optuna:PATH[:STUDY], wandb:EXPORT, ray:DIR,
    /// csv:FILE or ledger:FILE; repeat it for more
    #[arg(long, value_name = "TRACKER:PATH")]
    trials_from: Vec<Store>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Evidence")]
pub struct RegistrationFlags {
    /// Say whether this run is the one that `veridic register` gave this id to
    #[arg(long, value_name = "ID")]
    registration: Option<String>,
    /// The file of registrations [default: the project's .veridic/registrations.jsonl]
    #[arg(long, value_name = "FILE", requires = "registration")]
    registrations: Option<PathBuf>,
}

impl LedgerFlag {
    pub fn path(&self) -> Option<PathBuf> {
        self.ledger.clone().map(|named| named.unwrap_or_else(Ledger::default_path))
    }

    pub fn books(&self) -> Books {
        Books { ledger: self.path(), ..Books::default() }
    }
}

impl BookFlags {
    pub fn books(&self) -> Books {
        Books { stores: self.trials_from.clone(), ..self.own.books() }
    }

    /// For work that opens a lockbox: a ledger that `repair` would consult has to learn of it.
    pub fn books_with_any_ledger_here(&self) -> Books {
        let here = Some(Ledger::default_path()).filter(|it| it.exists());
        Books { ledger: self.own.path().or(here), ..self.books() }
    }
}

impl RegistrationFlags {
    pub fn added_to(&self, books: Books) -> Books {
        let file = self.registrations.clone().unwrap_or_else(Register::default_path);
        Books { registration: self.registration.clone().map(|id| (file, id)), ..books }
    }
}
