//! One way to recompute a number, and what that number is about.

use std::collections::BTreeMap;
use std::sync::Arc;

use veridic_metrics::registry::{Column, Convention, Family, Inputs, Metric, Role, Undefined};
use veridic_model::{Grade, Labels, Location};

#[derive(Debug, Clone)]
pub struct Candidate {
    pub metric: &'static Metric,
    /// The raw values. Cross-validation has one entry per fold, and its value is their mean.
    pub folds: Vec<Fold>,
    /// The convention that the project used, or that the data calls for.
    pub convention: Convention,
    /// The project's own result, in the metric's unit and sign.
    pub produced: Option<f64>,
    pub grade: Grade,
    /// Some input was a 32-bit float, which widens the numeric noise.
    pub single_precision: bool,
    pub origin: Origin,
    /// The column or variable behind each role, by the role's name.
    pub columns: BTreeMap<String, String>,
    pub about: About,
}

impl Candidate {
    pub fn value(&self) -> Result<f64, Undefined> {
        self.value_under(&self.convention)
    }

    pub fn value_under(&self, convention: &Convention) -> Result<f64, Undefined> {
        Ok(self.fold_values(convention)?.iter().sum::<f64>() / self.folds.len() as f64)
    }

    pub fn fold_values(&self, convention: &Convention) -> Result<Vec<f64>, Undefined> {
        if self.folds.is_empty() {
            return Err(Undefined::new("there are no rows"));
        }
        self.folds.iter().map(|fold| self.metric.compute(&fold.inputs(), convention)).collect()
    }

    /// It measures a model's predictions against the truth.
    pub fn scores_a_model(&self) -> bool {
        scores_a_model(self.metric)
    }

    pub fn rows(&self) -> usize {
        let firsts = self.folds.iter().filter_map(|fold| fold.0.first());
        firsts.map(|(_, data)| data.column().rows()).sum()
    }
}

pub(crate) fn scores_a_model(metric: &Metric) -> bool {
    use Family::*;
    matches!(metric.family, Classification | Regression | Forecasting | LlmEval)
}

/// A column for each role.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Fold(pub Vec<(Role, Data)>);

impl Fold {
    /// Ranked results, from the rank of each query's one answer. NaN is an answer never found.
    pub(crate) fn of_first_hits(ranks: &[f64]) -> Self {
        let column =
            |of: fn((usize, &f64)) -> f64| Vec::from_iter(ranks.iter().enumerate().map(of)).into();
        Self(vec![
            (Role::Query, column(|(row, _)| row as f64)),
            (Role::Rank, column(|(_, rank)| if rank.is_nan() { 1.0 } else { *rank })),
            (Role::Relevance, column(|(_, rank)| f64::from(!rank.is_nan()))),
        ])
    }

    pub fn inputs(&self) -> Inputs<'_> {
        self.0.iter().map(|(role, data)| (*role, data.column())).collect()
    }

    pub fn get(&self, role: Role) -> Option<&Data> {
        self.0.iter().find(|(held, _)| *held == role).map(|(_, data)| data)
    }
}

/// The values of a [`Column`], which candidates share without copying.
#[derive(Debug, Clone, PartialEq)]
pub enum Data {
    Numbers(Arc<Vec<f64>>),
    Labels(Arc<Labels>),
    Matrix { values: Arc<Vec<f64>>, width: usize },
}

impl Data {
    pub fn column(&self) -> Column<'_> {
        match self {
            Self::Numbers(values) => Column::Numbers(values),
            Self::Labels(labels) => Column::Labels(labels),
            Self::Matrix { values, width } => Column::Matrix { values, width: *width },
        }
    }

    /// A number for each row, equal where the values are, in any column. A missing value has none.
    pub(crate) fn keys(&self) -> Option<Vec<Option<u64>>> {
        // Readers of text differ in a number's last digits, and some keep only 32 bits.
        let of_number = |it: f64| (!it.is_nan()).then(|| u64::from((it as f32 + 0.0).to_bits()));
        let of_text = |it: &String| match it.parse() {
            Ok(number) => of_number(number),
            Err(_) => (!it.is_empty()).then(|| xxhash_rust::xxh3::xxh3_64(it.as_bytes())),
        };
        match self {
            Self::Numbers(values) => Some(values.iter().copied().map(of_number).collect()),
            Self::Labels(labels) => {
                let keys = Vec::from_iter(labels.names.iter().map(of_text));
                Some(labels.codes.iter().map(|&code| keys[code as usize]).collect())
            }
            Self::Matrix { .. } => None,
        }
    }
}

impl From<Vec<f64>> for Data {
    fn from(values: Vec<f64>) -> Self {
        Self::Numbers(Arc::new(values))
    }
}

impl From<Labels> for Data {
    fn from(labels: Labels) -> Self {
        Self::Labels(Arc::new(labels))
    }
}

/// Where the raw values came from.
#[derive(Debug, Clone, PartialEq)]
pub enum Origin {
    /// A captured call. `sequence` orders the calls of a run and identifies this one.
    Call { function: String, sequence: u64, location: Option<Location> },
    /// Files, relative to the project. `written` is false when the run only read them all.
    Tables { files: Vec<String>, written: bool },
}

/// What tells one candidate from another. Claims are matched to this, never to values.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct About {
    /// Every name of the model: its classes, the last step of a pipeline first, then its variable
    /// or its key in a table.
    pub model: Vec<String>,
    /// The model's settings that differ from their defaults, as in `("max_depth", "3")`.
    pub settings: Vec<(String, String)>,
    /// The rows that were scored, as observed: test rows are those that the model never fitted.
    pub rows: Option<Rows>,
    /// The values that select a part of a table, as in `("region", "north")`.
    pub group: Vec<(String, String)>,
    /// Variables, columns, keys and files that the values passed through.
    pub names: Vec<String>,
    /// The lines of output on which the project printed its result.
    pub printed: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rows {
    /// Rows that the model was fitted on.
    Train,
    /// Held-out rows that the project calls validation rows.
    Validation,
    /// Any other held-out rows.
    Test,
    /// Each row was held out in its own fold.
    CrossValidation,
    /// Fitted and held-out rows together.
    All,
}
