//! A claim that is to be judged, and where it came from.

use veridic_metrics::registry::{self, Metric};
use veridic_model::Location;

use crate::bind::words::{self, Words};
use crate::bind::{RATIO_OF_SUMS, foil};
use crate::contract::MetricEntry;
use crate::text::{Assertion, Claim, Comparator, SUMMARIES, Split, Written};

/// What a model's bare "score" may turn out to be.
const SCORES: [&str; 6] = ["accuracy", "r2", "auc", "f1", "rmse", "mae"];

const AGAINST: &str = "than vs versus against over above below to beat beating outperform relative";
/// These may stand between a baseline and its figure.
const TYING: &str = "the a of is was for s its score class level model test";
const LATER: &str = "after new optimized optimised improved candidate post patched";

#[derive(Debug, Clone)]
pub(crate) struct Question<'a> {
    pub claim: Claim,
    /// False when only a metric was named. The claim's number then means nothing.
    pub is_claimed: bool,
    pub found_at: Option<Location>,
    /// It was found in what this run printed or wrote.
    pub is_output: bool,
    /// The contract's own binding.
    pub entry: Option<&'a MetricEntry>,
    /// The words that name a model, group, class or column.
    pub words: Words,
    /// Every word of the claim.
    pub wording: Words,
}

impl Question<'_> {
    pub fn new(claim: Claim) -> Self {
        let mut words = words::of([claim.words.join(" ")]);
        let scopes = [(Assertion::Net, "net"), (Assertion::Gross, "gross")];
        words.extend(scopes.iter().filter(|it| claim.asserts(it.0)).map(|it| it.1.to_owned()));
        words.extend(initials(&claim.text));
        let wording = words::of([&claim.text, &claim.text.to_lowercase()]);
        // The size of a sample is checked as a detail. It names no year and no group.
        let size = words::of(claim.sample.iter().map(|it| format!("n {}", it.size.text)));
        let wording = &wording - &size;
        let words = &words - &foil::of(&claim);
        let words = &words - &foil::members(&(&words & &wording));
        let (found_at, entry) = (None, None);
        Self { claim, is_claimed: true, found_at, is_output: false, entry, words, wording }
    }

    pub fn metrics(&self) -> Vec<&'static Metric> {
        let mut metrics = match self.claim.metric {
            _ if self.is_share_of_a_total() => Vec::from_iter(registry::get(RATIO_OF_SUMS)),
            Some(metric) => [&[metric], &self.claim.other_metrics[..]].concat(),
            None => SUMMARIES.into_iter().filter_map(registry::get).collect(),
        };
        // A rate or an average is often one total over another.
        if metrics.iter().any(|it| matches!(it.id, "ratio_share" | "column_mean")) {
            metrics.extend(registry::get(RATIO_OF_SUMS));
        }
        metrics
    }

    /// "34% of revenue".
    pub fn is_a_share(&self) -> bool {
        let Claim { number, text, .. } = &self.claim;
        number.unit == Written::Percent
            && text.split_once(&number.text).is_some_and(|it| it.1.starts_with(" of "))
    }

    /// "34% of total revenue" is no total.
    pub fn is_share_of_a_total(&self) -> bool {
        self.is_a_share() && self.claim.metric.is_some_and(|it| it.id == "column_sum")
    }

    /// The claim names a specialist metric, whose name this one takes for that of a column.
    pub fn reads_as_a_column(&self, metric: &Metric) -> bool {
        crate::bind::is_summary(metric)
            && metric.is_common()
            && self.claim.metric.is_some_and(Metric::is_specialist)
    }

    /// A specialist name of one word, such as "duration", is as often an everyday word.
    pub fn surely_names_a_metric(&self) -> bool {
        let name = &self.claim.quantity;
        let is_a_term = name.contains([' ', '-']) || !name.contains(char::is_lowercase);
        self.claim.metric.is_some_and(|it| !it.is_specialist() || (is_a_term && !self.is_output))
    }

    /// The metrics that "test score" or "mean CV score" may stand for, if the project computed them.
    pub fn stand_ins(&self) -> Vec<&'static Metric> {
        let is_open = self.claim.metric.is_none_or(|it| it.id == "column_mean");
        let is_score = self.claim.split.is_some() || self.wording.contains("score");
        SCORES.into_iter().filter(|_| is_open && is_score).filter_map(registry::get).collect()
    }

    /// Its subject, without the words of any heading above it.
    pub fn spoken(&self) -> Words {
        &self.subject() & &self.wording
    }

    pub fn metric_name(&self) -> &str {
        self.claim.metric.map_or(&self.claim.quantity, |metric| metric.id)
    }

    /// The words that can tell one number from another.
    pub fn subject(&self) -> Words {
        let telling = self.words.iter().filter(|word| !words::is_vague(word));
        telling.cloned().chain(initials(&self.claim.text)).collect()
    }

    /// The figure is a baseline's own, and not one that is set against it.
    pub fn is_of_a_baseline(&self) -> bool {
        let lead = self.claim.text.split(&self.claim.number.text).next().unwrap_or_default();
        let said = words::split(lead);
        let own = said.split(|word| words::is_in(word, AGAINST)).next().unwrap_or_default();
        words::names_a_baseline(&words::of([own.join(" ")]))
            && words::models(&self.words).is_empty()
            && !words::names_a_baseline(&foil::of(&self.claim))
    }

    /// The figure is that of a baseline which a result is set against: "above the baseline of 0.2",
    /// "vs the 0.2 baseline". In "alpha over the benchmark of 2%" it is the result's.
    pub fn is_of_a_rival(&self) -> bool {
        let Some((lead, rest)) = self.claim.text.split_once(&self.claim.number.text) else {
            return false;
        };
        let (lead, name) = (words::split(lead), words::split(&self.claim.quantity));
        let is_telling = |word: &&String| !words::is_in(word, TYING) && !name.contains(word);
        let own = lead.split(|word| words::is_in(word, AGAINST)).next().unwrap_or_default();
        let beside = [lead.iter().rfind(is_telling), words::split(rest).iter().find(is_telling)]
            .map(words::of);
        let is_named_first = own.iter().any(|word| name.contains(word));
        beside.iter().any(words::names_a_baseline)
            && !is_named_first
            && !words::names_a_baseline(&foil::of(&self.claim))
            && self.claim.number.unit != Written::Times
            && words::models(&self.spoken()).is_empty()
    }

    /// The claim has every word of a value, such as a region or a class.
    pub fn names(&self, value: &str) -> bool {
        let parts = words::split(value);
        let has = |part: &String| self.words.iter().any(|word| words::akin(word, part));
        // "From A to B" is about the rows after the change.
        let is_later =
            self.claim.baseline.is_some() && matches!(&parts[..], [it] if words::is_in(it, LATER));
        (!parts.is_empty() && parts.iter().all(has)) || is_later || self.spelling(value).is_some()
    }

    /// The claim's words for a name, however either is broken up: "holt winter" for `holtwinters`.
    pub fn spelling(&self, name: &str) -> Option<String> {
        let (said, name) = (words::split(&self.claim.words.join(" ")), words::split(name).concat());
        let is_name = |run: &&[String]| run.concat() == name;
        let runs = (1..=3).flat_map(|length| said.windows(length));
        runs.filter(|_| name.starts_with(char::is_alphabetic)).find(is_name).map(|it| it.join(" "))
    }

    pub fn says_the_same_as(&self, other: &Self) -> bool {
        let (a, b) = (&self.claim, &other.claim);
        (a.metric, &a.convention, a.split, a.comparator)
            == (b.metric, &b.convention, b.split, b.comparator)
            && crate::bind::are_alike(&a.number, &b.number)
            && (other.is_output || a.implies(b))
            && (other.subject() == self.subject()
                || (other.is_output && other.subject().is_subset(&self.subject())))
    }

    pub fn split(&self) -> Option<Split> {
        let in_sample = self.claim.asserts(Assertion::InSample).then_some(Split::Train);
        self.claim.split.or(in_sample)
    }

    /// The claimed number with its bound and its unit: "<100ms", "82%", "0.9".
    pub fn written(&self) -> Option<String> {
        let bound = match self.claim.comparator {
            Comparator::Equals => "",
            Comparator::Above => ">",
            Comparator::AtLeast => "≥",
            Comparator::Below => "<",
            Comparator::AtMost => "≤",
        };
        self.is_claimed.then(|| format!("{bound}{}", self.claim.number.text))
    }

    /// "f1 (average=macro) = 0.8 ± 0.005, on test rows, about: random forest".
    pub fn reading(&self) -> String {
        let (claim, number) = (&self.claim, &self.claim.number);
        let mut text = self.metric_name().to_owned();
        if !claim.convention.is_empty() {
            text += &format!(" ({})", claim.convention);
        }
        let [value, precision] = [number.value, number.precision].map(veridic_model::text::figure);
        text += &match claim.comparator {
            _ if !self.is_claimed => ", reproduced with no claim".to_owned(),
            Comparator::Equals => format!(" = {value} ± {precision}"),
            Comparator::Above => format!(" > {value}"),
            Comparator::AtLeast => format!(" ≥ {value}"),
            Comparator::Below => format!(" < {value}"),
            Comparator::AtMost => format!(" ≤ {value}"),
        };
        if number.unit != Written::Plain && number.text.parse::<f64>().is_err() {
            text += &format!(", written as {}", number.text);
        } else if let Written::Time { seconds } = number.unit {
            text += &format!(", in units of {seconds} s");
        }
        text += match self.split() {
            Some(Split::Train) => ", on training rows",
            Some(Split::Validation) => ", on validation rows",
            Some(Split::Test) => ", on test rows",
            Some(Split::CrossValidation) => ", by cross-validation",
            None => "",
        };
        if !claim.words.is_empty() {
            text += &format!(", about \"{}\"", claim.words.join(" "));
        }
        text
    }
}

/// Small words that capitals make a name: the A of "model A", the IT of "IT spend".
fn initials(text: &str) -> impl Iterator<Item = String> {
    let is_name = |&(at, word): &(usize, &str)| {
        (word == "A" && at > 0) || words::is_in(word, "IT US IN AT BE NO OR")
    };
    let said = text.split(|it: char| !it.is_alphanumeric()).enumerate();
    let is_shouted = !text.contains(char::is_lowercase);
    said.filter(is_name).filter(move |_| !is_shouted).map(|(_, word)| word.to_lowercase())
}
