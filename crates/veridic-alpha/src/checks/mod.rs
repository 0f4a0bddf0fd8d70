//! The checks, a file for each family. Each family lists its rules at the top.

mod attribution;
mod book;
mod buckets;
mod costs;
mod liquidity;
mod nulls;
mod prediction;
mod risk;
mod robustness;
mod search;
mod universe;

use std::collections::BTreeMap;

use serde_json::Value;
use veridic_model::chart::Chart;
use veridic_model::table::Table;
use veridic_model::text::{count, counted};
use veridic_model::{Category, Check, Status};
use veridic_strategy::performance::as_sentence;

use crate::Study;

/// The signal and its trading: all that `--signal-only` runs.
const REDUCED: [&[Rule]; 5] =
    [prediction::RULES, buckets::RULES, nulls::PLACEBO, costs::RULES, liquidity::RULES];
const REST: [&[Rule]; 7] = [
    attribution::RULES,
    book::RULES,
    search::RULES,
    risk::RULES,
    nulls::MARKET,
    robustness::RULES,
    universe::RULES,
];

/// The headings of the report.
const PREDICTION: &str = "Prediction";
const TRADING: &str = "Trading";
const ATTRIBUTION: &str = "Attribution";
const RISK: &str = "Risk";
const ROBUSTNESS: &str = "Robustness";

/// The fewest returns for a regression, or for any other figure of their distribution.
const FEWEST_RETURNS: usize = 60;

const MORE_DATA: &str = "Test the same scores, unchanged, on a longer history or more symbols. \
    Count any variant that you try in --n-trials.";

/// What a check lacks, as in "--aum".
type Needs = String;
type Judged = Result<Finding, Needs>;

/// An id, a category and the function that judges.
struct Rule(&'static str, Category, fn(&Study, &mut Exhibits) -> Judged);

/// What the checks draw.
#[derive(Default)]
pub(crate) struct Exhibits {
    pub charts: Vec<Chart>,
    pub tables: Vec<Table>,
}

/// The facts that a check found, and what is wrong with them, if anything.
struct Finding {
    status: Status,
    facts: String,
    /// The problem, and the next action.
    problem: Option<(&'static str, &'static str)>,
    /// The failure rests on an assumption, so it asks for evidence and does not reject.
    is_unproven: bool,
    details: BTreeMap<String, Value>,
}

impl Finding {
    /// A pass, unless a condition that follows says otherwise. Of several, the first worst counts.
    fn of(facts: String) -> Self {
        let details = BTreeMap::new();
        Self { status: Status::Pass, facts, problem: None, is_unproven: false, details }
    }

    fn info(facts: String) -> Self {
        Self { status: Status::Info, ..Self::of(facts) }
    }

    fn warn_if(self, holds: bool, problem: &'static str, next: &'static str) -> Self {
        match holds && self.problem.is_none() {
            true => Self { status: Status::Warn, problem: Some((problem, next)), ..self },
            false => self,
        }
    }

    fn fail_if(self, holds: bool, problem: &'static str, next: &'static str) -> Self {
        match holds && self.status != Status::Fail {
            true => Self { status: Status::Fail, problem: Some((problem, next)), ..self },
            false => self,
        }
    }

    /// Withholds the pass. It comes after any `fail_if`, which outranks it.
    fn doubt_if(self, holds: bool, problem: &'static str, next: &'static str) -> Self {
        match holds && self.status != Status::Fail {
            true => Self { is_unproven: true, ..self.fail_if(true, problem, next) },
            false => self,
        }
    }

    fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.details.insert(key.to_owned(), value.into());
        self
    }
}

impl Rule {
    fn check(&self, study: &Study, exhibits: &mut Exhibits) -> Check {
        let Self(id, category, judge) = *self;
        as_sentence(match judge(study, exhibits) {
            Err(needs) => category.skip(id, format!("not assessed: it needs {needs}")),
            Ok(Finding { status, facts, problem, is_unproven, details }) => {
                let category = if is_unproven { Category::Statistics } else { category };
                let summary = problem.map_or(facts.clone(), |it| format!("{}: {facts}", it.0));
                let next_action = problem.map(|it| it.1.to_owned());
                Check { status, next_action, details, ..category.pass(id, summary) }
            }
        })
    }
}

fn rules() -> impl Iterator<Item = &'static Rule> {
    REDUCED.into_iter().chain(REST).flatten()
}

/// Those of the signal itself. A certificate also has the checks of the data, the code and the books.
pub fn check_ids() -> impl Iterator<Item = &'static str> {
    rules().map(|rule| rule.0)
}

impl Study {
    /// One check alone.
    pub fn check(&self, id: &str) -> Option<Check> {
        Some(rules().find(|rule| rule.0 == id)?.check(self, &mut Exhibits::default()))
    }

    pub(crate) fn checks(&self, exhibits: &mut Exhibits) -> Vec<Check> {
        let reduced = REDUCED.iter().map(|family| family.len()).sum();
        let run = if self.settings.signal_only { reduced } else { usize::MAX };
        let check = |(at, rule): (usize, &Rule)| match at < run {
            true => rule.check(self, exhibits),
            false => rule.1.skip(rule.0, "Not assessed: it needs a run without --signal-only."),
        };
        rules().enumerate().map(check).collect()
    }

    /// The gross returns, if they are enough for a statistic.
    fn sample(&self) -> Result<&[f64], Needs> {
        enough(self.gross.len(), FEWEST_RETURNS, "return").map(|()| &self.gross[..])
    }

    /// Their Sharpe ratio per year.
    fn gross_sharpe(&self) -> Result<f64, Needs> {
        self.sharpe(self.sample()?).ok_or_else(varying)
    }

    /// Each use of random numbers has its own `purpose`, so that none repeats another's draws.
    fn seed(&self, purpose: u8) -> u64 {
        u64::from(self.settings.seed) << 8 | u64::from(purpose)
    }
}

fn enough(found: usize, fewest: usize, noun: &str) -> Result<(), Needs> {
    let needs = || format!("{}, and there are {}", counted(fewest, noun), count(found));
    if found >= fewest { Ok(()) } else { Err(needs()) }
}

fn varying() -> Needs {
    "returns that vary".to_owned()
}

/// A t statistic or a Sharpe ratio, which an exact fit makes endless.
fn ratio(value: f64) -> String {
    match value {
        _ if value.is_nan() => "undefined".to_owned(),
        1000.0.. => "over 1,000".to_owned(),
        ..=-1000.0 => "under -1,000".to_owned(),
        _ => format!("{value:.2}"),
    }
}

/// The places of the lowest `share` of the values, and at least of one.
fn worst(values: &[f64], share: f64) -> Vec<usize> {
    let mut order = Vec::from_iter(0..values.len());
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    order.truncate((values.len() as f64 * share).ceil() as usize);
    order
}

fn picked(values: &[f64], places: &[usize]) -> Vec<f64> {
    places.iter().map(|&at| values[at]).collect()
}

/// The highest less the lowest, and the two.
fn range(values: &[f64]) -> (f64, [f64; 2]) {
    let [low, high] = [f64::min, f64::max].map(|pick| values.iter().copied().fold(f64::NAN, pick));
    (high - low, [low, high])
}

fn share_above_zero(values: &[f64]) -> f64 {
    values.iter().filter(|&&it| it > 0.0).count() as f64 / values.len() as f64
}
