//! Which of a run's numbers a claim means, by its metric, model, split, group and printed line.
//!
//! A refutation must hold against every number that the claim *could* mean. A confirmation must
//! hold for every number that it *most likely* means, so one match among many confirms nothing.

use veridic_metrics::registry::{Direction, Family, Metric, Unit};

use super::words::{self, Words};
use super::{Offer, is_summary};
use crate::question::Question;
use crate::text::{Assertion, Split, Written};
use crate::{Candidate, Origin, Rows};

#[derive(Debug, Default)]
pub(crate) struct Choice<'a> {
    /// Everything that the claim could mean.
    pub possible: Vec<&'a Offer>,
    /// Those of them that it most likely means, best first.
    pub likely: Vec<&'a Offer>,
    /// Why the likely offers may still be about something else.
    pub doubt: Option<String>,
}

impl<'a> Choice<'a> {
    pub fn new(question: &Question, offers: &'a [Offer]) -> Self {
        if question.entry.is_some() {
            let declared: Vec<_> = offers.iter().collect();
            return Self { possible: declared.clone(), likely: declared, doubt: None };
        }
        let possible = possible(question, offers);
        let likely = likely(question, possible.clone());
        let doubt = likely.first().and_then(|best| doubt(question, best, offers));
        Self { possible, likely, doubt }
    }
}

fn possible<'a>(question: &Question, offers: &'a [Offer]) -> Vec<&'a Offer> {
    let subject = question.subject();
    let mut left: Vec<_> = offers.iter().collect();
    left.retain(|it| !is_named_otherwise(it, question, offers));
    // The run's models are known, and the claim is about none of them.
    let has_named_models = offers.iter().any(|it| !words::models(&it.subject_words()).is_empty());
    if has_named_models && !words::models(&question.words).is_empty() {
        left.retain(|it| {
            !words::models(&it.all_words()).is_disjoint(&words::models(&question.words))
        });
    }
    if !words::models(&question.words).is_empty() && !words::names_a_baseline(&question.words) {
        left.retain(|it| {
            !words::names_a_baseline(&it.subject_words())
                || !is_baseline(it)
                || !words::models(&it.all_words()).is_empty()
        });
    }
    // "Benchmark" is also a word for any timed run.
    if question.is_of_a_baseline() {
        left.retain(|it| it.candidate.metric.family != Family::Quant || is_of_the_market(it));
    }
    prefer_called_tests(&mut left, question);
    prefer(&mut left, |it| is_printed_as(it, question));
    // The ends of a bootstrap interval are scores too, and stand on the figure's line.
    prefer(&mut left, |it| !is_printed_as(it, question) || !it.gives_an_end_of(&question.claim));
    left.retain(|it| is_printed_as(it, question) || is_on_topic(it, question));
    by_split(&mut left, question);
    prefer(&mut left, |it| has_the_unit(it, question));
    left.retain(|it| !question.is_a_share() || has_the_unit(it, question));
    left = best_matches(left, |it| stated_settings(it, question));
    // The claim's own words outrank those of the headings above it.
    let spoken = question.spoken();
    left = best_matches(left, |it| words::shared(&spoken, &it.all_words()));
    left = best_matches(left, |it| words::shared(&subject, &it.all_words()));
    // A line that shows several numbers lends its words to them all.
    left = best_matches(left, |it| {
        &words::shared(&subject, &words::of(&it.candidate.about.names))
            | &words::shared(&subject, &it.subject_words())
    });
    left = best_matches(left, |it| words::shared(&subject, &it.subject_words()));
    prefer(&mut left, |it| !lacks_what_is_named(it, question));
    if !words::names_a_baseline(&question.words) {
        prefer(&mut left, |it| !is_baseline(it));
    }
    // The mean of a model's hits or fold scores is the model's score, and is judged as one.
    prefer(&mut left, |it| it.candidate.scores_a_model());
    prefer(&mut left, |it| it.value().is_some());
    // A figure that the project asked a library for is a rival, even where we cannot match it.
    prefer(&mut left, |it| it.is_firm() || (it.candidate.produced.is_some() && is_printed(it)));
    // Of several tests, the claim is about one whose figure the project showed.
    prefer(&mut left, |it| it.candidate.metric.is_test() && is_printed(it) && !it.is_unusual);
    // A project may well report on its input, but a sum is the same before and after grouping.
    let is_own_topic = |it: &Offer| {
        let metric = it.candidate.metric;
        is_summary(metric) && (is_printed(it) || metric.id != "column_sum")
    };
    prefer(&mut left, |it| !it.is_input() || is_own_topic(it));
    left
}

