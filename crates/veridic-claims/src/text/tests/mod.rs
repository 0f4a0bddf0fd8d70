mod details;
mod documents;
mod messages;
mod properties;
mod sentences;

use super::{Claim, Comparator};

/// "accuracy(k=5) > 0.9 from 0.8 ±0.1 Test [random forest]", with `?` for no metric.
fn brief(claim: &Claim) -> String {
    let mut text = claim.metric.map_or("?", |metric| metric.id).to_owned();
    if !claim.convention.is_empty() {
        text += &format!("({})", claim.convention);
    }
    text += match claim.comparator {
        Comparator::Equals => " ",
        Comparator::Above => " > ",
        Comparator::AtLeast => " >= ",
        Comparator::Below => " < ",
        Comparator::AtMost => " <= ",
    };
    text += &claim.number.value.to_string();
    text.extend(claim.baseline.iter().map(|it| format!(" from {}", it.value)));
    text.extend(claim.spread.iter().map(|it| format!(" ±{}", it.value)));
    text.extend(claim.split.iter().map(|it| format!(" {it:?}")));
    if !claim.words.is_empty() {
        text += &format!(" [{}]", claim.words.join(" "));
    }
    text
}
