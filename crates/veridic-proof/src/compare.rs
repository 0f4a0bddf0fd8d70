//! Every field in which a replay differs from its certificate, and how much that matters.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};
use veridic_model::{Category, Certificate, Result, masking};

use crate::Stored;

/// Where and by what the run was made. They may explain a difference, and are none themselves.
const CIRCUMSTANCES: &[&str] = &[
    "reproducibility.engine_version",
    "reproducibility.environment",
    "reproducibility.isolation",
    "reproducibility.time_limited",
    "reproducibility.settings.timeout",
    "reproducibility.request.project.variables",
    "readings[format]",
    "readings[links]",
];
const FIRST: &[&str] = &["verdict", "outcome", "claims", "metrics", "replayed", "checks"];
/// What a claim that varies from run to run still has to match.
const SETTLED: &[&str] = &["text", "metric", "claimed", "reading", "found_at", "grounds"];

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Difference {
    /// As in `metrics.total_return` or `checks[determinism].status`.
    pub field: String,
    /// Null where the field is absent.
    pub recorded: Value,
    pub replayed: Value,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Comparison {
    pub inputs: Vec<Difference>,
    pub results: Vec<Difference>,
    /// Figures that no two runs share: those of a claim that varies, or of a time-limited search.
    pub variations: Vec<Difference>,
    pub circumstances: Vec<Difference>,
}

/// The subject's file under its recorded name and its present one, where they differ.
#[derive(Debug, Clone)]
pub struct Renamed {
    pub recorded: String,
    pub now: String,
}

impl Comparison {
    pub fn is_same(&self) -> bool {
        self.inputs.is_empty() && self.results.is_empty()
    }

    /// What can be said before anything runs.
    pub fn of_inputs(
        stored: &Stored,
        hashes: &BTreeMap<String, String>,
        renamed: Option<&Renamed>,
    ) -> Self {
        let mut hashes = json!(hashes);
        renamed.inspect(|it| it.undo(&mut hashes));
        let recorded = json!(stored.certificate.reproducibility.hashes);
        let mut inputs = Vec::new();
        walk("", &by_file_name(&recorded), &by_file_name(&hashes), &mut inputs);
        let id = Certificate::id_of(&stored.json).unwrap_or_default();
        let mut results = Vec::new();
        walk("certificate_id", &stored.json["certificate_id"], &json!(id), &mut results);
        Self { inputs, results, ..Self::default() }
    }

    pub fn of(stored: &Stored, fresh: &Certificate, renamed: Option<&Renamed>) -> Result<Self> {
        let mut comparison = Self::of_inputs(stored, &fresh.reproducibility.hashes, renamed);
        let (mut recorded, mut replayed) = (stored.json.clone(), Stored::of(fresh)?.json);
        renamed.inspect(|it| it.undo(&mut replayed));
        // An earlier version may have quoted what this one masks.
        masking::mask(&mut recorded, &[]);
        for json in [&mut recorded, &mut replayed] {
            Certificate::OUTSIDE_ID.iter().for_each(|name| json[name] = Value::Null);
            json["reproducibility"]["hashes"] = Value::Null;
        }
        let mut all = Vec::new();
        walk("", &recorded, &replayed, &mut all);
        all.sort_by_key(|it| FIRST.iter().position(|name| it.is_in(name)).unwrap_or(FIRST.len()));
        let (old, of_id) = (&stored.certificate, std::mem::take(&mut comparison.results));
        for difference in all {
            if difference.is_circumstance(old, fresh) {
                comparison.circumstances.push(difference);
            } else if difference.is_variation(old, fresh) {
                comparison.variations.push(difference);
            } else {
                comparison.results.push(difference);
            }
        }
        comparison.results.extend(of_id);
        Ok(comparison)
    }
}

impl Difference {
    /// Whether it is this field or lies within it.
    pub fn is_in(&self, field: &str) -> bool {
        self.field.strip_prefix(field).is_some_and(|it| it.is_empty() || it.starts_with(['.', '[']))
    }

    fn is_circumstance(&self, old: &Certificate, fresh: &Certificate) -> bool {
        let (old, new) = (&old.reproducibility, &fresh.reproducibility);
        // Another version may add a field, but never a check that the certificate can do without.
        let is_added = old.engine_version != new.engine_version
            && self.recorded.is_null()
            && !self.field.ends_with(']');
        // These two readings quote the tier and the interpreter.
        let quotes = [
            (old.isolation.as_ref(), new.isolation.as_ref()),
            (old.environment.get("python"), new.environment.get("python")),
        ];
        let requoted = self.recorded.as_str().map(|text| {
            let pairs = quotes.iter().filter_map(|(old, new)| old.zip(*new));
            pairs.fold(text.to_owned(), |text, (old, new)| text.replace(old, new))
        });
        let is_quote = (self.is_in("readings[code].text") || self.is_in("readings[sandbox].text"))
            && requoted.as_deref() == self.replayed.as_str();
        // A bundle that leaves a script out has another reason to run the same command.
        let commands = [&self.recorded, &self.replayed].map(command_in);
        let is_same_run =
            self.is_in("readings[run].text") && commands[0].is_some() && commands[0] == commands[1];
        is_added || is_quote || is_same_run || CIRCUMSTANCES.iter().any(|field| self.is_in(field))
    }

    /// Only what the replay itself saw varying is excused, so a certificate cannot ask for it.
    fn is_variation(&self, old: &Certificate, fresh: &Certificate) -> bool {
        if without_figures(&self.recorded) != without_figures(&self.replayed) {
            return false;
        }
        let of_search = |check: &&veridic_model::Check| check.category == Category::Lookahead;
        let is_of_search = fresh
            .checks
            .iter()
            .filter(of_search)
            .any(|it| self.is_in(&format!("checks[{}]", it.id)));
        if fresh.reproducibility.time_limited && is_of_search {
            return true;
        }
        let varying = varying_claims(old, fresh);
        let is_of_claim = |at: &usize| {
            self.is_in(&format!("claims[{at}]"))
                && !SETTLED.iter().any(|name| self.is_in(&format!("claims[{at}].{name}")))
        };
        let is_wording =
            ["checks", "reasons", "next_actions", "readings"].iter().any(|it| self.is_in(it));
        !varying.is_empty() && (is_wording || varying.iter().any(is_of_claim))
    }
}

/// Of "python run.py (the only script)".
fn command_in(reading: &Value) -> Option<&str> {
    Some(reading.as_str()?.rsplit_once(" (")?.0)
}

/// The claims whose value varied in the replay, about the value that was recorded.
fn varying_claims(old: &Certificate, fresh: &Certificate) -> Vec<usize> {
    let pairs = old.claims.iter().zip(&fresh.claims).enumerate();
    let varying = pairs.filter(|(_, (old, new))| {
        // Six runs span too little of a distribution's range, so allow as much again twice over.
        let is_near = |(value, [low, high]): (f64, [f64; 2])| {
            (low - 2.0 * (high - low)..=high + 2.0 * (high - low)).contains(&value)
        };
        old.recomputed.or(old.produced).zip(new.measured_band).is_some_and(is_near)
    });
    varying.map(|(at, _)| at).collect()
}

/// A number, or a text with each of its numbers, as a blank.
fn without_figures(value: &Value) -> String {
    let Value::String(text) = value else {
        return if value.is_number() { "#".to_owned() } else { value.to_string() };
    };
    let is_figure = |c: char| c.is_ascii_digit() || ".,+-e".contains(c);
    let blanked = text.split(' ').map(|word| match word.contains(|c: char| c.is_ascii_digit()) {
        true => word.replace(is_figure, "") + "#",
        false => word.to_owned(),
    });
    Vec::from_iter(blanked).join(" ")
}

/// A file given with `--allow` may be kept anywhere.
fn by_file_name(hashes: &Value) -> Value {
    let mut named = BTreeMap::<String, BTreeSet<&str>>::new();
    for (key, hash) in hashes.as_object().into_iter().flatten() {
        let file = key.strip_prefix("allowed/").and_then(|path| Path::new(path).file_name());
        let key = file.map_or(key.clone(), |file| format!("allowed/{}", file.display()));
        named.entry(key).or_default().extend(hash.as_str());
    }
    named.into_iter().map(|(key, hashes)| (key, Vec::from_iter(hashes).join(" "))).collect()
}

impl Renamed {
    fn undo(&self, json: &mut Value) {
        match json {
            Value::String(text) => *text = self.restored(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.undo(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.undo(field));
                let renamed = std::mem::take(fields).into_iter();
                *fields = renamed.map(|(key, field)| (self.restored(&key), field)).collect();
            }
            _ => {}
        }
    }

    /// `s.py` is not replaced within `utils.py`.
    fn restored(&self, text: &str) -> String {
        let mut pieces = text.split(&self.now);
        let mut restored = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let is_within = restored.ends_with(|c: char| c.is_alphanumeric() || c == '_');
            restored += if is_within { &self.now } else { &self.recorded };
            restored += piece;
        }
        restored
    }
}

