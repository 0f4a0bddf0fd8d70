//! The best of several scores, picked on the very rows that it is reported for.

use veridic_metrics::registry;

use super::{Case, PROCESS};
use crate::Rows;
use crate::capture::{Part, Reading, What};
use crate::text::{Assertion, Split};
use crate::validity::{Context, Finding, Strength};

/// The better of two is flattered too little to void it.
const MIN_TRIED: usize = 3;
const NEXT: &str = "Choose on validation rows or by cross-validation within the training rows, then score the winner once on the test rows.";

pub(super) fn check(case: &Case) -> Option<Finding> {
    picked_by_hand(case, false)
        .or_else(|| picked_by_another(case))
        .or_else(|| best_split(case))
        .or_else(|| searched(case))
}

impl Case<'_> {
    fn score(&self, reading: &Reading) -> Option<f64> {
        reading.value(self.context.candidate.metric, &self.context.candidate.convention)
    }

    fn parts(&self, reading: &Reading) -> Option<&[Part]> {
        Some(&self.captured.model_at(reading.model?)?.parts)
    }

    /// The scores on the same labels that the code compares or sorts.
    fn rivals(&self, reading: &Reading) -> Vec<(&Reading, f64)> {
        let labels = |it: &Reading| {
            it.folds.iter().map(|fold| fold.first().map(|it| it.1.data.clone())).collect::<Vec<_>>()
        };
        let own = labels(reading);
        let is_rival = |it: &&Reading| {
            it.produced.is_some()
                && it.group == reading.group
                && labels(it) == own
                && self.captured.is_ranked(it.event)
        };
        self.others.iter().filter(is_rival).filter_map(|it| Some((it, self.score(it)?))).collect()
    }

    fn wins(&self, rivals: &[(&Reading, f64)]) -> bool {
        let is_best = |score: f64| rivals.iter().all(|it| self.context.gain(it.1, score) <= 0.0);
        rivals.len() > 1
            && rivals
                .iter()
                .any(|(it, score)| self.parts(it) == self.parts(self.reading) && is_best(*score))
    }
}

/// The model won on these rows by another metric, and only the winner got this one.
fn picked_by_another(case: &Case) -> Option<Finding> {
    let (own, captured) = (case.context.candidate.metric, case.captured);
    let rows = case.reading.trials.first()?.test.table;
    let asked = captured.events_of(What::predict).filter(|(_, it)| it.table == Some(rows));
    let is_scored =
        |it: &&Reading| it.produced.is_some() && it.trials.iter().any(|it| it.test.table == rows);
    if asked.count() < MIN_TRIED || case.others.iter().filter(is_scored).count() > 1 {
        return None;
    }
    let mut siblings = registry::common().filter(|it| it.family == own.family && *it != own);
    siblings.find_map(|metric| {
        let (candidates, others) = (captured.candidates(metric), captured.cached_readings(metric));
        let is_winner = |it: &Reading| is_scored(&it) && case.parts(it) == case.parts(case.reading);
        let place = others.iter().position(is_winner)?;
        let candidate = &candidates[place];
        let context = Context { candidate, value: candidate.value().ok()?, ..*case.context };
        let twin = Case { context: &context, reading: &others[place], others: &others, ..*case };
        let finding = picked_by_hand(&twin, true)?;
        let summary = format!(
            "The model was picked by its {}. {}",
            metric.id,
            finding.summary.replacen("This", "That", 1)
        );
        Some(Finding { summary, ..finding })
    })
}

