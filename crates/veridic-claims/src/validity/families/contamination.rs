//! Evaluation items that are in the training corpus (Broder 1997; Brown et al. 2020).
//!
//! Catches exact copies, ignoring case and spacing, and near copies by MinHash. A model can recall
//! such items, so they do not measure what it can do on new ones. Drop them and score again.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{BufRead, BufReader};

use veridic_model::text::count;
use veridic_model::{Error, Result, bail, sha256};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::sheet::{Sheet, files_of};
use super::{Case, Family, Review};
use crate::contract::Corpus;
use crate::text::Assertion::{Generalises, HeldOut, LeakFree, ZeroShot};
use crate::validity::observed::without_rows;
use crate::validity::{Finding, Strength};

pub(super) const FAMILY: Family =
    Family { id: "contamination", contradicts: &[HeldOut, ZeroShot, LeakFree, Generalises], check };

const SHINGLE_WORDS: usize = 3;
const BANDS: usize = 8;
const HASHES_PER_BAND: usize = 4;
const NEAR_JACCARD: f64 = 0.8;
/// A smaller share of near copies is the stray likeness that a large corpus has.
const WIDESPREAD: f64 = 0.1;
const USUAL_COLUMNS: [&str; 6] = ["text", "prompt", "question", "input", "item", "problem"];

/// The evaluation items that the corpus has, by their row.
#[derive(Default)]
pub(super) struct Matches {
    file: String,
    items: usize,
    pub exact: BTreeSet<usize>,
    pub near: BTreeSet<usize>,
}

fn check(case: &Case) -> Result<Review> {
    let Some(corpus) = &case.contract.corpus else {
        let family = case.context.candidate.metric.family;
        let is_relevant =
            case.context.asserts(ZeroShot) || family == veridic_metrics::registry::Family::LlmEval;
        return Review::needs(is_relevant, "Declare the training texts under `corpus`.");
    };
    let found = case.memo.matches.get_or_init(|| search(case, corpus));
    let Matches { file, items, exact, near } = found.as_ref().map_err(Clone::clone)?;
    let finding = |rows: &BTreeSet<usize>, strength, what: &str| {
        let summary = format!(
            "{} of the {} items in {file} are {what} {}; the first is item {}.",
            count(rows.len()),
            count(*items),
            corpus.manifest,
            rows.first()? + 1
        );
        // Rows of another file may be in another order.
        let candidate = case.context.candidate;
        let is_aligned =
            candidate.rows() == *items && files_of(candidate, case.context.run).contains(&file);
        let dropped = [exact.union(rows).copied().collect()];
        let corrected = is_aligned.then(|| without_rows(candidate, &dropped)).flatten();
        let next = "Drop those items from the evaluation, or from the corpus and retrain.";
        Some(FAMILY.finding(strength, summary, next).corrected_to(corrected))
    };
    let is_widespread = near.len() as f64 >= WIDESPREAD * *items as f64;
    let findings = [
        finding(exact, Strength::Authoritative, "in"),
        finding(near, Strength::Soft, "near copies of texts in")
            .map(|it| weighed(case, it, is_widespread)),
    ];
    let pass = format!("None of the {} items in {file} is in {}.", count(*items), corpus.manifest);
    Review::of(findings.into_iter().flatten(), pass)
}

/// Near copies prove nothing, but a score that rests on them is not confirmed, and nor is a claim
/// to have none.
fn weighed(case: &Case, near: Finding, is_widespread: bool) -> Finding {
    let rests_on_them = near.corrected.map_or(is_widespread, |it| case.context.falls_to(it));
    let is_denied = is_widespread && case.asserts_any(&[ZeroShot, LeakFree]);
    if rests_on_them || is_denied { Finding { strength: Strength::Inferred, ..near } } else { near }
}

fn search(case: &Case, corpus: &Corpus) -> Result<Matches> {
    let (run, manifest) = (case.context.run, &corpus.manifest);
    let (file, items) = evaluation_items(case, corpus)?;
    let index = Index::of(&items);
    let unreadable = |error| Error::new(format!("cannot read {manifest}: {error}."));
    let mut matches = Matches { file, items: items.len(), ..Matches::default() };
    let mut is_empty = true;
    for line in BufReader::new(File::open(run.file(manifest)?).map_err(unreadable)?).lines() {
        let line = line.map_err(unreadable)?;
        let line = line.trim_start_matches('\u{feff}').trim();
        is_empty &= line.is_empty();
        index.look_up(line, &mut matches);
    }
    if is_empty {
        bail!("{manifest} is empty. It needs a text or a SHA-256 on each line.");
    }
    matches.near = &matches.near - &matches.exact;
    Ok(matches)
}

