//! Accuracy without its name: "classifies 82% correctly", "gets 94 of 100 right".

use std::ops::Range;

use veridic_metrics::registry;

use super::mark::{Mark, Marked, Value};
use super::values::Sentence;
use super::vocabulary::{FILLERS, List};
use super::{Number, Written};

/// They add nothing to "accuracy", and name no model or group.
const DECIDING: List = List(
    "classifies classified classify classifying classifications predicts predicted predict \
     predictions labels labelled labeled answers answered guesses guessed time",
);
/// "Correctly flags 90% of the fraud" is about one class, so it is no accuracy.
const OF_ONE_CLASS: List = List(
    "identifies identified detects detected flags flagged catches caught finds found rejects \
     rejected positive positives negative negatives class",
);
/// Any row may be one of these, whatever its class.
const ANY_ROW: List = List(
    "rows samples examples instances cases observations records items images pictures digits \
     questions problems messages emails documents reviews sentences inputs points customers \
     patients overall",
);

impl Sentence<'_> {
    pub fn name_correct_shares(&mut self) {
        let is_edge = |it: &Marked| it.mark == Mark::Break || it.is_sign(",;()—");
        let mut start = 0;
        while start < self.marks.len() {
            let length = self.marks[start..].iter().take_while(|it| !is_edge(it)).count();
            start += length + 1 + usize::from(self.name_share(start..start + length).is_some());
        }
    }

    /// Adds one mark, the name, if the clause states a share of correct answers.
    fn name_share(&mut self, clause: Range<usize>) -> Option<()> {
        let has = |at: usize, list: &List| self.marks[at].word().is_some_and(|it| list.has(it));
        let cue = clause.clone().find(|&at| has(at, &List("correct correctly right")))?;
        let is_otherwise = |at: usize| {
            let marked = &self.marks[at];
            marked.names().is_some() || marked.mark == Mark::Not || has(at, &OF_ONE_CLASS)
        };
        let is_percent =
            |at: &usize| self.number(*at).is_some_and(|it| it.unit == Written::Percent);
        let (at, fraction) = (clause.clone().find_map(|at| Some((at, Some(self.fraction(at)?)))))
            .or_else(|| Some((clause.clone().find(is_percent)?, None)))?;
        // "The right tail" and "the correct fee" say nothing of answers.
        let is_predicate = match self.written(cue).as_str() {
            "correctly" => true,
            "right" => cue > at && self.written(cue - 1) != "the",
            _ => {
                (cue > at && self.written(cue - 1) != "the")
                    || self.is_sign(cue + 1, ":=")
                    || DECIDING.has(&self.written(cue + 1))
            }
        };
        let last = fraction.as_ref().map_or(at, |(_, last)| *last);
        let counted = last + 1..if cue > last { cue } else { clause.end };
        if !is_predicate || clause.clone().any(is_otherwise) || !self.is_every_class(counted) {
            return None;
        }
        let mut spent: Vec<usize> = clause.filter(|&it| it == cue || has(it, &DECIDING)).collect();
        if let Some((number, _)) = fraction {
            self.marks[at].mark = Mark::Value(Value::of(number));
            spent.extend(at + 1..=last);
        }
        spent.into_iter().for_each(|it| self.marks[it].mark = Mark::Filler);
        let mark = Mark::Name(registry::meanings("accuracy"));
        self.marks.insert(at + 1, Marked { mark, span: self.marks[cue].span.clone() });
        Some(())
    }

    /// "Of the images" and "of the test wines" are all rows. "Of the spam" may be one class.
    fn is_every_class(&self, counted: Range<usize>) -> bool {
        let marks = self.marks.get(counted).unwrap_or_default();
        let is_telling =
            |word: &&str| ![&FILLERS, &DECIDING, &ANY_ROW].iter().any(|it| it.has(word));
        match Vec::from_iter(marks.iter().filter_map(Marked::word).filter(is_telling))[..] {
            [] => true,
            [noun] => {
                noun.ends_with('s') && marks.iter().any(|it| matches!(it.mark, Mark::Rows(..)))
            }
            _ => false,
        }
    }

    /// "94/100" or "94 out of the 100" as a share that is exact to one answer, and its last mark.
    fn fraction(&self, at: usize) -> Option<(Number, usize)> {
        let whole = |text: &str| text.replace(',', "").parse::<u32>().ok();
        let first = self.written(at);
        let (part, all, last) = match first.split_once('/') {
            Some((part, all)) => (whole(part)?, whole(all)?, at),
            None => {
                let last = (at + 1..).find(|&it| !List("out of the /").has(&self.written(it)))?;
                (whole(&first)?, whole(&self.written(last)).filter(|_| last > at + 1)?, last)
            }
        };
        let places = 1 + all.checked_ilog10()? as usize;
        let (value, precision) = (f64::from(part) / f64::from(all), 0.5 / f64::from(all));
        let text = format!("{value:.places$}");
        (part <= all).then_some((Number { text, value, precision, unit: Written::Plain }, last))
    }
}
