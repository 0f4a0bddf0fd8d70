//! What one run left behind. All of it is untrusted.

use std::fs;
use std::io::{self, BufRead};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};
use veridic_model::{Error, Location, Result, bail};

use super::Failure;
use super::copy::Copy;
use super::notebook::{self, Notebook};
use super::survey;
use super::watch::Watch;

/// The sandbox's limit on one file. A run cannot go past it without having been cut short.
const LARGEST_OUTPUT: u64 = 4 << 30;
const LARGEST_TEXT: u64 = 16 << 20;

/// Dropping it removes the copy. Every process of the run has ended, so the files hold still.
pub struct Run {
    /// Why the project did not run to its end.
    pub failure: Option<Failure>,
    /// The last 4 MiB or more of what each step printed, with paths into the copy made relative.
    pub stdout: String,
    pub stderr: String,
    /// The names that the run created or wrote, even with the same bytes. Sorted.
    pub written: Vec<String>,
    /// The project's own files, code included, that the run read before any write. Sorted.
    pub read: Vec<String>,
    pub elapsed: Duration,
    pub(super) copy: Copy,
    /// Where the run saw the copy.
    seen_at: PathBuf,
    notebooks: Vec<Notebook>,
    pub(super) secrets: Vec<String>,
}

impl Run {
    pub(super) fn on(copy: Copy, seen_at: PathBuf, notebooks: Vec<Notebook>) -> Self {
        let (failure, stdout, stderr, written, read, elapsed, secrets) = Default::default();
        Self { failure, stdout, stderr, written, read, elapsed, copy, seen_at, notebooks, secrets }
    }

    pub(super) fn refused(failure: Failure) -> Result<Self> {
        let copy = Copy::empty(Path::new("project"))?;
        let root = copy.root().to_owned();
        Ok(Self { failure: Some(failure), ..Self::on(copy, root, Vec::new()) })
    }

    pub(super) fn take_stock(&mut self, watch: Watch) {
        (self.written, self.read) = self.copy.changes(watch);
        for notebook in &self.notebooks {
            self.read.retain(|name| *name != notebook::script_name(&notebook.name));
        }
    }

    /// The copy. Reach the files in it through [`Run::file`].
    pub fn root(&self) -> &Path {
        self.copy.root()
    }

    /// Where capture wrote its records. Reach them through [`guarded`].
    pub fn capture_folder(&self) -> PathBuf {
        self.copy.scratch.path().join("capture")
    }

    pub fn wrote(&self, name: &str) -> bool {
        self.written.binary_search_by(|written| written.as_str().cmp(name)).is_ok()
    }

    /// The path of a file as the run left it, once it is known to be safe to open.
    pub fn file(&self, name: &str) -> Result<PathBuf> {
        let lent = self.copy.lent.get(name).filter(|_| !self.wrote(name));
        let path = lent.map_or_else(|| guarded(self.root(), name), |path| Ok(path.clone()))?;
        if self.wrote(name) && path.metadata().is_ok_and(|it| it.len() >= LARGEST_OUTPUT) {
            bail!("{name} reaches the limit of 4 GiB on an output. Write only the columns needed");
        }
        Ok(path)
    }

    /// The text of a file of at most 16 MiB, as the run left it.
    pub fn text(&self, name: &str) -> Result<String> {
        let path = self.file(name)?;
        if path.metadata().is_ok_and(|metadata| metadata.len() > LARGEST_TEXT) {
            bail!("{name} is over {} MiB, too large to read as a document", LARGEST_TEXT >> 20);
        }
        let bytes = fs::read(path).map_err(unreadable(name))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn sha256(&self, name: &str) -> Result<String> {
        sha256_of_file(&self.file(name)?)
    }

    /// The name of a path that the run reported, if that is in the copy.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        let inside = path.strip_prefix(&self.seen_at).or_else(|_| path.strip_prefix(self.root()));
        survey::resolve("", inside.unwrap_or(path).to_str()?)
    }

    /// A line of the project's own code, from a file name as the run reported it. In a notebook
    /// the file reads "name.ipynb:cell 3" and the line counts from the top of that cell.
    pub fn locate(&self, file: &Path, line: u32) -> Option<Location> {
        let name = self.name_of(file)?;
        if let Some(notebook) =
            self.notebooks.iter().find(|it| notebook::script_name(&it.name) == name)
        {
            return notebook.locate(line).map(Location::masked);
        }
        let source = self.text(&name).ok()?.lines().nth(line.checked_sub(1)? as usize)?.to_owned();
        Some(Location { file: name, line, source, ..Location::default() }.masked())
    }

    /// Without the secrets that the run was given. Once a text is cut short they cannot be found.
    pub(crate) fn masked(&self, text: String) -> String {
        veridic_privacy::secrets::masked(text, &self.secrets)
    }

    /// Scratch folders have random names, which must not reach a certificate.
    pub(super) fn without_scratch_paths(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for root in [self.root(), &self.seen_at].map(Path::to_string_lossy) {
            text = text.replace(&format!("{root}/"), "");
        }
        let text = text.replace(&*self.root().to_string_lossy(), ".");
        text.replace(&*self.copy.scratch.path().to_string_lossy(), "")
    }

    /// Large files are read-only at first, and a project may have meant to overwrite one.
    pub(super) fn may_have_failed_on_a_lent_file(&self) -> bool {
        let refusals = ["Read-only", "read-only", "ermission denied", "resource busy"];
        self.failure.is_some()
            && !self.copy.lent.is_empty()
            && refusals.iter().any(|words| self.stderr.contains(words))
    }
}

/// The path of a regular file within a folder that foreign code has written.
pub fn guarded(folder: &Path, name: &str) -> Result<PathBuf> {
    let path = folder.join(name);
    let real = path.canonicalize();
    if !real.as_ref().map_or(!path.is_symlink(), |real| real.starts_with(folder)) {
        bail!(
            "{name} is a link that leads out of the project, so it is not read. Write a real file"
        );
    }
    let real = real.map_err(unreadable(name))?;
    let kind = real.metadata().map_err(unreadable(name))?.file_type();
    let what = match kind {
        _ if kind.is_file() => return Ok(real),
        _ if kind.is_dir() => "a folder",
        _ if kind.is_fifo() => "a named pipe",
        _ => "a socket or a device",
    };
    bail!("{name} is {what}, so it is not read. Write a regular file")
}

pub fn sha256_of_file(path: &Path) -> Result<String> {
    let digest = || {
        let mut reader = io::BufReader::with_capacity(1 << 18, fs::File::open(path)?);
        let mut hasher = Sha256::new();
        while let chunk @ [_, ..] = reader.fill_buf()? {
            hasher.update(chunk);
            let used = chunk.len();
            reader.consume(used);
        }
        Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
    };
    digest().map_err(unreadable(&path.file_name().unwrap_or_default().to_string_lossy()))
}

fn unreadable(name: &str) -> impl Fn(io::Error) -> Error {
    move |error| Error::new(format!("cannot read {name}: {error}"))
}
