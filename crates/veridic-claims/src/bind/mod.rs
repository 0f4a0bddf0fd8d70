//! Finds the raw values that a claim is about. The claimed value plays no part in this.

mod absent;
mod choose;
mod class;
mod condition;
mod figures;
pub(crate) mod foil;
mod restriction;
mod table;
pub(crate) mod words;

use std::sync::OnceLock;

use veridic_metrics::registry::{Alternative, Convention, Family, Metric, Undefined};
use veridic_model::{Binding, Error, Grade, Location};

pub(crate) use absent::qualifier;
pub(crate) use choose::Choice;
pub(crate) use figures::{Figure, Figures, are_alike, is_convincing};
pub use table::suggest::{Fit, fitting_metrics};
pub(crate) use table::{
    LabelColumn, MOST_CLASSES, NANOS_PER_DAY, Shelf, Stock, Unanswered, is_table, label_column,
};
use words::Words;

use crate::compare::Target;
use crate::contract::MetricEntry;
use crate::evidence::Evidence;
use crate::question::Question;
use crate::run::Project;
use crate::text::{Assertion, Claim, SECONDS_PER_UNIT};
use crate::validity;
use crate::{Candidate, Data, Origin, Rows};

/// Past this, a sampling band is too narrow to matter and costs more than the value itself.
const MOST_ROWS_FOR_A_BAND: usize = 1_000_000;

pub(crate) const RATIO_OF_SUMS: &str = "ratio_of_sums";

/// A candidate, and what binding learnt about it.
#[derive(Debug, Clone)]
pub(crate) struct Offer {
    pub candidate: Candidate,
    /// The length of the values' time unit, where that is known.
    pub seconds: Option<f64>,
    /// The project may rightly have filtered or derived its values in another way.
    pub is_tentative: bool,
    /// A possible reading of the claim, but not the usual one.
    pub is_unusual: bool,
    /// It counts only if it gives a figure of the project's that nothing plainer gives.
    pub is_conjecture: bool,
    /// Its values are whole columns of a file, as they stand there.
    pub is_whole_columns: bool,
    /// The names and the values of its columns fit their roles.
    pub is_well_named: bool,
    pub unanswered: Unanswered,
    /// The figure that the project printed or saved for it.
    pub reported: Option<f64>,
    /// The settings, other than the defaults, under which it gives the project's own figure.
    pub inferred_convention: Option<String>,
    value: OnceLock<Result<f64, Undefined>>,
    band: OnceLock<Option<[f64; 2]>>,
}

impl Offer {
    pub fn new(candidate: Candidate) -> Self {
        // Values that the project never scored may not be the ones that it reports on.
        let is_tentative = candidate.produced.is_none() || is_summary(candidate.metric);
        Self {
            candidate,
            seconds: None,
            is_tentative,
            is_unusual: false,
            is_conjecture: false,
            is_whole_columns: false,
            is_well_named: false,
            unanswered: Unanswered::default(),
            reported: None,
            inferred_convention: None,
            value: OnceLock::new(),
            band: OnceLock::new(),
        }
    }

    pub fn result(&self) -> &Result<f64, Undefined> {
        self.value.get_or_init(|| self.candidate.value())
    }

    pub fn value(&self) -> Option<f64> {
        self.result().as_ref().ok().copied()
    }

    /// The 95% interval that another sample of this size would give.
    pub fn band(&self) -> Option<[f64; 2]> {
        let Candidate { metric, folds, convention, .. } = &self.candidate;
        let [fold] = &folds[..] else { return None };
        if self.candidate.rows() > MOST_ROWS_FOR_A_BAND {
            return None;
        }
        let band = || metric.sampling_band(&fold.inputs(), convention).map(|it| [it.low, it.high]);
        *self.band.get_or_init(band)
    }

    pub fn is_captured(&self) -> bool {
        matches!(self.candidate.origin, Origin::Call { .. })
    }

    /// It comes from files that the run only read.
    pub fn is_input(&self) -> bool {
        matches!(self.candidate.origin, Origin::Tables { written: false, .. })
    }

