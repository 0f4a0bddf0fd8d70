//! What a repair adds to the certificate of the repaired source.

use serde::{Deserialize, Serialize};
use serde_json::json;
use veridic_model::Category::{Integrity, Lookahead, Statistics};
use veridic_model::chart::Line;
use veridic_model::text::counted;
use veridic_model::{Certificate, Check, Metrics, Reading, Result, Verdict};
use veridic_strategy::performance::Market;

use crate::choice::capacity;
use crate::steps::agree;
use crate::{Change, Choice, Lockbox, Outcome, Plan, Policy, tables};

pub(crate) const PARITY: &str = "repair_parity";

/// What a replay needs, besides the strategy's request, to choose and open the lockbox again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recorded {
    pub(crate) plan: Plan,
    /// The function in the repaired source that gives the positions before any step.
    pub(crate) inner: String,
    /// Made before any candidate.
    pub(crate) trials: u64,
    pub(crate) earlier_looks: usize,
    pub(crate) changes: Vec<Change>,
    pub(crate) before: Before,
}

impl Recorded {
    /// Its key in [`veridic_model::Reproducibility::request`]. It sorts after the strategy's.
    pub const KEY: &str = "strategy_repair";
}

/// Quoted from the original's certificate, which replays by itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Before {
    pub certificate_id: String,
    pub verdict: Verdict,
    pub metrics: Option<Metrics>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) equity: Option<Line>,
}

impl Before {
    pub(crate) fn of(certificate: &Certificate) -> Self {
        Self {
            certificate_id: certificate.certificate_id.clone(),
            verdict: certificate.verdict,
            metrics: certificate.metrics.clone(),
            equity: tables::equity(certificate).map(|it| it.1.clone()),
        }
    }
}

/// `written` is what the repaired source returns. The repair's checks count in the verdict, so a
/// strategy that fails its lockbox has no certificate that passes.
pub(crate) fn certify(
    verified: Certificate,
    market: &Market,
    recorded: &Recorded,
    choice: &Choice,
    written: &[f64],
    policy: Policy,
) -> Result<(Certificate, Lockbox)> {
    let lockbox = Lockbox::open(market, choice.split, written, recorded.earlier_looks)?;
    let parity =
        parity(agree(&choice.positions, written) && was_verified(written, market, &verified));
    let own = [parity, chosen(choice), lockbox.check(&verified.checks)];
    let others =
        rewrites(&recorded.changes).into_iter().chain(capacity(&verified.checks, &recorded.plan));
    let mut certificate = own.into_iter().chain(others).fold(verified, Certificate::with_check);
    let split = format!("{}, chosen on the bars before {}", choice.chosen().name, lockbox.from);
    certificate.readings.push(Reading::new("repair", split));
    tables::add(&mut certificate, market, recorded, choice, &lockbox);
    certificate.reproducibility.request.insert(Recorded::KEY.to_owned(), json!(recorded));
    let (outcome, reason) = Outcome::of(&certificate, &policy(certificate.clone())?);
    certificate.conclusion = Some(format!("{outcome}: {reason}"));
    Ok((certificate.seal()?, lockbox))
}

/// The copy that is handed over has another name and folder, which code can tell. Its weights may
/// differ by rounding, so the two results are compared.
fn was_verified(written: &[f64], market: &Market, verified: &Certificate) -> bool {
    verified.metrics.as_ref().is_none_or(|theirs| {
        let [ours, theirs] = [&market.metrics(written, 0), theirs].map(|it| 1.0 + it.total_return);
        (ours - theirs).abs() <= 1e-6 * ours.max(theirs)
    })
}

fn parity(holds: bool) -> Check {
    match holds {
        true => Integrity.pass(PARITY, "The source gives the chosen positions on every bar."),
        false => Integrity.fail(
            PARITY,
            "The source does not give the positions that were chosen.",
            "Use the source as the repair wrote it. If it is unchanged, make the function return a \
             plain Series in the frame's order, call no function of its own name, and take no account \
             of its file's name or folder.",
        ),
    }
}

fn rewrites(changes: &[Change]) -> Option<Check> {
    let summary =
        format!("The original's look-ahead was removed by {}.", counted(changes.len(), "rewrite"));
    (!changes.is_empty())
        .then(|| Lookahead.info("repair_rewrites", summary).with("changes", json!(changes)))
}

fn chosen(choice: &Choice) -> Check {
    let (standing, winner) = (&choice.candidates[0], choice.chosen());
    let tried = counted(choice.tried() as usize, "candidate");
    let summary = match (choice.tried(), choice.winner) {
        (0, _) => "No step was tried.".to_owned(),
        (_, 0) => {
            format!("Of {tried}, each a trial, none has fewer defects than the strategy itself.")
        }
        _ => format!(
            "Of {tried}, each a trial, {} takes the defect score from {} to {}.",
            winner.name, standing.defect_score, winner.defect_score
        ),
    };
    (Statistics.info("repair_choice", summary).with("candidates", choice.tried()))
        .with("steps", json!(winner.steps))
        .with("defect_score", winner.defect_score)
}
