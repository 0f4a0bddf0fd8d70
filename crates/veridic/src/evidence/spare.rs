//! The files of a project that its certificate does not rest on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use serde_json::Value;
use veridic_claims::contract::FILE_NAMES;
use veridic_model::Certificate;

use super::job::project_file;

/// The names that the run read, and those that its contract or its readings give.
pub(super) fn needed(certificate: &Certificate) -> BTreeSet<&Path> {
    let inputs = &certificate.reproducibility;
    let read = inputs.hashes.keys().filter_map(|key| project_file(key));
    let declared = inputs.settings.get("contract").into_iter().flat_map(texts_in);
    let told = certificate.readings.iter().flat_map(|it| it.text.split([' ', ',']));
    let names = read.chain(declared).chain(told).chain(FILE_NAMES);
    names.map(|name| Path::new(name.trim_start_matches("./"))).collect()
}

fn texts_in(json: &Value) -> Vec<&str> {
    match json {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        _ => Vec::new(),
    }
}

/// Those of `places`, the files and folders under `folder`, that git's ignore rules let through.
/// Git itself is not asked, since a repository's settings can make it run a program.
pub(super) fn not_ignored(folder: &Path, places: BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let is_in_repository = folder.ancestors().any(|it| it.join(".git").exists());
    let walk = WalkBuilder::new(folder)
        .hidden(false)
        .ignore(false)
        .parents(is_in_repository)
        .require_git(is_in_repository)
        .follow_links(true)
        .filter_entry(move |entry| places.contains(entry.path()))
        .build();
    walk.flatten().map(|entry| entry.into_path()).collect()
}
