//! The figures that a run printed or saved. They say what the project calls each number.

use std::collections::BTreeSet;

use veridic_metrics::registry::{Metric, Unit};
use veridic_model::{Grade, Location};

use super::choose::best_matches;
use super::{Offer, is_ruled_out, is_summary, words};
use crate::capture::{Digits, digits_in};
use crate::compare::Target;
use crate::literal::Literals;
use crate::question::Question;
use crate::run::Run;
use crate::text::{Claim, Comparator, Number, Split, Written};

const MOST_LINES: usize = 200;
const LONGEST_LINE: usize = 500;

/// It has three digits or so, and would seldom agree with another number by chance.
pub(crate) fn is_convincing(number: &Number) -> bool {
    number.precision <= 4e-3 * number.value.abs()
}

/// The two could be roundings of one value.
pub(crate) fn are_alike(a: &Number, b: &Number) -> bool {
    let unit =
        |it: &Number| if let Written::Time { seconds } = it.unit { Some(seconds) } else { None };
    let scale = unit(b).zip(unit(a)).map_or(1.0, |(b, a)| b / a);
    (a.value.abs() - b.value.abs() * scale).abs()
        <= a.precision.max(b.precision * scale) * (1.0 + 1e-9)
}

#[derive(Debug, Clone)]
pub(crate) struct Figure {
    pub claim: Claim,
    pub at: Location,
    /// The line of code that holds this number as a constant.
    pub literal: Option<Location>,
}

#[derive(Debug, Default)]
pub(crate) struct Figures {
    pub all: Vec<Figure>,
    /// The computed numbers of the output's last lines, whether or not their words were understood.
    shown: Vec<(Digits, String)>,
}

impl Figure {
    pub fn repeats(&self, claim: &Claim) -> bool {
        are_alike(&self.claim.number, &claim.number)
    }

    /// It names every group that the offer is limited to.
    pub fn covers(&self, offer: &Offer) -> bool {
        let own = words::of(&self.claim.words);
        offer
            .candidate
            .about
            .group
            .iter()
            .all(|(_, value)| words::split(value).iter().all(|it| own.contains(it)))
    }

    /// It has a word of the claim that the offer lacks, so it may be about something unseen.
    pub fn fits_better_than(&self, offer: &Offer, question: &Question) -> bool {
        let matched = |own| words::shared(&question.spoken(), &own);
        !matched(words::of([self.claim.words.join(" ")])).is_subset(&matched(offer.all_words()))
    }

    pub fn bears_out(&self, claim: &Claim) -> bool {
        let excess = self.claim.number.value - claim.number.value;
        match claim.comparator {
            Comparator::Equals => self.repeats(claim),
            Comparator::Above | Comparator::AtLeast => excess >= 0.0,
            Comparator::Below | Comparator::AtMost => excess <= 0.0,
        }
    }

    fn may_be(&self, metric: &'static Metric) -> bool {
        match self.claim.metric {
            Some(own) if metric.id == super::RATIO_OF_SUMS => {
                matches!(own.id, "ratio_share" | "column_mean")
                    || own == metric
                    || (own.id == "column_sum" && self.claim.number.unit == Written::Percent)
            }
            Some(own) => own == metric || self.claim.other_metrics.contains(&metric),
            None => is_summary(metric),
        }
    }
}

impl Figures {
    pub fn of(run: &Run, literals: &Literals) -> Self {
        let figure = |(claim, at)| Figure { literal: literals.find(&claim), claim, at };
        let lines = run.stdout.lines().rev().take(MOST_LINES).filter(|it| it.len() <= LONGEST_LINE);
        let of_line = |line: &str| {
            let computed = digits_in(line).into_iter().filter(|it| !literals.has(it));
            Vec::from_iter(computed.map(|it| (it, line.trim().to_owned())))
        };
        Self {
            all: crate::discover::put_out(run).into_iter().map(figure).collect(),
            shown: lines.flat_map(of_line).collect(),
        }
    }

    /// Four digits of output that agree show that the project computes this from these columns.
    pub fn link_by_digits(&self, offer: &mut Offer) {
        let is_open = !offer.is_captured() && offer.candidate.about.printed.is_empty();
        let Some(value) = offer.value().filter(|_| is_open) else { return };
        if let Some((_, line)) = self.shown.iter().find(|it| it.0.digits >= 4 && it.0.is(value)) {
            offer.candidate.about.printed.push(line.clone());
            offer.candidate.grade = Grade::IndependentlyBound;
        }
    }

    /// The run computed and printed this number, to these digits or more.
    pub fn shows(&self, number: &Number, literals: &Literals) -> bool {
        let written = digits_in(&number.text).first().map_or(number.value, |it| it.size);
        let is_it = |size: f64| (size - number.value.abs()).abs() <= number.precision;
        let percent = if number.unit == Written::Percent { 0.01 } else { 1.0 };
        let is_shown = self.shown.iter().any(|(it, _)| is_it(it.size) || is_it(it.size * percent));
        // A constant of one or two digits is among the lines that are shown.
        is_shown && !literals.code().any(|code| digits_in(code).iter().any(|it| it.size == written))
    }

    /// The line that shows the claimed number, to three digits or more.
    pub fn showing(&self, target: &Target) -> Option<&str> {
        let is_it = |it: &Digits| {
            let readings = [1.0, -1.0, 0.01, -0.01].map(|scale| it.size * scale / target.scale);
            it.digits >= 3 && readings.into_iter().any(|it| target.equals(it))
        };
        self.shown.iter().find(|it| is_it(&it.0)).map(|it| it.1.as_str())
    }

