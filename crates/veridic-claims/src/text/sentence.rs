//! Sentences to claims. A clause borrows what it leaves out from those around it.

use std::collections::VecDeque;
use std::ops::Range;

use veridic_metrics::registry::{self, Convention, Named};

use super::clause::{Clause, Name, Scope};
use super::mark::{self, Value};
use super::naming::{self, Quantity};
use super::result::NEAR;
use super::token::{self, Token};
use super::values::Sentence;
use super::vocabulary::{CHANGES, List, MOVES, RIVALS};
use super::{Claim, Written, message};

/// Reading takes time by the square of a sentence's length, and prose has none this long.
const MOST_TOKENS: usize = 400;
/// A sentence with one claim is quoted whole, up to this many bytes.
const LONGEST_QUOTE: usize = 160;
const CONTRASTING: List = List(
    "compared vs versus against than while whereas but beats beating outperforms outperforming",
);

/// What surrounds a text: its headings, or the line that introduces it.
#[derive(Debug, Clone, Default)]
pub(super) struct Context {
    pub scope: Scope,
    /// The metric of "Accuracy by model:", for the lines below that name none.
    pub names: Vec<Name>,
    /// Alpha and beta may be metrics.
    pub has_trading: bool,
    /// It was written for people, so most of its numbers are no results.
    pub is_prose: bool,
    /// It is an agent's message, which also speaks of the past and the future.
    pub is_message: bool,
}

pub(super) struct Read {
    pub claim: Claim,
    /// Where its clause ends in the text.
    pub end: usize,
    /// It is stated as this project's own result.
    pub is_result: bool,
}

impl Read {
    fn note_lead(&mut self, text: &str, start: usize) {
        let said = text.get(start..self.end).and_then(|it| it.rsplit_once(&self.claim.number.text));
        self.claim.lead = said.map_or("", |it| it.0).to_owned();
    }
}

impl Context {
    /// This context, narrowed by a heading or a label. Its numbers are only words.
    pub fn under(&self, label: &str) -> Self {
        let mut tokens = token::tokens(label);
        tokens.truncate(MOST_TOKENS);
        let clauses = self.clauses(label, &tokens, usize::MAX);
        let Some(Clause { scope, names, .. }) = clauses.into_iter().next() else {
            return self.clone();
        };
        let names = if names.is_empty() { self.names.clone() } else { names };
        Self { scope: scope.within(&self.scope), names, ..*self }
    }

    /// The claims in `text`, whose first `label_end` bytes are a label with no value in it.
    pub fn read(&self, text: &str, label_end: usize) -> Vec<Read> {
        let mut all = Vec::new();
        let sentences = match self.is_message {
            true => message::statements(text, label_end),
            false => sentences(text, &token::tokens(text), label_end),
        };
        for tokens in sentences {
            let has_figure =
                |it: &Token| it.is_number() || it.word().is_some_and(|it| it.contains('/'));
            if tokens.len() <= MOST_TOKENS && tokens.iter().any(has_figure) {
                let mut reads =
                    Reader::new(self, text).read(self.clauses(text, &tokens, label_end));
                let is_question = tokens.last().is_some_and(|it| it.is_sign("?"));
                reads.iter_mut().for_each(|it| it.is_result &= !is_question);
                reads.iter_mut().for_each(|it| it.note_lead(text, tokens[0].span.start));
                all.extend(reads);
            }
        }
        all
    }

    fn clauses(&self, text: &str, tokens: &[Token], label_end: usize) -> Vec<Clause> {
        let mut sentence = Sentence { text, marks: mark::marks(text, tokens) };
        sentence.settle_values(label_end, self.has_trading);
        let mut clauses = sentence.clauses(label_end);
        if self.is_message {
            message::qualify(text, &mut clauses);
        }
        clauses
    }
}

