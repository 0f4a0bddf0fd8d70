//! Tokens to marks: metric names, qualifiers, values and plain words. The longest phrase wins.

use std::ops::Range;

use veridic_metrics::registry::{self, Convention, Named};

use super::token::{Kind, Token};
use super::vocabulary::{self, LONG_KNOBS, SPELT};
use super::{Assertion, Comparator, Interval, Number, Split, Written, number};

/// No name has more words.
const LONGEST: usize = 7;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Mark {
    /// Everything that the name may mean.
    Name(Vec<Named>),
    Value(Value),
    Word(String),
    /// The name of a setting or an index, whose number is no result.
    Knob(String),
    Setting(&'static str, String),
    Rows(Split, Assertion),
    Folds(u32),
    Asserts(Assertion),
    Compare(Comparator),
    /// A unit apart from its number, as in "latency (ms)", and its power of ten.
    Unit(i32, Written),
    Sign(&'static str),
    /// "is", "of", "reached".
    Link,
    /// The end of a clause.
    Break,
    Interval,
    /// What follows is a wish, an example, an old figure or somebody else's.
    Aside,
    Not,
    Filler,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Value {
    pub number: Number,
    pub comparator: Comparator,
    pub baseline: Option<Number>,
    pub spread: Option<Number>,
    pub interval: Option<Box<Interval>>,
}

impl Value {
    pub fn of(number: Number) -> Self {
        Self {
            number,
            comparator: Comparator::Equals,
            baseline: None,
            spread: None,
            interval: None,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Marked {
    pub mark: Mark,
    pub span: Range<usize>,
}

impl Marked {
    pub fn word(&self) -> Option<&str> {
        match &self.mark {
            Mark::Word(word) | Mark::Knob(word) => Some(word),
            _ => None,
        }
    }

    pub fn value(&self) -> Option<&Value> {
        match &self.mark {
            Mark::Value(value) => Some(value),
            _ => None,
        }
    }

    pub fn names(&self) -> Option<&[Named]> {
        match &self.mark {
            Mark::Name(meanings) => Some(meanings),
            _ => None,
        }
    }

    pub fn is_sign(&self, signs: &str) -> bool {
        matches!(self.mark, Mark::Sign(sign) if signs.contains(sign))
    }

    pub fn is_link(&self) -> bool {
        self.mark == Mark::Link || self.is_sign("=:")
    }
}

pub(super) fn marks(text: &str, tokens: &[Token]) -> Vec<Marked> {
    let (mut all, mut rest) = (Vec::new(), tokens);
    while let Some(first) = rest.first() {
        let readings = [numbered(rest), letter(text, rest), phrase(text, rest)];
        // Of equally long readings, the first wins.
        let longest = readings.into_iter().flatten().rev().max_by_key(|(_, length)| *length);
        let (mark, length) = longest.unwrap_or_else(|| (single(first), 1));
        all.push(Marked { mark, span: first.span.start..rest[length - 1].span.end });
        rest = &rest[length..];
    }
    all
}

fn single(token: &Token) -> Mark {
    match &token.kind {
        Kind::Number(number) => Mark::Value(Value::of(number.clone())),
        Kind::Word(word) => match number::unit_named(word) {
            Some((power, unit)) => Mark::Unit(power, unit),
            None => Mark::Word(word.clone()),
        },
        Kind::Sign(">") => Mark::Compare(Comparator::Above),
        Kind::Sign("≥") => Mark::Compare(Comparator::AtLeast),
        Kind::Sign("<") => Mark::Compare(Comparator::Below),
        Kind::Sign("≤") => Mark::Compare(Comparator::AtMost),
        Kind::Sign("%") => Mark::Unit(-2, Written::Percent),
        Kind::Sign(sign) => Mark::Sign(sign),
    }
}

type Reading = Option<(Mark, usize)>;

/// The words at the start, run together: one, then two, and so on.
fn joins(tokens: &[Token]) -> Vec<String> {
    let words = tokens.iter().take(LONGEST).map_while(Token::word);
    let join = |joined: &mut String, word| {
        *joined += word;
        Some(joined.clone())
    };
    words.scan(String::new(), join).collect()
}

fn phrase(text: &str, tokens: &[Token]) -> Reading {
    let read = |(at, joined): (usize, &String)| {
        let written = &text[tokens[0].span.start..tokens[at].span.end];
        // "a p-value" does not start with the name "ap".
        let starts_with_article = at > 0 && tokens[0].word() == Some("a");
        let is_noun = written == "map"
            && tokens.get(1).is_none_or(|next| !next.is_sign("=:") && !next.is_number());
        let name = || name(joined, written).filter(|_| !starts_with_article && !is_noun);
        // "On the test split" names rows, and `test_split` a setting.
        let is_knob = LONG_KNOBS.has(joined) && !written.ends_with(" split");
        let knob = is_knob.then(|| Mark::Knob(written.to_lowercase()));
        Some((knob.or_else(name).or_else(|| vocabulary::meaning(joined))?, at + 1))
    };
    joins(tokens).iter().enumerate().rev().find_map(read)
}

fn name(joined: &str, written: &str) -> Option<Mark> {
    let joined = match (joined, written) {
        ("var", "var" | "Var") => "variance",
        (_, "ate") => return None,
        ("pval" | "pvalues", _) => "pvalue",
        _ => joined,
    };
    let meanings = registry::meanings(joined);
    (!meanings.is_empty()).then_some(Mark::Name(meanings))
}

fn stating(name: &str, setting: &str, value: &str) -> Option<Mark> {
    let stated = Convention::new().with(setting, value);
    let mut meanings = registry::meanings(name);
    meanings.retain(|named| !named.metric.keep_known(&stated).is_empty());
    meanings.iter_mut().for_each(|named| named.convention = named.convention.clone().and(&stated));
    (!meanings.is_empty()).then_some(Mark::Name(meanings))
}

/// The digits of a token, whether it was read as a word or as a number.
fn digits(token: Option<&Token>) -> Option<&str> {
    let text = match &token?.kind {
        Kind::Word(word) => word,
        Kind::Number(number) => &number.text,
        Kind::Sign(_) => return None,
    };
    text.parse::<f64>().is_ok_and(f64::is_finite).then_some(text)
}

/// Phrases with a number in them: recall@10, top-5 accuracy, p95, 95th percentile, 5-fold.
fn numbered(tokens: &[Token]) -> Reading {
    let ranked = at_k(tokens).or_else(|| top_k(tokens));
    ranked.or_else(|| percentile_ratio(tokens)).or_else(|| percentile(tokens)).or_else(|| {
        let in_words =
            || Some(SPELT.iter().position(|it| Some(*it) == tokens[0].word())? as u32 + 2);
        let folds = digits(tokens.first()).and_then(|it| it.parse().ok()).or_else(in_words)?;
        let is_count =
            tokens.get(1)?.word() == Some("folds") || tokens[1].word() == Some("fold") && folds > 1;
        is_count.then_some((Mark::Folds(folds), 2))
    })
}

fn at_k(tokens: &[Token]) -> Reading {
    let read = |(at, joined): (usize, &String)| {
        let mark = tokens.get(at + 1)?;
        let k = digits(tokens.get(at + 2))
            .filter(|_| mark.is_sign("@") || mark.word() == Some("at"))?;
        // "precision at 1" could be the claim itself.
        let has_value = mark.is_sign("@") || !tokens[at + 2].is_number() || tokens.len() > at + 3;
        Some((stating(&format!("{joined}atk"), "k", k).filter(|_| has_value)?, at + 3))
    };
    joins(tokens).iter().enumerate().rev().find_map(read)
}

fn top_k(tokens: &[Token]) -> Reading {
    let attached = tokens[0].word()?.strip_prefix("top")?;
    let (k, length) = if attached.is_empty() { (digits(tokens.get(1))?, 2) } else { (attached, 1) };
    let read = |(at, joined): (usize, &String)| {
        let mark = match k {
            "1" if joined.starts_with("acc") => name(joined, joined),
            _ => stating(&format!("{joined}atk"), "k", k),
        };
        Some((mark?, length + at + 1))
    };
    joins(&tokens[length..]).iter().enumerate().rev().find_map(read)
}

fn percentile(tokens: &[Token]) -> Reading {
    let word = tokens[0].word()?;
    if let Some(level) = word.strip_prefix('p').filter(|level| level.len() > 1) {
        let level =
            if level.starts_with("999") { format!("99.{}", &level[2..]) } else { level.to_owned() };
        return Some((stating("percentile", "p", &level)?, 1));
    }
    let level = ["th", "st", "nd", "rd"].iter().find_map(|ending| word.strip_suffix(ending))?;
    let is_percentile = matches!(tokens.get(1)?.word()?, "percentile" | "pct" | "pctl");
    Some((stating("percentile", "p", level).filter(|_| is_percentile)?, 2))
}

/// "P90/P10", "90/10 ratio".
fn percentile_ratio(tokens: &[Token]) -> Reading {
    let rank = |token: &Token| match token.word().and_then(|it| it.strip_prefix('p')) {
        Some(digits) => digits.parse::<u32>().ok(),
        None => digits(Some(token))?.parse().ok(),
    };
    let [high, over, low, ..] = tokens else { return None };
    let (upper, says_ratio) = (rank(high)?, tokens.get(3).and_then(Token::word) == Some("ratio"));
    let is_pair = over.is_sign("/") && upper > 50 && upper + rank(low)? == 100;
    // "An 80/20 ratio" is usually a split.
    (is_pair && (high.word().is_some() || (says_ratio && upper == 90))).then_some(())?;
    Some((stating("percentile_ratio", "p", &upper.to_string())?, 3 + usize::from(says_ratio)))
}

/// The letters of statistics, which are names only before a sign: "p < 0.05", "t(28) = 2.1".
fn letter(text: &str, tokens: &[Token]) -> Reading {
    let id = match &text[tokens[0].span.clone()] {
        "p" | "P" => "p_value",
        "r" => "correlation",
        "ρ" => "spearman",
        "τ" => "kendall_tau",
        "t" => "t_statistic",
        "z" | "Z" => "z_statistic",
        "F" => "f_statistic",
        "U" => "u_statistic",
        "d" => "cohen_d",
        "χ²" | "χ2" | "chi2" => "chi_square",
        _ => return None,
    };
    let has_freedom = tokens.get(1)?.is_sign("(");
    let length =
        if has_freedom { 1 + tokens.iter().take(9).position(|it| it.is_sign(")"))? } else { 1 };
    let next = tokens.get(length)?;
    let is_used =
        next.is_sign("=:<>≤≥") || (next.is_number() && matches!(id, "p_value" | "correlation"));
    // "d = 3" and "t = 10" are a dimension and a time.
    let is_whole = digits(tokens.get(length + 1)).is_some_and(|it| it.parse::<u64>().is_ok());
    (is_used && (!is_whole || has_freedom || matches!(id, "u_statistic" | "chi_square")))
        .then(|| (Mark::Name(registry::meanings(id)), length))
}
