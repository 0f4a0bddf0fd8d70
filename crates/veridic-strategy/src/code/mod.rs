//! The strategy's own files: what is copied into the sandbox, linted and hashed.

mod captured;
mod class;
mod copy;
mod imports;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use veridic_lint::{Analysis, Finding, normal_hash};
use veridic_model::{Error, Location, Result, bail, sha256};
use veridic_sandbox::Interpreter;

use crate::Running;

pub(crate) use captured::Captured;
pub(crate) use class::Framework;
pub(crate) use copy::{mirrored, original};

pub(crate) struct Source {
    pub path: PathBuf,
    /// As reports name it: relative to the strategy's folder.
    pub name: String,
    pub bytes: Vec<u8>,
    text: String,
    /// A helper that does not parse has none. Python reports it if it is ever imported.
    pub analysis: Option<Analysis>,
}

pub(crate) struct Code {
    pub function: String,
    /// Present when `function` is a strategy class of that framework.
    pub framework: Option<Framework>,
    /// It has `fit` and `predict` in place of one function.
    pub is_model: bool,
    /// The strategy's file comes first.
    pub sources: Vec<Source>,
    /// The folders that its local imports are found in.
    pub import_path: Vec<PathBuf>,
    /// Its name within its package, if it uses relative imports.
    pub dotted: Option<String>,
    /// Where the user ran Veridic, and their home. The copy has both.
    pub cwd: PathBuf,
    pub home: PathBuf,
    /// Each file given to `--allow`, as written and as it really is.
    pub allowed: Vec<(PathBuf, PathBuf)>,
    /// What came with a function that was sent from a Python session.
    pub captured: Option<Captured>,
    decoys: Vec<PathBuf>,
    /// The places of the lint's findings that cannot bear on a position.
    excused: OnceLock<Vec<Location>>,
}

impl Code {
    /// Reads the strategy's own file. [`Code::gather`] adds the rest.
    pub fn open(file: &Path, function: &str, running: &Running) -> Result<Self> {
        let path = real_file(file)?;
        let captured = Captured::open(&path)?;
        let (folder, function, sources) = match &captured {
            Some(sent) => (sent.folder().to_owned(), sent.function(), sent.sources()),
            None => {
                let folder = path.parent().unwrap_or(&path).to_owned();
                let mut main = Source::read(&path, &folder)?;
                main.analysis = Some(veridic_lint::analyse(&main.name, &main.text)?);
                (folder, function, vec![main])
            }
        };
        let given = running.again.as_ref().and_then(|again| again.cwd.clone());
        let cwd = given.or(std::env::current_dir().ok()).unwrap_or_else(|| folder.clone());
        let both_names = |file: &PathBuf| Ok((cwd.join(file), real_file(file)?));
        Ok(Self {
            function: function.to_owned(),
            framework: None,
            is_model: false,
            sources,
            dotted: None,
            allowed: running.allow.iter().map(both_names).collect::<Result<_>>()?,
            home: std::env::home_dir().unwrap_or_else(|| folder.clone()),
            import_path: vec![folder],
            cwd,
            captured,
            decoys: Vec::new(),
            excused: OnceLock::new(),
        })
    }

    /// All of it, for work that does not run it.
    pub fn gathered(file: &Path, function: &str, running: &Running) -> Result<Self> {
        let mut code = Self::open(file, function, running)?;
        let chosen = running.python.as_deref();
        let found = Interpreter::find_with_tier(running.isolation, chosen, code.folder());
        code.gather(&found?.1?)?;
        Ok(code)
    }

    /// Adds the modules that it imports from the user's own folders.
    pub fn gather(&mut self, python: &Interpreter) -> Result<()> {
        self.captured.iter().try_for_each(|sent| sent.suits(python))?;
        imports::follow(self, python)?;
        class::recognise(self)?;
        class::recognise_model(self);
        self.decoys = copy::decoys(self);
        Ok(())
    }

    pub fn main(&self) -> &Source {
        &self.sources[0]
    }

    pub fn folder(&self) -> &Path {
        &self.import_path[0]
    }

    /// "signal() in s.py", "SmaCross in s.py", or "the model in s.py".
    pub fn title(&self) -> String {
        if self.is_model {
            return format!("the model in {}", self.main().name);
        }
        let call = if self.framework.is_some() { "" } else { "()" };
        format!("{}{call} in {}", self.function, self.main().name)
    }

    pub fn analyses(&self) -> impl Iterator<Item = &Analysis> {
        self.sources.iter().filter_map(|source| source.analysis.as_ref())
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        let all = self.analyses().flat_map(|analysis| &analysis.findings);
        all.filter(|finding| !self.excused().contains(&finding.location))
    }

