//! Which files go into a bundle, and under which names. They keep their places towards each other,
//! so that relative paths still work, and nothing above their common folder is named.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use veridic_claims::run::Inventory;
use veridic_model::{Certificate, Error, Result};
use veridic_proof::bundle::{Contents, Inputs, Purpose, check_size, is_packable, looks_secret};
use veridic_strategy::Ingredients;
use veridic_strategy::events::HASH as EVENTS;

use super::job::Job;
use super::locate::tables_in;
use super::spare::{needed, not_ignored};
use super::workflow::{Paths, Workflow};
use crate::{ProjectRequest, Request, Running, Subject};

/// For prices that are kept apart from the code.
const PRICES: &str = "_prices";
/// The same for the data of any other workflow.
const APART: &str = "_inputs";

/// Until [`Plan::stage`], every path is absolute.
#[derive(Default)]
pub(super) struct Plan {
    inputs: Inputs,
    /// Where each file appears, and where its contents are.
    files: BTreeMap<PathBuf, PathBuf>,
    folders: Vec<PathBuf>,
    links: Vec<(PathBuf, PathBuf)>,
    /// The folder that holds everything.
    base: PathBuf,
    /// The folder of another workflow's code.
    code: Option<PathBuf>,
    /// An interpreter among the project's own folders.
    pub python: Option<PathBuf>,
    /// The project's files that its run did not need, and those of them that git ignores.
    spare: BTreeSet<PathBuf>,
    ignored: BTreeSet<PathBuf>,
}

impl Plan {
    pub fn of(job: &Job, certificate: &Certificate) -> Result<Self> {
        let mut plan = Self::default();
        match job {
            Job::Project(request) => {
                plan.add_project(request)?;
                plan.mark_spare(certificate);
            }
            Job::Portfolio { request, .. } => {
                plan.base = request.folder()?;
                plan.inputs.project = Some(plan.base.clone());
                for member in &request.members {
                    let files = Ingredients::of(&request.of_member(member))?.files;
                    files.iter().try_for_each(|file| real(file).map(|it| plan.add_file(&it)))?;
                }
                request.running.allow.iter().try_for_each(|path| plan.allow(path))?;
                if !plan.inputs.allow.is_empty() {
                    plan.widen(&real(Path::new("."))?);
                }
                let cwd = Some(real(Path::new("."))?).filter(|it| it.starts_with(&plan.base));
                plan.inputs.cwd = cwd.or(plan.inputs.project.clone());
                plan.folders.extend(plan.inputs.cwd.clone());
                plan.add_prices(&placed(&request.ohlcv)?);
            }
            Job::Other { workflow, paths, running } => {
                plan.add_workflow(workflow.as_ref(), paths, running)?;
            }
            Job::Strategy { request, .. } => plan.add_strategy(request)?,
        }
        Ok(plan)
    }

    pub fn add_project(&mut self, request: &ProjectRequest) -> Result<()> {
        let inventory = Inventory::of(&request.project, &request.settings.allow)?;
        (self.base, self.python) = (inventory.folder.clone(), inventory.python.clone());
        self.inputs.project = Some(inventory.folder.clone());
        self.add_folder(inventory);
        request.settings.allow.iter().try_for_each(|path| self.allow(path))
    }

    fn mark_spare(&mut self, certificate: &Certificate) {
        let (folder, needed) = (self.folder().to_owned(), needed(certificate));
        let is_spare = |place: &&PathBuf| {
            place.strip_prefix(&folder).is_ok_and(|name| !needed.contains(name))
                && !self.is_allowed(place)
        };
        self.spare = self.files.keys().filter(is_spare).cloned().collect();
        let places = self.files.keys().chain(&self.folders).cloned().collect();
        self.ignored = &self.spare - &not_ignored(&folder, places);
    }

    fn is_allowed(&self, place: &Path) -> bool {
        self.inputs.allow.iter().any(|it| place.starts_with(it))
    }

    /// Those of these files that a replay needs, and that its user cannot give with `--allow`.
    pub fn needed_among(&self, files: &[PathBuf]) -> Vec<PathBuf> {
        let files = BTreeSet::from_iter(files);
        let given = self.files.iter().filter(|(_, source)| files.contains(source));
        let needed =
            given.filter(|(place, _)| !self.spare.contains(*place) && !self.is_allowed(place));
        needed.map(|(_, source)| source.clone()).collect()
    }

