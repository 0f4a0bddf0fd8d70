//! Numbers that say how to read a result, and are none: "at 95% confidence", "0.5 is chance".

use super::mark::{Mark, Marked};
use super::values::{Sentence, is_level};
use super::vocabulary::List;
use super::{Written, naming};

/// They may stand between a level and its interval.
const METHODS: List = List(
    "bootstrap bootstrapped percentile bca wilson wald delong exact normal binomial statistical",
);
const RESAMPLES: List = List("resamples resamplings bootstraps replicates permutations");
/// What a model that knows nothing does.
const CHANCE: List = List("random chance guess guessing coin flip toss");
const PERFECTION: List = List("perfect perfection perfectly flawless ideal");
/// A subject of these words and a metric's name is nobody's result.
const GENERAL: List = List("a an any value values score scores where note that so near");
const MEANS: List = List("means indicates represents corresponds denotes signifies implies");
const RATED: List = List("considered regarded deemed generally usually typically conventionally");

impl Sentence<'_> {
    fn is_among(&self, at: usize, words: &List) -> bool {
        words.has(&self.written(at))
    }

    pub fn blank(&mut self, places: impl IntoIterator<Item = usize>) {
        places.into_iter().for_each(|it| self.marks[it].mark = Mark::Filler);
    }

    /// The level of "95% CI" and "95% bootstrap CI", given the place of the "CI".
    pub fn level_before(&self, at: usize) -> Option<usize> {
        let level = (0..at).rev().find(|&it| !self.is_among(it, &METHODS))?;
        self.is_usual_level(level).then_some(level)
    }

    pub fn is_usual_level(&self, at: usize) -> bool {
        self.number(at).is_some_and(|it| {
            is_level(it)
                || it.unit == Written::Percent
                    && [0.68, 0.8].contains(&it.value)
                    && !self.is_owned(at)
        })
    }

    /// A metric's name stands before it.
    fn is_owned(&self, at: usize) -> bool {
        self.before(at, Marked::is_link).is_some_and(|it| self.marks[it].names().is_some())
    }

    /// A metric that is no summary of a column has its value before `at`.
    pub fn follows_a_score(&self, at: usize) -> bool {
        let earlier = &self.marks[..at];
        earlier.iter().any(|it| it.value().is_some())
            && earlier.iter().filter_map(Marked::names).any(|it| !naming::is_summary(it[0].metric))
    }

    /// "95% Wilson interval" is an interval, and "80% interval coverage" is none.
    pub fn name_intervals(&mut self) {
        for at in 0..self.marks.len() {
            let opens_range = self.is_among(at + 1, &List("between : ["));
            let is_named = match self.written(at).as_str() {
                "interval" | "intervals" | "cis" => self.marks[at].word().is_some(),
                "confidence" => opens_range,
                _ => false,
            };
            // With one number it names a metric, the half width of a mean's interval.
            let values = self.marks[at..].iter().take(6).filter_map(Marked::value).count();
            let is_no_width = self.written(at) == "confidence interval"
                && (values != 1 || self.follows_a_score(at));
            if (is_named && self.level_before(at).is_some())
                || is_no_width
                || self.written(at) == "ci95"
            {
                self.marks[at].mark = Mark::Interval;
            }
        }
    }

    /// "95% confidence", "at the 5% level", "a confidence of 95%", "± 2% (95%)".
    pub fn drop_level(&mut self, at: usize) {
        const LEVELS: List = List("confidence confident significance level power");
        let is_error_rate =
            self.number(at).is_some_and(|it| [0.001, 0.01, 0.05, 0.1].contains(&it.value));
        if !(self.is_usual_level(at) || is_error_rate) || self.is_owned(at) {
            return;
        }
        let is_said = |it: &usize| {
            self.is_among(*it, &LEVELS)
                || self.is_among(*it, &METHODS)
                || self.written(*it).ends_with(" level")
        };
        let last = (at + 1..self.marks.len()).take_while(is_said).last();
        let follows_value = self.marks[..at].iter().any(|it| it.value().is_some());
        let key = self.before(at, Marked::is_link).filter(|&it| {
            let is_summed = it > 0 && self.marks[it - 1].names().is_some();
            follows_value && !is_summed && List("confidence significance").has(&self.written(it))
        });
        let ends_spread = self.is_sign(at.wrapping_sub(3), "±")
            && List("( at").has(&self.written(at - 1))
            && self.marks.get(at + 1).is_none_or(|it| it.is_sign(").,"));
        if let Some(last) = last.filter(|&it| !self.is_among(it, &METHODS)) {
            self.blank(at..=last);
        } else if key.is_some() || ends_spread {
            self.blank(key.unwrap_or(at)..=at);
        }
    }

    /// "200 bootstrap resamples", and "B=200" after an interval.
    pub fn drop_resamples(&mut self, at: usize) {
        let is_bootstrap = self.written(at + 1).starts_with("bootstrap");
        let has_noun = self.is_among(at + 2, &RESAMPLES)
            || self.is_among(at + 2, &List("samples iterations draws rounds runs repetitions"));
        let is_whole =
            self.number(at).is_some_and(|it| it.unit == Written::Plain && it.value.fract() == 0.0);
        let last = at + 1 + usize::from(is_bootstrap && has_noun);
        if is_whole && (last > at + 1 || self.is_among(last, &RESAMPLES)) {
            self.blank(at..=last);
        } else if is_whole
            && self.written(at.wrapping_sub(2)) == "b"
            && self.is_sign(at - 1, "=")
            && self.marks[..at].iter().any(|it| it.mark == Mark::Interval)
        {
            self.blank(at - 2..=at);
        }
    }

    /// An end or the middle of a scale.
    fn is_landmark(&self, at: usize) -> bool {
        self.number(at).is_some_and(|it| [0.0, 0.5, 1.0].contains(&it.value.abs()))
    }

    /// A word for an end of the scale. A random forest is no guess.
    fn is_gloss(&self, at: usize) -> bool {
        let is_other =
            self.is_among(at + 1, &List("forest forests split splits seed seeds search"));
        self.is_among(at, &PERFECTION) || self.is_among(at, &CHANCE) && !is_other
    }

    /// "Ranges from 0 to 1", "out of 1.0", "to 1.0 (perfect)", "0.7 to 0.8 is considered fair".
    pub fn drop_scale(&mut self, at: usize) {
        let follows = |step: usize, words| self.is_among(at.wrapping_sub(step), &List(words));
        let is_scale = (1..=3).any(|it| follows(it, "ranges range ranging scale between"));
        let is_pair = self.is_among(at + 1, &List("to and")) && self.number(at + 2).is_some();
        let is_band = self.is_among(at + 3, &List("is are")) && self.is_among(at + 4, &RATED);
        let is_end = follows(2, "out") && follows(1, "of")
            || follows(2, "closer nearer") && follows(1, "to");
        let is_glossed = (1..=8).any(|it| follows(it, "runs ranges scale"))
            && follows(1, "from to")
            && self.is_sign(at + 1, "(")
            && self.is_gloss(at + 2);
        if is_pair && (is_band || is_scale && self.is_landmark(at) && self.is_landmark(at + 2)) {
            self.blank(at..=at + 2);
        } else if self.is_landmark(at) && (is_end || is_glossed) {
            self.blank([at]);
        }
    }

    /// A clause that explains a metric. With "our", "test" or any other subject before it, the
    /// number is somebody's result.
    pub fn drop_explanation(&mut self, at: usize) {
        let is_edge = |it: &Marked| it.mark == Mark::Break || it.is_sign(",;:()—.");
        let start = self.before(at, |it| !is_edge(it)).map_or(0, |it| it + 1);
        let end = (at + 1..self.marks.len())
            .find(|&it| is_edge(&self.marks[it]) || self.number(it).is_some())
            .unwrap_or(self.marks.len());
        let is_general = (start..at).all(|it| self.is_general(it));
        let is_meant =
            is_general && self.is_glossed(start, at, end) || self.is_of_an_extreme(start, at);
        if self.is_landmark(at) && is_meant || is_general && self.is_rated(start, at, end) {
            // The name may serve a later value: "..., and ours is 0.83".
            let unnamed =
                Vec::from_iter((start..end).filter(|&it| self.marks[it].names().is_none()));
            self.blank(unnamed);
        }
    }

    fn is_general(&self, at: usize) -> bool {
        let marked = &self.marks[at];
        matches!(marked.mark, Mark::Name(_) | Mark::Compare(_) | Mark::Filler)
            || marked.is_link()
            || self.is_among(at, &GENERAL)
    }

    /// "0.5 is random guessing", "1 = perfect", "0 means no relation", "and 1.0 perfect".
    fn is_glossed(&self, start: usize, at: usize, end: usize) -> bool {
        let is_bare = start == at && start > 0 && !self.is_sign(start - 1, ":");
        let has_verb = self.is_among(at + 1, &List("is = being would"));
        let is_extreme =
            |it: usize| is_bare && it + 1 == end && self.is_among(it, &List("best worst"));
        self.is_among(at + 1, &MEANS)
            || has_verb && (at + 2..end).take(4).any(|it| self.is_gloss(it) || is_extreme(it))
            || is_bare && self.is_gloss(at + 1)
    }

    /// "An AUC above 0.8 is good", "0.7 is considered acceptable".
    fn is_rated(&self, start: usize, at: usize, end: usize) -> bool {
        let says = |words: &List| (at + 2..end).take(3).any(|it| self.is_among(it, words));
        let is_bound = (start..at).any(|it| matches!(self.marks[it].mark, Mark::Compare(_)));
        let is_round = self.number(at).is_some_and(|it| it.precision >= 0.05);
        self.is_among(at + 1, &List("is are"))
            && ((is_bound || is_round) && says(&RATED)
                || is_bound && is_round && says(&List("good excellent acceptable poor")))
    }

    /// "A perfect model scores 1.0", "the best possible F1 is 1", "a coin flip has an AUC of 0.5".
    fn is_of_an_extreme(&self, start: usize, at: usize) -> bool {
        let subject = (start..at).filter(|&it| !self.is_general(it));
        let subject = Vec::from_iter(subject.map(|it| self.written(it)).filter(|it| it != "the"));
        // What chance scores on any other metric depends on the data.
        let is_auc = |it: &Marked| it.names().is_some_and(|all| all[0].metric.id == "auc");
        let is_chance = !subject.is_empty() && subject.iter().all(|it| CHANCE.has(it));
        match &subject[..] {
            [it, noun] if it == "perfect" => {
                List("model classifier predictor ranking forecast").has(noun)
            }
            [_, it] if it == "possible" => self.written(at - 1) == "is",
            _ => is_chance && self.marks[start..at].iter().any(is_auc),
        }
    }
}
