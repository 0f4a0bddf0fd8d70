//! A model, instrument or split that a claim names, and that the project does not have.

use veridic_metrics::registry::Family;

use super::restriction::NEUTRAL;
use super::words::{self, Words, is_in};
use super::{Offer, table};
use crate::evidence::Evidence;
use crate::question::Question;
use crate::text::Split;

/// People write these in a few lines, and may never name them.
const HAND_MADE: [&str; 8] = [
    "#logistic",
    "#linear regression",
    "#ridge",
    "#knn",
    "#k means",
    "#naive bayes",
    "#neural",
    "#holt winters",
];
/// Each of these is an ensemble by itself.
const MANY_TREES: [&str; 4] = ["#forest", "#extra trees", "#boosting", "#adaboost"];
/// The word before one of these says which of them is meant.
const SYSTEMS: &str = "method algorithm retriever ranker reranker implementation backend";
/// Before these it may as well say what the job is, as in "the churn model", so it counts only
/// as an acronym or where the project names its own.
const WORKERS: &str = "model classifier regressor estimator system approach forecaster strategy";
/// Unless it is one of these.
const ANY_SYSTEM: &str = "new current proposed trained fitted tuned simple improved resulting main \
    deployed production full same net ml ai this that its their my chosen selected prediction predictive \
    forecasting classification regression trading learning search retrieval language based";
const SPLITS: &str = "train test oos split holdout held walk sample validation fold forward unseen";
const SUMMING: &str = "total mean median average avg";
/// After digits, these make a size or a rank, and no name.
const SUFFIXES: &str = "k m d h y ms s x st nd rd th bp day pct";

/// Why the claim cannot be about the model behind `best`.
pub(super) fn model(question: &Question, best: &Offer, evidence: &Evidence) -> Option<String> {
    of_another_kind(question, best, evidence)
        .or_else(|| of_one_model(question, best))
        .or_else(|| of_another_name(question, best, evidence))
}

/// An "out-of-sample" return, of a backtest that keeps no dates apart.
pub(super) fn split(question: &Question, best: &Offer, evidence: &Evidence) -> Option<String> {
    let is_apart = matches!(question.split(), Some(Split::Test | Split::Validation));
    let is_open =
        is_apart && best.candidate.metric.family == Family::Quant && best.rows().is_none();
    // Returns that were made elsewhere may be of any dates.
    let has_no_split =
        |all: Words| words::any_in(&all, "close price") && !words::any_in(&all, SPLITS);
    (is_open && has_no_split(words::of([all_text(evidence)])))
        .then(|| "nothing in the project keeps any dates apart from the others".to_owned())
}

/// The word before the claim's metric, or a ticker, if nothing in the project is called so.
pub(crate) fn qualifier(question: &Question, best: &Offer, evidence: &Evidence) -> Option<String> {
    if question.is_output || question.entry.is_some() {
        return None;
    }
    let (text, subject) = (&question.claim.text, question.subject());
    let lead = text.split_once(&question.claim.quantity).map_or("", |it| it.0);
    let before = lead.split_whitespace().rfind(|it| !is_in(&it.to_lowercase(), SUMMING));
    let said = Vec::from_iter(text.split_whitespace());
    let is_ticker = |two: &&[&str]| {
        is_in(two[0], "on for")
            && two[1].len() > 1
            && two[1].chars().all(|it| it.is_ascii_uppercase())
    };
    let is_free = |word: &&str| {
        let parts = words::split(word);
        !word.ends_with("ed")
            && !parts.is_empty()
            && parts
                .iter()
                .all(|it| subject.contains(it) && !is_in(it, ANY_SYSTEM) && !is_in(it, NEUTRAL))
    };
    // After a verb, it is no part of the metric's name.
    let before = before.filter(|_| lead.split_whitespace().count() <= 3);
    let mut open = before
        .into_iter()
        .chain(said.windows(2).filter(is_ticker).map(|it| it[1]))
        .filter(is_free)
        .peekable();
    open.peek()?;
    let known = &words::of([all_text(evidence).to_lowercase()]) | &best.all_words();
    open.find(|word| words::shared(&words::of([word.to_lowercase()]), &known).is_empty())
        .map(str::to_owned)
}

