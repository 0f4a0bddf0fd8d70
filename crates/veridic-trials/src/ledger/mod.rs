//! The trial ledger: every variant tried on some data, by anyone who shares the file.
//!
//! Record variants before they run, so that a search which is cut short has still tried them.

mod footprint;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use veridic_model::{Bars, sha256};
pub use veridic_proof::log::Fault;
use veridic_proof::log::{self, Locked, Log, Record};

use crate::{Stamp, place};
use footprint::{Footprint, Marks};

/// So that a line stays far under the log's limit.
const PER_ENTRY: usize = 10_000;
const LONGEST_LABEL: usize = 200;

/// One rule that was tried.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub id: String,
    /// For people. It has no part in telling variants apart.
    pub label: String,
}

impl Variant {
    /// `identity` is all that makes the rule what it is, such as a hash of code and its parameters.
    pub fn new(identity: &Value, label: &str) -> Self {
        let id = sha256(identity.to_string().as_bytes())[..24].to_owned();
        Self { id, label: label.chars().take(LONGEST_LABEL).collect() }
    }

    pub fn of_positions(positions: &[f64], label: &str) -> Self {
        Self::new(&json!(veridic_model::sha256_of(positions)), label)
    }
}

/// A variant as the ledger knows it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Trial {
    #[serde(flatten)]
    pub variant: Variant,
    /// Of its first run on this data.
    #[serde(flatten)]
    pub stamp: Stamp,
    /// Per year, from its latest run that gave one.
    pub sharpe: Option<f64>,
}

/// A look at bars that a search had set aside.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    pub variant: Variant,
    pub stamp: Stamp,
}

/// `data` is the id of a footprint in an earlier entry.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Entry {
    Data(Footprint),
    Tried {
        data: String,
        stamp: Stamp,
        variants: Vec<Variant>,
    },
    Scored {
        data: String,
        sharpes: BTreeMap<String, f64>,
    },
    /// `data` are the locked bars, and `table` all those that the choice was made on with them.
    Opened {
        data: String,
        table: Option<String>,
        opening: Opening,
    },
}

impl log::Entry for Entry {
    const KIND: &'static str = "ledger";
}

/// A ledger, as it bears on one table of bars. Each call checks the whole chain.
pub struct Ledger<'a> {
    log: Log<Entry>,
    bars: &'a Bars,
    marks: Marks,
}

impl<'a> Ledger<'a> {
    pub fn default_path() -> PathBuf {
        place::in_project(".veridic/ledger.jsonl")
    }

    /// There is at least one bar. The file is made when something is first recorded.
    pub fn at(path: &Path, bars: &'a Bars) -> Self {
        Self { log: Log::at(path), bars, marks: Marks::of(bars, 0..bars.steps()) }
    }

    /// Each variant that was tried on these bars or on any that overlap them, oldest first. It needs
    /// no right to write.
    pub fn trials(&self) -> Result<Vec<Trial>, Fault> {
        Ok(trials(overlapping(self.log.read()?, &self.marks)))
    }

    /// Adds the variants that are new to these bars, and gives [`Ledger::trials`] with them.
    pub fn record(&self, variants: impl IntoIterator<Item = Variant>) -> Result<Vec<Trial>, Fault> {
        let own = &self.marks.footprint.id;
        let (mut log, mut entries) = self.lock(&self.marks)?;
        let mut known = HashSet::new();
        for entry in &entries {
            // One that is known from other bars is added again: a third table may overlap only these.
            if let Entry::Tried { data, variants, .. } = entry
                && data == own
            {
                known.extend(variants.iter().map(|it| it.id.clone()));
            }
        }
        let new = Vec::from_iter(variants.into_iter().filter(|it| known.insert(it.id.clone())));
        let stamp = Stamp::now();
        for part in new.chunks(PER_ENTRY) {
            let entry =
                Entry::Tried { data: own.clone(), stamp: stamp.clone(), variants: part.to_vec() };
            log.append(&entry)?;
            entries.push(entry);
        }
        Ok(trials(entries))
    }

