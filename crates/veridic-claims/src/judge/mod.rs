//! From a case to its outcome, and to the checks that carry it.

mod account;

use veridic_metrics::registry::Family;
use veridic_model::{
    Agreement, Category, Check, Determinism, Grade, Grounds, JudgedClaim, Objection, Outcome,
};

use crate::bind::Figure;
use crate::case::{Case, Track};
use crate::compare::Target;
use crate::discover::Unread;
use crate::evidence::Evidence;
use crate::explain::{Explanation, Weight, explain};
use crate::run::Project;
use crate::scrutiny::Scrutiny;
use crate::text::Comparator;

const MOST_ALTERNATIVES: usize = 8;

struct Hearing<'a> {
    case: &'a Case<'a>,
    evidence: &'a Evidence<'a>,
    scrutiny: &'a Scrutiny,
    project: &'a Project,
    /// What the project reported for this quantity, where the bound values do not say.
    reported: Option<&'a Figure>,
    /// A figure of the project's own that differs from the recomputed one.
    contested_by: Option<String>,
    explanation: Option<Explanation>,
    grounds: Grounds,
}

pub(crate) fn judge(
    case: &Case,
    scrutiny: &Scrutiny,
    evidence: &Evidence,
    project: &Project,
) -> (JudgedClaim, Vec<Check>) {
    let (best, ran) = (case.best(), evidence.run.failure.is_none());
    let is_within = case.agreement() == Agreement::Within;
    // A figure that fits no unit is wrong whichever is meant.
    let is_doubted =
        |it: &Track| case.choice.doubt.is_some() || (it.target.guess.is_some() && is_within);
    let grade = |it: &Track| match is_doubted(it) {
        true => it.offer.candidate.grade.min(Grade::PlausiblyBound),
        false => it.offer.candidate.grade,
    };
    let is_about_it = |figure: &&Figure| {
        best.is_none_or(|it| it.offer.reported.is_none() && figure.covers(it.offer))
    };
    let mut hearing = Hearing {
        case,
        evidence,
        scrutiny,
        project,
        reported: evidence.figures.answering(case.question).filter(is_about_it),
        contested_by: None,
        explanation: (ran && !is_within).then(|| explain(case, evidence, project)).flatten(),
        grounds: Grounds {
            ran,
            isolated: is_isolated(project),
            grade: best.map(grade),
            agreement: case.agreement(),
            determinism: best.map_or(Determinism::Uncontrolled, Track::determinism),
            objection: scrutiny.objection(),
        },
    };
    hearing.contested_by = hearing
        .contesting()
        .map(|it| it.claim.number.text.clone())
        .or_else(|| hearing.unexplained());
    if hearing.contested_by.is_some()
        || scrutiny.dissent.is_some()
        || best.is_some_and(Track::hangs_on_unit)
        || hearing.explanation.as_ref().is_some_and(|it| it.weight == Weight::Excusing)
    {
        hearing.grounds.agreement = Agreement::Unsettled;
    }
    hearing.record()
}

/// Stands for the claims of a file that was not read to its end.
pub(crate) fn unjudged(
    unread: &Unread,
    evidence: &Evidence,
    project: &Project,
) -> (JudgedClaim, Check) {
    let Unread { file, why } = unread;
    let grounds = Grounds {
        ran: evidence.run.failure.is_none(),
        isolated: is_isolated(project),
        grade: None,
        agreement: Agreement::Undefined,
        determinism: Determinism::Uncontrolled,
        objection: Objection::None,
    };
    let fix = "Give the claims on the command line, or under `metrics` in verify.yaml.";
    let claim = JudgedClaim {
        text: format!("the rest of {file}"),
        metric: String::new(),
        claimed: None,
        written: None,
        produced: None,
        recomputed: None,
        outcome: Outcome::of(&grounds),
        reason: format!("{file} may hold claims that were not judged: {why}."),
        reading: "not read".to_owned(),
        found_at: None,
        tolerance: None,
        sampling_band: None,
        measured_band: None,
        binding: None,
        alternatives: Vec::new(),
        grounds,
        explanation: None,
        caveats: Vec::new(),
        fix: Some(fix.to_owned()),
        needs: Some("the claims to judge".to_owned()),
        unchecked: Vec::new(),
    };
    let check = check(&claim);
    (claim, check)
}

fn is_isolated(project: &Project) -> bool {
    project.tier().is_some_and(|tier| tier != veridic_sandbox::Tier::None)
}