/// A line's end is a space, unless a value stands on either side of it as in a list of results.
pub(super) fn sentences(text: &str, tokens: &[Token], label_end: usize) -> Vec<Vec<Token>> {
    let mut all = vec![Vec::<Token>::new()];
    for (at, token) in tokens.iter().enumerate() {
        let Some(current) = all.last_mut() else { break };
        let ends = if token.is_sign("\n") {
            let next_line = || tokens[at + 1..].iter().take_while(|it| !it.is_sign("\n"));
            let is_keyed = next_line().take(6).any(|it| it.is_sign(":="));
            let is_capital = text[token.span.end..].trim_start().starts_with(char::is_uppercase);
            let has_value = current.iter().rev().take(4).any(Token::is_number);
            has_value && (is_keyed || is_capital)
        } else {
            current.push(token.clone());
            token.is_sign(".?")
        };
        if ends && token.span.start >= label_end {
            all.push(Vec::new());
        }
    }
    all
}

/// A value with all that was said of it.
struct Statement {
    clause: Clause,
    value: Value,
    quantity: Quantity,
    /// It has words of its own.
    has_subject: bool,
}

struct Reader<'a> {
    context: &'a Context,
    text: &'a str,
    /// Clauses with no value since the last one that had.
    waiting: VecDeque<Clause>,
    /// What the clauses with no value said.
    preamble: Scope,
    /// A name heads the clauses that follow.
    is_listing: bool,
    statements: Vec<Statement>,
    sentence: Range<usize>,
}

impl<'a> Reader<'a> {
    fn new(context: &'a Context, text: &'a str) -> Self {
        let preamble = Scope::default();
        Self {
            context,
            text,
            waiting: VecDeque::new(),
            preamble,
            is_listing: false,
            statements: Vec::new(),
            sentence: 0..0,
        }
    }

    fn read(mut self, clauses: Vec<Clause>) -> Vec<Read> {
        for (at, clause) in clauses.iter().enumerate() {
            if clause.starts_afresh {
                self.preamble = Scope { words: Vec::new(), is_aside: false, ..self.preamble };
            }
            let unnamed_after =
                clauses[at + 1..].iter().take_while(|it| it.value.is_some() && it.names.is_empty());
            match clause.value.clone() {
                Some(value) => self.state(clause.clone(), value, unnamed_after.count()),
                None => self.waiting.push_back(clause.clone()),
            }
        }
        self.lend_backwards();
        self.sentence =
            clauses.first().zip(clauses.last()).map_or(0..0, |(a, b)| a.span.start..b.span.end);
        self.statements
            .iter()
            .filter(|it| !it.clause.is_denied)
            .filter_map(|it| self.finish(it))
            .collect()
    }

