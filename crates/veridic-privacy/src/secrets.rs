//! Masks secrets: those that are known, and whatever has the shape of one.

use std::ops::Range;

pub use crate::files::is_secret_file;
use crate::names::{Sign, is_of_secret_variable, sign};
use crate::shapes::{InDoubt, find, looks_random};

pub const MASK: &str = "[secret]";
/// A shorter value is more likely a setting, and would be found everywhere.
const SHORTEST: usize = 8;
/// So would a shorter word, such as the password "postgres".
const SHORTEST_WORD: usize = 12;

/// The values of a `.env` file, or of one like it.
pub fn values_in(text: &str) -> impl Iterator<Item = String> {
    settings_in(text).map(|(_, value)| value.to_owned())
}

/// Those of them that are secrets and no mere settings, or a key that has a line to itself.
pub fn secrets_in(text: &str) -> impl Iterator<Item = String> {
    let named = settings_in(text).filter(|(name, value)| {
        sign(name) == Some(Sign::Telling)
            || is_of_secret_variable(name) && value.contains(|it: char| it.is_ascii_digit())
            || name.to_ascii_lowercase().ends_with("token")
    });
    let shaped = find(text, InDoubt::Show).into_iter().map(|bytes| &text[bytes]);
    let is_alone = |line: &&str| !line.trim_end_matches('=').contains(['=', ':']);
    let alone = text.lines().map(str::trim).filter(is_alone).filter(|it| looks_random(it));
    let is_word = |it: &str| it.bytes().all(|it| it.is_ascii_alphabetic());
    let is_rare = move |it: &&str| it.len() >= if is_word(it) { SHORTEST_WORD } else { SHORTEST };
    named.map(|it| it.1).chain(shaped).chain(alone).filter(is_rare).map(str::to_owned)
}

fn settings_in(text: &str) -> impl Iterator<Item = (&str, &str)> {
    fn bare(text: &str) -> &str {
        text.trim().trim_matches(['"', '\'', ','])
    }
    let pairs = text.lines().filter_map(|line| line.split_once(['=', ':']));
    pairs
        .filter_map(|(name, rest)| Some((bare(name), bare(rest.split(" #").next()?))))
        .filter(|(_, value)| value.len() >= SHORTEST)
}

/// The values of this process's variables that hold secrets.
pub fn in_environment() -> Vec<String> {
    values_of(std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()))
}

/// The values of those of these variables that hold secrets, and the passwords within them.
pub fn values_of(names: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let secret = names.into_iter().filter(|name| is_secret_variable(name.as_ref()));
    let with_parts = |value: String| {
        let parts = find(&value, InDoubt::Show).into_iter().map(|it| value[it].to_owned());
        Vec::from_iter([value.clone()].into_iter().chain(parts))
    };
    let values = secret.flat_map(|name| std::env::var(name.as_ref())).flat_map(with_parts);
    values.filter(|it| it.len() >= SHORTEST).collect()
}

/// By its name, or by the shape of its value in this process.
pub fn is_secret_variable(name: &str) -> bool {
    is_of_secret_variable(name)
        || std::env::var(name).is_ok_and(|value| !find(&value, InDoubt::Mask).is_empty())
}

/// Masks these values alone.
pub fn masked(text: String, known: &[String]) -> String {
    let spans = joined(places_of(&text, known).collect());
    if spans.is_empty() { text } else { without(&text, &spans) }
}

/// Masks these values, and whatever else might be a secret. For text that goes to a stranger.
pub fn redact(text: &str, known: &[String]) -> String {
    without(text, &all_spans(text, known, InDoubt::Mask))
}

/// Masks these values, and whatever else is plainly a secret. Ordinary code is left as it is.
pub fn hidden(text: &str, known: &[String]) -> String {
    without(text, &spans(text, known))
}

/// The bytes that [`hidden`] masks, in order and apart.
pub fn spans(text: &str, known: &[String]) -> Vec<Range<usize>> {
    all_spans(text, known, InDoubt::Show)
}

/// Whether masking parts of `text` could have given `masked`.
pub fn fits(masked: &str, text: &str) -> bool {
    let Some((first, others)) = masked.split_once(MASK) else { return masked == text };
    let (between, last) = others.rsplit_once(MASK).unwrap_or(("", others));
    let inner = text.strip_prefix(first).and_then(|it| it.strip_suffix(last));
    let mut parts = between.split(MASK);
    inner.and_then(|it| parts.try_fold(it, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

fn all_spans(text: &str, known: &[String], in_doubt: InDoubt) -> Vec<Range<usize>> {
    joined(find(text, in_doubt).into_iter().chain(places_of(text, known)).collect())
}

fn places_of(text: &str, known: &[String]) -> impl Iterator<Item = Range<usize>> {
    let places = known.iter().filter(|it| !it.is_empty()).flat_map(|it| text.match_indices(it));
    places.map(|(start, secret)| start..start + secret.len())
}

fn joined(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.sort_by_key(|it| it.start);
    spans.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
        overlaps
    });
    spans
}

fn without(text: &str, spans: &[Range<usize>]) -> String {
    let (mut shown, mut from) = (String::new(), 0);
    for span in spans {
        shown.extend([&text[from..span.start], MASK]);
        from = span.end;
    }
    shown + &text[from..]
}
