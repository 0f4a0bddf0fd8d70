//! Cuts a sentence into clauses of at most one value, and reads what each says.

use std::ops::Range;

use veridic_metrics::registry::{self, Convention, Named};

use super::mark::{Mark, Marked, Value};
use super::naming;
use super::values::Sentence;
use super::vocabulary::{CHANGES, FILLERS, List, MOVES};
use super::{Assertion, Split, Written};

const SCOPE_OPENERS: List = List("on for in out net after before using across");

/// A metric's name as it was used.
#[derive(Debug, Clone)]
pub(super) struct Name {
    pub meanings: Vec<Named>,
    pub written: String,
    /// How many marks stand between it and the clause's value.
    pub distance: usize,
}

/// What qualifies a value. Clauses lend it to each other.
#[derive(Debug, Clone, Default)]
pub(super) struct Scope {
    pub words: Vec<String>,
    pub settings: Convention,
    /// The words that stated a setting, which are plain words to a metric without it.
    pub setting_words: Vec<(&'static str, String)>,
    pub split: Option<Split>,
    pub folds: Option<u32>,
    pub assertions: Vec<Assertion>,
    pub unit: Option<(i32, Written)>,
    pub is_aside: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Clause {
    pub span: Range<usize>,
    pub value: Option<Value>,
    pub names: Vec<Name>,
    pub scope: Scope,
    /// How many of the words stand before the value.
    pub leading_words: usize,
    /// A `:` or `=` stands before the value.
    pub is_keyed: bool,
    /// One of those, a verb or a comparison stands directly before it.
    pub is_linked: bool,
    /// A verb or "of" stands before it.
    pub is_stated: bool,
    /// It starts "accuracy: forest ..", so the name heads the clauses after it.
    pub is_heading: bool,
    /// The value is a change: "improved by 5%".
    pub is_change: bool,
    pub is_denied: bool,
    /// It ends in a qualifier, which may hold for the clauses before it too.
    pub is_closed_by_scope: bool,
    /// It follows a `;` or a "but".
    pub starts_afresh: bool,
}

impl Scope {
    /// Takes from `outer` what this leaves open, and its words.
    pub fn within(mut self, outer: &Self) -> Self {
        self.words = outer.words.iter().cloned().chain(self.words).collect();
        self.setting_words.extend(outer.setting_words.iter().cloned());
        self.settings = outer.settings.clone().and(&self.settings);
        self.unit = self.unit.or(outer.unit);
        self.is_aside |= outer.is_aside;
        self.take_rows_and_assertions(outer);
        self
    }

    pub fn take_rows_and_assertions(&mut self, other: &Self) {
        use Assertion::*;
        let has_costs = self.assertions.iter().any(|it| matches!(it, Net | Gross));
        let is_open = |it: &&Assertion| match it {
            HeldOut | InSample => self.split.is_none(),
            Net | Gross => !has_costs,
            _ => true,
        };
        let taken: Vec<Assertion> = other.assertions.iter().filter(is_open).copied().collect();
        self.assertions.extend(taken);
        if self.split.is_none() || self.split == other.split {
            (self.split, self.folds) = (other.split, self.folds.or(other.folds));
        }
    }

    /// The later kind of rows wins: "CV accuracy on the training set" is cross-validated.
    fn add_rows(&mut self, split: Split, assertion: Assertion) {
        if self.split.is_none_or(|known| known < split) {
            self.assertions.retain(|it| !matches!(it, Assertion::HeldOut | Assertion::InSample));
            self.assertions.push(assertion);
            self.split = Some(split);
        }
    }
}

impl Clause {
    /// A model that "explains 72% of the variance" has that R². Principal components have none.
    fn read_explained_variance(&mut self) {
        const EXPLAINS: List = List(
            "explains explain explained explaining accounts accounted accounting captures captured",
        );
        let words = &mut self.scope.words;
        let is_share = self.value.as_ref().is_some_and(|it| it.number.unit == Written::Percent);
        let is_variance = |it: &&mut Name| it.written.eq_ignore_ascii_case("variance");
        if is_share
            && !List("pca pc pc1 pc2 pcs component components factor factors").has_any(words)
            && let Some(verb) = words.iter().position(|it| EXPLAINS.has(it))
            && let Some(name) = self.names.iter_mut().find(is_variance)
        {
            name.meanings = registry::meanings("r2");
            words.remove(verb);
            self.leading_words -= usize::from(verb < self.leading_words);
        }
    }
}

impl Sentence<'_> {
    /// Nothing before `label_end` ends a clause.
    pub fn clauses(&self, label_end: usize) -> Vec<Clause> {
        let mut ranges = Vec::new();
        let (mut start, mut brackets) = (0, Vec::new());
        for (at, marked) in self.marks.iter().enumerate() {
            // Brackets with no value in them qualify the clause that they stand in.
            let ends = if marked.is_sign("([") {
                let inside = self.marks[at + 1..].iter().take_while(|it| !it.is_sign(")]"));
                brackets.push(inside.filter_map(Marked::value).count() > 0);
                brackets.last() == Some(&true)
            } else if marked.is_sign(")]") {
                brackets.pop() == Some(true)
            } else {
                (marked.mark == Mark::Break || marked.is_sign(",;/—"))
                    && brackets.last() != Some(&false)
            };
            if ends && marked.span.start >= label_end {
                ranges.extend(self.cut(start..at));
                start = at + 1;
            }
        }
        ranges.extend(self.cut(start..self.marks.len()));
        ranges
            .into_iter()
            .filter(|range| !range.is_empty())
            .map(|range| self.clause(range))
            .collect()
    }

    /// "acc 0.9 f1 0.8" is cut after each value, and "0.9 acc 0.8 f1" before each.
    fn cut(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let values: Vec<usize> =
            range.clone().filter(|&at| self.marks[at].value().is_some()).collect();
        let is_name = |at: usize| self.marks[at].names().is_some();
        let names_follow = values.first().is_some_and(|&first| !(range.start..first).any(is_name))
            && values.last().is_some_and(|&last| (last..range.end).any(is_name));
        let cuts = values.windows(2).map(|pair| if names_follow { pair[1] } else { pair[0] + 1 });
        let edges: Vec<usize> = [range.start].into_iter().chain(cuts).chain([range.end]).collect();
        edges.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    fn clause(&self, range: Range<usize>) -> Clause {
        let value_at = range.clone().find(|&at| self.marks[at].value().is_some());
        let end = self.marks[range.clone()].iter().map(|it| it.span.end).max().unwrap_or_default();
        let mut clause = Clause {
            span: self.marks[range.start].span.start..end,
            starts_afresh: matches!(
                self.written(range.start.wrapping_sub(1)).as_str(),
                ";" | "but"
            ),
            ..Clause::default()
        };
        let after = value_at.map_or(0..0, |at| at + 1..range.end);
        clause.is_closed_by_scope = after
            .map(|at| self.written(at))
            .any(|it| SCOPE_OPENERS.has(it.split([' ', '-']).next().unwrap_or_default()));
        for at in range {
            self.add(&mut clause, at, value_at);
        }
        clause.read_explained_variance();
        clause
    }

    fn add(&self, clause: &mut Clause, at: usize, value_at: Option<usize>) {
        let (marked, scope) = (&self.marks[at], &mut clause.scope);
        let written = &self.text[marked.span.clone()];
        let is_before = value_at.is_some_and(|value| at < value);
        let is_negated = (at.saturating_sub(2)..at).any(|it| self.marks[it].mark == Mark::Not);
        match &marked.mark {
            Mark::Value(value) => {
                clause.value = Some(value.clone());
                clause.leading_words = scope.words.len();
                // Values that are lined up in a column need no colon.
                let is_aligned =
                    ["  ", "\t"].iter().any(|gap| self.text[..marked.span.start].ends_with(gap));
                let is_link = |it: usize| {
                    self.marks[it].is_link() || matches!(self.marks[it].mark, Mark::Compare(_))
                };
                clause.is_keyed |= is_aligned;
                clause.is_linked =
                    is_aligned || value.baseline.is_some() || self.lead(at).is_some_and(is_link);
                let moved =
                    self.marks[..at].iter().filter_map(Marked::word).any(|word| MOVES.has(word));
                let lead = self.written(at.wrapping_sub(1));
                clause.is_change |= lead == "by"
                    || (moved && MOVES.has(&lead) && value.number.unit == Written::Percent);
            }
            Mark::Name(meanings) => {
                // "The difference in mean spend" is no mean.
                clause.is_change |= CHANGES.has_any(&scope.words);
                let distance = value_at.map_or(0, |value| value.abs_diff(at));
                clause.names.push(Name {
                    meanings: meanings.clone(),
                    written: written.to_owned(),
                    distance,
                });
            }
            // "$40, or 10% of the total" has one subject.
            Mark::Word(_) if written == "or" && is_before && scope.words.is_empty() => {}
            // The A of "model A" is no article.
            Mark::Word(word) if FILLERS.has(word) && !(written == "A" && at > 0) => {}
            Mark::Word(word)
                if self.written(at.wrapping_sub(1)) == "class" && naming::may_be_class(word) =>
            {
                scope.settings = scope.settings.clone().with("positive", written);
                scope.words.push(word.clone());
            }
            Mark::Word(word) | Mark::Knob(word) => scope.words.push(word.clone()),
            Mark::Setting(name, value) => {
                scope.settings = scope.settings.clone().with(name, value);
                scope.setting_words.push((name, written.to_lowercase()));
            }
            Mark::Rows(split, assertion) => scope.add_rows(*split, *assertion),
            Mark::Folds(folds) => {
                scope.add_rows(Split::CrossValidation, Assertion::HeldOut);
                scope.folds = Some(*folds);
            }
            Mark::Asserts(Assertion::Net)
                if written.len() == 3
                    && (self.text[..marked.span.start].ends_with(char::is_alphabetic)
                        || matches!(
                            self.written(at.wrapping_sub(1)).as_str(),
                            "elastic" | "neural"
                        )) =>
            {
                scope.words.push("net".to_owned());
            }
            Mark::Asserts(assertion) if !is_negated => {
                scope.assertions.push(*assertion);
                scope.words.extend((*assertion == Assertion::BestOf).then(|| "best".to_owned()));
            }
            Mark::Unit(power, unit) => {
                scope.unit = Some((*power, *unit));
                scope.setting_words.push(("unit", written.to_lowercase()));
            }
            Mark::Aside => {
                scope.is_aside = true;
                scope.words.push(written.to_lowercase());
            }
            Mark::Not if is_before => {
                clause.is_denied |= value_at.is_some_and(|value| value - at <= 3)
            }
            Mark::Link => clause.is_stated |= is_before,
            Mark::Sign(":" | "=") if is_before => {
                clause.is_keyed = true;
                clause.is_heading |= !clause.names.is_empty() && value_at != Some(at + 1);
            }
            _ => {}
        }
    }
}