fn evaluation_items(case: &Case, corpus: &Corpus) -> Result<(String, Vec<String>)> {
    let (run, contract) = (case.context.run, case.contract);
    let test = || contract.split.as_ref()?.test.as_ref();
    let scored = || Some(&contract.metrics.first()?.artifact);
    let Some(file) = corpus.eval.as_ref().or_else(test).or_else(scored) else {
        bail!("`corpus.eval` must name the file of evaluation items.");
    };
    if file.ends_with(".txt") && corpus.eval_col.is_none() {
        return Ok((file.to_string(), run.text(file)?.lines().map(str::to_owned).collect()));
    }
    let sheet = Sheet::read(run, file)?;
    let column = sheet.needed(&corpus.eval_col, &USUAL_COLUMNS, "corpus.eval_col")?;
    Ok((file.to_string(), (0..sheet.rows).map(|row| column.text(row).into_owned()).collect()))
}

/// The evaluation items, so that a corpus of any size can stream past them.
#[derive(Default)]
pub(super) struct Index {
    /// By normalised text, and by each SHA-256 that a manifest may give for it.
    exact: HashMap<String, Vec<usize>>,
    bands: HashMap<u64, Vec<usize>>,
    shingles: Vec<Vec<u64>>,
}

impl Index {
    pub fn of(items: &[String]) -> Self {
        let mut index = Self::default();
        for (row, item) in items.iter().enumerate() {
            let (normal, pieces) = (normalised(item), shingles(item));
            let forms = [item, item.trim(), &single_spaced(item), &normal];
            let keys = BTreeSet::from(forms.map(|form| sha256(form.as_bytes())));
            for key in keys.into_iter().chain([normal]).filter(|_| !item.trim().is_empty()) {
                index.exact.entry(key).or_default().push(row);
            }
            bands(&pieces).for_each(|band| index.bands.entry(band).or_default().push(row));
            index.shingles.push(pieces);
        }
        index
    }

    pub fn look_up(&self, line: &str, matches: &mut Matches) {
        let normal = normalised(line);
        // `sha256sum` puts a file name after the hash.
        let first = normal.split(' ').next().unwrap_or_default().trim_start_matches("sha256:");
        let is_hash = first.len() == 64 && first.bytes().all(|it| it.is_ascii_hexdigit());
        matches
            .exact
            .extend(self.exact.get(if is_hash { first } else { &normal }).into_iter().flatten());
        let pieces = shingles(line);
        for &row in bands(&pieces).filter_map(|band| self.bands.get(&band)).flatten() {
            if !matches.near.contains(&row) && jaccard(&pieces, &self.shingles[row]) >= NEAR_JACCARD
            {
                matches.near.insert(row);
            }
        }
    }
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn normalised(text: &str) -> String {
    single_spaced(text).to_lowercase()
}

/// Sorted hashes of each run of three words, without case and punctuation.
fn shingles(text: &str) -> Vec<u64> {
    let words: Vec<u64> = super::words_of(text).iter().map(|it| xxh3_64(it.as_bytes())).collect();
    let runs = words.windows(SHINGLE_WORDS).map(|run| xxh3_64(bytemuck::cast_slice(run)));
    runs.collect::<BTreeSet<_>>().into_iter().collect()
}

/// Two texts share a band with probability 1 − (1 − J⁴)⁸, which is 98.5% at J = 0.8.
fn bands(shingles: &[u64]) -> impl Iterator<Item = u64> {
    let least = |seed: usize| {
        shingles.iter().map(|it| xxh3_64_with_seed(&it.to_le_bytes(), seed as u64)).min()
    };
    (0..BANDS).filter_map(move |band| {
        let seeds = band * HASHES_PER_BAND..(band + 1) * HASHES_PER_BAND;
        Some(xxh3_64(bytemuck::cast_slice(&seeds.map(least).collect::<Option<Vec<u64>>>()?)))
    })
}

fn jaccard(a: &[u64], b: &[u64]) -> f64 {
    let shared = a.iter().filter(|it| b.binary_search(it).is_ok()).count();
    shared as f64 / (a.len() + b.len() - shared) as f64
}
