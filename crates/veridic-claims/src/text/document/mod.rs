//! Finds the claims in a whole document, whose layout says what each number is.

mod json;
mod markdown;
mod output;
mod table;

use super::sentence::Context;
use super::vocabulary::{OTHER_SECTIONS, TRADING};
use super::{Document, Found};

/// Past this many claims a document is data, and the rest of it is not read.
pub(crate) const MOST_CLAIMS: usize = 2_000;

pub(super) fn find(text: &str, kind: Document) -> Vec<Found> {
    let has_trading = words(text).take(100_000).any(|word| TRADING.has(&word));
    let is_message = kind == Document::Message;
    let is_prose = is_message || kind == Document::Markdown;
    let context = Context { has_trading, is_prose, is_message, ..Context::default() };
    let newlines = text.match_indices('\n').map(|(at, _)| at).collect();
    let mut finder = Finder { text, newlines, found: Vec::new() };
    match kind {
        Document::Markdown | Document::Message => finder.markdown(&context),
        Document::Json => finder.json(text, &context),
        Document::Output => finder.output(text, &context),
    }
    finder.found.sort_by_key(|found| found.line);
    finder.found
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).map(str::to_lowercase)
}

/// A heading or key such as "Hyperparameters" or "Related work".
fn opens_other_section(title: &str) -> bool {
    let is_results = |word: String| word.starts_with("result") || word == "performance";
    words(title).any(|word| OTHER_SECTIONS.has(&word)) && !words(title).any(is_results)
}

struct Finder<'a> {
    text: &'a str,
    newlines: Vec<usize>,
    found: Vec<Found>,
}

impl Finder<'_> {
    /// The line on which a slice of the document starts.
    fn line_of(&self, part: &str) -> u32 {
        let offset = part.as_ptr().addr().saturating_sub(self.text.as_ptr().addr());
        self.newlines.partition_point(|&newline| newline < offset) as u32 + 1
    }

    fn is_full(&self) -> bool {
        self.found.len() >= MOST_CLAIMS
    }

    /// Reads a text that starts on `line`. Its first `label_end` bytes hold no value.
    fn read(&mut self, text: &str, label_end: usize, line: u32, context: &Context) {
        if self.is_full() {
            return;
        }
        let results = context.read(text, label_end).into_iter().filter(|read| read.is_result);
        for read in results.take(MOST_CLAIMS) {
            let line = line + text[..read.end].matches('\n').count() as u32;
            self.found.push(Found { claim: read.claim, line });
        }
    }

    /// Reads a cell or a JSON value under its row and column, or its keys.
    fn read_labelled(&mut self, label: &str, value: &str, line: u32, context: &Context) {
        let label = label.replace('\n', " ");
        let label = label.trim();
        self.read(&format!("{label}: {value}"), label.len(), line, context);
    }
}