    fn state(&mut self, mut clause: Clause, mut value: Value, unnamed_after: usize) {
        let has_subject = !clause.scope.words.is_empty();
        let has_leading_words = clause.leading_words > 0;
        self.take_waiting(&mut clause, unnamed_after);
        let last = self.statements.last();
        let mut quantity =
            naming::quantity(&clause.names, &value.number, last.map(|it| &it.quantity));
        // "0.98 accuracy with a standard deviation of 0.02".
        let is_spread = quantity
            .meanings
            .first()
            .is_some_and(|it| matches!(it.metric.id, "column_std" | "sem"));
        let is_score = |it: &Statement| {
            it.quantity.meanings.first().is_some_and(|it| !naming::is_summary(it.metric))
        };
        if is_spread && !has_subject && last.is_some_and(is_score) {
            self.statements
                .last_mut()
                .into_iter()
                .for_each(|it| it.value.spread = Some(value.number.clone()));
            return;
        }
        let goes_on = |last: &&Statement| {
            let is_rival = RIVALS.has_any(&clause.scope.words)
                || clause.is_stated && RIVALS.has_any(&last.clause.scope.words);
            let is_alike =
                last.value.number.unit == value.number.unit && could_be(&last.quantity, &value);
            let counts_something = value.number.precision >= 0.5
                && last.value.number.precision < 0.5
                && value.number.unit == Written::Plain
                && has_subject
                && !self.is_listing;
            is_alike && !counts_something && (!has_leading_words || is_rival || self.is_listing)
        };
        if !clause.names.is_empty() {
            self.is_listing = clause.is_heading;
        } else if let Some(last) = last.filter(goes_on) {
            quantity = last.quantity.clone();
            let earlier = &last.clause.scope;
            clause.scope.settings = earlier.settings.clone().and(&clause.scope.settings);
            clause.scope.unit = clause.scope.unit.or(earlier.unit);
            clause.scope.take_rows_and_assertions(earlier);
            // "..., above the 0.62 baseline" says what the baseline is, not that it is above.
            if RIVALS.has_any(&clause.scope.words[clause.leading_words..]) {
                value.comparator = super::Comparator::Equals;
            }
            // "mean salary is 52 in sales and 61 in support" is about the salary both times.
            if has_subject
                && !has_leading_words
                && quantity.meanings.first().is_none_or(|it| naming::is_summary(it.metric))
            {
                clause
                    .scope
                    .words
                    .splice(0..0, earlier.words[..last.clause.leading_words].to_vec());
                clause.leading_words += last.clause.leading_words;
            }
        } else if !self.context.names.is_empty() && (clause.is_keyed || !clause.is_stated) {
            let headed = naming::quantity(&self.context.names, &value.number, None);
            if could_be(&headed, &value) && !List("loss time").has_any(&clause.scope.words) {
                quantity = headed;
            }
        }
        if let Some(last) = last.filter(|_| !clause.starts_afresh) {
            let earlier = &last.clause.scope;
            if clause.scope.words.is_empty() {
                clause.scope.words = earlier.words.clone();
                clause.leading_words = last.clause.leading_words;
                clause.scope.is_aside |= earlier.is_aside;
                clause.scope.settings = earlier
                    .settings
                    .iter()
                    .filter(|it| it.0 == "positive")
                    .collect::<Convention>()
                    .and(&clause.scope.settings);
            }
            clause.scope.take_rows_and_assertions(earlier);
        }
        self.statements.push(Statement { clause, value, quantity, has_subject });
    }

    /// Uses the clauses with no value: for their names, in order, and for all else that they say.
    fn take_waiting(&mut self, clause: &mut Clause, unnamed_after: usize) {
        let (named, others): (Vec<_>, Vec<_>) =
            self.waiting.drain(..).partition(|it| !it.names.is_empty());
        if !others.is_empty() {
            self.preamble =
                others.iter().fold(Scope::default(), |outer, it| it.scope.clone().within(&outer));
        }
        self.waiting = named.into();
        // "precision and recall are 0.9 and 0.8": this clause's own name waits its turn.
        let is_list = (1..=unnamed_after).contains(&self.waiting.len());
        if is_list && !clause.names.is_empty() {
            let names = std::mem::take(&mut clause.names);
            self.waiting.push_back(Clause { names, ..clause.clone() });
        } else if !clause.names.is_empty() && !clause.names.iter().any(Name::is_p_value) {
            self.preamble = self
                .waiting
                .drain(..)
                .fold(self.preamble.clone(), |outer, it| it.scope.within(&outer));
        }
        self.waiting.drain(..self.waiting.len().saturating_sub(unnamed_after + 1));
        if let Some(named) = self.waiting.pop_front() {
            clause.is_heading |= clause.leading_words > 0 && self.waiting.is_empty();
            clause.leading_words += named.scope.words.len();
            clause.scope = clause.scope.clone().within(&named.scope);
            clause.names.extend(
                named
                    .names
                    .into_iter()
                    .map(|name| Name { distance: name.distance + NEAR + 1, ..name }),
            );
            clause.span.start = named.span.start.min(clause.span.start);
        }
        clause.leading_words += self.preamble.words.len();
        clause.scope = clause.scope.clone().within(&self.preamble);
    }

