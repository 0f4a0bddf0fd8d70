//! Everything that stands against a number which reproduces.

use veridic_metrics::registry::Role;
use veridic_model::text::{count, counted};
use veridic_model::{Agreement, Category, Check, Objection, Outcome, Status};

use crate::bind::{self, Offer};
use crate::case::{Case, Track};
use crate::contract::NaPolicy;
use crate::evidence::Evidence;
use crate::lookahead::Probes;
use crate::run::Project;
use crate::scramble::Scrambler;
use crate::text::Assertion;
use crate::validity::{self, Context, Finding, Report, Strength};
use crate::{Origin, Rows, details, literal};

/// Skipping up to this share of the rows moves a share of right answers by a point at most.
const FEW_SKIPPED: f64 = 0.01;

#[derive(Default)]
pub(crate) struct Scrutiny {
    /// The gravest first.
    pub findings: Vec<(Finding, Objection)>,
    /// Those that passed or could not run.
    pub clear: Vec<Check>,
    /// The second engine's value, if it bears out a claim that the first would refute.
    pub dissent: Option<f64>,
}

impl Scrutiny {
    pub fn of(
        case: &Case,
        evidence: &Evidence,
        project: &Project,
        probes: &Probes,
        scrambler: &Scrambler,
    ) -> Self {
        let best = case.best().filter(|_| case.agreement() == Agreement::Within);
        let Some((best, value)) = best.and_then(|it| Some((it, it.offer.value()?))) else {
            return Self::of_printed(case, evidence, probes).unwrap_or_default();
        };
        let context = Context {
            claim: &case.question.claim,
            candidate: &case.best_witness().unwrap_or(best.offer).candidate,
            value,
            tolerance: best.target.tolerance() / best.target.scale,
            band: best.offer.band(),
            baselines: &bind::baselines(best.offer, evidence),
            contract: evidence.contract,
            run: &evidence.run,
        };
        let observed = validity::observed(&context, &evidence.captured, project);
        let Report { mut findings, checks } =
            observed.and(validity::review(&context, &evidence.memo));
        findings.extend(
            [copied(best.offer), committed(best.offer, evidence, project), unstated(best.offer)]
                .into_iter()
                .flatten(),
        );
        findings.extend(
            [
                project.defined.unmoved(best, context.claim),
                misreported(best, value),
                fitted(best.offer, &context),
                unanswered(case, best.offer, evidence),
                earlier(case),
                unheard_of(case, best.offer, evidence),
            ]
            .into_iter()
            .flatten(),
        );
        findings.extend(details::findings(best, context.claim, evidence));
        let mut probed = probes.report(context.candidate.metric, value, context.tolerance);
        let stands = findings.iter().all(|it| it.objection(&context) < Objection::Authoritative);
        if stands && context.asserts(Assertion::HeldOut) {
            probed = probed.and(scrambler.report(case.question, best.offer));
        }
        findings.extend(probed.findings);
        let checks = [checks, probed.checks].concat();
        let mut findings: Vec<_> =
            findings.into_iter().map(|it| (it.clone(), it.objection(&context))).collect();
        findings.sort_by_key(|(_, objection)| std::cmp::Reverse(*objection));
        Self { findings, clear: checks, dissent: None }
    }

    /// A figure that is only printed cannot be confirmed, but its backtest can be shown to leak.
    fn of_printed(case: &Case, evidence: &Evidence, probes: &Probes) -> Option<Self> {
        let claim = &case.question.claim;
        let printed =
            &evidence.figures.answering(case.question).filter(|it| it.bears_out(claim))?;
        let number = &printed.claim.number;
        let Report { findings, checks } =
            probes.report(claim.metric?, number.value, number.precision);
        let weighed = |finding: Finding| match finding.strength {
            Strength::Authoritative => (finding, Objection::Authoritative),
            _ => (finding, Objection::Caveat),
        };
        let mut findings: Vec<_> = findings.into_iter().map(weighed).collect();
        findings.sort_by_key(|(_, objection)| std::cmp::Reverse(*objection));
        Some(Self { findings, clear: checks, dissent: None })
    }