/// The run makes its own predictions, and names no model of the kind that the claim names.
fn of_another_kind(question: &Question, best: &Offer, evidence: &Evidence) -> Option<String> {
    let asked = words::models(&question.spoken());
    if asked.is_empty() || !asked.is_disjoint(&best.all_words()) {
        return None;
    }
    let run = &evidence.run;
    let present = &words::models(&words::of(evidence.literals.code()))
        | &words::models(&words::of([&run.stdout]));
    if !present.is_empty() {
        let names = Vec::from_iter(present.iter().map(|it| it.trim_start_matches('#')));
        let why = format!("the project has no such model, only {}", names.join(", "));
        return asked.is_disjoint(&present).then_some(why);
    }
    let described = words::of(run.text("README.md").iter().chain(&run.read));
    let is_absent = |kind: &String| !described.contains(kind) && !HAND_MADE.contains(&&**kind);
    (asked.iter().all(is_absent) && !run.read.iter().any(|it| super::is_named_as_output(it)))
        .then(|| "nothing in the project names such a model".to_owned())
}

/// The claim is about an ensemble, and the values are a single model's.
fn of_one_model(question: &Question, best: &Offer) -> Option<String> {
    let kinds = words::models(&best.subject_words());
    let may_be_it = words::names_an_ensemble(&best.all_words())
        || !kinds.is_disjoint(&question.words)
        || (words::models(&question.wording).len() < 2
            && MANY_TREES.iter().any(|it| kinds.contains(*it)));
    (words::names_an_ensemble(&question.spoken()) && !kinds.is_empty() && !may_be_it)
        .then(|| format!("it is about an ensemble, and {} scores one model", best.source()))
}

/// "The dense retriever" or "tuned-13b", where nothing in the project says dense or 13b.
fn of_another_name(question: &Question, best: &Offer, evidence: &Evidence) -> Option<String> {
    let said = words::split(&question.claim.text);
    let is_free = |word: &&String| question.subject().contains(*word) && !is_in(word, ANY_SYSTEM);
    // A model whose kind is known is told from its rivals by that, and may be called by its job.
    let has_kind = !words::models(&(&best.subject_words() | &question.words)).is_empty();
    let is_acronym =
        |word: &str| word.len() > 2 && question.claim.text.contains(&word.to_uppercase());
    let is_head = |at: usize| {
        let has_names = !best.candidate.about.model.is_empty() || is_acronym(&said[at - 1]);
        is_in(&said[at], SYSTEMS) || (is_in(&said[at], WORKERS) && has_names)
    };
    let phrases = (1..said.len()).filter(|&at| !has_kind && is_head(at));
    let modifiers =
        phrases.map(|at| Vec::from_iter(said[..at].iter().rev().take_while(is_free).cloned()));
    let modifiers = modifiers.chain(proper_subject(question).filter(|_| !has_kind));
    let version = |word: &String| match &words::split(word)[..] {
        [_] => None,
        _ if !word.contains(char::is_alphabetic) => None,
        [_, suffix] if is_in(suffix, SUFFIXES) => None,
        parts => Some(vec![parts.iter().find(|it| it.starts_with(char::is_numeric))?.clone()]),
    };
    let versions = question.claim.words.iter().filter_map(|it| Some((it, version(it)?)));
    let (mut versions, modifiers) =
        (versions.peekable(), Vec::from_iter(modifiers.filter(|it| !it.is_empty())));
    if versions.peek().is_none() && modifiers.is_empty() {
        return None;
    }
    let (own, text) = (best.all_words(), all_text(evidence));
    let lowered = text.to_lowercase();
    let known: Words = &words::of([&text, &lowered]) | &own;
    let is_unknown =
        |phrase: &[String]| words::shared(&phrase.iter().cloned().collect(), &known).is_empty();
    let version =
        versions.find(|(word, number)| !own.contains(&number[0]) && !lowered.contains(*word));
    let name =
        version.map(|it| it.0).or_else(|| modifiers.iter().find(|it| is_unknown(it))?.first())?;
    Some(format!("nothing in the project is called \"{name}\""))
}

/// The "ColBERT" of "ColBERT scores 0.7".
fn proper_subject(question: &Question) -> Option<Vec<String>> {
    let mut said = question.claim.text.split_whitespace();
    let (name, verb) = (said.next()?.to_lowercase(), said.next()?);
    let is_scored = question.claim.metric.is_some_and(|it| !super::is_summary(it));
    let is_free = question.claim.words.contains(&name)
        && !words::is_vague(&name)
        && !is_in(&name, ANY_SYSTEM);
    (is_scored && is_free && is_in(verb, "scores gets reaches achieves attains gives yields has"))
        .then(|| words::split(&name))
}

/// The code, the output, the README, and the names of files, columns and groups.
fn all_text(evidence: &Evidence) -> String {
    let (run, (names, groups)) = (&evidence.run, table::names_and_groups(&evidence.shelf()));
    let readme = run.text("README.md").unwrap_or_default();
    let texts =
        evidence.literals.code().chain([&run.stdout, &readme]).chain(&run.read).chain(&run.written);
    Vec::from_iter(texts.chain(&names).chain(groups.values().flatten()).map(String::as_str))
        .join("\n")
}
