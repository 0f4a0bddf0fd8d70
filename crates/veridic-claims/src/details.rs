//! What a claim says beside its figure: its ±, its interval, and its counts of rows, folds and runs.

use veridic_metrics::normal::upper_quantile;
use veridic_model::Determinism;
use veridic_model::text::{counted, figure};

use crate::Rows;
use crate::bind::{self, Offer};
use crate::case::Track;
use crate::evidence::Evidence;
use crate::scrutiny::finding;
use crate::text::{Claim, Interval, Number};
use crate::validity::{Finding, Strength};

/// The standard errors that a 95% interval reaches to each side.
const REACH: f64 = 1.96;
/// Methods of computing an interval differ by up to this share of its reach.
const LEEWAY: f64 = 0.25;

pub(crate) fn findings(best: &Track, claim: &Claim, evidence: &Evidence) -> Vec<Finding> {
    let is_shown = |number: &Number| evidence.figures.shows(number, &evidence.literals);
    let all = [
        claim.spread.as_ref().and_then(|it| spread(best, it, is_shown(it))),
        claim.interval.as_ref().and_then(|it| interval(best, it, it.ends.iter().all(is_shown))),
        folds(best.offer, claim),
        runs(best.offer, claim),
        rows(best.offer, claim, evidence),
    ];
    all.into_iter().flatten().collect()
}

/// A detail that the values contradict keeps the claim from being confirmed.
fn strength(is_contradicted: bool) -> Strength {
    if is_contradicted { Strength::Inferred } else { Strength::Soft }
}

/// The scores of the folds, in the claim's unit.
struct Folds(Vec<f64>);

impl Folds {
    fn of(best: &Track) -> Option<Self> {
        let candidate = &best.offer.candidate;
        let values = candidate.fold_values(&candidate.convention).ok().filter(|it| it.len() > 1)?;
        Some(Self(values.into_iter().map(|it| best.target.in_claimed_unit(it)).collect()))
    }

    fn count(&self) -> f64 {
        self.0.len() as f64
    }

    fn residuals(&self) -> impl Iterator<Item = f64> {
        let mean = self.0.iter().sum::<f64>() / self.count();
        self.0.iter().map(move |it| it - mean)
    }

    fn deviation(&self, ddof: f64) -> f64 {
        (self.residuals().map(|it| it * it).sum::<f64>() / (self.count() - ddof)).sqrt()
    }

    fn error(&self) -> f64 {
        self.deviation(0.0) / self.count().sqrt()
    }

    /// What people write after "±": deviations, standard errors, an interval or half the range.
    fn usual_spreads(&self) -> Vec<f64> {
        // Student's 97.5% point, to a percent from three folds on.
        let student = REACH + 2.4 / (self.count() - 1.98);
        let multiples = [1.0, REACH, 2.0, student].into_iter();
        let multiples = multiples.flat_map(|it| [it, it / self.count().sqrt()]);
        let spreads = multiples.flat_map(|times| [0.0, 1.0].map(|it| self.deviation(it) * times));
        let [low, high] = [f64::min, f64::max].map(|pick| self.residuals().fold(0.0, pick));
        spreads.chain([(high - low) / 2.0, high.max(-low)]).collect()
    }
}

fn spread(best: &Track, stated: &Number, is_shown: bool) -> Option<Finding> {
    let fits =
        |value: f64, slack: f64| (value - stated.value).abs() <= stated.precision + slack * value;
    let fix = "Correct the figure after the ±, or have the run compute and print it.";
    let Some(folds) = Folds::of(best) else {
        // It may be that of other seeds, which one run cannot contradict.
        let error = sampling_error(best);
        let deviation = error.map(|it| it * (best.offer.candidate.rows() as f64).sqrt());
        let mut usual = [error, error.map(|it| it * REACH), deviation].into_iter().flatten();
        let summary = format!("Nothing in this run gives the ± {}.", stated.text);
        return finding("spread", Strength::Soft, summary, fix)
            .filter(|_| !is_shown && !usual.any(|it| fits(it, LEEWAY)));
    };
    // Unseeded folds spread otherwise in each run.
    let may_be_chance = best.determinism() != Determinism::ControlledToBit
        && stated.value + stated.precision >= folds.error() / 3.0;
    let deviation = figure(folds.deviation(0.0));
    let summary = format!("The folds' standard deviation is {deviation}, not {}.", stated.text);
    finding("spread", strength(!is_shown && !may_be_chance), summary, fix)
        .filter(|_| !folds.usual_spreads().into_iter().any(|it| fits(it, 0.01)))
}

/// The standard error of the figure, in the claim's unit.
fn sampling_error(best: &Track) -> Option<f64> {
    best.sampling_band().map(|[low, high]| (high - low) / (2.0 * REACH))
}