    pub fn is_firm(&self) -> bool {
        self.candidate.grade == Grade::IndependentlyBound
    }

    pub fn location(&self) -> Option<&Location> {
        match &self.candidate.origin {
            Origin::Call { location, .. } => location.as_ref(),
            Origin::Tables { .. } => None,
        }
    }

    pub fn gives_the_baseline_of(&self, claim: &Claim) -> bool {
        let earlier = claim.baseline.clone().map(|number| Claim { number, ..claim.clone() });
        earlier
            .zip(self.value())
            .is_some_and(|(claim, value)| Target::new(&claim, self).equals(value))
    }

    fn gives_an_end_of(&self, claim: &Claim) -> bool {
        let mut ends = claim.interval.iter().flat_map(|it| &it.ends);
        ends.any(|end| {
            let end = Claim { number: end.clone(), ..claim.clone() };
            self.value().is_some_and(|it| Target::new(&end, self).equals(it))
        })
    }

    /// The claim states a number of folds that these are no repeats of.
    pub fn has_other_folds_than(&self, claim: &Claim) -> bool {
        let folds = self.candidate.folds.len();
        claim.folds.is_some_and(|it| folds > 1 && !folds.is_multiple_of(it.max(1) as usize))
    }

    /// The two give one number from as many rows, as a call does and the file saved beside it.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        self.candidate.rows() == other.candidate.rows()
            && self.value().zip(other.value()).is_some_and(|(a, b)| (a - b).abs() <= 1e-4 * b.abs())
    }

    fn has_the_truth_of(&self, other: &Self) -> bool {
        let [own, its] = [self, other].map(|it| it.candidate.folds.first()?.0.first());
        own.is_some() && own == its
    }

    /// The rows as observed, else as the project names them.
    pub fn rows(&self) -> Option<Rows> {
        let about = &self.candidate.about;
        let named = |texts| words::rows(&words::of(texts));
        about.rows.or_else(|| named(&about.names)).or_else(|| named(&about.printed))
    }

    /// The words of its model, settings and group.
    fn subject_words(&self) -> Words {
        let about = &self.candidate.about;
        let pairs = about.settings.iter().chain(&about.group).flat_map(|(key, value)| [key, value]);
        words::of(about.model.iter().chain(pairs))
    }

    fn all_words(&self) -> Words {
        let about = &self.candidate.about;
        &self.subject_words() | &words::of(about.names.iter().chain(&about.printed))
    }

    /// The same call, or the same part of the same columns, among the offers of another run.
    pub fn counterpart<'a>(&self, others: &'a [Self]) -> Option<&'a Self> {
        let is_alike = |other: &&Self| {
            let (a, b) = (&self.candidate, &other.candidate);
            (a.metric, &a.columns, a.folds.len()) == (b.metric, &b.columns, b.folds.len())
                && self.source() == other.source()
        };
        let alike: Vec<&Self> = others.iter().filter(is_alike).collect();
        let is_same = |other: &&Self| {
            let (a, b) = (&self.candidate, &other.candidate);
            (&a.origin, &a.convention) == (&b.origin, &b.convention)
        };
        if let [only] = alike[..] { Some(only) } else { alike.into_iter().find(is_same) }
    }

    /// "accuracy_score at train.py:12 (SVC, test rows)".
    pub fn source(&self) -> String {
        let Candidate { origin, about, folds, .. } = &self.candidate;
        let place = match origin {
            Origin::Call { function, location: Some(at), .. } => {
                format!("{function} at {}:{}", at.file, at.line)
            }
            Origin::Call { function, .. } => function.clone(),
            Origin::Tables { files, .. } => files.join(" and "),
        };
        let rows = about.rows.map(|rows| match rows {
            Rows::CrossValidation if folds.len() > 1 => format!("mean of {} folds", folds.len()),
            Rows::CrossValidation => "out-of-fold rows".to_owned(),
            Rows::Train => "training rows".to_owned(),
            Rows::Validation => "validation rows".to_owned(),
            Rows::Test => "test rows".to_owned(),
            Rows::All => "training and test rows".to_owned(),
        });
        let groups = about.group.iter().map(|(key, value)| format!("{key} {value}"));
        let parts: Vec<_> =
            about.model.first().cloned().into_iter().chain(groups).chain(rows).collect();
        if parts.is_empty() { place } else { format!("{place} ({})", parts.join(", ")) }
    }

    /// "out.csv, with label `sold` and score `risk`".
    pub fn source_and_columns(&self) -> String {
        let Candidate { columns, convention, about, .. } = &self.candidate;
        let named = columns.iter().filter(|_| !self.is_captured());
        let class = convention.get("positive").filter(|_| about.group.is_empty());
        let parts = named.map(|(role, name)| format!("{role} `{name}`"));
        let parts = Vec::from_iter(parts.chain(class.map(|it| format!("class {it}"))));
        match parts.is_empty() {
            true => self.source(),
            false => format!("{}, with {}", self.source(), parts.join(" and ")),
        }
    }

    pub fn binding(&self, scale: f64) -> Binding {
        Binding {
            source: self.source(),
            location: self.location().cloned(),
            columns: self.candidate.columns.clone(),
            rows: self.candidate.rows(),
            convention: self.candidate.convention.to_string(),
            grade: self.candidate.grade,
            value: self.value().map(|value| value * scale),
        }
    }
}

