//! Names and sentences as comparable words.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::Rows;

pub type Words = BTreeSet<String>;

/// What people call each kind of model. The first name stands for them all.
const MODELS: &[&str] = &[
    "forest|rf|rfc|rfr|random forest|tree ensemble",
    "extra trees|extratrees",
    "decision tree|tree|dt|dtc|cart",
    "boosting|boosted|boosted trees|gb|gbm|gbt|gbdt|gbc|gbr|hgb|xgb|xgboost|lightgbm|lgbm|catboost",
    "adaboost|ada",
    "logistic|logreg|logit|glm|sigmoid|lr|linear model",
    "linear regression|linreg|ols|least squares|lstsq|polyfit|lm|lr|linear model",
    "ridge|linear model",
    "lasso|linear model",
    "elastic net|enet|linear model",
    "svm|svc|svr|support vector",
    "knn|k neighbors|neighbor|neighbour|k nn",
    "naive bayes|bayes|nb|gnb|mnb",
    "neural|mlp|nn|perceptron|cnn|lstm|rnn|gru|tabnet|deep learning|convolutional|torch|keras",
    "lda|linear discriminant",
    "qda|quadratic discriminant",
    "k means",
    "dbscan|hdbscan",
    "arima|sarima|sarimax",
    "prophet",
    "transformer|bert|distilbert|roberta|gpt|llm|llama",
    "resnet|vgg|efficientnet|convolutional",
    "gaussian process|gpr|gpc",
    "holt winters|holt|exponential smoothing|ets",
    "dummy|baseline|majority|naive|trivial|persistence|benchmark|buy and hold|buy hold|bh|bench",
];
const BASELINE: &str = "#dummy";
/// These name no kind of model, since a forest is an ensemble too.
const ENSEMBLES: &str = "ensemble ensembled ens blend blended stacking stacked voting bagging";

/// Words that say nothing about which number is meant.
const VAGUE: &str = "model classifier regressor estimator clf pipeline data dataset set score value \
    result metric run row sample record overall total average mean all per across the a of on in \
    for is our we it df np x y final best test train training validation val held out csv json \
    between";

const IRREGULAR: [&str; 7] = [
    "success succeed succeeded successful",
    "fail failed failure",
    "win won winning",
    "loss lost lose",
    "spend spent",
    "sale sold sell",
    "pay paid payment",
];

pub const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// "yPred_rf2" is y, pred, rf, 2. Plurals lose their ending.
pub fn split(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.chars().collect();
    let mut words = vec![String::new()];
    for (at, &this) in letters.iter().enumerate() {
        let before = at.checked_sub(1).map_or(' ', |at| letters[at]);
        let after = letters.get(at + 1).copied().unwrap_or(' ');
        let is_point = this == '.' && before.is_ascii_digit() && after.is_ascii_digit();
        let is_kept = this.is_alphanumeric() || is_point;
        let starts_word = (this.is_uppercase() && (before.is_lowercase() || after.is_lowercase()))
            || (before.is_alphanumeric() && this.is_alphabetic() != before.is_alphabetic());
        if !is_kept || (starts_word && !is_point) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| is_kept) {
            word.extend(this.to_lowercase());
        }
    }
    words.into_iter().filter(|word| !word.is_empty()).map(singular).collect()
}

fn singular(word: String) -> String {
    match (word.strip_suffix("ies"), word.strip_suffix('s')) {
        (Some(stem), _) if stem.len() > 2 => format!("{stem}y"),
        (_, Some(stem)) if ["sse", "xe", "she", "tche"].iter().any(|it| stem.ends_with(it)) => {
            stem[..stem.len() - 1].to_owned()
        }
        (_, Some(stem)) if stem.len() > 2 && !stem.ends_with(['s', 'u']) => stem.to_owned(),
        _ => word,
    }
}

/// The words of some texts. The name of a kind of model also gives a word such as `#forest`.
pub fn of<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> Words {
    let of_one = |text: T| {
        let words = split(text.as_ref());
        [model_kinds(&words), words].concat()
    };
    texts.into_iter().flat_map(of_one).collect()
}

/// The longest name wins, so "naive Bayes" is no naive baseline.
fn model_kinds(words: &[String]) -> Vec<String> {
    static NAMES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
        let names = |kind: &'static &str| {
            let tag = format!("#{}", kind.split('|').next().unwrap_or_default());
            kind.split('|').map(move |name| (split(name).concat(), tag.clone()))
        };
        MODELS.iter().flat_map(names).collect()
    });
    let (mut kinds, mut rest) = (Vec::new(), words);
    while !rest.is_empty() {
        let named = (1..=rest.len().min(3)).rev().find_map(|length| {
            let phrase = rest[..length].concat();
            let tags = NAMES.iter().filter(|(name, _)| *name == phrase).map(|(_, tag)| tag.clone());
            Some((length, tags.collect::<Vec<_>>())).filter(|(_, tags)| !tags.is_empty())
        });
        let (length, tags) = named.unwrap_or((1, Vec::new()));
        kinds.extend(tags);
        rest = &rest[length..];
    }
    kinds
}