fn interval(best: &Track, stated: &Interval, is_shown: bool) -> Option<Finding> {
    let [low, high] = &stated.ends;
    let (reach, precision) = ((high.value - low.value) / 2.0, low.precision.max(high.precision));
    let (written, folds) = (format!("{} to {}", low.text, high.text), Folds::of(best));
    let fix = "Correct the interval, or have the run compute and print it.";
    let Some(error) = sampling_error(best).or(folds.as_ref().map(Folds::error)) else {
        let summary = format!("Nothing in this run gives the interval {written}.");
        return finding("spread", Strength::Soft, summary, fix)
            .filter(|_| !is_shown && !best.offer.candidate.metric.is_test());
    };
    let expected = error * upper_quantile((1.0 - stated.level) / 2.0);
    let is_usual = (reach - expected).abs() <= precision + LEEWAY * expected
        || folds
            .iter()
            .flat_map(Folds::usual_spreads)
            .any(|it| it >= expected && (it - reach).abs() <= precision + 0.01 * it);
    let is_too_narrow = reach + precision < expected / 2.0;
    let summary =
        format!("These rows give an interval of about ± {}, not {written}.", figure(expected));
    // A bootstrap or a clustered error of the project's own may well differ, though not by half.
    finding("spread", strength(is_too_narrow && !is_shown), summary, fix)
        .filter(|_| !is_usual && (is_too_narrow || !is_shown))
}

fn folds(offer: &Offer, claim: &Claim) -> Option<Finding> {
    let own = offer.candidate.folds.len();
    let summary = format!("The figure is the mean of {own} folds, not {}.", claim.folds?);
    finding("sample", Strength::Inferred, summary, "Correct the number of folds.")
        .filter(|_| offer.has_other_folds_than(claim))
}

fn runs(offer: &Offer, claim: &Claim) -> Option<Finding> {
    let (candidate, stated) = (&offer.candidate, claim.runs? as usize);
    let (own, fix) = (candidate.folds.len(), "Correct the number of seeds or runs.");
    if own > 1 {
        let summary = format!("The figure is the mean of {own} scores, not of {stated} runs.");
        // Each run may have several folds.
        return finding("sample", Strength::Inferred, summary, fix)
            .filter(|_| !own.is_multiple_of(stated));
    }
    // The others may have been run apart, or be rows of a table.
    let is_one_run = offer.is_captured() && candidate.scores_a_model() && stated > 1;
    let summary = format!("Nothing in this run shows the figure to be that of {stated} runs.");
    finding("sample", Strength::Soft, summary, fix)
        .filter(|_| is_one_run || stated > candidate.rows())
}

fn rows(offer: &Offer, claim: &Claim, evidence: &Evidence) -> Option<Finding> {
    let (candidate, sample) = (&offer.candidate, claim.sample.as_ref()?);
    let (stated, own) = (sample.size.value, candidate.rows());
    // A round number may be rounded, and a series of changes is a row short.
    let slack = sample.size.precision.max(if stated % 100.0 == 0.0 { 0.05 * stated } else { 1.0 });
    let is_about = |rows: usize| (rows as f64 - stated).abs() <= slack;
    let is_understated = stated < own as f64;
    let (folds, is_summary) = (candidate.folds.len(), bind::is_summary(candidate.metric));
    // A customer or an image may take several rows, so fewer of them contradict nothing.
    let may_be_coarser = is_understated && !(sample.is_of_rows && folds == 1);
    let is_of_all = sample.is_n || is_summary || (sample.is_scored && candidate.scores_a_model());
    let mut settings = candidate.about.settings.iter().chain(&candidate.about.group);
    if is_about(own)
        || is_about(own / folds.max(1))
        || (sample.is_n && stated == folds as f64)
        || (sample.is_n && settings.any(|(_, value)| value.parse() == Ok(stated)))
        || is_about(own + offer.unanswered.warm_up)
        || (may_be_coarser && (sample.is_each || !is_of_all))
        || candidate.metric.inputs.iter().any(|role| role.is_own_sample())
    {
        return None;
    }
    // People also quote the size of the data that the scored rows were split from or summed over.
    let is_split_off = offer.is_captured()
        && matches!(offer.rows(), Some(Rows::Test | Rows::Validation | Rows::Train))
        && (own as f64..=10.0 * own as f64).contains(&stated);
    // An n that the run prints may be any size of its own, such as that of a learning curve.
    let is_printed = sample.is_n && evidence.run.stdout.contains(&sample.size.text);
    let may_be_all_data = !sample.is_scored
        && (is_split_off || is_printed || evidence.shelf().lengths().any(is_about));
    let is_contradicted = !may_be_all_data && !may_be_coarser && !is_summary;
    let summary =
        format!("The figure is that of {}, not {}.", counted(own, "row"), sample.size.text);
    finding("sample", strength(is_contradicted), summary, "Correct the number of rows.")
}