/// A test that the project ran outranks those that a table would allow, unless the claim names a
/// column of measurements that only the table has.
fn prefer_called_tests(left: &mut Vec<&Offer>, question: &Question) {
    let is_called = |it: &Offer| it.is_captured() && it.candidate.metric.is_test();
    let called: Words =
        left.iter().filter(|it| is_called(it)).flat_map(|it| it.all_words()).collect();
    let has_other_column = |offer: &Offer| {
        let measured = offer.candidate.columns.iter().filter(|(role, _)| *role != "group");
        let mut names = measured.filter_map(|(_, name)| name.rsplit(": ").next());
        names.any(|name| question.names(name) && !words::of([name]).is_subset(&called))
    };
    if left.iter().any(|it| is_called(it)) {
        left.retain(|it| !it.is_input() || has_other_column(it));
    }
}

fn likely<'a>(question: &Question, mut left: Vec<&'a Offer>) -> Vec<&'a Offer> {
    let claim = &question.claim;
    prefer(&mut left, |it| claim.folds.is_some_and(|k| it.candidate.folds.len() == k as usize));
    let matched = |it: &Offer| words::shared(&question.subject(), &it.all_words()).len();
    let most = left.iter().map(|it| matched(it)).max();
    prefer(&mut left, |it| Some(matched(it)) == most);
    let rivals = left.clone();
    prefer(&mut left, |it| !is_subtotal(it, &rivals, question));
    // "From A to B" is not about the number that A stands for.
    prefer(&mut left, |it| !it.gives_the_baseline_of(claim));
    prefer(&mut left, |it| !it.is_captured() || !it.is_unusual);
    prefer(&mut left, is_printed);
    // "Kappa" is the plain one, where the project shows that as well as a weighted one.
    prefer(&mut left, |it| is_printed(it) && !it.is_unusual && has_plain_convention(it, question));
    prefer(&mut left, |it| !it.is_unusual && !it.is_conjecture);
    prefer(&mut left, |it| !it.is_unusual);
    prefer(&mut left, |it| !it.is_input());
    for rows in [Rows::Test, Rows::CrossValidation, Rows::Validation] {
        prefer(&mut left, |it| it.rows() == Some(rows));
    }
    prefer(&mut left, |it| it.candidate.produced.is_some());
    prefer(&mut left, Offer::is_captured);
    prefer(&mut left, |it| Some(it.candidate.metric) == claim.metric);
    // The class that a claim names need not be the default one.
    prefer(&mut left, |it| {
        let is_of_a_class = it.candidate.convention.get("positive").is_some();
        (is_of_a_class && question.words.contains("class")) || has_plain_convention(it, question)
    });
    let roles: Words = ["best", "final", "overall", "model"].map(String::from).into();
    left = best_matches(left, |it| &(&roles & &question.wording) & &it.all_words());
    if claim.asserts(Assertion::BestOf) || question.wording.contains("best") {
        let merit = |it: &Offer| merit(it.candidate.metric, it.value()?);
        let top = left.iter().filter_map(|it| merit(it)).reduce(f64::max);
        prefer(&mut left, |it| merit(it) == top);
    } else if words::any_in(&question.wording, "final last") {
        let last = left.iter().map(|it| sequence(it)).max().flatten();
        prefer(&mut left, |it| sequence(it) == last);
    }
    left
}

/// Keeps the offers that pass a test, unless none does.
fn prefer(offers: &mut Vec<&Offer>, test: impl Fn(&Offer) -> bool) {
    if offers.len() > 1 && offers.iter().any(|it| test(it)) {
        offers.retain(|it| test(it));
    }
}

