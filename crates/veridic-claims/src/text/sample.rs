//! How much a claim says its figure rests on: "on 2,000 test rows", "(n = 250)", "over 5 seeds",
//! "at 60% coverage".

use std::sync::LazyLock;

use regex::Regex;

use super::token::{self, Token};
use super::vocabulary::{List, RIVALS, SIZES, SPELT};
use super::{Claim, Number, Split, Written, number};

const FITTING: List =
    List("train trains trained training fit fits fitted tuned pretrained built learned learnt");
/// With one of these, the count cannot be that of the whole data set.
const SCORED: List = List("test testing tested holdout unseen oos validation");
/// What a row may be.
const UNITS: List = List(
    "row rows sample samples example examples instances observations records cases image images \
     items questions points datapoints documents texts sentences reviews emails messages \
     customer customers user users patient patients participants subjects people individuals \
     visitors respondents students passengers applicants employees clients accounts members \
     subscribers transactions orders loans houses homes sessions predictions",
);
const REPEATS: List = List("seeds runs repeats repetitions restarts splits");
const COVERING: List = List(
    "coverage covers covering answered answering answers predicted abstains abstaining abstained \
     skipped skipping skips unanswered rows samples examples cases questions",
);

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?-u){text}")).expect("a valid pattern")
}

// Each matches the words that stand directly before a count.
static OVER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(on|over|across|among)( all)?( of)?$"));
static WITH: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\b(with|using|from|for|of)|[(,])$"));
static N: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(n( test| samples| obs| rows)? [=:]|sample size( of| is| was| [=:])?)$")
});
static SET_OF: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"\b({SET}( size)?( of| size| =)|test size [=:])$")));
static SET_WITH: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"\b{SET} (with|has|had|contains|containing|[(:])$")));
const SET: &str =
    "(test|testing|holdout|unseen|validation) (data )?(set|split|sample|cohort|dataset)";

#[derive(Debug, Clone, PartialEq)]
pub struct Sample {
    pub size: Number,
    /// "All" or "test" says that these are the very rows that were scored.
    pub is_scored: bool,
    /// It counts rows exactly, where a case or an image may take several.
    pub is_of_rows: bool,
    /// It is written "n = 250", as a setting may be too.
    pub is_n: bool,
    /// It is the size of each of several groups: "2,000 users per arm".
    pub is_each: bool,
}

/// A whole number, and the words on either side of it.
struct Count<'a> {
    size: Number,
    before: &'a [String],
    after: &'a [String],
}