/// It summarises whichever column the claim names, so its own name says little.
pub(crate) fn is_summary(metric: &Metric) -> bool {
    metric.family == Family::Analytics
}

/// Every number of a run that a claim might be about, or be confused with.
#[derive(Debug, Default)]
pub(crate) struct Offers {
    pub all: Vec<Offer>,
    /// Why a file that may hold the values could not be used.
    pub refusal: Option<String>,
    /// The claim is about a group or period that no values are limited to.
    pub unmet: Option<String>,
}

pub(crate) fn gather(question: &Question, evidence: &Evidence) -> Offers {
    let mut offers = Offers::default();
    match question.entry.map(|entry| table::declared(entry, evidence)) {
        _ if evidence.run.failure.is_some() => {}
        Some(Ok(offer)) => offers.all.push(offer),
        Some(Err(error)) => offers.refusal = Some(error.message),
        None => {
            for metric in question.metrics() {
                let captured = evidence.captured.candidates(metric);
                let with_inputs = captured.is_empty()
                    || is_summary(metric)
                    || restriction::names_a_group(question, &captured, &evidence.shelf());
                offers.all.extend(captured.into_iter().map(Offer::new));
                offers.all.extend(table::offers(metric, question, &evidence.shelf(), with_inputs));
            }
            let name = words::of([&question.claim.quantity]);
            offers.all.retain(|it| {
                !question.reads_as_a_column(it.candidate.metric)
                    || words::shared(&name, &words::of(&it.candidate.about.names)) == name
            });
            let scores =
                question.stand_ins().into_iter().flat_map(|it| evidence.captured.candidates(it));
            let is_shown = |it: &Candidate| it.produced.is_some() && !it.about.printed.is_empty();
            offers.all.extend(scores.filter(is_shown).map(Offer::new));
            offers.refusal = evidence.shelf().refusal();
        }
    }
    let traced = offers.all.iter().flat_map(|it| it.candidate.about.printed.clone()).collect();
    if question.entry.is_none() {
        class::single_out(question, &mut offers.all, evidence);
    }
    for offer in &mut offers.all {
        name_unasked_group(offer, question, evidence);
        adopt_wording(offer, question, evidence);
        name_declared_baseline(offer, evidence);
        evidence.figures.link(offer, &traced);
        evidence.figures.link_by_digits(offer);
    }
    drop_unproven(&mut offers.all);
    evidence.figures.infer_convention(question, &mut offers.all);
    offers.all.iter_mut().for_each(|offer| charge_costs(offer, question, evidence));
    offers.unmet = restriction::unmet(question, &offers.all, evidence);
    if offers.unmet.is_some() {
        offers.all.clear();
    }
    offers
}

