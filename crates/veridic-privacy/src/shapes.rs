//! Finds secrets in text by their shapes and by the names that they are given to.
//!
//! Every certificate and error passes through here, so it is one scan with no pattern to compile.

use std::ops::Range;

use crate::names::{Sign, sign};
use crate::secrets::MASK;

/// No scan for the end of a value goes further, so that hostile text takes linear time.
const LONGEST: usize = 8192;
const LONGEST_NAME: usize = 64;

#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xoxa-", "xoxb-", "xoxe-",
    "xoxp-", "xoxr-", "xoxs-", "sk-ant-", "sk-proj-", "AGE-SECRET-KEY-1",
];
/// Ordinary names start so too, as `hf_returns_by_minute` does.
const SHORT_PREFIXES: &[&str] = &["sk-", "sk_", "rk-", "rk_", "hf_", "gsk_"];
/// What follows one of these is the secret.
const LEADS: &[&str] = &["Bearer ", "hooks.slack.com/services/", "discord.com/api/webhooks/"];
/// A value that starts so is a path, a blank to fill in, or the code between two strings.
const NO_VALUES: &[&str] =
    &[" ", ")", ",", "+", ".", "/", "~", "--", "{", "${", "$(", "<", "%s", "%(", "*"];

/// What becomes of text that may as well be ordinary code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InDoubt {
    Show,
    Mask,
}

struct Suspect {
    bytes: Range<usize>,
    is_certain: bool,
}

/// In order, and apart.
pub fn find(text: &str, in_doubt: InDoubt) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(word) = next_word(text, at) {
        at = word.end;
        if word.len() < 2 || text.as_bytes()[word.start].is_ascii_digit() {
            continue;
        }
        let shapes = [private_key, issued, in_url, led, stated];
        let mut suspects = shapes.iter().filter_map(|shape| shape(text, word.clone()));
        if let Some(suspect) = suspects.find(|it| it.is_certain || in_doubt == InDoubt::Mask) {
            at = suspect.bytes.end;
            found.extend(Some(suspect.bytes).filter(|it| &text[it.clone()] != MASK));
        }
    }
    found
}

/// No word has this many letters and digits mixed in one stretch.
pub fn looks_random(value: &str) -> bool {
    !value.contains(' ') && stretches(value).any(|it| it.len() >= 12 && is_mixed(it))
}

fn stretches(value: &str) -> impl Iterator<Item = &str> {
    value.split(|it: char| !it.is_ascii_alphanumeric())
}

fn is_mixed(value: &str) -> bool {
    value.bytes().any(|it| it.is_ascii_digit()) && value.bytes().any(|it| it.is_ascii_alphabetic())
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn next_word(text: &str, from: usize) -> Option<Range<usize>> {
    let start = from + text[from..].bytes().position(is_in_word)?;
    Some(start..start + text[start..].bytes().take_while(|&it| is_in_word(it)).count())
}

/// The start of `text`, for as long as its characters fit.
fn leading(text: &str, fits: impl Fn(char) -> bool) -> &str {
    let text = &text[..text.floor_char_boundary(LONGEST)];
    &text[..text.find(|it| !fits(it)).unwrap_or(text.len())]
}

/// Letters, digits and these marks, without the full stop of a sentence.
fn token<'a>(text: &'a str, marks: &str) -> &'a str {
    leading(text, |it| it.is_ascii_alphanumeric() || marks.contains(it)).trim_end_matches('.')
}

/// A PEM block.
fn private_key(text: &str, word: Range<usize>) -> Option<Suspect> {
    let start = text[..word.start].strip_suffix("-----")?.len();
    let title = text[word.start..].strip_prefix("BEGIN")?;
    leading(title, |it| it == ' ' || it.is_ascii_uppercase()).find("PRIVATE KEY")?;
    let rest = title.split_once("-----END").and_then(|it| it.1.split_once("-----"));
    Some(Suspect { bytes: start..text.len() - rest.map_or(0, |it| it.1.len()), is_certain: true })
}

/// A key that says by its prefix who issued it.
fn issued(text: &str, word: Range<usize>) -> Option<Suspect> {
    let rest = &text[word.start..];
    let others = ["AIza", "eyJ", "AKIA", "ASIA"];
    let prefix =
        PREFIXES.iter().chain(SHORT_PREFIXES).chain(&others).find(|it| rest.starts_with(**it))?;
    let key = token(rest, "_.-");
    let tail = key.get(prefix.len()..)?;
    let is_certain = match *prefix {
        "AKIA" | "ASIA" => {
            let is_capital = |it: u8| it.is_ascii_uppercase() || it.is_ascii_digit();
            let is_id = word.len() == 20 && text[word.clone()].bytes().all(is_capital);
            return is_id.then_some(Suspect { bytes: word, is_certain: true });
        }
        // A picture in base64 has these two by chance.
        "AIza" => tail.len() == 35,
        "eyJ" => tail.matches('.').count() >= 2,
        short if SHORT_PREFIXES.contains(&short) => stretches(tail).any(|it| it.len() >= 16),
        _ => true,
    };
    (tail.len() >= 20).then(|| Suspect { bytes: word.start..word.start + key.len(), is_certain })
}