impl Count<'_> {
    fn follows(&self, lead: &Regex) -> bool {
        lead.is_match(&self.before[self.before.len().saturating_sub(6)..].join(" "))
    }

    /// The words after it, up to and with the first of `nouns`.
    fn phrase(&self, nouns: &List) -> Option<&[String]> {
        let is_plain = |it: &&String| it.starts_with(char::is_alphabetic) && *it != "and";
        let end = self.after.iter().take(3).take_while(is_plain).position(|it| nouns.has(it))?;
        Some(&self.after[..=end])
    }

    /// Its own part of the sentence, on either side.
    fn surroundings(&self, figure: &Number) -> Vec<String> {
        let is_inside =
            |it: &&String| !it.eq_ignore_ascii_case(&figure.text) && !List(", ; )").has(it);
        let before = self.before.iter().rev().take_while(is_inside);
        before.chain(self.after.iter().take_while(is_inside).take(6)).cloned().collect()
    }

    /// "On 2019 orders", "over 30 days", "on 200 bootstrap samples", "a forest (n=500)".
    fn counts_no_rows(&self, is_n: bool) -> bool {
        let next = self.after.first().map_or("", String::as_str);
        let is_year = self.size.is_bare_whole()
            && (1950.0..2100.0).contains(&self.size.value)
            && self.size.value != 2000.0
            && self.phrase(&List("rows samples examples")).is_none();
        let is_of_a_model = |it: &String| RIVALS.has(it) && !List("control treatment").has(it);
        let is_of_other_things = (SIZES.has(next) && !UNITS.has(next))
            || List("bootstrap bootstrapped").has(next)
            || self.phrase(&REPEATS).is_some() && self.phrase(&UNITS).is_none();
        is_of_other_things
            || if is_n { self.before.iter().rev().take(4).any(is_of_a_model) } else { is_year }
    }

    /// "Held-out customers". After such a word, any plural may name the rows.
    fn units(&self) -> &[String] {
        let is_plural = |it: &str| it.ends_with('s') && it != "sets" && !SIZES.has(it);
        let any = match self.after {
            [kind, noun, ..] if SCORED.has(kind) && is_plural(noun) => &self.after[..2],
            _ => &[],
        };
        self.phrase(&UNITS).unwrap_or(any)
    }

    /// It counts the rows of another split than the claim's, such as those that were fitted.
    fn is_of_other_rows(&self, claim: &Claim, is_held_out: bool) -> bool {
        let around = self.surroundings(&claim.number);
        let is_validation = List("validation").has_any(&around);
        match claim.split {
            Some(Split::Train) => is_held_out,
            Some(Split::Test) if is_validation => true,
            _ => FITTING.has_any(&around) && (!is_held_out || is_validation),
        }
    }

    fn sample(&self, claim: &Claim) -> Option<Sample> {
        let (is_n, is_over, units) = (self.follows(&N), self.follows(&OVER), self.units());
        let has_units = !units.is_empty();
        let is_set = self.follows(&SET_OF) || self.follows(&SET_WITH) && has_units;
        let lead = &self.before[self.before.len().saturating_sub(if is_n { 5 } else { 2 })..];
        let lead = lead.rsplit(|it| it.eq_ignore_ascii_case(&claim.number.text)).next()?;
        let next = &self.after[..self.after.len().min(units.len() + 1)];
        let is_tested = is_over && lead.first().is_some_and(|it| it == "tested");
        let is_held_out =
            is_set || is_tested || SCORED.has_any(next) || is_n && SCORED.has_any(lead);
        let is_beside =
            self.follows(&WITH) && is_held_out && claim.split.is_none_or(|it| it == Split::Test);
        let is_said = is_n || is_set || is_tested || has_units && (is_over || is_beside);
        if !is_said || self.is_of_other_rows(claim, is_held_out) || self.counts_no_rows(is_n) {
            return None;
        }
        let is_part = units.iter().any(|it| !SCORED.has(it) && !UNITS.has(it));
        let is_exact = is_set || is_over && !List("over").has_any(lead);
        Some(Sample {
            size: self.size.clone(),
            is_scored: is_held_out || List("all").has_any(lead),
            is_of_rows: is_exact && List("row rows").has_any(units) && !is_part,
            is_n,
            is_each: List("per each").has_any(next),
        })
    }

    fn runs(&self, claim: &Claim) -> Option<u32> {
        // Other runs than the figure's own.
        const OTHERS: List =
            List("best stable consistent robust similar holds varies tuned search");
        let is_said = self.follows(&OVER) || self.follows(&WITH) || self.follows(&N);
        let is_own = !OTHERS.has_any(&self.surroundings(&claim.number));
        (is_said && is_own && self.phrase(&REPEATS).is_some()).then_some(self.size.value as u32)
    }
}

/// Words, numbers and signs in lower case, without articles.
fn words(text: &str) -> Vec<String> {
    let mut text = text.to_lowercase();
    for held_out in ["held-out", "held out", "hold-out", "hold out", "out-of-sample"] {
        text = text.replace(held_out, "holdout");
    }
    let text = text.replace("train/test", "").replace("train-test", "");
    let written = |it: Token| text[it.span].to_owned();
    token::tokens(&text).into_iter().map(written).filter(|it| !List("a an the").has(it)).collect()
}

fn whole_number(word: &str) -> Option<Number> {
    let spelt = SPELT.iter().position(|it| *it == word).map(|at| (at + 2).to_string());
    let digits = spelt.unwrap_or_else(|| word.to_uppercase());
    number::read(&digits).filter(|it| {
        it.text == digits && it.unit == Written::Plain && it.value >= 1.0 && it.value.fract() == 0.0
    })
}

impl Claim {
    /// Takes the numbers of rows and of runs from the part of a sentence that is about this claim.
    pub(super) fn read_counts(&mut self, text: &str) {
        let words = words(text);
        for (at, word) in words.iter().enumerate() {
            let Some(size) = whole_number(word)
                .filter(|it| it.value != self.number.value && it.text != self.number.text)
            else {
                continue;
            };
            let count = Count { size, before: &words[..at], after: &words[at + 1..] };
            self.sample = self.sample.take().or_else(|| count.sample(self));
            self.runs = self.runs.or_else(|| count.runs(self));
        }
    }

    /// It gives the number or the share of the rows that were scored, or of those that were not.
    pub fn states_coverage(&self, scored: usize, all: usize) -> bool {
        let text = self.text.replacen(&self.number.text, "", 1).to_lowercase();
        let said = Vec::from_iter(
            text.split([' ', '(', ')', '/', '=']).map(|it| it.trim_matches([',', '.', ':'])),
        );
        let gives = |number: &Number, rows: usize| match number.unit {
            Written::Percent => (rows as f64 / all as f64 - number.value).abs() <= number.precision,
            _ => number.value == rows as f64,
        };
        let mut numbers = said.iter().filter_map(|it| number::read(it));
        said.iter().any(|it| COVERING.has(it))
            && numbers.any(|it| gives(&it, scored) || gives(&it, all - scored))
    }
}