    pub fn add_strategy(&mut self, request: &Request) -> Result<()> {
        let files = match request.subject {
            Subject::Code { .. } => Ingredients::of(request)?.files,
            _ => request.subject.files().into_iter().map(|it| placed(it)).collect::<Result<_>>()?,
        };
        let has_equity = matches!(request.subject, Subject::Fills { equity: Some(_), .. });
        self.inputs.subject = Some(files[0].clone());
        self.inputs.equity = files.get(1).filter(|_| has_equity).cloned();
        let prices = placed(&request.ohlcv)?;
        self.add_subject(&files, &request.running.allow, &prices)?;
        self.add_prices(&prices);
        request.evidence.events.iter().try_for_each(|events| self.add_named(EVENTS, &events.file))
    }

    pub fn add_named(&mut self, name: &str, data: &Path) -> Result<()> {
        let place = self.add_data(&placed(data)?, &Path::new(APART).join(name));
        self.inputs.named.insert(name.to_owned(), place);
        Ok(())
    }

    /// Takes the current folder along, for paths that must be spelled as they were typed.
    pub fn add_cwd(&mut self) -> Result<()> {
        let cwd = real(Path::new("."))?;
        self.widen(&cwd);
        self.folders.push(cwd.clone());
        self.inputs.cwd = Some(cwd);
        Ok(())
    }

    /// The first of `files` is the subject's own.
    fn add_subject(&mut self, files: &[PathBuf], allow: &[PathBuf], data: &Path) -> Result<()> {
        let folder = files[0].parent().unwrap_or(&files[0]).to_owned();
        self.base = folder.clone();
        files.iter().for_each(|file| self.add_file(file));
        allow.iter().try_for_each(|path| self.allow(path))?;
        let cwd = real(Path::new("."))?;
        // Imports and relative paths may start there.
        if self.base != folder
            || !self.inputs.allow.is_empty()
            || [&folder, data].iter().all(|it| is_near(it, &cwd))
        {
            self.widen(&cwd);
        }
        self.inputs.cwd = Some(if cwd.starts_with(&self.base) { cwd } else { folder });
        self.folders.extend(self.inputs.cwd.clone());
        Ok(())
    }

    fn add_workflow(
        &mut self,
        workflow: &dyn Workflow,
        paths: &Paths,
        running: &Running,
    ) -> Result<()> {
        let (mut sources, mut data) = (Vec::new(), Vec::new());
        for input in workflow.inputs() {
            let path = &paths[&input.name];
            match input.code {
                Some(code) => {
                    let files = code.ingredients(path, running)?.files;
                    self.inputs.named.insert(input.name, files[0].clone());
                    sources.extend(files);
                }
                None => data.push((input.name, placed(path)?)),
            }
        }
        let first = data.first().map_or(Path::new("/"), |it| &it.1);
        match sources.first() {
            Some(own) => {
                self.code = own.parent().map(Path::to_owned);
                self.add_subject(&sources, &running.allow, first)?;
            }
            None => self.base = first.parent().unwrap_or(first).to_owned(),
        }
        for (name, path) in data {
            let place = self.add_data(&path, &Path::new(APART).join(&name));
            self.inputs.named.insert(name, place);
        }
        Ok(())
    }

    /// Where the project's or the strategy's code is now.
    pub fn folder(&self) -> &Path {
        let of_subject = self.inputs.subject.as_deref().and_then(Path::parent);
        self.inputs.project.as_deref().or(of_subject).or(self.code.as_deref()).unwrap_or(&self.base)
    }

    fn widen(&mut self, folder: &Path) {
        while !folder.starts_with(&self.base) && self.base.pop() {}
    }

    fn add_file(&mut self, file: &Path) {
        self.widen(file.parent().unwrap_or(file));
        self.files.insert(file.to_owned(), file.to_owned());
    }

    fn add_folder(&mut self, inventory: Inventory) {
        let Inventory { folder, files, folders, links, python: _ } = inventory;
        self.widen(&folder);
        self.files.extend(files.into_iter().map(|(name, source)| (folder.join(name), source)));
        self.folders.extend(folders.iter().map(|name| folder.join(name)));
        self.links
            .extend(links.iter().map(|(name, target)| (folder.join(name), folder.join(target))));
        self.folders.push(folder);
    }

    fn allow(&mut self, path: &Path) -> Result<()> {
        let (written, real) = (placed(path)?, real(path)?);
        if real.is_dir() {
            self.add_folder(Inventory::of(&real, &[])?);
        } else {
            self.add_file(&real);
        }
        if written != real && !self.files.contains_key(&written) && !self.folders.contains(&written)
        {
            self.widen(written.parent().unwrap_or(&written));
            self.folders.extend(written.parent().map(Path::to_owned));
            self.links.push((written.clone(), real));
        }
        self.inputs.allow.push(written);
        Ok(())
    }

    fn add_prices(&mut self, prices: &Path) {
        self.inputs.ohlcv = Some(self.add_data(prices, Path::new(PRICES)));
    }