    pub fn objection(&self) -> Objection {
        self.findings.first().map_or(Objection::None, |(_, objection)| *objection)
    }

    pub fn gravest(&self) -> Option<&Finding> {
        self.findings.first().map(|(finding, _)| finding)
    }

    pub fn unchecked(&self) -> Vec<String> {
        self.clear.iter().filter(|it| it.status == Status::Skip).map(|it| it.id.clone()).collect()
    }

    /// No row calls for a worse verdict than the claim's outcome does.
    pub fn checks(&self, outcome: Outcome) -> Vec<Check> {
        let check = |(finding, objection): &(Finding, Objection)| {
            let row = match objection {
                Objection::None | Objection::Caveat => {
                    Category::Claim.warn(finding.family, &finding.summary, &finding.next_action)
                }
                Objection::Authoritative if outcome.breaks() => {
                    Category::Integrity.fail(finding.family, &finding.summary, &finding.next_action)
                }
                _ => Category::Claim.fail(finding.family, &finding.summary, &finding.next_action),
            };
            finding
                .corrected
                .into_iter()
                .fold(row.at(finding.locations.clone()), |row, it| row.with("corrected", it))
        };
        self.findings.iter().map(check).chain(self.clear.clone()).collect()
    }
}

pub(crate) fn finding(
    family: &'static str,
    strength: Strength,
    summary: String,
    next_action: &str,
) -> Option<Finding> {
    let (contradicts, locations, next_action) = (Vec::new(), Vec::new(), next_action.to_owned());
    Some(Finding {
        family,
        strength,
        contradicts,
        summary,
        next_action,
        locations,
        corrected: None,
    })
}

/// With no model in sight, a perfect column of predictions may be a copy of the labels.
fn copied(offer: &Offer) -> Option<Finding> {
    let candidate = &offer.candidate;
    let is_copy =
        |fold: &crate::Fold| matches!(&fold.0[..], [(_, truth), (_, guess)] if truth == guess);
    let is_unseen = candidate.scores_a_model()
        && candidate.about.rows.filter(|_| offer.is_captured()).is_none();
    let column =
        candidate.columns.get(Role::Prediction.name()).or(candidate.columns.values().last())?;
    let summary = format!(
        "The predictions in {column} equal the labels in every row, and may be a copy of them."
    );
    let fix = "Show that the predictions are made without the labels: fit and predict through a scikit-learn interface, or score harder rows.";
    finding("copied_labels", Strength::Inferred, summary, fix)
        .filter(|_| is_unseen && candidate.folds.iter().all(is_copy))
}

/// Predictions that the run only read show nothing about the code that is said to make them.
fn committed(offer: &Offer, evidence: &Evidence, project: &Project) -> Option<Finding> {
    let candidate = &offer.candidate;
    let file = match &candidate.origin {
        _ if !candidate.scores_a_model() => None,
        Origin::Tables { files, .. } => files.first().filter(|it| !evidence.run.wrote(it)),
        Origin::Call { .. } if candidate.about.model.is_empty() => evidence
            .run
            .read
            .iter()
            .find(|it| bind::is_named_as_output(it) && !evidence.run.wrote(it)),
        Origin::Call { .. } => None,
    }?;
    let mut artifacts = evidence.contract.iter().flat_map(|it| &it.artifacts);
    if artifacts.any(|it| *it.path == **file && it.is_committed_input()) {
        return None;
    }
    let base = file.rsplit('/').next().unwrap_or(file);
    let is_idle =
        |name: &&str| literal::is_code(name) && !evidence.run.read.iter().any(|it| it == name);
    let maker = project
        .files()
        .filter(is_idle)
        .find(|name| project.text(name).is_some_and(|it| it.contains(base)));
    let fix = "Make the run write that file, or declare it under `artifacts` in verify.yaml with `re_emit: false`.";
    match maker {
        Some(maker) => finding(
            "stale_input",
            Strength::Inferred,
            format!(
                "The run only read {file}, which may be stale: {maker} names it and did not run."
            ),
            fix,
        ),
        None => finding(
            "stale_input",
            Strength::Soft,
            format!("The run only read {file}, so the model behind it was not run."),
            fix,
        ),
    }
}