    /// Drops these findings. Only the first call counts.
    pub fn excuse(&self, is_void: impl Fn(&Finding) -> bool) {
        let void = self.findings().filter(|it| is_void(it)).map(|it| it.location.clone());
        drop(self.excused.set(void.collect()));
    }

    pub fn excused(&self) -> &[Location] {
        self.excused.get().map_or(&[], Vec::as_slice)
    }

    /// Whether it may put rows in another order.
    pub fn reorders(&self) -> bool {
        self.mentions(&["sort_values", "concat", ".sort(", "merge"])
    }

    fn mentions(&self, words: &[&str]) -> bool {
        self.sources.iter().any(|source| words.iter().any(|word| source.text.contains(word)))
    }

    /// A line of one of the user's files, given by the path of the file or of a copy of it.
    pub fn locate(&self, file: &Path, line: u32) -> Option<Location> {
        let is_it = |source: &&Source| file.ends_with(mirrored(&source.path));
        let source = self.sources.iter().filter(is_it).max_by_key(|it| it.path.iter().count())?;
        let text = source.text.lines().nth(line.checked_sub(1)? as usize)?;
        let (file, source) = (source.name.clone(), text.into());
        Some(Location { file, line, source, ..Location::default() }.masked())
    }

    /// A path as reports name it. It does not depend on where the project is kept.
    pub fn name_of(&self, path: &Path) -> String {
        name_within(self.folder(), path)
    }

    /// What it was read from. A sent function's sources are no files.
    pub fn files(&self) -> Vec<PathBuf> {
        let sources = self.sources.iter().map(|it| it.path.clone()).filter(|it| it.exists());
        self.captured.iter().flat_map(Captured::files).chain(sources).collect()
    }

    /// The files and captured values that could hold the future unseen.
    pub fn unchecked(&self) -> Vec<String> {
        let files = self.allowed.iter().map(|(_, real)| self.name_of(real));
        files.chain(self.captured.iter().flat_map(Captured::unchecked)).collect()
    }

    /// Of all that decides its positions, whatever the files' names, comments and layout.
    pub fn normal_hash(&self) -> Result<String> {
        let mut parts = Vec::from_iter(self.sources.iter().map(|it| normal_hash(&it.text)));
        let others = self.hashes()?.into_iter().filter(|it| !it.0.starts_with("source/"));
        parts.extend(others.map(|it| it.1));
        parts[1..].sort();
        Ok(sha256(format!("{} {}", self.function, parts.join(" ")).as_bytes()))
    }

    pub fn hashes(&self) -> Result<BTreeMap<String, String>> {
        let source = |it: &Source| Ok((format!("source/{}", it.name), sha256(&it.bytes)));
        let allowed = |(_, real): &(PathBuf, PathBuf)| {
            Ok((format!("allowed/{}", self.name_of(real)), sha256(&read(real)?)))
        };
        let files = self.sources.iter().map(source).chain(self.allowed.iter().map(allowed));
        files.chain(self.captured.iter().flat_map(Captured::hashes).map(Ok)).collect()
    }
}

impl Source {
    /// Gives it other text, in memory only.
    pub fn edit(&mut self, text: &str) {
        if self.bytes != text.as_bytes() {
            (self.bytes, self.text) = (text.into(), text.to_owned());
            self.analysis = veridic_lint::analyse(&self.name, text).ok();
        }
    }

    fn read(path: &Path, folder: &Path) -> Result<Self> {
        let text = veridic_lint::read_source(path)?;
        let name = name_within(folder, path);
        Ok(Self { path: path.to_owned(), name, bytes: read(path)?, text, analysis: None })
    }
}

fn name_within(folder: &Path, path: &Path) -> String {
    let mut up = PathBuf::new();
    for ancestor in folder.ancestors() {
        if let Ok(rest) = path.strip_prefix(ancestor) {
            return up.join(rest).display().to_string();
        }
        up.push("..");
    }
    path.display().to_string()
}

fn real_file(file: &Path) -> Result<PathBuf> {
    let real = file.canonicalize().map_err(|error| unreadable(file, &error))?;
    if !real.is_file() {
        bail!("{} is not a file", file.display());
    } else if real.metadata().is_ok_and(|metadata| veridic_sandbox::is_withheld(&real, &metadata)) {
        bail!("{} is the signing key, which no code may read. Leave it out", file.display());
    }
    Ok(real)
}

fn read(file: &Path) -> Result<Vec<u8>> {
    std::fs::read(file).map_err(|error| unreadable(file, &error))
}

fn unreadable(file: &Path, error: &std::io::Error) -> Error {
    Error::new(format!("cannot read {}: {error}", file.display()))
}
