//! The factor that turns an offer's values into the claim's unit, and when it is only a guess.

use veridic_metrics::registry::Unit;

use crate::bind::{Offer, words};
use crate::text::{Claim, Comparator, Written};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Guess {
    lacking: Lacking,
    /// The other reading is plausible too, so the guess settles nothing.
    pub is_open: bool,
}

#[derive(Debug, Clone, Copy)]
enum Lacking {
    TimeOfValues,
    TimeOfClaim,
    PercentOfValues,
    PercentOfClaim,
}

impl Guess {
    pub fn is_of_percent(&self) -> bool {
        matches!(self.lacking, Lacking::PercentOfValues | Lacking::PercentOfClaim)
    }

    pub fn why(&self) -> &'static str {
        match self.lacking {
            Lacking::TimeOfValues => "Nothing shows which unit of time those values are in.",
            Lacking::TimeOfClaim => "The claim has no unit of time, and fits only in thousandths.",
            Lacking::PercentOfValues => "Nothing shows that those values are in percent.",
            Lacking::PercentOfClaim => "That is in percent, which the claim does not say.",
        }
    }

    pub fn fix(&self) -> &'static str {
        match self.lacking {
            Lacking::TimeOfValues => {
                "Put the unit in the column's name, as in `latency_ms`, or have the run print the \
                 figure with its unit."
            }
            Lacking::TimeOfClaim => "Write the unit after the figure, as in \"120 ms\".",
            Lacking::PercentOfValues => {
                "Put the unit in the column's name, as in `rate_pct`, or have the run print the \
                 figure with its unit."
            }
            Lacking::PercentOfClaim => "Write % after the figure, or give it as a fraction.",
        }
    }
}

/// Of the scales that the claim may be on, the one that brings the value nearest to `claimed`.
pub(crate) fn nearest(claim: &Claim, offer: &Offer, claimed: f64) -> (f64, Option<Guess>) {
    // Units lie 60 times apart or more, so a figure that is merely off fits none of them.
    let distance = |scale: &f64| (offer.value().unwrap_or(1.0) * scale / claimed).abs().ln().abs();
    let scales = scales(claim, offer).into_iter();
    let scale = scales.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(1.0);
    (scale, guess(claim, offer, scale))
}

fn scales(claim: &Claim, offer: &Offer) -> Vec<f64> {
    let (metric, is_exact) = (offer.candidate.metric, claim.comparator == Comparator::Equals);
    match (claim.number.unit, metric.unit, offer.seconds) {
        (Written::Time { seconds }, Unit::Time | Unit::Input, Some(own)) => vec![own / seconds],
        (Written::Time { seconds }, Unit::Time | Unit::Input, None) => {
            [seconds, 1.0, 1e-3, 1e-6, 1e-9].map(|own| own / seconds).into()
        }
        (_, Unit::PerTime, Some(own)) => vec![1.0 / own],
        (_, Unit::PerTime, None) | (Written::Plain, Unit::Time, _) if is_exact => vec![1.0, 1e3],
        (Written::Percent, Unit::Percent, _) => vec![0.01],
        (Written::Percent, Unit::BasisPoints, _) => vec![1e-4],
        (Written::Percent, Unit::Input, _) => vec![1.0, 0.01],
        (Written::Plain, Unit::Fraction, _) if is_exact => vec![1.0, 100.0],
        (Written::Plain, Unit::Fraction, _) if claim.number.value.abs() > 1.0 => vec![100.0],
        _ => vec![1.0],
    }
    .into_iter()
    .filter(|&scale| scale != 100.0 || !metric.is_bounded_by_one())
    .collect()
}

fn guess(claim: &Claim, offer: &Offer, scale: f64) -> Option<Guess> {
    let (candidate, number) = (&offer.candidate, &claim.number);
    let is_bound = claim.comparator != Comparator::Equals;
    let is_printed = || candidate.about.printed.iter().any(|it| it.contains(&number.text));
    let (lacking, is_open) = match (number.unit, candidate.metric.unit, offer.seconds) {
        (Written::Time { .. }, Unit::Time | Unit::Input, None) => (Lacking::TimeOfValues, is_bound),
        (_, Unit::PerTime, None) => (Lacking::TimeOfValues, is_bound || scale != 1.0),
        _ if scale == 1.0 => return None,
        // A bare figure is often in milliseconds, and seldom in microseconds.
        (Written::Plain, Unit::Time, own) => {
            (Lacking::TimeOfClaim, own != Some(1.0) && !is_printed())
        }
        (Written::Percent, Unit::Input, _) => {
            let is_named = |name: &String| {
                name.contains('%') || words::any_in(&words::of([name]), "pct percent percentage")
            };
            let may_be_fractions = offer.value()?.abs() <= 1.0
                && !candidate.columns.values().any(is_named)
                && !is_printed();
            may_be_fractions.then_some((Lacking::PercentOfValues, true))?
        }
        (Written::Plain, Unit::Fraction, _) => {
            // A total return of 2.5 may be 250%. An error or a yearly rate seldom passes 100%.
            let largest = if candidate.metric.id == "total_return" { 10.0 } else { 1.0 };
            (Lacking::PercentOfClaim, (-1.0..=largest).contains(&number.value))
        }
        _ => return None,
    };
    Some(Guess { lacking, is_open })
}
