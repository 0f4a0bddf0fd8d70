//! One claim, its binding, and the values that it has had from run to run.

use veridic_model::{Agreement, Determinism};

use crate::bind::{self, Choice, Offer, Offers};
use crate::compare::{self, Target};
use crate::evidence::Evidence;
use crate::question::Question;
use crate::text::Comparator;
use crate::{Data, Origin};

/// Two unseeded fits often predict alike, so a narrow refutation waits for this many.
const RUNS_BEFORE_A_NARROW_REFUTATION: usize = 4;

pub(crate) struct Case<'a> {
    pub question: &'a Question<'a>,
    pub offers: &'a Offers,
    pub choice: Choice<'a>,
    /// One for each possible offer.
    tracks: Vec<Track<'a>>,
}

pub(crate) struct Track<'a> {
    pub offer: &'a Offer,
    pub target: Target,
    pub values: Vec<f64>,
    /// The raw values differed between runs.
    varies: bool,
    /// Some run did not give this number at all.
    went_missing: bool,
}

impl<'a> Case<'a> {
    pub fn new(question: &'a Question, offers: &'a Offers) -> Self {
        let choice = Choice::new(question, &offers.all);
        let track = |&offer: &&'a Offer| Track {
            offer,
            target: Target::new(&question.claim, offer),
            values: Vec::from_iter(offer.value()),
            varies: false,
            went_missing: false,
        };
        Self { question, offers, tracks: choice.possible.iter().map(track).collect(), choice }
    }

    /// Adds the values of another run.
    pub fn observe(&mut self, first: &Evidence, again: &Evidence) {
        let mut offers = None;
        for track in &mut self.tracks {
            let has_same_files = matches!(&track.offer.candidate.origin,
                Origin::Tables { files, .. } if files.iter().all(|it| first.shares(it, again)));
            let counterpart = match again.run.failure {
                Some(_) => None,
                None if has_same_files => Some(track.offer),
                None => {
                    let offers = offers.get_or_insert_with(|| bind::gather(self.question, again));
                    track.offer.counterpart(&offers.all)
                }
            };
            track.values.extend(counterpart.and_then(Offer::value));
            track.went_missing |= counterpart.and_then(Offer::value).is_none();
            track.varies |=
                !has_same_files && counterpart.is_some_and(|it| !have_same_values(it, track.offer));
        }
    }

    /// The track of the likeliest offer.
    pub fn best(&self) -> Option<&Track<'a>> {
        let best = self.choice.likely.first()?;
        self.tracks.iter().find(|track| std::ptr::eq(track.offer, *best))
    }

    /// The likeliest offer, or the captured call behind it, which knows how its model was fitted.
    pub fn best_witness(&self) -> Option<&'a Offer> {
        let best = self.best()?;
        let is_twin = |it: &&Offer| it.is_captured() && it.is_twin_of(best.offer);
        let twin = self.offers.all.iter().filter(|_| !best.offer.is_captured()).find(is_twin);
        twin.or(Some(best.offer))
    }

    pub fn tracks(&self) -> &[Track<'a>] {
        &self.tracks
    }

    fn likely(&self) -> impl Iterator<Item = &Track<'a>> {
        self.tracks
            .iter()
            .filter(|track| self.choice.likely.iter().any(|it| std::ptr::eq(*it, track.offer)))
    }

    pub fn agreement(&self) -> Agreement {
        let Some(value) = self.best().and_then(|best| best.offer.value()) else {
            return Agreement::Undefined;
        };
        let is_within = |track: &Track| match self.question.is_claimed {
            true => track.agreement() == Agreement::Within,
            false => track.offer.value().is_some_and(|it| compare::are_close(it, value, true)),
        };
        if self.likely().all(is_within) {
            Agreement::Within
        } else if self.question.is_claimed
            && self.tracks.iter().all(|it| it.agreement() == Agreement::Outside)
        {
            Agreement::Outside
        } else {
            Agreement::Unsettled
        }
    }

    pub fn needs_more_runs(&self) -> bool {
        let Some(best) = self.best().filter(|_| self.question.is_claimed) else { return false };
        match self.agreement() {
            Agreement::Unsettled => {
                self.likely().any(|it| it.varies && it.agreement() == Agreement::Unsettled)
            }
            Agreement::Outside => {
                let is_fitted =
                    best.offer.is_captured() && !best.offer.candidate.about.model.is_empty();
                is_fitted && best.values.len() < RUNS_BEFORE_A_NARROW_REFUTATION && best.is_narrow()
            }
            // Two runs may both meet a bound by luck.
            Agreement::Within => {
                best.varies
                    && self.question.claim.comparator != Comparator::Equals
                    && best.values.len() < compare::FEWEST_RUNS
                    && !best.went_missing
            }
            Agreement::Undefined => false,
        }
    }

    pub fn is_timed(&self) -> bool {
        self.tracks.iter().any(|it| it.varies && compare::is_timing(it.offer.candidate.metric))
    }
}

impl Track<'_> {
    pub fn agreement(&self) -> Agreement {
        self.target.agreement(&self.values, self.varies || self.went_missing)
    }

    pub fn hangs_on_unit(&self) -> bool {
        self.target.hangs_on_unit(self.agreement())
    }

    pub fn determinism(&self) -> Determinism {
        match self.values[..] {
            [first, _, ..] if !self.went_missing => {
                let is_same = self.values.iter().all(|&it| compare::are_close(first, it, false));
                // A score can coincide although the rows behind it do not.
                let may_coincide = self.varies && self.offer.candidate.scores_a_model();
                if is_same && !may_coincide {
                    Determinism::ControlledToBit
                } else {
                    Determinism::MeasuredBand
                }
            }
            _ => Determinism::Uncontrolled,
        }
    }

    /// In the claim's unit.
    pub fn sampling_band(&self) -> Option<[f64; 2]> {
        self.target.band(&self.offer.band()?)
    }

    /// The claim is within two rows' worth of the value.
    fn is_narrow(&self) -> bool {
        let step = 2.0 / self.offer.candidate.rows() as f64;
        self.offer.candidate.metric.is_bounded_by_one()
            && self.target.agreement(&[self.values[0] - step, self.values[0] + step], true)
                == Agreement::Within
    }
}

fn have_same_values(a: &Offer, b: &Offer) -> bool {
    let columns =
        |offer: &Offer| Vec::from_iter(offer.candidate.folds.iter().flat_map(|it| it.0.clone()));
    let is_same = |a: &Data, b: &Data| match (a, b) {
        // Threads add in any order, which moves the last digits.
        (Data::Numbers(a), Data::Numbers(b))
        | (Data::Matrix { values: a, .. }, Data::Matrix { values: b, .. }) => {
            let is_same = |(a, b): (&f64, &f64)| {
                a.to_bits() == b.to_bits() || compare::are_close(*a, *b, false)
            };
            a.len() == b.len() && a.iter().zip(b.iter()).all(is_same)
        }
        _ => a == b,
    };
    columns(a).iter().zip(&columns(b)).all(|(a, b)| is_same(&a.1, &b.1))
}
