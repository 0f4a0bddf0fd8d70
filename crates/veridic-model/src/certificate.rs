//! The certificate: everything that a verification found, under an id that covers it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use crate::chart::Chart;
use crate::search::GridSearch;
use crate::table::{Figure, Heading, Table};
use crate::{
    Benchmark, Breakdown, Check, Error, JudgedClaim, Metrics, Outcome, Replayed, Result, Series,
    Verdict, sha256,
};

pub const SCHEMA: &str = "veridic-certificate/1";

const DISCLAIMER: &str =
    "Veridic judges method, not future results. This is not investment advice.";

/// One way in which the input was understood, such as the columns used or the bars per year.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Reading {
    pub topic: String,
    pub text: String,
}

impl Reading {
    /// The topic of the figures that a project reports and that were not judged.
    pub const LEFT_OUT: &str = "left out";
    /// The topic of the name that a project's README gives it.
    pub const PROJECT: &str = "project";

    pub fn new(topic: &str, text: impl Into<String>) -> Self {
        Self { topic: topic.to_owned(), text: text.into() }
    }
}

/// What it takes to get the same certificate again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reproducibility {
    pub engine_version: String,
    /// Every setting that can change the result, with defaults filled in.
    pub settings: BTreeMap<String, Value>,
    /// The request as it was made, under its kind: `strategy` or `project`. A replay makes it again.
    #[serde(default)]
    pub request: BTreeMap<String, Value>,
    /// SHA-256 of each input: `data/<column>`, `source/<file>`, `allowed/<file>`, `positions`.
    pub hashes: BTreeMap<String, String>,
    /// The isolation tier that the code ran under, if code ran.
    pub isolation: Option<String>,
    /// Versions of the interpreter and of the libraries that the code imported.
    pub environment: BTreeMap<String, String>,
    /// A time budget ended the work early, so another run may cover more or less.
    pub time_limited: bool,
}

/// Ed25519 over the canonical JSON (RFC 8785) of every other field of the object that holds it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Signature {
    /// Always `ed25519`.
    pub algorithm: String,
    /// The first 16 hex digits of the SHA-256 of the key's 32 bytes.
    pub key_id: String,
    /// The key's 32 bytes, in base64.
    pub public_key: String,
    /// The signature's 64 bytes, in base64.
    pub value: String,
}

// A new field needs `#[serde(default)]` or an `Option`, so that older certificates still open.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Certificate {
    pub schema: String,
    /// SHA-256 of the canonical JSON (RFC 8785) of every field but this one, `generated_at` and
    /// `signature`.
    pub certificate_id: String,
    /// What was judged, where that is neither a strategy nor a project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heading: Option<Heading>,
    pub verdict: Verdict,
    /// The outcome of a project's claims, taken together.
    pub outcome: Option<Outcome>,
    /// The summaries of what failed or warned, worst first.
    pub reasons: Vec<String>,
    pub checks: Vec<Check>,
    pub claims: Vec<JudgedClaim>,
    /// The result as the code or the positions file reports it.
    pub metrics: Option<Metrics>,
    pub replayed: Option<Replayed>,
    /// The search that chose the parameters, if there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grid: Option<GridSearch>,
    pub benchmark: Option<Benchmark>,
    pub breakdown: Option<Breakdown>,
    pub series: Option<Series>,
    /// What `veridic monitor` holds live results against.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub track: Option<crate::Track>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub charts: Vec<Chart>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub portfolio: Option<crate::portfolio::Portfolio>,
    /// The few results that lead the report.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<Figure>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<Table>,
    /// The sentence that a report ends in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conclusion: Option<String>,
    /// The readiness levels that the checks reach.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub readiness: Option<crate::readiness::Readiness>,
    /// In the order of `reasons`, without repeats.
    pub next_actions: Vec<String>,
    pub readings: Vec<Reading>,
    pub reproducibility: Reproducibility,
    pub generated_at: String,
    pub disclaimer: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<Signature>,
}