    /// Notes the Sharpe ratios per year of variants that were recorded.
    pub fn score(&self, sharpes: impl IntoIterator<Item = (Variant, f64)>) -> Result<(), Fault> {
        let (mut log, entries) = self.lock(&self.marks)?;
        let known: HashMap<_, _> =
            trials(entries).into_iter().map(|it| (it.variant.id, it.sharpe)).collect();
        let is_news = |(id, sharpe): &(String, f64)| {
            sharpe.is_finite() && known.get(id) != Some(&Some(*sharpe))
        };
        let new = Vec::from_iter(sharpes.into_iter().map(|it| (it.0.id, it.1)).filter(is_news));
        for part in new.chunks(PER_ENTRY) {
            let (data, sharpes) = (self.marks.footprint.id.clone(), part.iter().cloned().collect());
            log.append(&Entry::Scored { data, sharpes })?;
        }
        Ok(())
    }

    /// Call it before `variant` is scored on the bars from `from_step` on, which are not empty.
    /// Gives the other variants that any of those bars chose or judged before it: unless there are
    /// none, the lockbox is no unseen data. Asking again for the same variant gives the same answer.
    pub fn open_lockbox(&self, from_step: usize, variant: Variant) -> Result<Vec<Opening>, Fault> {
        let locked = Marks::of(self.bars, from_step..self.bars.steps());
        // Puts the table's footprint in the log.
        drop(self.lock(&self.marks)?);
        let (mut log, entries) = self.lock(&locked)?;
        let mut earlier = Vec::new();
        for entry in entries {
            let Entry::Opened { data, opening, .. } = entry else { continue };
            if opening.variant.id != variant.id {
                earlier.push(opening);
            } else if data == locked.footprint.id {
                return Ok(earlier);
            }
        }
        let opening = Opening { variant, stamp: Stamp::now() };
        let table = Some(self.marks.footprint.id.clone());
        log.append(&Entry::Opened { data: locked.footprint.id, table, opening })?;
        Ok(earlier)
    }

    /// Takes the lock, makes sure that the footprint is in the log, and gives the entries about it.
    fn lock(&self, marks: &Marks) -> Result<(Locked<'_, Entry>, Vec<Entry>), Fault> {
        let mut log = self.log.lock()?;
        let entries = overlapping(log.read()?, marks);
        let is_own = |it: &Entry| matches!(it, Entry::Data(data) if data.id == marks.footprint.id);
        if !entries.iter().any(is_own) {
            log.append(&Entry::Data(marks.footprint.clone()))?;
        }
        Ok((log, entries))
    }
}

fn overlapping(records: Vec<Record<Entry>>, marks: &Marks) -> Vec<Entry> {
    let footprints = records.iter().filter_map(|it| match &it.entry {
        Entry::Data(footprint) => Some(footprint.clone()),
        _ => None,
    });
    let shared = marks.overlapping(&Vec::from_iter(footprints));
    let is_shared = |entry: &Entry| match entry {
        Entry::Data(Footprint { id: data, .. })
        | Entry::Tried { data, .. }
        | Entry::Scored { data, .. } => shared.contains(data),
        Entry::Opened { data, table, .. } => {
            table.iter().chain([data]).any(|it| shared.contains(it))
        }
    };
    records.into_iter().map(|it| it.entry).filter(is_shared).collect()
}

fn trials(entries: Vec<Entry>) -> Vec<Trial> {
    let (mut trials, mut seen, mut scores) = (Vec::new(), HashSet::new(), HashMap::new());
    for entry in entries {
        match entry {
            Entry::Tried { stamp, variants, .. } => {
                let new = variants.into_iter().filter(|it| seen.insert(it.id.clone()));
                trials.extend(new.map(|it| Trial {
                    variant: it,
                    stamp: stamp.clone(),
                    sharpe: None,
                }));
            }
            Entry::Scored { sharpes, .. } => scores.extend(sharpes),
            Entry::Data(_) | Entry::Opened { .. } => {}
        }
    }
    trials.iter_mut().for_each(|trial| trial.sharpe = scores.get(&trial.variant.id).copied());
    trials
}
