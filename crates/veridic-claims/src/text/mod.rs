//! Reads claims from sentences and documents.

mod attach;
mod claim;
mod clause;
mod correct;
mod document;
mod mark;
pub mod message;
mod naming;
mod number;
mod remark;
mod restate;
mod result;
mod sample;
mod sentence;
mod settings;
#[cfg(test)]
mod tests;
mod token;
mod values;
mod vocabulary;

pub(crate) use document::MOST_CLAIMS;
pub(crate) use naming::SUMMARIES;
pub(crate) use settings::SECONDS_PER_UNIT;

use veridic_metrics::registry::{self, Named};

pub use claim::{Assertion, Claim, Comparator, Document, Found, Interval, Number, Split, Written};
pub use sample::Sample;

/// Every claim in what somebody asked to have verified, in order.
pub fn read_claims(text: &str) -> Vec<Claim> {
    let context = sentence::Context { has_trading: true, ..Default::default() };
    context.read(text, 0).into_iter().map(|read| read.claim).collect()
}

/// The results that a document reports as its own, in order. Questions, targets, settings,
/// versions, dates and other people's numbers are passed over.
pub fn find_claims(text: &str, kind: Document) -> Vec<Found> {
    document::find(text, kind)
}

/// The claim that a metric which is already known, as `name`, has the value `written`.
pub fn claim_of(name: &str, named: Named, written: &str) -> Option<Claim> {
    let number = number::read(written.trim()).filter(|number| number.text == written.trim())?;
    let mut claim = Claim::about(name, Some(named), number);
    // Three percentiles share one name.
    if name == claim.metric?.id && !claim.convention.is_empty() {
        claim.text = format!("{name} ({}) {}", claim.convention, claim.number.text);
    }
    claim.settle_scale();
    Some(claim)
}

/// The metric whose name a claim with no known metric misses by a slip of the keys.
pub fn misspelt_metric(claim: &Claim) -> Option<&'static str> {
    let pairs = claim.words.windows(2).map(|pair| pair.concat());
    let typed: Vec<String> = claim.words.iter().cloned().chain(pairs).collect();
    let slips = |name: &'static str| {
        let key = registry::key(name);
        let fewest = typed.iter().map(|word| strsim::osa_distance(word, &key)).min()?;
        // A short name is one letter away from too many words.
        (1..=key.len() / 5).contains(&fewest).then_some((fewest, name))
    };
    let names = registry::all().flat_map(|metric| {
        let names = metric.forms().flat_map(|it| it.aliases.iter().copied().chain([it.id]));
        // "Parity" is no slip for "purity".
        names.filter(|name| name.len() >= 10 || metric.is_common())
    });
    let nearest = names.filter_map(slips).min_by_key(|(fewest, _)| *fewest);
    nearest.filter(|(fewest, _)| claim.metric.is_none() && *fewest <= 2).map(|(_, name)| name)
}
