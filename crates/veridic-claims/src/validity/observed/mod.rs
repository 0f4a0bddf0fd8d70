//! Leakage and process leakage as the run itself showed them, with nothing declared.
//!
//! Kaufman, Rosset, Perlich and Stitelman (2012) for the first. Ambroise and McLachlan (2002) and
//! Cawley and Talbot (2010) for the second.

mod by_hand;
mod order;
mod picking;
mod predictions;
mod rows;
mod steps;
mod target;

use veridic_model::{Category, Location};

use super::{Context, Finding, Report, Strength};
use crate::capture::{Captured, Reading, Refit, Trial};
use crate::run::Project;
use crate::text::Assertion;
pub(super) use rows::without_rows;
pub(super) use target::gives_away;

const LEAKAGE: &str = "leakage";
const PROCESS: &str = "process_leakage";
/// For a refit that cannot keep the project's own split.
const FOLDS: usize = 5;

/// What the checks look at: one claim, and how the run came by its predictions.
struct Case<'a> {
    context: &'a Context<'a>,
    captured: &'a Captured,
    project: &'a Project,
    reading: &'a Reading,
    /// Every reading of the claim's metric.
    others: &'a [Reading],
}

/// Empty for a candidate that capture did not give. Computing a score without a leak may run the
/// project once more.
pub fn observed(context: &Context, captured: &Captured, project: &Project) -> Report {
    let mut report = Report::default();
    let Some((readings, place)) = captured.readings_around(context.candidate) else {
        return report;
    };
    let case = Case { context, captured, project, reading: &readings[place], others: &readings };
    report.findings.extend(predictions::check(&case));
    if !context.asserts(Assertion::HeldOut) {
        return report;
    }
    report.findings.extend(picking::check(&case));
    let Some(trial) = case.reading.trials.first() else { return report };
    let steps = steps::check(&case, trial);
    // Oversampled copies are shared rows too, and the resampler is the line to fix.
    let is_explained = steps.iter().any(|it| it.strength == Strength::Authoritative);
    let shared = if is_explained && captured.rows_scored(trial) == crate::Rows::Test {
        None
    } else {
        rows::check(&case)
    };
    let order = if shared.is_none() { order::check(&case, trial) } else { None };
    report
        .findings
        .extend(shared.into_iter().chain(steps).chain(target::check(&case, trial)).chain(order));
    let passes = [
        (
            LEAKAGE,
            "No test row was fitted, beyond twins that chance explains, and no feature gives the target away.",
        ),
        (PROCESS, "No recorded step was fitted on test rows, and no model was picked on them."),
    ];
    let clean =
        passes.into_iter().filter(|(id, _)| report.findings.iter().all(|it| it.family != *id));
    report.checks = clean.map(|(id, summary)| Category::Claim.pass(id, summary)).collect();
    report
}

impl Case<'_> {
    fn finding(
        &self,
        family: &'static str,
        strength: Strength,
        summary: String,
        next: &str,
    ) -> Finding {
        Finding {
            family,
            strength,
            contradicts: vec![Assertion::HeldOut, Assertion::LeakFree, Assertion::Generalises],
            summary,
            next_action: next.to_owned(),
            locations: Vec::new(),
            corrected: None,
        }
    }

    fn at(&self, event: usize, note: &str) -> Option<Location> {
        Some(Location { note: note.to_owned(), ..self.captured.location(event)? })
    }

    /// The same folds again, unless the project scores something else than its model's output.
    fn plan(&self) -> Option<Refit> {
        self.captured
            .plan_refit(&self.reading.trials)
            .filter(|_| self.captured.is_raw_output(self.context.candidate.metric, self.reading))
    }

    fn refit(&self, refit: &Refit) -> Option<f64> {
        Some(self.captured.refit(refit, self.context.candidate, self.project)?.0)
    }

    fn model_name(&self, trial: &Trial) -> &str {
        let model = self.captured.model_at(trial.fit);
        model.and_then(|it| it.parts.last()).map_or("the model", |it| &it.class)
    }
}

/// Pearson's r.
fn correlation(x: &[f64], y: &[f64]) -> f64 {
    use veridic_metrics::registry::{self, Convention, Inputs, Role};
    let inputs = Inputs::new().with(Role::X, x).with(Role::Y, y);
    registry::get("correlation")
        .and_then(|it| it.compute(&inputs, &Convention::new()).ok())
        .unwrap_or(0.0)
}