    /// "accuracy 0.9 and F1 0.8 for the forest, on held-out rows".
    fn lend_backwards(&mut self) {
        let mut later = Scope::default();
        for clause in self.waiting.iter().filter(|it| it.names.is_empty()) {
            let is_remark = clause.scope.words.len() > 3;
            later =
                Scope { split: clause.scope.split.filter(|_| !is_remark), ..clause.scope.clone() }
                    .within(&later);
            if is_remark {
                later.assertions.retain(|it| *it > super::Assertion::InSample);
            }
        }
        later.words.clear();
        let mut later_end = 0;
        for Statement { clause, has_subject, .. } in self.statements.iter_mut().rev() {
            clause.scope.take_rows_and_assertions(&later);
            // "0.8, against 0.6 for the baseline" are the figures of two models.
            let between =
                self.text.get(clause.span.end..later_end).unwrap_or_default().to_lowercase();
            let mut said = between.split(|it: char| !it.is_alphabetic());
            let is_contrasted = said.any(|it| CONTRASTING.has(it));
            later_end = clause.span.end;
            if !*has_subject && clause.scope.words.is_empty() && !is_contrasted {
                clause.scope.words = later.words.clone();
            }
            let trailing = clause.scope.words.get(clause.leading_words..).unwrap_or_default();
            later = Scope { words: trailing.to_vec(), ..clause.scope.clone() };
            if !clause.is_closed_by_scope {
                later = Scope::default();
            }
        }
    }