/// Drops each item whose matched words another item matches too, along with more.
pub(super) fn best_matches<T>(items: Vec<&T>, matched: impl Fn(&T) -> Words) -> Vec<&T> {
    let sets: Vec<Words> = items.iter().map(|item| matched(item)).collect();
    let distinct: std::collections::BTreeSet<&Words> = sets.iter().collect();
    let is_beaten =
        |set: &Words| distinct.iter().any(|it| it.len() > set.len() && set.is_subset(it));
    items.into_iter().zip(&sets).filter(|(_, set)| !is_beaten(set)).map(|(item, _)| item).collect()
}

/// The model's settings that the claim gives by name and value, as in "C=0.01". As loose words,
/// they would also fit a model whose tolerance is 0.01.
fn stated_settings(offer: &Offer, question: &Question) -> Words {
    let said = words::split(&question.claim.words.join(" "));
    let is_stated = |(name, value): &&(String, String)| {
        let (name, value) = (words::split(name), value.parse::<f64>());
        let gives = |run: &[String]| run.starts_with(&name) && run[name.len()].parse() == value;
        value.is_ok() && said.windows(name.len() + 1).any(gives)
    };
    offer.candidate.about.settings.iter().filter(is_stated).map(|it| it.0.clone()).collect()
}

/// "With scaling" has all the words of "without scaling", and means the other number.
fn lacks_what_is_named(offer: &Offer, question: &Question) -> bool {
    let about = &offer.candidate.about;
    let lacked = words::denied(about.model.iter().chain(&about.printed));
    words::denied([&question.claim.text]).is_empty()
        && question.wording.contains("with")
        && !words::shared(&question.spoken(), &lacked).is_empty()
}

/// The claim was found in the output, on a line that shows this number.
fn is_printed_as(offer: &Offer, question: &Question) -> bool {
    let is_same = |line: &String| {
        let shown = question.found_at.as_ref().filter(|_| question.is_output);
        shown.is_some_and(|at| {
            [&at.source, &question.claim.text].iter().any(|it| it.trim() == line.trim())
        })
    };
    offer.candidate.about.printed.iter().any(is_same)
}

fn is_printed(offer: &Offer) -> bool {
    !offer.candidate.about.printed.is_empty()
}

/// The claim names another kind of model or another group, whatever the project printed.
fn is_named_otherwise(offer: &Offer, question: &Question, offers: &[Offer]) -> bool {
    let asked = words::models(&question.words);
    let known = Some(words::models(&offer.subject_words())).filter(|it| !it.is_empty());
    let own = known.unwrap_or_else(|| words::models(&words::of(&offer.candidate.about.names)));
    let is_rivalled = |(key, value): &(String, String)| {
        let mut groups = offers.iter().flat_map(|it| &it.candidate.about.group);
        !question.names(value) && groups.any(|it| it.0 == *key && question.names(&it.1))
    };
    (!asked.is_empty() && !own.is_empty() && asked.is_disjoint(&own))
        || offer.candidate.about.group.iter().any(is_rivalled)
}

fn is_on_topic(offer: &Offer, question: &Question) -> bool {
    let (Candidate { metric, about, .. }, claim) = (&offer.candidate, &question.claim);
    let is_unasked_part = about.group.iter().any(|(_, value)| !question.names(value));
    let subject = question.subject();
    let is_stand_in = question.stand_ins().contains(metric);
    let own = if is_stand_in {
        offer.all_words()
    } else {
        words::of(about.names.iter().chain(&about.printed))
    };
    let is_other_quantity = (is_summary(metric) || is_stand_in)
        && !question.spoken().is_empty()
        && words::shared(&subject, &own).is_empty();
    // With no metric named, only the project's own wording says how the number was computed,
    // though an amount of money is likely a total.
    let is_total = metric.id == "column_sum" && claim.number.unit == Written::Currency;
    let is_unnamed =
        claim.metric.is_none() && (question.is_output || !is_printed(offer)) && !is_total;
    // "57 trades" is a total only of a column of trades.
    let after = claim.text.split_once(&claim.number.text).map(|it| words::split(it.1));
    let is_uncounted = claim.metric.is_some_and(|it| it.id == "row_count")
        && after.is_some_and(|it| it.first().is_some_and(|noun| subject.contains(noun)))
        && metric.id == "column_sum"
        && !offer.is_captured()
        && words::shared(&subject, &words::of(offer.candidate.columns.values())).is_empty();
    !(is_unasked_part || is_other_quantity || is_unnamed || is_uncounted)
}

