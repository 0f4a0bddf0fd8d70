//! A group or period that a claim limits itself to, and that the bound values are not limited to.

use std::collections::{BTreeMap, BTreeSet};

use veridic_metrics::registry::Family;

use super::words::{self, Words, is_in};
use super::{Choice, Offer, Shelf, absent, condition, is_summary, table};
use crate::Candidate;
use crate::evidence::Evidence;
use crate::question::Question;

const KINDS_OF_GROUP: &str = "region segment cohort subgroup group country city state store branch \
    hospital site population channel category department tier territory division";
const GROUPS: &str = "north south east west northern southern eastern western northeast northwest \
    southeast southwest emea apac women men female male";
/// After "for" or "in", these still mean every row.
const EVERYTHING: &str = "whole entire full every each both any combined aggregate general sum \
    period year quarter month week day time date history window business company shop store firm \
    team project report analysis study experiment benchmark file table log input output order sale \
    customer user transaction request item usd eur gbp dollar euro pound cent percent unit term \
    production practice fact between within over different distinct unique largest top";
/// Before the name of what is summed, these leave out no row.
pub(super) const NEUTRAL: &str = "overall grand final gross daily weekly monthly quarterly annual yearly hourly \
    typical generated earned made reached recorded reported observed measured computed simulated \
    booked spent sold had saw show";
const SELECTING: &str = "for in among";
const MOST_VALUES_SHOWN: usize = 12;

/// Why the claim cannot be about the values that it would otherwise be bound to.
pub(super) fn unmet(question: &Question, offers: &[Offer], evidence: &Evidence) -> Option<String> {
    let asked = question.spoken();
    let aside = condition::aside(&question.claim);
    let says_little = asked.is_empty() && aside.is_empty() && question.split().is_none();
    if question.is_output || question.entry.is_some() || says_little {
        return None;
    }
    let best = *Choice::new(question, offers).likely.first()?;
    let unmatched = &asked - &words::shared(&asked, &best.all_words());
    let said = words::split(&question.claim.text);
    let open = &unmatched | &(&aside - &words::shared(&aside, &best.all_words()));
    let condition = condition::unmet(&said, &open, is_summary(best.candidate.metric), evidence)
        .filter(|_| !best.candidate.metric.is_test());
    if unmatched.is_empty() || best.candidate.metric.is_test() {
        return condition.or_else(|| absent::split(question, best, evidence));
    }
    let qualifier = absent::qualifier(question, best, evidence);
    let limits = Limits { said, unmatched, qualifier, best, evidence, shelf: &evidence.shelf() };
    let absent = || {
        absent::model(question, best, evidence).or_else(|| absent::split(question, best, evidence))
    };
    limits.period().or_else(|| limits.group()).or(condition).or_else(absent)
}

/// A word of the claim that no captured call has is a value in a column of groups.
pub(super) fn names_a_group(question: &Question, captured: &[Candidate], shelf: &Shelf) -> bool {
    let known: Words =
        captured.iter().flat_map(|it| Offer::new(it.clone()).subject_words()).collect();
    let open = &question.spoken() - &known;
    let is_open = |value: &String| question.names(value) && !words::of([value]).is_disjoint(&open);
    !open.is_empty() && table::names_and_groups(shelf).1.values().flatten().any(is_open)
}

struct Limits<'a> {
    /// The claim's words, in order.
    said: Vec<String>,
    /// Those of them that nothing about the bound values stands for.
    unmatched: Words,
    /// One that stands as a name, and that the project never uses.
    qualifier: Option<String>,
    best: &'a Offer,
    evidence: &'a Evidence<'a>,
    shelf: &'a Shelf<'a>,
}

/// What the run's tables and output call things.
struct Vocabulary {
    /// Of files and columns.
    names: Words,
    groups: BTreeMap<String, BTreeSet<String>>,
    /// The one-word values of the groups that the bound columns could be divided by.
    values: Words,
    printed: Words,
    /// The output names several values of one such group.
    is_by_group: bool,
}