/// The password of `scheme://user:password@host`.
fn in_url(text: &str, scheme: Range<usize>) -> Option<Suspect> {
    let rest = text[scheme.end..].strip_prefix("://")?;
    let authority = leading(rest, |it| !it.is_whitespace() && !"/\"'`".contains(it));
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    let start = text.len() - rest.len() + user.len() + 1;
    let bytes = start..start + password.len();
    (!password.is_empty()).then(|| Suspect { bytes, is_certain: !is_stand_in(password) })
}

fn led(text: &str, word: Range<usize>) -> Option<Suspect> {
    let rest = LEADS.iter().find_map(|lead| text[word.start..].strip_prefix(lead))?;
    let (start, value) = (text.len() - rest.len(), token(rest, "_.+/=-"));
    let bytes = start..start + value.len();
    (value.len() >= 12).then(|| Suspect { bytes, is_certain: is_mixed(value) })
}

/// A value that is given to a telling name: in code, in settings, in a URL or after a flag.
fn stated(text: &str, word: Range<usize>) -> Option<Suspect> {
    let earlier = text[..word.start].bytes().rev().take(LONGEST_NAME);
    let start = word.start - earlier.take_while(|&it| is_in_word(it) || it == b'-').count();
    let (before, name) = (&text[..start], &text[start..word.end]);
    let sign = sign(name).filter(|_| !(before.ends_with('[') && name == "secret"))?;
    let (link, rest) = link(&text[word.end..])?;
    let Value { text: value, start: offset, is_quoted } = value(rest)?;
    let is_flag = name.starts_with("--");
    // A list of names has commas too, and a sentence spaces.
    let is_given = is_flag || !["", ","].contains(&link.trim());
    let is_literal = is_quoted
        || link == "=" && before.ends_with(['?', '&'])
        || value.len() >= 6 && is_mixed(value) && (is_flag || !link.starts_with(' '));
    let is_telling = sign == Sign::Telling || sign == Sign::Hint && is_flag;
    let is_certain = match sign {
        Sign::Bare => link.trim() == "=" && looks_random(value),
        _ => looks_random(value) || is_telling && is_given && is_literal && !is_stand_in(value),
    };
    let may_be = sign > Sign::Bare && (is_quoted || link == "=" && value.len() >= 12);
    let start = text.len() - rest.len() + offset;
    let bytes = start..start + value.len();
    (value.len() >= 4 && (is_certain || may_be)).then_some(Suspect { bytes, is_certain })
}

/// What joins a name to its value, with its spaces, and the text from the value on.
fn link(text: &str) -> Option<(&str, &str)> {
    let closers = leading(text, |it| "\\\"']".contains(it));
    let text = &text[closers.len()..];
    let text = text.strip_prefix(": str ").unwrap_or(text);
    let spaced = text.trim_start_matches(' ');
    let mark = ["==", "=>", ":=", "<-", "=", ":", ","].iter().find(|it| spaced.starts_with(**it));
    let rest = spaced[mark.map_or(0, |it| it.len())..].trim_start_matches(' ');
    let link = &text[..text.len() - rest.len()];
    (mark.is_some() || closers.is_empty() && !link.is_empty()).then_some((link, rest))
}

struct Value<'a> {
    text: &'a str,
    start: usize,
    is_quoted: bool,
}

/// The string or the word that `text` starts with. A notebook's JSON escapes its quotes.
fn value(text: &str) -> Option<Value<'_>> {
    let opening = text.strip_prefix(['f', 'r', 'b']).unwrap_or(text);
    let (is_escaped, opening) =
        opening.strip_prefix('\\').map_or((false, opening), |it| (true, it));
    if let Some(quote) = opening.chars().next().filter(|it| ['"', '\''].contains(it)) {
        let is_inside = |it| it != quote && it != '\n' && !(is_escaped && it == '\\');
        let start = text.len() - opening.len() + 1;
        return Some(Value { text: leading(&text[start..], is_inside), start, is_quoted: true });
    }
    let word = leading(text, |it| !it.is_whitespace() && !"\"'`,;&()[]{}<>\\".contains(it));
    let is_code = text[word.len()..].starts_with(['(', '[']);
    (!is_code).then(|| Value { text: word.trim_end_matches('.'), start: 0, is_quoted: false })
}

/// It stands for a secret that is kept elsewhere, as "YOUR_API_KEY" or "{password}" does.
fn is_stand_in(value: &str) -> bool {
    let is_name = value.bytes().all(|it| it.is_ascii_uppercase() || b"_$".contains(&it))
        || value.to_ascii_lowercase().starts_with("your")
        || value.eq_ignore_ascii_case("password");
    NO_VALUES.iter().any(|it| value.starts_with(it)) || is_name && sign(value).is_some()
}
