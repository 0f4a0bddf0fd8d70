//! The files that a verification needs on another machine: all that it may read, but for secrets.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;
use veridic_model::{Error, Result, bail};
use veridic_proof::bundle::{Contents, Inputs, Purpose, check_size};

use super::packing::{Chosen, Plan};
use crate::{ProjectRequest, Request};

/// Every name is relative to the folder that the parcel is laid out in.
#[derive(Debug, Serialize)]
pub struct Parcel {
    /// Each file's name, and where its contents are now.
    pub files: BTreeMap<PathBuf, PathBuf>,
    pub folders: BTreeSet<PathBuf>,
    pub links: BTreeMap<PathBuf, PathBuf>,
    /// The folder to run in.
    pub cwd: PathBuf,
    #[serde(skip)]
    pub inputs: Inputs,
    /// Files that look like secrets.
    pub left_out: Vec<PathBuf>,
}

impl Parcel {
    /// `more` holds other files, such as a policy, by any name.
    pub fn of_project(request: &ProjectRequest, more: &[(&str, &Path)]) -> Result<Self> {
        let mut plan = Plan::default();
        plan.add_project(request)?;
        if !request.settings.allow.is_empty() {
            plan.add_cwd()?;
        }
        let mut parcel = Self::of(plan, more, &request.settings.allow)?;
        if let Some(file) = request.project.file_name().filter(|_| request.project.is_file()) {
            parcel.inputs.project.iter_mut().for_each(|folder| folder.push(file));
        }
        Ok(parcel)
    }

    pub fn of_strategy(request: &Request, more: &[(&str, &Path)]) -> Result<Self> {
        let mut plan = Plan::default();
        plan.add_strategy(request)?;
        Self::of(plan, more, &request.running.allow)
    }

    /// Just these files, and those directly in these folders, each under its flag's name.
    pub fn of_files<'a>(named: impl Iterator<Item = (&'a str, &'a Path)>) -> Result<Self> {
        let (mut files, mut inputs) = (BTreeMap::new(), Inputs::default());
        for (flag, path) in named {
            let unreadable = |why| Error::new(format!("cannot read {}: {why}", path.display()));
            let name = Path::new(flag).join(path.file_name().unwrap_or("files".as_ref()));
            if path.metadata().map_err(unreadable)?.is_dir() {
                let within = path.read_dir().map_err(unreadable)?.flatten();
                let is_data = |it: &std::fs::DirEntry| {
                    it.path().is_file() && !it.file_name().to_string_lossy().starts_with('.')
                };
                files.extend(
                    within.filter(is_data).map(|it| (name.join(it.file_name()), it.path())),
                );
            } else {
                files.insert(name.clone(), path.to_owned());
            }
            inputs.named.insert(flag.to_owned(), name);
        }
        let (folders, links, cwd, left_out) = Default::default();
        Ok(Self { files, folders, links, cwd, inputs, left_out })
    }

    fn of(mut plan: Plan, more: &[(&str, &Path)], allow: &[PathBuf]) -> Result<Self> {
        more.iter().try_for_each(|(name, file)| plan.add_named(name, file))?;
        let Chosen { contents, files, bytes, left_out } = plan.choose(Purpose::Run, &[], None)?;
        check_size(files.len(), bytes).map_err(|error| {
            Error::new(format!("{error}. Move out what the run does not need."))
        })?;
        let Contents { inputs, folders, links, .. } = contents;
        let is_packed = |name: &PathBuf| {
            folders.contains(name)
                || links.contains_key(name)
                || files.range(name.clone()..).next().is_some_and(|it| it.0.starts_with(name))
        };
        if inputs.allow.len() < allow.len() || !inputs.paths().all(is_packed) {
            let file = left_out.first().map_or("an input".into(), |it| it.to_string_lossy());
            bail!("{file} looks like a secret, or is empty, so it is not sent. Verify it here.");
        }
        let cwd = inputs.cwd.clone().unwrap_or_default();
        Ok(Self { files, folders, links, cwd, inputs, left_out })
    }

    /// The way to a file from the folder to run in.
    pub fn way_to(&self, name: &Path) -> PathBuf {
        let shared = self.cwd.iter().zip(name).take_while(|(ours, theirs)| ours == theirs).count();
        let up = self.cwd.iter().skip(shared).map(|_| "..".as_ref());
        let way = PathBuf::from_iter(up.chain(name.iter().skip(shared)));
        if way.as_os_str().is_empty() { ".".into() } else { way }
    }
}