impl Certificate {
    /// Derives the verdict from `checks`. Fill in the figures, then call [`Certificate::seal`].
    pub fn new(checks: Vec<Check>, readings: Vec<Reading>, inputs: Reproducibility) -> Self {
        let findings = findings(&checks);
        let mut next_actions: Vec<String> = Vec::new();
        for action in findings.iter().filter_map(|check| check.next_action.as_ref()) {
            if !next_actions.contains(action) {
                next_actions.push(action.clone());
            }
        }
        Self {
            schema: SCHEMA.to_owned(),
            certificate_id: String::new(),
            verdict: Verdict::of(&checks),
            reasons: findings.iter().map(|check| check.summary.clone()).collect(),
            checks,
            outcome: None,
            claims: Vec::new(),
            metrics: None,
            replayed: None,
            grid: None,
            benchmark: None,
            breakdown: None,
            series: None,
            track: None,
            charts: Vec::new(),
            portfolio: None,
            heading: None,
            figures: Vec::new(),
            tables: Vec::new(),
            conclusion: None,
            readiness: None,
            next_actions,
            readings,
            reproducibility: inputs,
            generated_at: jiff::Timestamp::now().strftime("%FT%TZ").to_string(),
            disclaimer: DISCLAIMER.to_owned(),
            signature: None,
        }
    }

    /// With one more finding, and the verdict that follows. Seal it afterwards.
    pub fn with_check(mut self, check: Check) -> Self {
        let later = self.checks.iter().position(|it| it.category > check.category);
        self.checks.insert(later.unwrap_or(self.checks.len()), check);
        let Self { checks, verdict, reasons, next_actions, .. } =
            Self::new(self.checks, Vec::new(), Reproducibility::default());
        Self { checks, verdict, reasons, next_actions, ..self }
    }

    /// The id of the row that a policy adds.
    pub const POLICY: &str = "policy";
    /// That row's detail for a claim that cannot be confirmed, which the policy does not fail on.
    pub const LETS_THROUGH: &str = "lets_through";

    /// The verdict's, unless a policy fails only on catches and this is none.
    pub fn exit_code(&self) -> u8 {
        let detail = self.check(Self::POLICY).and_then(|it| it.details.get(Self::LETS_THROUGH));
        match self.verdict {
            Verdict::NeedsMoreEvidence if detail == Some(&Value::Bool(true)) => 0,
            verdict => verdict.exit_code(),
        }
    }

    /// The outcome to lead with. Claims that hold under a policy that is breached give none.
    pub fn headline(&self) -> Option<Outcome> {
        let is_breached = self.check(Self::POLICY).is_some_and(Check::failed);
        self.outcome.filter(|outcome| !is_breached || outcome.verdict() >= self.verdict)
    }

    /// Masks whatever is plainly a secret, rounds every figure and sets the id.
    pub fn seal(self) -> Result<Self> {
        self.seal_without(&[])
    }

    /// Masks these values too.
    pub fn seal_without(self, secrets: &[String]) -> Result<Self> {
        let mut json = serde_json::to_value(self).map_err(unsealable)?;
        crate::masking::mask(&mut json, secrets);
        // A replay needs the request to its last digit.
        let mut request = json["reproducibility"]["request"].take();
        round_figures(&mut request, Some);
        round_figures(&mut json, twelve_digits);
        json["reproducibility"]["request"] = request;
        let sealed = Self::deserialize(&json).map_err(unsealable)?;
        Ok(Self { certificate_id: Self::id_of(&json)?, signature: None, ..sealed })
    }

    /// The fields that the id leaves out.
    pub const OUTSIDE_ID: [&str; 3] = ["certificate_id", "generated_at", "signature"];

    /// The id that a certificate's JSON calls for, whatever fields it has.
    pub fn id_of(json: &Value) -> Result<String> {
        let fields = json.as_object().into_iter().flatten();
        let covered = fields.filter(|(name, _)| !Self::OUTSIDE_ID.contains(&name.as_str()));
        let canonical = serde_json_canonicalizer::to_vec(&BTreeMap::from_iter(covered));
        Ok(sha256(&canonical.map_err(unsealable)?))
    }

