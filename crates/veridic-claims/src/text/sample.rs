//! The rows that a claim says its figure was computed on: "on 2,000 test rows", "at 60% coverage".

use std::sync::LazyLock;

use regex::Regex;

use super::vocabulary::List;
use super::{Claim, Number, Split, Written, number};

static SAMPLE: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r"\b(on|over|across) (all )?(?:of )?(?:the )?";
    let nouns = "rows|samples|examples|instances|observations|records|cases|images|items|questions";
    Regex::new(&format!(r"(?-u){lead}(\d[\d,.]*[km]?) ((?:[a-z-]+ ){{0,2}}?)({nouns})\b"))
        .expect("a valid pattern")
});

const FITTING: List =
    List("train trains trained training fit fits fitted tuned pretrained built learned learnt");
/// With one of these, the count cannot be that of the whole data set.
const SCORED: List = List("test testing held-out holdout hold-out unseen validation");
const COVERING: List = List(
    "coverage covers covering answered answering answers predicted abstains abstaining abstained \
     skipped skipping skips unanswered rows samples examples cases questions",
);

#[derive(Debug, Clone, PartialEq)]
pub struct Sample {
    pub size: Number,
    /// "All" or "test" says that these are the very rows that were scored.
    pub is_scored: bool,
    /// It counts rows exactly, where a case or an image may take several.
    pub is_of_rows: bool,
}

impl Claim {
    pub fn sample(&self) -> Option<Sample> {
        let text = self.text.to_lowercase();
        let is_edge = |it: &&str| *it == self.number.text || it.ends_with([',', ';']);
        SAMPLE.captures_iter(&text).find_map(|found| {
            let whole = found.get(0)?;
            let before =
                text[..whole.start()].split_whitespace().rev().take_while(|it| !is_edge(it));
            let after = text[whole.end()..].split_whitespace().take(3);
            let is_fitted =
                before.chain(found[4].split(' ')).chain(after).any(|it| FITTING.has(it));
            let size = number::read(&found[3].to_uppercase())?;
            let is_a_count = size.value.fract() == 0.0 && size.value != self.number.value;
            let is_part = found[4].split(' ').any(|it| !it.is_empty() && !SCORED.has(it));
            (is_a_count && (!is_fitted || self.split == Some(Split::Train))).then(|| Sample {
                size,
                is_scored: found.get(2).is_some() || found[4].split(' ').any(|it| SCORED.has(it)),
                is_of_rows: &found[5] == "rows" && &found[1] != "over" && !is_part,
            })
        })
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