    /// Where nothing states a convention, the one under which the values give the project's own
    /// figure is the project's.
    pub fn infer_convention(&self, question: &Question, offers: &mut [Offer]) {
        let Some(figure) = self.answering(question).filter(|it| it.literal.is_none()) else {
            return;
        };
        if offers.iter().any(|it| it.candidate.about.printed.contains(&figure.claim.text)) {
            return;
        }
        for offer in offers.iter_mut().filter(|it| it.is_firm() && it.candidate.produced.is_none())
        {
            let (candidate, target) = (&offer.candidate, Target::new(&figure.claim, offer));
            let [fold] = &candidate.folds[..] else { continue };
            if offer.value().is_some_and(|it| target.equals(it)) {
                continue;
            }
            let others = candidate.metric.other_conventions(&fold.inputs(), &candidate.convention);
            if let Some(other) = others
                .into_iter()
                .find(|it| !is_ruled_out(it, &candidate.convention) && target.equals(it.value))
            {
                offer.candidate.convention = other.convention;
                offer.inferred_convention = Some(other.name);
                offer.value = Ok(other.value).into();
                self.link(offer, &BTreeSet::new());
            }
        }
    }

    /// Gives an offer the words under which the project reported its value. A computed figure that
    /// agrees to several digits also shows that these are the project's own columns.
    ///
    /// `traced` are the lines that capture followed a result to. No equal number can claim them.
    pub fn link(&self, offer: &mut Offer, traced: &BTreeSet<String>) {
        let metric = offer.candidate.metric;
        for figure in self.all.iter().filter(|it| it.literal.is_none() && it.may_be(metric)) {
            let line = figure.at.source.trim();
            let is_own = offer.candidate.about.printed.iter().any(|it| it == line);
            if offer.is_captured() && traced.contains(line) && !is_own {
                continue;
            }
            let Some(value) = offer.value() else { return };
            let (claim, number) = (&figure.claim, &figure.claim.number);
            let target = Target::new(claim, offer);
            let is_convincing = is_convincing(number);
            let needs_digits = offer.is_captured() || claim.metric.is_none();
            if !target.equals(value) || (needs_digits && !is_convincing) {
                continue;
            }
            offer.seconds = match (number.unit, metric.unit) {
                (Written::Time { seconds }, Unit::Time | Unit::Input) => {
                    Some(seconds * target.scale)
                }
                (_, Unit::PerTime) => Some(1.0 / target.scale),
                _ => offer.seconds,
            };
            offer.reported = Some(number.value / target.scale);
            let is_captured = offer.is_captured();
            let candidate = &mut offer.candidate;
            candidate.about.printed.push(claim.text.clone());
            candidate.about.names.push(claim.words.join(" "));
            if !is_captured && (is_convincing || offer.is_well_named) {
                candidate.grade = Grade::IndependentlyBound;
            }
        }
    }

    /// What the project reported for the claim's quantity, if its words single one figure out.
    pub fn answering(&self, question: &Question) -> Option<&Figure> {
        let best = self.fitting(question);
        let finest = *best
            .iter()
            .min_by(|a, b| a.claim.number.precision.total_cmp(&b.claim.number.precision))?;
        best.iter().all(|it| it.repeats(&finest.claim)).then_some(finest)
    }

    /// A computed figure that fits the claim's words and bears it out.
    pub fn supporting(&self, question: &Question) -> Option<&Figure> {
        self.fitting(question)
            .into_iter()
            .find(|it| it.literal.is_none() && it.bears_out(&question.claim))
    }

    /// The figures that fit the claim's words best.
    fn fitting(&self, question: &Question) -> Vec<&Figure> {
        let asked = &question.claim;
        let own_words = |figure: &Figure| words::of([figure.claim.words.join(" ")]);
        let is_training = |claim: &Claim| claim.split == Some(Split::Train);
        let fits = |figure: &&Figure| {
            let (claim, own) = (&figure.claim, own_words(figure));
            let needs_words = asked.metric.is_none_or(is_summary) && !question.subject().is_empty();
            let agrees = |(name, value)| claim.convention.get(name).is_none_or(|it| it == value);
            // Every specialist name may also be that of a column, which makes no two of them alike.
            let is_its_name = |metric: &'static Metric| {
                figure.may_be(metric)
                    || words::of([&asked.quantity]).is_subset(&words::of([&claim.text]))
            };
            (question.metrics().into_iter().any(|metric| figure.may_be(metric)))
                && asked.metric.filter(|it| it.is_specialist()).is_none_or(is_its_name)
                && (claim.metric.is_some() || needs_words)
                && (!needs_words || !words::shared(&question.subject(), &own).is_empty())
                && is_training(claim) == is_training(asked)
                && words::names_a_baseline(&own) == words::names_a_baseline(&question.words)
                && asked.convention.iter().all(agrees)
        };
        let fitting = self.all.iter().filter(fits).collect();
        let mut best =
            best_matches(fitting, |it| words::shared(&question.subject(), &own_words(it)));
        let extras = |figure: &Figure| {
            let unasked = own_words(figure).into_iter().filter(|it| !question.words.contains(it));
            let is_unasked = |(name, _): &(&str, &str)| asked.convention.get(name).is_none();
            let settings = figure.claim.convention.iter().filter(is_unasked).count();
            let words = unasked.filter(|it| !words::is_vague(it)).count();
            (figure.claim.split != asked.split, words, settings)
        };
        let fewest = best.iter().map(|it| extras(it)).min();
        best.retain(|it| Some(extras(it)) == fewest);
        best
    }
}