/// A percentage is a share or a ratio, and an amount of money is neither a share nor a count.
fn has_the_unit(offer: &Offer, question: &Question) -> bool {
    let Candidate { metric, columns, .. } = &offer.candidate;
    let is_fraction = || offer.value().is_some_and(|it| it.abs() <= 1.0);
    match (question.claim.number.unit, metric.unit) {
        _ if !is_summary(metric) => true,
        (Written::Percent, Unit::Input) => {
            let mut names = columns.values().chain(&offer.candidate.about.printed);
            is_fraction() || names.any(|it| it.contains("pct") || it.contains('%'))
        }
        (Written::Percent, unit) => unit != Unit::Count,
        (Written::Currency, unit) => unit == Unit::Input,
        _ => true,
    }
}

fn by_split(left: &mut Vec<&Offer>, question: &Question) {
    let is_among = |kinds: &[Rows], it: &Offer| it.rows().is_none_or(|rows| kinds.contains(&rows));
    let exactly = |left: &mut Vec<&Offer>, rows| {
        if left.iter().any(|it| it.rows() == Some(rows)) {
            left.retain(|it| is_among(&[rows], it));
            let known = Vec::from_iter(left.iter().copied().filter(|it| it.rows().is_some()));
            prefer(left, |it| {
                it.rows().is_some() || !it.is_captured() || is_named_beside(it, &known, question)
            });
        }
    };
    match question.split() {
        Some(Split::Train) => {
            left.retain(|it| is_among(&[Rows::Train, Rows::All], it));
            prefer(left, |it| it.rows() == Some(Rows::Train));
        }
        Some(Split::Test) => exactly(left, Rows::Test),
        Some(Split::Validation) => exactly(left, Rows::Validation),
        Some(Split::CrossValidation) => {
            left.retain(|it| {
                !matches!(it.rows(), Some(Rows::Test | Rows::Train))
                    || is_printed_as(it, question)
                    || !it.candidate.about.group.is_empty()
            });
            exactly(left, Rows::CrossValidation);
        }
        None if left.iter().all(|it| !it.candidate.scores_a_model()) => {
            prefer(left, |it| it.rows() != Some(Rows::Train));
            return;
        }
        None => {}
    }
    if question.split() != Some(Split::Train) {
        prefer(left, |it| is_among(&[Rows::Test, Rows::Validation, Rows::CrossValidation], it));
    }
}

/// A blend or a rule has no fit to show which rows it scored. It has the labels of models that do,
/// and a word of the claim that they all lack.
fn is_named_beside(offer: &Offer, known: &[&Offer], question: &Question) -> bool {
    let matched = |it: &Offer| words::shared(&question.subject(), &it.all_words());
    let taken: Words = known.iter().flat_map(|it| matched(it)).collect();
    !matched(offer).is_subset(&taken) && known.iter().any(|it| it.has_the_truth_of(offer))
}

/// The project prints the same summary of more rows, and adds words that the claim lacks for this
/// one: "revenue of large orders" beside "revenue".
fn is_subtotal(offer: &Offer, others: &[&Offer], question: &Question) -> bool {
    let unasked = |it: &Offer| -> Words {
        let label = words::of(&it.candidate.about.printed);
        let open = &label - &words::shared(&label, &(&question.wording | &question.words));
        open.into_iter()
            .filter(|it| !words::is_vague(it) && !it.starts_with(char::is_numeric))
            .collect()
    };
    let is_whole = |it: &&Offer| {
        it.candidate.metric == offer.candidate.metric
            && it.candidate.rows() > offer.candidate.rows()
            && is_printed(it)
            && unasked(it).is_empty()
    };
    is_summary(offer.candidate.metric) && !unasked(offer).is_empty() && others.iter().any(is_whole)
}

/// It is about holding the asset.
fn is_of_the_market(offer: &Offer) -> bool {
    let own = offer.all_words();
    words::names_a_baseline(&own) || words::any_in(&own, "market index asset spy")
}

