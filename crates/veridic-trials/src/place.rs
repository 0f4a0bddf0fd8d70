//! Where a project keeps its books, so that a change of folder loses none of them.

use std::env;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// The nearest `name` that exists, else a new one at the top of the repository, else here. Nothing
/// above a repository, or in a folder that anyone can write to, is the project's.
pub fn in_project(name: &str) -> PathBuf {
    let here = env::current_dir().unwrap_or_default();
    let is_shared = |it: &Path| it.metadata().is_ok_and(|it| it.mode() & 0o002 != 0);
    let holds_it = |it: &&Path| it.join(name).exists() || it.join(".git").exists();
    let mut folders = here.ancestors().take_while(|&it| it == here || !is_shared(it));
    folders.find(holds_it).filter(|&it| it != here).unwrap_or(Path::new("")).join(name)
}