    /// Gives its place, which is in the folder `apart` unless it is among the other files.
    fn add_data(&mut self, data: &Path, apart: &Path) -> PathBuf {
        let place = match data.starts_with(&self.base) {
            true => data.to_owned(),
            false => self.root().join(apart).join(data.file_name().unwrap_or_default()),
        };
        if data.is_dir() {
            let inside =
                |table: PathBuf| (place.join(table.file_name().unwrap_or_default()), table);
            self.files.extend(tables_in(data).into_iter().map(inside));
        } else {
            self.files.insert(place.clone(), data.to_owned());
        }
        place
    }

    /// The base keeps its name, which may be that of a package.
    fn root(&self) -> &Path {
        self.base.parent().unwrap_or(&self.base)
    }

    fn name(&self, path: &Path) -> PathBuf {
        let name = path.strip_prefix(self.root()).unwrap_or(path);
        // The file system's root has no name to keep.
        let top = Path::new(if self.base.parent().is_none() { "root" } else { "" });
        top.join(name).components().collect()
    }

    /// Copies the files into `to`. Gives what it holds, and the files that were left out.
    pub fn stage(
        &self,
        to: &Path,
        include: &[PathBuf],
        bundle: &Path,
    ) -> Result<(Contents, Vec<PathBuf>)> {
        let mut chosen =
            self.choose(Purpose::Replay, include, bundle.canonicalize().ok().as_deref())?;
        check_size(chosen.files.len(), chosen.bytes).map_err(|error| {
            Error::new(format!("{error}. Move out what the run does not need, or add --no-inputs."))
        })?;
        chosen.files.iter().try_for_each(|(name, source)| chosen.contents.add(to, name, source))?;
        Ok((chosen.contents, chosen.left_out))
    }

    /// Leaves out private files that are not in `include`, and bundles.
    pub fn choose(
        &self,
        purpose: Purpose,
        include: &[PathBuf],
        bundle: Option<&Path>,
    ) -> Result<Chosen> {
        let include = include.iter().map(|path| real(path)).collect::<Result<Vec<_>>>()?;
        let is_bundle = |file: &Path| {
            bundle == Some(file) || file.to_string_lossy().ends_with(super::seal::ENDING)
        };
        let (mut files, mut left_out, mut bytes) = (BTreeMap::new(), Vec::new(), 0_u64);
        for (place, source) in self.files.iter().filter(|(_, source)| !is_bundle(source)) {
            let (name, real) = (self.name(place), real(source)?);
            let metadata = real.metadata().map_err(unreadable(source))?;
            let is_refused = !is_packable(&name) || veridic_sandbox::is_withheld(&real, &metadata);
            let purpose = if self.spare.contains(place) { Purpose::Spare } else { purpose };
            let is_private =
                || self.ignored.contains(place) || looks_secret(&name, source, purpose);
            if is_refused || (!include.contains(&real) && is_private()) {
                left_out.push(source.clone());
            } else {
                bytes = bytes.saturating_add(metadata.len());
                files.insert(name, source.clone());
            }
        }
        let links = self.links.iter().map(|(place, target)| (self.name(place), self.name(target)));
        let mut contents = Contents {
            inputs: self.inputs.map(|path| self.name(path)),
            folders: self
                .folders
                .iter()
                .map(|it| self.name(it))
                .filter(|it| is_packable(it))
                .collect(),
            links: links
                .filter(|(name, target)| is_packable(name) && is_packable(target))
                .collect(),
            files: BTreeMap::new(),
        };
        // A secret that was allowed and then left out cannot be allowed in the bundle.
        let Contents { inputs, folders, links, .. } = &mut contents;
        inputs.allow.retain(|it| {
            let name = links.get(it).unwrap_or(it);
            files.contains_key(name) || folders.contains(name)
        });
        Ok(Chosen { contents, files, bytes, left_out })
    }
}

pub(super) struct Chosen {
    /// All but the files, which are listed once they are copied.
    pub contents: Contents,
    /// Each file's name, and where its contents are.
    pub files: BTreeMap<PathBuf, PathBuf>,
    pub bytes: u64,
    pub left_out: Vec<PathBuf>,
}

/// In this folder or at most two below it.
fn is_near(path: &Path, folder: &Path) -> bool {
    path.strip_prefix(folder).is_ok_and(|rest| rest.iter().count() <= 2)
}

/// With its folder's links followed and its own name kept, since a name can tell a format.
fn placed(path: &Path) -> Result<PathBuf> {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => Ok(real(&Path::new(".").join(folder))?.join(name)),
        _ => real(path),
    }
}

fn real(path: &Path) -> Result<PathBuf> {
    path.canonicalize().map_err(unreadable(path))
}

fn unreadable(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| Error::new(format!("cannot read {}: {}.", path.display(), error.kind()))
}