/// The project itself says that these are training rows, in a column or by a name.
fn fitted(offer: &Offer, context: &Context) -> Option<Finding> {
    let strength = match (offer.candidate.about.rows, offer.rows()) {
        (Some(Rows::Train | Rows::All), _) if !offer.is_captured() => Strength::Authoritative,
        (None, Some(Rows::Train)) if context.claim.split.is_some() => Strength::Inferred,
        _ => return None,
    };
    let summary = format!("The rows of {} are marked as training rows.", offer.source());
    let fix = "Score only the test rows, or call it the training score.";
    finding("leakage", strength, summary, fix).filter(|_| context.asserts(Assertion::HeldOut))
}

/// A model that skips the hard rows scores well on the rest.
fn unanswered(case: &Case, best: &Offer, evidence: &Evidence) -> Option<Finding> {
    // A call may have been given the rows that were left, while its file shows the gaps.
    let twins = case.offers.all.iter().filter(|it| best.is_captured() && it.is_twin_of(best));
    let offer = [best].into_iter().chain(twins).find(|it| it.unanswered.count() > 0)?;
    let (gaps, scored) = (offer.unanswered, offer.candidate.rows());
    let all = scored + gaps.count();
    let is_material = gaps.skipped as f64 > FEW_SKIPPED * (scored + gaps.skipped) as f64;
    let strength = match is_material && !drops_by_contract(offer, evidence) {
        true => Strength::Inferred,
        false => Strength::Soft,
    };
    let summary = format!(
        "The figure leaves out {} of {}, with a true value and no prediction.",
        count(gaps.count()),
        counted(all, "row")
    );
    let fix = format!(
        "Predict every row, add \"on {}\" to the claim, or declare `na_policy: drop` for the \
         column in verify.yaml.",
        counted(scored, "row")
    );
    finding("missing_predictions", strength, summary, &fix)
        .filter(|_| !case.question.claim.states_coverage(scored, all))
}

fn drops_by_contract(offer: &Offer, evidence: &Evidence) -> bool {
    let Origin::Tables { files, .. } = &offer.candidate.origin else { return false };
    let artifacts = evidence.contract.iter().flat_map(|it| &it.artifacts);
    let declared = artifacts.filter(|it| files.iter().any(|file| *it.path == **file));
    declared.flat_map(|it| &it.columns).any(|(name, column)| {
        column.na_policy == NaPolicy::Drop && offer.candidate.columns.values().any(|it| it == name)
    })
}

/// The A of "from A to B".
fn earlier(case: &Case) -> Option<Finding> {
    let claim = &case.question.claim;
    let summary =
        format!("Nothing in this run gives the earlier figure, {}.", claim.baseline.as_ref()?.text);
    finding("earlier_figure", Strength::Soft, summary, "Have the run compute that figure too.")
        .filter(|_| !case.offers.all.iter().any(|it| it.gives_the_baseline_of(claim)))
}

fn unheard_of(case: &Case, offer: &Offer, evidence: &Evidence) -> Option<Finding> {
    let word = bind::qualifier(case.question, offer, evidence)?;
    let summary =
        format!("Nothing in the project is called \"{word}\", so that word limited nothing.");
    finding("wording", Strength::Soft, summary, "Word the claim as the project names its results.")
}

fn unstated(offer: &Offer) -> Option<Finding> {
    let summary = format!(
        "The project computes it with {}, which the claim does not say.",
        offer.inferred_convention.as_ref()?
    );
    finding("convention", Strength::Soft, summary, "State that convention beside the figure.")
}

fn misreported(best: &Track, value: f64) -> Option<Finding> {
    let is_other = |it: &f64| {
        (best.target.in_claimed_unit(*it) - best.target.in_claimed_unit(value)).abs()
            > 2.0 * best.target.tolerance().max(1e-4 * value.abs())
    };
    let produced =
        best.offer.candidate.produced.filter(|it| is_other(it) && !best.target.holds(*it))?;
    let summary = format!("The project's own formula gives {}.", best.target.show(produced));
    finding("formula", Strength::Soft, summary, "Correct the project's formula.")
}
