//! Hypotheses, written down before they are tested.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use veridic_model::{Result, bail};
use veridic_proof::log::{Entry, Log};

use crate::{Stamp, place};

const ID_DIGITS: usize = 12;
/// A certificate quotes it.
const LONGEST_HYPOTHESIS: usize = 2000;

/// What is going to be tested.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Hypothesis {
    pub hypothesis: String,
    /// Of the code, without its comments and layout.
    pub code_sha256: Option<String>,
    /// A grid, as JSON text.
    pub params: Option<String>,
    /// How many variants are planned.
    pub n_trials: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Written {
    #[serde(flatten)]
    planned: Hypothesis,
    #[serde(flatten)]
    stamp: Stamp,
}

impl Entry for Written {
    const KIND: &'static str = "registrations";
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Registration {
    /// The start of its entry's hash, which covers every earlier entry too.
    pub id: String,
    #[serde(flatten)]
    pub planned: Hypothesis,
    pub registered_at: jiff::Timestamp,
}

pub struct Register {
    path: PathBuf,
    log: Log<Written>,
}

impl Register {
    pub fn default_path() -> PathBuf {
        place::in_project(".veridic/registrations.jsonl")
    }

    pub fn at(path: &Path) -> Self {
        Self { path: path.to_owned(), log: Log::at(path) }
    }

    pub fn add(&self, planned: Hypothesis) -> Result<Registration> {
        if !(1..=LONGEST_HYPOTHESIS).contains(&planned.hypothesis.trim().chars().count()) {
            bail!("--hypothesis must say what you expect to find, in up to 2,000 characters");
        } else if planned.n_trials == Some(0) {
            bail!("--n-trials is 0; give the number of variants that you plan to try");
        }
        let mut log = self.log.lock()?;
        // An id from a broken chain could never be used.
        log.each(drop)?;
        let written = Written { planned, stamp: Stamp::now() };
        Ok(registration(&log.append(&written)?.hash, written))
    }

    pub fn find(&self, id: &str) -> Result<Registration> {
        let records = self.log.read()?.into_iter();
        let all = Vec::from_iter(records.map(|it| registration(&it.hash, it.entry)));
        let file = self.path.display();
        match (all.iter().find(|it| it.id == id), all.last()) {
            (Some(found), _) => Ok(found.clone()),
            (None, Some(last)) => {
                bail!("--registration: {file} has no `{id}`. Its latest is `{}`.", last.id)
            }
            (None, None) => bail!(
                "--registration: {file} holds no registration. Make one with `veridic register`, \
                 or name its file with --registrations."
            ),
        }
    }
}

fn registration(hash: &str, Written { planned, stamp }: Written) -> Registration {
    Registration { id: hash[..ID_DIGITS].to_owned(), planned, registered_at: stamp.at }
}