/// A call does not say which rows it was given, so a subtotal would pass for the total.
fn name_unasked_group(offer: &mut Offer, question: &Question, evidence: &Evidence) {
    let is_open = offer.is_captured() && offer.candidate.about.group.is_empty();
    if is_open && is_summary(offer.candidate.metric) {
        let group = table::group_behind(&offer.candidate, &evidence.shelf());
        offer.candidate.about.group.extend(group.filter(|it| !question.names(&it.1)));
    }
}

fn drop_unproven(offers: &mut Vec<Offer>) {
    let plain =
        Vec::from_iter(offers.iter().filter(|it| !it.is_conjecture).filter_map(Offer::value));
    let is_new = |value: f64| !plain.iter().any(|&it| crate::compare::are_close(it, value, true));
    let is_shown = |it: &Offer| it.is_firm() && !it.candidate.about.printed.is_empty();
    offers.retain(|it| !it.is_conjecture || (is_shown(it) && it.value().is_some_and(is_new)));
}

/// A claim that says "net" is about the returns after the declared costs. Under `costs` alone, a
/// gross figure passed off as net reproduces, and is left for its validity check to name.
fn charge_costs(offer: &mut Offer, question: &Question, evidence: &Evidence) {
    let claim = &question.claim;
    let Some(contract) = evidence.contract.filter(|_| claim.asserts(Assertion::Net)) else {
        return;
    };
    let is_gross =
        |offer: &Offer| offer.value().is_some_and(|it| Target::new(claim, offer).equals(it));
    if (contract.frictions.is_some() || !is_gross(offer))
        && let Some(net) = validity::net_candidate(&offer.candidate, contract, &evidence.run)
    {
        *offer = Offer {
            is_well_named: offer.is_well_named,
            is_tentative: offer.is_tentative,
            is_unusual: offer.is_unusual,
            ..Offer::new(net)
        };
    }
}

/// The columns of a declared baseline are not the ones meant, unless the claim names it.
fn name_declared_baseline(offer: &mut Offer, evidence: &Evidence) {
    let Candidate { origin: Origin::Tables { files, .. }, columns, about, .. } =
        &mut offer.candidate
    else {
        return;
    };
    for entry in evidence.contract.iter().flat_map(|it| &it.baselines) {
        let is_bound = |name: &String| entry.binding.values().any(|it| it == name);
        if *files == [&*entry.artifact] && columns.values().all(is_bound) {
            about.model.extend(entry.label.iter().cloned().chain(["baseline".to_owned()]));
        }
    }
}

/// The name and value of each declared baseline that has this offer's metric.
pub(crate) fn baselines(offer: &Offer, evidence: &Evidence) -> Vec<(String, Result<f64, Error>)> {
    let entries = evidence.contract.iter().flat_map(|it| &it.baselines);
    let rival = |entry: &MetricEntry| {
        let named = entry.metric().ok().filter(|it| it.metric == offer.candidate.metric)?;
        let convention = offer.candidate.convention.clone().and(&named.convention);
        let value = table::declared(entry, evidence).and_then(|it| {
            let value = it.candidate.value_under(&convention);
            value.map_err(|why| {
                Error::new(format!("the baseline in {} is undefined: {why}", entry.artifact))
            })
        });
        Some((entry.label.clone().unwrap_or_else(|| entry.artifact.to_string()), value))
    };
    entries.filter_map(rival).collect()
}

/// Offers from committed tables that the run neither wrote nor read. They only explain a figure.
pub(crate) fn untouched(question: &Question, evidence: &Evidence, project: &Project) -> Vec<Offer> {
    let run = &evidence.run;
    let is_untouched = |name: &&str| is_table(name) && !run.wrote(name) && !evidence.is_input(name);
    let names = Vec::from_iter(project.files().filter(is_untouched).take(8).map(str::to_owned));
    let stock = Stock::new(run, &names, question.subject(), true);
    let shelf = Shelf { run, stock: &stock };
    let metrics = question.claim.metric.filter(|_| !names.is_empty());
    let mut offers =
        metrics.map_or_else(Vec::new, |metric| table::offers(metric, question, &shelf, true));
    offers.retain(|it| matches!(&it.candidate.origin, Origin::Tables { files, .. } if names.contains(&files[0])));
    offers
}