/// The kinds of real model that some words name.
pub fn models(words: &Words) -> Words {
    words.iter().filter(|word| word.starts_with('#') && *word != BASELINE).cloned().collect()
}

pub fn names_a_baseline(words: &Words) -> bool {
    words.contains(BASELINE)
}

pub fn names_an_ensemble(words: &Words) -> bool {
    any_in(words, ENSEMBLES)
}

/// It is a kind of model, or part of the name of one.
pub fn is_of_a_model(word: &str) -> bool {
    let mut parts = MODELS.iter().flat_map(|kind| split(kind));
    word.starts_with('#') || (!is_in(word, ENSEMBLES) && parts.any(|it| it == word))
}

/// One of the words is in a list that is separated by spaces.
pub fn any_in(words: &Words, list: &str) -> bool {
    list.split_whitespace().any(|word| words.contains(word))
}

pub fn is_in(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

pub fn is_vague(word: &str) -> bool {
    is_in(word, VAGUE)
}

/// It picks out a part of the data: a number, a month, or a word that leaves rows out.
pub fn is_selective(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit())
        || MONTHS.contains(&word)
        || is_in(word, "excluding except without non only last first top after before since until")
}

/// The same word, or two forms of it: "refund" and "refunded", "converted" and "conversion".
pub fn akin(a: &str, b: &str) -> bool {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let shared = a.bytes().zip(b.bytes()).take_while(|(x, y)| x == y).count();
    let ending = long.get(shared..).unwrap_or_default();
    let is_inflection = is_in(ending, "d ed led ing ion sion tion ation lation er ly al");
    let are_irregular = || IRREGULAR.iter().any(|forms| is_in(a, forms) && is_in(b, forms));
    a == b
        || (shared >= 4 && short.len() - shared <= 3 && is_inflection)
        || (shared > 0 && are_irregular())
        || (is_in(a, ENSEMBLES) && is_in(b, ENSEMBLES))
}

/// Those of `asked` that `offered` has.
pub fn shared(asked: &Words, offered: &Words) -> Words {
    asked.iter().filter(|word| offered.iter().any(|it| akin(word, it))).cloned().collect()
}

/// What some texts say is left out: the scaling of "without scaling" and of `no_scaling`.
pub fn denied<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> Words {
    let of_one = |text: T| {
        let words = split(text.as_ref());
        let pairs = words.windows(2).filter(|pair| is_in(&pair[0], "without no"));
        pairs.map(|pair| pair[1].clone()).collect::<Vec<_>>()
    };
    texts.into_iter().flat_map(of_one).collect()
}

/// The rows that some words name, unless they name several kinds.
pub fn rows(words: &Words) -> Option<Rows> {
    let kinds = [
        (Rows::Train, "train training tr insample"),
        (Rows::Validation, "val valid validation dev"),
        (Rows::Test, "test testing te holdout heldout held oos unseen"),
        (Rows::CrossValidation, "cv oof"),
    ];
    let mut named = kinds.into_iter().filter(|(_, list)| any_in(words, list));
    named.next().filter(|_| named.next().is_none()).map(|(rows, _)| rows)
}

/// The length in seconds of the time unit that some words name.
pub fn seconds(words: &Words) -> Option<f64> {
    let units = [
        (1e-9, "ns nano nanosecond"),
        (1e-6, "us µs usec micro microsecond"),
        (1e-3, "ms msec milli millisecond"),
        (1.0, "s sec second"),
        (60.0, "min minute"),
        (3600.0, "h hr hour"),
        (86_400.0, "day"),
    ];
    units.into_iter().find(|(_, list)| any_in(words, list)).map(|(seconds, _)| seconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_into_words() {
        assert_eq!(split("yPred_rf2"), ["y", "pred", "rf", "2"]);
        assert_eq!(split("MLPClassifier(alpha=0.01)"), ["mlp", "classifier", "alpha", "0.01"]);
        assert_eq!(split("Net returns, all categories"), ["net", "return", "all", "category"]);
    }

    #[test]
    fn a_model_goes_by_any_of_its_names() {
        let kinds = |text| models(&of([text]));
        for (a, b) in [("RandomForestClassifier", "pred_rf"), ("KNeighborsRegressor", "k-NN")] {
            assert_eq!(kinds(a).len(), 1);
            assert_eq!(kinds(a), kinds(b));
        }
        assert!(!names_a_baseline(&of(["naive Bayes"])));
        assert!(names_a_baseline(&of(["DummyClassifier"])));
    }

    #[test]
    fn only_forms_of_one_word_are_akin() {
        assert!(akin("refund", "refunded") && akin("converted", "conversion"));
        assert!(!akin("north", "northeast") && !akin("2023", "2024"));
    }
}
