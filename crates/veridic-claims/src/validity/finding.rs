//! What a validity family holds against a number, and what it is given to look at.

use veridic_metrics::registry::Direction;
use veridic_model::text::figure;
use veridic_model::{Check, Location, Objection, Result, Status};

use crate::Candidate;
use crate::contract::Contract;
use crate::run::Run;
use crate::text::{Assertion, Claim, Split};

/// A smaller change of a score, or of its size where it has no bounds, is not worth a verdict.
const MATERIAL: f64 = 0.01;

/// One claim and the values that it was bound to.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub claim: &'a Claim,
    pub candidate: &'a Candidate,
    /// The recomputed value.
    pub value: f64,
    /// The largest gap that still counts as the claimed value.
    pub tolerance: f64,
    /// The 95% interval that another sample of this size would give.
    pub band: Option<[f64; 2]>,
    /// The name and recomputed value of each declared baseline with the same metric.
    pub baselines: &'a [(String, Result<f64>)],
    pub contract: Option<&'a Contract>,
    pub run: &'a Run,
}

/// Ordered from weakest to strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Never more than a caveat.
    Soft,
    /// It turns on something that the claim leaves open, such as net or gross.
    OpenScope,
    /// Strong but indirect evidence. The next action names what to declare.
    Inferred,
    /// Observed in the run, or declared in the contract.
    Authoritative,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    /// The family's id, which is also the id of its check.
    pub family: &'static str,
    pub strength: Strength,
    /// It is only a caveat unless the claim asserts one of these. Empty: it contradicts any claim.
    pub contradicts: Vec<Assertion>,
    /// One sentence, and perhaps the corrected score.
    pub summary: String,
    pub next_action: String,
    /// The best location comes first.
    pub locations: Vec<Location>,
    /// The score without the fault, where it can be computed.
    pub corrected: Option<f64>,
}

impl Finding {
    /// Adds the score without the fault, and says it.
    pub fn corrected_to(mut self, corrected: Option<f64>) -> Self {
        if let Some(score) = corrected {
            self.summary += &format!(" Without that, the score is {}.", figure(score));
        }
        Self { corrected, ..self }
    }
}

/// What the families made of one claim.
#[derive(Debug, Clone, Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// A passed check for each family that found nothing, and a skipped one for each that applies
    /// but could not run.
    pub checks: Vec<Check>,
}

impl Report {
    /// One family's finding outranks its pass, and either outranks its skip.
    pub fn and(mut self, other: Self) -> Self {
        self.findings.extend(other.findings);
        let mut rows = [std::mem::take(&mut self.checks), other.checks].concat();
        rows.sort_by_key(|row| row.status == Status::Skip);
        for row in rows {
            let has_finding = self.findings.iter().any(|it| it.family == row.id);
            if !has_finding && self.checks.iter().all(|it| it.id != row.id) {
                self.checks.push(row);
            }
        }
        self
    }
}

impl Finding {
    /// What this holds against a claim.
    pub fn objection(&self, context: &Context) -> Objection {
        let applies = self.contradicts.iter().any(|&assertion| context.asserts(assertion));
        match self.strength {
            Strength::OpenScope => Objection::OpenScope,
            _ if !applies && !self.contradicts.is_empty() => Objection::Caveat,
            Strength::Soft => Objection::Caveat,
            Strength::Inferred => Objection::Inferred,
            Strength::Authoritative => Objection::Authoritative,
        }
    }
}

impl Context<'_> {
    /// How much better `value` is than `other`.
    pub(super) fn gain(&self, value: f64, other: f64) -> f64 {
        match self.candidate.metric.direction {
            Direction::Lower => other - value,
            _ => value - other,
        }
    }

    /// The least gain that matters.
    pub(super) fn material_gain(&self) -> f64 {
        MATERIAL * if self.candidate.metric.is_bounded_by_one() { 1.0 } else { self.value.abs() }
    }

    /// Whether the value rests on a fault, without which it is `corrected`.
    pub(super) fn falls_to(&self, corrected: f64) -> bool {
        self.gain(self.value, corrected) > self.material_gain()
    }

    /// A model's score counts as held-out unless the claim says otherwise.
    pub fn asserts(&self, assertion: Assertion) -> bool {
        let is_in_sample =
            self.claim.asserts(Assertion::InSample) || self.claim.split == Some(Split::Train);
        self.claim.asserts(assertion)
            || (assertion == Assertion::HeldOut && self.candidate.scores_a_model() && !is_in_sample)
    }
}
