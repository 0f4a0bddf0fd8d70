//! What a project's folder holds, and which of it a copy takes.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use veridic_model::text::count;
use veridic_model::{Error, Reading, Result, bail};
use veridic_privacy::files::Naming;
use veridic_privacy::secrets::secrets_in;

use super::entry::Language;

pub(super) const MOST_FILES: usize = 200_000;
/// Larger files are not read as source code or documents.
const LONGEST_TEXT: u64 = 4 << 20;
/// More than this is data about secrets, such as a list of weak passwords.
const LONGEST_SECRETS: u64 = 64 << 10;
const MOST_SECRETS: usize = 256;

/// History and caches. A stale `__pycache__` could stand in for the source.
#[rustfmt::skip]
const LEFT_OUT: &[&str] = &[
    ".git", ".hg", ".svn", "__pycache__", ".ipynb_checkpoints", ".mypy_cache", ".pytest_cache",
    ".ruff_cache", ".tox", ".nox", ".Rproj.user",
];

/// Folders that hold a project's code, while its data and outputs lie one level up.
pub(super) const CODE_FOLDERS: &[&str] = &["src", "scripts", "notebooks", "code", "R"];

pub(super) struct File {
    pub source: PathBuf,
    pub metadata: Metadata,
}

#[derive(Default)]
pub(super) struct Survey {
    pub folder: PathBuf,
    pub files: BTreeMap<String, File>,
    /// Parents come first.
    pub folders: Vec<String>,
    /// Links that stay inside the project, and the names that they lead to.
    pub links: Vec<(String, PathBuf)>,
    /// Links that lead out of it, which a copy does not follow, and their targets.
    pub links_out: Vec<(String, PathBuf)>,
    /// Installed packages, which are shown read-only in place of being copied.
    pub environments: Vec<String>,
    allowed: Vec<PathBuf>,
}

/// The project's folder, and the name of the file to run if `path` is one.
pub(crate) fn folder_and_file(path: &Path) -> Result<(PathBuf, Option<String>)> {
    let real = path.canonicalize().map_err(unreadable(path))?;
    if real.is_dir() {
        return Ok((real, None));
    }
    let holds_only_code = |folder: &&Path| CODE_FOLDERS.iter().any(|name| folder.ends_with(name));
    let beside = real.parent().unwrap_or(&real);
    let folder = Some(beside).filter(holds_only_code).and_then(Path::parent).unwrap_or(beside);
    let name = real.strip_prefix(folder).unwrap_or(&real).to_string_lossy().into_owned();
    Ok((folder.to_owned(), Some(name)))
}

impl Survey {
    pub fn of(folder: &Path, allow: &[PathBuf]) -> Result<Self> {
        let real = |path: &PathBuf| path.canonicalize().map_err(unreadable(path));
        let allowed = allow.iter().map(real).collect::<Result<_>>()?;
        let mut survey = Self { folder: folder.to_owned(), allowed, ..Self::default() };
        survey.walk(folder, "", &mut vec![folder.to_owned()])?;
        survey.environments.sort();
        survey.links_out.sort();
        Ok(survey)
    }