fn picked_by_hand(case: &Case, is_singled_out: bool) -> Option<Finding> {
    let (reading, captured) = (case.reading, case.captured);
    let rivals = case.rivals(reading);
    let losers: Vec<_> =
        rivals.iter().filter(|it| case.context.gain(case.context.value, it.1) > 0.0).collect();
    let last = rivals.iter().map(|it| it.0.event).max()?;
    let is_singled_out = is_singled_out
        || reading.event > last
        || losers.iter().all(|it| it.0.lines.len() < reading.lines.len())
        || captured.was_saved(case.context.value)
            && losers.iter().all(|it| !captured.was_saved(it.1))
        || case.context.claim.asserts(Assertion::BestOf);
    if losers.is_empty() || !case.wins(&rivals) || !is_singled_out {
        return None;
    }
    // Other rows may have made the choice, and merely agree with these.
    let is_own = |it: &Reading| it.model.is_some() && case.parts(it) == case.parts(reading);
    let mut elsewhere = case.others.iter().filter(|it| {
        is_own(it)
            && !std::ptr::eq(*it, reading)
            && !rivals.iter().any(|rival| std::ptr::eq(rival.0, *it))
    });
    let is_held_out = |it: &Reading| {
        it.trials.first().is_some_and(|trial| captured.rows_scored(trial) != Rows::Train)
    };
    if elsewhere.any(|it| {
        is_held_out(it)
            && case.rivals(it).first().is_some_and(|first| !std::ptr::eq(first.0, rivals[0].0))
            && case.wins(&case.rivals(it))
    }) {
        return None;
    }
    let is_test = matches!(case.context.candidate.about.rows, Some(Rows::Test) | None)
        && reading.folds.len() == 1;
    let strength =
        if is_test && rivals.len() >= MIN_TRIED { Strength::Authoritative } else { Strength::Soft };
    let scores = rivals.iter().map(|it| it.1).collect();
    Some(best_of(
        case,
        strength,
        scores,
        "scores on the same rows, which made the choice",
        rivals[0].0.event,
    ))
}

/// One turn of a loop over seeds or folds, reported alone.
fn best_split(case: &Case) -> Option<Finding> {
    let (reading, captured) = (case.reading, case.captured);
    reading.group.iter().find(|it| it.0 == "fold")?;
    let in_loop = |it: &&Reading| {
        captured.same_place(it.event, reading.event) && case.parts(it) == case.parts(reading)
    };
    let whole = case.others.iter().filter(in_loop).find(|it| it.folds.len() >= MIN_TRIED)?;
    let metric = case.context.candidate.metric;
    let scores: Vec<f64> = whole
        .data()
        .iter()
        .filter_map(|it| metric.compute(&it.inputs(), &whole.convention).ok())
        .collect();
    let is_best = scores.iter().all(|&it| case.context.gain(it, case.context.value) <= 0.0);
    let printed = case
        .others
        .iter()
        .filter(in_loop)
        .filter(|it| it.folds.len() == 1 && case.score(it) != Some(case.context.value));
    if !is_best
        || !captured.is_ranked(reading.event)
        || printed.into_iter().any(|it| it.lines.len() >= reading.lines.len())
    {
        return None;
    }
    let finding = best_of(case, Strength::Authoritative, scores, "splits", reading.event);
    Some(Finding {
        next_action: "Report the mean over all the splits.".to_owned(),
        ..finding.corrected_to(case.score(whole))
    })
}

fn best_of(case: &Case, strength: Strength, scores: Vec<f64>, what: &str, event: usize) -> Finding {
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    let summary = format!("This is the best of {} {what}; their mean is {mean:.4}.", scores.len());
    let locations = Vec::from_iter(case.at(event, "each candidate is scored here"));
    Finding { locations, ..case.finding(PROCESS, strength, summary, NEXT) }
}

/// A search's own best score, or a test score of settings that a search chose on the test rows.
fn searched(case: &Case) -> Option<Finding> {
    let (reading, captured) = (case.reading, case.captured);
    let trial = reading.trials.first()?;
    let (event, search) = captured.events_of(What::validate).filter(|(_, it)| it.tried > 1).find(
        |(event, search)| {
            let holds_test_rows =
                || captured.ancestors(&trial.test).iter().any(|it| Some(it.table) == search.table);
            let is_reused =
                *event < trial.fit && Some(&search.model.parts[..]) == case.parts(reading);
            *event == reading.event || is_reused && holds_test_rows()
        },
    )?;
    let summary = match event == reading.event {
        true => format!(
            "This is the best of {} settings on the folds that chose it, so it runs a little high.",
            search.tried
        ),
        false => format!(
            "The model's settings are the best of {} in a search that included these rows.",
            search.tried
        ),
    };
    let next = "Search on the training rows, and report the winner's score on rows that the search never saw.";
    let locations = Vec::from_iter(case.at(event, "the search"));
    // A cross-validated score is known to run high. One that is called held-out is not.
    let claim = case.context.claim;
    let is_denied = claim.split == Some(Split::Test) || claim.asserts(Assertion::LeakFree);
    let strength =
        if is_denied && search.tried >= MIN_TRIED { Strength::Inferred } else { Strength::Soft };
    Some(Finding { locations, ..case.finding(PROCESS, strength, summary, next) })
}