/// A file of this name holds what some run computed.
pub(crate) fn is_named_as_output(file: &str) -> bool {
    let names = "pred prediction predicted result output out scored metric cache cached submission forecast";
    !crate::literal::is_code(file) && words::any_in(&words::of([file]), names)
}

/// The claim's wording outranks the project's convention: "macro F1", "recall on spam".
fn adopt_wording(offer: &mut Offer, question: &Question, evidence: &Evidence) {
    let candidate = &mut offer.candidate;
    let metric = candidate.metric;
    let mut stated = metric.keep_known(&question.claim.convention);
    if let Some(seconds) = offer.seconds {
        stated = in_unit_of(seconds, stated, &question.claim.convention);
    }
    let truth = candidate.folds.first().and_then(|fold| fold.0.first());
    if let Some((_, Data::Labels(classes))) = truth
        && candidate.about.group.is_empty()
        && stated.get("average").is_none()
        && let [class] =
            classes.names.iter().filter(|it| question.names(it)).collect::<Vec<_>>()[..]
    {
        let one_class = stated.clone().with("positive", class).with("average", "binary");
        stated = metric.keep_known(&one_class);
        candidate.about.names.push(class.clone());
    }
    if let Some(class) =
        candidate.convention.get("positive").filter(|_| !candidate.about.group.is_empty())
    {
        // A report may call its classes by other names than the labels have.
        stated = stated.with("positive", class);
    }
    let own = candidate.convention.clone();
    candidate.convention = own.clone().and(&stated);
    // Dates outrank any other word on the frequency.
    let dated = match candidate.origin {
        Origin::Tables { .. } => own.get("periods").and_then(|it| it.parse().ok()),
        Origin::Call { .. } => table::calendar_behind(candidate, &evidence.shelf()),
    };
    if let Some(dated) = dated.filter(|&it| !fits_calendar(&candidate.convention, it)) {
        candidate.convention = candidate.convention.clone().with("periods", dated);
    }
    if let Some(produced) = candidate.produced.filter(|_| candidate.convention != own) {
        // The project's figure, and the lines that show it, may now be about something else.
        if !offer.value().is_some_and(|value| crate::compare::are_close(value, produced, true)) {
            offer.is_unusual = true;
            offer.candidate.produced = None;
        }
    }
}

/// A threshold of "0.5 s" is 500 for a column of milliseconds.
fn in_unit_of(seconds: f64, stated: Convention, written: &Convention) -> Convention {
    let number = |name| written.get(name)?.parse::<f64>().ok();
    let converted = |name| Some((name, number(name)? * number(SECONDS_PER_UNIT)? / seconds));
    let thresholds = ["t", "threshold"].into_iter().filter_map(converted);
    thresholds.fold(stated, |all, (name, value)| all.with(name, value))
}

/// 250 and 260 days a year are as good as 252, and 1 only says "not annualised".
fn fits_calendar(convention: &Convention, dated: f64) -> bool {
    let periods = convention.get("periods").map_or(Ok(252.0), str::parse::<f64>);
    periods.is_ok_and(|it| it == 1.0 || (it / dated - 1.0).abs() < 0.05)
}

/// The claim's wording, the project's call or the data's dates speak against this convention.
pub(crate) fn is_ruled_out(other: &Alternative, own: &Convention) -> bool {
    let dated = own.get("periods").filter(|it| Some(*it) != other.convention.get("periods"));
    let is_near =
        dated.and_then(|it| it.parse().ok()).is_some_and(|it| fits_calendar(&other.convention, it));
    other.contradicts && !is_near
}