fn is_baseline(offer: &Offer) -> bool {
    let about = &offer.candidate.about;
    let says = |text: &String| words::names_a_baseline(&words::of([text]));
    // "0.91 against a baseline of 0.60" is printed for the model too.
    offer.candidate.metric.inputs.iter().all(|role| !role.is_own_sample())
        && !offer.candidate.columns.contains_key("benchmark")
        && about.model.iter().chain(&about.names).any(says)
}

/// It has the value that the claim's own wording, with defaults for the rest, would give.
fn has_plain_convention(offer: &Offer, question: &Question) -> bool {
    let plain = offer.candidate.metric.keep_known(&question.claim.convention);
    plain == offer.candidate.convention || offer.candidate.value_under(&plain).ok() == offer.value()
}

fn merit(metric: &Metric, value: f64) -> Option<f64> {
    match metric.direction {
        Direction::Higher => Some(value),
        Direction::Lower => Some(-value),
        Direction::Neither => None,
    }
}

fn sequence(offer: &Offer) -> Option<u64> {
    match offer.candidate.origin {
        Origin::Call { sequence, .. } => Some(sequence),
        Origin::Tables { .. } => None,
    }
}

/// The claim's words or unit name the offer's column, and not just its file or its group, or else
/// there is no other column.
fn is_named_by(question: &Question, offer: &Offer, offers: &[Offer]) -> bool {
    let files = match &offer.candidate.origin {
        Origin::Tables { files, .. } if offer.candidate.metric.unit != Unit::Count => {
            words::of(files)
        }
        _ => return true,
    };
    let places = &(&files | &offer.subject_words()) - &words::of(offer.candidate.columns.values());
    let columns = words::of(offer.candidate.columns.values());
    let is_a_time =
        offer.seconds.is_some() || words::any_in(&columns, "elapsed duration latency time");
    let is_rival = |it: &Offer| {
        let (a, b) = (&it.candidate, &offer.candidate);
        (a.metric, &a.origin) == (b.metric, &b.origin) && a.columns != b.columns
    };
    !words::shared(&question.subject(), &(&offer.all_words() - &places)).is_empty()
        || (is_a_time && matches!(question.claim.number.unit, Written::Time { .. }))
        || !offers.iter().any(is_rival)
}

fn doubt(question: &Question, best: &Offer, offers: &[Offer]) -> Option<String> {
    if is_printed_as(best, question) {
        return None;
    }
    if question.claim.metric.is_none() && !is_printed(best) {
        return Some("the claim does not say that it is a total".into());
    }
    if best.has_other_folds_than(&question.claim) {
        return Some(format!("they fall into {} folds", best.candidate.folds.len()));
    }
    // A project's only model may be its baseline, so the values stay, but they refute nothing.
    let is_called_so = question.is_of_a_baseline()
        && best.candidate.scores_a_model()
        && words::any_in(&question.wording, "baseline dummy majority");
    if (is_called_so || question.is_of_a_rival()) && !words::names_a_baseline(&best.all_words()) {
        return Some("nothing shows that they are a baseline's".into());
    }
    if question.split() == Some(Split::Train) && best.rows().is_none() {
        return Some("nothing shows that they are training rows".into());
    }
    let subject = question.subject();
    let unmatched = &subject - &words::shared(&subject, &best.all_words());
    if is_summary(best.candidate.metric)
        && !unmatched.is_empty()
        && !is_named_by(question, best, offers)
    {
        return Some("the claim has no word for what they measure".into());
    }
    let is_another_part = |word: &String| {
        let names = |(_, value): &(String, String)| words::split(value) == [word.clone()];
        offers.iter().any(|it| it.candidate.about.group.iter().any(names))
    };
    let matters = |word: &&String| {
        is_another_part(word)
            || (is_summary(best.candidate.metric)
                && question.wording.contains(*word)
                && (words::is_selective(word) || !is_printed(best)))
    };
    let word = unmatched.iter().filter(|word| !word.starts_with('#')).find(matters)?;
    Some(format!("nothing there stands for the claim's word \"{word}\""))
}