fn walk(field: &str, recorded: &Value, replayed: &Value, found: &mut Vec<Difference>) {
    match (recorded, replayed) {
        (Value::Object(old), Value::Object(new)) => {
            for key in BTreeSet::from_iter(old.keys().chain(new.keys())) {
                let inner = if field.is_empty() { key.clone() } else { format!("{field}.{key}") };
                walk(&inner, &recorded[key], &replayed[key], found);
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            let (old, new) = (labelled(old), labelled(new));
            let [in_old, in_new] = [&old, &new].map(|it| BTreeMap::from_iter(it.iter().cloned()));
            let added = new.iter().filter(|(label, _)| !in_old.contains_key(label));
            for (label, _) in old.iter().chain(added) {
                let [old, new] =
                    [&in_old, &in_new].map(|it| it.get(label).copied().unwrap_or(&Value::Null));
                walk(&format!("{field}[{label}]"), old, new, found);
            }
            let [old, new] = [old, new].map(|it| json!(Vec::from_iter(it.iter().map(|it| &it.0))));
            if in_old.keys().eq(in_new.keys()) && old != new {
                found.push(Difference { field: field.to_owned(), recorded: old, replayed: new });
            }
        }
        // 1 and 1.0 are one number.
        (Value::Number(old), Value::Number(new)) if old.as_f64() == new.as_f64() => {}
        _ if recorded == replayed => {}
        _ => found.push(Difference {
            field: field.to_owned(),
            recorded: recorded.clone(),
            replayed: replayed.clone(),
        }),
    }
}

/// Checks go by their ids and readings by their topics, so that one missing does not shift the rest.
fn labelled(items: &[Value]) -> Vec<(String, &Value)> {
    let mut seen = BTreeMap::<&str, usize>::new();
    let mut labelled = Vec::new();
    for (at, item) in items.iter().enumerate() {
        let label = item["id"].as_str().or(item["topic"].as_str()).map(|name| {
            match *seen.entry(name).and_modify(|count| *count += 1).or_insert(1) {
                1 => name.replace(['[', ']', '#'], "?"),
                count => format!("{}#{count}", name.replace(['[', ']', '#'], "?")),
            }
        });
        labelled.push((label.unwrap_or_else(|| at.to_string()), item));
    }
    labelled
}
