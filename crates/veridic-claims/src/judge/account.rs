//! The words of an outcome: its reason, its caveats and what to do next.

use veridic_model::text::counted;
use veridic_model::{Agreement, Determinism, Grade, Location, Objection, Outcome};

use super::Hearing;
use crate::case::Track;
use crate::compare;
use crate::scale::Guess;
use crate::validity::Finding;

const SAVE_RAW_VALUES: &str = "Have the run save the raw values as a CSV file with plain column \
    names, or name the file and its columns under `metrics` in verify.yaml.";

const SAVE_THOSE_ROWS: &str = "Have the run save exactly the rows behind its figure, and name that \
    file and its columns under `metrics` in verify.yaml.";

/// What is said of an outcome.
#[derive(Default)]
pub(super) struct Account {
    pub reason: String,
    pub fix: Option<String>,
    pub needs: Option<&'static str>,
    pub locations: Vec<Location>,
}

impl Account {
    fn lacking(needs: &'static str, reason: String, fix: impl Into<String>) -> Self {
        Self { reason, fix: Some(fix.into()), needs: Some(needs), locations: Vec::new() }
    }
}

impl Hearing<'_> {
    pub(super) fn account(&self, outcome: Outcome, caveats: &[(String, String)]) -> Account {
        let question = self.case.question;
        if let Some(failure) = &self.evidence.run.failure {
            let locations = Vec::from_iter(failure.location.as_deref().cloned());
            return Account {
                locations,
                ..Account::lacking("a run that reaches its end", failure.why.clone(), &failure.fix)
            };
        }
        let Some(best) = self.case.best() else {
            let gravest = self.scrutiny.gravest().filter(|_| outcome.breaks());
            return gravest.map_or_else(|| self.unbound(), |it| self.undermined(it, outcome));
        };
        let source = best.offer.source();
        let value = match best.offer.result() {
            Ok(value) => best.target.show(*value),
            Err(why) => {
                let reason =
                    format!("The {} of {source} is undefined: {why}.", question.metric_name());
                let fix = match why.reason.split('`').nth(1) {
                    Some(setting) if why.reason.ends_with("to be stated") => format!(
                        "Write ({setting}=...) after the metric's name, or give it under \
                         `convention` in verify.yaml. `veridic recipes {}` lists its settings.",
                        best.offer.candidate.metric.id
                    ),
                    _ => "Correct those values, or claim another metric.".to_owned(),
                };
                return Account::lacking("values on which the metric is defined", reason, fix);
            }
        };
        let rows = counted(best.offer.candidate.rows(), "row");
        let link = if best.offer.is_captured() { ", captured from" } else { " of" };
        let found = format!(
            "\"{}\" recomputes to {value} on {rows}{link} {}{}",
            question.claim.text,
            best.offer.source_and_columns(),
            self.project.defined.aside(best.offer.candidate.metric)
        );
        let locations = Vec::from_iter(best.offer.location().cloned());
        let gravest = self.scrutiny.gravest().filter(|_| {
            outcome == Outcome::Invalidated
                || (self.grounds.agreement == Agreement::Within && !outcome.holds())
        });
        match (outcome, gravest) {
            (_, Some(finding)) => self.undermined(finding, outcome),
            (Outcome::Refuted, _) => {
                let fix = Some(format!(
                    "Report {value}, or correct the code if the claim is what you expected."
                ));
                Account { reason: format!("{found}."), fix, needs: None, locations }
            }
            (Outcome::CantConfirm, _) => Account { locations, ..self.unsettled(best, &found) },
            _ => match caveats.first() {
                Some((caveat, fix)) => Account {
                    reason: format!("{found}, but {}", continuing(caveat)),
                    fix: Some(fix.clone()),
                    ..Account::default()
                },
                None => Account { reason: format!("{found}."), ..Account::default() },
            },
        }
    }

    fn undermined(&self, finding: &Finding, outcome: Outcome) -> Account {
        Account {
            reason: format!(
                "\"{}\" reproduces, but {}",
                self.case.question.claim.text,
                continuing(&finding.summary)
            ),
            fix: Some(finding.next_action.clone()),
            needs: (outcome == Outcome::CantConfirm)
                .then_some("evidence that settles this finding"),
            locations: finding.locations.clone(),
        }
    }

    fn unbound(&self) -> Account {
        let claim = &self.case.question.claim;
        let text = &claim.text;
        if let Some(unmet) = &self.case.offers.unmet {
            return Account::lacking(
                "the model or the rows that the claim is limited to",
                format!("\"{text}\" cannot be recomputed: {unmet}."),
                "Name a model, group or period that the run has, or have the run save those rows with a \
                 column that marks them.",
            );
        }
        if let Some(other) = self.case.offers.all.iter().find(|it| it.is_firm())
            && claim.metric.is_some()
            && self.case.offers.refusal.is_none()
            && (self.reported.is_none() || other.candidate.scores_a_model())
        {
            return Account::lacking(
                "a run that computes what the claim names",
                format!(
                    "\"{text}\" is not about anything that this run computed, such as {}.",
                    other.source_and_columns()
                ),
                "Name a model, split or column that the run has, or make it compute this one.",
            );
        }
        let reason = match (&self.case.offers.refusal, self.reported) {
            (Some(refusal), ..) => {
                format!("\"{text}\" cannot be recomputed: {}.", refusal.trim_end_matches('.'))
            }
            (_, Some(figure)) if figure.bears_out(claim) => {
                format!(
                    "The run reports \"{text}\" again, but leaves no raw values to recompute it from."
                )
            }
            (_, Some(figure)) => format!(
                "The run reports {}, against the claim \"{text}\", but leaves no raw values to recompute it from.",
                figure.claim.number.text
            ),
            _ => format!("The run leaves no raw values to recompute \"{text}\" from."),
        };
        let fix = match claim.metric {
            Some(_) => SAVE_RAW_VALUES.to_owned(),
            None => format!(
                "Say how \"{}\" is computed, with --metric; `veridic recipes` lists the metrics.",
                claim.quantity
            ),
        };
        Account::lacking("the raw values behind the figure", reason, fix)
    }

    fn unsettled(&self, best: &Track, found: &str) -> Account {
        let differs = |it: &&Track| {
            it.agreement() != best.agreement()
                || (!self.case.question.is_claimed && it.values != best.values)
        };
        if let Some(other) = self.case.tracks().iter().find(differs) {
            let value =
                other.offer.value().map_or("no value".to_owned(), |it| other.target.show(it));
            let reason = format!(
                "{found}, but could as well mean {}, which gives {value}.",
                other.offer.source_and_columns()
            );
            Account::lacking(
                "a claim that singles out one number",
                reason,
                "Name the model, column, split or group in the claim.",
            )
        } else if let Some(guess) = best.target.guess.filter(|_| best.hangs_on_unit()) {
            let reason = format!("{found}, but {}", continuing(guess.why()));
            Account::lacking("the unit of the figure and of the values", reason, guess.fix())
        } else if best.agreement() == Agreement::Unsettled {
            let reason = format!("{found}, but {}", continuing(&variation(best)));
            Account::lacking(
                "a result that repeats",
                reason,
                "Seed every random generator, or claim a bound that each run meets.",
            )
        } else if let Some(second) = self.scrutiny.dissent {
            let reason =
                format!("{found}, but a second engine gives {}.", best.target.show(second));
            Account::lacking("two engines that agree", reason, crate::cross_engine::FIX)
        } else if let Some(figure) = &self.contested_by {
            let reason = format!(
                "{found}, but the project reports {figure}, and may select or derive its rows otherwise."
            );
            Account::lacking("the very rows behind the figure", reason, SAVE_THOSE_ROWS)
        } else if self.grounds.agreement == Agreement::Unsettled {
            Account::lacking(
                "the convention",
                format!("{found}."),
                "State the convention in the claim.",
            )
        } else {
            Account::lacking(
                "a firm binding",
                format!("{found}, but {}", continuing(&self.weakness())),
                self.firming(),
            )
        }
    }

    /// The guess at a unit that a match rests on.
    fn guess(&self) -> Option<Guess> {
        self.case.best()?.target.guess.filter(|_| self.grounds.agreement == Agreement::Within)
    }

    fn weakness(&self) -> String {
        match (&self.case.choice.doubt, self.guess()) {
            (Some(doubt), _) => format!("Those values may not be the ones meant: {doubt}."),
            (None, Some(guess)) => guess.why().to_owned(),
            _ => {
                "Nothing shows for sure that the project computes it from those columns.".to_owned()
            }
        }
    }

    /// What would make a weak binding firm.
    fn firming(&self) -> &'static str {
        match (self.case.best(), self.guess()) {
            _ if self.case.choice.doubt.is_some() => {
                "Word the claim as the project prints it, or name its file and columns under \
                 `metrics` in verify.yaml."
            }
            (_, Some(guess)) => guess.fix(),
            (Some(best), _) if best.offer.is_captured() => {
                "Pass the values to a library's function for this metric, and print its result."
            }
            _ => {
                "Name those columns under `metrics` in verify.yaml, or have the run print the figure."
            }
        }
    }

    /// Each with what would remove it.
    pub(super) fn caveats(&self) -> Vec<(String, String)> {
        let grounds = &self.grounds;
        let objected =
            self.scrutiny.findings.iter().filter(|(_, objection)| *objection > Objection::None);
        let mut caveats: Vec<_> =
            objected.map(|(it, _)| (it.summary.clone(), it.next_action.clone())).collect();
        let mut add = |caveat: String, fix: &str| caveats.push((caveat, fix.to_owned()));
        if grounds.grade < Some(Grade::IndependentlyBound) {
            add(self.weakness(), self.firming());
        }
        match self.case.best().filter(|_| grounds.determinism != Determinism::ControlledToBit) {
            Some(best) if compare::is_timing(best.offer.candidate.metric) => {
                add(variation(best), "Quote the range, and the machine that it was measured on.")
            }
            Some(best) => add(variation(best), "Seed every random generator."),
            None => {}
        }
        if !grounds.isolated {
            add("The project ran with no sandbox.".to_owned(), "Run it without --isolation none.");
        }
        caveats
    }
}

fn variation(track: &Track) -> String {
    let [low, high] = [f64::min, f64::max]
        .map(|pick| track.values.iter().copied().reduce(pick).map(|it| track.target.show(it)));
    match (track.determinism(), low, high) {
        (Determinism::MeasuredBand, Some(low), Some(high)) => {
            format!(
                "It varies from run to run: {low} to {high} in {}.",
                counted(track.values.len(), "run")
            )
        }
        _ => "A repeat of the run did not give this number.".to_owned(),
    }
}

/// A sentence as the second half of another. A name keeps its capital.
fn continuing(sentence: &str) -> String {
    match sentence.split_once(' ') {
        Some((first, rest)) if first.chars().skip(1).all(char::is_lowercase) => {
            format!("{} {rest}", first.to_lowercase())
        }
        _ => sentence.to_owned(),
    }
}