    /// The checks that failed or warned, worst first.
    pub fn findings(&self) -> Vec<&Check> {
        findings(&self.checks)
    }

    pub fn check(&self, id: &str) -> Option<&Check> {
        self.checks.iter().find(|check| check.id == id)
    }

    pub fn figure(&self, id: &str) -> Option<f64> {
        self.figures.iter().find(|figure| figure.id == id)?.value.number()
    }

    pub fn table(&self, id: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.id == id)
    }

    pub fn json_schema() -> Value {
        schemars::schema_for!(Self).to_value()
    }
}

fn findings(checks: &[Check]) -> Vec<&Check> {
    let mut found: Vec<&Check> =
        checks.iter().filter(|check| Verdict::called_for_by(check) > Verdict::Pass).collect();
    // Among equals, what the user asked about comes first.
    found.sort_by_key(|check| {
        Reverse((Verdict::called_for_by(check), check.category == crate::Category::Claim))
    });
    found
}

fn unsealable(error: serde_json::Error) -> Error {
    Error::new(format!("the certificate cannot be written: {error}"))
}

/// An integer as canonical JSON writes it: past 2^53, with only the digits that a double needs.
pub fn canonical_integer(integer: i128) -> i128 {
    match integer.unsigned_abs() >> 53 {
        0 => integer,
        _ => (integer as f64).to_string().parse().unwrap_or(integer),
    }
}

/// The last few digits differ between platforms' `exp` and `ln`.
fn twelve_digits(x: f64) -> Option<f64> {
    format!("{x:.11e}").parse().ok()
}

fn round_figures(json: &mut Value, round: fn(f64) -> Option<f64>) {
    match json {
        Value::Number(number) if number.is_f64() => {
            let rounded = number.as_f64().and_then(round);
            // Adding zero turns -0.0 into 0.0, as canonical JSON writes it.
            *json = rounded.map(|x| x + 0.0).into();
        }
        Value::Number(number) => {
            if let Some(integer) = number.as_i128().map(canonical_integer) {
                *json = Number::from_i128(integer).map_or((integer as f64).into(), Value::Number);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|it| round_figures(it, round)),
        Value::Object(fields) => fields.values_mut().for_each(|it| round_figures(it, round)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Category;

    fn draft() -> Certificate {
        let checks = vec![
            Category::Integrity.pass("a", "fine").with("figure", 1.0 / 3.0),
            Category::Economics.warn("b", "thin", "widen"),
            Category::Lookahead.fail("c", "leaks", "mend"),
            Category::Lookahead.fail("d", "repaints", "mend"),
        ];
        Certificate::new(checks, Vec::new(), Reproducibility::default())
    }

    fn id_after(edit: impl FnOnce(&mut Certificate)) -> String {
        let mut certificate = draft();
        edit(&mut certificate);
        certificate.seal().unwrap().certificate_id
    }

    #[test]
    fn reasons_and_actions_come_worst_first() {
        assert_eq!(draft().reasons, ["leaks", "repaints", "thin"]);
        assert_eq!(draft().next_actions, ["mend", "widen"]);
    }

    #[test]
    fn the_id_covers_everything_but_the_clock() {
        let id = id_after(|_| {});
        assert_eq!(id, id_after(|c| c.generated_at.clear()));
        assert_ne!(id, id_after(|c| c.checks[1].summary.clear()));
        assert_ne!(id, id_after(|c| c.metrics = Some(Metrics::default())));
        assert_ne!(id, id_after(|c| c.reproducibility.time_limited = true));
    }

    #[test]
    fn sealing_again_changes_nothing() {
        let sealed = draft().seal().unwrap();
        assert_eq!(sealed.clone().seal().unwrap(), sealed);
    }
}
