//! Where a figure came from, when it is not the recomputed one.

use veridic_metrics::registry;
use veridic_model::Location;

use crate::bind::{self, Offer};
use crate::case::{Case, Track};
use crate::compare::Target;
use crate::evidence::Evidence;
use crate::run::Project;
use crate::text::{Claim, Comparator};
use crate::{Origin, Rows};

#[derive(Debug, Clone)]
pub(crate) struct Explanation {
    /// One sentence.
    pub text: String,
    pub fix: Option<String>,
    pub location: Option<Location>,
    pub weight: Weight,
}

/// What an explanation shows about the claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Weight {
    /// The figure is something other than what the claim calls it.
    Damning,
    Neutral,
    /// It only says where else the figure stands.
    Remark,
    /// The figure is right under a convention that nothing rules out.
    Excusing,
}

impl Explanation {
    fn new(weight: Weight, text: String) -> Self {
        Self { text, fix: None, location: None, weight }
    }
}

pub(crate) fn explain(case: &Case, evidence: &Evidence, project: &Project) -> Option<Explanation> {
    let claim = &case.question.claim;
    if claim.comparator != Comparator::Equals || !case.question.is_claimed {
        return None;
    }
    let reported = evidence.figures.answering(case.question).filter(|it| it.repeats(claim));
    let from_values = |best: &Track| {
        convention(best, claim)
            .or_else(|| fold(best))
            .or_else(|| other_offer(case, best))
            .or_else(|| other_metric(best, claim, evidence))
            .or_else(|| formula(best))
            .or_else(|| unstated(best, case))
    };
    constant(reported.and_then(|it| it.literal.clone()))
        .or_else(|| from_values(case.best()?))
        .or_else(|| other_figure(case, evidence).filter(|_| reported.is_none()))
        .or_else(|| stale(case, evidence, project))
        .or_else(|| {
            constant(evidence.literals.find(claim))
                .map(|it| Explanation { weight: Weight::Neutral, ..it })
        })
}

fn constant(at: Option<Location>) -> Option<Explanation> {
    let at = at?;
    let text = format!("The figure is hard-coded at {}:{}.", at.file, at.line);
    let fix = Some("Compute the figure from the results, in place of the constant.".to_owned());
    Some(Explanation { text, fix, location: Some(at), weight: Weight::Damning })
}

fn convention(best: &Track, claim: &Claim) -> Option<Explanation> {
    let candidate = &best.offer.candidate;
    let others = candidate
        .metric
        .other_conventions(&candidate.folds.first()?.inputs(), &candidate.convention);
    let matches = |it: &registry::Alternative| {
        candidate.value_under(&it.convention).is_ok_and(|it| best.target.equals(it))
    };
    let other = others.into_iter().filter(matches).min_by_key(|it| it.contradicts)?;
    let own = match candidate.convention.to_string() {
        none if none.is_empty() => "the default".to_owned(),
        stated => stated,
    };
    let (weight, why) = match () {
        _ if other
            .convention
            .iter()
            .any(|(name, it)| claim.convention.get(name).is_some_and(|own| own != it)) =>
        {
            (Weight::Damning, format!("but the claim says {}", claim.convention))
        }
        _ if candidate.produced.or(best.offer.reported).is_some() => {
            (Weight::Damning, format!("but the project computes it with {own}"))
        }
        _ if bind::is_ruled_out(&other, &candidate.convention) => {
            (Weight::Damning, format!("but the data calls for {own}"))
        }
        _ => (Weight::Excusing, "which neither the claim nor the project states".to_owned()),
    };
    let fix = (weight == Weight::Excusing).then(|| {
        format!(
            "State the convention in the claim, or in verify.yaml as `convention: {}`.",
            other.name
        )
    });
    Some(Explanation {
        fix,
        ..Explanation::new(weight, format!("The figure matches with {}, {why}.", other.name))
    })
}

fn fold(best: &Track) -> Option<Explanation> {
    let candidate = &best.offer.candidate;
    let values = candidate.fold_values(&candidate.convention).ok().filter(|it| it.len() > 1)?;
    let place = values.iter().position(|&it| best.target.equals(it))?;
    let is_better = |it: &f64| match candidate.metric.direction {
        registry::Direction::Lower => *it < values[place],
        _ => *it > values[place],
    };
    let which = if values.iter().any(is_better) { "one fold" } else { "the best fold" };
    let text = format!(
        "The figure is that of {which}, number {} of {}, not their mean.",
        place + 1,
        values.len()
    );
    Some(Explanation::new(Weight::Damning, text))
}

fn matches(claim: &Claim, offer: &Offer) -> bool {
    offer.value().is_some_and(|value| Target::new(claim, offer).equals(value))
}

fn other_offer(case: &Case, best: &Track) -> Option<Explanation> {
    let others = case.offers.all.iter().filter(|it| !std::ptr::eq(*it, best.offer) && it.is_firm());
    let own = best.offer;
    let is_other_model = |it: &Offer| it.candidate.about.model != own.candidate.about.model;
    let matching = others.filter(|it| matches(&case.question.claim, it));
    let other =
        matching.min_by_key(|it| (it.is_captured() != own.is_captured(), is_other_model(it)))?;
    if is_another_turn(other, own) && case.question.words.iter().any(|it| it.parse::<u64>().is_ok())
    {
        let text = format!("The figure is that of another turn of {}.", other.source());
        let fix = Some("Print the turn's number on the line that shows its figure.".to_owned());
        // The number in the claim may well name that turn.
        return Some(Explanation { fix, ..Explanation::new(Weight::Excusing, text) });
    }
    let what = match other.rows() {
        Some(Rows::Train) if own.rows() != Some(Rows::Train) => "the training score",
        _ if is_other_model(other) && other.is_captured() == own.is_captured() => {
            "another model's score"
        }
        _ if other.candidate.about.group != own.candidate.about.group => {
            "that of another group of rows"
        }
        _ if other.rows() != own.rows() => "the score on other rows",
        _ if other.is_input() => "that of an input",
        _ => "another number of this run",
    };
    let text = format!("The figure is {what}, from {}.", other.source());
    let weight = if other.candidate.scores_a_model() { Weight::Damning } else { Weight::Neutral };
    Some(Explanation { location: other.location().cloned(), ..Explanation::new(weight, text) })
}

