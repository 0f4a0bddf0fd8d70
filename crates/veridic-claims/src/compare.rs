//! Whether a value bears a claim out: units, tolerance and run-to-run variation.

use veridic_metrics::registry::{Family, Metric, Unit};
use veridic_model::Agreement;
use veridic_model::text::figure;

use crate::bind::Offer;
use crate::scale::{self, Guess};
use crate::text::{Claim, Comparator};

/// This many runs bound 95% of a project's outcomes with 95% confidence.
pub const ENOUGH_RUNS: usize = 59;
/// The range of fewer runs than this says too little to refute anything.
pub const FEWEST_RUNS: usize = 6;

/// A claimed number, set against one offer.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Target {
    claimed: f64,
    comparator: Comparator,
    precision: f64,
    noise: f64,
    sign: f64,
    metric: &'static Metric,
    /// Turns the offer's values into the claim's unit.
    pub scale: f64,
    /// What `scale` takes for granted, where nothing shows it.
    pub guess: Option<Guess>,
}

impl Target {
    pub fn new(claim: &Claim, offer: &Offer) -> Self {
        let (metric, number) = (offer.candidate.metric, &claim.number);
        let claimed = if metric.either_sign { number.value.abs() } else { number.value };
        let (scale, guess) = scale::nearest(claim, offer, claimed);
        let noise = noise(claimed, offer.candidate.single_precision);
        let sign = if claimed == number.value { 1.0 } else { -1.0 };
        let (comparator, precision) = (claim.comparator, number.precision);
        let target = Self { claimed, comparator, precision, noise, sign, metric, scale, guess };
        let matters = |guess: &Guess| !guess.is_of_percent() || target.turns_on_scale(offer);
        Self { guess: guess.filter(matters), ..target }
    }

    /// The values as they stand would give another answer, or a figure other than the claimed one.
    fn turns_on_scale(&self, offer: &Offer) -> bool {
        let plain = Self { scale: 1.0, ..*self };
        offer.value().is_some_and(|it| match self.comparator {
            Comparator::Equals => !plain.holds(it),
            _ => plain.holds(it) != self.holds(it),
        })
    }

    /// Another scale is as likely, and gives another answer. A figure that fits no scale is wrong
    /// whichever is meant, but a bound holds on one and fails on another.
    pub fn hangs_on_unit(&self, agreement: Agreement) -> bool {
        self.guess.is_some_and(|it| it.is_open)
            && (self.comparator != Comparator::Equals || agreement != Agreement::Outside)
    }

    pub fn tolerance(&self) -> f64 {
        self.noise + if self.comparator == Comparator::Equals { self.precision } else { 0.0 }
    }

    pub fn in_claimed_unit(&self, value: f64) -> f64 {
        self.scale * if self.metric.either_sign { value.abs() } else { value }
    }

    /// In the claim's unit, and with its sign where people write either.
    pub fn signed(&self, value: f64) -> f64 {
        self.in_claimed_unit(value) * self.sign
    }

    /// The value rounds to the claimed number.
    pub fn equals(&self, value: f64) -> bool {
        (self.in_claimed_unit(value) - self.claimed).abs() <= self.precision + self.noise
    }

    pub fn holds(&self, value: f64) -> bool {
        let excess = self.in_claimed_unit(value) - self.claimed;
        match self.comparator {
            Comparator::Equals => self.equals(value),
            Comparator::Above => excess > 0.0,
            Comparator::AtLeast => excess >= -self.noise,
            Comparator::Below => excess < 0.0,
            Comparator::AtMost => excess <= self.noise,
        }
    }

    /// `values` has one value from each run. `varies` says that their raw values differed.
    pub fn agreement(&self, values: &[f64], varies: bool) -> Agreement {
        let Some([low, high]) = self.band(values) else { return Agreement::Undefined };
        let holding = values.iter().filter(|value| self.holds(**value)).count();
        let gap = (low - self.claimed).max(self.claimed - high) - self.tolerance();
        let is_inside = self.comparator == Comparator::Equals && gap <= 0.0;
        if is_inside || holding == values.len() {
            Agreement::Within
        } else if !varies || (holding == 0 && self.is_far(gap, [low, high], values.len())) {
            Agreement::Outside
        } else {
            Agreement::Unsettled
        }
    }

    fn is_far(&self, gap: f64, [low, high]: [f64; 2], runs: usize) -> bool {
        let is_beyond = |times: f64| self.claimed > high * times || self.claimed < low / times;
        match self.metric {
            _ if runs < FEWEST_RUNS => false,
            // A clock reads otherwise on the author's machine, though less so in a ratio.
            Metric { unit: Unit::Time | Unit::PerTime, .. } => is_beyond(3.0),
            metric if is_timing(metric) => is_beyond(2.0),
            _ => gap > (high - low) * if runs < ENOUGH_RUNS { 5.0 } else { 1.0 },
        }
    }

    /// The lowest and the highest value, in the claim's unit.
    pub fn band(&self, values: &[f64]) -> Option<[f64; 2]> {
        let scaled = || values.iter().map(|value| self.in_claimed_unit(*value));
        Some([scaled().reduce(f64::min)?, scaled().reduce(f64::max)?])
    }

    /// A value in the claim's unit, with a digit or two more than the claim has.
    pub fn show(&self, value: f64) -> String {
        let value = self.signed(value);
        let decimals = (1.0 - self.precision.log10().floor()).clamp(0.0, 12.0) as usize;
        let (fine, plain) = (format!("{value:.decimals$}"), figure(value));
        let fine = if fine.contains('.') {
            fine.trim_end_matches('0').trim_end_matches('.')
        } else {
            &fine
        };
        if fine.len() > plain.len() && value.abs() >= 1e-4 { fine.to_owned() } else { plain }
    }
}

pub(crate) fn is_timing(metric: &Metric) -> bool {
    metric.family == Family::Engineering
        && metric.inputs.iter().any(|role| role.is_own_sample() || role.name() == "duration")
}

fn noise(value: f64, is_single_precision: bool) -> f64 {
    // Relative, so that a p-value of 1e-30 differs from one of 1e-12.
    let floor = if value == 0.0 { 1e-9 } else { 0.0 };
    f64::max(floor, value.abs() * if is_single_precision { 1e-6 } else { 1e-9 })
}

/// Two computations of one number.
pub(crate) fn are_close(a: f64, b: f64, is_single_precision: bool) -> bool {
    (a - b).abs() <= noise(a, is_single_precision)
}