    /// The claim's words, so that they make sense with nothing around them.
    fn quote(&self, Statement { clause, quantity, .. }: &Statement) -> String {
        let is_whole = self.statements.len() == 1 && self.sentence.len() <= LONGEST_QUOTE;
        let span = if is_whole { &self.sentence } else { &clause.span };
        let mut text = self.text[span.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
        if text.matches('(').count() > text.matches(')').count() {
            text.push(')');
        }
        match self.text[span.clone()].contains(&quantity.written) {
            true => text,
            false => format!("{text} ({})", quantity.written),
        }
    }

    /// The text that may give a claim's size. What opens or closes a sentence about one subject is
    /// said of all its claims, and the first and the last answer for it.
    fn reach(&self, statement: &Statement) -> Range<usize> {
        let Clause { span, scope, .. } = &statement.clause;
        let is_shared = self.statements.iter().all(|it| {
            let other = &it.clause.scope;
            let named = |words: &[String]| {
                Vec::from_iter(
                    words
                        .iter()
                        .filter(|it| *it != "n" && it.starts_with(char::is_alphabetic))
                        .cloned(),
                )
            };
            other.split == scope.split && named(&other.words) == named(&scope.words)
        });
        let is_at = |end: Option<&Statement>| {
            is_shared && end.is_some_and(|it| std::ptr::eq(it, statement))
        };
        let start = if is_at(self.statements.first()) { self.sentence.start } else { span.start };
        start..if is_at(self.statements.last()) { self.sentence.end } else { span.end }
    }

    fn finish(&self, statement: &Statement) -> Option<Read> {
        let Statement { clause, value, quantity, .. } = statement;
        let scope = clause.scope.clone().within(&self.context.scope);
        let mut value = value.clone();
        let unit = scope.unit.filter(|(_, unit)| naming::may_be_in(quantity, *unit));
        if let Some((power, unit)) = unit.filter(|_| value.number.unit == Written::Plain) {
            let convert = |number: super::Number| number.in_unit(power, unit);
            (value.number, value.spread) = (convert(value.number), value.spread.map(convert));
            value.interval.iter_mut().for_each(|it| it.ends = it.ends.clone().map(convert));
        }
        let mut words: Vec<String> = scope.words.iter().chain(&quantity.words).cloned().collect();
        let meanings = meanings(clause, &value, quantity);
        if meanings.is_empty() && !quantity.meanings.is_empty() {
            words.push(quantity.written.to_lowercase());
        }
        let named = meanings.first().map(|first| {
            let stated = first.metric.keep_known(&scope.settings);
            Named { convention: stated.and(&first.convention), metric: first.metric }
        });
        let is_spent = |name: &str| match name {
            "unit" => unit.is_some(),
            "positive" => false,
            _ => named.as_ref().is_some_and(|it| it.convention.get(name).is_some()),
        };
        words
            .extend(scope.setting_words.iter().filter(|it| !is_spent(it.0)).map(|it| it.1.clone()));
        let mut seen = std::collections::HashSet::new();
        words.retain(|word| !MOVES.has(word) && seen.insert(word.clone()));
        if named.is_none()
            && scope.split.is_none()
            && !words.iter().any(|word| word.starts_with(char::is_alphabetic))
        {
            return None;
        }
        let written =
            if quantity.meanings.is_empty() { words.join(" ") } else { quantity.written.clone() };
        let mut claim = Claim {
            text: self.quote(statement),
            other_metrics: meanings.iter().skip(1).map(|it| it.metric).collect(),
            comparator: value.comparator,
            baseline: value.baseline,
            spread: value.spread,
            interval: value.interval.map(|it| *it),
            split: scope.split,
            folds: scope.folds,
            assertions: scope.assertions,
            words,
            ..Claim::about(&written, named, value.number)
        };
        claim.assertions.sort_unstable();
        claim.assertions.dedup();
        claim.settle_scale();
        claim.read_counts(&self.text[self.reach(statement)]);
        let is_result =
            !scope.is_aside && super::result::is_result(&claim, clause, self.context.is_prose);
        Some(Read { claim, end: clause.span.end, is_result })
    }
}

/// The number lies where the quantity's values can.
fn could_be(quantity: &Quantity, value: &Value) -> bool {
    quantity.meanings.first().is_none_or(|Named { metric, .. }| {
        let is_whole = value.number.precision >= 0.5;
        let most = if metric.is_bounded_by_one() && !is_whole { 100.0 } else { metric.range[1] };
        value.number.value <= most && (value.number.value >= metric.range[0] || metric.either_sign)
    })
}

/// What the value is a value of. A change in a metric, or "30% faster", is no value of it.
fn meanings(clause: &Clause, value: &Value, quantity: &Quantity) -> Vec<Named> {
    let (words, unit) = (&clause.scope.words, value.number.unit);
    let is_percent = unit == Written::Percent;
    let Some(Named { metric, .. }) = quantity.meanings.first() else {
        let counts = unit == Written::Plain
            && value.number.precision >= 0.5
            && clause.leading_words < words.len()
            && !clause.is_keyed;
        return match () {
            () if is_percent && List("grew grows").has_any(words) => {
                registry::meanings("growth_rate")
            }
            () if counts => [
                registry::meanings("row_count"),
                registry::meanings("distinct_count"),
                registry::meanings("column_sum"),
            ]
            .concat(),
            () if is_percent
                && words[..clause.leading_words.min(words.len())]
                    .iter()
                    .all(|it| it == "overall")
                && !clause.is_change
                && !CHANGES.has_any(words) =>
            {
                registry::meanings("ratio_share")
            }
            () => Vec::new(),
        };
    };
    // "Treatment lifted the mean basket by 6%".
    if clause.is_change
        && is_percent
        && naming::is_summary(metric)
        && List("lift lifts lifted").has_any(words)
    {
        return registry::meanings("lift");
    }
    let is_itself_a_change =
        matches!(metric.id, "speedup_ratio" | "lift" | "growth_rate" | "average_treatment_effect")
            || metric.is_test();
    let is_change = clause.is_change
        || (CHANGES.has_any(words) && !naming::is_summary(metric) && value.baseline.is_none());
    let is_unclear =
        // "MRR $80k" is no reciprocal rank.
        (unit == Written::Currency && metric.is_bounded_by_one()) ||
        (is_change && !is_itself_a_change) || (metric.id == "speedup_ratio" && is_percent);
    if is_unclear { Vec::new() } else { quantity.meanings.clone() }
}