/// The same call in a loop, on the same kind of model and rows.
fn is_another_turn(a: &Offer, b: &Offer) -> bool {
    let (own, other) = (&a.candidate.about, &b.candidate.about);
    a.is_captured() && a.source() == b.source() && own.settings == other.settings
}

/// The MSE called RMSE, or the mean called the median.
fn other_metric(best: &Track, claim: &Claim, evidence: &Evidence) -> Option<Explanation> {
    let (candidate, number) = (&best.offer.candidate, &claim.number);
    let own = candidate.metric;
    let is_sibling = |it: &&registry::Metric| {
        it.id != own.id && it.family == own.family && it.inputs == own.inputs
    };
    let gives_it = |metric: &&'static registry::Metric| {
        let other = crate::Candidate {
            metric,
            convention: metric.keep_known(&candidate.convention),
            ..candidate.clone()
        };
        other.value().is_ok_and(|it| best.target.equals(it))
    };
    // Among many metrics, one would match a short figure by chance.
    let mut siblings = registry::common().filter(is_sibling).filter(|metric| {
        let is_its = |it: &bind::Figure| it.claim.metric == Some(*metric) && it.repeats(claim);
        bind::is_convincing(number) || evidence.figures.all.iter().any(is_its)
    });
    let other = siblings.find(gives_it)?;
    Some(Explanation::new(
        Weight::Damning,
        format!("The figure is the {} of these values, not their {}.", other.id, own.id),
    ))
}

fn formula(best: &Track) -> Option<Explanation> {
    let offer = best.offer;
    offer.candidate.produced.filter(|it| best.target.equals(*it))?;
    if offer.candidate.metric.is_specialist() {
        return Some(other_definition(offer));
    }
    let text = format!(
        "The project's own formula gives the figure, but it is not {}.",
        offer.candidate.metric.id
    );
    let fix = Some(format!(
        "Correct the formula. {}: {}.",
        offer.candidate.metric.id, offer.candidate.metric.summary
    ));
    Some(Explanation { text, fix, location: offer.location().cloned(), weight: Weight::Damning })
}

/// Sources disagree on many specialist metrics, so another formula is no proof of a mistake.
fn other_definition(offer: &Offer) -> Explanation {
    let registry::Metric { id, summary, .. } = offer.candidate.metric;
    let text =
        format!("The project's own formula gives the figure, and may define {id} otherwise.");
    let fix = Some(format!(
        "Check it against this: {summary}. If yours is meant, define it as a metric of your own."
    ));
    Explanation { text, fix, location: offer.location().cloned(), weight: Weight::Excusing }
}

/// The value depends on a number that nobody stated, and that has no customary value.
fn unstated(best: &Track, case: &Case) -> Option<Explanation> {
    let candidate = &best.offer.candidate;
    let is_shown =
        candidate.produced.or(best.offer.reported).is_some() || case.question.entry.is_some();
    let is_open = |it: &&registry::Setting| {
        it.is_unsettled
            && !matches!(it.takes, registry::Takes::OneOf(_))
            && candidate.convention.get(it.name).is_none()
    };
    let name = candidate.metric.conventions.iter().find(is_open).filter(|_| !is_shown)?.name;
    let fix = Some(format!(
        "State it in the claim, as in \"{} ({name}=…)\".",
        case.question.claim.quantity
    ));
    Some(Explanation {
        fix,
        ..Explanation::new(
            Weight::Excusing,
            format!("The value depends on `{name}`, which the claim does not state."),
        )
    })
}

fn other_figure(case: &Case, evidence: &Evidence) -> Option<Explanation> {
    let claim = &case.question.claim;
    // One digit agrees with too many figures.
    let is_telling = claim.number.precision <= 0.05 * claim.number.value.abs();
    let mut figures = evidence.figures.all.iter().filter(|_| is_telling);
    let figure = figures.find(|it| it.claim.metric.is_some() && it.repeats(claim))?;
    let text = format!("The project reports that figure as \"{}\".", figure.claim.text);
    Some(Explanation::new(Weight::Remark, text))
}

/// A committed table or result file that gives the figure, though this run does not.
fn stale(case: &Case, evidence: &Evidence, project: &Project) -> Option<Explanation> {
    let claim = &case.question.claim;
    let table =
        bind::untouched(case.question, evidence, project).into_iter().find(|it| matches(claim, it));
    let file = match table.map(|it| it.candidate.origin) {
        Some(Origin::Tables { files, .. }) => files.join(" and "),
        _ => {
            let is_it = |(own, at): &&(Claim, Location)| {
                own.metric == claim.metric
                    && bind::are_alike(&own.number, &claim.number)
                    && !at.file.to_lowercase().contains("readme")
            };
            evidence.committed(project).claims.iter().find(is_it)?.1.file.clone()
        }
    };
    let text = format!(
        "The figure matches the committed {file}, which is stale: this run did not produce it."
    );
    let fix = format!(
        "Make the run write {file} again from its raw values, and claim what it then gives."
    );
    Some(Explanation { fix: Some(fix), ..Explanation::new(Weight::Neutral, text) })
}
