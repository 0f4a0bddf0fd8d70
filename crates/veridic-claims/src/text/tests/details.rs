use super::super::{Claim, read_claims};

#[track_caller]
fn only(text: &str) -> Claim {
    let claims = read_claims(text);
    assert_eq!(claims.len(), 1, "{text}: {claims:?}");
    claims[0].clone()
}

/// The sentences for which `holds` fails.
fn misread<'a>(texts: &[&'a str], holds: impl Fn(&[Claim]) -> bool) -> Vec<&'a str> {
    texts.iter().copied().filter(|it| !holds(&read_claims(it))).collect()
}

const NONE: [&str; 0] = [];

#[test]
fn a_level_or_an_explanation_is_no_claim() {
    let texts = [
        "Accuracy is 77% ± 5% (95% confidence).",
        "Accuracy is 77% ± 5% at 95% confidence.",
        "Accuracy is 77% ± 5% (95%).",
        "Accuracy is 77% ± 5% (95% confidence interval).",
        "Accuracy is 77% ± 5% at the 99% confidence level.",
        "With 95% confidence, accuracy is 77% ± 5%.",
        "Accuracy is 77% (95% CI ± 5%).",
        "Accuracy is 77%, with a margin of error of 5%.",
        "Accuracy is 77%, significant at the 5% level.",
        "AUC is 0.77. An AUC of 0.5 is random guessing and 1.0 is perfect.",
        "AUC is 0.77 (0.5 = chance, 1 = perfect).",
        "AUC is 0.77, where 0.5 is chance and 1.0 perfect.",
        "AUC is 0.77. AUC ranges from 0 to 1.",
        "AUC is 0.77 out of 1.0. A perfect model has an AUC of 1.0.",
        "AUC is 0.77. An AUC above 0.9 is considered excellent.",
        "AUC is 0.77. AUC = 0.5 means no discrimination. The best possible AUC is 1.0.",
        "AUC is 0.77. Random guessing gives an AUC of 0.5.",
        "AUC is 0.77. AUC runs from 0.5 (chance) to 1.0 (perfect).",
        "AUC is 0.77. AUC values between 0.7 and 0.8 are considered acceptable.",
        "An R2 of 1 means a perfect fit, and ours is 0.77.",
    ];
    assert_eq!(misread(&texts, |all| matches!(all, [it] if it.number.value == 0.77)), NONE);
}

#[test]
fn a_result_that_is_remarked_on_is_still_a_claim() {
    let texts = [
        "Our AUC of 1.0 is perfect.",
        "The AUC of 0.5 is no better than chance.",
        "Test accuracy of 100% means the model is perfect.",
        "An AUC of 0.93 means that the model ranks well.",
        "The model has a perfect accuracy of 1.0.",
        "Accuracy is 1.0, which is perfect.",
        "Accuracy 1.0 for the random forest.",
        "A random forest has an AUC of 1.0.",
        "The 95% confidence interval half width is 1.2.",
        "Mean confidence is 95%.",
        "VaR at 95% confidence is 2.1%.",
    ];
    assert_eq!(misread(&texts, |all| all.len() == 1), NONE);
}

#[test]
fn an_interval_has_two_ends() {
    let texts = [
        "AUC 0.83 (95% CI 0.76–0.88, 200 bootstrap resamples)",
        "AUC 0.83 (95% CI 0.76-0.88; 1,000 resamples)",
        "AUC 0.83 (95% bootstrap CI [0.76, 0.88], n = 250)",
        "AUC 0.83 (95% Wilson interval: 0.76 to 0.88)",
        "AUC 0.83 (95% confidence: 0.76 to 0.88, B=200)",
        "AUC 0.83, CI (95%): 0.76 – 0.88",
        "AUC 0.83, with a 95% confidence interval between 0.76 and 0.88",
    ];
    let ends = |it: &Claim| it.interval.clone().map(|it| it.ends.map(|end| end.value));
    assert_eq!(misread(&texts, |all| matches!(all, [it] if ends(it) == Some([0.76, 0.88]))), NONE);
    assert_eq!(read_claims("AUC 0.83, 95% CI 0.76–0.88, 0.77 accuracy").len(), 2);
}

#[test]
fn a_sample_s_size_is_read_however_it_is_worded() {
    let texts = [
        "Accuracy is 0.77 (n = 5,000).",
        "It reaches 77% accuracy on the test set (N=5000).",
        "Accuracy is 0.77 on a test set of 5,000 rows.",
        "Accuracy is 0.77 on 5,000 held-out customers.",
        "Accuracy is 0.77 on a 5,000-row test set.",
        "Accuracy is 0.77 on 5000 unseen tweets.",
        "Accuracy is 0.77 (test set: 5,000 rows).",
        "Accuracy is 0.77 (5k test samples).",
        "Accuracy is 0.77, with a sample size of 5,000.",
        "Trained on 750 rows and tested on 5,000, it has an accuracy of 0.77.",
        "Accuracy is 0.77 (train n=750, test n=5000).",
        "On 5,000 test rows, accuracy is 0.77 and AUC is 0.83.",
        "Accuracy 0.77, AUC 0.83, n = 5000.",
    ];
    let has_it = |it: &Claim| it.sample.as_ref().is_some_and(|it| it.size.value == 5000.0);
    assert_eq!(misread(&texts, |all| all.iter().any(has_it)), NONE);
}

#[test]
fn other_counts_are_no_sample() {
    let texts = [
        "Trained on 5,000 customers, it has an accuracy of 0.77.",
        "Accuracy is 0.77 on 2019 orders.",
        "Accuracy is 0.77 with a random forest (n=500).",
        "Accuracy is 0.77 (n = 5 seeds).",
        "Accuracy is 0.77 on a test set of 30 days.",
        "Accuracy is 0.77 over 1,000 bootstrap samples.",
        "Train accuracy is 0.77, with 250 test rows held back.",
    ];
    assert_eq!(misread(&texts, |all| all.iter().all(|it| it.sample.is_none())), NONE);
}

#[test]
fn only_the_figure_s_own_runs_are_counted() {
    for ending in ["over 5 random seeds", "(mean of five runs)", "(n = 5 seeds)", "(5 seeds)"] {
        assert_eq!(only(&format!("accuracy 0.77 {ending}")).runs, Some(5), "{ending}");
    }
    for ending in ["(best of 50 runs)", "and is stable across 50 seeds", "with seed 50"] {
        assert_eq!(only(&format!("accuracy 0.77 {ending}")).runs, None, "{ending}");
    }
}