impl<'a> Hearing<'a> {
    /// A figure of the project's that differs from ours, and may have its reasons.
    fn contesting(&self) -> Option<&'a Figure> {
        let (question, figures) = (self.case.question, &self.evidence.figures);
        let offer = self.case.best().filter(|_| question.is_claimed)?.offer;
        let is_damned = self.explanation.as_ref().is_some_and(|it| it.weight == Weight::Damning);
        let (figure, is_open) = match self.grounds.agreement {
            Agreement::Within => (
                figures
                    .answering(question)
                    .filter(|it| it.literal.is_none() && !it.bears_out(&question.claim)),
                offer.is_tentative && offer.candidate.about.printed.is_empty(),
            ),
            // A project that prints our value as well has computed two things.
            Agreement::Outside if !is_damned => {
                // Such as dollars, where the model was scored on their logarithms.
                let is_on_another_scale = |it: &&Figure| {
                    let ours = offer
                        .value()
                        .map(|value| Target::new(&it.claim, offer).in_claimed_unit(value));
                    let ratio = ours.map_or(1.0, |ours| (ours / it.claim.number.value).abs());
                    it.literal.is_none() && offer.is_tentative && !(0.1..10.0).contains(&ratio)
                };
                let other = figures.answering(question).filter(is_on_another_scale);
                (
                    figures.supporting(question).or(other),
                    offer.is_tentative || offer.reported.is_some(),
                )
            }
            _ => return None,
        };
        figure.filter(|it| it.covers(offer) && (is_open || it.fits_better_than(offer, question)))
    }

    /// The project computes the claimed number, and nothing shows it to be something else, so the
    /// claim may have been misread.
    fn unexplained(&self) -> Option<String> {
        let best = self.case.best().filter(|_| self.grounds.agreement == Agreement::Outside)?;
        let is_explained = self.explanation.as_ref().is_some_and(|it| it.weight != Weight::Remark);
        let is_equality = self.case.question.claim.comparator == Comparator::Equals;
        // A metric with a name of its own is hard to misread.
        let metric = best.offer.candidate.metric;
        let is_loose = metric.is_specialist()
            || matches!(
                metric.family,
                Family::Analytics | Family::Engineering | Family::Finance | Family::Stats
            );
        let has_other_sign = best.target.equals(-best.offer.value()?);
        let line = self.evidence.figures.showing(&best.target).filter(|_| !has_other_sign)?;
        let is_ours = |it: &Figure| {
            best.offer.value().is_some_and(|value| Target::new(&it.claim, best.offer).equals(value))
        };
        let is_explained = is_explained
            || self.evidence.figures.answering(self.case.question).is_some_and(is_ours);
        (is_equality && is_loose && best.offer.is_tentative && !is_explained)
            .then(|| format!("\"{line}\""))
    }

    fn record(self) -> (JudgedClaim, Vec<Check>) {
        let (question, best) = (self.case.question, self.case.best());
        let outcome = Outcome::of(&self.grounds);
        let caveats = if outcome.holds() { self.caveats() } else { Vec::new() };
        let mut account = self.account(outcome, &caveats);
        if let Some(explanation) = &self.explanation {
            account.fix = explanation.fix.clone().or(account.fix);
            account.locations.splice(0..0, explanation.location.clone());
        }
        let own = |it: &Track| {
            Some(it.target.in_claimed_unit(it.offer.candidate.produced.or(it.offer.reported)?))
        };
        let others =
            self.case.tracks().iter().filter(|it| best.is_none_or(|best| !std::ptr::eq(*it, best)));
        let claim = JudgedClaim {
            text: question.claim.text.clone(),
            metric: best
                .map_or(question.metric_name(), |it| it.offer.candidate.metric.id)
                .to_owned(),
            claimed: question.is_claimed.then_some(question.claim.number.value),
            written: question.written(),
            produced: best.and_then(own).or(self.reported.map(|it| it.claim.number.value)),
            recomputed: best.and_then(|it| Some(it.target.signed(it.offer.value()?))),
            outcome,
            reason: account.reason,
            reading: question.reading(),
            found_at: question.found_at.clone(),
            tolerance: best.filter(|_| question.is_claimed).map(|it| it.target.tolerance()),
            sampling_band: best.and_then(Track::sampling_band),
            measured_band: best
                .filter(|it| it.determinism() == Determinism::MeasuredBand)
                .and_then(|it| it.target.band(&it.values)),
            binding: best.map(|it| it.offer.binding(it.target.scale)),
            alternatives: others
                .take(MOST_ALTERNATIVES)
                .map(|it| it.offer.binding(it.target.scale))
                .collect(),
            grounds: self.grounds,
            explanation: self.explanation.map(|it| it.text),
            caveats: caveats.into_iter().map(|(caveat, _)| caveat).collect(),
            fix: account.fix,
            needs: account.needs.map(str::to_owned),
            unchecked: self.scrutiny.unchecked(),
        };
        let checks =
            [vec![check(&claim).at(account.locations)], self.scrutiny.checks(outcome)].concat();
        (claim, checks)
    }
}

/// The row through which an outcome reaches the verdict.
fn check(claim: &JudgedClaim) -> Check {
    let summary = [Some(&claim.reason), claim.explanation.as_ref()]
        .into_iter()
        .flatten()
        .cloned()
        .collect::<Vec<_>>()
        .join(" ");
    let fix = claim.fix.clone().unwrap_or_default();
    match claim.outcome {
        Outcome::Confirmed => Category::Claim.pass("claim", summary),
        Outcome::ConfirmedWithCaveats => Category::Claim.warn("claim", summary, fix),
        Outcome::CantConfirm => Category::Claim.fail("claim", summary, fix),
        Outcome::Invalidated | Outcome::Refuted | Outcome::Mixed => {
            Category::Integrity.fail("claim", summary, fix)
        }
    }
    .with("outcome", claim.outcome.to_string())
}