impl Vocabulary {
    fn of(shelf: &Shelf, best: &Offer) -> Self {
        let (names, groups) = table::names_and_groups(shelf);
        let (own, printed) =
            (words::of(best.candidate.columns.values()), words::of([&shelf.run.stdout]));
        let dividing = groups.iter().filter(|(key, _)| words::of([key]).is_disjoint(&own));
        let each = dividing
            .map(|(_, values)| values.iter().filter(|it| it.len() > 1).map(|it| words::split(it)));
        let is_printed = |value: &Vec<String>| value.iter().all(|it| printed.contains(it));
        let is_by_group = each.clone().any(|values| values.filter(is_printed).count() > 1);
        let values = each.flatten().filter(|it| it.len() == 1).flatten().collect();
        Self { names, groups, values, printed, is_by_group }
    }
}

impl Limits<'_> {
    fn word(&self, at: usize) -> &str {
        self.said.get(at).map_or("", String::as_str)
    }

    /// The word before this one, without an article.
    fn before(&self, at: usize) -> &str {
        let mut earlier = self.said[..at].iter().rev();
        earlier.find(|it| !is_in(it, "the our")).map_or("", String::as_str)
    }

    fn open_places(&self) -> impl Iterator<Item = usize> {
        (0..self.said.len()).filter(|&at| self.unmatched.contains(self.word(at)))
    }

    fn period_at(&self, at: usize) -> Option<(&'static str, String)> {
        let word = self.word(at);
        let is_year = word.parse().is_ok_and(|it: u32| (1950..2100).contains(&it));
        let is_count = is_in(self.word(at + 1), "row sample order request record example")
            || self.before(at) == "n";
        let is_dated = is_in(self.before(at), "in for during of");
        match word {
            "q" if is_in(self.word(at + 1), "1 2 3 4") => {
                Some(("quarter", format!("q{}", self.word(at + 1))))
            }
            _ if is_year && !is_count => Some(("year", word.to_owned())),
            _ if words::MONTHS.contains(&word) && (word != "may" || is_dated) => {
                Some(("month", word.to_owned()))
            }
            _ => None,
        }
    }

    fn period(&self) -> Option<String> {
        let candidate = &self.best.candidate;
        let is_range = self.said.iter().any(|it| is_in(it, "since from between until through"))
            || (0..self.said.len())
                .filter(|&at| self.period_at(at).is_some_and(|it| it.0 == "year"))
                .count()
                > 1;
        self.open_places().filter_map(|at| self.period_at(at)).find_map(|(key, name)| {
            let present = table::periods_in(self.shelf, key);
            let why = if present.is_empty() {
                let run = self.shelf.run;
                let known = words::of(run.read.iter().chain(&run.written).chain([&run.stdout]));
                (is_summary(candidate.metric) && !known.contains(&name))
                    .then(|| "the data has no dates".to_owned())
            } else if !present.contains(&name) {
                Some(format!("the data's dates fall in {}", listed(&present)))
            } else {
                // A model's test rows may well be that period.
                (present.len() > 1 && !is_range && !candidate.scores_a_model())
                    .then(|| format!("{} is not limited to it", self.best.source()))
            };
            Some(format!("it is limited to {name}, and {}", why?))
        })
    }

    /// "The East region", "region East".
    fn is_beside_a_kind(&self, at: usize, data: &Vocabulary) -> bool {
        let is_kind = |word: &str| self.is_kind(word, data);
        let (is_summary, before) = (is_summary(self.best.candidate.metric), self.before(at));
        let is_in_code = || words::of(self.evidence.literals.code()).contains(self.word(at));
        let selects = is_in(before, SELECTING) || (before == "on" && !is_in_code());
        (is_kind(self.word(at + 1)) && (is_summary || selects)) || (is_summary && is_kind(before))
    }

    fn is_kind(&self, word: &str, data: &Vocabulary) -> bool {
        let is_column = || data.groups.keys().any(|key| words::split(key) == [word]);
        self.unmatched.contains(word) && (is_in(word, KINDS_OF_GROUP) || is_column())
    }

    /// "Among smokers", "revenue from resellers", "accuracy on chemistry".
    fn is_object(&self, at: usize, data: &Vocabulary) -> bool {
        let (is_summary, before) = (is_summary(self.best.candidate.metric), self.before(at));
        // A project that reports by subject has a score for each that exists.
        let is_missing = data.is_by_group && !data.printed.contains(self.word(at));
        match before {
            "among" => true,
            "by" | "across" => self.best.candidate.columns.contains_key("group"),
            "for" | "in" => is_summary || is_missing,
            "from" => is_summary,
            "on" => is_missing,
            _ => false,
        }
    }

    /// "Online revenue", of a table that knows revenue and nothing called online.
    fn is_modifier(&self, at: usize, data: &Vocabulary) -> bool {
        let (next, follows_a_name) =
            (self.word(at + 1), at > 0 && data.names.contains(self.word(at - 1)));
        let is_neutral = is_in(self.word(at), NEUTRAL) || follows_a_name;
        let is_quantity = data.names.contains(next) && !words::is_vague(next);
        is_summary(self.best.candidate.metric)
            && is_quantity
            && !is_neutral
            && !self.unmatched.contains(next)
    }

    fn limits(&self, at: usize, data: &Vocabulary) -> bool {
        let (word, before) = (self.word(at), self.before(at));
        if data.values.contains(word) && (is_in(before, SELECTING) || before == "on") {
            return true;
        }
        // Where the rows have groups, or it is a ticker, a strange name is that of other rows.
        let is_of_other_rows = |name: &String| {
            let is_ticker = self.best.candidate.metric.family == Family::Quant
                && !name.contains(char::is_lowercase);
            is_ticker || (!data.values.is_empty() && !self.best.candidate.scores_a_model())
        };
        if self
            .qualifier
            .as_ref()
            .is_some_and(|it| words::split(it) == [word] && is_of_other_rows(it))
            && !is_in(word, EVERYTHING)
        {
            return true;
        }
        let is_unknown = !data.names.iter().any(|it| words::akin(it, word));
        let is_plain = is_in(word, EVERYTHING)
            || self.is_kind(word, data)
            || words::is_selective(word)
            || self.period_at(at).is_some();
        let stands_as_a_limit = || {
            self.is_beside_a_kind(at, data)
                || self.is_object(at, data)
                || self.is_modifier(at, data)
        };
        is_unknown && (is_in(word, GROUPS) || (!is_plain && stands_as_a_limit()))
    }

    fn group(&self) -> Option<String> {
        let data = Vocabulary::of(self.shelf, self.best);
        let word = self.word(self.open_places().find(|&at| self.limits(at, &data))?);
        let groups = &data.groups;
        let has_it = |values: &BTreeSet<String>| words::of(values).contains(word);
        let why = match groups.iter().any(|(_, values)| has_it(values)) {
            true => format!("{} is not limited to it", self.best.source()),
            false if groups.is_empty() => "the data has no such group".to_owned(),
            false => {
                let each = groups.iter().map(|(key, values)| format!("{key}: {}", listed(values)));
                format!("the data has no such group ({})", Vec::from_iter(each.take(3)).join("; "))
            }
        };
        Some(format!("it is limited to \"{word}\", and {why}"))
    }
}

fn listed(values: &BTreeSet<String>) -> String {
    let shown = values.iter().map(String::as_str).take(MOST_VALUES_SHOWN);
    let more = (values.len() > MOST_VALUES_SHOWN).then_some("...");
    Vec::from_iter(shown.chain(more)).join(", ")
}
