//! A transform, feature selection, target encoding or resampling that saw the test rows.

use std::collections::{BTreeSet, HashSet};

use super::{Case, FOLDS, PROCESS, by_hand};
use crate::capture::{Ancestor, Fit, Part, Trial, What};
use crate::text::Assertion;
use crate::validity::{Finding, Strength};

/// These learn nothing from the rows but which categories or columns exist.
const HARMLESS: &[&str] = &[
    "AdditiveChi2Sampler",
    "Binarizer",
    "DictVectorizer",
    "FeatureHasher",
    "FunctionTransformer",
    "GaussianRandomProjection",
    "HashingVectorizer",
    "LabelBinarizer",
    "LabelEncoder",
    "MissingIndicator",
    "MultiLabelBinarizer",
    "Normalizer",
    "OneHotEncoder",
    "OrdinalEncoder",
    "PolynomialFeatures",
    "RBFSampler",
    "SparseRandomProjection",
];
/// Besides selectors, these learn from the labels.
const SUPERVISED: &[&str] = &[
    "CCA",
    "CatBoostEncoder",
    "GLMMEncoder",
    "JamesSteinEncoder",
    "LeaveOneOutEncoder",
    "LinearDiscriminantAnalysis",
    "MEstimateEncoder",
    "NeighborhoodComponentsAnalysis",
    "PLSCanonical",
    "PLSRegression",
    "PLSSVD",
    "TargetEncoder",
    "WOEEncoder",
];
const IN_A_PIPELINE: &str = "Split first and fit this step on the training rows alone, or put it in a Pipeline with the model.";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Unsupervised,
    Undersampling,
    Supervised,
    Oversampling,
}

pub(super) struct Leak {
    pub kind: Kind,
    pub event: usize,
    pub name: String,
}

/// The gravest leak, with the lines of all of them.
pub(super) fn check(case: &Case, trial: &Trial) -> Option<Finding> {
    let ancestors = case.captured.ancestors(&trial.test);
    let applied: BTreeSet<usize> = ancestors.iter().flat_map(|it| &it.steps).copied().collect();
    let mut leaks: Vec<Leak> =
        applied.into_iter().filter_map(|step| fitted_step(case, step, &ancestors)).collect();
    let picked = by_hand::ranked_columns(case, &ancestors)
        .or_else(|| by_hand::correlated_columns(case, trial));
    leaks.extend(picked.filter(|new| leaks.iter().all(|it| it.event != new.event)));
    if leaks.is_empty() {
        leaks.extend(by_hand::standardised(case, trial));
    }
    leaks.sort_by_key(|it| std::cmp::Reverse(it.kind));
    let Leak { kind, name, .. } = leaks.first()?;
    let (strength, corrected) =
        judge(case, *kind, leaks.iter().all(|it| is_applied(case, it.event)));
    let (summary, next) = match kind {
        Kind::Oversampling => (
            format!(
                "{name} ran before the split, so the test rows have copies or close kin among the training rows."
            ),
            "Split first and oversample the training rows alone, or use imbalanced-learn's Pipeline.",
        ),
        Kind::Undersampling => (
            format!(
                "{name} ran before the split, so the test rows do not have the data's mix of classes."
            ),
            "Split first and resample the training rows alone.",
        ),
        Kind::Supervised => {
            (format!("{name} was fitted on the test rows and their labels."), IN_A_PIPELINE)
        }
        Kind::Unsupervised => (format!("{name} was fitted on the test rows too."), IN_A_PIPELINE),
    };
    let place = |leak: &Leak| {
        let at = case.at(leak.event, &format!("{} sees the test rows", leak.name))?;
        Some(by_hand::line_of(leak, &at, case.context.run).unwrap_or(at))
    };
    let locations = leaks.iter().filter_map(place).collect();
    Some(
        Finding { locations, ..case.finding(PROCESS, strength, summary, next) }
            .corrected_to(corrected),
    )
}

fn judge(case: &Case, kind: Kind, can_refit: bool) -> (Strength, Option<f64>) {
    let mut refit = case.plan().filter(|_| can_refit);
    if let Some(refit) = &mut refit {
        refit.with_control = kind == Kind::Unsupervised;
        if matches!(kind, Kind::Oversampling | Kind::Undersampling) {
            // The project's own split is of other rows.
            refit.deal(FOLDS);
        }
    }
    let scores =
        refit.and_then(|it| case.captured.refit(&it, case.context.candidate, case.project));
    let value = case.context.value;
    let least = case.context.material_gain();
    let is_material = scores.is_some_and(|(clean, control)| {
        case.context.gain(value, clean).min(case.context.gain(control.unwrap_or(value), clean))
            > least
    });
    let is_grave =
        kind >= Kind::Supervised || is_material || case.context.claim.asserts(Assertion::LeakFree);
    (if is_grave { Strength::Authoritative } else { Strength::Soft }, scores.map(|it| it.0))
}

/// Whether the fit's own `transform` made the model's input, so that a refit can replay it.
fn is_applied(case: &Case, fit: usize) -> bool {
    case.captured
        .events_of(What::step)
        .any(|(step, _)| case.captured.fit_of_step(step).is_some_and(|it| it.0 == fit))
}

/// A step on the way to the test rows, whose `fit` was given a table that they came from.
fn fitted_step(case: &Case, step: usize, ancestors: &[Ancestor]) -> Option<Leak> {
    let (event, fit) = case.captured.fit_of_step(step)?;
    ancestors.iter().find(|it| Some(it.table) == fit.table && it.steps.contains(&step))?;
    if let Some(resample) = case.captured.resample_at(step) {
        let (input, output) =
            (case.captured.table(resample.table)?, case.captured.table(resample.output)?);
        let originals: HashSet<&u64> = input.hashes.iter().collect();
        let adds =
            output.rows() > input.rows() || output.hashes.iter().any(|it| !originals.contains(it));
        let kind = if adds { Kind::Oversampling } else { Kind::Undersampling };
        return Some(Leak { kind, event, name: fit.model.class.clone() });
    }
    let learning = fit.model.parts.iter().filter(|it| !HARMLESS.contains(&it.class.as_str()));
    let (kind, part) =
        learning.map(|part| (kind_of(part, fit), part)).rev().max_by_key(|it| it.0)?;
    Some(Leak { kind, event, name: part.class.clone() })
}

pub(super) fn kind_of(part: &Part, fit: &Fit) -> Kind {
    let uses_labels = part.selects && part.class != "VarianceThreshold"
        || SUPERVISED.contains(&part.class.as_str());
    if uses_labels && fit.target.is_some() { Kind::Supervised } else { Kind::Unsupervised }
}