    /// `entered` holds the real folders above this one, so that a loop of links ends.
    fn walk(&mut self, folder: &Path, parent: &str, entered: &mut Vec<PathBuf>) -> Result<()> {
        let entries = match fs::read_dir(folder) {
            Err(error) if parent.is_empty() => return Err(unreadable(folder)(error)),
            // The project could not read it either.
            entries => entries.into_iter().flatten().flatten(),
        };
        for entry in entries {
            let Ok(own_name) = entry.file_name().into_string() else { continue };
            let (name, mut source) = (join(parent, &own_name), entry.path());
            if is_environment(&source) {
                self.environments.push(name);
                continue;
            }
            if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                let Some(target) = self.follow(&name, &source) else { continue };
                source = target;
            }
            let Ok(metadata) = source.metadata() else { continue };
            if veridic_sandbox::is_withheld(&source, &metadata) {
                continue;
            } else if metadata.is_file() {
                self.files.insert(name, File { source, metadata });
            } else if metadata.is_dir() && !is_left_out(&source) && !entered.contains(&source) {
                self.folders.push(name.clone());
                entered.push(source.clone());
                self.walk(&source, &name, entered)?;
                entered.pop();
            }
            if self.files.len() + self.folders.len() > MOST_FILES {
                bail!(
                    "{} holds more than {} files, too many to copy. Give the folder of one project",
                    self.folder.display(),
                    count(MOST_FILES)
                );
            }
        }
        Ok(())
    }

    /// The target of a link, if it is to be copied in the link's place. A stranger's project may
    /// link to the user's keys, so a target outside needs `--allow`.
    fn follow(&mut self, name: &str, link: &Path) -> Option<PathBuf> {
        let target = link.canonicalize().ok()?;
        if let Ok(inside) = target.strip_prefix(&self.folder) {
            self.links.push((name.to_owned(), inside.to_owned()));
        } else if self.allowed.iter().any(|allowed| target.starts_with(allowed)) {
            return Some(target);
        } else {
            self.links_out.push((name.to_owned(), target));
        }
        None
    }

    pub fn allowed(&self) -> &[PathBuf] {
        &self.allowed
    }

    pub fn text(&self, name: &str) -> Option<String> {
        let file = self.files.get(name).filter(|file| file.metadata.len() <= LONGEST_TEXT)?;
        fs::read(&file.source).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// What its files of secrets hold.
    pub fn secrets(&self) -> Vec<String> {
        let small = self.files.iter().filter(|(_, file)| file.metadata.len() <= LONGEST_SECRETS);
        let named = small.filter(|(name, _)| Naming::of(name) == Naming::Secret);
        let texts = named.filter_map(|(name, _)| self.text(name));
        texts.flat_map(|text| Vec::from_iter(secrets_in(&text).take(MOST_SECRETS))).collect()
    }

    pub fn has(&self, language: Language) -> bool {
        self.files.keys().any(|name| Language::of(name) == Some(language))
    }

    pub fn has_folder(&self, name: &str) -> bool {
        name.is_empty() || self.folders.iter().any(|folder| folder == name)
    }

    /// The files directly in a folder.
    pub fn files_in<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        let from_here = self.files.range(folder.to_owned()..).map(|(name, _)| name.as_str());
        let beneath = from_here.take_while(move |name| name.starts_with(folder));
        beneath.filter(move |name| split(name).0 == folder)
    }

    /// A virtual environment of the project under another name than `.venv`, if none is active.
    pub fn own_python(&self) -> Option<PathBuf> {
        let active =
            ["VIRTUAL_ENV", "CONDA_PREFIX"].iter().any(|it| std::env::var_os(it).is_some());
        if active || self.folder.join(".venv").exists() {
            return None;
        }
        let programs = self.environments.iter().map(|it| self.folder.join(it).join("bin/python"));
        programs.into_iter().find(|program| program.exists())
    }

    pub fn reading(&self) -> Option<Reading> {
        let names: Vec<&str> = self.links_out.iter().map(|(name, _)| name.as_str()).collect();
        let text = format!("not followed, as they lead out of the project: {}", names.join(", "));
        (!names.is_empty()).then(|| Reading::new("links", text))
    }
}

pub(super) fn is_left_out(folder: &Path) -> bool {
    LEFT_OUT.iter().any(|name| folder.ends_with(name))
        || (folder.ends_with("target") && folder.with_file_name("Cargo.toml").exists())
        || folder.ends_with(".dvc/cache")
}

fn is_environment(path: &Path) -> bool {
    path.is_dir()
        && (["node_modules", "renv/library"].iter().any(|name| path.ends_with(name))
            || ["pyvenv.cfg", "conda-meta"].iter().any(|mark| path.join(mark).exists()))
}

fn unreadable(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| Error::new(format!("cannot read {}: {error}", path.display()))
}

/// A name's folder and its last part.
pub(super) fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}

pub(super) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// The name that a relative path means from a folder, unless it leaves the project.
pub(super) fn resolve(folder: &str, path: &str) -> Option<String> {
    if path.starts_with('/') {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The relative path from a folder to a name.
pub(super) fn path_from(folder: &str, name: &str) -> String {
    match name.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/')) {
        _ if folder.is_empty() => name.to_owned(),
        Some(rest) => rest.to_owned(),
        None => format!("../{}", path_from(split(folder).0, name)),
    }
}
