//! The models that a claim mentions without being about them: what its figure is set against, and
//! the members of an ensemble.

use super::words::{self, Words, is_in};
use crate::candidate::scores_a_model;
use crate::text::Claim;

const BEATING: &str =
    "beat beating outperform outperformed outperforming exceed exceeded exceeding";
const COMPARING: &str = "than vs versus against compared relative unlike over above below";
/// After the name of what is beaten, these return to the winner.
const RESUMING: &str = "with by reaching achieving scoring";

/// The words that the claim has only for what its figure is set against.
pub(crate) fn of(claim: &Claim) -> Words {
    // A benchmark is an input of an alpha or a beta.
    let is_score = claim.metric.is_some_and(scores_a_model);
    let Some((_, rest)) = claim.text.rsplit_once(&claim.number.text).filter(|_| is_score) else {
        return Words::new();
    };
    let lead = &claim.lead;
    let (mut before, mut after) = (words::split(lead), words::split(rest));
    let leading = earlier(&before, claim)
        .or_else(|| beaten(&before))
        .or_else(|| opening(lead))
        .or_else(|| left_behind(&before));
    let leading = Vec::from_iter(before.drain(leading.unwrap_or_default()));
    let trailing = after.split_off(trailing_start(&before, &after, claim).unwrap_or(after.len()));
    let phrases = [leading, trailing].map(|it| words::of([it.join(" ")]));
    let foil: Words = phrases.into_iter().filter(names_a_model).flatten().collect();
    &foil - &words::of([before.join(" "), after.join(" ")])
}

/// The words for the models in "the ensemble of a forest and an SVM".
pub(crate) fn members(said: &Words) -> Words {
    let is_mixed = words::names_an_ensemble(said) && words::models(said).len() > 1;
    said.iter().filter(|it| is_mixed && words::is_of_a_model(it)).cloned().collect()
}

fn names_a_model(said: &Words) -> bool {
    said.iter().any(|it| it.starts_with('#')) || words::names_an_ensemble(said)
}

type Span = std::ops::Range<usize>;

/// "From 0.59 (baseline) to".
fn earlier(lead: &[String], claim: &Claim) -> Option<Span> {
    let figure = words::split(&claim.baseline.as_ref()?.text).into_iter().next()?;
    let at = lead.iter().rposition(|it| *it == figure)?;
    let start = lead[..at].iter().rposition(|it| it == "from").unwrap_or(at);
    let length = lead[at..].iter().position(|it| it == "to");
    Some(start..length.map_or(lead.len(), |it| at + it))
}

/// "Beats the baseline with", but not "beats the baseline's".
fn beaten(lead: &[String]) -> Option<Span> {
    let is_beating = |at: &usize| {
        let is_improving = *at > 0 && words::akin(&lead[at - 1], "improve");
        is_in(&lead[*at], BEATING)
            || lead[*at] == "than"
            || (is_improving && is_in(&lead[*at], "on upon over"))
    };
    let start = (0..lead.len()).rfind(is_beating)?;
    // In "0.8 beats the baseline with 0.6", the winner has had its figure.
    let is_figure = |two: &[String]| {
        two[0].starts_with(char::is_numeric) && !is_in(&two[1], "point percentage pp")
    };
    let has_figure = lead[..=start].windows(2).any(is_figure);
    let end = start + lead[start..].iter().position(|it| is_in(it, RESUMING))?;
    (!has_figure && !turns_back(&lead[end..])).then_some(start..end)
}

/// "Compared with the baseline, ".
fn opening(lead: &str) -> Option<Span> {
    let (clause, rest) = lead.split_once(", ")?;
    let clause = words::split(clause);
    let is_foil = is_in(clause.first()?, "compared versus against relative unlike");
    (is_foil && !turns_back(&words::split(rest))).then_some(0..clause.len())
}

