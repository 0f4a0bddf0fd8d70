//! Predictions that are not what they pass for: the labels themselves, or no model's work.

use super::{Case, LEAKAGE};
use crate::capture::{Rowwise, What, pair_roles};
use crate::text::Assertion;
use crate::validity::{Finding, Strength};
use crate::{Candidate, Data};

/// An honest model may get this few rows all right.
const MIN_ROWS: usize = 8;
/// Of the latest predictions, so many are compared with the scored ones.
const MOST_OUTPUTS: usize = 64;

pub(super) fn check(case: &Case) -> Option<Finding> {
    let finding =
        labels_as_predictions(case).or_else(|| unmade(case)).or_else(|| untrue_function(case))?;
    let locations = Vec::from_iter(case.captured.location(case.reading.event));
    Some(Finding { contradicts: Vec::new(), locations, ..finding })
}

/// Whether a model was fitted, and rows as many as these were set aside or predicted.
fn has_fitted_a_model(case: &Case) -> bool {
    let rows = case.context.candidate.folds[0].0[0].1.rows();
    let mut sides = case.captured.events_of(What::split).flat_map(|(_, split)| &split.sides);
    let is_set_aside = sides.any(|it| it.target.as_ref().is_some_and(|it| it.rows() == rows));
    if !is_set_aside && case.captured.events_of(What::predict).all(|it| it.1.output.rows() != rows)
    {
        return false;
    }
    let steps: Vec<_> =
        case.captured.events_of(What::step).filter_map(|(_, step)| step.fit).collect();
    let is_step = |place| {
        steps.iter().any(|&id| case.captured.find(id, What::fit).is_some_and(|it| it.0 == place))
    };
    case.captured
        .events_of(What::fit)
        .any(|(place, fit)| fit.target.is_some() && fit.kept.is_none() && !is_step(place))
}

fn labels_as_predictions(case: &Case) -> Option<Finding> {
    let (truth, guess) = pair_roles(case.context.candidate.metric)?;
    let (truth, guess) = (case.reading.input(truth)?, case.reading.input(guess)?);
    if truth.data != guess.data {
        return None;
    }
    let is_one_object = guess.names.first().is_some_and(|name| truth.names.first() == Some(name))
        && guess.maker.is_none();
    let strength = match case.reading.model {
        _ if is_one_object => Strength::Authoritative,
        Some(_) => return None,
        None if has_fitted_a_model(case) => Strength::Authoritative,
        None if truth.data.rows() >= MIN_ROWS => Strength::Inferred,
        None => Strength::Soft,
    };
    let summary = match is_one_object {
        true => "The labels are scored against themselves.",
        false => {
            "The predictions equal the labels in every row, and no model was seen to make them."
        }
    };
    let next = "Score the output of the model's `predict` against the labels.";
    Some(case.finding(LEAKAGE, strength, summary.to_owned(), next))
}

/// Blends and rules are honest, so this is a caveat unless the step that was not seen made the score.
fn unmade(case: &Case) -> Option<Finding> {
    let guess = &case.reading.input(pair_roles(case.context.candidate.metric)?.1)?.data;
    let numbers = guess.numbers()?;
    if case.reading.model.is_some()
        || !has_fitted_a_model(case)
        || numbers.iter().all(|it| *it == numbers[0])
    {
        return None;
    }
    let outputs = outputs_like(case, guess);
    let (strength, summary) = match overwritten(case, &numbers, &outputs) {
        Some(rows) => (
            Strength::Inferred,
            format!(
                "The scored predictions are a model's output with {rows} of its errors replaced by the true values, and no other change."
            ),
        ),
        None => {
            let is_denied = case.context.claim.asserts(Assertion::LeakFree)
                && !outputs.iter().any(|it| scores_as_well(case, it));
            let summary = "The scored predictions are not the output of any fitted model, so it could not be checked which rows they were made from.";
            (if is_denied { Strength::Inferred } else { Strength::Soft }, summary.to_owned())
        }
    };
    let next = "Score a model's output as it is, or put the blend or rule in a class with `fit` and `predict`.";
    Some(case.finding(LEAKAGE, strength, summary, next))
}

/// What the models gave for as many rows: each column, and the likeliest class of several.
fn outputs_like(case: &Case, guess: &Data) -> Vec<Data> {
    let earlier = case.captured.events_of(What::predict).filter(|it| it.0 < case.reading.event);
    let alike = earlier.rev().map(|it| &it.1.output).filter(|it| it.rows() == guess.rows());
    let forms = |output: &Data| match output.largest_columns() {
        Some(classes) => {
            let columns = output.columns().into_iter().chain([classes]).map(Data::Numbers);
            columns.chain([output.clone()]).collect()
        }
        None => vec![output.clone()],
    };
    alike.take(MOST_OUTPUTS).filter_map(|it| case.captured.data(it)).flat_map(forms).collect()
}

/// In how many rows one model's output was changed, if it was always to the truth, and often where
/// no model had that. An honest rule spoils some rows too.
fn overwritten(case: &Case, guess: &[f64], outputs: &[Data]) -> Option<usize> {
    let truth = case.reading.input(pair_roles(case.context.candidate.metric)?.0)?.data.numbers()?;
    let outputs = Vec::from_iter(outputs.iter().filter_map(Rowwise::numbers));
    let rows = || 0..guess.len().min(truth.len());
    let is_right = |row: &usize| guess[*row] == truth[*row];
    let unexplained =
        rows().filter(is_right).filter(|&row| outputs.iter().all(|it| it[row] != guess[row]));
    if unexplained.count() < MIN_ROWS {
        return None;
    }
    // Any good predictions improve on a constant baseline in this way.
    let mut varied = outputs.iter().filter(|output| output.iter().any(|it| *it != output[0]));
    varied.find_map(|output| {
        let changed = Vec::from_iter(rows().filter(|&row| output[row] != guess[row]));
        changed.iter().all(is_right).then_some(changed.len())
    })
}

/// Whether a model's own output falls short of the value by no more than another sample might.
fn scores_as_well(case: &Case, output: &Data) -> bool {
    let context = case.context;
    let (mut folds, roles) =
        (context.candidate.folds.clone(), pair_roles(context.candidate.metric));
    let columns = folds.iter_mut().flat_map(|fold| &mut fold.0);
    for (_, data) in columns.filter(|(role, _)| roles.is_some_and(|it| it.1 == *role)) {
        *data = output.clone();
    }
    Candidate { folds, ..context.candidate.clone() }.value().is_ok_and(|score| {
        !context.falls_to(score)
            || context.band.is_some_and(|[low, high]| (low..=high).contains(&score))
    })
}

fn untrue_function(case: &Case) -> Option<Finding> {
    let (function, metric) = (&case.reading.function, case.context.candidate.metric.id);
    let summary =
        format!("`{function}` gives the right {metric} on these values, but not on others.");
    let next = format!("Correct `{function}`, which is right here only by chance.");
    case.reading
        .fails_probes
        .then(|| case.finding("metric_function", Strength::Soft, summary, &next))
}