/// "The baseline gets 0.6, while" before "our model".
fn left_behind(lead: &[String]) -> Option<Span> {
    let end = lead.iter().rposition(|it| is_in(it, "and while whereas but"))?;
    let subject = lead[end + 1..].iter().find(|it| *it != "the")?;
    let is_baseline = words::names_a_baseline(&words::of([lead[..end].join(" ")]));
    (is_baseline && is_in(subject, "our ours model")).then_some(0..end)
}

/// The second figure of "beats the baseline with 0.8 against 0.6" is the baseline's again.
fn turns_back(said: &[String]) -> bool {
    said.iter().any(|it| is_in(it, "vs versus against compared which whose"))
}

fn trailing_start(lead: &[String], rest: &[String], claim: &Claim) -> Option<usize> {
    // In "0.8, up from 0.7 for the forest", the forest may have had both figures.
    let is_of_another = claim.baseline.is_some()
        && (names_a_model(&words::of([lead.join(" ")]))
            || words::names_a_baseline(&words::of([rest.join(" ")])));
    // "Above 0.9 over five folds for the forest" compares nothing.
    let is_named_next =
        |at: usize| names_a_model(&words::of([rest[at..rest.len().min(at + 5)].join(" ")]));
    let has_own_scope = |at: usize| {
        let mut phrase = rest[at..].iter().take_while(|it| !names_a_model(&words::of([it])));
        phrase.any(|it| is_in(it, "for using"))
    };
    (0..rest.len()).find(|&at| {
        (is_of_another && rest[at] == "from")
            || (is_contrast(&rest[at]) && is_named_next(at) && !has_own_scope(at))
    })
}

fn is_contrast(word: &str) -> bool {
    is_in(word, BEATING) || is_in(word, COMPARING)
}

#[cfg(test)]
mod tests {
    use crate::question::Question;
    use crate::text::read_claims;

    #[test]
    fn a_figure_is_about_its_own_model() {
        for (text, expected) in [
            ("Accuracy is 77.2%, compared with 59.2% for the baseline", &["", "#dummy"][..]),
            ("Accuracy 0.8 and F1 0.7, against 0.5 for the SVM", &["", "", "#svm"]),
            ("Accuracy 0.8 and F1 0.7 for the SVM", &["#svm", "#svm"]),
            ("Accuracy improves from 0.59 (baseline) to 0.77", &[""]),
            ("Accuracy improves from 0.59 to 0.77 for the SVM", &["#svm"]),
            ("Accuracy is 0.77, up from 0.59 for the baseline", &[""]),
            ("The SVM beats the baseline with an accuracy of 0.77", &["#svm"]),
            ("The SVM beats the baseline by 18 points, with an accuracy of 0.77", &["#svm"]),
            ("Compared with the baseline, accuracy is 0.77", &[""]),
            ("Compared with the baseline, accuracy is 0.77 and F1 0.7", &["", ""]),
            ("It beats the baseline, with an accuracy of 0.77 and an F1 of 0.7", &["", ""]),
            ("An accuracy of 0.77 beats the baseline", &[""]),
            ("An accuracy of 0.77 beats the baseline with an accuracy of 0.59", &["", "#dummy"]),
            ("It improves on the baseline with 77% accuracy", &[""]),
            ("Baseline accuracy is 0.59 and model accuracy is 0.77", &["#dummy", ""]),
            ("Baseline accuracy is 0.59 and F1 is 0.4", &["#dummy", "#dummy"]),
            ("Accuracy is 0.77 over all folds for the SVM", &["#svm"]),
            ("Baseline accuracy of 0.59 is lower than the SVM", &["#dummy"]),
            ("It beats the baseline accuracy of 0.59", &["#dummy"]),
            ("The ensemble of an SVM and a random forest has an AUC of 0.8", &[""]),
            ("The random forest ensemble has an AUC of 0.8", &["#forest"]),
        ] {
            let kinds = |it: Question| {
                String::from_iter(it.words.into_iter().filter(|it| it.starts_with('#')))
            };
            let scores = read_claims(text)
                .into_iter()
                .filter(|it| it.metric.is_some_and(super::scores_a_model));
            assert_eq!(Vec::from_iter(scores.map(Question::new).map(kinds)), expected, "{text}");
        }
    }
}
